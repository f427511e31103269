//! Painting a mask.

use egui::CursorIcon;

use super::stroke::further_places;
use super::surface::{Surface, rounded};
use crate::filters::mask::{ERASES, KEEPS_TO_EDGES};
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
    Param::new(
        "edges",
        "Edges",
        Kind::Choice(&["ignore", "keep to"]),
        "Keeping to edges, it paints only what is like the colour under its centre.",
    ),
];

/// A stroke is a row of its radius, feather, flow and mode, and then the x and y of each place.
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
        let mode = u8::from(erase) * ERASES + u8::from(settings.text("edges") == "keep to") * KEEPS_TO_EDGES;
        vec![rounded(radius), settings.share("feather"), settings.share("flow"), mode.into(), x, y]
    });
    let last = [stroke[stroke.len() - 2], stroke[stroke.len() - 1]];
    stroke.extend(further_places(surface, last, stroke[0]).as_flattened());
    if continued.is_none_or(|old| old.len() != stroke.len()) {
        let earlier = if continued.is_some() { &strokes[..strokes.len() - 1] } else { &strokes[..] };
        actions.push(Action::set(
            target,
            "strokes",
            Value::Rows(earlier.iter().cloned().chain([NumberRow::from(stroke)]).collect()),
        ));
    }
}
