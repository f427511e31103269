//! A DNG's corrections, against the formulas of its specification.
//!
//! The formulas are worked in f64 on the stored samples. A plain DNG of their result must then develop as the DNG that
//! asks for them does.

use crate::io::dng_fixtures::*;
use crate::io::matrix;
use crate::pipeline::{Edit, Engine, RowKind, Settings, Zoom};
use crate::plan::{OutputTarget, Picture};
use crate::testing::{
    Pixels, device, engine, engines, export, export_as, recipe, request, show, to_encoded, to_linear,
};

const BAYER: [u8; 4] = [0, 1, 1, 2];
const WIDTH: u32 = 60;
const HEIGHT: u32 = 44;
/// The top, left, bottom and right edge of all that is not masked.
const ACTIVE: [u32; 4] = [2, 4, 42, 58];
const SENSOR: [u32; 4] = [0, 0, HEIGHT, WIDTH];

/// Samples as the specification's reader holds them.
#[derive(Clone)]
struct Readout {
    channels: u32,
    values: Vec<f64>,
}

/// An opcode's area from the corner of its frame, its first plane and count of planes, and its row and column pitch.
#[derive(Clone, Copy)]
struct Region([u32; 8]);

/// Where a sample is: in shares of the frame, and counted in the region's own rows, columns and planes.
struct Place {
    across: f64,
    down: f64,
    row: usize,
    column: usize,
    plane: usize,
}

impl Readout {
    fn new(channels: u32, value: impl Fn(u32, u32, u32) -> f64) -> Self {
        let at = |i| value(i / channels % WIDTH, i / channels / WIDTH, i % channels).round();
        Self { channels, values: (0..WIDTH * HEIGHT * channels).map(at).collect() }
    }

    /// From 0.15 to 0.45 of `white`, and different in each colour.
    fn scene(channels: u32, white: f64) -> Self {
        Self::new(channels, |x, y, channel| {
            let color = channel + if channels == 1 { x % 2 + y % 2 } else { 0 };
            white * (0.3 + 0.1 * (f64::from(x) * 0.2 + f64::from(y) * 0.13).sin() + 0.05 * (f64::from(color) - 1.0))
        })
    }

    fn change(&mut self, frame: [u32; 4], region: Region, change: impl Fn(f64, Place) -> f64) {
        let [top, left, bottom, right, first_plane, planes, row_pitch, column_pitch] = region.0;
        for (row, y) in (top..bottom).step_by(row_pitch as usize).enumerate() {
            for (column, x) in (left..right).step_by(column_pitch as usize).enumerate() {
                for (plane, channel) in (first_plane..first_plane + planes).enumerate() {
                    let across = (f64::from(x) + 0.5) / f64::from(frame[3] - frame[1]);
                    let down = (f64::from(y) + 0.5) / f64::from(frame[2] - frame[0]);
                    let index = ((frame[0] + y) * WIDTH + frame[1] + x) * self.channels + channel;
                    let value = &mut self.values[index as usize];
                    *value = change(*value, Place { across, down, row, column, plane });
                }
            }
        }
    }

    fn change_all(&mut self, frame: [u32; 4], change: impl Fn(f64, Place) -> f64) {
        self.change(frame, Region([0, 0, frame[2] - frame[0], frame[3] - frame[1], 0, self.channels, 1, 1]), change);
    }

    /// Cropped to an odd place in the active area, and turned.
    fn dng(&self, orientation: u64) -> Dng {
        let pattern = if self.channels == 1 { &BAYER[..] } else { &[] };
        let samples = self.values.iter().map(|value| value.round() as u16).collect();
        let dng = Dng::new(WIDTH, HEIGHT, pattern, samples).with(ACTIVE_AREA, &ACTIVE.map(u64::from));
        dng.with(CROP_ORIGIN, &[3, 1]).with(CROP_SIZE, &[48, 37]).with(ORIENTATION, &[orientation])
    }

    /// For values in which white is 1.
    fn dng_of_light(mut self, orientation: u64) -> Dng {
        self.change_all(SENSOR, |light, _| light * 65535.0);
        self.dng(orientation)
    }
}

