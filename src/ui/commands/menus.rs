//! Commands as menus and buttons.

use std::path::PathBuf;

use egui::{Button, RichText, Ui, vec2};

use super::state::CommandState;
use super::table::MENUS;
use crate::document::file_name;
use crate::ui::action::{Action, Command};
use crate::ui::widgets::theme;

/// Of a recent file's folder.
const MOST_CHARACTERS: usize = 37;

#[derive(Clone, Copy)]
pub struct MenuBarView<'a> {
    pub commands: &'a CommandState,
    pub recent: &'a [PathBuf],
}

pub fn menu_bar(ui: &mut Ui, view: MenuBarView<'_>, actions: &mut Vec<Action>) {
    egui::MenuBar::new().ui(ui, |ui| {
        for menu in MENUS {
            ui.menu_button(menu.title, |ui| {
                theme::within_window(ui, 3.0 * theme::ROW, |ui| items(ui, view, menu.groups, actions));
            });
        }
        theme::from_right(ui, |ui| {
            let label = match view.commands.selected_photos {
                ..=1 => "Export".to_owned(),
                count => format!("Export {count}"),
            };
            let export = Button::new(label).fill(theme::BUTTON);
            if ui.add_enabled(view.commands.is_enabled(Command::Export), export).clicked() {
                actions.push(Action::Do(Command::Export));
            }
        });
    });
}

/// The contents of a context menu or a drop-down list.
pub fn menu(ui: &mut Ui, commands: &CommandState, groups: &[&[Command]], actions: &mut Vec<Action>) {
    items(ui, MenuBarView { commands, recent: &[] }, groups, actions);
}

fn items(ui: &mut Ui, view: MenuBarView<'_>, groups: &[&[Command]], actions: &mut Vec<Action>) {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for &command in *group {
            let tick = if view.commands.is_on(command) { "  ✔" } else { "" };
            let label = format!("{}{tick}", command.label());
            let item = Button::new(&label).shortcut_text(command.shortcut_text(ui.ctx())).frame_when_inactive(false);
            if ui.add_enabled(view.commands.is_enabled(command), item).accessible_name(&label).clicked() {
                actions.push(Action::Do(command));
            }
            if command == Command::OpenFolder {
                ui.add_enabled_ui(!view.recent.is_empty(), |ui| {
                    ui.menu_button("Open recent", |ui| recent_files(ui, view.recent, actions))
                });
            }
        }
    }
}

pub fn recent_files(ui: &mut Ui, recent: &[PathBuf], actions: &mut Vec<Action>) {
    ui.set_width(theme::DIALOG_WIDTH);
    ui.spacing_mut().item_spacing.y = 1.0;
    for path in recent {
        let folder = path.parent().unwrap_or(path).to_string_lossy();
        let row = Button::selectable(false, file_name(path)).right_text(RichText::new(tail(&folder)).weak()).truncate();
        if ui.add(row.min_size(vec2(ui.available_width(), 0.0))).clicked() {
            actions.push(Action::Open(vec![path.clone()]));
        }
    }
}

/// The end of a long path, which says more than its start.
fn tail(path: &str) -> String {
    match path.char_indices().nth_back(MOST_CHARACTERS - 1) {
        Some((start, _)) => format!("…{}", &path[start..]),
        None => path.to_owned(),
    }
}

pub fn button(ui: &mut Ui, commands: &CommandState, command: Command, actions: &mut Vec<Action>) {
    if ui.add_enabled(commands.is_enabled(command), Button::new(command.label())).clicked() {
        actions.push(Action::Do(command));
    }
}

/// A button that is lit while the command is on. Returns whether it was clicked.
pub fn toggle(ui: &mut Ui, commands: &CommandState, command: Command, label: &str) -> bool {
    let response = ui.add_enabled(commands.is_enabled(command), Button::selectable(commands.is_on(command), label));
    response.on_hover_text(format!("{}  ({})", command.label(), command.shortcut_text(ui.ctx()))).clicked()
}

pub fn checkbox(ui: &mut Ui, commands: &CommandState, command: Command, actions: &mut Vec<Action>) {
    let mut is_on = commands.is_on(command);
    if ui.add_enabled(commands.is_enabled(command), egui::Checkbox::new(&mut is_on, command.label())).changed() {
        actions.push(Action::Do(command));
    }
}
