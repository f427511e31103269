//! Everything by its name: the commands, the filters, the presets and the recent files.

use egui::{Align2, Button, Context, Key, Modifiers, RichText, TextEdit, vec2};

use super::action::Action;
use super::app::App;
use super::{command, search, theme};
use crate::filters;

const ROWS: usize = 12;

#[derive(Default)]
pub struct Palette {
    query: String,
    selected: usize,
}

struct Entry {
    label: String,
    /// Where it is otherwise found.
    hint: String,
    action: Action,
}

fn entries(app: &App) -> Vec<Entry> {
    let entry = |label: String, hint: &str, action| Entry { label, hint: hint.to_owned(), action };
    let commands = command::all().filter(|command| command.is_enabled(app) && *command != command::Command::Palette);
    let mut entries: Vec<Entry> =
        commands.map(|command| entry(command.label().into(), &command.keys(&app.ctx), Action::Do(command))).collect();
    if app.is_developing() {
        let filters = filters::listed().into_iter();
        entries.extend(filters.map(|filter| entry(format!("Add step: {}", filter.title), "", Action::Add(filter))));
    }
    let presets = app.presets.list.iter().filter(|_| app.document.is_some());
    entries.extend(presets.map(|preset| entry(format!("Preset: {}", preset.name), "", Action::preset(preset))));
    let recent = app.habits.preferences.recent.iter();
    entries.extend(recent.map(|path| entry(format!("Open {}", path.display()), "", Action::Open(vec![path.clone()]))));
    entries
}

impl Palette {
    /// Returns whether it stays open.
    pub fn show(&mut self, ctx: &Context, app: &App, actions: &mut Vec<Action>) -> bool {
        let (by, enter) =
            (search::rows_moved(ctx), ctx.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter)));
        let mut dialog = theme::dialog("palette");
        // From the top, so that the field stays put while the list shrinks.
        dialog.area = dialog.area.anchor(Align2::CENTER_TOP, vec2(0.0, 80.0));
        let modal = dialog.show(ctx, |ui| {
            ui.set_width(theme::DIALOG_WIDTH);
            let field = TextEdit::singleline(&mut self.query).hint_text("Type a command").desired_width(f32::INFINITY);
            let field = ui.add(field).accessible_name("Search commands");
            if !field.has_focus() {
                field.request_focus();
            }
            let found = search::ranked(entries(app), &self.query, |entry| [entry.label.clone(), String::new()]);
            self.selected = search::moved(if field.changed() { 0 } else { self.selected }, by, found.len());
            if found.is_empty() {
                ui.weak("Nothing matches.");
            }
            ui.spacing_mut().item_spacing.y = 1.0;
            let mut chosen = None;
            for (index, entry) in
                found.into_iter().enumerate().skip((self.selected + 1).saturating_sub(ROWS)).take(ROWS)
            {
                let row = Button::selectable(index == self.selected, entry.label).truncate();
                let row = row.right_text(RichText::new(entry.hint).weak()).min_size(vec2(ui.available_width(), 0.0));
                if ui.add(row).clicked() || (enter && index == self.selected) {
                    chosen = Some(entry.action);
                }
            }
            chosen
        });
        let stays = modal.inner.is_none() && !modal.should_close();
        actions.extend(modal.inner);
        stays
    }
}
