//! What the editor remembers between starts.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    /// An ICC file. Without one, the display is taken to be sRGB.
    pub display_profile: Option<PathBuf>,
    /// What a later version stored.
    #[serde(flatten)]
    extra: serde_json::Map<String, serde_json::Value>,
}

impl Preferences {
    pub fn default_file() -> Option<PathBuf> {
        Some(dirs::config_dir()?.join("darkslide").join("settings.json"))
    }

    pub fn load(file: &Path) -> Result<Self, String> {
        let failed = |problem: String| format!("cannot read the settings {}: {problem}", file.display());
        match std::fs::read_to_string(file) {
            Ok(text) => {
                serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| failed(error.to_string()))
            }
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(failed(error.to_string())),
        }
    }

    pub fn store(&self, file: &Path) -> Result<(), String> {
        let failed = |problem: String| format!("cannot write the settings {}: {problem}", file.display());
        let json = serde_json::to_vec_pretty(self).map_err(|error| failed(error.to_string()))?;
        file.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| failed(error.to_string()))?;
        crate::io::write_file(file, &json, true).map_err(|error| error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_formats_fixture_opens_and_unknown_settings_survive() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("settings.json");
        let fixture = include_str!("../../tests/fixtures/settings-v1.json");
        std::fs::write(&file, fixture.replacen('{', r#"{"later": 1,"#, 1)).unwrap();
        let preferences = Preferences::load(&file).unwrap();
        assert_eq!(preferences.display_profile, Some("/profiles/display.icc".into()));
        preferences.store(&file).unwrap();
        assert!(std::fs::read_to_string(&file).unwrap().contains(r#""later": 1"#));
    }
}
