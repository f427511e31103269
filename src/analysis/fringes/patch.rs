//! How far red's and blue's edges lie outside green's, in one small patch of a photo.

use crate::io::{Curve, Samples, Source};

/// A patch's side. It starts at a multiple of `PERIOD`, so that the sensor's pattern lies the same way in each.
const SIDE: usize = 48;
const PERIOD: usize = 6;
/// A Gaussian smooths each colour, which also fills the gaps between a sensor's samples of it.
const SIGMA: f32 = 1.4;
const BLUR_RADIUS: usize = 4;
/// The largest fringe that is looked for, in pixels.
const MOST_SHIFT: i32 = 5;
/// The part of a patch that is compared, which leaves room for the blur, the shift and two differences.
const WINDOW: std::ops::Range<usize> = 11..SIDE - 11;
/// How many places in a cell are tried for strong edges, and how many of the best for having nothing clipped.
const PLACES: usize = 12;
const BEST_PLACES: usize = 4;
const CLIPPED: f32 = 0.97;
/// Nearer to the middle than this share of the way to a corner, there is no fringe to measure.
const LEAST_R: f64 = 0.15;
/// Below this correlation, the two colours show different things.
const LEAST_LIKENESS: f32 = 0.85;
/// After the blur, about this many neighbouring pixels share one error.
const PIXELS_AN_ERROR: f32 = 25.0;

type Plane = [f32; SIDE * SIDE];

/// How far outward a colour lies from green, at the share `r` of the way from the middle to a corner.
#[derive(Clone, Copy)]
pub struct Shift {
    pub r: f64,
    pub pixels: f64,
    pub variance: f64,
}

/// Reads patches of a file's samples, as light.
pub struct PatchReader<'a> {
    source: &'a Source,
    size: [usize; 2],
    /// From the middle to a corner, in pixels.
    pub radius: f64,
    /// For each colour, the blur of where a patch has samples of it.
    coverage: [Plane; 3],
}

impl<'a> PatchReader<'a> {
    /// `None` for a photo that has no colours, or is too small.
    pub fn new(source: &'a Source) -> Option<Self> {
        let size = [source.raster.width as usize, source.raster.height as usize];
        let period = source.mosaic.as_ref().map_or(0, |mosaic| mosaic.period as usize);
        let has_colors = if period == 0 { source.raster.channels >= 3 } else { PERIOD.is_multiple_of(period) };
        if !has_colors || size.iter().any(|&side| side < 4 * SIDE) {
            return None;
        }
        let radius = (size[0] as f64 - 1.0).hypot(size[1] as f64 - 1.0) / 2.0;
        let mut reader = Self { source, size, radius, coverage: [[0.0; SIDE * SIDE]; 3] };
        reader.coverage = [0, 1, 2].map(|color| {
            blurred(&std::array::from_fn(|at| f32::from(reader.colors_at(at % SIDE, at / SIDE).contains(&color))))
        });
        Some(reader)
    }

    /// Red's and blue's, from the best of a few seeded places in one cell of a grid.
    pub fn shifts_in(&self, cell: [usize; 2], cells: usize) -> Option<[Option<Shift>; 2]> {
        let mut random = fastrand::Rng::with_seed((cell[1] * cells + cell[0]) as u64);
        let mut places: Vec<([usize; 2], f32)> = Vec::new();
        for _ in 0..PLACES {
            let corner = [0, 1].map(|axis| {
                let share = (cell[axis] as f64 + random.f64()) / cells as f64;
                (share * (self.size[axis] - SIDE) as f64) as usize / PERIOD * PERIOD
            });
            if self.outward(corner).1 >= LEAST_R {
                places.push((corner, self.edge_strength(corner)));
            }
        }
        places.sort_by(|a, b| b.1.total_cmp(&a.1));
        let read = |&(corner, _): &([usize; 2], f32)| Some((corner, self.planes(corner)?));
        let (corner, planes) = places.iter().take(BEST_PLACES).find_map(read)?;
        let (outward, r) = self.outward(corner);
        let [red, green, blue] = planes.map(|plane| slope(&plane, outward));
        let curvature = slope(&green, outward);
        Some([red, blue].map(|color| shift(&color, &green, &curvature, outward, r)))
    }

    /// The direction from the middle to a patch, and how far it is on the way to a corner.
    fn outward(&self, corner: [usize; 2]) -> ([f32; 2], f64) {
        let [x, y] = [0, 1].map(|axis| (corner[axis] + SIDE / 2) as f64 - self.size[axis] as f64 / 2.0);
        let distance = x.hypot(y).max(1.0);
        ([x, y].map(|part| (part / distance) as f32), distance / self.radius)
    }

    /// A rough measure of the edges that run across the radius. Pixels a period apart have the same colour.
    fn edge_strength(&self, corner: [usize; 2]) -> f32 {
        let ([across, down], _) = self.outward(corner);
        let root = |x: usize, y: usize| self.light(x, y, self.colors_at(x, y).start).max(0.0).sqrt();
        let mut sum = 0.0;
        for y in WINDOW.step_by(PERIOD).map(|y| corner[1] + y) {
            for x in WINDOW.step_by(PERIOD).map(|x| corner[0] + x) {
                let here = root(x, y);
                sum += (across * (root(x + PERIOD, y) - here) + down * (root(x, y + PERIOD) - here)).powi(2);
            }
        }
        sum
    }

