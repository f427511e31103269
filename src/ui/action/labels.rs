//! Each command's label and shortcuts.

use egui::{Context, Key, KeyboardShortcut, Modifiers};

use super::command::{Command, PhotoCommand, ShootCommand, SideTab};
use crate::document::merge::Kind;
use crate::document::{Label, Order, Show};

const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(Modifiers::SHIFT);
const CTRL_ALT: Modifiers = CTRL.plus(Modifiers::ALT);
const ALT: Modifiers = Modifiers::ALT;
const SHIFT: Modifiers = Modifiers::SHIFT;
const BARE: Modifiers = Modifiers::NONE;

type Keys = &'static [(Modifiers, Key)];

impl ShootCommand {
    fn label_and_shortcuts(self) -> (&'static str, Keys) {
        match self {
            Self::Label(Label::Red) => ("Red label", &[(BARE, Key::Num6)]),
            Self::Label(Label::Yellow) => ("Yellow label", &[(BARE, Key::Num7)]),
            Self::Label(Label::Green) => ("Green label", &[(BARE, Key::Num8)]),
            Self::Label(Label::Blue) => ("Blue label", &[(BARE, Key::Num9)]),
            Self::Label(Label::Purple) => ("Purple label", &[]),
            Self::Advance => ("Advance after a mark", &[(SHIFT, Key::A)]),
            Self::Sort(Order::Name) => ("Sort by name", &[]),
            Self::Sort(Order::Taken) => ("Sort by time taken", &[]),
            Self::Sort(Order::Stars) => ("Sort by stars", &[]),
            Self::Sort(Order::LastEdit) => ("Sort by last edit", &[]),
            Self::Subfolders => ("Include subfolders", &[]),
            Self::Find => ("Find photos", &[(CTRL, Key::F)]),
            Self::ClearFilter => ("Clear the filter", &[]),
            Self::GroupBursts => ("Group bursts", &[]),
            Self::FoldBursts => ("Only the sharpest of each burst", &[]),
            Self::Compare => ("Compare photos", &[(SHIFT, Key::C)]),
            Self::Merge(None) => ("Merge…", &[(CTRL, Key::H)]),
            Self::Merge(Some(Kind::Hdr)) => ("Merge to HDR…", &[]),
            Self::Merge(Some(Kind::Focus)) => ("Merge a focus stack…", &[]),
            Self::Merge(Some(Kind::Panorama)) => ("Merge to a panorama…", &[]),
            Self::SwitchTwin => ("Switch between RAW and JPEG", &[(SHIFT, Key::J)]),
            Self::MakeCopy => ("Make a virtual copy", &[(CTRL, Key::Quote), (CTRL, Key::J)]),
            Self::DeleteCopy => ("Delete the virtual copy", &[]),
            Self::Rename => ("Rename…", &[(BARE, Key::F2)]),
            Self::Move => ("Move to a folder…", &[]),
            Self::TrashRejects => ("Send the rejects to the trash…", &[]),
            Self::ImportEdits => ("Take over Lightroom's edit", &[]),
            Self::KeepXmp => ("Keep XMP sidecars in step", &[]),
        }
    }
}

