//! JPEG out, on all cores.
//!
//! Bands of rows are compressed as separate images with the same tables. A restart marker resets a decoder to the
//! state in which each of those began, so their data joined by such markers is one baseline JPEG.

use img_parts::jpeg::markers::{APP0, DRI, EOI, RST0, SOF0, SOS};
use rayon::prelude::*;
use turbojpeg::{Image, PixelFormat, Subsamp};

use super::EncoderInput;
use super::jpeg_gain_map;
use super::jpeg_segment::{self as segment, Segments};
use crate::io::error::{Cause, Result};
use crate::io::{Raster, Subsampling, gain_map};

/// About this many coding units make a band. A restart interval holds at most 65535.
const BAND_UNITS: usize = 8192;
/// An error in a gain map is multiplied by its range, so it does not follow a low quality down.
const LEAST_MAP_QUALITY: u8 = 90;

pub fn encode(export: &EncoderInput) -> Result<Vec<u8>> {
    let quality = export.encoding.quality;
    let subsamp = match export.encoding.subsampling.resolve(quality) {
        Subsampling::S444 => Subsamp::None,
        Subsampling::S422 => Subsamp::Sub2x1,
        _ => Subsamp::Sub2x2,
    };
    let Some(map) = export.gain_map else {
        return append_pixels(segment::start_file(export, "")?, export.raster, quality, subsamp, export);
    };
    let map_subsamp = if map.has_colors() { Subsamp::None } else { Subsamp::Gray };
    let map_start = jpeg_gain_map::start_map(&map.meaning);
    let map_file = append_pixels(map_start, &map.raster, quality.max(LEAST_MAP_QUALITY), map_subsamp, export)?;
    let start = segment::start_file(export, &gain_map::xmp::describe_photo(map_file.len()))?;
    let pixels = append_pixels(Vec::new(), export.raster, quality, subsamp, export)?;
    Ok(jpeg_gain_map::join(start, &pixels, &map_file))
}

/// Adds all that follows the metadata: the tables, the coded pixels and the end marker.
fn append_pixels(
    mut file: Vec<u8>,
    raster: &Raster,
    quality: u8,
    subsamp: Subsamp,
    export: &EncoderInput,
) -> Result<Vec<u8>> {
    let format = if raster.channels == 1 { PixelFormat::GRAY } else { PixelFormat::RGB };
    let width = raster.width as usize;
    let pitch = raster.row_bytes();
    let units_across = width.div_ceil(subsamp.mcu_width());
    let units_down = BAND_UNITS.div_ceil(units_across);
    let compress = |pixels: &[u8]| {
        export.check_cancel()?;
        let band = Image { pixels, width, pitch, height: pixels.len() / pitch, format };
        turbojpeg::compress(band, quality.into(), subsamp).map(|data| data.to_vec()).map_err(Cause::other)
    };
    let band_bytes = pitch * subsamp.mcu_height() * units_down;
    let bands: Vec<_> = raster.samples.bytes().par_chunks(band_bytes).map(compress).collect::<Result<_>>()?;

    file.reserve(bands.iter().map(Vec::len).sum());
    for (marker, payload) in Segments::parse(&bands[0])?.list {
        match marker {
            APP0 => {}
            SOF0 => {
                let height = (raster.height as u16).to_be_bytes();
                segment::write(&mut file, SOF0, &[&payload[..1], &height, &payload[3..]]);
            }
            SOS if bands.len() > 1 => {
                let restart_interval = ((units_across * units_down) as u16).to_be_bytes();
                segment::write(&mut file, DRI, &[&restart_interval]);
                segment::write(&mut file, SOS, &[payload]);
            }
            _ => segment::write(&mut file, marker, &[payload]),
        }
    }
    for (i, band) in bands.iter().enumerate() {
        // Each band ends with EOI, which becomes the restart marker.
        file.extend_from_slice(Segments::parse(band)?.data);
        file.pop();
        file.push(if i + 1 == bands.len() { EOI } else { RST0 + (i % 8) as u8 });
    }
    Ok(file)
}
