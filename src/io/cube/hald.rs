//! HaldCLUT images, whose pixels in reading order are the rows of a 3D table.

use super::table::{Cube, CubeError, MAX_LATTICE_SIZE};
use crate::io::open;
use crate::io::raster::{Sample, each_depth};

/// The stored samples are the table's values, whatever colour profile the image has.
pub fn parse(file: &[u8]) -> Result<Cube, CubeError> {
    let raster = open::decode(file).map_err(|cause| CubeError::Image(cause.to_string()))?.raster;
    let (width, height) = (raster.width, raster.height);
    let mut levels = 2..=MAX_LATTICE_SIZE.isqrt();
    let Some(level) = levels.find(|level| width == height && level.pow(3) == width as usize) else {
        return Err(CubeError::NotHald { width, height });
    };

    let channels = usize::from(raster.channels);
    // Black-and-white looks are often stored as grey.
    let colors = if channels < 3 { [0, 0, 0] } else { [0, 1, 2] };
    let rows: Vec<[f32; 3]> = each_depth!(&raster.samples, values => {
        values.chunks_exact(channels).map(|pixel| colors.map(|color| pixel[color].to_unit())).collect()
    });

    // Video and phone programs use images of the same sizes, with a square tile for each value of blue.
    // Read in the wrong layout, a table is full of jumps.
    let size = level * level;
    let from_tiles = untile(&rows, level);
    let is_tiled = 2.0 * roughness(&from_tiles, size) < roughness(&rows, size);
    Ok(Cube::from_lattice(size, if is_tiled { from_tiles } else { rows }.into_flattened()))
}

/// The table's rows, if the image is `level` by `level` tiles in which red rises rightwards and green downwards.
fn untile(pixels: &[[f32; 3]], level: usize) -> Vec<[f32; 3]> {
    let size = level * level;
    let mut rows = Vec::with_capacity(pixels.len());
    for blue in 0..size {
        let left = blue % level * size;
        let top = blue / level * size;
        for y in top..top + size {
            rows.extend_from_slice(&pixels[y * size * level + left..][..size]);
        }
    }
    rows
}

/// The sum of the squared steps from each value of blue to the next.
fn roughness(rows: &[[f32; 3]], size: usize) -> f64 {
    let values = rows.as_flattened();
    values.iter().zip(&values[3 * size * size..]).map(|(a, b)| f64::from(a - b).powi(2)).sum()
}
