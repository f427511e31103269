use super::{check, reflected, weighted_mean};
use crate::filters::tests::images;
use crate::testing::engines;

#[test]
fn bilateral_matches_the_formula() {
    let engines = &mut engines();
    // Sigma, range, the radius as given and the radius in effect.
    let cases = [(3.0, 0.2, 0, 4), (2.0, 0.5, 7, 7), (0.7, 0.02, 0, 1), (32.0, 3.0, 0, 48), (5.0, 0.1, 0, 8)];
    for (image, (sigma, range, given, radius)) in images().iter().zip(cases) {
        let square = || (-radius..=radius).flat_map(|j| (-radius..=radius).map(move |i| (i, j, i * i + j * j)));
        let expected = image.map(|x, y, centre| {
            let disc = square().filter(|&(_, _, squared)| squared <= radius * radius).map(|(i, j, squared)| {
                let pixel = reflected(image, x + i, y + j);
                let difference: f64 = (0..3).map(|c| f64::from(pixel[c] - centre[c]).abs()).sum();
                (pixel, (-0.5 * (f64::from(squared) / (sigma * sigma) + (difference / range).powi(2))).exp())
            });
            let [r, g, b, cover] = weighted_mean(disc);
            if cover > 0.0 { [r, g, b, centre[3]] } else { centre }
        });
        check(engines, image, &format!("bilateral:sigma={sigma},range={range},radius={given}"), &expected, 1e-5);
    }
}
