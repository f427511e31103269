use super::{mean_difference, scene};
use crate::analysis::camera_look::{CameraLook, WILDLY_UNLIKE, camera_look};
use crate::analysis::fitting::Lab;
use crate::filters::tone::look;
use crate::pipeline::{Engine, Watch};
use crate::recipe::{Recipe, Step};
use crate::testing::{Pixels, engine, export, to_encoded, to_linear};

/// What a sensor saw, with mid grey where a camera puts it.
fn developed() -> Pixels {
    scene(180, 120, 1).map(|_, _, [r, g, b, alpha]| [0.8 * r, 0.8 * g, 0.8 * b, alpha])
}

/// A camera's JPEG: more saturation, and Hill's S-curve on each channel. That is none of our formulas.
fn cameras_jpeg(developed: &Pixels) -> Pixels {
    developed.map(|_, _, [r, g, b, alpha]| {
        let light = [r, g, b].map(|value| to_linear(value.into()));
        let grey = light.iter().sum::<f64>() / 3.0;
        let [r, g, b] = light.map(|value| (grey + 1.15 * (value - grey)).max(0.0).powf(1.35));
        let [r, g, b] = [1.05 * r, g, b].map(|value| to_encoded(1.08 * value / (value + 0.11)) as f32);
        [r, g, b, alpha]
    })
}

fn fit(engine: &mut Engine, developed: &Pixels, preview: &Pixels) -> (CameraLook, Pixels) {
    let mut edit = developed.edit(&[]);
    let fitted = camera_look(engine, &edit, &preview.picture(), &Watch::NONE).unwrap().unwrap();
    edit.recipe = Recipe::new(vec![fitted.step.clone()]);
    (fitted, export(engine, &edit))
}

#[test]
fn the_look_follows_a_whole_a_cropped_and_a_letterboxed_preview() {
    let (engine, developed) = (&mut engine(), developed());
    let jpeg = cameras_jpeg(&developed);
    assert!(mean_difference(&export(engine, &developed.edit(&["look"])), &jpeg) > 5.0);
    let boxed = |x, y| if (20..140).contains(&y) { jpeg.at(x, y - 20) } else { [0.0, 0.0, 0.0, 1.0] };
    for (name, preview) in [
        ("whole", Pixels::from_fn(180, 120, |x, y| jpeg.at(x, y))),
        ("square", Pixels::from_fn(120, 120, |x, y| jpeg.at(x + 30, y))),
        ("off centre", Pixels::from_fn(110, 80, |x, y| jpeg.at(x + 60, y + 7))),
        ("letterboxed", Pixels::from_fn(180, 160, boxed)),
    ] {
        let (fitted, result) = fit(engine, &developed, &preview);
        let difference = mean_difference(&result, &jpeg);
        assert!(difference < 1.5 && fitted.difference < 1.5, "{name}: {difference} {:?}", fitted.step);
    }
}

#[test]
fn a_black_and_white_preview_gives_its_tones_and_takes_no_colour() {
    let (engine, developed) = (&mut engine(), developed());
    let jpeg = cameras_jpeg(&developed);
    for toning in [[1.0; 3], [1.0, 0.92, 0.8], [1.0, 0.75, 0.45]] {
        let preview = jpeg.map(|_, _, [r, g, b, alpha]| {
            let [r, g, b] = toning.map(|share| share * (0.2126 * r + 0.7152 * g + 0.0722 * b));
            [r, g, b, alpha]
        });
        let (fitted, result) = fit(engine, &developed, &preview);
        let values = fitted.step.values().unwrap();
        assert!(look::CASTS.iter().chain(&look::SATURATIONS).all(|key| values.number(key) == 0.0), "{values:?}");
        let lightness = |image: &Pixels| image.values.iter().map(|&pixel| Lab::of(pixel).lightness).sum::<f64>();
        assert!((lightness(&result) / lightness(&preview) - 1.0).abs() < 0.02, "{values:?}");
    }
}

#[test]
fn highlights_that_the_camera_clipped_keep_their_room() {
    let (engine, developed) = (&mut engine(), developed());
    let clipping = developed.map(|_, _, pixel| pixel.map(|value| (2.0 * value).min(1.0)));
    let (fitted, _) = fit(engine, &developed, &clipping);
    let mut ramp = Pixels::from_fn(6, 1, |x, _| [0.5 + 0.1 * x as f32; 4]).edit(&[]);
    ramp.recipe = Recipe::new(vec![fitted.step]);
    let shown = export(engine, &ramp).values;
    assert!(shown.is_sorted_by(|a, b| a[1] < b[1]) && shown[5][1] < 1.0, "{shown:?}");
}

#[test]
fn a_preview_of_something_else_is_reported_and_not_followed() {
    let (fitted, _) = fit(&mut engine(), &developed(), &scene(180, 120, 2));
    assert!(fitted.difference > WILDLY_UNLIKE, "{}", fitted.difference);
    assert_eq!(fitted.step, Step::new(&look::FILTER));
}

#[test]
fn a_blank_preview_counts_as_none() {
    let (engine, developed) = (&mut engine(), developed().edit(&[]));
    for level in [0.0, 0.5, 1.0] {
        let blank = Pixels::from_fn(180, 120, |_, _| [level, level, level, 1.0]).picture();
        assert!(camera_look(engine, &developed, &blank, &Watch::NONE).unwrap().is_none(), "{level}");
    }
}

#[test]
fn the_grey_that_earlier_steps_aim_by_is_the_one_that_is_shown() {
    let lights = [0.002, 0.03, 0.1, 0.5, 4.0];
    let greys = Pixels::from_fn(5, 1, |x, _| [to_encoded(lights[x as usize]) as f32; 4].map(|value| value.max(0.0)));
    let greys = greys.map(|_, _, [r, g, b, _]| [r, g, b, 1.0]);
    for style in ["camera", "neutral"] {
        let edit =
            greys.edit(&[&format!("look:style={style},contrast=20,baseline=0.7,red-hue=30,curve=0 0;0.3 0.2;1 1")]);
        let values = edit.recipe.steps[0].values().unwrap();
        for (light, shown) in lights.into_iter().zip(export(&mut engine(), &edit).values) {
            assert!(
                (to_linear(shown[0].into()) - look::Greys::new(values).shown(light)).abs() < 1e-4,
                "{style} {light}"
            );
        }
    }
}
