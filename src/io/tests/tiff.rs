//! The layouts, compressions and colour encodings of TIFF.

use super::*;
use crate::io::fixtures::{self, ramps};
use crate::io::ifd::{Directory, Reader, Writer, kind, tag};

/// The samples of a TIFF of two pixels.
fn read_pair(bits: &[u64], photometric: u64, data: &[u8], tags: &[(u16, &[u64])]) -> Samples {
    let add_tags = |main: &mut Directory| {
        for (tag, values) in tags {
            main.set(*tag, kind::SHORT, values);
        }
    };
    decode(&fixtures::tiff(2, 1, bits, photometric, data, add_tags)).raster.samples
}

fn bytes(values: &[u8]) -> Samples {
    Samples::U8(values.to_vec())
}

#[test]
fn samples_are_read_for_what_they_mean() {
    let extra = |meaning: &'static [u64]| [(tag::EXTRA_SAMPLES, meaning)];
    assert_eq!(read_pair(&[1], 0, &[0b1000_0000], &[]), bytes(&[0, 255]), "white is zero");
    assert_eq!(read_pair(&[4], 1, &[0x3F], &[]), bytes(&[51, 255]));
    assert_eq!(read_pair(&[12], 1, &[0x33, 0x3F, 0xFF], &[]), Samples::U16(vec![0x3333, 0xFFFF]));
    assert_eq!(read_pair(&[8, 8], 0, &[10, 20, 30, 40], &extra(&[2])), bytes(&[245, 20, 225, 40]));
    assert_eq!(read_pair(&[8, 8], 1, &[10, 51, 0, 0], &extra(&[1])), bytes(&[50, 51, 0, 0]), "premultiplied");
    assert_eq!(read_pair(&[8; 4], 2, &[1, 2, 3, 9, 4, 5, 6, 9], &extra(&[0])), bytes(&[1, 2, 3, 4, 5, 6]), "not alpha");
    assert_eq!(read_pair(&[8; 4], 5, &[255, 0, 0, 0, 0, 0, 0, 51], &[]), bytes(&[0, 255, 255, 204, 204, 204]), "CMYK");
    let palette: &[u64] = &[0x1111, 0x2222, 0x3333, 0x4444, 0x5555, 0x6666];
    assert_eq!(read_pair(&[1], 3, &[0b1000_0000], &[(320, palette)]), bytes(&[0x22, 0x44, 0x66, 0x11, 0x33, 0x55]));
    let float: [(u16, &[u64]); 1] = [(tag::SAMPLE_FORMAT, &[3])];
    assert_eq!(read_pair(&[16], 1, &[0x00, 0x3C, 0x00, 0xC0], &float), Samples::F32(vec![1.0, -2.0]), "half floats");
    let odd = [f32::NAN, f32::INFINITY].map(f32::to_le_bytes);
    assert_eq!(read_pair(&[32], 1, odd.as_flattened(), &float), Samples::F32(vec![0.0, 65504.0]));
}

#[test]
fn alpha_is_found_among_other_extra_channels() {
    let data = [1, 2, 3, 99, 40, 98, 4, 5, 6, 97, 50, 96];
    assert_eq!(read_pair(&[8; 6], 2, &data, &[(tag::EXTRA_SAMPLES, &[0, 2, 0])]), bytes(&[1, 2, 3, 40, 4, 5, 6, 50]));
    let premultiplied = read_pair(&[8; 3], 1, &[10, 99, 51, 0, 99, 0], &[(tag::EXTRA_SAMPLES, &[0, 1])]);
    assert_eq!(premultiplied, bytes(&[50, 51, 0, 0]));
}

#[test]
fn files_from_libtiff_and_tifffile_show_the_picture_they_were_made_from() {
    for (name, file, channels, tolerance) in [
        ("Zstandard", fixture!("zstd.tif"), 3, 0.3),
        ("LZMA", fixture!("lzma.tif"), 3, 0.01),
        ("WebP", fixture!("webp.tif"), 4, 0.3),
        ("float predictor", fixture!("float_predictor.tif"), 3, 0.001),
        ("FillOrder 2", fixture!("fill_order.tif"), 3, 0.3),
        ("12 bits", fixture!("twelve_bit.tif"), 3, 0.3),
        ("JPEG in YCbCr", fixture!("jpeg_ycbcr.tif"), 3, 2.0),
        ("JPEG in RGB tiles", fixture!("jpeg_rgb.tif"), 3, 2.0),
        ("thumbnail first", fixture!("thumbnail_first.tif"), 3, 0.3),
    ] {
        let source = decode(file);
        let error = distance(&source.raster, &ramps(40, 24, channels, Depth::F32));
        assert!(error < tolerance && source.notes.is_empty(), "{name}: {error}, {:?}", source.notes);
    }
}

