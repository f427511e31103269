use super::*;
use crate::document::export::Options;
use crate::io::{Depth, DeviceGamut, Format, Intent, OutputSpace, ProofOptions, Raster, Samples, Source};
use crate::plan::{OutputTarget, Picture, Proof};
use crate::testing::{Pixels, engine, export, export_as, recipe, to_encoded};

/// Every value of the depth, in every channel.
fn all_values(depth: Depth) -> Source {
    let count = if depth == Depth::U8 { 256 } else { 65536 };
    let values = (0..count).flat_map(|i| [i, i * 3 % count, count - 1 - i, i * 7 % count]);
    let samples = match depth {
        Depth::U8 => Samples::U8(values.map(|v| v as u8).collect()),
        _ => Samples::U16(values.map(|v| v as u16).collect()),
    };
    Source::from_raster(Raster { width: 256, height: count / 256, channels: 4, samples })
}

fn space(space: OutputSpace) -> crate::io::ColorSpace {
    let source = all_values(Depth::U8);
    Options { space, ..Options::new(Format::Png) }.encoding(&source).color_space(&source)
}

#[test]
fn every_8_and_16_bit_value_comes_back_even_through_linear_light() {
    for (depth, steps) in
        [Depth::U8, Depth::U16].into_iter().flat_map(|depth| [(depth, &[][..]), (depth, &["exposure:ev=0"])])
    {
        let edit = Edit::new(Picture::new(all_values(depth)), recipe(steps));
        let (raster, _) = export_as(&mut engine(), &edit, OutputTarget::rgba(depth)).unwrap();
        assert!(raster.samples.bytes() == edit.picture.source.raster.samples.bytes(), "{depth:?} {steps:?}");
    }
}

#[test]
fn a_wide_gamut_photo_keeps_its_colours_through_the_working_space() {
    for wide in [OutputSpace::DisplayP3, OutputSpace::AdobeRgb, OutputSpace::ProPhoto] {
        let source = Source { space: space(wide), ..all_values(Depth::U8) };
        let target = OutputTarget { color: OutputColor::new(&source.space), ..OutputTarget::rgba(Depth::U8) };
        let edit = Edit::new(Picture::new(source), recipe(&["shuffle"]));
        let engine = &mut engine();
        assert!(export(engine, &edit).values.as_flattened().iter().any(|&v| v < -0.1), "it should leave sRGB");
        let (raster, _) = export_as(engine, &edit, target).unwrap();
        assert!(raster.samples.bytes() == edit.picture.source.raster.samples.bytes(), "{wide:?}");
    }
}

#[test]
fn srgb_red_has_its_published_coordinates_in_the_other_spaces() {
    let edit = Pixels::from_fn(1, 1, |_, _| [1.0, 0.0, 0.0, 1.0]).edit(&[]);
    for (wide, expected) in [
        (OutputSpace::DisplayP3, [234, 51, 35]),
        (OutputSpace::AdobeRgb, [219, 0, 0]),
        (OutputSpace::ProPhoto, [179, 70, 26]),
    ] {
        let target = OutputTarget { color: OutputColor::new(&space(wide)), ..OutputTarget::rgba(Depth::U8) };
        let (raster, _) = export_as(&mut engine(), &edit, target).unwrap();
        assert!(
            raster.samples.bytes().iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1),
            "{:?}",
            raster.samples.bytes()
        );
    }
}

#[test]
fn with_a_display_profile_the_view_is_the_export_in_that_space() {
    let (edit, engine) = (Pixels::photo(40, 30, 1).out_of_range().edit(&[]), &mut engine());
    let display = OutputColor::new(&space(OutputSpace::AdobeRgb));
    let (file, _) =
        export_as(engine, &edit, OutputTarget { color: display.clone(), ..OutputTarget::rgba(Depth::U8) }).unwrap();
    let plain = request(&edit, 40, 30, Zoom::Fit);
    assert!(show(engine, &plain, 0).1 != file.samples.bytes());
    assert!(show(engine, &ViewRequest { display, ..plain }, 0).1 == file.samples.bytes());
}

