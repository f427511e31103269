//! A folder in the window: culling, pasting, the test strip, batches and settings.

use egui::{Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable};

use super::{BARE, CTRL, CTRL_SHIFT, Window, harness, harness_in};
use crate::document::{Marks, file_name};
use crate::io::list_folder;
use crate::pipeline::Priority;
use crate::pipeline::RowKind;
use crate::testing::{recipe, write_photo};
use crate::ui::action::{Action, Command, NamedRecipe, PhotoCommand};

#[test]
fn culling_marks_the_photo_that_the_keys_are_on_however_quick_they_are() {
    let mut window = Window::on_shoot(&["1.png", "2.png", "10.png", "11.png"], &[]);
    window.press_at_once(
        [Key::Num3, Key::ArrowRight, Key::X, Key::ArrowRight, Key::Num5, Key::ArrowRight].map(|key| (BARE, key)),
    );
    window.wait_on("11.png");
    let marks = ["1.png", "2.png", "10.png"].map(|name| window.marks(name));
    assert_eq!(marks.map(|marks| (marks.stars, marks.rejected)), [(3, false), (0, true), (5, false)]);
    assert!(!window.folder.path().join("11.png.darkslide.json").exists());

    window.restart(true);
    window.wait_for("Photo 10.png, 5 stars");
    window.press(Modifiers::ALT, Key::Num4);
    window.wait_on("10.png");
    window.wait_for("1 of 1");
    window.press(BARE, Key::X);
    window.wait_for("No photo passes");
    window.press(CTRL, Key::Z);
    assert_eq!(window.marks("10.png"), Marks { stars: 5, ..Marks::default() });
}

#[test]
fn keys_that_outrun_the_decoder_wait_for_their_photo() {
    let mut window = Window::on_shoot(&["a.png", "b.png", "c.png"], &["blur"]);
    std::fs::write(window.folder.path().join("b.png.darkslide.json"), recipe(&["canny"]).to_json("".as_ref())).unwrap();
    window.press(CTRL, Key::C);
    window.press_at_once([(BARE, Key::ArrowRight), (CTRL, Key::C), (BARE, Key::ArrowRight), (CTRL_SHIFT, Key::V)]);
    window.wait_on("c.png");
    assert_eq!((window.stored("c.png"), window.recipe()), (recipe(&["canny"]), recipe(&["canny"])));
}

#[test]
fn a_bad_file_in_a_folder_is_named_and_passed_and_undo_outlasts_the_trip() {
    let mut window = Window::on_shoot(&["a.png", "b.png", "c.png"], &["exposure:ev=1"]);
    std::fs::write(window.folder.path().join("b.png"), "no longer a photo").unwrap();
    window.command("reset whole");
    window.press(BARE, Key::ArrowRight);
    window.wait_for("b.png: it is not an image");
    window.press(BARE, Key::ArrowRight);
    window.wait_on("c.png");
    window.press(BARE, Key::Home);
    window.wait_on("a.png");
    window.press(CTRL, Key::Z);
    assert_eq!(window.stored("a.png"), recipe(&["exposure:ev=1"]));
}

#[test]
fn an_edit_is_pasted_to_a_selection_and_one_undo_takes_it_all_back() {
    let steps = ["crop:left=150,width=150,height=100", "exposure:ev=1"];
    let mut window = Window::on_shoot(&["a.png", "b.jpg", "c.png"], &steps);
    image::RgbImage::new(60, 40).save(window.folder.path().join("c.png")).unwrap();
    window.press(CTRL, Key::C);
    assert_eq!(window.app().copy_paste.copied.as_ref().unwrap().steps(), recipe(&steps[1..]).steps, "the look alone");
    window.press(CTRL_SHIFT, Key::C);
    window.click("All steps");
    window.click("Copy");
    window.press(BARE, Key::ArrowRight);
    window.wait_on("b.jpg");
    window.press(CTRL, Key::A);
    window.press(CTRL_SHIFT, Key::V);
    assert_eq!(window.stored("c.png"), recipe(&["crop:left=30,width=30,height=20", "exposure:ev=1"]));
    assert_eq!(window.recipe(), recipe(&steps));
    window.press(CTRL, Key::Z);
    assert_eq!([window.stored("b.jpg"), window.stored("c.png"), window.recipe()], [(); 3].map(|()| recipe(&[])));
    window.press(CTRL_SHIFT, Key::Z);
    assert_eq!((window.stored("c.png").steps.len(), window.recipe()), (2, recipe(&steps)));

    window.press(CTRL, Key::D);
    window.press(CTRL_SHIFT, Key::C);
    window.click("Copy");
    window.command("reset whole");
    window.press(CTRL_SHIFT, Key::V);
    assert_eq!(window.recipe(), recipe(&["exposure:ev=1"]), "a crop is not chosen unless it is asked for");
}

