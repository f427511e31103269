//! A light's colour as photographers name it: the nearest black body, and how far it lies off their curve.

/// For a distance of 1 in CIE 1960 uv, as in Adobe's programs.
const TINT_SCALE: f64 = 3000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Illuminant {
    pub kelvin: f64,
    /// Above 0 the light is greener than a black body, so correcting for it makes a photo more magenta.
    pub tint: f64,
}

impl Illuminant {
    pub const KELVINS: [f64; 2] = [2000.0, 25000.0];
    pub const MOST_TINT: f64 = 200.0;

    /// With Y at 1.
    pub fn xyz(self) -> [f64; 3] {
        let [u, v] = black_body_uv(self.kelvin);
        let [du, dv] = towards_green(self.kelvin).map(|part| part * self.tint / TINT_SCALE);
        let [u, v] = [u + du, v + dv];
        [1.5 * u / v, 1.0, (4.0 - u - 10.0 * v) / (2.0 * v)]
    }

    /// The nearest within [`Self::KELVINS`] and [`Self::MOST_TINT`].
    pub fn nearest_to([x, y, z]: [f64; 3]) -> Self {
        let sum = (x + 15.0 * y + 3.0 * z).max(f64::MIN_POSITIVE);
        let offset_from = |kelvin: f64| {
            let [u, v] = black_body_uv(kelvin);
            [4.0 * x / sum - u, 6.0 * y / sum - v]
        };
        let [mut kelvin, mut too_hot] = Self::KELVINS;
        for _ in 0..32 {
            let middle = kelvin.midpoint(too_hot);
            let [du, dv] = offset_from(middle);
            let [green_u, green_v] = towards_green(middle);
            // On which side of that temperature's line the colour lies.
            if dv * green_u > du * green_v {
                kelvin = middle;
            } else {
                too_hot = middle;
            }
        }
        let [du, dv] = offset_from(kelvin);
        let [green_u, green_v] = towards_green(kelvin);
        Self { kelvin, tint: (TINT_SCALE * (du * green_u + dv * green_v)).clamp(-Self::MOST_TINT, Self::MOST_TINT) }
    }

    /// Whether it is at the end of a range, so that it may stand for a colour that no light has.
    pub fn is_at_limit(self) -> bool {
        self.kelvin < Self::KELVINS[0] + 1.0
            || self.kelvin > Self::KELVINS[1] - 1.0
            || self.tint.abs() >= Self::MOST_TINT
    }

    /// As a control shows it.
    pub fn rounded(self) -> Self {
        // Adding 0 turns -0 into 0.
        Self { kelvin: self.kelvin.round(), tint: (self.tint * 10.0).round() / 10.0 + 0.0 }
    }
}

/// A black body's chromaticity in CIE 1960 uv, by Krystek's approximation.
pub fn black_body_uv(t: f64) -> [f64; 2] {
    let u = (0.860117757 + t * (1.54118254e-4 + t * 1.28641212e-7)) / (1.0 + t * (8.42420235e-4 + t * 7.08145163e-7));
    let v = (0.317398726 + t * (4.22806245e-5 + t * 4.20481691e-8)) / (1.0 + t * (-2.89741816e-5 + t * 1.61456053e-7));
    [u, v]
}

/// The direction in uv that is square to the curve of black bodies.
fn towards_green(kelvin: f64) -> [f64; 2] {
    let [cooler, hotter] = [kelvin - 1.0, kelvin + 1.0].map(black_body_uv);
    let [du, dv] = [hotter[0] - cooler[0], hotter[1] - cooler[1]];
    let length = du.hypot(dv);
    [dv / length, -du / length]
}

/// The temperature of a light source as EXIF numbers them, where it has one.
pub fn kelvin_of_source(code: u16) -> Option<f64> {
    Some(match code {
        3 | 17 => 2850.0,
        16 => 2925.0,
        24 => 3200.0,
        15 => 3525.0,
        2 | 14 => 4150.0,
        23 => 5000.0,
        13 => 5050.0,
        1 | 4 | 9 | 18 | 20 => 5500.0,
        12 => 6400.0,
        10 | 19 | 21 => 6500.0,
        11 | 22 => 7500.0,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::matrix;

    #[test]
    fn the_standard_illuminants_have_their_published_temperatures_and_distances() {
        // A, F2, D50, D65 and D75: x and y, the correlated temperature, and the distance in uv.
        let lights = [
            ([0.44757, 0.40745], 2856.0, 0.0),
            ([0.37208, 0.37529], 4224.0, 0.0018),
            ([0.34567, 0.35850], 5003.0, 0.0032),
            ([0.31271, 0.32902], 6504.0, 0.0032),
            ([0.29902, 0.31485], 7504.0, 0.0031),
        ];
        for (xy, kelvin, distance) in lights {
            let found = Illuminant::nearest_to(matrix::xyz(xy));
            let mireds = 1e6 / found.kelvin - 1e6 / kelvin;
            assert!(mireds.abs() < 1.5 && (found.tint - 3000.0 * distance).abs() < 0.5, "{kelvin}: {found:?}");
        }
    }

    #[test]
    fn every_light_is_found_again_from_its_colour() {
        for kelvin in [2010.0, 3200.0, 6000.0, 24000.0] {
            for tint in [-100.0, 0.0, 30.0] {
                let light = Illuminant { kelvin, tint };
                assert_eq!(Illuminant::nearest_to(light.xyz()).rounded(), light);
            }
        }
    }
}
