//! What went wrong, and with which file.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use super::{MAX_PIXELS, ReadError};

/// A failure to read or write a file. Its text names the file and the cause.
#[derive(Clone, Debug)]
pub struct Error {
    verb: &'static str,
    path: PathBuf,
    cause: Cause,
}

impl Error {
    pub(super) fn reading(path: &Path, cause: Cause) -> Self {
        Self { verb: "open", path: path.to_owned(), cause }
    }

    pub(super) fn writing(path: &Path, cause: Cause) -> Self {
        Self { verb: "write", path: path.to_owned(), cause }
    }

    pub fn is_cancelled(&self) -> bool {
        matches!(self.cause, Cause::Cancelled)
    }

    /// Whether a write was refused because its target exists.
    pub fn is_already_exists(&self) -> bool {
        matches!(self.cause, Cause::Exists)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot {} {}: {}", self.verb, self.path.display(), self.cause)
    }
}

impl std::error::Error for Error {}

/// A failure before a path is put to it.
#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Cause {
    #[error("the file is empty")]
    Empty,
    #[error("it is a folder")]
    Folder,
    #[error("it is not an image in a format that Darkslide reads")]
    NotAnImage,
    #[error("the file is truncated")]
    Truncated,
    #[error("the file is damaged or truncated ({0})")]
    Damaged(String),
    #[error("{0} is not supported")]
    Unsupported(String),
    #[error("it is too large: {0} x {1} pixels, and the limit is {limit} megapixels", limit = MAX_PIXELS / 1_000_000)]
    TooLarge(u64, u64),
    #[error("it claims {0} x {1} pixels, and holds the data for only a speck of them")]
    Inflated(u64, u64),
    #[error("there is not enough memory for it")]
    OutOfMemory,
    #[error("the encoder gave up: {0}")]
    Encoder(String),
    #[error("the file already exists")]
    Exists,
    #[error("cancelled")]
    Cancelled,
    #[error("{0}")]
    Other(String),
}

pub(super) type Result<T> = std::result::Result<T, Cause>;

impl Cause {
    pub fn damaged(detail: impl Display) -> Self {
        Self::Damaged(one_line(detail))
    }

    pub fn unsupported(what: impl Display) -> Self {
        Self::Unsupported(one_line(what))
    }

    pub fn other(detail: impl Display) -> Self {
        Self::Other(one_line(detail))
    }

    /// For a decoder that reads from memory, where no error is the disk's.
    pub fn from_stream(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::UnexpectedEof => Self::Truncated,
            _ => Self::damaged(error),
        }
    }
}

impl From<std::io::Error> for Cause {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::AlreadyExists => Self::Exists,
            std::io::ErrorKind::IsADirectory => Self::Folder,
            _ => Self::other(error),
        }
    }
}

impl From<ReadError> for Cause {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Folder => Self::Folder,
            error => Self::other(error),
        }
    }
}

/// Codecs quote the file's own bytes in their messages, which must not reach a terminal.
fn one_line(text: impl Display) -> String {
    let text: String = text.to_string().chars().map(|c| if c.is_control() { ' ' } else { c }).take(240).collect();
    text.trim().trim_end_matches('.').to_owned()
}
