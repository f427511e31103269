//! OpenEXR out.

use std::io::Cursor;

use exr::meta::attribute::Chromaticities;
use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};

use super::EncoderInput;
use super::exr_read::GLOW_ALPHA;
use crate::io::error::{Cause, Result};
use crate::io::{Samples, own_export};

pub fn encode(export: &EncoderInput) -> Result<Vec<u8>> {
    let raster = export.raster;
    let Samples::F32(values) = &raster.samples else { return Err(Cause::other("OpenEXR is written from floats")) };
    let size = Vec2(raster.width as usize, raster.height as usize);
    let pixel = |Vec2(x, y): Vec2<usize>| &values[(y * size.0 + x) * usize::from(raster.channels)..];
    let [red, green, blue, white] = export.space.primaries().map(|[x, y]| Vec2(x as f32, y as f32));

    let mut file = Vec::new();
    // The two images differ in type.
    macro_rules! write_with {
        ($channels:expr) => {{
            let mut image = Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, $channels);
            image.attributes.chromaticities = Some(Chromaticities { red, green, blue, white });
            image.layer_data.attributes.software_name = Some(own_export::MARK.into());
            image.layer_data.attributes.horizontal_density = export.metadata.resolution.map(|dpi| dpi.x as f32);
            image.write().to_buffered(Cursor::new(&mut file)).map_err(Cause::other)?;
        }};
    }
    if raster.has_alpha() {
        // In any other photo, so faint an alpha is the far edge of a blur.
        let has_glow = matches!(&export.original.samples, Samples::F32(values) if values.contains(&GLOW_ALPHA));
        write_with!(SpecificChannels::rgba(|at| premultiply(pixel(at), has_glow)));
    } else {
        write_with!(SpecificChannels::rgb(|at| (pixel(at)[0], pixel(at)[1], pixel(at)[2])));
    }
    Ok(file)
}

fn premultiply(pixel: &[f32], has_glow: bool) -> (f32, f32, f32, f32) {
    let alpha = pixel[3];
    // A step that mixes glowing pixels with empty ones, or fades them, leaves a share of their alpha.
    let is_glow = has_glow && alpha > 0.0 && alpha < 2.0 * GLOW_ALPHA;
    let (weight, coverage) = if is_glow { (alpha / GLOW_ALPHA, 0.0) } else { (alpha, alpha) };
    (pixel[0] * weight, pixel[1] * weight, pixel[2] * weight, coverage)
}
