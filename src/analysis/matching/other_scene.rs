//! Matches a reference of another scene, by how their tones and colours are distributed.
//!
//! What a photo shows decides its distributions as much as its edit does. So only a few sliders move, and the less alike
//! the two scenes remain, the smaller the share of the way that they go.

use super::{PhotoToMatch, Reference};
use crate::analysis::fitting::{Area, Control, Controls, Lab, Residual, Solver, is_monochrome, mean_length, resample};
use crate::filters::Value;
use crate::filters::color::{black_white, saturation, white_balance};
use crate::filters::tone::{exposure, tones};
use crate::pipeline::{Error, SmallPicture};
use crate::recipe::Recipe;

const RESTRAINT: f64 = 0.4;
/// A slider stays if it lowers the mean residual by this much.
const WORTHWHILE: f64 = 0.03;
const ROUNDS: usize = 5;
/// The longer side of the picture whose pixels are counted.
const COUNTED_SIDE: f64 = 64.0;
const QUANTILES: [f64; 9] = [0.02, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.98];
/// Shadows, midtones and highlights, each a third of the pixels.
const ZONES: usize = 3;
/// Colours much more vivid than this are the subject's own, and say little of a cast.
const NEAR_GREY: f64 = 20.0;
/// If the mean residual that is left is below `ALIKE`, the sliders go the whole way. Above `UNLIKE` they go `LEAST_SHARE` of it.
const ALIKE: f64 = 1.0;
const UNLIKE: f64 = 5.0;
const LEAST_SHARE: f64 = 0.6;

fn light_and_cast_controls(is_black_and_white: bool) -> Controls {
    let mut controls = vec![Control::limited(&exposure::FILTER, "ev", 1.5, 2.5)];
    let tones = ["contrast", "highlights", "shadows", "whites", "blacks"];
    controls.extend(tones.map(|key| Control::limited(&tones::FILTER, key, 35.0, 50.0)));
    if is_black_and_white {
        controls.extend(["shadows", "midtones", "highlights"].map(|zone| Control::Wheel { zone }));
    } else {
        controls.push(Control::Temperature { most: 80.0 });
        controls.push(Control::limited(&white_balance::FILTER, "tint", 40.0, 50.0));
    }
    Controls::new(controls)
}

fn vividness_controls() -> Controls {
    Controls::new(vec![Control::limited(&saturation::FILTER, "saturation", 30.0, 45.0)])
}

pub fn fit(photo: &mut PhotoToMatch<'_>, reference: &Reference) -> Result<Recipe, Error> {
    let light_and_cast = light_and_cast_controls(reference.is_monochrome);
    let vividness = vividness_controls();
    let mut base = photo.without(&[&light_and_cast, &vividness]);
    base.set_basic(&exposure::FILTER, "roll-off", Value::Number(100.0)).map_err(Error::Recipe)?;
    let plain = photo.guess(base.clone())?;
    if reference.is_monochrome && !is_monochrome(&plain.pixels) {
        base.ensure_basic(&black_white::FILTER);
    }
    let wanted = Distribution::of(&resample(&reference.picture, Area::WHOLE, plain.size));
    // A cast shows in greys. Where either photo has none, its colours are left nearly alone.
    let trust = wanted.greyness.min(Distribution::of(&photo.guess(base.clone())?).greyness);

    // Vividness is fitted apart, or a cast of any hue would serve to make the photo as colourful as the reference.
    let light_values = solve(photo, &base, &light_and_cast, |own| own.light_and_cast_residuals(&wanted, trust))?;
    let lit = light_and_cast.applied_to(&base, &light_values)?;
    let vividness_values = if reference.is_monochrome {
        vividness.zeros()
    } else {
        solve(photo, &lit, &vividness, |own| own.chroma_residuals(&wanted))?
    };

    let reached = Distribution::of(&photo.guess(vividness.applied_to(&lit, &vividness_values)?)?);
    let left =
        mean_length(&[reached.light_and_cast_residuals(&wanted, trust), reached.chroma_residuals(&wanted)].concat());
    let unlikeness = ((left - ALIKE) / (UNLIKE - ALIKE)).clamp(0.0, 1.0);
    let share = 1.0 - (1.0 - LEAST_SHARE) * unlikeness;
    log::debug!("the distributions differ by {left:.1}, so the sliders go {share:.2} of the way");
    let part_of = |values: &[f64]| -> Vec<f64> { values.iter().map(|value| value * share).collect() };
    let recipe = light_and_cast.rounded_into(&base, &part_of(&light_values))?;
    vividness.rounded_into(&recipe, &part_of(&vividness_values))
}

/// The values for these controls that leave the least residuals.
fn solve(
    photo: &mut PhotoToMatch<'_>,
    base: &Recipe,
    controls: &Controls,
    residuals: impl Fn(&Distribution) -> Vec<Residual>,
) -> Result<Vec<f64>, Error> {
    let trial = |values: &[f64]| Ok(residuals(&Distribution::of(&photo.guess(controls.applied_to(base, values)?)?)));
    let mut solver = Solver::new(controls.unknowns(), RESTRAINT, controls.zeros(), trial);
    // The first control has the furthest to go.
    solver.improve(&controls.first(1), ROUNDS)?;
    solver.improve(&controls.all(), ROUNDS)?;
    let staying = solver.prune(WORTHWHILE)?;
    solver.improve(&staying, ROUNDS)?;
    Ok(solver.into_values())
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
    fn light_and_cast_residuals(&self, wanted: &Self, trust: f64) -> Vec<Residual> {
        let mut residuals = Vec::new();
        for (own, wanted) in self.lightness.into_iter().zip(wanted.lightness) {
            residuals.push([own - wanted, 0.0, 0.0]);
        }
        for ([a, b], [wanted_a, wanted_b]) in self.casts.into_iter().zip(wanted.casts) {
            residuals.extend([[0.0, trust * (a - wanted_a), trust * (b - wanted_b)]; 2]);
        }
        residuals
    }

    fn chroma_residuals(&self, wanted: &Self) -> Vec<Residual> {
        let residual = |(own, wanted): (f64, f64)| [0.0, (own - wanted) / (2.0 + 0.09 * wanted), 0.0];
        self.chroma.into_iter().zip(wanted.chroma).map(residual).collect()
    }
}
