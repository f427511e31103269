//! Chooses a panorama's surface, and the part of it that the photos cover.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::Mismatch;
use super::sketch::median;
use crate::filters::merge::{Canvas, Placement, Projection, half_sides};
use crate::io::matrix::{self, Matrix64};
use crate::plan::{Point, Rect, Size};

/// In degrees from straight ahead, or from the horizon: where a surface stops being the one to choose, and where it
/// stretches the picture without end.
const PLANE_LIMITS: [f64; 2] = [40.0, 75.0];
const CYLINDER_LIMITS: [f64; 2] = [50.0, 75.0];
/// The coarse canvas has about so many pixels. If that takes more than three halvings, it may have the second number.
const COARSE_PIXELS: [usize; 2] = [400_000, 3_000_000];

pub struct Layout {
    pub placements: Vec<Placement>,
    pub canvas: Canvas,
    /// The same, in the size at which seams are found.
    pub coarse: Canvas,
    /// By photo: all that it covers of the coarse canvas.
    pub areas: Vec<Rect>,
}

/// The directions of a grid over the photo, with its edges.
fn directions(placement: &Placement) -> Vec<[f64; 3]> {
    const STEPS: i32 = 16;
    let half = half_sides(placement.photo);
    let along = |axis: usize| (-STEPS..=STEPS).map(move |step| half[axis] * f64::from(step) / f64::from(STEPS));
    let mut all: Vec<_> = along(1).flat_map(|y| along(0).map(move |x| placement.direction([x, y]))).collect();
    // About a pole, a photo covers every longitude.
    for pole in [-1.0, 1.0].into_iter().filter(|&pole| placement.sees([0.0, pole, 0.0]).is_some()) {
        all.extend(
            (-180..=180)
                .map(|degrees| f64::from(degrees).to_radians().sin_cos())
                .map(|(x, z)| [1e-6 * x, pole, 1e-6 * z]),
        );
    }
    all
}

fn turned(placements: &[Placement], turn: Matrix64) -> Vec<Placement> {
    placements
        .iter()
        .map(|placement| Placement { to_spot: matrix::multiply(placement.to_spot, turn), ..*placement })
        .collect()
}

/// Looking at the middle of the view, and not at the horizon.
fn facing_middle(placements: &[Placement]) -> Vec<Placement> {
    let middles = placements.iter().map(|placement| placement.direction([0.0; 2]));
    let [down, ahead] = middles.fold([0.0; 2], |[down, ahead], [_, y, z]| [down + y, ahead + z]);
    let (sine, cosine) = down.atan2(ahead).sin_cos();
    turned(placements, [[1.0, 0.0, 0.0], [0.0, cosine, sine], [0.0, -sine, cosine]])
}

/// With the widest gap between the photos behind, where the surface is cut open.
fn with_gap_behind(placements: &[Placement]) -> Vec<Placement> {
    let mut longitudes: Vec<f64> = placements.iter().flat_map(directions).map(|[x, _, z]| x.atan2(z)).collect();
    longitudes.sort_by(f64::total_cmp);
    longitudes.push(longitudes[0] + TAU);
    let widest = longitudes.array_windows().max_by(|[a, b], [c, d]| (b - a).total_cmp(&(d - c)));
    let (sine, cosine) = widest.map_or(0.0, |[from, to]| from.midpoint(*to) - PI).sin_cos();
    turned(placements, [[cosine, 0.0, sine], [0.0, 1.0, 0.0], [-sine, 0.0, cosine]])
}

fn widest_degrees(placements: &[Placement], angle: fn([f64; 3]) -> f64) -> f64 {
    placements.iter().flat_map(directions).map(angle).fold(0.0, f64::max).to_degrees()
}

impl Layout {
    /// Without a projection, it takes the plainest that does not stretch the view much.
    pub fn new(views: &[Placement], projection: Option<Projection>) -> Result<Self, Mismatch> {
        let (flat, round) = (facing_middle(views), with_gap_behind(views));
        let off_axis = widest_degrees(&flat, |[x, y, z]| x.hypot(y).atan2(z));
        let off_horizon = widest_degrees(&round, |[x, y, z]| y.abs().atan2(x.hypot(z)));
        let (projection, placements) = match projection {
            None if off_axis < PLANE_LIMITS[0] => (Projection::Plane, flat),
            None if off_horizon < CYLINDER_LIMITS[0] => (Projection::Cylinder, round),
            Some(Projection::Plane) if off_axis < PLANE_LIMITS[1] => (Projection::Plane, flat),
            Some(Projection::Cylinder) if off_horizon < CYLINDER_LIMITS[1] => (Projection::Cylinder, round),
            None | Some(Projection::Sphere) => (Projection::Sphere, round),
            Some(_) => return Err(Mismatch::TooWide),
        };
        let step = median(&mut placements.iter().map(Placement::focal_length).collect::<Vec<_>>()).recip();
        let unrolled: Vec<Point> =
            placements.iter().flat_map(directions).map(|direction| projection.unrolled(direction)).collect();
        let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
            unrolled
                .iter()
                .fold([f64::MAX, f64::MIN], |[low, high], point| [low.min(point[axis]), high.max(point[axis])])
        });
        let is_closed = projection != Projection::Plane && right - left > TAU - 0.1 * FRAC_PI_2;
        let [left, right] = if is_closed { [-PI, PI] } else { [left, right] };
        let [width, height] = [right - left, bottom - top].map(|length| (length / step).round().clamp(1.0, 1e6) as i32);
        let size = Size::new(width, height);
        let canvas = Canvas {
            projection,
            size,
            origin: [left, top],
            step: [(right - left) / f64::from(width), (bottom - top) / f64::from(height)],
        };

        let is_small = |level: &u32| size.at_level(*level).pixels() <= COARSE_PIXELS[usize::from(*level >= 3)];
        let coarse = canvas.resized(size.at_level((0..).find(is_small).unwrap_or(0)));
        let area = |placement: &Placement| {
            let points = directions(placement).into_iter().map(|direction| coarse.point(direction));
            let area = Rect::around(points, 2)
                .and_then(|area| area.intersection(coarse.size.rect()))
                .unwrap_or(coarse.size.rect());
            // One that lies across the cut has both ends, which its grid may just miss.
            if is_closed && 2 * area.size().width > coarse.size.width {
                Rect::new(0..coarse.size.width, area.ys())
            } else {
                area
            }
        };
        Ok(Self { areas: placements.iter().map(area).collect(), placements, canvas, coarse })
    }
}
