//! A sensor's pattern of colour filters, as the kernels take it.

use crate::io::Mosaic;
use crate::plan::Table;

pub const PERIOD: i32 = 6;

/// Rows of colours: 0 red, 1 green, 2 blue.
pub type Pattern = [u8; (PERIOD * PERIOD) as usize];

/// The sensor's own, repeated to fill the kernels' period. All red where it has none.
pub fn pattern_of(sensor: &Mosaic) -> Pattern {
    let side = PERIOD as usize;
    std::array::from_fn(|index| match sensor.period as usize {
        0 => 0,
        period => sensor.pattern[index / side % period * period + index % side % period],
    })
}

pub fn colors(pattern: Pattern) -> Table {
    Table::new(pattern.map(f32::from))
}
