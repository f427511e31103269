//! The exports that run in the background.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::Context;

use super::batch;
use super::progress::{Ending, ExportProgress};
use crate::document::export::timeline::Timeline;
use crate::document::export::{Error, ExportJob, Exported, Originals, check_target};
use crate::document::{Document, Edits, UserDirs, answers};
use crate::pipeline::Jobs;
use crate::ui::action::BatchExport;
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
    pub blocked: Vec<ExportJob>,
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
    pub fn start_one(&mut self, mut job: ExportJob, jobs: Jobs) {
        let user_dirs = self.user_dirs.clone();
        let resources = self.edits.resources().clone();
        self.start(move |progress| {
            if let Err(problem) = answers::complete(&mut job.edit, &resources, &jobs) {
                return Ending::Failed(format!("cannot export {}: {problem}", job.output.display()));
            }
            let spared = check_target(&job.output, &job.inputs, true)
                .and_then(|()| Originals::around(&job.inputs, user_dirs).spare(&job.output));
            match spared {
                Err(error) if job.output.exists() => Ending::Failed(format!("{error}. Choose another name or folder.")),
                _ => run_one(job, &jobs, progress),
            }
        });
    }

    /// The `open` photo is exported as it shows, and each of the others with its sidecar's edit. `originals` are all the
    /// photos that were opened together.
    pub fn start_batch(&mut self, batch: BatchExport, originals: Vec<PathBuf>, open: Option<&Document>, jobs: Jobs) {
        let open = open.and_then(|document| Some((document.path.clone()?, document.edit())));
        let timeline = self.timeline.insert(Timeline::default()).clone();
        let edits = self.edits.clone();
        let user_dirs = self.user_dirs.clone();
        self.start(move |progress| {
            let edit_of = |photo: &Path| match &open {
                Some((path, edit)) if path == photo => {
                    let mut edit = edit.clone().wait();
                    answers::complete(&mut edit, edits.resources(), &jobs).map(|_| edit)
                }
                _ => edits.open(photo, &jobs),
            };
            batch::run(batch, Originals::around(&originals, user_dirs), edit_of, &jobs, &progress, timeline)
                .unwrap_or_else(Ending::Failed)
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
                Ending::Done(news) => notices.post(Severity::News, news, topic),
                Ending::Summary(news) => notices.post(Severity::Report, news, topic),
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

fn run_one(job: ExportJob, jobs: &Jobs, progress: ExportProgress) -> Ending {
    let cancel = Arc::clone(&progress.cancel);
    let show = move |share: f32| {
        let text = if share < 1.0 { "Rendering" } else { "Encoding" };
        progress.set(RENDER_SHARE * (share * BAR_STEPS).floor() / BAR_STEPS, text.to_owned());
    };
    if let Some(folder) = job.output.parent() {
        // If this fails, so does the export, which says why.
        let _ = std::fs::create_dir_all(folder);
    }
    match job.clone().run(&cancel, |export| jobs.export(export, Arc::clone(&cancel), show)) {
        Ok(Exported { notes, .. }) if notes.is_empty() => Ending::Done(format!("Exported {}", job.output.display())),
        Ok(Exported { notes, .. }) => {
            Ending::Summary(format!("Exported {}\n{}", job.output.display(), notes.join("\n")))
        }
        Err(Error::Cancelled) => Ending::Done("The export was cancelled. Nothing was written.".into()),
        Err(Error::Exists(_)) => Ending::Blocked(job.into()),
        Err(Error::Failed(problem)) => Ending::Failed(problem),
    }
}
