//! The window's state, and one frame of it: take in results, draw the panels, apply the actions, ask for pixels.

use std::path::PathBuf;

use egui::{CentralPanel, Context, Event, Frame, Panel, Ui, ViewportCommand};

use super::action::Action;
use super::browser::{self, Browser, Opened};
use super::chooser::Chooser;
use super::command::{self, Command};
use super::develop::{self, Canvas, Stack, Viewer};
use super::dialog::Dialog;
use super::exports::Exports;
use super::habits::Habits;
use super::kernels::Kernels;
use super::notices::Notices;
use super::profiler::Profiler;
use super::proofs::Proofs;
use super::reuse::Reuse;
use super::side::Presets;
use super::task::Task;
use super::{Launch, clipboard, status, theme, welcome};
use crate::document::{Autosave, Document, Places, Start};
use crate::plan::OutputColor;
use crate::recipe::StepId;

/// A profile, and the way to its colours.
type Display = (Option<PathBuf>, OutputColor);

type Attention = (Option<egui::Pos2>, Option<egui::Id>);

fn attention(ctx: &Context) -> Attention {
    (ctx.pointer_latest_pos(), ctx.memory(|memory| memory.focused()))
}

pub struct App {
    pub ctx: Context,
    /// Before the viewer, so that at exit the files are written before anything waits for the device.
    pub autosave: Autosave,
    pub habits: Habits,
    pub document: Option<Document>,
    pub exports: Exports,
    /// In place of the canvas.
    pub proofs: Option<Proofs>,
    pub viewer: Viewer,
    pub browser: Browser,
    pub places: Places,
    pub start: Start,
    pub opening: Option<Task<Opened>>,
    /// Commands that were given while a photo was opening, in order.
    pub waiting: Vec<Command>,
    /// The step that was changed last, and whether the hand is still on it.
    pub editing: Option<StepId>,
    pub dragging: bool,
    pub canvas: Canvas,
    pub stack: Stack,
    pub profiler: Profiler,
    pub presets: Presets,
    pub kernels: Kernels,
    pub reuse: Reuse,
    pub notices: Notices,
    pub chooser: Chooser,
    pub dialog: Option<Dialog>,
    /// Where the pointer and the focus were at the last action. A row that they still rest on must not hide its result.
    resting: Attention,
    display: OutputColor,
    pub profiling_display: Option<Task<Result<Display, String>>>,
    /// The window waits for the last writes, to learn whether they fail.
    pub wants_to_quit: bool,
    pub quitting: bool,
}

impl App {
    pub fn new(ctx: &Context, launch: Launch, places: Places, habits: Habits) -> Self {
        theme::apply(ctx);
        let (window, viewer) = (ctx.clone(), Viewer::new(ctx, launch.settings));
        let autosave = Autosave::start(places.clone(), move || window.request_repaint());
        let mut app = Self {
            ctx: ctx.clone(),
            browser: Browser::new(ctx, &places, &autosave.edits, &viewer.renderer),
            presets: Presets::new(ctx, places.clone()),
            kernels: Kernels::new(ctx, &places, viewer.renderer.errands()),
            autosave,
            habits,
            document: None,
            exports: Exports::default(),
            proofs: None,
            viewer,
            places,
            start: launch.start,
            opening: None,
            waiting: Vec::new(),
            editing: None,
            dragging: false,
            canvas: Canvas::new(ctx),
            stack: Stack::default(),
            profiler: Profiler::default(),
            reuse: Reuse::default(),
            notices: Notices::default(),
            chooser: Chooser::default(),
            dialog: None,
            resting: Attention::default(),
            display: OutputColor::default(),
            profiling_display: None,
            wants_to_quit: false,
            quitting: false,
        };
        if !launch.paths.is_empty() {
            app.apply(Action::Open(launch.paths));
        }
        if let Some(profile) = app.habits.preferences.display_profile.clone() {
            app.use_display_profile(Some(profile));
        }
        app
    }

    /// One photo and its controls are on show.
    pub fn is_developing(&self) -> bool {
        self.document.is_some() && !self.browser.in_grid
    }

