//! JPEG 2000 in, as a JP2 file or a bare codestream.

use hayro_jpeg2000::{ColorSpace, ComponentData, DecodeSettings, DecoderContext, Image};

use super::Decoded;
use crate::io::color::Tag;
use crate::io::error::{Cause, Result};
use crate::io::raster::{Sample, check_dimensions, check_inflation, each_depth};
use crate::io::{Depth, Metadata, Raster};

/// The start of a codestream, and the marker of its size.
const CODESTREAM_START: &[u8] = &[0xFF, 0x4F, 0xFF, 0x51];

pub fn decode(file: &[u8]) -> Result<Decoded> {
    if is_high_throughput(file) {
        return Err(Cause::unsupported("high-throughput JPEG 2000"));
    }
    // Only the lenient reading takes an unnamed fourth channel for alpha, and only the strict one notices damage.
    let header = Image::new(file, &DecodeSettings::default()).map_err(Cause::damaged)?;
    let (width, height) = check_dimensions(header.width().into(), header.height().into())?;
    check_inflation(width, height, file.len())?;
    let image = Image::new(file, &DecodeSettings { strict: true, ..Default::default() }).map_err(Cause::damaged)?;
    let mut context = DecoderContext::default();
    let decoded = image.decode(&mut context).map_err(Cause::damaged)?;
    let components = decoded.components();

    let tag = match header.color_space() {
        ColorSpace::CMYK if !file.starts_with(CODESTREAM_START) => Tag::Cmyk(None),
        ColorSpace::Icc { profile, num_channels: 4 } => Tag::Cmyk(Some(profile.clone())),
        ColorSpace::Icc { profile, .. } if profile.get(16..20) == Some(b"Lab ") => {
            return Err(Cause::unsupported("JPEG 2000 in Lab colour"));
        }
        ColorSpace::Icc { profile, .. } => Tag::Icc(profile.clone()),
        _ => Tag::Untagged,
    };
    let channels = if matches!(tag, Tag::Cmyk(_)) { 4..=5 } else { 1..=4 };
    if !channels.contains(&components.len()) {
        return Err(Cause::unsupported(format_args!("JPEG 2000 with {} channels", components.len())));
    }
    if components.iter().any(|component| component.samples().len() != width as usize * height as usize) {
        return Err(Cause::damaged("its channels do not fill the image"));
    }
    let depth = if components.iter().all(|component| component.bit_depth() <= 8) { Depth::U8 } else { Depth::U16 };
    let mut raster = Raster::try_zeroed(width, height, components.len() as u8, depth)?;
    each_depth!(&mut raster.samples, values => interleave(components, values));
    Ok(Decoded::new(raster, tag, Metadata::from_file(file)))
}

/// From the capabilities, which follow the length of the size's segment.
fn is_high_throughput(file: &[u8]) -> bool {
    let start = file.array_windows::<7>().find(|bytes| bytes.starts_with(CODESTREAM_START));
    start.is_some_and(|&[.., capabilities]| capabilities & 0x40 != 0)
}

fn interleave<T: Sample>(components: &[ComponentData], values: &mut [T]) {
    for (channel, component) in components.iter().enumerate() {
        let largest = f32::from(component.bit_depth()).exp2() - 1.0;
        for (value, sample) in values[channel..].iter_mut().step_by(components.len()).zip(component.samples()) {
            *value = T::from_unit(sample / largest);
        }
    }
}
