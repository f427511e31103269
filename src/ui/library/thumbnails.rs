//! The thumbnails in sight. Each is looked for in the cache on disk, and made if it is not there.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use egui::{ColorImage, Context, Rect, TextureFilter, TextureHandle, TextureOptions, Ui};

use crate::document::thumbnail::{self, Cache};
use crate::document::{Document, Edits, PhotoId, UserDirs};
use crate::io::{Raster, probe};
use crate::pipeline::Jobs;
use crate::plan::{OutputColor, Picture, Size};
use crate::recipe::Recipe;
use crate::ui::widgets::theme;

/// The most that are on their way at once, so that scrolling past photos leaves no backlog.
const MOST_LOOKING: usize = 48;
const MOST_MAKING: usize = 3;
/// Textures of the smallest size that are kept beyond those in sight.
const SPARE: usize = 150;

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    New,
    /// In the cache on disk.
    Looking,
    Missed,
    Making,
    Done,
}

impl Stage {
    fn is_under_way(self) -> bool {
        matches!(self, Self::Looking | Self::Making)
    }
}

/// A thumbnail is out of date when this changes.
#[derive(Clone, Copy, Default, PartialEq)]
struct Version {
    /// Of the photo's steps.
    revision: u64,
    /// Counts the times that all thumbnails were to be looked for again.
    epoch: u64,
    side: i32,
}

#[derive(Default)]
pub struct Thumbnail {
    /// It may be of an earlier edit, until the new one is there.
    pub texture: Option<TextureHandle>,
    pub problem: Option<String>,
    pub is_edited: bool,
    stage: Stage,
    /// The one that the stage is about.
    version: Version,
    /// The frame in which it was last asked for.
    last_seen: u64,
}

enum Found {
    Thumbnail(Result<ColorImage, String>),
    /// It is not in the cache. Until it is made, the camera's own may stand in.
    Missing(Option<ColorImage>),
}

struct Answer {
    photo: PhotoId,
    is_edited: bool,
    found: Found,
}

/// All that a background thread needs to find or make a thumbnail.
#[derive(Clone)]
struct Maker {
    ctx: Context,
    edits: Edits,
    jobs: Jobs,
    cache: Option<Arc<Cache>>,
    display_profile: Option<PathBuf>,
    display_color: OutputColor,
    /// In pixels.
    side: i32,
    answers: Sender<Answer>,
}

impl Maker {
    fn look_in_cache(&self, photo: PhotoId) {
        let recipe = self.recipe(&photo);
        let is_edited = recipe.as_ref().is_some_and(thumbnail::is_edited);
        let cached = self.cache_entry(&photo, recipe.as_ref()).and_then(|(cache, file)| cache.load(&file));
        let found = match cached {
            Some(raster) => Found::Thumbnail(Ok(image(&raster))),
            None if is_edited => Found::Missing(None),
            None => Found::Missing(probe::embedded_preview(&photo.path).as_ref().map(image)),
        };
        self.send(Answer { photo, is_edited, found });
    }

    /// `picture` is the photo, if it is decoded already.
    fn make(&self, photo: PhotoId, picture: Option<Picture>) {
        let recipe = self.recipe(&photo);
        let is_edited = recipe.as_ref().is_some_and(thumbnail::is_edited);
        let entry = self.cache_entry(&photo, recipe.as_ref());
        let made = thumbnail::render(
            &photo.path,
            picture,
            recipe,
            self.side,
            self.display_color.clone(),
            self.edits.resources(),
            &self.jobs,
        )
        .map(|raster| {
            let image = image(&raster);
            if let Some((cache, file)) = entry {
                cache.store(&file, raster);
            }
            image
        });
        if let Err(problem) = &made {
            log::warn!("no thumbnail for {photo}: {problem}");
        }
        self.send(Answer { photo, is_edited, found: Found::Thumbnail(made) });
    }

    /// A sidecar that cannot be read is reported when its photo opens.
    fn recipe(&self, photo: &PhotoId) -> Option<Recipe> {
        self.edits.find(&photo.path).ok()?.of_copy(photo.copy).main.recipe
    }

    /// The cache, and the thumbnail's file in it.
    fn cache_entry(&self, photo: &PhotoId, recipe: Option<&Recipe>) -> Option<(&Cache, PathBuf)> {
        let cache = self.cache.as_deref()?;
        Some((cache, cache.file(&photo.path, recipe, self.side, self.display_profile.as_deref())))
    }

    fn send(&self, answer: Answer) {
        // If the window has gone, nobody needs it.
        let _ = self.answers.send(answer);
        self.ctx.request_repaint();
    }
}

fn image(raster: &Raster) -> ColorImage {
    ColorImage::from_rgb([raster.width as usize, raster.height as usize], raster.samples.bytes())
}

pub struct Thumbnails {
    maker: Maker,
    answers: Receiver<Answer>,
    known: HashMap<PhotoId, Thumbnail>,
    /// Those asked for in this frame, the most urgent first.
    wanted: Vec<PhotoId>,
    frame: u64,
    epoch: u64,
}

impl Thumbnails {
    pub fn new(ctx: &Context, user_dirs: &UserDirs, edits: &Edits, jobs: Jobs) -> Self {
        let (sender, answers) = channel();
        let maker = Maker {
            ctx: ctx.clone(),
            edits: edits.clone(),
            jobs,
            cache: user_dirs.thumbnails().map(|folder| Arc::new(Cache::new(folder))),
            display_profile: None,
            display_color: OutputColor::default(),
            side: thumbnail::SIDES[0],
            answers: sender,
        };
        Self { maker, answers, known: HashMap::new(), wanted: Vec::new(), frame: 0, epoch: 0 }
    }

