//! The window's state, and one frame of it: take in results, draw the panels, apply the actions, ask for pixels.

use std::path::PathBuf;

use egui::{CentralPanel, Context, Event, Frame, Panel, Ui, ViewportCommand};

use super::action::Action;
use super::chooser::Chooser;
use super::command::{self, Command};
use super::develop::{self, Canvas, Stack, Viewer};
use super::export_dialog::ExportDialog;
use super::exports::Exports;
use super::notices::Notices;
use super::profiler::Profiler;
use super::self_test::SelfTest;
use super::task::Task;
use super::{Launch, status, theme, welcome};
use crate::document::export::Options;
use crate::document::{Document, Preferences, Start};
use crate::io::Format;
use crate::plan::OutputColor;
use crate::recipe::StepId;

pub struct Opened {
    pub photos: Vec<PathBuf>,
    pub position: usize,
    pub document: Result<Document, String>,
}

pub enum Dialog {
    Export(ExportDialog),
    SelfTest(SelfTest),
    Confirm { question: String, answer: &'static str, action: Option<Action> },
}

pub struct App {
    pub ctx: Context,
    /// Before the viewer, so that at exit the sidecar is written before anything waits for the device.
    pub document: Option<Document>,
    pub exports: Exports,
    pub viewer: Viewer,
    /// The photos that were opened together, and which of them is current.
    pub photos: Vec<PathBuf>,
    pub position: usize,
    pub start: Start,
    pub opening: Option<Task<Result<Opened, String>>>,
    /// The step that was changed last, and whether the hand is still on it.
    pub editing: Option<StepId>,
    pub dragging: bool,
    pub canvas: Canvas,
    pub stack: Stack,
    pub profiler: Profiler,
    pub notices: Notices,
    pub chooser: Chooser,
    pub dialog: Option<Dialog>,
    pub export_options: Options,
    pub preferences: Preferences,
    pub preferences_file: Option<PathBuf>,
    pub profiling_display: Option<Task<Result<(Preferences, OutputColor), String>>>,
    pub quitting: bool,
}

impl App {
    pub fn new(ctx: &Context, launch: Launch, preferences_file: Option<PathBuf>) -> Self {
        theme::apply(ctx);
        let mut app = Self {
            ctx: ctx.clone(),
            document: None,
            exports: Exports::default(),
            viewer: Viewer::new(ctx, launch.settings),
            photos: Vec::new(),
            position: 0,
            start: launch.start,
            opening: None,
            editing: None,
            dragging: false,
            canvas: Canvas::new(ctx),
            stack: Stack::default(),
            profiler: Profiler::default(),
            notices: Notices::default(),
            chooser: Chooser::default(),
            dialog: None,
            export_options: Options::new(Format::Jpeg),
            preferences: Preferences::default(),
            preferences_file,
            profiling_display: None,
            quitting: false,
        };
        if !launch.paths.is_empty() {
            app.apply(Action::Open(launch.paths));
        }
        match app.preferences_file.as_deref().map(Preferences::load) {
            Some(Ok(preferences)) => app.preferences = preferences,
            Some(Err(problem)) => app.notices.fail(problem),
            None => {}
        }
        if let Some(profile) = app.preferences.display_profile.clone() {
            app.use_display_profile(Some(profile), false);
        }
        app
    }

    fn take_results(&mut self, actions: &mut Vec<Action>) {
        match Task::finished(&mut self.opening) {
            Some(Ok(opened)) => self.adopt(opened),
            Some(Err(problem)) => self.notices.fail(problem),
            None => {}
        }
        match Task::finished(&mut self.profiling_display) {
            Some(Ok((preferences, color))) => {
                self.preferences = preferences;
                self.viewer.use_display(color);
            }
            Some(Err(problem)) => self.notices.fail(problem),
            None => {}
        }
        self.viewer.receive(&self.ctx, &mut self.profiler, &mut self.notices);
        if let Some(job) = self.exports.poll(&mut self.notices) {
            let question = format!("{} exists already.", job.output.display());
            let job = crate::document::export::Job { options: Options { overwrite: true, ..job.options }, ..job };
            self.dialog = Some(Dialog::Confirm { question, answer: "Replace it", action: Some(Action::Export(job)) });
        }
        let autosave = self.document.as_ref().and_then(Document::autosave);
        autosave.into_iter().flat_map(|autosave| autosave.take_notices()).for_each(|notice| self.notices.warn(notice));
        self.chooser.poll(&self.ctx, actions);
    }

    fn adopt(&mut self, Opened { photos, position, document }: Opened) {
        // One bad file among several must not block the way to the next.
        if document.is_ok() || photos.len() > 1 {
            (self.photos, self.position) = (photos, position);
        }
        match document {
            Ok(document) => {
                document.notes.iter().for_each(|note| self.notices.warn(format!("{}: {note}", document.name())));
                self.ctx.send_viewport_cmd(ViewportCommand::Title(format!("{} – Darkslide", document.name())));
                (self.document, self.editing) = (Some(document), None);
                self.viewer.forget();
                self.canvas.fit();
            }
            Err(problem) => self.notices.fail(problem),
        }
    }

