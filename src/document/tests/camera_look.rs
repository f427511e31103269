//! Real RAW files against their cameras' own JPEGs.

use image::{Rgb, Rgb32FImage};

use super::*;
use crate::plan::Picture;
use crate::testing::color_difference::mean_difference;
use crate::testing::{Pixels, export};

/// Each of 16 cells across is the mean of its encoded values.
fn cells(pixels: &Pixels, rows: u32) -> Vec<Pixels> {
    let [width, height] = [pixels.width, pixels.height].map(|side| side as u32);
    let color = |x: u32, y: u32| Rgb([0, 1, 2].map(|channel| pixels.at(x as i32, y as i32)[channel].clamp(0.0, 1.0)));
    let small =
        image::imageops::resize(&Rgb32FImage::from_fn(width, height, color), 16, rows, image::imageops::Triangle);
    small.pixels().map(|&Rgb([r, g, b])| Pixels::from_fn(1, 1, |_, _| [r, g, b, 1.0])).collect()
}

#[test]
#[ignore = "needs DARKSLIDE_TEST_IMAGES"]
fn real_raws_start_near_their_previews_and_alike_on_every_run() {
    let images = PathBuf::from(std::env::var_os("DARKSLIDE_TEST_IMAGES").expect("DARKSLIDE_TEST_IMAGES is not set"));
    let (jobs, resources, engine) = (jobs(), Resources::default(), &mut engine());
    let mut checked = 0;
    for photo in photos_in(&[images.join("raw"), images.join("../cameras")]).unwrap() {
        let Ok(picture) = decode(&photo) else { continue };
        let Some(preview) = picture.source.preview.as_ref().and_then(|preview| preview.small()) else { continue };
        let subject = Subject { picture: &picture, resources: &resources, jobs: &jobs };
        let edit = subject.edit(None).unwrap();
        assert_eq!(PhotoStart::of(&subject).unwrap().recipe, edit.recipe);

        let preview = Picture::new(crate::io::Source::from_raster(preview));
        let preview = export(engine, &resources.edit(preview, Recipe::default()));
        // A thumbnail may have black bars above and below.
        let height = (preview.width * picture.size().height / picture.size().width).min(preview.height);
        let preview = Pixels::from_fn(preview.width, height, |x, y| preview.at(x, y + (preview.height - height) / 2));
        let rows = (16 * height / preview.width) as u32;
        let cameras = cells(&preview, rows);
        let ours = cells(&export(engine, &edit), rows);
        let mut differences: Vec<f64> = ours.iter().zip(&cameras).map(|(a, b)| mean_difference(a, b)).collect();
        differences.sort_by(f64::total_cmp);
        let median = differences[differences.len() / 2];
        assert!(median <= 3.0, "{}: {median}", photo.display());
        checked += 1;
    }
    assert!(checked >= 8, "only {checked} RAW files have a preview");
}
