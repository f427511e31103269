//! The metadata chunks of a PNG file, which may stand before or after the pixels.

use std::io::Read;

use flate2::read::ZlibDecoder;

use super::{Blocks, Chunk, photoshop};
use crate::io::content::{Content, MAX_BLOCK};
use crate::io::metadata::{Exif, Resolution, text};

pub const XMP_KEYWORD: &str = "XML:com.adobe.xmp";
pub const COMMENT_KEYWORD: &str = "Comment";
const METRE: u8 = 1;

/// The content of a text chunk.
#[derive(Clone, PartialEq, Debug)]
pub struct Text {
    pub keyword: String,
    pub text: String,
}

pub fn chunks(file: Content<'_>) -> impl Iterator<Item = Chunk<'_>> {
    let all = super::chunks(file.skip(8), |rest| {
        let data = rest.part(8, rest.be_u32(0)?)?;
        Some((Chunk { name: rest.array(4)?, data }, 12 + data.len()))
    });
    all.take_while(|chunk| &chunk.name != b"IEND")
}

pub(super) fn read(blocks: &mut Blocks, file: Content) {
    // One allowance for all chunks, since each may inflate to a thousand times its size.
    let mut room = MAX_BLOCK;
    for chunk in chunks(file) {
        match &chunk.name {
            b"eXIf" => blocks.exif = Exif::read(chunk.data).or(blocks.exif.take()),
            b"pHYs" => blocks.resolutions.extend(resolution(chunk.data)),
            b"tEXt" | b"zTXt" | b"iTXt" => {
                if let Some(text) = read_text(chunk, &mut room) {
                    add_text(blocks, text);
                }
            }
            _ => {}
        }
    }
}

fn resolution(data: Content) -> Option<Resolution> {
    if data.array(8)? != [METRE] {
        return None;
    }
    Resolution::per_metre(data.be_u32(0)? as f64, data.be_u32(4)? as f64)
}

fn read_text(chunk: Chunk, room: &mut u64) -> Option<Text> {
    let data = chunk.data.read()?;
    let (keyword, rest) = split_at_zero(&data)?;
    let (is_compressed, stored) = match &chunk.name {
        b"tEXt" => (false, rest),
        b"zTXt" => (true, rest.get(1..)?),
        _ => {
            let (_language, after_language) = split_at_zero(rest.get(2..)?)?;
            let (_translated_keyword, stored) = split_at_zero(after_language)?;
            (rest[0] != 0, stored)
        }
    };
    let mut inflated = Vec::new();
    if is_compressed {
        let outcome = ZlibDecoder::new(stored).take(*room).read_to_end(&mut inflated);
        *room -= inflated.len() as u64;
        if outcome.is_err() || *room == 0 {
            return None;
        }
    }
    let bytes = if is_compressed { &inflated } else { stored };
    Some(Text { keyword: text::decode_field(keyword), text: text::decode_field(bytes) })
}

fn split_at_zero(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let zero = bytes.iter().position(|&byte| byte == 0)?;
    Some((&bytes[..zero], &bytes[zero + 1..]))
}

fn add_text(blocks: &mut Blocks, Text { keyword, text }: Text) {
    if keyword == XMP_KEYWORD {
        blocks.xmp.push(text.into_bytes());
    } else if keyword.eq_ignore_ascii_case(COMMENT_KEYWORD) {
        blocks.comments.push(text);
    } else if let Some(kind) = keyword.strip_prefix("Raw profile type ") {
        add_raw_profile(blocks, kind, &text);
    } else {
        blocks.texts.push(Text { keyword, text });
    }
}

/// ImageMagick's older form of a block: a name, a length, then hex digits.
fn add_raw_profile(blocks: &mut Blocks, kind: &str, text: &str) -> Option<()> {
    let mut digits = text.split_whitespace().skip(2).flat_map(str::chars).map(|c| c.to_digit(16));
    let mut block = Vec::new();
    while let (Some(high), Some(low)) = (digits.next(), digits.next()) {
        block.push((high? * 16 + low?) as u8);
    }
    match kind {
        "exif" | "APP1" if blocks.exif.is_none() => blocks.exif = Exif::parse(&block),
        "xmp" => blocks.xmp.push(block),
        "iptc" | "8bim" if block.starts_with(photoshop::SIGNATURE) => {
            photoshop::read_resources(blocks, Content::in_memory(&block))?;
        }
        "iptc" => blocks.iptc = Some(block),
        _ => {}
    }
    Some(())
}
