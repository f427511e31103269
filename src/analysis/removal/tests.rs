//! Things are put into made pictures and removed again, so what should be there is known.

use fastrand::Rng;

use crate::filters::Value;
use crate::pipeline::Edit;
use crate::testing::{Pixels, answered, engine, engines, export, masked, try_answered};

const THING: [f32; 4] = [1.0, 0.0, 1.0, 1.0];
/// 24 pixels round the middle of a picture that is 200 by 160.
const HOLE: &str = "brush:strokes=0.12 0 1 0 0.5 0.5";

fn scene(color: impl Fn(f32, f32) -> f32, noise: f32) -> Pixels {
    let mut random = Rng::with_seed(1);
    Pixels::from_fn(200, 160, |x, y| {
        let value = color(x as f32, y as f32) + noise * (random.f32() - 0.5);
        [value, value, 0.9 * value, 1.0]
    })
}

fn with_thing(clean: &Pixels, [cx, cy]: [i32; 2]) -> Pixels {
    clean.map(|x, y, pixel| if (x - cx).pow(2) + (y - cy).pow(2) < 400 { THING } else { pixel })
}

fn removal(photo: &Pixels, step: &str, hole: &str) -> Edit {
    answered(masked(photo.edit(&[step]), 0, &[hole])).0
}

fn middle() -> impl Iterator<Item = (i32, i32)> {
    (80..120)
        .flat_map(|x| (60..100).map(move |y| (x, y)))
        .filter(|(x, y): &(i32, i32)| (x - 100).pow(2) + (y - 80).pow(2) < 400)
}

#[test]
fn an_edge_is_carried_through_the_hole_with_the_noise_of_both_sides() {
    for slope in [0.0, 0.5, -1.7] {
        let side = |x: f32, y: f32| (y - 80.0 - slope * (x - 100.0)) / f32::hypot(1.0, slope);
        let plain = scene(|x, y| if side(x, y) < 0.0 { 0.75 } else { 0.3 }, 0.0);
        let photo = with_thing(&scene(|x, y| if side(x, y) < 0.0 { 0.75 } else { 0.3 }, 0.08), [100, 80]);
        let got = export(&mut engine(), &removal(&photo, "remove", HOLE));
        for sign in [-1.0, 1.0] {
            let own = middle().filter(|&(x, y)| sign * side(x as f32, y as f32) > 2.5);
            let errors: Vec<f32> = own.map(|(x, y)| got.at(x, y)[1] - plain.at(x, y)[1]).collect();
            let deviation = (errors.iter().map(|error| error * error).sum::<f32>() / errors.len() as f32).sqrt();
            assert!((deviation / (0.08 / 12f32.sqrt()) - 1.0).abs() < 0.2, "slope {slope}: {deviation}");
        }
        assert!((0..160).all(|y| got.at(70, y) == photo.at(70, y)));
    }
}

#[test]
fn a_sky_that_darkens_to_the_corners_is_filled_without_seams_at_the_frame_too() {
    let sky = scene(|x, y| 0.8 - 0.2 * (x - 80.0).hypot(y - 60.0).powi(2) / 24_000.0, 0.0);
    for (centre, hole) in
        [([100, 80], HOLE), ([200, 160], "brush:strokes=0.12 0 1 0 1 1"), ([100, 0], "brush:strokes=0.12 0 1 0 0.5 0")]
    {
        let edit = removal(&with_thing(&sky, centre), "remove", hole);
        for engine in &mut engines() {
            let got = export(engine, &edit);
            let error = |x: i32, y: i32| got.at(x, y)[1] - sky.at(x, y)[1];
            let pixels = || (0..200).flat_map(|x| (0..160).map(move |y| (x, y)));
            let seam =
                pixels().map(|(x, y)| (error(x, y) - error(x + 1, y)).abs().max((error(x, y) - error(x, y + 1)).abs()));
            let [seam, worst] =
                [seam.fold(0.0, f32::max), pixels().map(|(x, y)| error(x, y).abs()).fold(0.0, f32::max)];
            assert!(seam < 1.0 / 255.0 && worst < 8.0 / 255.0, "{centre:?}: {seam} {worst}");
        }
    }
}

#[test]
fn a_seed_always_gives_the_same_patches_and_another_gives_others() {
    let photo = Pixels::photo(200, 160, 1);
    let patches =
        |step| removal(&photo, step, HOLE).recipe.steps[0].values().unwrap().answer("patches").unwrap().clone();
    assert_eq!(patches("remove"), patches("remove"));
    assert_ne!(patches("remove"), patches("remove:seed=1"));
}

#[test]
fn a_chosen_source_gives_its_texture() {
    let photo = scene(|x, y| if x < 60.0 { 0.5 + 0.1 * (y * 1.5).sin() } else { 0.5 }, 0.0);
    let stripes = |step| {
        let got = export(&mut engine(), &removal(&photo, step, HOLE));
        (70..90).map(|y| (got.at(100, y)[1] - 0.5).abs()).sum::<f32>() / 20.0
    };
    assert!(stripes("remove") < 0.001 && stripes("remove:source=0.1 0.5") > 0.03);
}

#[test]
fn a_later_removal_sees_an_earlier_one_and_steps_before_them_stay_live() {
    let clean = scene(|_, _| 0.4, 0.0);
    let photo = with_thing(&with_thing(&clean, [100, 80]), [160, 80]);
    let edit = masked(
        masked(photo.edit(&["levels", "remove", "remove"]), 1, &[HOLE]),
        2,
        &["brush:strokes=0.12 0 1 0 0.8 0.5"],
    );
    let (mut edit, _) = answered(edit);
    edit.recipe.steps[0].set("output-white", Value::Number(0.5)).unwrap();
    assert_eq!(answered(edit.clone()).0.recipe, edit.recipe);
    export(&mut engine(), &edit).assert_close(&scene(|_, _| 0.2, 0.0), 0.002, "both");

    // The second may have copied from where the first thing is back now.
    edit.recipe.steps[1].enabled = false;
    assert_ne!(answered(edit.clone()).0.recipe, edit.recipe);
}

#[test]
fn a_mask_over_everything_gets_a_message() {
    let edit = masked(Pixels::photo(40, 30, 1).edit(&["remove"]), 0, &["brush:strokes=1 0 1 0 0.5 0.5"]);
    assert!(try_answered(edit).is_err_and(|problem| problem.contains("too little of the photo")));
}
