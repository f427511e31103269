//! The panel on the right, and its tabs.

mod history;
mod info;
mod presets;

use egui::{Button, Response, Ui, vec2};
pub use presets::Presets;

use super::action::Action;
use super::app::App;
use super::command::{self, Command};
use super::theme;
use crate::recipe::Recipe;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Presets,
    History,
    Info,
    Profiler,
}

impl Tab {
    const ALL: [Self; 4] = [Self::Presets, Self::History, Self::Info, Self::Profiler];

    pub fn name(self) -> &'static str {
        match self {
            Self::Presets => "Presets",
            Self::History => "History",
            Self::Info => "Info",
            Self::Profiler => "Profiler",
        }
    }
}

impl App {
    /// `None` while the panel is hidden.
    pub fn tab(&self) -> Option<Tab> {
        let panels = &self.habits.preferences.panels;
        let tab = Tab::ALL.into_iter().find(|tab| tab.name() == panels.tab).unwrap_or(Tab::Profiler);
        // The grid renders no frames to profile.
        (!panels.hide_side).then_some(if self.browser.in_grid && tab == Tab::Profiler { Tab::Info } else { tab })
    }

    pub fn set_tab(&mut self, tab: Option<Tab>) {
        let panels = &mut self.habits.preferences.panels;
        panels.hide_side = tab.is_none();
        tab.into_iter().for_each(|tab| panels.tab = tab.name().to_owned());
    }

    /// Returns the recipe that the pointer or the focus rests on, for the canvas to try.
    pub fn show_side(&mut self, ui: &mut Ui, tab: Tab, actions: &mut Vec<Action>) -> Option<Recipe> {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for other in Tab::ALL {
                // The command of the open tab hides the panel, which a click on that tab should not.
                let mut pressed = Vec::new();
                command::toggle(ui, self, Command::Side(other), other.name(), &mut pressed);
                actions.extend(pressed.pop().filter(|_| other != tab));
            }
        });
        ui.separator();
        match (tab, &self.document) {
            (Tab::Presets, _) => return presets::show(ui, self, actions),
            (Tab::History, Some(document)) => return history::show(ui, self, document, actions),
            (Tab::Info, _) => info::show(ui, self, actions),
            (Tab::Profiler, Some(_)) => self.profiler.show(ui, &self.viewer, actions),
            _ => {}
        }
        None
    }
}

/// A list's row, as wide as there is room.
fn row(ui: &mut Ui, is_selected: bool, text: impl Into<egui::WidgetText>) -> Response {
    let button = Button::selectable(is_selected, (text.into(), egui::Atom::grow())).truncate();
    theme::from_left(ui, |ui| ui.add(button.min_size(vec2(ui.available_width(), theme::ROW))))
}

fn is_tried(row: &Response) -> bool {
    row.hovered() || row.has_focus()
}

/// A button that is pressed twice, because what it deletes is out of undo's reach.
fn delete_button(ui: &mut Ui, name: &str) -> bool {
    let button = super::icon::button(ui, super::icon::Icon::Close, &format!("Delete {name}"));
    egui::Popup::menu(&button).show(|ui| ui.button("Delete it for good").clicked()).is_some_and(|menu| menu.inner)
}
