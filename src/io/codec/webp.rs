//! WebP in and out. libwebp codes the pixels, and `img_parts` handles the chunks around them.

use img_parts::riff::{RiffChunk, RiffContent};
use img_parts::webp::{CHUNK_ANMF, CHUNK_EXIF, CHUNK_ICCP, CHUNK_VP8, CHUNK_VP8L, CHUNK_VP8X, CHUNK_XMP, WebP};
use img_parts::{Bytes, ImageICC};
use webp::{BitstreamFeatures, Decoder, Encoder, PixelLayout, WebPConfig};

use super::{Decoded, EncoderInput};
use crate::io::color::Tag;
use crate::io::error::{Cause, Result};
use crate::io::raster::{check_dimensions, check_inflation};
use crate::io::{Depth, Metadata, Raster, Samples, own_export};

/// The flags of the extended header.
const HAS_ICC: u8 = 0x20;
const HAS_ALPHA: u8 = 0x10;
const HAS_EXIF: u8 = 0x08;
const HAS_XMP: u8 = 0x04;
/// A frame starts with its place, size and timing.
const FRAME_HEAD: usize = 16;
/// An encoder pads its data with a few zeros, and never with this many.
const SPARE_ZEROS: usize = 32;

pub fn decode(file: &[u8]) -> Result<Decoded> {
    let stated_len = u32::from_le_bytes(*file[4..].first_chunk().ok_or(Cause::Truncated)?);
    let webp = parse(file[8..].get(4..stated_len as usize).ok_or(Cause::Truncated)?)?;
    let raster = match webp.chunk_by_id(CHUNK_ANMF) {
        Some(frame) => first_frame(&webp, data_of(frame), file.len())?,
        None => still(file, &webp)?,
    };
    let tag = Tag::from_icc(webp.icc_profile().map(|profile| profile.to_vec()));
    let frames = webp.chunks_by_id(CHUNK_ANMF).count();
    Ok(Decoded::new(raster, tag, Metadata::from_file(file)).first_of(frames, "frames"))
}

/// Parses a row of chunks: a file's without its header, or a frame's.
fn parse(chunks: &[u8]) -> Result<WebP> {
    // Some writers do not pad the last chunk to an even length, which the parser insists on.
    let padding = &[0][..chunks.len() % 2];
    let len = ((4 + chunks.len() + padding.len()) as u32).to_le_bytes();
    let parsed = WebP::from_bytes([b"RIFF", &len[..], b"WEBP", chunks, padding].concat().into());
    match parsed {
        Ok(webp) if webp.has_chunk([0; 4]) => Err(zeroed_tail()),
        Ok(webp) => Ok(webp),
        Err(_) if ends_in_zeros(chunks, SPARE_ZEROS) => Err(zeroed_tail()),
        Err(_) => Err(Cause::Truncated),
    }
}

/// `file` is the bytes of `webp`.
fn still(file: &[u8], webp: &WebP) -> Result<Raster> {
    let features = BitstreamFeatures::new(file).ok_or(Cause::damaged("its WebP header is not valid"))?;
    let (width, height) = check_dimensions(features.width().into(), features.height().into())?;
    if has_zeroed_tail(webp) {
        return Err(zeroed_tail());
    }
    let image = Decoder::new(file).decode().ok_or(Cause::damaged("its WebP data is not valid"))?;
    Ok(Raster { width, height, channels: if image.is_alpha() { 4 } else { 3 }, samples: Samples::U8(image.to_vec()) })
}

/// An interrupted copy leaves zeros, and they decode without an error. A picture whose bottom is flat ends in zeros
/// too. The difference is that the decoder needs all of those, and runs out of data when some are taken away.
fn has_zeroed_tail(webp: &WebP) -> bool {
    let Some(picture) = webp.chunk_by_id(CHUNK_VP8).or(webp.chunk_by_id(CHUNK_VP8L)) else { return false };
    let data = data_of(picture);
    if !ends_in_zeros(&data, SPARE_ZEROS) {
        return false;
    }
    let shortened = chunk(picture.id(), data.slice(..data.len() - SPARE_ZEROS));
    Decoder::new(&assemble(vec![shortened])).decode().is_some()
}

fn ends_in_zeros(bytes: &[u8], count: usize) -> bool {
    bytes.iter().rev().take_while(|&&byte| byte == 0).take(count).count() == count
}

fn zeroed_tail() -> Cause {
    Cause::damaged("it ends in zeros, as after an interrupted copy")
}

/// Decodes one frame as a file of its own, and puts it on the transparent canvas.
fn first_frame(animation: &WebP, frame: Bytes, file_len: usize) -> Result<Raster> {
    let (width, height) = animation.dimensions().ok_or(Cause::damaged("its WebP header is not valid"))?;
    check_dimensions(width.into(), height.into())?;
    check_inflation(width, height, file_len)?;
    let (head, chunks) = frame.split_at_checked(FRAME_HEAD).ok_or(Cause::Truncated)?;
    let left = 2 * u32::from_le_bytes([head[0], head[1], head[2], 0]);
    let top = 2 * u32::from_le_bytes([head[3], head[4], head[5], 0]);

    let mut alone = parse(chunks)?;
    alone.chunks_mut().insert(0, chunk(CHUNK_VP8X, [&[HAS_ALPHA, 0, 0, 0], &head[6..12]].concat()));
    let part = still(&assemble(alone.chunks().clone()), &alone)?;
    if left + part.width > width || top + part.height > height {
        return Err(Cause::damaged("its first frame lies outside the image"));
    }
    let mut canvas = Raster::zeroed(width, height, 4, Depth::U8);
    let rows = canvas.samples.bytes_mut().chunks_exact_mut(4 * width as usize).skip(top as usize);
    for (out, row) in rows.zip(part.samples.bytes().chunks_exact(part.row_len())) {
        for (out, pixel) in out[4 * left as usize..].chunks_exact_mut(4).zip(row.chunks_exact(part.channels.into())) {
            out[3] = u8::MAX;
            out[..pixel.len()].copy_from_slice(pixel);
        }
    }
    Ok(canvas)
}

