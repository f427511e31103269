//! What a RAW file hands to the development kernels.

use super::*;
use crate::io::dng_fixtures::{BLACK_BY_ROW, Dng};
use crate::io::fixtures::{dng, dng_with};
use crate::io::ifd::{kind, tag};

const BAYER: [u8; 4] = [0, 1, 1, 2];
#[rustfmt::skip]
const X_TRANS: [u8; 36] = [
    1, 1, 0, 1, 1, 2,  1, 1, 2, 1, 1, 0,  2, 0, 1, 0, 2, 1,
    1, 1, 2, 1, 1, 0,  1, 1, 0, 1, 1, 2,  0, 2, 1, 2, 0, 1,
];

#[test]
fn a_plain_dng_comes_back_as_it_was_written() {
    for (period, pattern, channels) in [(2, &BAYER[..], 1), (6, &X_TRANS[..], 1), (0, &[][..], 3), (0, &[][..], 1)] {
        let raster = fixtures::noise(14, 9, channels, Depth::U16);
        let Samples::U16(samples) = &raster.samples else { unreachable!() };
        let source = decode(&dng(14, 9, period, pattern, samples));
        let mosaic = source.mosaic.unwrap();
        assert_eq!((source.raster, source.notes), (raster, Vec::new()));
        assert_eq!((&mosaic.pattern[..], mosaic.period), (pattern, period));
        assert_eq!((mosaic.black, mosaic.white, mosaic.white_balance), ([0.0; 3], [65535.0; 3], [1.0; 3]));
        let identity = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];
        assert!(mosaic.to_srgb.as_flattened().iter().zip(identity).all(|(a, b)| (a - b).abs() < 1e-3), "{mosaic:?}");
    }
}

#[test]
fn the_pattern_follows_the_crop_and_the_orientation() {
    for (n, pattern) in [(2, &BAYER[..]), (6, &X_TRANS[..])] {
        // Each sample holds its own colour. The pattern starts at the active area, at (2, 1).
        let samples: Vec<u16> =
            (0..24 * 20).map(|i| pattern[(i / 24 + n - 1) % n * n + (i % 24 + n - 2) % n].into()).collect();
        for orientation in 1..=8 {
            let source = decode(&dng_with(24, 20, n as u32, pattern, &samples, |main| {
                main.set(tag::ORIENTATION, kind::SHORT, &[orientation]);
                main.set(50829, kind::LONG, &[1, 2, 20, 24]); // ActiveArea
                main.set(50719, kind::LONG, &[3, 2]); // DefaultCropOrigin
                main.set(50720, kind::LONG, &[16, 13]); // DefaultCropSize
            }));
            let (width, pattern) = (source.raster.width as usize, source.mosaic.unwrap().pattern);
            assert_eq!(width, if orientation < 5 { 16 } else { 13 });
            let expected = (0..16 * 13).map(|i| pattern[i / width % n * n + i % width % n].into());
            assert_eq!(
                source.raster.samples,
                Samples::U16(expected.collect()),
                "period {n}, orientation {orientation}"
            );
        }
    }
}

#[test]
fn levels_balance_and_baseline_come_from_the_file() {
    let source = decode(&dng_with(2, 2, 2, &BAYER, &[1100, 1200, 1210, 1300], |main| {
        main.set(50713, kind::SHORT, &[2, 2]); // BlackLevelRepeatDim
        main.set(50714, kind::SHORT, &[100, 200, 210, 300]); // BlackLevel
        main.set(50717, kind::LONG, &[4095]); // WhiteLevel
        main.set(50728, kind::RATIONAL, &[1, 4, 1, 2, 2, 5]); // AsShotNeutral
        main.set(50730, 10, &[-1i64 as u64, 2]); // BaselineExposure
    }));
    let mosaic = source.mosaic.unwrap();
    assert_eq!(source.raster.samples, Samples::U16(vec![1100, 1200, 1200, 1300]));
    assert_eq!((mosaic.black, mosaic.white), ([100.0, 200.0, 300.0], [4095.0; 3]));
    assert_eq!((mosaic.white_balance, mosaic.baseline_ev), ([2.0, 1.0, 1.25], -0.5));
}

#[test]
fn directories_that_would_exhaust_the_decoder_are_refused() {
    let mut endless = dng(2, 2, 2, &BAYER, &[0; 4]);
    let neutral = position(&endless, &50728u16.to_le_bytes());
    endless[neutral + 4..neutral + 8].fill(0xFF);
    // The directory follows the header and eight bytes of samples.
    let looped = dng_with(2, 2, 2, &BAYER, &[0; 4], |main| main.set(tag::SUB_DIRECTORIES, kind::LONG, &[16]));
    for file in [endless, looped] {
        assert!(refusal(&file).contains("its directories are not valid"));
    }
}

#[test]
fn a_pattern_with_x_trans_counts_but_its_colours_in_clumps_is_refused() {
    let mut clumped = X_TRANS;
    clumped.sort_unstable();
    assert!(refusal(&dng(12, 12, 6, &clumped, &[0; 144])).contains("other than Bayer or X-Trans"));
}

#[test]
fn black_deltas_past_the_last_row_are_ignored() {
    let dng = Dng::new(2, 2, &BAYER, vec![0; 4]).with_fractions(BLACK_BY_ROW, &[1.0, 2.0, 9000.0]);
    assert_eq!(dng.open().mosaic.unwrap().white, [65533.0; 3]);
}

#[test]
fn a_tiff_that_names_a_camera_is_not_raw() {
    let file = fixtures::tiff(1, 1, &[8; 3], 2, &[1, 2, 3], |main| main.set_bytes(tag::MAKE, kind::ASCII, b"Canon\0"));
    assert_eq!(decode(&file).mosaic, None);
}
