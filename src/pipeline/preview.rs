//! What the canvas shows: which region, and whether exactly or as a draft.

use super::keep::Keep;
use super::render::{Output, Progress, Render};
use super::schedule::Schedule;
use super::{Edit, Engine, Error, Histogram, Timings, Watch};
use crate::plan::{Image, OutputColor, PassId, Rect, Size, lower};
use crate::recipe::StepId;

/// The device time that a frame of a drag may take, so that one comes for each refresh of a 60 Hz screen.
const DRAG_MS: f64 = 13.0;
/// After a single change, waiting this long for the exact picture beats flashing a draft.
const CLICK_MS: f64 = 100.0;
/// What the first frame of a drag may spend on the steps before the dragged one.
const SETUP_MS: f64 = 150.0;
/// If the exact picture is further off than this, a draft as sharp as the view comes first.
const SHARP_FIRST_MS: f64 = 300.0;
/// Drafts have at least this share of the view's resolution, unless even that takes `SETUP_MS`.
const COARSEST: f64 = 0.25;
/// A finer draft is taken if it needs at most this many times as long as the quickest.
const NEAR_THE_QUICKEST: f64 = 1.3;
const MAX_LEVEL: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Zoom {
    /// All of the photo, but never above 100%.
    Fit,
    /// Screen pixels for each of the photo's, and the point of the photo in the middle of the view.
    At { scale: f64, centre: [f64; 2] },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// In screen pixels.
    pub size: Size,
    pub zoom: Zoom,
}

impl View {
    pub fn scale(self, full: Size) -> f64 {
        let ratio = |view: i32, full: i32| f64::from(view) / f64::from(full);
        match self.zoom {
            Zoom::Fit => ratio(self.size.width, full.width).min(ratio(self.size.height, full.height)).min(1.0),
            Zoom::At { scale, .. } => scale,
        }
    }

    /// Where the photo lies in the view, in whole screen pixels. It is centred if it fits, and else leaves no gap.
    pub fn placement(self, full: Size) -> Rect {
        let scale = self.scale(full);
        let shown = full.scaled(scale);
        let centre = if let Zoom::At { centre, .. } = self.zoom { centre } else { [0.0; 2] };
        let span = |view: i32, shown: i32, centre: f64| {
            let wanted = (f64::from(view) / 2.0 - centre * scale).round() as i32;
            let start = if shown <= view { (view - shown) / 2 } else { wanted.clamp(view - shown, 0) };
            start..start + shown
        };
        Rect::new(span(self.size.width, shown.width, centre[0]), span(self.size.height, shown.height, centre[1]))
    }

    /// The size that the whole photo is rendered at for `level`, and the part of that which shows.
    fn region(self, full: Size, level: u32) -> (Size, Rect) {
        let placed = self.placement(full);
        let available = full.at_level(level);
        let size = Size::new(placed.size().width.min(available.width), placed.size().height.min(available.height));
        let span = |start: i32, shown: i32, view: i32, size: i32| {
            let at = |screen: i32| f64::from(screen - start) * f64::from(size) / f64::from(shown);
            (at(0).floor() as i32).clamp(0, size - 1)..(at(view).ceil() as i32).clamp(1, size)
        };
        let xs = span(placed.x0, placed.size().width, self.size.width, size.width);
        (size, Rect::new(xs, span(placed.y0, placed.size().height, self.size.height, size.height)))
    }
}

/// What is painted over the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Overlay {
    /// This step's mask.
    pub mask: Option<StepId>,
    /// The mask's tint, in sRGB, if it is not red.
    pub mask_color: Option<[u8; 3]>,
    pub clipping: bool,
    /// Specks stand out, in place of the picture.
    pub dust: bool,
    /// What is sharp is marked.
    pub focus: bool,
    /// This pass's result in place of the picture, and what its values are multiplied by.
    pub pass: Option<(PassId, f32)>,
}

#[derive(Clone)]
pub struct ViewRequest {
    pub edit: Edit,
    pub view: View,
    pub display: OutputColor,
    pub overlay: Overlay,
    /// The step that was changed last, counted from 1.
    pub editing: Option<usize>,
    /// The hand is still on the slider.
    pub dragging: bool,
}

/// One rendered view. Its pixels are [`Engine::pixels`] until the next render.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The edited photo at full resolution.
    pub full: Size,
    pub opaque: bool,
    /// The whole photo at this frame's resolution, and the part of that which was rendered.
    pub size: Size,
    pub rect: Rect,
    pub timings: Timings,
    /// Of the whole edited photo. Only the frames for the canvas have one.
    pub histogram: Option<Histogram>,
}

impl ViewRequest {
    /// The edit on an sRGB display, with nothing over it and no slider in hand.
    pub fn new(edit: Edit, view: View) -> Self {
        Self {
            edit,
            view,
            display: OutputColor::default(),
            overlay: Overlay::default(),
            editing: None,
            dragging: false,
        }
    }

    pub(super) fn render(&self, full: Size, level: u32) -> Render<'_> {
        let (size, rect) = self.view.region(full, level);
        let keep = if self.dragging { Keep::WhileDragging } else { Keep::Results };
        Render {
            edit: &self.edit,
            level,
            output: Output::View(size, &self.display, self.overlay),
            rect,
            editing: self.editing,
            keep,
        }
    }
}

/// The device time that a frame would take.
#[derive(Clone, Copy)]
struct Estimate {
    first_ms: f64,
    /// For each later frame of a drag, which finds the earlier steps in the cache.
    repeated_ms: f64,
}

