use super::{mean_difference, scene};
use crate::analysis::{Matched, Reference, match_to};
use crate::pipeline::{Edit, Engine, Watch};
use crate::testing::{Pixels, engine, export};

fn matched(engine: &mut Engine, photo: &Edit, reference: &Pixels) -> (Matched, Pixels) {
    let reference = Reference::new(engine, &reference.edit(&[]), &Watch::NONE).unwrap();
    let matched = match_to(engine, photo, &reference, &Watch::NONE).unwrap();
    let result = export(engine, &Edit { recipe: matched.recipe.clone(), ..photo.clone() });
    (matched, result)
}

#[test]
fn a_cropped_copy_gives_its_few_sliders_back() {
    let (engine, photo) = (&mut engine(), scene(96, 64, 3));
    let edited = export(
        engine,
        &photo.edit(&["white-balance:temperature=7500", "exposure:ev=-0.6", "saturation:saturation=30"]),
    );
    let cropped = Pixels::from_fn(60, 44, |x, y| edited.at(x + 30, y + 4));
    let (matched, result) = matched(engine, &photo.edit(&["exposure:ev=2", "tone:contrast=40"]), &cropped);
    let recipe = &matched.recipe;
    assert!(mean_difference(&result, &edited) < 0.5 && matched.difference.is_some(), "{recipe:?}");
    let titles: Vec<&str> = recipe.steps.iter().map(|step| step.title()).collect();
    assert_eq!(titles, ["White balance", "Exposure", "Saturation"], "{recipe:?}");
    assert!((recipe.steps[1].values().unwrap().number("ev") + 0.6).abs() < 0.03, "{recipe:?}");
}

#[test]
fn a_photo_that_matches_already_gets_no_steps() {
    let photo = scene(48, 32, 3);
    assert_eq!(matched(&mut engine(), &photo.edit(&[]), &photo).0.recipe.steps, []);
}

#[test]
fn another_scene_evens_out_exposure_and_white_balance() {
    let (engine, wanted) = (&mut engine(), scene(60, 40, 4));
    let photo = export(engine, &wanted.edit(&["white-balance:temperature=5200", "exposure:ev=-1"]));
    // The same tones and colours, in other places.
    let reference = Pixels::from_fn(60, 40, |x, y| wanted.at(59 - x, 39 - y));
    let (matched, result) = matched(engine, &photo.edit(&[]), &reference);
    assert!(matched.difference.is_none());
    assert!(mean_difference(&result, &wanted) < mean_difference(&photo, &wanted) / 5.0, "{:?}", matched.recipe);
}
