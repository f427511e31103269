//! The segments of a JPEG file: those that its decoder looks at, and those that an export starts with.

use img_parts::jpeg::JpegSegment;
pub use img_parts::jpeg::markers::{APP0, APP14, EOI, SOI};
use img_parts::jpeg::markers::{APP1, APP2, APP13, COM};

use super::EncoderInput;
use crate::io::content::Content;
use crate::io::error::{Cause, Result};
use crate::io::metadata::container::jpeg::{
    EXTENSION_HEAD, Head, JFIF_ID, MAX_PAYLOAD, PHOTOSHOP_ID, XMP_EXTENSION_ID, XMP_ID, iptc_resource,
};
use crate::io::metadata::{Exif, Resolution};
use crate::io::{Metadata, own_export};

const ICC_ID: &[u8] = b"ICC_PROFILE\0";

/// A file taken apart as far as its first scan.
pub struct Segments<'a> {
    pub head: Head,
    /// Markers and payloads. The last is the scan's header.
    pub list: Vec<(u8, &'a [u8])>,
    /// The rest of the file, which may be cut short or damaged.
    pub data: &'a [u8],
}

impl<'a> Segments<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        let head = Head::read(Content::in_memory(file))?;
        let mut list = Vec::new();
        let mut end = 0;
        for segment in head.jpeg.segments() {
            // The head is a copy of the file's start, so a position in it is the same in the file.
            let payload = segment.contents();
            if !payload.is_empty() {
                end = payload.as_ptr_range().end.addr() - head.bytes.as_ptr().addr();
            }
            list.push((segment.marker(), &file[end - payload.len()..end]));
        }
        Ok(Self { head, list, data: &file[end..] })
    }

    /// Joins the pieces whatever total they state. `img_parts` would pass over a miscounted profile in silence.
    pub fn icc(&self) -> Option<Vec<u8>> {
        let mut pieces: Vec<_> = self.head.find(APP2, ICC_ID).filter_map(<[u8]>::split_first_chunk::<2>).collect();
        pieces.sort_by_key(|([number, _], _)| *number);
        (!pieces.is_empty()).then(|| pieces.iter().flat_map(|(_, piece)| *piece).copied().collect())
    }

    pub fn metadata(&self) -> Metadata {
        Metadata::from_jpeg(&self.head)
    }
}

/// Appends one segment, whose payload is `parts` joined.
pub fn write(file: &mut Vec<u8>, marker: u8, parts: &[&[u8]]) {
    for piece in JpegSegment::new_with_contents(marker, parts.concat().into()).encoder() {
        file.extend_from_slice(&piece);
    }
}

/// The start marker, the metadata and the colour profile. `further_xmp` is an `rdf:Description`, or empty.
pub fn start_file(export: &EncoderInput, further_xmp: &str) -> Result<Vec<u8>> {
    let metadata = &export.metadata;
    let mut file = vec![0xFF, SOI];
    // EXIF and JFIF both claim the first segment. Readers accept both, and many take the resolution only from JFIF.
    if metadata.exif.is_none() || metadata.resolution.is_some_and(|resolution| resolution != Resolution::PLACEHOLDER) {
        write_jfif(&mut file, metadata.resolution);
    }
    if let Some(exif) = &metadata.exif {
        write(&mut file, APP1, &[Exif::MARKER, &exif.to_block()]);
    }
    if let Some(packets) = metadata.xmp.to_jpeg_packets(further_xmp) {
        write(&mut file, APP1, &[XMP_ID, packets.standard.as_bytes()]);
        if let Some(extension) = packets.extension {
            write_extended_xmp(&mut file, &extension.digest, extension.packet.as_bytes());
        }
    }
    write_profile(&mut file, &export.icc)?;
    if let Some(iptc) = metadata.iptc.to_bytes() {
        for piece in iptc_resource(&iptc).chunks(MAX_PAYLOAD - PHOTOSHOP_ID.len()) {
            write(&mut file, APP13, &[PHOTOSHOP_ID, piece]);
        }
    }
    if own_export::needs_mark(&export.icc) {
        write(&mut file, own_export::JPEG_MARKER, &[own_export::MARK.as_bytes(), &[0]]);
    }
    let mut comment = metadata.comment.as_deref().unwrap_or_default();
    while !comment.is_empty() {
        let (piece, rest) = comment.split_at(comment.floor_char_boundary(MAX_PAYLOAD));
        write(&mut file, COM, &[piece.as_bytes()]);
        comment = rest;
    }
    Ok(file)
}

fn write_jfif(file: &mut Vec<u8>, resolution: Option<Resolution>) {
    const VERSION: &[u8] = &[1, 1];
    const ASPECT_RATIO_ONLY: u8 = 0;
    const PER_INCH: u8 = 1;
    const NO_THUMBNAIL: &[u8] = &[0, 0];
    let (unit, density) = match resolution {
        Some(Resolution { x, y }) => (PER_INCH, [x.round() as u16, y.round() as u16]),
        None => (ASPECT_RATIO_ONLY, [1, 1]),
    };
    write(file, APP0, &[JFIF_ID, VERSION, &[unit], density.map(u16::to_be_bytes).as_flattened(), NO_THUMBNAIL]);
}

fn write_profile(file: &mut Vec<u8>, icc: &[u8]) -> Result<()> {
    let pieces = icc.chunks(MAX_PAYLOAD - ICC_ID.len() - 2);
    let count = u8::try_from(pieces.len()).map_err(|_| Cause::other("the colour profile is too large for JPEG"))?;
    for (number, piece) in (1..=count).zip(pieces) {
        write(file, APP2, &[ICC_ID, &[number, count], piece]);
    }
    Ok(())
}

fn write_extended_xmp(file: &mut Vec<u8>, digest: &str, packet: &[u8]) {
    let room = MAX_PAYLOAD - XMP_EXTENSION_ID.len() - EXTENSION_HEAD;
    let whole_len = (packet.len() as u32).to_be_bytes();
    for (i, piece) in packet.chunks(room).enumerate() {
        let offset = ((i * room) as u32).to_be_bytes();
        write(file, APP1, &[XMP_EXTENSION_ID, digest.as_bytes(), &whole_len, &offset, piece]);
    }
}
