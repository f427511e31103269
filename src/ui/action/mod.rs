//! All that a panel can ask for. These are plain data: `shell::apply` does what they say.

mod adjustment;
mod change;
mod command;
mod export;
mod labels;
mod purpose;
mod raw_balance;
mod target;
mod tool;

use std::path::PathBuf;
use std::sync::Arc;

pub use adjustment::{AMOUNT, AdjustmentChange, empty_adjustment};
pub use change::{Change, MaskChange};
pub use command::{Command, PhotoCommand, ShootCommand, SideTab};
use egui::ColorImage;
pub use export::{BatchExport, ExportChoices, IfTaken, SingleExport};
pub use purpose::PathPurpose;
pub use raw_balance::RawBalance;
pub use target::Target;
pub use tool::{Aspect, Tool};

use crate::document::merge::Merged;
use crate::document::moving::FileWork;
use crate::document::presets::Preset;
use crate::document::{Clip, Mark, PhotoId, Pick, Search};
use crate::filters::mask::{Combine, MaskKind, Part};
use crate::filters::{Filter, Value};
use crate::io::ProofOptions;
use crate::plan::Point;
use crate::recipe::{Recipe, Step, StepId};

pub enum Action {
    Do(Command),
    /// Open these photos and folders.
    Open(Vec<PathBuf>),
    /// Open a picture from the clipboard.
    OpenPixels(Arc<ColorImage>),
    /// Go to the photo at this position among those that show.
    GoToPhoto(usize, Pick),
    Search(Search),
    /// Give these photos a title, a caption, keywords or a copyright.
    Describe(Vec<PhotoId>, Mark),
    /// Rename, move or trash photos, under this name in undo.
    Files(FileWork, String),
    /// A new photo has been written.
    Merged(Box<Merged>),
    /// In points.
    SetThumbnailWidth(f32),

    /// Add a step of the filter that has this name.
    AddStep(String),
    /// The same, under the mask of another step.
    AddStepSharingMask {
        filter: String,
        mask_of: StepId,
    },
    Step(StepId, Change),
    Develop(DevelopAction),
    Kernel(KernelAction),
    /// Show the photo at several values of the slider that has this key.
    TestStrip(Target, String),
    CloseComparison,
    /// Compare the edit with a snapshot in the split view, or stop doing so.
    SplitWith(Option<NamedRecipe>),

    Copy(Clip),
    /// Paste onto the selection, under this name in the history.
    Paste(Clip, String),
    /// Paste the preset of this name, and offer its amount.
    ApplyPreset(Clip, String),
    /// Replace the open photo's steps, under this name in the history.
    ReplaceSteps(Vec<Step>, String),
    GoToHistoryEntry(usize),
    SavePreset {
        name: String,
        clip: Clip,
        overwrite: bool,
    },
    DeletePreset(PathBuf),
    TakeSnapshot(String),
    DeleteSnapshot(usize),

    AskForPath(PathPurpose),
    UsePath(PathPurpose, PathBuf),
    Export(Box<SingleExport>),
    /// One after the other.
    ExportBatches(Vec<BatchExport>),
    RememberExport(Box<ExportChoices>),
    /// Cancel the running export that has this index.
    CancelExport(usize),

    SetProofOptions(ProofOptions),
    /// The tint of a mask on the canvas, in sRGB.
    SetMaskColor([u8; 3]),
    /// The selection model has been fetched.
    ModelArrived,
    UseDevice(usize),
    SetFusion(bool),
    /// Show this message for a moment.
    Tell(String),
    /// Show this message as a failure.
    Fail(String),
    /// Close the window, even if edits or an export would be lost.
    QuitAnyway,
}

/// What the editing controls and the tools ask for, besides changes to a step that exists.
pub enum DevelopAction {
    /// Change a built-in filter's step for the whole photo, which is added if there is none.
    Basic(&'static Filter, Change),
    /// Change this filter's step in the adjustment that has this step. It is added if there is none.
    Local(StepId, &'static Filter, Change),
    Adjustment(StepId, AdjustmentChange),
    ChooseAdjustment(StepId),
    /// Remove what the part covers, in a new step or together with an earlier removal.
    Remove {
        part: Part,
        joins: Option<StepId>,
    },
    /// Makes the filter's basic step as it was before the photo was edited.
    BackToStart(&'static Filter),
    TakeUpTool(Tool),
    PutToolAway,
    /// Put it away, and take back what it has done.
    CancelTool,
    /// Whether the crop may use the corners that straightening and perspective would cut off.
    KeepWholeFrame(bool),
    /// Bring the basic slider that has this key into sight, and give it the focus.
    RevealSlider(&'static Filter, String),
    /// Set one of the settings of the tool in hand.
    SetTool(String, Value),
    /// Add a part to the step's mask and take up its tool. Without a step, a new adjustment gets the part.
    AddMaskPart(Option<StepId>, &'static MaskKind, Combine),
    /// Give a white balance or a colour range the colour at this point of the picture.
    PickColor(Target, Point),
    /// Give a lens profile the lens of this title, or with `None` the photo's own, and remember that for the lens's name.
    ChooseLens(Target, Option<String>),
    /// Measure the colour at this point, where a drag has begun, as it goes into the target's step.
    PickSpot(Target, Point),
    /// Give the tool in hand the encoded colour that was measured.
    SpotPicked([f64; 3]),
}

/// What can be asked of a user's kernel.
pub enum KernelAction {
    Edit(PathBuf),
    Save(PathBuf),
    Check(StepId),
    /// The step takes the source that is installed now.
    AcceptSource(StepId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct NamedRecipe {
    pub name: String,
    pub recipe: Recipe,
}

impl Action {
    /// Sets one value of a step, of a mask's part or of the tool in hand.
    pub fn set(target: Target, key: &str, value: Value) -> Self {
        let key = key.to_owned();
        match target {
            Target::Step(id) => Self::Step(id, Change::Set(key, value)),
            Target::Basic(filter) => Self::Develop(DevelopAction::Basic(filter, Change::Set(key, value))),
            Target::Local(id, filter) => Self::Develop(DevelopAction::Local(id, filter, Change::Set(key, value))),
            Target::Adjustment(id) => match value {
                Value::Number(amount) => Self::Develop(DevelopAction::Adjustment(id, AdjustmentChange::Amount(amount))),
                name => Self::Develop(DevelopAction::Adjustment(id, AdjustmentChange::Rename(name.to_string()))),
            },
            Target::MaskPart(id, part) => Self::Step(id, Change::Mask(MaskChange::Set(part, key, value))),
            Target::Tool => Self::Develop(DevelopAction::SetTool(key, value)),
        }
    }

    pub fn photo(command: PhotoCommand) -> Self {
        Self::Do(Command::Photo(command))
    }

    /// Pastes the preset, or says why it could not be read.
    pub fn preset(preset: &Preset) -> Self {
        match &preset.clip {
            Ok(clip) => Self::ApplyPreset(clip.clone(), preset.name.clone()),
            Err(problem) => Self::Fail(problem.clone()),
        }
    }

    /// Whether it sets a value in the recipe. A drag makes many of these, which form one entry in the history.
    pub fn sets_value(&self) -> bool {
        match self {
            Self::Step(_, change)
            | Self::Develop(DevelopAction::Basic(_, change) | DevelopAction::Local(_, _, change)) => {
                matches!(change, Change::Set(..) | Change::Mask(MaskChange::Set(..)))
            }
            action => matches!(action, Self::Develop(DevelopAction::Adjustment(_, AdjustmentChange::Amount(_)))),
        }
    }
}
