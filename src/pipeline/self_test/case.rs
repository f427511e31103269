//! One small render, and what its result must be.

use std::sync::Arc;

use super::Check;
use crate::gpu::Device;
use crate::io::Depth;
use crate::pipeline::keep::Keep;
use crate::pipeline::render::{Output, Progress, Render};
use crate::pipeline::{Edit, Engine, Error, Overlay, Timings, Watch};
use crate::plan::{BINS, Fusion, Graph, OutputColor, OutputTarget, PixelFormat, Plan, Shapes, Size, lower};
use crate::recipe::GainOrigin;

/// The test may run beside the window, whose photos need the rest.
const BUDGET: usize = 128 << 20;
/// Two builds of a kernel may round differently: by this share of white, and at a threshold in a few pixels by more.
const BUILD_TOLERANCE: f32 = 1.5 / 255.0;
const THRESHOLD_PIXELS: f32 = 0.005;
/// A GPU may divide and take roots less exactly than a known answer allows for. Less than this spoils no photo.
const HARMLESS_ERROR: f32 = 0.1 / 255.0;
/// More mistakes than this in one case tell nothing new.
const MOST_MISTAKES: usize = 8;

/// One device twice.
pub struct Engines {
    pub usual: Engine,
    unoptimized: Engine,
}

impl Engines {
    pub fn on(device: &Device) -> Result<Self, Error> {
        let open = |device| -> Result<Engine, Error> {
            let mut engine = Engine::on(device, Some(BUDGET))?;
            // Or the results would depend on which fused programs are ready.
            engine.fusion = false;
            Ok(engine)
        };
        Ok(Self { usual: open(device.clone())?, unoptimized: open(device.without_optimizer())? })
    }
}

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
    /// A view with nothing over it, on this display.
    OnDisplay(Size, OutputColor),
    /// Of a view of this size.
    Histogram(Size),
    Gain(GainOrigin),
    /// Something other than the edit, such as a merge.
    Composed(Arc<dyn Fn(Graph) -> Result<Plan, String> + Send + Sync>),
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
            Outcome::OnDisplay(size, display) => Output::View(*size, display, Overlay::default()),
            Outcome::Histogram(size) => Output::Histogram(*size, false),
            Outcome::Gain(origin) => Output::Gain(origin),
            Outcome::Composed(composition) => Output::Composed(&**composition),
        };
        let rect = Size::new(1, 1).rect();
        work(Render { edit: &self.edit, level: self.level, output, rect, editing: None, keep: Keep::Compact })
    }

    pub fn plan(&self, shapes: Shapes) -> Result<Plan, Error> {
        self.with_render(|render| render.plan(shapes))
    }

    pub fn pixels(&self, engine: &mut Engine) -> Result<Vec<[f32; 4]>, Error> {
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

    /// Has helpers compile what it needs, while earlier cases run.
    pub fn start_builds(&self, engines: &mut Engines) {
        let Ok(plan) = self.plan(engines.usual.shapes) else { return };
        let stages = lower(&plan, Fusion::BetweenSteps, None);
        let start = |engine: &mut Engine| engine.programs.start_all(&engine.gpu, &stages);
        if matches!(self.expected, Expected::AsUnoptimized) {
            start(&mut engines.unoptimized);
        }
        start(&mut engines.usual);
    }

    pub fn check(&self, engines: &mut Engines) -> Check {
        match self.pixels(&mut engines.usual) {
            Ok(got) => self.judge(&got, engines),
            Err(error) => {
                Check { name: self.name.clone(), cases: 1, failures: vec![error.to_string()], notes: Vec::new() }
            }
        }
    }

    pub fn judge(&self, got: &[[f32; 4]], engines: &mut Engines) -> Check {
        let mut check = Check { name: self.name.clone(), cases: 1, ..Check::default() };
        match &self.expected {
            Expected::Pixels { pixels, tolerance } => {
                check.failures = mistakes(got, pixels, tolerance.max(HARMLESS_ERROR));
                if check.failures.is_empty()
                    && let Some(first) = mistakes(got, pixels, *tolerance).first()
                {
                    check.notes.push(format!("it is off by too little to see: {first}"));
                }
            }
            Expected::AsUnoptimized => self.compare_builds(got, &mut engines.unoptimized, &mut check),
        }
        check.failures.truncate(MOST_MISTAKES);
        check
    }

    /// The unoptimized build can be the one that is wrong, which spoils no photo. So the case fails only if that of the
    /// kernels which are shaped for the other kind of device differs too.
    fn compare_builds(&self, got: &[[f32; 4]], unoptimized: &mut Engine, check: &mut Check) {
        match self.differences(got, unoptimized) {
            Ok(found) if found.is_empty() => return,
            Ok(_) => check.notes.push("an unoptimized build gives other pixels".to_owned()),
            Err(error) => check.notes.push(format!("there is no unoptimized build to compare with: {error}")),
        }
        let shapes = unoptimized.shapes;
        unoptimized.shapes.cpu = !shapes.cpu;
        match self.differences(got, unoptimized) {
            Ok(found) => check.failures = found,
            Err(error) => check.notes.push(format!("its result cannot be confirmed: {error}")),
        }
        unoptimized.shapes = shapes;
    }

    fn differences(&self, got: &[[f32; 4]], other: &mut Engine) -> Result<Vec<String>, Error> {
        let expected: Vec<_> = self.pixels(other)?.into_iter().map(Some).collect();
        let found = mistakes(got, &expected, BUILD_TOLERANCE);
        Ok(if found.len() as f32 > THRESHOLD_PIXELS * got.len() as f32 { found } else { Vec::new() })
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
