//! The row with the photos: the grid's switch, stars and reject, and the filter.

use egui::{Button, ComboBox, Label, RichText, Role, Ui, WidgetInfo, vec2};

use crate::document::{Mark, Marks, Shoot, Show, file_name};
use crate::ui::action::{Action, Command};
use crate::ui::commands::{self, CommandState};
use crate::ui::widgets::theme;

pub fn show(ui: &mut Ui, shoot: &Shoot, state: &CommandState, actions: &mut Vec<Action>) {
    theme::from_right(ui, |ui| {
        let label = |show: Show| Command::Filter(show).label();
        let color = if shoot.filter() == Show::All { theme::TEXT } else { theme::ACCENT };
        let filter = ComboBox::from_id_salt("filter").selected_text(RichText::new(label(shoot.filter())).color(color));
        let menu = |ui: &mut Ui| commands::menu(ui, state, &[commands::FILTERS], actions);
        filter.height(f32::INFINITY).show_ui(ui, menu).response.accessible_name("Filter the photos");
        theme::from_left(ui, |ui| {
            if commands::toggle(ui, state, Command::Grid, "Grid") {
                actions.push(Action::Do(Command::Grid));
            }
            ui.separator();
            marks(ui, shoot, state, actions);
            ui.separator();
            let folder = shoot.current().and_then(|photo| photo.path.parent()).map(file_name).unwrap_or_default();
            let text = match shoot.selected().count() {
                0 => RichText::new(folder).weak(),
                count => RichText::new(format!("{count} selected")).color(theme::BRIGHT),
            };
            ui.add(Label::new(text).truncate());
        });
    });
}

/// The current photo's stars and reject. A click sets those of the whole selection, and a second click takes the stars away.
pub fn marks(ui: &mut Ui, shoot: &Shoot, state: &CommandState, actions: &mut Vec<Action>) {
    let Some(marks) = shoot.current().map(|photo| photo.marks()) else { return };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = 2.0;
        for stars in 1..=Marks::MOST_STARS {
            let is_lit = stars <= marks.stars;
            let name = Mark::Stars(stars).to_string();
            let star = RichText::new("★").color(if is_lit { theme::ACCENT } else { theme::RAIL });
            let response = ui.add(Button::new(star).frame_when_inactive(false).min_size(vec2(18.0, theme::ROW)));
            response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_lit, &name));
            if response.on_hover_text(format!("{name}  ({stars})")).clicked() {
                actions.push(Action::Do(Command::Stars(if stars == marks.stars { 0 } else { stars })));
            }
        }
    });
    if commands::toggle(ui, state, Command::Reject, "Reject") {
        actions.push(Action::Do(Command::Reject));
    }
}
