//! The camera makers' own formats. `tests/fixtures/cameras` has the files, their scripts and LibRaw's reading.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::*;
use crate::io::ifd::{kind, tag};

#[derive(Deserialize)]
struct Reading {
    width: u32,
    height: u32,
    flip: u8,
    /// Of the upright corner of six by six.
    colors: String,
    first_row: Vec<u16>,
    sum: u64,
    black: [f32; 3],
    stated_white: Option<f32>,
    highest_white: f32,
    white_balance: [f32; 3],
    from_xyz: [f64; 9],
}

fn generated(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/cameras").join(name)).unwrap()
}

fn readings() -> BTreeMap<String, Reading> {
    let readings: BTreeMap<_, _> = serde_json::from_slice(&generated("libraw.json")).unwrap();
    assert_eq!(readings.len(), 8);
    readings
}

fn detail(source: &Source, wanted: &str) -> String {
    source
        .metadata
        .details()
        .into_iter()
        .find(|(label, _)| *label == wanted)
        .map(|(_, value)| value)
        .unwrap_or_default()
}

#[test]
fn each_format_has_libraws_crop_orientation_and_pattern() {
    for (name, expected) in readings() {
        let source = decode(&generated(&name));
        assert_eq!((source.size(), &source.notes), ((expected.width, expected.height), &Vec::new()), "{name}");
        let Samples::U16(samples) = &source.raster.samples else { panic!("{name}") };
        assert_eq!(samples[..6], expected.first_row, "{name}");
        assert_eq!(samples.iter().copied().map(u64::from).sum::<u64>(), expected.sum, "{name}");
        let Mosaic { pattern, period, .. } = source.mosaic.unwrap();
        let period = period as usize;
        let color = |i: usize| ['R', 'G', 'B'][usize::from(pattern[i / 6 % period * period + i % period])];
        assert_eq!((0..36).map(color).collect::<String>(), expected.colors, "{name}");
    }
}

#[test]
fn each_format_has_libraws_levels_and_colours() {
    for (name, expected) in readings() {
        let mosaic = decode(&generated(&name)).mosaic.unwrap();
        assert_eq!(mosaic.black, expected.black, "{name}");
        // Where the file does not say, each library has its own measurement of where the model saturates.
        let white = expected.stated_white.unwrap_or(expected.highest_white);
        assert!(mosaic.white.iter().all(|own| (0.93..=1.02).contains(&(own / white))), "{name}: {:?}", mosaic.white);
        assert_near(mosaic.white_balance.map(f64::from), expected.white_balance.map(f64::from), 1e-4);
        let daylight = mosaic.calibration.lights.iter().find(|light| light.illuminant == 21).unwrap();
        for (row, expected) in daylight.color_matrix.into_iter().zip(expected.from_xyz.as_chunks().0) {
            assert_near(row, *expected, 1e-4);
        }
    }
}

#[test]
fn each_formats_exif_reaches_the_export() {
    for name in readings().keys() {
        let source = decode(&generated(name));
        let exported = encode_from(&source, &fixtures::ramps(8, 8, 3, Depth::U8), &encoding(Format::Jpeg, Depth::U8));
        let exported = decode(&exported);
        let facts = ["ISO", "Shutter", "Aperture", "Focal length", "Taken"].map(|label| detail(&exported, label));
        assert_eq!(facts, ["400", "1/250 s", "f/5.6", "35 mm", "2021-03-04 05:06:07"], "{name}");
        assert!(!detail(&exported, "Camera").is_empty() && exported.metadata.resolution.is_none(), "{name}");
    }
}

#[test]
fn each_formats_preview_is_found_and_turned() {
    for (name, expected) in readings() {
        let small = decode(&generated(&name)).preview.unwrap().small().unwrap();
        assert_eq!((small.width, small.height), if expected.flip >= 5 { (64, 96) } else { (96, 64) }, "{name}");
        // It is stored with red on the left and blue on the right.
        let starts_red = small.samples.bytes()[0] > small.samples.bytes()[2];
        assert_eq!(starts_red, matches!(expected.flip, 0 | 6), "{name}");
    }
}

#[test]
fn the_start_of_a_raw_gives_a_stand_in_for_its_thumbnail() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("photo.cr3");
    let file = generated("generated.cr3");
    std::fs::write(&path, &file[..file.len() - 1000]).unwrap();
    assert_eq!(probe::embedded_preview(&path).map(|raster| (raster.width, raster.height)), Some((64, 96)));
}

#[test]
fn an_unknown_camera_opens_its_preview_and_is_named() {
    for (name, model, unknown) in [("generated.cr3", "EOS R6", "EOS Z6"), ("generated.raf", "X-T2\0", "X-Z2\0")] {
        let mut file = generated(name);
        while let Some(start) = memchr::memmem::find(&file, model.as_bytes()) {
            file[start..start + model.len()].copy_from_slice(unknown.as_bytes());
        }
        let source = decode(&file);
        assert_eq!((source.size(), source.mosaic.is_some()), ((64, 96), false));
        assert!(source.undeveloped.as_ref().unwrap().contains(unknown.trim_end_matches('\0')));
        assert!(source.notes[0].contains("embedded preview") && !source.notes[0].contains("damaged"));
        assert_eq!(detail(&source, "ISO"), "400");
    }
}

