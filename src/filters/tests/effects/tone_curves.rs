//! The point operations: sigmoid contrast, modulate and the two functions.

use crate::filters::tests::smoothing::check;
use crate::testing::{Pixels, engine};

/// Checks `step` against `formula`, which takes a colour and leaves alpha alone.
#[track_caller]
fn check_colors(image: &Pixels, step: &str, tolerance: f32, formula: impl Fn([f64; 3]) -> [f64; 3]) {
    let expected = image.map(|_, _, [r, g, b, alpha]| {
        let [r, g, b] = formula([r, g, b].map(f64::from)).map(|v| v as f32);
        [r, g, b, alpha]
    });
    check(&mut [engine()], image, step, &expected, tolerance);
}

fn colors() -> Pixels {
    let mut random = fastrand::Rng::with_seed(1);
    // The first rows have black, white, greys and ties between channels.
    Pixels::from_fn(67, 30, |_, y| [(); 4].map(|()| if y < 4 { f32::from(random.u8(..3)) / 2.0 } else { random.f32() }))
}

#[test]
fn sigmoid_contrast_matches_the_formula() {
    for (contrast, midpoint) in [(0.001, 0.5), (0.6, 0.1), (3.0, 0.5), (20.0, 0.0), (20.0, 0.7)] {
        let logistic = |v: f64| 1.0 / (1.0 + (contrast * (midpoint - v)).exp());
        let (low, range) = (logistic(0.0), logistic(1.0) - logistic(0.0));
        let step = |contrast: f64| format!("sigmoid-contrast:contrast={contrast},midpoint={midpoint}");
        let image = colors().out_of_range();
        check_colors(&image, &step(contrast), 1e-5, |color| color.map(|v| (logistic(v) - low) / range));
        let inverse = |v: f64| midpoint - (1.0 / (low + v * range) - 1.0).ln() / contrast;
        let continued = |v: f64| inverse(v.clamp(0.0, 1.0)) + v - v.clamp(0.0, 1.0);
        check_colors(&image, &step(-contrast), 1e-5, |color| color.map(continued));
    }
}

/// Through HSL and back, with the hue in sixths of a turn.
fn modulated([r, g, b]: [f64; 3], brightness: f64, saturation: f64, turn: f64) -> [f64; 3] {
    let (top, bottom) = (r.max(g).max(b), r.min(g).min(b));
    let lightness = (top + bottom) / 2.0 * brightness;
    if top == bottom || lightness > 1.0 {
        return [lightness; 3];
    }
    let (sixths, rise) = [(r, 0.0, g - b), (g, 2.0, b - r), (b, 4.0, r - g)]
        .iter()
        .find(|at| at.0 == top)
        .map(|at| (at.1, at.2))
        .unwrap();
    let hue = (sixths + rise / (top - bottom) + turn).rem_euclid(6.0);
    let saturation = saturation * (top - bottom) / (1.0 - (top + bottom - 1.0).abs());
    let c = saturation * (1.0 - (2.0 * lightness - 1.0).abs());
    let x = c * (1.0 - (hue % 2.0 - 1.0).abs());
    let sextants = [[c, x, 0.0], [x, c, 0.0], [0.0, c, x], [0.0, x, c], [x, 0.0, c], [c, 0.0, x]];
    sextants[hue as usize % 6].map(|v| v + lightness - c / 2.0)
}

#[test]
fn modulate_matches_the_formula() {
    for (brightness, saturation, hue) in
        [(110.0, 90.0, 0.0), (60.0, 200.0, -180.0), (170.0, 0.0, 50.0), (100.0, 100.0, 179.0)]
    {
        let step = format!("modulate:brightness={brightness},saturation={saturation},hue={hue}");
        check_colors(&colors(), &step, 1e-5, |color| {
            modulated(color, brightness / 100.0, saturation / 100.0, hue / 60.0)
        });
    }
}

#[test]
fn modulate_keeps_colours_from_outside_the_cube() {
    check_colors(&colors().out_of_range(), "modulate:hue=120", 1e-5, |[r, g, b]| [b, r, g]);
}

#[test]
fn the_functions_match_their_formulas() {
    let image = colors().out_of_range();
    let polynomial = |v: f64| match v {
        ..0.0 => 0.5 - v,
        1.0.. => 0.5 - 4.0 * (v - 1.0),
        _ => 0.5 - v + 2.0 * v.powi(2) + 3.0 * v.powi(3) - 4.0 * v.powi(4),
    };
    check_colors(&image, "function:c0=0.5,c1=-1,c2=2,c3=3,c4=-4", 1e-5, |color| color.map(polynomial));
    let wave = |v: f64| 0.8 * (std::f64::consts::TAU * (3.5 * v.clamp(0.0, 1.0) - 0.2)).sin() + 0.4;
    let step = "function:shape=sinusoid,frequency=3.5,phase=-72,amplitude=0.8,bias=0.4";
    check_colors(&image, step, 1e-5, |color| color.map(wave));
}
