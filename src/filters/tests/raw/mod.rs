mod color;
mod detail;
mod highlights;

use crate::filters::Value;
use crate::io::{self, Calibration, Depth, Mosaic};
use crate::pipeline::{Edit, Engine, RowKind, Settings, Timings, ViewRequest, Watch, Zoom};
use crate::plan::{OutputTarget, Picture, Size};
use crate::testing::{
    Pixels, device, engine, engines, export, export_as, recipe, request, show, to_encoded, to_linear,
};

#[derive(Clone, Copy, Debug)]
enum Sensor {
    Filtered(&'static [u8]),
    ThreeChannel,
    Monochrome,
}

const BAYER: Sensor = Sensor::Filtered(&[0, 1, 1, 2]);
#[rustfmt::skip]
const X_TRANS: Sensor = Sensor::Filtered(&[
    1, 1, 0, 1, 1, 2,  1, 1, 2, 1, 1, 0,  2, 0, 1, 0, 2, 1,
    1, 1, 2, 1, 1, 0,  1, 1, 0, 1, 1, 2,  0, 2, 1, 2, 0, 1,
]);
const COLOR_SENSORS: [Sensor; 6] = [
    BAYER,
    Sensor::Filtered(&[2, 1, 1, 0]),
    Sensor::Filtered(&[1, 0, 2, 1]),
    Sensor::Filtered(&[1, 2, 0, 1]),
    X_TRANS,
    Sensor::ThreeChannel,
];
const WITH_DETAIL: &str = "raw:sharpen=50,color-noise=50,hot-pixels=remove";
/// Green clips at 1, blue at 1.5 and red at 2.
const BALANCE: [f32; 3] = [2.0, 1.0, 1.5];

impl Sensor {
    /// A DNG of these samples, opened, with its description then changed by `describe`.
    fn record(self, size: Size, sample: impl Fn(i32, i32, usize) -> u16, describe: impl Fn(&mut Mosaic)) -> Picture {
        let (pattern, channels) = match self {
            Self::Filtered(pattern) => (pattern, 1),
            Self::ThreeChannel => (&[][..], 3),
            Self::Monochrome => (&[][..], 1),
        };
        let n = pattern.len().isqrt() as i32;
        let samples = (0..size.width * size.height * channels).map(|i| {
            let (x, y) = (i / channels % size.width, i / channels / size.width);
            sample(x, y, if n == 0 { (i % channels) as usize } else { pattern[(y % n * n + x % n) as usize].into() })
        });
        let samples: Vec<u16> = samples.collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        let bytes = io::fixtures::dng(size.width as u32, size.height as u32, n as u32, pattern, &samples);
        std::fs::write(&file, bytes).unwrap();
        let mut source = io::open(file.path()).unwrap();
        describe(source.mosaic.as_mut().unwrap());
        Picture::new(source)
    }

