//! The steps that a merged photo opens with. Its file holds the light as it was, and these make a picture of it.

use super::{Error, Kind, Means, Planned};
use crate::document::{PhotoStart, Subject};
use crate::filters::color::saturation;
use crate::filters::tone::{exposure, look, tone_map, tones};
use crate::filters::{Value, raw};
use crate::io::{Raster, Samples};
use crate::recipe::{Recipe, Step};

/// The scene's typical light becomes this.
const MIDDLE: f64 = 0.15;
/// This share of the picture may stay white: the sun, and glints.
const LEFT_WHITE: f64 = 0.002;
/// The tone mapper rounds the last stops off, which the compression leaves above white.
const SHOULDER: f64 = 0.4;
/// Wider ranges would look flat, and are left to the tone mapper.
const MOST_COMPRESSION: f64 = 6.0;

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
    let Some(at) = percentiles(light, |pixel| (pixel[0] + 2.0 * pixel[1] + pixel[2]) / 4.0) else {
        return Ok((Recipe::default(), 0.0));
    };
    // Frames of one exposure were merged for their noise, and should look as each of them does.
    if at(1.0 - LEFT_WHITE) < 0.05 {
        return Ok((Recipe::default(), 0.0));
    }
    let ev = (MIDDLE.log2() - (at(0.25) + at(0.5) + at(0.75)) / 3.0).clamp(-6.0, 4.0);
    let range = (at(1.0 - LEFT_WHITE) + ev).clamp(0.5, 12.0);
    let compress = (range - SHOULDER).min(MOST_COMPRESSION);
    let mut recipe = Recipe::default();
    for (filter, key, value) in [
        (&exposure::FILTER, "ev", ev),
        (&tones::FILTER, "compress", compress),
        // The merge has undone the camera's curve, and with it this much contrast and colour.
        (&tones::FILTER, "contrast", 30.0),
        (&saturation::FILTER, "saturation", 10.0),
        (&tone_map::FILTER, "headroom", range - compress + SHOULDER),
        (&tone_map::FILTER, "keep-color", 50.0),
    ] {
        recipe.set_basic(filter, key, Value::Number((value * 10.0).round() / 10.0 + 0.0))?;
    }
    Ok((recipe, range))
}

/// The stops by which highlights exceed white, or 0 if they hardly do.
pub fn headroom(light: &Raster) -> f64 {
    let at = percentiles(light, |pixel| pixel[0].max(pixel[1]).max(pixel[2]));
    at.map(|at| at(1.0 - LEFT_WHITE)).filter(|&stops| stops > 0.05).unwrap_or(0.0)
}

/// Gives the stops that a share of the pixels stay under. `None` unless the picture has floats.
fn percentiles(light: &Raster, measure: fn(&[f32]) -> f32) -> Option<impl Fn(f64) -> f64 + use<>> {
    let Samples::F32(values) = &light.samples else { return None };
    let pixels = values.chunks_exact(light.channels.into());
    let stride = (pixels.len() / 100_000) | 1;
    let mut stops: Vec<f64> = pixels.step_by(stride).map(|pixel| f64::from(measure(pixel)).max(1e-5).log2()).collect();
    stops.sort_by(f64::total_cmp);
    Some(move |share: f64| stops[(share * (stops.len() - 1) as f64) as usize])
}

/// A DNG's. Its frames have had their noise treated, and only RAWs have yet to be sharpened.
pub fn development(is_from_raw: bool) -> Result<Step, String> {
    let mut step = Step::new(&raw::FILTER);
    step.set("sharpen", Value::Number(if is_from_raw { 50.0 } else { 0.0 }))?;
    Ok(step)
}
