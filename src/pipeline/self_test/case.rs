//! One small render, and what its result must be.

use super::Check;
use crate::io::Depth;
use crate::pipeline::keep::Keep;
use crate::pipeline::render::{Output, Progress, Render};
use crate::pipeline::{Edit, Engine, Error, Overlay, Timings, Watch};
use crate::plan::{BINS, OutputColor, OutputTarget, PixelFormat, Plan, Shapes, Size};
use crate::recipe::GainOrigin;

/// Two builds of a kernel may round differently: by this share of white, and at a threshold in a few pixels by more.
const BUILD_TOLERANCE: f32 = 1.5 / 255.0;
const THRESHOLD_PIXELS: f32 = 0.005;
/// More mistakes than this in one case tell nothing new.
const MOST_MISTAKES: usize = 8;

#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub edit: Edit,
    pub level: u32,
    pub result: Outcome,
    pub expected: Expected,
}

/// What is made of the edit.
#[derive(Clone)]
pub enum Outcome {
    File(OutputTarget),
    View(Size, Overlay),
    /// Of a view of this size.
    Histogram(Size),
    Gain(GainOrigin),
}

#[derive(Clone)]
pub enum Expected {
    /// The first pixels, in reading order. `None` is one that may be anything.
    Pixels { pixels: Vec<Option<[f32; 4]>>, tolerance: f32 },
    /// What the same device makes of it with its optimizer off. Most of a driver's mistakes are its optimizer's.
    AsUnoptimized,
}

impl Case {
    /// The edit's exact result, in floats.
    pub fn new(name: impl Into<String>, edit: Edit, expected: Expected) -> Self {
        Self { name: name.into(), edit, level: 0, result: Outcome::File(OutputTarget::rgba(Depth::F32)), expected }
    }

    fn with_render<T>(&self, work: impl FnOnce(Render<'_>) -> T) -> T {
        let display = OutputColor::default();
        let output = match &self.result {
            Outcome::File(target) => Output::File(target),
            Outcome::View(size, overlay) => Output::View(*size, &display, *overlay),
            Outcome::Histogram(size) => Output::Histogram(*size),
            Outcome::Gain(origin) => Output::Gain(origin),
        };
        let rect = Size::new(1, 1).rect();
        work(Render { edit: &self.edit, level: self.level, output, rect, editing: None, keep: Keep::Compact })
    }

    pub fn plan(&self, shapes: Shapes) -> Result<Plan, Error> {
        self.with_render(|render| render.plan(shapes))
    }

    fn pixels(&self, engine: &mut Engine) -> Result<Vec<[f32; 4]>, Error> {
        let plan = self.plan(engine.shapes)?;
        let rect = plan.size().rect();
        let mut bytes = vec![0; rect.pixels() * plan.format().bytes()];
        let mut progress = Progress::new(rect, Timings::default());
        engine.clear();
        self.with_render(|render| {
            engine.render(&Render { rect, ..render }, &mut progress, Some(&mut bytes), &Watch::NONE)
        })?;
        Ok(match self.result {
            Outcome::Histogram(_) => counts(&bytes),
            _ => as_floats(&bytes, plan.format()),
        })
    }

    pub fn check(&self, engine: &mut Engine) -> Check {
        let mut check = Check { name: self.name.clone(), cases: 1, ..Check::default() };
        match (self.pixels(engine), &self.expected) {
            (Err(error), _) => check.failures.push(error.to_string()),
            (Ok(got), Expected::Pixels { pixels, tolerance }) => check.failures = mistakes(&got, pixels, *tolerance),
            (Ok(got), Expected::AsUnoptimized) => self.compare_builds(engine, &got, &mut check),
        }
        check.failures.truncate(MOST_MISTAKES);
        check
    }

    /// An unoptimized build can be the one that is wrong, which spoils no photo. So if it differs, the kernels that are
    /// shaped for the other kind of device decide.
    fn compare_builds(&self, engine: &Engine, got: &[[f32; 4]], check: &mut Check) {
        let differences = |device, shapes| -> Result<Vec<String>, Error> {
            let mut other = Engine::on(device, Some(super::BUDGET))?;
            other.fusion = false;
            other.shapes = shapes;
            let expected: Vec<_> = self.pixels(&mut other)?.into_iter().map(Some).collect();
            let found = mistakes(got, &expected, BUILD_TOLERANCE);
            Ok(if found.len() as f32 > THRESHOLD_PIXELS * got.len() as f32 { found } else { Vec::new() })
        };
        match differences(engine.device().without_optimizer(), engine.shapes) {
            Ok(found) if found.is_empty() => return,
            Ok(_) => check.notes.push("an unoptimized build gives other pixels".to_owned()),
            Err(error) => check.notes.push(format!("there is no unoptimized build to compare with: {error}")),
        }
        match differences(engine.device().clone(), Shapes { cpu: !engine.shapes.cpu, ..engine.shapes }) {
            Ok(found) => check.failures = found,
            Err(error) => check.failures.push(format!("its result cannot be confirmed: {error}")),
        }
    }
}

/// With white at 1, and 1 in the channels that the format lacks.
fn as_floats(bytes: &[u8], format: PixelFormat) -> Vec<[f32; 4]> {
    let sample = |bytes: &[u8]| match *bytes {
        [byte] => f32::from(byte),
        [a, b] => f32::from(u16::from_ne_bytes([a, b])),
        _ => bytemuck::pod_read_unaligned(bytes),
    };
    let pixel = |bytes: &[u8]| {
        let mut samples = bytes.chunks(format.bytes() / usize::from(format.channels)).map(sample);
        std::array::from_fn(|_| samples.next().map_or(1.0, |sample| sample / format.full_scale()))
    };
    bytes.chunks(format.bytes()).map(pixel).collect()
}

/// A histogram's counts, added up over its bands.
fn counts(bytes: &[u8]) -> Vec<[f32; 4]> {
    let mut sums = vec![[0.0; 4]; BINS];
    for (index, count) in bytemuck::pod_collect_to_vec::<u8, u32>(bytes).into_iter().enumerate() {
        sums[index / 4 % BINS][index % 4] += count as f32;
    }
    sums
}

fn mistakes(got: &[[f32; 4]], expected: &[Option<[f32; 4]>], tolerance: f32) -> Vec<String> {
    if got.len() < expected.len() {
        return vec![format!("there are {} pixels, and should be {}", got.len(), expected.len())];
    }
    let mut mistakes = Vec::new();
    for (index, (got, expected)) in got.iter().zip(expected).enumerate() {
        if let Some(expected) = expected
            && !got.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance)
        {
            mistakes.push(format!("pixel {index} is {got:?}, and should be {expected:?}"));
        }
    }
    mistakes
}