#[test]
fn a_coding_that_is_not_known_is_named_and_never_called_damaged() {
    let mut high_efficiency = generated("generated.nef");
    // The note's entry for the black level becomes one for the kind of compression.
    let entry = position(&high_efficiency, b"\x3D\0\x03\0\x04\0\0\0");
    high_efficiency[entry..entry + 12].copy_from_slice(b"\x93\0\x03\0\x01\0\0\0\x0D\0\0\0");
    assert!(decode(&high_efficiency).undeveloped.unwrap().contains("Nikon's High Efficiency"));

    let compressed = |code| {
        fixtures::dng_with(2, 2, 2, &[0, 1, 1, 2], &[0; 4], |main| main.set(tag::COMPRESSION, kind::SHORT, &[code]))
    };
    let four_colours = fixtures::dng(2, 2, 2, &[0, 1, 3, 2], &[0; 4]);
    for (file, cause) in
        [(compressed(9), "GoPro"), (compressed(4711), "compression 4711"), (four_colours, "four colours")]
    {
        let message = refusal(&file);
        assert!(message.contains(cause) && message.contains("no embedded preview") && !message.contains("damaged"));
    }
}

#[test]
fn a_whole_file_whose_data_runs_out_in_the_decoder_opens_its_preview() {
    // With 256 rows more, its strip is too short for plain samples, as it is with a compression that is not known.
    let mut file = generated("generated.arw");
    let height = position(&file, &[1, 1, 4, 0, 1, 0, 0, 0, 96, 0, 0, 0]);
    file[height + 9] = 1;
    let source = decode(&file);
    assert!(source.undeveloped.unwrap().contains("this variant") && !source.notes[0].contains("damaged"));
}

#[test]
fn a_file_that_is_cut_short_is_not_replaced_by_its_preview() {
    for name in readings().keys() {
        let file = generated(name);
        for share in [3, 6, 9] {
            let message = open::decode(&file[..file.len() * share / 10]).map(|source| source.notes).unwrap_err();
            assert!(message.to_string().contains("truncated"), "{name} at {share} tenths: {message}");
        }
    }
}

#[test]
#[ignore = "needs DARKSLIDE_TEST_IMAGES"]
fn real_cameras_give_their_size_and_exposure() {
    let images = PathBuf::from(std::env::var_os("DARKSLIDE_TEST_IMAGES").unwrap());
    let open = |name: &str| open(&images.join("../cameras").join(name)).unwrap();
    // As ExifTool 12.57 reads them.
    let powershot = open("canon_powershot_s40_highlights.crw");
    let facts =
        ["Camera", "ISO", "Shutter", "Aperture", "Focal length", "Taken"].map(|label| detail(&powershot, label));
    assert_eq!(facts, ["Canon PowerShot S40", "50", "1/64 s", "f/2.9", "7.1 mm", "2021-03-26 21:18:06"]);
    let lumix = open("panasonic_dmc-lx7.rw2");
    assert_eq!(lumix.metadata.resolution.map(|resolution| [resolution.x, resolution.y]), Some([180.0; 2]));
    assert!(!detail(&lumix, "ISO").is_empty());
    // As LibRaw 0.22 does.
    assert_eq!(open("nikon_d1.nef").mosaic.unwrap().white_balance, [1.0; 3]);
    assert_eq!(open("kodak_dc120.kdc").size(), (1280, 960));
}

#[test]
fn a_quicktakes_file_is_developed() {
    let mut file = b"qktk".to_vec();
    file.resize(544, 0);
    file.extend([480u16, 640].map(u16::to_be_bytes).as_flattened());
    file.resize(736 + 640 * 480 * 3 / 8, 0);
    let source = decode(&file);
    assert_eq!((source.size(), source.mosaic.map(|mosaic| mosaic.period)), ((640, 480), Some(2)));
}

/// What `make_dngs.py` stores.
fn dng_samples() -> impl Iterator<Item = u16> {
    (0..37 * 26).map(|i| (i % 37 * 37 + i / 37 * 101) % 2000)
}

#[test]
fn a_dng_has_the_same_samples_in_every_coding() {
    let expected: Vec<f32> = dng_samples().map(f32::from).collect();
    let integers = ["packed-12", "table", "deflate-strips", "interleaved"];
    let jpegs = ["lossless-tiles", "lossless-restarts", "jpeg-xl"];
    for name in integers.into_iter().chain(jpegs).chain(["float-32", "float-16"]) {
        let samples = match decode(&generated(&format!("{name}.dng"))).raster.samples {
            Samples::U16(values) => values.into_iter().map(f32::from).collect(),
            Samples::F32(values) => values,
            Samples::U8(_) => panic!("{name}"),
        };
        assert!(samples == expected, "{name}");
    }
    let shallow = decode(&generated("lossless-8.dng")).raster.samples;
    assert!(shallow == Samples::U16(dng_samples().map(|sample| sample / 8).collect()));
}

#[test]
fn a_lossless_jpeg_that_lacks_a_restart_is_refused() {
    let mut file = generated("lossless-restarts.dng");
    let marker = position(&file, b"\xFF\xD2");
    file[marker + 1] = 0;
    assert!(refusal(&file).contains("ends too soon"));
}
