//! The shell, which alone sees all of the state. This file opens the window and runs each frame: take in what the
//! background has finished, read the input, draw the panels, apply their actions, and ask for what is now missing.

mod app;
mod apply;
mod draw;
mod gesture;
mod input;
mod paths;
mod quit;
mod run;
mod shoot;

use std::path::PathBuf;

pub use app::{App, Startup};
use egui::{Context, Ui, ViewportCommand};
use gesture::PhotoInHand;
pub use quit::QuitStage;

use super::action::{Action, SideTab};
use super::desktop;
use super::dialogs::Dialog;
use super::driver_watch::DriverWatch;
use super::files::SystemDialog;
use super::library::{DecodedPhoto, Opened};
use super::notices::{Severity, Topic};
use super::pane::Renderer;
use super::settings::SettingsFile;
use super::viewer::Report;
use super::widgets::theme;
use crate::document::{Document, PhotoId, RecentPhotos, UserDirs};
use crate::pipeline::{Priority, ViewRequest, warm_up};

pub fn run(startup: Startup) -> Result<(), String> {
    let mut viewport = egui::ViewportBuilder::default()
        .with_app_id("darkslide")
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size(theme::LEAST_WINDOW);
    if let Ok(icon) = eframe::icon_data::from_png_bytes(include_bytes!("../../../assets/icon.png")) {
        viewport = viewport.with_icon(icon);
    }
    let user_dirs = UserDirs::of_user();
    match user_dirs.running().map(|folder| crate::pipeline::guard::start(&folder)) {
        Some(Ok(fatal_kernels)) => startup.resources.change_registry(|registry| {
            for hash in fatal_kernels {
                registry.set_stopped(&hash, true);
            }
        }),
        Some(Err(error)) => log::warn!("a kernel that crashes cannot be remembered in the data folder: {error}"),
        None => {}
    }
    let settings = SettingsFile::load(&user_dirs);
    let viewport = settings.restore_window(viewport);
    // Dithering would change the very values that the canvas exists to show.
    let options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    let create: eframe::AppCreator<'_> = Box::new(|creation| {
        let mut app = App::new(&creation.egui_ctx, startup, &user_dirs, settings);
        app.driver_watch = Some(DriverWatch::start(&creation.egui_ctx));
        app.wants_warm_up = true;
        app.takes_dropped_files = desktop::takes_dropped_files(creation);
        app.chooser.system_dialog = SystemDialog::in_front_of(creation);
        #[cfg(unix)]
        app.intent.quit.termination.listen(&creation.egui_ctx)?;
        Ok(Box::new(app))
    });
    let result = eframe::run_native("Darkslide", options, create);
    // The edits are saved by now. An export that has not stopped yet must not leave its unfinished file.
    crate::io::abandon_writes();
    result.map_err(|error| format!("cannot open a window: {error}. `darkslide export` works without a display"))
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        self.profiler.log.note_paint(frame.info().cpu_usage);
        let mut actions = Vec::new();
        self.take_results(&mut actions);
        let state = self.command_state();
        self.take_input(&state, &mut actions);
        self.draw(ui, &state, &mut actions);
        self.apply_all(actions);
        self.start_work();
        self.quit_when_saved();
    }

    /// A minimized window gets no frames unless it asks, and it needs them to quit.
    fn logic(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        if self.intent.quit.termination.is_requested() {
            ctx.send_viewport_cmd(ViewportCommand::RequestPaintWhileHidden);
        }
    }
}

impl App {
    fn take_results(&mut self, actions: &mut Vec<Action>) {
        if let Some(opened) = self.library.loader.poll() {
            self.take_opened(opened);
        }
        self.library.poll(&mut self.notices);
        if let Some(action) = self.kernels.poll_created() {
            self.apply(action);
        }
        self.kernels.poll(self.document.as_mut(), self.viewer.failure.as_deref(), &mut self.notices);
        // Before the commands that have waited for it.
        for action in self.develop.measurer.poll(self.document.as_ref()) {
            self.apply(action);
        }
        self.run_waiting_commands();
        self.take_display_profile();
        self.take_proof_profile();
        for report in self.viewer.receive(&self.ctx) {
            match report {
                Report::Frame { timings, recipe, latency } => self.profiler.log.record(timings, recipe, latency),
                Report::Failure(problem) => self.notices.fail(problem),
            }
        }
        self.take_ended_exports();
        for notice in self.autosave.edits.take_notices() {
            self.notices.warn(notice);
        }
        self.presets.poll(&mut self.notices);
        self.notices.poll();
        self.chooser.poll(&self.ctx, actions);
        self.copy_paste.poll(actions);
    }

