//! Values that are rows of numbers: a curve's points, a matrix, a list of spots.

use std::sync::Arc;

/// The most that a matrix has on a side.
const MATRIX_SIDE: usize = 15;
const MATRIX_WEIGHT: f64 = 1e6;
const CURVE_POINTS: usize = 32;
const MOST_COEFFICIENT: f64 = 1000.0;
const SPOTS: usize = 1000;
pub const MOST_SPOT_POINTS: usize = 64;

/// As text, spaces separate the numbers and semicolons the rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows(Arc<[NumberRow]>);

/// Shared, so that the history of a long brush session holds each stroke once.
pub type NumberRow = Arc<[f64]>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowsKind {
    /// Input and output, by rising input.
    Curve,
    Matrix,
    /// A spot's x, y and radius, the x and y of what covers it, and 1 to heal or 0 to clone. A stroke has further points
    /// after those. Units are those of masks.
    Spots,
    /// A stroke's radius, feather and flow, its mode, and the x and y of each of its points.
    Strokes,
    /// Coefficients, such as a lens's.
    Numbers(&'static NumbersShape),
}

#[derive(PartialEq, Eq)]
pub struct NumbersShape {
    /// How many rows there may be.
    pub row_counts: &'static [usize],
    pub columns: usize,
    pub example: &'static str,
}

impl Rows {
    pub fn parse(text: &str) -> Option<Self> {
        let row = |row: &str| row.split_whitespace().map(|number| number.parse().ok()).collect::<Option<Vec<f64>>>();
        text.split(';').filter(|row| !row.trim().is_empty()).map(row).collect()
    }
}

impl std::ops::Deref for Rows {
    type Target = [NumberRow];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: Into<NumberRow>> FromIterator<T> for Rows {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Self {
        Self(rows.into_iter().map(Into::into).collect())
    }
}

impl std::fmt::Display for Rows {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let row = |row: &NumberRow| row.iter().map(f64::to_string).collect::<Vec<_>>().join(" ");
        f.write_str(&self.iter().map(row).collect::<Vec<_>>().join(";"))
    }
}

impl RowsKind {
    pub fn expects(self) -> String {
        match self {
            Self::Curve => format!("2 to {CURVE_POINTS} points \"x y;x y\" from 0 to 1, with x rising"),
            Self::Matrix => format!("rows \"a b c;d e f;g h i\", an odd number up to {MATRIX_SIDE} each way"),
            Self::Spots => format!(
                "up to {SPOTS} spots \"x y radius from-x from-y heal\", each with up to {MOST_SPOT_POINTS} further \"x y\", with semicolons between"
            ),
            Self::Strokes => "strokes \"radius feather flow erase x y x y\", with semicolons between".to_owned(),
            Self::Numbers(shape) => format!("rows of {} numbers, such as \"{}\"", shape.columns, shape.example),
        }
    }

    pub fn allows(self, rows: &Rows) -> bool {
        match self {
            Self::Curve => is_curve(rows),
            Self::Matrix => is_matrix(rows),
            Self::Spots => rows.len() <= SPOTS && rows.iter().all(|row| is_spot(row)),
            Self::Strokes => rows.iter().all(|row| is_stroke(row)),
            Self::Numbers(shape) => {
                let is_row = |row: &NumberRow| {
                    row.len() == shape.columns && all_within(row, -MOST_COEFFICIENT, MOST_COEFFICIENT)
                };
                shape.row_counts.contains(&rows.len()) && rows.iter().all(is_row)
            }
        }
    }
}

fn is_curve(points: &Rows) -> bool {
    (2..=CURVE_POINTS).contains(&points.len())
        && points.iter().all(|point| point.len() == 2 && all_within(point, 0.0, 1.0))
        && points.is_sorted_by(|a, b| a[0] < b[0])
}

fn is_matrix(rows: &Rows) -> bool {
    let is_side = |count: usize| count % 2 == 1 && count <= MATRIX_SIDE;
    let is_row = |row: &NumberRow| row.len() == rows[0].len() && all_within(row, -MATRIX_WEIGHT, MATRIX_WEIGHT);
    is_side(rows.len()) && is_side(rows[0].len()) && rows.iter().all(is_row)
}

fn is_spot(row: &[f64]) -> bool {
    let &[x, y, radius, from_x, from_y, heals, ref further @ ..] = row else { return false };
    let is_path = further.len() % 2 == 0 && further.len() <= 2 * MOST_SPOT_POINTS && all_within(further, -1.0, 2.0);
    is_path && all_within(&[x, y, from_x, from_y], -1.0, 2.0) && all_within(&[radius], 0.0, 0.25) && is_switch(heals)
}

fn is_stroke(row: &[f64]) -> bool {
    let &[radius, feather, flow, mode, ref places @ ..] = row else { return false };
    let has_points = !places.is_empty() && places.len() % 2 == 0;
    has_points
        && all_within(places, -100.0, 100.0)
        && all_within(&[radius, feather, flow], 0.0, 1.0)
        && [0.0, 1.0, 2.0, 3.0].contains(&mode)
}

fn all_within(values: &[f64], low: f64, high: f64) -> bool {
    values.iter().all(|value| (low..=high).contains(value))
}

fn is_switch(value: f64) -> bool {
    value == 0.0 || value == 1.0
}