#[test]
fn transparency_is_flattened_on_the_chosen_colour() {
    let edit = Pixels::from_fn(3, 1, |x, _| [1.0, 0.0, 0.2, x as f32 / 2.0]).edit(&[]);
    let target = OutputTarget { background: Some([0.0, 0.4, 1.0, 1.0]), ..OutputTarget::rgba(Depth::U8) };
    assert_eq!(
        export_as(&mut engine(), &edit, target).unwrap().0.samples.bytes(),
        [0, 102, 255, 128, 51, 153, 255, 0, 51]
    );
}

#[test]
fn a_grey_linear_source_with_alpha_is_expanded() {
    let raster = Raster { width: 2, height: 1, channels: 2, samples: Samples::U16(vec![0x4000, 0xffff, 0xffff, 0]) };
    let mut source = Source::from_raster(raster);
    source.space.curve = crate::io::Curve::Linear;
    let grey = to_encoded(16384.0 / 65535.0);
    let expected = Pixels {
        width: 2,
        height: 1,
        values: vec![[grey as f32, grey as f32, grey as f32, 1.0], [1.0, 1.0, 1.0, 0.0]],
    };
    export(&mut engine(), &Edit::new(Picture::new(source), recipe(&[]))).assert_close(&expected, 1e-6, "grey");
}

fn dithered(mut target: OutputTarget) -> OutputTarget {
    target.color.dither = true;
    target
}

#[test]
fn dithering_leaves_no_bands_in_a_gradient_and_no_specks_in_black_white_or_grey() {
    let level = |x: i32| [0.0, 255.0].get(x as usize).copied().unwrap_or(100.0 + x as f32 / 50.0);
    let ramp = Pixels::from_fn(200, 64, |x, _| [level(x), level(x), level(x), 255.0].map(|level| level / 255.0));
    let (file, _) = export_as(&mut engine(), &ramp.edit(&[]), dithered(OutputTarget::rgba(Depth::U8))).unwrap();
    let (pixels, _) = file.samples.bytes().as_chunks::<4>();
    assert!(pixels.iter().all(|&[r, g, b, a]| r == g && g == b && a == 255));
    for x in 0..200 {
        let mean = pixels.iter().skip(x as usize).step_by(200).map(|pixel| f32::from(pixel[0])).sum::<f32>() / 64.0;
        assert!((mean - level(x)).abs() <= if x < 2 { 0.0 } else { 0.08 }, "column {x}: {mean}");
    }
}

#[test]
fn dithering_changes_no_8_bit_value_that_the_edit_does_not() {
    let engine = &mut engine();
    for (own, steps) in [(OutputSpace::AdobeRgb, &[][..]), (OutputSpace::Srgb, &["exposure:ev=0"])] {
        let source = Source { space: space(own), ..all_values(Depth::U8) };
        let target = OutputTarget { color: OutputColor::new(&source.space), ..OutputTarget::rgba(Depth::U8) };
        let edit = Edit::new(Picture::new(source), recipe(steps));
        let (file, _) = export_as(engine, &edit, dithered(target)).unwrap();
        assert!(file.samples.bytes() == edit.picture.source.raster.samples.bytes(), "{own:?}");
    }
}

const WARNING: [u8; 3] = [255, 0, 255];

/// How the canvas shows these levels of sRGB through the profile.
fn proofed(engine: &mut Engine, icc: &[u8], options: ProofOptions, warns: bool, colors: &[[i16; 3]]) -> Vec<[u8; 3]> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, icc).unwrap();
    let mut proof = Proof::new(DeviceGamut::read(file.path(), options).unwrap().1);
    proof.warns = warns;
    let image = Pixels::from_fn(colors.len() as i32, 1, |x, _| {
        let [r, g, b] = colors[x as usize].map(|level| f32::from(level) / 255.0);
        [r, g, b, 1.0]
    });
    let mut request = request(&image.edit(&[]), 50, 50, Zoom::Fit);
    request.display.proof = Some(proof);
    show(engine, &request, 0).1.chunks(4).map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect()
}

