//! The algebra of primaries, in double precision.

/// Row-major.
pub type Matrix = [[f32; 3]; 3];
pub type Matrix64 = [[f64; 3]; 3];

/// The xy chromaticities of red, green, blue and white.
pub type Primaries = [[f64; 2]; 4];

pub const D65: [f64; 2] = [0.3127, 0.3290];
pub const SRGB: Primaries = [[0.64, 0.33], [0.30, 0.60], [0.15, 0.06], D65];
pub const DISPLAY_P3: Primaries = [[0.680, 0.320], [0.265, 0.690], [0.150, 0.060], D65];
pub const ADOBE_RGB: Primaries = [[0.64, 0.33], [0.21, 0.71], [0.15, 0.06], D65];
pub const REC_2020: Primaries = [[0.708, 0.292], [0.170, 0.797], [0.131, 0.046], D65];
pub const PROPHOTO: Primaries = [[0.7347, 0.2653], [0.1596, 0.8404], [0.0366, 0.0001], [0.3457, 0.3585]];

/// The white of ICC profiles, as XYZ.
pub const D50_XYZ: [f64; 3] = [0.9642, 1.0, 0.8249];
pub const IDENTITY: Matrix64 = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
const BRADFORD: Matrix64 = [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]];

pub fn narrow(m: Matrix64) -> Matrix {
    m.map(|row| row.map(|v| v as f32))
}

pub fn widen(m: Matrix) -> Matrix64 {
    m.map(|row| row.map(f64::from))
}

pub fn apply(m: Matrix64, v: [f64; 3]) -> [f64; 3] {
    m.map(|row| row[0] * v[0] + row[1] * v[1] + row[2] * v[2])
}

pub fn diagonal([a, b, c]: [f64; 3]) -> Matrix64 {
    [[a, 0.0, 0.0], [0.0, b, 0.0], [0.0, 0.0, c]]
}

pub fn transpose(m: Matrix64) -> Matrix64 {
    [0, 1, 2].map(|column| m.map(|row| row[column]))
}

pub fn multiply(a: Matrix64, b: Matrix64) -> Matrix64 {
    a.map(|row| apply(transpose(b), row))
}

/// A singular matrix gives values that are not finite: see [`is_usable`].
pub fn invert(m: Matrix64) -> Matrix64 {
    let cofactor = |r: usize, c: usize| {
        let (r1, r2, c1, c2) = ((r + 1) % 3, (r + 2) % 3, (c + 1) % 3, (c + 2) % 3);
        m[r1][c1] * m[r2][c2] - m[r1][c2] * m[r2][c1]
    };
    let determinant: f64 = (0..3).map(|c| m[0][c] * cofactor(0, c)).sum();
    [0, 1, 2].map(|r| [0, 1, 2].map(|c| cofactor(c, r) / determinant))
}

/// Whether a matrix from a file can be applied in both directions.
pub fn is_usable(m: Matrix64) -> bool {
    [m, invert(m)].as_flattened().as_flattened().iter().all(|v| v.abs() < 1e3)
}

/// Equal but for the rounding of the programs that make profiles.
pub fn is_close(a: Matrix64, b: Matrix64) -> bool {
    a.as_flattened().iter().zip(b.as_flattened()).all(|(a, b)| (a - b).abs() < 2e-3)
}

pub fn xyz([x, y]: [f64; 2]) -> [f64; 3] {
    [x / y, 1.0, (1.0 - x - y) / y]
}

fn scale_columns(m: Matrix64, scale: [f64; 3]) -> Matrix64 {
    m.map(|row| [0, 1, 2].map(|c| row[c] * scale[c]))
}

/// From linear RGB to XYZ under the primaries' own white.
pub fn to_xyz([red, green, blue, white]: Primaries) -> Matrix64 {
    let unscaled = transpose([red, green, blue].map(|[x, y]| [x, y, 1.0 - x - y]));
    scale_columns(unscaled, apply(invert(unscaled), xyz(white)))
}

/// Bradford's chromatic adaptation between two whites.
pub fn adapt(from: [f64; 3], to: [f64; 3]) -> Matrix64 {
    let (from, to) = (apply(BRADFORD, from), apply(BRADFORD, to));
    multiply(scale_columns(invert(BRADFORD), [0, 1, 2].map(|i| to[i] / from[i])), BRADFORD)
}

/// Turns a matrix to XYZ into one to linear sRGB that keeps white white.
pub fn to_srgb(rgb_to_xyz: Matrix64) -> Matrix64 {
    let adapted = multiply(adapt(apply(rgb_to_xyz, [1.0; 3]), xyz(D65)), rgb_to_xyz);
    multiply(invert(to_xyz(SRGB)), adapted)
}
