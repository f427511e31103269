//! Matches a reference of another scene, by how their tones and colours are distributed.
//!
//! What a photo shows decides its distributions as much as its edit does. So only a few sliders move, and the less alike
//! the two scenes remain, the smaller the share of the way that they go.

use super::{Photo, Reference};
use crate::analysis::fitting::{Area, Control, Controls, Lab, Miss, Solver, is_monochrome, resample};
use crate::filters::Value;
use crate::filters::color::{black_white, saturation, white_balance};
use crate::filters::tone::{exposure, tones};
use crate::pipeline::{Error, SmallPicture};
use crate::recipe::Recipe;

const RESTRAINT: f64 = 0.25;
const ROUNDS: usize = 5;
/// The longer side of the picture whose pixels are counted.
const COUNTED_SIDE: f64 = 64.0;
const QUANTILES: [f64; 9] = [0.02, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.98];
/// Shadows, midtones and highlights, each a third of the pixels.
const ZONES: usize = 3;
/// Colours much more vivid than this are the subject's own, and say little of a cast.
const NEAR_GREY: f64 = 20.0;
/// Up to the first mean miss the sliders go the whole way, and from the second on only the least share of it.
const ALIKE: [f64; 2] = [1.0, 5.0];
const LEAST_SHARE: f64 = 0.6;

fn controls(is_black_and_white: bool) -> Controls {
    let mut controls = vec![Control::modest(&exposure::FILTER, "ev", 1.5, 2.5)];
    let tones = ["contrast", "highlights", "shadows", "whites", "blacks"];
    controls.extend(tones.map(|key| Control::modest(&tones::FILTER, key, 35.0, 50.0)));
    if is_black_and_white {
        controls.extend(["shadows", "midtones", "highlights"].map(|zone| Control::Wheel { zone }));
    } else {
        controls.extend([
            Control::Temperature { most: 80.0 },
            Control::modest(&white_balance::FILTER, "tint", 40.0, 50.0),
            Control::modest(&saturation::FILTER, "saturation", 30.0, 45.0),
        ]);
    }
    Controls(controls)
}

pub fn fit(photo: &mut Photo<'_>, reference: &Reference) -> Result<Recipe, Error> {
    let controls = controls(reference.is_monochrome);
    let mut base = photo.without(&controls.0);
    base.set_basic(&exposure::FILTER, "roll-off", Value::Number(100.0)).map_err(Error::Recipe)?;
    let plain = photo.guess(base.clone())?;
    if reference.is_monochrome && !is_monochrome(&plain.pixels) {
        base.ensure_basic(&black_white::FILTER);
    }
    let wanted = Distribution::of(&resample(&reference.picture, Area::WHOLE, plain.size));
    // A cast shows in greys. Where either photo has none, its colours are left nearly alone.
    let trust = wanted.greyness.min(Distribution::of(&photo.guess(base.clone())?).greyness);

    let trial =
        |values: &[f64]| Ok(Distribution::of(&photo.guess(controls.tried_on(&base, values)?)?).misses(&wanted, trust));
    let unknowns = controls.unknowns();
    let all: Vec<usize> = (0..unknowns.len()).collect();
    let mut solver = Solver::new(unknowns, RESTRAINT, vec![0.0; all.len()], trial);
    solver.improve(&controls.first(1), ROUNDS)?;
    solver.improve(&all, ROUNDS)?;
    let staying = solver.prune(0.02)?;
    let left = solver.improve(&staying, ROUNDS)?;

    let unlikeness = ((left - ALIKE[0]) / (ALIKE[1] - ALIKE[0])).clamp(0.0, 1.0);
    let share = 1.0 - (1.0 - LEAST_SHARE) * unlikeness;
    log::debug!("the distributions differ by {left:.1}, so the sliders go {share:.2} of the way");
    let values: Vec<f64> = solver.into_values().iter().map(|value| value * share).collect();
    controls.kept_on(&base, &values)
}

struct Distribution {
    /// At each of the quantiles.
    lightness: [f64; QUANTILES.len()],
    chroma: [f64; QUANTILES.len()],
    /// The mean a and b of each zone, in which vivid colours count for less.
    casts: [[f64; 2]; ZONES],
    /// The share of the pixels that are near grey.
    greyness: f64,
}

impl Distribution {
    /// Some of the picture must be visible.
    fn of(picture: &SmallPicture) -> Self {
        let stride = (picture.pixels.len() as f64 / COUNTED_SIDE.powi(2)).ceil() as usize;
        let least_alpha = picture.pixels.iter().map(|pixel| pixel[3]).fold(0.0, f32::max) / 2.0;
        let visible = picture.pixels.iter().filter(|pixel| pixel[3] >= least_alpha);
        let mut colors: Vec<Lab> = visible.step_by(stride).map(|&pixel| Lab::of(pixel)).collect();
        colors.sort_by(|a, b| a.lightness.total_cmp(&b.lightness));
        let mut chromas: Vec<f64> = colors.iter().map(|color| color.chroma()).collect();
        chromas.sort_by(f64::total_cmp);

        let count = colors.len();
        let at = |share: f64| (share * count as f64) as usize;
        let cast = |zone: usize| {
            let colors = &colors[zone * count / ZONES..(zone + 1) * count / ZONES];
            let weight = |color: &Lab| (color.chroma() / NEAR_GREY).hypot(1.0).recip() / colors.len() as f64;
            [
                colors.iter().map(|color| color.a * weight(color)).sum(),
                colors.iter().map(|color| color.b * weight(color)).sum(),
            ]
        };
        Self {
            lightness: QUANTILES.map(|share| colors[at(share)].lightness),
            chroma: QUANTILES.map(|share| chromas[at(share)]),
            casts: std::array::from_fn(cast),
            greyness: chromas.iter().map(|chroma| (1.0 + (chroma / NEAR_GREY).powi(4)).recip()).sum::<f64>()
                / count as f64,
        }
    }

    /// `trust` is how far casts count.
    fn misses(&self, wanted: &Self, trust: f64) -> Vec<Miss> {
        let mut misses = Vec::new();
        for index in 0..QUANTILES.len() {
            misses.push([self.lightness[index] - wanted.lightness[index], 0.0, 0.0]);
            let tolerance = 2.0 + 0.09 * wanted.chroma[index];
            misses.push([0.0, (self.chroma[index] - wanted.chroma[index]) / tolerance, 0.0]);
        }
        for ([a, b], [wanted_a, wanted_b]) in self.casts.into_iter().zip(wanted.casts) {
            misses.extend([[0.0, trust * (a - wanted_a), trust * (b - wanted_b)]; 2]);
        }
        misses
    }
}
