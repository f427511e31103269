//! What the user chose about lenses. It has a file of its own, because the command line reads it too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::io;

const MAX_FILE_BYTES: u64 = 4 << 20;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LensSettings {
    /// Where Lensfun's data is, if not where the system has it.
    pub folder: Option<PathBuf>,
    /// From a lens's name in photos to the title of its profile.
    pub choices: BTreeMap<String, String>,
    /// What a later version stored.
    #[serde(flatten)]
    extra: serde_json::Map<String, serde_json::Value>,
}

impl LensSettings {
    pub fn load(file: &Path) -> Result<Self, String> {
        let failed = |problem: String| format!("cannot read the chosen lenses in {}: {problem}", file.display());
        match io::read_limited(file, MAX_FILE_BYTES) {
            Ok(bytes) => {
                let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
                serde_json::from_str(&text).map_err(|error| failed(error.to_string()))
            }
            Err(error) if error.is_not_found() => Ok(Self::default()),
            Err(error) => Err(failed(error.to_string())),
        }
    }

    pub fn store(&self, file: &Path) -> Result<(), String> {
        let failed = |problem: String| format!("cannot write the chosen lenses to {}: {problem}", file.display());
        let json = serde_json::to_vec_pretty(self).map_err(|error| failed(error.to_string()))?;
        file.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| failed(error.to_string()))?;
        io::write_file(file, &json, true).map_err(|error| error.to_string())
    }
}
