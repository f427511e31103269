//! Colour lookup tables, from `.cube` and `.3dl` text and from HaldCLUT images. The content decides the format.

mod adobe;
mod autodesk;
mod hald;
mod table;
#[cfg(test)]
mod tests;
mod text;

use super::open;

pub use table::{Cube, CubeError, Lookup};

impl Cube {
    /// For file pickers.
    pub const EXTENSIONS: &[&str] = &["cube", "3dl", "png", "tif", "tiff"];
    /// Enough for the largest 3D table, written with six decimals.
    pub const MAX_FILE_BYTES: u64 = 500_000_000;

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, CubeError> {
        if open::is_image(bytes) {
            return hald::parse(bytes);
        }
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        if autodesk::is_3dl(&text) { autodesk::parse(&text) } else { adobe::parse(&text) }
    }
}
