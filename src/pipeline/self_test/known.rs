//! The cases whose answers are worked out from a formula: each filter's own, and those of passes that no row of pixels
//! reaches.

use std::f32::consts::TAU;
use std::path::Path;

use super::Extent;
use super::case::{Case, Expected, Outcome};
use crate::filters::mask::{BRUSH, Part};
use crate::filters::user::UserKernel;
use crate::filters::{self, Filter, KnownAnswer, Registry, Role};
use crate::io::{Mosaic, Raster, Samples, Source};
use crate::pipeline::{Edit, Error, Overlay};
use crate::plan::{BINS, Picture, Size};
use crate::recipe::{Recipe, Step};

const TOLERANCE: f32 = 2e-5;
/// Those that a RAW's start and the first sliders use.
const QUICK_FILTERS: [&str; 8] = ["raw", "look", "white-balance", "exposure", "tone", "saturation", "sharpen", "crop"];
/// It spans several work-groups of most kernels, and ends inside one.
const SIZE: Size = Size::new(150, 134);
pub const BAYER: [u8; 4] = [0, 1, 1, 2];

pub fn cases(extent: Extent) -> Result<Vec<Case>, Error> {
    let mut cases = Vec::new();
    for filter in filters::all() {
        if extent == Extent::Full || QUICK_FILTERS.contains(&filter.name) {
            cases.push(of_filter(filter)?);
        }
    }
    cases.extend([scaled_view(), histogram(), blur(2.0)?, blur(10.0)?]);
    if extent == Extent::Full {
        cases.extend([wide_median()?, brush()?, users_kernel()?]);
    }
    Ok(cases)
}

pub fn step(text: &str) -> Result<Step, Error> {
    Step::parse(text, &Registry::default()).map_err(Error::Recipe)
}

/// A step with the settings of the filter's known answer.
pub fn known_step(filter: &Filter, known: &KnownAnswer) -> Result<Step, Error> {
    step(&format!("{}:{}", filter.name, known.settings))
}

/// The pixels as a sensor with this square pattern, and whose every number matters, would record them.
pub fn photographed(size: Size, pixels: &[[f32; 4]], pattern: &[u8]) -> Picture {
    let period = pattern.len().isqrt();
    let mosaic = Mosaic {
        pattern: pattern.to_vec(),
        period: period as u32,
        black: [0.125; 3],
        white: [1.0; 3],
        white_balance: [2.0, 1.0, 1.5],
        to_srgb: [[1.5, -0.25, -0.25], [-0.25, 1.5, -0.25], [0.0, -0.5, 1.5]],
        baseline_ev: 0.5,
        ..Mosaic::default()
    };
    let width = size.width as usize;
    let color = |index: usize| usize::from(pattern[index / width % period * period + index % width % period]);
    let samples = Samples::F32(pixels.iter().enumerate().map(|(index, pixel)| pixel[color(index)]).collect());
    let raster = Raster { width: size.width as u32, height: size.height as u32, channels: 1, samples };
    Picture::new(Source { mosaic: Some(mosaic), ..Source::from_raster(raster) })
}

fn of_filter(filter: &Filter) -> Result<Case, Error> {
    let known = filter.known_answer();
    let width = known.input.len() as i32;
    let picture = match filter.role {
        Role::Develop { .. } => photographed(Size::new(width, 2), &known.input.repeat(2), &BAYER),
        _ => Picture::of_floats(Size::new(width, 1), known.input),
    };
    let edit = Edit::new(picture, Recipe::new(vec![known_step(filter, known)?]));
    let expected =
        Expected::Pixels { pixels: known.expected.iter().copied().map(Some).collect(), tolerance: TOLERANCE };
    Ok(Case::new(format!("filter {}", filter.name), edit, expected))
}

pub fn each_pixel<T>(size: Size, pixel: impl Fn(i32, i32) -> T) -> Vec<T> {
    (0..size.width * size.height).map(|index| pixel(index % size.width, index / size.width)).collect()
}

fn grey(value: f32) -> [f32; 4] {
    [value, value, value, 1.0]
}

fn grey_edit(steps: Vec<Step>, value: impl Fn(i32, i32) -> f32) -> Edit {
    Edit::new(Picture::of_floats(SIZE, &each_pixel(SIZE, |x, y| grey(value(x, y)))), Recipe::new(steps))
}

fn expect_grey(size: Size, tolerance: f32, value: impl Fn(i32, i32) -> Option<f32>) -> Expected {
    Expected::Pixels { pixels: each_pixel(size, |x, y| value(x, y).map(grey)), tolerance }
}

