//! Carries format 1's `tone` and `dehaze` steps over to the methods that replaced theirs.
//!
//! The sliders keep their values, and the step's further controls come as near to the old picture as they can. Other
//! slider values would not do: on a bright photo, a dark RAW or in haze they miss it by a mean CIEDE2000 of 5 or more.
//! Nor would an added `curves` step, which cannot share the step's blend mode.

use serde_json::Value as Json;

/// The steps must have their defaults written out.
pub fn migrate_steps(steps: &mut [Json]) {
    let mut is_before_a_look = false;
    // A user's kernel may have a built-in filter's name.
    for step in steps.iter_mut().rev().filter(|step| step["source"].is_null()) {
        match step["filter"].as_str() {
            Some("look" | "tone-map") => is_before_a_look = true,
            Some("tone") => migrate_tone(&mut step["params"], is_before_a_look),
            Some("dehaze") => migrate_dehaze(&mut step["params"]),
            _ => {}
        }
    }
}

/// Format 1 moved white with the highlights, hardly moved the deepest shadows, and knew nothing of a later look or tone
/// mapper.
fn migrate_tone(params: &mut Json, is_before_a_look: bool) {
    let [uses_highlights, uses_shadows] =
        ["highlights", "shadows"].map(|key| params[key].as_f64().is_some_and(|value| value != 0.0));
    if uses_highlights {
        params["keep-white"] = 0.0.into();
    }
    if uses_shadows {
        params["spare-blacks"] = 100.0.into();
    }
    if is_before_a_look && (uses_highlights || uses_shadows) {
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
    fn a_tone_step_goes_by_its_own_tones_only_where_a_later_step_would_change_them() {
        let tone = json!({"filter": "tone", "params": {"shadows": 50.0}});
        for later in ["look", "tone-map"] {
            let mut steps = [tone.clone(), json!({"filter": later}), tone.clone()];
            migrate_steps(&mut steps);
            assert_eq!(steps[0]["params"], json!({"shadows": 50.0, "spare-blacks": 100.0, "tones": "own"}));
            assert_eq!(steps[2]["params"], json!({"shadows": 50.0, "spare-blacks": 100.0}));
        }
    }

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
