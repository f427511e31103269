//! TIFF directories, the structure that EXIF, TIFF and DNG share.
//!
//! The EXIF crates handle a block on its own. Carrying tags between such a block and a TIFF or BigTIFF file needs
//! the directories themselves.

use std::collections::BTreeMap;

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
    pub const SUB_DIRECTORIES: u16 = 330;
    pub const EXTRA_SAMPLES: u16 = 338;
    pub const SAMPLE_FORMAT: u16 = 339;
    pub const XMP: u16 = 700;
    pub const IPTC: u16 = 33723;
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
    pub const SHORT: u16 = 3;
    pub const LONG: u16 = 4;
    pub const RATIONAL: u16 = 5;
    pub const UNDEFINED: u16 = 7;
    pub const LONG8: u16 = 16;
}

/// The bytes in one number of a field type, and the numbers in one value.
fn layout(kind: u16) -> Option<(usize, usize)> {
    match kind {
        1 | 2 | 6 | 7 | 129 => Some((1, 1)),
        3 | 8 => Some((2, 1)),
        4 | 9 | 11 | 13 => Some((4, 1)),
        5 | 10 => Some((4, 2)),
        12 | 16..=18 => Some((8, 1)),
        _ => None,
    }
}

/// A field's values, little-endian whatever the file was.
#[derive(Clone, PartialEq, Debug)]
pub struct Field {
    pub kind: u16,
    pub bytes: Vec<u8>,
}

impl Field {
    /// A rational takes two numbers.
    pub fn new(kind: u16, numbers: &[u64]) -> Self {
        let size = layout(kind).map_or(1, |(size, _)| size);
        Self { kind, bytes: numbers.iter().flat_map(|n| n.to_le_bytes().into_iter().take(size)).collect() }
    }

    pub fn numbers(&self) -> impl Iterator<Item = u64> {
        self.bytes.chunks_exact(layout(self.kind).map_or(1, |(size, _)| size)).map(|bytes| number(bytes, false))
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

    pub fn set(&mut self, tag: u16, kind: u16, numbers: &[u64]) {
        self.fields.insert(tag, Field::new(kind, numbers));
    }

    pub fn set_bytes(&mut self, tag: u16, kind: u16, bytes: &[u8]) {
        self.fields.insert(tag, Field { kind, bytes: bytes.to_vec() });
    }
}

/// Larger fields are private data, such as an editor's layers, that nothing here reads.
const MAX_FIELD: usize = 32 << 20;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    file: &'a [u8],
    pub big_endian: bool,
    /// The bytes in an offset: 4, or 8 in BigTIFF.
    word: usize,
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a [u8]) -> Option<Self> {
        let big_endian = match file.get(..2)? {
            b"II" => false,
            b"MM" => true,
            _ => return None,
        };
        Some(Self { file, big_endian, word: if number(file.get(2..4)?, big_endian) == 43 { 8 } else { 4 } })
    }

    fn slice(&self, offset: u64, len: usize) -> Option<&'a [u8]> {
        self.file.get(usize::try_from(offset).ok()?..)?.get(..len)
    }

    fn number_at(&self, offset: u64, len: usize) -> Option<u64> {
        Some(number(self.slice(offset, len)?, self.big_endian))
    }

    /// The offsets of a directory's entries, and of its pointer to the next directory.
    fn entries(&self, offset: u64) -> Option<(impl Iterator<Item = u64>, u64)> {
        let (count_len, entry_len) = if self.word == 8 { (8, 20) } else { (2, 12) };
        let count = u16::try_from(self.number_at(offset, count_len)?).ok().filter(|_| offset != 0)?;
        let start = offset + count_len as u64;
        let end = start + self.slice(start, usize::from(count) * entry_len)?.len() as u64;
        Some(((start..end).step_by(entry_len), end))
    }

    /// The offsets of the top-level directories.
    pub fn chain(&self) -> impl Iterator<Item = u64> {
        let mut seen = std::collections::HashSet::new();
        let next = |offset: &u64| self.number_at(self.entries(*offset)?.1, self.word);
        std::iter::successors(self.number_at(self.word as u64, self.word), next)
            .take_while(move |&offset| offset != 0 && seen.insert(offset))
    }

    pub fn first(&self) -> Option<Directory> {
        self.directory(self.chain().next()?)
    }

    /// Leaves out fields that point outside the file, as they do in much real EXIF.
    pub fn directory(&self, offset: u64) -> Option<Directory> {
        let mut directory = Directory::default();
        // Honest fields do not overlap, so together they are no larger than the file.
        let mut room = self.file.len();
        for entry in self.entries(offset)?.0 {
            let Some((tag, kind, bytes)) = self.entry(entry) else { continue };
            let Some(left) = room.checked_sub(bytes.len()) else { continue };
            room = left;
            let mut bytes = bytes.to_vec();
            if self.big_endian {
                bytes.chunks_exact_mut(layout(kind)?.0).for_each(<[u8]>::reverse);
            }
            directory.fields.entry(tag).or_insert(Field { kind, bytes });
        }
        Some(directory)
    }

    /// The file's own bytes of one field, without reading the others.
    pub fn locate(&self, offset: u64, tag: u16) -> Option<std::ops::Range<usize>> {
        let (.., bytes) = self.entries(offset)?.0.filter_map(|entry| self.entry(entry)).find(|e| e.0 == tag)?;
        let start = bytes.as_ptr().addr() - self.file.as_ptr().addr();
        Some(start..start + bytes.len())
    }

    /// The value of a field that holds one integer.
    pub fn number(&self, offset: u64, tag: u16) -> Option<u64> {
        Some(number(&self.file[self.locate(offset, tag)?], self.big_endian))
    }

    /// Whether the directory, one of its fields or one of its child directories runs past the end of the file.
    pub fn is_cut_short(&self, offset: u64) -> bool {
        let is_cut = |offset| {
            self.entries(offset).is_none_or(|(entries, _)| {
                entries
                    .filter_map(|entry| self.extent(entry))
                    .filter(|&(.., len)| len <= MAX_FIELD)
                    .any(|(.., start, len)| self.slice(start, len).is_none())
            })
        };
        // Some writers copy a child's pointer without the child, so only a child that starts in the file counts.
        let children = [tag::EXIF, tag::GPS].into_iter().filter_map(|tag| self.number(offset, tag));
        is_cut(offset) || children.filter(|&child| child > offset && child <= self.file.len() as u64).any(is_cut)
    }

    /// Whether the directories form a loop, or a field claims far more than the file holds. A parser that trusts them
    /// would run out of stack or memory, which cannot be caught.
    #[cfg(feature = "raw")]
    pub fn is_hazardous(&self) -> bool {
        const MAX_DIRECTORIES: usize = 256;
        const MAX_CLAIM: usize = 256 << 20;
        let mut pending: Vec<u64> = self.number_at(self.word as u64, self.word).into_iter().collect();
        for _ in 0..MAX_DIRECTORIES {
            let Some(offset) = pending.pop() else { return false };
            // Entry by entry, because such a parser also reads a directory that is cut short.
            let count = self.number_at(offset, 2).filter(|_| offset != 0).unwrap_or(0);
            for (tag, _, start, len) in (0..count).filter_map(|i| self.extent(offset + 2 + 12 * i)) {
                if len > MAX_CLAIM.max(self.file.len()) {
                    return true;
                }
                if [tag::SUB_DIRECTORIES, tag::EXIF, tag::GPS].contains(&tag) {
                    let pointers = self.slice(start, len).unwrap_or_default().chunks_exact(4).take(MAX_DIRECTORIES);
                    pending.extend(pointers.map(|pointer| number(pointer, self.big_endian)));
                }
            }
            pending.extend(self.number_at(offset + 2 + 12 * count, 4).filter(|&next| count > 0 && next != 0));
        }
        true
    }

    fn entry(&self, entry: u64) -> Option<(u16, u16, &'a [u8])> {
        let (tag, kind, start, len) = self.extent(entry).filter(|&(.., len)| len <= MAX_FIELD)?;
        Some((tag, kind, self.slice(start, len)?))
    }

    /// An entry's tag and type, and the offset and length of its values.
    fn extent(&self, entry: u64) -> Option<(u16, u16, u64, usize)> {
        let (tag, kind) = (self.number_at(entry, 2)? as u16, self.number_at(entry + 2, 2)? as u16);
        let (size, parts) = layout(kind)?;
        let count = usize::try_from(self.number_at(entry + 4, self.word)?).ok()?;
        let len = count.checked_mul(size * parts).filter(|&len| len > 0)?;
        let value = entry + 4 + self.word as u64;
        let start = if len <= self.word { value } else { self.number_at(value, self.word)? };
        Some((tag, kind, start, len))
    }
}

