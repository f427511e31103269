//! EXIF, kept as tags and written afresh, so that nothing unlisted rides along in the block's spare bytes.

use super::{keep, maker_note, text};
use crate::io::content::Content;
use crate::io::ifd::{Directory, Field, Reader, Writer, kind, tag};
use crate::io::{ColorSpace, Raster};

pub const DESCRIPTION: u16 = 270;
pub const DATE_MODIFIED: u16 = 306;
pub const ARTIST: u16 = 315;
pub const COPYRIGHT: u16 = 0x8298;
pub const EXPOSURE_TIME: u16 = 0x829A;
pub const F_NUMBER: u16 = 0x829D;
pub const ISO: u16 = 0x8827;
pub const DATE_TAKEN: u16 = 0x9003;
pub const DATE_DIGITIZED: u16 = 0x9004;
pub const BIAS: u16 = 0x9204;
pub const FOCAL_LENGTH: u16 = 0x920A;
pub const USER_COMMENT: u16 = 0x9286;
pub const LENS_RANGE: u16 = 0xA432;
pub const LENS_MODEL: u16 = 0xA434;

const YCBCR_POSITIONING: u16 = 0x0213;
const ISO_ABOVE_65535: u16 = 0x8832;
const EXIF_VERSION: u16 = 0x9000;
const COMPONENTS: u16 = 0x9101;
const MAKER_NOTE: u16 = 0x927C;
const WINDOWS_TEXTS: std::ops::RangeInclusive<u16> = 0x9C9B..=0x9C9F;
const WINDOWS_KEYWORDS: u16 = 0x9C9E;
const FLASHPIX_VERSION: u16 = 0xA000;
const COLOR_SPACE: u16 = 0xA001;
const DNG_LENS_RANGE: u16 = 50736;
const INTEROP_INDEX: u16 = 1;
const GPS_DAY: u16 = 0x1D;
const UNCALIBRATED: u64 = 0xFFFF;
/// The field type for text in UTF-8, from EXIF 3.
const UTF_8: u16 = 129;
/// A comment starts with the name of its encoding.
const ASCII_COMMENT: &[u8] = b"ASCII\0\0\0";
const UNICODE_COMMENT: &[u8] = b"UNICODE\0";

#[derive(Clone, Default, Debug)]
pub struct Exif {
    /// The EXIF and GPS directories are its children.
    pub(super) main: Directory,
    adobe_rgb: bool,
    /// Only the maker note says so, as in a RAW file. It tells nothing about a file that an editor has written.
    note_says_adobe_rgb: bool,
}

impl Exif {
    /// What comes before a block in a JPEG, and often in other formats too.
    pub const MARKER: &[u8] = b"Exif\0\0";

