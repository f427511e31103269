//! Renames, moves and trashes photos with their sidecars, and never over another file.
//!
//! Sidecars are copied first and removed last. So wherever a crash leaves a photo, its edit is beside it.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::folder::pair_key;
use crate::document::export::Template;
use crate::document::paths::folder_of;
use crate::document::sidecar;
use crate::document::storage::back_up_if_older;
use crate::filters::Registry;
use crate::io::{self, OPEN_EXTENSIONS, xmp_file};

#[derive(Clone, Debug)]
pub enum FileWork {
    /// Each group, which is a photo or a pair, gets one new name.
    Rename(Vec<Vec<PathBuf>>, Template),
    /// Each photo, and its new path.
    Move(Vec<(PathBuf, PathBuf)>),
    Trash(Vec<PathBuf>),
    /// Each photo, and the sidecars that went into the trash with it.
    Restore(Vec<(PathBuf, Vec<PathBuf>)>),
}

pub struct Moved {
    /// From where to where each photo went. `None` is the trash.
    pub moves: Vec<(Option<PathBuf>, Option<PathBuf>)>,
    /// What takes it all back.
    pub reverse: FileWork,
}

impl FileWork {
    /// `failures` hears of each photo that stays as it was.
    pub fn run(&self, registry: &Registry, failures: &mut Vec<(PathBuf, String)>) -> Moved {
        let mut folders = Folders::default();
        let mut moves = Vec::new();
        let mut note = |photo: &PathBuf, result: Result<(), String>, moved| match result {
            Ok(()) => moves.push(moved),
            Err(problem) => failures.push((photo.clone(), problem)),
        };
        let reverse = match self {
            Self::Rename(groups, template) => return Self::Move(new_names(groups, template)).run(registry, failures),
            Self::Move(all) => {
                for (from, to) in all.iter().filter(|(from, to)| from != to) {
                    note(from, folders.move_photo(from, to, registry), (Some(from.clone()), Some(to.clone())));
                }
                Self::Move(moves.iter().rev().filter_map(|(from, to)| to.clone().zip(from.clone())).collect())
            }
            Self::Trash(photos) => {
                let mut trashed = Vec::new();
                for photo in photos {
                    let result = folders.trash(photo).map(|sidecars| trashed.push((photo.clone(), sidecars)));
                    note(photo, result, (Some(photo.clone()), None));
                }
                trashed.reverse();
                Self::Restore(trashed)
            }
            Self::Restore(trashed) => {
                let mut trash = Trash::list();
                for (photo, sidecars) in trashed {
                    note(photo, trash.restore(photo, sidecars), (None, Some(photo.clone())));
                }
                Self::Trash(moves.iter().filter_map(|(_, to)| to.clone()).collect())
            }
        };
        Moved { moves, reverse }
    }
}

fn new_names(groups: &[Vec<PathBuf>], template: &Template) -> Vec<(PathBuf, PathBuf)> {
    let mut moves = Vec::new();
    for (index, group) in groups.iter().enumerate() {
        let name = template.name(&group[0].clone().into(), index, groups.len(), "jpg");
        let renamed =
            |photo: &PathBuf| photo.with_file_name(&name).with_extension(photo.extension().unwrap_or_default());
        moves.extend(group.iter().map(|photo| (photo.clone(), renamed(photo))));
    }
    moves
}

/// A file that belongs with a photo.
struct Companion {
    path: PathBuf,
    /// Its name after the photo's, or after the photo's stem if it `is_shared`.
    ending: OsString,
    /// It serves every photo of that stem.
    is_shared: bool,
}

impl Companion {
    fn beside(&self, photo: &Path) -> PathBuf {
        let mut name =
            if self.is_shared { photo.file_stem() } else { photo.file_name() }.unwrap_or_default().to_owned();
        name.push(&self.ending);
        photo.with_file_name(name)
    }
}

/// The files of each folder, listed once.
#[derive(Default)]
struct Folders(HashMap<PathBuf, Vec<PathBuf>>);

impl Folders {
    /// Those beside the photo whose names start as its stem does.
    fn alike(&mut self, photo: &Path) -> Vec<PathBuf> {
        let folder = folder_of(photo);
        let list = || io::list_folder(folder).unwrap_or_default().into_iter().map(|(path, _)| path).collect();
        let stem = photo.with_extension("");
        let starts_so =
            |file: &&PathBuf| file.as_os_str().as_encoded_bytes().starts_with(stem.as_os_str().as_encoded_bytes());
        self.0
            .entry(folder.to_owned())
            .or_insert_with(list)
            .iter()
            .filter(starts_so)
            .filter(|file| file.is_file())
            .cloned()
            .collect()
    }

    /// Our sidecar and its backups, and XMP in either spelling.
    fn companions(&mut self, photo: &Path) -> Vec<Companion> {
        let ours = sidecar::path(photo).to_string_lossy().into_owned();
        let xmp = xmp_file::spellings(photo);
        let companion = |path: PathBuf| {
            let is_shared = xmp[2..].contains(&path);
            let start = if is_shared { photo.with_extension("") } else { photo.to_owned() };
            let ending = path.to_string_lossy().strip_prefix(&*start.to_string_lossy())?.into();
            (xmp.contains(&path) || path.to_string_lossy().starts_with(&ours)).then_some(Companion {
                path,
                ending,
                is_shared,
            })
        };
        self.alike(photo).into_iter().filter_map(companion).collect()
    }

