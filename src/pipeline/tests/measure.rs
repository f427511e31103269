//! The histogram and the probe.

use super::*;
use crate::testing::{Pixels, engine, to_encoded, to_linear};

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
fn a_pixel_is_followed_through_each_step_and_the_geometry() {
    let image = Pixels::photo(40, 30, 1);
    let mut edit = image.edit(&["exposure:ev=1", "blur", "orient:turn=90", "shuffle:order=bgra", "crop:top=20"]);
    edit.recipe.steps[1].enabled = false;
    let followed = engine().follow_pixel(&edit, [7.5 / 40.0, 9.5 / 30.0], &Watch::NONE).unwrap();
    assert_eq!(followed.iter().map(|after| after.step).collect::<Vec<_>>(), [None, Some(0), Some(2), Some(3), Some(4)]);

    let [r, g, b, _] = image.at(7, 9);
    let doubled = |colors: [f32; 3]| colors.map(|value| to_encoded(2.0 * to_linear(value.into())) as f32);
    let expected = [[r, g, b], doubled([r, g, b]), doubled([r, g, b]), doubled([b, g, r])];
    for (after, expected) in followed.iter().zip(expected) {
        assert!(
            after.value.unwrap().iter().zip(expected).all(|(got, wanted)| (got - wanted).abs() < 1e-5),
            "{after:?}"
        );
    }
    assert_eq!(followed[4].value, None);
}
