//! The fax codings of ITU-T T.4 and T.6, for images of one bit.

use hayro_ccitt::{DecodeSettings, Decoder, EncodingMode};

use crate::io::error::{Cause, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum FaxCoding {
    /// Group 3 without its marks between rows.
    Huffman,
    Group3,
    Group3In2d,
    Group4,
}

pub fn decompress(stored: &[u8], coding: FaxCoding, width: usize, height: usize) -> Result<Vec<u8>> {
    let settings = DecodeSettings {
        columns: width as u32,
        rows: height as u32,
        end_of_block: true,
        end_of_line: false,
        rows_are_byte_aligned: coding == FaxCoding::Huffman,
        encoding: match coding {
            FaxCoding::Huffman | FaxCoding::Group3 => EncodingMode::Group3_1D,
            FaxCoding::Group3In2d => EncodingMode::Group3_2D,
            FaxCoding::Group4 => EncodingMode::Group4,
        },
        strict: true,
        cancel: None,
    };
    let mut rows = PackedRows { width, bytes: Vec::new() };
    hayro_ccitt::decode(stored, &mut rows, &settings).map_err(Cause::damaged)?;
    Ok(rows.bytes)
}

/// A black run sets its bits.
struct PackedRows {
    width: usize,
    bytes: Vec<u8>,
}

impl Decoder for PackedRows {
    /// `changes` are the columns at which the colour changes, starting from white.
    fn push_row(&mut self, changes: &[u32]) {
        let start = self.bytes.len();
        self.bytes.resize(start + self.width.div_ceil(8), 0);
        for black_run in changes.chunks(2) {
            let end = black_run.get(1).map_or(self.width, |&end| self.width.min(end as usize));
            for x in black_run[0] as usize..end {
                self.bytes[start + x / 8] |= 0x80 >> (x % 8);
            }
        }
    }
}
