//! Renders a merge at full size, and writes it with its sidecar.

use std::path::PathBuf;

use super::{Edges, Error, Kind, Means, Planned, ragged_edge, start};
use crate::document::export::{self, check_target};
use crate::document::{sidecar, unused_path};
use crate::io::{MergedFile, MergedFormat, Source};
use crate::pipeline::Timings;
use crate::plan::{OutputColor, OutputTarget, Picture};
use crate::recipe::{Sidecar, Variant};

/// Where a merge goes.
#[derive(Clone)]
pub struct Target {
    pub file: PathBuf,
    pub format: MergedFormat,
    pub edges: Edges,
    pub overwrite: bool,
}

pub struct Merged {
    pub file: PathBuf,
    /// Of the render at full size.
    pub timings: Timings,
    pub notes: Vec<String>,
}

impl Target {
    /// A new file beside the first photo.
    pub fn beside(first: &std::path::Path, kind: Kind, format: MergedFormat, edges: Edges) -> Self {
        let mut stem = first.file_stem().unwrap_or_default().to_owned();
        stem.push(format!("-{}", kind.name()));
        Self {
            file: unused_path(first.parent().unwrap_or(first), &stem, format.extension()),
            format,
            edges,
            overwrite: false,
        }
    }

    /// It can be asked before any work is done.
    pub fn check(&self, inputs: &[PathBuf]) -> Result<(), export::Error> {
        check_target(&self.file, inputs, self.overwrite)
    }
}

impl Planned {
    pub fn write(&self, target: &Target, means: &Means) -> Result<Merged, Error> {
        target.check(&self.frames.paths).map_err(|error| error.to_string())?;
        let first = &self.frames.edits[0].picture.source;
        let needs_floats = self.kind == Kind::Hdr || self.frames.has_floats();
        let (space, depth) = target.format.encoding(first, needs_floats);
        let with_alpha = OutputTarget { color: OutputColor::new(&space), depth, background: None };
        let opaque = OutputTarget { background: Some([0.0, 0.0, 0.0, 1.0]), ..with_alpha.clone() };

        let edges = if self.kind == Kind::Panorama { target.edges } else { Edges::Crop };
        // A DNG has no transparency.
        let has_alpha = edges == Edges::Fill || (edges == Edges::Keep && target.format == MergedFormat::Tiff);
        let (mut raster, mut timings) =
            self.render(target.edges, if has_alpha { &with_alpha } else { &opaque }, means)?;
        if edges == Edges::Fill {
            raster = ragged_edge::filled(
                Picture::new(Source { space: space.clone(), ..Source::from_raster(raster) }),
                &opaque,
                means,
            )?;
        }
        // They are the steps of the frames' developments, which no recipe on show has.
        for row in &mut timings.rows {
            row.steps.clear();
        }

        (means.report)("Writing", 0.0);
        let mut recipe = start::steps(self, &raster, means)?;
        if target.format == MergedFormat::Dng {
            recipe.steps.insert(0, start::development(self.frames.has_raw())?);
        }
        let file = MergedFile { format: target.format, raster, space, first, tags: self.frames.tags.clone() };
        let notes = file
            .save(&target.file, target.overwrite, &means.cancel)
            .map_err(|error| if error.is_cancelled() { Error::Cancelled } else { Error::Failed(error.to_string()) })?;
        // Even with no steps, since a photo that has a sidecar is never taken for an export that may be replaced.
        let edit = Sidecar {
            photo_size: Some(self.size(target.edges)),
            main: Variant { recipe: Some(recipe), ..Variant::default() },
            ..Sidecar::default()
        };
        let place = sidecar::path(&target.file);
        sidecar::save_as(&place, &sidecar::to_bytes(&edit, &place))
            .map_err(|error| format!("{} is written, but its steps are not: {error}", target.file.display()))?;
        Ok(Merged { file: target.file.clone(), timings, notes })
    }
}
