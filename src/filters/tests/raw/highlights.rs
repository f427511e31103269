//! What becomes of samples that the sensor clipped.

use super::{BAYER, COLOR_SENSORS, Sensor, X_TRANS, as_linear_srgb, edit, flat};
use crate::plan::Size;
use crate::testing::{Pixels, engine, export, to_linear};

/// A scene whose light depends on the distance from its centre.
fn rings(side: i32, light: impl Fn(f64) -> [f64; 3]) -> Pixels {
    Pixels::from_fn(side, side, |x, y| {
        flat(1, 1, light(f64::from(x - side / 2).hypot((y - side / 2).into()))).values[0]
    })
}

#[test]
fn blown_greys_stay_neutral_and_keep_their_headroom() {
    let engine = &mut engine();
    // With no channel clipped, then one, two and all three.
    for (sensor, light) in COLOR_SENSORS.into_iter().flat_map(|s| [0.97, 1.3, 1.8, 5.0f64].map(|light| (s, light))) {
        let picture = sensor.shoot(&flat(14, 13, [light; 3]));
        for (step, limit) in [("raw", 2.0), ("raw:highlights=clip", 1.0)] {
            let expected = flat(14, 13, [light.min(limit); 3]);
            export(engine, &edit(&picture, &[step])).assert_close(&expected, 5e-5, (sensor, step, light));
        }
    }
}

#[test]
fn a_colour_above_white_that_did_not_clip_is_left_alone() {
    let (color, engine) = (flat(12, 12, [1.7, 0.3, 1.2]), &mut engine());
    for sensor in [BAYER, X_TRANS, Sensor::ThreeChannel] {
        export(engine, &edit(&sensor.shoot(&color), &["raw"])).assert_close(&color, 5e-5, sensor);
    }
}

#[test]
fn the_rim_of_a_blown_light_is_not_magenta() {
    let lamp = Pixels::from_fn(48, 48, |x, y| {
        let distance = f64::from(x - 24).hypot(f64::from(y - 24));
        flat(1, 1, [0.02 + 6.0 / (1.0 + (distance - 12.0).exp()); 3]).values[0]
    });
    let engine = &mut engine();
    for sensor in [BAYER, X_TRANS] {
        let result = export(engine, &edit(&sensor.shoot(&lamp), &["raw"]));
        let magenta = result.values.iter().map(|&[r, g, b, _]| r.min(b) - g).fold(0.0, f32::max);
        // Left as they clipped, the channels would give 0.19.
        assert!(magenta < 0.05, "{sensor:?}: {magenta}");
    }
}

#[test]
fn a_glow_keeps_its_colour_where_one_two_or_all_channels_clipped() {
    let engine = &mut engine();
    // A sunset, a sky and a green lamp.
    for color in [[1.0, 0.55, 0.3], [0.5, 0.7, 1.0], [0.6, 1.0, 0.5]] {
        let glow = rings(160, |distance| color.map(|share| share * (0.2 + 6.0 * (-(distance / 45.0).powi(2)).exp())));
        for sensor in [BAYER, X_TRANS, Sensor::ThreeChannel] {
            let result = export(engine, &edit(&sensor.shoot(&glow), &["raw"]));
            for (index, pixel) in result.values.iter().enumerate() {
                let light = [0, 1, 2].map(|c| to_linear(pixel[c].into()));
                let stops = [0, 2].map(|c| (light[c] / light[1] * color[1] / color[c]).log2().abs());
                assert!(stops[0].max(stops[1]) < 0.25, "{sensor:?}, {color:?} at {index}: {light:?}");
            }
        }
    }
}

#[test]
fn the_channels_that_did_not_clip_give_a_highlight_its_shading() {
    let sky = rings(120, |distance| [0.5, 0.7, 0.9].map(|share| share * (3.4 - distance / 25.0).max(0.5)));
    let result = export(&mut engine(), &edit(&BAYER.shoot(&sky), &["raw"]));
    result.assert_close(&sky, 0.04, "green and blue clip, and red does not");
}

#[test]
fn a_blown_window_takes_no_colour_from_its_dark_frame() {
    let window = rings(96, |distance| if distance < 30.0 { [9.0; 3] } else { [0.05, 0.15, 0.03] });
    let result = export(&mut engine(), &edit(&BAYER.shoot(&window), &["raw"]));
    let [r, g, b, _] = result.at(48, 48);
    assert!((r - g).abs() < 0.02 && (b - g).abs() < 0.02, "{r}, {g}, {b}");
}

#[test]
fn a_sample_that_saturates_early_leaves_no_speck() {
    let sample = |x, y, _| if (x, y) == (7, 6) { 53000 } else { 65535 };
    let picture = BAYER.record(Size::new(14, 14), sample, as_linear_srgb);
    export(&mut engine(), &edit(&picture, &["raw"])).assert_close(&flat(14, 14, [2.0; 3]), 5e-5, "blown");
}

#[test]
fn clipping_gives_white_under_any_temperature() {
    let picture = BAYER.shoot(&flat(12, 12, [5.0; 3]));
    let [r, g, b, _] = export(&mut engine(), &edit(&picture, &["raw:highlights=clip,temperature=4000"])).at(5, 5);
    assert!((r - g).abs() < 1e-4 && (b - g).abs() < 1e-4 && g > 0.99, "{r}, {g}, {b}");
}
