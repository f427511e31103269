//! PNG in.

use std::io::Cursor;

use png::{BitDepth, Decoder, DecodingError, Limits, Transformations};

use super::Decoded;
use crate::io::color::Tag;
use crate::io::error::{Cause, Result};
use crate::io::raster::check_dimensions;
use crate::io::{Depth, Metadata, Raster, Samples};

/// For the decoder's own buffers and for each text chunk, not for the pixels.
const MAX_CHUNK: usize = 128 << 20;

pub fn decode(file: &[u8]) -> Result<Decoded> {
    let mut decoder = Decoder::new_with_limits(Cursor::new(file), Limits { bytes: MAX_CHUNK });
    decoder.set_transformations(Transformations::EXPAND);
    let header = decoder.read_header_info().map_err(cause)?;
    let (width, height) = check_dimensions(header.width.into(), header.height.into())?;

    let mut reader = decoder.read_info().map_err(cause)?;
    let (color, bits) = reader.output_color_type();
    let depth = if bits == BitDepth::Sixteen { Depth::U16 } else { Depth::U8 };
    let mut raster = Raster::zeroed(width, height, color.samples() as u8, depth);
    let frame = reader.next_frame(raster.samples.bytes_mut()).map_err(cause)?;
    if (frame.width, frame.height) != (width, height) {
        return Err(Cause::damaged("its first frame does not fill the image"));
    }
    if let Samples::U16(values) = &mut raster.samples {
        values.iter_mut().for_each(|value| *value = u16::from_be(*value));
    }
    // Metadata may follow the pixels.
    reader.finish().map_err(cause)?;

    let info = reader.info();
    let tag = match (info.coding_independent_code_points, &info.icc_profile) {
        (Some(cicp), _) => {
            Tag::Cicp { primaries: cicp.color_primaries.into(), transfer: cicp.transfer_function.into() }
        }
        (None, Some(icc)) => Tag::Icc(icc.to_vec()),
        // The decoder passes over a profile that it cannot inflate, and the user should hear of it.
        (None, None) if has_chunk(file, b"iCCP") => Tag::Icc(Vec::new()),
        (None, None) => Tag::Untagged,
    };
    let frames = info.animation_control.map_or(1, |animation| animation.num_frames as usize);
    Ok(Decoded::new(raster, tag, Metadata::from_file(file)).first_of(frames, "frames"))
}

fn has_chunk(file: &[u8], name: &[u8; 4]) -> bool {
    let chunks =
        std::iter::successors(file.get(8..), |rest| rest.get(12 + u32::from_be_bytes(*rest.first_chunk()?) as usize..));
    chunks.filter_map(|chunk| chunk.get(4..8)).any(|found| found == name)
}

fn cause(error: DecodingError) -> Cause {
    match error {
        DecodingError::IoError(error) => Cause::from_stream(error),
        error => Cause::damaged(error),
    }
}
