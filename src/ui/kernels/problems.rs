//! What is wrong with each kernel's source.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::document::file_name;

#[derive(Default)]
pub struct KernelProblems {
    /// Why a file's newest text was not taken.
    pub(super) by_file: HashMap<PathBuf, String>,
    /// Why the picture failed. A source that was wrong from the start is first compiled for the picture.
    pub(super) render_failure: Option<String>,
}

impl KernelProblems {
    pub(super) fn of(&self, file: &Path) -> Option<&str> {
        if let Some(problem) = self.by_file.get(file) {
            return Some(problem);
        }
        let failure = self.render_failure.as_deref()?;
        let start = failure.find(&format!("{}:", file.display()))?;
        Some(&failure[start..])
    }
}

/// The first lines of a problem, with the file called by its name alone.
pub fn shortened(problem: &str, file: &Path, lines: usize) -> String {
    let first: Vec<&str> = problem.lines().take(lines).collect();
    first.join("\n").replace(&file.display().to_string(), &file_name(file))
}