    fn take_input(&mut self, actions: &mut Vec<Action>) {
        let ctx = self.ctx.clone();
        if ctx.input(|input| input.viewport().close_requested()) && !self.quitting && self.would_lose(true).is_some() {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            actions.push(Action::Do(Command::Quit));
        }
        if self.dialog.is_some() || self.chooser.picker.is_some() {
            return;
        }
        command::shortcuts(&ctx, self, actions);
        let typing = ctx.text_edit_focused();
        ctx.input(|input| {
            let dropped: Vec<PathBuf> = input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect();
            actions.extend((!dropped.is_empty()).then_some(Action::Open(dropped)));
            actions.extend(input.events.iter().filter(|_| !typing).filter_map(|event| match event {
                Event::PasteImage(image) => Some(Action::OpenPixels(image.clone())),
                Event::Paste(text) => Some(pasted(text)),
                _ => None,
            }));
        });
    }

    fn draw(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        Panel::top("menu").frame(theme::bar()).show(ui, |ui| command::menu_bar(ui, self, actions));
        Panel::bottom("status")
            .exact_size(theme::STATUS_HEIGHT)
            .frame(theme::bar())
            .show(ui, |ui| status::show(ui, self, actions));
        if self.document.is_some() {
            let side = |panel: Panel, width: f32| {
                panel.frame(theme::panel()).default_size(width).size_range(width - 30.0..=2.0 * width)
            };
            side(Panel::left("stack"), theme::STACK_WIDTH).show(ui, |ui| self.show_controls(ui, actions));
            if let Some(document) = self.document.as_ref().filter(|_| self.profiler.open) {
                side(Panel::right("profiler"), theme::PROFILER_WIDTH)
                    .show(ui, |ui| self.profiler.show(ui, &self.viewer, document.recipe(), actions));
            }
        }
        CentralPanel::default().frame(Frame::new().fill(theme::CANVAS)).show(ui, |ui| {
            let area = ui.max_rect();
            match &self.document {
                Some(_) if !self.viewer.lacks_opencl() => self.show_photo(ui, actions),
                _ => welcome::show(ui, self, actions),
            }
            self.notices.show(ui.ctx(), area);
        });
        let stays = match &mut self.dialog {
            Some(Dialog::Export(dialog)) => {
                self.document.as_ref().is_some_and(|document| dialog.show(ui.ctx(), document, actions))
            }
            Some(Dialog::SelfTest(dialog)) => dialog.show(ui.ctx()),
            Some(Dialog::Confirm { question, answer, action }) => confirm(ui.ctx(), question, answer, action, actions),
            None => true,
        };
        if !stays {
            self.dialog = None;
        }
        self.chooser.show(ui.ctx(), actions);
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let mut actions = Vec::new();
        self.take_results(&mut actions);
        self.take_input(&mut actions);
        self.draw(ui, &mut actions);

        // A gesture lasts while a button or an arrow key is held, whichever widget it is on.
        let arrows = [egui::Key::ArrowLeft, egui::Key::ArrowRight];
        let held = ui.input(|input| input.pointer.any_down() || arrows.iter().any(|&key| input.key_down(key)));
        let slid = actions.iter().any(develop::is_slide);
        self.dragging = held && (self.dragging || slid);
        if !actions.is_empty() {
            ui.request_repaint();
        }
        actions.into_iter().for_each(|action| self.apply(action));
        if let Some(document) = self.document.as_mut().filter(|_| !self.dragging) {
            document.commit();
        }
        self.request_pixels();
    }
}

/// File managers copy files as lines of paths or `file://` addresses.
fn pasted(text: &str) -> Action {
    let path = |line: &str| match line.strip_prefix("file://") {
        Some(address) => PathBuf::from(&*percent_encoding::percent_decode_str(address).decode_utf8_lossy()),
        None => PathBuf::from(line),
    };
    let paths: Vec<PathBuf> =
        text.lines().map(|line| path(line.trim().trim_matches('"'))).filter(|path| path.is_absolute()).collect();
    if paths.is_empty() {
        Action::Fail("The clipboard holds no image, and no path of one.".into())
    } else {
        Action::Open(paths)
    }
}

/// Returns whether the question is still open.
fn confirm(
    ctx: &Context,
    question: &str,
    answer: &str,
    action: &mut Option<Action>,
    actions: &mut Vec<Action>,
) -> bool {
    let modal = theme::dialog("confirm").show(ctx, |ui| {
        ui.set_width(theme::DIALOG_WIDTH);
        ui.label(question);
        ui.add_space(theme::GAP);
        theme::from_right(ui, |ui| {
            if ui.button(answer).clicked() {
                actions.extend(action.take().map(|action| Action::Insist(Box::new(action))));
            }
            ui.add(theme::primary("Go back")).clicked()
        })
    });
    action.is_some() && !modal.inner && !modal.should_close()
}