    /// Those of a photo that has left which no other photo needs.
    fn left_behind(&mut self, photo: &Path, companions: Vec<Companion>) -> Vec<PathBuf> {
        let is_sibling =
            |other: &PathBuf| io::has_extension(other, OPEN_EXTENSIONS) && pair_key(other) == pair_key(photo);
        let has_sibling = self.alike(photo).iter().any(is_sibling);
        companions
            .into_iter()
            .filter(|companion| !(companion.is_shared && has_sibling))
            .map(|companion| companion.path)
            .collect()
    }

    fn move_photo(&mut self, from: &Path, to: &Path, registry: &Registry) -> Result<(), String> {
        let taken = |file: &Path| Err(format!("{} is there already", file.display()));
        if from.is_symlink() {
            return Err("it is a link to a photo, and not the photo".to_owned());
        }
        if to.symlink_metadata().is_ok() {
            return taken(to);
        }
        let companions = self.companions(from);
        // The photo would get an edit that is not its own.
        if sidecar::path(to).exists() && !sidecar::path(from).exists() {
            return taken(&sidecar::path(to));
        }
        let mut written = Vec::new();
        let moved = companions
            .iter()
            .try_for_each(|companion| copy(&companion.path, &companion.beside(to), registry, &mut written));
        if let Err(problem) = moved.and_then(|()| io::move_file(from, to)) {
            remove_all(&written);
            return Err(problem);
        }
        self.0.entry(folder_of(to).to_owned()).and_modify(|files| files.push(to.to_owned()));
        let mut left = self.left_behind(from, companions);
        left.retain(|file| !xmp_file::spellings(to).contains(file));
        remove_all(&left);
        Ok(())
    }

    /// Returns the sidecars that went too.
    fn trash(&mut self, photo: &Path) -> Result<Vec<PathBuf>, String> {
        let companions = self.companions(photo);
        trash::delete(photo).map_err(|error| format!("the trash does not take it: {error}"))?;
        let mut sidecars = self.left_behind(photo, companions);
        sidecars.retain(|file| trash::delete(file).is_ok());
        Ok(sidecars)
    }
}

/// A file that stays does no harm.
fn remove_all(files: &[PathBuf]) {
    for file in files {
        std::fs::remove_file(file).ok();
    }
}

/// `written` gets each new file. One that says the same already, as after a crash, is left as it is.
fn copy(from: &Path, to: &Path, registry: &Registry, written: &mut Vec<PathBuf>) -> Result<(), String> {
    let old = std::fs::read(from).map_err(|error| format!("cannot read {}: {error}", from.display()))?;
    // A sidecar names the files that its steps read from its own folder.
    let edit = sidecar::is_sidecar(from).then(|| sidecar::existing(from, registry).ok().flatten()).flatten();
    let rewritten =
        edit.map(|edit| [from, to].map(|file| sidecar::to_bytes(&edit, file))).filter(|[here, there]| here != there);
    let bytes = rewritten.as_ref().map_or(&old, |[_, there]| there);
    if std::fs::read(to).is_ok_and(|found| found == *bytes) {
        return Ok(());
    }
    io::write_file(to, bytes, false).map_err(|error| error.to_string())?;
    written.push(to.to_owned());
    if rewritten.is_some() {
        written.extend(back_up_if_older(to, &old).map_err(|error| error.to_string())?);
    }
    if let Some((_, Some(time))) = io::stamp(from) {
        std::fs::File::options().append(true).open(to).and_then(|file| file.set_modified(time)).ok();
    }
    Ok(())
}

/// What is in the system's trash, the latest last.
#[cfg(not(target_os = "macos"))]
struct Trash(Vec<trash::TrashItem>);

#[cfg(not(target_os = "macos"))]
impl Trash {
    fn list() -> Self {
        let mut items = trash::os_limited::list().unwrap_or_default();
        items.sort_by_key(|item| item.time_deleted);
        Self(items)
    }

    fn restore(&mut self, photo: &Path, sidecars: &[PathBuf]) -> Result<(), String> {
        let folder = folder_of(photo).canonicalize().unwrap_or_default();
        let files = || sidecars.iter().map(PathBuf::as_path).chain([photo]);
        if let Some(taken) = files().find(|file| file.symlink_metadata().is_ok()) {
            return Err(format!("another {} is there now", taken.display()));
        }
        for file in files() {
            let is_it =
                |item: &trash::TrashItem| item.original_parent.canonicalize().is_ok_and(|parent| parent == folder);
            let found = self.0.iter().rposition(|item| Some(&*item.name) == file.file_name() && is_it(item));
            let item = self.0.remove(found.ok_or_else(|| format!("{} is no longer in the trash", file.display()))?);
            trash::os_limited::restore_all([item]).map_err(|error| error.to_string())?;
        }
        Ok(())
    }
}

