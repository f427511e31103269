//! Tone curves through the user's points.

use crate::filters::recent::Recent;
use crate::filters::{Context, Filter, Kind, KnownAnswer, NumberRow, Param, Role, Rows, RowsKind, Values};
use crate::plan::{Encoding, Graph, Image, Pass, Table, code};

/// `CURVE_STEPS` in the kernel.
const STEPS: u32 = 2048;

const fn curve(name: &'static str, tab: &'static str, help: &'static str) -> Param {
    Param::new(name, tab, Kind::Rows { kind: RowsKind::Curve, default: "0 0;1 1" }, help).tab(tab)
}

pub static FILTER: Filter = Filter {
    name: "curves",
    title: "Curves",
    help: "Maps each tone to another, along a smooth curve that never overshoots its points.",
    params: &[
        curve("master", "RGB", "For all three channels."),
        curve("red", "Red", "For red, after the master curve."),
        curve("green", "Green", "For green, after the master curve."),
        curve("blue", "Blue", "For blue, after the master curve."),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "master=0 0.2;1 0.6,blue=0 1;1 0",
    input: &[[0.0, 0.5, 0.25, 0.5]],
    expected: &[[0.2, 0.4, 0.7, 0.5]],
};

static TABLES: Recent<Values, Table> = Recent::new();

pub(super) fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    if values.are_defaults() {
        return Ok(image);
    }
    let table = TABLES.get(values.clone(), || {
        let master = Spline::new(values.rows("master"));
        let tones: Vec<f64> = (0..=STEPS).map(|i| master.at(f64::from(i) / f64::from(STEPS))).collect();
        let mut table = Vec::new();
        for name in ["red", "green", "blue"] {
            let channel = Spline::new(values.rows(name));
            let curve: Vec<f32> = tones.iter().map(|&tone| channel.at(tone) as f32).collect();
            table.extend(&curve);
            table.push(slope_outside(curve.windows(2)));
            table.push(slope_outside(curve.windows(2).rev()));
        }
        Ok(Table::new(table))
    })?;
    Ok(graph.apply(
        image,
        Encoding::Encoded,
        Pass::point("curves", code!("tone/curves"), "curves").arg(table).cost(1.5),
    ))
}

/// Past its end a curve goes on the way that it last went: 1 for up, -1 for down, and 0 if it is level throughout.
/// `neighbours` are pairs of its values, starting from that end.
fn slope_outside<'a>(mut neighbours: impl Iterator<Item = &'a [f32]>) -> f32 {
    neighbours.find(|pair| pair[0] != pair[1]).map_or(0.0, |pair| (pair[1] - pair[0]).signum())
}

/// A monotone cubic through the points, with Fritsch and Butland's slopes. It is level beyond the first and the last.
#[derive(Clone, Debug, PartialEq)]
pub struct Spline {
    points: Rows,
    slopes: Vec<f64>,
}

impl Spline {
    pub fn new(points: &Rows) -> Self {
        let chords: Vec<Chord> = points.windows(2).map(|pair| Chord::new(&pair[0], &pair[1])).collect();
        let first = chords[0].slope;
        let last = chords[chords.len() - 1].slope;
        let mut slopes = vec![first];
        slopes.extend(chords.windows(2).map(|pair| slope_between(pair[0], pair[1])));
        slopes.push(last);
        if chords.len() > 1 {
            // The ends do not bend.
            let end = chords.len();
            slopes[0] = (3.0 * first - slopes[1]) / 2.0;
            slopes[end] = (3.0 * last - slopes[end - 1]) / 2.0;
        }
        Self { points: points.clone(), slopes }
    }

    pub fn at(&self, x: f64) -> f64 {
        let next = self.points.partition_point(|point| point[0] < x).clamp(1, self.points.len() - 1);
        let from = &self.points[next - 1];
        let to = &self.points[next];
        let width = to[0] - from[0];
        let rise = to[1] - from[1];
        let t = ((x - from[0]) / width).clamp(0.0, 1.0);
        let bulge = (1.0 - t) * (self.slopes[next - 1] * width - rise) - t * (self.slopes[next] * width - rise);
        from[1] + t * (rise + (1.0 - t) * bulge)
    }
}

/// The straight line between two neighbouring points.
#[derive(Clone, Copy)]
struct Chord {
    width: f64,
    slope: f64,
}

impl Chord {
    fn new(from: &NumberRow, to: &NumberRow) -> Self {
        // Points may be all but on top of each other.
        let width = (to[0] - from[0]).max(1e-12);
        Self { width, slope: (to[1] - from[1]) / width }
    }
}

/// The curve's slope where two chords meet: level at a peak or a valley, and else their weighted harmonic mean.
fn slope_between(left: Chord, right: Chord) -> f64 {
    if left.slope * right.slope <= 0.0 {
        return 0.0;
    }
    let left_weight = 2.0 * right.width + left.width;
    let right_weight = right.width + 2.0 * left.width;
    (left_weight + right_weight) / (left_weight / left.slope + right_weight / right.slope)
}
