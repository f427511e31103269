//! Gives each part of a mask that the model finds its matte.

use super::SelectionError;
use crate::analysis::{Click, Prompt};
use crate::document::Subject;
use crate::document::question::{Question, fingerprint};
use crate::filters::mask::{BACKGROUND, OBJECT, Part, SKY};
use crate::filters::{FOUND_FOR, Values};
use crate::plan::{Key, Picture};
use crate::recipe::{Recipe, Step};

pub fn prompt_of(values: &Values) -> Prompt {
    let click = |row: &[f64]| Click { place: [row[0] as f32, row[1] as f32], is_inside: row[2] > 0.5 };
    Prompt {
        clicks: values.rows("clicks").iter().map(|row| click(row)).collect(),
        frame: values.rows("box").first().map(|row| [[row[0] as f32, row[1] as f32], [row[2] as f32, row[3] as f32]]),
    }
}

pub(super) fn found_for(part: &Part, picture: &Picture) -> String {
    let mut question = format!("{} {}", fingerprint(picture), part.kind.name);
    if part.kind == &OBJECT {
        let values = &part.values;
        question += &format!(" {} {} {}", values.rows("clicks"), values.rows("box"), values.number("candidate"));
    }
    Key::of_bytes(question.as_bytes()).short()
}

/// An object that nobody has pointed at yet is empty, and needs no model.
fn is_unasked(part: &Part) -> bool {
    part.kind == &OBJECT && prompt_of(&part.values) == Prompt::default()
}

pub fn lacks_matte(part: &Part, picture: &Picture) -> bool {
    if !part.kind.is_selection() {
        return false;
    }
    let has_matte = part.values.answer("matte").is_some();
    match part.values.text(&FOUND_FOR.name) {
        // One that was typed in is meant for any photo.
        "" => !has_matte && !is_unasked(part),
        stored => !has_matte || stored != found_for(part, picture),
    }
}

pub fn is_lacking(question: &Question<'_>) -> bool {
    question.step().mask.iter().flat_map(|mask| &mask.parts).any(|part| lacks_matte(part, question.picture))
}

/// Returns what there is to tell the user.
pub fn find(step: &mut Step, question: &Question<'_>, subject: &Subject<'_>) -> Result<Option<String>, SelectionError> {
    let mut note = None;
    let parts = step.mask.iter_mut().flat_map(|mask| &mut mask.parts);
    for part in parts.filter(|part| lacks_matte(part, subject.picture)) {
        if is_unasked(part) {
            part.values.forget_answer();
            continue;
        }
        let scene = subject.resources.selector().scene(subject, question.recipe, question.cancel)?;
        let matte = match part.kind {
            kind if kind == &OBJECT => scene.object(&prompt_of(&part.values), part.values.number("candidate") as usize),
            kind if kind == &SKY => scene.sky(),
            kind if kind == &BACKGROUND => scene.subject().clone().inverted(),
            _ => scene.subject().clone(),
        };
        if part.kind.is_found_in_any_photo() && matte.is_empty() {
            note = Some(format!("No {} was found, so that mask is empty.", part.kind.name));
        }
        let found_for = found_for(part, subject.picture);
        part.values.set_answer(matte.to_answer(), found_for);
    }
    Ok(note)
}

/// Gives each part that asks what one of `answered`'s does the same matte. The steps of an adjustment must stay equal.
pub fn share(recipe: &mut Recipe, answered: &Step, picture: &Picture) {
    let found = answered
        .mask
        .iter()
        .flat_map(|mask| &mask.parts)
        .filter(|part| part.kind.is_selection() && !lacks_matte(part, picture));
    for found in found {
        let question = found_for(found, picture);
        for part in recipe.steps.iter_mut().filter_map(|step| step.mask.as_mut()).flat_map(|mask| &mut mask.parts) {
            if lacks_matte(part, picture) && found_for(part, picture) == question {
                match found.values.answer("matte") {
                    Some(matte) => part.values.set_answer(matte.clone(), question.clone()),
                    None => part.values.forget_answer(),
                }
            }
        }
    }
}