    /// Takes an EXIF block, with or without its JPEG prefix, or a whole TIFF file.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        Self::read(Content::in_memory(bytes))
    }

    pub(super) fn read(block: Content) -> Option<Self> {
        let block = block.strip_prefix(Self::MARKER).unwrap_or(block);
        let reader = Reader::from_content(block)?;
        let first = reader.chain().next()?;
        let main = reader.directory_with(first, |tag| keep::describes_photo(tag) || tag == DNG_LENS_RANGE)?;
        let gps = reader.number(first, tag::GPS).and_then(|offset| reader.directory(offset));
        let Some(photo_offset) = reader.number(first, tag::EXIF) else {
            return Some(Self::from_directories(main, Directory::default(), gps, reader.big_endian));
        };
        let photo = reader.directory_with(photo_offset, |tag| !keep::is_stale_exif(tag)).unwrap_or_default();
        let interop = reader.number(photo_offset, tag::INTEROP).and_then(|offset| reader.field(offset, INTEROP_INDEX));
        let adobe_rgb =
            photo.number(COLOR_SPACE) == Some(UNCALIBRATED) && interop.is_some_and(|id| id.starts_with(b"R03"));

        let mut exif = Self { adobe_rgb, ..Self::from_directories(main, photo, gps, reader.big_endian) };
        if let Some(note) = reader.locate(photo_offset, MAKER_NOTE) {
            let make = exif.text(tag::MAKE).unwrap_or_default();
            exif.add_facts(maker_note::read(block, note, &make).unwrap_or_default());
        }
        Some(exif)
    }

    /// For a format that keeps each directory as a TIFF file of its own.
    pub(super) fn from_separate_files(main: Content, photo: Content, gps: Option<Content>) -> Option<Self> {
        let first = |file| Reader::from_content(file)?.first();
        let big_endian = Reader::from_content(photo)?.big_endian;
        Some(Self::from_directories(first(main)?, first(photo)?, gps.and_then(first), big_endian))
    }

    pub(super) fn from_directories(
        mut main: Directory,
        mut photo: Directory,
        gps: Option<Directory>,
        big_endian: bool,
    ) -> Self {
        if let Some(range) = main.fields.remove(&DNG_LENS_RANGE) {
            photo.fields.entry(LENS_RANGE).or_insert(range);
        }
        main.fields.retain(|&tag, _| keep::describes_photo(tag));
        // Older RAW files keep the exposure and the date in the main directory.
        for (tag, field) in main.fields.extract_if(.., |&tag, _| belongs_in_exif_directory(tag)) {
            photo.fields.entry(tag).or_insert(field);
        }
        photo.fields.retain(|&tag, _| !keep::is_stale_exif(tag));
        // A Unicode comment follows the file's byte order, though its type says bytes.
        if big_endian
            && let Some(comment) = photo.fields.get_mut(&USER_COMMENT)
            && comment.bytes.starts_with(UNICODE_COMMENT)
        {
            for unit in comment.bytes[UNICODE_COMMENT.len()..].chunks_exact_mut(2) {
                unit.reverse();
            }
        }
        let children = [(tag::EXIF, photo), (tag::GPS, gps.unwrap_or_default())];
        main.children = children.into_iter().filter(|(_, child)| !child.fields.is_empty()).collect();
        Self { main, ..Self::default() }
    }

    /// Adds what only the maker note says, since no export has that.
    pub(super) fn add_facts(&mut self, facts: maker_note::Facts) {
        self.note_says_adobe_rgb |= facts.adobe_rgb;
        if let Some(model) = facts.lens_model
            && self.text(LENS_MODEL).is_none()
        {
            self.set_lens_model(&model);
        }
        if let Some(range) = facts.lens_range
            && self.lens_range().is_none()
        {
            self.photo_mut().set(LENS_RANGE, kind::RATIONAL, &range.to_rationals());
        }
        if let Some(iso) = facts.iso
            && (6..=4_000_000).contains(&iso)
            && self.iso().is_none()
        {
            self.photo_mut().set(ISO, kind::SHORT, &[iso.min(u16::MAX.into())]);
            if iso > u64::from(u16::MAX) {
                self.photo_mut().set(ISO_ABOVE_65535, kind::LONG, &[iso]);
            }
        }
    }

    /// Adds the fields that this lacks.
    pub(super) fn fill_from(&mut self, other: Self) {
        let fill = |directory: &mut Directory, other: Directory| {
            for (tag, field) in other.fields {
                directory.fields.entry(tag).or_insert(field);
            }
        };
        self.note_says_adobe_rgb |= other.adobe_rgb;
        let mut other = other.main;
        for (tag, child) in std::mem::take(&mut other.children) {
            fill(self.main.children.entry(tag).or_default(), child);
        }
        fill(&mut self.main, other);
    }

    pub(super) fn photo(&self) -> Option<&Directory> {
        self.main.children.get(&tag::EXIF)
    }

    fn photo_mut(&mut self) -> &mut Directory {
        self.main.children.entry(tag::EXIF).or_default()
    }

    /// A text of the main or the EXIF directory, unless it is empty.
    pub(super) fn text(&self, tag: u16) -> Option<String> {
        let field = self.main.fields.get(&tag).or_else(|| self.photo()?.fields.get(&tag))?;
        let whole = text_of(tag, field).unwrap_or_else(|| text::decode_field(&field.bytes));
        let text = whole.split('\0').next()?.trim();
        (!text.is_empty()).then(|| text.to_owned())
    }

    pub(super) fn gps_day(&self) -> Option<String> {
        self.main.children.get(&tag::GPS)?.bytes(GPS_DAY).map(text::decode_field)
    }

    pub(super) fn iso(&self) -> Option<u64> {
        let photo = self.photo()?;
        let iso = photo.number(ISO).filter(|&iso| iso > 0)?;
        Some(if iso == u64::from(u16::MAX) { photo.number(ISO_ABOVE_65535).unwrap_or(iso) } else { iso })
    }

    pub(super) fn lens_range(&self) -> Option<maker_note::LensRange> {
        maker_note::LensRange::new(&self.photo()?.ratios(LENS_RANGE))
    }

    /// Cameras set to Adobe RGB say so here, and embed no profile.
    pub fn says_adobe_rgb(&self) -> bool {
        self.adobe_rgb
    }

    /// For a RAW file, whose previews are in the space that the camera was set to.
    #[cfg(feature = "raw")]
    pub fn camera_was_set_to_adobe_rgb(&self) -> bool {
        const SONYS_ADOBE_RGB: u64 = 2;
        let stated = self.photo().and_then(|photo| photo.number(COLOR_SPACE));
        self.note_says_adobe_rgb || matches!(stated, Some(UNCALIBRATED | SONYS_ADOBE_RGB))
    }

    pub(super) fn set_lens_model(&mut self, model: &str) {
        self.photo_mut().set_bytes(LENS_MODEL, kind::ASCII, &[model.as_bytes(), &[0]].concat());
    }

    pub(super) fn set_comment(&mut self, comment: &str) {
        let bytes = if comment.is_ascii() {
            [ASCII_COMMENT, comment.as_bytes()].concat()
        } else {
            [UNICODE_COMMENT, &to_utf16(comment)].concat()
        };
        self.photo_mut().set_bytes(USER_COMMENT, kind::UNDEFINED, &bytes);
    }

    /// Removes whatever is large enough to be a picture and is not plain text.
    pub(super) fn remove_data(&mut self) {
        let clean = |directory: &mut Directory| {
            directory.fields.retain(|&tag, field| {
                // Only the copyright has a second part. In others, what follows the zero is left over from before.
                if field.kind == kind::ASCII
                    && tag != COPYRIGHT
                    && let Some(end) = field.bytes.iter().position(|&byte| byte == 0)
                {
                    field.bytes.truncate(end + 1);
                }
                match text_of(tag, field) {
                    Some(text) if !text.is_empty() => text::is_prose(&text),
                    _ => field.bytes.len() <= text::MAX_BINARY,
                }
            });
        };
        clean(&mut self.main);
        for child in self.main.children.values_mut() {
            clean(child);
        }
    }

    pub(super) fn keep_basic(&mut self) {
        self.main.children.remove(&tag::GPS);
        self.main.fields.retain(|&tag, _| keep::is_basic_exif(tag));
        self.photo_mut().fields.retain(|&tag, _| keep::is_basic_exif(tag));
        let keywords = self.text(WINDOWS_KEYWORDS).unwrap_or_default();
        let kept: Vec<&str> = keywords.split_terminator(';').filter(|word| !keep::is_position_keyword(word)).collect();
        self.main.fields.remove(&WINDOWS_KEYWORDS);
        if !kept.is_empty() {
            self.main.set_bytes(WINDOWS_KEYWORDS, kind::BYTE, &to_utf16(&(kept.join(";") + "\0")));
        }
    }

    /// Sets the orientation, the size and the colour space to those of an export.
    pub(super) fn describe(&mut self, raster: &Raster, space: &ColorSpace) {
        self.adobe_rgb = false;
        self.main.set(tag::ORIENTATION, kind::SHORT, &[1]);
        let photo = self.photo_mut();
        if photo.bytes(EXIF_VERSION).is_none() {
            photo.set_bytes(EXIF_VERSION, kind::UNDEFINED, b"0232");
        }
        photo.set(COLOR_SPACE, kind::SHORT, &[if space.is_srgb() { 1 } else { UNCALIBRATED }]);
        photo.set(tag::PIXEL_WIDTH, kind::LONG, &[raster.width.into()]);
        photo.set(tag::PIXEL_HEIGHT, kind::LONG, &[raster.height.into()]);
    }

    /// Adds the tags that JPEG requires, and removes the largest fields until the block has at most `limit` bytes.
    /// Gives their tags.
    pub(super) fn fit_in_jpeg(&mut self, limit: usize) -> Vec<u16> {
        self.main.set(YCBCR_POSITIONING, kind::SHORT, &[1]);
        let photo = self.photo_mut();
        photo.set(COMPONENTS, kind::UNDEFINED, &[1, 2, 3, 0]);
        photo.set_bytes(FLASHPIX_VERSION, kind::UNDEFINED, b"0100");

        let mut removed = Vec::new();
        let mut too_large = limit;
        while self.to_block().len() > limit {
            let Directory { fields, children } = &mut self.main;
            for fields in children.values_mut().map(|child| &mut child.fields).chain([fields]) {
                removed.extend(fields.extract_if(.., |_, field| field.bytes.len() >= too_large).map(|(tag, _)| tag));
            }
            too_large /= 2;
        }
        removed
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
}

fn belongs_in_exif_directory(tag: u16) -> bool {
    tag >= 0x8000 && tag != COPYRIGHT && !WINDOWS_TEXTS.contains(&tag)
}

/// The content of a field that is meant to hold text, without its padding.
fn text_of(tag: u16, field: &Field) -> Option<String> {
    let from_bytes = |bytes: &[u8]| Some(text::decode(bytes).into_owned());
    let text = match tag {
        USER_COMMENT if field.bytes.starts_with(UNICODE_COMMENT) => from_utf16(&field.bytes[UNICODE_COMMENT.len()..]),
        _ if WINDOWS_TEXTS.contains(&tag) => from_utf16(&field.bytes),
        _ if matches!(field.kind, kind::ASCII | UTF_8) => from_bytes(&field.bytes),
        USER_COMMENT => from_bytes(field.bytes.get(ASCII_COMMENT.len()..)?),
        _ => None,
    };
    Some(text?.trim_end_matches(['\0', ' ']).to_owned())
}

fn from_utf16(bytes: &[u8]) -> Option<String> {
    let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    String::from_utf16(&units).ok()
}

fn to_utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}
