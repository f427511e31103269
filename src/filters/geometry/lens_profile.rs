//! Corrects a lens by its measured profile.
//!
//! The step holds the coefficients themselves, so planning needs neither the photo's metadata nor a database.
//! `document::lenses` finds them. Their lengths are in halves of the photo's diagonal, and their centres count from the
//! photo's middle, so they hold at any resolution.

use super::fringes::{SENSOR_COLORS, sensor_to_working};
use super::photo_circle::PhotoCircle;
use super::warp::{brightened, warp};
use crate::filters::{Filter, Kind, KnownAnswer, Number, NumbersShape, Param, Role, RowsKind, Values, grey};
use crate::plan::{Bend, Brightening, ColorBends, FringeSource, Graph, Image, Layout, Leg, Link, Optics};
use crate::plan::{RADIAL_TERMS, Size};

pub const PASS_NAME: &str = "lens profile";
/// The value of `lens` that leaves the choice to the photo's metadata.
pub const AUTO: &str = "auto";

const STRENGTH: Number = Number::new(100.0, 0.0, 200.0);

static BENDS: NumbersShape =
    NumbersShape { row_counts: &[0, 1, 3], columns: 5 + RADIAL_TERMS, example: "0 0 1 1 0 -0.1 0 0 0 0 0 0" };
static COLOR_BENDS: NumbersShape = NumbersShape {
    row_counts: &[0, 3],
    columns: 5 + RADIAL_TERMS,
    example: "0 0 1 1.003 0 0 0 0 0 0 0 0;0 0 1 1 0 0 0 0 0 0 0 0;0 0 1 0.997 0 0 0 0 0 0 0 0",
};
static GAIN: NumbersShape = NumbersShape { row_counts: &[0, 1], columns: 10, example: "0 0 1 -0.4 0 0 0 0 -1 0" };

const fn numbers(shape: &'static NumbersShape) -> Kind {
    Kind::Rows { kind: RowsKind::Numbers(shape), default: "" }
}

pub static FILTER: Filter = Filter {
    name: "lens-profile",
    title: "Lens profile",
    help: "Corrects distortion, colour fringes and dark corners as they were measured for the photo's lens.",
    params: &[
        Param::number("distortion", "Distortion", STRENGTH, "How much of the distortion is corrected."),
        Param::number("fringes", "Colour fringes", STRENGTH, "How much of the lateral colour fringes is corrected."),
        Param::number("vignetting", "Vignetting", STRENGTH, "How much of the dark corners is corrected."),
        Param::new(
            "lens",
            "Lens",
            Kind::Text { default: AUTO },
            "A lens's name in Lensfun's data, or auto for the one that the photo names.",
        )
        .hidden(),
        Param::number(
            "focal",
            "Focal length",
            Number::new(0.0, 0.0, 5000.0).slider(0.0, 300.0).unit("mm"),
            "For a lens that does not tell the camera. 0 takes the photo's.",
        )
        .hidden(),
        Param::number(
            "aperture",
            "Aperture",
            Number::new(0.0, 0.0, 128.0).slider(0.0, 22.0),
            "The f-number, for a lens that does not tell the camera. 0 takes the photo's.",
        )
        .hidden(),
        Param::new("profile", "Profile", Kind::Text { default: "" }, "Filled in: the profile that was found.").hidden(),
        Param::new(
            "found-for",
            "Found for",
            Kind::Text { default: "" },
            "Filled in: the lens and its setting. On a photo with others, the profile is found anew.",
        )
        .hidden(),
        Param::new(
            "bends",
            "Bends",
            numbers(&BENDS),
            "Filled in: the distortion, for all colours or for each. A row is the centre's x and y, the distance at \
             which r is 1, the terms for r to the powers 0 to 6, and two tangential terms.",
        )
        .hidden(),
        Param::new(
            "color-bends",
            "Colour bends",
            numbers(&COLOR_BENDS),
            "Filled in: rows of the same kind that lead on from there to red, green and blue.",
        )
        .hidden(),
        Param::new(
            "gain",
            "Gain",
            numbers(&GAIN),
            "Filled in: the vignetting. The centre's x and y, the distance at which r is 1, the terms for r to the \
             powers 2, 4 to 10, the power of their sum with 1, and 1 if r is measured after the distortion is corrected.",
        )
        .hidden(),
        SENSOR_COLORS,
    ],
    role: Role::Geometry { layout, build, backdrop, known: KNOWN },
};

/// The outer pixels stay, the next are read 0.075 pixels further out, and light is divided by 1 - 0.2 r².
const KNOWN: KnownAnswer = KnownAnswer {
    settings: "bends=0 0 1 1.1 0 -0.1 0 0 0 0 0 0,gain=0 0 1 -0.2 0 0 0 0 -1 0",
    input: &[grey(0.2), grey(0.4), grey(0.6), grey(0.8), grey(0.9)],
    expected: &[grey(0.224846), grey(0.395699), grey(0.6), grey(0.83197), grey(0.993051)],
};

/// Each side is checked at this many points for an empty edge.
const POINTS_A_SIDE: usize = 32;

