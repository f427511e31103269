//! Painting a mask.

use egui::{CursorIcon, Event};

use super::surface::{Surface, rounded};
use crate::filters::{Kind, Number, NumberRow, Param, Rows, Value, Values};
use crate::ui::action::{Action, Target};
use crate::ui::widgets::theme;

pub static SETTINGS: &[Param] = &[
    Param::number(
        "size",
        "Brush size",
        Number::new(8.0, 0.05, 100.0).slider(0.1, 50.0).logarithmic().unit("%"),
        "Its width, as a share of the photo's longer side. The keys [ and ] change it.",
    ),
    Param::number("feather", "Feather", Number::new(60.0, 0.0, 100.0), "How soft its edge is."),
    Param::number("flow", "Flow", Number::new(100.0, 1.0, 100.0), "How much one stroke paints. Strokes build up."),
    Param::new("mode", "Mode", Kind::Choice(&["paint", "erase"]), "Holding Alt does the other."),
];

/// A stroke gets a new point after this share of its radius, within these distances in the window.
const SPACING: f32 = 0.2;
const SPACING_RANGE: [f32; 2] = [2.0, 8.0];

/// A stroke is a row of its radius, feather, flow and whether it erases, and then the x and y of each place.
pub fn show(
    surface: &Surface<'_>,
    target: Target,
    strokes: &Rows,
    settings: &Values,
    is_painting: &mut bool,
    actions: &mut Vec<Action>,
) {
    let Some(response) = surface.response else {
        *is_painting = false;
        return;
    };
    let radius = settings.share("size") / 2.0;
    let erase = (settings.text("mode") == "erase") != surface.ui.input(|input| input.modifiers.alt);
    surface.cursor(CursorIcon::Crosshair);
    if let Some(at) = surface.hovered().or(response.interact_pointer_pos()) {
        let size = surface.length(radius, surface.place(at));
        surface.circle(at, size * (1.0 - settings.share("feather")) as f32, theme::GUIDE);
        surface.circle(at, size, if erase { theme::ERROR } else { theme::BRIGHT });
    }
    let down = response.is_pointer_button_down_on() && surface.ui.input(|input| input.pointer.primary_down());
    let continued = if *is_painting { strokes.last() } else { None };
    *is_painting = down;
    if !down && continued.is_none() && !response.clicked() {
        return;
    }
    let Some(now) = response.interact_pointer_pos() else { return };
    let mut stroke = continued.map(|stroke| stroke.to_vec()).unwrap_or_else(|| {
        let [x, y] = surface.place(surface.ui.input(|input| input.pointer.press_origin()).unwrap_or(now));
        vec![rounded(radius), settings.share("feather"), settings.share("flow"), erase.into(), x, y]
    });
    for to in surface.ui.input(|input| moves_while_down(&input.events)) {
        let last = [stroke[stroke.len() - 2], stroke[stroke.len() - 1]];
        if surface.position(last).distance(to)
            >= (SPACING * surface.length(stroke[0], last)).clamp(SPACING_RANGE[0], SPACING_RANGE[1])
        {
            stroke.extend(surface.place(to));
        }
    }
    if continued.is_none_or(|old| old.len() != stroke.len()) {
        let earlier = if continued.is_some() { &strokes[..strokes.len() - 1] } else { &strokes[..] };
        actions.push(Action::set(
            target,
            "strokes",
            Value::Rows(earlier.iter().cloned().chain([NumberRow::from(stroke)]).collect()),
        ));
    }
}

/// Every move of this frame between the press and the release, so that a slow frame does not cut a corner.
fn moves_while_down(events: &[Event]) -> Vec<egui::Pos2> {
    let press = events.iter().rposition(|event| matches!(event, Event::PointerButton { pressed: true, .. }));
    let mut moves = Vec::new();
    for event in &events[press.map_or(0, |press| press + 1)..] {
        match event {
            Event::PointerMoved(to) => moves.push(*to),
            Event::PointerButton { .. } => break,
            _ => {}
        }
    }
    moves
}
