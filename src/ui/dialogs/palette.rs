//! Everything by its name: the commands, the sliders, the filters, the presets and the recent files.

use std::path::PathBuf;

use egui::{Align2, Button, Context, Key, Modifiers, RichText, TextEdit, vec2};

use crate::document::presets::Preset;
use crate::filters::AnyFilter;
use crate::ui::action::{Action, Command, DevelopAction};
use crate::ui::commands::{self, CommandState, synonyms};
use crate::ui::develop::basic_sliders;
use crate::ui::widgets::{search, theme};

const ROWS: usize = 12;

#[derive(Clone, Copy)]
pub struct PaletteView<'a> {
    pub commands: &'a CommandState,
    pub filters: &'a [AnyFilter],
    pub presets: &'a [Preset],
    pub recent: &'a [PathBuf],
}

#[derive(Default)]
pub struct Palette {
    query: String,
    selected: usize,
}

struct Entry {
    label: String,
    shortcut: String,
    /// Other words that find it.
    words: String,
    action: Action,
}

fn entries(ctx: &Context, view: PaletteView<'_>) -> Vec<Entry> {
    let mut entries = Vec::new();
    for command in commands::all() {
        if command != Command::Palette && view.commands.is_enabled(command) {
            entries.push(Entry {
                label: command.label().into(),
                shortcut: command.shortcut_text(ctx),
                words: synonyms::of_command(command).to_owned(),
                action: Action::Do(command),
            });
        }
    }
    let mut add = |label, words, action| entries.push(Entry { label, shortcut: String::new(), words, action });
    if view.commands.is_developing {
        for (section, filter, param) in basic_sliders(view.commands.is_raw) {
            let group = if filter.title == param.label { section } else { filter.title };
            let label = format!("{}  ({})", param.label, format!("{group} {} slider", param.tab).replace("  ", " "));
            let action = Action::Develop(DevelopAction::RevealSlider(filter, param.name.to_string()));
            add(label, format!("{section} {}", synonyms::of_filter(filter.name, &param.name)), action);
        }
        for filter in view.filters {
            let sliders: String = filter.params().iter().map(|param| format!(" {}", param.label)).collect();
            add(
                format!("Add step: {}", filter.title()),
                synonyms::of_filter(filter.name(), "").to_owned() + &sliders,
                Action::AddStep(filter.name().to_owned()),
            );
        }
    }
    if view.commands.has_document {
        for preset in view.presets {
            add(format!("Preset: {}", preset.name), String::new(), Action::preset(preset));
        }
    }
    for path in view.recent {
        add(format!("Open {}", path.display()), String::new(), Action::Open(vec![path.clone()]));
    }
    entries
}

impl Palette {
    /// Returns whether it stays open.
    pub fn show(&mut self, ctx: &Context, view: PaletteView<'_>, actions: &mut Vec<Action>) -> bool {
        let by = search::rows_moved(ctx);
        let enter = ctx.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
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
            let found =
                search::ranked(entries(ctx, view), &self.query, |entry| [entry.label.clone(), entry.words.clone()]);
            self.selected = search::moved(if field.changed() { 0 } else { self.selected }, by, found.len());
            if found.is_empty() {
                ui.weak("Nothing matches.");
            }
            ui.spacing_mut().item_spacing.y = 1.0;
            let first_shown = (self.selected + 1).saturating_sub(ROWS);
            let mut chosen = None;
            for (index, entry) in found.into_iter().enumerate().skip(first_shown).take(ROWS) {
                let row = Button::selectable(index == self.selected, entry.label).truncate();
                let row =
                    row.right_text(RichText::new(entry.shortcut).weak()).min_size(vec2(ui.available_width(), 0.0));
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
