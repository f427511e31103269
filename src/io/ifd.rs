//! TIFF directories, the structure that EXIF, TIFF and DNG share.
//!
//! The EXIF crates handle a block on its own. Carrying tags between such a block and a TIFF or BigTIFF file needs
//! the directories themselves.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::content::Content;

/// The tags that more than one module needs.
pub mod tag {
    pub const SUBFILE_TYPE: u16 = 254;
    pub const WIDTH: u16 = 256;
    pub const HEIGHT: u16 = 257;
    pub const BITS_PER_SAMPLE: u16 = 258;
    pub const COMPRESSION: u16 = 259;
    pub const PHOTOMETRIC: u16 = 262;
    pub const MAKE: u16 = 271;
    pub const MODEL: u16 = 272;
    pub const STRIP_OFFSETS: u16 = 273;
    pub const ORIENTATION: u16 = 274;
    pub const SAMPLES_PER_PIXEL: u16 = 277;
    pub const ROWS_PER_STRIP: u16 = 278;
    pub const STRIP_BYTE_COUNTS: u16 = 279;
    pub const X_RESOLUTION: u16 = 282;
    pub const Y_RESOLUTION: u16 = 283;
    pub const PLANAR: u16 = 284;
    pub const RESOLUTION_UNIT: u16 = 296;
    pub const SOFTWARE: u16 = 305;
    pub const SUB_DIRECTORIES: u16 = 330;
    pub const EXTRA_SAMPLES: u16 = 338;
    pub const SAMPLE_FORMAT: u16 = 339;
    pub const XMP: u16 = 700;
    pub const IPTC: u16 = 33723;
    pub const PHOTOSHOP: u16 = 34377;
    pub const EXIF: u16 = 34665;
    pub const ICC: u16 = 34675;
    pub const GPS: u16 = 34853;
    pub const PIXEL_WIDTH: u16 = 40962;
    pub const PIXEL_HEIGHT: u16 = 40963;
    pub const INTEROP: u16 = 40965;
}

/// Field types.
pub mod kind {
    pub const BYTE: u16 = 1;
    pub const ASCII: u16 = 2;
    pub const SHORT: u16 = 3;
    pub const LONG: u16 = 4;
    pub const RATIONAL: u16 = 5;
    pub const UNDEFINED: u16 = 7;
    pub const SIGNED_SHORT: u16 = 8;
    pub const SIGNED_LONG: u16 = 9;
    pub const SIGNED_RATIONAL: u16 = 10;
    pub const FLOAT: u16 = 11;
    pub const DOUBLE: u16 = 12;
    pub const LONG8: u16 = 16;
}

/// How the values of a field type are stored.
#[derive(Clone, Copy)]
struct Layout {
    number_len: usize,
    /// A rational's value is two numbers.
    value_len: usize,
}

impl Layout {
    const BYTES: Self = Self { number_len: 1, value_len: 1 };

    fn of(kind: u16) -> Option<Self> {
        match kind {
            1 | 2 | 6 | 7 | 129 => Some(Self::BYTES),
            3 | 8 => Some(Self { number_len: 2, value_len: 2 }),
            4 | 9 | 11 | 13 => Some(Self { number_len: 4, value_len: 4 }),
            5 | 10 => Some(Self { number_len: 4, value_len: 8 }),
            12 | 16..=18 => Some(Self { number_len: 8, value_len: 8 }),
            _ => None,
        }
    }

    fn or_bytes(kind: u16) -> Self {
        Self::of(kind).unwrap_or(Self::BYTES)
    }
}

/// The lengths in bytes that differ between TIFF and BigTIFF.
#[derive(Clone, Copy)]
struct Lengths {
    /// An offset, and an entry's count of values.
    offset: usize,
    /// A directory's count of entries.
    entry_count: usize,
    entry: usize,
}

const CLASSIC: Lengths = Lengths { offset: 4, entry_count: 2, entry: 12 };
const BIG: Lengths = Lengths { offset: 8, entry_count: 8, entry: 20 };

/// A field's values, little-endian whatever the file was.
#[derive(Clone, PartialEq, Debug)]
pub struct Field {
    pub kind: u16,
    pub bytes: Vec<u8>,
}

impl Field {
    /// A rational takes two numbers.
    pub fn new(kind: u16, numbers: &[u64]) -> Self {
        let size = Layout::or_bytes(kind).number_len;
        Self { kind, bytes: numbers.iter().flat_map(|n| n.to_le_bytes().into_iter().take(size)).collect() }
    }

