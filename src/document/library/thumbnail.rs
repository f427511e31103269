//! Small pictures of edited photos, and their cache on disk.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use crate::document::Subject;
use crate::document::export::Options;
use crate::document::resources::{Resources, decode};
use crate::filters::RAW_START;
use crate::io::{self, Format, Raster, Samples, Source, stamp};
use crate::pipeline::{Jobs, View, ViewRequest, Zoom};
use crate::plan::{OutputColor, Picture, Size};
use crate::recipe::{Recipe, Step};

/// The sizes that thumbnails are made in. A cell takes the first that is as large as itself.
pub const SIDES: [i32; 3] = [320, 720, 1440];
/// Raised when an unedited photo comes to look different, so that its old thumbnail is not used.
const EDITION: u32 = 2;
const QUALITY: u8 = 88;
const LIMIT: u64 = 512 << 20;
/// Thumbnails written between two looks at the cache's size.
const PRUNE_EVERY: usize = 200;
/// What shows through transparency.
const BACKGROUND: u32 = 128;

/// The coarsest draft level that is as sharp as the view.
pub fn level_for(view: View, full: Size) -> u32 {
    (-view.scale(full).log2()).floor().clamp(0.0, 8.0) as u32
}

pub fn is_edited(recipe: &Recipe) -> bool {
    // In format 1, every RAW started alike.
    !recipe.steps.iter().all(Step::is_from_start) && recipe.steps != RAW_START.map(Step::new)
}

/// 8-bit RGB. `picture` is the photo if it is decoded already, and `recipe` its edit if it has one.
pub fn render(
    photo: &Path,
    picture: Option<Picture>,
    recipe: Option<Recipe>,
    side: i32,
    display: OutputColor,
    resources: &Resources,
    jobs: &Jobs,
) -> Result<Raster, String> {
    let picture = match picture {
        Some(picture) => picture,
        // A step's distances are in the whole photo's pixels.
        None if recipe.as_ref().is_some_and(|recipe| !recipe.steps.is_empty()) => decode(photo)?,
        None => Picture::new(io::open_reduced(photo, side as u32).map_err(|error| error.to_string())?),
    };
    let failed = |problem: String| format!("{}: {problem}", photo.display());
    picture.size().check().map_err(failed)?;
    let edit = match (Subject { picture: &picture, resources, jobs }.edit(recipe.clone()), recipe) {
        // Without the selection model, it shows what the canvas does.
        (Err(_), Some(recipe)) => resources.edit(picture, recipe),
        (edit, _) => edit.map_err(failed)?,
    };
    let view = View { size: Size::new(side, side), zoom: Zoom::Fit };
    let level = level_for(view, edit.outcome().map_err(|error| failed(error.to_string()))?.full);
    let request = ViewRequest { display, ..ViewRequest::new(edit, view) };
    let (frame, pixels) = jobs.preview(request, level, Default::default()).map_err(|e| failed(e.to_string()))?;
    let flattened = pixels.as_chunks().0.iter().flat_map(|&[r, g, b, alpha]| {
        let alpha = u32::from(alpha);
        [r, g, b].map(|level| ((u32::from(level) * alpha + BACKGROUND * (255 - alpha)) / 255) as u8)
    });
    let Size { width, height } = frame.rect.size();
    Ok(Raster { width: width as u32, height: height as u32, channels: 3, samples: Samples::U8(flattened.collect()) })
}

/// Whatever goes wrong with it, the thumbnail is made again.
pub struct Cache {
    folder: PathBuf,
    limit: u64,
    written: AtomicUsize,
}

impl Cache {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, limit: LIMIT, written: AtomicUsize::new(0) }
    }

    /// Named for all that the thumbnail depends on.
    pub fn file(&self, photo: &Path, recipe: Option<&Recipe>, side: i32, display_profile: Option<&Path>) -> PathBuf {
        let read = recipe.into_iter().flat_map(Recipe::files).chain(display_profile.map(PathBuf::from));
        let files: Vec<_> = read.chain([photo.to_owned()]).map(|file| (stamp(&file), file)).collect();
        // No steps at all are not the same as a photo's start.
        let mut identity = recipe.map(|recipe| recipe.to_json(photo)).unwrap_or_default();
        identity.extend(format!("{files:?} {side} {EDITION} {}", env!("CARGO_PKG_VERSION")).bytes());
        self.folder.join(format!("{:032x}.jpg", xxhash_rust::xxh3::xxh3_128(&identity)))
    }

    pub fn load(&self, file: &Path) -> Option<Raster> {
        let raster = io::open(file).ok()?.raster;
        // The time of last use decides what goes first.
        std::fs::File::options().append(true).open(file).and_then(|file| file.set_modified(SystemTime::now())).ok();
        (raster.channels == 3 && matches!(raster.samples, Samples::U8(_))).then_some(raster)
    }

    pub fn store(&self, file: &Path, raster: Raster) {
        let source = Source::from_raster(raster);
        let encoding = Options { quality: QUALITY, ..Options::new(Format::Jpeg) }.encoding(&source);
        std::fs::create_dir_all(&self.folder).ok();
        io::save(file, io::Rendered::whole(&source.raster), &encoding, &source, true, &false.into()).ok();
        if self.written.fetch_add(1, Ordering::Relaxed).is_multiple_of(PRUNE_EVERY) {
            self.prune();
        }
    }

    /// To a little under the limit, which leaves room for those that come before the next look.
    fn prune(&self) {
        let listed = self.folder.read_dir().into_iter().flatten().flatten();
        let mut files: Vec<_> = listed.filter_map(|entry| Some((stamp(&entry.path())?, entry.path()))).collect();
        files.sort_by_key(|((_, used), _)| *used);
        let mut total: u64 = files.iter().map(|((bytes, _), _)| bytes).sum();
        for ((bytes, _), file) in files {
            if total > self.limit / 16 * 15 && std::fs::remove_file(file).is_ok() {
                total -= bytes;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{recipe, write_photo};

    #[test]
    fn a_thumbnail_is_named_for_the_photo_and_its_steps() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, photo) = (Cache::new(folder.path().join("cache")), write_photo(folder.path(), "a.png"));
        let plain = cache.file(&photo, None, 320, None);
        assert_ne!(cache.file(&photo, Some(&Recipe::default()), 320, None), plain);
        assert_ne!(cache.file(&photo, Some(&recipe(&["blur"])), 320, None), plain);
        std::fs::write(&photo, "another").unwrap();
        assert_ne!(cache.file(&photo, None, 320, None), plain);
    }

    #[test]
    fn the_cache_keeps_those_last_used_within_its_limit() {
        let folder = tempfile::tempdir().unwrap();
        let files = [0, 1, 2, 3].map(|age| {
            let file = write_photo(folder.path(), &format!("{age}.jpg"));
            let used = SystemTime::now() - std::time::Duration::from_secs(60 * (age + 1));
            std::fs::File::options().append(true).open(&file).unwrap().set_modified(used).unwrap();
            file
        });
        let cache = Cache { limit: files[0].metadata().unwrap().len() * 5 / 2, ..Cache::new(folder.path().into()) };
        assert!(cache.load(&files[3]).is_some());
        cache.prune();
        assert_eq!(files.map(|file| file.exists()), [true, false, false, true]);
    }
}
