//! Tells Darkslide's own exports from other files, so that a batch never replaces an original.
//!
//! Most exports are known by their colour profile, which Darkslide made. An export that keeps its source's profile
//! carries a mark instead, and so do OpenEXR and JPEG XL, which need no profile. Neither depends on the choice of metadata.

use std::io::Read;
use std::path::Path;

use flate2::read::ZlibDecoder;
use img_parts::ImageICC;
use img_parts::jpeg::markers::APP15;

use super::color::is_our_profile;
use super::content::{Content, open_ordinary};
use super::ifd::{Reader, tag};
use super::metadata::container::boxes::boxes;
use super::metadata::container::{Chunk, jpeg, png, webp};

pub(super) const MARK: &str = "Darkslide";
pub(super) const JPEG_MARKER: u8 = APP15;
/// The case of its letters says that it is optional and private, and that an editor must not copy it.
pub(super) const PNG_CHUNK: [u8; 4] = *b"dkSL";
pub(super) const WEBP_CHUNK: [u8; 4] = *b"DKSL";
/// Readers skip this box.
pub(super) const FREE_BOX: [u8; 4] = *b"free";
/// The profiles that Darkslide makes have under a kilobyte.
const MAX_PROFILE: u64 = 4096;

/// Reads only the file's headers. In doubt, a file is not an export.
pub fn is_own_export(path: &Path) -> bool {
    let Some(file) = open_ordinary(path) else { return false };
    Content::on_disk(&file).and_then(|content| has_profile_or_mark(content, path)).unwrap_or(false)
}

/// Whether an export with this profile needs the mark.
pub(super) fn needs_mark(icc: &[u8]) -> bool {
    !is_our_profile(icc)
}

fn has_profile_or_mark(file: Content, path: &Path) -> Option<bool> {
    match &file.array::<12>(0)? {
        [0xFF, 0xD8, ..] => {
            let head = jpeg::Head::read(file).ok()?;
            let is_marked = head.find(JPEG_MARKER, MARK.as_bytes()).next().is_some();
            Some(is_marked || is_our_profile(&head.jpeg.icc_profile()?))
        }
        [0x89, b'P', b'N', b'G', ..] => {
            let find = |name| find(png::chunks(file), name);
            Some(find(&PNG_CHUNK).is_some_and(is_mark) || is_our_profile(&inflate_profile(find(b"iCCP")?)?))
        }
        [b'I', b'I', 42 | 43, 0, ..] => {
            let reader = Reader::from_content(file)?;
            let find = |tag| reader.field(reader.chain().next()?, tag);
            Some(find(tag::SOFTWARE).is_some_and(is_mark) || is_profile(find(tag::ICC)?))
        }
        [b'R', b'I', b'F', b'F', ..] => {
            let find = |name| find(webp::chunks(file), name);
            Some(find(&WEBP_CHUNK).is_some_and(is_mark) || is_profile(find(b"ICCP")?))
        }
        [_, _, _, _, b'f', b't', b'y', b'p', b'a', b'v', b'i', b'f'] => {
            Some(find(boxes(file), &FREE_BOX).is_some_and(is_mark) || is_profile(avif_profile(file)?))
        }
        [0, 0, 0, 12, b'J', b'X', b'L', ..] => find(boxes(file), &FREE_BOX).map(is_mark),
        [0x76, 0x2F, 0x31, 0x01, ..] => {
            let headers = super::unwind::catch(|| exr::meta::MetaData::read_from_file(path, false)).ok()?.ok()?.headers;
            Some(headers.first()?.own_attributes.software_name.as_ref()?.eq(MARK))
        }
        _ => None,
    }
}

fn find<'a>(mut chunks: impl Iterator<Item = Chunk<'a>>, name: &[u8; 4]) -> Option<Content<'a>> {
    chunks.find(|chunk| &chunk.name == name).map(|chunk| chunk.data)
}

/// TIFF's text ends with a zero.
fn is_mark(data: Content) -> bool {
    data.strip_prefix(MARK.as_bytes()).is_some_and(|rest| rest.len() <= 1)
}

fn is_profile(data: Content) -> bool {
    data.take(MAX_PROFILE).read().is_some_and(|profile| is_our_profile(&profile))
}

/// The chunk starts with a name that a zero ends, and the method of compression.
fn inflate_profile(chunk: Content) -> Option<Vec<u8>> {
    let chunk = chunk.take(MAX_PROFILE).read()?;
    let compressed = chunk.get(chunk.iter().position(|&byte| byte == 0)? + 2..)?;
    let mut profile = Vec::new();
    ZlibDecoder::new(compressed).take(MAX_PROFILE).read_to_end(&mut profile).ok()?;
    Some(profile)
}

fn avif_profile(file: Content<'_>) -> Option<Content<'_>> {
    let after_version = find(boxes(file), b"meta")?.skip(4)?;
    let properties = find(boxes(find(boxes(after_version), b"iprp")?), b"ipco")?;
    boxes(properties).filter(|chunk| &chunk.name == b"colr").find_map(|chunk| chunk.data.strip_prefix(b"prof"))
}
