use crate::testing::{Pixels, engine, export, to_encoded, to_linear};

/// The linear result for each linear colour.
fn looked(step: &str, colors: &[[f64; 3]]) -> Vec<[f64; 3]> {
    let image = Pixels::from_fn(colors.len() as i32, 1, |x, _| {
        let [r, g, b] = colors[x as usize].map(|light| to_encoded(light) as f32);
        [r, g, b, 1.0]
    });
    let result = export(&mut engine(), &image.edit(&[step]));
    result.values.iter().map(|&[r, g, b, _]| [r, g, b].map(|value| to_linear(value.into()))).collect()
}

/// From 10 stops under white to 5 over, in thirds.
fn ramp(color: [f64; 3]) -> Vec<[f64; 3]> {
    (-30..=15).map(|thirds| color.map(|light| light * (f64::from(thirds) / 3.0).exp2())).collect()
}

#[test]
fn greys_rise_smoothly_towards_white_at_any_contrast() {
    for contrast in [-100, 0, 100] {
        let greys = looked(&format!("look:contrast={contrast}"), &ramp([1.0; 3]));
        assert!(greys.iter().all(|&[r, g, b]| r == g && g == b && r < 1.0 + 1e-6), "{greys:?}");
        assert!(greys[..40].is_sorted_by(|a, b| a[0] < b[0]) && greys[45][0] > 0.999, "{greys:?}");
    }
}

#[test]
fn contrast_turns_about_mid_grey_and_exposure_comes_before_it() {
    let [soft, hard] = ["look:exposure=1,contrast=-50", "look:exposure=1,contrast=50"]
        .map(|step| looked(step, &[[0.01; 3], [0.05; 3], [0.2; 3]]));
    assert!(hard[0][0] < 0.8 * soft[0][0] && hard[2][0] > 1.1 * soft[2][0], "{soft:?} {hard:?}");
    assert!((soft[1][0] - 0.18).abs() < 1e-4 && (hard[1][0] - 0.18).abs() < 1e-4, "{soft:?} {hard:?}");
}

#[test]
fn highlights_keep_their_hue() {
    let hue = |[r, g, b]: [f64; 3]| (g - b) / (r - b);
    for color in [[1.0, 0.4, 0.05], [0.02, 0.2, 1.0], [1.0, 0.3, -0.1]] {
        for result in looked("look", &ramp(color)) {
            assert!((hue(result) - hue(color)).abs() < 1e-3 && result.iter().all(|&v| v < 1.0 + 1e-5), "{result:?}");
        }
    }
}

#[test]
fn no_saturation_is_the_grey_of_the_same_luminance() {
    let [color, grey] = looked("look:saturation=-100", &[[0.3, 0.1, 0.0], [0.3 * 0.2126 + 0.1 * 0.7152; 3]])[..] else {
        unreachable!()
    };
    assert!(color.iter().all(|value| (value - grey[0]).abs() < 1e-5), "{color:?} {grey:?}");
}
