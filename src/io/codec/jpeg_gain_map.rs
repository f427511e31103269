//! A JPEG's gain map, which is a second JPEG after the photo's own.

use img_parts::jpeg::markers::{APP1, APP2};

use super::jpeg_read;
use super::jpeg_segment::{self as segment, SOI, Segments};
use crate::io::content::Content;
use crate::io::gain_map::{self, GainMap, Meaning, Unusable, apple, iso};
use crate::io::ifd::{Directory, Writer, kind};
use crate::io::metadata::container::jpeg::{Head, XMP_ID};
use crate::io::metadata::xmp::Xmp;
use crate::io::{Metadata, metadata::Exif};

const ISO_ID: &[u8] = b"urn:iso:std:iso:ts:21496:-1\0";
/// The index of a file's images, in CIPA's Multi-Picture Format.
const INDEX_ID: &[u8] = b"MPF\0";
/// Phones also append previews, depth maps and mattes.
const MOST_IMAGES: usize = 32;

/// Programs that rewrite a photo's metadata leave its index wrong, so the images are found by their start marker.
pub fn read(file: &[u8], metadata: &Metadata) -> Result<Option<GainMap>, Unusable> {
    let Ok(Segments { head: photo, data, .. }) = Segments::parse(file) else { return Ok(None) };
    let is_promised = gain_map::xmp::mentions_map(&metadata.xmp) || photo.find(APP2, ISO_ID).next().is_some();
    if !is_promised && photo.find(APP2, INDEX_ID).next().is_none() {
        return Ok(None);
    }
    for start in memchr::memmem::find_iter(data, &[0xFF, SOI, 0xFF]).take(MOST_IMAGES) {
        let image = &data[start..];
        let Ok(head) = Head::read(Content::in_memory(image)) else { continue };
        let Some(meaning) = meaning(&head, &photo) else { continue };
        let meaning = meaning?;
        let raster = jpeg_read::decode(image).map_err(|_| Unusable::Image)?.raster;
        return Ok(Some(GainMap { raster: metadata.orientation().apply(raster), meaning }));
    }
    // An iPhone's photo promises nothing, but a map whose description is damaged may still name its kind.
    let is_named = memchr::memmem::find(data, apple::IMAGE_TYPE.as_bytes()).is_some();
    if is_named {
        return Err(Unusable::Description);
    }
    if is_promised { Err(Unusable::Missing) } else { Ok(None) }
}

/// `None` if the image is not a gain map.
fn meaning(image: &Head, photo: &Head) -> Option<Result<Meaning, Unusable>> {
    if let Some(description) = image.find(APP2, ISO_ID).next() {
        return Some(iso::read(description));
    }
    let xmp = Metadata::from_jpeg(image).xmp;
    if gain_map::xmp::mentions_map(&xmp) {
        Some(gain_map::xmp::read(&xmp))
    } else if apple::mentions_map(&xmp) {
        Some(apple::read(&xmp, photo.find(APP1, Exif::MARKER).next().unwrap_or_default()))
    } else {
        None
    }
}

/// The start marker of a map's own JPEG, and its description for Ultra HDR's readers and for ISO 21496-1's.
pub fn start_map(meaning: &Meaning) -> Vec<u8> {
    let mut file = vec![0xFF, SOI];
    if let Some(packets) = Xmp::default().to_jpeg_packets(&gain_map::xmp::describe_map(meaning)) {
        segment::write(&mut file, APP1, &[XMP_ID, packets.standard.as_bytes()]);
    }
    segment::write(&mut file, APP2, &[ISO_ID, &iso::write(meaning)]);
    file
}

/// The whole file, from the photo's metadata, its coded pixels and the map's JPEG.
pub fn join(mut file: Vec<u8>, pixels: &[u8], map: &[u8]) -> Vec<u8> {
    const SEGMENT_HEADER_LEN: usize = 4;
    segment::write(&mut file, APP2, &[ISO_ID, &iso::VERSIONS]);
    let index_start = file.len() + SEGMENT_HEADER_LEN + INDEX_ID.len();
    let photo_len = index_start + index(0, 0, 0).len() + pixels.len();
    segment::write(&mut file, APP2, &[INDEX_ID, &index(photo_len, photo_len - index_start, map.len())]);
    [&file, pixels, map].concat()
}

/// `map_offset` counts from the start of the index.
fn index(photo_len: usize, map_offset: usize, map_len: usize) -> Vec<u8> {
    const VERSION: u16 = 0xB000;
    const COUNT: u16 = 0xB001;
    const ENTRIES: u16 = 0xB002;
    const PRIMARY_IMAGE: usize = 0x0003_0000;
    // Each is a type, a length, an offset, and the images that depend on it.
    let entries = [PRIMARY_IMAGE, photo_len, 0, 0, 0, map_len, map_offset, 0];
    let mut directory = Directory::default();
    directory.set_bytes(VERSION, kind::UNDEFINED, b"0100");
    directory.set(COUNT, kind::LONG, &[2]);
    directory.set_bytes(ENTRIES, kind::UNDEFINED, entries.map(|word| (word as u32).to_le_bytes()).as_flattened());
    Writer::new(false).finish(&directory)
}
