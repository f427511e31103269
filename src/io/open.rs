//! From a path to a [`Source`].

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::codec::{self, Decoded};
use super::error::{Cause, Error, Result};
use super::{Source, color, unwind};

/// For file pickers only: the content decides the format.
#[rustfmt::skip]
pub const OPEN_EXTENSIONS: &[&str] = &[
    "jpg", "jpeg", "jpe", "jfif", "png", "apng", "tif", "tiff", "webp", "gif", "bmp", "exr", "heic", "heif", "hif",
    "avif", "jxl", "dng", "3fr", "ari", "arw", "cr2", "cr3", "crw", "dcr", "dcs", "erf", "fff", "iiq", "kdc", "mef",
    "mos", "mrw", "nef", "nrw", "orf", "ori", "pef", "raf", "raw", "rw2", "rwl", "sr2", "srf", "srw",
];

/// Enough to tell the format, so that a video or a device is refused without being read.
const SIGNATURE_LEN: u64 = 256;

pub fn open(path: &Path) -> std::result::Result<Source, Error> {
    read(path).and_then(|bytes| decode(&bytes)).map_err(|cause| Error::reading(path, cause))
}

/// For a small view. Where the format makes it quicker, the picture is reduced, to no less than `long_edge`.
pub fn open_reduced(path: &Path, long_edge: u32) -> std::result::Result<Source, Error> {
    let reduced = |bytes: Vec<u8>| match codec::is_jpeg(&bytes) {
        true => guarded(|| codec::decode_reduced_jpeg(&bytes, long_edge)),
        false => decode(&bytes),
    };
    read(path).and_then(reduced).map_err(|cause| Error::reading(path, cause))
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    read_if(path, |_| true)
}

/// The first bytes, and the rest if `wants_all` says so on seeing them.
pub(super) fn read_if(path: &Path, wants_all: impl FnOnce(&[u8]) -> bool) -> Result<Vec<u8>> {
    if path.is_dir() {
        return Err(Cause::Folder);
    }
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    file.by_ref().take(SIGNATURE_LEN).read_to_end(&mut bytes)?;
    codec::decoder_for(&bytes)?;
    if wants_all(&bytes) {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

pub(super) fn is_image(head: &[u8]) -> bool {
    codec::decoder_for(head).is_ok()
}

pub(super) fn decode(bytes: &[u8]) -> Result<Source> {
    let decoder = codec::decoder_for(bytes)?;
    guarded(|| decoder(bytes))
}

fn guarded(decode: impl FnOnce() -> Result<Decoded>) -> Result<Source> {
    unwind::catch(|| decode().map(finish))
        .unwrap_or_else(|message| Err(Cause::damaged(format_args!("the decoder gave up: {message}"))))
}

fn finish(decoded: Decoded) -> Source {
    let Decoded { mut raster, tag, orientation, mosaic, metadata, mut notes } = decoded;
    let depth = raster.samples.depth();
    if !matches!(tag, color::Tag::Cmyk(_)) {
        raster.make_finite();
    }
    let (raster, space) = color::interpret(raster, tag, &mut notes);
    let raster = orientation.apply(raster);
    Source { opaque: raster.is_opaque(), raster, space, mosaic, depth, metadata, notes }
}
