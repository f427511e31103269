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
fn texture_is_found_in_the_fine_detail() {
    let mut random = fastrand::Rng::with_seed(5);
    let specks: Vec<f32> = (0..32 * 22).map(|_| 0.92 + 0.16 * random.f32()).collect();
    let photo = scene(96, 64, 3).map(|x, y, [r, g, b, alpha]| {
        let speck = specks[(y / 3 * 32 + x / 3) as usize];
        [r * speck, g * speck, b * speck, alpha]
    });
    let engine = &mut engine();
    let edited = export(engine, &photo.edit(&["exposure:ev=-0.4", "texture:amount=60"]));
    let (matched, result) = matched(engine, &photo.edit(&["texture:amount=-80"]), &edited);
    assert!(mean_difference(&result, &edited) < 0.3, "{:?}", matched.recipe);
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

#[test]
fn a_vivid_warm_scene_never_makes_a_dull_photo_cooler() {
    let tinted = |seed, [red, green, blue]: [f32; 3]| {
        scene(60, 40, seed).map(|_, _, [_, grey, _, alpha]| [red * grey, green * grey, blue * grey, alpha])
    };
    let photo = tinted(4, [0.97, 1.0, 1.03]);
    let (matched, result) = matched(&mut engine(), &photo.edit(&[]), &tinted(6, [1.1, 0.6, 0.05]));
    let warmth =
        |image: &Pixels| image.values.iter().map(|[r, _, b, _]| r - b).sum::<f32>() / image.values.len() as f32;
    assert!(matched.difference.is_none() && warmth(&result) > warmth(&photo) - 0.03, "{:?}", matched.recipe);
}
