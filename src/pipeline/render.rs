//! The one path from an edit to pixels on the host.

use super::execute::{Keep, Run};
use super::{Engine, Error, Overlay, Timings};
use crate::gpu;
use crate::io::{Raster, Samples};
use crate::plan::{Fusion, Graph, Image, OutputColor, Picture, Plan, Rect, Size, Stage, Target, Task, lower};
use crate::recipe::Recipe;

#[derive(Clone)]
pub struct Edit {
    pub picture: Picture,
    pub recipe: Recipe,
}

/// How a long render talks to its caller.
pub struct Watch<'a> {
    pub interrupted: &'a dyn Fn() -> bool,
    /// Called with the share that is done.
    pub progress: &'a dyn Fn(f32),
}

impl Watch<'_> {
    pub const NONE: Watch<'static> = Watch { interrupted: &|| false, progress: &|_| {} };
}

#[derive(Clone, Copy)]
pub(super) enum Output<'a> {
    File(&'a Target),
    View(Size, &'a OutputColor, Overlay),
    /// The counts of an sRGB view of this size.
    Histogram(Size),
    Probe,
}

#[derive(Clone, Copy)]
pub(super) struct Render<'a> {
    pub edit: &'a Edit,
    pub level: u32,
    pub output: Output<'a>,
    /// In the output's pixels.
    pub rect: Rect,
    /// The step whose values are changing, counted from 1.
    pub editing: Option<usize>,
    pub keep: Keep,
}

/// A render's state between interruptions.
pub(super) struct Progress {
    pending: Vec<Rect>,
    pub timings: Timings,
}

impl Progress {
    pub fn new(rect: Rect) -> Self {
        Self { pending: vec![rect], timings: Timings::default() }
    }
}

/// A full-size render into host memory, which can be interrupted and resumed.
pub struct Export {
    edit: Edit,
    target: Target,
    progress: Progress,
    raster: Raster,
}

impl Export {
    /// `size` is the edited image's.
    pub fn new(edit: Edit, target: Target, size: Size) -> Result<Self, Error> {
        edit.recipe.check_known().map_err(Error::Recipe)?;
        let channels = if target.background.is_some() { 3 } else { 4 };
        let samples = Samples::zeroed(target.depth, size.pixels() * usize::from(channels));
        let raster = Raster { width: size.width as u32, height: size.height as u32, channels, samples };
        Ok(Self { edit, target, progress: Progress::new(size.rect()), raster })
    }

    pub fn finish(self) -> (Raster, Timings) {
        (self.raster, self.progress.timings)
    }
}

impl Edit {
    /// The edited image's size and opacity. It needs no device, but may read the files that steps name.
    pub fn outcome(&self) -> Result<Image, Error> {
        let shapes = crate::plan::Shapes { cpu: true, nvidia: false, max_group: 1, local_bytes: 1 << 15 };
        self.recipe.build(&mut Graph::new(shapes, 0), &self.picture).map_err(Error::Recipe)
    }
}

impl Engine {
    /// Goes on with the export until it is whole. After [`Error::Interrupted`], call it again.
    pub fn export(&mut self, export: &mut Export, watch: &Watch<'_>) -> Result<(), Error> {
        let Export { edit, target, progress, raster } = export;
        let rect = Size::new(raster.width as i32, raster.height as i32).rect();
        let render = Render { edit, level: 0, output: Output::File(target), rect, editing: None, keep: Keep::Compact };
        self.render(&render, progress, Some(raster.samples.bytes_mut()), watch)
    }

    /// The export's work, into pinned memory where the budget is large enough to allow as much of that.
    pub fn time_export(&mut self, edit: &Edit, target: &Target) -> Result<Timings, Error> {
        let size = edit.outcome()?.full;
        if size.pixels() * 4 * target.depth.bytes() > (self.store.budget / 4).min(self.max_buffer) {
            let mut export = Export::new(edit.clone(), target.clone(), size)?;
            self.export(&mut export, &Watch::NONE)?;
            return Ok(export.finish().1);
        }
        let (rect, mut progress) = (size.rect(), Progress::new(size.rect()));
        let render = Render { edit, level: 0, output: Output::File(target), rect, editing: None, keep: Keep::Compact };
        self.render(&render, &mut progress, None, &Watch::NONE)?;
        Ok(progress.timings)
    }

    pub(super) fn plan(&self, render: &Render<'_>) -> Result<Plan, Error> {
        let mut graph = Graph::new(self.shapes, render.level);
        let (Edit { picture, recipe }, shown) =
            (render.edit, if let Output::View(.., overlay) = render.output { overlay.mask } else { None });
        let (image, mask) = recipe.build_showing(&mut graph, picture, shown).map_err(Error::Recipe)?;
        Ok(match render.output {
            Output::File(target) => graph.into_file(image, target),
            Output::View(size, color, overlay) => {
                let image = overlay.pass.and_then(|(pass, gain)| graph.inspect(pass, gain, image)).unwrap_or(image);
                let image = if overlay.clipping { graph.mark_clipping(image) } else { image };
                let image = mask.map_or(image, |mask| graph.tint(image, mask));
                graph.into_view(image, size, color)
            }
            Output::Histogram(size) => graph.into_view(image, size, &OutputColor::default()).into_histogram(),
            Output::Probe => graph.into_probe(image),
        })
    }

