//! Loads the user's kernels.

use std::path::PathBuf;

use super::failure::Failure;
use super::terminal::tell;
use crate::document::{Resources, UserDirs, kernel_files_in};
use crate::filters::Registry;
use crate::pipeline::{Engine, Error, Settings};
use crate::{gpu, io};

/// Loads the `named` files, and then those in the user's filters folder.
pub fn load(named: &[PathBuf], user_dirs: &UserDirs) -> Result<Resources, Failure> {
    let resources = Resources::default();
    for file in named {
        resources.load_kernel(file)?;
    }
    for file in user_dirs.filters().iter().flat_map(|folder| kernel_files_in(folder)) {
        // One bad file in the folder must not stop work that does not use it.
        if let Err(problem) = resources.load_kernel(&file) {
            tell(format_args!("warning: {problem}"));
        }
    }
    Ok(resources)
}

/// Compiles the named files, if there is a device to do it for.
pub fn compile(named: &[PathBuf], registry: &Registry, device: Option<String>) -> Result<(), Failure> {
    if named.is_empty() {
        return Ok(());
    }
    let compile = match Engine::open(&Settings { device, memory: None }) {
        Err(Error::Device(gpu::Error::NoDevice)) => return Ok(()),
        engine => engine?.compiler(),
    };
    for kernel in registry.user_kernels() {
        if named.iter().any(|file| io::same_file(file, kernel.file())) {
            compile(kernel.clone())?;
        }
    }
    Ok(())
}