pub fn encode(export: &EncoderInput) -> Result<Vec<u8>> {
    let plain = compress(export)?;
    let mut flags = HAS_ICC;
    if BitstreamFeatures::new(&plain).is_some_and(|features| features.has_alpha()) {
        flags |= HAS_ALPHA;
    }
    let mut picture = WebP::from_bytes(plain.into()).map_err(Cause::other)?;
    picture.remove_chunks_by_id(CHUNK_VP8X);

    let mut chunks = vec![chunk(CHUNK_ICCP, export.icc.clone())];
    chunks.append(picture.chunks_mut());
    if let Some(exif) = &export.metadata.exif {
        flags |= HAS_EXIF;
        chunks.push(chunk(CHUNK_EXIF, exif.to_block()));
    }
    if let Some(xmp) = export.metadata.xmp.to_packet() {
        flags |= HAS_XMP;
        chunks.push(chunk(CHUNK_XMP, xmp));
    }
    if own_export::needs_mark(&export.icc) {
        chunks.push(chunk(own_export::WEBP_CHUNK, own_export::MARK));
    }
    let [width, height] = [export.raster.width, export.raster.height].map(|side| (side - 1).to_le_bytes());
    chunks.insert(0, chunk(CHUNK_VP8X, [&[flags, 0, 0, 0], &width[..3], &height[..3]].concat()));
    Ok(assemble(chunks))
}

/// A file with the pixels alone.
fn compress(export: &EncoderInput) -> Result<Vec<u8>> {
    let mut config = WebPConfig::new().map_err(|()| Cause::other("libwebp did not start"))?;
    config.thread_level = 1;
    if export.encoding.lossless {
        config.lossless = 1;
        // Otherwise the colour under transparent pixels would be lost.
        config.exact = 1;
        // Both now say how hard to try.
        config.quality = 25.0;
        config.method = 3;
    } else {
        config.quality = export.encoding.quality.into();
    }
    let raster = export.raster.clone();
    export.in_background(move || {
        let layout = if raster.has_alpha() { PixelLayout::Rgba } else { PixelLayout::Rgb };
        let encoder = Encoder::new(raster.samples.bytes(), layout, raster.width, raster.height);
        match encoder.encode_advanced(&config) {
            Ok(file) => Ok(file.to_vec()),
            Err(error) => Err(Cause::other(format_args!("libwebp failed with {error:?}"))),
        }
    })
}

fn chunk(id: [u8; 4], data: impl Into<Bytes>) -> RiffChunk {
    RiffChunk::new(id, RiffContent::Data(data.into()))
}

fn data_of(chunk: &RiffChunk) -> Bytes {
    chunk.content().data().cloned().unwrap_or_default()
}

fn assemble(chunks: Vec<RiffChunk>) -> Vec<u8> {
    let file = RiffChunk::new(*b"RIFF", RiffContent::List { kind: Some(*b"WEBP"), subchunks: chunks });
    file.encoder().bytes().into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::fixtures::noise;

    fn compressed(raster: &Raster, lossless: bool) -> Vec<u8> {
        let encoder = Encoder::from_rgb(raster.samples.bytes(), raster.width, raster.height);
        if lossless { encoder.encode_lossless().to_vec() } else { encoder.encode(80.0).to_vec() }
    }

    #[test]
    fn a_file_whose_tail_is_zeros_is_damaged() {
        let whole = compressed(&noise(96, 64, 3, Depth::U8), false);
        let mut chunks = parse(&whole[12..]).unwrap().chunks().clone();
        chunks.push(chunk(CHUNK_XMP, "text ".repeat(40)));
        for whole in [assemble(chunks), whole] {
            assert!(decode(&whole).is_ok());
            for tenths in 3..10 {
                let mut file = whole.clone();
                file[whole.len() * tenths / 10..].fill(0);
                assert!(matches!(decode(&file), Err(Cause::Damaged(_))), "zeros from {tenths} tenths");
            }
        }
    }

    #[test]
    fn a_picture_that_ends_in_zeros_because_it_is_flat_opens() {
        let mut raster = noise(1024, 2048, 3, Depth::U8);
        raster.samples.bytes_mut()[3 * 1024 * 8..].fill(128);
        let file = compressed(&raster, false);
        assert!(ends_in_zeros(&file, SPARE_ZEROS), "{:?}", &file[file.len() - 64..]);
        assert!(decode(&file).is_ok());
    }

    #[test]
    fn a_last_chunk_without_its_padding_opens() {
        let raster = noise(8, 8, 3, Depth::U8);
        let mut file = compressed(&raster, true);
        file.extend(b"XMP \x01\0\0\0!");
        let len = (file.len() as u32 - 8).to_le_bytes();
        file[4..8].copy_from_slice(&len);
        assert!(decode(&file).unwrap().raster == raster);
    }
}