    /// The patch's three colours, smoothed. `None` if the sensor clipped there, which moves each colour's edges differently.
    fn planes(&self, [left, top]: [usize; 2]) -> Option<[Plane; 3]> {
        let mut planes = [[0.0; SIDE * SIDE]; 3];
        for y in 0..SIDE {
            for x in 0..SIDE {
                for color in self.colors_at(x, y) {
                    let light = self.light(left + x, top + y, color);
                    if !light.is_finite() || (light >= CLIPPED && self.source.mosaic.is_some()) {
                        return None;
                    }
                    planes[color][y * SIDE + x] = light;
                }
            }
        }
        Some([0, 1, 2].map(|color| {
            let sums = blurred(&planes[color]);
            std::array::from_fn(|at| sums[at] / self.coverage[color][at].max(1e-6))
        }))
    }

    /// The colours that were recorded at a pixel.
    fn colors_at(&self, x: usize, y: usize) -> std::ops::Range<usize> {
        match &self.source.mosaic {
            Some(mosaic) if mosaic.period > 0 => {
                let period = mosaic.period as usize;
                let color = usize::from(mosaic.pattern[y % period * period + x % period]);
                color..color + 1
            }
            _ => 0..3,
        }
    }

    /// With white at 1.
    fn light(&self, x: usize, y: usize, color: usize) -> f32 {
        let channels = usize::from(self.source.raster.channels);
        let index = (y * self.size[0] + x) * channels + color.min(channels - 1);
        let (stored, full) = match &self.source.raster.samples {
            Samples::U8(samples) => (f32::from(samples[index]), 255.0),
            Samples::U16(samples) => (f32::from(samples[index]), 65535.0),
            Samples::F32(samples) => (samples[index], 1.0),
        };
        match &self.source.mosaic {
            Some(mosaic) => (stored - mosaic.black[color]) / (mosaic.white[color] - mosaic.black[color]),
            None if matches!(self.source.space.curve, Curve::Linear) => stored / full,
            // Near enough to any usual curve for finding an edge's middle.
            None => (stored / full).max(0.0).powf(2.2),
        }
    }
}

/// Right except within the blur's radius of the patch's sides.
fn blurred(plane: &Plane) -> Plane {
    let along = |plane: &Plane, stride: usize| {
        let mut sums = [0.0; SIDE * SIDE];
        for tap in 0..=2 * BLUR_RADIUS {
            let weight = (-0.5 * ((tap as f32 - BLUR_RADIUS as f32) / SIGMA).powi(2)).exp();
            for (sum, value) in sums[BLUR_RADIUS * stride..].iter_mut().zip(&plane[tap * stride..]) {
                *sum += weight * value;
            }
        }
        sums
    };
    along(&along(plane, 1), SIDE)
}

/// The derivative in a direction. Comparing those leaves out the slow changes in which colours differ anyway.
fn slope(plane: &Plane, [across, down]: [f32; 2]) -> Plane {
    let mut slopes = [0.0; SIDE * SIDE];
    for at in SIDE..SIDE * (SIDE - 1) {
        slopes[at] = 0.5 * (across * (plane[at + 1] - plane[at - 1]) + down * (plane[at + SIDE] - plane[at - SIDE]));
    }
    slopes
}

/// The window of a plane that has been moved outward by `pixels`, interpolated linearly.
fn window(plane: &Plane, outward: [f32; 2], pixels: f32) -> Vec<f32> {
    let [left, top] = outward.map(|part| WINDOW.start as f32 - pixels * part);
    let [across, down] = [left.fract(), top.fract()];
    let mut values = Vec::with_capacity(WINDOW.len() * WINDOW.len());
    for y in 0..WINDOW.len() {
        let start = (top as usize + y) * SIDE + left as usize;
        let mixed = |at: usize| plane[at] + across * (plane[at + 1] - plane[at]);
        values.extend((start..start + WINDOW.len()).map(|at| mixed(at) + down * (mixed(at + SIDE) - mixed(at))));
    }
    values
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Finds the whole shift of green that is most like the colour, and refines it as Lucas and Kanade do.
fn shift(color: &Plane, green: &Plane, curvature: &Plane, outward: [f32; 2], r: f64) -> Option<Shift> {
    let color = window(color, outward, 0.0);
    let likeness = |pixels: f32| {
        let green = window(green, outward, pixels);
        dot(&color, &green) / dot(&green, &green).sqrt().max(f32::MIN_POSITIVE)
    };
    let tried = (1 - MOST_SHIFT..MOST_SHIFT).map(|pixels| (pixels as f32, likeness(pixels as f32)));
    let (mut pixels, _) = tried.max_by(|a, b| a.1.total_cmp(&b.1))?;
    let energy = dot(&color, &color);
    let mut variance = 0.0;
    for _ in 0..3 {
        // The colour is `gain` times green's slope, less that times the remaining shift times green's curvature.
        let [slopes, curves] = [green, curvature].map(|plane| window(plane, outward, pixels));
        let [ss, sc, cc] = [dot(&slopes, &slopes), dot(&slopes, &curves), dot(&curves, &curves)].map(f64::from);
        let [on_slopes, on_curves] = [dot(&color, &slopes), dot(&color, &curves)].map(f64::from);
        let determinant = ss * cc - sc * sc;
        let gain = (on_slopes * cc - on_curves * sc) / determinant;
        let bend = (on_curves * ss - on_slopes * sc) / determinant;
        let explained = gain * on_slopes + bend * on_curves;
        pixels -= (bend / gain) as f32;
        // A patch without edges gives NaN, which fails this too.
        let is_alike = gain > 0.0 && explained > f64::from(LEAST_LIKENESS.powi(2) * energy);
        if !(is_alike && pixels.abs() <= MOST_SHIFT as f32) {
            return None;
        }
        let noise = (f64::from(energy) - explained).max(0.0) * f64::from(PIXELS_AN_ERROR) / color.len() as f64;
        variance = noise * ss / (determinant * gain * gain);
    }
    Some(Shift { r, pixels: pixels.into(), variance })
}
