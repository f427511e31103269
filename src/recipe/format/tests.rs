use std::sync::Arc;

use super::*;
use crate::filters;
use crate::recipe::{HistoryState, Sidecar};
use crate::testing::{drop_added_params, part, random_step, recipe};

fn read_in(folder: &str, bytes: &[u8]) -> Result<Sidecar, FormatError> {
    let scope = Scope { folder: Path::new(folder), registry: &Registry::default() };
    Sidecar::read(RecipeFile::parse(bytes)?.into_fields(false), scope)
}

fn read(text: &str) -> Result<Sidecar, FormatError> {
    read_in("/photos", text.as_bytes())
}

fn saved_and_read(recipe: &Recipe) -> Recipe {
    read_in("", &recipe.to_json(Path::new(""))).unwrap().main.recipe.unwrap()
}

fn rewritten(sidecar: &Sidecar) -> Json {
    serde_json::from_slice(&sidecar.to_json(Path::new("/photos"))).unwrap()
}

#[test]
fn every_filters_recipe_round_trips() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..50 {
        let recipe = Recipe::new(filters::all().into_iter().map(|filter| random_step(filter, &mut random)).collect());
        assert_eq!(saved_and_read(&recipe), recipe);
    }
}

#[test]
fn a_shared_mask_is_still_shared_after_saving_and_an_equal_one_is_not() {
    let mut recipe = recipe(&["exposure:blend=screen", "blur", "clarity"]);
    let parts = ["!linear", "-brush:strokes=0.1 0 1 0 0.5 0.25", "&color", "radial", "luminance"];
    recipe.change_mask(0, |mask| {
        mask.parts = parts.map(part).into();
        mask.invert = true;
    });
    recipe.steps[1].mask = recipe.steps[0].duplicate().mask;
    recipe.steps[2].mask = recipe.steps[0].mask.clone();
    let mut stored = saved_and_read(&recipe);
    assert_eq!(stored, recipe);
    stored.change_mask(2, |mask| mask.parts.clear());
    assert_eq!(stored.steps.iter().map(|step| step.mask.is_some()).collect::<Vec<_>>(), [false, true, false]);
}