    pub(super) fn fusion(&self) -> Fusion {
        if self.fusion { Fusion::On } else { Fusion::BetweenSteps }
    }

    /// Fills `host` (or without one, the staging buffer) with the region, recovering from what faults it can.
    pub(super) fn render(
        &mut self,
        render: &Render<'_>,
        progress: &mut Progress,
        mut host: Option<&mut [u8]>,
        watch: &Watch<'_>,
    ) -> Result<(), Error> {
        let (mut failures, mut fusion) = (0, self.fusion());
        loop {
            match self.attempt(render, fusion, progress, host.as_deref_mut(), watch) {
                Ok(()) => break,
                Err(error @ (Error::Interrupted | Error::Recipe(_))) => return Err(error),
                Err(error) => {
                    // The smaller, unfused programs may get past a compiler's bug.
                    if matches!(error, Error::Device(gpu::Error::Build { .. })) {
                        fusion = Fusion::BetweenSteps;
                    }
                    // The staging buffer may go with the device, and the tiles that were in it.
                    progress.pending = vec![render.rect];
                    self.recover(error, failures)?;
                    failures += 1;
                }
            }
        }
        let timings = &mut progress.timings;
        (timings.level, timings.wall_ms) = (render.level, timings.elapsed_ms());
        (timings.allocated_bytes, timings.budget_bytes) = (self.store.allocated, self.store.budget);
        Ok(())
    }

    fn attempt(
        &mut self,
        render: &Render<'_>,
        fusion: Fusion,
        progress: &mut Progress,
        host: Option<&mut [u8]>,
        watch: &Watch<'_>,
    ) -> Result<(), Error> {
        let plan = self.plan(render)?;
        if !plan.size().rect().contains(render.rect) {
            return Err(Error::Recipe("a file that the edit reads changed during the render".to_owned()));
        }
        let (stages, others) = self.choose_stages(&plan, fusion, render);
        self.store.begin(&stages, render.keep == Keep::WhileDragging, matches!(render.output, Output::Histogram(_)));
        let result = match host {
            Some(host) => self.run_tiles(&stages, render, progress, host, watch),
            None => {
                let bytes = render.rect.pixels() * plan.format().bytes();
                let fitting = self.staging.take().filter(|staging| staging.len() >= bytes);
                // With headroom, so that resizing the window does not pin anew at each frame.
                let mut staging =
                    fitting.map_or_else(|| self.gpu.pinned((bytes + bytes / 4).min(self.max_buffer).max(bytes)), Ok)?;
                let result = self.run_tiles(&stages, render, progress, &mut staging, watch);
                self.staging = Some(staging);
                result
            }
        };
        progress.timings.peak_bytes = progress.timings.peak_bytes.max(self.store.peak);
        for stage in &others {
            if let Task::Run(text) = &stage.task {
                self.programs.build_later(&self.gpu, stage, text);
            }
        }
        result
    }

    /// The stages to run now, and those worth compiling for later. A preview takes the form that it need not wait for.
    fn choose_stages(&mut self, plan: &Plan, fusion: Fusion, render: &Render<'_>) -> (Vec<Stage>, Vec<Stage>) {
        self.programs.collect(false);
        let missing = |stages: &[Stage]| {
            let unready =
                |stage: &&Stage| matches!(&stage.task, Task::Run(text) if !self.programs.is_ready(&self.gpu, text));
            stages.iter().filter(unready).count()
        };
        let fused = lower(plan, fusion, render.editing);
        if fusion != Fusion::On || matches!(render.output, Output::File(_)) || missing(&fused) == 0 {
            return (fused, Vec::new());
        }
        let unfused = lower(plan, Fusion::BetweenSteps, render.editing);
        if missing(&unfused) < missing(&fused) { (unfused, fused) } else { (fused, unfused) }
    }

    fn run_tiles(
        &mut self,
        stages: &[Stage],
        render: &Render<'_>,
        Progress { pending, timings }: &mut Progress,
        host: &mut [u8],
        watch: &Watch<'_>,
    ) -> Result<(), Error> {
        let mut run = Run::new(self, stages, render.keep, watch, timings);
        run.load()?;
        while let Some((tile, piece)) = run.next_tile(stages.len() - 1, pending)? {
            run.read(&piece, tile, host, render.rect)?;
            pending.pop();
            let left: usize = pending.iter().map(|tile| tile.pixels()).sum();
            (watch.progress)(1.0 - left as f32 / render.rect.pixels() as f32);
            if left > 0 {
                run.check_interrupt()?;
            }
        }
        run.close();
        Ok(())
    }
}
