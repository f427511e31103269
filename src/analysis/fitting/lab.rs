//! CIELAB, and how different two colours look.

use super::Residual;
use crate::io::srgb_decode;

#[derive(Clone, Copy, Debug)]
pub struct Lab {
    pub lightness: f64,
    pub a: f64,
    pub b: f64,
}

impl Lab {
    /// From encoded sRGB, clipped as a file would clip it.
    pub fn of([r, g, b, _]: [f32; 4]) -> Self {
        let [r, g, b] = [r, g, b].map(|value| srgb_decode(value.clamp(0.0, 1.0).into()));
        let x = (0.4124 * r + 0.3576 * g + 0.1805 * b) / 0.9505;
        let y = 0.2126 * r + 0.7152 * g + 0.0722 * b;
        let z = (0.0193 * r + 0.1192 * g + 0.9505 * b) / 1.089;
        let [x, y, z] = [x, y, z].map(|t| if t > 216.0 / 24389.0 { t.cbrt() } else { t * 841.0 / 108.0 + 4.0 / 29.0 });
        Self { lightness: 116.0 * y - 16.0, a: 500.0 * (x - y), b: 200.0 * (y - z) }
    }

    pub fn chroma(self) -> f64 {
        self.a.hypot(self.b)
    }

    /// The error in lightness, chroma and hue. Near `wanted`, its length is about the CIEDE2000, but it is smooth.
    pub fn residual(self, wanted: Self) -> Residual {
        let chroma = wanted.chroma();
        let [cos, sin] = if chroma > 1e-6 { [wanted.a / chroma, wanted.b / chroma] } else { [1.0, 0.0] };
        let [da, db] = [(self.a - wanted.a) * a_stretch(chroma), self.b - wanted.b];
        [
            (self.lightness - wanted.lightness) / lightness_tolerance(wanted.lightness),
            (da * cos + db * sin) / (1.0 + 0.045 * chroma),
            (db * cos - da * sin) / (1.0 + 0.015 * chroma),
        ]
    }

    /// CIEDE2000, in the form of Sharma, Wu and Dalal (2005).
    pub fn difference(self, other: Self) -> f64 {
        let stretch = a_stretch(self.chroma().midpoint(other.chroma()));
        let polar = |Self { a, b, .. }| [(stretch * a).hypot(b), b.atan2(stretch * a).to_degrees()];
        let [c1, h1] = polar(self);
        let [c2, h2] = polar(other);
        let turn = (h2 - h1 + 180.0).rem_euclid(360.0) - 180.0;

        let hue = (h1 + turn / 2.0).rem_euclid(360.0);
        let chroma = c1.midpoint(c2);
        let cos = |degrees: f64| degrees.to_radians().cos();
        let hue_weight = 1.0 - 0.17 * cos(hue - 30.0) + 0.24 * cos(2.0 * hue) + 0.32 * cos(3.0 * hue + 6.0)
            - 0.2 * cos(4.0 * hue - 63.0);
        let blueness = (-((hue - 275.0) / 25.0).powi(2)).exp();
        let blue_rotation = -2.0 * vividness(chroma) * (60.0 * blueness).to_radians().sin();

        let dl = (other.lightness - self.lightness) / lightness_tolerance(self.lightness.midpoint(other.lightness));
        let dc = (c2 - c1) / (1.0 + 0.045 * chroma);
        let dh = 2.0 * (c1 * c2).sqrt() * (turn / 2.0).to_radians().sin() / (1.0 + 0.015 * chroma * hue_weight);
        (dl * dl + dc * dc + dh * dh + blue_rotation * dc * dh).sqrt()
    }
}

fn vividness(chroma: f64) -> f64 {
    (chroma.powi(7) / (chroma.powi(7) + 25f64.powi(7))).sqrt()
}

fn a_stretch(chroma: f64) -> f64 {
    1.5 - 0.5 * vividness(chroma)
}

fn lightness_tolerance(lightness: f64) -> f64 {
    let from_grey = (lightness - 50.0).powi(2);
    1.0 + 0.015 * from_grey / (20.0 + from_grey).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_difference_gives_the_papers_figures() {
        let lab = |[lightness, a, b]: [f64; 3]| Lab { lightness, a, b };
        for (first, second, expected) in [
            ([50.0, 2.6772, -79.7751], [50.0, 0.0, -82.7485], 2.0425),
            ([50.0, 2.5, 0.0], [73.0, 25.0, -18.0], 27.1492),
            ([60.2574, -34.0099, 36.2677], [60.4626, -34.1751, 39.4387], 1.2644),
        ] {
            assert!((lab(first).difference(lab(second)) - expected).abs() < 1e-4, "{first:?}");
        }
    }
}
