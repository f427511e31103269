//! Colour profiles and tags, against published numbers.

use super::*;
use crate::io::color::{Tag, interpret};
use crate::io::fixtures::{self, ramps};
use crate::io::ifd::{kind, tag};

fn space_of(channels: u8, tag: Tag) -> (ColorSpace, Vec<String>) {
    let mut notes = Vec::new();
    (interpret(ramps(1, 1, channels, Depth::U8), tag, &mut notes).1, notes)
}

#[test]
fn each_output_space_is_embedded_in_each_format() {
    // Pure green in linear sRGB, after CSS Color 4, and the light of a stored half.
    for (space, green, half) in [
        (OutputSpace::Srgb, [0.0, 1.0, 0.0], 0.2140),
        (OutputSpace::DisplayP3, [-0.2249, 1.0421, -0.0786], 0.2140),
        (OutputSpace::AdobeRgb, [-0.3984, 1.0, -0.0429], 0.2178),
        (OutputSpace::ProPhoto, [-0.7276, 1.2317, -0.1533], 0.2872),
    ] {
        for format in Format::ALL {
            for &depth in format.depths() {
                let (raster, encoding) = (ramps(8, 8, 3, depth), FileOptions { space, ..encoding(format, depth) });
                let promised = encoding.color_space(&Source::from_raster(raster.clone()));
                let linear = format == Format::Exr || (depth == Depth::F32 && half != 0.2140);
                for space in [promised, decode(&encode(&raster, &encoding)).space] {
                    assert_near(to_linear(&space, [0.0, 1.0, 0.0]), green, 5e-4);
                    assert_near(to_linear(&space, [0.5; 3]), [if linear { 0.5 } else { half }; 3], 1e-4);
                    assert_near(to_linear(&space, [1.0; 3]), [1.0; 3], 1e-6);
                }
            }
        }
    }
}

#[test]
fn a_written_profile_is_aligned_as_the_standard_asks() {
    let profile = ColorSpace::adobe_rgb().icc().unwrap();
    let words: Vec<usize> = profile.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word) as usize).collect();
    assert_eq!((words[0], profile.len() % 4), (profile.len(), 0));
    assert!(words[33..].chunks(3).take(words[32]).all(|entry| entry[1] % 4 == 0));
}

#[test]
fn a_profile_that_is_srgb_but_for_rounding_needs_no_conversion() {
    let mut profile = moxcms::ColorProfile::new_srgb();
    let points =
        (0..64).map(|i| (to_linear(&ColorSpace::srgb(), [f64::from(i) / 63.0; 3])[0] * 65535.0).round() as u16);
    profile.red_trc = Some(moxcms::ToneReprCurve::Lut(points.collect()));
    profile.red_colorant.x += 2e-4;
    assert!(space_of(3, Tag::Icc(profile.encode().unwrap())).0.is_srgb());

    profile.red_trc = Some(moxcms::curve_from_gamma(2.2));
    assert!(matches!(space_of(3, Tag::Icc(profile.encode().unwrap())).0.curve, Curve::Table(_)));
}

#[test]
fn the_source_space_embeds_the_source_s_own_profile() {
    let icc = moxcms::ColorProfile::new_bt2020().encode().unwrap();
    let source =
        decode(&fixtures::tiff(1, 1, &[8; 3], 2, &[1, 2, 3], |main| main.set_bytes(tag::ICC, kind::UNDEFINED, &icc)));
    let encoding = FileOptions { space: OutputSpace::Source, ..encoding(Format::Jpeg, Depth::U8) };
    assert!(contains(&encode_from(&source, &source.raster, &encoding), &icc));
}

#[test]
fn a_grey_profile_gives_its_curve_and_exports_as_srgb() {
    let (space, notes) = space_of(1, Tag::Icc(moxcms::ColorProfile::new_gray_with_gamma(1.5).encode().unwrap()));
    assert_near(to_linear(&space, [0.25; 3]), [0.125; 3], 1e-4);
    assert!(notes.is_empty() && space.for_export().is_srgb());
}

#[test]
fn hdr_puts_diffuse_white_at_one() {
    // ITU-R BT.2408: 203 nits is 58% in PQ and 75% in HLG.
    for (transfer, white, peak) in [(16, 0.5807, 10_000.0), (18, 0.75, 1000.0)] {
        let space = space_of(3, Tag::Cicp { primaries: 9, transfer }).0;
        assert_near(to_linear(&space, [white; 3]), [1.0; 3], 2e-3);
        assert_near(to_linear(&space, [1.0; 3]), [peak / 203.0; 3], 1e-3);
        assert_eq!(space.for_export().curve, Curve::Srgb);
    }
}

#[test]
fn floats_beyond_a_profile_s_curve_survive() {
    let raster = Raster { width: 1, height: 1, channels: 3, samples: Samples::F32(vec![2.0, -0.5, 0.5]) };
    let (raster, space) = interpret(raster, Tag::Space(ColorSpace::prophoto()), &mut Vec::new());
    assert_eq!(space.curve, Curve::Linear);
    assert_near(std::array::from_fn(|c| units(&raster)[c].into()), [3.4822, -0.2872, 0.2872], 1e-3);
}

#[test]
fn an_unusable_tag_falls_back_to_srgb_with_a_note() {
    let grey = moxcms::ColorProfile::new_gray_with_gamma(1.5).encode().unwrap();
    for tag in [Tag::Icc(b"not a profile".to_vec()), Tag::Icc(grey), Tag::Cicp { primaries: 200, transfer: 13 }] {
        let (space, notes) = space_of(3, tag);
        assert!(space.is_srgb() && notes[0].ends_with("so sRGB is assumed."), "{notes:?}");
    }
}

