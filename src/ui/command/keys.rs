//! From key presses to commands.

use egui::{Context, Event, Key, Modifiers};

use super::Command::*;
use super::all;
use crate::ui::action::Action;
use crate::ui::app::App;

/// Held, either shows the photo before the edit. Backslash is hard to reach on many layouts.
const BEFORE_KEYS: [Key; 2] = [Key::B, Key::Backslash];
/// A focused control or an open menu has the first claim on these.
const WIDGET_KEYS: [Key; 7] =
    [Key::ArrowLeft, Key::ArrowRight, Key::ArrowUp, Key::ArrowDown, Key::Home, Key::End, Key::Enter];

/// In the order pressed, which quick culling depends on. While text is being typed, only the shortcuts that a text
/// field has no use for work.
pub fn shortcuts(ctx: &Context, app: &App, actions: &mut Vec<Action>) {
    let (typing, is_focused) = (ctx.text_edit_focused(), ctx.egui_wants_keyboard_input() || ctx.any_popup_open());
    let find = |pressed: Modifiers, key: Key| {
        let bindings = all().flat_map(|command| command.entry().1.iter().map(move |&keys| (keys, command)));
        let matching = bindings.filter(|&((modifiers, bound), _)| bound == key && pressed.matches_logically(modifiers));
        // A shortcut also matches with more keys held, so the one that needs the most wins.
        let (_, command) =
            matching.max_by_key(|((modifiers, _), _)| u8::from(modifiers.shift) + u8::from(modifiers.alt))?;
        let is_for_text = !pressed.command || pressed.alt || matches!(command, Undo | Redo | SelectAll | CopyEdit);
        let is_claimed = (typing && is_for_text) || (is_focused && WIDGET_KEYS.contains(&key));
        (!is_claimed && command != Paste && (command.is_enabled(app) || command.must_wait(app))).then_some(command)
    };
    let mut events = ctx.input_mut(|input| std::mem::take(&mut input.events));
    events.retain(|event| {
        let command = match *event {
            Event::Key { key, pressed: true, modifiers, .. } => find(modifiers, key),
            // Ctrl+C arrives as this. The pointer may have selected a message's text to copy.
            Event::Copy if !app.notices.is_hovered => find(Modifiers::COMMAND, Key::C),
            _ => None,
        };
        actions.extend(command.map(Action::Do));
        command.is_none()
    });
    ctx.input_mut(|input| input.events = events);
}

/// A dialog or a menu is open, and has the keys.
pub fn is_covered(ctx: &Context) -> bool {
    ctx.memory(|memory| memory.top_modal_layer().is_some()) || ctx.any_popup_open()
}

/// Whether the key was pressed, for a part of the window that a dialog may cover.
pub fn take_key(ctx: &Context, key: Key) -> bool {
    !is_covered(ctx) && ctx.input_mut(|input| input.consume_key(Modifiers::NONE, key))
}

pub fn is_before_held(ctx: &Context) -> bool {
    !ctx.text_edit_focused() && ctx.input(|input| BEFORE_KEYS.iter().any(|&key| input.key_down(key)))
}
