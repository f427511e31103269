//! The selection model on this computer: where its file is, its download, and the photos that it has looked at.

pub mod answers;
mod download;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use download::{DownloadError, MODEL_FILE};

use super::{Subject, UserDirs};
use crate::analysis::{Model, Scene};
use crate::filters::RAW_START;
use crate::filters::geometry::orient;
use crate::io;
use crate::pipeline::{self, Edit};
use crate::plan::{Key, Map};
use crate::recipe::{Recipe, Step};

/// Each takes about 50 MB. A batch works on a few photos at once.
const KEPT_SCENES: usize = 3;

#[derive(Debug, thiserror::Error)]
pub enum SelectionError {
    #[error(
        "selecting needs the model, which is not on this computer yet. Get it with Tools > Get the selection model, or \
         with `darkslide select`, or name a copy with --model"
    )]
    NoModel,
    #[error("cannot use the selection model in {}: {problem}", file.display())]
    BadModel { file: PathBuf, problem: String },
    #[error(transparent)]
    Render(#[from] pipeline::Error),
}

#[derive(Default)]
struct Folders {
    /// The user's own copy, which is never written to.
    named: Option<PathBuf>,
    own: Option<PathBuf>,
}

#[derive(Default)]
struct Loaded {
    model: Option<Arc<Model>>,
    /// The last used first, each with its picture and the way that it was turned.
    scenes: Vec<(Key, Map, Arc<Scene>)>,
}

/// A handle for any thread. Its methods may wait for the disk, the network and the model.
#[derive(Default)]
pub struct Selector {
    folders: Mutex<Folders>,
    /// Held while the model looks at a photo, so that it does so once.
    loaded: Mutex<Loaded>,
}

impl Selector {
    pub fn configure(&self, user_dirs: &UserDirs, named: Option<PathBuf>) {
        *self.folders() = Folders { named, own: user_dirs.model() };
    }

    fn folders(&self) -> MutexGuard<'_, Folders> {
        self.folders.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where the download goes.
    pub fn own_file(&self) -> Option<PathBuf> {
        Some(self.folders().own.as_ref()?.join(MODEL_FILE.name))
    }

    /// `None` until there is a model. A named one that is missing is reported when it is read.
    pub fn file(&self) -> Option<PathBuf> {
        let named = self.folders().named.clone();
        match named {
            Some(named) if named.is_file() => Some(named),
            Some(folder) => Some(folder.join(MODEL_FILE.name)),
            None => self.own_file().filter(|file| file.exists()),
        }
    }

    /// Fetches the model, or what an earlier try left of it. `progress` is given the bytes that are there.
    pub fn download(&self, cancel: &AtomicBool, progress: impl FnMut(u64)) -> Result<(), DownloadError> {
        MODEL_FILE.download(&MODEL_FILE.address(), &self.own_file().ok_or(DownloadError::NoFolder)?, cancel, progress)
    }

    /// Takes a copy from a folder of the user's, in place of a download.
    pub fn install_from(&self, folder: &std::path::Path) -> Result<(), DownloadError> {
        MODEL_FILE.copy(&folder.join(MODEL_FILE.name), &self.own_file().ok_or(DownloadError::NoFolder)?)
    }

    fn read_model(&self) -> Result<Arc<Model>, SelectionError> {
        let file = self.file().ok_or(SelectionError::NoModel)?;
        let bad = |problem: String| SelectionError::BadModel { file: file.clone(), problem };
        let bytes = io::read_limited(&file, MODEL_FILE.bytes).map_err(|error| bad(error.to_string()))?;
        if !MODEL_FILE.is(&bytes) {
            return Err(bad("it is damaged, or it is not SAM 2.1 tiny. Delete it, or name another copy".to_owned()));
        }
        Ok(Arc::new(Model::read(&bytes).map_err(|error| bad(error.to_string()))?))
    }

    /// The photo as the model has seen it: unedited, so that no slider changes a selection, and turned as in `recipe`.
    pub fn scene(
        &self,
        subject: &Subject<'_>,
        recipe: &Recipe,
        cancel: &Arc<AtomicBool>,
    ) -> Result<Arc<Scene>, SelectionError> {
        let picture = subject.picture;
        let mut steps: Vec<Step> = if picture.is_raw() { RAW_START.map(Step::new).to_vec() } else { Vec::new() };
        let turn = recipe.basic_step(&orient::FILTER).filter(|step| step.enabled).and_then(Step::values);
        steps.extend(turn.map(|values| Step::with_values(&orient::FILTER, values.clone())));
        let edit = Edit::new(picture.clone(), Recipe::new(steps));
        let upright = edit.recipe.map_at(usize::MAX, picture.size());

        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(index) = loaded.scenes.iter().position(|(key, map, _)| *key == picture.key && *map == upright) {
            loaded.scenes[..=index].rotate_right(1);
            return Ok(loaded.scenes[0].2.clone());
        }
        let model = loaded.model.clone().map_or_else(|| self.read_model(), Ok)?;
        loaded.model = Some(model.clone());
        let small =
            subject.jobs.run(cancel.clone(), |engine, watch| engine.reduced(&edit, Scene::WANTED_SIDE, watch))?;
        let scene = Scene::new(model, &small, upright.clone(), &|| cancel.load(Ordering::Relaxed));
        let scene = Arc::new(scene.ok_or(pipeline::Error::Interrupted)?);
        loaded.scenes.truncate(KEPT_SCENES - 1);
        loaded.scenes.insert(0, (picture.key, upright, scene.clone()));
        Ok(scene)
    }
}