impl Command {
    fn label_and_shortcuts(self) -> (&'static str, Keys) {
        use Command::*;
        match self {
            Open => ("Open…", &[(CTRL, Key::O)]),
            OpenFolder => ("Open a folder…", &[(CTRL_ALT, Key::O)]),
            Browse => ("Open with the built-in picker…", &[(CTRL_SHIFT, Key::O)]),
            Paste => ("Paste an image or an edit", &[(CTRL, Key::V)]),
            Sample => ("Open the sample", &[]),
            Export => ("Export…", &[(CTRL, Key::E), (CTRL, Key::S)]),
            ExportShown => ("Export all that show…", &[(CTRL_SHIFT, Key::E)]),
            CancelExports => ("Cancel exporting", &[]),
            CopyPicture => ("Copy the picture", &[(CTRL_ALT, Key::C)]),
            Quit => ("Quit", &[(CTRL, Key::Q)]),
            Undo => ("Undo", &[(CTRL, Key::Z)]),
            Redo => ("Redo", &[(CTRL_SHIFT, Key::Z), (CTRL, Key::Y)]),
            CopyEdit => ("Copy the look", &[(CTRL, Key::C)]),
            CopySteps => ("Copy some steps…", &[(CTRL_SHIFT, Key::C)]),
            PasteEdit => ("Paste the edit", &[(CTRL_SHIFT, Key::V)]),
            AddStep => ("Add a step…", &[(BARE, Key::A)]),
            TestStrip => ("Test strip of the last slider", &[(BARE, Key::T)]),
            ResetAll => ("Reset the whole edit", &[]),
            SavePreset => ("Save a preset…", &[(CTRL_SHIFT, Key::N)]),
            Snapshot => ("Take a snapshot", &[(CTRL, Key::N)]),
            CompareSnapshots => ("Snapshots side by side", &[(BARE, Key::C)]),
            Photo(PhotoCommand::Auto) => ("Auto tone", &[(CTRL, Key::U)]),
            Photo(PhotoCommand::PickWhite) => ("Pick a neutral colour", &[(BARE, Key::W)]),
            Photo(PhotoCommand::DragCurve) => ("Drag on the photo to move the curve", &[(SHIFT, Key::T)]),
            Photo(PhotoCommand::DragMixer) => ("Drag on the photo to mix its colours", &[(SHIFT, Key::H)]),
            Photo(PhotoCommand::Crop) => ("Crop", &[(BARE, Key::R)]),
            Photo(PhotoCommand::Level) => ("Straighten along a line", &[(SHIFT, Key::R)]),
            Photo(PhotoCommand::Upright) => ("Set the perspective from lines", &[(SHIFT, Key::G)]),
            Photo(PhotoCommand::TurnLeft) => ("Turn left", &[(CTRL, Key::OpenBracket)]),
            Photo(PhotoCommand::TurnRight) => ("Turn right", &[(CTRL, Key::CloseBracket)]),
            Photo(PhotoCommand::FlipAcross) => ("Flip left to right", &[]),
            Photo(PhotoCommand::FlipDown) => ("Flip top to bottom", &[]),
            Photo(PhotoCommand::Heal) => ("Heal and clone", &[(BARE, Key::H)]),
            Photo(PhotoCommand::Remove) => ("Remove a thing", &[(BARE, Key::Q)]),
            Photo(PhotoCommand::Subject) => ("Select the subject", &[(BARE, Key::U)]),
            Photo(PhotoCommand::Background) => ("Select the background", &[(SHIFT, Key::U)]),
            Photo(PhotoCommand::Sky) => ("Select the sky", &[(SHIFT, Key::V)]),
            Photo(PhotoCommand::Object) => ("Select an object", &[(BARE, Key::V)]),
            Photo(PhotoCommand::BlurBackground) => ("Blur the background", &[]),
            Photo(PhotoCommand::Text) => ("Write text", &[(CTRL, Key::T)]),
            Photo(PhotoCommand::Shape) => ("Draw an arrow or a shape", &[]),
            Photo(PhotoCommand::BlackOut) => ("Black out", &[]),
            Photo(PhotoCommand::Pixelate) => ("Pixelate a part", &[]),
            Photo(PhotoCommand::CutOut) => ("Cut out the subject", &[]),
            Photo(PhotoCommand::Border) => ("Add a border", &[]),
            Photo(PhotoCommand::ShowDust) => ("Show dust", &[(BARE, Key::D)]),
            PlaceImage => ("Place an image…", &[]),
            GetModel => ("Get the selection model…", &[]),
            Photo(PhotoCommand::Gradient) => ("New linear gradient", &[(BARE, Key::M)]),
            Photo(PhotoCommand::Radial) => ("New radial gradient", &[(SHIFT, Key::M)]),
            Photo(PhotoCommand::Brush) => ("New brush", &[(BARE, Key::K)]),
            Photo(PhotoCommand::ShowMask) => ("Show the mask", &[(BARE, Key::O)]),
            Photo(PhotoCommand::Clipping) => ("Show clipping", &[(BARE, Key::J)]),
            EmbeddedPreview => ("Use the RAW's embedded preview", &[]),
            CameraLook => ("Camera's look", &[]),
            NeutralLook => ("Neutral look", &[]),
            ShareLook => ("This camera look for the selection", &[]),
            MatchToFile => ("Match a picture…", &[(CTRL, Key::M)]),
            MatchToCurrent => ("Match the selection to this photo", &[(CTRL_SHIFT, Key::M)]),
            Grid => ("Grid", &[(BARE, Key::G)]),
            Develop => ("Edit the photo", &[(BARE, Key::Enter), (BARE, Key::E)]),
            Previous => ("Previous photo", &[(BARE, Key::ArrowLeft), (BARE, Key::PageUp)]),
            Next => ("Next photo", &[(BARE, Key::ArrowRight), (BARE, Key::PageDown)]),
            First => ("First photo", &[(BARE, Key::Home)]),
            Last => ("Last photo", &[(BARE, Key::End)]),
            Above => ("Up a row in the grid", &[(BARE, Key::ArrowUp)]),
            Below => ("Down a row in the grid", &[(BARE, Key::ArrowDown)]),
            SelectPrevious => ("Select the previous too", &[(SHIFT, Key::ArrowLeft)]),
            SelectNext => ("Select the next too", &[(SHIFT, Key::ArrowRight)]),
            SelectAll => ("Select all", &[(CTRL, Key::A)]),
            SelectNone => ("Select none", &[(CTRL, Key::D), (CTRL_SHIFT, Key::A)]),
            Stars(0) => ("No stars", &[(BARE, Key::Num0)]),
            Stars(1) => ("Give 1 star", &[(BARE, Key::Num1)]),
            Stars(2) => ("Give 2 stars", &[(BARE, Key::Num2)]),
            Stars(3) => ("Give 3 stars", &[(BARE, Key::Num3)]),
            Stars(4) => ("Give 4 stars", &[(BARE, Key::Num4)]),
            Stars(_) => ("Give 5 stars", &[(BARE, Key::Num5)]),
            Reject => ("Reject", &[(BARE, Key::X)]),
            Filter(Show::All) => ("Show all", &[(ALT, Key::Num0)]),
            Filter(Show::Stars(1)) => ("Show 1 star and up", &[(ALT, Key::Num1)]),
            Filter(Show::Stars(2)) => ("Show 2 stars and up", &[(ALT, Key::Num2)]),
            Filter(Show::Stars(3)) => ("Show 3 stars and up", &[(ALT, Key::Num3)]),
            Filter(Show::Stars(4)) => ("Show 4 stars and up", &[(ALT, Key::Num4)]),
            Filter(Show::Stars(_)) => ("Show 5 stars", &[(ALT, Key::Num5)]),
            Filter(Show::Kept) => ("Show all but rejected", &[(ALT, Key::X)]),
            Filter(Show::Unmarked) => ("Show unmarked", &[]),
            Filter(Show::Rejected) => ("Show rejected", &[]),
            Filter(Show::Outdated) => ("Show changed since export", &[]),
            Shoot(command) => command.label_and_shortcuts(),
            Brighter => ("A third of a stop more", &[(BARE, Key::Period)]),
            Darker => ("A third of a stop less", &[(BARE, Key::Comma)]),
            ImportPreset => ("Import a Lightroom preset…", &[]),
            ImportPresetFolder => ("Import a folder of Lightroom presets…", &[]),
            Pan(..0, _) => ("Pan left", &[(ALT, Key::ArrowLeft)]),
            Pan(1.., _) => ("Pan right", &[(ALT, Key::ArrowRight)]),
            Pan(0, ..0) => ("Pan up", &[(ALT, Key::ArrowUp)]),
            Pan(0, 0..) => ("Pan down", &[(ALT, Key::ArrowDown)]),
            ShowFocus => ("Show what is in focus", &[(SHIFT, Key::F)]),
            FullScreen => ("Full screen", &[(BARE, Key::F11)]),
            LargerInterface => ("Larger interface", &[(CTRL_ALT, Key::Plus), (CTRL_ALT, Key::Equals)]),
            SmallerInterface => ("Smaller interface", &[(CTRL_ALT, Key::Minus)]),
            Fit => ("Fit", &[(CTRL, Key::Num0), (BARE, Key::F)]),
            ActualSize => ("100%", &[(CTRL, Key::Num1), (BARE, Key::Z)]),
            ZoomIn => ("Zoom in", &[(CTRL, Key::Plus), (CTRL, Key::Equals), (BARE, Key::Plus), (BARE, Key::Equals)]),
            ZoomOut => ("Zoom out", &[(CTRL, Key::Minus), (BARE, Key::Minus)]),
            Before => ("Before the edit", &[]),
            Split => ("Split before and after", &[(BARE, Key::Y)]),
            Side(SideTab::Presets) => ("Presets", &[(BARE, Key::L)]),
            Side(SideTab::History) => ("History and snapshots", &[(BARE, Key::N)]),
            Side(SideTab::Info) => ("Info and EXIF", &[(BARE, Key::I)]),
            Side(SideTab::Profiler) => ("Profiler", &[(BARE, Key::P)]),
            Filmstrip => ("Filmstrip", &[(BARE, Key::F6)]),
            SoftProof => ("Soft proof", &[(BARE, Key::S)]),
            GamutWarning => ("Gamut warning", &[(SHIFT, Key::S)]),
            ProofProfile => ("Choose a profile to proof for…", &[]),
            DisplayProfile => ("Choose a display profile…", &[]),
            SrgbDisplay => ("Treat the display as sRGB", &[]),
            Probe => ("Probe a pixel through the steps", &[(SHIFT, Key::P)]),
            SaveTrace => ("Save a trace…", &[]),
            NewKernel => ("New kernel", &[]),
            SelfTest => ("Test the driver…", &[]),
            Palette => ("Find a command…", &[(CTRL, Key::K), (CTRL_SHIFT, Key::P)]),
            Shortcuts => ("Keyboard shortcuts", &[(BARE, Key::F1), (BARE, Key::Questionmark)]),
            About => ("About Darkslide", &[]),
            Dismiss => ("Dismiss the messages", &[(SHIFT, Key::Escape)]),
        }
    }

    pub fn label(self) -> &'static str {
        self.label_and_shortcuts().0
    }

    /// The first is the one that the menu shows.
    pub fn shortcuts(self) -> Keys {
        self.label_and_shortcuts().1
    }

    /// Its first shortcut, in words.
    pub fn shortcut_text(self, ctx: &Context) -> String {
        match self.shortcuts().first() {
            Some(&(modifiers, key)) => {
                let words = ctx.format_shortcut(&KeyboardShortcut::new(modifiers, key));
                words
                    .replace("OpenBracket", "[")
                    .replace("CloseBracket", "]")
                    .replace("Quote", "'")
                    .replace("Period", ".")
                    .replace("Comma", ",")
            }
            None if self == Self::Before => "Hold B".to_owned(),
            None => String::new(),
        }
    }
}
