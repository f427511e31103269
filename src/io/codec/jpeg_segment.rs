//! The segments of a JPEG file: those that its decoder looks at, and those that an export starts with.

use img_parts::jpeg::JpegSegment;
pub use img_parts::jpeg::markers::{APP0, APP14, EOI, SOI};
use img_parts::jpeg::markers::{APP1, APP2, APP13};

use super::Export;
use crate::io::Metadata;
use crate::io::content::Content;
use crate::io::error::{Cause, Result};
use crate::io::metadata::Exif;
use crate::io::metadata::container::jpeg::{
    EXTENSION_HEAD, Head, JFIF_ID, PHOTOSHOP_ID, XMP_EXTENSION_ID, XMP_ID, iptc_resource,
};

const MAX_PAYLOAD: usize = 65533;
const ICC_ID: &[u8] = b"ICC_PROFILE\0";

/// A file taken apart as far as its first scan.
pub struct Segments<'a> {
    head: Head,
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

/// The start marker, the metadata and the colour profile.
pub fn start_file(export: &Export) -> Result<Vec<u8>> {
    let metadata = &export.metadata;
    let mut file = vec![0xFF, SOI];
    // EXIF and JFIF both claim the first segment.
    match &metadata.exif {
        Some(exif) => write(&mut file, APP1, &[Exif::MARKER, &exif.to_jpeg_block(MAX_PAYLOAD - Exif::MARKER.len())]),
        None => write(&mut file, APP0, &[JFIF_ID, b"\x01\x01\0\0\x01\0\x01\0\0"]),
    }
    if let Some(xmp) = &metadata.xmp {
        write_xmp(&mut file, xmp);
    }
    write_profile(&mut file, &export.icc)?;
    if let Some(iptc) = &metadata.iptc {
        for piece in iptc_resource(iptc).chunks(MAX_PAYLOAD - PHOTOSHOP_ID.len()) {
            write(&mut file, APP13, &[PHOTOSHOP_ID, piece]);
        }
    }
    Ok(file)
}

fn write_profile(file: &mut Vec<u8>, icc: &[u8]) -> Result<()> {
    let pieces = icc.chunks(MAX_PAYLOAD - ICC_ID.len() - 2);
    let count = u8::try_from(pieces.len()).map_err(|_| Cause::other("the colour profile is too large for JPEG"))?;
    for (number, piece) in (1..=count).zip(pieces) {
        write(file, APP2, &[ICC_ID, &[number, count], piece]);
    }
    Ok(())
}

/// A packet too large for one segment goes into extension segments, with a small one that points to them.
fn write_xmp(file: &mut Vec<u8>, xmp: &[u8]) {
    if XMP_ID.len() + xmp.len() <= MAX_PAYLOAD {
        return write(file, APP1, &[XMP_ID, xmp]);
    }
    let digest = format!("{:X}", md5::compute(xmp));
    let pointer = format!(
        "<x:xmpmeta xmlns:x=\"adobe:ns:meta/\"><rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">\
         <rdf:Description rdf:about=\"\" xmlns:xmpNote=\"http://ns.adobe.com/xmp/note/\" \
         xmpNote:HasExtendedXMP=\"{digest}\"/></rdf:RDF></x:xmpmeta>"
    );
    write(file, APP1, &[XMP_ID, pointer.as_bytes()]);
    let room = MAX_PAYLOAD - XMP_EXTENSION_ID.len() - EXTENSION_HEAD;
    for (i, piece) in xmp.chunks(room).enumerate() {
        let [len, offset] = [xmp.len(), i * room].map(|n| (n as u32).to_be_bytes());
        write(file, APP1, &[XMP_EXTENSION_ID, digest.as_bytes(), &len, &offset, piece]);
    }
}
