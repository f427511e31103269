//! Brushing over a thing or clicking it, to remove it.

use egui::{Key, TextureHandle};

use super::object::{self, NEXT_KEY, Pick};
use super::stroke::{self, StrokeInHand};
use super::surface::{Surface, rounded};
use crate::filters::mask::{BRUSH, OBJECT, Part};
use crate::filters::retouch::remove;
use crate::filters::{Kind, Number, Param, Rows, Value, Values};
use crate::recipe::{Recipe, Step, StepId};
use crate::ui::action::{Action, Change, DevelopAction, Target, Tool};
use crate::ui::widgets::theme;

pub static SETTINGS: &[Param] = &[
    Param::number(
        "size",
        "Brush size",
        Number::new(4.0, 0.05, 50.0).slider(0.1, 25.0).logarithmic().unit("%"),
        "Its width, as a share of the photo's longer side. The keys [ and ] change it.",
    ),
    Param::new(
        "by",
        "Pick by",
        Kind::Choice(&["brush", "click"]),
        "A click takes a whole thing, with the selection model.",
    ),
];

/// A clicked thing's edge is shifted out by this, so that its blurred outline goes too.
const GROWTH: f64 = 60.0;

pub struct Remover {
    stroke: StrokeInHand,
    /// What a click starts from.
    object: Part,
}

impl Default for Remover {
    fn default() -> Self {
        let mut object = Part::new(&OBJECT);
        object.values.set("shift", Value::Number(GROWTH)).expect("it is a legal shift");
        Self { stroke: StrokeInHand::default(), object }
    }
}

pub struct RemoverView<'a> {
    pub recipe: &'a Recipe,
    pub chosen: Option<StepId>,
    pub settings: &'a Values,
    pub glimpse: Option<&'a TextureHandle>,
}

/// Where the user first pointed.
pub fn first_place(step: &Step) -> Option<[f64; 2]> {
    let part = step.mask.as_ref()?.parts.first()?;
    let values = &part.values;
    if part.kind == &BRUSH {
        let places = values.rows("strokes").first()?[4..].as_chunks::<2>().0;
        return Some(places[places.len() / 2]);
    }
    if part.kind != &OBJECT {
        return None;
    }
    let clicked = values.rows("clicks").first().map(|click| [click[0], click[1]]);
    clicked.or(values.rows("box").first().map(|frame| [frame[0].midpoint(frame[2]), frame[1].midpoint(frame[3])]))
}

pub fn another_try(step: &Step) -> Option<Action> {
    Some(Action::set(Target::Step(step.id), "seed", Value::Number((step.values()?.number("seed") + 1.0) % 1e6)))
}

impl Remover {
    /// Returns what a click at the pointer would take.
    pub fn show(&mut self, surface: &Surface<'_>, view: RemoverView<'_>, actions: &mut Vec<Action>) -> Option<Pick> {
        let removals = || view.recipe.steps.iter().filter(|step| step.is(&remove::FILTER) && step.enabled);
        let chosen = removals().find(|step| Some(step.id) == view.chosen);
        for (number, step) in (1..).zip(removals()) {
            show_removal(surface, step, number, Some(step.id) == view.chosen, actions);
        }
        let joins = chosen.filter(|_| surface.ui.input(|input| input.modifiers.shift)).map(|step| step.id);
        let mut hovered = None;
        if let Some(step) = chosen {
            if surface.key(Key::Delete) || surface.key(Key::Backspace) {
                actions.push(Action::Step(step.id, Change::Delete));
            }
            // While things are picked by a click, the key cycles through what is under the pointer.
            if view.settings.text("by") == "brush" && surface.key(NEXT_KEY) {
                actions.extend(another_try(step));
            }
        }
        if view.settings.text("by") == "click" {
            let picking = object::show(surface, &self.object.values, view.glimpse);
            hovered = picking.hovered;
            let is_picked = picking.settings.iter().any(|(key, _)| *key != "candidate");
            for (key, value) in picking.settings {
                let _ = self.object.values.set(key, value);
            }
            if is_picked {
                actions.push(Action::Develop(DevelopAction::Remove { part: std::mem::take(self).object, joins }));
            }
        } else {
            let radius = rounded(view.settings.share("size") / 2.0);
            if let Some(places) = self.stroke.follow(surface, radius) {
                let stroke = [&[radius, 0.0, 1.0, 0.0], places.as_flattened()].concat();
                let mut part = Part::new(&BRUSH);
                if part.values.set("strokes", Value::Rows(Rows::from_iter([stroke]))).is_ok() {
                    actions.push(Action::Develop(DevelopAction::Remove { part, joins }));
                }
            }
        }
        hovered
    }
}

/// Its pin, its strokes until it has been filled, and if it is chosen its source.
fn show_removal(surface: &Surface<'_>, step: &Step, number: usize, is_chosen: bool, actions: &mut Vec<Action>) {
    let (Some(place), Some(values)) = (first_place(step), step.values()) else { return };
    if values.answer("patches").is_none() {
        let brushes = step.mask.iter().flat_map(|mask| &mask.parts).filter(|part| part.kind == &BRUSH);
        for row in brushes.flat_map(|part| part.values.rows("strokes").iter()) {
            stroke::show(surface, row[4..].as_chunks().0, row[0]);
        }
    }
    if surface.pin(&format!("Removal {number}"), place, is_chosen).clicked() {
        actions.push(Action::Develop(DevelopAction::TakeUpTool(Tool::Remove(Some(step.id)))));
    }
    if let Some(source) = values.rows("source").first().filter(|_| is_chosen).map(|row| [row[0], row[1]]) {
        surface.line(vec![surface.position(source), surface.position(place)], theme::ACCENT);
        if let Some(to) = surface.handle("Source", source) {
            actions.push(Action::set(Target::Step(step.id), "source", Value::Rows(Rows::from_iter([to]))));
        }
    }
}
