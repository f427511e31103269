//! Real files, against what other programs measured. `DARKSLIDE_TEST_IMAGES` names their folder.

use std::path::PathBuf;

use super::*;

/// The programs behind the table agree with each other within this many 8-bit levels.
const TOLERANCE: f64 = 1.5;

fn mean_srgb(source: &Source) -> [f64; 3] {
    let (values, channels) = (units(&source.raster), usize::from(source.raster.channels));
    let encode = |x: f64| if x <= 0.0031308 { 12.92 * x } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 };
    let mut sums = [0.0; 3];
    for pixel in values.chunks_exact(channels) {
        let stored = [0, 1, 2].map(|c| f64::from(pixel[if channels < 3 { 0 } else { c }]));
        let shown = if source.space.is_srgb() { stored } else { to_linear(&source.space, stored).map(encode) };
        sums = [0, 1, 2].map(|c| sums[c] + shown[c].clamp(0.0, 1.0));
    }
    sums.map(|sum| sum * 255.0 / (values.len() / channels) as f64)
}

#[test]
fn real_files_open_with_their_size_and_colour() {
    let Some(folder) = std::env::var_os("DARKSLIDE_TEST_IMAGES").map(PathBuf::from) else {
        return eprintln!("skipped: DARKSLIDE_TEST_IMAGES is not set");
    };
    let table = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let mut rows: Vec<Vec<&str>> =
        table.lines().filter(|l| !l.starts_with('#')).skip(1).map(|l| l.split('\t').collect()).collect();
    rows.retain(|row| cfg!(feature = "raw") || !row[0].starts_with("raw/"));
    assert!(!rows.is_empty());

    let mut wrong = Vec::new();
    for row in rows {
        let source = match open(&folder.join(row[0])) {
            Ok(source) => source,
            Err(error) => {
                wrong.push(error.to_string());
                continue;
            }
        };
        let (raster, [red, green, blue]) = (&source.raster, mean_srgb(&source));
        let found = [(1, raster.width.into(), 0.0), (2, raster.height.into(), 0.0)]
            .into_iter()
            .chain([(5, red), (6, green), (7, blue)].map(|(column, mean)| (column, mean, TOLERANCE)));
        for (column, value, tolerance) in found {
            if row[column].parse().is_ok_and(|expected: f64| (value - expected).abs() > tolerance) {
                wrong.push(format!("{}: {value:.1}, not {} (column {column})", row[0], row[column]));
            }
        }
        let deep = row[3].parse::<u32>().unwrap() > 8;
        if raster.has_alpha() != (row[4] == "yes") || (source.mosaic.is_none() && deep != (source.depth != Depth::U8)) {
            wrong.push(format!("{}: {} channels of {:?}", row[0], raster.channels, source.depth));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
