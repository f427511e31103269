//! The metadata chunks of a WebP file. They follow the pixels, which are stepped over and not read.

use super::{Blocks, Chunk};
use crate::io::content::Content;
use crate::io::metadata::Exif;

pub fn chunks(file: Content<'_>) -> impl Iterator<Item = Chunk<'_>> {
    super::chunks(file.skip(12), |rest| {
        let data = rest.part(8, rest.le_u32(4)?)?;
        Some((Chunk { name: rest.array(0)?, data }, 8 + data.len().next_multiple_of(2)))
    })
}

pub(super) fn read(blocks: &mut Blocks, file: Content) {
    for chunk in chunks(file) {
        match &chunk.name {
            b"EXIF" if blocks.exif.is_none() => blocks.exif = Exif::read(chunk.data),
            b"XMP " => blocks.xmp.extend(chunk.data.to_vec()),
            _ => {}
        }
    }
}
