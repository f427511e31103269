//! Exports that run in the background, with progress and cancel.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use egui::{Context, ProgressBar, Ui};

use super::icon::{self, Icon};
use super::notices::Notices;
use super::task::Task;
use super::theme;
use crate::document::export::{Error, Job};
use crate::pipeline::Renderer;

/// The share of the bar that rendering fills. Encoding reports no progress.
const RENDER_SHARE: f32 = 0.8;

struct Running {
    job: Job,
    cancel: Arc<AtomicBool>,
    percent: Arc<AtomicU32>,
    task: Option<Task<Result<(), Error>>>,
}

#[derive(Default)]
pub struct Exports(Vec<Running>);

impl Exports {
    pub fn is_busy(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn start(&mut self, ctx: &Context, job: Job, renderer: &Renderer) {
        let (cancel, percent) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicU32::new(0)));
        let (window, reported) = (ctx.clone(), Arc::clone(&percent));
        let render = renderer.exporter(Arc::clone(&cancel), move |share| {
            // In coarse steps, because each repaint takes time from a CPU device.
            let step = (share * 20.0) as u32 * 5;
            if reported.swap(step, Ordering::Relaxed) != step {
                window.request_repaint();
            }
        });
        let (theirs, cancelled) = (job.clone(), Arc::clone(&cancel));
        let task = Some(Task::start(ctx, move || theirs.run(&cancelled, render).map(drop)));
        self.0.push(Running { job, cancel, percent, task });
    }

    /// Reports the exports that have ended. Returns one that found its file in the way.
    pub fn poll(&mut self, notices: &mut Notices) -> Option<Job> {
        let mut blocked = None;
        self.0.retain_mut(|running| {
            match Task::finished(&mut running.task) {
                Some(Ok(())) => notices.tell(format!("Exported {}", running.job.output.display())),
                Some(Err(Error::Cancelled)) => notices.tell("The export was cancelled. Nothing was written.".into()),
                Some(Err(Error::Exists(_))) => blocked = Some(running.job.clone()),
                Some(Err(Error::Failed(problem))) => notices.fail(problem),
                None => {}
            }
            running.task.is_some()
        });
        blocked
    }

    /// For a row that is laid out from the right.
    pub fn show(&self, ui: &mut Ui) {
        for Running { job, cancel, percent, .. } in &self.0 {
            ui.separator();
            if icon::button(ui, Icon::Close, "Cancel the export").clicked() {
                cancel.store(true, Ordering::Relaxed);
            }
            let percent = percent.load(Ordering::Relaxed);
            ui.add(
                ProgressBar::new(RENDER_SHARE * percent as f32 / 100.0)
                    .desired_width(100.0)
                    .desired_height(6.0)
                    .fill(theme::ACCENT),
            )
            .accessible_name("Export progress");
            ui.label(if percent < 100 { "Rendering" } else { "Encoding" }).on_hover_text(job.output.to_string_lossy());
        }
    }
}

impl Drop for Exports {
    fn drop(&mut self) {
        self.0.iter().for_each(|running| running.cancel.store(true, Ordering::Relaxed));
    }
}
