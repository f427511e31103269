//! Notes in a photo's sidecar what it was exported to, so that a later delivery replaces only what has changed.

use std::path::{Path, PathBuf};

use super::Options;
use crate::document::paths::folder_of;
use crate::document::{Edits, PhotoId};
use crate::plan::Key;
use crate::recipe::{PastExport, Variant};

/// How a file that is in an export's way stands to that export.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    /// It is not known to be of this photo.
    Foreign,
    Outdated,
    UpToDate,
}

/// An export that is about to be made.
pub struct Receipt {
    photo: PhotoId,
    export: PastExport,
    pub standing: Standing,
}

impl Receipt {
    pub fn new(photo: &PhotoId, variant: &Variant, output: &Path, options: &Options) -> Self {
        let file = output.strip_prefix(folder_of(&photo.path)).unwrap_or(output).to_string_lossy().into_owned();
        let options = format!("{:?}", Options { overwrite: false, ..options.clone() });
        let export =
            PastExport { file, edit: variant.fingerprint(), options: Key::of_bytes(options.as_bytes()).short() };
        let standing = match variant.exports.iter().find(|past| past.file == export.file && output.is_file()) {
            None => Standing::Foreign,
            Some(past) if *past == export => Standing::UpToDate,
            Some(_) => Standing::Outdated,
        };
        Self { photo: photo.clone(), export, standing }
    }

    /// The files that the photo was exported to, and that are still there.
    pub fn past_files(photo: &PhotoId, variant: &Variant) -> Vec<PathBuf> {
        let files = variant.exports.iter().map(|past| folder_of(&photo.path).join(&past.file));
        files.filter(|file| file.is_file()).collect()
    }

    /// Once the file has been written. Exports whose files have gone are forgotten.
    pub fn file(&self, edits: &Edits) {
        let PhotoId { path, copy } = &self.photo;
        if !path.is_file() || edits.load_briefly(path).is_err() {
            return;
        }
        let Some(mut exports) = edits.read(path, |sidecar| Some(sidecar.variant(*copy)?.exports.clone())).flatten()
        else {
            return;
        };
        exports.retain(|past| past.file != self.export.file && folder_of(path).join(&past.file).is_file());
        exports.push(self.export.clone());
        edits.change(path, |sidecar| sidecar.variant_mut(*copy).exports = exports);
    }
}
