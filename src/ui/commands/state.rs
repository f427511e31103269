//! When a command can be given, when it has to wait, and when it shows as on.

use crate::document::{Label, Order, Show};
use crate::ui::action::Command::{self, *};
use crate::ui::action::{PhotoCommand, ShootCommand, SideTab};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ComparisonKind {
    TestStrip,
    Snapshots,
}

/// The facts that decide this. The shell gathers them, so that a menu or a button needs nothing else.
#[derive(Clone, Debug, Default)]
pub struct CommandState {
    // The folder.
    pub has_several_photos: bool,
    pub shown_photos: usize,
    pub selected_photos: usize,
    /// The current photo passes the filter.
    pub has_current_photo: bool,
    /// These two are what all of the selected photos share, so that a key first gives its mark to those that lack it.
    pub is_rejected: bool,
    pub label: Option<Label>,
    pub has_twin: bool,
    pub is_copy: bool,
    pub filter: Show,
    pub is_filtered: bool,
    pub order: Order,
    /// `None` unless the photos are all of one folder.
    pub has_subfolders: Option<bool>,
    pub groups_bursts: bool,
    pub folds_bursts: bool,
    pub advances: bool,
    pub keeps_xmp: bool,

    // The current photo, once it has opened.
    pub has_document: bool,
    pub has_steps: bool,
    pub is_raw: bool,
    pub has_slider: bool,
    pub has_snapshots: bool,
    pub can_switch_preview: bool,
    pub shows_preview: bool,
    pub can_undo: bool,
    pub can_redo: bool,

    // What is on show.
    pub in_grid: bool,
    pub is_developing: bool,
    pub compares_photos: bool,
    pub is_full_screen: bool,
    pub shows_focus: bool,
    pub comparison: Option<ComparisonKind>,
    pub side_tab: Option<SideTab>,
    pub hides_filmstrip: bool,
    pub shows_before: bool,
    pub shows_split: bool,
    pub shows_mask: bool,
    pub shows_clipping: bool,
    pub shows_dust: bool,
    pub shows_proof: bool,
    pub shows_gamut_warning: bool,
    /// The command of the tool in hand.
    pub tool: Option<PhotoCommand>,

    // Work that is under way.
    pub is_between_photos: bool,
    pub is_measuring: bool,
    pub is_pasting: bool,
    pub is_moving: bool,
    /// Some photos' marks have yet to be read.
    pub is_reading: bool,
    pub is_exporting: bool,
    pub has_waiting_commands: bool,

    // The rest of the window.
    pub has_copied_edit: bool,
    pub has_device: bool,
    pub can_profile: bool,
    pub is_probing: bool,
    pub has_frames: bool,
    pub has_display_profile: bool,
}

impl CommandState {
    pub fn is_enabled(&self, command: Command) -> bool {
        match command {
            Brighter | Darker | ResetAll => self.has_current_photo || self.has_document,
            Photo(_) if command.quick_edit().is_some() => self.has_current_photo || self.has_document,
            Shoot(command) => self.is_enabled_for_shoot(command),
            ImportPreset | ImportPresetFolder | FullScreen | LargerInterface | SmallerInterface => true,
            Fit | ActualSize | Pan(..) | ShowFocus => self.is_developing || self.compares_photos,
            ZoomIn | ZoomOut => self.is_developing || self.compares_photos || self.in_grid,
            Open | OpenFolder | Browse | Paste | Sample | Quit | DisplayProfile | SrgbDisplay => true,
            Palette | Shortcuts | About | Dismiss | GetModel => true,
            Side(tab) => self.can_profile || tab != SideTab::Profiler,
            Previous | Next | First | Last | SelectPrevious | SelectNext => {
                self.shown_photos > 1 && self.comparison.is_none()
            }
            Above | Below => self.in_grid,
            Develop => self.in_grid || self.compares_photos,
            Grid | Filmstrip | Filter(_) | SelectAll | SelectNone => self.has_several_photos,
            Stars(_) | Reject | ExportShown => self.has_current_photo,
            Undo => self.can_undo,
            Redo => self.can_redo,
            PasteEdit => self.has_copied_edit && (self.has_current_photo || self.has_document),
            Export => self.has_document || self.selected_photos > 0,
            CameraLook | NeutralLook => self.is_raw || self.selected_photos > 1,
            ShareLook => self.is_raw && self.selected_photos > 1,
            MatchToFile => self.has_current_photo,
            MatchToCurrent => self.has_current_photo && self.selected_photos > 1,
            CancelExports => self.is_exporting,
            CopyEdit | CopyPicture | Snapshot => self.has_document,
            CopySteps | SavePreset => self.has_steps,
            TestStrip => self.is_developing && self.has_slider,
            CompareSnapshots => self.is_developing && self.has_snapshots,
            EmbeddedPreview => self.is_developing && self.can_switch_preview,
            SoftProof | GamutWarning | ProofProfile => self.has_document && !self.in_grid,
            SelfTest => self.has_device,
            Probe => self.is_developing,
            SaveTrace => self.has_frames,
            Photo(_) | AddStep | PlaceImage | NewKernel | Before | Split => self.is_developing,
        }
    }