/// Each block of four has none to four white pixels, and shows as that many quarters of white's light.
fn scaled_view() -> Case {
    const QUARTERS: [f32; 5] = [0.0, 0.5371, 0.7354, 0.8808, 1.0];
    let whites = |x: i32, y: i32| (x + 2 * y) % 5;
    let edit = grey_edit(Vec::new(), |x, y| f32::from(x % 2 + 2 * (y % 2) < whites(x / 2, y / 2)));
    let half = SIZE.at_level(1);
    let expected = expect_grey(half, 1.0 / 255.0, |x, y| Some(QUARTERS[whites(x, y) as usize]));
    Case { result: Outcome::View(half, Overlay::default()), ..Case::new("scaling to the view", edit, expected) }
}

/// Each column has a level of its own, so each of those is counted once for each row.
fn histogram() -> Case {
    let edit = grey_edit(Vec::new(), |x, _| x as f32 / 255.0);
    let count = |level: i32, _| Some([if level < SIZE.width { SIZE.height as f32 } else { 0.0 }; 4]);
    let expected = Expected::Pixels { pixels: each_pixel(Size::new(BINS as i32, 1), count), tolerance: 0.0 };
    Case { result: Outcome::Histogram(SIZE), ..Case::new("histogram", edit, expected) }
}

/// Away from the edges, a Gaussian only weakens a wave. A GPU does a narrow one in one pass, and a wide one in two.
fn blur(sigma: f32) -> Result<Case, Error> {
    let [across, down] = [0.11 / sigma, 0.07 / sigma];
    let wave = |x: i32, y: i32| 0.4 * (TAU * (across * x as f32 + down * y as f32)).cos();
    // Each tap is the mean of three samples a third of a pixel apart, which adds to the variance.
    let variance = sigma * sigma + 2.0 / 27.0;
    let kept = (-0.5 * variance * TAU * TAU * (across * across + down * down)).exp();
    let edit = grey_edit(vec![step(&format!("blur:sigma={sigma},space=encoded"))?], |x, y| 0.5 + wave(x, y));
    let reach = (5.0 * sigma) as i32;
    let is_inside = |at: i32, side: i32| (reach..side - reach).contains(&at);
    let blurred = |x, y| (is_inside(x, SIZE.width) && is_inside(y, SIZE.height)).then(|| 0.5 + kept * wave(x, y));
    Ok(Case::new(format!("blur of {sigma} pixels"), edit, expect_grey(SIZE, 2e-4, blurred)))
}

/// A median keeps stairs that are wider than its window, and takes away the spikes on them.
fn wide_median() -> Result<Case, Error> {
    let stairs = |x: i32| 0.1 + 0.05 * (x / 10) as f32;
    let spike = |x: i32, y: i32| if x % 10 == 5 && y % 11 == 5 { 0.02 * (y % 3 - 1) as f32 } else { 0.0 };
    let edit = grey_edit(vec![step("median:radius=4")?], |x, y| stairs(x) + spike(x, y));
    Ok(Case::new("wide median", edit, expect_grey(SIZE, TOLERANCE, |x, _| Some(stairs(x)))))
}

/// A hard stroke right across the middle lets its step act in the rows under it, and in no others.
fn brush() -> Result<Case, Error> {
    const RADIUS: i32 = 15;
    let stroke = format!("{} 0 1 0 0 0.5 1 0.5", f64::from(RADIUS) / f64::from(SIZE.width));
    let mut part = Part::new(&BRUSH);
    let strokes = BRUSH.params[0].parse(&stroke).map_err(Error::Recipe)?;
    part.values.set(&BRUSH.params[0].name, strokes).map_err(Error::Recipe)?;
    let mut edit = grey_edit(vec![step("value-invert")?], |_, _| 0.25);
    edit.recipe.change_mask(0, |mask| mask.parts = vec![part]);
    let painted = |_, y: i32| match (y - SIZE.height / 2).abs() - RADIUS {
        ..-2 => Some(0.75),
        -2..=2 => None,
        3.. => Some(0.25),
    };
    Ok(Case::new("brush", edit, expect_grey(SIZE, TOLERANCE, painted)))
}

fn users_kernel() -> Result<Case, Error> {
    let text = "// encoding: encoded\n// reach: 1\n\
                float4 filter(Image image, int x, int y, Params p) { return pixel_at(image, x + 1, y); }";
    let kernel = UserKernel::parse(Path::new("shift.cl"), text).map_err(Error::Recipe)?;
    let ramp = |x: i32| x.min(SIZE.width - 1) as f32 / SIZE.width as f32;
    let edit = grey_edit(vec![Step::new(kernel)], |x, _| ramp(x));
    Ok(Case::new("a user's kernel", edit, expect_grey(SIZE, TOLERANCE, |x, _| Some(ramp(x + 1)))))
}
