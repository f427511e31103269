//! The colours of a development, held to the DNG specification's formulas.

use std::sync::Arc;

use super::{Sensor, edit, flat};
use crate::filters::raw::balance;
use crate::filters::{FileContent, Input, Inputs, NamedFile};
use crate::io::matrix::{self, D65, Matrix64, PROPHOTO, SRGB, diagonal};
use crate::io::{Calibration, CalibrationLight, HsvTable, Illuminant, Mosaic};
use crate::pipeline::Edit;
use crate::plan::{Picture, Size};
use crate::testing::{Pixels, engine, export, recipe, to_encoded, to_linear};

const UNDER_A: Matrix64 = [[0.92, -0.32, 0.03], [-0.42, 1.19, 0.26], [-0.04, 0.11, 0.72]];
const UNDER_D65: Matrix64 = [[0.70, -0.09, -0.07], [-0.48, 1.25, 0.26], [-0.09, 0.19, 0.65]];
const FORWARD_A: Matrix64 = [[0.6722, 0.1398, 0.1522], [0.2528, 0.702, 0.0452], [0.0003, 0.1032, 0.7214]];
const FORWARD_D65: Matrix64 = [[0.6491, 0.1201, 0.195], [0.303, 0.6374, 0.0596], [0.0038, 0.0046, 0.8165]];
const CALIBRATION: Matrix64 = [[0.95, 0.03, 0.0], [0.0, 1.0, 0.0], [0.02, 0.0, 1.06]];
const ANALOG: [f64; 3] = [1.2, 1.0, 0.9];
/// A, D50 and D75, with their temperatures.
const LIGHTS: [([f64; 2], f64); 3] =
    [([0.44757, 0.40745], 2856.0), ([0.34567, 0.3585], 5003.0), ([0.29902, 0.31485], 7504.0)];
const COLORS: [[f64; 3]; 4] = [[0.2, 0.2, 0.2], [0.3, 0.06, 0.04], [0.05, 0.2, 0.08], [0.04, 0.08, 0.3]];

fn interpolated(under_a: Matrix64, under_d65: Matrix64, kelvin: f64) -> Matrix64 {
    let share = ((1.0 / kelvin - 1.0 / 6500.0) / (1.0 / 2850.0 - 1.0 / 6500.0)).clamp(0.0, 1.0);
    [0, 1, 2].map(|r| [0, 1, 2].map(|c| share * under_a[r][c] + (1.0 - share) * under_d65[r][c]))
}

/// From XYZ to what the test's camera records.
fn response(kelvin: f64) -> Matrix64 {
    matrix::multiply(matrix::multiply(diagonal(ANALOG), CALIBRATION), interpolated(UNDER_A, UNDER_D65, kelvin))
}

fn neutral((white, kelvin): ([f64; 2], f64)) -> [f64; 3] {
    let grey = matrix::apply(response(kelvin), matrix::xyz(white));
    grey.map(|channel| channel / grey[1])
}

fn two_lights(forward: [Option<Matrix64>; 2]) -> Calibration {
    let light = |illuminant, matrix, forward_matrix| CalibrationLight {
        forward_matrix,
        camera_calibration: CALIBRATION,
        ..CalibrationLight::new(illuminant, matrix)
    };
    let lights = vec![light(21, UNDER_D65, forward[1]), light(17, UNDER_A, forward[0])];
    Calibration { lights, analog_balance: ANALOG, ..Calibration::default() }
}

/// One row of these recorded colours.
fn photo(recorded: &[[f64; 3]], describe: impl Fn(&mut Mosaic)) -> Picture {
    let sample = |x: i32, _, c: usize| (recorded[x as usize][c] * 65535.0).round() as u16;
    Sensor::ThreeChannel.record(Size::new(recorded.len() as i32, 1), sample, describe)
}

fn shot_with(recorded: &[[f64; 3]], calibration: &Calibration, neutral: [f64; 3]) -> Picture {
    photo(recorded, |mosaic| {
        mosaic.calibration = calibration.clone();
        mosaic.white_balance = neutral.map(|channel| channel.recip() as f32);
    })
}

fn row(colors: &[[f64; 3]]) -> Pixels {
    Pixels::from_fn(colors.len() as i32, 1, |x, _| flat(1, 1, colors[x as usize]).values[0])
}

/// What the camera records under the light of what looks like [`COLORS`] there.
fn recorded_under((white, kelvin): ([f64; 2], f64)) -> [[f64; 3]; 4] {
    let to_xyz = matrix::multiply(matrix::adapt(matrix::xyz(D65), matrix::xyz(white)), matrix::to_xyz(SRGB));
    let green = matrix::apply(response(kelvin), matrix::xyz(white))[1];
    COLORS.map(|color| matrix::apply(response(kelvin), matrix::apply(to_xyz, color)).map(|channel| channel / green))
}

/// The gain that puts the lowest of the balanced channels' ceilings at 1.
fn headroom(neutral: [f64; 3]) -> f64 {
    neutral.into_iter().fold(0.0, f64::max)
}

