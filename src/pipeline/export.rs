//! Renders the whole edit at full size, in the samples that a file wants.

use super::keep::Keep;
use super::render::{Output, Progress, Render};
use super::{Edit, Engine, Error, Timings, Watch};
use crate::io::{Raster, Samples};
use crate::plan::{OutputTarget, Size};

/// A full-size render into host memory, which can be interrupted and resumed.
pub struct Export {
    edit: Edit,
    target: OutputTarget,
    progress: Progress,
    raster: Raster,
}

impl Export {
    /// `size` is the edited image's.
    pub fn new(edit: Edit, target: OutputTarget, size: Size) -> Result<Self, Error> {
        edit.recipe.check_exportable().map_err(Error::Recipe)?;
        let channels = if target.background.is_some() { 3 } else { 4 };
        let samples = Samples::zeroed(target.depth, size.pixels() * usize::from(channels));
        let raster = Raster { width: size.width as u32, height: size.height as u32, channels, samples };
        Ok(Self { edit, target, progress: Progress::new(size.rect(), Timings::default()), raster })
    }

    pub fn finish(self) -> (Raster, Timings) {
        (self.raster, self.progress.timings)
    }
}

impl Engine {
    /// Goes on with the export until it is whole. After [`Error::Interrupted`], call it again.
    pub fn export(&mut self, export: &mut Export, watch: &Watch<'_>) -> Result<(), Error> {
        let Export { edit, target, progress, raster } = export;
        let render = whole_file(edit, target, Size::new(raster.width as i32, raster.height as i32));
        self.render(&render, progress, Some(raster.samples.bytes_mut()), watch)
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

fn whole_file<'a>(edit: &'a Edit, target: &'a OutputTarget, size: Size) -> Render<'a> {
    Render { edit, level: 0, output: Output::File(target), rect: size.rect(), editing: None, keep: Keep::Compact }
}
