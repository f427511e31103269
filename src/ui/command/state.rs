//! When a command can be given, when it has to wait, and when it shows as on.

use super::Command::{self, *};
use crate::ui::app::App;
use crate::ui::side::Tab;

impl Command {
    pub fn is_enabled(self, app: &App) -> bool {
        let (document, browser) = (app.current_document(), &app.browser);
        let has_targets = browser.shoot.position().is_some();
        match self {
            Open | OpenFolder | Browse | Paste | Sample | Quit | DisplayProfile | SrgbDisplay => true,
            Palette | Shortcuts | About | Dismiss => true,
            Side(tab) => !(browser.in_grid && tab == Tab::Profiler),
            Previous | Next | First | Last | SelectPrevious | SelectNext => {
                browser.shoot.count() > 1 && app.proofs.is_none()
            }
            Above | Below | Develop => browser.in_grid,
            Grid | Filmstrip | Filter(_) | SelectAll | SelectNone => browser.has_several(),
            Stars(_) | Reject | ExportShown => has_targets,
            Undo => app.bulk_is_next()[0] || app.reuse.is_busy() || document.is_some_and(|d| d.history.can_undo()),
            Redo => app.bulk_is_next()[1] || document.is_some_and(|document| document.history.can_redo()),
            PasteEdit => app.reuse.copied.is_some() && (has_targets || document.is_some()),
            Export => document.is_some() || browser.shoot.selected().next().is_some(),
            CancelExports => app.exports.is_busy(),
            CopyEdit | CopyPicture | ResetAll | Snapshot => document.is_some(),
            CopySteps | SavePreset => document.is_some_and(|document| !document.recipe().steps.is_empty()),
            TestStrip => !browser.in_grid && document.is_some_and(|document| document.last_slider().is_some()),
            CompareSnapshots => !browser.in_grid && document.is_some_and(|document| !document.snapshots.is_empty()),
            NewKernel => app.is_developing(),
            SelfTest => app.viewer.device().is_some(),
            SaveTrace => !app.profiler.frames.is_empty(),
            Photo(_) | AddStep | Fit | ActualSize | ZoomIn | ZoomOut | Before | Split => app.is_developing(),
        }
    }

    /// Whether it waits for a photo that is still opening, so that it is neither lost nor done to the last one.
    pub fn must_wait(self, app: &App) -> bool {
        let needs_photo = matches!(
            self,
            Export
                | CopyPicture
                | Undo
                | Redo
                | CopyEdit
                | CopySteps
                | AddStep
                | TestStrip
                | ResetAll
                | SavePreset
                | Snapshot
                | CompareSnapshots
                | Photo(_)
        );
        // Nor may it leave, copy or export an edit that Auto or a paste has yet to change.
        let takes_edit = matches!(self, Export | ExportShown | CopyPicture | CopyEdit | CopySteps | Snapshot);
        let is_early = (needs_photo && app.is_between_photos())
            || ((takes_edit || matches!(self, Previous | Next | First | Last)) && app.stack.finding.is_some())
            || (takes_edit && app.reuse.is_pasting());
        self != Quit && (is_early || !app.waiting.is_empty())
    }

    pub fn is_on(self, app: &App) -> bool {
        let shoot = &app.browser.shoot;
        match self {
            Photo(command) => command.is_on(app),
            Before => app.canvas.before,
            Split => app.canvas.split.is_some(),
            Side(tab) => app.tab() == Some(tab),
            Grid => app.browser.in_grid,
            Filmstrip => !app.habits.preferences.panels.hide_filmstrip,
            Filter(show) => shoot.filter() == show,
            Reject => shoot.current().is_some_and(|photo| photo.marks().rejected),
            TestStrip => app.proofs.as_ref().is_some_and(|proofs| proofs.is_test_strip()),
            CompareSnapshots => app.proofs.as_ref().is_some_and(|proofs| !proofs.is_test_strip()),
            SrgbDisplay => app.habits.preferences.display_profile.is_none(),
            _ => false,
        }
    }
}