    /// By a camera that sees linear sRGB once it is balanced.
    fn shoot(self, scene: &Pixels) -> Picture {
        let light = |x, y, c: usize| to_linear(scene.at(x, y)[c].into()) / f64::from(BALANCE[c]);
        let sample = |x, y, c| (light(x, y, c) * 65535.0).round() as u16;
        self.record(Size::new(scene.width, scene.height), sample, as_linear_srgb)
    }
}

/// A camera that sees linear sRGB once it is balanced.
fn as_linear_srgb(mosaic: &mut Mosaic) {
    mosaic.white_balance = BALANCE;
    mosaic.to_srgb = io::matrix::narrow(io::matrix::IDENTITY);
    mosaic.calibration = Calibration::default();
}

fn edit(picture: &Picture, steps: &[&str]) -> Edit {
    Edit::new(picture.clone(), recipe(steps))
}

fn flat(width: i32, height: i32, light: [f64; 3]) -> Pixels {
    let [r, g, b] = light.map(|light| to_encoded(light) as f32);
    Pixels::from_fn(width, height, |_, _| [r, g, b, 1.0])
}

/// Fine rings and hard slanted edges in the light, over gentler colours, as in a photo.
fn scene(width: i32, height: i32) -> Pixels {
    Pixels::from_fn(width, height, |x, y| {
        let (patch, x, y) = (((x + y / 3) / 23 + y / 19) % 3, x as f32, y as f32);
        let light = 0.45 + 0.2 * (x.hypot(y).powi(2) * 0.004).sin() + 0.15 * patch as f32;
        let [r, g, b] = [x * 0.05, y * 0.04, (x - y) * 0.03].map(|phase| light * (0.8 + 0.15 * phase.sin()));
        [r, g, b, 1.0]
    })
}

fn ran(timings: &Timings) -> Vec<String> {
    timings.of(RowKind::Kernel).map(|row| format!("{} {}", row.step(), row.name)).collect()
}

#[test]
fn a_flat_colour_comes_back_to_the_very_edges() {
    let engine = &mut engine();
    for (sensor, [width, height]) in COLOR_SENSORS.into_iter().flat_map(|s| [[23, 16], [3, 3], [4, 9]].map(|z| (s, z)))
    {
        let color = flat(width, height, [0.8, 0.2, 0.06]);
        export(engine, &edit(&sensor.shoot(&color), &["raw"])).assert_close(&color, 5e-5, sensor);
    }
}

#[test]
fn levels_balance_and_matrix_follow_their_formula() {
    let (stored, black, white) = ([1900u16, 2500, 700], [510.0, 512.0, 520.0], [4000.0, 4095.0, 3900.0]);
    let matrix = [[1.7, -0.6, -0.1], [-0.2, 1.5, -0.3], [0.05, -0.55, 1.5]];
    // Warmth of 30 and tint of -40, in stops.
    let shift = [0.3 - 0.1, 0.1, -0.3 - 0.1f64];
    let camera = [0, 1, 2].map(|c| {
        let unit = (f64::from(stored[c]) - black[c]) / (white[c] - black[c]);
        unit * f64::from(BALANCE[c]) * (shift[c] + 0.75).exp2()
    });
    let expected = matrix.map(|row| row.iter().zip(camera).map(|(a, b)| a * b).sum::<f64>());
    assert!(expected[0] > 1.0 && expected[2] < 0.0, "nothing may be clamped");
    let narrow = |values: [f64; 3]| values.map(|value| value as f32);
    let describe = |mosaic: &mut Mosaic| {
        (mosaic.black, mosaic.white, mosaic.white_balance) = (narrow(black), narrow(white), BALANCE);
        (mosaic.to_srgb, mosaic.baseline_ev) = (matrix.map(narrow), 0.75);
        mosaic.calibration = Calibration::default();
    };
    let engine = &mut engine();
    for sensor in [BAYER, X_TRANS, Sensor::ThreeChannel] {
        let picture = sensor.record(Size::new(13, 8), |_, _, c| stored[c], describe);
        export(engine, &edit(&picture, &["raw:warmth=30,tint=-40"])).assert_close(&flat(13, 8, expected), 2e-5, sensor);
    }
}

#[test]
fn a_monochrome_sensor_keeps_every_sample() {
    let sample = |x: i32, y: i32| ((x * 7919 + y * 104_729) % 65536) as u16;
    let picture = Sensor::Monochrome.record(Size::new(17, 9), |x, y, _| sample(x, y), |_| {});
    let expected = Pixels::from_fn(17, 9, |x, y| flat(1, 1, [f64::from(sample(x, y)) / 65535.0; 3]).values[0]);
    export(&mut engine(), &edit(&picture, &["raw"])).assert_close(&expected, 2e-5, "monochrome");
}

#[test]
fn the_demosaic_is_far_better_than_bilinear() {
    let (scene, engine) = (scene(150, 110), &mut engine());
    let psnr = |result: &Pixels| {
        let pairs = result.values.as_flattened().iter().zip(scene.values.as_flattened());
        -10.0 * (pairs.map(|(a, b)| f64::from(a - b).powi(2)).sum::<f64>() / (150.0 * 110.0 * 3.0)).log10()
    };
    for sensor in &COLOR_SENSORS[..5] {
        let Sensor::Filtered(pattern) = sensor else { unreachable!() };
        let n = pattern.len().isqrt() as i32;
        let color_at = |x: i32, y: i32| usize::from(pattern[(y.rem_euclid(n) * n + x.rem_euclid(n)) as usize]);
        let bilinear = scene.map(|x, y, own| {
            let [r, g, b] = [0, 1, 2].map(|c| {
                let around = (0..9).map(|i| (x + i % 3 - 1, y + i / 3 - 1)).filter(|&(i, j)| color_at(i, j) == c);
                let values: Vec<f32> = around.map(|(i, j)| scene.at(i, j)[c]).collect();
                if color_at(x, y) == c { own[c] } else { values.iter().sum::<f32>() / values.len() as f32 }
            });
            [r, g, b, 1.0]
        });
        let (ours, plain) = (psnr(&export(engine, &edit(&sensor.shoot(&scene), &["raw"]))), psnr(&bilinear));
        assert!(ours > plain + 6.0, "{sensor:?}: {ours} dB, against {plain}");
    }
}

#[test]
fn a_straight_edge_between_saturated_colours_has_no_zipper() {
    let engine = &mut engine();
    for (sensor, edge) in [BAYER, X_TRANS].into_iter().flat_map(|sensor| (12..15).map(move |edge| (sensor, edge))) {
        let scene = Pixels::from_fn(30, 24, |_, y| if y < edge { [0.8, 0.2, 0.2, 1.0] } else { [0.2, 0.3, 0.8, 1.0] });
        let result = export(engine, &edit(&sensor.shoot(&scene), &["raw"]));
        let along = scene.map(|x, y, _| result.at(x.clamp(6, 23), y));
        along.assert_close(&scene.map(|_, y, _| result.at(12, y)), 0.05, (sensor, edge));
    }
}

#[test]
fn tiles_and_views_have_the_bits_of_the_whole() {
    let blown = Pixels::photo(211, 157, 1).out_of_range();
    let mut tight = Engine::open(&Settings { device: device(), memory: Some(400 << 10) }).unwrap();
    for sensor in [BAYER, X_TRANS] {
        let edit = edit(&sensor.shoot(&blown), &[WITH_DETAIL]);
        for engine in &mut engines() {
            let (file, _) = export_as(engine, &edit, OutputTarget::rgba(Depth::U8)).unwrap();
            for centre in [[0.0, 0.0], [101.0, 77.0], [120.0, 88.0], [999.0, 999.0]] {
                let request = request(&edit, 61, 47, Zoom::At { scale: 1.0, centre });
                let frame = engine.preview(&request, 0, &Watch::NONE).unwrap();
                let row = |y: i32| &file.samples.bytes()[(y * 211 + frame.rect.x0) as usize * 4..][..61 * 4];
                assert!(frame.rect.ys().flat_map(row).eq(engine.pixels(&frame)), "{sensor:?} at {centre:?}");
            }
        }
        let mut roomy = engine();
        for (cpu, max_group) in [(true, 256), (false, 256), (false, 16)] {
            for engine in [&mut roomy, &mut tight] {
                engine.reshape(cpu, max_group, 32 << 10);
                engine.clear();
            }
            export(&mut tight, &edit).assert_close(&export(&mut roomy, &edit), 0.0, sensor);
            let fit = request(&edit, 50, 50, Zoom::Fit);
            assert!([1, 2].into_iter().all(|level| show(&mut tight, &fit, level).1 == show(&mut roomy, &fit, level).1));
        }
    }
}

#[test]
fn a_draft_has_the_brightness_and_colour_of_the_result() {
    let (scene, engine) = (Pixels::photo(384, 288, 2), &mut engine());
    for sensor in [BAYER, X_TRANS, Sensor::ThreeChannel] {
        let request = request(&edit(&sensor.shoot(&scene), &["raw"]), 24, 24, Zoom::Fit);
        let exact = show(engine, &request, 0).1;
        for (level, channel) in (1..=4).flat_map(|level| (0..3).map(move |channel| (level, channel))) {
            let pairs = show(engine, &request, level).1.into_iter().zip(&exact).skip(channel).step_by(4);
            let errors: Vec<f64> = pairs.map(|(a, &b)| (f64::from(a) - f64::from(b)) / (24.0 * 18.0)).collect();
            let (bias, spread) = (errors.iter().sum::<f64>(), errors.iter().map(|error| error.abs()).sum::<f64>());
            assert!(bias.abs() < 0.5 && spread < 1.5, "{sensor:?} at level {level}: {bias}, {spread}");
        }
    }
}

#[test]
fn a_grey_stays_grey_with_too_few_pixels_for_every_colour() {
    let engine = &mut engine();
    for (sensor, [width, height]) in COLOR_SENSORS.into_iter().flat_map(|s| [[1, 1], [2, 2], [9, 1]].map(|z| (s, z))) {
        let grey = flat(width, height, [0.2; 3]);
        let edit = edit(&sensor.shoot(&grey), &["raw"]);
        export(engine, &edit).assert_close(&grey, 5e-5, sensor);
        for level in 1..=3 {
            let draft = show(engine, &request(&edit, 9, 9, Zoom::Fit), level).1;
            assert!(draft.chunks(4).all(|pixel| pixel == [124, 124, 124, 255]), "{sensor:?}: {draft:?}");
        }
    }
}

#[test]
fn the_first_development_that_is_on_acts_first() {
    let (picture, engine) = (BAYER.shoot(&scene(40, 30)), &mut engine());
    let mut result = |steps: &[&str], off: Option<usize>| {
        let mut edit = edit(&picture, steps);
        off.into_iter().for_each(|index| edit.recipe.steps[index].enabled = false);
        export(engine, &edit)
    };
    let (plain, warm) = (result(&["raw", "look"], None), result(&["raw:warmth=50", "look"], None));
    assert!(warm != plain);
    assert!(result(&["look", "raw:warmth=50", "raw:tint=50"], None) == warm);
    assert!(result(&["raw:tint=50", "look", "raw:warmth=50"], Some(0)) == warm);
    assert!(result(&["raw:warmth=50", "look"], Some(0)) == plain);
    assert!(result(&["look"], None) == plain);
}

#[test]
fn opacity_and_channels_fade_to_the_default_development() {
    let (picture, engine) = (BAYER.shoot(&scene(40, 30)), &mut engine());
    let [plain, warm, faded] = ["raw", "raw:warmth=80", "raw:warmth=80,opacity=0.5,channels=r"]
        .map(|step| export(engine, &edit(&picture, &[step])));
    faded.assert_close(&plain.map(|x, y, [r, g, b, a]| [r.midpoint(warm.at(x, y)[0]), g, b, a]), 1e-6, "faded");
}

#[test]
fn only_a_raw_is_developed() {
    let (photo, engine) = (Pixels::photo(20, 10, 3).transparent(), &mut engine());
    export(engine, &photo.edit(&["raw:warmth=80,opacity=0.5"])).assert_close(&photo, 0.0, "not a RAW");
}

#[test]
fn passes_carry_their_steps_number_and_the_white_balance_does_not_demosaic_again() {
    let (picture, engine) = (BAYER.shoot(&scene(40, 30)), &mut engine());
    engine.fusion = false;
    for (level, demosaic) in [(0, "2 demosaic"), (1, "2 bin")] {
        let edit = edit(&picture, &["look", WITH_DETAIL]);
        let mut view = ViewRequest { editing: Some(2), dragging: true, ..request(&edit, 40, 30, Zoom::Fit) };
        let first = ran(&engine.preview(&view, level, &Watch::NONE).unwrap().timings);
        assert!(first.iter().any(|row| row == demosaic), "{first:?}");
        for (key, value) in [("warmth", 10.0), ("temperature", 4000.0)] {
            view.edit.recipe.steps[1].set(key, Value::Number(value)).unwrap();
            let again = ran(&engine.preview(&view, level, &Watch::NONE).unwrap().timings);
            let own: Vec<&str> = again.iter().filter_map(|row| row.strip_prefix("2 ")).collect();
            assert!(matches!(own[..], ["camera colour"] | ["sharpen", "camera colour"]), "{own:?}");
        }
    }
}

/// Small enough for Oclgrind.
#[test]
fn every_shape_of_every_raw_kernel_agrees_on_a_small_image() {
    let (blown, mut engines) = (Pixels::photo(41, 27, 7).out_of_range(), engines());
    // Fused programs are compiled on a second thread, which Oclgrind cannot take.
    engines.iter_mut().for_each(|engine| engine.fusion = false);
    for sensor in [BAYER, X_TRANS, Sensor::ThreeChannel] {
        let edit = edit(&sensor.shoot(&blown), &[WITH_DETAIL, "look"]);
        let at = |centre| Zoom::At { scale: 1.0, centre };
        for (zoom, level) in [(at([0.0; 2]), 0), (at([99.0; 2]), 0), (Zoom::Fit, 1), (Zoom::Fit, 2)] {
            let views = engines.each_mut().map(|engine| show(engine, &request(&edit, 9, 5, zoom), level).1);
            let agree = |other: &Vec<u8>| other.iter().zip(&views[0]).all(|(a, b)| a.abs_diff(*b) <= 1);
            assert!(views.iter().all(agree), "{sensor:?} at level {level}");
        }
    }
}
