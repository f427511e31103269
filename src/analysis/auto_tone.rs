//! Chooses exposure and tone settings, by setting a few at a time and looking at the small photo again.
//!
//! Good photos differ widely, so each figure has a range in which nothing is done. Outside it, a setting grows with the
//! distance. Tones here are encoded luma.

use crate::filters::tone::{exposure, levels, tones};
use crate::filters::{Filter, Value};
use crate::pipeline::{Edit, Engine, Error, Watch};

const GAMMA: f64 = 2.2;
/// The exposure is corrected so many times, because a look or a roll-off takes up some of each change.
const EXPOSURE_ROUNDS: usize = 3;

/// A value for one of the basic controls.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub filter: &'static Filter,
    pub key: &'static str,
    pub value: f64,
}

/// Of every visible pixel, each list rising.
struct Tones {
    lumas: Vec<f64>,
    highest_channels: Vec<f64>,
}

/// The value that this share of them lies below. It is never 0, so that it can be divided by.
fn quantile(rising: &[f64], share: f64) -> f64 {
    rising[((rising.len() - 1) as f64 * share) as usize].max(0.01)
}

impl Tones {
    fn of(pixels: &[[f32; 4]]) -> Option<Self> {
        let rising = |of: fn([f32; 4]) -> f32| {
            let visible = pixels.iter().filter(|pixel| pixel[3] > 0.5);
            let mut values: Vec<f64> = visible.map(|&pixel| of(pixel).into()).collect();
            values.sort_by(f64::total_cmp);
            values
        };
        let lumas = rising(|[r, g, b, _]| 0.2126 * r + 0.7152 * g + 0.0722 * b);
        let highest_channels = rising(|[r, g, b, _]| r.max(g).max(b));
        if lumas.is_empty() { None } else { Some(Self { lumas, highest_channels }) }
    }

    fn at(&self, share: f64) -> f64 {
        quantile(&self.lumas, share)
    }

    fn black(&self) -> f64 {
        self.at(0.003)
    }

    fn middle(&self) -> f64 {
        (self.at(0.25) + self.at(0.5) + self.at(0.75)) / 3.0
    }

    fn white(&self) -> f64 {
        // A vivid colour clips long before its luma is white.
        self.at(0.997).max(0.95 * quantile(&self.highest_channels, 0.997))
    }
}

/// 0 at `fine` and on its far side, and 1 from `bad` on.
fn need(value: f64, [fine, bad]: [f64; 2]) -> f64 {
    ((value - fine) / (bad - fine)).clamp(0.0, 1.0)
}

/// For a photo that is veiled or faded beyond the reach of the tone sliders. Any other gets no such settings.
fn choose_levels(seen: &Tones) -> Vec<Setting> {
    const MOST_STRETCH: f64 = 3.0;
    let range = seen.white() - seen.black();
    let share = need(seen.black(), [0.17, 0.27]) * need(range, [0.65, 0.5]);
    if share == 0.0 {
        return Vec::new();
    }
    let margin = (0.1 * range).max((MOST_STRETCH.recip() - range) / 2.0);
    let level = |key, value: f64| Setting { filter: &levels::FILTER, key, value: (100.0 * value).round() / 100.0 };
    vec![
        level("black", share * (seen.black() - margin).max(0.0)),
        level("white", 1.0 - share * (1.0 - seen.white() - margin).max(0.0)),
    ]
}

/// What the tones should be multiplied by.
fn wanted_gain(seen: &Tones) -> f64 {
    // A photo that stops well short of white is raised to it, unless that makes it bright.
    let to_white = (0.92 / seen.white()).min(0.5 / seen.middle()).powf(need(seen.white(), [0.82, 0.68]));
    // Lamps reach white in the darkest photo. Night should stay night, so this goes only part of the way.
    let past_lamps = (0.85 / seen.at(0.95)).min(0.38 / seen.middle()).powf(0.7 * need(seen.middle(), [0.3, 0.18]));
    let brighter = to_white.max(past_lamps);
    if brighter > 1.0 {
        return brighter;
    }
    // Snow and white walls are bright too, but what is dark in such a photo stays dark.
    let darker = (0.56 / seen.middle()).max(0.12 / seen.at(0.03)).powf(0.7 * need(seen.middle(), [0.62, 0.75]));
    darker.min(1.0)
}

