//! CIEDE2000, in the form of Sharma, Wu and Dalal (2005).

use super::{Pixels, to_linear};

fn lab([r, g, b, _]: [f32; 4]) -> [f64; 3] {
    let [r, g, b] = [r, g, b].map(|value| to_linear(value.clamp(0.0, 1.0).into()));
    let x = (0.4124 * r + 0.3576 * g + 0.1805 * b) / 0.9505;
    let y = 0.2126 * r + 0.7152 * g + 0.0722 * b;
    let z = (0.0193 * r + 0.1192 * g + 0.9505 * b) / 1.089;
    let [x, y, z] = [x, y, z].map(|t| if t > 216.0 / 24389.0 { t.cbrt() } else { t * 841.0 / 108.0 + 4.0 / 29.0 });
    [116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z)]
}

fn ciede2000([l1, a1, b1]: [f64; 3], [l2, a2, b2]: [f64; 3]) -> f64 {
    let vividness = |chroma: f64| (chroma.powi(7) / (chroma.powi(7) + 25f64.powi(7))).sqrt();
    let stretch = 1.5 - 0.5 * vividness((a1.hypot(b1) + a2.hypot(b2)) / 2.0);
    let polar = |a: f64, b: f64| ((stretch * a).hypot(b), b.atan2(stretch * a).to_degrees());
    let (c1, h1) = polar(a1, b1);
    let (c2, h2) = polar(a2, b2);
    let turn = (h2 - h1 + 180.0).rem_euclid(360.0) - 180.0;

    let hue = (h1 + turn / 2.0).rem_euclid(360.0);
    let chroma = (c1 + c2) / 2.0;
    let from_grey = ((l1 + l2) / 2.0 - 50.0).powi(2);
    let cos = |degrees: f64| degrees.to_radians().cos();
    let hue_weight = 1.0 - 0.17 * cos(hue - 30.0) + 0.24 * cos(2.0 * hue) + 0.32 * cos(3.0 * hue + 6.0)
        - 0.2 * cos(4.0 * hue - 63.0);
    let blue_rotation = -2.0 * vividness(chroma) * (60.0 * (-((hue - 275.0) / 25.0).powi(2)).exp()).to_radians().sin();

    let dl = (l2 - l1) / (1.0 + 0.015 * from_grey / (20.0 + from_grey).sqrt());
    let dc = (c2 - c1) / (1.0 + 0.045 * chroma);
    let dh = 2.0 * (c1 * c2).sqrt() * (turn / 2.0).to_radians().sin() / (1.0 + 0.015 * chroma * hue_weight);
    (dl * dl + dc * dc + dh * dh + blue_rotation * dc * dh).sqrt()
}

/// Between two sRGB pictures of one size.
pub fn mean_difference(a: &Pixels, b: &Pixels) -> f64 {
    assert_eq!(a.values.len(), b.values.len());
    let sum: f64 = a.values.iter().zip(&b.values).map(|(&a, &b)| ciede2000(lab(a), lab(b))).sum();
    sum / a.values.len() as f64
}

#[test]
fn it_gives_the_papers_figures() {
    for (first, second, expected) in [
        ([50.0, 2.6772, -79.7751], [50.0, 0.0, -82.7485], 2.0425),
        ([50.0, 2.5, 0.0], [73.0, 25.0, -18.0], 27.1492),
        ([60.2574, -34.0099, 36.2677], [60.4626, -34.1751, 39.4387], 1.2644),
    ] {
        assert!((ciede2000(first, second) - expected).abs() < 1e-4, "{first:?}");
    }
}
