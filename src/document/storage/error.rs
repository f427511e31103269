//! Why a stored edit cannot be read or written.

use std::path::PathBuf;

use crate::{io, recipe};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read the recipe {}: {cause}", file.display())]
    Read { file: PathBuf, cause: io::ReadError },
    #[error("cannot read the recipe {}: it is a link to a file that is missing", .0.display())]
    BrokenLink(PathBuf),
    #[error("cannot read the recipe {}: {cause}", file.display())]
    Format { file: PathBuf, cause: recipe::FormatError },
    #[error("{} is from a newer Darkslide, and is never replaced", .0.display())]
    Newer(PathBuf),
    #[error("the edit is larger than the {} MiB that a sidecar may be", recipe::MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error(transparent)]
    Write(#[from] io::Error),
    #[error("cannot remove {}: {cause}", file.display())]
    Remove { file: PathBuf, cause: std::io::Error },
    #[error("there is no data folder")]
    NoDataFolder,
    #[error("the photo cannot be read")]
    NoPhoto,
    #[error("{beside}; and in the data folder: {elsewhere}")]
    Nowhere { beside: Box<Error>, elsewhere: Box<Error> },
}