/// A PNG of one row of RGB, with chunks before its pixels.
fn png_with(chunks: &[(&[u8; 4], &[u8])], samples: &[u8]) -> Source {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, samples.len() as u32 / 3, 1);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header().unwrap();
    for &(name, data) in chunks {
        writer.write_chunk(png::chunk::ChunkType(*name), data).unwrap();
    }
    writer.write_image_data(samples).unwrap();
    writer.finish().unwrap();
    decode(&file)
}

#[test]
fn a_png_s_gamma_and_chromaticities_count_unless_it_says_srgb() {
    let [gamma_1, gamma_1_8, gamma_2_2] = [100_000u32, 55_556, 45_455].map(u32::to_be_bytes);
    assert_near(light_at(&png_with(&[(b"gAMA", &gamma_1)], &[51; 3]), 0), [0.2; 3], 1e-4);
    assert_near(light_at(&png_with(&[(b"gAMA", &gamma_1_8)], &[51; 3]), 0), [0.2f64.powf(1.8); 3], 1e-4);
    assert!(png_with(&[(b"gAMA", &gamma_2_2)], &[51; 3]).space.is_srgb());
    assert!(png_with(&[(b"sRGB", &[0]), (b"gAMA", &gamma_1)], &[51; 3]).space.is_srgb());

    let adobe_rgb = [31_270u32, 32_900, 64_000, 33_000, 21_000, 71_000, 15_000, 6_000].map(u32::to_be_bytes);
    let green = png_with(&[(b"gAMA", &gamma_2_2), (b"cHRM", adobe_rgb.as_flattened())], &[0, 255, 0]);
    assert_near(light_at(&green, 0), [-0.3984, 1.0, -0.0429], 5e-4);

    let nonsense = png_with(&[(b"cHRM", &[0; 32])], &[0, 255, 0]);
    assert!(nonsense.space.is_srgb() && nonsense.notes.len() == 1);
}

#[test]
fn a_png_in_video_s_range_is_expanded() {
    let source = png_with(&[(b"cICP", &[1, 13, 0, 0])], &[16, 89, 235]);
    assert_eq!(source.raster.samples, Samples::U8(vec![0, 85, 255]));
}

#[test]
fn a_lossy_jpeg_xl_keeps_colours_outside_srgb() {
    // What djxl decodes the first two to, and what the third was made from.
    for (file, expected) in [
        (fixture!("green_p3.jxl"), [19.0, 200.0, 31.0]),
        (fixture!("green_pq.jxl"), [29.0, 200.0, 12.0]),
        (fixture!("green_icc.jxl"), [20.0, 200.0, 30.0]),
    ] {
        let source = decode(file);
        let stored = units(&source.raster);
        assert_near([0, 1, 2].map(|color| f64::from(stored[color]) * 255.0), expected, 1.5);
        assert!(light_at(&source, 0)[0] < -0.05);
    }
}

#[test]
fn the_darkest_ink_of_a_press_becomes_black() {
    use moxcms::{ColorProfile, DataColorSpace, LutDataType, LutStore, LutType, LutWarehouse, Matrix3d, ProfileClass};
    // A neutral press, on which black ink alone takes L* from 100 to 20. Version 2 stores 100 as 0xFF00.
    let corners = (0..16).flat_map(|corner| [if corner % 2 == 0 { 0xFF00 } else { 0x3300 }, 0x8000, 0x8000]);
    let straight = |channels| LutStore::Store16([0, u16::MAX].repeat(channels));
    let mut profile = ColorProfile::default();
    profile.profile_class = ProfileClass::OutputDevice;
    profile.color_space = DataColorSpace::Cmyk;
    profile.pcs = DataColorSpace::Lab;
    profile.lut_a_to_b_colorimetric = Some(LutWarehouse::Lut(LutDataType {
        num_input_channels: 4,
        num_output_channels: 3,
        num_clut_grid_points: 2,
        matrix: Matrix3d::IDENTITY,
        num_input_table_entries: 2,
        num_output_table_entries: 2,
        input_table: straight(4),
        clut_table: LutStore::Store16(corners.collect()),
        output_table: straight(3),
        lut_type: LutType::Lut16,
    }));
    let mut icc = profile.encode().unwrap();
    icc[8..10].copy_from_slice(&[2, 0x10]);
    let inks = [0, 0, 0, 0, 0, 0, 0, 102, 0, 0, 0, 255];
    let source =
        decode(&fixtures::tiff(3, 1, &[8; 4], 5, &inks, |main| main.set_bytes(tag::ICC, kind::UNDEFINED, &icc)));

    let luminance = |lightness: f64| ((lightness + 16.0) / 116.0).powi(3);
    for (pixel, lightness) in [100.0, 68.0, 20.0].into_iter().enumerate() {
        let compensated = (luminance(lightness) - luminance(20.0)) / (1.0 - luminance(20.0));
        assert_near(light_at(&source, pixel), [compensated; 3], 2e-3 + 1e-2 * compensated);
    }
}

#[test]
fn a_display_profile_is_read_from_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("screen.icc");
    std::fs::write(&path, moxcms::ColorProfile::new_display_p3().encode().unwrap()).unwrap();
    let space = ColorSpace::from_icc_file(&path).unwrap();
    assert_eq!((space.name(), &space.curve), ("Display P3", &Curve::Srgb));
    assert_near(space.working_to_own().unwrap().map(|row| row[0].into()), [0.8225, 0.0332, 0.0171], 1e-4);

    std::fs::write(&path, "text").unwrap();
    let message = ColorSpace::from_icc_file(&path).unwrap_err().to_string();
    assert!(message.contains("screen.icc") && message.contains("not an ICC profile"), "{message}");
}
