use super::{edited, grey, images, lit, ramp, statistics};
use crate::filters::Rows;
use crate::filters::tone::curves::Spline;
use crate::testing::{Pixels, to_encoded};

#[test]
fn no_tone_setting_reverses_two_greys_or_tints_one() {
    let steps = grey(400, 4, |x, _| to_encoded((f64::from(x) / 400.0 * 12.0 - 9.0).exp2()));
    for signs in 0..32 {
        let keys = ["contrast", "highlights", "shadows", "whites", "blacks"].iter().enumerate();
        let settings: Vec<String> = keys.map(|(bit, key)| format!("{key}={}", [-100, 100][signs >> bit & 1])).collect();
        let row = edited(&steps, &[&format!("tone:{}", settings.join(","))]).values[..400].to_vec();
        assert!(
            row.is_sorted_by(|a, b| a[1] < b[1]) && row.iter().all(|&[r, g, b, _]| r == g && g == b),
            "{settings:?}"
        );
    }
}

#[test]
fn each_tone_slider_moves_its_own_end_most() {
    for (key, moved, spared) in
        [("shadows", 0.2, 0.85), ("blacks", 0.05, 0.85), ("highlights", 0.85, 0.2), ("whites", 0.95, 0.2)]
    {
        let change =
            |tone: f64| f64::from(edited(&grey(1, 1, |_, _| tone), &[&format!("tone:{key}=100")]).values[0][0]) - tone;
        assert!(change(moved) > 0.1 && change(spared).abs() < 0.005, "{key}: {} {}", change(moved), change(spared));
    }
}

#[test]
fn there_is_no_halo_beside_a_strong_edge() {
    let skyline = grey(600, 40, |x, _| if x < 300 { 0.15 } else { 0.9 });
    for step in ["tone:shadows=100,highlights=-100", "clarity:amount=100", "dehaze:amount=100"] {
        let result = edited(&skyline, &[step]);
        result.assert_close(&result.map(|x, y, _| result.at(if x < 300 { 0 } else { 599 }, y)), 1e-4, step);
    }
}

#[test]
fn dehaze_restores_contrast_where_it_is_hazy_and_leaves_clear_parts() {
    let scene = Pixels::from_fn(400, 40, |x, y| {
        let (leaf, veil) = (0.1 + 0.1 * f64::from((x + y) % 2), if x < 200 { 0.0 } else { 0.4 });
        let [r, g, b] = [leaf / 2.0, leaf, 0.0].map(|light| to_encoded(light * (1.0 - veil) + veil) as f32);
        [r, g, b, 1.0]
    });
    let result = edited(&scene, &["dehaze:amount=100,keep-brightness=0"]);
    let [clear, hazy] =
        [0..200, 250..400].map(|columns| statistics(&result, columns.clone())[1] / statistics(&scene, columns)[1]);
    assert!((clear - 1.0).abs() < 0.01 && hazy > 2.0, "{clear} {hazy}");
}

#[test]
fn levels_follows_its_formula() {
    for image in images() {
        let expected = image.map(|_, _, [r, g, b, a]| {
            let [r, g, b] = [r, g, b]
                .map(|v| (f64::from(v) - 0.1) / 0.7)
                .map(|t| if (0.0..1.0).contains(&t) { t.powf(1.25) } else { t });
            [0.2 + 0.7 * r, 0.2 + 0.7 * g, 0.2 + 0.7 * b, a.into()].map(|v| v as f32)
        });
        edited(&image, &["levels:black=0.1,white=0.8,gamma=0.8,output-black=0.2,output-white=0.9"])
            .assert_close(&expected, 3e-6, "levels");
    }
}

#[test]
fn a_curve_meets_its_points_and_never_overshoots_between_them() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let points: Rows =
            (0..random.u32(2..8)).map(|i| vec![(f64::from(i) + 0.99 * random.f64()) / 8.0, random.f64()]).collect();
        let spline = Spline::new(&points);
        for pair in points.windows(2) {
            let (from, to) = (&pair[0], &pair[1]);
            let along: Vec<f64> =
                (0..=20).map(|i| spline.at(from[0] + (to[0] - from[0]) * f64::from(i) / 20.0)).collect();
            assert!((along[0] - from[1]).abs() + (along[20] - to[1]).abs() < 1e-9, "{points}");
            assert!(along.is_sorted_by(|a, b| (b - a) * (to[1] - from[1]) >= -1e-12), "{points}");
        }
    }
}

#[test]
fn a_channels_curve_follows_the_master_and_highlights_are_not_cut() {
    let image = Pixels::from_fn(3, 1, |x, _| super::super::grey([0.25, 0.75, 1.5][x as usize]));
    let result = edited(&image, &["curves:master=0 0;0.25 0.5;0.75 0.875;1 1,red=0 0;0.5 0.25;0.875 0.5;1 1"]);
    let expected = [[0.25, 0.5, 0.5, 1.0], [0.5, 0.875, 0.875, 1.0], [1.5, 1.5, 1.5, 1.0]];
    result.assert_close(&Pixels { values: expected.to_vec(), ..image }, 1e-6, "curves");
}

#[test]
fn the_tone_mapper_can_keep_a_highlights_colour_and_still_ends_in_white() {
    let [pale, kept] = [0, 50]
        .map(|share| lit(&format!("tone-map:headroom=4,keep-color={share}"), &[[2.0, 1.2, 0.6], [60.0, 36.0, 18.0]]));
    let [top, _, paled] = pale[0];
    let blue = paled + 0.5 * (1.0 - top.powi(6)) * (0.6 * top / 2.0 - paled);
    assert!((kept[0][2] - blue).abs() < 1e-5 && (kept[0][0] - top).abs() < 1e-5, "{pale:?} {kept:?}");
    assert!(kept[1].iter().all(|light| (light - 1.0).abs() < 1e-4), "{kept:?}");
}

#[test]
fn the_tone_mapper_keeps_hue_and_midtones_and_brings_its_headroom_to_white() {
    let hue = |[r, g, b]: [f64; 3]| (g - b) / (r - b);
    for color in [[1.0, 0.4, 0.05], [0.02, 0.2, 1.0], [1.0, 0.3, -0.1]] {
        for (result, scene) in lit("tone-map:headroom=5", &ramp(color)).into_iter().zip(ramp(color)) {
            let [top, was] = [result, scene].map(|color| color.into_iter().fold(0.0, f64::max));
            assert!((hue(result) - hue(color)).abs() < 1e-3, "{result:?}");
            assert!((was > 0.25 || (top - was).abs() < 1e-5) && (top > 0.99999) == (was > 31.0), "{was} {top}");
        }
    }
}
