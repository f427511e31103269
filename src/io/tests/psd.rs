//! The merged picture of a Photoshop document.

use super::*;

const RGB: u8 = 3;
/// Layer information that counts -1 layers, which says that the picture has transparency, and one that counts 1.
const TRANSPARENT: &[u8] = &[0, 0, 0, 2, 0xFF, 0xFF];
const OPAQUE: &[u8] = &[0, 0, 0, 2, 0, 1];

/// One pixel of 8 bits, with a sample for each channel.
fn document(mode: u8, resource: Option<(u16, &[u8])>, layers: &[u8], samples: &[u8]) -> Vec<u8> {
    let section = |data: &[u8]| [&(data.len() as u32).to_be_bytes(), data].concat();
    let resources = resource.map(|(id, data)| [&b"8BIM"[..], &id.to_be_bytes(), &[0, 0], &section(data)].concat());
    let header = [0, samples.len() as u8, 0, 0, 0, 1, 0, 0, 0, 1, 0, 8, 0, mode];
    let sections = [section(&[]), section(&resources.unwrap_or_default()), section(layers)].concat();
    [&b"8BPS\0\x01\0\0\0\0\0\0"[..], &header, &sections, &[0, 0], samples].concat()
}

#[test]
fn a_fourth_channel_is_transparency_only_if_the_layers_say_so() {
    // Photoshop blends the picture onto white: a fifth of 0, 100, 255.
    let samples = |layers| decode(&document(RGB, None, layers, &[204, 224, 255, 51])).raster.samples;
    assert_eq!(samples(TRANSPARENT), Samples::U8(vec![0, 100, 255, 51]));
    assert_eq!(samples(OPAQUE), Samples::U8(vec![204, 224, 255]));
    assert_eq!(samples(&[]), Samples::U8(vec![204, 224, 255]));

    let deep_layers = [&[0; 8][..], b"8BIMLr16", TRANSPARENT].concat();
    assert_eq!(samples(&deep_layers), Samples::U8(vec![0, 100, 255, 51]));
}

#[test]
fn a_picture_too_dark_to_be_blended_onto_white_is_left_as_it_is() {
    let samples = [10, 100, 255, 51];
    assert_eq!(decode(&document(RGB, None, TRANSPARENT, &samples)).raster.samples, Samples::U8(samples.to_vec()));
}

#[test]
fn the_colour_profile_is_used() {
    let profile = moxcms::ColorProfile::new_display_p3().encode().unwrap();
    let source = decode(&document(RGB, Some((1039, &profile)), &[], &[0, 255, 0]));
    assert_near(light_at(&source, 0), [-0.2249, 1.0421, -0.0786], 5e-4);
}

#[test]
fn a_document_saved_without_its_merged_picture_is_refused_by_name() {
    let file = document(RGB, Some((1057, &[0, 0, 0, 1, 0, 0])), OPAQUE, &[255; 3]);
    assert!(refusal(&file).contains("Maximize Compatibility"));
}