#[test]
fn colours_come_back_under_every_light_as_shot_or_by_its_temperature() {
    let (calibration, engine) = (two_lights([None; 2]), &mut engine());
    for light in LIGHTS {
        let picture = shot_with(&recorded_under(light), &calibration, neutral(light));
        let expected = COLORS.map(|color| color.map(|value| value * headroom(neutral(light))));
        export(engine, &edit(&picture, &["raw"])).assert_close(&row(&expected), 1e-3, light);

        let Illuminant { kelvin, tint } = balance::as_shot(picture.source.mosaic.as_ref().unwrap());
        assert!((1e6 / kelvin - 1e6 / light.1).abs() < 1.5, "{kelvin} K, not {}", light.1);
        let mistaken = shot_with(&recorded_under(light), &calibration, [0.5, 1.0, 0.5]);
        let step = format!("raw:temperature={kelvin},tint={tint}");
        export(engine, &edit(&mistaken, &[&step])).assert_close(&row(&COLORS), 1e-3, &step);
    }
}

#[test]
fn forward_matrices_take_the_place_of_the_adaptation() {
    let (calibration, engine) = (two_lights([Some(FORWARD_A), Some(FORWARD_D65)]), &mut engine());
    for light in LIGHTS {
        let to_reference = matrix::invert(matrix::multiply(diagonal(ANALOG), CALIBRATION));
        let balance = diagonal(matrix::apply(to_reference, neutral(light)).map(|v| headroom(neutral(light)) / v));
        let from_d50 = matrix::adapt(matrix::D50_XYZ, matrix::xyz(D65));
        let forward = interpolated(FORWARD_A, FORWARD_D65, light.1);
        let chain = [to_reference, balance, forward, from_d50, matrix::invert(matrix::to_xyz(SRGB))];
        let recorded = recorded_under(light);
        let expected = recorded.map(|color| chain.iter().fold(color, |color, &step| matrix::apply(step, color)));
        let picture = shot_with(&recorded, &calibration, neutral(light));
        export(engine, &edit(&picture, &["raw"])).assert_close(&row(&expected), 1e-3, light);
    }
}

#[test]
fn the_shown_light_includes_older_shifts_and_gives_the_same_grey() {
    let (light, engine) = (LIGHTS[1], &mut engine());
    let calibration = two_lights([None; 2]);
    let sensor = shot_with(&COLORS, &calibration, neutral(light)).source.mosaic.clone().unwrap();
    let steps = ["raw:warmth=20,tint=15", "white-balance:temperature=5600,tint=-20"];
    let stored = recipe(&steps).steps;
    let shown = balance::in_effect(&sensor, stored[0].values().unwrap(), stored[1].values());
    let grey = matrix::apply(response(shown.kelvin), shown.xyz()).map(|channel| 0.2 * channel);
    let [r, g, b, _] = export(engine, &edit(&shot_with(&[grey], &calibration, neutral(light)), &steps)).at(0, 0);
    assert!((r - g).abs() < 1e-3 && (b - g).abs() < 1e-3, "{shown:?} gives {r}, {g}, {b}");
}

#[test]
fn a_neutral_that_no_light_has_is_still_made_grey() {
    let engine = &mut engine();
    for neutral in [[1.0; 3], [1.0, 1.0, 0.03], [0.03, 1.0, 0.03]] {
        let picture = shot_with(&[neutral.map(|channel| 0.5 * channel)], &two_lights([None; 2]), neutral);
        export(engine, &edit(&picture, &["raw"])).assert_close(&row(&[[0.5; 3]]), 1e-3, neutral);
    }
}

fn random_table(size: [u32; 3], is_encoded: bool, seed: u64) -> HsvTable {
    let mut random = fastrand::Rng::with_seed(seed);
    let entry = |_| [30.0 * random.f32() - 15.0, 0.8 + 0.4 * random.f32(), 0.8 + 0.4 * random.f32()];
    let entries = (0..size.iter().product()).flat_map(entry).collect();
    HsvTable { hues: size[0], saturations: size[1], values: size[2], is_encoded, entries }
}

