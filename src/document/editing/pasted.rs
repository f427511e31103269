//! Pixels that came without a file.

use std::path::PathBuf;

use crate::document::{UserDirs, export, unused_path};
use crate::io::{self, Raster, Source};

/// Stores pasted pixels as a PNG in the user's data folder, so that they and their edits can be found again.
pub fn store_pasted(raster: Raster, user_dirs: &UserDirs) -> Result<PathBuf, String> {
    let folder = user_dirs.pasted().ok_or("there is no data folder to keep the pasted image in")?;
    std::fs::create_dir_all(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let path = unused_path(&folder, "pasted".as_ref(), "png");
    let source = Source::from_raster(raster);
    let encoding = export::Options::new(io::Format::Png).encoding(&source);
    io::save(&path, io::Rendered::whole(&source.raster), &encoding, &source, false, &false.into())
        .map_err(|error| error.to_string())?;
    Ok(path)
}
