//! Real files, against what other programs measured. `DARKSLIDE_TEST_IMAGES` names their folder.

use std::path::PathBuf;

use super::*;

/// The programs behind the table agree with each other within this many 8-bit levels.
const TOLERANCE: f64 = 1.5;

/// A row of the folder's `expected.tsv`. A figure is missing where the programs disagree.
struct Expected {
    file: String,
    width: Option<u32>,
    height: Option<u32>,
    bits: u32,
    has_alpha: bool,
    mean_srgb: [Option<f64>; 3],
}

impl Expected {
    fn parse(line: &str) -> Self {
        let cells: Vec<&str> = line.split('\t').collect();
        Self {
            file: cells[0].to_owned(),
            width: figure(cells[1]),
            height: figure(cells[2]),
            bits: cells[3].parse().unwrap(),
            has_alpha: cells[4] == "yes",
            mean_srgb: [figure(cells[5]), figure(cells[6]), figure(cells[7])],
        }
    }

    fn differences_from(&self, source: &Source) -> Vec<String> {
        let raster = &source.raster;
        let mut differences = Vec::new();
        if let Some(width) = self.width
            && raster.width != width
        {
            differences.push(format!("{} wide, not {width}", raster.width));
        }
        if let Some(height) = self.height
            && raster.height != height
        {
            differences.push(format!("{} high, not {height}", raster.height));
        }
        if raster.has_alpha() != self.has_alpha {
            differences.push(format!("has {} channels", raster.channels));
        }
        let is_deep = source.depth != Depth::U8;
        if source.mosaic.is_none() && is_deep != (self.bits > 8) {
            differences.push(format!("{:?} samples for {} bits", source.depth, self.bits));
        }
        let means = mean_srgb(source);
        for (channel, name) in ["red", "green", "blue"].into_iter().enumerate() {
            let Some(expected) = self.mean_srgb[channel] else { continue };
            let is_close = (means[channel] - expected).abs() <= TOLERANCE;
            if !is_close {
                differences.push(format!("mean {name} {:.1}, not {expected}", means[channel]));
            }
        }
        differences
    }
}

fn figure<T: std::str::FromStr>(cell: &str) -> Option<T> {
    if cell == "-" {
        return None;
    }
    Some(cell.parse().unwrap_or_else(|_| panic!("expected.tsv has {cell:?} for a number")))
}

/// In 8-bit levels, clipped to sRGB.
fn mean_srgb(source: &Source) -> [f64; 3] {
    let values = units(&source.raster);
    let channels = usize::from(source.raster.channels);
    let encode = |x: f64| if x <= 0.0031308 { 12.92 * x } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 };
    let is_srgb = source.space.is_srgb();
    let mut sums = [0.0; 3];
    for pixel in values.chunks_exact(channels) {
        let rgb = if channels < 3 { [pixel[0]; 3] } else { [pixel[0], pixel[1], pixel[2]] };
        let stored = rgb.map(f64::from);
        let shown = if is_srgb { stored } else { to_linear(&source.space, stored).map(encode) };
        for (sum, value) in sums.iter_mut().zip(shown) {
            *sum += value.clamp(0.0, 1.0);
        }
    }
    let pixel_count = values.len() / channels;
    sums.map(|sum| sum * 255.0 / pixel_count as f64)
}

#[test]
#[ignore = "needs DARKSLIDE_TEST_IMAGES"]
fn real_files_open_with_their_size_and_colour() {
    let folder = std::env::var_os("DARKSLIDE_TEST_IMAGES").expect("DARKSLIDE_TEST_IMAGES should name the folder");
    let folder = PathBuf::from(folder);
    let table = std::fs::read_to_string(folder.join("expected.tsv")).expect("the folder should hold expected.tsv");
    let rows_after_heading = table.lines().filter(|line| !line.starts_with('#')).skip(1);
    let mut photos: Vec<Expected> = rows_after_heading.map(Expected::parse).collect();
    if !cfg!(feature = "raw") {
        photos.retain(|photo| !photo.file.starts_with("raw/"));
    }
    assert!(!photos.is_empty());

    let mut wrong = Vec::new();
    for photo in photos {
        match open(&folder.join(&photo.file)) {
            Ok(source) => {
                for difference in photo.differences_from(&source) {
                    wrong.push(format!("{}: {difference}", photo.file));
                }
            }
            Err(error) => wrong.push(error.to_string()),
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
