//! Reading gain maps that other programs wrote. `tests/fixtures/gain_maps/make_gain_maps.py` makes the files.

use std::path::PathBuf;

use super::*;
use crate::io::metadata::xmp::Xmp;
use crate::io::{Source, open};
use crate::testing::to_linear;

const LIBULTRAHDR: &[u8] = include_bytes!("../../../tests/fixtures/gain_maps/libultrahdr.jpg");

fn sample(raster: &Raster, x: u32, y: u32) -> f64 {
    let index = (y * raster.width + x) as usize * usize::from(raster.channels);
    f64::from(raster.samples.bytes()[index + usize::from(raster.channels) / 2]) / 255.0
}

fn stops_at(map: &GainMap, x: u32, y: u32) -> f64 {
    map.meaning.stops(1, sample(&map.raster, x, y))
}

fn parsed(description: &str) -> Xmp {
    Xmp::parse(&[Xmp::default().to_jpeg_packets(description).unwrap().standard.into()])
}

fn position(file: &[u8], part: &[u8]) -> usize {
    memchr::memmem::rfind(file, part).unwrap()
}

#[test]
fn an_iso_map_gives_the_light_that_libultrahdr_decodes() {
    let Source { raster, gain_map, .. } = open::decode(LIBULTRAHDR).unwrap();
    let map = gain_map.unwrap();
    let expected = include_str!("../../../tests/fixtures/gain_maps/libultrahdr.txt").lines();
    for (x, expected) in (0..).zip(expected).step_by(2) {
        let sdr = to_linear(sample(&raster, x, 16));
        let hdr = (sdr + map.meaning.sdr_offset) * stops_at(&map, x / 2, 8).exp2() - map.meaning.hdr_offset;
        assert!((hdr / expected.parse::<f64>().unwrap() - 1.0).abs() < 0.02, "{hdr} at {x}, not {expected}");
    }
}

#[cfg(feature = "heic")]
#[test]
fn an_iphones_heic_has_its_map_turned_with_the_photo() {
    let map = open::decode(include_bytes!("../../../tests/fixtures/gain_maps/apple.heic")).unwrap().gain_map.unwrap();
    // Turned clockwise, the left half is on top.
    assert!((stops_at(&map, 50, 10) - 2.0).abs() < 0.02 && stops_at(&map, 10, 50) < 0.02);
}

#[test]
fn a_map_that_cannot_be_used_costs_a_note_and_not_the_photo() {
    let description = position(LIBULTRAHDR, b"21496:-1\0") + 9;
    let changed = |at: usize, bytes: &[u8]| {
        let mut file = LIBULTRAHDR.to_vec();
        file[at..at + bytes.len()].copy_from_slice(bytes);
        file
    };
    let cases = [
        (LIBULTRAHDR[..position(LIBULTRAHDR, &[0xFF, 0xD8, 0xFF])].to_vec(), Unusable::Missing),
        (LIBULTRAHDR[..LIBULTRAHDR.len() - 20].to_vec(), Unusable::Image),
        (changed(description, &[0, 1]), Unusable::Version),
        (changed(description + 5, &[0; 16]), Unusable::Description),
        (changed(description + 5, &[0x7F]), Unusable::Downward),
    ];
    for (file, why) in cases {
        let source = open::decode(&file).unwrap();
        assert!(source.gain_map.is_none());
        assert_eq!(source.notes, [format!("Its HDR gain map is left out, because {why}.")]);
    }
}

#[test]
fn an_iphones_map_that_is_cut_off_in_its_description_is_not_dropped_without_a_word() {
    let mut file = LIBULTRAHDR[..position(LIBULTRAHDR, &[0xFF, 0xD8, 0xFF])].to_vec();
    file.extend(apple::IMAGE_TYPE.bytes());
    let notes = open::decode(&file).unwrap().notes;
    assert_eq!(notes, [format!("Its HDR gain map is left out, because {}.", Unusable::Description)]);
}

#[test]
fn a_description_that_could_not_be_written_again_is_refused() {
    let read = |properties: &str| {
        let description = format!(
            r#"<rdf:Description xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" hdrgm:Version="1.0" {properties}/>"#
        );
        xmp::read(&parsed(&description))
    };
    assert!(read(r#"hdrgm:GainMapMax="2""#).is_ok());
    for odd in [r#"Gamma="1e-9""#, r#"Gamma="5000""#, r#"GainMapMin="3""#, r#"GainMapMin="NaN""#, r#"OffsetSDR="x""#] {
        assert_eq!(read(&format!(r#"hdrgm:GainMapMax="2" hdrgm:{odd}"#)), Err(Unusable::Description), "{odd}");
    }
}

#[test]
fn both_descriptions_that_are_written_read_back_alike() {
    let range = StopsRange { min: -0.25, max: 2.5, gamma: 0.5 };
    let coding = Coding::Stops([range; 3]);
    let meaning = Meaning { coding, sdr_offset: 0.125, hdr_offset: 0.25, least_headroom: 0.5, full_headroom: 2.0 };
    assert_eq!(iso::read(&iso::write(&meaning)), Ok(meaning));
    assert_eq!(xmp::read(&parsed(&xmp::describe_map(&meaning))), Ok(meaning));
}

/// The figures are ExifTool's. The older iPhone's follows from its maker note by Apple's formula.
#[test]
#[ignore = "needs DARKSLIDE_TEST_IMAGES"]
fn real_gain_maps_have_their_stated_size_and_range() {
    let images = PathBuf::from(std::env::var_os("DARKSLIDE_TEST_IMAGES").expect("DARKSLIDE_TEST_IMAGES is not set"));
    for (name, width, most_stops) in [
        ("Ultra_HDR_Samples_Originals_05.jpg", 1020, 2.205275),
        ("apple_gainmap_new.jpg", 192, 4.532783f64.log2()),
        ("apple_gainmap_old.jpg", 192, 3.0),
        ("seine_sdr_gainmap_srgb.jpg", 400, 1.277969),
        ("seine_sdr_gainmap_srgb.avif", 400, 1.277969),
    ] {
        let map = open(&images.join("../sets/gain-maps").join(name)).unwrap().gain_map.expect(name);
        assert!(map.raster.width == width && (map.most_stops() - most_stops).abs() < 1e-3, "{name}: {:?}", map.meaning);
    }
}
