//! The exports that run in the background.

use std::path::PathBuf;
use std::sync::Arc;

use egui::Context;

use super::batch::Runner;
use super::progress::{Ending, ExportProgress};
use crate::document::export::timeline::Timeline;
use crate::document::export::{Error, Exported, Originals, Receipt, check_target};
use crate::document::{Document, Edits, UserDirs, answers};
use crate::io::xmp_file;
use crate::pipeline::Jobs;
use crate::ui::action::{BatchExport, SingleExport};
use crate::ui::notices::{Notices, Severity, Topic};
use crate::ui::task::Task;

/// The share of one photo's bar that rendering fills. Encoding reports no progress.
const RENDER_SHARE: f32 = 0.8;
/// The bar moves in so many steps, because each repaint takes time from a CPU device.
const BAR_STEPS: f32 = 20.0;

struct Running {
    progress: ExportProgress,
    task: Option<Task<Ending>>,
}

pub struct Exports {
    ctx: Context,
    user_dirs: UserDirs,
    edits: Edits,
    running: Vec<Running>,
    /// Those that found a file in the way, and wait for the user to be asked.
    pub blocked: Vec<SingleExport>,
    /// Of the latest batch.
    pub timeline: Option<Timeline>,
}

impl Exports {
    pub fn new(ctx: &Context, user_dirs: &UserDirs, edits: &Edits) -> Self {
        Self {
            ctx: ctx.clone(),
            user_dirs: user_dirs.clone(),
            edits: edits.clone(),
            running: Vec::new(),
            blocked: Vec::new(),
            timeline: None,
        }
    }

    pub fn is_busy(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn progress(&self) -> impl Iterator<Item = &ExportProgress> {
        self.running.iter().map(|running| &running.progress)
    }

    pub fn cancel_all(&self) {
        for progress in self.progress() {
            progress.cancel();
        }
    }

    /// `index` counts as in [`Self::progress`].
    pub fn cancel(&self, index: usize) {
        if let Some(running) = self.running.get(index) {
            running.progress.cancel();
        }
    }

    fn start(&mut self, work: impl FnOnce(ExportProgress) -> Ending + Send + 'static) {
        let progress = ExportProgress::new(&self.ctx);
        let shared = progress.clone();
        self.running.push(Running { progress, task: Some(Task::start(&self.ctx, move || work(shared))) });
    }

    /// The name was made up for the user, and may be that of the camera's JPEG, so originals are spared as in a batch.
    pub fn start_one(&mut self, mut export: SingleExport, jobs: Jobs) {
        let (user_dirs, edits) = (self.user_dirs.clone(), self.edits.clone());
        self.start(move |progress| {
            let job = &mut export.job;
            if let Err(problem) = answers::complete(&mut job.edit, edits.resources(), &jobs) {
                return Ending::Failed(format!("cannot export {}: {problem}", job.output.display()));
            }
            let spared = check_target(&job.output, &job.inputs, true)
                .and_then(|()| Originals::around(&job.inputs, user_dirs).spare(&job.output));
            match spared {
                Err(error) if job.output.exists() => Ending::Failed(format!("{error}. Choose another name or folder.")),
                _ => run_one(export, &edits, &jobs, progress),
            }
        });
    }

    /// `originals` are all the photos that were opened together.
    pub fn start_batches(
        &mut self,
        batches: Vec<BatchExport>,
        originals: Vec<PathBuf>,
        open: Option<&Document>,
        jobs: Jobs,
    ) {
        let open = open.and_then(|document| Some((document.id()?, document.edit())));
        let timeline = self.timeline.insert(Timeline::default()).clone();
        let (user_dirs, edits) = (self.user_dirs.clone(), self.edits.clone());
        self.start(move |progress| {
            let runner = Runner { open, edits, jobs, progress, timeline };
            let run = |batch| {
                runner.run(batch, Originals::around(&originals, user_dirs.clone())).unwrap_or_else(Ending::Failed)
            };
            batches.into_iter().map(run).reduce(Ending::then).unwrap_or(Ending::Cancelled)
        });
    }

    /// Reports the exports that have ended. Returns whether one of them did not succeed.
    pub fn poll(&mut self, notices: &mut Notices) -> bool {
        let mut failed = false;
        for running in &mut self.running {
            let Some(ending) = Task::finished(&mut running.task) else { continue };
            failed |= matches!(ending, Ending::Failed(_) | Ending::Blocked(_));
            let topic = Some(Topic::Export);
            match ending {
                Ending::Cancelled => {
                    notices.post(Severity::News, "The export was cancelled. Nothing was written.".to_owned(), topic)
                }
                Ending::Written(news, folder) => {
                    notices.post(Severity::Report, news, topic);
                    notices.offer_folder(folder);
                }
                Ending::Failed(problem) => notices.post(Severity::Failure, problem, topic),
                Ending::Blocked(job) => self.blocked.push(*job),
            }
        }
        self.running.retain(|running| running.task.is_some());
        failed
    }
}

impl Drop for Exports {
    fn drop(&mut self) {
        self.cancel_all();
    }
}

fn run_one(export: SingleExport, edits: &Edits, jobs: &Jobs, progress: ExportProgress) -> Ending {
    let cancel = Arc::clone(&progress.cancel);
    let show = move |share: f32| {
        let text = if share < 1.0 { "Rendering" } else { "Encoding" };
        progress.set(RENDER_SHARE * (share * BAR_STEPS).floor() / BAR_STEPS, text.to_owned());
    };
    let folder = export.job.output.parent().map(PathBuf::from).unwrap_or_default();
    // If this fails, so does the export, which says why.
    let _ = std::fs::create_dir_all(&folder);
    let mut job = export.job.clone();
    let receipt = export.photo.as_ref().map(|photo| {
        let variant = edits.find(&photo.path).unwrap_or_default().of_copy(photo.copy).main;
        job.tags = variant.tags.or(&xmp_file::tags_beside(&photo.path));
        Receipt::new(photo, &variant, &job.output, &job.options)
    });
    match job.run(&cancel, |export| jobs.export(export, Arc::clone(&cancel), show)) {
        Ok(Exported { mut notes, .. }) => {
            if let Some(receipt) = receipt {
                receipt.file(edits);
            }
            notes.insert(0, format!("Exported {}", export.job.output.display()));
            Ending::Written(notes.join("\n"), folder)
        }
        Err(Error::Cancelled) => Ending::Cancelled,
        Err(Error::Exists(_)) => Ending::Blocked(export.into()),
        Err(Error::Failed(problem)) => Ending::Failed(problem),
    }
}
