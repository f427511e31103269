//! An edit whose files may not have been read yet.

use std::sync::Arc;

use super::files::FileCache;
use crate::pipeline::Edit;

/// What the window's thread gets, because it never waits for the disk.
#[derive(Clone)]
pub struct PendingEdit {
    pub(super) edit: Edit,
    pub(super) files: Arc<FileCache>,
}

impl PendingEdit {
    /// `None` while a file is still being read. The window is woken when it has been.
    pub fn ready(self) -> Option<Edit> {
        let is_ready = self.edit.recipe.files_in_use().iter().all(|file| self.edit.inputs.contains(file));
        is_ready.then_some(self.edit)
    }

    /// Reads the files that are missing. Those that it has stay as they were, and so as the canvas shows them.
    pub fn wait(mut self) -> Edit {
        self.files.add_missing(&mut self.edit.inputs, &self.edit.recipe);
        self.edit
    }
}
