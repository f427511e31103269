//! Export presets, and delivering again.

use egui::{Key, Role};
use egui_kittest::kittest::Queryable;

use super::{BARE, CTRL, CTRL_SHIFT, Window};
use crate::io;

#[test]
fn two_presets_export_at_once_and_a_second_delivery_replaces_only_what_has_changed() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &[]);
    window.press(CTRL_SHIFT, Key::E);
    for label in ["Export for Web", "Export for Print", "Text"] {
        window.click(label);
    }
    window.wait_for(", about ");
    window.enter("© Darkslide");
    window.wait_for("Show the folder");
    window.wait_for("Photo b.png, exported");
    assert!(!window.file("export/a.jpg").exists());
    let files = ["web/a.jpg", "web/b.jpg", "print/a.jpg", "print/b.jpg"].map(|name| window.file("export").join(name));
    let stamps = || files.clone().map(|file| io::stamp(&file).unwrap());
    let before = stamps();

    window.press(BARE, Key::Num4);
    window.wait_for("Photo a.png, 4 stars, changed since export");
    window.press(CTRL_SHIFT, Key::E);
    window.press(BARE, Key::Enter);
    window.wait_for("Left 1 that had not changed");
    let is_same: Vec<bool> = stamps().iter().zip(before).map(|(now, then)| *now == then).collect();
    assert_eq!(is_same, [false, true, false, true]);
    assert_eq!(io::open(&files[2]).unwrap().metadata.tags().stars, Some(4));
}

#[test]
fn a_single_export_stays_out_of_the_originals_and_an_update_spares_a_file_that_is_not_the_photos() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &[]);
    window.press(CTRL, Key::E);
    window.press(BARE, Key::Enter);
    window.wait_for("Show the folder");
    assert!(window.file("export/a-edit.jpg").exists());
    std::fs::write(window.file("export/b.jpg"), "another program's").unwrap();
    window.press(CTRL_SHIFT, Key::E);
    window.press(BARE, Key::Enter);
    window.wait_for("Skipped 1 already there");
    assert_eq!(std::fs::read_to_string(window.file("export/b.jpg")).unwrap(), "another program's");
}

#[test]
fn a_photo_keeps_its_number_in_a_set_whichever_photos_are_delivered_again() {
    let mut window = Window::on_shoot(&["a.png", "b.png", "c.png"], &[]);
    window.press(BARE, Key::X);
    window.press(CTRL_SHIFT, Key::E);
    window.harness.get_by_role_and_label(Role::TextInput, "Name").focus();
    window.harness.run_steps(2);
    window.enter("wed-{number}");
    window.wait_for("Exported 2 of 2");

    for key in [Key::X, Key::End, Key::Num5] {
        window.press(BARE, key);
    }
    window.press(CTRL_SHIFT, Key::E);
    window.press(BARE, Key::Enter);
    window.wait_for("Exported 2 of 3");
    let stars = |name: &str| io::open(&window.file("export").join(name)).unwrap().metadata.tags().stars.unwrap_or(0);
    assert_eq!(["wed-001.jpg", "wed-002.jpg", "wed-003.jpg"].map(stars), [0, 5, 0]);
    assert_eq!(window.sidecar("a.png").main.exports[0].file, "export/wed-003.jpg");
}
