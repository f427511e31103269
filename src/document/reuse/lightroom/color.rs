//! Lightroom's curves, mixer and grading.

use super::Import;
use crate::filters::Value;
use crate::filters::color::{black_white, grading, mixer};
use crate::filters::tone::curves;
use crate::recipe::Step;

const BANDS: [&str; 8] = ["Red", "Orange", "Yellow", "Green", "Aqua", "Blue", "Purple", "Magenta"];
/// The most that one of the parametric curve's sliders lifts its quarter of the tones.
const PARAMETRIC_LIFT: f64 = 0.11;
/// Hues on Lightroom's wheel, and the same colours' in Oklab.
const HUES: [[f64; 2]; 9] = [
    [0.0, 29.0],
    [30.0, 53.0],
    [60.0, 110.0],
    [120.0, 142.0],
    [180.0, 195.0],
    [210.0, 255.0],
    [240.0, 264.0],
    [300.0, 328.0],
    [360.0, 389.0],
];

fn oklab_hue(hue: f64) -> f64 {
    let hue = hue.rem_euclid(360.0);
    let above = HUES.iter().position(|pair| pair[0] > hue).unwrap_or(HUES.len() - 1);
    let [low, high] = [HUES[above - 1], HUES[above]];
    (low[1] + (high[1] - low[1]) * (hue - low[0]) / (high[0] - low[0])).round() % 360.0
}

/// From "x, y", each of 255.
fn point(text: &str) -> Option<[f64; 2]> {
    let (x, y) = text.split_once(',')?;
    Some([x.trim().parse::<f64>().ok()?, y.trim().parse().ok()?].map(|level| (level / 255.0 * 1e4).round() / 1e4))
}

impl Import<'_> {
    pub(super) fn curves(&mut self) {
        for (ending, key) in [("", "master"), ("Red", "red"), ("Green", "green"), ("Blue", "blue")] {
            let name = format!("ToneCurvePV2012{ending}");
            let Some(points) = self.settings.texts(&name).iter().map(|text| point(text)).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let mut changed = self.recipe.clone();
            if points.iter().all(|[x, y]| x == y) {
                self.used.insert(name);
            } else if changed.set_basic(&curves::FILTER, key, Value::Rows(points.into_iter().collect())).is_ok() {
                *self.recipe = changed;
                self.used.insert(name);
            }
        }
        let lifts = ["Shadows", "Darks", "Lights", "Highlights"]
            .map(|zone| self.number(&format!("Parametric{zone}")).unwrap_or(0.0));
        if lifts == [0.0; 4] {
            return;
        }
        let middles = [0.125, 0.375, 0.625, 0.875].into_iter().zip(lifts);
        let points = middles
            .map(|(x, lift)| [x, ((x + PARAMETRIC_LIFT * lift.clamp(-100.0, 100.0) / 100.0) * 1e3).round() / 1e3]);
        let mut step = Step::new(&curves::FILTER);
        if step.set("master", Value::Rows([[0.0; 2]].into_iter().chain(points).chain([[1.0; 2]]).collect())).is_ok() {
            self.recipe.insert_in_order(step);
        }
    }

    pub(super) fn mixer(&mut self) {
        let is_grey = self.settings.is_true("ConvertToGrayscale");
        for band in BANDS {
            let in_color =
                [("HueAdjustment", "hue"), ("SaturationAdjustment", "chroma"), ("LuminanceAdjustment", "lightness")];
            for (start, ending) in in_color.into_iter().chain([("GrayMixer", "lightness")]) {
                if let Some(value) = self.moved(&format!("{start}{band}")).filter(|_| is_grey == (start == "GrayMixer"))
                {
                    self.set(&mixer::FILTER, &format!("{}-{ending}", band.to_lowercase()), value);
                }
            }
        }
        if is_grey {
            self.recipe.ensure_basic(&black_white::FILTER);
            self.used.insert("ConvertToGrayscale".to_owned());
        }
    }

    pub(super) fn grading(&mut self) {
        let zones = [
            ("shadows", ["SplitToningShadowHue", "SplitToningShadowSaturation", "ColorGradeShadowLum"]),
            ("midtones", ["ColorGradeMidtoneHue", "ColorGradeMidtoneSat", "ColorGradeMidtoneLum"]),
            ("highlights", ["SplitToningHighlightHue", "SplitToningHighlightSaturation", "ColorGradeHighlightLum"]),
        ];
        for (zone, [hue, amount, lightness]) in zones {
            let hue = oklab_hue(self.number(hue).unwrap_or(0.0));
            if let Some(amount) = self.moved(amount) {
                self.set(&grading::FILTER, &format!("{zone}-hue"), hue);
                self.set(&grading::FILTER, &format!("{zone}-amount"), amount);
            }
            if let Some(lightness) = self.moved(lightness) {
                self.set(&grading::FILTER, &format!("{zone}-lightness"), lightness);
            }
        }
        if let Some(balance) =
            self.moved("SplitToningBalance").filter(|_| self.recipe.basic(&grading::FILTER).is_some())
        {
            self.set(&grading::FILTER, "balance", balance);
        }
    }
}
