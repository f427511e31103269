//! JPEG XL in.

use jxl_oxide::color::{ColourEncoding, WhitePoint};
use jxl_oxide::image::BitDepth;
use jxl_oxide::{AllocTracker, JxlImage};

use super::Decoded;
use crate::io::color::Tag;
use crate::io::error::{Cause, Result};
use crate::io::orientation::Orientation;
use crate::io::raster::{Sample, check_dimensions, each_depth};
use crate::io::{Depth, MAX_PIXELS, Metadata, Raster};

/// The decoder works in several planes of floats. A frame may be larger than the image, so this limit is separate.
const MAX_BYTES_PER_PIXEL: u64 = 64;

pub fn decode(file: &[u8]) -> Result<Decoded> {
    let budget = AllocTracker::with_limit(usize::try_from(MAX_PIXELS * MAX_BYTES_PER_PIXEL).unwrap_or(usize::MAX));
    let image = JxlImage::builder().alloc_tracker(budget).read(file).map_err(Cause::damaged)?;
    let (width, height) = check_dimensions(image.width().into(), image.height().into())?;
    if !image.is_loading_done() {
        return Err(Cause::Truncated);
    }
    if image.num_loaded_keyframes() == 0 {
        return Err(Cause::damaged("it holds no frame"));
    }

    let header = &image.image_header().metadata;
    let icc = image.rendered_icc();
    let depth = match header.bit_depth {
        BitDepth::FloatSample { .. } => Depth::F32,
        // A lossy file with a profile may come out in another space than it was made in, even a linear one.
        _ if header.xyb_encoded && image.original_icc().is_some_and(|original| original != icc) => Depth::U16,
        BitDepth::IntegerSample { bits_per_sample: ..=8 } => Depth::U8,
        BitDepth::IntegerSample { .. } => Depth::U16,
    };
    let render = image.render_frame(0).map_err(Cause::damaged)?;
    let mut stream = render.stream();
    let mut raster = Raster::zeroed(width, height, stream.channels() as u8, depth);
    if each_depth!(&mut raster.samples, values => stream.write_to_buffer(values) != values.len()) {
        return Err(Cause::damaged("its frame does not fill the image"));
    }
    if header.ec_info.iter().find_map(|channel| channel.alpha_associated()) == Some(true) {
        raster.unpremultiply();
    }

    let is_d65 = matches!(&header.colour_encoding, ColourEncoding::Enum(named) if named.white_point == WhitePoint::D65);
    let tag = match image.rendered_cicp() {
        _ if image.pixel_format().has_black() => {
            each_depth!(&mut raster.samples, values => invert_inks(values, raster.channels.into()));
            Tag::Cmyk(Some(icc))
        }
        // JPEG XL has one code for P3, and gives the white separately.
        Some([primaries, transfer @ (8 | 13 | 16 | 18), ..]) if is_d65 => {
            Tag::Cicp { primaries: if primaries == 11 { 12 } else { primaries.into() }, transfer: transfer.into() }
        }
        _ => Tag::Icc(icc),
    };
    // The decoder has applied the header's orientation, which overrules EXIF's.
    let decoded =
        Decoded { orientation: Orientation::default(), ..Decoded::new(raster, tag, Metadata::from_file(file)) };
    Ok(decoded.first_of(image.num_loaded_keyframes(), "frames"))
}

fn invert_inks<T: Sample>(values: &mut [T], channels: usize) {
    values
        .chunks_exact_mut(channels)
        .flat_map(|pixel| &mut pixel[..4])
        .for_each(|ink| *ink = T::from_unit(1.0 - ink.to_unit()));
}