fn choose_highlights_and_shadows(seen: &Tones) -> Vec<Setting> {
    vec![
        tone("highlights", -0.6 * need(seen.at(0.9), [0.86, 1.0])),
        tone("shadows", 0.5 * need(seen.at(0.3), [0.18, 0.04])),
    ]
}

fn choose_contrast(seen: &Tones) -> Vec<Setting> {
    vec![tone("contrast", 0.8 * need(seen.white() - seen.black(), [0.72, 0.3]))]
}

fn choose_whites_and_blacks(seen: &Tones) -> Vec<Setting> {
    vec![tone("whites", 0.8 * need(seen.white(), [0.9, 0.7])), tone("blacks", -need(seen.black(), [0.1, 0.26]))]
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
    let mut look = |edit: &Edit, settings: &[Setting]| {
        let mut edit = edit.clone();
        for &Setting { filter, key, value } in settings {
            edit.recipe.set_basic(filter, key, Value::Number(value)).map_err(Error::Recipe)?;
        }
        let nothing = || Error::Recipe("the photo is all but transparent, so there is nothing to go by".to_owned());
        Tones::of(&engine.small_picture(&edit, watch)?).ok_or_else(nothing)
    };

    let mut without_levels = edit.clone();
    without_levels.recipe.steps.retain(|step| !step.is(&levels::FILTER) || step.mask.is_some());
    let levels = choose_levels(&look(&without_levels, &[])?);
    let mut seen = look(&edit, &levels)?;
    let wanted_middle = seen.middle() * wanted_gain(&seen);
    let mut stops = 0.0;
    for _ in 0..EXPOSURE_ROUNDS {
        stops = (stops + GAMMA * (wanted_middle / seen.middle()).log2()).clamp(-2.0, 4.0);
        seen = look(&edit, &[&levels[..], &exposure_settings(stops)].concat())?;
    }
    let mut settings = [levels, exposure_settings(stops)].concat();
    for choose in [choose_highlights_and_shadows, choose_contrast, choose_whites_and_blacks] {
        settings.extend(choose(&look(&edit, &settings)?));
    }
    Ok(settings)
}

fn exposure_settings(stops: f64) -> Vec<Setting> {
    vec![
        // Adding 0 turns -0 into 0.
        Setting { filter: &exposure::FILTER, key: "ev", value: (stops * 20.0).round() / 20.0 + 0.0 },
        Setting { filter: &exposure::FILTER, key: "roll-off", value: 100.0 },
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Pixels, engine, export};

    #[test]
    fn auto_leaves_a_photo_with_a_full_range_alone_whether_it_is_rather_dark_or_rather_bright() {
        for bend in [1.4, 1.0, 0.8] {
            let ramp = Pixels::from_fn(100, 4, |x, _| {
                let tone = 0.02 + 0.9 * (x as f32 / 99.0).powf(bend);
                [tone, tone, tone, 1.0]
            });
            let mut settings = auto_tone(&mut engine(), &ramp.edit(&[]), &Watch::NONE).unwrap();
            settings.retain(|setting| setting.value.abs() > if setting.key == "ev" { 0.0 } else { 5.0 });
            assert_eq!(settings, [Setting { filter: &exposure::FILTER, key: "roll-off", value: 100.0 }], "{bend}");
        }
    }

    #[test]
    fn auto_gives_a_faded_photo_its_black_and_its_white_back() {
        let engine = &mut engine();
        let grey = |x: i32| 0.33 + 0.0042 * x as f32;
        let mut edit = Pixels::from_fn(100, 4, |x, _| [grey(x), grey(x), grey(x), 1.0]).edit(&[]);
        for Setting { filter, key, value } in auto_tone(engine, &edit, &Watch::NONE).unwrap() {
            edit.recipe.set_basic(filter, key, Value::Number(value)).unwrap();
        }
        let result = export(engine, &edit);
        let [black, white] = [0, 99].map(|x| result.at(x, 0)[0]);
        assert!((0.0..0.12).contains(&black) && (0.88..1.0).contains(&white), "{black} {white}");
    }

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
