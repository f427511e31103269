//! Exports that run in the background, with progress and cancel.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use egui::{Context, ProgressBar, Ui};

use super::icon::{self, Icon};
use super::notices::{Notices, Topic};
use super::task::Task;
use super::theme;
use crate::document::batch::{Batch, Progress, check_clashes};
use crate::document::export::{Error, Job, Options};
use crate::document::{Document, Edits, Template, file_name};
use crate::pipeline::{Edit, Errands};

/// The share of one photo's bar that rendering fills. Encoding reports no progress.
const RENDER_SHARE: f32 = 0.8;
/// How many of a batch's failures its summary explains.
const MOST_EXPLAINED: usize = 5;

/// Several photos to export.
pub struct Order {
    pub photos: Vec<PathBuf>,
    /// All that were opened with them. A RAW's export must not replace the camera's JPEG beside it.
    pub originals: Vec<PathBuf>,
    pub folder: PathBuf,
    pub template: Template,
    pub options: Options,
}

enum Ending {
    Done(String),
    Summary(String),
    Failed(String),
    /// Its file is in the way.
    Blocked(Box<Job>),
}

/// How an export tells the window of its share done, in figures and in words.
#[derive(Clone)]
struct Gauge(Context, Arc<Mutex<(f32, String)>>);

impl Gauge {
    fn set(&self, share: f32, text: String) {
        let mut reading = self.1.lock().unwrap_or_else(PoisonError::into_inner);
        if std::mem::replace(&mut *reading, (share, text)) != *reading {
            drop(reading);
            self.0.request_repaint();
        }
    }
}

struct Running {
    cancel: Arc<AtomicBool>,
    gauge: Gauge,
    task: Option<Task<Ending>>,
}

#[derive(Default)]
pub struct Exports {
    running: Vec<Running>,
    /// Those that found their files in the way, and wait to be asked about.
    pub blocked: Vec<Job>,
}