impl Engine {
    /// The first answer to a request: exact if that is quick enough, and otherwise a draft.
    pub fn respond(&mut self, request: &ViewRequest) -> Result<Frame, Error> {
        let timings = Timings::default();
        let image = request.edit.outcome()?;
        let level = self.quick_level(request, image.full)?;
        let mut frame = self.frame(request, image, level, timings, None, &Watch::NONE)?;
        self.add_histogram(request, &mut frame, &Watch::NONE);
        Ok(frame)
    }

    /// The next better frame after a draft at `level`.
    pub fn refine(&mut self, request: &ViewRequest, level: u32, watch: &Watch<'_>) -> Result<Frame, Error> {
        let timings = Timings::default();
        let image = request.edit.outcome()?;
        // The coarsest level that has a pixel for each of the screen's.
        let sharp = (-request.view.scale(image.full).log2()).floor().max(0.0) as u32;
        let sharp_first = sharp < level && self.estimate(request, image.full, 0)?.first_ms > SHARP_FIRST_MS;
        let mut frame = self.frame(request, image, if sharp_first { sharp } else { 0 }, timings, None, watch)?;
        self.add_histogram(request, &mut frame, watch);
        Ok(frame)
    }

    /// A frame at `level`, without a histogram.
    pub fn preview(&mut self, request: &ViewRequest, level: u32, watch: &Watch<'_>) -> Result<Frame, Error> {
        let timings = Timings::default();
        self.frame(request, request.edit.outcome()?, level, timings, None, watch)
    }

    /// The same with its pixels. It leaves the staging buffer to the frames that may run while it is paused.
    pub(super) fn preview_to_vec(
        &mut self,
        request: &ViewRequest,
        level: u32,
        watch: &Watch<'_>,
    ) -> Result<(Frame, Vec<u8>), Error> {
        let timings = Timings::default();
        let image = request.edit.outcome()?;
        let mut pixels = vec![0; request.view.region(image.full, level).1.pixels() * 4];
        let frame = self.frame(request, image, level, timings, Some(&mut pixels), watch)?;
        Ok((frame, pixels))
    }

    /// The last frame as RGBA8 with straight alpha.
    pub fn pixels(&self, frame: &Frame) -> &[u8] {
        self.staging.as_deref().map_or(&[], |staging| &staging[..frame.rect.pixels() * 4])
    }

    /// One pixel of the export, as unclamped encoded sRGB.
    pub fn probe(&mut self, request: &ViewRequest, [x, y]: [i32; 2], watch: &Watch<'_>) -> Result<[f32; 4], Error> {
        let render = Render {
            output: Output::Probe,
            rect: Rect::new(x..x + 1, y..y + 1),
            keep: Keep::Compact,
            ..request.render(request.edit.outcome()?.full, 0)
        };
        Ok(self.floats(&render, watch)?[0])
    }

    /// `timings` began when the frame was asked for, so that choosing its level counts too.
    fn frame(
        &mut self,
        request: &ViewRequest,
        image: Image,
        level: u32,
        timings: Timings,
        host: Option<&mut [u8]>,
        watch: &Watch<'_>,
    ) -> Result<Frame, Error> {
        let render = request.render(image.full, level);
        let mut progress = Progress::new(render.rect, timings);
        self.render(&render, &mut progress, host, watch)?;
        let (size, rect) = request.view.region(image.full, level);
        Ok(Frame { full: image.full, opaque: image.opaque, size, rect, timings: progress.timings, histogram: None })
    }

    fn estimate(&self, request: &ViewRequest, full: Size, level: u32) -> Result<Estimate, Error> {
        let render = request.render(full, level);
        let stages = lower(&render.plan(self.shapes)?, self.fusion(), request.editing);
        let schedule = Schedule::new(&stages, &self.store, None, stages.len() - 1, render.rect);
        let repeated = schedule.fills.iter().filter(|fill| !stages[fill.stage].settled).map(|fill| fill.work(&stages));
        Ok(Estimate { first_ms: self.pace.ms(schedule.work(&stages)), repeated_ms: self.pace.ms(repeated.sum()) })
    }

    /// The finest level whose frame comes soon enough.
    fn quick_level(&self, request: &ViewRequest, full: Size) -> Result<u32, Error> {
        let limit_ms = if request.dragging { DRAG_MS } else { CLICK_MS };
        let mut by_level = vec![self.estimate(request, full, 0)?];
        if by_level[0].first_ms <= limit_ms {
            return Ok(0);
        }
        for level in 1..=MAX_LEVEL {
            let share_of_view = 1.0 / (request.view.scale(full) * f64::from(1 << level));
            if share_of_view < COARSEST && by_level[level as usize - 1].repeated_ms < SETUP_MS {
                break;
            }
            by_level.push(self.estimate(request, full, level)?);
        }
        // Reading the source costs the same at every level, so it is no reason to go coarser.
        let least_ms = by_level.iter().map(|estimate| estimate.first_ms).fold(f64::INFINITY, f64::min);
        let is_quick = |estimate: &Estimate| {
            if request.dragging {
                estimate.repeated_ms <= limit_ms && estimate.first_ms <= least_ms + SETUP_MS
            } else {
                estimate.first_ms <= limit_ms.max(NEAR_THE_QUICKEST * least_ms)
            }
        };
        Ok(by_level.iter().position(is_quick).unwrap_or(by_level.len() - 1) as u32)
    }
}
