//! One module a format, and the choice between them.

mod av1;
mod avif_write;
mod bitmap;
mod bits;
pub mod dng_write;
mod exr_read;
mod exr_write;
mod heif_gain_map;
mod heif_read;
mod heif_write;
#[cfg(feature = "heic")]
mod hevc;
#[cfg(feature = "heic")]
mod hevc_header;
mod jpeg2000;
mod jpeg_gain_map;
mod jpeg_read;
mod jpeg_scans;
mod jpeg_segment;
mod jpeg_write;
mod jxl;
mod jxl_write;
mod png_read;
mod png_write;
mod psd;
#[cfg(feature = "raw")]
mod raw;
mod raw_probe;
mod tiff_read;
mod tiff_write;
mod webp;
mod ycbcr;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::color::Tag;
use super::error::{Cause, Result};
use super::gain_map::{GainMap, Unusable};
use super::orientation::Orientation;
use super::{ColorSpace, EmbeddedPreview, FileOptions, Format, Metadata, Mosaic, Raster, unwind};

/// What a decoder found, before colours and orientation are settled.
pub struct Decoded {
    pub raster: Raster,
    pub tag: Tag,
    pub orientation: Orientation,
    pub mosaic: Option<Mosaic>,
    pub preview: Option<EmbeddedPreview>,
    pub undeveloped: Option<String>,
    pub metadata: Metadata,
    pub notes: Vec<String>,
}

impl Decoded {
    /// Takes the orientation from the metadata.
    pub fn new(raster: Raster, tag: Tag, metadata: Metadata) -> Self {
        Self {
            raster,
            tag,
            orientation: metadata.orientation(),
            mosaic: None,
            preview: None,
            undeveloped: None,
            metadata,
            notes: Vec::new(),
        }
    }

    /// Tells the user if the file has more `parts` (frames, pages) than the one that is opened.
    fn first_of(mut self, count: usize, parts: &str) -> Self {
        if count > 1 {
            self.notes.push(format!("This is the first of {count} {parts}."));
        }
        self
    }
}

/// How to read the files of one format.
pub struct InputFormat {
    pub decode: fn(&[u8]) -> Result<Decoded>,
    pub max_file_bytes: u64,
}

/// The limit for formats that always compress well, and for the files of cameras.
const COMPACT_LIMIT: u64 = 2_000_000_000;
/// The limit for the rest, which is room for the most pixels as four plain floats each.
const BULKY_LIMIT: u64 = 10_000_000_000;

/// Tells the format from the first bytes of a file.
pub fn recognize(head: &[u8]) -> Result<InputFormat> {
    let compact = |decode| InputFormat { decode, max_file_bytes: COMPACT_LIMIT };
    let bulky = |decode| InputFormat { decode, max_file_bytes: BULKY_LIMIT };
    Ok(match head {
        [] => return Err(Cause::Empty),
        _ if raw_probe::has_signature(head) => compact(decode_raw),
        [0xFF, 0xD8, ..] => compact(jpeg_read::decode),
        [0x89, b'P', b'N', b'G', ..] => bulky(png_read::decode),
        _ if is_tiff(head) => bulky(decode_tiff_or_raw),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => compact(webp::decode),
        [b'G', b'I', b'F', b'8', ..] => compact(bitmap::decode_gif),
        // Two letters alone would match text, so the top of the header's length is checked too.
        [b'B', b'M', _, _, _, _, _, _, _, _, _, _, _, _, _, 0, 0, 0, ..] => bulky(bitmap::decode_bmp),
        [0x76, 0x2F, 0x31, 0x01, ..] => bulky(exr_read::decode),
        [0xFF, 0x0A, ..] | [0, 0, 0, 12, b'J', b'X', b'L', b' ', ..] => compact(jxl::decode),
        [0xFF, 0x4F, 0xFF, 0x51, ..] | [0, 0, 0, 12, b'j', b'P', b' ', b' ', ..] => compact(jpeg2000::decode),
        [_, _, _, _, b'f', b't', b'y', b'p', ..] if heif_read::has_image_brand(head) => compact(heif_read::decode),
        [b'8', b'B', b'P', b'S', 0, 1 | 2, ..] => bulky(psd::decode),
        _ if head.starts_with(b"#?RADIANCE") || head.starts_with(b"#?RGBE") => bulky(bitmap::decode_radiance),
        _ if bitmap::is_pnm(head) => bulky(bitmap::decode_pnm),
        _ if bitmap::is_tga(head) => bulky(bitmap::decode_tga),
        _ => return Err(Cause::NotAnImage),
    })
}

