//! OpenEXR's floats, alpha and layers.

use std::io::Cursor;

use ::exr::prelude::{self as openexr, Image, ReadChannels, ReadLayers, Vec2, WritableImage};

use super::*;
use crate::io::fixtures::{self, noise, ramps};

/// A file of one pixel, with a part for each list of channels.
fn one_pixel(parts: &[(&str, &[(&str, f32)])]) -> Vec<u8> {
    let layer = |(name, channels): &(&str, &[(&str, f32)])| {
        let channel =
            |&(name, value): &(&str, f32)| openexr::AnyChannel::new(name, openexr::FlatSamples::F32(vec![value]));
        let attributes =
            openexr::LayerAttributes { layer_name: (!name.is_empty()).then(|| (*name).into()), ..Default::default() };
        let channels = openexr::AnyChannels::sort(channels.iter().map(channel).collect());
        openexr::Layer::new((1, 1), attributes, openexr::Encoding::UNCOMPRESSED, channels)
    };
    let layers: Vec<_> = parts.iter().map(layer).collect();
    let mut file = Vec::new();
    let image = Image::from_layers(openexr::ImageAttributes::with_size((1, 1)), layers);
    image.write().to_buffered(Cursor::new(&mut file)).unwrap();
    file
}

/// What a file of one pixel stores, in the order A, B, G, R.
fn stored(file: &[u8]) -> Vec<f32> {
    let reader = openexr::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
    let channels = reader.all_attributes().from_buffered(Cursor::new(file)).unwrap().layer_data.channel_data.list;
    channels.iter().flat_map(|channel| channel.sample_data.values_as_f32()).collect()
}

fn write(raster: &Raster) -> Vec<u8> {
    encode(raster, &encoding(Format::Exr, Depth::F32))
}

fn rgba(values: [f32; 4]) -> Raster {
    Raster { width: 1, height: 1, channels: 4, samples: Samples::F32(values.to_vec()) }
}

#[test]
fn values_outside_the_unit_range_are_kept_and_alpha_is_straightened() {
    let opaque = noise(70, 1100, 3, Depth::F32);
    let source = decode(&write(&opaque));
    assert!(source.raster == opaque && source.space.curve == Curve::Linear);

    let clear = rgba([3.0, 0.5, -1.0, 0.25]);
    assert_eq!(decode(&write(&clear)).raster, clear);
    assert_eq!(stored(&write(&clear)), [0.25, -0.25, 0.125, 0.75]);
}

#[test]
fn a_glow_is_kept_and_a_hidden_colour_is_not_made_one() {
    let glow = one_pixel(&[("", &[("R", 4.0), ("G", 2.0), ("B", 0.5), ("A", 0.0)])]);
    assert_eq!(stored(&write(&decode(&glow).raster)), [0.0, 0.5, 2.0, 4.0]);
    assert_eq!(stored(&write(&rgba([4.0, 2.0, 0.5, 0.0]))), [0.0; 4]);
    assert!(stored(&write(&rgba([4.0, 2.0, 0.5, 1.5e-24]))).iter().all(|&value| value < 1e-20));
}

#[test]
fn the_finished_picture_is_found_among_a_renderer_s_passes() {
    let passes = [
        ("View.AO.R", 9.0),
        ("View.AO.G", 9.0),
        ("View.AO.B", 9.0),
        ("View.Combined.R", 1.0),
        ("View.Combined.G", 2.0),
        ("View.Combined.B", 3.0),
    ];
    let other: &[_] = &[("R", 9.0), ("G", 9.0), ("B", 9.0)];
    let wanted: &[_] = &[("R", 1.0), ("G", 2.0), ("B", 3.0)];
    for (file, name) in [
        (one_pixel(&[("", &passes)]), "View.Combined"),
        (one_pixel(&[("albedo", other), ("normal", &[("X", 9.0), ("Y", 9.0)]), ("Beauty", wanted)]), "Beauty"),
    ] {
        let source = decode(&file);
        assert_eq!(source.raster.samples, Samples::F32(vec![1.0, 2.0, 3.0]));
        assert_eq!(source.notes, [format!("This is the layer \"{name}\", one of 2.")]);
    }
}

#[test]
fn tiles_of_half_floats_are_read() {
    let tiles = openexr::Encoding {
        compression: openexr::Compression::PIZ,
        blocks: openexr::Blocks::Tiles(Vec2(16, 16)),
        line_order: openexr::LineOrder::Unspecified,
    };
    let channels = openexr::SpecificChannels::rgb(|Vec2(x, y): Vec2<usize>| {
        let [red, green, blue, _] = fixtures::ramp_at(x as u32, y as u32, 40, 24).map(openexr::f16::from_f32);
        (red, green, blue)
    });
    let mut file = Vec::new();
    Image::from_encoded_channels((40, 24), tiles, channels).write().to_buffered(Cursor::new(&mut file)).unwrap();
    assert!(distance(&decode(&file).raster, &ramps(40, 24, 3, Depth::F32)) < 0.05);
}
