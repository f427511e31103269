//! Turns the develop settings of a Lightroom or Camera Raw preset or sidecar into steps.
//!
//! Adobe's methods are not published, so each setting goes to the slider that does the same job, on a like scale.

mod color;
mod crop;
mod left_out;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::path::Path;

use crate::filters::color::{saturation, vignette, white_balance};
use crate::filters::detail::{clarity, denoise, grain, sharpen, texture};
use crate::filters::tone::{dehaze, exposure, tones};
use crate::filters::{Filter, Kind, Value, raw};
use crate::io::Metadata;
use crate::io::xmp_file::{self, DevelopSetting};
use crate::plan::Picture;
use crate::recipe::Recipe;

/// The settings that have our scale, and their sliders.
static SAME_SCALE: [(&str, &Filter, &str); 13] = [
    ("Exposure2012", &exposure::FILTER, "ev"),
    ("Contrast2012", &tones::FILTER, "contrast"),
    ("Highlights2012", &tones::FILTER, "highlights"),
    ("Shadows2012", &tones::FILTER, "shadows"),
    ("Whites2012", &tones::FILTER, "whites"),
    ("Blacks2012", &tones::FILTER, "blacks"),
    ("Texture", &texture::FILTER, "amount"),
    ("Clarity2012", &clarity::FILTER, "amount"),
    ("Dehaze", &dehaze::FILTER, "amount"),
    ("Vibrance", &saturation::FILTER, "vibrance"),
    ("Saturation", &saturation::FILTER, "saturation"),
    ("PostCropVignetteAmount", &vignette::FILTER, "amount"),
    ("GrainAmount", &grain::FILTER, "amount"),
];

/// Lightroom starts a RAW with these. Our own development does as much already.
const RAW_SHARPNESS: f64 = 40.0;
const RAW_COLOR_NOISE: f64 = 25.0;
/// What one step of a JPEG's temperature slider does, in reciprocal megakelvins.
const MIREDS_A_STEP: f64 = 0.8;

#[derive(Clone, Debug)]
pub struct Settings(Vec<DevelopSetting>);

impl Settings {
    pub fn read(file: &Path) -> Result<Self, String> {
        let settings = Self::among(&xmp_file::read(file)?);
        settings.ok_or_else(|| format!("{} holds no develop settings of Lightroom or Camera Raw", file.display()))
    }

    /// From the photo's XMP sidecar, or else from what is `embedded` in it.
    pub fn of_photo(photo: &Path, embedded: &Metadata) -> Option<Self> {
        let beside = xmp_file::beside(photo).iter().find_map(|file| Self::read(file).ok());
        // A JPEG that Lightroom exported shows its settings already.
        beside.or_else(|| Self::among(embedded)).filter(|settings| !settings.is_true("AlreadyApplied"))
    }

    fn among(metadata: &Metadata) -> Option<Self> {
        Some(Self(metadata.develop_settings())).filter(|settings| !settings.0.is_empty())
    }

    /// A preset's own name.
    pub fn name(&self) -> Option<&str> {
        self.text("Name")
    }

    fn texts(&self, name: &str) -> &[String] {
        self.0.iter().find(|setting| setting.name == name).map_or(&[], |setting| &setting.texts)
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.texts(name).first().map(String::as_str)
    }

    fn is_true(&self, name: &str) -> bool {
        self.text(name).is_some_and(|text| text.eq_ignore_ascii_case("true"))
    }

    /// Sets the recipe's sliders, and returns the names of what was left out. Without a photo, it is for a preset.
    pub fn apply(&self, recipe: &mut Recipe, photo: Option<&Picture>) -> Vec<String> {
        let mut import = Import { settings: self, recipe, used: HashSet::new() };
        for &(name, filter, key) in &SAME_SCALE {
            if let Some(value) = import.moved(name) {
                import.set(filter, key, value);
            }
        }
        let is_raw = photo.is_none_or(Picture::is_raw);
        import.white_balance(is_raw);
        import.detail(is_raw);
        import.effects();
        import.curves();
        import.mixer();
        import.grading();
        if let Some(photo) = photo {
            import.crop(photo);
        }
        left_out::names(self, &import.used)
    }
}

