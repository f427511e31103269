//! Fills the corners of a panorama that no photo covers, as `remove` fills a hole.

use super::{Error, Means};
use crate::document::answers;
use crate::filters::Value;
use crate::filters::mask::{self, Part};
use crate::filters::retouch::remove;
use crate::io::{self, Format, Raster, Source};
use crate::pipeline::Export;
use crate::plan::{OutputTarget, Picture};
use crate::recipe::{Mask, Recipe, Step};

/// `picture` is transparent where it is to be filled.
pub fn filled(picture: Picture, target: &OutputTarget, means: &Means) -> Result<Raster, Error> {
    (means.report)("Filling the edges", 0.0);
    let size = picture.size();
    let mut source = std::sync::Arc::unwrap_or_clone(picture.source);
    let gaps = source.raster.take_transparency();
    let failed = |problem: String| format!("cannot fill the edges: {problem}");
    // A mask reads its image from a file.
    let folder = tempfile::tempdir().map_err(|error| failed(error.to_string()))?;
    let file = folder.path().join("edges.png");
    io::save_mask(&file, [source.raster.width, source.raster.height], &gaps, Format::Png, false)
        .map_err(|error| failed(error.to_string()))?;
    let mut part = Part::new(&mask::IMAGE);
    part.values.set("file", Value::Text(file.to_string_lossy().into_owned()))?;
    let step = Step { mask: Some(Mask::new(vec![part])), ..Step::new(&remove::FILTER) };
    let mut edit = means.resources.edit(Picture::new(Source { opaque: true, ..source }), Recipe::new(vec![step]));
    answers::complete(&mut edit, &means.resources, &means.jobs).map_err(failed)?;
    let export = means.jobs.export(Export::new(edit, target.clone(), size)?, means.cancel.clone(), |share| {
        (means.report)("Filling the edges", share)
    })?;
    Ok(export.finish().0)
}
