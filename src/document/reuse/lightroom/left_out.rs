//! Names the settings that an import did not take over, and that would have changed the picture.

use std::collections::HashSet;

use super::Settings;
use crate::io::xmp_file::DevelopSetting;

/// The starts of names that are about the file or the preset, or that only qualify another setting.
#[rustfmt::skip]
const WITHOUT_EFFECT: &[&str] = &[
    "Version", "ProcessVersion", "CompatibleVersion", "PresetType", "Cluster", "UUID", "Supports", "Requires", "Name",
    "ShortName", "SortName", "Group", "Description", "Copyright", "ContactInfo", "CameraModelRestriction", "HasSettings",
    "AlreadyApplied", "RawFileName", "WhiteBalance", "AsShot", "ToneCurveName", "Enable", "CameraProfileDigest",
    "LensProfile", "AutoLateralCA", "DefringePurpleHue", "DefringeGreenHue", "UprightVersion", "UprightCenter",
    "UprightFocal", "UprightPreview", "UprightTransform", "UprightFourSegments", "UprightDependent", "UprightGuided",
    "OverrideLookVignette", "PostCropVignetteStyle", "VignetteMidpoint", "GrainSeed", "CropConstrain", "CropUnit",
    "ColorGradeGlobalHue", "Table_", "ShowIn", "ToggleStyle", "AutoToneDigest", "HDRMaxValue", "Converter",
];

/// The values at which a setting does nothing, where that is not 0.
#[rustfmt::skip]
const NEUTRAL: &[(&str, &str)] = &[
    ("ParametricShadowSplit", "25"), ("ParametricMidtoneSplit", "50"), ("ParametricHighlightSplit", "75"),
    ("SharpenDetail", "25"), ("LuminanceNoiseReductionDetail", "50"), ("ColorNoiseReductionDetail", "50"),
    ("ColorNoiseReductionSmoothness", "50"), ("ColorGradeBlending", "50"), ("ColorGradeBlending", "100"),
    ("GrainFrequency", "50"), ("PerspectiveScale", "100"), ("CurveRefineSaturation", "100"), ("CropRight", "1"),
    ("CropBottom", "1"), ("CameraProfile", "Adobe Standard"), ("CameraProfile", "Embedded"), ("Look", "Adobe Color"),
];

/// By the start of a setting's name.
#[rustfmt::skip]
const WORDS: &[(&[&str], &str)] = &[
    (&["MaskGroup", "GradientBased", "CircularGradient", "PaintBased", "RangeMask"], "masks"),
    (&["Retouch", "RedEye"], "healing"),
    (&["CameraProfile", "Look"], "the profile"),
    (&["RedHue", "RedSat", "GreenHue", "GreenSat", "BlueHue", "BlueSat", "ShadowTint"], "calibration"),
    (&["Perspective"], "the transform"),
    (&["Defringe", "LensManual", "VignetteAmount"], "manual lens corrections"),
    (&["ColorGradeGlobal"], "global grading"),
    (&["Crop", "HasCrop"], "the crop"),
    (&["Temperature", "Tint"], "a RAW's white balance"),
];

/// Before 2012 the light had other sliders. Newer files often still carry them, unused.
const BEFORE_2012: [&str; 12] = [
    "Exposure",
    "Contrast",
    "Brightness",
    "Shadows",
    "FillLight",
    "HighlightRecovery",
    "Clarity",
    "Defringe",
    "ToneCurve",
    "ToneCurveRed",
    "ToneCurveGreen",
    "ToneCurveBlue",
];

pub fn names(settings: &Settings, used: &HashSet<String>) -> Vec<String> {
    let is_since_2012 = settings.0.iter().any(|setting| setting.name.contains("2012"));
    let acts = |DevelopSetting { name, texts }: &&DevelopSetting| {
        let is_neutral = |text: &String| {
            text.parse() == Ok(0.0) || text.eq_ignore_ascii_case("false") || NEUTRAL.contains(&(name, text))
        };
        let is_unused = is_since_2012 && BEFORE_2012.contains(&name.as_str());
        !used.contains(name)
            && !is_unused
            && !WITHOUT_EFFECT.iter().any(|start| name.starts_with(start))
            && !texts.iter().all(is_neutral)
    };
    settings.0.iter().filter(acts).map(|setting| in_words(&setting.name)).collect()
}

fn in_words(name: &str) -> String {
    if BEFORE_2012.contains(&name) {
        return "the light of a process from before 2012".to_owned();
    }
    if let Some((_, words)) = WORDS.iter().find(|(starts, _)| starts.iter().any(|start| name.starts_with(start))) {
        return (*words).to_owned();
    }
    let spaced =
        name.chars().flat_map(|letter| letter.is_uppercase().then_some(' ').into_iter().chain(letter.to_lowercase()));
    spaced.collect::<String>().trim().to_owned()
}
