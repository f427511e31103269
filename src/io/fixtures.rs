//! Files and pixels for tests.

use super::ifd::{Directory, Writer, kind, tag};
use super::{Depth, Raster, Samples};

const SIGNED_RATIONAL: u16 = 10;

/// From XYZ to linear sRGB, as IEC 61966-2-1 gives it, in ten-thousandths.
const XYZ_TO_SRGB: [i32; 9] = [32406, -15372, -4986, -9689, 18758, 415, 557, -2040, 10570];

/// An uncompressed DNG with black at 0, white at 65535, a neutral white balance, and a camera that sees linear sRGB.
///
/// With `period` 0 there is no pattern, and `samples` is RGB or grey.
pub fn dng(width: u32, height: u32, period: u32, pattern: &[u8], samples: &[u16]) -> Vec<u8> {
    dng_with(width, height, period, pattern, samples, |_| {})
}

pub(super) fn dng_with(
    width: u32,
    height: u32,
    period: u32,
    pattern: &[u8],
    samples: &[u16],
    edit: impl FnOnce(&mut Directory),
) -> Vec<u8> {
    let channels = samples.len() / (width * height) as usize;
    let data: Vec<u8> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    tiff(width, height, &vec![16; channels], if period == 0 { 34892 } else { 32803 }, &data, |main| {
        main.set(tag::SUBFILE_TYPE, kind::LONG, &[0]);
        if period > 0 {
            main.set(33421, kind::SHORT, &[period.into(); 2]); // CFARepeatPatternDim
            main.set_bytes(33422, kind::BYTE, pattern); // CFAPattern
        }
        main.set(50706, kind::BYTE, &[1, 4, 0, 0]); // DNGVersion
        main.set_bytes(50708, kind::ASCII, b"Test camera\0"); // UniqueCameraModel
        main.set(50717, kind::LONG, &vec![65535; channels]); // WhiteLevel
        main.set(50721, SIGNED_RATIONAL, XYZ_TO_SRGB.map(|n| [n as u64, 10_000]).as_flattened()); // ColorMatrix1
        main.set(50728, kind::RATIONAL, &[1; 6]); // AsShotNeutral
        main.set(50778, kind::SHORT, &[21]); // CalibrationIlluminant1: D65
        edit(main);
    })
}

/// An uncompressed TIFF in one strip. `bits` has an entry for each channel.
pub(super) fn tiff(
    width: u32,
    height: u32,
    bits: &[u64],
    photometric: u64,
    data: &[u8],
    edit: impl FnOnce(&mut Directory),
) -> Vec<u8> {
    let mut writer = Writer::new(false);
    let mut main = Directory::default();
    main.set(tag::WIDTH, kind::LONG, &[width.into()]);
    main.set(tag::HEIGHT, kind::LONG, &[height.into()]);
    main.set(tag::BITS_PER_SAMPLE, kind::SHORT, bits);
    main.set(tag::COMPRESSION, kind::SHORT, &[1]);
    main.set(tag::PHOTOMETRIC, kind::SHORT, &[photometric]);
    main.set(tag::STRIP_OFFSETS, kind::LONG, &[writer.append(data)]);
    main.set(tag::SAMPLES_PER_PIXEL, kind::SHORT, &[bits.len() as u64]);
    main.set(tag::ROWS_PER_STRIP, kind::LONG, &[height.into()]);
    main.set(tag::STRIP_BYTE_COUNTS, kind::LONG, &[data.len() as u64]);
    edit(&mut main);
    writer.finish(&main)
}

/// Random samples, which only a lossless format brings back. Floats run from -1 to 3, and their alpha from 0 to 1.
pub(super) fn noise(width: u32, height: u32, channels: u8, depth: Depth) -> Raster {
    let mut random = fastrand::Rng::with_seed(7);
    let mut raster = Raster::zeroed(width, height, channels, depth);
    match &mut raster.samples {
        Samples::F32(values) => {
            for (i, value) in values.iter_mut().enumerate() {
                *value = if i % usize::from(channels) == 3 { random.f32() } else { 4.0 * random.f32() - 1.0 };
            }
        }
        samples => random.fill(samples.bytes_mut()),
    }
    raster
}

