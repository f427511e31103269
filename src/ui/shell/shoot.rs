//! What the shell does with the shoot: opening it, and the commands that act on a selection.

use std::path::PathBuf;

use super::app::App;
use crate::document::bulk::Work;
use crate::document::merge::Merged;
use crate::document::{Clip, Look, Mark, Photo, PhotoId, Pick, Search};
use crate::pipeline::Priority;
use crate::ui::action::{Command, PathPurpose, ShootCommand};
use crate::ui::compare::PhotoComparison;
use crate::ui::dialogs::{Dialog, MergeDialog, RenameDialog};
use crate::ui::export::ExportDialog;
use crate::ui::library::{Direction, ListedShoot, is_only_target};

impl App {
    pub(super) fn open_paths(&mut self, paths: Vec<PathBuf>) {
        let left = paths.first().and_then(|path| self.settings.preferences.view_of(path));
        self.library.loader.open_paths(paths, left.is_some_and(|view| view.has_subfolders));
    }

    pub(super) fn begin_shoot(&mut self, listed: ListedShoot) {
        let preferences = &mut self.settings.preferences;
        preferences.note_opened(listed.asked_for.clone());
        let left = listed.folder.as_ref().and_then(|folder| preferences.view_of(&folder.path)).cloned();
        // Whoever goes through the folder tree stays in the grid.
        if let Some(view) = left.as_ref().filter(|_| listed.is_folder && !self.library.in_grid) {
            preferences.panels = view.panels.clone();
        }
        self.library.begin_shoot(listed, left.as_ref(), preferences.panels.grid);
        self.compared_photos = None;
        self.develop.canvas.fit();
    }

    pub(super) fn run_on_shoot(&mut self, command: ShootCommand, is_on: bool) {
        let library = &mut self.library;
        let label = Command::Shoot(command).label();
        match command {
            ShootCommand::Label(label) => self.mark(Mark::Label((!is_on).then_some(label))),
            ShootCommand::Advance => {
                self.settings.preferences.advances = !is_on;
                self.notices.tell(format!("{label} is {}.", if is_on { "off" } else { "on" }));
            }
            ShootCommand::Sort(order) => library.shoot.set_order(order),
            ShootCommand::Subfolders => {
                library.loader.open_paths(library.folder.iter().map(|folder| folder.path.clone()).collect(), !is_on);
            }
            ShootCommand::Find => {
                library.wants_to_find = true;
                self.show_grid(true);
            }
            ShootCommand::ClearFilter => library.shoot.set_search(Search::default()),
            ShootCommand::GroupBursts => library.catalog.group_bursts(!is_on, &mut library.shoot),
            ShootCommand::FoldBursts => {
                if !library.catalog.groups_bursts {
                    library.catalog.group_bursts(true, &mut library.shoot);
                }
                library.shoot.fold_bursts(!is_on);
            }
            ShootCommand::Compare if is_on => self.compared_photos = None,
            ShootCommand::Compare => self.compare_photos(),
            ShootCommand::Merge(kind) => {
                let mut photos: Vec<PathBuf> = library.shoot.target_ids().into_iter().map(|photo| photo.path).collect();
                // Virtual copies are one file.
                photos.dedup();
                let (resources, jobs) =
                    (self.autosave.edits.resources().clone(), self.viewer.queue.jobs(Priority::Interactive));
                self.dialog = Some(Dialog::Merge(
                    MergeDialog::new(&self.ctx, photos, kind, resources, self.user_dirs.clone(), jobs).into(),
                ));
            }
            ShootCommand::SwitchTwin => library.shoot.switch_twin(),
            ShootCommand::MakeCopy => library.bulk_edits.run(Work::MakeCopy, label, &library.shoot),
            ShootCommand::DeleteCopy => library.bulk_edits.run(Work::DeleteCopy, label, &library.shoot),
            ShootCommand::ImportEdits => library.bulk_edits.run(Work::Lightroom, label, &library.shoot),
            ShootCommand::Rename => self.dialog = Some(Dialog::Rename(RenameDialog::new(library.shoot.target_files()))),
            ShootCommand::Move => self.ask_for_path(PathPurpose::MoveTo(self.library.shoot.target_files().concat())),
            ShootCommand::TrashRejects => match library.shoot.rejected_files() {
                files if files.is_empty() => {
                    self.notices.tell("No photo is rejected together with all of its copies.".to_owned())
                }
                files => self.dialog = Some(Dialog::Trash(files)),
            },
            ShootCommand::KeepXmp => {
                self.settings.preferences.keeps_xmp = !is_on;
                self.autosave.edits.keep_xmp(!is_on);
                if !is_on {
                    self.notices.tell(
                        "From now on, each photo that you change has its marks and words in an .xmp sidecar too."
                            .to_owned(),
                    );
                }
            }
        }
    }

