//! What the window shows without a photo, or without OpenCL.

use egui::{Align2, Area, Button, Id, Label, Order, RichText, Ui, vec2};

use super::action::Action;
use super::app::App;
use super::command::Command;
use super::theme;
use crate::document::file_name;
use crate::gpu::INSTALL_HELP;

pub fn show(ui: &mut Ui, app: &App, actions: &mut Vec<Action>) {
    let area = Area::new(Id::unique("welcome")).order(Order::Background).pivot(Align2::CENTER_CENTER);
    area.fixed_pos(ui.max_rect().center()).show(ui.ctx(), |ui| {
        ui.set_width(theme::DIALOG_WIDTH);
        if app.viewer.lacks_opencl() {
            return install_help(ui);
        }
        if let Some(problem) = &app.browser.failure {
            return drop(ui.vertical_centered(|ui| ui.colored_label(theme::ERROR, super::notices::sentence(problem))));
        }
        if app.opening.is_some() || app.browser.shoot.current().is_some() {
            return drop(ui.vertical_centered(|ui| ui.weak("Opening…")));
        }
        ui.vertical_centered(|ui| {
            ui.label(RichText::new("Darkslide").size(30.0).color(theme::BRIGHT));
            ui.weak("Drop a photo or a folder here, or paste one.");
            ui.add_space(2.0 * theme::GAP);
            for (button, command) in [
                (theme::primary("Open a photo…"), Command::Open),
                (Button::new("Open a folder…"), Command::OpenFolder),
                (Button::new("Try the sample"), Command::Sample),
            ] {
                if ui.add_sized(vec2(180.0, 30.0), button).clicked() {
                    actions.push(Action::Do(command));
                }
            }
        });
        if !app.habits.preferences.recent.is_empty() {
            ui.add_space(2.0 * theme::GAP);
            ui.label(theme::section("Recent"));
            recent(ui, app, actions);
        }
    });
}

pub fn recent(ui: &mut Ui, app: &App, actions: &mut Vec<Action>) {
    ui.set_width(theme::DIALOG_WIDTH);
    ui.spacing_mut().item_spacing.y = 1.0;
    for path in &app.habits.preferences.recent {
        let folder = path.parent().unwrap_or(path).to_string_lossy();
        let row = Button::selectable(false, file_name(path)).right_text(RichText::new(tail(&folder)).weak()).truncate();
        if ui.add(row.min_size(vec2(ui.available_width(), 0.0))).clicked() {
            actions.push(Action::Open(vec![path.clone()]));
        }
    }
}

/// The end of a long path, which says more than its start.
fn tail(path: &str) -> String {
    path.char_indices().nth_back(36).map_or(path.to_owned(), |(start, _)| format!("…{}", &path[start..]))
}

fn install_help(ui: &mut Ui) {
    ui.label(RichText::new("Darkslide needs OpenCL").heading().color(theme::BRIGHT));
    ui.label("Its filters run on an OpenCL device, and none was found. Install one, then start Darkslide again.");
    for (system, help) in INSTALL_HELP {
        ui.add_space(theme::GAP);
        ui.label(theme::section(system));
        ui.add(Label::new(help).selectable(true));
    }
}
