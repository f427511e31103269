//! A stored recipe with every filter and kind of mask still gives the pictures that it gave when it was released.

use super::*;
use crate::recipe::Recipe;
use crate::testing::{Pixels, engine, export};

/// The picture is a column of these: the source, each step alone, and the whole stack.
const TILE: Size = Size::new(40, 28);

#[test]
fn every_step_of_version_1_opens_whole_and_looks_as_it_did() {
    let (stored, folder) = (include_bytes!("../../../tests/fixtures/every-step-v1.json"), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("warm.cube"), include_bytes!("../../../tests/fixtures/warm.cube")).unwrap();
    let recipe = Recipe::from_json(stored, folder.path()).unwrap();
    recipe.check_known().unwrap();
    let json = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).unwrap();
    assert_eq!(json(&recipe.to_json(folder.path())), json(stored));

    let sheet =
        image::load_from_memory(include_bytes!("../../../tests/fixtures/every-step-v1.png")).unwrap().into_rgba32f();
    let tile = |index: i32| {
        Pixels::from_fn(TILE.width, TILE.height, |x, y| sheet.get_pixel(x as u32, (index * TILE.height + y) as u32).0)
    };
    let (picture, engine) = (tile(0).picture(), &mut engine());
    engine.fusion = false;
    let alone = recipe.steps.iter().map(|step| Recipe::new(vec![step.clone()]));
    for (index, recipe) in (1..).zip(alone.chain([recipe.clone()])) {
        let result = export(engine, &Edit { picture: picture.clone(), recipe: recipe.clone() });
        let result = tile(index).map(|x, y, _| result.at(x, y).map(|value| value.clamp(0.0, 1.0)));
        // In the whole stack, another device's last bits may tip a threshold, such as Canny's.
        let levels = if recipe.steps.len() == 1 { 0.6 } else { 12.0 };
        result.assert_close(&tile(index), levels / 255.0, &recipe.steps[0]);
    }
}
