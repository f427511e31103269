//! Keys that a panel reads for itself. Shortcuts are in `commands`.

use egui::{Context, Key, Modifiers, Popup, Response, Ui};

use super::theme;

/// Whether a dialog or a menu is open, and so has the keys. `Context::any_popup_open` knows only of those drawn so far.
pub fn is_covered(ctx: &Context) -> bool {
    ctx.memory(|memory| memory.top_modal_layer().is_some()) || Popup::is_any_open(ctx)
}

/// Whether the key was pressed, for a part of the window that a dialog may cover. Nothing else then sees the press.
pub fn take_key(ctx: &Context, key: Key) -> bool {
    !is_covered(ctx) && ctx.input_mut(|input| input.consume_key(Modifiers::NONE, key))
}

/// Whether Enter was pressed in this text field.
pub fn was_entered(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(Key::Enter))
}

/// Takes the focus from whichever control has it. A slider's field then hands over what was typed in it.
pub fn drop_focus(ctx: &Context) {
    ctx.memory_mut(|memory| memory.stop_text_input());
}

/// A dialog's highlighted button. Enter presses it too, unless another control has the focus.
pub fn accept_button(ui: &mut Ui, label: &str, is_enabled: bool) -> bool {
    let is_clicked = ui.add_enabled(is_enabled, theme::primary(label)).clicked();
    let has_keys = ui
        .memory(|memory| memory.focused().is_none() && memory.top_modal_layer().is_none_or(|top| top == ui.layer_id()));
    let is_entered = || ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
    is_clicked || (is_enabled && has_keys && !Popup::is_any_open(ui.ctx()) && is_entered())
}
