//! Why a path is asked for.

use std::path::PathBuf;

use super::Target;
use crate::filters::FileKind;
use crate::io::OPEN_EXTENSIONS;

#[derive(Clone, PartialEq)]
pub enum PathPurpose {
    Photo,
    Folder,
    /// The value of a parameter of a step or of a mask's part.
    StepFile {
        target: Target,
        key: String,
        kind: &'static FileKind,
    },
    /// An image to lay on the photo.
    Overlay,
    /// A folder with a copy of the selection model.
    Model,
    /// A picture to match photos to.
    Reference,
    DisplayProfile,
    ProofProfile,
    /// The folder of Lensfun's files.
    LensData,
    ExportFolder,
    Watermark,
    /// Where these files are to go.
    MoveTo(Vec<PathBuf>),
    LightroomPreset,
    LightroomPresets,
    Trace,
}

impl PathPurpose {
    pub fn title(&self) -> &'static str {
        match self {
            Self::Photo => "Open a photo",
            Self::Folder => "Open a folder",
            Self::StepFile { .. } => "Choose a file",
            Self::Overlay => "Choose the image to place",
            Self::Model => "Choose the folder of the selection model",
            Self::Reference => "Choose the picture to match",
            Self::DisplayProfile => "Choose the display's ICC profile",
            Self::LensData => "Choose the folder of Lensfun's data",
            Self::ProofProfile => "Choose the ICC profile to proof for",
            Self::ExportFolder => "Choose a folder",
            Self::Watermark => "Choose the watermark's image",
            Self::MoveTo(_) => "Move the photos to",
            Self::LightroomPreset => "Choose a Lightroom preset",
            Self::LightroomPresets => "Choose a folder of Lightroom presets",
            Self::Trace => "Save the trace",
        }
    }

    /// The files to list. When a folder is wanted, its photos show so that it can be recognized.
    pub fn extensions(&self) -> &'static [&'static str] {
        match self {
            Self::Photo | Self::Folder | Self::Reference | Self::Overlay | Self::ExportFolder => OPEN_EXTENSIONS,
            Self::StepFile { kind, .. } => kind.extensions,
            Self::DisplayProfile | Self::ProofProfile => &["icc", "icm"],
            Self::Watermark | Self::MoveTo(_) => OPEN_EXTENSIONS,
            Self::LightroomPreset | Self::LightroomPresets => &["xmp"],
            Self::LensData => &["xml"],
            Self::Model => &["safetensors"],
            Self::Trace => &["json"],
        }
    }

    pub fn wants_folder(&self) -> bool {
        matches!(
            self,
            Self::Folder | Self::LensData | Self::Model | Self::ExportFolder | Self::MoveTo(_) | Self::LightroomPresets
        )
    }

    /// The name to suggest, if a file is to be written.
    pub fn new_name(&self) -> Option<&'static str> {
        (*self == Self::Trace).then_some("darkslide-trace.json")
    }
}
