//! A gain map on its way through an edit and into a file.

use super::{ExportJob, Options};
use crate::document::Resources;
use crate::io::{self, Format, GainMap, GainMapChoice, Raster, Samples, Source};
use crate::pipeline::{Edit, Engine, Watch};
use crate::plan::{Picture, Size};
use crate::testing::{Pixels, engine, masked, recipe, to_encoded};

const WIDTH: i32 = 96;
const HEIGHT: i32 = 64;
const MOST_STOPS: f32 = 2.0;
/// Two JPEGs and their 8 bits lie between the stops that are planned and those that are read.
const TOLERANCE: f64 = 0.08;
/// The whole of the left third, and none of the right half.
const LEFT: &str = "linear:x0=0.4,y0=0.5,x1=0.45,y1=0.5";

fn edit_with_map(stops: impl Fn(i32, i32) -> f32, steps: &[&str]) -> Edit {
    let floats = Pixels::from_fn(WIDTH, HEIGHT, |x, y| [stops(x, y); 4]).values.into_flattened();
    let stops = Raster { width: WIDTH as u32, height: HEIGHT as u32, channels: 4, samples: Samples::F32(floats) };
    let photo = Pixels::photo(WIDTH, HEIGHT, 1).picture();
    let source = Source { gain_map: GainMap::made(&stops), ..Source::clone(&photo.source) };
    Resources::default().edit(Picture::new(source), recipe(steps))
}

fn ramp(x: i32, y: i32) -> f32 {
    MOST_STOPS * (x + 2 * y) as f32 / (WIDTH + 2 * HEIGHT) as f32
}

/// Greys that rise by a stop every 16 pixels, from this many stops over white.
fn six_stops(first: f64) -> Pixels {
    Pixels::from_fn(WIDTH, 8, |x, _| {
        let grey = to_encoded((first + f64::from(x) / 16.0).exp2()) as f32;
        [grey, grey, grey, 1.0]
    })
}

/// Writing that is only in the left quarter of the map.
fn secret(x: i32, y: i32) -> f32 {
    if x < WIDTH / 4 && (x / 2 + y / 2) % 2 == 0 { MOST_STOPS } else { 1.0 }
}

struct Written {
    source: Source,
    notes: Vec<String>,
}

impl Written {
    fn new(engine: &mut Engine, edit: Edit, options: Options) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let output = folder.path().join("out").with_extension(options.format.extension());
        let job = ExportJob::new(edit, output.clone(), options, Default::default());
        let render = |mut export| engine.export(&mut export, &Watch::NONE).map(|()| export);
        let notes = job.run(&false.into(), render).unwrap().notes;
        Self { source: io::open(&output).unwrap(), notes }
    }

    fn stops(&self, x: i32, y: i32) -> f64 {
        let GainMap { raster, meaning } = self.source.gain_map.as_ref().unwrap();
        meaning.stops(0, f64::from(raster.samples.bytes()[(y * raster.width as i32 + x) as usize]) / 255.0)
    }
}

fn jpeg(gain_map: GainMapChoice) -> Options {
    Options { gain_map, quality: 100, ..Options::new(Format::Jpeg) }
}

fn unfused() -> Engine {
    let mut engine = engine();
    engine.fusion = false;
    engine
}

#[test]
fn the_map_follows_geometry_and_outlasts_tone_and_the_picture_is_the_ordinary_export() {
    let engine = &mut unfused();
    let steps = ["exposure:ev=0.7", "crop:left=20,top=10,width=60,height=40", "orient:turn=180", "black-white"];
    let edit = edit_with_map(ramp, &steps);
    let dithered = |choice| Options { dither: true, ..jpeg(choice) };
    let with = Written::new(engine, edit.clone(), dithered(GainMapChoice::Keep));
    for (x, y) in (0..60).flat_map(|x| (0..40).map(move |y| (x, y))) {
        let expected = f64::from(ramp(79 - x, 49 - y));
        assert!((with.stops(x, y) - expected).abs() < TOLERANCE, "{} at {x}, {y}, not {expected}", with.stops(x, y));
    }
    let without = Written::new(engine, edit, dithered(GainMapChoice::None));
    assert!(without.source.gain_map.is_none() && without.notes.is_empty() && with.notes.is_empty());
    assert_eq!(with.source.raster.samples.bytes(), without.source.raster.samples.bytes());
}

