//! Renders a picture that is not one photo's edit, such as a merge of several.

use super::keep::Keep;
use super::render::{Composition, Output, Progress, Render};
use super::{Edit, Engine, Error, Timings, Watch};
use crate::io::{Depth, Raster, Samples};
use crate::plan::{Graph, PixelFormat};

impl Engine {
    /// What stays in the cache counts as the photo of `owner`.
    pub fn compose(
        &mut self,
        owner: &Edit,
        level: u32,
        composition: Composition<'_>,
        watch: &Watch<'_>,
    ) -> Result<(Raster, Timings), Error> {
        let plan = composition(Graph::new(self.shapes, level)).map_err(Error::Recipe)?;
        let (size, format) = (plan.size(), plan.format());
        let is_its = |depth: &Depth| PixelFormat::new(*depth, format.channels) == format;
        let depth = [Depth::U8, Depth::U16].into_iter().find(is_its).unwrap_or(Depth::F32);
        let mut samples = Samples::zeroed(depth, size.pixels() * usize::from(format.channels));
        let render = Render {
            edit: owner,
            level,
            output: Output::Composed(composition),
            rect: size.rect(),
            editing: None,
            keep: Keep::Compact,
        };
        let mut progress = Progress::new(size.rect(), Timings::default());
        self.render(&render, &mut progress, Some(samples.bytes_mut()), watch)?;
        Ok((
            Raster { width: size.width as u32, height: size.height as u32, channels: format.channels, samples },
            progress.timings,
        ))
    }
}