#[test]
fn two_adjustments_share_their_parts_but_not_their_invert() {
    let step = |name| {
        format!(r#"{{"filter": "blur", "mask": {{"name": "{name}", "shared": 1, "parts": [{{"kind": "radial"}}]}}}}"#)
    };
    let text = format!(r#"{{"version": 2, "steps": [{}]}}"#, ["Subject", "Subject", "Rest"].map(step).join(","));
    let mut recipe = read(&text).unwrap().main.recipe.unwrap();
    recipe.change_mask(1, |mask| {
        mask.invert = true;
        mask.parts.push(part("linear"));
    });
    let masks = saved_and_read(&recipe).steps.into_iter().map(|step| step.mask.unwrap());
    assert_eq!(
        masks.map(|mask| (mask.invert, mask.parts.len())).collect::<Vec<_>>(),
        [(true, 2), (true, 2), (false, 2)]
    );
}

#[test]
fn the_version_1_fixture_opens_whole_in_any_form_of_unicode() {
    let text = include_str!("../../../tests/fixtures/recipe-v1.json");
    let sidecar = read(text).unwrap();
    sidecar.main.recipe.as_ref().unwrap().check_exportable().unwrap();
    let mut expected: Json = text.parse().unwrap();
    expected["version"] = 2.into();
    let mut written = rewritten(&sidecar);
    drop_added_params(&mut written, &expected);
    assert_eq!(written, expected);

    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let little_endian = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big_endian = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [little_endian, big_endian, windows.into_bytes()] {
        assert_eq!(read_in("/photos", &bytes).unwrap(), sidecar);
    }
}

#[test]
fn marks_copies_answers_snapshots_and_unknown_keys_survive_a_rewrite() {
    let stored = serde_json::json!({
        "version": 2,
        "photo": {"width": 6, "height": 4},
        "stars": 0,
        "rejected": true,
        "edited": false,
        "label": "red",
        "steps": [],
        "snapshots": [{"version": 2, "name": "A", "by": "me", "steps": []}, {"version": 7, "name": "B", "layers": "00ff"}],
        "copies": [{"version": 2, "copy": 1, "name": "Square", "stars": 5, "steps": []}],
        "answers": {"00ff": "eJw="},
    });
    let sidecar = read(&stored.to_string()).unwrap();
    assert_eq!(rewritten(&sidecar), stored);
    assert!(sidecar.main.recipe.is_none() && sidecar.copies[0].recipe.is_some());
    assert!(sidecar.main.snapshots[1].recipe.as_ref().unwrap_err().contains("newer"));
}

#[test]
fn marks_in_quotes_count_in_either_format() {
    for version in [1, 2] {
        let text = format!(r#"{{"version": {version}, "stars": "5", "rejected": "True", "steps": []}}"#);
        let tags = read(&text).unwrap().main.tags;
        assert_eq!((tags.stars, tags.rejected), (Some(5), true));
    }
}

#[test]
fn a_history_keeps_its_newest_states_and_each_step_once() {
    let state = |left| HistoryState {
        label: format!("Crop {left}"),
        recipe: Arc::new(recipe(&["blur", &format!("crop:left={left}")])),
    };
    let mut sidecar = Sidecar::default();
    sidecar.main.history = (0..80).map(state).collect();
    let stored = rewritten(&sidecar);
    assert_eq!(stored["history"]["steps"].as_array().unwrap().len(), 1 + history::MOST_STATES);
    assert_eq!(read(&stored.to_string()).unwrap().main.history, sidecar.main.history[80 - history::MOST_STATES..]);
}

#[test]
fn what_a_later_version_added_is_kept_and_stops_an_export() {
    for step in [
        r#"{"filter": "teleport", "enabled": true, "params": {"far": [1, 2]}}"#,
        r#"{"filter": "blur", "enabled": true, "params": {"bokeh": 1}}"#,
        r#"{"filter": "blur", "enabled": true, "params": {"space": "oklab"}}"#,
        r#"{"filter": "blur", "enabled": true, "mask": {"kind": "radial"}}"#,
        r#"{"filter": "blur", "enabled": true, "mask": {"parts": [{"kind": "depth"}]}}"#,
        r#"{"filter": "blur", "enabled": true, "mask": {"parts": [{"kind": "radial", "combine": "xor"}]}}"#,
        r#"{"filter": "blur", "enabled": true, "blend": "dissolve"}"#,
    ] {
        let text = format!(r#"{{"version": 2, "stars": 4, "steps": [{step}]}}"#);
        let sidecar = read(&text).unwrap();
        assert_eq!(rewritten(&sidecar), text.parse::<Json>().unwrap());
        let mut recipe = sidecar.main.recipe.unwrap();
        assert!(recipe.check_exportable().unwrap_err().starts_with("step 1: "));
        recipe.steps[0].enabled = false;
        recipe.check_exportable().unwrap();
    }
}

#[test]
fn a_gradient_that_is_given_in_pixels_opens_but_stops_an_export() {
    let step = r#"{"filter": "blur", "mask": {"parts": [{"kind": "radial", "params": {"x": 64, "y": 48}}]}}"#;
    let recipe = read(&format!(r#"{{"version": 2, "steps": [{step}]}}"#)).unwrap().main.recipe.unwrap();
    assert!(recipe.check_exportable().unwrap_err().contains("x=64, which looks like pixels"));
}

#[test]
fn a_bad_recipe_is_refused_with_the_cause() {
    let with_step = |step: &str| format!(r#"{{"version": 1, "steps": [{step}]}}"#);
    for (text, expected) in [
        (String::new(), "not valid JSON"),
        ("[]".into(), "not a recipe"),
        (r#"{"version": 3, "steps": []}"#.into(), "newer Darkslide"),
        (r#"{"version": 1.0}"#.into(), "no \"steps\""),
        (r#"{"version": "1", "steps": []}"#.into(), "must be the number 2"),
        (r#"{"version": 2, "stars": 6, "steps": []}"#.into(), "\"stars\" must be a whole number from 0 to 5, not 6"),
        (r#"{"version": 2, "rejected": "no", "steps": []}"#.into(), "\"rejected\" must be true or false"),
        (with_step("7"), "step 1: it is not a JSON object"),
        (with_step(r#"{"filter": "blur", "opacity": "n/a"}"#), "opacity must be a number"),
        (with_step(r#"{"filter": "blur", "opacity": null}"#), "opacity is null"),
        (with_step(r#"{"filter": "blur", "params": {"sigma": 1, "sigma": 2}}"#), "\"sigma\" is given twice"),
        (with_step(r#"{"filter": "blur", "params": {"sigma": -2}}"#), "step 1: blur: sigma must"),
        (with_step(r#"{"filter": "blur", "params": {"sigma": null}}"#), "not null"),
        (with_step(r#"{"filter": "curves", "params": {"red": [[1, 1], [0, 0]]}}"#), "x rising"),
        (with_step(r#"{"filter": "blur", "mask": {"parts": []}}"#), "no parts"),
        (
            with_step(r#"{"filter": "blur", "mask": {"parts": [{"kind": "brush", "params": {"strokes": [[1]]}}]}}"#),
            "its brush mask: strokes must",
        ),
    ] {
        let problem = read(&text).unwrap_err().to_string();
        assert!(problem.contains(expected), "{text}: {problem}");
    }
}

#[test]
fn a_second_image_moves_with_its_folder() {
    let stored = recipe(&["shuffle:second=/photos/parts/b.png"]).to_json(Path::new("/photos"));
    let moved = read_in("/moved", &stored).unwrap().main.recipe.unwrap();
    assert_eq!(Path::new(&moved.steps[0].files()[0].path), Path::new("/moved/parts/b.png"));
}
