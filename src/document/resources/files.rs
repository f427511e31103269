//! The files that steps name, read once for as long as they stay unchanged.

use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::filters::{FileContent, Input, Inputs, Lut, NamedFile};
use crate::io::{self, Calibration, Cube, Stamp};
use crate::plan::Picture;
use crate::recipe::Recipe;

/// Files that no edit holds are kept up to these limits, for an undo or the next photo of a batch.
const SPARE_BYTES: usize = 64 << 20;
const SPARE_FILES: usize = 16;
/// Between two looks at whether the files have changed.
const POLL: Duration = Duration::from_millis(300);

struct Entry {
    file: NamedFile,
    /// The file as it was just before it was read.
    stamp: Option<Stamp>,
    input: Arc<Input>,
    /// Nobody has fetched it yet, so it is not spare.
    is_awaited: bool,
}

#[derive(Default)]
struct State {
    /// The last used first.
    entries: Vec<Entry>,
    /// For the watching thread to read.
    wanted: Vec<NamedFile>,
    /// How often a file has been found changed.
    changes: u64,
}

impl State {
    /// Moves the file's entry to the front.
    fn fetch(&mut self, file: &NamedFile) -> Option<&Entry> {
        let index = self.entries.iter().position(|entry| entry.file == *file)?;
        self.entries[..=index].rotate_right(1);
        self.entries[0].is_awaited = false;
        Some(&self.entries[0])
    }

    fn drop_spare(&mut self) {
        let (mut bytes, mut files) = (0, 0);
        self.entries.retain(|entry| {
            if entry.is_awaited || Arc::strong_count(&entry.input) > 1 {
                return true;
            }
            bytes += entry.input.bytes();
            files += 1;
            // The last one stays whatever its size: a batch may use it for every photo.
            files == 1 || (bytes <= SPARE_BYTES && files <= SPARE_FILES)
        });
    }
}

#[derive(Default)]
pub struct FileCache {
    state: Mutex<State>,
    wanted: Condvar,
    /// Held while a file is read, so that the threads of a batch do not each read it.
    reading: Mutex<()>,
}

/// `None` for a pipe, which can be read only once and so never counts as changed.
fn stamp(file: &NamedFile) -> Option<Stamp> {
    let path = Path::new(&file.path);
    if path.is_file() { io::stamp(path) } else { None }
}

fn read(file: &NamedFile) -> Result<Input, String> {
    let path = Path::new(&file.path);
    let failed = |problem: &dyn std::fmt::Display| format!("cannot read {}: {problem}", file.path);
    match file.content {
        FileContent::Image => Ok(Input::Image(Picture::by_content(io::open(path).map_err(|error| error.to_string())?))),
        FileContent::Lut => {
            let bytes = io::read_limited(path, Cube::MAX_FILE_BYTES).map_err(|error| failed(&error))?;
            let cube = Cube::from_bytes(&bytes).map_err(|error| failed(&error))?;
            Ok(Input::Lut(Lut::new(cube)))
        }
        FileContent::CameraProfile => {
            let bytes = io::read_limited(path, Calibration::MAX_DCP_BYTES).map_err(|error| failed(&error))?;
            Ok(Input::CameraProfile(Calibration::from_dcp(&bytes).map_err(|error| failed(&error))?.into()))
        }
    }
}

impl FileCache {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn changes(&self) -> u64 {
        self.lock().changes
    }

    /// The file as it is now.
    pub fn get(&self, file: &NamedFile) -> Arc<Input> {
        let _reading = self.reading.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = stamp(file);
        if let Some(entry) = self.lock().fetch(file).filter(|entry| entry.stamp == stamp) {
            return entry.input.clone();
        }
        self.reload(file, stamp, false)
    }

    /// Reads the recipe's files that `inputs` lack.
    pub fn add_missing(&self, inputs: &mut Inputs, recipe: &Recipe) {
        for file in recipe.files_in_use() {
            if !inputs.contains(&file) {
                let input = self.get(&file);
                inputs.insert(file, input);
            }
        }
    }

