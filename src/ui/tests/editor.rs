//! One photo from opening to export: the stack, the canvas and the profiler.

use std::path::Path;
use std::time::Duration;

use egui::{Event, Key, Modifiers, Role, vec2};
use egui_kittest::kittest::Queryable;

use super::{Window, harness};
use crate::document::sidecar;
use crate::pipeline::Priority;
use crate::pipeline::RowKind;
use crate::testing::{recipe, to_encoded, to_linear, write_photo};
use crate::ui::action::{Action, PathPurpose};
use crate::ui::develop::Pointed;

#[test]
fn open_add_drag_undo_and_export() {
    let mut window = Window::empty();
    window.click("Open a photo…");
    window.wait(|window| window.app().chooser.picker.as_ref().is_some_and(|picker| picker.is_listed()));
    window.enter(&window.photo.display().to_string());
    window.settle();

    window.click("Add step");
    window.enter("expo");
    window.settle();
    assert_eq!(window.recipe(), recipe(&["exposure:roll-off=100"]));

    let rail = window.slider("Exposure");
    window.drag(rail.center() + vec2(40.0, 0.0), rail.left_center() - vec2(5.0, 0.0));
    window.settle();
    assert_eq!(window.recipe(), recipe(&["exposure:ev=-4,roll-off=100"]));
    assert!(
        window.last_frame().of(RowKind::Kernel).any(|row| row.step() == 1),
        "the profiler should show the drag's kernels"
    );

    window.press(Modifiers::COMMAND, Key::Z);
    window.settle();
    assert_eq!(window.recipe(), recipe(&["exposure:roll-off=100"]), "one drag is one entry");
    assert_eq!(window.last_frame().of(RowKind::Kernel).count(), 0);
    window.wait_for("cached");
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);

    // Without dither, each level is the nearest to the formula's.
    let export = &mut window.harness.state_mut().settings.preferences.export;
    export.remember(&crate::document::export::Options { dither: false, ..export.options() });
    window.press(Modifiers::COMMAND, Key::E);
    window.enter("result.png");
    window.wait_for("Exported");
    let [before, after] = [&window.photo, &window.folder.path().join("export/result.png")]
        .map(|path| image::open(path).unwrap().into_rgb8());
    let darkened = |level: u8| to_encoded(to_linear(f64::from(level) / 255.0) / 16.0) * 255.0;
    assert!(
        before.len() == after.len()
            && before.iter().zip(after.iter()).all(|(&a, &b)| (darkened(a) - f64::from(b)).abs() < 0.51)
    );

    window.harness = harness(Vec::new());
    window.harness.state_mut().apply(Action::Open(vec![window.photo.clone()]));
    window.settle();
    assert_eq!(window.recipe(), recipe(&["exposure:ev=-4,roll-off=100"]), "the edit should return on reopening");
}

#[derive(Debug)]
struct Dropped(std::path::PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn a_dropped_folder_opens_its_first_photo_and_the_keys_step_through_the_rest() {
    let mut window = Window::empty();
    write_photo(window.folder.path(), "Second.JPG");
    window.harness.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(window.folder.path().to_owned())));
    window.settle();
    window.press(Modifiers::NONE, Key::PageDown);
    window.wait(|window| window.app().document.as_ref().unwrap().name() == "Second.JPG");
    assert!(window.harness.query_by_label("2 of 2").is_some());
}

#[test]
fn a_cancelled_export_writes_nothing() {
    let window = Window::editing(&["blur"]);
    let (edit, output) = (window.app().document.as_ref().unwrap().edit().wait(), window.folder.path().join("out.png"));
    let options = crate::document::export::Options::new(crate::io::Format::Png);
    let job = crate::document::export::ExportJob::new(edit, output.clone(), options, Default::default());
    let cancel = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
    let flag = cancel.clone();
    let jobs = window.app().viewer.queue.jobs(Priority::Interactive);
    let progress = move |_| flag.store(true, std::sync::atomic::Ordering::Relaxed);
    let render = |export| jobs.export(export, cancel.clone(), progress);
    assert!(matches!(job.run(&cancel, render), Err(crate::document::export::Error::Cancelled)) && !output.exists());
}

