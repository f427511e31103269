//! Pictures, recipes and engines for tests.

pub mod color_difference;
pub mod scene;

use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::document::{Resources, answers};
use crate::filters::drawing::text::Outlines;
use crate::filters::mask::{self, Combine, Part};
use crate::filters::retouch::patches::Patches;
use crate::filters::retouch::remove;
use crate::filters::{Answer, Channels, Filter, Kind, ORDER_LETTERS, Rows, RowsKind, Value};
use crate::io::{Depth, Raster, Samples, Source};
use crate::pipeline::{Edit, Engine, Export, Frame, Jobs, Settings, Timings, View, ViewRequest, Watch, Zoom};
use crate::plan::{OutputTarget, Picture, Size};
use crate::recipe::{Recipe, Step};

pub fn device() -> Option<String> {
    std::env::var("DARKSLIDE_DEVICE").ok()
}

/// Without an OpenCL device this fails the test.
pub fn engine() -> Engine {
    Engine::open(&Settings { device: device(), memory: Some(512 << 20) }).unwrap()
}

/// The device with each family of kernel shapes: a CPU's, a GPU's, and those for the smallest limits.
pub fn engines() -> [Engine; 3] {
    [(true, 256, 32 << 10), (false, 256, 48 << 10), (false, 16, 8 << 10)].map(|(cpu, max_group, local_bytes)| {
        let mut engine = engine();
        engine.reshape(cpu, max_group, local_bytes);
        engine
    })
}

/// Takes out of `written` the parameters that `stored` does not name, such as those that a migration adds.
pub fn drop_added_params(written: &mut serde_json::Value, stored: &serde_json::Value) {
    for (step, old) in written["steps"].as_array_mut().unwrap().iter_mut().zip(stored["steps"].as_array().unwrap()) {
        step["params"].as_object_mut().unwrap().retain(|key, _| old["params"].get(key).is_some());
    }
}

pub fn recipe(steps: &[&str]) -> Recipe {
    Recipe::new(steps.iter().map(|step| step.parse().unwrap()).collect())
}

/// A part of a mask, from `KIND:KEY=VALUE,...`. A leading `-` subtracts it, `&` intersects it and `!` inverts it.
pub fn part(text: &str) -> Part {
    let (name, settings) = text.split_once(':').unwrap_or((text, ""));
    let kind = mask::KINDS.into_iter().find(|kind| name.ends_with(kind.name)).unwrap();
    let combine =
        [('-', Combine::Subtract), ('&', Combine::Intersect)].into_iter().find(|(sign, _)| name.contains(*sign));
    let mut part = Part {
        combine: combine.map_or(Combine::Add, |(_, combine)| combine),
        invert: name.contains('!'),
        ..Part::new(kind)
    };
    for (key, value) in settings.split(',').filter_map(|setting| setting.split_once('=')) {
        part.values
            .set(key, kind.params.iter().find(|param| param.name == key).unwrap().parse(value).unwrap())
            .unwrap();
    }
    part
}

/// The edit with a mask of these parts on the step at `index`.
pub fn masked(mut edit: Edit, index: usize, parts: &[&str]) -> Edit {
    edit.recipe.change_mask(index, |mask| mask.parts = parts.iter().map(|text| part(text)).collect());
    edit
}

/// Encoded RGBA.
#[derive(Clone, PartialEq)]
pub struct Pixels {
    pub width: i32,
    pub height: i32,
    pub values: Vec<[f32; 4]>,
}

impl Pixels {
    pub fn from_fn(width: i32, height: i32, mut pixel: impl FnMut(i32, i32) -> [f32; 4]) -> Self {
        Self { width, height, values: (0..width * height).map(|i| pixel(i % width, i / width)).collect() }
    }

    /// Waves, hard edges and noise, from 0 to 1.
    pub fn photo(width: i32, height: i32, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        Self::from_fn(width, height, |x, y| {
            let (patch, x, y) = (((x + y / 3) / 17 + y / 13) % 3, x as f32, y as f32);
            let waves = [(x * 0.11 + y * 0.05).sin(), (x * 0.03 - y * 0.13).cos(), (x.hypot(y) * 0.07).sin()];
            let [r, g, b] = waves.map(|wave| 0.27 + 0.25 * wave + 0.18 * patch as f32 + 0.1 * random.f32());
            [r, g, b, 1.0]
        })
    }

