//! Listing folders and decoding photos in the background, and turning a decoded photo into the open document.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use egui::{ColorImage, Context};

use crate::document::{
    Document, Edits, History, PhotoId, PhotoStart, RecentPhotos, ShootFolder, Start, UserDirs, shoot_of, store_pasted,
};
use crate::io::{Raster, Samples};
use crate::pipeline::Jobs;
use crate::plan::Picture;
use crate::recipe::Recipe;
use crate::ui::task::Task;

/// So many photos may go on decoding after the keys have moved past them. A held key skips the rest.
const MOST_PASSED: usize = 2;

pub enum Opened {
    Shoot(ListedShoot),
    Photo(PhotoId, Result<DecodedPhoto, String>),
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
    pub folder: Option<ShootFolder>,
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
    requested: Option<PhotoId>,
    opening: Option<Task<Opened>>,
    /// Photos that were still opening when the keys moved on.
    passed: Vec<Task<Opened>>,
    decoding_ahead: Option<Task<()>>,
    /// Of the photos that were left, so that undo still works on coming back.
    histories: HashMap<PhotoId, History>,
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
            histories: HashMap::new(),
        }
    }

    pub fn is_opening(&self) -> bool {
        self.opening.is_some()
    }

    /// Whether something is opening, or the `current` photo is about to.
    pub fn is_due(&self, current: Option<&PhotoId>) -> bool {
        self.is_opening() || (current.is_some() && current != self.requested.as_ref())
    }

    /// Says which photo is open after all, when what was opening has come to nothing.
    pub fn settle_on(&mut self, photo: Option<PhotoId>) {
        self.requested = photo;
    }

    pub fn open_paths(&mut self, paths: Vec<PathBuf>, has_subfolders: bool) {
        let pictures = self.pictures.clone();
        self.open(move || list(&paths, has_subfolders, &pictures));
    }

    /// The picture is first stored as a file, so that its edits have a place.
    pub fn open_pixels(&mut self, image: Arc<ColorImage>) {
        let pictures = self.pictures.clone();
        let user_dirs = self.user_dirs.clone();
        self.open(move || list(&[store_pasted(raster(&image), &user_dirs)?], false, &pictures));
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
    pub(super) fn follow(&mut self, current: Option<&PhotoId>) {
        Task::all_finished(&mut self.passed);
        let Some(photo) = current.filter(|&photo| Some(photo) != self.requested.as_ref()) else { return };
        if self.requested.is_some() && self.passed.len() < MOST_PASSED {
            self.passed.extend(self.opening.take());
        }
        if self.is_opening() {
            return;
        }
        let photo = photo.clone();
        self.requested = Some(photo.clone());
        self.edits.hurry();
        let pictures = self.pictures.clone();
        let edits = self.edits.clone();
        let jobs = self.jobs.clone();
        self.opening = Some(Task::start(&self.ctx, move || {
            let decoded = decode(&photo, &pictures, &edits, &jobs);
            Opened::Photo(photo, decoded)
        }));
    }

    pub fn poll(&mut self) -> Option<Opened> {
        Task::finished(&mut self.opening)
    }

    pub fn document(&mut self, photo: PhotoId, picture: Picture, start: PhotoStart) -> Document {
        let history = self.histories.remove(&photo);
        Document::new(photo, picture, start, &self.edits, history, &std::mem::take(&mut self.start))
    }

    /// Saves the document's edit without delay, and keeps its history for the next visit.
    pub fn close(&mut self, mut document: Document) {
        document.commit();
        self.edits.hurry();
        if let Some(photo) = document.id()
            && document.history.entries().len() > 1
        {
            self.histories.insert(photo, document.history);
        }
    }

    /// For when files have changed their names. Each sidecar has its photo's history too.
    pub(super) fn forget_histories(&mut self) {
        self.histories.clear();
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
}

fn list(paths: &[PathBuf], has_subfolders: bool, pictures: &RecentPhotos) -> Result<Opened, String> {
    let (photos, position, folder) = shoot_of(paths, has_subfolders)?;
    let is_folder = paths.iter().any(|path| path.is_dir());
    // A bad file on its own must not put away what is open.
    if paths.len() == 1 && !is_folder {
        pictures.get(&photos[position])?;
    }
    let asked_for = std::path::absolute(&paths[0]).unwrap_or_default().components().collect();
    Ok(Opened::Shoot(ListedShoot { photos, position, asked_for, is_folder, folder }))
}

fn decode(
    PhotoId { path, copy }: &PhotoId,
    pictures: &RecentPhotos,
    edits: &Edits,
    jobs: &Jobs,
) -> Result<DecodedPhoto, String> {
    let (picture, start) = pictures.get_with_start(path, edits.resources(), jobs)?;
    let sidecar_problem = edits.load(path).err().map(|error| error.to_string());
    // The window's thread would otherwise have to decode it.
    if edits.read(path, |sidecar| {
        sidecar.variant(*copy).and_then(|variant| variant.recipe.as_ref()).is_some_and(Recipe::uses_preview)
    }) == Some(true)
    {
        let _ = picture.preview();
    }
    Ok(DecodedPhoto { picture, start, sidecar_problem })
}

fn raster(image: &ColorImage) -> Raster {
    let samples = Samples::U8(image.pixels().iter().flat_map(|pixel| pixel.to_srgba_unmultiplied()).collect());
    Raster { width: image.width() as u32, height: image.height() as u32, channels: 4, samples }
}