    pub fn numbers(&self) -> impl Iterator<Item = u64> {
        self.bytes.chunks_exact(Layout::or_bytes(self.kind).number_len).map(|bytes| number(bytes, false))
    }
}

fn number(bytes: &[u8], big_endian: bool) -> u64 {
    let push = |sum: u64, byte: &u8| sum << 8 | u64::from(*byte);
    if big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rev().fold(0, push) }
}

#[derive(Clone, PartialEq, Debug, Default)]
pub struct Directory {
    pub fields: BTreeMap<u16, Field>,
    /// Directories to write after this one, each under the tag that points to it.
    pub children: BTreeMap<u16, Directory>,
}

impl Directory {
    pub fn number(&self, tag: u16) -> Option<u64> {
        self.fields.get(&tag)?.numbers().next()
    }

    pub fn numbers(&self, tag: u16) -> Vec<u64> {
        self.fields.get(&tag).map(|field| field.numbers().collect()).unwrap_or_default()
    }

    pub fn bytes(&self, tag: u16) -> Option<&[u8]> {
        self.fields.get(&tag).map(|field| &field.bytes[..])
    }

    /// The values of a rational field, as far as they are numbers.
    pub fn ratios(&self, tag: u16) -> Vec<f64> {
        let unsigned = self.fields.get(&tag).is_some_and(|field| field.kind == kind::RATIONAL);
        let number = |bits: u64| if unsigned { bits as f64 } else { f64::from(bits as i32) };
        let numbers = self.numbers(tag);
        numbers.chunks_exact(2).map(|pair| number(pair[0]) / number(pair[1])).take_while(|v| v.is_finite()).collect()
    }

    /// The values of a field of any numeric type, as far as they are finite.
    pub fn reals(&self, tag: u16) -> Vec<f64> {
        let Some(field) = self.fields.get(&tag) else { return Vec::new() };
        let real = |bits: u64| match field.kind {
            kind::SIGNED_SHORT => f64::from(bits as i16),
            kind::SIGNED_LONG => f64::from(bits as i32),
            kind::FLOAT => f64::from(f32::from_bits(bits as u32)),
            kind::DOUBLE => f64::from_bits(bits),
            _ => bits as f64,
        };
        match field.kind {
            kind::RATIONAL | kind::SIGNED_RATIONAL => self.ratios(tag),
            _ => field.numbers().map(real).take_while(|value| value.is_finite()).collect(),
        }
    }

    pub fn set(&mut self, tag: u16, kind: u16, numbers: &[u64]) {
        self.fields.insert(tag, Field::new(kind, numbers));
    }

    pub fn set_bytes(&mut self, tag: u16, kind: u16, bytes: &[u8]) {
        self.fields.insert(tag, Field { kind, bytes: bytes.to_vec() });
    }
}

/// Larger fields are private data, such as an editor's layers, that nothing here reads.
const MAX_FIELD: u64 = 32 << 20;

/// What a directory says of one field. Its values may lie outside the file.
struct Entry {
    tag: u16,
    kind: u16,
    start: u64,
    len: u64,
}