    pub fn shows_canvas(&self) -> bool {
        self.is_developing() && self.proofs.is_none()
    }

    pub fn shows_filmstrip(&self) -> bool {
        self.browser.has_several() && !self.browser.in_grid && !self.habits.preferences.panels.hide_filmstrip
    }

    fn take_results(&mut self, actions: &mut Vec<Action>) {
        self.receive_photos();
        self.receive_kernels();
        self.take_findings();
        self.run_waiting();
        match Task::finished(&mut self.profiling_display) {
            Some(Ok((profile, color))) => {
                self.habits.preferences.display_profile = profile.clone().filter(|file| file.to_str().is_some());
                self.browser.thumbnails.use_display(profile, color.clone());
                self.viewer.use_display(color.clone());
                self.display = color;
            }
            Some(Err(problem)) => self.notices.fail(problem),
            None => {}
        }
        self.viewer.receive(&self.ctx, &mut self.profiler, &mut self.notices);
        if self.exports.poll(&mut self.notices) {
            // The failure has to be seen.
            self.dialog.take_if(|dialog| matches!(dialog, Dialog::Quit));
        }
        if self.dialog.is_none() {
            self.dialog = self.exports.blocked.pop().map(Dialog::Replace);
        }
        self.autosave.edits.take_notices().into_iter().for_each(|notice| self.notices.warn(notice));
        self.presets.poll(&mut self.notices);
        self.chooser.poll(&self.ctx, actions);
    }

    fn take_input(&mut self, actions: &mut Vec<Action>) {
        let ctx = self.ctx.clone();
        if ctx.input(|input| input.viewport().close_requested()) && !self.quitting {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            actions.push(Action::Do(Command::Quit));
        }
        if self.dialog.is_some() || self.chooser.picker.is_some() {
            return;
        }
        self.kernels.take_keys(&ctx, actions);
        command::shortcuts(&ctx, self, actions);
        self.finish_tool_on_enter(actions);
        let typing = ctx.text_edit_focused();
        ctx.input(|input| {
            let dropped: Vec<PathBuf> = input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect();
            actions.extend((!dropped.is_empty()).then_some(Action::Open(dropped)));
            actions.extend(input.events.iter().filter(|_| !typing).filter_map(|event| match event {
                Event::PasteImage(image) => Some(Action::OpenPixels(image.clone())),
                Event::Paste(text) => Some(clipboard::pasted(text)),
                _ => None,
            }));
        });
    }

    /// What quitting now would lose, and the words for doing so all the same.
    pub fn loss(&self) -> Option<(String, &'static str)> {
        Some(match self.autosave.edits.unsaved() {
            Some((photos, problem)) => {
                (format!("The edits of {photos} could not be saved: {problem}"), "Discard the edits")
            }
            None if let Some(name) = self.kernels.unsaved() => {
                (format!("The changes to {name} have not been saved."), "Discard them")
            }
            None if self.exports.is_busy() => {
                ("An export is still running. Darkslide quits when it has succeeded.".into(), "Cancel it and quit")
            }
            None => return None,
        })
    }

    /// Closes the window once all is written, and asks first if something would be lost.
    fn quit_when_saved(&mut self) {
        let is_busy = || {
            !self.waiting.is_empty() || self.reuse.is_busy() || self.presets.is_busy() || self.autosave.edits.is_busy()
        };
        if !self.wants_to_quit || is_busy() {
            return;
        }
        self.wants_to_quit = false;
        if self.loss().is_none() {
            return self.apply(Action::QuitAnyway);
        }
        self.dialog = Some(Dialog::Quit);
        self.ctx.request_repaint();
    }

