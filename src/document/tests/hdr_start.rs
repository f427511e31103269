//! An HDR photo starts with a tone mapper, which a float file does not get.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use crate::document::export::{ExportJob, Options};
use crate::document::resources::decode;
use crate::document::{PhotoStart, Resources};
use crate::io::Format;
use crate::pipeline::Watch;
use crate::plan::Picture;
use crate::testing::{engine, export, recipe, write_photo};

/// An OpenEXR file of greys from black to `peak`.
fn ramp(folder: &Path, peak: f32) -> Picture {
    let path = folder.join(format!("{peak}.exr"));
    let light = |x: usize| peak * x as f32 / 63.0;
    exr::prelude::write_rgb_file(&path, 64, 2, |x, _| (light(x), light(x), light(x))).unwrap();
    decode(&path).unwrap()
}

/// The share of the pixels that have a channel over white, or at it in 8 bits.
fn clipped_at_start(picture: &Picture) -> f64 {
    let start = PhotoStart::from_file(picture).recipe;
    let result = export(&mut engine(), &Resources::default().edit(picture.clone(), start));
    let is_clipped = |pixel: &&[f32; 4]| pixel[..3].iter().any(|&value| value > 254.5 / 255.0);
    result.values.iter().filter(is_clipped).count() as f64 / result.values.len() as f64
}

#[test]
fn only_a_photo_with_light_above_white_starts_with_a_tone_mapper() {
    let folder = tempfile::tempdir().unwrap();
    let bright = ramp(folder.path(), 4.0);
    let start = PhotoStart::from_file(&bright).recipe;
    assert_eq!(start.steps.len(), 1);
    assert_eq!(start.steps[0].values(), recipe(&["tone-map:headroom=2,keep-color=50"]).steps[0].values());
    assert!(clipped_at_start(&bright) < 0.05);
    for plain in [ramp(folder.path(), 1.0), decode(&write_photo(folder.path(), "a.png")).unwrap()] {
        assert!(PhotoStart::from_file(&plain).recipe.steps.is_empty());
    }
}

#[test]
fn a_float_file_keeps_the_light_above_white() {
    let folder = tempfile::tempdir().unwrap();
    let picture = ramp(folder.path(), 4.0);
    let edit = Resources::default().edit(picture.clone(), PhotoStart::from_file(&picture).recipe);
    let output = folder.path().join("out.exr");
    let job = ExportJob::new(edit, output.clone(), Options::new(Format::Exr), Default::default());
    job.run(&AtomicBool::new(false), |mut export| engine().export(&mut export, &Watch::NONE).map(|()| export)).unwrap();
    assert_eq!(decode(&output).unwrap().source.raster.samples, picture.source.raster.samples);
}

#[test]
#[ignore = "needs DARKSLIDE_TEST_IMAGES"]
fn real_pq_photo_opens_with_its_highlights() {
    let folder = std::env::var_os("DARKSLIDE_TEST_IMAGES").expect("DARKSLIDE_TEST_IMAGES should name the folder");
    let clipped = clipped_at_start(&decode(&Path::new(&folder).join("avif/hdr_pq_10bit.avif")).unwrap());
    assert!(clipped < 0.005, "{clipped}");
}