/// Reads directories by their offsets.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    file: Content<'a>,
    pub big_endian: bool,
    lengths: Lengths,
    /// What to add to the offset of each field's values.
    shift: i64,
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a [u8]) -> Option<Self> {
        Self::from_content(Content::in_memory(file))
    }

    pub fn from_content(file: Content<'a>) -> Option<Self> {
        let header: [u8; 4] = file.array(0)?;
        let big_endian = match &header[..2] {
            b"II" => false,
            b"MM" => true,
            _ => return None,
        };
        let lengths = if number(&header[2..], big_endian) == 43 { BIG } else { CLASSIC };
        Some(Self { file, big_endian, lengths, shift: 0 })
    }

    /// For directories that have no TIFF header, as in most maker notes. Offsets count from the start of `base`.
    pub fn without_header(base: Content<'a>, big_endian: bool) -> Self {
        Self { file: base, big_endian, lengths: CLASSIC, shift: 0 }
    }

    /// For a directory that was moved with its values, while its offsets stayed as they were.
    pub fn moved_by(self, shift: i64) -> Self {
        Self { shift, ..self }
    }

    fn number_at(&self, offset: u64, len: usize) -> Option<u64> {
        Some(number(&self.file.part(offset, len as u64)?.read()?, self.big_endian))
    }

    /// Where a directory's entries lie. Its pointer to the next directory follows them.
    fn table(&self, offset: u64) -> Option<Range<u64>> {
        if offset == 0 {
            return None;
        }
        let count = u16::try_from(self.number_at(offset, self.lengths.entry_count)?).ok()?;
        let start = offset + self.lengths.entry_count as u64;
        let table = self.file.part(start, u64::from(count) * self.lengths.entry as u64)?;
        Some(start..start + table.len())
    }

    fn entries(&self, offset: u64) -> Option<impl Iterator<Item = Entry>> {
        Some(self.table(offset)?.step_by(self.lengths.entry).filter_map(|position| self.entry(position)))
    }

    fn entry(&self, position: u64) -> Option<Entry> {
        let word = self.lengths.offset;
        let bytes = self.file.part(position, self.lengths.entry as u64)?.read()?;
        let tag = number(&bytes[..2], self.big_endian) as u16;
        let kind = number(&bytes[2..4], self.big_endian) as u16;
        let count = number(&bytes[4..4 + word], self.big_endian);
        let len = count.checked_mul(Layout::of(kind)?.value_len as u64).filter(|&len| len > 0)?;
        // Values that fit stand in place of their offset.
        let is_inline = len <= word as u64;
        let start = if is_inline {
            position + 4 + word as u64
        } else {
            number(&bytes[4 + word..], self.big_endian).checked_add_signed(self.shift)?
        };
        Some(Entry { tag, kind, start, len })
    }

    fn values(&self, entry: &Entry) -> Option<Content<'a>> {
        if entry.len > MAX_FIELD { None } else { self.file.part(entry.start, entry.len) }
    }

    fn first_offset(&self) -> Option<u64> {
        self.number_at(self.lengths.offset as u64, self.lengths.offset)
    }

    /// The offsets of the top-level directories.
    pub fn chain(&self) -> impl Iterator<Item = u64> {
        let mut seen = HashSet::new();
        let next = |offset: &u64| self.number_at(self.table(*offset)?.end, self.lengths.offset);
        std::iter::successors(self.first_offset(), next).take_while(move |&offset| offset != 0 && seen.insert(offset))
    }

    pub fn first(&self) -> Option<Directory> {
        self.directory(self.chain().next()?)
    }

    /// Leaves out fields that point outside the file, as they do in much real EXIF.
    pub fn directory(&self, offset: u64) -> Option<Directory> {
        self.directory_with(offset, |_| true)
    }

    /// As [`Self::directory`], reading only the fields whose tags are `wanted`.
    pub fn directory_with(&self, offset: u64, wanted: impl Fn(u16) -> bool) -> Option<Directory> {
        let mut directory = Directory::default();
        // Honest fields do not overlap, so together they are no larger than the file.
        let mut room = self.file.len();
        for entry in self.entries(offset)? {
            if !wanted(entry.tag) || entry.len > room {
                continue;
            }
            let Some(mut bytes) = self.values(&entry).and_then(Content::to_vec) else { continue };
            room -= entry.len;
            if self.big_endian {
                for number in bytes.chunks_exact_mut(Layout::or_bytes(entry.kind).number_len) {
                    number.reverse();
                }
            }
            directory.fields.entry(entry.tag).or_insert(Field { kind: entry.kind, bytes });
        }
        Some(directory)
    }

    /// Whether the directory and the values of all its fields lie inside the file.
    pub fn holds_all_of(&self, offset: u64) -> bool {
        self.entries(offset).is_some_and(|mut entries| entries.all(|entry| self.values(&entry).is_some()))
    }

    /// Where the values of one field lie in the file.
    pub fn locate(&self, offset: u64, tag: u16) -> Option<Range<usize>> {
        let entry = self.entries(offset)?.find(|entry| entry.tag == tag && self.values(entry).is_some())?;
        Some(usize::try_from(entry.start).ok()?..usize::try_from(entry.start + entry.len).ok()?)
    }

    /// Where a directory states the type of one field.
    #[cfg(feature = "raw")]
    pub fn locate_kind(&self, offset: u64, tag: u16) -> Option<usize> {
        let mut positions = self.table(offset)?.step_by(self.lengths.entry);
        let position = positions.find(|&position| self.number_at(position, 2) == Some(tag.into()))?;
        usize::try_from(position + 2).ok()
    }

    /// The file's own bytes of one field, without reading the others.
    pub fn field(&self, offset: u64, tag: u16) -> Option<Content<'a>> {
        self.entries(offset)?.filter(|entry| entry.tag == tag).find_map(|entry| self.values(&entry))
    }

    /// The value of a field that holds one integer.
    pub fn number(&self, offset: u64, tag: u16) -> Option<u64> {
        Some(number(&self.field(offset, tag)?.read()?, self.big_endian))
    }

    /// Whether the directory, one of its fields or one of its child directories runs past the end of the file.
    pub fn is_cut_short(&self, offset: u64) -> bool {
        let is_cut = |offset| match self.entries(offset) {
            Some(mut entries) => entries.any(|entry| entry.len <= MAX_FIELD && self.values(&entry).is_none()),
            None => true,
        };
        // Some writers copy a child's pointer without the child, so only a child that starts in the file counts.
        let children = [tag::EXIF, tag::GPS].into_iter().filter_map(|tag| self.number(offset, tag));
        is_cut(offset) || children.filter(|&child| child > offset && child <= self.file.len()).any(is_cut)
    }

    /// Whether the directories form a loop, or a field claims far more than the file holds. A parser that trusts them
    /// would run out of stack or memory, which cannot be caught.
    #[cfg(feature = "raw")]
    pub fn is_hazardous(&self) -> bool {
        const MAX_DIRECTORIES: usize = 256;
        const MAX_CLAIM: u64 = 256 << 20;
        let mut pending: Vec<u64> = self.first_offset().into_iter().collect();
        for _ in 0..MAX_DIRECTORIES {
            let Some(offset) = pending.pop() else { return false };
            if offset == 0 {
                continue;
            }
            // Entry by entry, because such a parser also reads a directory that is cut short.
            let Some(count @ 1..) = self.number_at(offset, 2) else { continue };
            for entry in (0..count).filter_map(|i| self.entry(offset + 2 + 12 * i)) {
                if entry.len > MAX_CLAIM.max(self.file.len()) {
                    return true;
                }
                let is_pointer = [tag::SUB_DIRECTORIES, tag::EXIF, tag::GPS].contains(&entry.tag);
                if is_pointer && self.file.part(entry.start, entry.len).is_some() {
                    let positions = (0..entry.len / 4).take(MAX_DIRECTORIES).map(|i| entry.start + 4 * i);
                    pending.extend(positions.filter_map(|position| self.number_at(position, 4)));
                }
            }
            pending.extend(self.number_at(offset + 2 + 12 * count, 4).filter(|&next| next != 0));
        }
        true
    }
}