    /// With clear, partly clear and solid areas.
    pub fn transparent(self) -> Self {
        self.map(|x, y, [r, g, b, _]| [r, g, b, (((x + 2 * y) % 60 - 20) as f32 / 20.0).clamp(0.0, 1.0)])
    }

    /// From -0.5 to 1.5.
    pub fn out_of_range(self) -> Self {
        self.map(|_, _, [r, g, b, a]| [2.0 * r - 0.5, 2.0 * g - 0.5, 2.0 * b - 0.5, a])
    }

    pub fn map(&self, change: impl Fn(i32, i32, [f32; 4]) -> [f32; 4]) -> Self {
        Self::from_fn(self.width, self.height, |x, y| change(x, y, self.at(x, y)))
    }

    /// Beyond the edge, the edge pixel repeats.
    pub fn at(&self, x: i32, y: i32) -> [f32; 4] {
        self.values[(y.clamp(0, self.height - 1) * self.width + x.clamp(0, self.width - 1)) as usize]
    }

    pub fn picture(&self) -> Picture {
        Picture::of_floats(Size::new(self.width, self.height), &self.values)
    }

    pub fn edit(&self, steps: &[&str]) -> Edit {
        Resources::default().edit(self.picture(), recipe(steps))
    }

    #[track_caller]
    pub fn assert_close(&self, expected: &Self, tolerance: f32, what: impl std::fmt::Debug) {
        assert_eq!((self.width, self.height), (expected.width, expected.height), "{what:?}");
        for (i, (got, wanted)) in (0..).zip(self.values.iter().zip(&expected.values)) {
            let close = got.iter().zip(wanted).all(|(a, b)| (a - b).abs() <= tolerance);
            assert!(close, "{what:?} at ({}, {}): {got:?}, not {wanted:?}", i % self.width, i / self.width);
        }
    }
}

/// The edit with the answers that its steps lack, and what there is to tell the user. There is no selection model.
pub fn try_answered(mut edit: Edit) -> Result<(Edit, Vec<String>), String> {
    // One for each test, because opening a GPU takes longer than most of them.
    thread_local!(static JOBS: Jobs = Jobs::on(engine()));
    let notes = JOBS.with(|jobs| answers::complete(&mut edit, &Resources::default(), jobs))?;
    Ok((edit, notes))
}

pub fn answered(edit: Edit) -> (Edit, Vec<String>) {
    try_answered(edit).unwrap()
}

pub fn export_as(
    engine: &mut Engine,
    edit: &Edit,
    target: OutputTarget,
) -> Result<(Raster, Timings), crate::pipeline::Error> {
    let mut export = Export::new(edit.clone(), target, edit.outcome()?.full)?;
    engine.export(&mut export, &Watch::NONE)?;
    Ok(export.finish())
}

/// The edit as a float file would hold it.
pub fn export(engine: &mut Engine, edit: &Edit) -> Pixels {
    let (raster, _) = export_as(engine, edit, OutputTarget::rgba(Depth::F32)).unwrap();
    let values = bytemuck::pod_collect_to_vec(raster.samples.bytes());
    Pixels { width: raster.width as i32, height: raster.height as i32, values }
}

pub fn request(edit: &Edit, width: i32, height: i32, zoom: Zoom) -> ViewRequest {
    ViewRequest::new(edit.clone(), View { size: Size::new(width, height), zoom })
}

pub fn show(engine: &mut Engine, request: &ViewRequest, level: u32) -> (Frame, Vec<u8>) {
    let frame = engine.preview(request, level, &Watch::NONE).unwrap();
    let pixels = engine.pixels(&frame).to_vec();
    (frame, pixels)
}

