use super::{edited, grey, lit};
use crate::filters::color::white_balance::neutralizing;
use crate::io::matrix::{self, Matrix64};
use crate::testing::to_linear;

/// Ottosson's matrices, from linear sRGB to cones and from their cube roots to Oklab.
const CONES: Matrix64 = [
    [0.4122214708, 0.5363325363, 0.0514459929],
    [0.2119034982, 0.6806995451, 0.1073969566],
    [0.0883024619, 0.2817188376, 0.6299787005],
];
const LAB: Matrix64 = [
    [0.2104542553, 0.7936177850, -0.0040720468],
    [1.9779984951, -2.4285922050, 0.4505937099],
    [0.0259040371, 0.7827717662, -0.8086757660],
];

fn from_lch([lightness, chroma, hue]: [f64; 3]) -> [f64; 3] {
    let lab = [lightness, chroma * hue.to_radians().cos(), chroma * hue.to_radians().sin()];
    matrix::apply(matrix::invert(CONES), matrix::apply(matrix::invert(LAB), lab).map(|root| root.powi(3)))
}

/// What a step makes of a colour, both as Oklab lightness, chroma and hue.
fn lch(step: &str, color: [f64; 3]) -> [f64; 3] {
    let [lightness, a, b] = matrix::apply(LAB, matrix::apply(CONES, lit(step, &[from_lch(color)])[0]).map(f64::cbrt));
    [lightness, a.hypot(b), b.atan2(a).to_degrees().rem_euclid(360.0)]
}

#[track_caller]
fn assert_lch(step: &str, color: [f64; 3], expected: [f64; 3]) {
    let got = lch(step, color);
    assert!((0..3).all(|i| (got[i] - expected[i]).abs() < [2e-5, 2e-5, 0.02][i]), "{step}: {got:?}, not {expected:?}");
}

#[test]
fn white_balance_makes_a_tungsten_lamp_white() {
    // CIE illuminant A, a black body at 2856 K. D65 lies a little to the green of that curve.
    let lamp = matrix::apply(matrix::invert(matrix::to_xyz(matrix::SRGB)), [1.0985, 1.0, 0.35585]);
    let [r, g, b] = lit("white-balance:temperature=2856,tint=-11,clipped=adapt", &[lamp])[0];
    assert!([r, g, b].iter().all(|light| (light - 1.0).abs() < 0.03), "{r} {g} {b}");
    let [r, g, b] = lit("white-balance:temperature=8000,tint=30", &[[0.5; 3]])[0];
    assert!(r > g && r > b, "warmer and more magenta: {r} {g} {b}");
}

#[test]
fn white_balance_does_not_tint_a_burnt_out_lamp() {
    let [lamp, wall] = lit("white-balance:temperature=3000", &[[1.0; 3], [0.7; 3]])[..] else { unreachable!() };
    assert!(lamp.iter().all(|light| (light - 1.0).abs() < 1e-5) && wall[2] > 2.0 * wall[0], "{lamp:?} {wall:?}");
}

#[test]
fn the_picked_colour_becomes_grey() {
    for color in [[0.5, 0.4, 0.2], [0.1, 0.13, 0.16], [0.3, 0.36, 0.3], [0.8, 0.7, 0.5]] {
        let [(_, temperature), (_, tint)] = neutralizing(color).unwrap();
        let [r, g, b] = lit(&format!("white-balance:temperature={temperature},tint={tint}"), &[color])[0];
        assert!((r / g - 1.0).abs() + (b / g - 1.0).abs() < 2e-3, "{color:?}: {r} {g} {b}");
    }
    assert!(neutralizing([0.0; 3]).is_none());
}

#[test]
fn saturation_scales_chroma_alone_and_vibrance_prefers_muted_colours_that_are_not_skin() {
    assert_lch("saturation:saturation=50", [0.6, 0.03, 200.0], [0.6, 0.045, 200.0]);
    assert_lch("saturation:saturation=-40", [0.6, 0.1, 200.0], [0.6, 0.06, 200.0]);
    assert_lch("saturation:saturation=100,gamut=unlimited", [1.4, 0.3, 20.0], [1.4, 0.6, 20.0]);
    let gain = |chroma: f64, hue| lch("saturation:vibrance=100", [0.65, chroma, hue])[1] / chroma - 1.0;
    assert!(gain(0.04, 250.0) > 0.7 && gain(0.2, 250.0) < 0.1 && gain(0.04, 50.0) < 0.35);
}

