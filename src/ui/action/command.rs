//! The commands of the menus.

use crate::document::{Label, Order, QuickEdit, Show, merge};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Open,
    OpenFolder,
    Browse,
    Paste,
    Sample,
    Export,
    ExportShown,
    CancelExports,
    CopyPicture,
    Quit,
    Undo,
    Redo,
    CopyEdit,
    CopySteps,
    PasteEdit,
    AddStep,
    TestStrip,
    ResetAll,
    SavePreset,
    Snapshot,
    CompareSnapshots,
    Photo(PhotoCommand),
    CameraLook,
    NeutralLook,
    ShareLook,
    MatchToFile,
    MatchToCurrent,
    EmbeddedPreview,
    PlaceImage,
    GetModel,
    Grid,
    Develop,
    Previous,
    Next,
    First,
    Last,
    Above,
    Below,
    SelectPrevious,
    SelectNext,
    SelectAll,
    SelectNone,
    Stars(u8),
    Reject,
    Filter(Show),
    Shoot(ShootCommand),
    Brighter,
    Darker,
    ImportPreset,
    ImportPresetFolder,
    /// In steps to the right and down.
    Pan(i8, i8),
    ShowFocus,
    FullScreen,
    LargerInterface,
    SmallerInterface,
    Fit,
    ActualSize,
    ZoomIn,
    ZoomOut,
    Before,
    Split,
    Side(SideTab),
    Filmstrip,
    SoftProof,
    GamutWarning,
    ProofProfile,
    DisplayProfile,
    SrgbDisplay,
    Probe,
    SaveTrace,
    SelfTest,
    NewKernel,
    Palette,
    Shortcuts,
    About,
    Dismiss,
}

impl Command {
    /// What it does to each photo of a selection, if it is one of those that suit any.
    pub fn quick_edit(self) -> Option<QuickEdit> {
        Some(match self {
            Self::Photo(PhotoCommand::Auto) => QuickEdit::Auto,
            Self::Photo(PhotoCommand::TurnLeft) => QuickEdit::Reorient(270.0, "none"),
            Self::Photo(PhotoCommand::TurnRight) => QuickEdit::Reorient(90.0, "none"),
            Self::Photo(PhotoCommand::FlipAcross) => QuickEdit::Reorient(0.0, "horizontal"),
            Self::Photo(PhotoCommand::FlipDown) => QuickEdit::Reorient(0.0, "vertical"),
            Self::Brighter => QuickEdit::Exposure(1),
            Self::Darker => QuickEdit::Exposure(-1),
            Self::ResetAll => QuickEdit::Reset,
            _ => return None,
        })
    }
}

/// The commands that choose among the photos and organise them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShootCommand {
    /// Gives the label, or takes it away if the photo has it.
    Label(Label),
    Advance,
    Sort(Order),
    Subfolders,
    Find,
    ClearFilter,
    GroupBursts,
    FoldBursts,
    Compare,
    /// Without a kind, as the one that the photos look like.
    Merge(Option<merge::Kind>),
    SwitchTwin,
    MakeCopy,
    DeleteCopy,
    Rename,
    Move,
    TrashRejects,
    ImportEdits,
    KeepXmp,
}

/// The commands of the Photo menu.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PhotoCommand {
    Auto,
    PickWhite,
    DragCurve,
    DragMixer,
    Crop,
    Level,
    Upright,
    TurnLeft,
    TurnRight,
    FlipAcross,
    FlipDown,
    Heal,
    Remove,
    Subject,
    Background,
    Sky,
    Object,
    BlurBackground,
    Text,
    Shape,
    BlackOut,
    Pixelate,
    CutOut,
    Border,
    ShowDust,
    Gradient,
    Radial,
    Brush,
    ShowMask,
    Clipping,
}

/// The tabs of the right panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SideTab {
    Presets,
    History,
    Info,
    Profiler,
}

impl SideTab {
    pub const ALL: [Self; 4] = [Self::Presets, Self::History, Self::Info, Self::Profiler];

    /// As shown, and as stored in the settings.
    pub fn name(self) -> &'static str {
        match self {
            Self::Presets => "Presets",
            Self::History => "History",
            Self::Info => "Info",
            Self::Profiler => "Profiler",
        }
    }
}
