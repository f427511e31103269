//! The segments at the start of a JPEG file, and the metadata in them.

use std::borrow::Cow;

use img_parts::Bytes;
use img_parts::jpeg::Jpeg;
use img_parts::jpeg::markers::{APP0, APP1, APP13, COM};

pub use super::photoshop::iptc_resource;
use super::{Blocks, photoshop};
use crate::io::content::Content;
use crate::io::error::{Cause, Result};
use crate::io::metadata::{Exif, Resolution, text};

pub const JFIF_ID: &[u8] = b"JFIF\0";
pub const XMP_ID: &[u8] = b"http://ns.adobe.com/xap/1.0/\0";
pub const XMP_EXTENSION_ID: &[u8] = b"http://ns.adobe.com/xmp/extension/\0";
pub const PHOTOSHOP_ID: &[u8] = b"Photoshop 3.0\0";
/// The most that one segment holds.
pub const MAX_PAYLOAD: usize = 65533;
pub const MAX_EXIF: usize = MAX_PAYLOAD - Exif::MARKER.len();
pub const MAX_XMP: usize = MAX_PAYLOAD - XMP_ID.len();
/// A piece of extended XMP starts with a digest in 32 hex digits, the whole length and its own offset.
pub const EXTENSION_HEAD: usize = 40;
const DIGEST_LEN: usize = 32;
/// Photoshop's list of a document's ancestors alone can reach 100 MB.
const MAX_HEAD: u64 = 256 << 20;

/// A file's segments, up to and with the header of its first scan.
pub struct Head {
    pub jpeg: Jpeg,
    /// The start of the file, of which the segments' contents are slices.
    pub bytes: Bytes,
}

impl Head {
    /// The parser wants bytes of its own. It is given ever more of the file's start, so that the coded pixels are
    /// neither read nor copied, and their state does not matter.
    pub fn read(file: Content) -> Result<Self> {
        let mut len = 16 << 10;
        loop {
            let start = file.take(len).read_within(MAX_HEAD).map(Cow::into_owned);
            let bytes = Bytes::from(start.ok_or(Cause::damaged("no image data is found in its first 256 MiB"))?);
            match Jpeg::from_bytes(bytes.clone()) {
                Ok(jpeg) if jpeg.segments().last().is_some_and(|last| last.has_entropy()) => {
                    return Ok(Self { jpeg, bytes });
                }
                Ok(_) => return Err(Cause::damaged("it holds no image data")),
                Err(img_parts::Error::Truncated) if len < file.len() => len *= 4,
                Err(img_parts::Error::Truncated) => return Err(Cause::Truncated),
                Err(error) => return Err(Cause::damaged(error)),
            }
        }
    }

    /// The contents of the segments with this marker and identifier, after the identifier.
    pub fn find(&self, marker: u8, id: &[u8]) -> impl Iterator<Item = &[u8]> {
        self.jpeg.segments_by_marker(marker).filter_map(move |segment| segment.contents().strip_prefix(id))
    }
}

pub fn read(blocks: &mut Blocks, head: &Head) {
    blocks.exif = head.find(APP1, Exif::MARKER).find_map(Exif::parse);
    if let Some(standard) = head.find(APP1, XMP_ID).next() {
        blocks.xmp.push(standard.to_vec());
        blocks.xmp.extend(extended_xmp(head, standard));
    }
    blocks.comments = head.find(COM, b"").map(text::decode_field).collect();
    let resources = head.find(APP13, PHOTOSHOP_ID).collect::<Vec<_>>().concat();
    photoshop::read_resources(blocks, Content::in_memory(&resources));
    blocks.resolutions.extend(head.find(APP0, JFIF_ID).find_map(jfif_resolution));
}

/// The packet whose digest the standard one names. Editors leave the pieces of earlier ones behind.
fn extended_xmp(head: &Head, standard: &[u8]) -> Option<Vec<u8>> {
    let mut pieces: Vec<_> =
        head.find(APP1, XMP_EXTENSION_ID).filter_map(<[u8]>::split_first_chunk::<EXTENSION_HEAD>).collect();
    pieces.sort_by_key(|(header, _)| *header);
    let mut packets = pieces.chunk_by(|(a, _), (b, _)| a[..DIGEST_LEN] == b[..DIGEST_LEN]);
    let standard = String::from_utf8_lossy(standard);
    let named = packets.find(|packet| standard.contains(&*String::from_utf8_lossy(&packet[0].0[..DIGEST_LEN])))?;
    Some(named.iter().flat_map(|(_, piece)| *piece).copied().collect())
}

fn jfif_resolution(jfif: &[u8]) -> Option<Resolution> {
    let &[_, _, unit, x_high, x_low, y_high, y_low, ..] = jfif else { return None };
    let x = u16::from_be_bytes([x_high, x_low]);
    let y = u16::from_be_bytes([y_high, y_low]);
    // JFIF numbers its units from 0, and TIFF from 1.
    Resolution::per_unit(x.into(), y.into(), Some(u64::from(unit) + 1))
}
