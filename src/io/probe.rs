//! Single facts about a photo, found without decoding it where the format allows.

use std::path::Path;

use super::content::{Content, open_ordinary};
use super::error::Error;
use super::ifd::{Directory, Reader, tag};
use super::metadata::Exif;
use super::open::{decode, read, read_if};
use super::orientation::Orientation;
use super::{Metadata, Raster, codec};

/// Cameras put their EXIF and its preview within this much of the file's start.
const HEAD: u64 = 192 << 10;
/// A RAW file has a preview of a useful size within this much.
const RAW_HEAD: u64 = 2 << 20;
const PREVIEW_START: u16 = 513;
const PREVIEW_LEN: u16 = 514;
const MAX_PREVIEW_SIDE: u32 = 1024;

fn head(path: &Path) -> Option<Vec<u8>> {
    Content::on_disk(&open_ordinary(path)?)?.take(HEAD).to_vec()
}

pub fn is_raw(path: &Path) -> Result<bool, Error> {
    if head(path).is_some_and(|head| codec::is_raw(&head)) {
        return Ok(true);
    }
    read_if(path, codec::is_tiff).map(|file| codec::is_raw(&file)).map_err(|cause| Error::reading(path, cause))
}

/// The upright width and height.
pub fn size(path: &Path) -> Result<(u32, u32), Error> {
    let measure = |file: Vec<u8>| {
        if codec::is_jpeg(&file) {
            let (stored_size, metadata) = codec::jpeg_header(&file)?;
            return Ok(metadata.orientation().upright_size(stored_size));
        }
        Ok(decode(&file)?.size())
    };
    read(path).and_then(measure).map_err(|cause| Error::reading(path, cause))
}

/// The upright size of a RAW's sensor and that of its photo, if they differ.
pub fn sizes_if_scaled(path: &Path) -> Option<[(u32, u32); 2]> {
    if !codec::is_scaled_raw(Content::on_disk(&open_ordinary(path)?)?) {
        return None;
    }
    let source = decode(&read(path).ok()?).ok()?;
    Some([(source.raster.width, source.raster.height), source.size()])
}

/// Empty if the file has none, or cannot be read.
pub fn metadata(path: &Path) -> Metadata {
    let file = open_ordinary(path);
    file.as_ref().and_then(Content::on_disk).map(Metadata::read).unwrap_or_default()
}

/// The day that it was taken, as `YYYY-MM-DD`. Only the file's metadata is read.
pub fn date(path: &Path) -> Option<String> {
    metadata(path).day()
}

/// A camera's own small picture, upright, as 8-bit RGB. It shows no edit, and its colours are the camera's.
pub fn embedded_preview(path: &Path) -> Option<Raster> {
    let head = head(path)?;
    if codec::is_raw(&head) {
        let longer_head = Content::on_disk(&open_ordinary(path)?)?.take(RAW_HEAD).to_vec()?;
        return codec::small_raw_preview(&longer_head, &metadata(path));
    }
    let block = exif_block(&head)?;
    let reader = Reader::new(block)?;
    let main = reader.first()?;
    let second = reader.directory(reader.chain().nth(1)?)?;
    let jpeg = Content::in_memory(block).part(second.number(PREVIEW_START)?, second.number(PREVIEW_LEN)?)?.read()?;

    let ((width, height), _) = codec::jpeg_header(&jpeg).ok()?;
    if width.max(height) > MAX_PREVIEW_SIDE {
        return None;
    }
    let raster = decode(&jpeg).ok()?.raster;
    let is_plain_rgb = raster.samples.bytes().len() == 3 * (width * height) as usize;
    if raster.width != width || !is_plain_rgb {
        return None;
    }
    let photo = main.number(tag::EXIF).and_then(|offset| reader.directory(offset)).unwrap_or_default();
    Some(Orientation::from_exif(main.number(tag::ORIENTATION).unwrap_or(1)).apply(without_bars(raster, &photo)))
}

/// A TIFF file itself, or what follows EXIF's marker in a file of any other format.
fn exif_block(file: &[u8]) -> Option<&[u8]> {
    let after_markers = (0..file.len()).filter_map(|start| file[start..].strip_prefix(Exif::MARKER));
    [file].into_iter().chain(after_markers).find(|block| codec::is_tiff(block))
}

/// A preview is 4:3 whatever the photo is, with black bars above and below.
fn without_bars(preview: Raster, photo: &Directory) -> Raster {
    let (Some(photo_width @ 1..), Some(photo_height)) =
        (photo.number(tag::PIXEL_WIDTH), photo.number(tag::PIXEL_HEIGHT))
    else {
        return preview;
    };
    let Raster { width, height, .. } = preview;
    let kept = (u64::from(width).saturating_mul(photo_height) / photo_width).clamp(1, height.into()) as u32;
    preview.crop(0, (height - kept) / 2, width, kept)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::ifd::{Writer, kind};
    use crate::testing::write_photo;

    #[test]
    fn a_turned_jpeg_gives_its_size_date_and_preview_whole_or_cut_anywhere() {
        let folder = tempfile::tempdir().unwrap();
        let path = write_photo(folder.path(), "a.jpg");
        let plain = std::fs::read(&path).unwrap();
        let mut main = Directory::default();
        let mut photo = Directory::default();
        photo.set_bytes(0x9003, 2, b"2024:02:29 10:00:00\0");
        photo.set(tag::PIXEL_WIDTH, kind::LONG, &[600]);
        photo.set(tag::PIXEL_HEIGHT, kind::LONG, &[300]);
        main.set(tag::ORIENTATION, kind::SHORT, &[6]);
        main.children.insert(tag::EXIF, photo);
        let mut block = Writer::new(false).finish(&main);
        // The second directory, which the first's last word points to, and the preview after it.
        let second = block.len() as u32;
        let pointer = 8 + 2 + 2 * 12;
        block[pointer..pointer + 4].copy_from_slice(&second.to_le_bytes());
        block.extend(2u16.to_le_bytes());
        for (tag, value) in [(PREVIEW_START, second + 30), (PREVIEW_LEN, plain.len() as u32)] {
            block.extend([u32::from(tag) | u32::from(kind::LONG) << 16, 1, value].map(u32::to_le_bytes).as_flattened());
        }
        block.extend([0; 4].iter().chain(&plain));
        let length = u16::try_from(block.len() + 8).unwrap().to_be_bytes();
        let file = [b"\xFF\xD8\xFF\xE1", &length[..], b"Exif\0\0", &block, &plain[2..]].concat();
        std::fs::write(&path, &file).unwrap();

        assert_eq!((size(&path).unwrap(), date(&path).unwrap().as_str()), ((200, 300), "2024-02-29"));
        assert_eq!(embedded_preview(&path).map(|raster| (raster.width, raster.height)), Some((150, 300)));
        let reduced = crate::io::open_reduced(&path, 70).unwrap().raster;
        assert_eq!((reduced.width, reduced.height), (50, 75));
        for end in (0..block.len()).step_by(97).chain(0..160) {
            std::fs::write(&path, &file[..end]).unwrap();
            assert!(embedded_preview(&path).is_none() && size(&path).is_err());
        }
    }
}