impl Region {
    fn opcode(self, id: u32) -> Opcode {
        Opcode::new(id).longs(self.0)
    }

    /// Three points across and two down, which start inside the frame. Each plane is stronger than the one before.
    fn gain_map(self, planes: u32) -> Opcode {
        let gains = (0..6 * planes).map(|i| grid_gain(i / planes % 3, i / planes / 3, i % planes));
        self.opcode(9).longs([2, 3]).doubles([0.7, 0.4, 0.2, 0.1]).longs([planes]).floats(gains)
    }
}

fn grid_gain(column: u32, row: u32, plane: u32) -> f64 {
    [[1.8, 1.2, 1.6], [1.3, 1.0, 1.9]][row as usize][column as usize] + 0.1 * f64::from(plane)
}

fn gain_at(place: &Place, planes: u32) -> f64 {
    let u = ((place.across - 0.1) / 0.4).clamp(0.0, 2.0);
    let v = ((place.down - 0.2) / 0.7).clamp(0.0, 1.0);
    let tent = |distance: f64| (1.0 - distance.abs()).max(0.0);
    let plane = (place.plane as u32).min(planes - 1);
    (0..6).map(|i| tent(u - f64::from(i % 3)) * tent(v - f64::from(i / 3)) * grid_gain(i % 3, i / 3, plane)).sum()
}

fn edit(dng: &Dng) -> Edit {
    Edit::new(Picture::new(dng.open()), recipe(&["raw"]))
}

#[track_caller]
fn assert_alike(engine: &mut Engine, corrected: &Dng, plain: &Dng, what: impl std::fmt::Debug) {
    assert_eq!(corrected.open().notes, [""; 0]);
    // The plain file's samples are rounded to 16 bits.
    export(engine, &edit(corrected)).assert_close(&export(engine, &edit(plain)), 3e-4, what);
}

/// A phone's file: a gain map for each of Bayer's four sites, over black levels that vary.
fn shaded(orientation: u64) -> (Dng, Dng) {
    let mut readout = Readout::scene(1, 4000.0);
    let sites = [0, 1, 2, 3].map(|site| Region([site / 2, site % 2, 40, 54, 0, 1, 2, 2]));
    let by_column: Vec<f64> = (0..54).map(|x| f64::from(x % 5) * 2.5).collect();
    let by_row: Vec<f64> = (0..40).map(|y| f64::from(y % 3) * -4.0).collect();
    let dng = readout.dng(orientation).with(BLACK_LEVEL, &[64]).with(WHITE_LEVEL, &[4095]);
    let dng = dng.with_fractions(BLACK_BY_COLUMN, &by_column).with_fractions(BLACK_BY_ROW, &by_row);
    let dng = dng.with_opcodes(2, &[sites[0].gain_map(1), sites[1].gain_map(1), sites[3].gain_map(1)]);

    // The scale is by the highest black level, which is 74.
    readout.change_all(ACTIVE, |value, at| (value - 64.0 - by_column[at.column] - by_row[at.row]) / (4095.0 - 74.0));
    for site in [0, 1, 3] {
        readout.change(ACTIVE, sites[site], |light, at| light * gain_at(&at, 1));
    }
    (dng, readout.dng_of_light(orientation))
}

#[test]
fn gain_maps_and_black_deltas_stay_on_the_sensor_in_every_orientation() {
    let engine = &mut engine();
    for orientation in 1..=8 {
        let (corrected, plain) = shaded(orientation);
        assert_alike(engine, &corrected, &plain, orientation);
    }
}

