//! Export presets, and delivering again.

use egui::Key;

use super::{BARE, CTRL, CTRL_SHIFT, Window};
use crate::io;

#[test]
fn two_presets_export_at_once_and_a_second_delivery_replaces_only_what_has_changed() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &[]);
    window.press(CTRL_SHIFT, Key::E);
    for label in ["Web", "Export for Print", "Text"] {
        window.click(label);
    }
    window.wait_for(", about ");
    window.enter("© Darkslide");
    window.wait_for("Show the folder");
    window.wait_for("Photo b.png, exported");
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
