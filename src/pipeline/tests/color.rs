use super::*;
use crate::document::export::Options;
use crate::io::{Depth, Format, OutputSpace, Raster, Samples, Source};
use crate::plan::{OutputTarget, Picture};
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
