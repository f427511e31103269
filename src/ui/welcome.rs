//! What the window shows without a photo, or without OpenCL.

use std::path::{Path, PathBuf};

use egui::{Align2, Area, Button, Id, Label, Order, RichText, Ui, vec2};

use super::action::{Action, Command};
use super::commands;
use super::widgets::{keys, text, theme};
use crate::document::file_name;
use crate::gpu::{self, INSTALL_HELP};

#[derive(Clone, Copy)]
pub enum WelcomeView<'a> {
    NoOpenCl,
    /// Why the current photo did not open.
    Failed(&'a str),
    Opening,
    Empty {
        recent: &'a [PathBuf],
        last_folder: Option<&'a Path>,
        takes_dropped_files: bool,
    },
}

pub fn show(ui: &mut Ui, view: WelcomeView<'_>, actions: &mut Vec<Action>) {
    let area = Area::new(Id::unique("welcome")).order(Order::Background).pivot(Align2::CENTER_CENTER);
    area.fixed_pos(ui.max_rect().center()).show(ui.ctx(), |ui| {
        ui.set_width(theme::DIALOG_WIDTH);
        match view {
            WelcomeView::NoOpenCl => install_help(ui),
            WelcomeView::Failed(problem) => {
                ui.vertical_centered(|ui| ui.colored_label(theme::ERROR, text::sentence(problem)));
            }
            WelcomeView::Opening => {
                ui.vertical_centered(|ui| ui.weak("Opening…"));
            }
            WelcomeView::Empty { recent, last_folder, takes_dropped_files } => {
                invitation(ui, recent, last_folder, takes_dropped_files, actions)
            }
        }
    });
}

fn invitation(
    ui: &mut Ui,
    recent: &[PathBuf],
    last_folder: Option<&Path>,
    takes_dropped_files: bool,
    actions: &mut Vec<Action>,
) {
    ui.vertical_centered(|ui| {
        ui.label(RichText::new("Darkslide").size(30.0).color(theme::BRIGHT));
        ui.weak(if takes_dropped_files {
            "Drop a photo or a folder here, or paste one."
        } else {
            "Open a photo or a folder, or copy one and paste it here."
        });
        ui.add_space(2.0 * theme::GAP);
        if let Some(folder) = last_folder {
            let button =
                theme::primary(&format!("Continue with {}", file_name(folder))).truncate().min_size(vec2(180.0, 30.0));
            let is_clicked = ui.add(button).on_hover_text(folder.display().to_string()).clicked();
            if is_clicked || (!ui.ctx().egui_wants_keyboard_input() && keys::take_key(ui.ctx(), egui::Key::Enter)) {
                actions.push(Action::Open(vec![folder.to_owned()]));
            }
            ui.add_space(theme::GAP);
        }
        let open = "Open a photo…";
        for (button, command) in [
            (if last_folder.is_some() { Button::new(open) } else { theme::primary(open) }, Command::Open),
            (Button::new("Open a folder…"), Command::OpenFolder),
            (Button::new("Try the sample"), Command::Sample),
        ] {
            if ui.add_sized(vec2(180.0, 30.0), button).clicked() {
                actions.push(Action::Do(command));
            }
        }
    });
    if !recent.is_empty() {
        ui.add_space(2.0 * theme::GAP);
        ui.label(theme::section("Recent"));
        commands::recent_files(ui, recent, actions);
    }
}

fn install_help(ui: &mut Ui) {
    ui.label(RichText::new("Darkslide needs OpenCL").heading().color(theme::BRIGHT));
    ui.label("Its filters run on an OpenCL device, and none was found. Install one, then start Darkslide again.");
    let reasons = gpu::passed_over().iter().map(|reason| format!("Passed over: {reason}."));
    for line in reasons.chain(gpu::gpu_advice().iter().cloned()) {
        ui.add_space(theme::GAP);
        ui.add(Label::new(RichText::new(line).color(theme::BRIGHT)).selectable(true));
    }
    for (system, help) in INSTALL_HELP {
        ui.add_space(theme::GAP);
        ui.label(theme::section(system));
        ui.add(Label::new(help).selectable(true));
    }
}
