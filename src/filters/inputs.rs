//! All that planning may know of the world beyond the recipe and the photo.

use std::sync::Arc;

use super::Registry;
use super::color::lut::Lut;
use crate::io::Calibration;
use crate::plan::Picture;

/// What a file is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileContent {
    Image,
    Lut,
    CameraProfile,
}

/// A file that a step names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedFile {
    pub path: String,
    pub content: FileContent,
}

/// What such a file held when it was read. Its passes are keyed by that content, not by its name.
pub enum Input {
    Image(Picture),
    Lut(Lut),
    CameraProfile(Box<Calibration>),
    /// With the reason.
    Unreadable(String),
}

impl Input {
    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Image(picture) => picture.source.raster.samples.bytes().len(),
            Self::Lut(lut) => lut.bytes,
            Self::CameraProfile(profile) => profile.bytes(),
            Self::Unreadable(_) => 0,
        }
    }
}

/// The filters and the files that an edit is planned with. They never change: a file that does is read into new inputs.
#[derive(Clone, Default)]
pub struct Inputs {
    pub registry: Arc<Registry>,
    files: Vec<(NamedFile, Arc<Input>)>,
}

/// Inputs are equal if they are the same readings of the same files.
impl PartialEq for Inputs {
    fn eq(&self, other: &Self) -> bool {
        let is_in_other =
            |(_, input): &(NamedFile, Arc<Input>)| other.files.iter().any(|(_, it)| Arc::ptr_eq(input, it));
        self.registry == other.registry && self.files.len() == other.files.len() && self.files.iter().all(is_in_other)
    }
}

impl Inputs {
    pub fn new(registry: Arc<Registry>) -> Self {
        Self { registry, files: Vec::new() }
    }

    pub fn insert(&mut self, file: NamedFile, input: Arc<Input>) {
        self.files.push((file, input));
    }

    pub fn contains(&self, file: &NamedFile) -> bool {
        self.find(file).is_some()
    }

    fn find(&self, file: &NamedFile) -> Option<&Input> {
        self.files.iter().find(|(other, _)| other == file).map(|(_, input)| &**input)
    }

    pub fn image(&self, file: &NamedFile) -> Result<&Picture, String> {
        if let Some(Input::Image(picture)) = self.find(file) { Ok(picture) } else { Err(self.problem(file)) }
    }

    pub(super) fn lut(&self, file: &NamedFile) -> Result<&Lut, String> {
        if let Some(Input::Lut(lut)) = self.find(file) { Ok(lut) } else { Err(self.problem(file)) }
    }

    pub(super) fn camera_profile(&self, file: &NamedFile) -> Result<&Calibration, String> {
        if let Some(Input::CameraProfile(profile)) = self.find(file) { Ok(profile) } else { Err(self.problem(file)) }
    }

    fn problem(&self, file: &NamedFile) -> String {
        match self.find(file) {
            Some(Input::Unreadable(problem)) => problem.clone(),
            _ => format!("{} has not been read yet", file.path),
        }
    }
}
