//! The row with the photos: the grid's switch, the marks, the order and the filter.

use std::ops::RangeInclusive;

use egui::{Button, ComboBox, RichText, Role, Slider, Ui, WidgetInfo, vec2};

use crate::document::{Label, Mark, Shoot, Show, file_name};
use crate::recipe::MOST_STARS;
use crate::ui::action::{Action, Command, ShootCommand};
use crate::ui::commands::{self, CommandState};
use crate::ui::widgets::{icon, theme};

/// Of a cell of the grid, in points.
pub const THUMBNAIL_WIDTHS: RangeInclusive<f32> = 90.0..=720.0;
/// In a narrower bar, the order is left to the menus.
const ROOMY: f32 = 620.0;

/// `thumbnail_width` is the grid's, while that shows.
pub fn show(ui: &mut Ui, shoot: &Shoot, state: &CommandState, thumbnail_width: Option<f32>, actions: &mut Vec<Action>) {
    let is_roomy = ui.available_width() > ROOMY;
    theme::from_right(ui, |ui| {
        let is_narrowed = state.is_filtered && state.filter == Show::All;
        let text = if is_narrowed { "Filtered" } else { Command::Filter(state.filter).label() };
        let text = RichText::new(text).color(if state.is_filtered { theme::ACCENT } else { theme::TEXT });
        let others = [ShootCommand::Find, ShootCommand::ClearFilter].map(Command::Shoot);
        drop_down(ui, "Filter the photos", text, state, &[commands::FILTERS, &others], actions);
        if is_roomy {
            let order = Command::Shoot(ShootCommand::Sort(state.order)).label();
            drop_down(ui, "Sort the photos", order.into(), state, &[commands::ORDERS], actions);
        }
        if let Some(mut width) = thumbnail_width {
            ui.spacing_mut().slider_width = 64.0;
            ui.visuals_mut().widgets.inactive.bg_fill = theme::RAIL;
            let slider = ui.add(Slider::new(&mut width, THUMBNAIL_WIDTHS).logarithmic(true).show_value(false));
            if slider.accessible_name("Thumbnail size").on_hover_text("Thumbnail size  (+ and -)").changed() {
                actions.push(Action::SetThumbnailWidth(width));
            }
        }
        theme::from_left(ui, |ui| {
            if commands::toggle(ui, state, Command::Grid, "Grid") {
                actions.push(Action::Do(Command::Grid));
            }
            ui.separator();
            marks(ui, shoot, state, actions);
            ui.separator();
            let folder = shoot.current().and_then(|photo| photo.id.path.parent()).map(file_name).unwrap_or_default();
            let text = match state.selected_photos {
                0 => RichText::new(folder).weak(),
                count => RichText::new(format!("{count} selected")).color(theme::BRIGHT),
            };
            ui.add(egui::Label::new(text).truncate());
        });
    });
}

fn drop_down(
    ui: &mut Ui,
    name: &str,
    text: RichText,
    state: &CommandState,
    groups: &[&[Command]],
    actions: &mut Vec<Action>,
) {
    let list = ComboBox::from_id_salt(name).selected_text(text).width(0.0).height(f32::INFINITY);
    list.show_ui(ui, |ui| commands::menu(ui, state, groups, actions)).response.accessible_name(name);
}

/// The current photo's stars, reject and label. A click sets those of the whole selection, and a second click takes the stars away.
pub fn marks(ui: &mut Ui, shoot: &Shoot, state: &CommandState, actions: &mut Vec<Action>) {
    let Some(marks) = shoot.current().map(|photo| photo.marks()) else { return };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = 2.0;
        for stars in 1..=MOST_STARS {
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
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for label in Label::ALL {
            let command = Command::Shoot(ShootCommand::Label(label));
            if icon::swatch(ui, theme::LABELS[label as usize], command.label(), state.is_on(command)).clicked() {
                actions.push(Action::Do(command));
            }
        }
    });
}
