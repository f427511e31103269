//! Every shortcut on one sheet, from the table that the menus come from.

use egui::{Context, Label, RichText, ScrollArea};

use super::{command, theme};

const COLUMN_WIDTH: f32 = 300.0;

/// What the keys do that belong to no command.
const WIDGETS: [(&str, &str); 5] = [
    ("Next or previous control", "Tab, Shift+Tab"),
    ("Press a button", "Enter, Space"),
    ("Move a slider; finely with Shift", "Left, Right"),
    ("Leave a control", "Escape"),
    ("Select several photos", "Ctrl or Shift, and click"),
];

/// Returns whether it stays open.
pub fn show(ctx: &Context) -> bool {
    let mut rows: Vec<(&str, Option<String>)> = Vec::new();
    for (title, groups) in command::MENUS.into_iter().chain([command::KEYS_ONLY]) {
        let keyed = groups.iter().copied().flatten().map(|command| (command.label(), Some(command.keys(ctx))));
        let keyed: Vec<_> = keyed.filter(|(_, keys)| keys.as_deref() != Some("")).collect();
        rows.extend((!keyed.is_empty()).then_some((title, None)).into_iter().chain(keyed));
    }
    rows.extend([("Controls", None)].into_iter().chain(WIDGETS.map(|(label, keys)| (label, Some(keys.to_owned())))));
    let room = ctx.content_rect().size();
    let columns = (((room.x - 60.0) / COLUMN_WIDTH) as usize).clamp(1, 4);
    let modal = theme::dialog("shortcuts").show(ctx, |ui| {
        ui.set_width(columns as f32 * COLUMN_WIDTH);
        let closed = theme::from_right(ui, |ui| {
            let closed = ui.button("Close").clicked();
            theme::from_left(ui, |ui| ui.heading("Keyboard shortcuts"));
            closed
        });
        ScrollArea::vertical().max_height(room.y - 110.0).min_scrolled_height(room.y - 110.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing = egui::vec2(3.0 * theme::GAP, 0.0);
            ui.columns(columns, |uis| {
                // A section stays whole, and goes under the shortest column.
                for section in rows.chunk_by(|_, (_, keys)| keys.is_some()) {
                    let Some(column) = uis.iter_mut().min_by_key(|column| column.cursor().top() as i32) else { return };
                    section.iter().for_each(|(label, keys)| row(column, label, keys.as_deref()));
                }
            });
        });
        closed
    });
    !modal.inner && !modal.should_close()
}

/// Without keys, it is a heading.
fn row(ui: &mut egui::Ui, label: &str, keys: Option<&str>) {
    ui.add_space(if keys.is_none() { theme::GAP } else { 0.0 });
    theme::from_right(ui, |ui| {
        ui.spacing_mut().item_spacing.x = theme::GAP;
        keys.into_iter().for_each(|keys| _ = ui.colored_label(theme::ACCENT, keys));
        let text = if keys.is_some() { RichText::new(label.trim_end_matches('…')) } else { theme::section(label) };
        theme::from_left(ui, |ui| ui.add(Label::new(text).truncate()));
    });
}