    fn draw(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        Panel::top("menu").frame(theme::bar()).show(ui, |ui| command::menu_bar(ui, self, actions));
        Panel::bottom("status")
            .exact_size(theme::STATUS_HEIGHT)
            .frame(theme::bar())
            .show(ui, |ui| status::show(ui, self, actions));
        self.draw_sides(ui, actions);
        self.show_shoot_bar(ui, actions);
        CentralPanel::default().frame(Frame::new().fill(theme::CANVAS)).show(ui, |ui| {
            let area = ui.max_rect();
            match (&self.document, &mut self.proofs) {
                _ if self.viewer.lacks_opencl() => welcome::show(ui, self, actions),
                _ if self.browser.in_grid => browser::grid(ui, self, actions),
                (Some(document), Some(proofs)) => {
                    let full = self.viewer.full().unwrap_or(document.picture.size());
                    if !proofs.show(ui, document, full, (self.viewer.renderer.errands(), &self.display), actions) {
                        self.proofs = None;
                        ui.request_repaint();
                    }
                }
                (Some(_), None) => {
                    self.show_photo(ui, actions);
                    self.show_stand_in(ui);
                }
                (None, _) if self.browser.has_several() && self.browser.failure.is_none() => self.show_stand_in(ui),
                (None, _) => welcome::show(ui, self, actions),
            }
            self.notices.show(ui.ctx(), area);
        });
        self.kernels.show(ui.ctx(), actions);
        if let Some(mut dialog) = self.dialog.take() {
            self.dialog = self.draw_dialog(ui.ctx(), &mut dialog, actions).then_some(dialog);
        }
        self.chooser.show(ui.ctx(), &mut self.browser.thumbnails, actions);
    }

    /// They stay while a folder passes over a bad file, so that the filmstrip does not jump.
    fn draw_sides(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        // `room` is what the panel may take without squeezing the photo's own bars.
        let side = |panel: Panel, usual: f32, remembered: Option<f32>, room: f32| {
            let (least, most) =
                (usual - theme::PANEL_GIVE, (room - theme::LEAST_CANVAS).clamp(usual - theme::PANEL_GIVE, 2.0 * usual));
            panel
                .frame(theme::panel())
                .default_size(remembered.unwrap_or(usual).clamp(least, most))
                .size_range(least..=most)
        };
        let (has_photo, mut trial) = (self.document.is_some() || self.browser.has_several(), None);
        let is_resizing = ui.input(|input| input.pointer.is_decidedly_dragging());
        if has_photo && !self.browser.in_grid {
            let room = ui.available_width() - self.tab().map_or(0.0, |_| theme::PROFILER_WIDTH - theme::PANEL_GIVE);
            let panel = side(Panel::left("stack"), theme::STACK_WIDTH, self.habits.preferences.panels.left_width, room);
            let shown = panel.show(ui, |ui| {
                ui.set_min_width(ui.available_width());
                self.show_controls(ui, actions);
            });
            if is_resizing {
                self.habits.preferences.panels.left_width = Some(shown.response.rect.width().round());
            }
        }
        if let Some(tab) = self.tab().filter(|_| has_photo) {
            let panel = side(
                Panel::right("side"),
                theme::PROFILER_WIDTH,
                self.habits.preferences.panels.right_width,
                ui.available_width(),
            );
            let shown = panel.show(ui, |ui| self.show_side(ui, tab, actions));
            if is_resizing {
                self.habits.preferences.panels.right_width = Some(shown.response.rect.width().round());
            }
            trial = shown.inner;
        }
        self.canvas.trial = trial.filter(|_| attention(ui.ctx()) != self.resting);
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
        // After a drag the arrow keys go to the next photo, and must not change this one's edit unnoticed.
        if self.dragging
            && self.browser.has_several()
            && ui.input(|input| input.pointer.any_released() && !input.pointer.any_click())
        {
            ui.memory_mut(|memory| memory.stop_text_input());
        }
        self.dragging = held && (self.dragging || slid);
        if !actions.is_empty() {
            self.resting = attention(ui.ctx());
            ui.request_repaint();
        }
        actions.into_iter().for_each(|action| self.apply(action));
        if let Some(document) = self.document.as_mut().filter(|_| !self.dragging) {
            document.commit();
        }
        self.run_bulks();
        self.request_photos();
        if self.shows_canvas() {
            self.request_pixels();
        }
        self.habits.keep(ui.ctx(), &mut self.notices);
        self.quit_when_saved();
    }
}