/// What the user is told after an import.
pub fn report(left_out: &[String]) -> String {
    let mut names: Vec<&str> = left_out.iter().map(String::as_str).collect();
    names.sort_unstable();
    names.dedup();
    let list =
        if names.is_empty() { "Nothing was left out.".to_owned() } else { format!("Left out: {}.", names.join(", ")) };
    format!("The look is near to Lightroom's, not equal. {list}")
}

struct Import<'a> {
    settings: &'a Settings,
    recipe: &'a mut Recipe,
    /// The settings that have been taken over.
    used: HashSet<String>,
}

impl Import<'_> {
    fn number(&mut self, name: &str) -> Option<f64> {
        let number =
            self.settings.text(name)?.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())?;
        self.used.insert(name.to_owned());
        Some(number)
    }

    /// A setting that is not at 0.
    fn moved(&mut self, name: &str) -> Option<f64> {
        self.number(name).filter(|&number| number != 0.0)
    }

    /// To the nearest legal value.
    fn set(&mut self, filter: &'static Filter, key: &str, value: f64) {
        if let Some(Kind::Number(number)) = filter.params.iter().find(|param| param.name == key).map(|param| param.kind)
        {
            self.recipe.set_as_slider(filter, key, Value::Number(number.nearest((value * 100.0).round() / 100.0))).ok();
        }
    }

    /// A RAW's is in kelvins, and any other photo's is a shift.
    fn white_balance(&mut self, is_raw: bool) {
        if self.settings.text("WhiteBalance") == Some("As Shot") {
            self.used.extend(["Temperature", "Tint"].map(str::to_owned));
        } else if is_raw && let Some(kelvins) = self.moved("Temperature") {
            self.set(&raw::FILTER, "temperature", kelvins);
            let tint = self.number("Tint").unwrap_or(0.0);
            self.set(&raw::FILTER, "tint", tint);
        }
        if let Some(shift) = self.moved("IncrementalTemperature") {
            self.set(
                &white_balance::FILTER,
                "temperature",
                (1e6 / (1e6 / 6500.0 - MIREDS_A_STEP * shift.min(100.0))).round(),
            );
        }
        if let Some(shift) = self.moved("IncrementalTint") {
            self.set(&white_balance::FILTER, "tint", shift);
        }
    }

    fn detail(&mut self, is_raw: bool) {
        let mut beyond = |name, start: f64| {
            self.number(name).map(|value| value - if is_raw { start } else { 0.0 }).filter(|&more| more > 0.0)
        };
        let [sharpness, luma, chroma] = [
            beyond("Sharpness", RAW_SHARPNESS),
            beyond("LuminanceSmoothing", 0.0),
            beyond("ColorNoiseReduction", RAW_COLOR_NOISE),
        ];
        let radius = self.number("SharpenRadius");
        if let Some(sharpness) = sharpness {
            self.set(&sharpen::FILTER, "amount", 0.6 * sharpness);
            self.set(&sharpen::FILTER, "radius", radius.unwrap_or(1.0));
        }
        for (key, strength) in [("luma", luma), ("chroma", chroma)] {
            if let Some(strength) = strength {
                self.set(&denoise::FILTER, key, 0.006 * strength);
            }
        }
    }

    fn effects(&mut self) {
        for (name, key) in [("Midpoint", "size"), ("Feather", "feather"), ("Roundness", "roundness")] {
            if let (Some(value), Some(_)) =
                (self.number(&format!("PostCropVignette{name}")), self.moved("PostCropVignetteAmount"))
            {
                self.set(&vignette::FILTER, key, value);
            }
        }
        if let (Some(size), Some(_)) = (self.number("GrainSize"), self.moved("GrainAmount")) {
            self.set(&grain::FILTER, "size", 1.0 + size / 25.0);
        }
    }
}
