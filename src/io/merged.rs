//! Writes a picture that has been merged from several photos, as a new original.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use rayon::prelude::*;

use super::codec::{self, EncoderInput, dng_write};
use super::error::{Cause, Error};
use super::metadata::Exported;
use super::raster::BATCH;
use super::write::Destination;
use super::{
    ColorSpace, Depth, FileOptions, Format, Framing, Metadata, MetadataChoice, OutputSpace, Raster, Samples, Source,
    Tags, has_extension,
};

/// A DNG's brightest value stays below this, so that no converter takes it for clipped.
const DNG_PEAK: f32 = 0.7;
/// Readers distrust a larger baseline exposure.
const MOST_BASELINE_STOPS: f32 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MergedFormat {
    Dng,
    Tiff,
}

impl MergedFormat {
    pub fn of(path: &Path) -> Option<Self> {
        [(Self::Dng, &["dng"][..]), (Self::Tiff, Format::Tiff.extensions())]
            .into_iter()
            .find(|(_, endings)| has_extension(path, endings))
            .map(|(format, _)| format)
    }

    pub fn extension(self) -> &'static str {
        if self == Self::Dng { "dng" } else { "tif" }
    }

    /// What the pixels must be in. Floats hold light above white, and colours outside the primaries too.
    pub fn encoding(self, first: &Source, needs_floats: bool) -> (ColorSpace, Depth) {
        match self {
            Self::Dng => (ColorSpace::linear_rec_2020(), Depth::F32),
            Self::Tiff if needs_floats => (ColorSpace::linear_srgb(), Depth::F32),
            Self::Tiff => (
                FileOptions { space: OutputSpace::Source, ..FileOptions::new(Format::Tiff) }.color_space(first),
                Depth::U16,
            ),
        }
    }
}

pub struct MergedFile<'a> {
    pub format: MergedFormat,
    pub raster: Raster,
    pub space: ColorSpace,
    /// Whose metadata it gets, with these tags.
    pub first: &'a Source,
    pub tags: Tags,
}

impl MergedFile<'_> {
    /// Returns a sentence about each piece of the metadata that had to be left out.
    pub fn save(mut self, path: &Path, overwrite: bool, cancel: &AtomicBool) -> Result<Vec<String>, Error> {
        let baseline_stops = (self.format == MergedFormat::Dng).then(|| bring_below_white(&mut self.raster));
        let Self { raster, space, first, tags, .. } = self;
        let encoding = FileOptions {
            depth: raster.samples.depth(),
            metadata: MetadataChoice::All,
            tags,
            ..FileOptions::new(Format::Tiff)
        };
        let write = || -> Result<_, Cause> {
            let destination = Destination::new(path, overwrite)?;
            let mut notes = Vec::new();
            let exported = Exported { raster: &raster, encoding: &encoding, space: &space, framing: Framing::Changed };
            let mut metadata = Metadata::for_export(first, &exported, &mut notes);
            metadata.mark_lens_as_corrected();
            let input = EncoderInput {
                raster: &raster,
                gain_map: None,
                original: &first.raster,
                encoding: &encoding,
                icc: space.icc()?,
                space,
                metadata,
                cancel,
            };
            let file =
                baseline_stops.map_or_else(|| codec::encode(&input), |stops| dng_write::encode(&input, stops))?;
            destination.write(&file, cancel)?;
            Ok(notes)
        };
        write().map_err(|cause| Error::writing(path, cause))
    }
}

/// Returns the whole stops that it took, which cost no precision.
fn bring_below_white(raster: &mut Raster) -> i32 {
    let Samples::F32(values) = &mut raster.samples else { return 0 };
    let peak = values.par_chunks(BATCH).map(|batch| batch.iter().copied().fold(0.0, f32::max)).reduce(|| 0.0, f32::max);
    let stops = (peak / DNG_PEAK).log2().ceil().clamp(0.0, MOST_BASELINE_STOPS);
    let scale = (-stops).exp2();
    values.par_iter_mut().with_min_len(BATCH).for_each(|value| *value = (*value * scale).max(0.0));
    stops as i32
}
