//! What recipes name, besides their photos: lookup tables, second images and users' kernels.
//!
//! Planning reads no file. [`Resources`] reads these beforehand into immutable [`Inputs`], which travel with the edit. So
//! an export that is started from the canvas uses the very bytes that the canvas shows.

mod files;
mod fonts;
mod kernels;
mod pending;
mod photo;

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use files::FileCache;
pub use fonts::{Fonts, Lettering};
pub use kernels::{kernel_files_in, read_kernel_source};
pub use pending::PendingEdit;
pub use photo::decode;

use super::lenses::Lenses;
use super::selection::Selector;
use crate::filters::user::UserKernel;
use crate::filters::{Inputs, Registry};
use crate::io;
use crate::pipeline::Edit;
use crate::plan::Picture;
use crate::recipe::Recipe;

/// A handle for any thread.
#[derive(Clone, Default)]
pub struct Resources {
    registry: Arc<Mutex<Arc<Registry>>>,
    files: Arc<FileCache>,
    lenses: Arc<Lenses>,
    fonts: Arc<Fonts>,
    selector: Arc<Selector>,
}

impl Resources {
    /// The filters as they are now.
    pub fn registry(&self) -> Arc<Registry> {
        self.registry.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn lenses(&self) -> &Arc<Lenses> {
        &self.lenses
    }

    pub fn fonts(&self) -> &Fonts {
        &self.fonts
    }

    pub fn selector(&self) -> &Selector {
        &self.selector
    }

    /// Edits that exist already keep the registry that they have.
    pub fn change_registry(&self, change: impl FnOnce(&mut Registry)) {
        change(Arc::make_mut(&mut self.registry.lock().unwrap_or_else(PoisonError::into_inner)));
    }

    /// Makes `kernel` what its file stands for from now on, unless another file has its name.
    pub fn install_kernel(&self, kernel: Arc<UserKernel>) -> Result<(), String> {
        if let Some(rival) = self.registry().user_kernel(&kernel.name)
            && rival.file().exists()
            && !io::same_file(rival.file(), kernel.file())
        {
            let (file, other) = (kernel.file().display(), rival.file().display());
            return Err(format!("{file}:1: {other} has the name {} already", kernel.name));
        }
        self.change_registry(|registry| registry.install(kernel));
        Ok(())
    }

    pub fn load_kernel(&self, file: &Path) -> Result<Arc<UserKernel>, String> {
        let kernel = UserKernel::parse(file, &read_kernel_source(file)?)?;
        self.install_kernel(kernel.clone())?;
        Ok(kernel)
    }

    /// Reads the files that the recipe names, as they are now.
    pub fn inputs(&self, recipe: &Recipe) -> Inputs {
        let mut inputs = Inputs::new(self.registry());
        self.files.add_missing(&mut inputs, recipe);
        inputs
    }

    pub fn edit(&self, picture: Picture, recipe: Recipe) -> Edit {
        Edit { picture: recipe.picture_of(&picture), inputs: self.inputs(&recipe), recipe }
    }

    /// Takes the files as they were last read, and does not wait for the others. Those are read in the background,
    /// once [`watch`](Self::watch) has been called.
    pub fn pending_edit(&self, picture: Picture, recipe: Recipe) -> PendingEdit {
        let mut inputs = Inputs::new(self.registry());
        for file in recipe.files_in_use() {
            if let Some(input) = self.files.get_now(&file) {
                inputs.insert(file, input);
            }
        }
        PendingEdit { edit: Edit { picture: recipe.picture_of(&picture), recipe, inputs }, files: self.files.clone() }
    }

    /// A number that rises whenever a file that has been read changes on disk.
    pub fn file_changes(&self) -> u64 {
        self.files.changes()
    }

    /// From now on, reads files in the background when they are asked for or change on disk, and then calls `wake`.
    pub fn watch(&self, wake: impl Fn() + Send + 'static) {
        files::watch(&self.files, wake);
    }
}
