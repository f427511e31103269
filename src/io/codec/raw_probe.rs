//! Telling a camera's RAW file from an ordinary TIFF, which many of them resemble.

use super::tiff_read::codes::RGB;
use crate::io::ifd::{Directory, Reader, tag};

const KODAK_PRIVATE: u16 = 65024;
const LEAF_PRIVATE: u16 = 34310;
const CFA_PATTERN: u16 = 33422;
pub const DNG_VERSION: u16 = 50706;
pub const MAX_DIRECTORIES: usize = 16;

/// The formats that say what they are in their first bytes.
pub fn has_signature(head: &[u8]) -> bool {
    let at = |offset: usize, signature: &[u8]| head.get(offset..).is_some_and(|rest| rest.starts_with(signature));
    let starts: [&[u8]; 10] =
        [b"FUJIFILM", b"IIRO", b"IIRS", b"MMOR", b"IIU\0", b"\0MRM", b"FOVb", b"ARRI", b"qktk", b"qktn"];
    let is_tiff = at(0, b"II*\0") || at(0, b"MM\0*");
    starts.into_iter().any(|start| at(0, start))
        || at(4, b"ftypcrx ")
        || at(6, b"HEAPCCDR")
        || is_tiff && (at(8, b"CR\x02") || at(8, b"IIII") || at(8, b"MMMM"))
}

/// A camera's name is no sign, because editors copy it into the TIFFs that they write.
pub fn is_raw_tiff(file: &[u8]) -> bool {
    let directories = directories(file);
    let Some(main) = directories.first() else { return false };
    let starts_with_preview = main.number(tag::SUBFILE_TYPE) == Some(1) || main.number(tag::WIDTH).is_none();
    let from_camera =
        [tag::MAKE, KODAK_PRIVATE, LEAF_PRIVATE, CFA_PATTERN].iter().any(|tag| main.fields.contains_key(tag));
    main.fields.contains_key(&DNG_VERSION)
        || directories.iter().any(holds_sensor_data)
        || (from_camera && starts_with_preview && !holds_developed_photo(&directories))
}

pub fn holds_sensor_data(directory: &Directory) -> bool {
    matches!(directory.number(tag::PHOTOMETRIC), Some(32803 | 34892))
        || matches!(
            directory.number(tag::COMPRESSION),
            Some(32767 | 32769 | 32770 | 32772 | 32867 | 34713 | 65000 | 65535)
        )
}

/// A scanner's or a converter's TIFF may start with a thumbnail too, and then has a photo marked as the main image.
fn holds_developed_photo(directories: &[Directory]) -> bool {
    let is_private = |directory: &Directory| {
        [KODAK_PRIVATE, LEAF_PRIVATE, CFA_PATTERN].iter().any(|tag| directory.fields.contains_key(tag))
    };
    let is_developed = |directory: &Directory| {
        directory.number(tag::SUBFILE_TYPE).unwrap_or(0) == 0
            && directory.number(tag::PHOTOMETRIC) == Some(RGB)
            && directory.number(tag::SAMPLES_PER_PIXEL) >= Some(3)
    };
    let widest = directories.iter().max_by_key(|directory| directory.number(tag::WIDTH));
    !directories.iter().any(is_private) && widest.is_some_and(is_developed)
}

pub fn ends_within_sub_directory(file: &[u8]) -> bool {
    let Some(reader) = tiff_structure(file) else { return false };
    let children = reader.first().unwrap_or_default().numbers(tag::SUB_DIRECTORIES);
    children.into_iter().take(MAX_DIRECTORIES).any(|child| child != 0 && reader.is_cut_short(child))
}

pub fn tiff_structure(file: &[u8]) -> Option<Reader<'_>> {
    // Canon's oldest format starts as TIFF does, and is none.
    Reader::new(file).filter(|_| file.get(6..14) != Some(b"HEAPCCDR"))
}

/// The first top-level directories, each followed by its sub-directories.
pub fn directories(file: &[u8]) -> Vec<Directory> {
    let Some(reader) = tiff_structure(file) else { return Vec::new() };
    let family = |parent: Directory| {
        let children = parent.numbers(tag::SUB_DIRECTORIES).into_iter().filter_map(|offset| reader.directory(offset));
        std::iter::once(parent).chain(children)
    };
    reader.chain().filter_map(|offset| reader.directory(offset)).flat_map(family).take(MAX_DIRECTORIES).collect()
}

/// A copy in which the pointers to sub-directories are plain numbers. rawler does not follow those of TIFF's type 13.
#[cfg(feature = "raw")]
pub fn with_plain_pointers(file: &[u8]) -> Vec<u8> {
    let mut copy = file.to_vec();
    let Some(reader) = tiff_structure(file) else { return copy };
    let lowest_byte = usize::from(reader.big_endian);
    for directory in reader.chain().take(MAX_DIRECTORIES) {
        for pointer in [tag::SUB_DIRECTORIES, tag::EXIF, tag::GPS] {
            if let Some(position) = reader.locate_kind(directory, pointer)
                && copy[position + lowest_byte] == 13
            {
                copy[position + lowest_byte] = crate::io::ifd::kind::LONG as u8;
            }
        }
    }
    copy
}
