//! Where each file format keeps its metadata.
//!
//! Nothing here touches the pixels or fails: what cannot be found or is cut short is absent.

pub mod boxes;
mod crw;
pub mod jpeg;
mod photoshop;
pub mod png;
pub mod webp;

use super::maker_note::Facts;
use super::{Exif, Resolution};
use crate::io::content::Content;
use crate::io::ifd::{Reader, tag};

/// The pieces of metadata in one file, each as the file has it.
#[derive(Default)]
pub struct Blocks {
    pub exif: Option<Exif>,
    /// A JPEG may have a standard packet and an extended one.
    pub xmp: Vec<Vec<u8>>,
    pub iptc: Option<Vec<u8>>,
    pub comments: Vec<String>,
    pub texts: Vec<png::Text>,
    /// Those that stand outside EXIF and XMP.
    pub resolutions: Vec<Resolution>,
}

pub fn read(file: Content) -> Blocks {
    let mut blocks = Blocks::default();
    read_into(&mut blocks, file);
    blocks
}

fn read_into(blocks: &mut Blocks, file: Content) -> Option<()> {
    match &file.array::<12>(0)? {
        [0xFF, 0xD8, ..] => jpeg::read(blocks, &jpeg::Head::read(file).ok()?),
        [0x89, b'P', b'N', b'G', ..] => png::read(blocks, file),
        [b'R', b'I', b'F', b'F', ..] => webp::read(blocks, file),
        [b'I', b'I', _, _, _, _, b'H', b'E', b'A', b'P', ..] => crw::read(blocks, file)?,
        [b'I', b'I', b'U', 0, ..] => read_panasonic_raw(blocks, file)?,
        [b'I', b'I', ..] | [b'M', b'M', ..] => read_tiff(blocks, file)?,
        [_, _, _, _, b'f', b't', b'y', b'p', ..] | [0, 0, 0, 12, ..] => boxes::read(blocks, file),
        [b'8', b'B', b'P', b'S', ..] => photoshop::read_document(blocks, file)?,
        [b'B', b'M', ..] => read_bmp(blocks, file)?,
        [0, b'M', b'R', b'M', ..] => read_minolta_raw(blocks, file)?,
        b"FUJIFILMCCD-" => {
            let preview = file.skip(file.be_u32(84)?)?;
            jpeg::read(blocks, &jpeg::Head::read(preview).ok()?);
        }
        _ => {}
    }
    Some(())
}

/// Most RAW formats have TIFF's structure too.
fn read_tiff(blocks: &mut Blocks, file: Content) -> Option<()> {
    let reader = Reader::from_content(file)?;
    let main = reader.chain().next()?;
    blocks.exif = Exif::read(file);
    // The file's own bytes, because these blocks are filed under types that would be byte-swapped.
    blocks.xmp.extend(reader.field(main, tag::XMP).and_then(Content::to_vec));
    blocks.iptc = reader.field(main, tag::IPTC).and_then(Content::to_vec);
    photoshop::read_resources(blocks, reader.field(main, tag::PHOTOSHOP)?);
    Some(())
}

/// The main directory gives some of TIFF's tags other meanings. The whole EXIF is in the preview.
fn read_panasonic_raw(blocks: &mut Blocks, file: Content) -> Option<()> {
    const ISO: u16 = 0x17;
    const PREVIEW: u16 = 0x2E;
    const HIGH_ISO: u16 = 0x37;
    let reader = Reader::from_content(file)?;
    let main = reader.chain().next()?;
    let mut exif = Exif::read(file)?;
    exif.main.fields.retain(|tag, _| ![tag::X_RESOLUTION, tag::Y_RESOLUTION, tag::RESOLUTION_UNIT].contains(tag));
    if let Some(head) = reader.field(main, PREVIEW).and_then(|preview| jpeg::Head::read(preview).ok()) {
        jpeg::read(blocks, &head);
        exif.fill_from(blocks.exif.take().unwrap_or_default());
    }
    let iso = [HIGH_ISO, ISO].into_iter().filter_map(|tag| reader.number(main, tag)).find(|&iso| iso > 0);
    exif.add_facts(Facts { iso, ..Facts::default() });
    blocks.exif = Some(exif);
    blocks.xmp.extend(reader.field(main, tag::XMP).and_then(Content::to_vec));
    Some(())
}

fn read_bmp(blocks: &mut Blocks, file: Content) -> Option<()> {
    let header = file.part(14, file.le_u32(14)?)?;
    blocks.resolutions.extend(Resolution::per_metre(header.le_u32(24)? as f64, header.le_u32(28)? as f64));
    Some(())
}

fn read_minolta_raw(blocks: &mut Blocks, file: Content) -> Option<()> {
    let mut rest = file.part(8, file.be_u32(4)?)?;
    while !rest.starts_with(b"\0TTW") {
        rest = rest.skip(8 + rest.be_u32(4).filter(|&len| len > 0)?)?;
    }
    blocks.exif = Exif::read(rest.skip(8)?);
    Some(())
}

/// One of the named parts that PNG, WebP and the ISO formats are made of.
#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    pub name: [u8; 4],
    pub data: Content<'a>,
}

/// The chunks that follow each other in `content`. `split` gives the first, and its length with any padding.
fn chunks<'a>(
    content: Option<Content<'a>>,
    split: fn(Content<'a>) -> Option<(Chunk<'a>, u64)>,
) -> impl Iterator<Item = Chunk<'a>> {
    let mut rest = content;
    std::iter::from_fn(move || {
        let (chunk, len) = split(rest?)?;
        rest = rest?.skip(len);
        // A stretch of zeros would read as millions of empty chunks.
        (chunk.name != [0; 4]).then_some(chunk)
    })
}
