//! A stored recipe with every filter and kind of mask still gives the pictures that it gave when it was released.

use super::*;
use crate::document::Resources;
use crate::filters::detail::heal;
use crate::filters::{Registry, mask};
use crate::recipe::{Recipe, RecipeFile, Scope, Step};
use crate::testing::color_difference::mean_difference;
use crate::testing::{Pixels, drop_added_params, engine, export};

/// The picture is a column of these: the source, each step alone, and the whole stack.
const TILE: Size = Size::new(40, 28);

#[test]
fn every_step_of_version_1_opens_whole_and_looks_as_it_did() {
    let (stored, folder) = (include_bytes!("../../../tests/fixtures/every-step-v1.json"), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("warm.cube"), include_bytes!("../../../tests/fixtures/warm.cube")).unwrap();
    let scope = Scope { folder: folder.path(), registry: &Registry::default() };
    let recipe = Recipe::take_from(&mut RecipeFile::parse(stored).unwrap().into_fields(false), scope).unwrap();
    recipe.check_exportable().unwrap();
    let json = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).unwrap();
    let mut written = json(&recipe.to_json(folder.path()));
    // The migration adds parameters and names shared masks, and changes nothing else.
    drop_added_params(&mut written, &json(stored));
    for mask in written["steps"].as_array_mut().unwrap().iter_mut().filter_map(|step| step.get_mut("mask")) {
        mask.as_object_mut().unwrap().shift_remove("name");
    }
    assert_eq!(written["steps"], json(stored)["steps"]);

    let sheet =
        image::load_from_memory(include_bytes!("../../../tests/fixtures/every-step-v1.png")).unwrap().into_rgba32f();
    let tile = |index: i32| {
        Pixels::from_fn(TILE.width, TILE.height, |x, y| sheet.get_pixel(x as u32, (index * TILE.height + y) as u32).0)
    };
    let (picture, engine) = (tile(0).picture(), &mut engine());
    engine.fusion = false;
    // This picture was made when each warp resampled on its own. A step that changes no pixel parts them again.
    let mut stack = recipe.clone();
    let second_warp = stack.steps.iter().position(|step| step.title() == "Perspective").unwrap();
    stack.steps.insert(second_warp, "exposure:ev=0".parse().unwrap());
    let alone = recipe.steps.iter().map(|step| Recipe::new(vec![step.clone()]));
    for (index, recipe) in (1..).zip(alone.chain([stack])) {
        let result = export(engine, &Resources::default().edit(picture.clone(), recipe.clone()));
        let result = tile(index).map(|x, y, _| result.at(x, y).map(|value| value.clamp(0.0, 1.0)));
        if recipe.steps.iter().any(has_new_method) {
            let difference = mean_difference(&result, &tile(index));
            // Healing takes its colours from other pixels of the rim than it did. That is within a migration's limit.
            let limit = if recipe.steps.iter().any(|step| step.is(&heal::FILTER)) { 2.0 } else { 1.0 };
            assert!(difference < limit, "picture {index} is {difference:.2} CIEDE2000 off");
        } else {
            result.assert_close(&tile(index), 0.6 / 255.0, &recipe.steps[0]);
        }
    }
}

/// Whether the step's method, or its mask's, has been replaced since. Such a step only has to look alike.
fn has_new_method(step: &Step) -> bool {
    let has_color_range = step.mask.iter().flat_map(|mask| &mask.parts).any(|part| part.kind == &mask::COLOR);
    has_color_range
        || step
            .built_in()
            .is_some_and(|filter| ["denoise", "heal", "tone", "saturation", "resize"].contains(&filter.name))
}