#[test]
fn every_fax_coding_gives_the_same_bits() {
    let expected = (0..24).flat_map(|y| (0..40).map(move |x| if (x / 3 + y / 2) % 3 == 0 { 255 } else { 0 }));
    let expected = Samples::U8(expected.collect());
    for file in [fixture!("huffman.tif"), fixture!("group3.tif"), fixture!("group3_2d.tif"), fixture!("group4.tif")] {
        assert_eq!(decode(file).raster.samples, expected);
    }
}

#[test]
fn ycbcr_follows_its_stated_range_and_coefficients() {
    // Red, and white, in the studio range of ITU-R BT.709.
    let file = fixtures::tiff(2, 1, &[8; 3], 6, &[63, 102, 240, 235, 128, 128], |main| {
        main.set(530, kind::SHORT, &[1, 1]);
        main.set(529, kind::RATIONAL, &[2126, 10_000, 7152, 10_000, 722, 10_000]);
        main.set(532, kind::RATIONAL, &[16, 1, 235, 1, 128, 1, 240, 1, 128, 1, 240, 1]);
    });
    let expected = Raster { width: 2, height: 1, channels: 3, samples: bytes(&[255, 0, 0, 255, 255, 255]) };
    assert!(distance(&decode(&file).raster, &expected) < 0.5);
}

#[test]
fn subsampled_ycbcr_shares_its_chroma_within_each_block() {
    // Three pixels by one, in two blocks of 2 x 2 that overhang. The second is JPEG's pure blue.
    let blocks = [10, 20, 0, 0, 128, 128, 29, 0, 0, 0, 255, 107];
    let file = fixtures::tiff(3, 1, &[8; 3], 6, &blocks, |main| main.set(530, kind::SHORT, &[2, 2]));
    assert_eq!(decode(&file).raster.samples, bytes(&[10, 10, 10, 20, 20, 20, 0, 0, 254]));
}

#[test]
fn a_jpeg_strip_may_be_wider_than_16384() {
    let raster = ramps(17_000, 8, 3, Depth::U8);
    let jpeg = encode(&raster, &encoding(Format::Jpeg, Depth::U8));
    let file = fixtures::tiff(17_000, 8, &[8; 3], 6, &jpeg, |main| main.set(tag::COMPRESSION, kind::SHORT, &[7]));
    assert!(distance(&decode(&file).raster, &raster) < 1.5);
}

#[test]
fn lab_gives_the_colour_that_it_names() {
    // sRGB's red is 54.29, 80.80, 69.89 under D50, and its blue 29.57, 68.29, -112.03 (CSS Color 4).
    let lab = [[54.29, 80.80, 69.89], [29.57, 68.29, -112.03]];
    let signed =
        lab.map(|[l, a, b]: [f64; 3]| [(l * 655.35) as u16, (a * 256.0) as i16 as u16, (b * 256.0) as i16 as u16]);
    let unsigned = lab.map(|[l, a, b]| [l * 2.55, a + 128.0, b + 128.0].map(|value| value.round() as u8));
    for (file, tolerance) in [
        (fixtures::tiff(2, 1, &[16; 3], 8, bytemuck::cast_slice(&signed), |_| {}), 1e-3),
        (fixtures::tiff(2, 1, &[8; 3], 9, unsigned.as_flattened(), |_| {}), 1e-2),
    ] {
        let source = decode(&file);
        assert_near(light_at(&source, 0), [1.0, 0.0, 0.0], tolerance);
        assert_near(light_at(&source, 1), [0.0, 0.0, 1.0], tolerance);
    }
}

#[test]
fn bigtiff_is_read() {
    let mut main = Reader::new(&fixtures::tiff(2, 1, &[8], 1, &[0, 0], |_| {})).unwrap().first().unwrap();
    let mut writer = Writer::new(true);
    main.set(tag::STRIP_OFFSETS, writer.offset_kind(), &[writer.append(&[7, 9])]);
    let file = writer.finish(&main);
    assert_eq!((file[2], decode(&file).raster.samples), (43, bytes(&[7, 9])));
}
