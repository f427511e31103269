//! The drivers that are installed, as far as files tell without loading any, and how to make the loader use only some.
//!
//! On Linux a driver is a library that an `.icd` file names, in a folder that `OCL_ICD_VENDORS` can replace.

use std::ffi::OsString;
use std::hash::Hash;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

const VENDORS_VARIABLE: &str = "OCL_ICD_VENDORS";
/// More libraries, for Khronos's loader.
const LIBRARIES_VARIABLE: &str = "OCL_ICD_FILENAMES";
/// The variables whose names start so decide which drivers load, and which devices they show.
const DECIDING_VARIABLES: [&str; 5] = ["OCL_ICD_", "OPENCL_", "RUSTICL_", "POCL_DEVICES", "LD_LIBRARY_PATH"];
/// These change whenever a system's drivers do.
const SYSTEM_FILES: [&str; 2] = ["/etc/ld.so.cache", "/System/Library/CoreServices/SystemVersion.plist"];
const WINDOWS_FILES: [&str; 2] = ["System32/OpenCL.dll", "System32/DriverStore/FileRepository"];

fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

fn is_icd(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "icd")
}

fn icd_files() -> Vec<PathBuf> {
    let usual = PathBuf::from(variable("OPENCL_VENDOR_PATH").unwrap_or("/etc/OpenCL/vendors".into()));
    let named = variable(VENDORS_VARIABLE).map_or(usual.clone(), PathBuf::from);
    if is_icd(&named) {
        return vec![usual.join(named)];
    }
    let files = named.read_dir().into_iter().flatten().flatten().map(|file| file.path());
    let mut files: Vec<PathBuf> = files.filter(|path| is_icd(path)).collect();
    files.sort();
    files
}

/// The drivers that the loader can be told to leave out. Windows has none such.
pub fn libraries() -> Vec<String> {
    if cfg!(windows) {
        return Vec::new();
    }
    let listed = std::env::var(LIBRARIES_VARIABLE).unwrap_or_default();
    let mut names: Vec<String> = listed.split(':').map(str::to_owned).collect();
    for text in icd_files().into_iter().flat_map(std::fs::read_to_string) {
        names.push(text.trim().to_owned());
    }
    names.retain(|name| !name.is_empty());
    names
}

/// A hash that changes when the drivers do.
pub fn fingerprint() -> String {
    let mut variables: Vec<(OsString, OsString)> = std::env::vars_os().collect();
    variables.retain(|(name, _)| DECIDING_VARIABLES.iter().any(|start| name.to_string_lossy().starts_with(start)));
    variables.sort();
    let mut files = icd_files();
    files.extend(libraries().into_iter().map(PathBuf::from).filter(|library| library.is_absolute()));
    files.extend(SYSTEM_FILES.map(PathBuf::from));
    if let Some(windows) = variable("SystemRoot") {
        files.extend(WINDOWS_FILES.map(|file| Path::new(&windows).join(file)));
    }
    let mut hasher = Xxh3::new();
    variables.hash(&mut hasher);
    for file in files {
        (crate::io::stamp(&file), file).hash(&mut hasher);
    }
    format!("{:016x}", hasher.digest())
}

/// Makes `folder` a vendors folder with these drivers. Other processes may be reading it, or doing the same.
pub fn write_vendors(folder: &Path, libraries: &[String]) -> io::Result<()> {
    std::fs::create_dir_all(folder)?;
    for (index, library) in libraries.iter().enumerate() {
        let file = folder.join(format!("{index}.icd"));
        if !file.exists() {
            crate::io::write_file(&file, format!("{library}\n").as_bytes(), true).map_err(io::Error::other)?;
        }
    }
    Ok(())
}

/// Older loaders put no separator between the folder and a file's name.
fn with_separator(folder: &Path) -> PathBuf {
    folder.join("")
}

/// Khronos's loader cuts its list of libraries short in the environment itself, and a helper would inherit only the
/// first. So the list is noted before any driver loads.
static LISTED_LIBRARIES: OnceLock<Option<OsString>> = OnceLock::new();

pub fn note_libraries() {
    LISTED_LIBRARIES.get_or_init(|| variable(LIBRARIES_VARIABLE));
}

pub fn pass_on_libraries(command: &mut Command) {
    if let Some(Some(libraries)) = LISTED_LIBRARIES.get() {
        command.env(LIBRARIES_VARIABLE, libraries);
    }
}

pub fn use_vendors(command: &mut Command, folder: &Path) {
    command.env(VENDORS_VARIABLE, with_separator(folder)).env_remove(LIBRARIES_VARIABLE);
}

/// Hides all other drivers from this process and its helpers.
pub fn load_only(libraries: &[String]) -> io::Result<()> {
    let name = format!("{:016x}", xxh3_64(libraries.join("\n").as_bytes()));
    // Not among the records, which another program may forget while helpers of this one still need the folder.
    let folder = match dirs::cache_dir().map(|cache| cache.join("darkslide").join("vendors").join(name)) {
        Some(folder) if write_vendors(&folder, libraries).is_ok() => folder,
        _ => tempfile::tempdir()?.keep(),
    };
    write_vendors(&folder, libraries)?;
    // SAFETY: `screen_drivers` runs before the program starts its threads. Those that read helpers' output only read.
    unsafe {
        std::env::set_var(VENDORS_VARIABLE, with_separator(&folder));
        std::env::remove_var(LIBRARIES_VARIABLE);
    }
    Ok(())
}

/// PoCL would compile each kernel once for its binary, and again for the work-group size that the kernel has fixed anyway.
pub fn spare_pocl_a_compile() {
    const SPECIALIZE: &str = "POCL_WORK_GROUP_SPECIALIZATION";
    // The library's tests have other threads running.
    if !cfg!(test) && variable(SPECIALIZE).is_none() {
        // SAFETY: `screen_drivers` runs before the program starts its threads.
        unsafe { std::env::set_var(SPECIALIZE, "0") };
    }
}