    /// The file as it was last read. If it has not been, the watching thread reads it.
    pub fn get_now(&self, file: &NamedFile) -> Option<Arc<Input>> {
        let mut state = self.lock();
        let input = state.fetch(file).map(|entry| entry.input.clone());
        if input.is_none() && !state.wanted.contains(file) {
            state.wanted.push(file.clone());
            self.wanted.notify_one();
        }
        input
    }

    fn reload(&self, file: &NamedFile, stamp: Option<Stamp>, is_awaited: bool) -> Arc<Input> {
        log::debug!("reading {}", file.path);
        let input = Arc::new(read(file).unwrap_or_else(Input::Unreadable));
        let mut state = self.lock();
        state.wanted.retain(|other| other != file);
        if state.entries.iter().any(|entry| entry.file == *file) {
            state.changes += 1;
        }
        state.entries.retain(|entry| entry.file != *file);
        state.entries.insert(0, Entry { file: file.clone(), stamp, input: input.clone(), is_awaited });
        state.drop_spare();
        input
    }

    /// Waits for a while or until a file is wanted, and reads what is wanted or has changed. Returns whether any was.
    fn refresh(&self) -> bool {
        let waited = self.wanted.wait_timeout_while(self.lock(), POLL, |state| state.wanted.is_empty());
        let state = waited.unwrap_or_else(PoisonError::into_inner).0;
        let wanted = state.wanted.clone();
        let known: Vec<_> = state.entries.iter().map(|entry| (entry.file.clone(), entry.stamp)).collect();
        drop(state);

        let changed = known.into_iter().filter(|(file, then)| stamp(file) != *then).map(|(file, _)| file);
        let stale: Vec<NamedFile> = changed.chain(wanted).collect();
        for file in &stale {
            let _reading = self.reading.lock().unwrap_or_else(PoisonError::into_inner);
            self.reload(file, stamp(file), true);
        }
        !stale.is_empty()
    }
}

/// The thread ends when the cache is dropped.
pub fn watch(cache: &Arc<FileCache>, wake: impl Fn() + Send + 'static) {
    let cache = Arc::downgrade(cache);
    std::thread::spawn(move || {
        while let Some(cache) = cache.upgrade() {
            if cache.refresh() {
                wake();
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lut_at(path: &Path, white: &str) -> NamedFile {
        std::fs::write(path, format!("LUT_1D_SIZE 2\n0 0 0\n{white} {white} {white}\n")).unwrap();
        NamedFile { path: path.to_str().unwrap().to_owned(), content: FileContent::Lut }
    }

    #[test]
    fn a_file_is_read_when_it_is_wanted_and_again_only_when_it_changes() {
        let (folder, cache) = (tempfile::tempdir().unwrap(), FileCache::default());
        let file = lut_at(&folder.path().join("a.cube"), "1");
        assert!(cache.get_now(&file).is_none() && cache.refresh());
        let first = cache.get_now(&file).unwrap();
        assert!(!cache.refresh() && Arc::ptr_eq(&first, &cache.get(&file)));

        lut_at(file.path.as_ref(), "0.5");
        assert!(cache.refresh() && !Arc::ptr_eq(&first, &cache.get_now(&file).unwrap()));
        assert_eq!(cache.changes(), 1);
        std::fs::remove_file(&file.path).unwrap();
        assert!(matches!(*cache.get(&file), Input::Unreadable(_)));
    }

    #[test]
    fn files_that_no_edit_holds_are_let_go_and_those_in_use_stay() {
        let (folder, cache) = (tempfile::tempdir().unwrap(), FileCache::default());
        let files: Vec<_> = (0..40).map(|number| lut_at(&folder.path().join(format!("{number}.cube")), "1")).collect();
        let _held = cache.get(&files[0]);
        for file in &files[1..] {
            cache.get(file);
        }
        assert_eq!(cache.lock().entries.len(), SPARE_FILES + 2);
        assert!(cache.get_now(&files[0]).is_some() && cache.get_now(&files[1]).is_none());
    }
}
