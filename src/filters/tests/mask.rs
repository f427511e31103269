use super::grey;
use crate::testing::{Pixels, engine, engines, export, masked};

/// Makes everything white, so that on black the result is the mask.
const WHITE: &str = "levels:output-black=1";

fn eased(share: f64) -> f64 {
    share.clamp(0.0, 1.0).powi(2) * (3.0 - 2.0 * share.clamp(0.0, 1.0))
}

/// `weight` takes a place in pixels, on a photo of 200 by 100.
#[track_caller]
fn assert_mask(parts: &[&str], weight: impl Fn(f64, f64) -> f64) {
    let (edit, expected) = (
        grey(200, 100, |_, _| 0.0).edit(&[WHITE]),
        grey(200, 100, |x, y| weight(f64::from(x) + 0.5, f64::from(y) + 0.5)),
    );
    for engine in &mut engines() {
        export(engine, &masked(edit.clone(), 0, parts)).assert_close(&expected, 1e-4, parts[0].split(':').next());
    }
}

const LINEAR: &str = "linear:x0=0.1,y0=0.2,x1=0.5,y1=0.8";
const RADIAL: &str = "radial:x=0.4,y=0.5,width=0.3,height=0.1,angle=30,feather=50";

fn linear(x: f64, y: f64) -> f64 {
    eased(1.0 - ((x - 20.0) * 0.8 + (y - 20.0) * 0.6) / 100.0)
}

fn radial(x: f64, y: f64) -> f64 {
    let (distance, angle) = ((x - 80.0).hypot(y - 50.0), (y - 50.0).atan2(x - 80.0) - 30f64.to_radians());
    eased(2.0 - 2.0 * distance * (angle.cos() / 60.0).hypot(angle.sin() / 20.0))
}

#[test]
fn parts_add_subtract_intersect_and_invert() {
    assert_mask(&[LINEAR], linear);
    assert_mask(&[&format!("-{RADIAL}")], |x, y| 1.0 - radial(x, y));
    assert_mask(&[LINEAR, RADIAL], |x, y| 1.0 - (1.0 - linear(x, y)) * (1.0 - radial(x, y)));
    assert_mask(&[LINEAR, &format!("-{RADIAL}")], |x, y| linear(x, y) * (1.0 - radial(x, y)));
    assert_mask(&[&format!("!{LINEAR}"), &format!("&{RADIAL}")], |x, y| (1.0 - linear(x, y)) * radial(x, y));
    let mut edit = masked(grey(200, 100, |_, _| 0.0).edit(&[WHITE]), 0, &[LINEAR, RADIAL]);
    let plain = export(&mut engine(), &edit);
    edit.recipe.change_mask(0, |mask| mask.invert = true);
    export(&mut engine(), &edit).assert_close(
        &grey(200, 100, |x, y| 1.0 - f64::from(plain.at(x, y)[0])),
        1e-6,
        "inverted",
    );
}

