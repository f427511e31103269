//! JPEG XL in.

use jxl_oxide::color::{ColourEncoding, Primaries, WhitePoint};
use jxl_oxide::image::BitDepth;
use jxl_oxide::{AllocTracker, EnumColourEncoding, JxlImage, RenderingIntent};
use rayon::prelude::*;

use super::Decoded;
use crate::io::color::{self, Tag};
use crate::io::error::{Cause, Result};
use crate::io::orientation::Orientation;
use crate::io::raster::{BATCH, check_dimensions, each_depth};
use crate::io::{ColorSpace, Depth, MAX_PIXELS, Metadata, Raster, Samples};

/// The decoder works in several planes of floats. A frame may be larger than the image, so this limit is separate.
const MAX_BYTES_PER_PIXEL: u64 = 64;
/// The brightness of 1 in the XYB colour space.
const XYB_NITS: f32 = 255.0;

pub fn decode(file: &[u8]) -> Result<Decoded> {
    let budget = AllocTracker::with_limit(usize::try_from(MAX_PIXELS * MAX_BYTES_PER_PIXEL).unwrap_or(usize::MAX));
    let mut image = JxlImage::builder().alloc_tracker(budget).read(file).map_err(Cause::damaged)?;
    check_dimensions(image.width().into(), image.height().into())?;
    if !image.is_loading_done() {
        return Err(Cause::Truncated);
    }
    if image.num_loaded_keyframes() == 0 {
        return Err(Cause::damaged("it holds no frame"));
    }

    let mut notes = Vec::new();
    let (mut raster, tag) = if !would_be_clipped(&image) {
        render_as_stored(&image)?
    } else if stays_in_xyb(&image) {
        render_from_xyb(&mut image)?
    } else {
        notes.push("Colours outside sRGB are lost from a lossy JPEG XL with frames or layers.".to_owned());
        render_as_stored(&image)?
    };
    if image.image_header().metadata.ec_info.iter().find_map(|channel| channel.alpha_associated()) == Some(true) {
        raster.unpremultiply();
    }
    if matches!(tag, Tag::Cmyk(_)) {
        raster.invert_channels(4);
    }

    // The decoder has applied the header's orientation, which overrules EXIF's.
    let decoded =
        Decoded { orientation: Orientation::default(), notes, ..Decoded::new(raster, tag, Metadata::from_file(file)) };
    Ok(decoded.first_of(image.num_loaded_keyframes(), "frames"))
}

/// A lossy file is stored in XYB, and the decoder takes that to any other primaries by way of sRGB's gamut.
fn would_be_clipped(image: &JxlImage) -> bool {
    let header = &image.image_header().metadata;
    let has_srgb_primaries = match &header.colour_encoding {
        ColourEncoding::Enum(named) => named.primaries == Primaries::Srgb && named.white_point == WhitePoint::D65,
        ColourEncoding::IccProfile(_) => false,
    };
    header.xyb_encoded && !header.grayscale() && !has_srgb_primaries
}

/// Frames that others may be drawn over leave XYB within the decoder, unless the file has an ICC profile.
fn stays_in_xyb(image: &JxlImage) -> bool {
    let frames = (0..image.num_loaded_frames()).filter_map(|index| image.frame(index));
    let layers = frames.filter(|frame| frame.header().frame_type.is_normal_frame()).count();
    layers == 1 || image.original_icc().is_some()
}

fn render_as_stored(image: &JxlImage) -> Result<(Raster, Tag)> {
    // A lossy file with a profile may come out in another space than it was made in.
    let is_converted = image.image_header().metadata.xyb_encoded
        && image.original_icc().is_some_and(|original| original != image.rendered_icc());
    let depth = match stored_depth(image) {
        Depth::U8 if is_converted => Depth::U16,
        depth => depth,
    };
    Ok((render(image, depth)?, rendered_tag(image)))
}

/// Takes XYB to the space that the photo was made in, without the decoder's help.
fn render_from_xyb(image: &mut JxlImage) -> Result<(Raster, Tag)> {
    let original = image.original_icc().map_or_else(|| rendered_tag(image), |icc| Tag::Icc(icc.to_vec()));
    let (space, depth) = match original.rgb_space() {
        Some(space) => (space, stored_depth(image)),
        None => (ColorSpace::prophoto(), Depth::U16),
    };
    image.request_color_encoding(EnumColourEncoding::xyb(RenderingIntent::Perceptual));
    let mut raster = render(image, Depth::F32)?;

    let header = &image.image_header().metadata;
    let white_nits = if space.is_hdr() { color::WHITE_NITS as f32 } else { header.tone_mapping.intensity_target };
    let opsin = &header.opsin_inverse_matrix;
    let cube_root_bias = opsin.opsin_bias.map(f32::cbrt);
    let channels = usize::from(raster.channels);
    if let Samples::F32(values) = &mut raster.samples {
        // The inverse XYB transform of ISO/IEC 18181-1, which gives linear sRGB.
        values.par_chunks_exact_mut(channels).with_min_len(BATCH).for_each(|pixel| {
            let compressed = [pixel[1] + pixel[0], pixel[1] - pixel[0], pixel[2]];
            let [l, m, s] = [0, 1, 2].map(|i| (compressed[i] - cube_root_bias[i]).powi(3) + opsin.opsin_bias[i]);
            let light = opsin.inv_mat.map(|row| (row[0] * l + row[1] * m + row[2] * s) * XYB_NITS / white_nits);
            pixel[..3].copy_from_slice(&light);
        });
    }
    let (raster, space) = color::from_linear_srgb(raster, space, depth);
    Ok((raster, Tag::Space(space)))
}

fn render(image: &JxlImage, depth: Depth) -> Result<Raster> {
    let render = image.render_frame(0).map_err(Cause::damaged)?;
    let mut stream = render.stream();
    let mut raster = Raster::try_zeroed(image.width(), image.height(), stream.channels() as u8, depth)?;
    if each_depth!(&mut raster.samples, values => stream.write_to_buffer(values) != values.len()) {
        return Err(Cause::damaged("its frame does not fill the image"));
    }
    Ok(raster)
}

fn stored_depth(image: &JxlImage) -> Depth {
    match image.image_header().metadata.bit_depth {
        BitDepth::IntegerSample { bits_per_sample: ..=8 } => Depth::U8,
        BitDepth::IntegerSample { .. } => Depth::U16,
        BitDepth::FloatSample { .. } => Depth::F32,
    }
}

fn rendered_tag(image: &JxlImage) -> Tag {
    let encoding = &image.image_header().metadata.colour_encoding;
    let is_d65 = matches!(encoding, ColourEncoding::Enum(named) if named.white_point == WhitePoint::D65);
    match image.rendered_cicp() {
        _ if image.pixel_format().has_black() => Tag::Cmyk(Some(image.rendered_icc())),
        // JPEG XL has one code for P3, and gives the white separately.
        Some([primaries, transfer @ (8 | 13 | 16 | 18), ..]) if is_d65 => {
            Tag::Cicp { primaries: if primaries == 11 { 12 } else { primaries.into() }, transfer: transfer.into() }
        }
        _ => Tag::Icc(image.rendered_icc()),
    }
}
