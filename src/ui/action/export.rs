//! What the export dialog asks for.

use crate::document::PhotoId;
use crate::document::export::{Candidate, ExportJob, Naming, Options};
use crate::document::preferences::{ExportPreferences, ExportPreset};

/// The open photo, to a file that the user has named.
#[derive(Clone)]
pub struct SingleExport {
    pub job: ExportJob,
    /// `None` for the sample.
    pub photo: Option<PhotoId>,
}

/// What a batch does about a file that is in its way.
#[derive(Clone, Copy, PartialEq)]
pub enum IfTaken {
    /// It is replaced if it is an earlier export of the same photo, and no longer up to date.
    Update,
    Skip,
    Replace,
    Number,
}

pub struct BatchExport {
    pub photos: Vec<Candidate>,
    pub naming: Naming,
    pub options: Options,
    pub if_taken: IfTaken,
}

/// What the dialog starts with next time.
pub struct ExportChoices {
    pub custom: ExportPreferences,
    pub presets: Vec<ExportPreset>,
    pub ticked: Vec<String>,
}
