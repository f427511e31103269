//! A lookup table, whatever file it came from.

/// The most entries along each side of a 3D table.
pub const MAX_LATTICE_SIZE: usize = 256;
pub const UNIT_DOMAIN: [[f32; 3]; 2] = [[0.0; 3], [1.0; 3]];

/// Rows of red, green and blue. In a 3D table, red changes fastest.
#[derive(Debug, PartialEq)]
pub struct Lookup {
    pub size: usize,
    /// The inputs that the first and the last entry stand for.
    pub domain: [[f32; 3]; 2],
    pub values: Vec<f32>,
}

/// A 1D table, a 3D table, or both. With both, the curves come first.
#[derive(Debug, PartialEq)]
pub struct Cube {
    pub curves: Option<Lookup>,
    pub lattice: Option<Lookup>,
}

/// Why some bytes are not a lookup table. The text does not name the file.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CubeError {
    #[error("line {line}: {problem}")]
    Syntax { line: usize, problem: String },
    #[error(
        "its values run to {largest}, and those of a .cube file run from 0 to 1: divide them by the value of white"
    )]
    WrongScale { largest: f32 },
    #[error(
        "it is an image of {width} x {height} pixels, and a HaldCLUT is a square whose side is the cube of a number \
         from 2 to 16, such as 512 or 1728"
    )]
    NotHald { width: u32, height: u32 },
    /// An image that cannot be decoded.
    #[error("{0}")]
    Image(String),
}

impl Cube {
    pub(super) fn from_lattice(size: usize, values: Vec<f32>) -> Self {
        Self { curves: None, lattice: Some(Lookup { size, domain: UNIT_DOMAIN, values }) }
    }
}
