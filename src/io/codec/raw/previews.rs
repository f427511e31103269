//! Finding the finished pictures in a RAW file.
//!
//! Each maker hides its JPEGs somewhere else, often in a private note, and an unknown camera is just the one whose
//! preview is needed. So they are found by their own markers. A DNG's directories must be asked instead, because its
//! sensor's data may be JPEG too.

use crate::io::codec::tiff_read::codes::{BLACK_IS_ZERO, RGB, YCBCR};
use crate::io::codec::tiff_read::{self, extents};
use crate::io::ifd::{Directory, tag};
use crate::io::metadata::Exif;
use crate::io::orientation::Orientation;
use crate::io::raw::{EmbeddedPreview, PreviewImage, Stored};
use crate::io::{ColorSpace, Metadata, unwind};

const JPEG_START: u16 = 513;
const PREVIEW_COLOR_SPACE: u16 = 50970;
const JPEG_END: &[u8] = b"\xFF\xD9";
/// More than any camera writes. It bounds the work on a file that is made of nothing else.
const MAX_JPEGS: usize = 16;
const MAX_SEGMENTS: usize = 256;

pub fn find(file: &[u8], directories: &[Directory], is_dng: bool, metadata: &Metadata) -> Option<EmbeddedPreview> {
    let listed: Vec<&Directory> = directories.iter().filter(|directory| is_preview(directory, is_dng)).collect();
    // Past the last end marker, every JPEG that starts would search the rest of the file in vain.
    let jpegs = &file[..memchr::memmem::rfind(file, JPEG_END).map_or(0, |last| last + JPEG_END.len())];
    let starts: Box<dyn Iterator<Item = usize>> = if is_dng {
        Box::new(listed.iter().filter_map(|directory| jpeg_start(directory)))
    } else {
        // Minolta overwrites a preview's first byte.
        Box::new(memchr::memmem::find_iter(jpegs, b"\xD8\xFF").filter_map(|second| second.checked_sub(1)))
    };
    let mut images: Vec<PreviewImage> = starts.filter_map(|start| jpeg_at(jpegs, start)).take(MAX_JPEGS).collect();

    for directory in listed {
        let long_edge = directory.number(tag::WIDTH).max(directory.number(tag::HEIGHT)).unwrap_or(0);
        if images.iter().all(|image| u64::from(image.long_edge()) < long_edge) {
            images.extend(pixels_in(file, directory));
        }
    }

    // A few cameras turn the preview themselves, though no sensor of theirs is taller than it is wide.
    let largest = images.iter().max_by_key(|image| image.long_edge())?;
    let is_turned = !is_dng && largest.height > largest.width && metadata.orientation().swaps_axes();
    let orientation = if is_turned { Orientation::default() } else { metadata.orientation() };
    EmbeddedPreview::choose(images, orientation, space(directories, is_dng, metadata))
}

/// For a format whose own metadata is not known: that of its first JPEG with EXIF.
pub fn metadata(file: &[u8]) -> Metadata {
    let start = memchr::memmem::find(file, b"\xFF\xD8\xFF\xE1");
    start.map(|start| Metadata::from_file(&file[start..])).unwrap_or_default()
}

fn is_preview(directory: &Directory, is_dng: bool) -> bool {
    const REDUCED: u64 = 1;
    const OTHER_SETTINGS: u64 = 0x10001;
    let is_marked = matches!(directory.number(tag::SUBFILE_TYPE), Some(REDUCED | OTHER_SETTINGS));
    match directory.number(tag::PHOTOMETRIC) {
        // Canon's 16-bit picture is the sensor's light, not a finished one.
        Some(RGB | YCBCR) => directory.number(tag::BITS_PER_SAMPLE) == Some(8) || is_dng,
        Some(BLACK_IS_ZERO) => is_dng && is_marked,
        None => is_dng && directory.fields.contains_key(&JPEG_START),
        Some(_) => false,
    }
}

fn jpeg_start(directory: &Directory) -> Option<usize> {
    let start = match extents(directory).0[..] {
        [only_strip] => only_strip,
        _ => directory.number(JPEG_START)?,
    };
    usize::try_from(start).ok()
}

fn jpeg_at(file: &[u8], start: usize) -> Option<PreviewImage> {
    let Frame { width, height, len } = frame(file.get(start..)?)?;
    let mut bytes = file[start..start + len].to_vec();
    bytes[0] = 0xFF;
    Some(PreviewImage { width, height, stored: Stored::Jpeg(bytes) })
}

struct Frame {
    width: u32,
    height: u32,
    /// In bytes, with the end marker.
    len: usize,
}

/// Follows the segments of an ordinary 8-bit JPEG. Sensor data that happens to start like one does not get far, and
/// lossless JPEG has another frame marker.
fn frame(jpeg: &[u8]) -> Option<Frame> {
    if jpeg.get(1) != Some(&0xD8) {
        return None;
    }
    let mut position = 2;
    let mut size = None;
    for _ in 0..MAX_SEGMENTS {
        let &[0xFF, marker, high, low] = jpeg.get(position..)?.first_chunk()? else { return None };
        let end = position + 2 + usize::from(u16::from_be_bytes([high, low]));
        match (marker, jpeg.get(position + 4..end)?) {
            (0xC0..=0xC2, &[8, h1, h0, w1, w0, 1 | 3, ..]) => {
                size = Some((u16::from_be_bytes([w1, w0]), u16::from_be_bytes([h1, h0])));
            }
            // Tables, the restart interval, applications' data and comments.
            (0xC4 | 0xDB | 0xDD | 0xE0..=0xEF | 0xFE, _) => {}
            (0xDA, _) => {
                let (width @ 1.., height @ 1..) = size? else { return None };
                let len = end + memchr::memmem::find(&jpeg[end..], JPEG_END)? + JPEG_END.len();
                return Some(Frame { width: width.into(), height: height.into(), len });
            }
            _ => return None,
        }
        position = end;
    }
    None
}

/// A preview in one of TIFF's other codings.
fn pixels_in(file: &[u8], directory: &Directory) -> Option<PreviewImage> {
    let raster = unwind::catch(|| tiff_read::decode_preview(file, directory)).ok()?.ok()?;
    Some(PreviewImage { width: raster.width, height: raster.height, stored: Stored::Pixels(raster) })
}

fn space(directories: &[Directory], is_dng: bool, metadata: &Metadata) -> ColorSpace {
    match directories.iter().find_map(|directory| directory.number(PREVIEW_COLOR_SPACE)) {
        Some(3) => ColorSpace::adobe_rgb(),
        Some(4) => ColorSpace::prophoto(),
        None if !is_dng && metadata.exif.as_ref().is_some_and(Exif::camera_was_set_to_adobe_rgb) => {
            ColorSpace::adobe_rgb()
        }
        _ => ColorSpace::srgb(),
    }
}
