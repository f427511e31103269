//! The histogram and Auto.

use super::*;
use crate::filters::Value;
use crate::testing::{Pixels, engine, export};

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

#[test]
fn auto_brings_dark_bright_and_flat_photos_nearer_to_a_full_range_and_settles() {
    let engine = &mut engine();
    for (offset, scale) in [(0.0, 0.3), (0.45, 0.55), (0.35, 0.3)] {
        let image = Pixels::photo(120, 80, 1)
            .map(|_, _, [r, ..]| [offset + scale * r, offset + scale * r, offset + scale * r, 1.0]);
        let mut edit = image.edit(&[]);
        let settings = engine.auto(&edit, &Watch::NONE).unwrap();
        for &(filter, key, value) in &settings {
            edit.recipe.set_basic(filter, key, Value::Number(value)).unwrap();
        }
        let [was, is] = [image, export(engine, &edit)].map(|image| {
            let mut tones: Vec<f32> = image.values.iter().map(|pixel| pixel[1]).collect();
            tones.sort_by(f32::total_cmp);
            [(tones[tones.len() / 2] - 0.46).abs(), tones[tones.len() - 50] - tones[50], tones[tones.len() - 50]]
        });
        assert!(is[0] < was[0].max(0.08) && is[1] > 1.1 * was[1] && is[2] < 1.0, "{was:?} {is:?} {settings:?}");
        assert_eq!(engine.auto(&edit, &Watch::NONE).unwrap(), settings);
    }
}
