//! Moving through a folder: the filmstrip and the grid, and opening the photo that they point at.

mod bar;
mod cells;
mod thumbnails;

use std::collections::HashMap;
use std::path::PathBuf;

pub use bar::marks;
pub use cells::{grid, paint as paint_thumbnail};
use egui::{Context, Panel, Ui, ViewportCommand};
pub use thumbnails::Thumbnails;

use super::action::Action;
use super::app::App;
use super::notices::Topic;
use super::task::Task;
use super::theme;
use crate::document::{Document, Edits, History, Marks, Pick, Pictures, Places, Shoot, file_name, shoot_of};
use crate::io;
use crate::pipeline::{Renderer, Zoom};
use crate::plan::Picture;
use crate::recipe::Recipe;

const FILMSTRIP_HEIGHT: f32 = 118.0;
const MOST_PASSED: usize = 2;

pub enum Opened {
    Shoot {
        photos: Vec<PathBuf>,
        position: usize,
        asked: PathBuf,
        is_folder: bool,
    },
    /// With the reason why its sidecar was refused, if it was.
    Photo(PathBuf, Result<(Picture, Option<String>), String>),
    Sample(Box<Document>),
    Failed(String),
}

pub struct Browser {
    pub shoot: Shoot,
    pub in_grid: bool,
    /// Why the current photo did not open.
    pub failure: Option<String>,
    pub thumbnails: Thumbnails,
    /// The grid's, as last drawn.
    columns: usize,
    /// What was last scrolled to: a position, in a view so many points wide.
    revealed: Option<(usize, usize)>,
    /// The photo that is open or opening.
    requested: Option<PathBuf>,
    /// Photos that were still opening when the keys moved on.
    passed: Vec<Option<Task<Opened>>>,
    backwards: bool,
    pictures: Pictures,
    ahead: Option<Task<()>>,
    scanning: Option<Task<Vec<Marks>>>,
    /// Of the photos that were left, so that undo still works on coming back.
    histories: HashMap<PathBuf, History>,
}

impl Browser {
    pub fn new(ctx: &Context, places: &Places, edits: &Edits, renderer: &Renderer) -> Self {
        Self {
            shoot: Shoot::default(),
            in_grid: false,
            failure: None,
            thumbnails: Thumbnails::new(ctx, places, edits, renderer.chores()),
            columns: 1,
            revealed: None,
            requested: None,
            passed: Vec::new(),
            backwards: false,
            pictures: Pictures::default(),
            ahead: None,
            scanning: None,
            histories: HashMap::new(),
        }
    }

    pub fn has_several(&self) -> bool {
        self.shoot.has_several()
    }

    /// By so many photos, and so many of the grid's rows.
    pub fn step(&mut self, photos: isize, rows: isize, pick: Pick) {
        let by = photos.saturating_add(rows * self.columns as isize);
        if let Some(position) = self.shoot.position() {
            self.backwards = by < 0;
            self.shoot.pick(position.saturating_add_signed(by).min(self.shoot.count() - 1), pick);
        }
    }

    fn decode_ahead(&mut self, ctx: &Context) {
        let next = self.shoot.position().and_then(|at| at.checked_add_signed(if self.backwards { -1 } else { 1 }));
        Task::finished(&mut self.ahead);
        if let Some(next) = next.and_then(|next| self.shoot.at(next)).filter(|_| self.ahead.is_none()) {
            let (pictures, photo) = (self.pictures.clone(), next.path.clone());
            self.ahead = Some(Task::start(ctx, move || drop(pictures.get(&photo))));
        }
    }
}

impl App {
    /// `find` gives the photos and folders.
    pub fn open(&mut self, find: impl FnOnce() -> Result<Vec<PathBuf>, String> + Send + 'static) {
        let pictures = self.browser.pictures.clone();
        let list = move || {
            let paths = find()?;
            let (photos, position) = shoot_of(&paths)?;
            let is_folder = paths.iter().any(|path| path.is_dir());
            // A bad file on its own must not put away what is open.
            if paths.len() == 1 && !is_folder {
                pictures.get(&photos[position])?;
            }
            let asked = std::path::absolute(&paths[0]).unwrap_or_default().components().collect();
            Ok(Opened::Shoot { photos, position, asked, is_folder })
        };
        self.browser.requested = None;
        self.opening = Some(Task::start(&self.ctx, move || list().unwrap_or_else(Opened::Failed)));
    }

    pub fn open_sample(&mut self) {
        self.browser.requested = None;
        let (start, edits) = (std::mem::take(&mut self.start), self.autosave.edits.clone());
        self.opening = Some(Task::start(&self.ctx, move || Opened::Sample(Document::sample(&start, &edits).into())));
    }

    pub fn receive_photos(&mut self) {
        match Task::finished(&mut self.opening) {
            Some(Opened::Shoot { photos, position, asked, is_folder }) => {
                self.habits.preferences.note_opened(asked);
                self.begin_shoot(photos, position);
                self.browser.in_grid = is_folder && self.habits.preferences.panels.grid && self.browser.has_several();
                self.canvas.fit();
            }
            Some(Opened::Photo(path, result)) if self.browser.shoot.current().is_some_and(|at| at.path == path) => {
                self.adopt(path, result);
            }
            // The keys have moved on since.
            Some(Opened::Photo(..)) => self.browser.requested = None,
            Some(Opened::Sample(document)) => {
                (self.browser.shoot, self.browser.scanning, self.browser.in_grid) = Default::default();
                self.leave_photo(&document.name());
                self.document = Some(*document);
                self.canvas.fit();
            }
            Some(Opened::Failed(problem)) => {
                self.browser.requested = self.document.as_ref().and_then(|document| document.path.clone());
                self.notices.fail(problem);
                self.notices.last_is_about(Topic::Photo);
            }
            None => {}
        }
        if let Some(found) = Task::finished(&mut self.browser.scanning) {
            self.browser.shoot.learn_marks(found);
        }
        self.browser.thumbnails.receive();
    }

