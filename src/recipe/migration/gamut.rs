//! Format 1's saturation, mixer and grading let colours leave the gamut, and files then clipped them.
//!
//! In a vivid photo no setting that keeps hue comes near that picture, so such a step is marked `unlimited`.

use serde_json::Value as Json;

pub fn migrate(steps: &mut [Json]) {
    for step in steps {
        if step["source"].is_null() && may_leave_gamut(step) {
            step["params"]["gamut"] = "unlimited".into();
        }
    }
}

/// False for a step that only makes colours duller, which the gamut does not hold back.
fn may_leave_gamut(step: &Json) -> bool {
    let Some(params) = step["params"].as_object() else { return false };
    params.iter().any(|(name, value)| {
        let Some(value) = value.as_f64() else { return false };
        match step["filter"].as_str() {
            Some("saturation") => value > 0.0,
            Some("mixer") if name.ends_with("-chroma") => value > 0.0,
            Some("mixer") => value != 0.0,
            Some("grading") => value != 0.0 && (name.ends_with("-amount") || name.ends_with("-lightness")),
            _ => false,
        }
    })
}