#[test]
fn moving_on_straight_after_auto_does_not_lose_it() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &["levels:output-white=0.4"]);
    for command in [Command::Photo(PhotoCommand::Auto), Command::Next] {
        window.harness.state_mut().apply(Action::Do(command));
    }
    assert_eq!(window.app().intent.waiting, [Command::Next]);
    window.wait_on("b.png");
    assert_eq!((window.stored("a.png").steps.len(), window.recipe()), (3, recipe(&[])));
}

#[test]
fn thumbnails_show_the_edit_leave_the_canvas_its_cache_and_are_kept_on_disk() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &[]);
    let cache = window.user_dirs().thumbnails().unwrap();
    let files = || list_folder(&cache).unwrap_or_default();
    window.wait(|_| files().len() == 2);
    let plain = files();
    window.command("add step value invert");
    window.wait_for("Photo a.png, edited");
    window.wait(|_| files().len() == 3);
    window.settle();
    assert_eq!(window.last_frame().of(RowKind::Upload).count(), 0);

    let new = files().into_iter().find(|file| !plain.contains(file)).unwrap().0;
    let mean = |file: &std::path::Path| {
        let samples = crate::io::open(file).unwrap().raster.samples;
        samples.bytes().iter().map(|&level| f64::from(level)).sum::<f64>() / samples.bytes().len() as f64
    };
    let canvas = window.app().viewer.queue.jobs(Priority::Interactive);
    let request = crate::testing::request(
        &window.app().document.as_ref().unwrap().edit().wait(),
        320,
        320,
        crate::pipeline::Zoom::Fit,
    );
    let (_, rgba) = canvas.preview(request, 0, Default::default()).unwrap();
    let exact = rgba.chunks(4).flat_map(|pixel| &pixel[..3]).map(|&level| f64::from(level)).sum::<f64>() / 180_000.0;
    assert!((mean(&new) - exact).abs() < 1.0 && (mean(&plain[0].0) - exact).abs() > 5.0);
}

#[test]
fn a_preset_shows_under_the_pointer_and_changes_nothing_until_it_is_clicked() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &["exposure:ev=1"]);
    window.press(CTRL_SHIFT, Key::N);
    window.enter("Brighter");
    window.wait_for("Saved the preset");
    window.restart(true);
    window.settle();
    window.press(BARE, Key::ArrowRight);
    window.wait_on("b.png");
    window.press(BARE, Key::L);
    window.wait_for("Brighter");
    window.hover(window.harness.get_by_label("Brighter").rect().center());
    window.settle();
    assert_eq!((&window.app().trial.recipe, window.recipe()), (&Some(recipe(&["exposure:ev=1"])), recipe(&[])));
    window.click("Brighter");
    assert_eq!(window.stored("b.png"), recipe(&["exposure:ev=1"]));
    window.press(CTRL, Key::Z);
    assert_eq!(window.app().trial.recipe, None, "the undo should show, though the pointer has not moved");
    window.press(CTRL_SHIFT, Key::Z);
    window.press(BARE, Key::N);
    window.click("As opened");
    assert_eq!(window.recipe(), recipe(&[]));
    assert!(window.harness.query_by_label("Preset Brighter").is_some());
}

