//! Format 1's RAW development.
//!
//! It used the camera's matrix for daylight under any light, and had no sharpening, denoising or mending of pixels.

use serde_json::{Value as Json, json};

use crate::recipe::Fields;

/// The steps have their defaults of format 1 written out already.
pub fn migrate(steps: &mut [Json]) {
    for step in steps.iter_mut().filter(|step| step["filter"] == "raw" && step["source"].is_null()) {
        if let Some(params) = step.get_mut("params").and_then(Json::as_object_mut) {
            keep_as_it_was(params);
        }
    }
}

fn keep_as_it_was(params: &mut Fields) {
    let as_it_was = [
        ("colors", json!("daylight")),
        ("sharpen", json!(0.0)),
        ("color-noise", json!(0.0)),
        ("hot-pixels", json!("keep")),
    ];
    for (key, value) in as_it_was {
        params.entry(key).or_insert(value);
    }
}
