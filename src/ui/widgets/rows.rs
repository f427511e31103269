//! Kinds of row that several cards and lists share.

use egui::{Button, Label, Response, RichText, Sense, Ui, vec2};

use super::icon::{self, Icon};
use super::theme;

/// The button that folds or unfolds the thing of this name. Returns whether it was clicked.
pub fn fold_button(ui: &mut Ui, is_open: bool, name: &str) -> bool {
    let (icon, verb) = if is_open { (Icon::Unfolded, "Fold") } else { (Icon::Folded, "Unfold") };
    icon::button(ui, icon, &format!("{verb} {name}")).clicked()
}

/// From the right: a fold button, other `buttons` and a title. Returns whether it is to fold or unfold.
pub fn fold_header(ui: &mut Ui, is_open: bool, name: &str, title: RichText, buttons: impl FnOnce(&mut Ui)) -> bool {
    theme::from_right(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let clicked = fold_button(ui, is_open, name);
        buttons(ui);
        theme::from_left(ui, |ui| {
            let rest = ui.available_rect_before_wrap();
            ui.add(Label::new(title).truncate());
            ui.interact(rest, ui.make_persistent_id(("fold", name)), Sense::CLICK).clicked() || clicked
        })
    })
}

/// A row with a label on the left and its controls on the right. Returns the label's response.
pub fn labelled(ui: &mut Ui, label: &str, help: &str, controls: impl FnOnce(&mut Ui)) -> Response {
    theme::from_right(ui, |ui| {
        controls(ui);
        theme::from_left(ui, |ui| ui.add(Label::new(label).truncate().sense(Sense::CLICK))).on_hover_text(help)
    })
}

/// A list's row, as wide as there is room.
pub fn list_row(ui: &mut Ui, is_selected: bool, text: impl Into<egui::WidgetText>) -> Response {
    let button = Button::selectable(is_selected, (text.into(), egui::Atom::grow())).truncate();
    let size = vec2(ui.available_width(), theme::ROW);
    ui.allocate_ui(size, |ui| theme::from_left(ui, |ui| ui.add(button.min_size(size)))).inner
}

/// A button that asks once more, because undo cannot bring back what it deletes. Returns whether to delete.
pub fn delete_button(ui: &mut Ui, name: &str) -> bool {
    let button = icon::button(ui, Icon::Close, &format!("Delete {name}"));
    egui::Popup::menu(&button).show(|ui| ui.button("Delete it for good").clicked()).is_some_and(|menu| menu.inner)
}

/// A row of a dialog's grid. Returns whether the value changed.
pub fn choice<T: Copy + PartialEq>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    all: &[T],
    name: fn(T) -> &'static str,
) -> bool {
    let before = *value;
    ui.label(label);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = 6.0;
        for &one in all {
            ui.selectable_value(value, one, name(one));
        }
    });
    ui.end_row();
    *value != before
}