    /// Call it once a frame, after the actions.
    pub fn request_photos(&mut self) {
        self.open_current();
        let awaits_picture = self.shows_canvas() && self.viewer.full().is_none() && self.viewer.failure.is_none();
        // The photo in front of the user comes before any thumbnail.
        let is_needed = self.dragging || awaits_picture || (self.opening.is_some() && !self.browser.in_grid);
        self.browser.thumbnails.request(self.document.as_ref(), !is_needed);
    }

    /// Only a few photos decode at a time, so that a held key skips those between.
    fn open_current(&mut self) {
        let Browser { shoot, requested, pictures, passed, .. } = &mut self.browser;
        let wanted = shoot.current().map(|photo| &photo.path).filter(|&path| Some(path) != requested.as_ref());
        passed.retain_mut(|task| Task::finished(task).is_none() && task.is_some());
        if wanted.is_some() && requested.is_some() && passed.len() < MOST_PASSED {
            passed.extend(self.opening.take().map(Some));
        }
        let Some(path) = wanted.filter(|_| self.opening.is_none()).cloned() else { return };
        *requested = Some(path.clone());
        let (pictures, edits) = (pictures.clone(), self.autosave.edits.clone());
        edits.hurry();
        self.opening = Some(Task::start(&self.ctx, move || {
            let with_sidecar = |picture| {
                let refusal = edits.load(&path, Recipe::unedited(&picture)).err();
                (picture, refusal)
            };
            let result = pictures.get(&path).map(with_sidecar);
            Opened::Photo(path, result)
        }));
    }

    fn begin_shoot(&mut self, photos: Vec<PathBuf>, position: usize) {
        let (edits, listed) = (self.autosave.edits.clone(), photos.clone());
        self.browser.scanning = Some(Task::start(&self.ctx, move || {
            listed[position].parent().into_iter().for_each(io::remove_leftovers);
            listed.iter().map(|photo| Marks::of(&edits.find(photo).ok().flatten().unwrap_or_default())).collect()
        }));
        (self.browser.shoot, self.browser.revealed) = (Shoot::new(photos, position), None);
        self.browser.thumbnails.look_again();
    }

    fn leave_photo(&mut self, next: &str) {
        if let Some(Document { path: Some(path), history, .. }) = self.document.take() {
            self.browser.histories.extend((history.entries().len() > 1).then_some((path, history)));
        }
        self.autosave.edits.hurry();
        self.ctx.send_viewport_cmd(ViewportCommand::Title(format!("{next} – Darkslide")));
        (self.editing, self.proofs, self.browser.failure, self.canvas.compared) = Default::default();
        self.notices.forget(Topic::Photo);
        self.profiler.unpin();
        self.viewer.forget();
    }

    fn adopt(&mut self, path: PathBuf, result: Result<(Picture, Option<String>), String>) {
        let (name, old_size) = (file_name(&path), self.document.as_ref().map(|document| document.picture.size()));
        self.leave_photo(&name);
        let (picture, refusal) = match result {
            Ok(opened) => opened,
            Err(problem) => return self.browser.failure = Some(problem),
        };
        let refusal =
            refusal.map(|problem| format!("{problem}. The photo opens unedited, and that file will be kept."));
        let notes = picture.source.notes.iter().filter(|_| !self.browser.in_grid).chain(&refusal);
        notes.for_each(|note| self.notices.warn_of_photo(format!("{name}: {note}")));
        // The frames of a burst are compared at one spot.
        if old_size != Some(picture.size()) {
            self.canvas.fit();
        }
        if Pictures::leaves_room(&picture) && !self.browser.in_grid {
            self.browser.decode_ahead(&self.ctx);
        }
        let (history, start) = (self.browser.histories.remove(&path), std::mem::take(&mut self.start));
        self.document = Some(Document::new(path, picture, &self.autosave.edits, history, &start));
    }

    /// The open photo, unless the keys have already moved on to another.
    pub fn current_document(&self) -> Option<&Document> {
        let current = self.browser.shoot.current().map(|photo| &photo.path);
        self.document.as_ref().filter(|document| document.path.as_ref() == current)
    }

    pub fn is_between_photos(&self) -> bool {
        let current = self.browser.shoot.current().map(|photo| &photo.path);
        let is_due = self.opening.is_some() || (current.is_some() && current != self.browser.requested.as_ref());
        is_due && self.current_document().is_none()
    }

    /// Under the grid, or with the filmstrip under the photo.
    pub fn show_shoot_bar(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        if self.browser.in_grid {
            Panel::bottom("grid bar").frame(theme::bar()).show(ui, |ui| bar::show(ui, self, actions));
        } else if self.shows_filmstrip() {
            Panel::bottom("filmstrip").exact_size(FILMSTRIP_HEIGHT).frame(theme::bar()).show(ui, |ui| {
                bar::show(ui, self, actions);
                cells::filmstrip(ui, self, actions);
            });
        }
    }

    /// Covers the canvas with the current photo's thumbnail, until the photo itself is there.
    pub fn show_stand_in(&mut self, ui: &Ui) {
        let size = self.current_document().map(|document| document.picture.size());
        let is_zoomed = self.canvas.view().is_some_and(|view| view.zoom != Zoom::Fit);
        let is_there = size.is_some() && (is_zoomed || self.viewer.full().is_some() || self.viewer.failure.is_some());
        if !is_there && self.browser.has_several() {
            cells::stand_in(ui, &mut self.browser, size);
        }
    }
}