impl Exports {
    pub fn is_busy(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn cancel(&self) {
        self.running.iter().for_each(|running| running.cancel.store(true, Ordering::Relaxed));
    }

    fn start(&mut self, ctx: &Context, work: impl FnOnce(Arc<AtomicBool>, Gauge) -> Ending + Send + 'static) {
        let (cancel, gauge) = (Arc::default(), Gauge(ctx.clone(), Arc::new(Mutex::new((0.0, "Exporting".to_owned())))));
        let theirs = (Arc::clone(&cancel), gauge.clone());
        self.running.push(Running { cancel, gauge, task: Some(Task::start(ctx, move || work(theirs.0, theirs.1))) });
    }

    pub fn start_one(&mut self, ctx: &Context, job: Job, errands: Errands) {
        self.start(ctx, move |cancel, gauge| {
            // In coarse steps, because each repaint takes time from a CPU device.
            let progress = move |share: f32| {
                let text = if share < 1.0 { "Rendering" } else { "Encoding" };
                gauge.set(RENDER_SHARE * (share * 20.0).floor() / 20.0, text.to_owned());
            };
            // If this fails, so does the export, which says why.
            job.output.parent().map(std::fs::create_dir_all);
            match job.clone().run(&cancel, |photo, export| errands.export(photo, export, Arc::clone(&cancel), progress))
            {
                Ok(_) => Ending::Done(format!("Exported {}", job.output.display())),
                Err(Error::Cancelled) => Ending::Done("The export was cancelled. Nothing was written.".into()),
                Err(Error::Exists(_)) => Ending::Blocked(job.into()),
                Err(Error::Failed(problem)) => Ending::Failed(problem),
            }
        });
    }

    /// The open photo is exported as it shows, and each of the others with its sidecar's edit.
    pub fn start_batch(
        &mut self,
        ctx: &Context,
        order: Order,
        open: Option<&Document>,
        edits: Edits,
        errands: Errands,
    ) {
        let open = open.and_then(|document| Some((document.path.clone()?, document.edit())));
        self.start(ctx, move |cancel, gauge| {
            let edit = |photo: &std::path::Path| match &open {
                Some((path, edit)) if path == photo => Ok(edit.clone()),
                _ => edits.open(photo),
            };
            run_batch(order, edit, &errands, &cancel, &gauge).unwrap_or_else(Ending::Failed)
        });
    }

    /// Reports the exports that have ended. Returns whether one of them did not succeed.
    pub fn poll(&mut self, notices: &mut Notices) -> bool {
        let mut failed = false;
        for ending in self.running.iter_mut().filter_map(|running| Task::finished(&mut running.task)) {
            failed |= matches!(ending, Ending::Failed(_) | Ending::Blocked(_));
            match ending {
                Ending::Done(news) => notices.tell(news),
                Ending::Summary(news) => notices.report(news),
                Ending::Failed(problem) => notices.fail(problem),
                Ending::Blocked(job) => {
                    self.blocked.push(*job);
                    continue;
                }
            }
            notices.last_is_about(Topic::Export);
        }
        self.running.retain(|running| running.task.is_some());
        failed
    }

    /// For a row that is laid out from the right.
    pub fn show(&self, ui: &mut Ui) {
        for Running { cancel, gauge, .. } in &self.running {
            ui.separator();
            if icon::button(ui, Icon::Close, "Cancel the export").clicked() {
                cancel.store(true, Ordering::Relaxed);
            }
            let (share, text) = gauge.1.lock().unwrap_or_else(PoisonError::into_inner).clone();
            let bar = ProgressBar::new(share).desired_width(100.0).desired_height(6.0).fill(theme::ACCENT);
            ui.add(bar).accessible_name("Export progress");
            ui.label(if cancel.load(Ordering::Relaxed) { "Cancelling".to_owned() } else { text });
        }
    }
}

fn run_batch(
    Order { photos, originals, folder, template, options }: Order,
    open: impl Fn(&std::path::Path) -> Result<Edit, String> + Sync,
    errands: &Errands,
    cancel: &Arc<AtomicBool>,
    gauge: &Gauge,
) -> Result<Ending, String> {
    let (count, batch) = (photos.len(), Batch::into_folder(photos, &folder, &template, options));
    check_clashes(batch.names())?;
    std::fs::create_dir_all(&folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
    let show = |progress: Progress| gauge.set(progress.done as f32 / count as f32, format!("Exporting: {progress}"));
    show(Progress::new(count));
    let (mut exported, mut skipped, mut failures) = (0, 0, Vec::new());
    let render = |photo, export| errands.export(photo, export, Arc::clone(cancel), |_| {});
    let report = |index, result, progress| {
        match result {
            Ok(_) => exported += 1,
            Err(Error::Exists(_)) => skipped += 1,
            Err(Error::Failed(problem)) => failures.push((index, problem)),
            Err(Error::Cancelled) => {}
        }
        show(progress);
    };
    let protect = |job: &mut Job| {
        let name = job.output.file_name().unwrap_or_default();
        let namesakes =
            originals.iter().filter(|photo| photo.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)));
        job.inputs.extend(namesakes.cloned());
        // The camera's JPEG may have arrived since the folder was listed.
        let extension = job.output.extension().unwrap_or_default();
        job.inputs.extend(
            batch
                .inputs
                .iter()
                .filter(|photo| photo.file_stem() == job.output.file_stem())
                .map(|photo| photo.with_extension(extension)),
        );
        Ok(())
    };
    batch.run(cancel, open, protect, || Ok::<_, String>(render), report)?;

    let mut summary = format!("Exported {exported} of {count} photos to {}.", folder.display());
    if skipped > 0 {
        summary += &format!(" Skipped {skipped} already there.");
    }
    if exported + skipped + failures.len() < count {
        summary += " The rest were cancelled.";
    }
    failures.sort();
    for (number, (index, problem)) in failures.iter().enumerate().take(10 * MOST_EXPLAINED) {
        summary += &match number {
            ..MOST_EXPLAINED => format!("\n{problem}"),
            MOST_EXPLAINED => {
                format!("\n{} more failed: {}", failures.len() - number, file_name(&batch.inputs[*index]))
            }
            _ => format!(", {}", file_name(&batch.inputs[*index])),
        };
    }
    Ok(if failures.is_empty() { Ending::Summary(summary) } else { Ending::Failed(summary) })
}

impl Drop for Exports {
    fn drop(&mut self) {
        self.cancel();
    }
}