#[test]
fn each_list_acts_in_its_order_and_its_units() {
    let mut readout = Readout::scene(3, 1000.0);
    let table: Vec<u64> = (0..600).map(|i| i * i / 10).collect();
    let ramp = |count: u32, from: f64, step: f64| (0..count).map(move |i| from + step * f64::from(i));
    let rows = Region([3, 0, 41, 60, 1, 2, 3, 1]);
    let columns = Region([0, 5, 40, 50, 0, 2, 1, 4]);
    let inner = Region([4, 6, 30, 50, 0, 3, 1, 1]);
    let blue = Region([0, 0, 40, 54, 2, 1, 1, 1]);
    let first = [
        rows.opcode(10).longs([13]).floats(ramp(13, -20.0, 5.0)),
        inner.opcode(8).longs([1]).doubles([10.0, 1.0]),
        blue.opcode(7).longs([400]).shorts((0..400).map(|i| i + 7)),
    ];
    let second = [
        columns.opcode(13).longs([12]).floats(ramp(12, 0.8, 0.05)),
        inner.opcode(8).longs([3]).doubles([0.01, 0.9, 1.5, -0.5]),
        columns.opcode(11).longs([12]).floats(ramp(12, 0.0, 0.004)),
        blue.opcode(7).longs([30000]).shorts((0..30000).map(|i| i * 2)),
    ];
    let third =
        [inner.gain_map(2), Region([0, 0, 40, 54, 1, 1, 2, 1]).opcode(12).longs([20]).floats(ramp(20, 1.0, -0.02))];
    let dng = readout.dng(6).with(LINEARIZATION_TABLE, &table).with(WHITE_LEVEL, &[40000; 3]);
    let dng = dng.with(BLACK_REPEAT, &[1, 2]).with(BLACK_LEVEL, &[100, 200, 300, 100, 200, 300]);
    let dng = dng.with_opcodes(1, &first).with_opcodes(2, &second).with_opcodes(3, &third);

    readout.change(SENSOR, rows, |value, at| value - 20.0 + 5.0 * at.row as f64);
    readout.change(SENSOR, inner, |value, _| value + 10.0);
    readout.change(SENSOR, blue, |value, _| value.min(399.0) + 7.0);
    readout.change_all(ACTIVE, |value, at| {
        let black = 100.0 * (at.plane + 1) as f64;
        (table[(value as usize).min(599)] as f64 - black) / (40000.0 - black)
    });
    readout.change(ACTIVE, columns, |light, at| light * (0.8 + 0.05 * at.column as f64));
    readout.change(ACTIVE, inner, |x, _| (0.01 + 0.9 * x + 1.5 * x * x - 0.5 * x.powi(3)).min(1.0));
    readout.change(ACTIVE, columns, |light, at| (light + 0.004 * at.column as f64).min(1.0));
    readout.change(ACTIVE, blue, |light, _| (light * 65535.0).round().min(29999.0) * 2.0 / 65535.0);
    readout.change(ACTIVE, inner, |light, at| (light * gain_at(&at, 2)).min(1.0));
    readout.change(ACTIVE, Region([0, 0, 40, 54, 1, 1, 2, 1]), |light, at| light * (1.0 - 0.02 * at.row as f64));

    let clipped = |dng: &Dng| Edit::new(Picture::new(dng.open()), recipe(&["raw:highlights=clip"]));
    let engine = &mut engine();
    export(engine, &clipped(&dng)).assert_close(&export(engine, &clipped(&readout.dng_of_light(6))), 3e-4, "all lists");
}

#[test]
fn the_third_list_acts_on_a_mosaics_demosaiced_colours() {
    let engine = &mut engine();
    let plain = Readout::scene(1, 65535.0).dng(1);
    let green = Region([0, 0, 40, 54, 1, 1, 1, 1]);
    let opcodes = [Region([0, 0, 40, 54, 0, 3, 1, 1]).gain_map(3), green.opcode(8).longs([2]).doubles([0.0, 0.5, 0.5])];
    let expected = export(engine, &edit(&plain)).map(|x, y, pixel| {
        let [red, green, blue] = [0, 1, 2].map(|plane| {
            let at = Place {
                across: (f64::from(x) + 3.5) / 54.0,
                down: (f64::from(y) + 1.5) / 40.0,
                row: 0,
                column: 0,
                plane,
            };
            to_linear(pixel[plane].into()) * gain_at(&at, 3)
        });
        let [red, green, blue] = [red, 0.5 * green * (1.0 + green), blue].map(|light| to_encoded(light) as f32);
        [red, green, blue, 1.0]
    });
    // The fixture's camera sees sRGB only as nearly as four decimals state it.
    export(engine, &edit(&plain.with_opcodes(3, &opcodes))).assert_close(&expected, 1e-3, "list 3");
}