    fn take_opened(&mut self, opened: Opened) {
        match opened {
            Opened::Shoot(listed) => self.begin_shoot(listed),
            // The keys have moved on since.
            Opened::Photo(photo, _)
                if self.library.current_id() != Some(&photo) || self.library.bulk_edits.is_moving() =>
            {
                self.library.loader.settle_on(None)
            }
            Opened::Photo(photo, Ok(decoded)) => self.enter_photo(photo, decoded),
            Opened::Photo(photo, Err(problem)) => {
                log::warn!("{problem}");
                self.leave_photo(&photo.name());
                self.library.loader.failure = Some(problem);
            }
            Opened::Sample(document) => {
                self.library.end_shoot();
                self.compared_photos = None;
                self.leave_photo(&document.name());
                self.document = Some(*document);
                self.develop.canvas.fit();
            }
            Opened::Failed(problem) => {
                self.library.loader.settle_on(self.document.as_ref().and_then(Document::id));
                self.notices.post(Severity::Failure, problem, Some(Topic::Photo));
            }
        }
    }

    /// `next` is the name for the window's title.
    fn leave_photo(&mut self, next: &str) {
        if let Some(document) = self.document.take() {
            self.library.loader.close(document);
        }
        self.ctx.send_viewport_cmd(ViewportCommand::Title(format!("{next} – Darkslide")));
        self.library.loader.failure = None;
        self.comparison = None;
        self.develop.leave_photo();
        self.library.answering.start_over();
        self.notices.forget(Topic::Photo);
        self.profiler.unpin();
        self.viewer.forget_photo();
    }

    fn enter_photo(&mut self, photo: PhotoId, DecodedPhoto { picture, start, sidecar_problem }: DecodedPhoto) {
        log::info!("opened {photo}, {}", picture.size());
        // The frames of a burst are compared at one spot, so a photo of the same size keeps the zoom.
        if self.document.as_ref().map(|document| document.picture.size()) != Some(picture.size()) {
            self.develop.canvas.fit();
        }
        let name = photo.name();
        self.leave_photo(&name);
        if !self.library.in_grid {
            for note in picture.source.notes.iter().chain(&start.notes) {
                self.notices.tell_of_photo(format!("{name}: {note}"));
            }
            if RecentPhotos::leaves_room(&picture) {
                self.library.decode_next_photo();
            }
        }
        if let Some(problem) = sidecar_problem {
            self.notices
                .warn_of_photo(format!("{name}: {problem}. The photo opens unedited, and that file will be kept."));
        }
        let document = self.library.loader.document(photo, picture, start);
        if let Some(warning) = &document.warning {
            self.notices.warn_of_photo(format!("{name}: {warning}"));
        }
        self.document = Some(document);
    }

    fn run_waiting_commands(&mut self) {
        for command in std::mem::take(&mut self.intent.waiting) {
            let state = self.command_state();
            // Applying one that must wait puts it back.
            if state.must_wait(command) || state.is_enabled(command) {
                self.apply(Action::Do(command));
            }
        }
    }

    fn take_display_profile(&mut self) {
        match self.display_loader.poll() {
            Some(Ok(profile)) => {
                // JSON cannot hold a path that is not UTF-8.
                self.settings.preferences.display_profile = profile.file.clone().filter(|file| file.to_str().is_some());
                self.library.thumbnails.use_display(profile.file, profile.color.clone());
                self.viewer.use_display(profile.color);
            }
            Some(Err(problem)) => self.notices.fail(problem),
            None => {}
        }
    }

    fn take_proof_profile(&mut self) {
        match self.soft_proof.poll() {
            Some(Ok(file)) => {
                self.settings.preferences.proof_profile = file.to_str().map(PathBuf::from);
                self.viewer.set_proof(self.soft_proof.proof());
            }
            Some(Err(problem)) => self.notices.fail(problem),
            None => {}
        }
    }

    fn take_ended_exports(&mut self) {
        let has_failed = self.exports.poll(&mut self.notices);
        // A window that was to quit after the export stays, so that the failure is seen.
        if has_failed && matches!(self.dialog, Some(Dialog::Quit)) {
            self.dialog = None;
        }
        if self.dialog.is_none()
            && let Some(job) = self.exports.blocked.pop()
        {
            self.dialog = Some(Dialog::Replace(job.into()));
        }
    }

    fn apply_all(&mut self, mut actions: Vec<Action>) {
        let photo = PhotoInHand {
            current: self.library.current_id().cloned(),
            open: self.document.as_ref().map(|document| document.picture.key),
        };
        self.intent.gesture.follow(&self.ctx, photo, self.library.shoot.has_several(), &mut actions);
        if !actions.is_empty() {
            self.trial.pause(&self.ctx);
            self.ctx.request_repaint();
        }
        for action in actions {
            self.apply(action);
        }
        if let Some(document) = &self.document {
            self.develop.note_tool(document);
        }
        self.intent.was_typing = self.ctx.text_edit_focused();
        // What is typed into a text at one go is one entry in the history too.
        if !self.intent.gesture.is_dragging
            && !self.ctx.text_edit_focused()
            && let Some(document) = &mut self.document
        {
            self.develop.end_gesture(document);
        }
    }

