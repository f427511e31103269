//! Single facts about a photo, found without decoding it where the format allows.

use std::io::Read;
use std::path::Path;

use super::error::Error;
use super::ifd::{Reader, tag};
use super::metadata::Exif;
use super::open::{decode, read, read_if};
use super::orientation::Orientation;
use super::{Metadata, Raster, codec};

/// Cameras put their EXIF and its preview within this much of the file's start.
const HEAD: u64 = 192 << 10;
const PREVIEW: [u16; 2] = [513, 514];
const PIXELS: [u16; 2] = [tag::PIXEL_WIDTH, tag::PIXEL_HEIGHT];
const MAX_PREVIEW_SIDE: u32 = 1024;

fn head(path: &Path) -> Option<Vec<u8>> {
    let mut head = Vec::new();
    std::fs::File::open(path).ok()?.take(HEAD).read_to_end(&mut head).ok()?;
    Some(head)
}

pub fn is_raw(path: &Path) -> Result<bool, Error> {
    if head(path).is_some_and(|head| codec::is_raw(&head)) {
        return Ok(true);
    }
    read_if(path, codec::is_tiff).map(|file| codec::is_raw(&file)).map_err(|cause| Error::reading(path, cause))
}

/// The upright width and height.
pub fn size(path: &Path) -> Result<(u32, u32), Error> {
    let measure = |file: Vec<u8>| match codec::is_jpeg(&file) {
        true => codec::jpeg_header(&file).map(|(size, metadata)| metadata.orientation().upright_size(size)),
        false => decode(&file).map(|source| (source.raster.width, source.raster.height)),
    };
    read(path).and_then(measure).map_err(|cause| Error::reading(path, cause))
}

/// The day that it was taken, as `YYYY-MM-DD`.
pub fn date(path: &Path) -> Option<String> {
    let file = read(path).ok()?;
    let stated =
        exif_blocks(&file).find_map(|block| Metadata { exif: Exif::parse(block), ..Default::default() }.taken());
    // Other formats may hold their EXIF compressed, or without its marker.
    let is_hidden = !codec::is_jpeg(&file) && !codec::is_tiff(&file);
    stated.or_else(|| is_hidden.then(|| decode(&file).ok()?.metadata.taken())?).map(|(date, _)| date)
}

/// Each place where EXIF may start: a TIFF's own start, and after each marker.
fn exif_blocks(file: &[u8]) -> impl Iterator<Item = &[u8]> {
    let marked = (Exif::MARKER.len()..file.len()).filter(|&end| file[..end].ends_with(Exif::MARKER));
    [0].into_iter().chain(marked).map(|start| &file[start..]).filter(|block| codec::is_tiff(block))
}

/// The small picture in a camera's EXIF, upright, as 8-bit RGB. It shows no edit, and its colours are the camera's.
pub fn embedded_preview(path: &Path) -> Option<Raster> {
    let head = head(path)?;
    let block = exif_blocks(&head).next()?;
    let reader = Reader::new(block)?;
    let (main, second) = (reader.first()?, reader.directory(reader.chain().nth(1)?)?);
    let [start, length] = PREVIEW.map(|tag| usize::try_from(second.number(tag)?).ok());
    let jpeg = block.get(start?..)?.get(..length?)?;
    let ((width, height), _) = codec::jpeg_header(jpeg).ok().filter(|((w, h), _)| *w.max(h) <= MAX_PREVIEW_SIDE)?;
    let mut raster = decode(jpeg).ok()?.raster;
    if (raster.width, raster.height, raster.samples.bytes().len()) != (width, height, 3 * (width * height) as usize) {
        return None;
    }
    // A preview is 4:3 whatever the photo is, with black bars above and below.
    let photo = main.number(tag::EXIF).and_then(|offset| reader.directory(offset)).unwrap_or_default();
    if let [Some(across @ 1..), Some(down)] = PIXELS.map(|tag| photo.number(tag)) {
        let kept = (u64::from(width).saturating_mul(down) / across).clamp(1, height.into()) as u32;
        raster = raster.crop(0, (height - kept) / 2, width, kept);
    }
    Some(Orientation::from_exif(main.number(tag::ORIENTATION).unwrap_or(1)).apply(raster))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::io::ifd::{Directory, Writer, kind};
    use crate::testing::write_photo;

    #[test]
    fn a_turned_jpeg_gives_its_size_date_and_preview_whole_or_cut_anywhere() {
        let folder = tempfile::tempdir().unwrap();
        let path = write_photo(folder.path(), "a.jpg");
        let plain = std::fs::read(&path).unwrap();
        let [mut main, mut photo] = [(); 2].map(|()| Directory::default());
        photo.set_bytes(0x9003, 2, b"2024:02:29 10:00:00\0");
        PIXELS.into_iter().zip([600, 300]).for_each(|(tag, side)| photo.set(tag, kind::LONG, &[side]));
        main.set(tag::ORIENTATION, kind::SHORT, &[6]);
        main.children.insert(tag::EXIF, photo);
        let mut block = Writer::new(false).finish(&main);
        // The second directory, which the first's last word points to, and the preview after it.
        let (second, pointer) = (block.len() as u32, 8 + 2 + 2 * 12);
        block[pointer..pointer + 4].copy_from_slice(&second.to_le_bytes());
        block.extend(2u16.to_le_bytes());
        for (tag, value) in PREVIEW.into_iter().zip([second + 30, plain.len() as u32]) {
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
