//! Chooses exposure and tone settings, by setting a few at a time and looking at the small photo again.

use super::measure::summary_level;
use super::{Edit, Engine, Error, Watch};
use crate::filters::tone::{exposure, tones};
use crate::filters::{Filter, Value};

const MID_GREY: f64 = 0.46;
const GAMMA: f64 = 2.2;
/// The share of the way to mid grey that the exposure goes: night should stay dark, and snow white.
const CORRECTION: f64 = 0.65;

pub type Setting = (&'static Filter, &'static str, f64);

/// The encoded luma of every visible pixel, rising.
struct Tones(Vec<f64>);

impl Tones {
    fn at(&self, share: f64) -> f64 {
        self.0[((self.0.len() - 1) as f64 * share) as usize].max(0.01)
    }
}

/// Each round's settings, from the picture that the earlier rounds left.
const ROUNDS: [fn(&Tones) -> Vec<Setting>; 4] = [
    |seen| {
        let stops = |from: f64, to: f64| GAMMA * (to / from).log2();
        let middle = (seen.at(0.25) + seen.at(0.5) + seen.at(0.75)) / 3.0;
        // No further than the highlights can be brought back. The shadows make up the rest. And white stays near white.
        let (floor, room) = (stops(seen.at(0.998), 0.88).min(0.0), stops(seen.at(0.95), 1.1).max(0.0));
        vec![(
            &exposure::FILTER,
            "ev",
            ((CORRECTION * stops(middle, MID_GREY)).clamp(floor, room).clamp(-1.5, 3.0) * 20.0).round() / 20.0 + 0.0,
        )]
    },
    |seen| {
        vec![
            tone("highlights", (0.82 - seen.at(0.95)) / 0.35, -0.7, 0.0),
            tone("shadows", (0.3 - seen.at(0.25)) / 0.3, 0.0, 0.7),
        ]
    },
    |seen| vec![tone("contrast", 1.0 - (seen.at(0.85) - seen.at(0.15)) / 0.5, -0.1, 0.25)],
    |seen| {
        let (white, black) = (seen.at(0.998), seen.at(0.002).min(0.9));
        vec![
            tone("whites", (0.96 - white) / (0.25 * white.powi(3)), -0.5, 0.6),
            tone("blacks", (0.04 - black) / (0.15 * (1.0 - black).powi(3)), -0.7, 0.0),
        ]
    },
];

fn tone(key: &'static str, share: f64, least: f64, most: f64) -> Setting {
    (&tones::FILTER, key, (100.0 * share.clamp(least, most)).round() + 0.0)
}

impl Engine {
    /// The result does not depend on those settings' present values, so asking twice changes nothing.
    pub fn auto(&mut self, edit: &Edit, watch: &Watch<'_>) -> Result<Vec<Setting>, Error> {
        let (mut edit, mut settings) = (edit.clone(), Vec::new());
        for filter in [&exposure::FILTER, &tones::FILTER] {
            let index = edit.recipe.ensure_basic(filter);
            edit.recipe.steps[index].reset();
        }
        let full = edit.outcome()?.full;
        let level = summary_level(full);
        for round in ROUNDS {
            let values = self.values(&edit, level, full.at_level(level).rect(), watch)?;
            let visible = values.iter().filter(|value| value[3] > 0.5);
            let mut seen: Vec<f64> =
                visible.map(|&[r, g, b, _]| f64::from(0.2126 * r + 0.7152 * g + 0.0722 * b)).collect();
            if seen.is_empty() {
                return Err(Error::Recipe("the photo is all but transparent, so there is nothing to go by".to_owned()));
            }
            seen.sort_by(f64::total_cmp);
            for (filter, key, value) in round(&Tones(seen)) {
                edit.recipe.set_basic(filter, key, Value::Number(value)).map_err(Error::Recipe)?;
                settings.push((filter, key, value));
            }
        }
        Ok(settings)
    }
}
