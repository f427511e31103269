//! The handles of what is laid on the picture: text, shapes and a second image.

use egui::{CursorIcon, Pos2, Rect, Vec2, pos2};

use super::surface::{Surface, rounded, set_numbers};
use crate::filters::drawing::shape;
use crate::filters::drawing::text::{self, Outlines};
use crate::filters::effects::composite;
use crate::filters::{Inputs, Value, Values};
use crate::plan::Map;
use crate::recipe::Step;
use crate::ui::action::{Action, Target};
use crate::ui::widgets::theme;

const CENTRE: [&str; 2] = ["x", "y"];
const START: [&str; 2] = ["x0", "y0"];
const END: [&str; 2] = ["x1", "y1"];
/// The handle that turns a text stands this far above it.
const STALK: f32 = 22.0;

/// Gives a new step a useful place and size on the picture as it is cropped and turned.
pub fn place_in_view(step: &mut Step, map: &Map) {
    let [width, height] = map.size.sides();
    let at = |keys: [&'static str; 2], share: f64| keys.into_iter().zip(map.place([width * share, height * share]));
    let shown = width.max(height) / map.pixels_per_unit([0.5; 2]);
    let (mut settings, size_key): (Vec<(&str, f64)>, _) = match step.built_in() {
        Some(filter) if filter == &shape::FILTER => (at(START, 0.3).chain(at(END, 0.5)).collect(), "width"),
        Some(filter) if filter == &text::FILTER => (at(CENTRE, 0.5).collect(), "size"),
        _ => (at(CENTRE, 0.5).collect(), "width"),
    };
    settings.extend(step.values().map(|values| (size_key, (values.number(size_key) * shown * 100.0).round() / 100.0)));
    for (key, value) in settings {
        // The default serves if the picture lies far off the photo.
        let _ = step.set(key, Value::Number(rounded(value)));
    }
}

pub fn show(surface: &Surface<'_>, step: &Step, inputs: Option<&Inputs>, actions: &mut Vec<Action>) {
    let (Some(filter), Some(values)) = (step.built_in(), step.values()) else { return };
    let target = Target::Step(step.id);
    surface.cursor(CursorIcon::Crosshair);
    if filter == &shape::FILTER {
        set_numbers(target, shape_handles(surface, values), actions);
    } else if filter == &text::FILTER {
        set_numbers(target, text_handles(surface, values), actions);
    } else {
        let file = composite::FILE.file(values.text("second"));
        let second = file.and_then(|file| Some(inputs?.image(&file).ok()?.size())).unwrap_or(surface.map.size);
        let settings = image_handles(surface, composite::frame(values, &surface.map, second));
        if !settings.is_empty() {
            actions.push(Action::set(target, "size", Value::Text("placed".to_owned())));
        }
        set_numbers(target, settings, actions);
    }
}

type Settings = Vec<(&'static str, f64)>;

fn shape_handles(surface: &Surface<'_>, values: &Values) -> Settings {
    let [start, end] = [START, END].map(|keys| keys.map(|key| values.number(key)));
    let middle = [0, 1].map(|axis| start[axis].midpoint(end[axis]));
    let shifted = |to: [f64; 2]| {
        [start, end].map(|place| [0, 1].map(|axis| (place[axis] + to[axis] - middle[axis]).clamp(-2.0, 3.0)))
    };
    let drawn = surface.dragged().map(|drag| [drag.from, drag.to].map(|position| surface.place(position)));
    let dragged = [
        surface.handle("Shape middle", middle).map(shifted),
        surface.handle("Shape start", start).map(|start| [start, end]),
        surface.handle("Shape end", end).map(|end| [start, end]),
    ];
    let ends = dragged.into_iter().flatten().next().or(drawn);
    ends.into_iter().flat_map(|[start, end]| START.into_iter().zip(start).chain(END.into_iter().zip(end))).collect()
}

/// A click on the bare picture, or a drag anywhere on it, moves what is centred here.
fn moved(surface: &Surface<'_>, centre: Pos2) -> Option<[f64; 2]> {
    let by = surface
        .response
        .filter(|response| response.dragged_by(egui::PointerButton::Primary))
        .map(|response| response.drag_delta());
    let to = surface.clicked().or(by.filter(|by| *by != Vec2::ZERO).map(|by| centre + by))?;
    Some(surface.place(to))
}

/// What the thing must be scaled by for a corner to follow its handle.
fn corner_handles(surface: &Surface<'_>, centre: Pos2, corners: [Pos2; 4]) -> Option<f64> {
    surface.line(corners.into_iter().chain([corners[0]]).collect(), theme::BRIGHT);
    let mut scale = None;
    for (number, corner) in (1..).zip(corners) {
        if let Some(to) = surface.handle(&format!("Corner {number}"), surface.place(corner)) {
            scale = Some(f64::from(surface.position(to).distance(centre) / corner.distance(centre).max(1e-3)));
        }
    }
    scale
}

fn text_handles(surface: &Surface<'_>, values: &Values) -> Settings {
    let centre = surface.position(CENTRE.map(|key| values.number(key)));
    let mut settings: Settings =
        moved(surface, centre).into_iter().flat_map(|place| CENTRE.into_iter().zip(place)).collect();
    let Some(Ok(outlines)) = values.answer("outlines").map(Outlines::from_answer) else { return settings };
    let kurbo::Rect { x0, y0, x1, y1 } = outlines.backing();
    let placement = text::placement(values, &surface.map);
    let corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(|corner| {
        let point = placement * kurbo::Point::from(corner);
        surface.position_of_point([point.x, point.y])
    });
    if let Some(scale) = corner_handles(surface, centre, corners) {
        settings.push(("size", ((values.number("size") * scale * 100.0).round() / 100.0).clamp(0.1, 100.0)));
    }
    let top = corners[0].lerp(corners[1], 0.5);
    let knob = top + (top - centre).normalized() * STALK;
    surface.line(vec![top, knob], theme::BRIGHT);
    if let Some(to) = surface.handle("Turn the text", surface.place(knob)) {
        let up = surface.position(to) - centre;
        settings.push(("angle", f64::from(up.x.atan2(-up.y).to_degrees().round()) + 0.0));
    }
    settings
}

fn image_handles(surface: &Surface<'_>, frame: crate::plan::Rect) -> Settings {
    let corners = frame.vertices().map(|corner| surface.position_of_point(corner));
    let centre = Rect::from_points(&corners).center();
    let scale = corner_handles(surface, centre, corners);
    let place = moved(surface, pos2(centre.x, centre.y));
    if scale.is_none() && place.is_none() {
        return Vec::new();
    }
    let width = 100.0 * f64::from(frame.size().width) * scale.unwrap_or(1.0) / surface.map.pixels_per_unit([0.5; 2]);
    CENTRE.into_iter().zip(place.unwrap_or(surface.place(centre))).chain([("width", width.clamp(0.1, 400.0))]).collect()
}