/// The value of [`ramps`] at a pixel: red rises to the right, green downwards, and blue and alpha fall.
pub(super) fn ramp_at(x: u32, y: u32, width: u32, height: u32) -> [f32; 4] {
    let across = x as f32 / width as f32;
    let down = y as f32 / height as f32;
    [0.1 + 0.8 * across, 0.2 + 0.6 * down, 0.7 - 0.5 * across, 1.0 - 0.7 * down]
}

/// Smooth samples, which a lossy format brings back closely.
pub(super) fn ramps(width: u32, height: u32, channels: u8, depth: Depth) -> Raster {
    use super::raster::{Sample, each_depth};
    let mut raster = Raster::zeroed(width, height, channels, depth);
    each_depth!(&mut raster.samples, values => for (i, pixel) in (0..).zip(values.chunks_exact_mut(channels.into())) {
        for (value, level) in pixel.iter_mut().zip(ramp_at(i % width, i / width, width, height)) {
            *value = Sample::from_unit(level);
        }
    });
    raster
}

/// The ICC profile of a press that prints L* from 20 to 100, and a* and b* from -16 to 16. Cyan sets the first, and
/// magenta and yellow the others. Its perceptual tables squeeze all colours into those ranges.
pub fn dull_press() -> Vec<u8> {
    use moxcms::{ColorProfile, DataColorSpace, LutDataType, LutStore, LutType, LutWarehouse, Matrix3d, ProfileClass};
    // Version 2 stores an L* of 100 as 0xFF00, and an a* of 0 as 0x8000.
    const RANGES: [[u16; 2]; 3] = [[0x3300, 0xFF00], [0x7000, 0x9000], [0x7000, 0x9000]];
    let table = |inputs: u8, outputs: u8, input_table: Vec<u16>, corners: Vec<u16>| {
        Some(LutWarehouse::Lut(LutDataType {
            num_input_channels: inputs,
            num_output_channels: outputs,
            num_clut_grid_points: 2,
            matrix: Matrix3d::IDENTITY,
            num_input_table_entries: (input_table.len() / usize::from(inputs)) as u16,
            num_output_table_entries: 2,
            input_table: LutStore::Store16(input_table),
            clut_table: LutStore::Store16(corners),
            output_table: LutStore::Store16([0, u16::MAX].repeat(outputs.into())),
            lut_type: LutType::Lut16,
        }))
    };
    let colors = (0..16).flat_map(|corner| [0, 1, 2].map(|axis| RANGES[axis][corner >> (3 - axis) & 1]));
    let inks: Vec<u16> =
        (0..8).flat_map(|corner| [corner >> 2, corner >> 1 & 1, corner & 1, 0].map(|ink| ink * u16::MAX)).collect();
    let clipping = RANGES.map(|range| range.map(f32::from)).into_iter().flat_map(|[low, high]| {
        (0..=255u16).map(move |entry| (65535.0 * (f32::from(entry * 257) - low) / (high - low)) as u16)
    });

    let mut profile = ColorProfile::default();
    profile.profile_class = ProfileClass::OutputDevice;
    profile.color_space = DataColorSpace::Cmyk;
    profile.pcs = DataColorSpace::Lab;
    profile.media_white_point = Some(moxcms::Xyzd { x: 0.9 * 0.9642, y: 0.9, z: 0.9 * 0.8249 });
    profile.lut_a_to_b_colorimetric = table(4, 3, [0, u16::MAX].repeat(4), colors.collect());
    profile.lut_b_to_a_colorimetric = table(3, 4, clipping.collect(), inks.clone());
    profile.lut_b_to_a_perceptual = table(3, 4, [0, u16::MAX].repeat(3), inks);
    let mut icc = profile.encode().unwrap();
    icc[8..10].copy_from_slice(&[2, 0x10]);
    icc
}
