//! Chooses exposure and tone settings, by setting a few at a time and looking at the small photo again.

use crate::filters::tone::{exposure, tones};
use crate::filters::{Filter, Value};
use crate::pipeline::{Edit, Engine, Error, Watch};

const MID_GREY: f64 = 0.46;
const GAMMA: f64 = 2.2;
/// The share of the way to mid grey that the exposure goes: night should stay dark, and snow white.
const CORRECTION: f64 = 0.65;

/// A value for one of the basic controls.
#[derive(Debug, PartialEq)]
pub struct Setting {
    pub filter: &'static Filter,
    pub key: &'static str,
    pub value: f64,
}

/// The encoded luma of every visible pixel, rising.
struct Lumas(Vec<f64>);

impl Lumas {
    fn of(pixels: &[[f32; 4]]) -> Option<Self> {
        let visible = pixels.iter().filter(|pixel| pixel[3] > 0.5);
        let mut lumas: Vec<f64> =
            visible.map(|&[r, g, b, _]| f64::from(0.2126 * r + 0.7152 * g + 0.0722 * b)).collect();
        lumas.sort_by(f64::total_cmp);
        if lumas.is_empty() { None } else { Some(Self(lumas)) }
    }

    /// The luma that this share of the pixels lies below. It is never 0, so that it can be divided by.
    fn at(&self, share: f64) -> f64 {
        self.0[((self.0.len() - 1) as f64 * share) as usize].max(0.01)
    }
}

fn choose_exposure(seen: &Lumas) -> Vec<Setting> {
    let stops = |from: f64, to: f64| GAMMA * (to / from).log2();
    let middle = (seen.at(0.25) + seen.at(0.5) + seen.at(0.75)) / 3.0;
    // White stays near white.
    let least = stops(seen.at(0.998), 0.88).min(0.0);
    // No further than the highlights can be brought back. The shadows make up the rest.
    let most = stops(seen.at(0.95), 1.1).max(0.0);
    let ev = (CORRECTION * stops(middle, MID_GREY)).clamp(least, most).clamp(-1.5, 3.0);
    // Adding 0 turns -0 into 0.
    vec![Setting { filter: &exposure::FILTER, key: "ev", value: (ev * 20.0).round() / 20.0 + 0.0 }]
}

fn choose_highlights_and_shadows(seen: &Lumas) -> Vec<Setting> {
    vec![
        tone("highlights", ((0.82 - seen.at(0.95)) / 0.35).clamp(-0.7, 0.0)),
        tone("shadows", ((0.3 - seen.at(0.25)) / 0.3).clamp(0.0, 0.7)),
    ]
}

fn choose_contrast(seen: &Lumas) -> Vec<Setting> {
    vec![tone("contrast", (1.0 - (seen.at(0.85) - seen.at(0.15)) / 0.5).clamp(-0.1, 0.25))]
}

fn choose_whites_and_blacks(seen: &Lumas) -> Vec<Setting> {
    let white = seen.at(0.998);
    let black = seen.at(0.002).min(0.9);
    vec![
        tone("whites", ((0.96 - white) / (0.25 * white.powi(3))).clamp(-0.5, 0.6)),
        tone("blacks", ((0.04 - black) / (0.15 * (1.0 - black).powi(3))).clamp(-0.7, 0.0)),
    ]
}

/// `share` is of the slider's full strength.
fn tone(key: &'static str, share: f64) -> Setting {
    Setting { filter: &tones::FILTER, key, value: (100.0 * share).round() + 0.0 }
}

/// The result does not depend on those settings' present values, so asking twice changes nothing.
pub fn auto_tone(engine: &mut Engine, edit: &Edit, watch: &Watch<'_>) -> Result<Vec<Setting>, Error> {
    let mut edit = edit.clone();
    for filter in [&exposure::FILTER, &tones::FILTER] {
        let index = edit.recipe.ensure_basic(filter);
        edit.recipe.steps[index].reset();
    }
    let mut settings = Vec::new();
    for choose in [choose_exposure, choose_highlights_and_shadows, choose_contrast, choose_whites_and_blacks] {
        let Some(seen) = Lumas::of(&engine.small_picture(&edit, watch)?) else {
            return Err(Error::Recipe("the photo is all but transparent, so there is nothing to go by".to_owned()));
        };
        for setting in choose(&seen) {
            edit.recipe.set_basic(setting.filter, setting.key, Value::Number(setting.value)).map_err(Error::Recipe)?;
            settings.push(setting);
        }
    }
    Ok(settings)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Pixels, engine, export};

    #[test]
    fn auto_brings_dark_bright_and_flat_photos_nearer_to_a_full_range_and_settles() {
        let engine = &mut engine();
        for (offset, scale) in [(0.0, 0.3), (0.45, 0.55), (0.35, 0.3)] {
            let image = Pixels::photo(120, 80, 1)
                .map(|_, _, [r, ..]| [offset + scale * r, offset + scale * r, offset + scale * r, 1.0]);
            let mut edit = image.edit(&[]);
            let settings = auto_tone(engine, &edit, &Watch::NONE).unwrap();
            for &Setting { filter, key, value } in &settings {
                edit.recipe.set_basic(filter, key, Value::Number(value)).unwrap();
            }
            let [was, is] = [image, export(engine, &edit)].map(|image| {
                let mut tones: Vec<f32> = image.values.iter().map(|pixel| pixel[1]).collect();
                tones.sort_by(f32::total_cmp);
                [(tones[tones.len() / 2] - 0.46).abs(), tones[tones.len() - 50] - tones[50], tones[tones.len() - 50]]
            });
            assert!(is[0] < was[0].max(0.08) && is[1] > 1.1 * was[1] && is[2] < 1.0, "{was:?} {is:?} {settings:?}");
            assert_eq!(auto_tone(engine, &edit, &Watch::NONE).unwrap(), settings);
        }
    }
}
