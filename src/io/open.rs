//! From a path to a [`Source`].

use std::path::Path;

use super::codec::{self, Decoded};
use super::error::{Cause, Error, Result};
use super::gain_map::Unusable;
use super::limited::InputFile;
use super::raster::check_dimensions;
use super::{Source, color, unwind};

/// For folders and file pickers only: the content decides the format.
#[rustfmt::skip]
pub const OPEN_EXTENSIONS: &[&str] = &[
    "jpg", "jpeg", "jpe", "jfif", "jfi", "jif", "mpo", "jps", "png", "apng", "tif", "tiff", "btf", "tf8", "webp",
    "gif", "bmp", "dib", "exr", "hdr", "rgbe", "heic", "heif", "hif", "heics", "heifs", "avif", "avifs", "jxl",
    "jp2", "jpf", "jpx", "j2k", "j2c", "jpc", "psd", "psb", "pnm", "pbm", "pgm", "ppm", "pam", "tga",
    // Camera RAW, from here to the end.
    "dng", "3fr", "ari", "arw", "cr2", "cr3", "crw", "dcr", "dcs", "erf", "fff", "gpr", "iiq", "kdc", "mef",
    "mos", "mrw", "nef", "nrw", "orf", "ori", "pef", "qtk", "raf", "raw", "rw2", "rwl", "sr2", "srf", "srw", "x3f",
];

/// Whether the name is a RAW file's. Only [`probe::is_raw`](super::probe::is_raw) can tell for sure.
pub fn is_raw_name(path: &Path) -> bool {
    let first = OPEN_EXTENSIONS.iter().position(|&extension| extension == "dng").unwrap_or_default();
    super::has_extension(path, &OPEN_EXTENSIONS[first..])
}

/// Enough to tell the format, so that a video is refused without being read.
const SIGNATURE_LEN: u64 = 256;
/// The size that a longer file claims is checked before the file is read.
const LONG_FILE: u64 = 32_000_000;

pub fn open(path: &Path) -> std::result::Result<Source, Error> {
    read(path).and_then(|bytes| decode(&bytes)).map_err(|cause| Error::reading(path, cause))
}

/// For a small view. Where the format makes it quicker, the picture is reduced, to no less than `long_edge`.
pub fn open_reduced(path: &Path, long_edge: u32) -> std::result::Result<Source, Error> {
    let decode_reduced = |bytes: Vec<u8>| {
        if codec::is_jpeg(&bytes) { guarded(|| codec::decode_reduced_jpeg(&bytes, long_edge)) } else { decode(&bytes) }
    };
    read(path).and_then(decode_reduced).map_err(|cause| Error::reading(path, cause))
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    read_if(path, |_| true)
}

/// The first bytes, and the rest if `wants_all` says so on seeing them.
pub(super) fn read_if(path: &Path, wants_all: impl FnOnce(&[u8]) -> bool) -> Result<Vec<u8>> {
    let mut file = InputFile::open(path)?;
    let head = file.head(SIGNATURE_LEN)?;
    let format = codec::recognize(head)?;
    if !wants_all(head) {
        return Ok(head.to_vec());
    }
    // What is wrong with a header is left for the decoder to say.
    if (LONG_FILE..=format.max_file_bytes).contains(&file.stated_len())
        && let Ok(Ok(size)) = unwind::catch(|| imagesize::size(path))
        && let Err(too_large @ Cause::TooLarge(..)) = check_dimensions(size.width as u64, size.height as u64)
    {
        return Err(too_large);
    }
    Ok(file.read_all(format.max_file_bytes)?)
}

pub(super) fn is_image(head: &[u8]) -> bool {
    codec::recognize(head).is_ok()
}

pub(super) fn decode(bytes: &[u8]) -> Result<Source> {
    let format = codec::recognize(bytes)?;
    let mut source = guarded(|| (format.decode)(bytes))?;
    match unwind::catch(|| codec::gain_map(bytes, &source.metadata)).unwrap_or(Err(Unusable::Image)) {
        Ok(map) => source.gain_map = map,
        Err(why) => source.notes.push(format!("Its HDR gain map is left out, because {why}.")),
    }
    Ok(source)
}

pub(super) fn guarded(decode: impl FnOnce() -> Result<Decoded>) -> Result<Source> {
    match unwind::catch(|| decode().map(finish)) {
        Ok(outcome) => outcome,
        Err(message) => Err(Cause::damaged(format_args!("the decoder gave up: {message}"))),
    }
}

/// Settles the colours and turns the picture upright.
fn finish(decoded: Decoded) -> Source {
    let Decoded { mut raster, tag, orientation, mosaic, preview, undeveloped, metadata, mut notes } = decoded;
    let depth = raster.samples.depth();
    // The last of four inks would be taken for alpha.
    if !matches!(tag, color::Tag::Cmyk(_)) {
        raster.make_finite();
    }
    let (raster, space) = color::interpret(raster, tag, &mut notes);
    let raster = orientation.apply(raster);
    Source {
        opaque: raster.is_opaque(),
        raster,
        space,
        mosaic,
        preview,
        undeveloped,
        gain_map: None,
        depth,
        metadata,
        notes,
    }
}
