//! Facts about the edited photo: its histogram, and the values in a part of it.

use std::sync::Arc;

use super::keep::Keep;
use super::render::{Output, Progress, Render};
use super::{Edit, Engine, Error, Frame, Row, RowKind, Timings, ViewRequest, Watch};
use crate::filters::mask::Matte;
use crate::plan::{BINS, Point, Rect, Size, histogram_size};
use crate::recipe::StepId;

/// A reduced photo whose longer side is at most this stands for the whole.
const SUMMARY_SIDE: i32 = 400;

/// For each level of an 8-bit sRGB export: the counts of red, green, blue and luma.
pub type Histogram = Arc<[[u32; 4]; BINS]>;

/// The level at which the photo is small enough to be measured quickly.
fn summary_level(full: Size) -> u32 {
    level_within(full, SUMMARY_SIDE)
}

/// The first level at which no side is longer than `side`.
pub fn level_within(full: Size, side: i32) -> u32 {
    (0..).find(|&level| full.at_level(level).width.max(full.at_level(level).height) <= side).unwrap_or(0)
}

/// A whole edit, reduced to be looked through on the host.
pub struct SmallPicture {
    pub size: Size,
    /// Unclamped encoded sRGB with alpha, row by row.
    pub pixels: Vec<[f32; 4]>,
}

impl SmallPicture {
    pub fn map_colors(&self, change: impl Fn(f32) -> f32) -> Self {
        let pixels = self.pixels.iter().map(|&[r, g, b, alpha]| [change(r), change(g), change(b), alpha]).collect();
        Self { size: self.size, pixels }
    }
}

/// What one step makes of a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PixelAfter {
    /// The step's index, or `None` for the unedited photo.
    pub step: Option<usize>,
    /// Unclamped encoded sRGB. `None` once it has been cut off.
    pub value: Option<[f32; 4]>,
}

impl Engine {
    /// A view of the whole photo is counted as it is. For a part, the whole is rendered small. The picture matters
    /// more, so a failure only leaves it without a histogram.
    pub(super) fn add_histogram(&mut self, request: &ViewRequest, frame: &mut Frame, watch: &Watch<'_>) {
        if request.overlay.pass.is_some() {
            return;
        }
        let is_whole = frame.rect == frame.size.rect();
        let level = if is_whole { frame.timings.level } else { summary_level(frame.full) };
        let size = if is_whole { frame.size } else { frame.full.at_level(level) };
        let rect = histogram_size(size).rect();
        let render = Render {
            output: Output::Histogram(size, request.display.dither),
            rect,
            ..request.render(frame.full, level)
        };
        let mut progress = Progress::new(rect, Timings { started: frame.timings.started, ..Timings::default() });
        let mut bands = vec![[0u32; 4]; rect.pixels()];
        // The frame's pixels are in there, and another view may render while this one is paused.
        let staging = self.staging.take();
        match self.render(&render, &mut progress, Some(bytemuck::cast_slice_mut(&mut bands)), watch) {
            Ok(()) => frame.histogram = Some(sum_of(&bands)),
            Err(Error::Interrupted) => {}
            Err(error) => log::warn!("a frame has no histogram: {error}"),
        }
        self.staging = staging;
        add_histogram_rows(&mut frame.timings, &progress.timings);
    }

    /// The whole edit as encoded floats, reduced to a size that is quick to look through.
    pub fn small_picture(&mut self, edit: &Edit, watch: &Watch<'_>) -> Result<Vec<[f32; 4]>, Error> {
        Ok(self.reduced(edit, SUMMARY_SIDE, watch)?.pixels)
    }

    /// The whole edit, halved until no side is longer than `side`.
    pub fn reduced(&mut self, edit: &Edit, side: i32, watch: &Watch<'_>) -> Result<SmallPicture, Error> {
        self.whole_draft(edit, side, Keep::Compact, watch)
    }

    /// The same for one of many guesses. As in a drag, what it shares with the last one is not computed again.
    pub fn guess(&mut self, edit: &Edit, side: i32, watch: &Watch<'_>) -> Result<SmallPicture, Error> {
        self.whole_draft(edit, side, Keep::WhileDragging, watch)
    }

    fn whole_draft(&mut self, edit: &Edit, side: i32, keep: Keep, watch: &Watch<'_>) -> Result<SmallPicture, Error> {
        let full = edit.outcome()?.full;
        let level = level_within(full, side);
        let size = full.at_level(level);
        let render = Render { edit, level, output: Output::Probe, rect: size.rect(), editing: None, keep };
        Ok(SmallPicture { size, pixels: self.floats(&render, watch)? })
    }