#[test]
fn the_map_takes_a_lenss_distortion_but_not_its_vignetting_or_fringes() {
    let engine = &mut unfused();
    let barrel = "lens-profile:bends=0 0 1 1 0 -0.2 0 0 0 0 0 0";
    let fringes = "color-bends=0 0 1 1.1 0 0 0 0 0 0 0 0;0 0 1 1 0 0 0 0 0 0 0 0;0 0 1 0.9 0 0 0 0 0 0 0 0";
    let sensor = "sensor-colors=1.7 -0.6 -0.1;-0.2 1.5 -0.3;0 -0.5 1.5";
    let profile = format!("{barrel},{fringes},{sensor},gain=0 0 1 -0.5 0 0 0 0 -1 0");
    let mut written = |steps: &[&str]| Written::new(engine, edit_with_map(ramp, steps), jpeg(GainMapChoice::Keep));
    let [bent, corrected] = [written(&[barrel]), written(&[&format!("fringes:red=1000,{sensor}"), &profile])];
    let map = recipe(&[barrel]).map_at(1, Size::new(WIDTH, HEIGHT));
    for (x, y) in (0..WIDTH).flat_map(|x| (0..HEIGHT).map(move |y| (x, y))) {
        let [across, down] = map.place([f64::from(x) + 0.5, f64::from(y) + 0.5]);
        let expected = ramp((across * f64::from(WIDTH)) as i32, (down * f64::from(HEIGHT)) as i32);
        assert!((bent.stops(x, y) - f64::from(expected)).abs() < 0.04, "at {x}, {y}");
        assert_eq!(corrected.stops(x, y), bent.stops(x, y), "at {x}, {y}");
    }
}

#[test]
fn what_steps_cover_is_gone_from_the_map_and_the_rest_stays() {
    let engine = &mut unfused();
    let covers: [&[&str]; 6] = [
        &["exposure:ev=-20"],
        &["exposure:ev=20"],
        &["exposure:ev=-5"; 4],
        &["curves:master=0 0.5;1 0.5"],
        &["blur:sigma=8"],
        &["heal:spots=0.1 0.5 0.2 0.7 0.5 0"],
    ];
    for steps in covers {
        let edit = (0..steps.len()).fold(edit_with_map(secret, steps), |edit, index| masked(edit, index, &[LEFT]));
        let written = Written::new(engine, edit, jpeg(GainMapChoice::Keep));
        // The writing is a whole stop, between these neighbours.
        let contrasts = (0..20).flat_map(|x| (24..40).map(move |y| (x, y))).map(|(x, y)| {
            let sign = f64::from(secret(x, y) - secret(x, y + 2));
            sign * (written.stops(x, y) - written.stops(x, y + 2))
        });
        let legible = contrasts.sum::<f64>() / 320.0;
        assert!(legible.abs() < 0.01, "{steps:?} leaves {legible} of the writing");
        assert!((written.stops(80, 30) - 1.0).abs() < TOLERANCE, "{steps:?}");
    }
}

#[test]
fn a_made_map_gives_back_the_light_above_white() {
    let engine = &mut unfused();
    let photo = six_stops(-3.0);
    for steps in [&[][..], &["tone-map:headroom=3"]] {
        let written = Written::new(engine, photo.edit(steps), jpeg(GainMapChoice::Make));
        let shown = |x: i32| {
            let sdr = f64::from(written.source.raster.samples.bytes()[3 * x as usize]) / 255.0;
            crate::testing::to_linear(sdr).log2() + written.stops(x, 0)
        };
        // From one stop above white to three.
        assert!((shown(95) - shown(64) - 31.0 / 16.0).abs() < TOLERANCE, "{steps:?}: {} {}", shown(64), shown(95));
        assert!((shown(64) - 1.0).abs() < 0.2 && written.stops(0, 0) < TOLERANCE, "{steps:?}: {}", shown(64));
    }
}

#[test]
fn a_made_map_gives_back_what_a_look_rolled_off_whatever_the_cameras_baseline() {
    let engine = &mut unfused();
    let mut made = |baseline: f64| {
        let edit = six_stops(-4.0 - baseline).edit(&[&format!("look:baseline={baseline}")]);
        Written::new(engine, edit, jpeg(GainMapChoice::Make))
    };
    let usual = made(0.0);
    // Over the last stop the picture is all but white, so the map must rise by nearly all of it.
    assert!(usual.stops(0, 0) < TOLERANCE && (usual.stops(95, 0) - usual.stops(79, 0) - 1.0).abs() < TOLERANCE);
    for baseline in [-2.0, 2.0] {
        let other = made(baseline);
        assert!((0..WIDTH).all(|x| (other.stops(x, 0) - usual.stops(x, 0)).abs() < TOLERANCE), "{baseline}");
    }
}

#[test]
fn an_export_without_the_map_that_was_wanted_says_why() {
    let engine = &mut unfused();
    let png = Written::new(engine, edit_with_map(ramp, &[]), Options::new(Format::Png));
    assert!(png.notes.concat().contains("PNG file has no HDR gain map"), "{:?}", png.notes);
    let dull = Pixels::from_fn(8, 8, |_, _| [0.5, 0.5, 0.5, 1.0]).edit(&[]);
    let made = Written::new(engine, dull.clone(), jpeg(GainMapChoice::Make));
    assert!(made.source.gain_map.is_none() && made.notes.concat().contains("No HDR gain map was made"));
    assert!(Written::new(engine, dull, Options::new(Format::Png)).notes.is_empty());
}
