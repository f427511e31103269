//! Placing and moving the spots that heal and clone.

use egui::{Key, Pos2, Vec2};

use super::stroke::StrokeInHand;
use super::surface::{Surface, rounded};
use crate::filters::{Kind, MOST_SPOT_POINTS, Number, Param, Rows, Value, Values};
use crate::ui::action::{Action, Target};
use crate::ui::widgets::theme;

pub static SETTINGS: &[Param] = &[
    Param::number(
        "size",
        "Spot size",
        Number::new(2.0, 0.05, 40.0).slider(0.1, 20.0).logarithmic().unit("%"),
        "A new spot's width, as a share of the photo's longer side. The keys [ and ] change it.",
    ),
    Param::new(
        "mode",
        "Mode",
        Kind::Choice(&["heal", "clone"]),
        "Healing matches the light around the spot. Cloning copies.",
    ),
];

/// A source is looked for in these directions, at these multiples of the radius.
const DIRECTIONS: u8 = 16;
const DISTANCES: [f32; 3] = [2.7, 3.6, 5.0];
const LEAST_GRIP: f32 = 6.0;
/// The size handle stands this far off the rim, so that it does not cover a tiny spot.
const STALK: f32 = 24.0;

/// One row of the step's `spots`.
struct Spot {
    place: [f64; 2],
    radius: f64,
    source: [f64; 2],
    /// 1 heals and 0 clones.
    heals: f64,
    /// A stroke's further places.
    further: Vec<[f64; 2]>,
}

impl Spot {
    fn from_row(row: &[f64]) -> Self {
        Self {
            place: [row[0], row[1]],
            radius: row[2],
            source: [row[3], row[4]],
            heals: row[5],
            further: row[6..].as_chunks().0.to_vec(),
        }
    }

    fn to_row(&self) -> Vec<f64> {
        [&self.place[..], &[self.radius], &self.source, &[self.heals], self.further.as_flattened()].concat()
    }

    fn positions(&self, surface: &Surface<'_>) -> Vec<Pos2> {
        [&self.place].into_iter().chain(&self.further).map(|&place| surface.position(place)).collect()
    }

    fn radius_in_window(&self, surface: &Surface<'_>) -> f32 {
        surface.length(self.radius, self.place)
    }
}

pub fn show(
    surface: &Surface<'_>,
    target: Target,
    rows: &Rows,
    chosen: &mut Option<usize>,
    stroke: &mut StrokeInHand,
    settings: &Values,
    actions: &mut Vec<Action>,
) {
    let mut spots: Vec<Spot> = rows.iter().map(|row| Spot::from_row(row)).collect();
    chosen.take_if(|index| *index >= spots.len());
    let mut removed = None;
    if chosen.is_some() && (surface.key(Key::Delete) || surface.key(Key::Backspace)) {
        removed = *chosen;
    }
    for (index, spot) in spots.iter_mut().enumerate() {
        let grips = show_spot(surface, spot, index + 1, *chosen == Some(index));
        if grips.is_pointer_button_down_on() || grips.clicked() {
            *chosen = Some(index);
        }
        if grips.secondary_clicked() {
            removed = Some(index);
        }
    }

    let radius = rounded(settings.share("size") / 2.0);
    let drawn = stroke.follow(surface, radius);
    if let Some(index) = removed {
        spots.remove(index);
        *chosen = None;
    } else if let Some(places) = drawn {
        let heals = (settings.text("mode") == "heal").into();
        let mut spot = Spot { place: places[0], radius, source: places[0], heals, further: thinned(&places[1..]) };
        spot.source = surface.place(source_for(surface, &spot, &spots));
        *chosen = Some(spots.len());
        spots.push(spot);
    }
    let changed: Rows = spots.iter().map(Spot::to_row).collect();
    if changed != *rows {
        actions.push(Action::set(target, "spots", Value::Rows(changed)));
    }
}

/// As many as a stroke may have, evenly spread and with the last among them.
fn thinned(places: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let count = places.len().min(MOST_SPOT_POINTS);
    (1..=count).map(|number| places[number * places.len() / count - 1]).collect()
}

