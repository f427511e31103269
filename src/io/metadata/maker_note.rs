//! The lens and the ISO, which many cameras state only in their maker note.
//!
//! A note is a TIFF directory behind a header of the maker's own. The tags are those of ExifTool's tables.

use std::fmt::{self, Display};
use std::ops::Range;

use super::text;
use crate::io::content::Content;
use crate::io::ifd::{Directory, Reader};

#[derive(Default)]
pub struct Facts {
    pub lens_model: Option<String>,
    pub lens_range: Option<LensRange>,
    pub iso: Option<u64>,
    /// The camera was set to Adobe RGB.
    pub adobe_rgb: bool,
}

/// A lens as the numbers on its barrel give it.
#[derive(Clone, Copy)]
pub struct LensRange {
    /// The shortest and the longest, in millimetres.
    focal_lengths: [f64; 2],
    /// The widest aperture at each of them.
    apertures: Option<[f64; 2]>,
}

impl LensRange {
    /// Takes the numbers in EXIF's order. Cameras write zeros for a lens without contacts.
    pub fn new(numbers: &[f64]) -> Option<Self> {
        let (&[shortest, longest], rest) = numbers.split_first_chunk()?;
        // Some state only the first of each pair for a prime lens.
        let pair = |first: f64, second: f64| [first, if second > 0.0 { second } else { first }];
        let apertures = match *rest {
            [wide, long, ..] if wide > 0.0 && wide < 100.0 && long < 100.0 => Some(pair(wide, long)),
            _ => None,
        };
        (shortest > 0.0 && shortest < 10_000.0 && longest < 10_000.0)
            .then(|| Self { focal_lengths: pair(shortest, longest), apertures })
    }

    /// EXIF writes an unknown aperture as 0/0.
    pub fn to_rationals(self) -> Vec<u64> {
        let rational = |value: f64| [(value * 100.0).round() as u64, 100];
        let apertures = self.apertures.map_or([[0, 0]; 2], |apertures| apertures.map(rational));
        [self.focal_lengths.map(rational), apertures].concat().concat()
    }
}

impl Display for LensRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let span = |ends: [f64; 2]| {
            let [first, second] = ends.map(|end| (end * 10.0).round() / 10.0);
            if first == second { format!("{first}") } else { format!("{first}-{second}") }
        };
        write!(f, "{}mm", span(self.focal_lengths))?;
        match self.apertures {
            Some(apertures) => write!(f, " f/{}", span(apertures)),
            None => Ok(()),
        }
    }
}

/// The note lies at `place` in `tiff`, which is the whole EXIF block.
pub fn read(tiff: Content, place: Range<usize>, make: &str) -> Option<Facts> {
    let start = place.start as u64;
    let note = tiff.skip(start)?;
    let make = make.to_ascii_lowercase();
    // The offsets in a note count from the start of the block, or from somewhere in the note.
    let in_block = |header_len| Note::new(tiff, start + header_len);
    let in_note = |header_len| Note::new(note, header_len);
    match &note.array::<10>(0)? {
        [b'N', b'i', b'k', b'o', b'n', 0, 2, ..] => {
            let own_tiff = note.skip(10)?;
            nikon(Note::new(own_tiff, Reader::from_content(own_tiff)?.chain().next()?)?)
        }
        [b'N', b'i', b'k', b'o', b'n', ..] => None,
        b"OLYMPUS\0II" | b"OLYMPUS\0MM" => olympus(in_note(12)?),
        b"OM SYSTEM\0" => olympus(in_note(16)?),
        [b'O', b'L', b'Y', b'M', b'P', 0, ..] => olympus(in_block(8)?),
        b"Panasonic\0" => panasonic(in_block(12)?),
        [b'F', b'U', b'J', b'I', b'F', b'I', b'L', b'M', ..] => fujifilm(in_note(note.le_u32(8)?)?),
        [b'S', b'O', b'N', b'Y', b' ', ..] => sony(in_block(12)?),
        [b'A', b'O', b'C', 0, ..] => pentax(in_block(6)?),
        [b'P', b'E', b'N', b'T', b'A', b'X', b' ', 0, ..] => pentax(in_note(10)?),
        _ if make.starts_with("canon") => {
            let directory = in_block(0)?;
            let shift = canon_start(note.take(place.len() as u64)).map_or(0, |original| start as i64 - original);
            canon(Note { reader: directory.reader.moved_by(shift), ..directory })
        }
        _ if make.starts_with("nikon") => nikon(in_block(0)?),
        _ if make.starts_with("sony") => sony(in_block(0)?),
        _ => None,
    }
}

