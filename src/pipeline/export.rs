//! Renders the whole edit at full size, in the samples that a file wants.

use super::keep::Keep;
use super::render::{Output, Progress, Render};
use super::{Edit, Engine, Error, Timings, Watch};
use crate::io::{Depth, Raster, Samples};
use crate::plan::{OutputTarget, Size};
use crate::recipe::GainOrigin;

/// A gain map is rendered as a draft, at down to a quarter of the export's size and this many pixels on its long edge.
const COARSEST_MAP_LEVEL: u32 = 2;
const LEAST_MAP_EDGE: i32 = 500;

/// A full-size render into host memory, which can be interrupted and resumed.
pub struct Export {
    edit: Edit,
    target: OutputTarget,
    progress: Progress,
    raster: Raster,
    gain: Option<GainRender>,
}

struct GainRender {
    origin: GainOrigin,
    level: u32,
    progress: Progress,
    stops: Raster,
}

impl Export {
    /// `size` is the edited image's.
    pub fn new(edit: Edit, target: OutputTarget, size: Size) -> Result<Self, Error> {
        edit.recipe.check_exportable().map_err(Error::Recipe)?;
        let channels = if target.background.is_some() { 3 } else { 4 };
        let raster = blank(size, channels, target.depth);
        Ok(Self { edit, target, progress: Progress::new(size.rect(), Timings::default()), raster, gain: None })
    }

    /// Also renders a gain map, as fine as the photo's own. A new one has half the export's size.
    pub fn add_gain_map(&mut self, origin: GainOrigin) {
        let photo = &self.edit.picture.source;
        let coarseness = photo.gain_map.as_ref().map_or(2, |map| photo.raster.width.div_ceil(map.raster.width));
        let full = raster_size(&self.raster);
        let room = (full.width.max(full.height) / LEAST_MAP_EDGE).max(1).ilog2();
        let level = coarseness.ilog2().min(room).min(COARSEST_MAP_LEVEL);
        let size = full.at_level(level);
        let progress = Progress::new(size.rect(), Timings::default());
        self.gain = Some(GainRender { origin, level, progress, stops: blank(size, 3, Depth::F32) });
    }

    /// The host memory that the photo and its result take.
    pub fn host_bytes(&self) -> usize {
        self.edit.picture.source.raster.samples.bytes().len() + self.raster.samples.bytes().len()
    }

    /// Has the system map the result's memory now, on this thread, so that the device need not wait for that.
    pub fn map_memory(&mut self) {
        const PAGE_BYTES: usize = 4096;
        for page in self.raster.samples.bytes_mut().chunks_mut(PAGE_BYTES) {
            page[0] = std::hint::black_box(0);
        }
    }

    /// The rendered gain map, in stops.
    pub fn take_stops(&mut self) -> Option<Raster> {
        self.gain.take().map(|gain| gain.stops)
    }

    pub fn finish(self) -> (Raster, Timings) {
        (self.raster, self.progress.timings)
    }
}

impl Engine {
    /// Goes on with the export until it is whole. After [`Error::Interrupted`], call it again.
    pub fn export(&mut self, export: &mut Export, watch: &Watch<'_>) -> Result<(), Error> {
        let Export { edit, target, progress, raster, gain } = export;
        let render = whole_file(edit, target, raster_size(raster));
        self.render(&render, progress, Some(raster.samples.bytes_mut()), watch)?;
        let Some(GainRender { origin, level, progress, stops }) = gain else { return Ok(()) };
        let render = Render { level: *level, output: Output::Gain(origin), rect: raster_size(stops).rect(), ..render };
        // The picture has filled the progress bar, which must not start again.
        self.render(&render, progress, Some(stops.samples.bytes_mut()), &Watch { progress: &|_| {}, ..*watch })
    }

    /// The export's work, into pinned memory where the budget is large enough to allow as much of that.
    pub fn time_export(&mut self, edit: &Edit, target: &OutputTarget) -> Result<Timings, Error> {
        let size = edit.outcome()?.full;
        if size.pixels() * 4 * target.depth.bytes() > (self.store.budget / 4).min(self.max_buffer) {
            let mut export = Export::new(edit.clone(), target.clone(), size)?;
            self.export(&mut export, &Watch::NONE)?;
            return Ok(export.finish().1);
        }
        let mut progress = Progress::new(size.rect(), Timings::default());
        self.render(&whole_file(edit, target, size), &mut progress, None, &Watch::NONE)?;
        Ok(progress.timings)
    }
}

fn blank(size: Size, channels: u8, depth: Depth) -> Raster {
    let samples = Samples::zeroed(depth, size.pixels() * usize::from(channels));
    Raster { width: size.width as u32, height: size.height as u32, channels, samples }
}

fn raster_size(raster: &Raster) -> Size {
    Size::new(raster.width as i32, raster.height as i32)
}

fn whole_file<'a>(edit: &'a Edit, target: &'a OutputTarget, size: Size) -> Render<'a> {
    Render { edit, level: 0, output: Output::File(target), rect: size.rect(), editing: None, keep: Keep::Compact }
}
