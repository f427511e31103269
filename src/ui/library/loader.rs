//! Listing folders and decoding photos in the background, and turning a decoded photo into the open document.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{ColorImage, Context};

use crate::document::{
    Document, Edits, History, Marks, PhotoStart, RecentPhotos, Start, UserDirs, shoot_of, store_pasted,
};
use crate::io::{self, Raster, Samples};
use crate::pipeline::Jobs;
use crate::plan::Picture;
use crate::recipe::Recipe;
use crate::ui::task::Task;

/// So many photos may go on decoding after the keys have moved past them. A held key skips the rest.
const MOST_PASSED: usize = 2;

pub enum Opened {
    Shoot(ListedShoot),
    Photo(PathBuf, Result<DecodedPhoto, String>),
    Sample(Box<Document>),
    /// What was open stays open.
    Failed(String),
}

/// The photos that belong with what the user asked to open.
pub struct ListedShoot {
    pub photos: Vec<PathBuf>,
    /// Of the photo to show first.
    pub position: usize,
    pub asked_for: PathBuf,
    pub is_folder: bool,
}

pub struct DecodedPhoto {
    pub picture: Picture,
    pub start: PhotoStart,
    /// Why its sidecar could not be read.
    pub sidecar_problem: Option<String>,
}

pub struct Loader {
    /// Why the current photo did not open.
    pub failure: Option<String>,
    ctx: Context,
    user_dirs: UserDirs,
    edits: Edits,
    jobs: Jobs,
    /// The edit that the command line asked for, until a photo has taken it.
    start: Start,
    pictures: RecentPhotos,
    /// The photo that is open or opening.
    requested: Option<PathBuf>,
    opening: Option<Task<Opened>>,
    /// Photos that were still opening when the keys moved on.
    passed: Vec<Task<Opened>>,
    decoding_ahead: Option<Task<()>>,
    reading_marks: Option<Task<Vec<Marks>>>,
    /// Of the photos that were left, so that undo still works on coming back.
    histories: HashMap<PathBuf, History>,
}

impl Loader {
    pub fn new(ctx: &Context, user_dirs: &UserDirs, edits: &Edits, jobs: Jobs, start: Start) -> Self {
        Self {
            failure: None,
            ctx: ctx.clone(),
            user_dirs: user_dirs.clone(),
            edits: edits.clone(),
            jobs,
            start,
            pictures: RecentPhotos::default(),
            requested: None,
            opening: None,
            passed: Vec::new(),
            decoding_ahead: None,
            reading_marks: None,
            histories: HashMap::new(),
        }
    }

    pub fn is_opening(&self) -> bool {
        self.opening.is_some()
    }

    /// Whether something is opening, or the `current` photo is about to.
    pub fn is_due(&self, current: Option<&Path>) -> bool {
        self.is_opening() || (current.is_some() && current != self.requested.as_deref())
    }

    /// Says which photo is open after all, when what was opening has come to nothing.
    pub fn settle_on(&mut self, photo: Option<PathBuf>) {
        self.requested = photo;
    }

    pub fn open_paths(&mut self, paths: Vec<PathBuf>) {
        let pictures = self.pictures.clone();
        self.open(move || list(&paths, &pictures));
    }

    /// The picture is first stored as a file, so that its edits have a place.
    pub fn open_pixels(&mut self, image: Arc<ColorImage>) {
        let pictures = self.pictures.clone();
        let user_dirs = self.user_dirs.clone();
        self.open(move || list(&[store_pasted(raster(&image), &user_dirs)?], &pictures));
    }

    pub fn open_sample(&mut self) {
        let start = std::mem::take(&mut self.start);
        let edits = self.edits.clone();
        self.open(move || Ok(Opened::Sample(Document::sample(&start, &edits).into())));
    }

    fn open(&mut self, work: impl FnOnce() -> Result<Opened, String> + Send + 'static) {
        self.requested = None;
        self.opening = Some(Task::start(&self.ctx, move || work().unwrap_or_else(Opened::Failed)));
    }

