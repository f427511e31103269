//! The folder of photos: the grid and the filmstrip, opening the current photo, and changes to many at once.

mod answering;
pub mod bar;
mod bulk_edits;
mod bulk_queue;
mod catalog;
mod cell;
mod cells;
mod filter;
mod folder_tree;
mod loader;
mod preview_switch;
mod thumbnails;

use answering::Answering;
use bulk_edits::Aftermath;
pub use bulk_edits::{BulkEdits, Direction, is_only_target};
use catalog::Catalog;
pub use cell::summary;
pub use cells::{Cells, CellsView, USUAL_WIDTH};
use egui::{Context, ScrollArea, Ui};
use folder_tree::FolderTree;
pub use loader::{DecodedPhoto, ListedShoot, Loader, Opened};
use preview_switch::PreviewSwitch;
pub use thumbnails::{Thumbnails, paint_thumbnail};

use super::action::{Action, Command, ShootCommand};
use super::commands::{self, CommandState};
use super::notices::Notices;
use super::widgets::theme;
use crate::document::preferences::{FolderView, Panels};
use crate::document::{Document, Edits, PhotoId, Pick, Shoot, ShootFolder, Start, UserDirs};
use crate::pipeline::{Priority, RenderQueue};

pub struct Library {
    pub shoot: Shoot,
    /// `None` unless the shoot is all of a folder.
    pub folder: Option<ShootFolder>,
    pub in_grid: bool,
    pub catalog: Catalog,
    pub cells: Cells,
    pub thumbnails: Thumbnails,
    pub loader: Loader,
    pub bulk_edits: BulkEdits,
    pub answering: Answering,
    pub preview_switch: PreviewSwitch,
    /// The field that finds photos is to get the focus.
    pub wants_to_find: bool,
    tree: FolderTree,
    /// A virtual copy or a new photo to go to, once the shoot knows of it.
    awaited: Option<PhotoId>,
    /// The way that the keys last went, which is where to decode ahead.
    moves_backwards: bool,
}

impl Library {
    /// `start` is the edit for the first photo that opens.
    pub fn new(ctx: &Context, user_dirs: &UserDirs, edits: &Edits, queue: &RenderQueue, start: Start) -> Self {
        Self {
            shoot: Shoot::default(),
            folder: None,
            in_grid: false,
            catalog: Catalog::new(ctx, edits),
            cells: Cells::default(),
            thumbnails: Thumbnails::new(ctx, user_dirs, edits, queue.jobs(Priority::Background)),
            loader: Loader::new(ctx, user_dirs, edits, queue.jobs(Priority::Interactive), start),
            bulk_edits: BulkEdits::new(ctx, edits, queue.jobs(Priority::Interactive)),
            answering: Answering::new(ctx, edits.resources().clone(), queue.jobs(Priority::Interactive)),
            preview_switch: PreviewSwitch::default(),
            wants_to_find: false,
            tree: FolderTree::default(),
            awaited: None,
            moves_backwards: false,
        }
    }

    /// `left` is how its folder was left last time. A photo that was opened by name takes only the order from that.
    pub fn begin_shoot(&mut self, listed: ListedShoot, left: Option<&FolderView>, prefers_grid: bool) {
        self.end_shoot();
        let resumed = left.filter(|_| listed.is_folder);
        let position = resumed.and_then(|view| listed.photos.iter().position(|photo| *photo == view.photo));
        self.shoot = Shoot::new(&listed.photos, position.unwrap_or(listed.position));
        if listed.is_folder && position.is_none() {
            self.shoot.start_with_raw();
        }
        self.shoot.set_order(left.map(|view| view.order).unwrap_or_default());
        if let Some(view) = resumed {
            self.shoot.set_search(view.search.clone());
            self.awaited = (view.copy > 0).then(|| PhotoId { path: view.photo.clone(), copy: view.copy });
        }
        self.tree.reveal(
            listed
                .folder
                .as_ref()
                .map(|folder| &*folder.path)
                .or(listed.asked_for.parent())
                .unwrap_or(&listed.asked_for),
        );
        self.folder = listed.folder;
        self.catalog.watch(self.folder.as_ref(), &self.shoot);
        self.in_grid = prefers_grid && listed.is_folder && self.shoot.has_several();
        self.cells.scroll_to_current();
        self.thumbnails.look_again();
    }

