//! One photo of a shoot, or one of its virtual copies.

use std::path::PathBuf;
use std::sync::Arc;

use super::bursts::Burst;
use super::catalog::{FileFacts, VariantFacts};
use super::{Mark, Marks};
use crate::document::file_name;
use crate::io::Tags;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PhotoId {
    pub path: PathBuf,
    /// 0 for the photo itself.
    pub copy: u32,
}

impl PhotoId {
    pub fn name(&self) -> String {
        file_name(&self.path) + &self.suffix()
    }

    fn suffix(&self) -> String {
        if self.copy == 0 { String::new() } else { format!(" (copy {})", self.copy) }
    }
}

impl From<PathBuf> for PhotoId {
    fn from(path: PathBuf) -> Self {
        Self { path, copy: 0 }
    }
}

impl std::fmt::Display for PhotoId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.path.display(), self.suffix())
    }
}

#[derive(Clone)]
pub struct Photo {
    pub id: PhotoId,
    /// `None` until they have been read.
    pub file: Option<Arc<FileFacts>>,
    pub variant: VariantFacts,
    /// The other of a RAW and a JPEG that the camera wrote together.
    pub twin: Option<PathBuf>,
    pub burst: Option<Burst>,
    pub selected: bool,
    /// Its twin shows in its place.
    pub(super) is_behind: bool,
    pub(super) is_gone: bool,
    /// Its variant is newer than what is still being read from the disk.
    pub(super) is_changed: bool,
    /// Its file's place in the listing.
    pub(super) rank: usize,
    /// Worked out once for each change, because every filter and cell asks.
    tags: Tags,
}

impl Photo {
    pub(super) fn new(id: PhotoId) -> Self {
        Self {
            id,
            file: None,
            variant: VariantFacts::default(),
            twin: None,
            burst: None,
            selected: false,
            is_behind: false,
            is_gone: false,
            is_changed: false,
            rank: 0,
            tags: Tags::default(),
        }
    }

    /// Our own, and else those of other programs.
    pub fn tags(&self) -> &Tags {
        &self.tags
    }

    pub fn marks(&self) -> Marks {
        Marks::of(&self.tags)
    }

    pub fn has_only_lightroom_edit(&self) -> bool {
        !self.variant.has_edit && self.file.as_ref().is_some_and(|file| file.has_lightroom_edit)
    }

    pub(super) fn is_touched(&self) -> bool {
        self.variant.has_edit || self.variant.own != Tags::default()
    }

    pub(super) fn update_tags(&mut self) {
        self.tags = self.variant.own.or(&self.foreign());
    }

    pub(super) fn mark(&mut self, mark: &Mark) {
        let foreign = self.foreign();
        mark.apply(&mut self.variant.own, &foreign);
        self.is_changed = true;
        self.update_tags();
    }

    fn foreign(&self) -> Tags {
        self.file.as_ref().map(|file| file.foreign.clone()).unwrap_or_default()
    }
}
