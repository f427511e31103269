//! Placing and moving the spots that heal and clone.

use egui::{CursorIcon, Key, Pos2, Vec2};

use super::stage::rounded;
use super::{Owner, Stage};
use crate::filters::{Kind, Number, Param, Rows, Value, Values};
use crate::ui::action::Action;
use crate::ui::theme;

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

pub fn show(
    stage: &Stage<'_>,
    owner: Owner,
    rows: &Rows,
    chosen: &mut Option<usize>,
    settings: &Values,
    actions: &mut Vec<Action>,
) {
    let mut spots: Vec<Vec<f64>> = rows.iter().map(|spot| spot.to_vec()).collect();
    chosen.take_if(|index| *index >= spots.len());
    let mut removed = chosen.filter(|_| stage.key(Key::Delete) || stage.key(Key::Backspace));
    for (index, spot) in spots.iter_mut().enumerate() {
        let ([own, source], in_hand) =
            ([0, 3].map(|at| stage.position([spot[at], spot[at + 1]])), *chosen == Some(index));
        let radius = stage.length(spot[2], [spot[0], spot[1]]);
        stage.circle(own, radius, if in_hand { theme::BRIGHT } else { theme::GUIDE });
        if in_hand {
            let gap = (own - source).normalized() * radius;
            stage.circle(source, radius, theme::ACCENT);
            stage.line(vec![source + gap, own - gap], theme::ACCENT);
        }
        for (name, centre, at) in [("Spot", own, 0), ("Source", source, 3)].into_iter().take(1 + usize::from(in_hand)) {
            let grip = stage.grip(&format!("{name} {}", index + 1), centre, (0.75 * radius).max(LEAST_GRIP));
            if grip.is_pointer_button_down_on() || grip.clicked() {
                *chosen = Some(index);
            }
            if grip.drag_delta() != Vec2::ZERO {
                spot[at..at + 2].copy_from_slice(&stage.place(centre + grip.drag_delta()));
            }
            removed = removed.or(grip.secondary_clicked().then_some(index));
        }
        if in_hand {
            let outwards = |distance: f32| own + Vec2::angled(std::f32::consts::FRAC_PI_4) * distance;
            stage.line(vec![outwards(radius), outwards(radius + STALK)], theme::BRIGHT);
            if let Some(to) = stage.handle("Size handle", stage.place(outwards(radius + STALK))) {
                let wanted = (stage.position(to).distance(own) - STALK) / stage.length(1.0, [spot[0], spot[1]]);
                spot[2] = rounded(wanted.into()).clamp(1e-4, 0.25);
            }
        }
    }
    let radius = rounded(settings.share("size") / 2.0);
    stage.cursor(CursorIcon::Crosshair);
    stage.hovered().inspect(|&at| stage.circle(at, stage.length(radius, stage.place(at)), theme::GUIDE));
    if let Some(index) = removed {
        spots.remove(index);
        *chosen = None;
    } else if let Some(at) = stage.clicked() {
        let ([x, y], taken) = (
            stage.place(at),
            rows.iter().map(|spot| (stage.position([spot[0], spot[1]]), stage.length(spot[2], [spot[0], spot[1]]))),
        );
        let [from_x, from_y] =
            stage.place(source_for(stage, at, stage.length(radius, [x, y]), &taken.collect::<Vec<_>>()));
        *chosen = Some(spots.len());
        spots.push(vec![x, y, radius, from_x, from_y, (settings.text("mode") == "heal").into()]);
    }
    let changed = Some(spots.into_iter().collect::<Rows>()).filter(|spots| spots != rows);
    actions.extend(changed.map(|spots| owner.set("spots", Value::Rows(spots))));
}

/// The nearby disc whose rim is most like the spot's, whose middle is like its own rim, and that holds no other spot.
fn source_for(stage: &Stage<'_>, spot: Pos2, radius: f32, taken: &[(Pos2, f32)]) -> Pos2 {
    let around =
        || (0..DIRECTIONS).map(|step| Vec2::angled(std::f32::consts::TAU * f32::from(step) / f32::from(DIRECTIONS)));
    let difference = |a: Pos2, b: Pos2| {
        let (a, b) = (stage.color(a)?.to_array(), stage.color(b)?.to_array());
        Some(a.into_iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>())
    };
    let cost = |source: Pos2| {
        let mismatch = around().map(|direction| {
            let (out, rim) = (direction * radius, source + direction * radius);
            // Where the spot's own rim is off the picture, there is nothing to match.
            Some(
                2 * difference(spot + out, rim).unwrap_or(0)
                    + difference(source + out / 2.0, rim)?
                    + difference(source, rim)?,
            )
        });
        let is_taken = taken.iter().any(|(other, size)| other.distance(source) < size + radius);
        (is_taken, mismatch.sum::<Option<u32>>().unwrap_or(u32::MAX))
    };
    let candidates =
        DISTANCES.into_iter().flat_map(|distance| around().map(move |direction| spot + direction * distance * radius));
    candidates.min_by_key(|&source| cost(source)).unwrap_or(spot)
}
