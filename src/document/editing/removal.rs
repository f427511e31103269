//! Gives a `remove` step its patches.

use super::question::{Answerer, Finding, Question, fingerprint};
use super::subject::Subject;
use crate::analysis::find_patches;
use crate::filters::retouch::remove;
use crate::filters::{FOUND_FOR, Inputs, Kind, Value};
use crate::pipeline::Edit;
use crate::plan::Key;
use crate::recipe::{Recipe, Step};

pub static PATCHES: Answerer = Answerer { filter: &remove::FILTER, is_lacking, find };

/// The photo and its frame, this step, and the removals before it, which it must not copy back. Other steps are left
/// out, because the patches are copied from whatever those make.
fn found_for(question: &Question<'_>) -> String {
    let map = question.recipe.map_at(question.index, question.picture.size());
    let corners = map.size.rect().vertices().map(|corner| map.place(corner).map(|share| (share * 1e5).round() as i64));
    let mut text = format!("{} {} {corners:?}", fingerprint(question.picture), map.size);
    if let Some(values) = question.step().values() {
        text += &format!(" {} {}", values.number("seed"), values.rows("source"));
    }
    let removals =
        question.recipe.steps[..=question.index].iter().filter(|step| step.enabled && step.is(&remove::FILTER));
    for step in removals {
        text += &describe_mask(step, question.inputs);
    }
    Key::of_bytes(text.as_bytes()).short()
}

/// Without defaults and paths, so that it reads the same in a later release and after the folder has moved.
fn describe_mask(step: &Step, inputs: &Inputs) -> String {
    let Some(mask) = &step.mask else { return String::new() };
    let mut text = format!(" mask {}", mask.invert);
    for part in &mask.parts {
        text += &format!(" {} {} {}", part.kind.name, part.combine as u8, part.invert);
        for (param, value) in part.values.iter().filter(|(param, value)| param.default() != **value) {
            text += &match (param.kind, value) {
                (Kind::File(_), _) => continue,
                (_, Value::Answer(answer)) => format!(" {}", answer.hash()),
                _ => format!(" {}={value}", param.name),
            };
        }
        for (_, file) in part.values.files() {
            text += &inputs.image(&file).map(|picture| picture.key.short()).unwrap_or_default();
        }
    }
    text
}

fn is_lacking(question: &Question<'_>) -> bool {
    let step = question.step();
    let Some(values) = step.values() else { return false };
    let has_patches = values.answer("patches").is_some();
    match values.text(&FOUND_FOR.name) {
        // Patches that were typed in are meant for any photo.
        "" => !has_patches && step.mask.is_some(),
        stored => !has_patches || stored != found_for(question),
    }
}

fn find(step: &mut Step, question: &Question<'_>, subject: &Subject<'_>) -> Finding {
    if step.mask.is_none() {
        step.change_values(|values| values.forget_answer());
        return Ok(None);
    }
    let recipe = Recipe::new(question.recipe.steps[..=question.index].to_vec());
    let edit = Edit { picture: question.picture.clone(), recipe, inputs: question.inputs.clone() };
    let patches = find_patches(&edit, subject.jobs, question.cancel).map_err(|error| {
        let problem = error.to_string();
        if problem.starts_with("step ") { problem } else { format!("step {} (remove): {problem}", question.index + 1) }
    })?;
    step.change_values(|values| values.set_answer(patches.to_answer(), found_for(question)));
    Ok(None)
}
