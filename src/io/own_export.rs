//! Tells Darkslide's own exports from other files, so that a batch never replaces an original.

use std::path::Path;

use super::open_reduced;

/// Whether the file carries a colour profile that Darkslide made. In doubt, it does not.
pub fn is_own_export(file: &Path) -> bool {
    // Opening a pipe would block.
    file.is_file() && open_reduced(file, 1).is_ok_and(|source| source.space.has_our_profile())
}
