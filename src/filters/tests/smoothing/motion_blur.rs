use super::{check, weighted_mean};
use crate::filters::tests::images;
use crate::testing::{Pixels, engines, to_encoded};

#[test]
fn motion_blur_matches_the_formula() {
    let engines = &mut engines();
    // With the number of taps that ImageMagick takes for each sigma.
    for (sigma, taps, angle) in
        [(0.5, 5, 0.0), (2.0, 17, 90.0), (5.0, 41, -143.0), (20.0, 151, 71.0), (40.0, 289, 179.3f64)]
    {
        let (sin, cos) = angle.to_radians().sin_cos();
        for image in &images() {
            let expected = image.map(|x, y, _| {
                weighted_mean((0..taps).map(f64::from).map(|i| {
                    let pixel = image.at(x + (i * cos).round() as i32, y + (i * sin).round() as i32);
                    (pixel, (-i * i / (2.0 * sigma * sigma)).exp())
                }))
            });
            // Where only the cut-off end of the trail is visible, its colour is all that there is to divide.
            let edit = image.edit(&[&format!("motion-blur:sigma={sigma},angle={angle},space=encoded")]);
            let seen = |image: &Pixels| image.map(|_, _, [r, g, b, a]| [r * a, g * a, b * a, a]);
            for engine in &mut *engines {
                seen(&crate::testing::export(engine, &edit)).assert_close(&seen(&expected), 1e-5, &edit.recipe);
            }
        }
    }
}

#[test]
fn motion_blur_mixes_light_by_default() {
    let row = |values: [f64; 3]| {
        Pixels::from_fn(3, 1, |x, _| [0, 0, 0, 1].map(|alpha| values[x as usize].max(alpha.into()) as f32))
    };
    let expected = row([to_encoded(0.345935), to_encoded(0.570348), 0.0]);
    check(&mut engines(), &row([0.0, 1.0, 0.0]), "motion-blur:sigma=1", &expected, 1e-5);
}
