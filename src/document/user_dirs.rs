//! Where Darkslide keeps what belongs to the user and not to a folder of photos.

use std::path::PathBuf;

/// Without a folder, what would go there is not kept.
#[derive(Clone, Debug, Default)]
pub struct UserDirs {
    pub config: Option<PathBuf>,
    pub data: Option<PathBuf>,
    pub cache: Option<PathBuf>,
}

impl UserDirs {
    pub fn of_user() -> Self {
        let [config, data, cache] =
            [dirs::config_dir(), dirs::data_dir(), dirs::cache_dir()].map(|folder| Some(folder?.join("darkslide")));
        Self { config, data, cache }
    }

    #[cfg(test)]
    pub fn under(folder: &std::path::Path) -> Self {
        let [config, data, cache] = ["config", "data", "cache"].map(|name| Some(folder.join(name)));
        Self { config, data, cache }
    }

    pub fn settings(&self) -> Option<PathBuf> {
        Some(self.config.as_ref()?.join("settings.json"))
    }

    pub fn presets(&self) -> Option<PathBuf> {
        Some(self.data.as_ref()?.join("presets"))
    }

    /// The user's own kernels.
    pub fn filters(&self) -> Option<PathBuf> {
        Some(self.data.as_ref()?.join("filters"))
    }

    /// Where each editor notes which of those is running.
    pub fn running(&self) -> Option<PathBuf> {
        Some(self.data.as_ref()?.join("running"))
    }

    /// For the sidecars that cannot lie beside their photos.
    pub fn edits(&self) -> Option<PathBuf> {
        Some(self.data.as_ref()?.join("edits"))
    }

    pub fn pasted(&self) -> Option<PathBuf> {
        Some(self.data.as_ref()?.join("pasted"))
    }

    pub fn model(&self) -> Option<PathBuf> {
        Some(self.data.as_ref()?.join("models").join("sam2.1-hiera-tiny"))
    }

    pub fn log_file(&self) -> Option<PathBuf> {
        Some(self.cache.as_ref()?.join("darkslide.log"))
    }

    pub fn thumbnails(&self) -> Option<PathBuf> {
        Some(self.cache.as_ref()?.join("thumbnails"))
    }
}
