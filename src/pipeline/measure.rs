//! Facts about the edited photo: its histogram, and the values in a part of it.

use std::sync::Arc;

use super::execute::Keep;
use super::render::{Output, Progress, Render};
use super::{Edit, Engine, Error, Frame, Row, RowKind, ViewRequest, Watch};
use crate::plan::{BINS, Point, Rect, Size, histogram_size};

/// A reduced photo whose longer side is at most this stands for the whole.
const SUMMARY_SIDE: i32 = 400;

/// For each level of an 8-bit sRGB export: the counts of red, green, blue and luma.
pub type Histogram = Arc<[[u32; 4]; BINS]>;

pub fn summary_level(full: Size) -> u32 {
    (0..).find(|&level| full.at_level(level).width.max(full.at_level(level).height) <= SUMMARY_SIDE).unwrap_or(0)
}

impl Engine {
    /// A view of the whole photo is counted as it is. For a part, the whole is rendered small. The picture matters
    /// more, so a failure only leaves it without a histogram.
    pub(super) fn with_histogram(&mut self, request: &ViewRequest, mut frame: Frame) -> Frame {
        if request.overlay.pass.is_some() {
            return frame;
        }
        let is_whole = frame.rect == frame.size.rect();
        let level = if is_whole { frame.timings.level } else { summary_level(frame.full) };
        let size = if is_whole { frame.size } else { frame.full.at_level(level) };
        let rect = histogram_size(size).rect();
        let render = Render { output: Output::Histogram(size), rect, ..request.render(frame.full, level) };
        let (mut bands, mut progress) = (vec![[0u32; 4]; rect.pixels()], Progress::new(rect));
        progress.timings.started = frame.timings.started;
        if self.render(&render, &mut progress, Some(bytemuck::cast_slice_mut(&mut bands)), &Watch::NONE).is_ok() {
            let sum = |bin: usize| [0, 1, 2, 3].map(|channel| bands.chunks(BINS).map(|band| band[bin][channel]).sum());
            frame.histogram = Some(Arc::new(std::array::from_fn(sum)));
        }
        // All that it took is one row, so that the steps' rows tell of the view alone.
        let stage = frame.timings.rows.iter().map(|row| row.stage + 1).max().unwrap_or(0);
        for kind in [RowKind::Compile, RowKind::Kernel] {
            let row = progress.timings.of(kind).cloned().reduce(|mut sum, row| {
                (sum.ms, sum.bytes, sum.pixels) = (sum.ms + row.ms, sum.bytes + row.bytes, sum.pixels + row.pixels);
                sum.spans.extend(row.spans);
                sum
            });
            frame.timings.rows.extend(row.map(|row| Row {
                name: "histogram".to_owned(),
                steps: Vec::new(),
                stage,
                pass: None,
                launch: None,
                ..row
            }));
        }
        frame.timings.wall_ms = frame.timings.elapsed_ms();
        frame.timings.peak_bytes = frame.timings.peak_bytes.max(progress.timings.peak_bytes);
        frame
    }

    /// Unclamped encoded sRGB. `rect` is in the pixels of `level`.
    pub(super) fn values(
        &mut self,
        edit: &Edit,
        level: u32,
        rect: Rect,
        watch: &Watch<'_>,
    ) -> Result<Vec<[f32; 4]>, Error> {
        self.floats(&Render { edit, level, output: Output::Probe, rect, editing: None, keep: Keep::Compact }, watch)
    }

    /// The pixels of a render whose output is a probe.
    pub(super) fn floats(&mut self, render: &Render<'_>, watch: &Watch<'_>) -> Result<Vec<[f32; 4]>, Error> {
        let mut values = vec![[0.0; 4]; render.rect.pixels()];
        self.render(render, &mut Progress::new(render.rect), Some(bytemuck::cast_slice_mut(&mut values)), watch)?;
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
