//! From key presses to commands.

use egui::{Context, Event, Key, Modifiers, Popup};

use super::state::CommandState;
use super::table;
use crate::ui::action::{Action, Command};

/// A focused control or an open menu has the first claim on these.
const WIDGET_KEYS: [Key; 7] =
    [Key::ArrowLeft, Key::ArrowRight, Key::ArrowUp, Key::ArrowDown, Key::Home, Key::End, Key::Enter];

/// Takes the shortcuts out of the input, in the order pressed, which quick culling depends on.
/// With `may_copy_text`, Ctrl+C is left for the text that the pointer may have selected.
pub fn take_shortcuts(ctx: &Context, state: &CommandState, may_copy_text: bool, actions: &mut Vec<Action>) {
    for event in ctx.input_mut(|input| std::mem::take(&mut input.events)) {
        let command = match event {
            Event::Key { key, pressed: true, modifiers, .. } => usable_command(ctx, state, modifiers, key),
            // Ctrl+C arrives as this.
            Event::Copy if !may_copy_text => usable_command(ctx, state, Modifiers::COMMAND, Key::C),
            _ => None,
        };
        match command {
            Some(command) => actions.push(Action::Do(command)),
            None => ctx.input_mut(|input| input.events.push(event)),
        }
    }
}

fn usable_command(ctx: &Context, state: &CommandState, held: Modifiers, key: Key) -> Option<Command> {
    let command = bound_command(held, key)?;
    // The clipboard's contents arrive as an event of their own.
    if command == Command::Paste {
        return None;
    }
    let edits_text = matches!(command, Command::Undo | Command::Redo | Command::SelectAll | Command::CopyEdit);
    if ctx.text_edit_focused() && (!held.command || held.alt || edits_text) {
        return None;
    }
    let has_menu = Popup::is_any_open(ctx);
    if ((ctx.egui_wants_keyboard_input() || has_menu) && WIDGET_KEYS.contains(&key)) || (has_menu && key == Key::Escape)
    {
        return None;
    }
    (state.is_enabled(command) || state.must_wait(command)).then_some(command)
}

/// A shortcut also matches with more modifiers held, so the one that needs the most wins.
fn bound_command(held: Modifiers, key: Key) -> Option<Command> {
    let mut matches = Vec::new();
    for command in table::all() {
        for &(modifiers, bound) in command.shortcuts() {
            if bound == key && held.matches_logically(modifiers) {
                matches.push((u8::from(modifiers.shift) + u8::from(modifiers.alt), command));
            }
        }
    }
    matches.into_iter().max_by_key(|(needed, _)| *needed).map(|(_, command)| command)
}
