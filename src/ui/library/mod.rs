//! The folder of photos: the grid and the filmstrip, opening the current photo, and changes to many at once.

mod answering;
pub mod bar;
mod bulk_edits;
mod cells;
mod loader;
mod preview_switch;
mod thumbnails;

use answering::Answering;
pub use bulk_edits::{BulkEdits, Direction};
pub use cells::{Cells, CellsView};
use egui::Context;
pub use loader::{DecodedPhoto, ListedShoot, Loader, Opened};
use preview_switch::PreviewSwitch;
pub use thumbnails::{Thumbnails, paint_thumbnail};

use crate::document::{Edits, Pick, Shoot, Start, UserDirs};
use crate::pipeline::{Priority, RenderQueue};

pub struct Library {
    pub shoot: Shoot,
    pub in_grid: bool,
    pub cells: Cells,
    pub thumbnails: Thumbnails,
    pub loader: Loader,
    pub bulk_edits: BulkEdits,
    pub answering: Answering,
    pub preview_switch: PreviewSwitch,
    /// The way that the keys last went, which is where to decode ahead.
    moves_backwards: bool,
}

impl Library {
    /// `start` is the edit for the first photo that opens.
    pub fn new(ctx: &Context, user_dirs: &UserDirs, edits: &Edits, queue: &RenderQueue, start: Start) -> Self {
        Self {
            shoot: Shoot::default(),
            in_grid: false,
            cells: Cells::default(),
            thumbnails: Thumbnails::new(ctx, user_dirs, edits, queue.jobs(Priority::Background)),
            loader: Loader::new(ctx, user_dirs, edits, queue.jobs(Priority::Interactive), start),
            bulk_edits: BulkEdits::new(ctx, edits, queue.jobs(Priority::Interactive)),
            answering: Answering::new(ctx, edits.resources().clone(), queue.jobs(Priority::Interactive)),
            preview_switch: PreviewSwitch::default(),
            moves_backwards: false,
        }
    }

    pub fn begin_shoot(&mut self, listed: ListedShoot, prefers_grid: bool) {
        self.loader.read_marks(listed.photos.clone(), listed.position);
        self.shoot = Shoot::new(listed.photos, listed.position);
        self.in_grid = prefers_grid && listed.is_folder && self.shoot.has_several();
        self.cells.scroll_to_current();
        self.thumbnails.look_again();
    }

    pub fn end_shoot(&mut self) {
        self.loader.stop_reading_marks();
        self.shoot = Shoot::default();
        self.in_grid = false;
    }

    /// Takes in the marks and the thumbnails that have arrived.
    pub fn poll(&mut self) {
        if let Some(marks) = self.loader.poll_marks() {
            self.shoot.learn_marks(marks);
        }
        self.thumbnails.receive();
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
        self.loader.follow(self.shoot.current().map(|photo| photo.path.as_path()));
    }

    pub fn decode_next_photo(&mut self) {
        let by = if self.moves_backwards { -1 } else { 1 };
        let next = self.shoot.position().and_then(|position| position.checked_add_signed(by));
        if let Some(photo) = next.and_then(|next| self.shoot.at(next)) {
            self.loader.decode_ahead(photo.path.clone());
        }
    }

    pub fn current_path(&self) -> Option<&std::path::Path> {
        self.shoot.current().map(|photo| photo.path.as_path())
    }
}
