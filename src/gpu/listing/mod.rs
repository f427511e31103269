//! The list of devices, made so that a driver which crashes or hangs hides only its own.
//!
//! The first time that a set of drivers is seen, `trial` lists them in a helper and finds the broken ones. Later starts
//! only read its verdict. `installed` knows where drivers are, and how to hide one from the OpenCL loader.

pub(super) mod installed;
mod trial;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use installed::libraries;
use tempfile::NamedTempFile;
use trial::Verdict;

use super::device::{Found, find_all};
use super::records::{self, HOW_TO_FORGET};
use super::{Device, warnings};

const VERDICT_FILE: &str = "verdict.json";
const MARKS_FOLDER: &str = "starting";

struct Screening {
    verdict: Verdict,
    /// The user has not heard of it yet.
    is_new: bool,
    /// Where this set of drivers has its verdict and its marks.
    folder: Option<PathBuf>,
}

static SCREENING: OnceLock<Screening> = OnceLock::new();

/// Keeps this process from loading a driver that cannot list its devices. It may change the environment, so it must be
/// called before the program starts any thread.
pub fn screen_drivers() {
    SCREENING.get_or_init(|| {
        installed::spare_pocl_a_compile();
        let folder = records::folder().map(|folder| folder.join(format!("listing-{}", installed::fingerprint())));
        let remembered = folder.as_deref().and_then(recall_verdict);
        let is_new = remembered.is_none();
        let mut verdict = remembered.unwrap_or_else(|| try_drivers(folder.as_deref()));
        if let Some(libraries) = &verdict.only_libraries
            && let Err(error) = installed::load_only(libraries)
        {
            verdict.faults.push(format!("the other drivers cannot be set apart from it: {error}"));
            verdict.forbids_opencl = true;
        }
        installed::note_libraries();
        Screening { verdict, is_new, folder }
    });
}

fn recall_verdict(folder: &Path) -> Option<Verdict> {
    let file = folder.join(VERDICT_FILE);
    if remove_abandoned_marks(folder) {
        records::remove(&file);
    }
    let verdict: Verdict = serde_json::from_slice(&std::fs::read(&file).ok()?).ok()?;
    let is_due_for_retry = !verdict.faults.is_empty() && records::has_lapsed(&file);
    if is_due_for_retry { None } else { Some(verdict) }
}

fn try_drivers(folder: Option<&Path>) -> Verdict {
    let verdict = match trial::run() {
        Ok(verdict) => verdict,
        Err(error) => {
            log::warn!("the devices are listed unguarded, because a helper did not start: {error}");
            return Verdict::default();
        }
    };
    if let (Some(folder), Ok(text)) = (folder, serde_json::to_string(&verdict)) {
        let store = if verdict.faults.is_empty() { records::store } else { records::store_breakdown };
        store(&folder.join(VERDICT_FILE), &text);
    }
    verdict
}

/// A driver can break without any file changing. So a process holds a locked file while it lists or opens devices, and
/// one that is found unlocked was left by a crash, or by a hang that the user ended.
pub(super) fn mark_driver_start() -> Option<NamedTempFile> {
    let marks = SCREENING.get()?.folder.as_ref()?.join(MARKS_FOLDER);
    std::fs::create_dir_all(&marks).ok()?;
    let mark = NamedTempFile::new_in(marks).ok()?;
    mark.as_file().lock().ok()?;
    Some(mark)
}

/// Returns whether there were any.
fn remove_abandoned_marks(folder: &Path) -> bool {
    let mut has_removed = false;
    for mark in folder.join(MARKS_FOLDER).read_dir().into_iter().flatten().flatten() {
        if File::open(mark.path()).is_ok_and(|file| file.try_lock().is_ok()) {
            has_removed |= std::fs::remove_file(mark.path()).is_ok();
        }
    }
    has_removed
}

pub(super) fn skipped_platforms() -> Vec<usize> {
    SCREENING.get().map(|screening| screening.verdict.skipped_platforms.clone()).unwrap_or_default()
}

pub(super) fn found() -> &'static Found {
    // Once, because some loaders are not safe to initialise from two threads.
    static FOUND: OnceLock<Found> = OnceLock::new();
    FOUND.get_or_init(|| {
        let Some(Screening { verdict, is_new, .. }) = SCREENING.get() else { return find_all(&[]) };
        let mark = mark_driver_start();
        let mut found = if verdict.forbids_opencl { Found::default() } else { find_all(&verdict.skipped_platforms) };
        drop(mark);
        for fault in &verdict.faults {
            let fault = format!("{fault}. {HOW_TO_FORGET}");
            // With a GPU to work on, a driver that is missing is no news at each start. With no device, the error tells.
            if !found.devices.is_empty() && (*is_new || !found.has_gpu()) {
                warnings::post(fault.clone());
            }
            found.passed_over.push(fault);
        }
        found
    })
}

/// Every usable device, in platform order.
pub fn list() -> &'static [Device] {
    &found().devices
}

/// A sentence for each driver or device that is there but cannot be used.
pub fn passed_over() -> &'static [String] {
    &found().passed_over
}