#[test]
fn snapshots_return_with_the_photo_and_one_is_taken_from_beside_the_others() {
    let mut window = Window::on_shoot(&["a.png"], &["exposure:ev=1"]);
    window.press(BARE, Key::N);
    window.click("Snapshot name");
    window.enter("Bright");
    window.command("reset whole");
    window.restart(true);
    window.settle();
    window.click("Split with Bright");
    assert_eq!(
        window.app().develop.canvas.split_with,
        Some(NamedRecipe { name: "Bright".to_owned(), recipe: recipe(&["exposure:ev=1"]) })
    );
    window.click("Side by side");
    assert!(window.harness.query_by_label("Take Now").is_some());
    window.click("Take Bright");
    assert!(window.app().comparison.is_none() && window.recipe() == recipe(&["exposure:ev=1"]));
}

#[test]
fn a_test_strip_computes_the_earlier_steps_once_and_a_click_or_the_keys_take_a_value() {
    let mut window = Window::on_shoot(&["a.png"], &["blur", "unsharp", "exposure"]);
    window.press(BARE, Key::T);
    let frames = |window: &Window| -> Option<Vec<crate::pipeline::Frame>> {
        let cells = window.app().comparison.as_ref().unwrap().cells.iter();
        cells.map(|cell| Some(cell.preview.clone()?.unwrap().frame).filter(|frame| frame.timings.level == 0)).collect()
    };
    window.wait(|window| frames(window).is_some());
    let frames = frames(&window).unwrap();
    let runs_of =
        |step| frames.iter().filter(|frame| frame.timings.of(RowKind::Kernel).any(|row| row.step() == step)).count();
    assert!((5..=9).contains(&frames.len()) && runs_of(3) >= frames.len() - 1 && runs_of(1) <= 1 && runs_of(2) <= 1);

    window.click("Take 1 EV");
    assert_eq!(window.recipe(), recipe(&["blur", "unsharp", "exposure:ev=1"]));
    [Key::T, Key::ArrowLeft, Key::Enter].into_iter().for_each(|key| window.press(BARE, key));
    assert!(window.app().comparison.is_none() && window.recipe() == recipe(&["blur", "unsharp", "exposure:ev=0.5"]));
}

#[test]
fn a_batch_reports_a_clash_first_gives_each_photo_its_edit_and_is_remembered() {
    let mut window = Window::on_shoot(&["a.jpg", "a.png", "bad.png", "c.png"], &["crop:width=100"]);
    std::fs::write(window.folder.path().join("bad.png"), "").unwrap();
    let output = window.folder.path().join("export");
    window.press(CTRL_SHIFT, Key::E);
    window.enter("{name}");
    window.wait_for("would both be written");
    assert!(!output.exists());

    window.press(CTRL_SHIFT, Key::E);
    window.click("PNG");
    window.harness.get_by_role_and_label(egui::Role::TextInput, "Name").click();
    window.harness.run_steps(2);
    window.enter("{number}-{name}");
    window.wait_for("Exported 3 of 4");
    window.wait_for("bad.png: the file is empty");
    let widths = list_folder(&output)
        .unwrap()
        .into_iter()
        .map(|(file, _)| (file_name(&file), image::open(file).unwrap().width()));
    assert_eq!(
        widths.collect::<Vec<_>>(),
        [("001-a.png".into(), 100), ("002-a.png".into(), 300), ("004-c.png".into(), 300)]
    );

    for name in ["a.jpg", "a.png", "c.png"] {
        assert_eq!(window.sidecar(name).main.exports.len(), 1, "{name}");
    }
    window.press(BARE, Key::G);
    window.restart(false);
    window.click(&format!("{} {}", file_name(window.folder.path()), window.folder.path().parent().unwrap().display()));
    window.wait(|window| window.app().library.in_grid);
    window.press(CTRL_SHIFT, Key::E);
    window.wait_for("Export 4 photos");
    // The buttons move when the dialog's preview arrives, so a click could miss.
    window.press(BARE, Key::Enter);
    window.wait_for("Left 3 that had not changed");
}