/// The grid of [`Region::gain_map`], with tables of four entries whose gain falls by a fifth with each.
fn gain_tables() -> Vec<u8> {
    let mut bytes = [2u32, 3].map(u32::to_le_bytes).concat();
    bytes.extend([0.7, 0.4, 0.2, 0.1].map(f64::to_le_bytes).as_flattened());
    bytes.extend(4u32.to_le_bytes());
    bytes.extend([0.1, 0.3, 0.05, 0.15, 0.2].map(f32::to_le_bytes).as_flattened());
    let gain = |i: u32| grid_gain(i / 4 % 3, i / 12, 0) * (1.0 - 0.2 * f64::from(i % 4));
    bytes.extend((0..24).flat_map(|i| (gain(i) as f32).to_le_bytes()));
    bytes
}

#[test]
fn gain_tables_go_by_the_place_on_the_sensor_and_the_exposed_level() {
    let engine = &mut engine();
    let to_prophoto = matrix::invert(matrix::to_srgb(matrix::to_xyz(matrix::PROPHOTO)));
    for orientation in [1, 6] {
        let plain = Readout::scene(3, 65535.0).dng(orientation).with_fractions(BASELINE_EXPOSURE, &[1.0]);
        let expected = export(engine, &edit(&plain)).map(|x, y, pixel| {
            let [column, row] = if orientation == 1 { [x, y] } else { [y, 36 - x] }.map(f64::from);
            let at = Place { across: (column + 3.5) / 54.0, down: (row + 1.5) / 40.0, row: 0, column: 0, plane: 0 };
            let light = [0, 1, 2].map(|c| to_linear(pixel[c].into()));
            let [r, g, b] = matrix::apply(to_prophoto, light);
            let level = 0.1 * r + 0.3 * g + 0.05 * b + 0.15 * r.min(g).min(b) + 0.2 * r.max(g).max(b);
            let gain = gain_at(&at, 1) * (1.0 - 0.2 * (4.0 * level).min(3.0));
            let [red, green, blue] = light.map(|light| to_encoded(light * gain) as f32);
            [red, green, blue, 1.0]
        });
        let mapped = plain.with_bytes(GAIN_TABLES, gain_tables());
        export(engine, &edit(&mapped)).assert_close(&expected, 1e-4, orientation);
    }
}

#[test]
fn gain_tables_that_are_not_valid_are_named_and_left_out() {
    let whole = gain_tables();
    let with_word = |start: usize, word: u32| [&whole[..start], &word.to_le_bytes(), &whole[start + 4..]].concat();
    // Cut short, with no rows, with too many, with no spacing, and with a gain that is no number.
    let cut = whole[..whole.len() - 1].to_vec();
    for bytes in [cut, with_word(0, 0), with_word(0, u32::MAX), with_word(12, 0), with_word(64, u32::MAX)] {
        let mosaic = Readout::scene(3, 65535.0).dng(1).with_bytes(GAIN_TABLES, bytes).open().mosaic.unwrap();
        assert!(mosaic.calibration.look.gain_tables.is_none() && mosaic.not_applied[0].contains("not valid"));
    }
}

/// A clean file, and one with marked pixels, listed pixels and a listed column.
fn defective(orientation: u64) -> (Dng, Dng) {
    let clean = Readout::new(1, |x, y, _| 9000.0 + 300.0 * f64::from(x) + 200.0 * f64::from(y + 10 * (x % 2 + y % 2)));
    let mut readout = clean.clone();
    for [y, x] in [[10, 12], [10, 14], [21, 33]] {
        readout.change(SENSOR, Region([y, x, y + 1, x + 1, 0, 1, 1, 1]), |_, _| 0.0);
    }
    readout.change(SENSOR, Region([30, 41, 31, 42, 0, 1, 1, 1]), |_, _| 65000.0);
    readout.change(SENSOR, Region([0, 25, 44, 27, 0, 1, 1, 1]), |_, _| 50000.0);
    let opcodes = [Opcode::new(4).longs([0, 0]), Opcode::new(5).longs([0, 2, 1, 30, 41, 999, 5, 0, 25, 44, 27])];
    (readout.dng(orientation).with_opcodes(1, &opcodes), clean.dng(orientation))
}

