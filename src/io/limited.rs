//! Reading a file that a user named, which may turn out to be huge, a folder, a device or a pipe.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

/// Why a file could not be read. The text does not name the file.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("it is too large: the limit for this kind of file is {}", describe_size(*limit))]
    TooLarge { limit: u64 },
    #[error("it is a folder")]
    Folder,
    #[cfg(unix)]
    #[error("it is a device, not a file")]
    Device,
    #[cfg(unix)]
    #[error("it is a pipe that nothing writes to")]
    NoWriter,
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl ReadError {
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Io(error) if error.kind() == ErrorKind::NotFound)
    }
}

/// The whole content of a file or a pipe, if it has at most `limit` bytes.
///
/// A longer file is refused without being read, and a longer pipe as soon as it passes the limit.
pub fn read_limited(path: &Path, limit: u64) -> Result<Vec<u8>, ReadError> {
    InputFile::open(path)?.read_all(limit)
}

/// An open file or pipe, and what has been read of it. A pipe cannot be read twice.
pub(super) struct InputFile {
    file: File,
    len: u64,
    bytes: Vec<u8>,
}

impl InputFile {
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let metadata = path.metadata()?;
        if metadata.is_dir() {
            return Err(ReadError::Folder);
        }
        #[cfg(unix)]
        if !metadata.is_file() {
            return Self::open_stream(path, metadata.file_type());
        }
        Ok(Self { file: File::open(path)?, len: metadata.len(), bytes: Vec::new() })
    }

    /// 0 for a pipe.
    pub fn stated_len(&self) -> u64 {
        self.len
    }

    /// The first `len` bytes, or all that there are.
    pub fn head(&mut self, len: u64) -> Result<&[u8], ReadError> {
        let missing = len.saturating_sub(self.bytes.len() as u64);
        self.file.by_ref().take(missing).read_to_end(&mut self.bytes)?;
        Ok(&self.bytes)
    }

    pub fn read_all(mut self, limit: u64) -> Result<Vec<u8>, ReadError> {
        if self.len > limit {
            return Err(ReadError::TooLarge { limit });
        }
        self.bytes.try_reserve_exact(self.len as usize).map_err(io::Error::from)?;
        if self.head(limit.saturating_add(1))?.len() as u64 > limit {
            return Err(ReadError::TooLarge { limit });
        }
        Ok(self.bytes)
    }

    /// Opens a pipe or a terminal. A plain `open` of a named pipe would wait for a writer for ever.
    #[cfg(unix)]
    fn open_stream(path: &Path, kind: std::fs::FileType) -> Result<Self, ReadError> {
        use std::io::IsTerminal;
        use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};

        use rustix::fs::{OFlags, fcntl_setfl};

        let mut file = File::options().read(true).custom_flags(OFlags::NONBLOCK.bits() as i32).open(path)?;
        if !kind.is_fifo() && !file.is_terminal() {
            return Err(ReadError::Device);
        }
        let bytes = wait_for_writer(&mut file)?;
        fcntl_setfl(&file, OFlags::empty()).map_err(io::Error::from)?;
        Ok(Self { file, len: 0, bytes })
    }
}

/// Returns once the non-blocking `pipe` has a writer, however slow, with any byte that was read to find out.
#[cfg(unix)]
fn wait_for_writer(pipe: &mut File) -> Result<Vec<u8>, ReadError> {
    use std::time::{Duration, Instant};

    // A script may start the writer just after the reader.
    let deadline = Instant::now() + Duration::from_millis(600);
    let mut byte = [0];
    while Instant::now() < deadline {
        match pipe.read(&mut byte) {
            Ok(0) => std::thread::sleep(Duration::from_millis(5)),
            Ok(_) => return Ok(byte.to_vec()),
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(Vec::new()),
            Err(error) => return Err(error.into()),
        }
    }
    Err(ReadError::NoWriter)
}

/// In the largest unit that gives a whole number, so that a limit reads as it was stated.
fn describe_size(bytes: u64) -> String {
    let units =
        [(1_000_000_000, "GB"), (1 << 30, "GiB"), (1_000_000, "MB"), (1 << 20, "MiB"), (1000, "kB"), (1 << 10, "KiB")];
    let (size, name) = units.into_iter().find(|&(size, _)| bytes.is_multiple_of(size)).unwrap_or((1, "bytes"));
    format!("{} {name}", bytes / size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_up_to_its_limit_and_no_further() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        assert!(read_limited(&path, 5).unwrap_err().is_not_found());
        std::fs::write(&path, "12345").unwrap();
        assert_eq!(read_limited(&path, 5).unwrap(), b"12345");
        assert!(matches!(read_limited(&path, 4), Err(ReadError::TooLarge { limit: 4 })));
        assert!(matches!(read_limited(folder.path(), 5), Err(ReadError::Folder)));
    }

    #[test]
    fn a_limit_is_shown_as_it_was_stated() {
        assert_eq!([2_000_000_000, 64_000_000, 16 << 20, 7].map(describe_size), ["2 GB", "64 MB", "16 MiB", "7 bytes"]);
    }

    #[cfg(unix)]
    #[test]
    fn a_pipe_is_read_only_if_it_has_a_writer() {
        use std::io::Write;

        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("pipe");
        assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
        assert!(matches!(read_limited(&path, 5), Err(ReadError::NoWriter)));

        let read_from_slow_writer = |limit| {
            // Opening for both reading and writing does not wait for the other end.
            let mut writer = File::options().read(true).write(true).open(&path).unwrap();
            let writing = std::thread::spawn(move || {
                std::thread::sleep(std::time::Duration::from_millis(800));
                writer.write_all(b"12345").unwrap();
            });
            let outcome = read_limited(&path, limit);
            writing.join().unwrap();
            outcome
        };
        assert_eq!(read_from_slow_writer(5).unwrap(), b"12345");
        assert!(matches!(read_from_slow_writer(4), Err(ReadError::TooLarge { .. })));
    }

    #[cfg(unix)]
    #[test]
    fn an_endless_device_is_refused() {
        assert!(matches!(read_limited(Path::new("/dev/zero"), u64::MAX), Err(ReadError::Device)));
    }
}
