//! Edits on their way to the disk and back, with everything that can go wrong between.

#[cfg(feature = "raw")]
mod camera_look;
mod hdr_start;
#[cfg(feature = "raw")]
mod raw_files;
mod release;

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::bulk::{Bulk, Work};
use super::resources::decode;
use super::*;
use crate::filters::Value;
use crate::io::list_folder;
use crate::pipeline::Jobs;
use crate::plan::Size;
use crate::recipe::{Recipe, TypedStep};
use crate::testing::{engine, recipe, write_photo};

/// One window's part in keeping edits.
struct Window {
    document: Document,
    refusal: Option<String>,
    autosave: Autosave,
}

impl Window {
    fn open(photo: &Path, user_dirs: &UserDirs) -> Self {
        Self::start(photo, user_dirs, &Start::default())
    }

    fn start(photo: &Path, user_dirs: &UserDirs, start: &Start) -> Self {
        let (autosave, picture) =
            (Autosave::start(user_dirs.clone(), Resources::default(), || {}), decode(photo).unwrap());
        let refusal = autosave.edits.load(photo).err().map(|error| error.to_string());
        let own_start = PhotoStart::from_file(&picture);
        Self {
            document: Document::new(photo.to_owned().into(), picture, own_start, &autosave.edits, None, start),
            refusal,
            autosave,
        }
    }

    fn edit(&mut self, step: &str) -> &mut Self {
        self.document.replace(recipe(&[step]).steps, step.to_owned());
        self
    }

