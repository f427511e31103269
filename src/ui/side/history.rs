//! The open photo's snapshots, and the entries that undo steps through. Resting on either shows it on the photo.

use egui::{Button, RichText, ScrollArea, TextEdit, Ui};

use super::trial::is_tried;
use crate::document::Document;
use crate::recipe::{Recipe, Snapshot};
use crate::ui::action::{Action, Command, NamedRecipe};
use crate::ui::commands::{self, CommandState};
use crate::ui::widgets::rows::{delete_button, list_row};
use crate::ui::widgets::{keys, theme};

const ROW: f32 = theme::ROW + 2.0;

#[derive(Clone, Copy)]
pub struct HistoryView<'a> {
    pub document: &'a Document,
    /// The snapshot in the split view.
    pub split_with: Option<&'a NamedRecipe>,
    pub commands: &'a CommandState,
}

/// Returns the recipe to try.
pub fn show(ui: &mut Ui, view: HistoryView<'_>, actions: &mut Vec<Action>) -> Option<Recipe> {
    let mut tried = None;
    theme::from_right(ui, |ui| {
        if commands::toggle(ui, view.commands, Command::CompareSnapshots, "Side by side") {
            actions.push(Action::Do(Command::CompareSnapshots));
        }
        theme::from_left(ui, |ui| ui.label(theme::section("Snapshots")));
    });
    name_field(ui, actions);
    ScrollArea::vertical().id_salt("snapshots").max_height(ui.available_height() / 2.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for index in 0..view.document.snapshots.len() {
            let row = ui.push_id(index, |ui| theme::from_right(ui, |ui| snapshot_row(ui, view, index, actions)));
            if row.inner.is_some() {
                tried = row.inner;
            }
        }
    });
    ui.add_space(theme::GAP);
    ui.label(theme::section("Changes"));
    let entries = view.document.history.entries();
    let position = view.document.history.position();
    ui.spacing_mut().item_spacing.y = 0.0;
    ScrollArea::vertical().id_salt("changes").auto_shrink(false).show_rows(ui, ROW, entries.len(), |ui, rows| {
        // The newest is at the top.
        for index in rows.map(|row| entries.len() - 1 - row) {
            let color = if index > position { theme::DIM } else { theme::TEXT };
            let text = RichText::new(&entries[index].label).color(color);
            let row = list_row(ui, index == position, text);
            if row.clicked() {
                actions.push(Action::GoToHistoryEntry(index));
            }
            if is_tried(&row) {
                tried = Some(Recipe::clone(&entries[index].recipe));
            }
        }
    });
    tried
}

fn name_field(ui: &mut Ui, actions: &mut Vec<Action>) {
    let id = ui.make_persistent_id("snapshot name");
    let mut name: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    theme::from_right(ui, |ui| {
        let clicked = ui.button("Take").accessible_name("Take a snapshot").clicked();
        let field = TextEdit::singleline(&mut name).hint_text("Name a snapshot").desired_width(f32::INFINITY);
        let field = ui.add(field).accessible_name("Snapshot name");
        if clicked || keys::was_entered(&field) {
            actions.push(Action::TakeSnapshot(std::mem::take(&mut name)));
        }
    });
    ui.data_mut(|data| data.insert_temp(id, name));
}

/// Returns the snapshot's recipe, if it is to be tried.
fn snapshot_row(ui: &mut Ui, view: HistoryView<'_>, index: usize, actions: &mut Vec<Action>) -> Option<Recipe> {
    let Snapshot { name, recipe, .. } = &view.document.snapshots[index];
    if delete_button(ui, name) {
        actions.push(Action::DeleteSnapshot(index));
    }
    let recipe = match recipe {
        Ok(recipe) => recipe.clone(),
        Err(problem) => {
            list_row(ui, false, RichText::new(name).color(theme::ERROR)).on_hover_text(problem);
            return None;
        }
    };
    let named = NamedRecipe { name: name.clone(), recipe: recipe.clone() };
    let is_split = view.split_with == Some(&named);
    let split = ui.add(Button::selectable(is_split, RichText::new("Split").weak()));
    if split.accessible_name(format!("Split with {name}")).clicked() {
        actions.push(Action::SplitWith(if is_split { None } else { Some(named) }));
    }
    let row = list_row(ui, *view.document.recipe() == recipe, name);
    if row.clicked() {
        actions.push(Action::ReplaceSteps(recipe.steps.clone(), format!("Snapshot {name}")));
    }
    is_tried(&row).then_some(recipe)
}