/// Draws the spot and follows a drag of it. A chosen one also has its source and a handle for its size.
/// Returns what the pointer does on the spot or its source.
fn show_spot(surface: &Surface<'_>, spot: &mut Spot, number: usize, is_chosen: bool) -> egui::Response {
    let centre = surface.position(spot.place);
    let source = surface.position(spot.source);
    let radius = spot.radius_in_window(surface);
    let grip = |name: &str, position: Pos2, place: &mut [f64; 2]| {
        let grip = surface.grip(&format!("{name} {number}"), position, (0.75 * radius).max(LEAST_GRIP));
        if grip.drag_delta() != Vec2::ZERO {
            *place = surface.place(position + grip.drag_delta());
        }
        grip
    };
    let path = spot.positions(surface);
    let draw = |by: Vec2, color| {
        surface.circle(centre + by, radius, color);
        if let [_, .., end] = path[..] {
            surface.line(path.iter().map(|&position| position + by).collect(), color);
            surface.circle(end + by, radius, color);
        }
    };
    draw(Vec2::ZERO, if is_chosen { theme::BRIGHT } else { theme::GUIDE });
    let spot_grip = grip("Spot", centre, &mut spot.place);
    if spot_grip.drag_delta() != Vec2::ZERO {
        spot.further = path[1..].iter().map(|&position| surface.place(position + spot_grip.drag_delta())).collect();
    }
    if !is_chosen {
        return spot_grip;
    }

    let gap = (centre - source).normalized() * radius;
    draw(source - centre, theme::ACCENT);
    surface.line(vec![source + gap, centre - gap], theme::ACCENT);
    let source_grip = grip("Source", source, &mut spot.source);

    let outwards = |distance: f32| centre + Vec2::angled(std::f32::consts::FRAC_PI_4) * distance;
    surface.line(vec![outwards(radius), outwards(radius + STALK)], theme::BRIGHT);
    if let Some(to) = surface.handle("Size handle", surface.place(outwards(radius + STALK))) {
        let wanted = (surface.position(to).distance(centre) - STALK) / surface.length(1.0, spot.place);
        spot.radius = rounded(wanted.into()).clamp(1e-4, 0.25);
    }
    spot_grip | source_grip
}

/// The nearby place whose rim is most like the spot's, whose middle is like its own rim, and that holds no spot.
fn source_for(surface: &Surface<'_>, spot: &Spot, others: &[Spot]) -> Pos2 {
    let radius = spot.radius_in_window(surface);
    let path = spot.positions(surface);
    let around =
        || (0..DIRECTIONS).map(|step| Vec2::angled(std::f32::consts::TAU * f32::from(step) / f32::from(DIRECTIONS)));
    let difference = |a: Pos2, b: Pos2| {
        let (a, b) = (surface.color(a)?.to_array(), surface.color(b)?.to_array());
        Some(a.into_iter().zip(b).map(|(a, b)| u64::from(a.abs_diff(b)).pow(2)).sum::<u64>())
    };
    let taken = |other: &Spot| {
        let reach = other.radius_in_window(surface) + radius;
        other.positions(surface).into_iter().map(move |position| (position, reach))
    };
    let taken: Vec<(Pos2, f32)> = others.iter().chain([spot]).flat_map(taken).collect();
    let cost = |by: Vec2| {
        let mismatch = path.iter().flat_map(|&centre| around().map(move |direction| (centre, direction * radius))).map(
            |(centre, out)| {
                let source = centre + by;
                let rim = source + out;
                // Where the spot's own rim is off the picture, there is nothing to match.
                Some(
                    2 * difference(centre + out, rim).unwrap_or(0)
                        + difference(source + out / 2.0, rim)?
                        + difference(source, rim)?,
                )
            },
        );
        let is_taken =
            path.iter().any(|&centre| taken.iter().any(|&(position, reach)| position.distance(centre + by) < reach));
        (is_taken, mismatch.sum::<Option<u64>>().unwrap_or(u64::MAX))
    };
    // A scribble needs a source that is its own width away.
    let width = egui::Rect::from_points(&path).size().min_elem();
    let distances = DISTANCES.into_iter().flat_map(|distance| [0.0, width].map(|more| distance * radius + more));
    let candidates = distances.flat_map(|distance| around().map(move |direction| direction * distance));
    path[0] + candidates.min_by_key(|&by| cost(by)).unwrap_or_default()
}