    pub fn use_display(&mut self, profile: Option<PathBuf>, color: OutputColor) {
        self.maker.display_profile = profile;
        self.maker.display_color = color;
        self.look_again();
    }

    /// From now on they are made large enough for a cell of so many pixels.
    pub fn suit(&mut self, pixels: f32) {
        let [.., largest] = thumbnail::SIDES;
        self.maker.side = thumbnail::SIDES.into_iter().find(|&side| side as f32 >= 0.9 * pixels).unwrap_or(largest);
    }

    /// Files may have changed.
    pub fn look_again(&mut self) {
        self.epoch += 1;
    }

    /// What there is of the photo's thumbnail so far. Asking is what gets it made.
    pub fn get(&mut self, photo: &PhotoId) -> &Thumbnail {
        let edits = &self.maker.edits;
        let version = Version {
            revision: edits.revision(&photo.path),
            epoch: self.epoch + edits.resources().file_changes(),
            side: self.maker.side,
        };
        let thumbnail = self.known.entry(photo.to_owned()).or_default();
        if thumbnail.version != version && !thumbnail.stage.is_under_way() {
            thumbnail.version = version;
            thumbnail.stage = Stage::New;
        }
        thumbnail.last_seen = self.frame;
        self.wanted.push(photo.to_owned());
        thumbnail
    }

    pub fn receive(&mut self) {
        let options = TextureOptions { mipmap_mode: Some(TextureFilter::Linear), ..TextureOptions::LINEAR };
        for Answer { photo, is_edited, found } in self.answers.try_iter() {
            let thumbnail = self.known.entry(photo).or_default();
            let load = |image| self.maker.ctx.load_texture("thumbnail", image, options);
            thumbnail.is_edited = is_edited;
            thumbnail.stage = Stage::Done;
            thumbnail.problem = None;
            match found {
                Found::Thumbnail(Ok(image)) => thumbnail.texture = Some(load(image)),
                Found::Thumbnail(Err(problem)) => {
                    thumbnail.texture = None;
                    thumbnail.problem = Some(problem);
                }
                Found::Missing(stand_in) => {
                    thumbnail.stage = Stage::Missed;
                    if thumbnail.texture.is_none() {
                        thumbnail.texture = stand_in.map(load);
                    }
                }
            }
        }
    }

    /// Starts on what this frame asked for, and forgets what has been out of sight for longest.
    pub fn request(&mut self, open: Option<&Document>, may_make: bool) {
        let wanted = std::mem::take(&mut self.wanted);
        let photos = self.advance(&wanted, Stage::New, Stage::Looking, MOST_LOOKING);
        if !photos.is_empty() {
            let maker = self.maker.clone();
            std::thread::spawn(move || {
                for photo in photos {
                    maker.look_in_cache(photo);
                }
            });
        }
        if may_make {
            for photo in self.advance(&wanted, Stage::Missed, Stage::Making, MOST_MAKING) {
                let open = open.filter(|document| document.id().as_ref() == Some(&photo));
                let picture = open.map(|document| document.picture.clone());
                let maker = self.maker.clone();
                std::thread::spawn(move || maker.make(photo, picture));
            }
        }
        let mut ages: Vec<u64> = self.known.values().map(|thumbnail| self.frame - thumbnail.last_seen).collect();
        ages.sort_unstable();
        if let Some(&too_old) = ages.get(wanted.len() + SPARE / (self.maker.side / thumbnail::SIDES[0]).pow(2) as usize)
        {
            self.known
                .retain(|_, thumbnail| self.frame - thumbnail.last_seen < too_old || thumbnail.stage.is_under_way());
        }
        self.frame += 1;
    }

    /// Moves the first of `wanted` from one stage to the next, until that holds `most`.
    fn advance(&mut self, wanted: &[PhotoId], from: Stage, to: Stage, most: usize) -> Vec<PhotoId> {
        let room = most.saturating_sub(self.known.values().filter(|thumbnail| thumbnail.stage == to).count());
        let mut moved = Vec::new();
        for photo in wanted {
            if moved.len() < room
                && let Some(thumbnail) = self.known.get_mut(photo)
                && thumbnail.stage == from
            {
                thumbnail.stage = to;
                moved.push(photo.clone());
            }
        }
        moved
    }

    /// Covers the canvas with the photo's thumbnail, while the photo itself is on its way. `size` is the photo's, once
    /// it has been decoded.
    pub fn show_stand_in(&mut self, ui: &Ui, photo: &PhotoId, size: Option<Size>) {
        let area = ui.max_rect();
        let texture = &self.get(photo).texture;
        // The last photo must not be taken for this one.
        if size.is_none() || texture.is_some() {
            ui.painter().rect_filled(area, 0, theme::CANVAS);
        }
        if let Some(texture) = texture {
            let long_edge =
                size.map_or(f32::INFINITY, |size| size.width.max(size.height) as f32 / ui.pixels_per_point());
            paint_thumbnail(ui, texture, area.shrink(theme::CANVAS_MARGIN), long_edge);
        }
    }
}

/// Paints it as large as fits in `frame`, but no longer than `long_edge`. Returns where it went.
pub fn paint_thumbnail(ui: &Ui, texture: &TextureHandle, frame: Rect, long_edge: f32) -> Rect {
    let size = texture.resolution_vec2();
    let scale = (frame.size() / size).min_elem().min(long_edge / size.max_elem());
    let rect = Rect::from_center_size(frame.center(), size * scale);
    ui.painter().image(texture.id(), rect, theme::WHOLE_TEXTURE, theme::UNTINTED);
    rect
}
