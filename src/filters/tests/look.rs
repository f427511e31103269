use super::{lit, ramp};

#[test]
fn greys_rise_smoothly_towards_white_at_any_contrast() {
    for contrast in [-100, 0, 100] {
        let greys = lit(&format!("look:contrast={contrast}"), &ramp([1.0; 3]));
        assert!(greys.iter().all(|&[r, g, b]| r == g && g == b && r < 1.0 + 1e-6), "{greys:?}");
        assert!(greys[..40].is_sorted_by(|a, b| a[0] < b[0]) && greys[45][0] > 0.999, "{greys:?}");
    }
}

#[test]
fn contrast_turns_about_mid_grey_and_exposure_comes_before_it() {
    let [soft, hard] = ["look:exposure=1,contrast=-50", "look:exposure=1,contrast=50"]
        .map(|step| lit(step, &[[0.01; 3], [0.05; 3], [0.2; 3]]));
    assert!(hard[0][0] < 0.8 * soft[0][0] && hard[2][0] > 1.1 * soft[2][0], "{soft:?} {hard:?}");
    assert!((soft[1][0] - 0.18).abs() < 1e-4 && (hard[1][0] - 0.18).abs() < 1e-4, "{soft:?} {hard:?}");
}

#[test]
fn highlights_keep_their_hue() {
    let hue = |[r, g, b]: [f64; 3]| (g - b) / (r - b);
    for color in [[1.0, 0.4, 0.05], [0.02, 0.2, 1.0], [1.0, 0.3, -0.1]] {
        for result in lit("look", &ramp(color)) {
            assert!((hue(result) - hue(color)).abs() < 1e-3 && result.iter().all(|&v| v < 1.0 + 1e-5), "{result:?}");
        }
    }
}

#[test]
fn no_saturation_is_the_grey_of_the_same_luminance() {
    let [color, grey] = lit("look:saturation=-100", &[[0.3, 0.1, 0.0], [0.3 * 0.2126 + 0.1 * 0.7152; 3]])[..] else {
        unreachable!()
    };
    assert!(color.iter().all(|value| (value - grey[0]).abs() < 1e-5), "{color:?} {grey:?}");
}
