//! The steps that a merged photo opens with. Its file holds the light as it was, and these make a picture of it.

use super::{Error, Kind, Means, Planned};
use crate::document::{PhotoStart, Subject};
use crate::filters::tone::{exposure, look, tone_map, tones};
use crate::filters::{Value, raw};
use crate::io::{Raster, Samples};
use crate::recipe::{Recipe, Step};

/// The scene's typical light becomes this.
const MIDDLE: f64 = 0.16;
/// This share of the picture may stay white: the sun, and glints.
const LEFT_WHITE: f64 = 0.002;
/// A scene whose highlights lie this many stops above white gets all of the compression.
const WIDEST_RANGE: f64 = 4.0;

/// `light` is the merged picture, in any size.
pub fn steps(planned: &Planned, light: &Raster, means: &Means) -> Result<Recipe, Error> {
    let (recipe, range) = if planned.kind == Kind::Hdr { compressed(light)? } else { (Recipe::default(), 0.0) };
    if range > 0.0 {
        return Ok(recipe);
    }
    // What the first photo starts with: its camera's look, or an HDR photo's tone mapper.
    let subject = Subject { picture: &planned.frames.edits[0].picture, resources: &means.resources, jobs: &means.jobs };
    let start =
        if planned.frames.has_raw() { PhotoStart::of(&subject)? } else { PhotoStart::from_file(subject.picture) };
    let tones = start.recipe.steps.into_iter().filter(|step| step.is(&look::FILTER) || step.is(&tone_map::FILTER));
    Ok(Recipe::new(tones.map(|step| Step { preset: None, ..step }).collect()))
}

/// The steps that bring a wide range into view, and the stops by which it exceeded white. That is 0 if it did not.
fn compressed(light: &Raster) -> Result<(Recipe, f64), String> {
    let Samples::F32(values) = &light.samples else { return Ok((Recipe::default(), 0.0)) };
    let pixels = values.chunks_exact(light.channels.into());
    let stride = (pixels.len() / 100_000) | 1;
    let mut stops: Vec<f64> = pixels
        .step_by(stride)
        .map(|pixel| f64::from(pixel[0] + 2.0 * pixel[1] + pixel[2]).max(4e-5).log2() - 2.0)
        .collect();
    stops.sort_by(f64::total_cmp);
    let at = |share: f64| stops[(share * (stops.len() - 1) as f64) as usize];
    // Frames of one exposure were merged for their noise, and should look as each of them does.
    if at(1.0 - LEFT_WHITE) < 0.05 {
        return Ok((Recipe::default(), 0.0));
    }
    let ev = (MIDDLE.log2() - (at(0.25) + at(0.5) + at(0.75)) / 3.0).clamp(-6.0, 4.0);
    let range = (at(1.0 - LEFT_WHITE) + ev).clamp(0.5, 12.0);
    let strength = (range / WIDEST_RANGE).min(1.0);
    let mut recipe = Recipe::default();
    for (filter, key, value) in [
        (&exposure::FILTER, "ev", ev),
        (&tones::FILTER, "highlights", (-70.0 * strength).round()),
        (&tones::FILTER, "shadows", (30.0 * strength).round()),
        (&tones::FILTER, "contrast", 15.0),
        (&tone_map::FILTER, "headroom", range.min(6.0)),
        (&tone_map::FILTER, "keep-color", 50.0),
    ] {
        recipe.set_basic(filter, key, Value::Number((value * 10.0).round() / 10.0 + 0.0))?;
    }
    Ok((recipe, range))
}

/// A DNG's. Its frames have had their noise treated, and only RAWs have yet to be sharpened.
pub fn development(is_from_raw: bool) -> Result<Step, String> {
    let mut step = Step::new(&raw::FILTER);
    step.set("sharpen", Value::Number(if is_from_raw { 50.0 } else { 0.0 }))?;
    Ok(step)
}