    /// Starts in the background whatever the state now calls for.
    fn start_work(&mut self) {
        for direction in self.library.bulk_edits.take_postponed() {
            self.undo_or_redo(direction);
        }
        // Its file is about to move, or has gone with the last of the others.
        let is_left_over = |document: &Document| document.path.is_some() && self.library.current_id().is_none();
        if self.document.as_ref().is_some_and(|document| self.library.bulk_edits.is_moving() || is_left_over(document))
        {
            self.leave_photo("No photo");
            self.library.loader.settle_on(None);
        }
        self.library.follow_changes(self.document.as_mut(), self.intent.gesture.is_dragging, &mut self.notices);
        if let Some(document) = &mut self.document {
            if let Err(problem) = self.develop.follow_lens(document) {
                self.notices.fail(problem);
            }
            let is_dragging = self.intent.gesture.is_dragging;
            let asked = [
                self.library.answering.poll(document, is_dragging, &mut self.notices),
                self.develop.poll(document, is_dragging),
            ];
            for action in asked.into_iter().flatten() {
                self.apply(action);
                self.ctx.request_repaint();
            }
        }
        if !self.library.bulk_edits.is_moving() {
            self.library.open_current_photo();
        }
        if let Some(view) = self.library.folder_view(&self.settings.preferences.panels) {
            self.settings.preferences.note_folder(view);
        }
        // The photo in front of the user comes before any thumbnail.
        let is_device_needed = self.intent.gesture.is_dragging
            || (self.shows_canvas() && self.viewer.awaits_first_picture())
            || (self.library.loader.is_opening() && !self.library.in_grid)
            || self.library.answering.is_busy();
        self.library.thumbnails.request(self.document.as_ref(), !is_device_needed);
        if self.shows_canvas() {
            self.request_pixels();
        }
        if let Some(document) =
            self.document.as_ref().filter(|_| self.side_tab() == Some(SideTab::Presets) && !is_device_needed)
        {
            let renderer =
                Renderer { jobs: &self.viewer.queue.jobs(Priority::Background), display: self.viewer.display() };
            self.presets.pictures.keep_current(&self.ctx, &self.presets.list, document, renderer);
        }
        if let Some(device) = self.viewer.device() {
            self.profiler.measure_bandwidth(&self.ctx, device, self.viewer.queue.jobs(Priority::Interactive));
        }
        if self.wants_warm_up && !is_device_needed {
            self.warm_up();
        }
        if let Some(watch) = &mut self.driver_watch {
            watch.poll(if is_device_needed { None } else { self.viewer.device() }, &mut self.notices);
        }
        self.settings.keep_current(&self.ctx, &mut self.notices);
    }

    /// Once the first picture is on show.
    fn warm_up(&mut self) {
        let (Some(document), Some(view)) = (&self.document, self.develop.canvas.view()) else { return };
        let Some(edit) = document.edit().ready().filter(|_| self.viewer.is_exact()) else { return };
        self.wants_warm_up = false;
        let jobs = self.viewer.queue.jobs(Priority::Interactive);
        let display = self.viewer.display().clone();
        std::thread::spawn(move || {
            for edit in warm_up::with_each_slider_moved(&edit) {
                let request = ViewRequest { display: display.clone(), ..ViewRequest::new(edit, view) };
                let ordered = jobs.run(Default::default(), |engine, _| {
                    engine.compile_ahead(&request);
                    Ok(())
                });
                if ordered.is_err() {
                    return;
                }
            }
        });
    }

    fn request_pixels(&mut self) {
        let Some(document) = &self.document else { return };
        self.develop.tools.follow(document);
        self.profiler.shown_pass.follow(document);
        let recipe = self.trial.recipe.as_ref().unwrap_or(document.recipe());
        let pass = self.profiler.shown_pass.with_gain();
        if let Some(after) = self.develop.wanted_after(recipe, pass, self.intent.gesture.is_dragging) {
            let before = self.develop.wanted_before(document, &after);
            self.viewer.request(document, after, before);
        }
        if self.viewer.is_exact() && !self.intent.gesture.is_dragging {
            self.profiler.probe.poll(&self.ctx, document, self.viewer.queue.jobs(Priority::Interactive));
        }
        if let Some(pointed) = self.develop.canvas.pointed
            && pointed.is_on_edit
        {
            self.viewer.request_value(pointed.pixel);
        }
    }

    /// Closes the window once all is written, and asks first if something would be lost.
    fn quit_when_saved(&mut self) {
        match self.intent.quit.stage {
            QuitStage::Running | QuitStage::Closing => return,
            QuitStage::Asked => {
                self.intent.quit.stage = QuitStage::Saving;
                self.ctx.request_repaint();
                return;
            }
            QuitStage::Saving => {}
        }
        if !self.intent.waiting.is_empty() || self.library.bulk_edits.is_busy() || self.presets.is_busy() {
            return;
        }
        if self.intent.quit.termination.is_requested() {
            // A drag may keep the autosave busy for ever. It makes its last write when it is dropped.
            self.apply(Action::QuitAnyway);
            return;
        }
        if self.autosave.edits.is_busy() {
            return;
        }
        if self.loss().is_some() {
            self.intent.quit.stage = QuitStage::Running;
            self.dialog = Some(Dialog::Quit);
            self.ctx.request_repaint();
        } else {
            self.apply(Action::QuitAnyway);
        }
    }
}
