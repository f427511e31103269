//! DNG files for tests, with any tags and opcodes.

use super::fixtures::dng_with;
use super::ifd::{Field, kind};
use super::{Source, open};

pub const ORIENTATION: u16 = 274;
pub const LINEARIZATION_TABLE: u16 = 50712;
pub const BLACK_REPEAT: u16 = 50713;
pub const BLACK_LEVEL: u16 = 50714;
pub const BLACK_BY_COLUMN: u16 = 50715;
pub const BLACK_BY_ROW: u16 = 50716;
pub const WHITE_LEVEL: u16 = 50717;
pub const DEFAULT_SCALE: u16 = 50718;
pub const CROP_ORIGIN: u16 = 50719;
pub const CROP_SIZE: u16 = 50720;
pub const ACTIVE_AREA: u16 = 50829;
pub const BASELINE_EXPOSURE: u16 = 50730;
pub const GAIN_TABLES: u16 = 52525;
const OPCODE_LISTS: [u16; 3] = [51008, 51009, 51022];
const JPEG_START: u16 = 513;

/// An uncompressed DNG as [`super::fixtures::dng`] writes it, with more tags.
#[derive(Clone)]
pub struct Dng {
    width: u32,
    height: u32,
    pattern: Vec<u8>,
    samples: Vec<u16>,
    fields: Vec<(u16, Field)>,
    preview: Option<Vec<u8>>,
}

impl Dng {
    /// Without a `pattern`, the samples are RGB or grey.
    pub fn new(width: u32, height: u32, pattern: &[u8], samples: Vec<u16>) -> Self {
        Self { width, height, pattern: pattern.to_vec(), samples, fields: Vec::new(), preview: None }
    }

    pub fn with(mut self, tag: u16, numbers: &[u64]) -> Self {
        self.fields.push((tag, Field::new(kind::LONG, numbers)));
        self
    }

    /// In hundredths.
    pub fn with_fractions(mut self, tag: u16, numbers: &[f64]) -> Self {
        let fractions: Vec<u64> =
            numbers.iter().flat_map(|number| [(number * 100.0).round() as i64 as u64, 100]).collect();
        self.fields.push((tag, Field::new(kind::SIGNED_RATIONAL, &fractions)));
        self
    }

    /// `list` counts from 1.
    pub fn with_opcodes(self, list: usize, opcodes: &[Opcode]) -> Self {
        self.with_list_bytes(list, Opcode::list(opcodes))
    }

    pub fn with_list_bytes(self, list: usize, bytes: Vec<u8>) -> Self {
        self.with_bytes(OPCODE_LISTS[list - 1], bytes)
    }

    pub fn with_bytes(mut self, tag: u16, bytes: Vec<u8>) -> Self {
        self.fields.push((tag, Field { kind: kind::UNDEFINED, bytes }));
        self
    }

    pub fn with_preview(self, jpeg: Vec<u8>) -> Self {
        Self { preview: Some(jpeg), ..self }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let period = self.pattern.len().isqrt() as u32;
        let mut file = dng_with(self.width, self.height, period, &self.pattern, &self.samples, |main| {
            main.fields.extend(self.fields.iter().cloned());
        });
        if let Some(jpeg) = &self.preview {
            append_preview(&mut file, jpeg);
        }
        file
    }

    pub fn open(&self) -> Source {
        open::decode(&self.to_bytes()).unwrap()
    }
}

/// In a second directory, which the first one's last word points to.
fn append_preview(file: &mut Vec<u8>, jpeg: &[u8]) {
    let first = u32::from_le_bytes(file[4..8].try_into().unwrap()) as usize;
    let pointer = first + 2 + 12 * usize::from(file[first]);
    let second = file.len() as u32;
    file[pointer..pointer + 4].copy_from_slice(&second.to_le_bytes());
    file.extend(1u16.to_le_bytes());
    file.extend(
        [u32::from(JPEG_START) | u32::from(kind::LONG) << 16, 1, second + 18, 0].map(u32::to_le_bytes).as_flattened(),
    );
    file.extend(jpeg);
}

#[derive(Clone)]
pub struct Opcode {
    id: u32,
    flags: u32,
    fields: Vec<u8>,
}

impl Opcode {
    pub fn new(id: u32) -> Self {
        Self { id, flags: 0, fields: Vec::new() }
    }

    pub fn optional(self) -> Self {
        Self { flags: 1, ..self }
    }

    pub fn shorts(mut self, numbers: impl IntoIterator<Item = u16>) -> Self {
        self.fields.extend(numbers.into_iter().flat_map(u16::to_be_bytes));
        self
    }

    pub fn longs(mut self, numbers: impl IntoIterator<Item = u32>) -> Self {
        self.fields.extend(numbers.into_iter().flat_map(u32::to_be_bytes));
        self
    }

    pub fn floats(self, numbers: impl IntoIterator<Item = f64>) -> Self {
        self.longs(numbers.into_iter().map(|number| (number as f32).to_bits()))
    }

    pub fn doubles(mut self, numbers: impl IntoIterator<Item = f64>) -> Self {
        self.fields.extend(numbers.into_iter().flat_map(f64::to_be_bytes));
        self
    }

    pub fn list(opcodes: &[Self]) -> Vec<u8> {
        let mut bytes = (opcodes.len() as u32).to_be_bytes().to_vec();
        for Self { id, flags, fields } in opcodes {
            bytes.extend([*id, 0x0103_0000, *flags, fields.len() as u32].map(u32::to_be_bytes).as_flattened());
            bytes.extend(fields);
        }
        bytes
    }
}
