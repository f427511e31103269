//! A DNG's `ProfileGainTableMap`: the local tone mapping that a phone asks for, as in Apple's ProRAW.

use crate::io::codec::raw::sensor::Sensor;
use crate::io::raw::{Area, GainTables};

pub const TAG: u16 = 52525;
const HEAD_LEN: usize = 64;
/// Of a gain, a weight and the grid's place. It is far above any phone's, and no product of them overflows.
const MAX_NUMBER: f32 = 1e4;

/// `None` if they are not valid. Unlike an opcode's, the `bytes` are in the file's order. The grid spans `frame`.
pub fn read(bytes: &[u8], big_endian: bool, frame: Area, sensor: &Sensor) -> Option<GainTables> {
    let (head, gains) = bytes.split_at_checked(HEAD_LEN)?;
    let long = |word: &[u8; 4]| if big_endian { u32::from_be_bytes(*word) } else { u32::from_le_bytes(*word) };
    let float = |word: &[u8; 4]| f32::from_bits(long(word));
    let double = |word: &[u8; 8]| if big_endian { f64::from_be_bytes(*word) } else { f64::from_le_bytes(*word) };
    let (words, doubles) = (head.as_chunks::<4>().0, head.as_chunks::<8>().0);
    let [rows, columns, levels] = [0, 1, 10].map(|index| long(&words[index]) as usize);
    let [row_spacing, column_spacing, first_row, first_column] = [1, 2, 3, 4].map(|index| double(&doubles[index]));
    let weights = [11, 12, 13, 14, 15].map(|index| float(&words[index]));
    let count = rows.checked_mul(columns)?.checked_mul(levels).filter(|&count| count > 0)?;
    let gains: Vec<f32> = gains.as_chunks().0.get(..count)?.iter().map(float).collect();

    let [across, down] = sensor.shares_in(frame);
    let to_grid = [on_grid(across, columns, first_column, column_spacing), on_grid(down, rows, first_row, row_spacing)];
    let is_valid = gains.iter().all(|gain| (0.0..=MAX_NUMBER).contains(gain))
        && weights.iter().all(|weight| weight.abs() <= MAX_NUMBER)
        && to_grid.as_flattened().iter().all(|number| number.abs() <= f64::from(MAX_NUMBER));
    is_valid.then(|| GainTables { columns, rows, levels, weights, to_grid, gains: gains.into() })
}

/// Turns a formula for a share of the frame into one that counts the grid's points.
fn on_grid([by_x, by_y, constant]: [f64; 3], points: usize, first: f64, spacing: f64) -> [f64; 3] {
    // One point needs no spacing, and files give it any.
    if points == 1 { [0.0; 3] } else { [by_x, by_y, constant - first].map(|share| share / spacing) }
}
