//! The AVIF container (ISO/IEC 23008-12). The crates that write it have no place for a profile or for XMP.

use super::Export;
use crate::io::error::{Cause, Result};

/// A coded picture and the contents of its `av1C` box.
pub struct Picture {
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
const FULL_RANGE: u8 = 0x80;
const ESSENTIAL: u8 = 0x80;

/// `cicp` is the code points of primaries, transfer and matrix.
pub fn avif(export: &Export, color: Picture, alpha: Option<Picture>, bits: u8, cicp: [u16; 3]) -> Result<Vec<u8>> {
    let size = [export.raster.width, export.raster.height].map(u32::to_be_bytes);
    let picture = |picture: Picture, channels: u8, reference, extra: Vec<Vec<u8>>| {
        let common = vec![
            boxed(b"av1C", &[&picture.config]),
            boxed(b"ispe", &[VERSION_0, size.as_flattened()]),
            boxed(b"pixi", &[VERSION_0, &[channels], &vec![bits; channels.into()]]),
        ];
        Item { kind: b"av01", content_type: b"", reference, properties: [common, extra].concat(), data: picture.data }
    };
    let description =
        |kind, content_type, data| Item { kind, content_type, reference: Some(b"cdsc"), properties: Vec::new(), data };

    let nclx = boxed(b"colr", &[b"nclx", cicp.map(u16::to_be_bytes).as_flattened(), &[FULL_RANGE]]);
    let mut items = vec![picture(color, 3, None, vec![boxed(b"colr", &[b"prof", &export.icc]), nclx])];
    let role = boxed(b"auxC", &[VERSION_0, b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha\0"]);
    items.extend(alpha.map(|alpha| picture(alpha, 1, Some(b"auxl"), vec![role])));
    // EXIF starts with the offset of its own header.
    items.extend(
        export.metadata.exif.iter().map(|exif| description(b"Exif", b"", [vec![0; 4], exif.to_block()].concat())),
    );
    items.extend(export.metadata.xmp.iter().map(|xmp| description(b"mime", b"application/rdf+xml\0", xmp.clone())));

    let brands = boxed(b"ftyp", &[b"avif", &[0; 4], b"avifmif1miaf"]);
    // The index's length does not depend on the offsets in it.
    let start = brands.len() + index(&items, 0).len() + 8;
    let data: Vec<&[u8]> = items.iter().map(|item| &item.data[..]).collect();
    if u32::try_from(start + data.iter().map(|data| data.len()).sum::<usize>()).is_err() {
        return Err(Cause::unsupported("an AVIF file of over 4 GB"));
    }
    Ok([brands, index(&items, start as u32), boxed(b"mdat", &data)].concat())
}

/// The `meta` box, for items whose data lie in order from `offset`.
fn index(items: &[Item], mut offset: u32) -> Vec<u8> {
    let [mut locations, mut infos, mut references, mut properties, mut associations] = [const { Vec::new() }; 5];
    let (mut numbered, mut pictures) = (0, 0u32);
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
            numbered += 1;
            associations.push(if &property[4..8] == b"av1C" { numbered | ESSENTIAL } else { numbered });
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
    let len = 8 + parts.iter().map(|part| part.len() as u32).sum::<u32>();
    [&[&len.to_be_bytes()[..], name], parts].concat().concat()
}