#[test]
fn steps_are_reordered_switched_off_duplicated_reset_and_deleted() {
    let mut window = Window::editing(&["exposure:ev=1", "value-invert"]);
    let [first, second] = ["Move Exposure", "Move Value invert"].map(|label| window.harness.get_by_label(label).rect());
    window.drag(second.center(), first.center_top());
    assert_eq!(window.recipe(), recipe(&["value-invert", "exposure:ev=1"]));
    window.click("Value invert on");
    assert!(!window.recipe().steps[0].enabled);
    window.click("Delete Value invert");
    window.click("Unfold the blending of Exposure");
    window.click("Green channel");
    assert_eq!(window.recipe(), recipe(&["exposure:ev=1,channels=rba"]));
    window.click("Reset Exposure");
    window.click("Duplicate Exposure");
    assert_eq!(window.recipe(), recipe(&["exposure", "exposure"]));
    (0..6).for_each(|_| window.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(window.recipe(), recipe(&["exposure:ev=1", "value-invert"]));
}

#[test]
fn a_crop_is_drawn_on_the_uncropped_photo_and_one_drag_is_one_entry() {
    let mut window = Window::editing(&[]);
    window.click("Add step");
    window.enter("crop");
    window.settle();
    let corner = window.harness.get_by_label("Crop top left corner").rect().center();
    window.drag(corner, corner + vec2(60.0, 20.0));
    assert_eq!(window.recipe(), recipe(&["crop:left=60,top=20,width=240,height=180"]));
    window.click("1:1");
    window.settle();
    assert_eq!(window.recipe(), recipe(&["crop:left=90,top=20,width=180,height=180"]));
    assert_eq!(window.app().viewer.full().unwrap().to_string(), "300 × 200");
    window.press(Modifiers::NONE, Key::Enter);
    window.settle();
    assert_eq!(window.app().viewer.full().unwrap().to_string(), "180 × 180");
    (0..2).for_each(|_| window.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(window.recipe(), recipe(&["crop"]));
}

#[test]
fn a_value_can_be_typed_past_the_slider_and_reset_but_not_made_illegal() {
    let mut window = Window::editing(&["exposure"]);
    for (typed, complaint) in [("7,5", None), ("NaN", Some("not \"NaN\"")), ("99", Some("from -20 to 20, not \"99\""))]
    {
        window.click("Exposure value");
        window.enter(typed);
        complaint.into_iter().for_each(|complaint| window.wait_for(complaint));
        assert_eq!(window.recipe(), recipe(&["exposure:ev=7.5,roll-off=100"]));
    }
    let knob = window.slider("Exposure").right_center() - vec2(5.0, 0.0);
    window.harness.run_steps(50);
    window.hover(knob);
    [true, false, true, false].into_iter().for_each(|pressed| window.button(knob, pressed));
    assert_eq!(window.recipe(), recipe(&["exposure:roll-off=100"]));
    window.press(Modifiers::NONE, Key::ArrowRight);
    assert_eq!(window.recipe(), recipe(&["exposure:ev=0.08,roll-off=100"]));
    (0..2).for_each(|_| window.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(window.recipe(), recipe(&["exposure:ev=7.5,roll-off=100"]));
}

#[test]
fn a_bad_file_is_named_and_the_open_photo_and_its_edits_stay() {
    let mut window = Window::editing(&["blur"]);
    let whole = std::fs::read(&window.photo).unwrap();
    let files = [
        ("missing.png", None),
        ("empty.png", Some(&[][..])),
        ("cut.png", Some(&whole[..999])),
        ("text.jpg", Some(b"hello")),
    ];
    for (name, content) in files {
        let path = window.folder.path().join(name);
        content.into_iter().for_each(|content| std::fs::write(&path, content).unwrap());
        window.harness.event(Event::Paste(format!("file://{}", path.display())));
        window.wait_for(name);
        assert_eq!(
            (window.app().document.as_ref().unwrap().name().as_str(), window.recipe()),
            ("photo.png", recipe(&["blur"]))
        );
    }
}

#[test]
fn exporting_asks_before_replacing_a_file_and_never_replaces_the_photo() {
    let mut window = Window::editing(&["value-invert"]);
    let (original, other) = (std::fs::read(&window.photo).unwrap(), write_photo(window.folder.path(), "other.png"));
    window.harness.state_mut().settings.preferences.export.folder = Some("".into());
    window.press(Modifiers::COMMAND, Key::E);
    window.enter("photo.png");
    window.wait_for("an input is never replaced");
    window.press(Modifiers::COMMAND, Key::E);
    let foreign = window.folder.path().join("camera.png");
    image::RgbImage::new(2, 2).save(&foreign).unwrap();
    window.enter("camera.png");
    window.wait_for("camera.png was left alone");
    assert_eq!(image::open(foreign).unwrap().width(), 2);
    window.press(Modifiers::COMMAND, Key::E);
    window.enter("other.png");
    window.wait_for("exists already");
    assert!(std::fs::read(&other).unwrap() == original);
    window.click("Replace it");
    window.wait_for("Exported");
    assert!(std::fs::read(&other).unwrap() != original && std::fs::read(&window.photo).unwrap() == original);
}

#[test]
fn zooming_keeps_the_pixel_under_the_pointer_and_shows_its_value() {
    let mut window = Window::editing(&[]);
    window.press(Modifiers::COMMAND, Key::Num1);
    (0..6).for_each(|_| window.press(Modifiers::COMMAND, Key::Plus));
    let pointer = window.harness.get_by_role_and_label(Role::Image, "Photo").rect().center() + vec2(83.0, -61.0);
    window.hover(pointer);
    window.wait(|window| window.app().develop.canvas.pointed.is_some_and(|pointed| pointed.value.is_some()));
    let Pointed { pixel: [x, y], value, .. } = window.app().develop.canvas.pointed.unwrap();
    let stored = image::open(&window.photo).unwrap().into_rgba8().get_pixel(x as u32, y as u32).0;
    assert_eq!(value.unwrap().map(|value| (value * 255.0).round() as u8), stored);

    window.harness.event(Event::Zoom(2.0));
    window.settle();
    assert_eq!(window.app().develop.canvas.pointed.unwrap().pixel, [x, y]);
    window.drag(pointer, pointer + vec2(160.0, 0.0));
    window.hover(pointer);
    assert_eq!(window.app().develop.canvas.pointed.unwrap().pixel, [x - 10, y], "at 1600%, 160 points are 10 pixels");
}

#[test]
fn the_photo_before_the_edit_shows_while_its_key_is_held_and_in_a_split() {
    let mut window = Window::editing(&["value-invert", "pad:left=20"]);
    window.harness.key_down(Key::B);
    window.wait(|window| window.app().viewer.before.layer.is_some());
    assert_eq!(window.app().viewer.before.layer.as_ref().map(|layer| layer.frame.full), window.app().viewer.full());
    window.harness.key_up(Key::B);
    window.wait(|window| !window.app().develop.canvas.shows_before());
    window.press(Modifiers::NONE, Key::Y);
    let divider = window.harness.get_by_label("Divider").rect().center();
    window.drag(divider, divider - vec2(100.0, 0.0));
    assert!(window.app().develop.canvas.split.unwrap() < 0.4);
}

#[test]
fn switching_device_keeps_the_photo_and_the_history_and_the_trace_has_the_kernels() {
    let mut window = Window::editing(&["exposure:ev=1"]);
    window.click("Reset Light");
    window.settle();
    let uploads = |window: &Window| {
        window.app().profiler.log.frames.iter().flat_map(|frame| frame.timings.of(RowKind::Upload)).count()
    };
    assert_eq!(uploads(&window), 1);
    let index = window.app().viewer.device().unwrap().index;
    window.harness.state_mut().apply(Action::UseDevice(index));
    window.wait(|window| uploads(window) == 2);
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.recipe(), recipe(&["exposure:ev=1"]));

    let file = window.folder.path().join("trace.json");
    window.harness.state_mut().apply(Action::UsePath(PathPurpose::Trace, file.clone()));
    window.wait_for("perfetto");
    let trace: serde_json::Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    let is_kernel = |event: &serde_json::Value| {
        event["ph"] == "X" && event["name"] == "exposure" && event["dur"].as_f64() > Some(0.0)
    };
    assert!(trace["traceEvents"].as_array().unwrap().iter().any(is_kernel));
}

#[test]
fn the_sample_opens_and_the_idle_window_asks_for_no_repaint() {
    let mut window = Window::empty();
    window.click("Try the sample");
    window.settle();
    window.harness.remove_cursor();
    window.harness.run_steps(100);
    window.settle();
    let frames = window.app().profiler.log.frames.len();
    window.harness.run_steps(10);
    assert!(window.harness.output().viewport_output.values().all(|viewport| viewport.repaint_delay == Duration::MAX));
    assert_eq!(window.app().profiler.log.frames.len(), frames);
}

#[test]
fn a_missing_second_image_veils_the_picture_and_an_unsaved_edit_is_not_left_silently() {
    let mut window = Window::editing(&["shuffle"]);
    std::fs::remove_file(sidecar::path(&window.photo)).unwrap();
    std::fs::create_dir(sidecar::path(&window.photo)).unwrap();
    window.click("file…");
    window.wait(|window| window.app().chooser.picker.as_ref().is_some_and(|picker| picker.is_listed()));
    let second = write_photo(window.folder.path(), "gone.png");
    window.enter(&second.display().to_string());
    window.wait(|window| window.recipe().files().any(|file| file == second));
    window.settle();
    std::fs::remove_file(second).unwrap();
    window.harness.state_mut().viewer.refresh();
    window.wait(|window| window.app().viewer.failure.as_ref().is_some_and(|failure| failure.contains("gone.png")));
    window.wait_for("Edits are only in memory");
    window.press(Modifiers::COMMAND, Key::Q);
    window.wait_for("could not be saved");
    assert!(!window.is_closing());
}
