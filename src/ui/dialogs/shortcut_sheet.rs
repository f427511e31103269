//! Every shortcut on one sheet, from the table that the menus come from.

use crate::ui::commands::{KEYS_ONLY, MENUS};
use crate::ui::widgets::{keys, theme};
use egui::{Context, Label, ScrollArea};

const COLUMN_WIDTH: f32 = 300.0;

/// What the keys do that belong to no command.
const WIDGETS: [(&str, &str); 7] = [
    ("Accept a tool or a dialog", "Enter"),
    ("Cancel it", "Escape"),
    ("Next or previous control", "Tab, Shift+Tab"),
    ("Press a button", "Enter, Space"),
    ("Move a slider; finely with Shift", "Left, Right"),
    ("Leave a control", "Escape"),
    ("Select several photos", "Ctrl or Shift, and click"),
];

struct Section {
    title: &'static str,
    /// What the keys do, and the keys.
    rows: Vec<(&'static str, String)>,
}

fn sections(ctx: &Context) -> Vec<Section> {
    let mut sections = Vec::new();
    for menu in MENUS.into_iter().chain([KEYS_ONLY]) {
        let commands = menu.groups.iter().copied().flatten();
        let rows = commands.map(|command| (command.label(), command.shortcut_text(ctx)));
        sections.push(Section { title: menu.title, rows: rows.filter(|(_, keys)| !keys.is_empty()).collect() });
    }
    sections.push(Section { title: "Controls", rows: WIDGETS.map(|(label, keys)| (label, keys.to_owned())).into() });
    sections.retain(|section| !section.rows.is_empty());
    sections
}

/// Returns whether it stays open.
pub fn show(ctx: &Context) -> bool {
    let room = ctx.content_rect().size();
    let columns = (((room.x - 60.0) / COLUMN_WIDTH) as usize).clamp(1, 4);
    let modal = theme::dialog("shortcuts").show(ctx, |ui| {
        ui.set_width(columns as f32 * COLUMN_WIDTH);
        let closed = theme::from_right(ui, |ui| {
            let closed = keys::accept_button(ui, "Close", true);
            theme::from_left(ui, |ui| ui.heading("Keyboard shortcuts"));
            closed
        });
        ScrollArea::vertical().max_height(room.y - 110.0).min_scrolled_height(room.y - 110.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing = egui::vec2(3.0 * theme::GAP, 0.0);
            ui.columns(columns, |uis| {
                // A section stays whole, and goes under the shortest column.
                for section in sections(ctx) {
                    let Some(column) = uis.iter_mut().min_by_key(|column| column.cursor().top() as i32) else { return };
                    section.show(column);
                }
            });
        });
        closed
    });
    !modal.inner && !modal.should_close()
}

impl Section {
    fn show(&self, ui: &mut egui::Ui) {
        ui.add_space(theme::GAP);
        theme::from_right(ui, |ui| {
            theme::from_left(ui, |ui| ui.add(Label::new(theme::section(self.title)).truncate()))
        });
        for (label, keys) in &self.rows {
            theme::from_right(ui, |ui| {
                ui.spacing_mut().item_spacing.x = theme::GAP;
                ui.colored_label(theme::ACCENT, keys);
                theme::from_left(ui, |ui| ui.add(Label::new(label.trim_end_matches('…')).truncate()));
            });
        }
    }
}
