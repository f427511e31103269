//! What was found in a photo's file, in a photographer's words. The info panel and `darkslide info` both show it.

use crate::io::{Mosaic, Source};

/// A label and a value for each fact.
pub fn of_file(source: &Source) -> Vec<(&'static str, String)> {
    let (width, height) = source.size();
    let megapixels = f64::from(width) * f64::from(height) / 1e6;
    let mut rows = vec![("Size", format!("{width} × {height}, {megapixels:.1} MP"))];
    rows.push(("Colour", format!("{}-bit {}", source.depth.bits(), color_space(source))));
    rows.extend(source.mosaic.as_ref().map(|mosaic| ("Sensor", sensor(source, mosaic))));
    rows.extend(color_profile(source).map(|profile| ("Colour profile", profile)));
    if let Some(preview) = &source.preview {
        let (width, height) = preview.size();
        rows.push(("Preview", format!("{width} × {height}, embedded")));
    }
    if let Some(map) = &source.gain_map {
        rows.push(("HDR gain map", format!("Up to {:.1} stops", map.most_stops())));
    }
    let corrections = corrections(source);
    if !corrections.is_empty() {
        rows.push(("Corrections", corrections.join(", ")));
    }
    rows.extend(not_applied(source).iter().map(|name| ("Not applied", name.clone())));
    rows.extend(source.notes.iter().map(|note| ("Note", note.clone())));
    rows
}

pub fn color_space(source: &Source) -> &str {
    if source.mosaic.is_some() { "RAW" } else { source.space.name() }
}

/// Where a RAW's colours come from.
pub fn color_profile(source: &Source) -> Option<String> {
    let calibration = &source.mosaic.as_ref()?.calibration;
    (!calibration.lights.is_empty()).then(|| calibration.to_string())
}

/// The names of the file's own corrections that the development applies, each once.
pub fn corrections(source: &Source) -> Vec<&'static str> {
    let Some(mosaic) = &source.mosaic else { return Vec::new() };
    let mut names = Vec::new();
    for correction in mosaic.corrections.on_samples.iter().chain(&mosaic.corrections.on_colors) {
        if !names.contains(&correction.name) {
            names.push(correction.name);
        }
    }
    names.extend(mosaic.lens.warp.as_ref().map(|_| "WarpRectilinear"));
    names.extend(mosaic.lens.vignette.as_ref().map(|_| "FixVignetteRadial"));
    names
}

pub fn not_applied(source: &Source) -> &[String] {
    source.mosaic.as_ref().map_or(&[], |mosaic| &mosaic.not_applied)
}

pub fn sensor(source: &Source, mosaic: &Mosaic) -> String {
    let kind = match (mosaic.period, source.raster.channels) {
        (0, 1) => "Monochrome",
        (0, _) => "Linear RGB",
        (2, _) => "Bayer",
        _ => "X-Trans",
    };
    match mosaic.square_size {
        Some(_) => format!("{kind}, {} × {} before scaling", source.raster.width, source.raster.height),
        None => kind.to_owned(),
    }
}
