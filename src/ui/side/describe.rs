//! The title, caption, keywords and copyright of the selection.

use egui::{TextEdit, Ui};

use super::info::LABEL_WIDTH;
use crate::document::{Mark, Photo, PhotoId, Shoot, parse_keywords};
use crate::io::Tags;
use crate::ui::action::{Action, Command, ShootCommand};
use crate::ui::commands::{self, CommandState};
use crate::ui::widgets::theme;

/// What is being typed. It keeps its photos, because a click on another photo is what may end the typing.
#[derive(Clone, Default)]
struct Draft {
    photos: Vec<PhotoId>,
    before: String,
    text: String,
}

pub fn show(ui: &mut Ui, shoot: &Shoot, state: &CommandState, actions: &mut Vec<Action>) {
    let photos = shoot.targets();
    let Some(first) = photos.first() else { return };
    ui.label(theme::section(&if photos.len() > 1 {
        format!("Description of {} photos", photos.len())
    } else {
        "Description".to_owned()
    }));
    let mut text = |name: &str, of: fn(&Tags) -> &Option<String>, mark: fn(String) -> Mark| {
        let own = |photo: &Photo| of(photo.tags()).clone().unwrap_or_default();
        let common = Some(own(first)).filter(|text| photos.iter().all(|photo| own(photo) == *text));
        let hint = if common.is_some() { "" } else { "They differ" };
        if let Some(draft) = field(ui, name, common.unwrap_or_default(), hint, &photos) {
            actions.push(Action::Describe(draft.photos, mark(draft.text.trim().to_owned())));
        }
    };
    text("Title", |tags| &tags.title, Mark::Title);
    text("Caption", |tags| &tags.caption, Mark::Caption);
    text("Copyright", |tags| &tags.copyright, Mark::Copyright);

    let mut shared = first.tags().keywords.clone().unwrap_or_default();
    shared.retain(|word| photos.iter().all(|photo| photo.tags().keywords.iter().flatten().any(|own| own == word)));
    if let Some(draft) = field(ui, "Keywords", shared.join(", "), "With commas between", &photos) {
        let [before, now] = [&draft.before, &draft.text].map(|text| parse_keywords(text));
        let without =
            |words: &[String], others: &[String]| words.iter().filter(|word| !others.contains(word)).cloned().collect();
        actions.push(Action::Describe(
            draft.photos,
            Mark::Keywords { added: without(&now, &before), removed: without(&before, &now) },
        ));
    }
    if photos.iter().any(|photo| photo.has_only_lightroom_edit()) {
        commands::button(ui, state, Command::Shoot(ShootCommand::ImportEdits), actions);
    }
}

/// Returns what was typed, once the field has lost the focus. Escape drops it.
fn field(ui: &mut Ui, name: &str, stored: String, hint: &str, photos: &[&Photo]) -> Option<Draft> {
    let id = egui::Id::unique(("description", name));
    let draft = ui.data_mut(|data| data.remove_temp::<Draft>(id));
    let mut text = draft.as_ref().map_or(&stored, |draft| &draft.text).clone();
    let response = ui.horizontal_top(|ui| {
        let label = ui.weak(name);
        ui.add_space((LABEL_WIDTH - label.rect.width()).max(0.0));
        // It wraps, and Enter ends the typing.
        let edit = TextEdit::multiline(&mut text).id(id).return_key(None).desired_rows(1).hint_text(hint);
        ui.add(edit.desired_width(f32::INFINITY)).labelled_by(label.id)
    });
    let response = response.inner;
    if response.has_focus() && ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Enter)) {
        response.surrender_focus();
    }
    let begun =
        || Draft { photos: photos.iter().map(|photo| photo.id.clone()).collect(), before: stored, text: String::new() };
    let draft = Draft { text, ..draft.or_else(|| response.changed().then(begun))? };
    if ui.memory(|memory| memory.has_focus(id)) {
        ui.data_mut(|data| data.insert_temp(id, draft));
        return None;
    }
    Some(draft).filter(|draft| draft.text != draft.before && !ui.input(|input| input.key_pressed(egui::Key::Escape)))
}