    /// Starts to open the `current` photo, unless it is open or has to wait its turn.
    pub(super) fn follow(&mut self, current: Option<&Path>) {
        Task::all_finished(&mut self.passed);
        let Some(path) = current.filter(|&path| Some(path) != self.requested.as_deref()) else { return };
        if self.requested.is_some() && self.passed.len() < MOST_PASSED {
            self.passed.extend(self.opening.take());
        }
        if self.is_opening() {
            return;
        }
        let path = path.to_owned();
        self.requested = Some(path.clone());
        self.edits.hurry();
        let pictures = self.pictures.clone();
        let edits = self.edits.clone();
        let jobs = self.jobs.clone();
        self.opening = Some(Task::start(&self.ctx, move || {
            let decoded = decode(&path, &pictures, &edits, &jobs);
            Opened::Photo(path, decoded)
        }));
    }

    pub fn poll(&mut self) -> Option<Opened> {
        Task::finished(&mut self.opening)
    }

    pub fn document(&mut self, path: PathBuf, picture: Picture, start: PhotoStart) -> Document {
        let history = self.histories.remove(&path);
        Document::new(path, picture, start, &self.edits, history, &std::mem::take(&mut self.start))
    }

    /// Saves the document's edit without delay, and keeps its history for the next visit.
    pub fn close(&mut self, mut document: Document) {
        document.commit();
        self.edits.hurry();
        if let Some(path) = document.path
            && document.history.entries().len() > 1
        {
            self.histories.insert(path, document.history);
        }
    }

    pub(super) fn decode_ahead(&mut self, photo: PathBuf) {
        Task::finished(&mut self.decoding_ahead);
        if self.decoding_ahead.is_none() {
            let pictures = self.pictures.clone();
            let resources = self.edits.resources().clone();
            let jobs = self.jobs.clone();
            self.decoding_ahead =
                Some(Task::start(&self.ctx, move || drop(pictures.get_with_start(&photo, &resources, &jobs))));
        }
    }

    /// Also clears the folder of the photo at `position` of what an interrupted write has left there.
    pub(super) fn read_marks(&mut self, photos: Vec<PathBuf>, position: usize) {
        let edits = self.edits.clone();
        self.reading_marks = Some(Task::start(&self.ctx, move || {
            if let Some(folder) = photos[position].parent() {
                io::remove_leftovers(folder);
            }
            photos.iter().map(|photo| edits.find(photo).unwrap_or_default().marks()).collect()
        }));
    }

    pub(super) fn stop_reading_marks(&mut self) {
        self.reading_marks = None;
    }

    pub(super) fn poll_marks(&mut self) -> Option<Vec<Marks>> {
        Task::finished(&mut self.reading_marks)
    }
}

fn list(paths: &[PathBuf], pictures: &RecentPhotos) -> Result<Opened, String> {
    let (photos, position) = shoot_of(paths)?;
    let is_folder = paths.iter().any(|path| path.is_dir());
    // A bad file on its own must not put away what is open.
    if paths.len() == 1 && !is_folder {
        pictures.get(&photos[position])?;
    }
    let asked_for = std::path::absolute(&paths[0]).unwrap_or_default().components().collect();
    Ok(Opened::Shoot(ListedShoot { photos, position, asked_for, is_folder }))
}

fn decode(path: &Path, pictures: &RecentPhotos, edits: &Edits, jobs: &Jobs) -> Result<DecodedPhoto, String> {
    let (picture, start) = pictures.get_with_start(path, edits.resources(), jobs)?;
    let sidecar_problem = edits.load(path).err().map(|error| error.to_string());
    // The window's thread would otherwise have to decode it.
    if edits.read(path, |sidecar| sidecar.main.recipe.as_ref().is_some_and(Recipe::uses_preview)) == Some(true) {
        let _ = picture.preview();
    }
    Ok(DecodedPhoto { picture, start, sidecar_problem })
}

fn raster(image: &ColorImage) -> Raster {
    let samples = Samples::U8(image.pixels().iter().flat_map(|pixel| pixel.to_srgba_unmultiplied()).collect());
    Raster { width: image.width() as u32, height: image.height() as u32, channels: 4, samples }
}
