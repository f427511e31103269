//! Gives a `text` step the outlines of its letters.

use super::question::{Answerer, Finding, Question};
use super::subject::Subject;
use crate::document::resources::{Lettering, Resources};
use crate::filters::drawing::text;
use crate::filters::{FOUND_FOR, Values};
use crate::plan::Key;
use crate::recipe::Step;

pub static OUTLINES: Answerer = Answerer { filter: &text::FILTER, is_lacking, find };

fn found_for(values: &Values) -> String {
    Key::of_bytes(["font", "style", "align", "text"].map(|key| values.text(key)).join("\n").as_bytes()).short()
}

fn is_lacking(question: &Question<'_>) -> bool {
    question.step().values().is_some_and(|values| {
        let stored = values.text(&FOUND_FOR.name);
        values.answer("outlines").is_none() || !(stored.is_empty() || stored == found_for(values))
    })
}

fn find(step: &mut Step, _: &Question<'_>, subject: &Subject<'_>) -> Finding {
    Ok(letter(step, subject.resources))
}

/// Returns what the user should know about the fonts.
pub fn letter(step: &mut Step, resources: &Resources) -> Option<String> {
    let values = step.values()?;
    let [text, font, style, align] = ["text", "font", "style", "align"].map(|key| values.text(key));
    let lettering =
        Lettering { text, font, is_bold: style.contains("bold"), is_italic: style.contains("italic"), align };
    let (outlines, notes) = resources.fonts().shape(&lettering);
    let found_for = found_for(values);
    step.change_values(|values| values.set_answer(outlines.to_answer(), found_for));
    Some(notes.join(" ")).filter(|notes| !notes.is_empty())
}
