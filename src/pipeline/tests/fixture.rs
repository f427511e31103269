//! A stored recipe with every filter and kind of mask still gives the pictures that it gave when it was released.

use super::*;
use crate::document::Resources;
use crate::filters::Registry;
use crate::recipe::{Recipe, RecipeFile, Scope};
use crate::testing::{Pixels, engine, export};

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
    // The migration names shared masks, and changes nothing else.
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
        // In the whole stack, another device's last bits may tip a threshold, such as Canny's.
        let levels = if recipe.steps.len() == 1 { 0.6 } else { 12.0 };
        result.assert_close(&tile(index), levels / 255.0, &recipe.steps[0]);
    }
}
