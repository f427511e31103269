//! One module a format, and the choice between them.

mod jpeg_read;
mod jpeg_segment;
mod jpeg_write;
mod png_read;
mod png_write;
mod tiff_read;
mod tiff_write;

use std::sync::atomic::{AtomicBool, Ordering};

use super::color::Tag;
use super::error::{Cause, Result};
use super::orientation::Orientation;
use super::{ColorSpace, Encoding, Format, Metadata, Mosaic, Raster};

/// What a decoder found, before colours and orientation are settled.
pub struct Decoded {
    pub raster: Raster,
    pub tag: Tag,
    pub orientation: Orientation,
    pub mosaic: Option<Mosaic>,
    pub metadata: Metadata,
    pub notes: Vec<String>,
}

impl Decoded {
    /// Takes the orientation from the metadata.
    fn new(raster: Raster, tag: Tag, metadata: Metadata) -> Self {
        Self { raster, tag, orientation: metadata.orientation(), mosaic: None, metadata, notes: Vec::new() }
    }

    /// Tells the user if the file has more `parts` (frames, pages) than the one that is opened.
    fn first_of(mut self, count: usize, parts: &str) -> Self {
        if count > 1 {
            self.notes.push(format!("This is the first of {count} {parts}."));
        }
        self
    }
}

/// Picks a decoder from the first bytes of a file.
pub fn decoder_for(head: &[u8]) -> Result<fn(&[u8]) -> Result<Decoded>> {
    Ok(match head {
        [] => return Err(Cause::Empty),
        [0xFF, 0xD8, ..] => jpeg_read::decode,
        [0x89, b'P', b'N', b'G', ..] => png_read::decode,
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => tiff_read::decode,
        _ => return Err(Cause::NotAnImage),
    })
}

/// All that an encoder needs, already checked.
pub struct Export<'a> {
    pub raster: &'a Raster,
    pub encoding: &'a Encoding,
    pub space: ColorSpace,
    pub icc: Vec<u8>,
    pub metadata: Metadata,
    pub cancel: &'a AtomicBool,
}

impl Export<'_> {
    pub fn check_cancel(&self) -> Result<()> {
        if self.cancel.load(Ordering::Relaxed) { Err(Cause::Cancelled) } else { Ok(()) }
    }
}

pub fn encode(export: &Export) -> Result<Vec<u8>> {
    match export.encoding.format {
        Format::Jpeg => jpeg_write::encode(export),
        Format::Png => png_write::encode(export),
        Format::Tiff => tiff_write::encode(export),
        format => Err(Cause::unsupported(format_args!("writing {}", format.name()))),
    }
}
