//! Compiled programs on disk. An entry starts with a checksum, because drivers crash on a damaged binary.

use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_128;

use super::Device;

const CHECKSUM_BYTES: usize = 16;

pub struct Entry(Option<PathBuf>);

impl Entry {
    pub fn new(device: &Device, options: &str, source: &str) -> Self {
        let identity = [&device.platform, &device.name, &device.driver, options, source].join("\0");
        let name = format!("{:032x}.bin", xxh3_128(identity.as_bytes()));
        Self(dirs::cache_dir().map(|folder| folder.join("darkslide").join("kernels").join(name)))
    }

    pub fn exists(&self) -> bool {
        self.0.as_ref().is_some_and(|path| path.exists())
    }

    pub fn load(&self) -> Option<Vec<u8>> {
        let bytes = std::fs::read(self.0.as_ref()?).ok()?;
        let (checksum, binary) = bytes.split_at_checked(CHECKSUM_BYTES)?;
        (checksum == xxh3_128(binary).to_le_bytes()).then(|| binary.to_vec())
    }

    /// Failing to store costs only a compile at the next start, so it is not reported.
    pub fn store(&self, binary: &[u8]) {
        let Some(path) = &self.0 else { return };
        if path.parent().is_some_and(|folder| std::fs::create_dir_all(folder).is_ok()) {
            let _ = crate::io::write_file(path, &[&xxh3_128(binary).to_le_bytes(), binary].concat(), true);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_entry_is_not_loaded() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("entry.bin");
        let entry = Entry(Some(path.clone()));
        entry.store(b"machine code");
        assert_eq!(entry.load().unwrap(), b"machine code");
        let whole = std::fs::read(&path).unwrap();
        for length in 0..whole.len() {
            std::fs::write(&path, &whole[..length]).unwrap();
            assert_eq!(entry.load(), None);
        }
    }
}
