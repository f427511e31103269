//! Setting the perspective from lines that are drawn along what should be upright or level, under a grid.

use egui::{CursorIcon, Key};

use super::surface::{Drag, Surface};
use crate::filters::Value;
use crate::recipe::Recipe;
use crate::recipe::upright::{Line, SLIDERS};
use crate::ui::action::{Action, Target};
use crate::ui::widgets::theme;

const MOST_LINES: usize = 4;
/// A shorter line is a slip of the hand.
const SHORTEST: f32 = 12.0;
const GRID_STEP: f32 = 48.0;

pub fn show(surface: &Surface<'_>, lines: &mut Vec<Line>, recipe: &Recipe, actions: &mut Vec<Action>) {
    surface.cursor(CursorIcon::Crosshair);
    paint_grid(surface);
    for line in &*lines {
        surface.line(line.map(|place| surface.position(place)).into(), theme::ACCENT);
    }
    let mut is_changed = (surface.key(Key::Delete) || surface.key(Key::Backspace)) && lines.pop().is_some();
    if let Some(Drag { from, to, has_ended }) = surface.dragged() {
        surface.line(vec![from, to], theme::BRIGHT);
        if has_ended && from.distance(to) >= SHORTEST {
            lines.push([from, to].map(|position| surface.place(position)));
            lines.drain(..lines.len().saturating_sub(MOST_LINES));
            is_changed = true;
        }
    }
    if is_changed {
        for (&(filter, key, _), value) in SLIDERS.iter().zip(recipe.upright_for(lines, surface.map.photo)) {
            actions.push(Action::set(Target::Basic(filter), key, Value::Number(value)));
        }
    }
}

fn paint_grid(surface: &Surface<'_>) {
    let seen = surface.picture.intersect(surface.clip);
    let painter = surface.painter().with_clip_rect(seen);
    let reach = (seen.size().max_elem() / GRID_STEP / 2.0).ceil() as i32;
    for offset in (-reach..=reach).map(|step| step as f32 * GRID_STEP) {
        painter.vline(seen.center().x + offset, seen.y_range(), (1.0, theme::GUIDE));
        painter.hline(seen.x_range(), seen.center().y + offset, (1.0, theme::GUIDE));
    }
}
