//! From format 1 to format 2.

use std::sync::LazyLock;

use serde_json::{Value as Json, json};

use crate::recipe::Fields;

/// What each filter and kind of mask took for a value that was left out. These never change, whatever today's are.
static DEFAULTS: LazyLock<Json> =
    LazyLock::new(|| serde_json::from_str(include_str!("format_1_defaults.json")).expect("the tests read this file"));

/// The steps of each built-in preset, as format 1 stored them.
static PRESETS: LazyLock<Fields> =
    LazyLock::new(|| serde_json::from_str(include_str!("format_1_presets.json")).expect("the tests read this file"));

/// Top-level keys that meant nothing in format 1, so that a user's own may be among them.
const NEW_KEYS: [&str; 5] = ["photo", "edited", "history", "copies", "answers"];

pub fn to_format_2(file: &mut Fields, is_raw: bool) {
    for key in NEW_KEYS {
        set_aside(file, key);
    }
    settle_marks(file);
    migrate_recipe(file, is_raw);
    let Some(Json::Array(snapshots)) = file.get_mut("snapshots") else { return set_aside(file, "snapshots") };
    let junk: Vec<Json> = snapshots.extract_if(.., |snapshot| !snapshot.is_object()).collect();
    let is_format_1 = |snapshot: &&mut Json| snapshot["version"].as_f64() == Some(1.0);
    for snapshot in snapshots.iter_mut().filter(is_format_1).filter_map(Json::as_object_mut) {
        migrate_recipe(snapshot, is_raw);
    }
    if !junk.is_empty() {
        keep_unknown(file, "snapshots", junk.into());
    }
}

/// Keeps a value that format 2 would misread or refuse, under a key that it does not know.
fn set_aside(file: &mut Fields, key: &str) {
    if let Some(value) = file.shift_remove(key) {
        keep_unknown(file, key, value);
    }
}

fn keep_unknown(file: &mut Fields, key: &str, value: Json) {
    let mut new_key = format!("{key}_v1");
    while file.contains_key(&new_key) {
        new_key.push('_');
    }
    file.insert(new_key, value);
}

/// Format 1 refused no mark. It cut a number of stars to a whole one from 0 to 5, and passed over anything else.
fn settle_marks(file: &mut Fields) {
    let number = |json: &Json| json.as_f64().or_else(|| json.as_str()?.trim().parse().ok());
    match file.get("stars").and_then(number) {
        Some(stars) => file["stars"] = (stars as u8).min(5).into(),
        None => set_aside(file, "stars"),
    }
    let flag = |json: &Json| json.as_bool().or_else(|| json.as_str()?.trim().to_lowercase().parse().ok());
    match file.get("rejected").and_then(flag) {
        Some(rejected) => file["rejected"] = rejected.into(),
        None if file.get("rejected").is_some_and(|json| *json == 1) => file["rejected"] = true.into(),
        None => set_aside(file, "rejected"),
    }
}

fn migrate_recipe(recipe: &mut Fields, is_raw: bool) {
    recipe.insert("version".to_owned(), 2.into());
    let Some(Json::Array(steps)) = recipe.get_mut("steps") else { return };
    // Without such a step, a RAW was developed with the defaults.
    let develops = |step: &Json| step["filter"] == "raw" && step["source"].is_null() && step["enabled"] != false;
    if is_raw && !steps.iter().any(develops) {
        steps.insert(0, json!({"filter": "raw"}));
    }
    name_shared_masks(steps);
    mark_preset_steps(steps);
    for step in steps.iter_mut().filter_map(Json::as_object_mut) {
        write_out_defaults(step);
    }
    super::development::migrate(steps);
    super::gamut::migrate(steps);
    super::light::migrate_steps(steps);
}

fn write_out_defaults(step: &mut Fields) {
    // These meant the default. A null opacity stays to be refused, as it could mean none or all.
    step.retain(|key, value| !(value.is_null() && ["enabled", "channels", "blend"].contains(&key.as_str())));
    // A user's kernel may have a built-in filter's name.
    if step.get("source").is_none_or(Json::is_null) {
        fill_params(step, "filter", &DEFAULTS["filters"]);
    }
    let parts = step.get_mut("mask").and_then(|mask| mask.get_mut("parts")).and_then(Json::as_array_mut);
    for part in parts.into_iter().flatten().filter_map(Json::as_object_mut) {
        fill_params(part, "kind", &DEFAULTS["masks"]);
    }
}

/// `table` has the defaults for each name that the field `name_key` may hold.
fn fill_params(owner: &mut Fields, name_key: &str, table: &Json) {
    let name = owner.get(name_key).and_then(Json::as_str);
    let Some(defaults) = name.and_then(|name| table[name].as_object()) else { return };
    if let Json::Object(params) = owner.entry("params").or_insert_with(|| json!({})) {
        for (key, default) in defaults {
            params.entry(key).or_insert_with(|| default.clone());
        }
    }
}

