//! Metadata in the formats that are made of ISO boxes: HEIC, AVIF, JPEG XL, JPEG 2000 and Canon's CR3.

use std::io::Read;

use heic_rs::meta::Meta;
use heic_rs::meta::iloc::Construction;
use heic_rs::meta::iref::{RefKind, sources};

use super::{Blocks, Chunk};
use crate::io::content::{Content, MAX_BLOCK};
use crate::io::metadata::{Exif, maker_note};

const XMP_UUID: [u8; 16] = 0xBE7ACFCB_97A942E8_9C719994_91E3AFACu128.to_be_bytes();
const CANON_UUID: [u8; 16] = 0x85C0B687_820F11E0_8111F4CE_462B6A48u128.to_be_bytes();
const JPEG_2000_EXIF_UUID: &[u8] = b"JpgTiffExif->JP2";

pub fn boxes(content: Content<'_>) -> impl Iterator<Item = Chunk<'_>> {
    super::chunks(Some(content), |rest| {
        let (header_len, len) = match rest.be_u32(0)? {
            0 => (8, rest.len()),
            1 => (16, u64::from_be_bytes(rest.array(8)?)),
            len => (8, len),
        };
        Some((Chunk { name: rest.array(4)?, data: rest.part(0, len)?.skip(header_len)? }, len))
    })
}

pub(super) fn read(blocks: &mut Blocks, file: Content) {
    let mut room = MAX_BLOCK;
    for Chunk { name, data } in boxes(file) {
        match &name {
            b"meta" => read_heif_items(blocks, data, file),
            b"moov" => read_canon(blocks, data),
            b"brob" => read_compressed(blocks, data, &mut room),
            _ => read_plain(blocks, Chunk { name, data }),
        };
    }
}

fn read_plain(blocks: &mut Blocks, Chunk { name, data }: Chunk) -> Option<()> {
    match &name {
        b"Exif" if blocks.exif.is_none() => blocks.exif = exif_after_offset(data),
        b"xml " => blocks.xmp.push(data.to_vec()?),
        b"uuid" if data.starts_with(&XMP_UUID) => blocks.xmp.push(data.skip(16)?.to_vec()?),
        b"uuid" if data.starts_with(JPEG_2000_EXIF_UUID) => blocks.exif = Exif::read(data.skip(16)?),
        _ => {}
    }
    Some(())
}

/// JPEG XL may compress any box with Brotli.
fn read_compressed(blocks: &mut Blocks, data: Content, room: &mut u64) -> Option<()> {
    let name = data.array(0).filter(|name| matches!(name, b"Exif" | b"xml "))?;
    let compressed = data.skip(4)?.read()?;
    let mut plain = Vec::new();
    let outcome = brotli_decompressor::Decompressor::new(&*compressed, 4096).take(*room).read_to_end(&mut plain);
    *room -= plain.len() as u64;
    outcome.ok()?;
    read_plain(blocks, Chunk { name, data: Content::in_memory(&plain) })
}

/// The block starts with the offset of its own TIFF header, which some writers get wrong.
fn exif_after_offset(data: Content) -> Option<Exif> {
    let block = data.skip(4)?;
    block.skip(data.be_u32(0)?).and_then(Exif::read).or_else(|| Exif::read(block))
}

/// `index` is the content of the `meta` box, which lists the items and says where in `file` they lie.
fn read_heif_items(blocks: &mut Blocks, index: Content, file: Content) -> Option<()> {
    let header = [(8 + index.len() as u32).to_be_bytes(), *b"meta"];
    let whole_box = [header.as_flattened(), &index.read()?].concat();
    let meta = heic_rs::meta::parse(&whole_box).ok()?;
    for item in sources(&meta.refs, meta.primary, RefKind::Cdsc).into_iter().filter_map(|id| meta.item(id)) {
        if &item.item_type == b"Exif" && blocks.exif.is_none() {
            blocks.exif = item_data(&meta, item.id, file).and_then(|data| exif_after_offset(Content::in_memory(&data)));
        } else if heic_rs::metadata::is_xmp(item.content_type) && blocks.xmp.is_empty() {
            blocks.xmp.extend(item_data(&meta, item.id, file));
        }
    }
    Some(())
}

fn item_data(meta: &Meta, id: u32, file: Content) -> Option<Vec<u8>> {
    let location = meta.location(id).filter(|location| location.total_length().is_none_or(|len| len <= MAX_BLOCK))?;
    let base = match location.construction {
        Construction::File => file,
        Construction::Idat => Content::in_memory(meta.idat?),
        Construction::Item => return None,
    };
    let mut data = Vec::new();
    for extent in &location.extents {
        let rest = base.skip(location.base_offset)?.skip(extent.offset)?;
        // No length means all that is left.
        if extent.length == 0 && location.extents.len() == 1 {
            return rest.to_vec();
        }
        data.extend_from_slice(&rest.part(0, extent.length)?.read()?);
    }
    (data.len() as u64 <= MAX_BLOCK).then_some(data)
}

/// CR3 keeps each of EXIF's directories as a small TIFF file of its own.
fn read_canon(blocks: &mut Blocks, movie: Content) -> Option<()> {
    let canon = boxes(movie).find_map(|chunk| chunk.data.strip_prefix(&CANON_UUID))?;
    let find = |name: &[u8; 4]| boxes(canon).find(|chunk| &chunk.name == name).map(|chunk| chunk.data);
    blocks.exif = Exif::from_separate_files(find(b"CMT1")?, find(b"CMT2")?, find(b"CMT4"));
    blocks.exif.as_mut()?.add_facts(maker_note::from_canon_file(find(b"CMT3")?)?);
    Some(())
}
