//! The open photo's snapshots, and the entries that undo steps through. Resting on either shows it on the photo.

use egui::{Button, Key, RichText, ScrollArea, TextEdit, Ui};

use super::{delete_button, is_tried, row};
use crate::document::Document;
use crate::document::snapshots::Snapshot;
use crate::recipe::Recipe;
use crate::ui::action::Action;
use crate::ui::app::App;
use crate::ui::command::{self, Command};
use crate::ui::theme;

const ROW: f32 = theme::ROW + 2.0;

pub fn show(ui: &mut Ui, app: &App, document: &Document, actions: &mut Vec<Action>) -> Option<Recipe> {
    let mut tried = None;
    theme::from_right(ui, |ui| {
        command::toggle(ui, app, Command::CompareSnapshots, "Side by side", actions);
        theme::from_left(ui, |ui| ui.label(theme::section("Snapshots")));
    });
    name_field(ui, actions);
    ScrollArea::vertical().id_salt("snapshots").max_height(ui.available_height() / 2.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, snapshot) in document.snapshots.iter().enumerate() {
            let row = |ui: &mut Ui| self::snapshot(ui, app, (index, snapshot), actions);
            tried = ui.push_id(index, |ui| theme::from_right(ui, row)).inner.or(tried.take());
        }
    });
    ui.add_space(theme::GAP);
    ui.label(theme::section("Changes"));
    let (entries, position) = (document.history.entries(), document.history.position());
    ui.spacing_mut().item_spacing.y = 0.0;
    ScrollArea::vertical().id_salt("changes").auto_shrink(false).show_rows(ui, ROW, entries.len(), |ui, rows| {
        for index in rows.map(|row| entries.len() - 1 - row) {
            let text =
                RichText::new(&entries[index].label).color(if index > position { theme::DIM } else { theme::TEXT });
            let response =
                ui.allocate_ui([ui.available_width(), ROW].into(), |ui| row(ui, index == position, text)).inner;
            actions.extend(response.clicked().then_some(Action::GoBack(index)));
            if is_tried(&response) {
                tried = Some(entries[index].recipe.clone());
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
        if clicked || (field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))) {
            actions.push(Action::TakeSnapshot(std::mem::take(&mut name)));
        }
    });
    ui.data_mut(|data| data.insert_temp(id, name));
}

fn snapshot(
    ui: &mut Ui,
    app: &App,
    (index, snapshot): (usize, &Snapshot),
    actions: &mut Vec<Action>,
) -> Option<Recipe> {
    let Snapshot { name, steps } = snapshot;
    actions.extend(delete_button(ui, name).then_some(Action::DeleteSnapshot(index)));
    let recipe = match steps {
        Ok(steps) => Recipe::new(steps.clone()),
        Err(problem) => {
            row(ui, false, RichText::new(name).color(theme::ERROR)).on_hover_text(problem);
            return None;
        }
    };
    let compared = Some((name.clone(), recipe.clone()));
    let is_compared = app.canvas.compared == compared;
    let split = ui.add(Button::selectable(is_compared, RichText::new("Split").weak()));
    if split.accessible_name(format!("Split with {name}")).clicked() {
        actions.push(Action::SplitWith(compared.filter(|_| !is_compared)));
    }
    let is_current = app.document.as_ref().is_some_and(|document| *document.recipe() == recipe);
    let response = row(ui, is_current, name);
    actions.extend(response.clicked().then(|| Action::Replace(recipe.steps.clone(), format!("Snapshot {name}"))));
    is_tried(&response).then_some(recipe)
}
