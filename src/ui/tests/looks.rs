//! A RAW's look, and Match, in the window.

use super::*;
use crate::ui::action::{Action, Command};

/// The value of a slider in the first step of that filter.
fn slider_of(recipe: &Recipe, filter: &str, key: &str) -> f64 {
    let index = recipe.basic(crate::filters::built_in(filter).unwrap()).unwrap();
    recipe.steps[index].values().unwrap().number(key)
}

/// A RAW of the usual photo, whose sensor got this share of the light that its preview shows.
#[cfg(feature = "raw")]
fn write_raw(folder: &Path, name: &str, share: f64) {
    use crate::io::dng_fixtures::Dng;
    let scratch = tempfile::tempdir().unwrap();
    let preview = write_photo(scratch.path(), "preview.jpg");
    let light = |&level: &u8| (65535.0 * share * crate::testing::to_linear(f64::from(level) / 255.0)) as u16;
    let samples = crate::io::open(&preview).unwrap().raster.samples.bytes().iter().map(light).collect();
    let dng = Dng::new(300, 200, &[], samples).with_preview(std::fs::read(preview).unwrap());
    std::fs::write(folder.join(name), dng.to_bytes()).unwrap();
}

#[cfg(feature = "raw")]
#[test]
fn each_raw_starts_with_its_own_look_and_can_be_given_the_neutral_or_anothers() {
    let mut window = Window::empty();
    std::fs::rename(&window.photo, window.folder.path().join("c.png")).unwrap();
    write_raw(window.folder.path(), "a.dng", 0.6);
    write_raw(window.folder.path(), "b.dng", 0.15);
    window.restart(true);
    window.wait_on("a.dng");
    window.settle();
    let start = window.recipe();
    assert!(!sidecar::path(&window.folder.path().join("a.dng")).exists(), "opening writes nothing");

    window.click("Neutral");
    assert_eq!(slider_of(&window.recipe(), "look", "baseline"), 0.0);
    window.command("reset whole");
    assert_eq!(window.recipe(), start);

    let baseline = |window: &mut Window| slider_of(&window.stored("b.dng"), "look", "baseline");
    window.press(CTRL, Key::A);
    window.harness.state_mut().apply(Action::Do(Command::ShareLook));
    let shared = baseline(&mut window);
    assert_eq!(shared, slider_of(&start, "look", "baseline"));
    assert_eq!(window.stored("c.png"), recipe(&[]));
    window.click("Camera");
    assert!((baseline(&mut window) - shared - 2.0).abs() < 0.6, "b.dng got two stops less light");
}

#[test]
fn a_selection_is_matched_to_the_current_photo_and_one_undo_takes_that_back() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &["exposure:ev=-1"]);
    window.press(CTRL, Key::A);
    window.harness.state_mut().apply(Action::Do(Command::MatchToCurrent));
    let matched = window.stored("b.png");
    assert!(matched.steps.len() == 1 && (slider_of(&matched, "exposure", "ev") + 1.0).abs() < 0.02, "{matched:?}");
    assert_eq!(window.recipe(), recipe(&["exposure:ev=-1"]));
    window.press(CTRL, Key::Z);
    assert_eq!(window.stored("b.png"), recipe(&[]));
}