    /// Waits for the write, and says how it went.
    fn saved(&self) -> SaveState {
        self.autosave.edits.hurry();
        while self.autosave.edits.is_busy() {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.autosave.edits.state(self.document.path.as_ref().unwrap())
    }
}

/// A folder with a photo, and the user's folders beside it.
fn setting() -> (tempfile::TempDir, PathBuf, UserDirs) {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir(root.path().join("shoot")).unwrap();
    let (photo, user_dirs) = (write_photo(&root.path().join("shoot"), "a.png"), UserDirs::under(root.path()));
    (root, photo, user_dirs)
}

fn reopened(photo: &Path, user_dirs: &UserDirs) -> Recipe {
    Window::open(photo, user_dirs).document.recipe().clone()
}

fn jobs() -> Jobs {
    Jobs::on(engine())
}

fn typed(steps: &[&str]) -> Vec<TypedStep> {
    steps.iter().map(|step| TypedStep::parse(step, &Default::default()).unwrap()).collect()
}

fn saved_recipe(photo: &Path, user_dirs: &UserDirs) -> Option<Recipe> {
    sidecar::find(photo, user_dirs, &Default::default()).unwrap().main.recipe
}

fn backups(photo: &Path) -> Vec<Vec<u8>> {
    let files = list_folder(photo.parent().unwrap()).unwrap().into_iter();
    files
        .filter(|(file, _)| file.extension().is_some_and(|found| found == "bak"))
        .map(|(file, _)| std::fs::read(file).unwrap())
        .collect()
}

#[test]
fn viewing_writes_nothing_and_the_last_edit_returns_even_in_a_moved_folder() {
    let (root, photo, user_dirs) = setting();
    let original = std::fs::read(&photo).unwrap();
    drop(Window::open(&photo, &user_dirs));
    assert!(!sidecar::path(&photo).exists());
    let mut window = Window::open(&photo, &user_dirs);
    (1..=9).for_each(|sigma| _ = window.edit(&format!("blur:sigma={sigma}")));
    window.document.travel(History::undo);
    drop(window);
    let moved = root.path().join("moved");
    std::fs::rename(photo.parent().unwrap(), &moved).unwrap();
    assert_eq!(reopened(&moved.join("a.png"), &user_dirs), recipe(&["blur:sigma=8"]));
    assert!(moved.join("a.png.darkslide.json").exists() && moved.read_dir().unwrap().count() == 2);
    assert!(std::fs::read(moved.join("a.png")).unwrap() == original);
}

#[test]
fn a_damaged_sidecar_is_kept_before_it_is_replaced() {
    for foreign in ["{ damaged", ""] {
        let (_root, photo, user_dirs) = setting();
        std::fs::write(sidecar::path(&photo), foreign).unwrap();
        let mut window = Window::open(&photo, &user_dirs);
        assert!(window.refusal.as_ref().unwrap().contains("a.png.darkslide.json"));
        assert_eq!(window.edit("blur").saved(), SaveState::Saved);
        assert!(window.autosave.edits.take_notices()[0].contains("a.png.darkslide.json.bak"));
        assert_eq!((backups(&photo), reopened(&photo, &user_dirs)), (vec![foreign.into()], recipe(&["blur"])));
    }
}

#[test]
fn a_newer_sidecar_is_never_replaced_and_the_edit_goes_to_the_data_folder() {
    let (_root, photo, user_dirs) = setting();
    let newer = r#"{"version": 99}"#;
    std::fs::write(sidecar::path(&photo), newer).unwrap();
    let mut window = Window::open(&photo, &user_dirs);
    assert!(window.refusal.as_ref().unwrap().contains("newer Darkslide"));
    assert_eq!(window.edit("blur").saved(), SaveState::Elsewhere);
    assert_eq!(std::fs::read_to_string(sidecar::path(&photo)).unwrap(), newer);
    assert_eq!(reopened(&photo, &user_dirs), recipe(&["blur"]));
}

#[test]
fn the_history_outlives_the_window_also_for_a_paste_onto_a_closed_photo() {
    let (_root, photo, user_dirs) = setting();
    let mut window = Window::open(&photo, &user_dirs);
    window.edit("blur").document.change(|current| *current = recipe(&["canny"]));
    window.document.commit();
    window.edit("noise").document.travel(History::undo);
    drop(window);
    let mut window = Window::open(&photo, &user_dirs);
    assert!(window.document.history.can_redo() && *window.document.recipe() == recipe(&["canny"]));
    window.document.travel(History::undo);
    assert_eq!(*window.document.recipe(), recipe(&["blur"]));

    let look = Work::Paste(Clip::of_look(&recipe(&["grain"])));
    Bulk::run("Paste".to_owned(), Instant::now(), vec![photo.clone().into()], &look, &window.autosave.edits, &jobs());
    drop(window);
    let mut window = Window::open(&photo, &user_dirs);
    assert_eq!(*window.document.recipe(), recipe(&["grain"]));
    window.document.travel(History::undo);
    assert_eq!(*window.document.recipe(), recipe(&["blur"]));
}

#[test]
fn a_sidecar_that_meets_a_photo_of_another_size_says_so() {
    let (_root, photo, user_dirs) = setting();
    Window::open(&photo, &user_dirs).edit("crop:left=9");
    assert_eq!(Window::open(&photo, &user_dirs).document.warning, None);
    image::RgbImage::new(20, 10).save(&photo).unwrap();
    let warning = Window::open(&photo, &user_dirs).document.warning.unwrap();
    assert!(warning.contains("300 x 200") && warning.contains("20 x 10"));
    assert_eq!(
        Start::default().open(&photo.clone().into(), &user_dirs, &Resources::default(), &jobs()).unwrap().notes(),
        [warning]
    );
}

#[test]
fn neither_of_two_windows_loses_its_edit_to_the_other() {
    let (_root, photo, user_dirs) = setting();
    let [mut first, mut second] = [(); 2].map(|()| Window::open(&photo, &user_dirs));
    first.edit("canny").saved();
    let firsts = std::fs::read(sidecar::path(&photo)).unwrap();
    // Giving stars reads the sidecar afresh, which must not make the other window's edit pass for this one's.
    Bulk::run(
        String::new(),
        Instant::now(),
        vec![photo.clone().into()],
        &Work::Mark(Mark::Stars(0)),
        &second.autosave.edits,
        &jobs(),
    );
    second.edit("blur").saved();
    assert_eq!((backups(&photo), second.autosave.edits.take_notices().len()), (vec![firsts], 1));
    first.edit("unsharp").saved();
    assert_eq!((backups(&photo).len(), reopened(&photo, &user_dirs)), (2, recipe(&["unsharp"])));
}

#[test]
fn an_edit_that_the_command_line_set_aside_is_kept() {
    let (_root, photo, user_dirs) = setting();
    Window::open(&photo, &user_dirs).edit("canny");
    let stored = std::fs::read(sidecar::path(&photo)).unwrap();
    Window::start(&photo, &user_dirs, &Start { base: Base::Original, steps: typed(&["blur"]) }).edit("unsharp");
    assert_eq!(backups(&photo), [stored]);
}

#[test]
fn an_edit_that_cannot_lie_beside_its_photo_goes_to_the_data_folder_and_comes_back() {
    let (_root, photo, user_dirs) = setting();
    let mut window = Window::open(&photo, &user_dirs);
    // Permissions would not stop a test that runs as root.
    std::fs::create_dir(sidecar::path(&photo)).unwrap();
    assert_eq!(window.edit("blur").saved(), SaveState::Elsewhere);
    assert!(window.autosave.edits.take_notices()[0].contains("data folder"));
    std::fs::remove_dir(sidecar::path(&photo)).unwrap();

    let mut window = Window::open(&photo, &user_dirs);
    assert_eq!((window.document.recipe(), window.saved()), (&recipe(&["blur"]), SaveState::Elsewhere));
    assert_eq!(window.edit("canny").saved(), SaveState::Saved);
    assert_eq!(user_dirs.edits().unwrap().read_dir().unwrap().count(), 0);
    assert_eq!(reopened(&photo, &UserDirs::default()), recipe(&["canny"]));
}

#[test]
fn an_edit_with_nowhere_to_go_stays_in_memory_until_there_is_room() {
    let (_root, photo, user_dirs) = setting();
    let mut window = Window::open(&photo, &user_dirs);
    std::fs::create_dir(sidecar::path(&photo)).unwrap();
    std::fs::write(user_dirs.data.as_ref().unwrap(), "not a folder").unwrap();
    assert!(matches!(window.edit("blur").saved(), SaveState::Failed(problem) if problem.contains("a.png.darkslide")));
    let edits = &window.autosave.edits;
    edits.load(&photo).unwrap();
    assert_eq!(
        (edits.unsaved().unwrap().0.as_str(), edits.find(&photo).unwrap().main.recipe.unwrap_or_default()),
        ("a.png", recipe(&["blur"]))
    );
    std::fs::remove_dir(sidecar::path(&photo)).unwrap();
    drop(window);
    assert_eq!(reopened(&photo, &user_dirs), recipe(&["blur"]));
}

#[test]
fn the_fixtures_marks_and_snapshots_load_from_windows_text_and_outlive_edits_and_undo() {
    let (_root, photo, user_dirs) = setting();
    let fixture = include_str!("../../../tests/fixtures/sidecar-v1.json");
    let stored = format!("\u{feff}{}", fixture.replace('\n', "\r\n")).into_bytes();
    std::fs::write(sidecar::path(&photo), &stored).unwrap();
    drop(Window::open(&photo, &user_dirs));
    assert!(std::fs::read(sidecar::path(&photo)).unwrap() == stored && backups(&photo).is_empty());
    let mut window = Window::open(&photo, &user_dirs);
    window.edit("blur").document.take_snapshot(" ");
    window.saved();
    window.document.travel(History::undo);
    drop(window);

    let Window { document, autosave, .. } = Window::open(&photo, &user_dirs);
    assert_eq!(
        autosave.edits.read(&photo, |sidecar| Marks::of(&sidecar.main.tags)),
        Some(Marks { stars: 4, rejected: true, label: None })
    );
    let snapshots: Vec<_> =
        document.snapshots.iter().map(|one| (one.name.as_str(), one.recipe.clone().unwrap().steps)).collect();
    assert_eq!(snapshots, [("Darker", recipe(&["exposure:ev=-1"]).steps), ("Snapshot 1", recipe(&["blur"]).steps)]);
    assert_eq!((document.recipe(), backups(&photo)), (&recipe(&["exposure:ev=0.5"]), vec![stored]));
    assert!(photo.with_file_name("a.png.darkslide.json.v1.bak").exists());
}

#[test]
fn a_paste_to_many_skips_a_newer_sidecar_and_its_undo_spares_later_edits() {
    let (_root, photo, user_dirs) = setting();
    let photos = ["a.png", "b.jpg", "c.png", "d.png"].map(|name| write_photo(photo.parent().unwrap(), name));
    std::fs::write(sidecar::path(&photos[3]), r#"{"version": 99}"#).unwrap();
    let mut window = Window::open(&photo, &user_dirs);
    let edits = window.edit("canny").autosave.edits.clone();
    let clip = Clip::of_steps(&recipe(&["crop:left=10,width=10,height=5"]), Size::new(30, 20), &[true]);
    let mut bulk = Bulk::run(
        String::new(),
        Instant::now(),
        photos.clone().map(PhotoId::from).into(),
        &Work::Paste(clip),
        &edits,
        &jobs(),
    );
    assert!(bulk.photos().len() == 3 && bulk.failures[0].1.contains("newer Darkslide"));
    assert_eq!(
        edits.find(&photos[1]).unwrap().main.recipe.unwrap_or_default(),
        recipe(&["crop:left=100,width=100,height=50"])
    );

    edits.change(&photos[2], |sidecar| sidecar.main.recipe = Some(recipe(&["blur"])));
    assert_eq!(bulk.reverse(&edits), 1);
    drop(window);
    let expected = [recipe(&["canny"]), recipe(&[]), recipe(&["blur"])];
    assert!(photos.iter().zip(expected).all(|(photo, expected)| reopened(photo, &user_dirs) == expected));
    assert_eq!(std::fs::read_to_string(sidecar::path(&photos[3])).unwrap(), r#"{"version": 99}"#);
}

#[cfg(feature = "raw")]
#[test]
fn stars_store_no_development_for_a_raw_and_naming_its_first_steps_sets_them() {
    let (root, _, user_dirs) = setting();
    let path = root.path().join("a.dng");
    std::fs::write(&path, crate::io::fixtures::dng(16, 16, 2, &[0, 1, 1, 2], &[9000; 256])).unwrap();
    let start = Start { base: Base::Saved, steps: typed(&["blur", "raw:warmth=20", "look:contrast=5", "look"]) };
    let mut opened = start.open(&path.clone().into(), &user_dirs, &Resources::default(), &jobs()).unwrap().edit.recipe;
    opened.steps.retain(|step| !step.is_from_start());
    let mut development = PhotoStart::from_file(&decode(&path).unwrap()).recipe.steps.remove(0);
    development.set("warmth", Value::Number(20.0)).unwrap();
    assert_eq!(opened.steps.remove(0), development);
    assert_eq!(opened, recipe(&["look:contrast=5", "blur", "look"]));

    let start = Start { base: Base::Saved, steps: typed(&["exposure:ev=-2", "tone", "blur", "exposure:ev=1"]) };
    let steps = start.open(&path.clone().into(), &user_dirs, &Resources::default(), &jobs()).unwrap().edit.recipe.steps;
    let names: Vec<&str> = steps.iter().map(|step| step.built_in().unwrap().name).collect();
    assert!(names.ends_with(&["exposure", "tone", "look", "blur", "exposure"]), "{names:?}");

    let autosave = Autosave::start(user_dirs.clone(), Resources::default(), || {});
    Bulk::run(
        String::new(),
        Instant::now(),
        vec![path.clone().into()],
        &Work::Mark(Mark::Stars(2)),
        &autosave.edits,
        &jobs(),
    );
    drop(autosave);
    let stored: serde_json::Value = serde_json::from_slice(&std::fs::read(sidecar::path(&path)).unwrap()).unwrap();
    assert_eq!(stored, serde_json::json!({"version": 2, "stars": 2, "edited": false, "steps": []}));
    assert_eq!(reopened(&path, &user_dirs), PhotoStart::from_file(&decode(&path).unwrap()).recipe);

    std::fs::write(sidecar::path(&path), recipe(&["raw:warmth=40,tint=9"]).to_json(root.path())).unwrap();
    let named = sidecar::RecipeForAnyPhoto::read(&sidecar::path(&path), &Default::default()).unwrap();
    for base in [Base::Saved, Base::Recipe(named.into())] {
        let edited = Start { base, steps: typed(&["raw:tint=0"]) }.open(
            &path.clone().into(),
            &user_dirs,
            &Resources::default(),
            &jobs(),
        );
        assert_eq!(edited.unwrap().edit.recipe, recipe(&["raw:warmth=40"]));
    }
}

const VICTIM: &str = "DARKSLIDE_TEST_VICTIM";

fn count_of(recipe: &Recipe) -> u32 {
    recipe.steps[0].setting("left").unwrap().1.to_string().parse().unwrap()
}

/// Counts up in a photo's edit as fast as it can be saved, and prints each count that the window would call saved.
fn count_until_killed(photo: &Path) -> ! {
    let mut window = Window::open(photo, &UserDirs::default());
    loop {
        let count = count_of(window.document.recipe()) + 1;
        window.document.change(|recipe| recipe.steps[0].set("left", Value::Number(count.into())).unwrap());
        assert_eq!(window.saved(), SaveState::Saved);
        println!("\nsaved {count}");
    }
}

/// The process is this test, run again. How old the edit is in seconds is for `benches/shoot.py` to measure.
#[test]
fn a_kill_at_200_random_moments_leaves_a_whole_sidecar_and_no_saved_edit_is_lost() {
    if let Some(photo) = std::env::var_os(VICTIM) {
        count_until_killed(photo.as_ref());
    }
    let (root, _, _) = setting();
    let photo = root.path().join("small.png");
    image::RgbImage::new(2, 2).save(&photo).unwrap();
    Window::open(&photo, &UserDirs::default()).edit("crop");
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..200 {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["a_kill_at_200_random_moments", "--nocapture"]).env(VICTIM, &photo).stdout(Stdio::piped());
        let mut victim = command.spawn().unwrap();
        let lines = BufReader::new(victim.stdout.take().unwrap()).lines().map_while(Result::ok);
        let mut counts = lines.filter_map(|line| line.strip_prefix("saved ")?.parse::<u32>().ok());
        let first = counts.next().unwrap();
        std::thread::sleep(Duration::from_micros(random.u64(..8000)));
        victim.kill().unwrap();
        victim.wait().unwrap();
        let (said, found) = (counts.last().unwrap_or(first), count_of(&reopened(&photo, &UserDirs::default())));
        assert!((said..=said + 1).contains(&found), "{found} is on disk after {said} was saved");
    }
    assert_eq!(backups(&photo).len(), 0);
}

#[test]
fn a_photo_that_goes_while_it_is_edited_is_reported_once_and_its_edit_is_kept() {
    let (_root, photo, user_dirs) = setting();
    let mut window = Window::open(&photo, &user_dirs);
    std::fs::remove_file(&photo).unwrap();
    assert_eq!(["blur", "unsharp"].map(|step| window.edit(step).saved()), [SaveState::Saved, SaveState::Saved]);
    let notices = window.autosave.edits.take_notices();
    assert!(notices.len() == 1 && notices[0].contains("a.png has been moved or deleted"), "{notices:?}");
    assert_eq!(saved_recipe(&photo, &user_dirs), Some(recipe(&["unsharp"])));
}

#[test]
fn an_edit_made_after_its_folder_was_renamed_is_found_there_but_not_by_a_copy_edited_since() {
    let (root, photo, user_dirs) = setting();
    let mut window = Window::open(&photo, &user_dirs);
    window.edit("canny").saved();
    let (renamed, copy) = (root.path().join("renamed/a.png"), root.path().join("a.png"));
    std::fs::hard_link(&photo, &copy).unwrap();
    std::fs::rename(photo.parent().unwrap(), renamed.parent().unwrap()).unwrap();
    assert_eq!(window.edit("noise").saved(), SaveState::Elsewhere);
    // As an export to the old folder does.
    std::fs::create_dir(photo.parent().unwrap()).unwrap();
    window.edit("blur");
    drop(window);

    std::fs::write(sidecar::path(&copy), recipe(&["median"]).to_json(root.path())).unwrap();
    assert_eq!(reopened(&copy, &user_dirs), recipe(&["median"]));
    assert_eq!(Window::open(&copy, &user_dirs).edit("equalize").saved(), SaveState::Saved);

    let mut window = Window::open(&renamed, &user_dirs);
    assert_eq!(window.document.recipe(), &recipe(&["blur"]));
    assert_eq!(window.edit("unsharp").saved(), SaveState::Saved);
    assert_eq!(
        [reopened(&renamed, &UserDirs::default()), reopened(&renamed, &user_dirs)],
        [recipe(&["unsharp"]), recipe(&["unsharp"])]
    );
}

/// Two photos of one length that differ only in their last pixel, as two memory cards might hold.
fn twins() -> [Vec<u8>; 2] {
    [0, 255].map(|level| {
        let mut photo = image::RgbImage::new(300, 200);
        photo[(299, 0)] = image::Rgb([level; 3]);
        let mut file = std::io::Cursor::new(Vec::new());
        photo.write_to(&mut file, image::ImageFormat::Bmp).unwrap();
        file.into_inner()
    })
}

/// Edits the photo while its sidecar cannot be written. Permissions would not stop a test that runs as root.
fn edit_on_a_locked_card(photo: &Path, user_dirs: &UserDirs, step: &str) {
    let mut window = Window::open(photo, user_dirs);
    std::fs::create_dir(sidecar::path(photo)).unwrap();
    assert_eq!(window.edit(step).saved(), SaveState::Elsewhere);
    std::fs::remove_dir(sidecar::path(photo)).unwrap();
}

#[test]
fn an_edit_in_the_data_folder_follows_its_photos_content_and_not_its_path() {
    let (root, photo, user_dirs) = setting();
    let [first, second] = twins();
    std::fs::write(&photo, &first).unwrap();
    edit_on_a_locked_card(&photo, &user_dirs, "blur");
    std::fs::write(&photo, second).unwrap();
    assert_eq!(reopened(&photo, &user_dirs), recipe(&[]));

    let copy = root.path().join("renamed.bmp");
    std::fs::write(&copy, &first).unwrap();
    assert_eq!(reopened(&copy, &user_dirs), recipe(&["blur"]));
    assert_eq!(Window::open(&copy, &user_dirs).edit("canny").saved(), SaveState::Saved);
    std::fs::write(&photo, &first).unwrap();
    assert_eq!([reopened(&photo, &user_dirs), reopened(&copy, &user_dirs)], [recipe(&["blur"]), recipe(&["canny"])]);
}

#[test]
fn a_cards_newest_edit_returns_after_it_was_pulled_or_mounted_elsewhere() {
    let (root, photo, user_dirs) = setting();
    let (card, elsewhere) = (photo.parent().unwrap(), root.path().join("elsewhere"));
    let mut window = Window::open(&photo, &user_dirs);
    std::fs::create_dir(sidecar::path(&photo)).unwrap();
    window.edit("blur").saved();
    std::fs::remove_dir(sidecar::path(&photo)).unwrap();
    std::fs::rename(card, &elsewhere).unwrap();
    assert_eq!(window.edit("canny").saved(), SaveState::Elsewhere);
    std::fs::rename(&elsewhere, card).unwrap();
    assert_eq!(reopened(&photo, &user_dirs), recipe(&["canny"]));

    std::fs::rename(card, &elsewhere).unwrap();
    edit_on_a_locked_card(&elsewhere.join("a.png"), &user_dirs, "noise");
    std::fs::rename(&elsewhere, card).unwrap();
    assert_eq!(reopened(&photo, &user_dirs), recipe(&["noise"]));
}

#[test]
fn a_star_after_a_change_of_cards_goes_to_the_photo_that_is_there() {
    let (_root, photo, user_dirs) = setting();
    let [first, second] = twins();
    std::fs::write(&photo, &first).unwrap();
    let mut window = Window::open(&photo, &user_dirs);
    // A newer sidecar is never replaced, so edits go to the data folder.
    std::fs::write(sidecar::path(&photo), r#"{"version": 99}"#).unwrap();
    window.edit("blur").saved();
    std::fs::remove_file(sidecar::path(&photo)).unwrap();
    std::fs::write(&photo, [&second[..], &[0]].concat()).unwrap();
    window.autosave.edits.load_briefly(&photo).unwrap();
    std::fs::create_dir(sidecar::path(&photo)).unwrap();
    window.autosave.edits.change(&photo, |sidecar| sidecar.main.tags.stars = Some(3));
    assert_eq!(window.saved(), SaveState::Elsewhere);
    let found = || sidecar::find(&photo, &user_dirs, &Default::default()).unwrap();
    assert_eq!((Marks::of(&found().main.tags).stars, found().main.recipe.unwrap_or_default()), (3, recipe(&[])));
    std::fs::write(&photo, &first).unwrap();
    assert_eq!((Marks::of(&found().main.tags).stars, found().main.recipe.unwrap_or_default()), (0, recipe(&["blur"])));
}

#[test]
fn identical_photos_on_two_locked_cards_keep_their_own_edits() {
    let (root, photo, user_dirs) = setting();
    let copy = root.path().join("a.png");
    std::fs::copy(&photo, &copy).unwrap();
    edit_on_a_locked_card(&photo, &user_dirs, "blur");
    edit_on_a_locked_card(&copy, &user_dirs, "canny");
    assert_eq!([reopened(&photo, &user_dirs), reopened(&copy, &user_dirs)], [recipe(&["blur"]), recipe(&["canny"])]);
}

#[test]
fn an_edit_that_the_first_release_filed_by_path_or_time_opens_and_then_follows_the_content() {
    for by_path in [true, false] {
        let (root, photo, user_dirs) = setting();
        let [first, second] = twins();
        std::fs::write(&photo, &first).unwrap();
        let (length, written) = crate::io::stamp(&photo).unwrap();
        let identity = if by_path {
            let real = photo.canonicalize().unwrap();
            xxhash_rust::xxh3::xxh3_128(&[real.as_os_str().as_encoded_bytes(), &length.to_le_bytes()].concat())
        } else {
            u128::from(length) << 64
                | u128::from(written.unwrap().duration_since(std::time::UNIX_EPOCH).unwrap().as_secs())
        };
        let old = user_dirs.edits().unwrap().join(format!("a.png-{identity:032x}.darkslide.json"));
        let stored = r#"{"version": 1, "steps": [{"filter": "blur"}]}"#;
        std::fs::create_dir_all(user_dirs.edits().unwrap()).unwrap();
        std::fs::write(&old, stored).unwrap();
        assert_eq!(reopened(&photo, &user_dirs), recipe(&["blur"]));

        std::fs::rename(&photo, root.path().join("moved.bmp")).unwrap();
        std::fs::write(&photo, second).unwrap();
        assert_eq!(reopened(&photo, &user_dirs), recipe(&[]));
        assert_eq!(sidecar::note_on_passed_over(&photo, &user_dirs).is_some(), by_path);
        assert_eq!(reopened(&root.path().join("moved.bmp"), &user_dirs), recipe(&["blur"]));
        assert_eq!(std::fs::read_to_string(old).unwrap(), stored);
    }
}

#[cfg(unix)]
#[test]
fn a_link_has_its_photos_edit_and_a_sidecar_that_is_a_broken_link_is_reported() {
    let (root, photo, user_dirs) = setting();
    Window::open(&photo, &user_dirs).edit("blur");
    let link = root.path().join("link.png");
    std::os::unix::fs::symlink(&photo, &link).unwrap();
    assert_eq!(reopened(&link, &user_dirs), recipe(&["blur"]));
    std::os::unix::fs::symlink("missing", root.path().join("link.png.darkslide.json")).unwrap();
    assert!(Window::open(&link, &user_dirs).refusal.unwrap().contains("link to a file that is missing"));
}