    /// Goes to the new photo, unless the filter hides it.
    pub(super) fn take_merged(&mut self, Merged { file, timings, notes }: Merged) {
        self.notices.tell(format!("Merged into {}. {}", crate::document::file_name(&file), notes.join(" ")));
        self.profiler.merge = Some(timings);
        self.library.add_photo(file);
        self.show_grid(false);
    }

    /// The selection ends, so that a mark goes to one of the photos and not to all.
    fn compare_photos(&mut self) {
        let shoot = &mut self.library.shoot;
        let comparison = PhotoComparison::new(shoot);
        let positions: Vec<usize> = comparison.photos().filter_map(|photo| shoot.position_of(photo)).collect();
        if let Some(position) =
            shoot.position().filter(|current| positions.contains(current)).or(positions.first().copied())
        {
            shoot.pick(position, Pick::Only);
        }
        self.comparison = None;
        self.compared_photos = Some(comparison);
    }

    pub(super) fn show_grid(&mut self, on: bool) {
        self.library.in_grid = on;
        self.settings.preferences.panels.grid = on;
        self.comparison = None;
        self.compared_photos = None;
    }

    /// Whether a command for the selection reaches only the photo that is being edited.
    pub(super) fn acts_on_canvas(&self) -> bool {
        self.is_developing()
            && self.document.as_ref().is_some_and(|document| is_only_target(document, &self.library.shoot))
    }

    pub(super) fn mark(&mut self, mark: Mark) {
        let library = &mut self.library;
        let photos = library.shoot.target_ids();
        // Nothing else shows the marks there.
        if let ([photo], true) = (&photos[..], self.is_full_screen) {
            self.notices.tell(format!("{}: {mark}", photo.name()));
        }
        library.bulk_edits.mark(mark, &photos, &mut library.shoot, &mut self.notices);
        // The filter may have moved on already.
        if self.settings.preferences.advances && photos.len() == 1 && library.current_id() == photos.first() {
            library.move_by(1, Pick::Only);
        }
    }

    pub(super) fn paste(&mut self, clip: Clip, label: String) {
        let on_show = if self.library.in_grid { None } else { self.document.as_mut() };
        self.library.bulk_edits.paste(clip, label, &self.library.shoot, on_show);
    }

    pub(super) fn give_look(&mut self, look: Look, command: Command) {
        let on_show = if self.library.in_grid { None } else { self.document.as_mut() };
        self.library.bulk_edits.give_look(look, command.label().to_owned(), &self.library.shoot, on_show);
    }

    pub(super) fn match_to(&mut self, reference: PhotoId) {
        self.library.bulk_edits.match_to(reference, &self.library.shoot, &mut self.notices);
    }

    pub(super) fn undo_or_redo(&mut self, direction: Direction) {
        self.library.bulk_edits.undo_or_redo(
            direction,
            self.document.as_mut(),
            self.library.in_grid,
            &mut self.notices,
        );
    }

    pub(super) fn ask_how_to_export_selection(&mut self) {
        let current = self.library.current_id();
        let has_others = self.library.shoot.selected().any(|photo| Some(&photo.id) != current);
        match self.current_document() {
            Some(document) if !has_others => {
                let dialog = ExportDialog::for_one(document, self.export_home(), &self.settings.preferences);
                self.dialog = Some(Dialog::Export(dialog.into()));
            }
            _ => self.ask_how_to_export_batch(|photo| photo.selected),
        }
    }

    pub(super) fn ask_how_to_export_batch(&mut self, is_wanted: impl Fn(&Photo) -> bool) {
        let photos: Vec<_> = self.library.shoot.shown().filter(|photo| is_wanted(photo)).collect();
        if !photos.is_empty() {
            let dialog = ExportDialog::for_batch(&photos, self.export_home(), &self.settings.preferences);
            self.dialog = Some(Dialog::Export(dialog.into()));
        }
    }

    /// Where a relative export folder starts.
    fn export_home(&self) -> PathBuf {
        self.library.folder.as_ref().map_or_else(|| self.starting_folder(), |folder| folder.path.clone())
    }
}
