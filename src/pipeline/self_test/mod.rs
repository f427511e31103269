//! Checks a driver: generated vector kernels against the host, and each filter against a known answer.

mod vectors;

use super::{Edit, Engine, Error, Export, Watch};
use crate::filters::{self, Filter, KnownAnswer, Registry, Role};
use crate::io::{Depth, Mosaic, Raster, Samples, Source};
use crate::plan::{OutputTarget, Picture, Size};
use crate::recipe::{Recipe, Step};

const TOLERANCE: f32 = 2e-5;

pub struct Check {
    pub name: String,
    pub cases: usize,
    /// What the driver got wrong. Empty if the check passed.
    pub failures: Vec<String>,
}

/// Reports each check as it ends, for as long as `report` returns true.
pub fn self_test(engine: &mut Engine, seed: u64, mut report: impl FnMut(Check) -> bool) {
    let mut random = fastrand::Rng::with_seed(seed);
    let has_doubles = engine.device().has_doubles;
    for element in vectors::ELEMENTS.iter().filter(|element| element.name != "double" || has_doubles) {
        if !report(vectors::check(&engine.gpu, element, &mut random)) {
            return;
        }
    }
    for filter in filters::all() {
        let known = filter.known_answer();
        let failures = mistakes(engine, filter, known).unwrap_or_else(|error| vec![error.to_string()]);
        if !report(Check { name: format!("filter {}", filter.name), cases: 1, failures }) {
            return;
        }
    }
}

/// The row twice, as a Bayer sensor whose every number matters would record it.
fn photographed(row: &[[f32; 4]]) -> Source {
    let mosaic = Mosaic {
        pattern: vec![0, 1, 1, 2],
        period: 2,
        black: [0.125; 3],
        white: [1.0; 3],
        white_balance: [2.0, 1.0, 1.5],
        to_srgb: [[1.5, -0.25, -0.25], [-0.25, 1.5, -0.25], [0.0, -0.5, 1.5]],
        baseline_ev: 0.5,
        ..Mosaic::default()
    };
    let filtered = |colors: &[u8]| -> Vec<f32> {
        row.iter().zip(colors.iter().cycle()).map(|(pixel, &color)| pixel[usize::from(color)]).collect()
    };
    let samples = Samples::F32(mosaic.pattern.chunks(2).flat_map(filtered).collect());
    let raster = Raster { width: row.len() as u32, height: 2, channels: 1, samples };
    Source { mosaic: Some(mosaic), ..Source::from_raster(raster) }
}

/// A step with the settings of the filter's known answer.
pub(super) fn known_step(filter: &Filter, known: &KnownAnswer) -> Result<Step, Error> {
    Step::parse(&format!("{}:{}", filter.name, known.settings), &Registry::default()).map_err(Error::Recipe)
}

/// Where the device's result differs from the known answer.
fn mistakes(engine: &mut Engine, filter: &Filter, known: &KnownAnswer) -> Result<Vec<String>, Error> {
    let picture = match filter.role {
        Role::Develop { .. } => Picture::new(photographed(known.input)),
        _ => Picture::of_floats(Size::new(known.input.len() as i32, 1), known.input),
    };
    let edit = Edit::new(picture, Recipe::new(vec![known_step(filter, known)?]));
    let size = edit.outcome()?.full;
    let mut export = Export::new(edit, OutputTarget::rgba(Depth::F32), size)?;
    engine.export(&mut export, &Watch::NONE)?;
    let result: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(export.finish().0.samples.bytes());
    if result.len() < known.expected.len() {
        return Ok(vec![format!("there are {} pixels, and should be {}", result.len(), known.expected.len())]);
    }
    let mut mistakes = Vec::new();
    for (x, (got, expected)) in result.iter().zip(known.expected).enumerate() {
        let is_close = got.iter().zip(expected).all(|(a, b)| (a - b).abs() <= TOLERANCE);
        if !is_close {
            mistakes.push(format!("pixel {x} is {got:?}, and should be {expected:?}"));
        }
    }
    Ok(mistakes)
}
