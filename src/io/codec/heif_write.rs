//! The AVIF container (ISO/IEC 23008-12). The crates that write it have no place for a profile or for XMP.

use super::EncoderInput;
use crate::io::error::{Cause, Result};
use crate::io::{Raster, own_export};

/// A coded picture and the contents of its `av1C` box.
pub struct CodedPicture {
    pub config: Vec<u8>,
    pub data: Vec<u8>,
}

struct Item {
    kind: &'static [u8; 4],
    content_type: &'static [u8],
    /// How it relates to the colour picture, which is the first item.
    reference: Option<&'static [u8; 4]>,
    properties: Vec<Vec<u8>>,
    data: Vec<u8>,
}

/// The version and flags that start most boxes.
const VERSION_0: &[u8] = &[0; 4];
const PRIMARY_ID: &[u8] = &[0, 1];
const BOX_HEADER_LEN: usize = 8;
const FULL_RANGE: u8 = 0x80;
const ESSENTIAL: u8 = 0x80;

impl Item {
    fn picture(picture: CodedPicture, raster: &Raster, channels: u8, bits: u8) -> Self {
        let size = [raster.width, raster.height].map(u32::to_be_bytes);
        let properties = vec![
            boxed(b"av1C", &[&picture.config]),
            boxed(b"ispe", &[VERSION_0, size.as_flattened()]),
            boxed(b"pixi", &[VERSION_0, &[channels], &vec![bits; channels.into()]]),
        ];
        Self { kind: b"av01", content_type: b"", reference: None, properties, data: picture.data }
    }

    fn metadata(kind: &'static [u8; 4], content_type: &'static [u8], data: Vec<u8>) -> Self {
        Self { kind, content_type, reference: Some(b"cdsc"), properties: Vec::new(), data }
    }
}

/// `cicp` is the code points of primaries, transfer and matrix.
pub fn avif(
    export: &EncoderInput,
    color: CodedPicture,
    alpha: Option<CodedPicture>,
    bits: u8,
    cicp: [u16; 3],
) -> Result<Vec<u8>> {
    let mut color = Item::picture(color, export.raster, 3, bits);
    color.properties.push(boxed(b"colr", &[b"prof", &export.icc]));
    color.properties.push(boxed(b"colr", &[b"nclx", cicp.map(u16::to_be_bytes).as_flattened(), &[FULL_RANGE]]));
    let mut items = vec![color];
    if let Some(alpha) = alpha {
        let mut alpha = Item { reference: Some(b"auxl"), ..Item::picture(alpha, export.raster, 1, bits) };
        alpha.properties.push(boxed(b"auxC", &[VERSION_0, b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha\0"]));
        items.push(alpha);
    }
    if let Some(exif) = &export.metadata.exif {
        // EXIF starts with the offset of its own header.
        items.push(Item::metadata(b"Exif", b"", [vec![0; 4], exif.to_block()].concat()));
    }
    if let Some(xmp) = export.metadata.xmp.to_packet() {
        items.push(Item::metadata(b"mime", b"application/rdf+xml\0", xmp.into_bytes()));
    }

    let brands = boxed(b"ftyp", &[b"avif", &[0; 4], b"avifmif1miaf"]);
    let mark = if own_export::needs_mark(&export.icc) {
        boxed(&own_export::FREE_BOX, &[own_export::MARK.as_bytes()])
    } else {
        Vec::new()
    };
    // The index's length does not depend on the offsets in it.
    let start = brands.len() + index(&items, 0).len() + mark.len() + BOX_HEADER_LEN;
    let data: Vec<&[u8]> = items.iter().map(|item| &item.data[..]).collect();
    if u32::try_from(start + data.iter().map(|data| data.len()).sum::<usize>()).is_err() {
        return Err(Cause::unsupported("an AVIF file of over 4 GB"));
    }
    Ok([brands, index(&items, start as u32), mark, boxed(b"mdat", &data)].concat())
}

/// The `meta` box, for items whose data lie in order from `offset`.
fn index(items: &[Item], mut offset: u32) -> Vec<u8> {
    let mut locations = Vec::new();
    let mut infos = Vec::new();
    let mut references = Vec::new();
    let mut properties = Vec::new();
    let mut associations = Vec::new();
    let mut property_number = 0;
    let mut pictures = 0u32;
    for (id, item) in (1u16..).map(u16::to_be_bytes).zip(items) {
        let len = item.data.len() as u32;
        // In this file, in one extent.
        locations.extend([&id[..], &[0, 0, 0, 1], &offset.to_be_bytes(), &len.to_be_bytes()].concat());
        offset += len;
        // Version 2, unprotected and without a name.
        infos.extend(boxed(b"infe", &[&[2, 0, 0, 0], &id, &[0, 0], item.kind, &[0], item.content_type]));
        if let Some(kind) = item.reference {
            references.extend(boxed(kind, &[&id, &[0, 1], PRIMARY_ID]));
        }
        if !item.properties.is_empty() {
            pictures += 1;
            associations.extend([id[0], id[1], item.properties.len() as u8]);
        }
        for property in &item.properties {
            property_number += 1;
            associations.push(if &property[4..8] == b"av1C" { property_number | ESSENTIAL } else { property_number });
            properties.extend(property);
        }
    }
    let count = (items.len() as u16).to_be_bytes();
    let associations = boxed(b"ipma", &[VERSION_0, &pictures.to_be_bytes(), &associations]);
    let children = [
        boxed(b"hdlr", &[VERSION_0, &[0; 4], b"pict", &[0; 13]]),
        boxed(b"pitm", &[VERSION_0, PRIMARY_ID]),
        // Offsets and lengths take four bytes each.
        boxed(b"iloc", &[VERSION_0, &[0x44, 0], &count, &locations]),
        boxed(b"iinf", &[VERSION_0, &count, &infos]),
        if references.is_empty() { Vec::new() } else { boxed(b"iref", &[VERSION_0, &references]) },
        boxed(b"iprp", &[&boxed(b"ipco", &[&properties]), &associations]),
    ];
    boxed(b"meta", &[VERSION_0, &children.concat()])
}

fn boxed(name: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let len = BOX_HEADER_LEN + parts.iter().map(|part| part.len()).sum::<usize>();
    let mut bytes = Vec::with_capacity(len);
    bytes.extend((len as u32).to_be_bytes());
    bytes.extend(name);
    for part in parts {
        bytes.extend_from_slice(part);
    }
    bytes
}
