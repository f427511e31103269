//! Colour denoising, capture sharpening and hot pixels, on scenes with a known sensor noise.

use super::{BALANCE, BAYER, Sensor, X_TRANS, as_linear_srgb, edit};
use crate::plan::{Picture, Size};
use crate::testing::{Pixels, engine, export};

const SIDE: i32 = 240;

/// The scene as a sensor records it whose samples' roots have this deviation.
fn noisy(sensor: Sensor, deviation: f64, scene: impl Fn(i32, i32) -> [f64; 3]) -> Picture {
    let sample = |x: i32, y: i32, c: usize| {
        let mut random = fastrand::Rng::with_seed((y * SIDE + x) as u64 * 7919);
        let normal = (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
        let root = (scene(x, y)[c] / f64::from(BALANCE[c])).sqrt() + deviation * normal;
        (root * root * 65535.0).round() as u16
    };
    sensor.record(Size::new(SIDE, SIDE), sample, as_linear_srgb)
}

/// Of one measure of a pixel, over these columns.
fn mean_and_deviation(image: &Pixels, columns: std::ops::Range<i32>, measure: fn([f32; 4]) -> f32) -> [f32; 2] {
    let values: Vec<f32> = columns.flat_map(|x| (0..SIDE).map(move |y| measure(image.at(x, y)))).collect();
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    [mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / values.len() as f32).sqrt()]
}

fn redness([r, g, ..]: [f32; 4]) -> f32 {
    r - g
}

fn brightness([r, g, b, _]: [f32; 4]) -> f32 {
    (r + 2.0 * g + b) / 4.0
}

#[test]
fn one_setting_removes_weak_and_strong_colour_noise_and_keeps_edges_and_grain() {
    let engine = &mut engine();
    let scene = |x, _| if x < 121 { [0.3, 0.1, 0.1] } else { [0.1, 0.2, 0.1] };
    for (sensor, deviation) in [(BAYER, 0.004), (BAYER, 0.02), (X_TRANS, 0.01)] {
        let picture = noisy(sensor, deviation, scene);
        let [before, after] = ["raw", "raw:color-noise=50"].map(|step| export(engine, &edit(&picture, &[step])));
        let both = |columns: std::ops::Range<i32>, measure| {
            [&before, &after].map(|image| mean_and_deviation(image, columns.clone(), measure))
        };
        let [[_, noise], [_, left]] = both(10..100, redness);
        assert!(left < noise / 3.0, "{sensor:?} at {deviation}: from {noise} to {left}");
        let [[_, grain], [_, kept]] = both(10..100, brightness);
        assert!((kept / grain - 1.0).abs() < 0.05, "{sensor:?} at {deviation}: grain from {grain} to {kept}");
        for x in [50, 117, 118, 123, 124] {
            let [[color, _], [kept, _]] = both(x..x + 1, redness);
            assert!((kept - color).abs() < 0.01, "{sensor:?} at {deviation}, column {x}: from {color} to {kept}");
        }
    }
}

#[test]
fn a_faint_colour_survives_in_a_clean_photo() {
    let stripe = |x, _| if (120..124).contains(&x) { [0.24, 0.19, 0.2] } else { [0.2; 3] };
    let (picture, engine) = (noisy(BAYER, 0.001, stripe), &mut engine());
    let [before, after] = ["raw", "raw:color-noise=50"]
        .map(|step| mean_and_deviation(&export(engine, &edit(&picture, &[step])), 121..123, redness)[0]);
    assert!(after > 0.85 * before, "from {before} to {after}");
}

#[test]
fn sharpening_steepens_an_edge_with_little_halo_and_leaves_noise_alone() {
    let edge = |x: i32, _| [0.1 + 0.3 / (1.0 + (f64::from(120 - x) / 0.7).exp()); 3];
    let (picture, engine) = (noisy(BAYER, 0.006, edge), &mut engine());
    let [before, after] = ["raw", "raw:sharpen=50"].map(|step| export(engine, &edit(&picture, &[step])));
    let column = |image: &Pixels, x: i32| mean_and_deviation(image, x..x + 1, brightness)[0];
    let slope = |image| column(image, 121) - column(image, 119);
    assert!(slope(&after) > 1.3 * slope(&before), "from {} to {}", slope(&before), slope(&after));

    let [dark, light] = [50, 200].map(|x| column(&before, x));
    let halo = 0.08 * (light - dark);
    assert!((110..130).all(|x| (dark - halo..light + halo).contains(&column(&after, x))));
    let [noise, sharpened] = [&before, &after].map(|image| mean_and_deviation(image, 10..100, brightness)[1]);
    assert!(sharpened < 1.2 * noise, "from {noise} to {sharpened}");
}

#[test]
fn stuck_samples_are_mended_and_stars_and_lines_are_not() {
    let scene = |x: i32, y: i32| {
        let star: f64 = (0..6).map(|i| (-f64::from((x - 30 - 13 * i).pow(2) + (y - 100 - i).pow(2))).exp()).sum();
        let is_line = y == 150 || y == 120 + x / 2;
        [0.03 + 0.6 * star + if is_line { 0.4 } else { 0.0 }; 3]
    };
    // Over 6 columns and 6 rows, these meet every site of either pattern.
    let stuck = |x: i32, y: i32| match (x % 13, y % 13) {
        (0, 0) if y < 80 => [if x < 120 { 2.0 } else { 0.0 }; 3],
        _ => scene(x, y),
    };
    let engine = &mut engine();
    for sensor in [BAYER, X_TRANS] {
        let clean = export(engine, &edit(&noisy(sensor, 0.0, scene), &["raw"]));
        let picture = noisy(sensor, 0.0, stuck);
        export(engine, &edit(&picture, &["raw:hot-pixels=remove"])).assert_close(&clean, 1e-4, sensor);
        assert!(export(engine, &edit(&picture, &["raw"])).at(13, 13) != clean.at(13, 13));
    }
}
