//! Straightening along a line that is drawn on the picture.

use egui::CursorIcon;

use super::surface::{Drag, Surface};
use crate::filters::Value;
use crate::recipe::Recipe;
use crate::ui::action::{Action, DevelopAction, Target};
use crate::ui::widgets::theme;

/// A shorter line is a slip of the hand.
const SHORTEST: f32 = 12.0;

pub fn show(surface: &Surface<'_>, target: Target, recipe: &Recipe, actions: &mut Vec<Action>) {
    surface.cursor(CursorIcon::Crosshair);
    let Some(Drag { from, to, has_ended }) = surface.dragged() else { return };
    surface.line(vec![from, to], theme::BRIGHT);
    if !has_ended || from.distance(to) < SHORTEST {
        return;
    }
    let Some((recipe, index)) = target.placed_in(recipe) else { return };
    // Measured on the step's input, so that its present angle and any later flip do not matter.
    let input = recipe.map_at(index, surface.map.photo);
    let [from, to] = [from, to].map(|position| input.point(surface.place(position)));
    // From level or upright, whichever is nearer.
    let tilt = ((to[1] - from[1]).atan2(to[0] - from[0]).to_degrees() + 45.0).rem_euclid(90.0) - 45.0;
    // Adding 0 turns -0 into 0.
    actions.push(Action::set(target, "angle", Value::Number((-tilt * 100.0).round() / 100.0 + 0.0)));
    actions.push(Action::Develop(DevelopAction::PutToolAway));
}