/// One directory of a note.
#[derive(Clone, Copy)]
struct Note<'a> {
    reader: Reader<'a>,
    offset: u64,
}

impl<'a> Note<'a> {
    /// A program that rewrites EXIF may change its byte order and not the note's. The count of entries tells,
    /// because it is below 256.
    fn new(base: Content<'a>, offset: u64) -> Option<Self> {
        let [first, second] = base.array(offset)?;
        Some(Self { reader: Reader::without_header(base, first < second), offset })
    }

    fn field(self, tag: u16) -> Directory {
        self.reader.directory_with(self.offset, |other| other == tag).unwrap_or_default()
    }

    fn numbers(self, tag: u16) -> Vec<u64> {
        self.field(tag).numbers(tag)
    }

    fn number(self, tag: u16) -> Option<u64> {
        self.field(tag).number(tag)
    }

    fn ratios(self, tag: u16) -> Vec<f64> {
        self.field(tag).ratios(tag)
    }

    /// Programs that move a note break its offsets, so what does not look like a lens's name is not one.
    fn lens_name(self, tag: u16) -> Option<String> {
        let name = text::decode_field(self.field(tag).bytes(tag)?);
        let is_printable = name.chars().all(|c| c.is_ascii_graphic() || c == ' ');
        (is_printable && (4..=128).contains(&name.len()) && name.contains(|c| matches!(c, '1'..='9'))).then_some(name)
    }
}

fn nikon(note: Note) -> Option<Facts> {
    const ISO: u16 = 0x0002;
    const COLOR_SPACE: u16 = 0x001E;
    const ISO_INFO: u16 = 0x0025;
    const LENS: u16 = 0x0084;
    let stated = note.numbers(ISO).get(1).copied().filter(|&iso| iso > 0);
    // In twelfths of a stop, with ISO 100 at 60.
    let coded = || note.number(ISO_INFO).filter(|&code| code > 0).map(|code| iso_from_stops(code as f64 / 12.0 - 5.0));
    Some(Facts {
        lens_model: None,
        lens_range: LensRange::new(&note.ratios(LENS)),
        iso: stated.or_else(coded),
        adobe_rgb: note.number(COLOR_SPACE) == Some(2),
    })
}

/// Canon ends a note with the offset that it was written at, which shows how far an editor has moved it since.
fn canon_start(note: Content) -> Option<i64> {
    let footer = Reader::from_content(note.skip(note.len().checked_sub(8)?)?)?;
    footer.chain().next().map(|offset| offset as i64)
}

fn canon(note: Note) -> Option<Facts> {
    const CAMERA_SETTINGS: u16 = 0x0001;
    const SHOT_INFO: u16 = 0x0004;
    const LENS_MODEL: u16 = 0x0095;
    let facts = from_canon_lists(&note.numbers(CAMERA_SETTINGS), &note.numbers(SHOT_INFO));
    Some(Facts { lens_model: note.lens_name(LENS_MODEL), ..facts })
}

/// CR3 keeps its note as a TIFF file of its own.
pub fn from_canon_file(file: Content) -> Option<Facts> {
    let reader = Reader::from_content(file)?;
    canon(Note { reader, offset: reader.chain().next()? })
}

/// From the two lists that all of Canon's formats have.
pub fn from_canon_lists(settings: &[u64], shot: &[u64]) -> Facts {
    // Each list starts with its own length in bytes, which shows whether its offset is still right.
    let is_whole = |list: &[u64]| list.first() == Some(&(2 * list.len() as u64));
    let lens_range = match settings.get(23..26) {
        Some(&[longest, shortest, per_mm]) if is_whole(settings) => {
            LensRange::new(&[shortest, longest].map(|n| n as f64 / per_mm.max(1) as f64))
        }
        _ => None,
    };
    // In 32nds of a stop, with ISO 100 at 160. Automatic ISO adds to the base.
    let iso = match *shot {
        [_, added, base @ 1..=0x7FFF, ..] if is_whole(shot) => {
            Some(iso_from_stops((f64::from(added as i16) + base as f64) / 32.0 - 5.0))
        }
        _ => None,
    };
    // The compact cameras state it among their settings, as a code or as itself behind a flag.
    let set_iso = match settings.get(16) {
        Some(&code @ 16..=20) if is_whole(settings) => Some(50 << (code - 16)),
        Some(&flagged @ 0x4001..0x7FFF) if is_whole(settings) => Some(flagged & 0x3FFF),
        _ => None,
    };
    Facts { lens_range, iso: set_iso.or(iso), ..Facts::default() }
}