    /// Unclamped encoded sRGB. `rect` is in the pixels of `level`.
    pub fn values(&mut self, edit: &Edit, level: u32, rect: Rect, watch: &Watch<'_>) -> Result<Vec<[f32; 4]>, Error> {
        self.floats(&Render { edit, level, output: Output::Probe, rect, editing: None, keep: Keep::Compact }, watch)
    }

    /// Follows a place in the photo through the edit, from before the first step that runs to after the last.
    pub fn follow_pixel(&mut self, edit: &Edit, place: [f64; 2], watch: &Watch<'_>) -> Result<Vec<PixelAfter>, Error> {
        let steps = [None].into_iter().chain(edit.recipe.running_order().into_iter().map(Some));
        let mut values = Vec::new();
        for (count, step) in steps.enumerate() {
            // A development runs first wherever it stands, and no geometry has acted by then.
            let moved_by = step.filter(|&index| !edit.recipe.steps[index].develops()).map_or(0, |index| index + 1);
            let map = edit.recipe.map_at(moved_by, edit.picture.size());
            let [x, y] = map.point(place).map(|at| at.floor().clamp(-1.0, 1e9) as i32);
            let rect = Rect::new(x..x + 1, y..y + 1);
            let output = Output::ProbeAfter(count);
            let render = Render { edit, level: 0, output, rect, editing: None, keep: Keep::Compact };
            let value = if map.size.rect().contains(rect) { Some(self.floats(&render, watch)?[0]) } else { None };
            values.push(PixelAfter { step, value });
        }
        Ok(values)
    }

    /// The mask of a step that is switched on, at the edit's size and this level.
    pub fn mask(&mut self, edit: &Edit, step: StepId, level: u32, watch: &Watch<'_>) -> Result<Matte, Error> {
        let size = edit.outcome()?.full.at_level(level);
        let render =
            Render { edit, level, output: Output::Mask(step), rect: size.rect(), editing: None, keep: Keep::Compact };
        let mut cover = vec![0; size.pixels()];
        self.render(&render, &mut Progress::new(size.rect(), Timings::default()), Some(&mut cover), watch)?;
        Ok(Matte { size, cover })
    }

    /// The pixels of a render whose output is a probe.
    pub(super) fn floats(&mut self, render: &Render<'_>, watch: &Watch<'_>) -> Result<Vec<[f32; 4]>, Error> {
        let mut values = vec![[0.0; 4]; render.rect.pixels()];
        let mut progress = Progress::new(render.rect, Timings::default());
        self.render(render, &mut progress, Some(bytemuck::cast_slice_mut(&mut values)), watch)?;
        Ok(values)
    }

    /// The mean encoded colour of the pixels within `radius` of a point, which evens out their noise.
    pub fn color_at(&mut self, edit: &Edit, point: Point, radius: i32, watch: &Watch<'_>) -> Result<[f64; 3], Error> {
        let full = edit.outcome()?.full;
        let rect = Rect::around([point], radius).and_then(|rect| rect.intersection(full.rect()));
        let values = self.values(edit, 0, rect.ok_or(Error::Recipe("that is outside the photo".to_owned()))?, watch)?;
        Ok([0, 1, 2].map(|c| values.iter().map(|value| f64::from(value[c])).sum::<f64>() / values.len() as f64))
    }
}

/// Adds up the counts of the view's bands, each of which has [`BINS`] entries.
fn sum_of(bands: &[[u32; 4]]) -> Histogram {
    let sum = |bin: usize| [0, 1, 2, 3].map(|channel| bands.chunks(BINS).map(|band| band[bin][channel]).sum());
    Arc::new(std::array::from_fn(sum))
}

/// All that the histogram took becomes one row, so that the steps' rows tell of the view alone.
fn add_histogram_rows(frame: &mut Timings, histogram: &Timings) {
    let stage = frame.rows.iter().map(|row| row.stage + 1).max().unwrap_or(0);
    for kind in [RowKind::Compile, RowKind::Kernel] {
        let rows = || histogram.of(kind);
        if rows().next().is_none() {
            continue;
        }
        frame.rows.push(Row {
            kind,
            name: "histogram".to_owned(),
            steps: Vec::new(),
            stage,
            ms: histogram.ms(kind),
            bytes: rows().map(|row| row.bytes).sum(),
            pixels: rows().map(|row| row.pixels).sum(),
            spans: rows().flat_map(|row| row.spans.iter().copied()).collect(),
            queued_ms: rows().map(|row| row.queued_ms).sum(),
            pass: None,
            launch: None,
        });
    }
    frame.wall_ms = frame.elapsed_ms();
    frame.peak_bytes = frame.peak_bytes.max(histogram.peak_bytes);
}