/// Format 1 told a built-in preset's steps by their values, so that the next preset could take them away.
fn mark_preset_steps(steps: &mut [Json]) {
    for (name, preset) in PRESETS.iter() {
        let own = preset.as_array().into_iter().flatten();
        let found: Option<Vec<usize>> = own.map(|own| steps.iter().position(|step| step == own)).collect();
        for index in found.unwrap_or_default() {
            steps[index]["preset"] = name.as_str().into();
        }
    }
}

/// Turns shared masks into named adjustments. Format 1 evaluated a mask on each step's own input, so neighbours become
/// one adjustment only if their mask does not look at the pixels. Otherwise each is its own, and they share their parts.
fn name_shared_masks(steps: &mut [Json]) {
    let is_range = |part: &Json| part["kind"] == "luminance" || part["kind"] == "color";
    let mut count = 0;
    let mut previous = Json::Null;
    for step in steps {
        let mask = step["mask"].clone();
        if mask["shared"].is_number() && mask.get("name").is_none() {
            let has_range = mask["parts"].as_array().is_some_and(|parts| parts.iter().any(is_range));
            if mask != previous || has_range {
                count += 1;
            }
            step["mask"]["name"] = format!("Mask {count}").into();
        }
        previous = mask;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn migrated(file: Json, is_raw: bool) -> Json {
        let Json::Object(mut fields) = file else { panic!("{file} is not an object") };
        to_format_2(&mut fields, is_raw);
        fields.into()
    }

    #[test]
    fn values_that_were_left_out_are_written_as_the_release_had_them() {
        let steps = json!([
            {"filter": "blur", "params": {"sigma": 9}, "mask": {"parts": [{"kind": "luminance"}]}},
            {"filter": "blur", "source": "0"},
        ]);
        let steps = &migrated(json!({"version": 1, "steps": steps}), false)["steps"];
        assert_eq!(steps[0]["params"], json!({"sigma": 9, "radius": 0.0, "space": "linear"}));
        assert_eq!(steps[0]["mask"]["parts"][0]["params"], json!({"low": 60.0, "high": 100.0, "feather": 20.0}));
        assert_eq!(steps[1], json!({"filter": "blur", "source": "0"}));
    }

    #[test]
    fn a_raws_unsaid_development_is_written_out_in_its_snapshots_too() {
        let development = json!({"filter": "raw", "params": {
            "warmth": 0.0, "tint": 0.0, "highlights": "reconstruct",
            "colors": "daylight", "sharpen": 0.0, "color-noise": 0.0, "hot-pixels": "keep",
        }});
        let file = json!({"version": 1, "steps": [], "snapshots": [{"version": 1, "steps": []}, {"version": 9}]});
        let expected = json!({
            "version": 2,
            "steps": [development],
            "snapshots": [{"version": 2, "steps": [development]}, {"version": 9}],
        });
        assert_eq!(migrated(file.clone(), true), expected);
        assert_eq!(migrated(file, false)["steps"], json!([]));
        assert_eq!(migrated(json!({"steps": [{"filter": "raw"}]}), true)["steps"], json!([development]));
    }

    #[test]
    fn neighbours_become_one_adjustment_unless_their_mask_is_a_range() {
        let step =
            |number: u8, kind: &str| json!({"filter": "blur", "mask": {"shared": number, "parts": [{"kind": kind}]}});
        let plain = json!({"filter": "blur"});
        let steps =
            [step(1, "radial"), step(1, "radial"), plain, step(1, "radial"), step(5, "color"), step(5, "color")];
        let file = migrated(json!({"steps": steps}), false);
        let names: Vec<&Json> = file["steps"].as_array().unwrap().iter().map(|step| &step["mask"]["name"]).collect();
        assert_eq!(json!(names), json!(["Mask 1", "Mask 1", null, "Mask 2", "Mask 3", "Mask 4"]));
    }

    #[test]
    fn a_built_in_presets_steps_are_marked_only_where_all_are_there() {
        let silver = PRESETS["Silver"].as_array().unwrap();
        let marked = |steps: &[Json]| {
            let file = migrated(json!({"steps": steps}), false);
            file["steps"].as_array().unwrap().iter().filter(|step| step["preset"] == "Silver").count()
        };
        assert_eq!([marked(silver), marked(&silver[1..])], [silver.len(), 0]);
    }

    #[test]
    fn nulls_that_meant_a_default_go_and_junk_among_the_snapshots_hides_none() {
        let step = json!({"filter": "equalize", "blend": null, "enabled": null});
        let file = migrated(json!({"steps": [step], "snapshots": [7, {"version": 1, "steps": []}]}), false);
        assert_eq!(file["steps"], json!([{"filter": "equalize", "params": {}}]));
        assert_eq!([&file["snapshots"], &file["snapshots_v1"]], [&json!([{"version": 2, "steps": []}]), &json!([7])]);
    }

    #[test]
    fn keys_that_format_2_would_misread_or_refuse_come_through() {
        let file = json!({"photo": "mine", "photo_v1": 1, "stars": 7, "rejected": "maybe", "snapshots": 3, "steps": 7});
        let expected = json!({
            "version": 2, "photo_v1_": "mine", "photo_v1": 1, "stars": 5, "rejected_v1": "maybe", "snapshots_v1": 3, "steps": 7,
        });
        assert_eq!(migrated(file, true), expected);
    }
}
