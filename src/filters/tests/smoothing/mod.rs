mod bilateral;
pub mod blur;
mod despeckle;
mod median;
mod motion_blur;
mod rotational_blur;
mod wavelet_denoise;

use crate::pipeline::Engine;
use crate::testing::{Pixels, engines, export};

/// Checks a step's result in each of `engines`.
#[track_caller]
pub fn check(engines: &mut [Engine], image: &Pixels, step: &str, expected: &Pixels, tolerance: f32) {
    for (family, engine) in engines.iter_mut().enumerate() {
        export(engine, &image.edit(&[step])).assert_close(expected, tolerance, (step, family));
    }
}

/// The mean of `pixels`, each counted by its weight and its alpha.
pub fn weighted_mean(pixels: impl IntoIterator<Item = ([f32; 4], f64)>) -> [f32; 4] {
    let (mut sum, mut total) = ([0.0; 4], 0.0);
    for ([r, g, b, alpha], weight) in pixels {
        let parts = [r, g, b, 1.0].map(|part| f64::from(part) * f64::from(alpha) * weight);
        sum = std::array::from_fn(|c| sum[c] + parts[c]);
        total += weight;
    }
    let color = |c: usize| if sum[3] > 0.0 { sum[c] / sum[3] } else { 0.0 };
    [color(0), color(1), color(2), sum[3] / total].map(|part| part as f32)
}

/// Beyond the edge, -1 reads 1.
fn reflected(image: &Pixels, x: i32, y: i32) -> [f32; 4] {
    let reflect = |i: i32, length: i32| i.abs().min(2 * (length - 1) - i.abs());
    image.at(reflect(x, image.width), reflect(y, image.height))
}

#[test]
fn no_neighbourhood_filter_lets_a_hidden_colour_show() {
    let with_hidden = |hidden: f32| {
        let photo = Pixels::photo(70, 40, 1).transparent();
        photo.map(|_, _, pixel| if pixel[3] > 0.0 { pixel } else { [hidden, 1.0 - hidden, hidden, 0.0] })
    };
    let engine = &mut engines()[0];
    let steps =
        "motion-blur rotational-blur:angle=20 median median:radius=4 bilateral despeckle wavelet-denoise convolve";
    for step in steps.split(' ').chain(["equalize", "contrast-stretch"]) {
        let [first, second] = [0.0, 1.0].map(|hidden| {
            let result = export(engine, &with_hidden(hidden).edit(&[step]));
            result.map(|_, _, pixel| if pixel[3] > 0.0 { pixel } else { [0.0; 4] })
        });
        first.assert_close(&second, 0.0, step);
    }
}

/// The kernels that one random step of a filter may miss. Small enough for Oclgrind, which also runs it.
#[test]
fn every_shape_of_each_size_class_agrees() {
    let (image, mut engines) = (Pixels::photo(21, 9, 1), engines());
    engines.iter_mut().for_each(|engine| engine.fusion = false);
    for step in
        ["median:radius=2", "median:radius=4", "motion-blur:sigma=12", "motion-blur:sigma=2,angle=60", "blur:sigma=11"]
    {
        let [first, others @ ..] = &mut engines;
        check(others, &image, step, &export(first, &image.edit(&[step])), 1e-5);
    }
}
