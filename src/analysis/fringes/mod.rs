//! Measures a photo's lateral colour fringes: by how much its red and its blue are larger than its green.
//!
//! In small patches across the frame, [`patch`] finds how far each colour's edges lie outside green's. A robust fit then
//! gives the curve that most patches agree on. It reads the file's own samples, so a RAW's are not yet mixed by
//! demosaicing or by its colour matrix, and no device is needed.

mod patch;

use patch::{PatchReader, Shift};
use rayon::prelude::*;

use crate::io::Source;

/// One patch is measured in each cell of a grid with this many along each side.
const CELLS: usize = 12;
/// Fewer patches than this may agree by chance.
const LEAST_PATCHES: usize = 10;
/// In pixels: how far a good patch strays from the curve, the smallest fringe that anyone sees, and how far the curve
/// usually departs from a straight line.
const SCATTER: f64 = 0.1;
const LEAST_FRINGE: f64 = 0.12;
const USUAL_BOW: f64 = 0.7;
/// A fringe must be this many times its own uncertainty.
const LEAST_CERTAINTY: f64 = 4.0;

/// At r from the middle, with r = 1 in the corners, a colour is larger than green by the share `scale + corners * r²`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fringe {
    pub scale: f64,
    pub corners: f64,
}

/// Red's and blue's. A colour whose fringe is too small or too uncertain gets none.
pub fn measure_fringes(source: &Source) -> [Fringe; 2] {
    let Some(reader) = PatchReader::new(source) else { return [Fringe::default(); 2] };
    let in_cell = |cell: usize| reader.shifts_in([cell % CELLS, cell / CELLS], CELLS);
    let patches: Vec<[Option<Shift>; 2]> = (0..CELLS * CELLS).into_par_iter().filter_map(in_cell).collect();
    [0, 1].map(|color| {
        let shifts: Vec<Shift> = patches.iter().filter_map(|patch| patch[color]).collect();
        let [scale, corners] = fit(&shifts).unwrap_or_default().map(|pixels| pixels / reader.radius);
        Fringe { scale, corners }
    })
}

/// The `a` and `b`, in pixels, of the curve `a r + b r³`, by least squares that are reweighted as Cauchy's loss has it.
fn fit(shifts: &[Shift]) -> Option<[f64; 2]> {
    if shifts.len() < LEAST_PATCHES {
        return None;
    }
    let mut slopes: Vec<f64> = shifts.iter().map(|shift| shift.pixels / shift.r).collect();
    slopes.sort_by(f64::total_cmp);
    let mut curve = [slopes[slopes.len() / 2], 0.0];
    let at = |[a, b]: [f64; 2], r: f64| a * r + b * r.powi(3);
    let mut information = 0.0;
    for _ in 0..12 {
        // The normal equations. The second term starts with a pull towards 0.
        let [mut aa, mut ab, mut bb, mut a_shift, mut b_shift] = [0.0, 0.0, USUAL_BOW.powi(-2), 0.0, 0.0];
        for &Shift { r, pixels, variance } in shifts {
            let weight = (variance + SCATTER.powi(2) + (pixels - at(curve, r)).powi(2) / 2.0).recip();
            aa += weight * r.powi(2);
            ab += weight * r.powi(4);
            bb += weight * r.powi(6);
            a_shift += weight * r * pixels;
            b_shift += weight * r.powi(3) * pixels;
        }
        let determinant = aa * bb - ab * ab;
        curve = [(a_shift * bb - b_shift * ab) / determinant, (b_shift * aa - a_shift * ab) / determinant];
        information = aa;
    }
    let is_seen = |r: f64| at(curve, r).abs() > LEAST_FRINGE.max(LEAST_CERTAINTY * r / information.sqrt());
    [0.5, 0.8].into_iter().any(is_seen).then_some(curve)
}

#[cfg(test)]
mod tests;
