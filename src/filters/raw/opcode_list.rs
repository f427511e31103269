//! A DNG's corrections as the tables that `opcodes.cl` and `bad_pixels.cl` read.

use crate::io::{Change, Correction, Defects, Units};
use crate::plan::Table;

/// The numbers in a record. The kernel names them.
const RECORD: usize = 19;

/// A run of corrections that each change a sample on its own.
pub struct OpcodeList {
    /// For the profiler.
    pub name: &'static str,
    pub table: Table,
    pub count: i32,
}

impl OpcodeList {
    pub fn new(corrections: &[Correction]) -> Self {
        let mut table = vec![0.0; corrections.len() * RECORD];
        for (index, correction) in corrections.iter().enumerate() {
            let Correction { region, units, limit, change, .. } = correction;
            let numbers = Numbers::of(change);
            let area = region.area;
            let edges = [area.left, area.top, area.right(), area.bottom()];
            let samples = [region.pitch[0], region.pitch[1], region.channels.start, region.channels.end];
            let record = [
                &[numbers.kind as u8 as f32][..],
                &edges.map(|edge| edge as f32),
                &samples.map(|number| number as f32),
                &[f32::from(*units == Units::Light), *limit, table.len() as f32],
                &numbers.shape.map(|length| length as f32),
                &numbers.first,
                &numbers.density,
            ];
            table[index * RECORD..][..RECORD].copy_from_slice(&record.concat());
            table.extend_from_slice(numbers.values);
        }
        let first_name = corrections[0].name;
        let is_one_kind = corrections.iter().all(|correction| correction.name == first_name);
        let name = if is_one_kind { first_name } else { "DNG opcodes" };
        Self { name, table: Table::new(table), count: corrections.len() as i32 }
    }
}

/// As the kernel numbers them.
#[derive(Clone, Copy)]
enum Kind {
    LookUp,
    Polynomial,
    GainMap,
    AddToRows,
    AddToColumns,
    ScaleRows,
    ScaleColumns,
    SubtractPattern,
}

/// The numbers of one change, and where they apply.
struct Numbers<'a> {
    kind: Kind,
    values: &'a [f32],
    /// Columns, rows and planes.
    shape: [usize; 3],
    first: [f32; 2],
    density: [f32; 2],
}

impl<'a> Numbers<'a> {
    fn of(change: &'a Change) -> Self {
        match change {
            Change::Table { results, per_unit } => {
                Self { density: [*per_unit, 0.0], ..Self::list(Kind::LookUp, results) }
            }
            Change::Polynomial(coefficients) => Self::list(Kind::Polynomial, coefficients),
            Change::GainMap(map) => Self {
                kind: Kind::GainMap,
                values: &map.gains,
                shape: [map.columns, map.rows, map.planes],
                first: map.origin.map(|place| place as f32),
                density: map.spacing.map(|spacing| spacing.recip() as f32),
            },
            Change::AddToRows(offsets) => Self::list(Kind::AddToRows, offsets),
            Change::AddToColumns(offsets) => Self::list(Kind::AddToColumns, offsets),
            Change::ScaleRows(gains) => Self::list(Kind::ScaleRows, gains),
            Change::ScaleColumns(gains) => Self::list(Kind::ScaleColumns, gains),
            Change::SubtractPattern { width, height, levels } => Self {
                shape: [*width, *height, levels.len() / (width * height)],
                ..Self::list(Kind::SubtractPattern, levels)
            },
            Change::Repair(_) => unreachable!("a repair is a pass of its own"),
        }
    }

    fn list(kind: Kind, values: &'a [f32]) -> Self {
        Self { kind, values, shape: [values.len(), 1, 1], first: [0.0; 2], density: [0.0; 2] }
    }
}

/// Which pixels are bad.
pub struct Repair {
    /// For the profiler.
    pub name: &'static str,
    pub runs: Table,
    /// 0 if they are marked instead of listed.
    pub rows: i32,
    pub marked: f32,
}

impl Repair {
    pub fn new(name: &'static str, defects: &Defects) -> Self {
        match defects {
            Defects::Marked(marked) => Self { name, runs: Table::new([0.0]), rows: 0, marked: *marked },
            Defects::Listed(rows) => {
                let mut table = vec![0.0; rows.len() + 1];
                for (y, runs) in rows.iter().enumerate() {
                    table[y] = table.len() as f32;
                    table.extend(runs.iter().flat_map(|run| [run.start as f32, run.end as f32]));
                }
                table[rows.len()] = table.len() as f32;
                Self { name, runs: Table::new(table), rows: rows.len() as i32, marked: 0.0 }
            }
        }
    }
}