pub use jpeg_read::{decode_reduced as decode_reduced_jpeg, header as jpeg_header};

/// `metadata` is the file's own.
pub fn gain_map(file: &[u8], metadata: &Metadata) -> std::result::Result<Option<GainMap>, Unusable> {
    match file {
        _ if is_jpeg(file) => jpeg_gain_map::read(file, metadata),
        [_, _, _, _, b'f', b't', b'y', b'p', ..] if heif_read::has_image_brand(file) => heif_gain_map::read(file),
        _ => Ok(None),
    }
}

pub fn is_jpeg(head: &[u8]) -> bool {
    head.starts_with(&[0xFF, 0xD8]) && !raw_probe::has_signature(head)
}

pub fn is_tiff(head: &[u8]) -> bool {
    matches!(head, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

/// Only a TIFF needs more than its first bytes.
pub fn is_raw(file: &[u8]) -> bool {
    raw_probe::has_signature(file) || (is_tiff(file) && raw_probe::is_raw_tiff(file))
}

fn decode_tiff_or_raw(file: &[u8]) -> Result<Decoded> {
    if !raw_probe::is_raw_tiff(file) {
        return tiff_read::decode(file);
    }
    // What is left of a file that ends after its thumbnail does not say whether it was a RAW.
    decode_raw(file).map_err(|cause| if raw_probe::ends_within_sub_directory(file) { Cause::Truncated } else { cause })
}

#[cfg(feature = "raw")]
use raw::decode as decode_raw;
#[cfg(feature = "raw")]
pub use raw::{is_scaled as is_scaled_raw, small_preview as small_raw_preview};

#[cfg(not(feature = "raw"))]
pub fn small_raw_preview(_: &[u8], _: &Metadata) -> Option<Raster> {
    None
}

#[cfg(not(feature = "raw"))]
pub fn is_scaled_raw(_: super::content::Content) -> bool {
    false
}

#[cfg(not(feature = "raw"))]
fn decode_raw(_: &[u8]) -> Result<Decoded> {
    Err(Cause::other("it is a camera RAW file, and this build was made without the `raw` feature"))
}

/// All that an encoder needs, already checked.
pub struct EncoderInput<'a> {
    pub raster: &'a Raster,
    pub gain_map: Option<&'a GainMap>,
    /// The photo as it was opened.
    pub original: &'a Raster,
    pub encoding: &'a FileOptions,
    pub space: ColorSpace,
    pub icc: Vec<u8>,
    pub metadata: Metadata,
    pub cancel: &'a AtomicBool,
}

impl EncoderInput<'_> {
    pub fn check_cancel(&self) -> Result<()> {
        if self.cancel.load(Ordering::Relaxed) { Err(Cause::Cancelled) } else { Ok(()) }
    }

    /// Runs an encoder that cannot be interrupted. On a cancel it is left to finish alone, and its result is dropped.
    fn in_background<T: Send + 'static>(&self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let (sender, receiver) = mpsc::channel();
        std::thread::Builder::new().name("encoder".into()).spawn(move || sender.send(unwind::catch(work)).ok())?;
        loop {
            self.check_cancel()?;
            match receiver.recv_timeout(Duration::from_millis(20)) {
                Ok(outcome) => return outcome.unwrap_or_else(|message| Err(Cause::Encoder(message))),
                Err(RecvTimeoutError::Timeout) => {}
                Err(error) => return Err(Cause::Encoder(error.to_string())),
            }
        }
    }
}

pub fn encode(export: &EncoderInput) -> Result<Vec<u8>> {
    match export.encoding.format {
        Format::Jpeg => jpeg_write::encode(export),
        Format::Png => png_write::encode(export),
        Format::Tiff => tiff_write::encode(export),
        Format::WebP => webp::encode(export),
        Format::Avif => avif_write::encode(export),
        Format::JpegXl => jxl_write::encode(export),
        Format::Exr => exr_write::encode(export),
    }
}