#[test]
fn a_batch_leaves_out_the_rejected_and_never_replaces_a_photo_of_the_shoot() {
    let mut window = Window::on_shoot(&["a.jpg", "a.png", "b.png"], &[]);
    let original = std::fs::read(&window.photo).unwrap();
    window.press(BARE, Key::X);
    window.press(CTRL_SHIFT, Key::E);
    let folder = window.folder.path().to_owned();
    window.harness.state_mut().apply(Action::UsePath(crate::ui::action::PathPurpose::ExportFolder, folder.clone()));
    window.click("Replace it");
    window.click("Export 2 photos");
    window.wait_for("a.jpg was left alone");
    assert!(std::fs::read(&window.photo).unwrap() == original && folder.join("b.jpg").exists());
}

#[test]
fn damaged_settings_are_reported_and_left_alone() {
    let mut window = Window::on_shoot(&["a.png"], &[]);
    let file = window.user_dirs().settings().unwrap();
    window.harness = harness(Vec::new());
    std::fs::write(&file, "{ damaged").unwrap();
    window.restart(true);
    window.wait_for("settings.json");
    window.settle();
    window.restart(false);
    assert_eq!(std::fs::read_to_string(file).unwrap(), "{ damaged");
}

#[test]
fn every_control_of_the_folder_and_its_panels_has_a_name() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &["exposure"]);
    window.press(CTRL, Key::N);
    let views = [(BARE, Key::G), (BARE, Key::L), (BARE, Key::N), (BARE, Key::I), (BARE, Key::F1), (CTRL, Key::K)];
    for (modifiers, key) in views.into_iter().chain([(CTRL_SHIFT, Key::E), (CTRL_SHIFT, Key::N)]) {
        window.press(modifiers, key);
        for node in window.harness.root().children_recursive().map(|node| node.accesskit_node()) {
            let is_control = node.data().supports_action(egui::accesskit::Action::Focus);
            let has_name = node.label().or(node.value()).is_some_and(|name| !name.is_empty());
            assert!(!is_control || has_name, "{key:?}: {:?} at {:?}", node.role(), node.raw_bounds());
        }
        window.press(BARE, Key::Escape);
    }
}

#[test]
fn the_arrow_keys_go_to_the_next_photo_after_a_drag_and_to_the_slider_after_a_click() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &[]);
    let rail = window.slider("Exposure");
    window.drag(rail.center(), rail.right_center());
    window.press(BARE, Key::ArrowRight);
    window.wait_on("b.png");
    assert_eq!(window.stored("a.png"), recipe(&["exposure:ev=4,roll-off=100"]));

    window.hover(rail.center());
    [true, false].into_iter().for_each(|pressed| window.button(rail.center(), pressed));
    window.press(BARE, Key::ArrowLeft);
    assert_eq!(window.stored("b.png"), recipe(&["exposure:ev=-0.08,roll-off=100"]));
}

#[test]
fn redo_reverses_the_last_undo_whichever_photo_it_was_on() {
    let mut window = Window::empty();
    let photos = ["a.png", "b.png"].map(|name| write_photo(window.folder.path(), name));
    window.harness = harness_in(vec![photos[1].clone()], window.user_dirs());
    let run = |window: &mut Window, command| {
        window.harness.state_mut().apply(Action::Do(command));
        window.wait(|window| !window.app().library.bulk_edits.is_busy() && !window.app().is_between_photos());
        window.settle();
    };
    window.settle();
    let turn = Command::Photo(PhotoCommand::TurnRight);
    for command in [turn, Command::Undo, Command::Previous, Command::Stars(3), Command::Next, Command::Undo] {
        run(&mut window, command);
    }
    let stars = |window: &Window| window.app().autosave.edits.find(&photos[0]).unwrap().main.tags.stars.unwrap_or(0);
    assert_eq!(stars(&window), 0);
    run(&mut window, Command::Redo);
    assert_eq!((stars(&window), window.recipe()), (3, recipe(&[])));
    run(&mut window, Command::Redo);
    assert_eq!(window.recipe(), recipe(&["orient:turn=90"]));
}
