//! The segments of a JPEG file, and the metadata in them.

use crate::io::Metadata;
use crate::io::error::{Cause, Result};
use crate::io::metadata::{Exif, merge_xmp};

pub const SOF0: u8 = 0xC0;
pub const RST0: u8 = 0xD0;
pub const SOI: u8 = 0xD8;
pub const EOI: u8 = 0xD9;
pub const SOS: u8 = 0xDA;
pub const DRI: u8 = 0xDD;
pub const APP0: u8 = 0xE0;
const APP1: u8 = 0xE1;
const APP2: u8 = 0xE2;
const APP13: u8 = 0xED;
pub const APP14: u8 = 0xEE;

const MAX_PAYLOAD: usize = 65533;
const XMP_ID: &[u8] = b"http://ns.adobe.com/xap/1.0/\0";
const XMP_EXTENSION_ID: &[u8] = b"http://ns.adobe.com/xmp/extension/\0";
const ICC_ID: &[u8] = b"ICC_PROFILE\0";
const PHOTOSHOP_ID: &[u8] = b"Photoshop 3.0\0";
const IPTC_RESOURCE: &[u8] = b"8BIM\x04\x04";
/// A piece of extended XMP starts with a digest in 32 hex digits, the whole length and its own offset.
const EXTENSION_HEAD: usize = 40;

/// A file taken apart as far as its first scan.
pub struct Segments<'a> {
    /// Markers and payloads. The last is the scan's header.
    pub list: Vec<(u8, &'a [u8])>,
    /// The rest of the file.
    pub data: &'a [u8],
}

impl<'a> Segments<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        let (mut list, mut rest) = (Vec::new(), file);
        loop {
            match *rest {
                [0xFF, EOI, ..] => return Err(Cause::damaged("it holds no image data")),
                [0xFF, marker @ (0xC0..RST0 | SOS..=0xFE), high, low, ref tail @ ..] => {
                    let len = usize::from(u16::from_be_bytes([high, low])).saturating_sub(2);
                    let (payload, data) = tail.split_at_checked(len).ok_or(Cause::Truncated)?;
                    list.push((marker, payload));
                    if marker == SOS {
                        return Ok(Self { list, data });
                    }
                    rest = data;
                }
                // Padding between segments is common, and harmless.
                [_, ref tail @ ..] => rest = tail,
                [] => return Err(Cause::Truncated),
            }
        }
    }

    /// The payloads with this marker and identifier, after the identifier.
    pub fn find(&self, marker: u8, id: &[u8]) -> impl Iterator<Item = &'a [u8]> {
        self.list.iter().filter(move |(m, _)| *m == marker).filter_map(move |(_, payload)| payload.strip_prefix(id))
    }

    pub fn icc(&self) -> Option<Vec<u8>> {
        let mut pieces: Vec<_> = self.find(APP2, ICC_ID).filter_map(<[u8]>::split_first_chunk::<2>).collect();
        pieces.sort_by_key(|([number, _], _)| *number);
        (!pieces.is_empty()).then(|| pieces.iter().flat_map(|(_, piece)| *piece).copied().collect())
    }

    pub fn metadata(&self) -> Metadata {
        Metadata { exif: self.find(APP1, Exif::MARKER).find_map(Exif::parse), xmp: self.xmp(), iptc: self.iptc() }
    }

    fn xmp(&self) -> Option<Vec<u8>> {
        let main = self.find(APP1, XMP_ID).next()?;
        let mut pieces: Vec<_> =
            self.find(APP1, XMP_EXTENSION_ID).filter_map(<[u8]>::split_first_chunk::<EXTENSION_HEAD>).collect();
        pieces.sort_by_key(|(head, _)| *head);
        let extension: Vec<u8> = pieces.iter().flat_map(|(_, piece)| *piece).copied().collect();
        Some(merge_xmp(main, &extension).unwrap_or_else(|| main.to_vec()))
    }

    fn iptc(&self) -> Option<Vec<u8>> {
        let resources = self.find(APP13, PHOTOSHOP_ID).collect::<Vec<_>>().concat();
        let mut rest = &resources[..];
        loop {
            let name_len = (usize::from(*rest.get(6)?) + 1).next_multiple_of(2);
            let (len, data) = rest.get(6 + name_len..)?.split_first_chunk()?;
            let len = u32::from_be_bytes(*len) as usize;
            if rest.starts_with(IPTC_RESOURCE) {
                return data.get(..len).map(<[u8]>::to_vec);
            }
            rest = data.get(len.next_multiple_of(2)..)?;
        }
    }
}

pub fn write(file: &mut Vec<u8>, marker: u8, parts: &[&[u8]]) {
    let payload = parts.concat();
    file.extend([0xFF, marker]);
    file.extend((payload.len() as u16 + 2).to_be_bytes());
    file.extend(payload);
}

pub fn write_metadata(file: &mut Vec<u8>, metadata: &Metadata, icc: &[u8]) -> Result<()> {
    // EXIF and JFIF both claim the first segment.
    match &metadata.exif {
        Some(exif) => write(file, APP1, &[Exif::MARKER, &exif.to_jpeg_block(MAX_PAYLOAD - Exif::MARKER.len())]),
        None => write(file, APP0, &[b"JFIF\0\x01\x01\0\0\x01\0\x01\0\0"]),
    }
    if let Some(xmp) = &metadata.xmp {
        write_xmp(file, xmp);
    }
    let pieces = icc.chunks(MAX_PAYLOAD - ICC_ID.len() - 2);
    let count = u8::try_from(pieces.len()).map_err(|_| Cause::other("the colour profile is too large for JPEG"))?;
    for (number, piece) in (1..=count).zip(pieces) {
        write(file, APP2, &[ICC_ID, &[number, count], piece]);
    }
    if let Some(iptc) = &metadata.iptc {
        let len = (iptc.len() as u32).to_be_bytes();
        let resource = [IPTC_RESOURCE, &[0, 0], &len, iptc, &[0][..iptc.len() % 2]].concat();
        resource.chunks(MAX_PAYLOAD - PHOTOSHOP_ID.len()).for_each(|piece| write(file, APP13, &[PHOTOSHOP_ID, piece]));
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