/// Builds a little-endian file: any pixel data, then the one top-level directory.
pub struct Writer {
    file: Vec<u8>,
    lengths: Lengths,
}

impl Writer {
    pub fn new(big_tiff: bool) -> Self {
        // Each header ends with room for the first directory's offset.
        if big_tiff {
            Self { file: b"II+\0\x08\0\0\0\0\0\0\0\0\0\0\0".to_vec(), lengths: BIG }
        } else {
            Self { file: b"II*\0\0\0\0\0".to_vec(), lengths: CLASSIC }
        }
    }

    /// The field type of an offset.
    pub fn offset_kind(&self) -> u16 {
        if self.lengths.offset == BIG.offset { kind::LONG8 } else { kind::LONG }
    }

    /// Gives the offset that the bytes went to.
    pub fn append(&mut self, bytes: &[u8]) -> u64 {
        self.file.resize(self.file.len().next_multiple_of(2), 0);
        self.file.extend_from_slice(bytes);
        (self.file.len() - bytes.len()) as u64
    }

    pub fn finish(mut self, directory: &Directory) -> Vec<u8> {
        let offset = self.directory(directory);
        self.patch(self.lengths.offset, offset);
        self.file
    }

    fn patch(&mut self, at: usize, value: u64) {
        let len = self.lengths.offset;
        self.file[at..at + len].copy_from_slice(&value.to_le_bytes()[..len]);
    }

    fn directory(&mut self, directory: &Directory) -> u64 {
        let lengths = self.lengths;
        let mut fields = directory.fields.clone();
        fields.extend(directory.children.keys().map(|&tag| (tag, Field::new(self.offset_kind(), &[0]))));
        let start = self.append(&(fields.len() as u64).to_le_bytes()[..lengths.entry_count]);
        let table = self.file.len();
        self.file.resize(table + fields.len() * lengths.entry + lengths.offset, 0);

        for ((tag, field), entry) in fields.iter().zip((table..).step_by(lengths.entry)) {
            self.file[entry..entry + 2].copy_from_slice(&tag.to_le_bytes());
            self.file[entry + 2..entry + 4].copy_from_slice(&field.kind.to_le_bytes());
            self.patch(entry + 4, (field.bytes.len() / Layout::or_bytes(field.kind).value_len) as u64);
            let value = match directory.children.get(tag) {
                Some(child) => self.directory(child),
                None if field.bytes.len() > lengths.offset => self.append(&field.bytes),
                None => number(&field.bytes, false),
            };
            self.patch(entry + 4 + lengths.offset, value);
        }
        start
    }
}
