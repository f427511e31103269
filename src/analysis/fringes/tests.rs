use super::*;
use crate::io::{Mosaic, Raster, Samples};

const WIDTH: usize = 660;
const HEIGHT: usize = 444;
const BAYER: &str = "0112";
const X_TRANS: &str = "110112112110201021112110110112021201";

/// Soft blobs of two colours, in linear light, at any place.
fn scene(x: f64, y: f64, color: usize) -> f64 {
    let waves = (0.21 * x + 0.05 * y).sin() + (0.17 * y - 0.08 * x).sin() + 0.5 * (0.093 * (x + y)).sin();
    let bright = [0.6, 0.7, 0.4][color] + 0.1 * (0.01 * x + color as f64).sin();
    0.04 + bright * (0.5 + 0.5 * (2.0 * waves).tanh())
}

/// The scene through a lens with these fringes, on a sensor with this pattern, or with none as a developed photo.
fn photo(fringes: [Fringe; 2], pattern: &str, noise: f64) -> Source {
    let pattern: Vec<u8> = pattern.bytes().map(|digit| digit - b'0').collect();
    let period = pattern.len().isqrt();
    let mut random = fastrand::Rng::with_seed(1);
    let mut samples = Vec::new();
    for (x, y) in (0..HEIGHT).flat_map(|y| (0..WIDTH).map(move |x| (x, y))) {
        let [u, v] = [x as f64 - 329.5, y as f64 - 221.5];
        let squared = (u * u + v * v) / (329.5f64.powi(2) + 221.5f64.powi(2));
        for color in
            (0..3).filter(|&color| period == 0 || color == usize::from(pattern[y % period * period + x % period]))
        {
            let fringe = [fringes[0], Fringe::default(), fringes[1]][color];
            let larger = 1.0 + fringe.scale + fringe.corners * squared;
            let light = (scene(u / larger, v / larger, color) + noise * (random.f64() - 0.5)).max(0.0);
            samples.push((65535.0 * if period == 0 { crate::testing::to_encoded(light) } else { light }) as u16);
        }
    }
    let channels = if period == 0 { 3 } else { 1 };
    let raster = Raster { width: WIDTH as u32, height: HEIGHT as u32, channels, samples: Samples::U16(samples) };
    let mosaic = Mosaic { pattern, period: period as u32, black: [0.0; 3], white: [65535.0; 3], ..Mosaic::default() };
    Source { mosaic: (period > 0).then_some(mosaic), ..Source::from_raster(raster) }
}

#[test]
fn fringes_are_measured_to_a_tenth_of_a_pixel_on_any_sensor() {
    let fringes = [Fringe { scale: 0.006, corners: -0.002 }, Fringe { scale: -0.002, corners: 0.0 }];
    for pattern in [BAYER, X_TRANS, ""] {
        for (found, made) in measure_fringes(&photo(fringes, pattern, 0.03)).into_iter().zip(fringes) {
            for r in [0.3, 0.6, 0.9] {
                let error = 397.0 * r * (found.scale - made.scale + (found.corners - made.corners) * r * r);
                assert!(error.abs() < 0.1, "{pattern}: {found:?} is {error} pixels off at {r}");
            }
        }
    }
}

#[test]
fn nothing_is_found_where_there_are_no_fringes_or_no_edges() {
    let none = [Fringe::default(); 2];
    assert_eq!(measure_fringes(&photo(none, BAYER, 0.05)), none);
    let mut random = fastrand::Rng::with_seed(2);
    for spread in [1, 200] {
        let samples = Samples::U8((0..300 * 200 * 3).map(|_| 30 + random.u8(..spread)).collect());
        assert_eq!(
            measure_fringes(&Source::from_raster(Raster { width: 300, height: 200, channels: 3, samples })),
            none
        );
    }
}
