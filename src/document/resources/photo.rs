//! Decodes a photo for the pipeline.

use std::path::Path;

use crate::io;
use crate::plan::Picture;

pub fn decode(path: &Path) -> Result<Picture, String> {
    let picture = Picture::new(io::open(path).map_err(|error| error.to_string())?);
    picture.size().check().map_err(|problem| format!("{}: {problem}", path.display()))?;
    Ok(picture)
}
