//! Carries format 1's `tone` and `dehaze` steps over to the methods that replaced theirs.
//!
//! The sliders keep their values. What the new methods add to them, such as holding white in place, is turned down, so
//! that the picture stays near to the old one on any photo, under any mask, opacity or blend mode.

use serde_json::Value as Json;

/// The steps must have their defaults written out.
pub fn migrate_steps(steps: &mut [Json]) {
    // A user's kernel may have a built-in filter's name.
    for step in steps.iter_mut().filter(|step| step["source"].is_null()) {
        if step["filter"] == "tone" {
            migrate_tone(&mut step["params"]);
        } else if step["filter"] == "dehaze" {
            migrate_dehaze(&mut step["params"]);
        }
    }
}

/// Format 1 moved white with the highlights, hardly moved the deepest shadows, and knew nothing of a later look.
fn migrate_tone(params: &mut Json) {
    let [uses_highlights, uses_shadows] =
        ["highlights", "shadows"].map(|key| params[key].as_f64().is_some_and(|value| value != 0.0));
    if uses_highlights {
        params["keep-white"] = 0.0.into();
    }
    if uses_shadows {
        params["spare-blacks"] = 100.0.into();
    }
    if uses_highlights || uses_shadows {
        params["tones"] = "own".into();
    }
}

/// Format 1 took all haze to be white, and gave no light back.
fn migrate_dehaze(params: &mut Json) {
    if params["amount"].as_f64().is_some_and(|amount| amount > 0.0) {
        params["adapt"] = 0.0.into();
        params["keep-brightness"] = 0.0.into();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn steps_whose_method_is_the_same_or_that_make_no_sense_stay() {
        let steps = [
            json!({"filter": "tone", "params": {"contrast": 30.0, "shadows": 0.0, "highlights": 0.0}}),
            json!({"filter": "tone", "params": "junk"}),
            json!({"filter": "tone", "source": "0", "params": {"shadows": 50.0}}),
            json!({"filter": "dehaze", "params": {"amount": -40.0}}),
            json!(7),
        ];
        let mut migrated = steps.clone();
        migrate_steps(&mut migrated);
        assert_eq!(migrated, steps);
    }
}
