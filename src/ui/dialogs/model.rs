//! Asks before the selection model is fetched, and shows the download.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use egui::{Context, ProgressBar, Ui};

use crate::document::Resources;
use crate::document::selection::{DownloadError, MODEL_FILE, Selector};
use crate::ui::action::{Action, PathPurpose};
use crate::ui::task::Task;
use crate::ui::widgets::{keys, text, theme};

pub struct ModelDialog {
    resources: Resources,
    /// Finds out whether the model is there already.
    checking: Option<Task<Option<PathBuf>>>,
    found: Option<PathBuf>,
    fetching: Option<Task<Result<(), DownloadError>>>,
    bytes: Arc<AtomicU64>,
    cancel: Arc<AtomicBool>,
    problem: Option<String>,
}

/// A download does not outlive its dialog. What has come is kept for the next.
impl Drop for ModelDialog {
    fn drop(&mut self) {
        self.cancel.store(true, Ordering::Relaxed);
    }
}

impl ModelDialog {
    pub fn new(ctx: &Context, resources: Resources) -> Self {
        let shared = resources.clone();
        let checking = Some(Task::start(ctx, move || shared.selector().file()));
        Self {
            resources,
            checking,
            found: None,
            fetching: None,
            bytes: Arc::default(),
            cancel: Arc::default(),
            problem: None,
        }
    }

    pub fn use_folder(&mut self, ctx: &Context, folder: PathBuf) {
        self.start(ctx, move |selector| selector.install_from(&folder));
    }

    fn download(&mut self, ctx: &Context) {
        let (bytes, cancel, window) = (self.bytes.clone(), self.cancel.clone(), ctx.clone());
        self.start(ctx, move |selector| {
            selector.download(&cancel, |so_far| {
                bytes.store(so_far, Ordering::Relaxed);
                window.request_repaint_after_secs(0.1);
            })
        });
    }

    fn start(&mut self, ctx: &Context, work: impl FnOnce(&Selector) -> Result<(), DownloadError> + Send + 'static) {
        let resources = self.resources.clone();
        self.problem = None;
        self.fetching = Some(Task::start(ctx, move || work(resources.selector())));
    }

    pub fn show(&mut self, ctx: &Context, actions: &mut Vec<Action>) -> bool {
        if let Some(found) = Task::finished(&mut self.checking) {
            self.found = found;
        }
        match Task::finished(&mut self.fetching) {
            Some(Ok(())) => {
                actions.push(Action::ModelArrived);
                return false;
            }
            Some(Err(error)) => self.problem = Some(text::sentence(&error.to_string())),
            None => {}
        }
        let modal = theme::dialog("model").show(ctx, |ui| {
            ui.set_width(theme::DIALOG_WIDTH);
            ui.heading("The selection model");
            ui.add_space(theme::GAP);
            self.explain(ui);
            ui.add_space(theme::GAP);
            theme::from_right(ui, |ui| self.buttons(ui, actions))
        });
        // A stray click beside the dialog must not end a download.
        let is_stray = self.fetching.is_some() && modal.backdrop_response.clicked();
        !modal.inner && (is_stray || !modal.should_close())
    }

    fn explain(&self, ui: &mut Ui) {
        if let Some(file) = &self.found {
            ui.label(format!("Darkslide uses the model in {}.", file.display()));
            return;
        }
        let megabytes = MODEL_FILE.megabytes();
        ui.label(format!(
            "To select a subject, a sky or a thing, Darkslide needs Meta's SAM 2.1 tiny (Apache-2.0). It is one download of \
             {megabytes} MB from {}. The model runs on this computer, and no photo leaves it.",
            MODEL_FILE.host()
        ));
        if self.fetching.is_some() {
            let bytes = self.bytes.load(Ordering::Relaxed);
            let bar = ProgressBar::new(bytes as f32 / MODEL_FILE.bytes as f32).desired_height(8.0).fill(theme::ACCENT);
            ui.add(bar).accessible_name("Download progress");
            ui.weak(format!("{} of {megabytes} MB. If you cancel, the next try goes on from here.", bytes / 1_000_000));
        }
        if let Some(problem) = &self.problem {
            ui.colored_label(theme::ERROR, problem);
        }
    }

    /// Returns whether to close.
    fn buttons(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) -> bool {
        if self.found.is_some() {
            return keys::accept_button(ui, "Close", true);
        }
        if self.fetching.is_some() {
            return ui.button("Cancel").clicked();
        }
        if keys::accept_button(ui, if self.problem.is_some() { "Try again" } else { "Download" }, true) {
            self.download(ui.ctx());
        }
        if ui
            .button("Use a copy in a folder…")
            .on_hover_text(format!("A folder that holds {}", MODEL_FILE.name))
            .clicked()
        {
            actions.push(Action::AskForPath(PathPurpose::Model));
        }
        ui.button("Not now").clicked()
    }
}
