//! The handles of linear and radial gradients.

use egui::CursorIcon;

use super::surface::{Drag, Surface, rounded, set_numbers};
use crate::filters::mask::{BOX, LINEAR, MaskKind, Part, RADIAL};
use crate::filters::{Value, Values};
use crate::plan::Map;
use crate::ui::action::{Action, Target};
use crate::ui::widgets::theme;

const START: [&str; 2] = ["x0", "y0"];
const END: [&str; 2] = ["x1", "y1"];
const CENTRE: [&str; 2] = ["x", "y"];

/// A part that starts in a useful place on the picture as it is cropped and turned.
pub fn new_part(kind: &'static MaskKind, map: &Map) -> Part {
    let [width, height] = map.size.sides();
    let mut part = Part::new(kind);
    let at = |keys: [&'static str; 2], down: f64| keys.into_iter().zip(map.place([width / 2.0, height * down]));
    let radius = 0.3 * width.min(height) / map.pixels_per_unit(map.place([width / 2.0, height / 2.0]));
    let settings: Vec<(&str, f64)> = match kind {
        _ if kind == &LINEAR => at(START, 0.2).chain(at(END, 0.55)).collect(),
        _ if kind == &RADIAL => at(CENTRE, 0.5).chain([("width", radius), ("height", radius)]).collect(),
        _ => Vec::new(),
    };
    if kind == &BOX {
        let corner = |row: &[f64]| map.place([row[0] * width, row[1] * height]).map(rounded);
        let corners = part.values.rows("corners").iter().map(|row| corner(row)).collect();
        let _ = part.values.set("corners", Value::Rows(corners));
    }
    for (key, value) in settings {
        // The default serves if the picture lies far off the photo.
        let _ = part.values.set(key, Value::Number(rounded(value)));
    }
    part
}

/// From one place to another, in units of length.
fn between(surface: &Surface<'_>, from: [f64; 2], to: [f64; 2]) -> [f64; 2] {
    [0, 1].map(|axis| (to[axis] - from[axis]) * surface.map.extent()[axis])
}

fn moved(surface: &Surface<'_>, place: [f64; 2], by: [f64; 2]) -> [f64; 2] {
    [0, 1].map(|axis| place[axis] + by[axis] / surface.map.extent()[axis])
}

pub fn linear(surface: &Surface<'_>, target: Target, values: &Values, actions: &mut Vec<Action>) {
    surface.cursor(CursorIcon::Crosshair);
    let [start, end] = [START, END].map(|keys| keys.map(|key| values.number(key)));
    let middle = [0, 1].map(|axis| start[axis].midpoint(end[axis]));
    let [dx, dy] = between(surface, start, end);
    let across = [-dy, dx].map(|part| part / dx.hypot(dy).max(1e-9));
    for (place, color) in [(start, theme::BRIGHT), (middle, theme::GUIDE), (end, theme::BRIGHT)] {
        // In pieces, because a lens correction bends it.
        let along = (-30..=30).map(|step| moved(surface, place, across.map(|part| part * f64::from(step) / 25.0)));
        let near = along.filter(|place| place.iter().all(|share| (-0.1..1.1).contains(share)));
        surface.line(near.map(|place| surface.position(place)).collect(), color);
    }
    let shifted = |to: [f64; 2]| [start, end].map(|place| moved(surface, place, between(surface, middle, to)));
    let drawn = surface.dragged().map(|drag| [drag.from, drag.to].map(|position| surface.place(position)));
    let dragged = [
        surface.handle("Gradient middle", middle).map(shifted),
        surface.handle("Gradient start", start).map(|start| [start, end]),
        surface.handle("Gradient end", end).map(|end| [start, end]),
    ];
    if let Some([start, end]) = dragged.into_iter().flatten().next().or(drawn) {
        set_numbers(target, START.into_iter().zip(start).chain(END.into_iter().zip(end)), actions);
    }
}

pub fn radial(surface: &Surface<'_>, target: Target, values: &Values, actions: &mut Vec<Action>) {
    surface.cursor(CursorIcon::Crosshair);
    let centre = CENTRE.map(|key| values.number(key));
    let (sine, cosine) = values.number("angle").to_radians().sin_cos();
    // The place in this direction from the centre, and at this share of the way to the rim.
    let rim = |degrees: f64, share: f64| {
        let x = share * values.number("width") * degrees.to_radians().cos();
        let y = share * values.number("height") * degrees.to_radians().sin();
        moved(surface, centre, [x * cosine - y * sine, x * sine + y * cosine])
    };
    for (share, color) in [(1.0 - values.share("feather"), theme::GUIDE), (1.0, theme::BRIGHT)] {
        surface.line((0..=72).map(|step| surface.position(rim(5.0 * f64::from(step), share))).collect(), color);
    }
    for (name, key, degrees) in
        [("right", "width", 0.0), ("bottom", "height", 90.0), ("left", "width", 180.0), ("top", "height", 270.0)]
    {
        if let Some([x, y]) =
            surface.handle(&format!("Ellipse {name}"), rim(degrees, 1.0)).map(|to| between(surface, centre, to))
        {
            let angle = (y.atan2(x).to_degrees() - degrees + 180.0).rem_euclid(360.0) - 180.0;
            set_numbers(target, [(key, x.hypot(y)), ("angle", (angle * 10.0).round() / 10.0 + 0.0)], actions);
        }
    }
    if let Some(centre) = surface.handle("Ellipse centre", centre) {
        set_numbers(target, CENTRE.into_iter().zip(centre), actions);
    } else if let Some(Drag { from, to, .. }) = surface.dragged() {
        let [x, y] = between(surface, surface.place(from), surface.place(to)).map(f64::abs);
        // A level or upright drag would make a line.
        let radii = [("width", x.max(y / 2.0)), ("height", y.max(x / 2.0)), ("angle", 0.0)];
        set_numbers(target, CENTRE.into_iter().zip(surface.place(from)).chain(radii), actions);
    }
}
