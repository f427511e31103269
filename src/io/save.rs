//! From rendered pixels to a file.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::codec::{self, EncoderInput};
use super::error::{Cause, Error, Result};
use super::metadata::Exported;
use super::write::{Destination, write_file};
use super::{FileOptions, Format, Framing, GainMap, Metadata, Raster, Samples, Source, unwind};

/// What an edit made of a photo.
#[derive(Clone, Copy)]
pub struct Rendered<'a> {
    pub raster: &'a Raster,
    pub framing: Framing,
    /// Only for a format that has one.
    pub gain_map: Option<&'a GainMap>,
}

impl<'a> Rendered<'a> {
    /// A picture that is framed as the photo was, without a gain map.
    pub fn whole(raster: &'a Raster) -> Self {
        Self { raster, framing: Framing::Whole, gain_map: None }
    }
}

/// Encodes the picture and writes it safely, with its profile and the chosen metadata of `source`. Gives a sentence for
/// the user about each piece of that metadata which had to be left out.
///
/// The raster has 3 or 4 channels (3 where the format has no alpha) at `encoding.depth`, and is already in
/// `encoding.color_space(source)`.
pub fn save(
    path: &Path,
    rendered: Rendered<'_>,
    encoding: &FileOptions,
    source: &Source,
    overwrite: bool,
    cancel: &AtomicBool,
) -> std::result::Result<Vec<String>, Error> {
    let write = || {
        let destination = Destination::new(path, overwrite)?;
        let Encoded { file, notes } = encode_within_limit(rendered, encoding, source, cancel)?;
        destination.write(&file, cancel)?;
        Ok(notes)
    };
    write().map_err(|cause| Error::writing(path, cause))
}

/// Writes one byte a pixel, with no metadata. A PNG has one channel, and the other formats have three equal ones.
pub fn save_mask(
    path: &Path,
    [width, height]: [u32; 2],
    greys: &[u8],
    format: Format,
    overwrite: bool,
) -> std::result::Result<(), Error> {
    if format == Format::Png {
        let mut file = Vec::new();
        let encoded = PngEncoder::new(&mut file).write_image(greys, width, height, ExtendedColorType::L8);
        encoded.map_err(|error| Error::writing(path, Cause::other(error)))?;
        return write_file(path, &file, overwrite);
    }
    let samples = Samples::U8(greys.iter().flat_map(|&grey| [grey; 3]).collect());
    let source = Source::from_raster(Raster { width, height, channels: 3, samples });
    let encoding = FileOptions::new(format);
    save(path, Rendered::whole(&source.raster), &encoding, &source, overwrite, &false.into()).map(drop)
}

/// What [`save`] would write, decoded again, and its length in bytes.
pub fn try_out(
    rendered: Rendered<'_>,
    encoding: &FileOptions,
    source: &Source,
    cancel: &AtomicBool,
) -> std::result::Result<(Source, usize), String> {
    let file = encode_within_limit(rendered, encoding, source, cancel).map_err(|cause| cause.to_string())?.file;
    Ok((super::open::decode(&file).map_err(|cause| cause.to_string())?, file.len()))
}

/// At the highest quality, up to the one that was asked for, whose file is small enough.
fn encode_within_limit(
    rendered: Rendered<'_>,
    encoding: &FileOptions,
    source: &Source,
    cancel: &AtomicBool,
) -> Result<Encoded> {
    let at = |quality| encode_with_notes(rendered, &FileOptions { quality, ..encoding.clone() }, source, cancel);
    let first = at(encoding.quality)?;
    let Some(limit) = encoding.max_bytes.filter(|&limit| first.file.len() as u64 > limit) else { return Ok(first) };
    let mut smallest = first.file.len();
    let mut best = None;
    // The first fits, or is 0, and the second does not.
    let [mut low, mut high] = [0, if encoding.is_lossy() { encoding.quality } else { 0 }];
    while low + 1 < high {
        let quality = low.midpoint(high);
        let encoded = at(quality)?;
        smallest = smallest.min(encoded.file.len());
        if encoded.file.len() as u64 <= limit {
            low = quality;
            best = Some(encoded);
        } else {
            high = quality;
        }
    }
    let Some(mut best) = best else {
        let [least, limit] = [smallest as u64, limit].map(|bytes| bytes.div_ceil(1000));
        return Err(Cause::Other(format!(
            "it takes at least {least} kB, and the limit is {limit} kB. Choose a smaller size"
        )));
    };
    best.notes.push("The quality was lowered to keep within the limit on the file's size.".to_owned());
    Ok(best)
}

pub(super) struct Encoded {
    pub file: Vec<u8>,
    pub notes: Vec<String>,
}

pub(super) fn encode_with_notes(
    Rendered { raster, framing, gain_map }: Rendered<'_>,
    encoding: &FileOptions,
    source: &Source,
    cancel: &AtomicBool,
) -> Result<Encoded> {
    check(raster, encoding)?;
    let space = encoding.color_space(source);
    let mut notes = Vec::new();
    let metadata = Metadata::for_export(source, &Exported { raster, encoding, space: &space, framing }, &mut notes);
    let export = EncoderInput {
        raster,
        gain_map,
        original: &source.raster,
        encoding,
        icc: space.icc()?,
        space,
        metadata,
        cancel,
    };
    export.check_cancel()?;
    let file = unwind::catch(|| codec::encode(&export)).map_err(Cause::Encoder)??;
    Ok(Encoded { file, notes })
}

#[cfg(test)]
pub(super) fn encode(raster: &Raster, encoding: &FileOptions, source: &Source, cancel: &AtomicBool) -> Result<Vec<u8>> {
    Ok(encode_with_notes(Rendered::whole(raster), encoding, source, cancel)?.file)
}

fn check(raster: &Raster, encoding: &FileOptions) -> Result<()> {
    let format = encoding.format;
    let name = format.name();
    format.check_size(raster.width, raster.height).map_err(Cause::Other)?;
    let problem = if !format.depths().contains(&encoding.depth) {
        format!("{name} cannot hold {} bits a channel", encoding.depth.bits())
    } else if format.has_quality() && !(1..=100).contains(&encoding.quality) {
        format!("the quality is {}, and must be from 1 to 100", encoding.quality)
    } else if raster.channels != 3 && !(raster.channels == 4 && format.has_alpha()) {
        format!("{name} is not written from {} channels", raster.channels)
    } else if raster.samples.depth() != encoding.depth
        || raster.samples.bytes().len() != raster.row_bytes() * raster.height as usize
    {
        "the pixels do not match the size and depth of the export".to_owned()
    } else {
        return Ok(());
    };
    Err(Cause::Other(problem))
}