#[test]
fn a_proof_for_a_colour_space_warns_of_just_the_colours_outside_it() {
    let srgb = moxcms::ColorProfile::new_srgb().encode().unwrap();
    let colors = [[255, 0, 0], [3, 200, 90], [400, 400, 400], [-90, 200, 60]];
    let shown = proofed(&mut engine(), &srgb, ProofOptions::default(), true, &colors);
    assert_eq!(shown, [[255, 0, 0], [3, 200, 90], [255; 3], WARNING]);
}

#[test]
fn a_proof_for_a_press_follows_its_tables_its_intent_and_its_paper() {
    let engine = &mut engine();
    let press = crate::io::fixtures::dull_press();
    // Black, white, a colour that it can print, and an L*a*b* of 50, 60, 40 that it cannot.
    let colors = [[0; 3], [255; 3], [150, 135, 125], [214, 60, 55]];
    let mut check = |options, warns, expected: &[[u8; 3]]| {
        let shown = proofed(engine, &press, options, warns, &colors);
        let is_near = shown.as_flattened().iter().zip(expected.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= 4);
        assert!(is_near, "{options:?}: {shown:?}, not {expected:?}");
    };
    let relative = ProofOptions::default();
    check(relative, true, &[[0; 3], [255; 3], [150, 135, 125], WARNING]);
    // Its a* and b* are cut to 16.
    check(relative, false, &[[0; 3], [255; 3], [150, 135, 125], [152, 108, 91]]);
    // An L* of 57 becomes 66, and chroma an eighth.
    check(ProofOptions { intent: Intent::Perceptual, ..relative }, false, &[[0; 3], [255; 3], [155, 153, 151]]);
    // An L* of 20, and 90% of white's light.
    check(ProofOptions { simulates_paper: true, ..relative }, false, &[[46; 3], [243; 3]]);
}

#[test]
#[ignore = "needs DARKSLIDE_TEST_IMAGES"]
fn real_press_is_proofed_as_littlecms_proofs_it() {
    use image::ImageDecoder;

    let folder = std::env::var_os("DARKSLIDE_TEST_IMAGES").expect("DARKSLIDE_TEST_IMAGES should name the folder");
    let photo = image::ImageReader::open(std::path::Path::new(&folder).join("jpeg/cmyk_profile.jpg")).unwrap();
    let swop = photo.into_decoder().unwrap().icc_profile().unwrap().unwrap();
    let colors = [[255; 3], [128; 3], [194, 150, 130], [87, 108, 67], [255, 0, 0], [40, 60, 255]];
    let relative = ProofOptions::default();
    // From littleCMS 2.19: to U.S. Web Coated (SWOP) v2 and back, with black point compensation but for the paper.
    let cases = [
        (relative, [[255; 3], [130, 128, 128], [195, 150, 128], [89, 108, 66], [237, 30, 36], [71, 89, 168]]),
        (
            ProofOptions { intent: Intent::Perceptual, ..relative },
            [[255; 3], [129, 128, 128], [193, 148, 128], [87, 106, 66], [237, 30, 36], [63, 86, 166]],
        ),
        (
            ProofOptions { simulates_paper: true, ..relative },
            [[225, 223, 216], [117, 115, 112], [172, 133, 111], [84, 99, 64], [207, 45, 45], [73, 84, 144]],
        ),
    ];
    let engine = &mut engine();
    for (options, expected) in cases {
        let shown = proofed(engine, &swop, options, false, &colors);
        let is_near = shown.as_flattened().iter().zip(expected.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= 4);
        assert!(is_near, "{options:?}: {shown:?}, not {expected:?}");
    }
    let warned = proofed(engine, &swop, relative, true, &colors).into_iter().map(|color| color == WARNING);
    assert_eq!(warned.collect::<Vec<_>>(), [false, false, false, false, true, true]);
}