fn olympus(note: Note) -> Option<Facts> {
    const EQUIPMENT: u16 = 0x2010;
    const LENS_MODEL: u16 = 0x0203;
    const FOCAL_LENGTHS: [u16; 2] = [0x0207, 0x0208];
    // Newer notes point to the directory, and older ones hold it as the field's bytes.
    let field = note.reader.locate(note.offset, EQUIPMENT)?;
    let offset = if field.len() == 4 { note.number(EQUIPMENT)? } else { field.start as u64 };
    let equipment = Note { offset, ..note };
    let lens_range = LensRange::new(&FOCAL_LENGTHS.map(|tag| equipment.number(tag).unwrap_or(0) as f64));
    Some(Facts { lens_model: equipment.lens_name(LENS_MODEL), lens_range, ..Facts::default() })
}

fn panasonic(note: Note) -> Option<Facts> {
    const PROGRAM_ISO: u16 = 0x003C;
    const LENS_MODEL: u16 = 0x0051;
    const ISO: u16 = 0x00D1;
    // The two highest values stand for "intelligent ISO" and "none".
    let program_iso = || note.number(PROGRAM_ISO).filter(|&iso| iso < 0xFFFE);
    let iso = note.number(ISO).filter(|&iso| iso > 0).or_else(program_iso);
    Some(Facts { lens_model: note.lens_name(LENS_MODEL), iso, ..Facts::default() })
}

fn fujifilm(note: Note) -> Option<Facts> {
    const LENS_RANGE: [u16; 4] = [0x1404, 0x1405, 0x1406, 0x1407];
    let numbers = LENS_RANGE.map(|tag| note.ratios(tag).first().copied().unwrap_or(0.0));
    Some(Facts { lens_range: LensRange::new(&numbers), ..Facts::default() })
}

fn sony(note: Note) -> Option<Facts> {
    const LENS_SPEC: u16 = 0xB02A;
    let bytes: [u8; 8] = note.reader.field(note.offset, LENS_SPEC)?.array(0)?;
    // Each half of a byte is a decimal digit.
    let decimal =
        |bytes: &[u8]| bytes.iter().fold(0.0, |sum, byte| 100.0 * sum + f64::from(10 * (byte >> 4) + (byte & 15)));
    let numbers =
        [decimal(&bytes[1..3]), decimal(&bytes[3..5]), decimal(&bytes[5..6]) / 10.0, decimal(&bytes[6..7]) / 10.0];
    Some(Facts { lens_range: LensRange::new(&numbers), ..Facts::default() })
}

fn pentax(note: Note) -> Option<Facts> {
    const ISO: u16 = 0x0014;
    let iso = match note.number(ISO)? {
        // Thirds of a stop with ISO 100 at 6, or halves with it at 260. The oldest cameras write the value itself.
        code @ 3..=45 => iso_from_stops((code as f64 - 6.0) / 3.0),
        code @ 258..=286 => iso_from_stops((code as f64 - 260.0) / 2.0),
        iso @ 50..=3200 => iso,
        _ => return None,
    };
    Some(Facts { iso: Some(iso), ..Facts::default() })
}

/// Cameras round their thirds of a stop, and call 317 ISO 320.
fn iso_from_stops(stops_above_100: f64) -> u64 {
    const ROUNDED: [u64; 14] = [64, 80, 125, 160, 250, 320, 500, 640, 1000, 1250, 2000, 2500, 4000, 5000];
    let exact = 100.0 * stops_above_100.exp2();
    let is_near = |rounded: &u64| (*rounded as f64 / exact - 1.0).abs() < 0.03;
    ROUNDED.into_iter().find(is_near).unwrap_or(exact.round() as u64)
}
