//! Colour profiles and tags, against published numbers.

use super::*;
use crate::io::color::{Tag, interpret};
use crate::io::fixtures::{self, ramps};
use crate::io::ifd::{kind, tag};

#[track_caller]
fn assert_near(found: [f64; 3], expected: [f64; 3], tolerance: f64) {
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance), "{found:?} is not {expected:?}");
}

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
                let (raster, encoding) = (ramps(8, 8, 3, depth), Encoding { space, ..encoding(format, depth) });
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
    let encoding = Encoding { space: OutputSpace::Source, ..encoding(Format::Jpeg, Depth::U8) };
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