#[test]
fn bad_pixels_in_a_ramp_are_replaced_by_the_ramp() {
    let engine = &mut engine();
    for orientation in [1, 7] {
        let (repaired, clean) = defective(orientation);
        assert_alike(engine, &repaired, &clean, orientation);
    }
}

#[test]
fn corrections_are_the_same_in_tiles() {
    let mut roomy = engine();
    let mut tight = Engine::open(&Settings { device: device(), memory: Some(96 << 10) }).unwrap();
    let after = [Region([0, 0, 40, 54, 0, 3, 1, 1]).gain_map(3)];
    for dng in [shaded(6).0.with_opcodes(3, &after), defective(3).0.with(DEFAULT_SCALE, &[2, 1])] {
        let edit = edit(&dng);
        export(&mut tight, &edit).assert_close(&export(&mut roomy, &edit), 0.0, "tiles");
    }
}

#[test]
fn a_gpus_kernels_correct_as_a_cpus_do() {
    let [mut cpu, mut gpu, _] = engines();
    let after = [Region([0, 0, 40, 54, 1, 2, 2, 3]).gain_map(2)];
    for dng in [shaded(6).0.with_opcodes(3, &after), defective(2).0] {
        let edit = edit(&dng);
        export(&mut gpu, &edit).assert_close(&export(&mut cpu, &edit), 1e-5, "shapes");
    }
}

#[test]
fn a_draft_has_the_corrections_of_every_list() {
    let engine = &mut engine();
    let mut view = |dng: &Dng, level| {
        let edit = edit(&dng.clone().with(CROP_SIZE, &[48, 36]));
        show(engine, &request(&edit, 12, 12, Zoom::Fit), level).1
    };
    let assert_near = |a: Vec<u8>, b: Vec<u8>| {
        assert!(a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| a.abs_diff(*b) <= 2), "{a:?} {b:?}");
    };
    let (corrected, plain) = shaded(6);
    let every_other_row = Region([0, 0, 40, 54, 0, 3, 2, 1]).opcode(8).longs([1]).doubles([0.0, 0.5]);
    let after = [Region([0, 0, 40, 54, 0, 3, 1, 1]).gain_map(3), every_other_row];
    let flat = Readout::new(1, |_, _, _| 10000.0).dng(6).with_opcodes(3, &after);
    for level in [1, 2] {
        assert_near(view(&corrected, level), view(&plain, level));
        assert_near(view(&flat, level), view(&flat, 0));
    }
}

#[test]
fn the_profiler_names_the_opcodes() {
    let dng = defective(1).0.with_opcodes(2, &[Region([0, 0, 40, 54, 0, 1, 1, 1]).gain_map(1)]);
    let (_, timings) = export_as(&mut engine(), &edit(&dng), OutputTarget::rgba(crate::io::Depth::F32)).unwrap();
    let names: Vec<String> = timings.of(RowKind::Kernel).map(|row| row.name.to_string()).collect();
    assert_eq!(names[..3], ["FixBadPixelsConstant", "FixBadPixelsList", "GainMap"]);
}

#[test]
fn pixels_are_made_square_along_the_sensors_axes() {
    let flat = Readout::new(1, |_, _, _| 65535.0 * 0.25);
    let grey = to_encoded(0.25) as f32;
    for (orientation, [width, height]) in [(1, [48, 74]), (6, [74, 48])] {
        let stretched = export(&mut engine(), &edit(&flat.dng(orientation).with(DEFAULT_SCALE, &[1, 2])));
        stretched.assert_close(&Pixels::from_fn(width, height, |_, _| [grey, grey, grey, 1.0]), 1e-3, orientation);
    }
}

