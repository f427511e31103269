//! Loads the user's kernels.

use std::ffi::OsString;
use std::path::PathBuf;

use super::{Failure, tell};
use crate::document::Places;
use crate::filters::user;
use crate::pipeline::{Engine, Error, Settings};

const FLAG: &str = "--filter-file";

/// It comes before the arguments are parsed, because `-f` may name one of these filters.
pub fn load() -> Result<(), Failure> {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).take_while(|argument| argument != "--").collect();
    let apart = arguments.windows(2).filter(|pair| pair[0] == FLAG).map(|pair| PathBuf::from(&pair[1]));
    let joined = arguments
        .iter()
        .filter_map(|argument| Some(PathBuf::from(argument.to_str()?.strip_prefix(FLAG)?.strip_prefix('=')?)));
    for file in apart.chain(joined) {
        user::load(&file)?;
    }
    // One bad file in the folder must not stop work that does not use it.
    let installed = Places::of_user().filters().iter().flat_map(|folder| user::files_in(folder)).collect::<Vec<_>>();
    installed
        .iter()
        .filter_map(|file| user::load(file).err())
        .for_each(|problem| tell(format_args!("warning: {problem}")));
    Ok(())
}

/// Compiles the named files, if there is a device to do it for.
pub fn compile(files: &[PathBuf], device: Option<String>) -> Result<(), Failure> {
    if files.is_empty() {
        return Ok(());
    }
    let compile = match Engine::open(&Settings { device, memory: None }) {
        Err(Error::Device(crate::gpu::Error::NoDevice)) => return Ok(()),
        engine => engine?.compiler(),
    };
    let mut named =
        user::installed().into_iter().filter(|(file, _)| files.iter().any(|named| crate::io::same_file(named, file)));
    Ok(named.try_for_each(|(_, filter)| compile(filter))?)
}