/// Builds a little-endian file: any pixel data, then the one top-level directory.
pub struct Writer {
    file: Vec<u8>,
    word: usize,
}

impl Writer {
    pub fn new(big_tiff: bool) -> Self {
        let (magic, word) = if big_tiff { (&b"II+\0\x08\0\0\0"[..], 8) } else { (&b"II*\0"[..], 4) };
        Self { file: [magic, &vec![0; word]].concat(), word }
    }

    /// The field type of an offset.
    pub fn offset_kind(&self) -> u16 {
        if self.word == 8 { kind::LONG8 } else { kind::LONG }
    }

    /// Gives the offset that the bytes went to.
    pub fn append(&mut self, bytes: &[u8]) -> u64 {
        self.file.resize(self.file.len().next_multiple_of(2), 0);
        self.file.extend_from_slice(bytes);
        (self.file.len() - bytes.len()) as u64
    }

    pub fn finish(mut self, directory: &Directory) -> Vec<u8> {
        let offset = self.directory(directory);
        self.patch(self.word, offset);
        self.file
    }

    fn patch(&mut self, at: usize, value: u64) {
        self.file[at..at + self.word].copy_from_slice(&value.to_le_bytes()[..self.word]);
    }

    fn directory(&mut self, directory: &Directory) -> u64 {
        let mut fields = directory.fields.clone();
        fields.extend(directory.children.keys().map(|&tag| (tag, Field::new(self.offset_kind(), &[0]))));
        let (count_len, entry_len) = if self.word == 8 { (8, 20) } else { (2, 12) };
        let start = self.append(&(fields.len() as u64).to_le_bytes()[..count_len]);
        let entries = self.file.len();
        self.file.resize(entries + fields.len() * entry_len + self.word, 0);

        for ((tag, field), entry) in fields.iter().zip((entries..).step_by(entry_len)) {
            let (size, parts) = layout(field.kind).unwrap_or((1, 1));
            self.file[entry..entry + 2].copy_from_slice(&tag.to_le_bytes());
            self.file[entry + 2..entry + 4].copy_from_slice(&field.kind.to_le_bytes());
            self.patch(entry + 4, (field.bytes.len() / (size * parts)) as u64);
            let value = match directory.children.get(tag) {
                Some(child) => self.directory(child),
                None if field.bytes.len() > self.word => self.append(&field.bytes),
                None => number(&field.bytes, false),
            };
            self.patch(entry + 4 + self.word, value);
        }
        start
    }
}
