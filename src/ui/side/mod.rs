//! The panel on the right: its row of tabs, and the presets, the history and the info. The profiler has its own module.

pub mod describe;
pub mod history;
pub mod info;
mod preset_pictures;
pub mod presets;
mod trial;

use egui::Ui;
pub use trial::Trial;

use super::action::{Action, Command, SideTab};
use super::commands::{self, CommandState};

pub fn tabs(ui: &mut Ui, state: &CommandState, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for tab in SideTab::ALL {
            let command = Command::Side(tab);
            // The command of the open tab hides the panel, which a click on that tab should not.
            if commands::toggle(ui, state, command, tab.name()) && !state.is_on(command) {
                actions.push(Action::Do(command));
            }
        }
    });
    ui.separator();
}
