//! The one path from an edit to pixels on the host.

use super::buffers::Photo;
use super::keep::Keep;
use super::queue::Turn;
use super::recovery::Recovery;
use super::run::{Run, Share};
use super::store::Purpose;
use super::tiles::Tiles;
use super::{Edit, Engine, Error, Overlay, Timings};
use crate::filters::detail::dust::dust_view;
use crate::filters::detail::focus::focus_view;
use crate::gpu::Pinned;
use crate::plan::{Fusion, Graph, OutputColor, OutputTarget, Plan, Rect, Shapes, Size, Stage, StageWork, lower};
use crate::recipe::{GainOrigin, StepId};

/// Fills an empty graph. It is called again if the device changes.
pub type Composition<'a> = &'a dyn Fn(Graph) -> Result<Plan, String>;

/// How a long render talks to its caller.
pub struct Watch<'a> {
    /// Asked between slices of work. If it says yes, the render ends with [`Error::Interrupted`].
    pub interrupted: &'a dyn Fn() -> bool,
    /// Called with the share that is done.
    pub progress: &'a dyn Fn(f32),
    /// With a place in the queue, the render pauses between slices to let other jobs run.
    pub turn: Option<&'a Turn<'a>>,
}

impl Watch<'_> {
    pub const NONE: Watch<'static> = Watch { interrupted: &|| false, progress: &|_| {}, turn: None };
}

