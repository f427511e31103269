//! The histogram and Auto.

use super::*;
use crate::testing::{Pixels, engine};

#[test]
fn the_histogram_counts_the_whole_photo_at_any_zoom_and_under_any_overlay() {
    let (edit, engine) = (Pixels::photo(301, 203, 1).transparent().edit(&["exposure:ev=0.5"]), &mut engine());
    let mut expected = [[0; 4]; 256];
    for pixel in show(engine, &request(&edit, 400, 400, Zoom::Fit), 0).1.chunks(4).filter(|pixel| pixel[3] > 0) {
        let luma =
            (13933 * usize::from(pixel[0]) + 46871 * usize::from(pixel[1]) + 4732 * usize::from(pixel[2]) + 32768)
                >> 16;
        (0..4).for_each(|c| expected[if c < 3 { pixel[c].into() } else { luma }][c] += 1);
    }
    for (side, zoom) in [(400, Zoom::Fit), (50, actual_size(9.0, 9.0))] {
        let mut request = request(&edit, side, side, zoom);
        request.overlay.clipping = true;
        assert!(*engine.refine(&request, 0, &Watch::NONE).unwrap().histogram.unwrap() == expected);
    }
}