#[test]
fn each_band_of_the_mixer_moves_its_own_hue_and_neither_its_neighbours_nor_grey() {
    let bands = [
        ("red", 25.0),
        ("orange", 60.0),
        ("yellow", 100.0),
        ("green", 140.0),
        ("aqua", 195.0),
        ("blue", 255.0),
        ("purple", 295.0),
        ("magenta", 335.0),
    ];
    for (index, (name, hue)) in bands.into_iter().enumerate() {
        let step = format!("mixer:{name}-hue=50,{name}-chroma=-50,{name}-lightness=80,gamut=unlimited");
        assert_lch(&step, [0.6, 0.1, hue], [0.72, 0.06, hue + 15.0]);
        for (_, other) in [bands[(index + 1) % 8], bands[(index + 7) % 8]] {
            assert_lch(&step, [0.6, 0.1, other], [0.6, 0.1, other]);
        }
        assert!(lit(&step, &[[0.3; 3]])[0].iter().all(|light| (light - 0.3).abs() < 1e-5));
    }
}

#[test]
fn grading_tints_each_zone_with_its_own_hue_and_leaves_black() {
    let step = "grading:shadows-hue=240,shadows-amount=50,highlights-hue=70,highlights-amount=50,gamut=unlimited";
    let [dark, middle, bright] = [0.2, 0.58, 1.0].map(|lightness| lch(step, [lightness, 0.0, 0.0]));
    assert!((dark[2] - 240.0).abs() < 0.1 && dark[1] > 0.02 && middle[1] < 1e-5, "{dark:?} {middle:?}");
    assert!((bright[2] - 70.0).abs() < 0.1 && (bright[1] - 0.04).abs() < 1e-4, "{bright:?}");
    assert!(lit(step, &[[0.0; 3]])[0].iter().all(|light| light.abs() < 1e-9));
}

#[test]
fn each_greyscale_method_follows_its_formula() {
    let [r, g, b] = [0.8, 0.4, 0.2];
    let light = |weights: [f64; 3]| {
        crate::testing::to_encoded(weights[0] * to_linear(r) + weights[1] * to_linear(g) + weights[2] * to_linear(b))
    };
    for (settings, expected) in [
        ("red=60,green=60,blue=-20", light([0.6, 0.6, -0.2])),
        ("method=rec709-luma", 0.212656 * r + 0.715158 * g + 0.072186 * b),
        ("method=rec601-luma", 0.298839 * r + 0.586811 * g + 0.11435 * b),
        ("method=rec709-luminance", light([0.212656, 0.715158, 0.072186])),
        ("method=rec601-luminance", light([0.298839, 0.586811, 0.11435])),
        ("method=average", (r + g + b) / 3.0),
        ("method=brightness", r),
        ("method=lightness", (r + b) / 2.0),
        ("method=ms", (r * r + g * g + b * b) / 3.0),
        ("method=rms", ((r * r + g * g + b * b) / 3.0).sqrt()),
    ] {
        let image = grey(1, 1, |_, _| 0.0).map(|_, _, _| [r as f32, g as f32, b as f32, 1.0]);
        edited(&image, &[&format!("black-white:{settings}")]).assert_close(
            &grey(1, 1, |_, _| expected),
            3e-6,
            settings,
        );
    }
}

#[test]
fn a_neutral_stays_as_it_is_whatever_the_weights_of_black_and_white() {
    for weights in ["red=10,green=10,blue=0", "red=0,green=0,blue=0", "red=100,green=-100,blue=5", "red=-50,green=-9"] {
        let [light, ..] = lit(&format!("black-white:{weights}"), &[[0.2; 3]])[0];
        assert!((light - 0.2).abs() < 1e-5, "{weights}: {light}");
    }
    let [light, ..] = lit("black-white:red=10,green=10,blue=0", &[[0.5, 0.1, 0.9]])[0];
    assert!((light - 0.3).abs() < 1e-5, "small weights mix as large ones do: {light}");
}

#[test]
fn a_vignette_is_centred_on_the_cropped_frame_and_falls_steadily() {
    let result = edited(&grey(200, 80, |_, _| 0.6), &["crop:left=80", "vignette:amount=-60"]);
    result.assert_close(&result.map(|x, y, _| result.at(119 - x, 79 - y)), 1e-5, "symmetry");
    let diagonal: Vec<f32> = (0..40).map(|i| result.at(i * 3 / 2, i)[0]).collect();
    assert!(diagonal.is_sorted() && diagonal[0] < 0.4 && (diagonal[39] - 0.6).abs() < 1e-5, "{diagonal:?}");
}
