//! The thumbnails in sight. Each is looked for in the cache on disk, and made if it is not there.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use egui::{ColorImage, Context, TextureFilter, TextureHandle, TextureOptions};

use crate::document::thumbnail::{self, Cache};
use crate::document::{Document, Edits, Places};
use crate::io::{Raster, survey};
use crate::pipeline::Errands;
use crate::plan::{OutputColor, Picture};

/// The most that are on their way at once, so that scrolling past photos leaves no backlog.
const MOST_LOOKING: usize = 48;
const MOST_MAKING: usize = 3;
/// Textures kept beyond those in sight.
const SPARE: usize = 150;

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    New,
    Looking,
    Missed,
    Making,
    Done,
}

#[derive(Default)]
pub struct Thumbnail {
    /// It may be of an earlier edit, until the new one is there.
    pub texture: Option<TextureHandle>,
    pub problem: Option<String>,
    pub is_edited: bool,
    stage: Stage,
    /// The photo's revision and the epoch that the stage is about.
    version: (u64, u64),
    last_seen: u64,
}

enum Found {
    Thumbnail(Result<ColorImage, String>),
    /// It is not in the cache. Until it is made, the camera's own may stand in.
    Missing(Option<ColorImage>),
}

/// All that another thread needs.
#[derive(Clone)]
struct Maker {
    ctx: Context,
    edits: Edits,
    errands: Errands,
    cache: Option<Arc<Cache>>,
    display: (Option<PathBuf>, OutputColor),
    answers: Sender<(PathBuf, bool, Found)>,
}

impl Maker {
    /// Only looks in the cache, unless `make` is given. That holds the picture if it is decoded already.
    fn find(&self, photo: PathBuf, make: Option<Option<Picture>>) {
        // A refused sidecar is reported when its photo opens.
        let recipe = self.edits.find(&photo).ok().flatten();
        let is_edited = recipe.as_ref().is_some_and(thumbnail::is_edited);
        let (profile, color) = &self.display;
        let entry = self.cache.as_ref().map(|cache| (cache, cache.file(&photo, recipe.as_ref(), profile.as_deref())));
        let is_new = make.is_some();
        let raster = match make {
            Some(picture) => Some(thumbnail::render(&photo, picture, recipe, color.clone(), &self.errands)),
            None => entry.as_ref().and_then(|(cache, file)| cache.load(file)).map(Ok),
        };
        let image = |raster: &Raster| {
            ColorImage::from_rgb([raster.width as usize, raster.height as usize], raster.samples.bytes())
        };
        let found = match &raster {
            Some(result) => Found::Thumbnail(result.as_ref().map(image).map_err(String::clone)),
            None if is_edited => Found::Missing(None),
            None => Found::Missing(survey::embedded_preview(&photo).as_ref().map(image)),
        };
        if let (true, Some((cache, file)), Some(Ok(raster))) = (is_new, entry, raster) {
            cache.store(&file, raster);
        }
        // If the window has gone, nobody needs it.
        let _ = self.answers.send((photo, is_edited, found));
        self.ctx.request_repaint();
    }
}

pub struct Thumbnails {
    maker: Maker,
    answers: Receiver<(PathBuf, bool, Found)>,
    known: HashMap<PathBuf, Thumbnail>,
    /// Those asked for in this frame, the most urgent first.
    wanted: Vec<PathBuf>,
    frame: u64,
    epoch: u64,
}

impl Thumbnails {
    pub fn new(ctx: &Context, places: &Places, edits: &Edits, errands: Errands) -> Self {
        let ((sender, answers), cache) = (channel(), places.thumbnails().map(|folder| Arc::new(Cache::new(folder))));
        let maker = Maker {
            ctx: ctx.clone(),
            edits: edits.clone(),
            errands,
            cache,
            display: Default::default(),
            answers: sender,
        };
        Self { maker, answers, known: HashMap::new(), wanted: Vec::new(), frame: 0, epoch: 0 }
    }

    pub fn use_display(&mut self, profile: Option<PathBuf>, color: OutputColor) {
        self.maker.display = (profile, color);
        self.look_again();
    }

    /// Files may have changed.
    pub fn look_again(&mut self) {
        self.epoch += 1;
    }

    /// What there is of the photo's thumbnail so far. Asking is what gets it made.
    pub fn get(&mut self, photo: &Path) -> &Thumbnail {
        let version = (self.maker.edits.revision(photo), self.epoch);
        let thumbnail = self.known.entry(photo.to_owned()).or_default();
        if thumbnail.version != version && !matches!(thumbnail.stage, Stage::Looking | Stage::Making) {
            (thumbnail.version, thumbnail.stage) = (version, Stage::New);
        }
        thumbnail.last_seen = self.frame;
        self.wanted.push(photo.to_owned());
        thumbnail
    }

    pub fn receive(&mut self) {
        let options = TextureOptions { mipmap_mode: Some(TextureFilter::Linear), ..TextureOptions::LINEAR };
        for (photo, is_edited, found) in self.answers.try_iter() {
            let thumbnail = self.known.entry(photo).or_default();
            let load = |image| self.maker.ctx.load_texture("thumbnail", image, options);
            thumbnail.is_edited = is_edited;
            (thumbnail.stage, thumbnail.texture, thumbnail.problem) = match found {
                Found::Thumbnail(Ok(image)) => (Stage::Done, Some(load(image)), None),
                Found::Thumbnail(Err(problem)) => (Stage::Done, None, Some(problem)),
                Found::Missing(stand_in) => (Stage::Missed, thumbnail.texture.take().or(stand_in.map(load)), None),
            };
        }
    }

    /// Starts on what this frame asked for, and forgets what has been out of sight for longest.
    pub fn request(&mut self, open: Option<&Document>, may_make: bool) {
        let wanted = std::mem::take(&mut self.wanted);
        let (maker, photos) = (self.maker.clone(), self.advance(&wanted, Stage::New, Stage::Looking, MOST_LOOKING));
        if !photos.is_empty() {
            std::thread::spawn(move || photos.into_iter().for_each(|photo| maker.find(photo, None)));
        }
        if may_make {
            for photo in self.advance(&wanted, Stage::Missed, Stage::Making, MOST_MAKING) {
                let open = open.filter(|document| document.path.as_ref() == Some(&photo));
                let (maker, picture) = (self.maker.clone(), open.map(|document| document.picture.clone()));
                std::thread::spawn(move || maker.find(photo, Some(picture)));
            }
        }
        let mut ages: Vec<u64> = self.known.values().map(|thumbnail| self.frame - thumbnail.last_seen).collect();
        ages.sort_unstable();
        if let Some(&too_old) = ages.get(wanted.len() + SPARE) {
            self.known.retain(|_, thumbnail| {
                self.frame - thumbnail.last_seen < too_old || matches!(thumbnail.stage, Stage::Looking | Stage::Making)
            });
        }
        self.frame += 1;
    }

    /// Moves the first of `wanted` from one stage to the next, until that holds `most`.
    fn advance(&mut self, wanted: &[PathBuf], from: Stage, to: Stage, most: usize) -> Vec<PathBuf> {
        let room = most.saturating_sub(self.known.values().filter(|thumbnail| thumbnail.stage == to).count());
        let mut moves = |photo: &&PathBuf| {
            let thumbnail = self.known.get_mut(*photo).filter(|thumbnail| thumbnail.stage == from);
            thumbnail.map(|thumbnail| thumbnail.stage = to).is_some()
        };
        wanted.iter().filter(&mut moves).take(room).cloned().collect()
    }
}
