//! Finds out, in helper processes, which drivers can list and open their devices.

use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::installed;
use crate::gpu::helper::{Helper, Reply, Request, idle};

/// Waking a GPU that nothing has used since the computer started can take several seconds.
const LISTING_LIMIT: Duration = Duration::from_secs(30);

/// What a process must keep away from. By default, nothing.
#[derive(Default, Serialize, Deserialize)]
pub struct Verdict {
    /// The only drivers that the loader may load.
    pub only_libraries: Option<Vec<String>>,
    /// Where the loader cannot be told that, the indices of the platforms that must not be asked for their devices.
    pub skipped_platforms: Vec<usize>,
    /// The loader itself does not survive, and cannot be told what to leave out.
    pub forbids_opencl: bool,
    /// What went wrong, for the user.
    pub faults: Vec<String>,
}

/// It fails only if no helper starts.
pub fn run() -> io::Result<Verdict> {
    let mut helper = Helper::start()?;
    if helper.ask(&try_devices(Vec::new()), LISTING_LIMIT).is_ok() {
        idle::keep(helper);
        return Ok(Verdict::default());
    }
    drop(helper);
    // It needs a temporary folder, and the other way does not.
    let by_library = try_libraries().unwrap_or_default();
    let has_found_some = by_library.only_libraries.as_ref().is_some_and(|libraries| !libraries.is_empty());
    if has_found_some && !by_library.faults.is_empty() {
        return Ok(by_library);
    }
    let by_platform = try_platforms()?;
    // Neither leaves a device then, but a library's name says more.
    Ok(if by_platform.forbids_opencl && !by_library.faults.is_empty() {
        Verdict { forbids_opencl: true, faults: by_library.faults, ..Verdict::default() }
    } else {
        by_platform
    })
}

fn try_devices(skipped_platforms: Vec<usize>) -> Request {
    Request::TryDevices { skipped_platforms }
}

/// Adds the drivers one at a time, because some crash only beside another, such as two that each bring their own LLVM.
fn try_libraries() -> io::Result<Verdict> {
    let mut sound = Vec::new();
    let mut faults = Vec::new();
    for library in installed::libraries() {
        sound.push(library.clone());
        let folder = tempfile::tempdir()?;
        installed::write_vendors(folder.path(), &sound)?;
        let mut helper = Helper::start_with(|command| installed::use_vendors(command, folder.path()))?;
        if let Err(breakdown) = helper.ask(&try_devices(Vec::new()), LISTING_LIMIT) {
            sound.pop();
            faults.push(format!("the OpenCL driver {library} {breakdown} while starting, and is left out"));
        }
    }
    Ok(Verdict { only_libraries: Some(sound), faults, ..Verdict::default() })
}

/// The way on Windows and macOS, whose loaders load every driver that there is.
fn try_platforms() -> io::Result<Verdict> {
    let mut verdict = Verdict::default();
    let names = match Helper::start()?.ask(&Request::NamePlatforms, LISTING_LIMIT) {
        Ok((Reply::Platforms(names), _)) => names,
        Ok(_) => return Err(io::Error::other("it gave the wrong reply")),
        Err(breakdown) => {
            verdict.forbids_opencl = true;
            verdict.faults.push(format!(
                "OpenCL {breakdown} while loading its drivers. Update the graphics drivers, and remove any that are \
                 left from another graphics card"
            ));
            return Ok(verdict);
        }
    };
    for (index, name) in names.iter().enumerate() {
        let skipped = verdict.skipped_platforms.iter().copied().chain(index + 1..names.len()).collect();
        if let Err(breakdown) = Helper::start()?.ask(&try_devices(skipped), LISTING_LIMIT) {
            verdict.skipped_platforms.push(index);
            verdict.faults.push(format!("the OpenCL driver {name} {breakdown} while starting, and is left out"));
        }
    }
    Ok(verdict)
}
