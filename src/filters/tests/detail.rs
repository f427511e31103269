use std::f64::consts::{PI, TAU};

use super::{edited, grey, statistics};
use crate::testing::{Pixels, engines, export};

fn noisy(image: &Pixels, deviation: f64) -> Pixels {
    let mut random = fastrand::Rng::with_seed(1);
    let mut normal = || ((-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos() * deviation) as f32;
    Pixels::from_fn(image.width, image.height, |x, y| {
        let [r, g, b, a] = image.at(x, y);
        [r + normal(), g + normal(), b + normal(), a]
    })
}

fn error(image: &Pixels, clean: &Pixels) -> f64 {
    let squares =
        image.values.as_flattened().iter().zip(clean.values.as_flattened()).map(|(a, b)| f64::from(a - b).powi(2));
    (squares.sum::<f64>() / (3 * image.values.len()) as f64).sqrt()
}

/// Every block's whole two-dimensional transform, on a grey image.
fn luma_noise(image: &Pixels, x: i32, y: i32, deviation: f64) -> f64 {
    let basis = |k: i32, i: i32| {
        (PI / 8.0 * (f64::from(i) + 0.5) * f64::from(k)).cos() * if k == 0 { 0.125f64.sqrt() } else { 0.5 }
    };
    let mirror = |i: i32, length: i32| if i < 0 { -1 - i } else { i.min(2 * length - 1 - i) };
    let starts = |i: i32| (i - 7..=i).filter(|start| start % 2 == 0);
    let mut noise = 0.0;
    for (left, top) in starts(x).flat_map(|left| starts(y).map(move |top| (left, top))) {
        let value = |i: i32| {
            3f64.sqrt() * f64::from(image.at(mirror(left + i % 8, image.width), mirror(top + i / 8, image.height))[0])
        };
        for (u, v) in (1..64).map(|k| (k % 8, k / 8)) {
            let c: f64 = (0..64).map(|i| value(i) * basis(u, i % 8) * basis(v, i / 8)).sum();
            let share = (3.3f64.powi(2) - (c / deviation).powi(2)) / (3.3f64.powi(2) - 2.2f64.powi(2));
            noise += c * share.clamp(0.0, 1.0) * basis(u, x - left) * basis(v, y - top);
        }
    }
    noise / 16.0 / 3f64.sqrt()
}

#[test]
fn denoise_follows_its_formula_in_every_shape() {
    let image = Pixels::photo(141, 53, 1).map(|_, _, [r, ..]| [r, r, r, 1.0]);
    let results = engines().each_mut().map(|engine| export(engine, &image.edit(&["denoise:luma=0.3"])));
    for (x, y) in [(0, 0), (140, 52), (7, 16), (119, 15), (120, 47), (128, 48), (63, 30), (2, 51)] {
        let expected = f64::from(image.at(x, y)[0]) - luma_noise(&image, x, y, 9.0 / 255.0);
        assert!((f64::from(results[0].at(x, y)[1]) - expected).abs() < 5e-6, "at ({x}, {y})");
    }
    results.iter().for_each(|result| result.assert_close(&results[0], 1e-6, "shapes"));
}

#[test]
fn denoise_removes_most_noise_and_keeps_fine_stripes_and_edges() {
    let clean =
        grey(
            160,
            96,
            |x, y| if y < 48 { 0.5 + 0.1 * (f64::from(x) * 1.3).sin() } else { 0.2 + 0.6 * f64::from(x / 40 % 2) },
        );
    let spoiled = noisy(&clean, 15.0 / 255.0);
    let [both, chroma] = ["denoise:luma=0.5,chroma=0.5", "denoise:chroma=0.5"].map(|step| edited(&spoiled, &[step]));
    assert!(error(&both, &clean) < 0.27 * error(&spoiled, &clean), "{}", error(&both, &clean));
    let luma = |image: &Pixels| image.map(|_, _, [r, g, b, _]| [(r + g + b) / 3.0; 4]);
    luma(&chroma).assert_close(&luma(&spoiled), 1e-5, "chroma alone");
}

#[test]
fn denoising_colour_leaves_no_fringe_on_a_curved_edge() {
    let disc = Pixels::from_fn(96, 96, |x, y| {
        if (x as f32 - 47.3).hypot(y as f32 - 48.0) < 30.0 { [0.8, 0.15, 0.15, 1.0] } else { [0.15, 0.6, 0.25, 1.0] }
    });
    for engine in &mut engines() {
        export(engine, &disc.edit(&["denoise:chroma=0.5"])).assert_close(&disc, 1.0 / 255.0, "a red disc on green");
    }
}

#[test]
fn what_is_hidden_by_alpha_does_not_reach_what_is_seen() {
    let image = Pixels::photo(90, 50, 1).transparent();
    let other = image.map(|_, _, pixel| if pixel[3] == 0.0 { [1.0, 0.0, 1.0, 0.0] } else { pixel });
    for step in [
        "denoise:luma=1,chroma=1",
        "sharpen:amount=100",
        "clarity:amount=100",
        "straighten:angle=7",
        "heal:spots=0.5 0.5 0.2 0.3 0.4 1",
    ] {
        let seen = |image| edited(image, &[step]).map(|_, _, [r, g, b, a]| [r * a, g * a, b * a, a]);
        seen(&image).assert_close(&seen(&other), 1e-5, step);
    }
}

#[test]
fn sharpen_steepens_an_edge_with_less_halo_than_unsharp_and_no_change_of_colour() {
    let edge = Pixels::from_fn(40, 3, |x, _| {
        [0.1, 0.0, -0.1, 1.0].map(|tint| (0.5 + 0.25 * ((x as f32 - 19.5) / 1.2).tanh() + tint).min(1.0))
    });
    let [ours, unsharp] =
        ["sharpen:amount=100", "unsharp:sigma=1,gain=3,threshold=0"].map(|step| edited(&edge, &[step]));
    let halo = |image: &Pixels| image.values.iter().map(|pixel| pixel[1] - 0.75).fold(0.0, f32::max);
    let slope = |image: &Pixels| image.at(20, 1)[1] - image.at(19, 1)[1];
    assert!(
        slope(&ours) > 1.7 * slope(&edge) && halo(&ours) < 0.5 * halo(&unsharp),
        "{} {}",
        halo(&ours),
        halo(&unsharp)
    );
    assert!(ours.values.iter().all(|&[r, g, b, _]| (r - g - 0.1).abs() + (g - b - 0.1).abs() < 1e-5));
}

#[test]
fn sharpens_threshold_spares_faint_noise() {
    let faint = noisy(&grey(60, 60, |_, _| 0.5), 0.004);
    let added = |threshold| error(&edited(&faint, &[&format!("sharpen:amount=100,threshold={threshold}")]), &faint);
    assert!(added(40) < 0.2 * added(0) && added(40) > 0.0, "{} {}", added(40), added(0));
}

#[test]
fn clarity_scales_texture_and_keeps_the_mean() {
    let texture = grey(300, 40, |x, _| 0.45 + 0.04 * (f64::from(x) * 0.9).sin());
    let [more, less] =
        [100, -100].map(|amount| statistics(&edited(&texture, &[&format!("clarity:amount={amount}")]), 20..280));
    let [mean, deviation] = statistics(&texture, 20..280);
    assert!(
        more[1] > 2.0 * deviation && less[1] < 0.4 * deviation && (more[0] - mean).abs() < 0.005,
        "{more:?} {less:?}"
    );
}

#[test]
fn grain_has_its_stated_strength_at_any_size_and_follows_its_seed() {
    let flat = grey(300, 300, |_, _| 0.5);
    for size in [1.0, 2.0, 4.5] {
        let [mean, deviation] = statistics(&edited(&flat, &[&format!("grain:amount=50,size={size}")]), 0..300);
        assert!((mean - 0.5).abs() < 0.003 && (deviation - 0.05).abs() < 0.003, "{size}: {mean} {deviation}");
    }
    assert!(error(&edited(&flat, &["grain:amount=50"]), &edited(&flat, &["grain:amount=50,seed=1"])) > 0.06);
}

#[test]
fn a_speck_at_the_frames_edge_or_corner_heals_into_a_flat_sky() {
    let sky = Pixels::from_fn(200, 100, |_, _| [150.0, 190.0, 240.0, 255.0].map(|level| level / 255.0));
    for [left, top] in [[0, 50], [100, 0], [199, 99]] {
        let is_speck = |x: i32, y: i32| (x - left).pow(2) + (y - top).pow(2) < 16;
        let dusty = sky.map(|x, y, pixel| if is_speck(x, y) { [0.1, 0.1, 0.1, 1.0] } else { pixel });
        let step = format!("heal:spots={} {} 0.04 0.5 0.5 1", f64::from(left) / 200.0, f64::from(top) / 100.0);
        edited(&dusty, &[&step]).assert_close(&sky, 1e-5, step);
    }
}

#[test]
fn healing_takes_on_the_light_around_the_spot_and_cloning_does_not() {
    let sky = grey(200, 100, |x, y| 0.2 + 0.003 * f64::from(x) + 0.001 * f64::from(y));
    let dusty =
        sky.map(|x, y, pixel| if (x - 50).pow(2) + (y - 50).pow(2) < 36 { [0.0, 0.0, 0.0, 1.0] } else { pixel });
    for engine in &mut engines() {
        export(engine, &dusty.edit(&["heal:spots=0.25 0.5 0.06 0.75 0.3 1"])).assert_close(&sky, 1e-5, "heal");
        let cloned = export(engine, &dusty.edit(&["heal:spots=0.25 0.5 0.06 0.75 0.3 0"]));
        assert_eq!([cloned.at(52, 48), cloned.at(66, 50)], [sky.at(152, 28), sky.at(66, 50)]);
    }
    let moved = ["orient:turn=90,flip=vertical", "crop:left=10,top=20"];
    edited(&dusty, &[moved[0], moved[1], "heal:spots=0.25 0.5 0.06 0.75 0.3 1"]).assert_close(
        &edited(&sky, &moved),
        1e-5,
        "moved",
    );
}