#[test]
fn a_lenss_opcodes_are_moved_to_the_upright_photo() {
    let warp = Opcode::new(1).longs([1]).doubles([1.0, 0.1, 0.0, 0.0, 0.01, 0.02, 0.5, 0.25]);
    let vignette = Opcode::new(3).doubles([0.3, 0.0, 0.0, 0.0, 0.0, 0.5, 0.25]);
    let opened = |orientation| {
        Readout::scene(1, 65535.0).dng(orientation).with_opcodes(3, &[warp.clone(), vignette.clone()]).open()
    };
    // The centre is at (27, 10) in the active area, so at (24, 9) in the crop of 48 by 37.
    for (orientation, center, tangential) in [(1, [24.0, 9.0], [0.01, 0.02]), (6, [28.0, 24.0], [0.02, -0.01])] {
        let lens = opened(orientation).mosaic.unwrap().lens;
        let (warp, vignette) = (lens.warp.unwrap(), lens.vignette.unwrap());
        assert_eq!((warp.center, warp.radius, warp.planes[2].tangential), (center, 27f64.hypot(30.0), tangential));
        assert_eq!((vignette.center, vignette.after_warp), (center, true));
    }
}

#[test]
fn what_is_not_applied_is_named_and_only_what_is_required_is_warned_of() {
    let opcodes =
        [Opcode::new(2).longs([1]), Opcode::new(77).optional().longs([5, 6]), Opcode::new(6).longs([1, 2, 21, 32])];
    let source = Readout::scene(1, 65535.0).dng(1).with_opcodes(3, &opcodes).open();
    assert_eq!(source.size(), (27, 19), "the bounds are trimmed after an opcode that is skipped");
    assert_eq!(source.notes, ["This DNG asks for a correction that is not applied: WarpFisheye."]);
    let not_applied = source.mosaic.unwrap().not_applied;
    assert_eq!(not_applied, ["WarpFisheye in opcode list 3", "Opcode 77 in opcode list 3, which is optional"]);
}

#[test]
fn a_lenss_opcode_that_is_not_valid_leaves_the_rest_of_its_list() {
    // A phone that has no calibration for its lens may write zeros.
    let warp = Opcode::new(1).optional().longs([1]).doubles([0.0; 8]);
    let opcodes = [Region([0, 0, 40, 54, 0, 3, 1, 1]).gain_map(3), warp];
    let source = Readout::scene(1, 65535.0).dng(1).with_opcodes(3, &opcodes).open();
    let mosaic = source.mosaic.unwrap();
    assert_eq!((source.notes.len(), mosaic.corrections.on_colors.len(), mosaic.lens.warp), (0, 1, None));
    assert_eq!(mosaic.not_applied, ["WarpRectilinear in opcode list 3, which is optional"]);
}

#[test]
fn a_damaged_list_gets_a_message_or_a_finite_picture() {
    let region = Region([1, 1, 40, 54, 0, 1, 2, 2]);
    let list = Opcode::list(&[
        region.gain_map(1),
        region.opcode(8).longs([2]).doubles([0.0, 1.0, 0.2]),
        region.opcode(7).longs([2]).shorts([9, 40000]),
        region.opcode(12).longs([2]).floats([1.0, 1.1]),
        Opcode::new(5).longs([0, 1, 1, 3, 3, 5, 5, 9, 9]),
    ]);
    let plain = Readout::scene(1, 65535.0).dng(1);
    let engine = &mut engine();
    let mut random = fastrand::Rng::with_seed(5);
    let mut refused = 0;
    for round in 0..150 {
        let mut bytes = list.clone();
        let start = random.usize(..bytes.len() / 4) * 4;
        let word = [0, 1, 0x7FFF_FFFF, u32::MAX, 0x7F7F_FFFF, 0x4E00_0000, 0x4260_0000, random.u32(..)][round % 8];
        bytes[start..start + 4].copy_from_slice(&word.to_be_bytes());
        let edit = edit(&plain.clone().with_list_bytes(1 + round % 3, bytes));
        refused += edit.picture.source.notes.iter().filter(|note| note.contains("opcode list")).count();
        assert!(export(engine, &edit).values.as_flattened().iter().all(|value| value.is_finite()), "round {round}");
    }
    assert!((15..135).contains(&refused), "{refused}");
    for end in 1..list.len() {
        assert!(plain.clone().with_list_bytes(2, list[..end].to_vec()).open().notes[0].contains("ends too soon"));
    }
}
