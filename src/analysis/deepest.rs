//! The heart of a mask.

use super::plane::Plane;
use crate::filters::mask::Matte;

/// The pixel that lies furthest inside the mask and the picture. A mean could fall outside a ring or between two parts.
pub fn deepest_pixel(matte: &Matte) -> Option<[i32; 2]> {
    let strongest = matte.cover.iter().copied().max().filter(|&cover| cover > 0)?;
    let size = matte.size;
    let is_outside = Plane { size, values: matte.cover.iter().map(|&cover| cover <= strongest / 2).collect() };
    let depths = is_outside.distances();
    let depth =
        |&[x, y]: &[i32; 2]| depths[[x, y]].min((x + 1).min(size.width - x).min(y + 1).min(size.height - y) as f32);
    is_outside.find_all(|is_outside| !is_outside).into_iter().max_by(|a, b| depth(a).total_cmp(&depth(b)))
}
