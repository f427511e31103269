//! WebP in and out. libwebp codes the pixels; the chunks around them are handled here.

use webp::{BitstreamFeatures, Decoder, Encoder, PixelLayout, WebPConfig};

use super::{Decoded, Export};
use crate::io::color::Tag;
use crate::io::error::{Cause, Result};
use crate::io::metadata::Exif;
use crate::io::raster::check_dimensions;
use crate::io::{Depth, Metadata, Raster, Samples};

type Chunk<'a> = (&'a [u8; 4], &'a [u8]);

const HAS_ICC: u8 = 0x20;
const HAS_ALPHA: u8 = 0x10;
const HAS_EXIF: u8 = 0x08;
const HAS_XMP: u8 = 0x04;
/// A frame starts with its place, size and timing.
const FRAME_HEAD: usize = 16;

pub fn decode(file: &[u8]) -> Result<Decoded> {
    let chunks = chunks(body(file)?)?;
    let find = |name| chunks.iter().find(|chunk| chunk.0 == name).map(|chunk| chunk.1);
    let raster = match (find(b"VP8X"), find(b"ANMF")) {
        (Some(header), Some(frame)) => first_frame(header, frame)?,
        _ => still(file)?,
    };
    let metadata =
        Metadata { exif: find(b"EXIF").and_then(Exif::parse), xmp: find(b"XMP ").map(<[u8]>::to_vec), iptc: None };
    let frames = chunks.iter().filter(|chunk| chunk.0 == b"ANMF").count();
    Ok(Decoded::new(raster, Tag::from_icc(find(b"ICCP").map(<[u8]>::to_vec)), metadata).first_of(frames, "frames"))
}

fn still(file: &[u8]) -> Result<Raster> {
    let features = BitstreamFeatures::new(file).ok_or(Cause::damaged("its WebP header is not valid"))?;
    let (width, height) = check_dimensions(features.width().into(), features.height().into())?;
    let image = Decoder::new(file).decode().ok_or(Cause::damaged("its WebP data is not valid"))?;
    Ok(Raster { width, height, channels: if image.is_alpha() { 4 } else { 3 }, samples: Samples::U8(image.to_vec()) })
}

/// Decodes one frame as a file of its own, and puts it on the transparent canvas.
fn first_frame(header: &[u8], frame: &[u8]) -> Result<Raster> {
    let (head, data) = frame.split_at_checked(FRAME_HEAD).filter(|_| header.len() >= 10).ok_or(Cause::Truncated)?;
    let number = |bytes: &[u8], at: usize| u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], 0]);
    let (width, height) = check_dimensions((number(header, 4) + 1).into(), (number(header, 7) + 1).into())?;
    let (left, top) = (2 * number(head, 0), 2 * number(head, 3));

    let own_header = [&[HAS_ALPHA, 0, 0, 0], &head[6..12]].concat();
    let part = still(&assemble(&[vec![(b"VP8X", &own_header[..])], chunks(data)?].concat())?)?;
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

pub fn encode(export: &Export) -> Result<Vec<u8>> {
    let mut config = WebPConfig::new().map_err(|()| Cause::other("libwebp did not start"))?;
    config.thread_level = 1;
    if export.encoding.lossless {
        // Quality is then effort. Without `exact`, the colour under transparent pixels would be lost.
        (config.lossless, config.exact, config.quality, config.method) = (1, 1, 25.0, 3);
    } else {
        config.quality = export.encoding.quality.into();
    }
    let raster = export.raster.clone();
    let plain = export.in_background(move || {
        let layout = if raster.has_alpha() { PixelLayout::Rgba } else { PixelLayout::Rgb };
        let encoded =
            Encoder::new(raster.samples.bytes(), layout, raster.width, raster.height).encode_advanced(&config);
        encoded.map(|file| file.to_vec()).map_err(|error| Cause::other(format_args!("libwebp failed with {error:?}")))
    })?;

    let exif = export.metadata.exif.as_ref().map(Exif::to_block);
    let xmp = export.metadata.xmp.as_deref();
    let has_alpha = BitstreamFeatures::new(&plain).is_some_and(|features| features.has_alpha());
    let flags = [(HAS_ICC, true), (HAS_ALPHA, has_alpha), (HAS_EXIF, exif.is_some()), (HAS_XMP, xmp.is_some())];
    let flags = flags.into_iter().filter(|(_, set)| *set).map(|(flag, _)| flag).sum();
    let [width, height] = [export.raster.width, export.raster.height].map(|side| (side - 1).to_le_bytes());
    let header = [&[flags, 0, 0, 0], &width[..3], &height[..3]].concat();

    let mut list: Vec<Chunk> = vec![(b"VP8X", &header), (b"ICCP", &export.icc)];
    list.extend(chunks(body(&plain)?)?.into_iter().filter(|chunk| chunk.0 != b"VP8X"));
    list.extend(exif.as_deref().map(|exif| (b"EXIF", exif)));
    list.extend(xmp.map(|xmp| (b"XMP ", xmp)));
    assemble(&list)
}

/// The file's chunks, without its header or anything after its stated end.
fn body(file: &[u8]) -> Result<&[u8]> {
    let len = u32::from_le_bytes(*file[4..].first_chunk().ok_or(Cause::Truncated)?);
    file.get(12..8 + len as usize).ok_or(Cause::Truncated)
}

fn chunks(mut rest: &[u8]) -> Result<Vec<Chunk<'_>>> {
    let mut list = Vec::new();
    while let Some((name, tail)) = rest.split_first_chunk() {
        let (len, tail) = tail.split_first_chunk().ok_or(Cause::Truncated)?;
        let len = u32::from_le_bytes(*len) as usize;
        list.push((name, tail.get(..len).ok_or(Cause::Truncated)?));
        rest = tail.get(len.next_multiple_of(2)..).unwrap_or_default();
    }
    Ok(list)
}

fn assemble(chunks: &[Chunk]) -> Result<Vec<u8>> {
    let mut file = b"RIFF\0\0\0\0WEBP".to_vec();
    for &(name, data) in chunks {
        file.extend(name);
        file.extend((data.len() as u32).to_le_bytes());
        file.extend(data);
        file.resize(file.len().next_multiple_of(2), 0);
    }
    let len = u32::try_from(file.len() - 8).map_err(|_| Cause::unsupported("a WebP file of over 4 GB"))?;
    file[4..8].copy_from_slice(&len.to_le_bytes());
    Ok(file)
}