    fn is_enabled_for_shoot(&self, command: ShootCommand) -> bool {
        use ShootCommand::*;
        match command {
            Advance | KeepXmp => true,
            Label(_) | MakeCopy | ImportEdits => self.has_current_photo,
            Sort(_) | Find | GroupBursts | FoldBursts => self.has_several_photos,
            Subfolders => self.has_subfolders.is_some(),
            ClearFilter => self.is_filtered,
            Compare => self.shown_photos > 1 || self.compares_photos,
            Merge(_) => self.selected_photos > 1,
            SwitchTwin => self.has_twin,
            DeleteCopy => self.is_copy || self.selected_photos > 1,
            Rename | Move => self.has_current_photo && !self.is_exporting,
            TrashRejects => (self.has_current_photo || self.has_several_photos) && !self.is_exporting,
        }
    }

    /// Whether the command is kept for later, so that it is neither lost nor done to the wrong photo or edit.
    pub fn must_wait(&self, command: Command) -> bool {
        if command == Quit {
            return false;
        }
        let reads_edit = matches!(command, Export | ExportShown | CopyPicture | CopyEdit | CopySteps | Snapshot);
        let changes_edit =
            matches!(command, Undo | Redo | AddStep | PlaceImage | ResetAll | EmbeddedPreview | Photo(_))
                || matches!(command, CameraLook | NeutralLook | ShareLook | Brighter | Darker);
        let shows_edit = matches!(command, TestStrip | SavePreset | CompareSnapshots);
        let needs_open_photo = changes_edit || shows_edit || (reads_edit && command != ExportShown);
        let leaves_photo = matches!(command, Previous | Next | First | Last);
        let needs_all_marks = matches!(command, ExportShown | Shoot(ShootCommand::TrashRejects | ShootCommand::Rename))
            || (command == Export && self.selected_photos > 1);

        // Commands keep their order. Auto tone and a paste have yet to change the edit.
        self.has_waiting_commands
            || self.is_moving
            || (self.is_reading && needs_all_marks)
            || (self.is_between_photos && needs_open_photo)
            || (self.is_measuring && (reads_edit || leaves_photo))
            || (self.is_pasting && reads_edit)
    }

    pub fn is_on(&self, command: Command) -> bool {
        match command {
            Photo(PhotoCommand::Clipping) => self.shows_clipping,
            Photo(PhotoCommand::ShowDust) => self.shows_dust,
            Photo(PhotoCommand::ShowMask) => self.shows_mask,
            Photo(command) => self.tool == Some(command),
            EmbeddedPreview => self.shows_preview,
            Probe => self.is_probing,
            SoftProof => self.shows_proof,
            GamutWarning => self.shows_gamut_warning,
            Before => self.shows_before,
            Split => self.shows_split,
            Side(tab) => self.side_tab == Some(tab),
            Grid => self.in_grid,
            Filmstrip => !self.hides_filmstrip,
            Filter(filter) => self.filter == filter,
            Reject => self.is_rejected,
            ShowFocus => self.shows_focus,
            FullScreen => self.is_full_screen,
            Shoot(ShootCommand::Label(label)) => self.label == Some(label),
            Shoot(ShootCommand::Advance) => self.advances,
            Shoot(ShootCommand::Sort(order)) => self.order == order,
            Shoot(ShootCommand::Subfolders) => self.has_subfolders == Some(true),
            Shoot(ShootCommand::GroupBursts) => self.groups_bursts,
            Shoot(ShootCommand::FoldBursts) => self.folds_bursts,
            Shoot(ShootCommand::Compare) => self.compares_photos,
            Shoot(ShootCommand::KeepXmp) => self.keeps_xmp,
            TestStrip => self.comparison == Some(ComparisonKind::TestStrip),
            CompareSnapshots => self.comparison == Some(ComparisonKind::Snapshots),
            SrgbDisplay => !self.has_display_profile,
            _ => false,
        }
    }
}