/// Red's, green's and blue's bends from the rows of `key`. Green gets the share `common` of its own, and the others
/// the share `apart` of their differences from it.
fn bends(values: &Values, key: &str, size: Size, common: f64, apart: f64) -> Option<[Bend; 3]> {
    let rows = values.rows(key);
    let green = rows.get(rows.len() / 2)?;
    let (centre, unit) = PhotoCircle::of(size).in_pixels(green);
    Some([0, 1, 2].map(|color| {
        let own = rows.get(color).unwrap_or(green);
        let terms: [f64; RADIAL_TERMS + 2] = std::array::from_fn(|term| {
            let neutral = f64::from(term == 0);
            neutral + common * (green[3 + term] - neutral) + apart * (own[3 + term] - green[3 + term])
        });
        let [radial @ .., first, second] = terms;
        Bend { tangential: [first, second], ..Bend::new(centre, unit, &radial) }
    }))
}

/// The distortion, scaled to show as much as leaves no empty edge.
fn distortion(values: &Values, size: Size) -> Option<[Bend; 3]> {
    let bends = bends(values, "bends", size, values.share("distortion"), values.share("fringes"))?;
    let share = most_shown(bends[1], size);
    Some(bends.map(|bend| bend.showing(share)))
}

/// The largest share for [`Bend::showing`] at which every pixel of the rim comes from inside the photo.
fn most_shown(bend: Bend, size: Size) -> f64 {
    if bend.moves_nothing() {
        return 1.0;
    }
    let [right, bottom] = size.sides().map(|side| side - 0.5);
    let along = |end: f64, point: usize| 0.5 + (end - 0.5) * point as f64 / POINTS_A_SIDE as f64;
    let is_inside = |at: f64, end: f64| (0.5 - 1e-6..=end + 1e-6).contains(&at);
    let mut share: f64 = 4.0;
    for point in 0..=POINTS_A_SIDE {
        let [x, y] = [along(right, point), along(bottom, point)];
        for rim in [[x, 0.5], [x, bottom], [0.5, y], [right, y]] {
            let fits = |share: f64| {
                let [x, y] = bend.showing(share).back(rim);
                is_inside(x, right) && is_inside(y, bottom)
            };
            // Most points fit already, and need no search.
            if !fits(share) {
                share = last_where(fits, 0.25, share);
            }
        }
    }
    share
}

/// Where a condition that holds at `low` stops holding, by bisection.
fn last_where(holds: impl Fn(f64) -> bool, mut low: f64, mut high: f64) -> f64 {
    while high - low > 1e-7 {
        let middle = (low + high) / 2.0;
        if holds(middle) { low = middle } else { high = middle }
    }
    low
}

fn layout(values: &Values, size: Size) -> Layout {
    let link = distortion(values, size).map_or(Link::scale([1.0; 2], [0.0; 2]), |[_, green, _]| Link::Bend(green));
    Layout { size, link }
}

fn build(graph: &mut Graph, image: Image, values: &Values) -> Result<Image, String> {
    let strength = values.share("vignetting");
    let row = match values.rows("gain").first() {
        Some(row) if strength > 0.0 => row,
        _ => return bent(graph, image, values),
    };
    let (centre, unit) = PhotoCircle::of(image.full).in_pixels(row);
    let terms = std::array::from_fn(|term| row[3 + term]);
    let mut brightening = Brightening { centre, unit, terms, power: strength * row[8], stops: 0.0 };
    let follows_distortion = row[9] != 0.0;
    if !follows_distortion {
        let image = brightened(graph, PASS_NAME, image, brightening);
        return bent(graph, image, values);
    }
    // It was measured on the corrected picture before that was scaled.
    if let Some([_, green, _]) = bends(values, "bends", image.full, values.share("distortion"), 0.0) {
        let share = most_shown(green, image.full);
        brightening.centre = [0, 1].map(|axis| green.centre[axis] + (centre[axis] - green.centre[axis]) / share);
        brightening.unit /= share;
    }
    let image = bent(graph, image, values)?;
    Ok(brightened(graph, PASS_NAME, image, brightening))
}

/// Green's way for all colours. Masks and a gain map have no fringes to correct.
fn backdrop(graph: &mut Graph, image: Image, values: &Values) -> Result<Image, String> {
    let size = image.full;
    match distortion(values, size) {
        Some([_, green, _]) if !green.moves_nothing() => {
            let leg = Leg::new(graph, PASS_NAME, image, Layout { size, link: Link::Bend(green) });
            Ok(warp(graph, image, leg))
        }
        _ => Ok(image),
    }
}

/// Corrects the fringes and the distortion.
fn bent(graph: &mut Graph, mut image: Image, values: &Values) -> Result<Image, String> {
    let size = image.full;
    // The layout knows only the distortion, so the fringes must leave green where it is.
    let fringes = bends(values, "color-bends", size, 0.0, values.share("fringes"));
    for [red, green, blue] in [fringes, distortion(values, size)].into_iter().flatten() {
        if [red, green, blue].iter().all(Bend::moves_nothing) {
            continue;
        }
        let mut leg = Leg::new(graph, PASS_NAME, image, Layout { size, link: Link::Bend(green) });
        if red != green || blue != green {
            let to_working = sensor_to_working(values)?;
            leg.optics = Optics::Fringes(ColorBends { red, blue, to_working, source: FringeSource::Profile });
        }
        image = warp(graph, image, leg);
    }
    Ok(image)
}
