//! EXIF, kept as tags and written afresh, so that nothing unlisted rides along in the block's spare bytes.

use crate::io::content::Content;
use crate::io::ifd::{Directory, Reader, Writer, kind, tag};
use crate::io::orientation::Orientation;
use crate::io::{ColorSpace, Raster};

const YCBCR_POSITIONING: u16 = 0x0213;
const EXIF_VERSION: u16 = 0x9000;
const COMPONENTS: u16 = 0x9101;
const USER_COMMENT: u16 = 0x9286;
const FLASHPIX_VERSION: u16 = 0xA000;
const COLOR_SPACE: u16 = 0xA001;
const INTEROP_INDEX: u16 = 1;
const UNCALIBRATED: u64 = 0xFFFF;

/// The main directory's tags that are about the photo. The rest describe how the old file stored it.
fn describes_photo(tag: u16) -> bool {
    matches!(
        tag,
        269..=272 // document name, description, make, model
        | tag::ORIENTATION | tag::X_RESOLUTION | tag::Y_RESOLUTION | tag::RESOLUTION_UNIT
        | 305 | 306 | 315 | 316 // software, date, artist, host computer
        | 0x4746 | 0x4749 // rating
        | 0x8298 // copyright
        | 0x9C9B..=0x9C9F // Windows' title, comment, author, keywords, subject
    )
}

/// Exposure time, aperture, ISO, date and focal length, which older RAW files keep in the main directory.
const MISPLACED: [u16; 5] = [0x829A, 0x829D, 0x8827, 0x9003, 0x920A];

/// Tags of the EXIF directory that do not survive an edit.
fn is_stale(tag: u16) -> bool {
    matches!(
        tag,
        ..0x8000 | tag::EXIF | tag::GPS | tag::INTEROP // out of place, or pointers
        | 0x9102 // compressed bits a pixel
        | 0x9214 | 0xA214 // the subject's position in the old pixels
        | 0x927C // the maker note: private offsets, previews and sometimes the place
        | 0xA302 | 0xA500 // sensor pattern, gamma
        | 0xEA1C | 0xEA1D // padding
    )
}

#[derive(Clone, Debug)]
pub struct Exif {
    pub(super) main: Directory,
    adobe_rgb: bool,
}

impl Exif {
    /// What comes before a block in a JPEG, and often in other formats too.
    pub const MARKER: &[u8] = b"Exif\0\0";

    /// Takes an EXIF block, with or without its JPEG prefix, or a whole TIFF file.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        Self::read(Content::in_memory(bytes))
    }

    pub fn from_separate_files(main: Content, photo: Content, gps: Option<Content>) -> Option<Self> {
        let first = |file| Reader::from_content(file)?.first();
        let big_endian = Reader::from_content(photo)?.big_endian;
        Some(Self::from_directories(first(main)?, first(photo)?, gps.and_then(first), big_endian))
    }

    pub fn read(block: Content) -> Option<Self> {
        let reader = Reader::from_content(block.strip_prefix(Self::MARKER).unwrap_or(block))?;
        let main = reader.first()?;
        let child = |parent: &Directory, tag| reader.directory(parent.number(tag)?);
        let (photo, gps) = (child(&main, tag::EXIF).unwrap_or_default(), child(&main, tag::GPS));
        let interop = child(&photo, tag::INTEROP);
        let adobe_rgb = photo.number(COLOR_SPACE) == Some(UNCALIBRATED)
            && interop.is_some_and(|interop| interop.bytes(INTEROP_INDEX).is_some_and(|id| id.starts_with(b"R03")));
        Some(Self { adobe_rgb, ..Self::from_directories(main, photo, gps, reader.big_endian) })
    }

    pub fn from_directories(
        mut main: Directory,
        mut photo: Directory,
        gps: Option<Directory>,
        big_endian: bool,
    ) -> Self {
        for (tag, field) in main.fields.iter().filter(|(tag, _)| MISPLACED.contains(tag)) {
            photo.fields.entry(*tag).or_insert_with(|| field.clone());
        }
        main.fields.retain(|&tag, _| describes_photo(tag));
        photo.fields.retain(|&tag, _| !is_stale(tag));
        // A Unicode comment follows the file's byte order, though its type says bytes.
        if let Some(comment) = photo.fields.get_mut(&USER_COMMENT).filter(|_| big_endian)
            && comment.bytes.starts_with(b"UNICODE\0")
        {
            comment.bytes[8..].chunks_exact_mut(2).for_each(<[u8]>::reverse);
        }
        let children = [(tag::EXIF, photo), (tag::GPS, gps.unwrap_or_default())];
        main.children = children.into_iter().filter(|(_, child)| !child.fields.is_empty()).collect();
        Self { main, adobe_rgb: false }
    }

    pub fn orientation(&self) -> Orientation {
        Orientation::from_exif(self.main.number(tag::ORIENTATION).unwrap_or(1))
    }

    /// Cameras set to Adobe RGB say so here, and embed no profile.
    pub fn says_adobe_rgb(&self) -> bool {
        self.adobe_rgb
    }

    pub fn for_export(&self, keep_gps: bool, raster: &Raster, space: &ColorSpace) -> Self {
        let mut main = self.main.clone();
        main.set(tag::ORIENTATION, kind::SHORT, &[1]);
        if !keep_gps {
            main.children.remove(&tag::GPS);
        }
        let photo = main.children.entry(tag::EXIF).or_default();
        if photo.bytes(EXIF_VERSION).is_none() {
            photo.set_bytes(EXIF_VERSION, kind::UNDEFINED, b"0232");
        }
        photo.set(COLOR_SPACE, kind::SHORT, &[if space.is_srgb() { 1 } else { UNCALIBRATED }]);
        photo.set(tag::PIXEL_WIDTH, kind::LONG, &[raster.width.into()]);
        photo.set(tag::PIXEL_HEIGHT, kind::LONG, &[raster.height.into()]);
        Self { main, adobe_rgb: false }
    }

    /// The tags for a TIFF file's own directory.
    pub fn to_directory(&self) -> Directory {
        let mut main = self.main.clone();
        if let Some(photo) = main.children.get_mut(&tag::EXIF) {
            // The standard keeps these for compressed data.
            photo.fields.retain(|tag, _| ![COMPONENTS, tag::PIXEL_WIDTH, tag::PIXEL_HEIGHT].contains(tag));
        }
        main
    }

    pub fn to_block(&self) -> Vec<u8> {
        Writer::new(false).finish(&self.main)
    }

    /// A block with the tags that JPEG requires, less its largest fields if it would not fit in `limit` bytes.
    pub fn to_jpeg_block(&self, limit: usize) -> Vec<u8> {
        let mut main = self.main.clone();
        main.set(YCBCR_POSITIONING, kind::SHORT, &[1]);
        let photo = main.children.entry(tag::EXIF).or_default();
        photo.set(COMPONENTS, kind::UNDEFINED, &[1, 2, 3, 0]);
        photo.set_bytes(FLASHPIX_VERSION, kind::UNDEFINED, b"0100");
        let mut largest = limit;
        loop {
            let block = Writer::new(false).finish(&main);
            if block.len() <= limit {
                return block;
            }
            main.fields.retain(|_, field| field.bytes.len() < largest);
            main.children.values_mut().for_each(|child| child.fields.retain(|_, field| field.bytes.len() < largest));
            largest /= 2;
        }
    }
}
