//! Painting a mask.

use egui::{CursorIcon, Event};

use super::stage::rounded;
use super::{Owner, Stage};
use crate::filters::{Kind, Number, Param, Row, Rows, Value, Values};
use crate::ui::action::Action;
use crate::ui::theme;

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

pub fn show(
    stage: &Stage<'_>,
    owner: Owner,
    strokes: &Rows,
    settings: &Values,
    drawing: &mut bool,
    actions: &mut Vec<Action>,
) {
    let Some(response) = stage.response else { return *drawing = false };
    let (radius, erase) = (
        settings.share("size") / 2.0,
        (settings.text("mode") == "erase") != stage.ui.input(|input| input.modifiers.alt),
    );
    stage.cursor(CursorIcon::Crosshair);
    if let Some(at) = stage.hovered().or(response.interact_pointer_pos()) {
        let size = stage.length(radius, stage.place(at));
        stage.circle(at, size * (1.0 - settings.share("feather")) as f32, theme::GUIDE);
        stage.circle(at, size, if erase { theme::ERROR } else { theme::BRIGHT });
    }
    let down = response.is_pointer_button_down_on() && stage.ui.input(|input| input.pointer.primary_down());
    let continued = strokes.last().filter(|_| *drawing);
    *drawing = down;
    let Some(now) = response.interact_pointer_pos().filter(|_| down || continued.is_some() || response.clicked())
    else {
        return;
    };
    let mut stroke = continued.map(|stroke| stroke.to_vec()).unwrap_or_else(|| {
        let [x, y] = stage.place(stage.ui.input(|input| input.pointer.press_origin()).unwrap_or(now));
        vec![rounded(radius), settings.share("feather"), settings.share("flow"), erase.into(), x, y]
    });
    // Every move since the last frame, so that a slow frame does not cut a corner.
    let moves: Vec<egui::Pos2> = stage.ui.input(|input| {
        let moved = |event: &Event| if let Event::PointerMoved(to) = event { Some(*to) } else { None };
        let since_press =
            input.events.rsplit(|event| matches!(event, Event::PointerButton { pressed: true, .. })).next();
        let until_release =
            since_press.unwrap_or_default().iter().take_while(|event| !matches!(event, Event::PointerButton { .. }));
        until_release.filter_map(moved).collect()
    });
    for to in moves {
        let last = [stroke[stroke.len() - 2], stroke[stroke.len() - 1]];
        if stage.position(last).distance(to)
            >= (SPACING * stage.length(stroke[0], last)).clamp(SPACING_RANGE[0], SPACING_RANGE[1])
        {
            stroke.extend(stage.place(to));
        }
    }
    if continued.is_none_or(|old| old.len() != stroke.len()) {
        let earlier = &strokes[..strokes.len() - usize::from(continued.is_some())];
        actions.push(owner.set("strokes", Value::Rows(earlier.iter().cloned().chain([Row::from(stroke)]).collect())));
    }
}