    pub fn end_shoot(&mut self) {
        self.catalog.start_over();
        self.shoot = Shoot::default();
        self.folder = None;
        self.awaited = None;
        self.in_grid = false;
    }

    /// One that this window has just written. It becomes the current one.
    pub fn add_photo(&mut self, file: std::path::PathBuf) {
        self.shoot.follow_moves(&[(None, Some(file.clone()))]);
        self.catalog.watch(self.folder.as_ref(), &self.shoot);
        self.awaited = Some(file.into());
    }

    /// What the folder is to reopen with.
    pub fn folder_view(&self, panels: &Panels) -> Option<FolderView> {
        let ShootFolder { path, has_subfolders } = self.folder.clone()?;
        let PhotoId { path: photo, copy } = self.awaited.as_ref().or(self.current_id())?.clone();
        let (search, order) = (self.shoot.search().clone(), self.shoot.order());
        Some(FolderView { folder: path, has_subfolders, photo, copy, search, order, panels: panels.clone() })
    }

    /// Takes in the facts and the thumbnails that have arrived.
    pub fn poll(&mut self, notices: &mut Notices) {
        self.catalog.poll(&mut self.shoot, notices);
        self.thumbnails.receive();
    }

    /// Keeps the changes to many photos going, and the shoot in step with them. Call it once a frame.
    pub fn follow_changes(&mut self, open: Option<&mut Document>, is_dragging: bool, notices: &mut Notices) {
        if self.bulk_edits.is_moving() {
            self.catalog.stop_watching();
        }
        match self.bulk_edits.poll(&mut self.shoot, open, notices) {
            Some(Aftermath::Moved(mut moves)) => {
                for (_, to) in &mut moves {
                    to.take_if(|to| self.folder.as_ref().is_some_and(|folder| !folder.holds(to)));
                }
                self.shoot.follow_moves(&moves);
                self.catalog.watch(self.folder.as_ref(), &self.shoot);
                self.loader.forget_histories();
                self.thumbnails.look_again();
            }
            Some(Aftermath::Made(copy)) => self.awaited = Some(copy),
            None => {}
        }
        // A mark that shows already would flick back to what is stored so far.
        if is_dragging || self.bulk_edits.is_marking() {
            return;
        }
        self.catalog.follow_changes(&mut self.shoot);
        let position = self.awaited.as_ref().and_then(|photo| self.shoot.position_of(photo));
        if let Some(position) = position {
            self.shoot.pick(position, Pick::Only);
        }
        self.awaited.take_if(|_| position.is_some() || !self.catalog.is_reading());
    }

    /// The panel beside the grid.
    pub fn show_sources(&mut self, ui: &mut Ui, state: &CommandState, actions: &mut Vec<Action>) {
        filter::show(ui, &self.shoot, state, std::mem::take(&mut self.wants_to_find), actions);
        ui.separator();
        ui.label(theme::section("Folders"));
        commands::checkbox(ui, state, Command::Shoot(ShootCommand::Subfolders), actions);
        let open = self.folder.as_ref().map(|folder| &*folder.path);
        ScrollArea::vertical().id_salt("folders").auto_shrink(false).show(ui, |ui| self.tree.show(ui, open, actions));
    }

    /// Moves on by so many photos, and stops at either end.
    pub fn move_by(&mut self, photos: isize, pick: Pick) {
        if let Some(position) = self.shoot.position() {
            self.moves_backwards = photos < 0;
            self.shoot.pick(position.saturating_add_signed(photos).min(self.shoot.count() - 1), pick);
        }
    }

    pub fn move_by_rows(&mut self, rows: isize, pick: Pick) {
        self.move_by(rows * self.cells.columns() as isize, pick);
    }

    /// Call it once a frame, after the actions.
    pub fn open_current_photo(&mut self) {
        self.loader.follow(self.shoot.current().map(|photo| &photo.id));
    }

    pub fn decode_next_photo(&mut self) {
        let by = if self.moves_backwards { -1 } else { 1 };
        let next = self.shoot.position().and_then(|position| position.checked_add_signed(by));
        if let Some(photo) = next.and_then(|next| self.shoot.at(next)) {
            self.loader.decode_ahead(photo.id.path.clone());
        }
    }

    pub fn current_id(&self) -> Option<&PhotoId> {
        self.shoot.current().map(|photo| &photo.id)
    }
}