#[cfg(target_os = "macos")]
struct Trash;

#[cfg(target_os = "macos")]
impl Trash {
    fn list() -> Self {
        Self
    }

    fn restore(&mut self, _: &Path, _: &[PathBuf]) -> Result<(), String> {
        Err("on macOS only the Finder can put it back from the Trash".to_owned())
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};
    use std::time::Duration;

    use super::*;
    use crate::document::{UserDirs, file_name};

    fn names(folder: &Path) -> String {
        io::list_folder(folder).unwrap().iter().map(|(path, _)| file_name(path)).collect::<Vec<_>>().join(" ")
    }

    fn run(work: &FileWork) -> (Moved, Vec<(PathBuf, String)>) {
        let mut failures = Vec::new();
        (work.run(&Registry::default(), &mut failures), failures)
    }

    #[test]
    fn a_pair_is_renamed_with_all_of_its_sidecars_never_over_a_file_and_back() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        let all = "a.jpg a.jpg.darkslide.json a.jpg.darkslide.json.v1.bak a.nef a.nef.xmp a.xmp ab.jpg ab.xmp n002.jpg";
        for name in all.split(' ') {
            std::fs::write(at(name), name).unwrap();
        }
        let before = names(folder.path());
        let groups = vec![vec![at("a.nef"), at("a.jpg")], vec![at("ab.jpg")]];
        let (moved, failures) = run(&FileWork::Rename(groups, "n{number}".parse().unwrap()));
        assert!(failures.len() == 1 && failures[0].1.ends_with("n002.jpg is there already"), "{failures:?}");
        for name in all.split(' ') {
            let now = name.strip_prefix("a.").map_or(name.to_owned(), |rest| format!("n001.{rest}"));
            assert_eq!(std::fs::read_to_string(at(&now)).unwrap(), name);
        }
        assert_eq!(names(folder.path()).split(' ').count(), 9);
        assert_eq!(run(&moved.reverse).1, []);
        assert_eq!(names(folder.path()), before);
    }

    /// The process that is killed is this test, run again.
    #[test]
    fn a_kill_at_any_moment_of_a_move_leaves_the_photo_with_its_sidecars() {
        const VICTIM: &str = "DARKSLIDE_TEST_VICTIM";
        let places = |folder: &Path| ["a.png", "b.png"].map(|name| folder.join(name));
        if let Some(folder) = std::env::var_os(VICTIM) {
            let [a, b] = places(folder.as_ref());
            loop {
                let (from, to) = if a.exists() { (&a, &b) } else { (&b, &a) };
                assert_eq!(run(&FileWork::Move(vec![(from.clone(), to.clone())])).1, []);
                println!("\nmoved");
            }
        }
        let folder = tempfile::tempdir().unwrap();
        let endings = ["png", "png.darkslide.json", "xmp"];
        for ending in endings {
            std::fs::write(folder.path().join("a").with_extension(ending), ending).unwrap();
        }
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..60 {
            let mut command = Command::new(std::env::current_exe().unwrap());
            command.args(["a_kill_at_any_moment_of_a_move", "--nocapture"]).env(VICTIM, folder.path());
            let mut victim = command.stdout(Stdio::piped()).spawn().unwrap();
            let mut lines = BufReader::new(victim.stdout.take().unwrap()).lines().map_while(Result::ok);
            assert!(lines.any(|line| line == "moved"), "it cannot go on from {}", names(folder.path()));
            std::thread::sleep(Duration::from_micros(random.u64(..8000)));
            victim.kill().unwrap();
            victim.wait().unwrap();
            let found: Vec<_> = places(folder.path()).into_iter().filter(|photo| photo.exists()).collect();
            assert!(!found.is_empty());
            for (photo, ending) in found.iter().flat_map(|photo| endings.map(|ending| (photo, ending))) {
                assert_eq!(std::fs::read_to_string(photo.with_extension(ending)).unwrap(), ending);
            }
            // For a moment it has both names.
            remove_all(&found[1..]);
        }
    }

    #[test]
    fn a_moved_edit_still_finds_its_lookup_table_and_a_move_that_was_cut_short_can_be_repeated() {
        let folder = tempfile::tempdir().unwrap();
        let [from, to] = ["a.png", "keep/a.png"].map(|name| folder.path().join(name));
        std::fs::create_dir(folder_of(&to)).unwrap();
        std::fs::write(&from, "").unwrap();
        std::fs::write(
            sidecar::path(&from),
            r#"{"version": 2, "steps": [{"filter": "lut", "params": {"file": "warm.cube"}}]}"#,
        )
        .unwrap();
        copy(&sidecar::path(&from), &sidecar::path(&to), &Registry::default(), &mut Vec::new()).unwrap();
        assert_eq!(run(&FileWork::Move(vec![(from, to.clone())])).1, []);
        let recipe = sidecar::find(&to, &UserDirs::default(), &Registry::default()).unwrap().main.recipe.unwrap();
        assert_eq!(recipe.files().collect::<Vec<_>>(), [folder.path().join("warm.cube")]);
        assert_eq!(names(folder.path()), "keep");
    }
}