/// Every value within its slider, and distances small enough for a quick test.
pub fn random_step(filter: &'static Filter, random: &mut Rng) -> Step {
    let mut step = Step::new(filter);
    for param in filter.params {
        let value = match param.kind {
            Kind::Number(number) => {
                let [low, high] = number.slider;
                let high = match (number.logarithmic, &*param.unit) {
                    (true, _) => high.min(4.0 * number.default.max(1.0)),
                    (_, "px") if number.side.is_some() => 18.0,
                    (_, "px") => high.min(low + 40.0),
                    _ => high,
                };
                Value::Number(number.nearest(low + (high - low) * random.f64()))
            }
            Kind::Choice(choices) => Value::Text(choices[random.usize(..choices.len())].to_owned()),
            Kind::Color { .. } => Value::Text(format!("#{:08x}", random.u32(..))),
            Kind::Order => {
                Value::Text((0..4).map(|_| char::from(ORDER_LETTERS.as_bytes()[random.usize(..10)])).collect())
            }
            Kind::File(_) | Kind::Text { .. } | Kind::Lines { .. } => continue,
            Kind::Answer => Value::Answer(random_answer(filter, random)),
            Kind::Rows { kind, .. } => Value::Rows(random_rows(kind, random)),
        };
        step.set(&param.name, value).unwrap();
    }
    if random.u8(..4) == 0 {
        (step.opacity, step.channels) = (random.f64(), Channels(std::array::from_fn(|_| random.u8(..4) > 0)));
    }
    step
}

/// A few patches, or the outline of a letter.
fn random_answer(filter: &Filter, random: &mut Rng) -> Answer {
    if filter == &remove::FILTER {
        let [x, y] = [random.i32(8..20), random.i32(8..16)];
        let offsets = [(); 2].map(|()| [random.i32(14..24), random.i32(-7..8)]);
        let pixels =
            (0..120).map(|index| ([x + index % 12, y + index / 12], offsets[usize::from(index % 12 > index / 12)]));
        return Patches::of_pixels(Size::new(60, 40), pixels).to_answer();
    }
    let radius = 500.0 + 900.0 * random.f64();
    let ring = kurbo::CircleSegment::new((0.0, 0.0), radius, radius / 2.0, 0.0, 5.0);
    Outlines { size: [2.0 * radius; 2], letters: kurbo::Shape::to_path(&ring, 1.0) }.to_answer()
}

fn random_rows(kind: RowsKind, random: &mut Rng) -> Rows {
    if let RowsKind::Numbers(shape) = kind {
        return Rows::parse(shape.example).unwrap();
    }
    let (height, width) = (1 + 2 * random.usize(1..3), 1 + 2 * random.usize(..3));
    let row = |index: usize| match kind {
        RowsKind::Curve => [(); 2].map(|()| (index as f64 + 0.8 * random.f64()) / height as f64).to_vec(),
        RowsKind::Matrix => (0..width).map(|_| (2.4 * random.f64() - 0.2) / (width * height) as f64).collect(),
        RowsKind::Spots => {
            [1.0, 1.0, 0.06, 1.0, 1.0].map(|most| most * random.f64()).into_iter().chain([(index % 2) as f64]).collect()
        }
        RowsKind::Numbers(_) => unreachable!(),
        RowsKind::Strokes => {
            let brush = [0.1 * random.f64(), random.f64(), random.f64(), f64::from(index % 3 == 2)];
            brush.into_iter().chain((0..2 * width).map(|_| random.f64())).collect()
        }
    };
    (0..height).map(row).collect()
}

/// An 8-bit file of the generated landscape, in the format that its name says.
pub fn write_photo(folder: &Path, name: &str) -> PathBuf {
    let (path, size) = (folder.join(name), Size::new(300, 200));
    let floats: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(crate::document::sample(size).raster.samples.bytes());
    let samples = Samples::U8(floats.iter().flat_map(|pixel| &pixel[..3]).map(|v| (v * 255.0).round() as u8).collect());
    let source = Source::from_raster(Raster { width: 300, height: 200, channels: 3, samples });
    let format = crate::io::Format::from_extension(&path.extension().unwrap().to_string_lossy()).unwrap();
    let encoding = crate::document::export::Options::new(format).encoding(&source);
    crate::io::save(&path, crate::io::Rendered::whole(&source.raster), &encoding, &source, true, &false.into())
        .unwrap();
    path
}

/// The sRGB curve, mirrored below zero.
pub fn to_linear(v: f64) -> f64 {
    if v.abs() <= 0.04045 { v / 12.92 } else { ((v.abs() + 0.055) / 1.055).powf(2.4).copysign(v) }
}

pub fn to_encoded(v: f64) -> f64 {
    if v.abs() <= 0.0031308 { v * 12.92 } else { (1.055 * v.abs().powf(1.0 / 2.4) - 0.055).copysign(v) }
}
