//! JPEG XL out.

use jixel::{ColorEncoding, EncodeConfig};

use super::EncoderInput;
use crate::io::error::{Cause, Result};
use crate::io::{OutputSpace, Raster, Samples, own_export};

/// The boxes that a container starts with.
const SIGNATURE: &[u8] = b"\0\0\0\x0cJXL \r\n\x87\n\0\0\0\x14ftypjxl \0\0\0\0jxl ";

pub fn encode(export: &EncoderInput) -> Result<Vec<u8>> {
    let config =
        EncodeConfig::default().with_quality(export.encoding.quality.into()).with_lossless(export.encoding.lossless);
    let config = if export.space.is_srgb() {
        config
    } else if export.encoding.space == OutputSpace::DisplayP3 {
        config.with_color_encoding(ColorEncoding::display_p3())
    } else if export.encoding.lossless {
        config.with_icc_profile(export.icc.clone())
    } else {
        return Err(Cause::other("a lossy JPEG XL is written in sRGB or Display P3. Choose one of those, or lossless"));
    };
    let raster = export.raster.clone();
    let coded = export.in_background(move || compress(&raster, &config))?;

    // The encoder adds a container of its own only where the picture needs a higher level.
    let mut file =
        if coded.starts_with(&SIGNATURE[..12]) { coded } else { [SIGNATURE, &boxed(b"jxlc", &coded)].concat() };
    if let Some(exif) = &export.metadata.exif {
        file.extend(boxed(b"Exif", &[&[0; 4], &exif.to_block()[..]].concat()));
    }
    if let Some(xmp) = export.metadata.xmp.to_packet() {
        file.extend(boxed(b"xml ", xmp.as_bytes()));
    }
    file.extend(boxed(&own_export::FREE_BOX, own_export::MARK.as_bytes()));
    Ok(file)
}

fn boxed(name: &[u8; 4], content: &[u8]) -> Vec<u8> {
    [&(content.len() as u32 + 8).to_be_bytes(), name, content].concat()
}

fn compress(raster: &Raster, config: &EncodeConfig) -> Result<Vec<u8>> {
    let [width, height] = [raster.width, raster.height].map(|side| side as usize);
    let coded = match (&raster.samples, raster.has_alpha()) {
        (Samples::U8(values), false) => jixel::encode_image(values, width, height, config),
        (Samples::U8(values), true) => jixel::encode_image_with_alpha(values, width, height, config),
        (Samples::U16(values), false) => jixel::encode_image_16bit(values, width, height, config),
        (Samples::U16(values), true) => jixel::encode_image_with_alpha_16bit(values, width, height, config),
        (Samples::F32(_), _) => return Err(Cause::other("JPEG XL is not written from floats")),
    };
    coded.map_err(Cause::other)
}