#[derive(Clone, Copy)]
pub(super) enum Output<'a> {
    File(&'a OutputTarget),
    View(Size, &'a OutputColor, Overlay),
    /// The counts of an sRGB view of this size, and whether that is dithered. Most views are just that.
    Histogram(Size, bool),
    Probe,
    /// The same, of what this many of the steps make of the photo.
    ProbeAfter(usize),
    /// The weights of this step's mask, a byte each.
    Mask(StepId),
    /// A gain map's stops, in three floats.
    Gain(&'a GainOrigin),
    /// A plan that is made elsewhere.
    Composed(Composition<'a>),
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
    tiles: Tiles,
    pub timings: Timings,
}

impl Progress {
    pub fn new(rect: Rect, timings: Timings) -> Self {
        Self { tiles: Tiles::new(rect), timings }
    }
}

impl Render<'_> {
    pub fn plan(&self, shapes: Shapes) -> Result<Plan, Error> {
        let mut graph = Graph::new(shapes, self.level);
        let shown_mask = match self.output {
            Output::Composed(compose) => return compose(graph).map_err(Error::Recipe),
            Output::View(.., overlay) => overlay.mask,
            Output::Mask(step) => Some(step),
            _ => None,
        };
        let Edit { picture, recipe, inputs } = self.edit;
        let built = match self.output {
            Output::Gain(origin) => recipe.build_gain(&mut graph, picture, inputs, origin).map(|gain| (gain, None)),
            Output::ProbeAfter(count) => {
                recipe.build_first(&mut graph, picture, inputs, count).map(|image| (image, None))
            }
            _ => recipe.build_showing(&mut graph, picture, inputs, shown_mask),
        };
        let (mut image, mask) = built.map_err(Error::Recipe)?;
        Ok(match self.output {
            Output::File(target) => graph.into_file(image, target),
            Output::View(size, color, overlay) => {
                if let Some(proof) = &color.proof {
                    image = graph.proof(image, proof);
                }
                if let Some((pass, gain)) = overlay.pass {
                    image = graph.inspect(pass, gain, image).unwrap_or(image);
                }
                if overlay.dust {
                    image = dust_view(&mut graph, image);
                }
                if overlay.focus {
                    image = focus_view(&mut graph, image);
                }
                if overlay.clipping {
                    image = graph.mark_clipping(image);
                }
                if let Some(mask) = mask {
                    image = graph.tint(image, mask, overlay.mask_color.unwrap_or([255, 0, 0]));
                }
                graph.into_view(image, size, color)
            }
            Output::Histogram(size, dither) => {
                let mut color = OutputColor::default();
                color.dither = dither;
                graph.into_view(image, size, &color).into_histogram()
            }
            Output::Probe | Output::ProbeAfter(_) => graph.into_probe(image),
            Output::Mask(_) => graph.into_weights(mask.ok_or(Error::Recipe("that step has no mask".to_owned()))?),
            Output::Gain(_) => graph.into_stops(image),
            Output::Composed(_) => unreachable!("it has returned already"),
        })
    }
}

impl Engine {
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
        let mut recovery = Recovery::new(self.fusion());
        while let Err(error) = self.attempt(render, &recovery, progress, host.as_deref_mut(), watch) {
            match error {
                Error::Interrupted | Error::Recipe(_) => return Err(error),
                // The tiles that have reached the host are sound.
                Error::CacheLost if host.is_some() => {}
                Error::CacheLost => progress.tiles = Tiles::new(render.rect),
                error => {
                    progress.tiles = Tiles::new(render.rect);
                    recovery.recover(self, error, watch)?;
                }
            }
        }
        let timings = &mut progress.timings;
        timings.level = render.level;
        timings.is_host_timed = self.pace.clock.is_wrong();
        timings.wall_ms = timings.elapsed_ms();
        timings.allocated_bytes = self.store.allocated();
        timings.budget_bytes = self.store.budget;
        Ok(())
    }

    fn attempt(
        &mut self,
        render: &Render<'_>,
        recovery: &Recovery,
        progress: &mut Progress,
        host: Option<&mut [u8]>,
        watch: &Watch<'_>,
    ) -> Result<(), Error> {
        let plan = render.plan(self.shapes)?;
        if !plan.size().rect().contains(render.rect) {
            return Err(Error::Recipe("a file that the edit reads changed during the render".to_owned()));
        }
        let (stages, for_later) = self.choose_stages(&plan, recovery.fusion, render);
        let share = match watch.turn {
            Some(_) if recovery.is_alone => Share::All,
            Some(_) if self.store.client.is_view() => Share::Most,
            Some(_) => Share::BesideViews,
            None => Share::All,
        };
        if watch.turn.is_none() && self.store.has_paused_renders() && self.store.room() < self.store.budget / 8 {
            log::debug!("paused renders leave a frame no room, so they start their tiles again");
            self.clear();
        }
        let purpose = Purpose {
            photo: Photo::of(&render.edit.picture.source),
            dragging: render.keep == Keep::WhileDragging,
            is_histogram: matches!(render.output, Output::Histogram(..)),
        };
        self.store.begin(&stages, purpose);

        let Progress { tiles, timings } = progress;
        // A spill lasts for one attempt.
        tiles.may_spill = true;
        let is_host_pinned = host.is_none();
        let mut run = |engine: &mut Engine, host: &mut [u8]| {
            let mut run = Run::new(engine, &stages, render.keep, share, watch, timings);
            run.is_host_pinned = is_host_pinned;
            run.fill_host(tiles, host, render.rect)
        };
        let result = match host {
            Some(host) => run(self, host),
            None => {
                let mut staging = self.take_staging(render.rect.pixels() * plan.format().bytes())?;
                let result = run(self, &mut staging);
                // Otherwise it may belong to a device that is no longer ours.
                if !matches!(result, Err(Error::CacheLost)) {
                    self.staging = Some(staging);
                }
                result
            }
        };
        timings.peak_bytes = timings.peak_bytes.max(self.store.peak);
        self.build_later(&for_later);
        result
    }

    pub(super) fn build_later(&mut self, stages: &[Stage]) {
        for stage in stages {
            if let StageWork::Run(text) = &stage.task {
                self.programs.build_later(&self.gpu, stage, text);
            }
        }
    }

    /// The staging buffer, or a new one if that is too small or in use.
    fn take_staging(&mut self, bytes: usize) -> Result<Pinned, Error> {
        if let Some(staging) = self.staging.take().filter(|staging| staging.len() >= bytes) {
            return Ok(staging);
        }
        // With headroom, so that resizing the window does not pin anew at each frame.
        Ok(self.gpu.pinned((bytes + bytes / 4).min(self.max_buffer).max(bytes))?)
    }

    /// The stages to run now, and those worth compiling for later. A preview takes the form that it need not wait for.
    fn choose_stages(&mut self, plan: &Plan, fusion: Fusion, render: &Render<'_>) -> (Vec<Stage>, Vec<Stage>) {
        self.programs.collect_background();
        let fused = lower(plan, fusion, render.editing);
        if self.programs.has_crashed_on(&fused) {
            return (lower(plan, Fusion::BetweenSteps, render.editing), Vec::new());
        }
        if fusion != Fusion::On || matches!(render.output, Output::File(_) | Output::Gain(_) | Output::Composed(_)) {
            return (fused, Vec::new());
        }
        let fused_missing = self.programs.count_missing(&self.gpu, &fused);
        if fused_missing == 0 {
            return (fused, Vec::new());
        }
        let unfused = lower(plan, Fusion::BetweenSteps, render.editing);
        if self.programs.count_missing(&self.gpu, &unfused) < fused_missing {
            (unfused, fused)
        } else {
            (fused, unfused)
        }
    }
}
