//! Compiled programs on disk. An entry starts with a checksum, because drivers crash on a damaged binary.

use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_128;

use super::Device;

const CHECKSUM_BYTES: usize = 16;
/// Each new run of fused steps, and each driver update, adds entries.
const MAX_FOLDER_BYTES: u64 = 256 << 20;

/// The file for one program on one driver.
pub struct Entry {
    pub hash: String,
    /// `None` where the system has no cache folder.
    path: Option<PathBuf>,
}

impl Entry {
    pub fn new(device: &Device, options: &str, source: &str) -> Self {
        let hash = format!("{:032x}", xxh3_128([&device.identity(), options, source].join("\0").as_bytes()));
        let path = dirs::cache_dir().map(|folder| folder.join("darkslide").join("kernels").join(format!("{hash}.bin")));
        Self { hash, path }
    }

    pub fn exists(&self) -> bool {
        self.path.as_ref().is_some_and(|path| path.exists())
    }

    pub fn load(&self) -> Option<Vec<u8>> {
        let bytes = std::fs::read(self.path.as_ref()?).ok()?;
        let (checksum, binary) = bytes.split_at_checked(CHECKSUM_BYTES)?;
        (checksum == xxh3_128(binary).to_le_bytes()).then(|| binary.to_vec())
    }

    /// Failing to store costs only a compile at the next start, so the user is not told.
    pub fn store(&self, binary: &[u8]) {
        if binary.is_empty() {
            return;
        }
        let Some(path) = &self.path else { return };
        let Some(folder) = path.parent() else { return };
        if let Err(error) = std::fs::create_dir_all(folder) {
            log::warn!("compiled kernels cannot be kept in {}: {error}", folder.display());
            return;
        }
        prune(folder, MAX_FOLDER_BYTES);
        let contents = [&xxh3_128(binary).to_le_bytes(), binary].concat();
        if let Err(error) = crate::io::write_file(path, &contents, true) {
            log::warn!("a compiled kernel was not kept: {error}");
        }
    }
}

/// Removes the oldest entries beyond `limit` bytes.
fn prune(folder: &Path, limit: u64) {
    let files = folder.read_dir().into_iter().flatten().flatten().map(|file| file.path());
    let entries = files.filter(|path| path.extension().is_some_and(|extension| extension == "bin"));
    let mut entries: Vec<_> = entries.filter_map(|path| Some((path.metadata().ok()?, path))).collect();
    entries.sort_by_key(|(file, _)| std::cmp::Reverse(file.modified().ok()));
    let mut total = 0;
    for (file, path) in entries {
        total += file.len();
        if total > limit {
            let _ = std::fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_entries_go_first() {
        let folder = tempfile::tempdir().unwrap();
        for age in 0..4 {
            let file = std::fs::File::create(folder.path().join(format!("{age}.bin"))).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(age * 60)).unwrap();
        }
        prune(folder.path(), 250);
        assert_eq!(
            [0, 1, 2, 3].map(|age| folder.path().join(format!("{age}.bin")).exists()),
            [true, true, false, false]
        );
    }

    #[test]
    fn a_damaged_entry_is_not_loaded() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("entry.bin");
        let entry = Entry { hash: String::new(), path: Some(path.clone()) };
        entry.store(b"machine code");
        assert_eq!(entry.load().unwrap(), b"machine code");
        let whole = std::fs::read(&path).unwrap();
        for length in 0..whole.len() {
            std::fs::write(&path, &whole[..length]).unwrap();
            assert_eq!(entry.load(), None);
        }
    }
}