/// Trilinear interpolation, as a sum of tents over all entries.
fn through_table(table: &HsvTable, [r, g, b]: [f64; 3]) -> [f64; 3] {
    let value = r.max(g).max(b);
    let gap = value - r.min(g).min(b);
    let sixths = [(r, (g - b) / gap), (g, 2.0 + (b - r) / gap), (b, 4.0 + (r - g) / gap)];
    let hue = 60.0 * sixths.into_iter().find(|(channel, _)| *channel == value).unwrap().1.rem_euclid(6.0);
    let level = if table.is_encoded { to_encoded(value) } else { value };
    let [hues, saturations, values] = [table.hues, table.saturations, table.values].map(f64::from);
    let tent = |apart: f64| (1.0 - apart.abs()).max(0.0);
    let mut change = [0.0; 3];
    for (index, entry) in (0..).map(f64::from).zip(table.entries.chunks(3)) {
        let hue_apart = (hue / 360.0 * hues - (index / saturations).floor()).rem_euclid(hues);
        let weight = tent(hue_apart.min(hues - hue_apart))
            * tent(gap / value * (saturations - 1.0) - index % saturations)
            * tent(level * (values - 1.0) - (index / saturations / hues).floor());
        for (sum, &part) in change.iter_mut().zip(entry) {
            *sum += weight * f64::from(part);
        }
    }
    let saturation = (gap / value * change[1]).min(1.0);
    let value = if table.is_encoded { to_linear(level * change[2]) } else { value * change[2] };
    [5.0, 3.0, 1.0].map(|start: f64| {
        let k = (start + (hue + change[0]) / 60.0).rem_euclid(6.0);
        value * (1.0 - saturation * k.min(4.0 - k).clamp(0.0, 1.0))
    })
}

#[test]
fn a_profiles_tables_and_offset_follow_their_formula_in_the_file_or_beside_it() {
    let mut random = fastrand::Rng::with_seed(1);
    let colors: Vec<[f64; 3]> = (0..40).map(|_| [0; 3].map(|_| f64::from(random.u16(600..30000)) / 65535.0)).collect();
    // The camera sees sRGB under either light, and its white is D65, which lies between theirs.
    let maps = [1, 2].map(|seed| random_table([6, 3, 1], false, seed));
    let light = |illuminant, map: &HsvTable| CalibrationLight {
        hue_map: Some(map.clone()),
        ..CalibrationLight::new(illuminant, matrix::invert(matrix::to_xyz(SRGB)))
    };
    let look_table = random_table([5, 2, 4], true, 3);
    let mut profile = Calibration { lights: vec![light(23, &maps[0]), light(22, &maps[1])], ..Default::default() };
    profile.look.table = Some(look_table.clone());
    profile.look.exposure_offset = -0.25;

    let share = ((1.0 / 6504.0 - 1.0 / 7500.0) / (1.0 / 5000.0 - 1.0 / 7500.0)) as f32;
    let entries = maps[0].entries.iter().zip(&*maps[1].entries).map(|(a, b)| share * a + (1.0 - share) * b).collect();
    let map = HsvTable { entries, ..maps[0] };
    let from_prophoto = matrix::to_srgb(matrix::to_xyz(PROPHOTO));
    let rendered = |&color: &[f64; 3]| {
        let mapped = through_table(&map, matrix::apply(matrix::invert(from_prophoto), color));
        matrix::apply(from_prophoto, through_table(&look_table, mapped.map(|value| value * 0.5f64.exp2())))
    };
    let expected: Vec<[f64; 3]> = colors.iter().map(rendered).collect();

    let engine = &mut engine();
    let own = photo(&colors, |mosaic| {
        mosaic.baseline_ev = 0.75;
        mosaic.calibration = profile.clone();
    });
    let mut inputs = Inputs::default();
    let file = NamedFile { path: "my.dcp".to_owned(), content: FileContent::CameraProfile };
    inputs.insert(file, Arc::new(Input::CameraProfile(profile.clone().into())));
    let plain = photo(&colors, |mosaic| mosaic.baseline_ev = 0.75);
    let named = Edit { inputs, ..edit(&plain, &["raw:profile=my.dcp,colors=daylight"]) };
    for edit in [edit(&own, &["raw"]), named] {
        // In linear light, since the sRGB curve would magnify the error of a channel near 0.
        for (got, expected) in export(engine, &edit).values.iter().zip(&expected) {
            assert!((0..3).all(|c| (to_linear(got[c].into()) - expected[c]).abs() < 2e-3), "{got:?}, {expected:?}");
        }
    }
    let migrated = export(engine, &edit(&own, &["raw:colors=daylight"]));
    migrated.assert_close(&export(engine, &edit(&plain, &["raw:colors=daylight"])), 0.0, "daylight");
}

#[test]
fn a_profiles_tone_curve_takes_the_place_of_the_looks_and_keeps_room_for_highlights() {
    let curve = |light: f64| 4.0 * light / (1.0 + 3.0 * light);
    let points: Vec<[f64; 2]> = (0..=64).map(|i| (f64::from(i) / 64.0).powi(2)).map(|x| [x, curve(x)]).collect();
    let greys = [0.004, 0.02, 0.1, 0.3, 0.6, 0.8, 0.9].map(|light| [light; 3]);
    let picture = photo(&greys, |mosaic| mosaic.calibration.look.tone_curve = points.clone());
    let result = export(&mut engine(), &edit(&picture, &["raw", "look"]));
    for (x, [light, ..]) in (0..5).zip(greys) {
        assert!((f64::from(result.at(x, 0)[1]) - to_encoded(curve(light))).abs() < 1e-3, "{light}");
    }
    assert!(result.at(5, 0)[1] < result.at(6, 0)[1] && result.at(6, 0)[1] < 1.0);
}
