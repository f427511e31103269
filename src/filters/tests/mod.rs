//! Each filter against its reference formula, worked in f64 or in integers, in every family of kernel shapes.

mod effects;
mod geometry;
mod local_contrast;
mod look;
mod lut;
#[cfg(feature = "raw")]
mod raw;
mod simple;
mod smoothing;

use crate::testing::Pixels;

/// Odd-sized images: ordinary, transparent, out of range, and narrower than a window.
fn images() -> [Pixels; 5] {
    let photo = Pixels::photo(149, 71, 1);
    [photo.clone(), photo.clone().transparent(), photo.out_of_range(), Pixels::photo(3, 90, 2), Pixels::photo(1, 1, 3)]
}
