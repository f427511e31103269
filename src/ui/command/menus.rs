//! Commands as menus and buttons.

use egui::{Button, Ui};

use super::Command::{self, *};
use super::MENUS;
use crate::ui::action::Action;
use crate::ui::app::App;
use crate::ui::{theme, welcome};

pub fn menu_bar(ui: &mut Ui, app: &App, actions: &mut Vec<Action>) {
    egui::MenuBar::new().ui(ui, |ui| {
        for (title, groups) in MENUS {
            ui.menu_button(title, |ui| theme::within_window(ui, 3.0 * theme::ROW, |ui| menu(ui, app, groups, actions)));
        }
        theme::from_right(ui, |ui| {
            let label = match app.browser.shoot.selected().count() {
                ..=1 => "Export".to_owned(),
                count => format!("Export {count}"),
            };
            if ui.add_enabled(Export.is_enabled(app), Button::new(label).fill(theme::BUTTON)).clicked() {
                actions.push(Action::Do(Export));
            }
        });
    });
}

pub fn menu(ui: &mut Ui, app: &App, groups: &[&[Command]], actions: &mut Vec<Action>) {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for &command in *group {
            let label =
                if command.is_on(app) { format!("{}  ✔", command.label()) } else { command.label().to_owned() };
            let item = Button::new(&label).shortcut_text(command.keys(ui.ctx())).frame_when_inactive(false);
            let item = ui.add_enabled(command.is_enabled(app), item).accessible_name(&label);
            actions.extend(item.clicked().then_some(Action::Do(command)));
            if command == OpenFolder {
                ui.add_enabled_ui(!app.habits.preferences.recent.is_empty(), |ui| {
                    ui.menu_button("Open recent", |ui| welcome::recent(ui, app, actions))
                });
            }
        }
    }
}

pub fn button(ui: &mut Ui, app: &App, command: Command, actions: &mut Vec<Action>) {
    let response = ui.add_enabled(command.is_enabled(app), Button::new(command.label()));
    actions.extend(response.clicked().then_some(Action::Do(command)));
}

/// A button that is lit while the command is on.
pub fn toggle(ui: &mut Ui, app: &App, command: Command, label: &str, actions: &mut Vec<Action>) {
    let response = ui.add_enabled(command.is_enabled(app), Button::selectable(command.is_on(app), label));
    let help = format!("{}  ({})", command.label(), command.keys(ui.ctx()));
    actions.extend(response.on_hover_text(help).clicked().then_some(Action::Do(command)));
}
