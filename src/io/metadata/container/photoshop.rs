//! Photoshop's image resources, which PSD, TIFF, JPEG and PNG files may hold.
//!
//! Only those named here are read. Others hold thumbnails, paths and layer names, and never reach an export.

use super::Blocks;
use crate::io::content::Content;
use crate::io::metadata::{Exif, Resolution};

pub const SIGNATURE: &[u8] = b"8BIM";
const RESOLUTION: u16 = 1005;
const IPTC: u16 = 1028;
const EXIF: u16 = 1058;
const XMP: u16 = 1060;

pub fn read_document(blocks: &mut Blocks, file: Content) -> Option<()> {
    const HEADER_LEN: u64 = 26;
    let after_palette = file.skip(HEADER_LEN + 4 + file.be_u32(HEADER_LEN)?)?;
    read_resources(blocks, after_palette.part(4, after_palette.be_u32(0)?)?)
}

/// Adds what `blocks` does not have yet.
pub fn read_resources(blocks: &mut Blocks, mut rest: Content) -> Option<()> {
    // Other programs' resources have other signatures, in letters too.
    while rest.array::<4>(0)?.iter().all(u8::is_ascii_alphanumeric) {
        let id = u16::from_be_bytes(rest.array(4)?);
        let [name_len] = rest.array(6)?;
        let after_name = rest.skip(6 + (u64::from(name_len) + 1).next_multiple_of(2))?;
        let data = after_name.part(4, after_name.be_u32(0)?)?;
        match id {
            RESOLUTION => blocks.resolutions.extend(resolution(data)),
            IPTC if blocks.iptc.is_none() => blocks.iptc = data.to_vec(),
            EXIF if blocks.exif.is_none() => blocks.exif = Exif::read(data),
            XMP if blocks.xmp.is_empty() => blocks.xmp.extend(data.to_vec()),
            _ => {}
        }
        rest = after_name.skip(4 + data.len().next_multiple_of(2))?;
    }
    Some(())
}

/// The numbers are in pixels an inch whatever unit Photoshop shows, with 16 bits of fraction.
fn resolution(data: Content) -> Option<Resolution> {
    Resolution::per_inch(data.be_u32(0)? as f64 / 65536.0, data.be_u32(8)? as f64 / 65536.0)
}

/// A resource without a name that holds IPTC's records.
pub fn iptc_resource(records: &[u8]) -> Vec<u8> {
    let len = (records.len() as u32).to_be_bytes();
    let mut resource = [SIGNATURE, &IPTC.to_be_bytes(), &[0, 0], &len, records].concat();
    resource.resize(resource.len().next_multiple_of(2), 0);
    resource
}
