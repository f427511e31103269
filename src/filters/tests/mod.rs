//! Each filter against its reference formula, worked in f64 or in integers, in every family of kernel shapes.

mod blend;
mod color;
mod context;
mod detail;
mod drawing;
mod effects;
mod gamut;
mod geometry;
mod lens_profile;
mod light;
mod local_contrast;
mod look;
mod lut;
mod mask;
#[cfg(feature = "raw")]
mod opcodes;
mod out_of_range;
#[cfg(feature = "raw")]
mod raw;
mod retouch;
mod selections;
mod simple;
mod smoothing;
mod tone;
mod warp;

use crate::plan::{Graph, Shapes};
use crate::testing::{Pixels, engine, export, to_encoded, to_linear};

/// Odd-sized images: ordinary, transparent, out of range, and narrower than a window.
fn images() -> [Pixels; 5] {
    let photo = Pixels::photo(149, 71, 1);
    [photo.clone(), photo.clone().transparent(), photo.out_of_range(), Pixels::photo(3, 90, 2), Pixels::photo(1, 1, 3)]
}

/// For tests that plan, and run nothing.
fn graph() -> Graph {
    Graph::new(Shapes { cpu: true, nvidia: false, max_group: 1, local_bytes: 1 << 15 }, 0)
}

/// The linear result for each linear colour.
fn lit(step: &str, colors: &[[f64; 3]]) -> Vec<[f64; 3]> {
    let image = Pixels::from_fn(colors.len() as i32, 1, |x, _| {
        let [r, g, b] = colors[x as usize].map(|light| to_encoded(light) as f32);
        [r, g, b, 1.0]
    });
    let result = edited(&image, &[step]);
    result.values.iter().map(|&[r, g, b, _]| [r, g, b].map(|value| to_linear(value.into()))).collect()
}

/// From 10 stops under white to 5 over, in thirds.
fn ramp(color: [f64; 3]) -> Vec<[f64; 3]> {
    (-30..=15).map(|thirds| color.map(|light| light * (f64::from(thirds) / 3.0).exp2())).collect()
}

fn grey(width: i32, height: i32, mut value: impl FnMut(i32, i32) -> f64) -> Pixels {
    Pixels::from_fn(width, height, |x, y| super::grey(value(x, y) as f32))
}

fn edited(image: &Pixels, steps: &[&str]) -> Pixels {
    // One for each test, because opening a GPU takes longer than most of them.
    thread_local!(static ENGINE: std::cell::RefCell<crate::pipeline::Engine> = engine().into());
    ENGINE.with_borrow_mut(|engine| export(engine, &image.edit(steps)))
}

/// The mean and the deviation of green, over all rows of these columns.
fn statistics(image: &Pixels, columns: std::ops::Range<i32>) -> [f64; 2] {
    let values: Vec<f64> =
        (0..image.height).flat_map(|y| columns.clone().map(move |x| image.at(x, y)[1].into())).collect();
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    [mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64).sqrt()]
}

#[test]
fn neutral_settings_change_nothing() {
    let image = Pixels::photo(31, 17, 1).transparent().out_of_range();
    let basics = super::all().into_iter().filter(|filter| super::basics::rank(filter).is_some());
    // These are on or off, and exposure passes through linear light.
    for filter in basics.filter(|filter| !["look", "black-white", "defringe"].contains(&filter.name)) {
        edited(&image, &[filter.name]).assert_close(&image, if filter.name == "exposure" { 2e-6 } else { 0.0 }, filter);
    }
}
