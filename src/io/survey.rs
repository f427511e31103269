//! Single facts about a photo, found without decoding it where the format allows.

use std::path::Path;

use super::error::Error;
use super::metadata::Exif;
use super::open::{decode, read, read_if};
use super::{Metadata, codec};

pub fn is_raw(path: &Path) -> Result<bool, Error> {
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
    let metadata = match () {
        _ if codec::is_jpeg(&file) => codec::jpeg_header(&file).ok()?.1,
        _ if codec::is_tiff(&file) => Metadata { exif: Exif::parse(&file), ..Metadata::default() },
        _ => decode(&file).ok()?.metadata,
    };
    metadata.taken().map(|(date, _)| date)
}
