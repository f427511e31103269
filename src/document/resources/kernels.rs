//! Reads the user's own kernels. Only files that the user installed or named are ever read as source: a recipe holds
//! just a name and a hash.

use std::path::{Path, PathBuf};

use crate::io;

const MAX_FILE_BYTES: u64 = 1 << 20;

/// The `.cl` files in a folder, by name. Hidden ones are editors' scratch files.
pub fn kernel_files_in(folder: &Path) -> Vec<PathBuf> {
    io::files_in(folder, &["cl"]).unwrap_or_default()
}

/// The file's text, with its line ends and byte order mark evened out so that they do not change its hash.
pub fn read_kernel_source(file: &Path) -> Result<String, String> {
    let failed = |problem: &dyn std::fmt::Display| format!("cannot read the kernel {}: {problem}", file.display());
    let bytes = io::read_limited(file, MAX_FILE_BYTES).map_err(|error| failed(&error))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed || text.contains('\0') {
        return Err(failed(&"it is not UTF-8 text"));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
