use std::f64::consts::PI;

use super::images;
use crate::testing::{Pixels, engine, engines, export, to_encoded, to_linear};

#[test]
fn crop_copies_its_rectangle_and_stops_at_the_photos_edge() {
    let image = Pixels::photo(40, 30, 1).transparent();
    assert!(image.edit(&["crop:top=30"]).outcome().unwrap_err().to_string().contains("outside the image"));
    for (settings, [left, top, width, height]) in [
        ("", [0, 0, 40, 30]),
        ("left=3,top=5,width=20,height=7", [3, 5, 20, 7]),
        ("left=30,top=2,width=99", [30, 2, 10, 28]),
        ("left=39,top=29", [39, 29, 1, 1]),
    ] {
        let expected = Pixels::from_fn(width, height, |x, y| image.at(left + x, top + y));
        for engine in &mut engines() {
            export(engine, &image.edit(&[&format!("crop:{settings}")])).assert_close(&expected, 0.0, settings);
        }
    }
}

/// The weight of input pixel `i` in output pixel `o`, before the weights are scaled to sum to 1.
fn weight(method: &str, i: i32, o: i32, from: i32, to: i32) -> f64 {
    let (step, i, o) = (f64::from(from) / f64::from(to), f64::from(i), f64::from(o));
    let x = ((i + 0.5 - (o + 0.5) * step) / step.max(1.0)).abs();
    let (b, c) = (1.0 / 3.0, 1.0 / 3.0);
    match method {
        _ if from == to => f64::from(i == o),
        "area" => ((i + 1.0).min((o + 1.0) * step) - i.max(o * step)).max(0.0),
        "lanczos" if x < 1e-9 => 1.0,
        "lanczos" if x < 3.0 => 3.0 * (PI * x).sin() * (PI * x / 3.0).sin() / (PI * x).powi(2),
        "mitchell" if x < 1.0 => {
            (12.0 - 9.0 * b - 6.0 * c) * x.powi(3) + (12.0 * b + 6.0 * c - 18.0) * x * x + 6.0 - 2.0 * b
        }
        "mitchell" if x < 2.0 => {
            (-b - 6.0 * c) * x.powi(3) + (6.0 * b + 30.0 * c) * x * x - (12.0 * b + 48.0 * c) * x + 8.0 * b + 24.0 * c
        }
        _ => 0.0,
    }
}

#[test]
fn resize_weights_linear_light_by_its_filter_and_by_alpha() {
    let mut engines = engines();
    // Never quite clear, where negative weights would leave a quotient of two roundings.
    let veiled = Pixels::photo(31, 17, 1).transparent().map(|_, _, [r, g, b, a]| [r, g, b, 0.3 + 0.5 * a]);
    let wild = Pixels::photo(31, 17, 2).out_of_range();
    // Shrinking follows the filter wherever that does not ring, as on slopes.
    let slopes = Pixels::from_fn(31, 17, |x, y| {
        let [across, down] = [x as f32 / 200.0, y as f32 / 100.0];
        [0.5 + across + down, 0.9 - across - down, 0.7 + across - down, 0.8 + 0.1 * across]
    });
    let all = &["lanczos", "mitchell", "area"][..];
    let mut cases = vec![(&slopes, (7, 5), all), (&slopes, (11, 17), all)];
    for image in [&veiled, &wild] {
        cases.extend([
            (image, (47, 17), all),
            (image, (33, 40), all),
            (image, (7, 5), &all[2..]),
            (image, (30, 40), &all[2..]),
        ]);
    }
    for (image, (width, height), methods) in cases {
        for &method in methods {
            let expected = Pixels::from_fn(width, height, |x, y| {
                let mut sums = [0.0; 5];
                for (i, j) in (0..31).flat_map(|i| (0..17).map(move |j| (i, j))) {
                    let [r, g, b, a] = image.at(i, j).map(f64::from);
                    let parts = [to_linear(r) * a, to_linear(g) * a, to_linear(b) * a, a, 1.0];
                    let weight = weight(method, i, x, 31, width) * weight(method, j, y, 17, height);
                    sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += weight * part);
                }
                std::array::from_fn(|c| if c == 3 { sums[3] / sums[4] } else { to_encoded(sums[c] / sums[3]) } as f32)
            });
            let step = format!("resize:width={width},height={height},method={method}");
            engines
                .iter_mut()
                .for_each(|engine| export(engine, &image.edit(&[&step])).assert_close(&expected, 2e-5, &step));
        }
    }
}

#[test]
fn resize_keeps_the_aspect_copies_with_nearest_and_leaves_no_stripes_or_fringe() {
    let engine = &mut engine();
    let image = &images()[1];
    let tripled = Pixels::from_fn(447, 213, |x, y| image.at(x / 3, y / 3));
    export(engine, &image.edit(&["resize:height=213,method=nearest"])).assert_close(&tripled, 0.0, "nearest");
    let flat = Pixels::from_fn(1000, 9, |_, _| [0.3, 0.6, 0.9, 1.0]);
    for width in [1, 333, 999, 1001, 2731] {
        let result = export(engine, &flat.edit(&[&format!("resize:width={width}")]));
        result.assert_close(
            &Pixels::from_fn(width, ((9 * width + 500) / 1000).max(1), |_, _| flat.at(0, 0)),
            2e-6,
            width,
        );
    }
    let hidden = Pixels::from_fn(40, 9, |x, _| if x < 21 { [1.0, 0.0, 0.0, 1.0] } else { [0.0, 1.0, 0.0, 0.0] });
    assert!(export(engine, &hidden.edit(&["resize:width=13"])).values.iter().all(|pixel| pixel[1] == 0.0));
}

#[test]
fn shrinking_draws_no_outline_round_a_lamp_and_stays_sharp() {
    let level = |value: f32| value * 255.0;
    let lamp = super::grey(240, 240, |x, y| if (x - 117).pow(2) + (y - 121).pow(2) < 900 { 1.0 } else { 60.0 / 255.0 });
    for step in ["resize:width=200", "resize:width=80", "resize:width=37", "resize:width=60,method=mitchell"] {
        let darkest = super::edited(&lamp, &[step]).values.iter().map(|pixel| level(pixel[0])).fold(255.0, f32::min);
        assert!(darkest > 59.5, "{step}: {darkest}");
    }
    // At half of the finest frequency that the result can hold, Lanczos keeps all contrast and an average 90%.
    let wave = |x: i32, _| to_encoded(0.3 + 0.1 * (f64::from(x) * std::f64::consts::TAU / 16.3).sin());
    let stripes = super::grey(960, 8, wave);
    let kept = super::statistics(&super::edited(&stripes, &["resize:width=240"]), 4..236)[1];
    assert!(kept > 0.97 * super::statistics(&stripes, 16..944)[1], "{kept}");
}
