//! Reading parts of a file by position, whether it is in memory or still on disk.
//!
//! Metadata is a few kilobytes of a file that may be huge. Code that finds it through a [`Content`] serves both a
//! photo that is being opened and one of which only the date is wanted.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

/// The most that one block of metadata may hold, once it is decompressed.
pub const MAX_BLOCK: u64 = 64 << 20;

/// A range of a file's bytes. Positions count from the start of the range.
#[derive(Clone, Copy)]
pub struct Content<'a> {
    store: Store<'a>,
    start: u64,
    len: u64,
}

#[derive(Clone, Copy)]
enum Store<'a> {
    Memory(&'a [u8]),
    Disk(&'a File),
}

/// Opens an ordinary file only. Opening a pipe could block, and reading it would take bytes from the photo.
pub fn open_ordinary(path: &Path) -> Option<File> {
    if path.is_file() { File::open(path).ok() } else { None }
}

impl<'a> Content<'a> {
    pub fn in_memory(bytes: &'a [u8]) -> Self {
        Self { store: Store::Memory(bytes), start: 0, len: bytes.len() as u64 }
    }

    pub fn on_disk(file: &'a File) -> Option<Self> {
        Some(Self { store: Store::Disk(file), start: 0, len: file.metadata().ok()?.len() })
    }

    pub fn len(self) -> u64 {
        self.len
    }

    pub fn part(self, offset: u64, len: u64) -> Option<Self> {
        let fits = offset.checked_add(len)? <= self.len;
        fits.then(|| Self { store: self.store, start: self.start + offset, len })
    }

    pub fn skip(self, offset: u64) -> Option<Self> {
        self.part(offset, self.len.checked_sub(offset)?)
    }

    /// The first `len` bytes, or all that there are.
    pub fn take(self, len: u64) -> Self {
        Self { len: self.len.min(len), ..self }
    }

    /// All of the range, unless it is longer than [`MAX_BLOCK`].
    pub fn read(self) -> Option<Cow<'a, [u8]>> {
        self.read_within(MAX_BLOCK)
    }

    /// All of the range, unless it is longer than `limit`.
    pub fn read_within(self, limit: u64) -> Option<Cow<'a, [u8]>> {
        if self.len > limit {
            return None;
        }
        match self.store {
            Store::Memory(bytes) => Some(Cow::Borrowed(&bytes[self.start as usize..][..self.len as usize])),
            Store::Disk(mut file) => {
                let mut bytes = vec![0; self.len as usize];
                file.seek(SeekFrom::Start(self.start)).ok()?;
                file.read_exact(&mut bytes).ok()?;
                Some(Cow::Owned(bytes))
            }
        }
    }

    pub fn to_vec(self) -> Option<Vec<u8>> {
        self.read().map(Cow::into_owned)
    }

    pub fn array<const N: usize>(self, offset: u64) -> Option<[u8; N]> {
        self.part(offset, N as u64)?.read()?.first_chunk().copied()
    }

    /// A big-endian number of four bytes.
    pub fn be_u32(self, offset: u64) -> Option<u64> {
        self.array(offset).map(|bytes| u32::from_be_bytes(bytes).into())
    }

    /// A little-endian number of four bytes.
    pub fn le_u32(self, offset: u64) -> Option<u64> {
        self.array(offset).map(|bytes| u32::from_le_bytes(bytes).into())
    }

    pub fn starts_with(self, prefix: &[u8]) -> bool {
        self.take(prefix.len() as u64).read().is_some_and(|start| *start == *prefix)
    }

    pub fn strip_prefix(self, prefix: &[u8]) -> Option<Self> {
        if self.starts_with(prefix) { self.skip(prefix.len() as u64) } else { None }
    }
}
