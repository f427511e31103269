//! The picker, the export's dialog, quitting, and who gets the keys meanwhile.

use egui::{Event, Key};
use egui_kittest::kittest::{NodeT, Queryable};

use super::{BARE, CTRL, CTRL_SHIFT, Window};
use crate::ui::action::{Action, Command, PathPurpose, PhotoCommand};
use crate::ui::dialogs::Dialog;

impl Window {
    fn open_picker(&mut self) {
        self.press(CTRL, Key::O);
        self.wait(|window| window.app().chooser.picker.as_ref().is_some_and(|picker| picker.is_listed()));
    }

    fn retype(&mut self, text: &str) {
        self.press(CTRL, Key::A);
        self.harness.event(Event::Text(text.to_owned()));
        self.harness.run_steps(2);
    }

    fn says(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }
}

#[test]
fn the_picker_stays_on_a_wrong_name_narrows_as_one_types_and_follows_the_arrows() {
    let mut window = Window::on_shoot(&["a.png", "beach-1.png", "beach-2.png", "c.png"], &[]);
    window.open_picker();
    window.enter("nothing.png");
    window.wait_for("nothing.png does not exist");
    window.retype("beach");
    window.press(BARE, Key::ArrowDown);
    window.press(BARE, Key::Enter);
    window.wait_on("beach-2.png");
}

#[test]
fn escape_closes_the_dialog_and_not_the_tool_behind_it_which_enter_puts_away() {
    let mut window = Window::on_shoot(&["a.png"], &[]);
    let is_cropping = |window: &Window| window.app().command_state().is_on(Command::Photo(PhotoCommand::Crop));
    window.press(BARE, Key::R);
    window.open_picker();
    window.press(BARE, Key::Escape);
    assert!(window.app().chooser.picker.is_none() && is_cropping(&window));
    window.click("Straighten value");
    window.enter("2");
    assert!(is_cropping(&window) && window.recipe() == crate::testing::recipe(&["straighten:angle=2"]));
    window.press(BARE, Key::Enter);
    assert!(!is_cropping(&window));
}

#[test]
fn a_batch_with_names_that_would_be_refused_cannot_start_and_spares_a_cameras_late_jpeg() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &[]);
    let late = window.folder.path().join("a.jpg");
    std::fs::write(&late, "from the camera").unwrap();
    let original = std::fs::read(&late).unwrap();
    window.press(CTRL_SHIFT, Key::E);
    let can_start = |window: &Window| !window.harness.get_by_label("Export 2 photos").accesskit_node().is_disabled();
    window.retype("same");
    assert!(window.says("the same name") && !can_start(&window));
    window.retype("{name}");
    window.harness.state_mut().apply(Action::UsePath(PathPurpose::ExportFolder, window.folder.path().to_owned()));
    window.click("PNG");
    assert!(window.says("own name") && !can_start(&window));
    ["JPEG", "Replace it", "Export 2 photos"].into_iter().for_each(|label| window.click(label));
    window.wait_for("Exported 1 of 2");
    assert!(std::fs::read(&late).unwrap() == original);
}

#[test]
fn a_question_about_quitting_ends_with_its_reason() {
    let mut window = Window::on_shoot(&["a.png"], &[]);
    let sidecar = crate::document::sidecar::path(&window.photo);
    std::fs::create_dir(&sidecar).unwrap();
    std::fs::create_dir_all(window.folder.path().join(".user")).unwrap();
    std::fs::write(window.user_dirs().data.unwrap(), "not a folder").unwrap();
    window.press(CTRL, Key::CloseBracket);
    window.wait_for("only in memory");
    window.press(CTRL, Key::Q);
    window.wait(|window| matches!(window.app().dialog, Some(Dialog::Quit)));
    std::fs::remove_dir(&sidecar).unwrap();
    window.wait(|window| window.is_closing());
    assert!(sidecar.is_file());
}

#[test]
fn a_file_that_did_not_open_is_forgotten_once_another_has() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &[]);
    window.harness.state_mut().apply(Action::Open(vec![window.folder.path().join("gone.png")]));
    window.wait_for("Cannot open");
    assert!(!window.says("os error"));
    window.press(BARE, Key::ArrowRight);
    window.wait_on("b.png");
    assert!(!window.says("Cannot open"));
}

#[test]
fn every_view_and_dialog_survives_a_window_shrunk_to_nothing() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &["exposure:ev=1"]);
    let views = [Key::T, Key::R, Key::G, Key::G, Key::A, Key::F1, Key::I, Key::N, Key::L].map(|key| (BARE, key));
    for (modifiers, key) in views.into_iter().chain([Key::O, Key::E, Key::K].map(|key| (CTRL, key))) {
        window.press(modifiers, key);
        for size in [[1.0, 1.0], [700.0, 40.0], [40.0, 700.0], [1280.0, 900.0]] {
            window.harness.set_size(size.into());
            window.harness.run_steps(3);
        }
        window.press(BARE, Key::Escape);
    }
    window.settle();
    assert_eq!(window.stored("a.png"), crate::testing::recipe(&["exposure:ev=1"]));
}