#[test]
fn strokes_paint_and_erase_in_order_across_layers() {
    let mut random = fastrand::Rng::with_seed(1);
    let strokes: Vec<Vec<f64>> = (0..70)
        .map(|index| {
            let brush = [0.02 + 0.05 * random.f64(), random.f64(), random.f64(), f64::from(index % 4 == 3)];
            brush.into_iter().chain((0..2 + index % 3 * 2).map(|_| random.f64())).collect()
        })
        .collect();
    let weight = |x: f64, y: f64| {
        strokes.iter().fold(0.0, |mask, stroke| {
            let points: Vec<[f64; 2]> =
                stroke[4..].chunks(2).map(|at| [at[0] * 200.0 - x, at[1] * 100.0 - y]).collect();
            let to_segment = |pair: &[[f64; 2]]| {
                let ([x, y], [dx, dy]) = (pair[0], [pair[1][0] - pair[0][0], pair[1][1] - pair[0][1]]);
                let along = (-(x * dx + y * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
                (x + along * dx).hypot(y + along * dy)
            };
            let (distance, radius) =
                (points.windows(2).map(to_segment).fold(points[0][0].hypot(points[0][1]), f64::min), 200.0 * stroke[0]);
            mask + stroke[2] * eased((radius - distance) / (radius * stroke[1]).max(1.0)) * (1.0 - stroke[3] - mask)
        })
    };
    assert_mask(&[&format!("brush:strokes={}", strokes.iter().cloned().collect::<crate::filters::Rows>())], weight);
    assert_mask(&["brush"], |_, _| 0.0);
}

/// The mask's weight at each of these colours.
fn weights(part: &str, colors: &[[f32; 3]]) -> Vec<f32> {
    let image = Pixels::from_fn(colors.len() as i32, 1, |x, _| {
        [0, 1, 2, 3].map(|c| colors[x as usize].get(c).copied().unwrap_or(1.0))
    });
    let result = export(&mut engine(), &masked(image.edit(&["shuffle:order=rgb0"]), 0, &[part]));
    result.values.iter().map(|pixel| ((1.0 - pixel[3]) * 1000.0).round() / 1000.0).collect()
}

#[test]
fn ranges_find_their_tones_and_colours() {
    let greys = [0.1, 0.3, 0.4, 0.6, 0.65, 0.9, 3.0].map(|tone| [tone; 3]);
    assert_eq!(weights("luminance:low=40,high=60,feather=20", &greys), [0.0, 0.5, 1.0, 1.0, 0.844, 0.0, 0.0]);
    assert_eq!(weights("luminance:low=95,high=100,feather=0", &greys), [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
    let colors = [[0.8, 0.2, 0.2], [0.55, 0.12, 0.12], [0.8, 0.6, 0.2], [0.5, 0.5, 0.5], [0.2, 0.2, 0.8]];
    assert_eq!(weights("color:color=#cc3333", &colors), [1.0, 1.0, 0.0, 0.0, 0.0]);
}

#[test]
fn a_mask_stays_on_its_subject_whether_geometry_comes_before_or_after() {
    let black = grey(200, 100, |_, _| 0.0);
    let geometry: [&[&str]; 5] = [
        &["crop:left=30,top=10,width=120"],
        &["orient:turn=90,flip=horizontal"],
        &["straighten:angle=-11"],
        &["lens:distortion=80", "perspective:vertical=50"],
        &["orient:turn=270", "straighten:angle=4", "crop:top=20", "resize:width=130"],
    ];
    let parts = [
        "radial:x=0.4,width=0.3,height=0.2,angle=30,feather=100",
        "&linear:y1=1",
        "-brush:strokes=0.15 1 0.8 0 0.3 0.3 0.6 0.4",
    ];
    for steps in geometry {
        let before = masked(black.edit(&[steps, &[WHITE]].concat()), steps.len(), &parts);
        let after = masked(black.edit(&[&[WHITE], steps].concat()), 0, &parts);
        let [before, after] = [before, after].map(|edit| export(&mut engine(), &edit));
        assert!(before.values.iter().any(|pixel| pixel[0] > 0.3));
        before.assert_close(&after, 0.01, steps);
    }
}

#[test]
fn a_masked_blur_takes_nothing_from_what_its_mask_leaves_out() {
    let blurs = [
        "blur:sigma=6",
        "motion-blur:sigma=6",
        "rotational-blur:angle=30,x=0.2",
        "bilateral:sigma=4,range=3",
        "convolve:matrix=0.1 0.1 0.1;0.1 0.2 0.1;0.1 0.1 0.1",
    ];
    let engine = &mut engine();
    for (blur, alpha) in blurs.map(|blur| (blur, 1.0)).into_iter().chain([(blurs[0], 0.6)]) {
        let is_subject = |x: i32, y: i32| (x - 40).pow(2) + (y - 30).pow(2) < 200;
        let image =
            Pixels::from_fn(
                80,
                60,
                |x, y| if is_subject(x, y) { [1.0, 0.9, 0.8, 1.0] } else { [0.1, 0.2, 0.1, alpha] },
            );
        let background = masked(image.edit(&[blur]), 0, &["luminance:low=0,high=40,feather=0"]);
        export(engine, &background).assert_close(&image, 1e-3, blur);
        assert!(export(engine, &image.edit(&[blur])).values != image.values, "{blur} does nothing");
    }
    let stripes = grey(80, 20, |x, _| if x < 20 { 1.0 } else { 0.1 + 0.2 * f64::from(x % 2) });
    let blurred = export(engine, &masked(stripes.edit(&[blurs[0]]), 0, &["luminance:low=0,high=40,feather=0"]));
    assert!(super::statistics(&blurred, 20..60)[1] < 0.01, "what the mask selects is blurred");
}

#[test]
fn a_colour_range_is_smooth_on_noisy_colour_and_keeps_its_edges() {
    let mut random = fastrand::Rng::with_seed(1);
    // A blue that is half within the range, with noise in blocks of 2 by 2 as a JPEG has, beside a red.
    let noise: Vec<f32> = (0..48 * 32).map(|_| 0.05 * (random.f32() - 0.5)).collect();
    let image = Pixels::from_fn(96, 64, |x, y| {
        let noise = noise[(y / 2 * 48 + x / 2) as usize];
        if x < 61 { [0.45 + noise, 0.56, 0.72 - noise, 1.0] } else { [0.8, 0.3, 0.2, 1.0] }
    });
    let result = export(&mut engine(), &masked(image.edit(&["shuffle:order=rgb0"]), 0, &["color:range=25"]));
    let mask = result.map(|_, _, pixel| [1.0 - pixel[3]; 4]);
    let [mean, deviation] = super::statistics(&mask, 0..48);
    assert!((0.2..0.8).contains(&mean) && deviation < 0.05, "{mean} ± {deviation}");
    let [inside, outside] = [60..61, 61..96].map(|columns| super::statistics(&mask, columns)[0]);
    assert!((inside - mean).abs() < 0.1 && outside == 0.0, "{inside} and {outside} at the edge, beside {mean}");
}
