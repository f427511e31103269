//! From rendered pixels to a file.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use super::codec::{self, Export};
use super::error::{Cause, Error, Result};
use super::write::Target;
use super::{Encoding, Raster, Source, unwind};

/// Encodes `raster` and writes it safely, with its profile and the chosen metadata of `source`.
///
/// The raster has 3 or 4 channels (3 where the format has no alpha) at `encoding.depth`, and is already in
/// `encoding.color_space(source)`.
pub fn save(
    path: &Path,
    raster: &Raster,
    encoding: &Encoding,
    source: &Source,
    overwrite: bool,
    cancel: &AtomicBool,
) -> std::result::Result<(), Error> {
    Target::new(path, overwrite)
        .and_then(|target| target.write(&encode(raster, encoding, source, cancel)?, cancel))
        .map_err(|cause| Error::writing(path, cause))
}

pub(super) fn encode(raster: &Raster, encoding: &Encoding, source: &Source, cancel: &AtomicBool) -> Result<Vec<u8>> {
    check(raster, encoding)?;
    let space = encoding.color_space(source);
    let metadata = source.metadata.for_export(encoding.metadata, raster, &space);
    let export = Export { raster, encoding, icc: space.icc()?, space, metadata, cancel };
    export.check_cancel()?;
    unwind::catch(|| codec::encode(&export)).unwrap_or_else(|message| Err(Cause::Encoder(message)))
}

fn check(raster: &Raster, encoding: &Encoding) -> Result<()> {
    let (format, name) = (encoding.format, encoding.format.name());
    format.check_size(raster.width, raster.height).map_err(Cause::Other)?;
    let problem = if !format.depths().contains(&encoding.depth) {
        format!("{name} cannot hold {} bits a channel", encoding.depth.bits())
    } else if format.has_quality() && !(1..=100).contains(&encoding.quality) {
        format!("the quality is {}, and must be from 1 to 100", encoding.quality)
    } else if raster.channels != 3 && !(raster.channels == 4 && format.has_alpha()) {
        format!("{name} is not written from {} channels", raster.channels)
    } else if raster.samples.depth() != encoding.depth
        || raster.samples.bytes().len() != raster.row_bytes() * raster.height as usize
    {
        "the pixels do not match the size and depth of the export".to_owned()
    } else {
        return Ok(());
    };
    Err(Cause::Other(problem))
}
