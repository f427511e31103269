//! Chooses exposure and tone settings, by setting a few at a time and looking at the small photo again.
//!
//! Good photos differ widely, so each figure has a range in which nothing is done. Outside it, a setting grows with the
//! distance. Tones here are encoded luma.

use crate::filters::tone::{self, exposure, levels};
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

impl Setting {
    /// Auto always sets the roll-off, which does nothing unless the exposure brightens, so that does not count.
    pub fn changes_tones(&self) -> bool {
        self.value != 0.0 && self.key != "roll-off"
    }
}

/// The luma and the highest channel of every visible pixel. Each list is sorted.
struct Tones {
    lumas: Vec<f64>,
    highest_channels: Vec<f64>,
}

/// The value that this share of the list lies below. It is never 0, so that it can be divided by.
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

    /// The share of the pixels in which a channel has clipped, and that are not plain white as a backdrop is.
    fn clipped_colors(&self) -> f64 {
        let unclipped = |rising: &[f64]| rising.partition_point(|&value| value < 0.99) as f64 / rising.len() as f64;
        unclipped(&self.lumas) - unclipped(&self.highest_channels)
    }

    fn white(&self) -> f64 {
        // A vivid colour clips long before its luma is white.
        self.at(0.997).max(0.95 * quantile(&self.highest_channels, 0.997))
    }
}

/// How much a figure needs correcting: 0 up to `fine`, rising to 1 at `bad`. Either of them may be the greater.
fn severity(value: f64, [fine, bad]: [f64; 2]) -> f64 {
    ((value - fine) / (bad - fine)).clamp(0.0, 1.0)
}

/// For a photo that is veiled or faded beyond the reach of the tone sliders. Any other gets no such settings.
fn choose_levels(tones: &Tones) -> Vec<Setting> {
    const MOST_STRETCH: f64 = 3.0;
    let range = tones.white() - tones.black();
    let share = severity(tones.black(), [0.17, 0.27]) * severity(range, [0.65, 0.5]);
    if share == 0.0 {
        return Vec::new();
    }
    let margin = (0.1 * range).max((MOST_STRETCH.recip() - range) / 2.0);
    let level = |key, value: f64| Setting { filter: &levels::FILTER, key, value: (100.0 * value).round() / 100.0 };
    vec![
        level("black", share * (tones.black() - margin).max(0.0)),
        level("white", 1.0 - share * (1.0 - tones.white() - margin).max(0.0)),
    ]
}

/// What the tones should be multiplied by.
fn wanted_gain(tones: &Tones) -> f64 {
    // A photo that stops well short of white is raised to it, unless that makes it bright.
    let to_white = (0.92 / tones.white()).min(0.5 / tones.middle()).powf(severity(tones.white(), [0.82, 0.68]));
    // Lamps reach white in the darkest photo. Night should stay night, so this goes only part of the way.
    let past_lamps =
        (0.85 / tones.at(0.95)).min(0.38 / tones.middle()).powf(0.7 * severity(tones.middle(), [0.3, 0.18]));
    let brighter = to_white.max(past_lamps);
    if brighter > 1.0 {
        return brighter;
    }
    // Snow and white walls are bright too, but what is dark in such a photo stays dark.
    let darker = (0.56 / tones.middle()).max(0.12 / tones.at(0.03)).powf(0.7 * severity(tones.middle(), [0.62, 0.75]));
    let unclipping = (0.5 / tones.middle()).powf(0.7 * severity(tones.clipped_colors(), [0.1, 0.3]));
    darker.min(unclipping).min(1.0)
}

fn choose_highlights_and_shadows(tones: &Tones) -> Vec<Setting> {
    // What is still this dark has a bright window or sky in it, which held the exposure back.
    let backlit = severity(tones.middle(), [0.14, 0.06]);
    vec![
        tone_slider("highlights", -0.6 * severity(tones.at(0.9), [0.86, 1.0])),
        tone_slider("shadows", 0.5 * severity(tones.at(0.3), [0.18, 0.04]) + 0.5 * backlit),
    ]
}

fn choose_contrast(tones: &Tones) -> Vec<Setting> {
    vec![tone_slider("contrast", 0.8 * severity(tones.white() - tones.black(), [0.72, 0.3]))]
}

fn choose_whites_and_blacks(tones: &Tones) -> Vec<Setting> {
    vec![
        tone_slider("whites", 0.8 * severity(tones.white(), [0.9, 0.7])),
        tone_slider("blacks", -severity(tones.black(), [0.1, 0.26])),
    ]
}

/// `share` is of the slider's full strength.
fn tone_slider(key: &'static str, share: f64) -> Setting {
    Setting { filter: &tone::tones::FILTER, key, value: (100.0 * share).round() + 0.0 }
}

/// The result does not depend on those settings' present values, so asking twice changes nothing.
pub fn auto_tone(engine: &mut Engine, edit: &Edit, watch: &Watch<'_>) -> Result<Vec<Setting>, Error> {
    let mut edit = edit.clone();
    for filter in [&exposure::FILTER, &tone::tones::FILTER] {
        let index = edit.recipe.ensure_basic(filter);
        edit.recipe.steps[index].reset();
    }
    let mut tones_with = |edit: &Edit, settings: &[Setting]| {
        let mut edit = edit.clone();
        for &Setting { filter, key, value } in settings {
            edit.recipe.set_basic(filter, key, Value::Number(value)).map_err(Error::Recipe)?;
        }
        let nothing = || Error::Recipe("the photo is all but transparent, so there is nothing to go by".to_owned());
        Tones::of(&engine.small_picture(&edit, watch)?).ok_or_else(nothing)
    };

    let mut without_levels = edit.clone();
    without_levels.recipe.steps.retain(|step| !step.is(&levels::FILTER) || step.mask.is_some());
    let levels = choose_levels(&tones_with(&without_levels, &[])?);
    let mut tones = tones_with(&edit, &levels)?;
    let wanted_middle = tones.middle() * wanted_gain(&tones);
    let mut stops = 0.0;
    for _ in 0..EXPOSURE_ROUNDS {
        stops = (stops + GAMMA * (wanted_middle / tones.middle()).log2()).clamp(-2.0, 4.0);
        tones = tones_with(&edit, &[&levels[..], &exposure_settings(stops)].concat())?;
    }
    let mut settings = [levels, exposure_settings(stops)].concat();
    for choose in [choose_highlights_and_shadows, choose_contrast, choose_whites_and_blacks] {
        settings.extend(choose(&tones_with(&edit, &settings)?));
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
    fn auto_opens_a_backlit_room_and_darkens_clipped_colours_but_not_a_white_backdrop() {
        let engine = &mut engine();
        let mut chosen = |key: &str, color: fn(f32) -> [f32; 3]| {
            let photo = Pixels::from_fn(100, 4, |x, _| {
                let [r, g, b] = color(x as f32 / 99.0).map(|value| value.min(1.0));
                [r, g, b, 1.0]
            });
            let settings = auto_tone(engine, &photo.edit(&[]), &Watch::NONE).unwrap();
            settings.into_iter().find(|setting| setting.key == key).unwrap().value
        };
        assert!(chosen("shadows", |x| [if x < 0.85 { 0.08 * x } else { 0.9 }; 3]) > 90.0);
        assert!(chosen("ev", |x| [1.2, 1.2, 2.2].map(|gain| gain * x)) < -0.3);
        assert_eq!(chosen("ev", |x| [if x < 0.6 { x } else { 1.0 }; 3]), 0.0);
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
