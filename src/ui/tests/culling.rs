//! Choosing among the photos and organising them: labels, words, copies, comparing, and renaming.

use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;

use super::{BARE, CTRL, Window};
use crate::document::Label;
use crate::testing::scene::{Scene, write_light};
use crate::testing::{recipe, write_photo};

#[test]
fn marks_advance_and_a_folder_reopens_at_its_photo_with_its_filter() {
    let mut window = Window::on_shoot(&["a.png", "b.png", "c.png", "d.png"], &[]);
    window.press(Modifiers::SHIFT, Key::A);
    window.press_at_once([Key::Num8, Key::Num6, Key::Num8].map(|key| (BARE, key)));
    window.wait_on("d.png");
    assert_eq!(["a.png", "b.png"].map(|name| window.marks(name).label), [Some(Label::Green), Some(Label::Red)]);
    window.press(BARE, Key::G);
    window.click("Show green");
    window.wait_on("c.png");

    window.restart(false);
    window.wait_for("Continue with");
    window.press(BARE, Key::Enter);
    window.wait(|window| window.shown_photos() == "a.png c.png");
    window.wait_on("c.png");
    assert!(window.app().library.in_grid);
}

#[test]
fn a_mark_that_only_the_open_photo_has_goes_to_the_rest_of_the_selection() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &[]);
    for (modifiers, key) in [(BARE, Key::Num8), (CTRL, Key::A), (BARE, Key::Num8)] {
        window.press(modifiers, key);
    }
    assert_eq!(["a.png", "b.png"].map(|name| window.marks(name).label), [Some(Label::Green); 2]);
}

#[test]
fn a_photo_that_arrives_brings_its_xmp_and_a_keyword_for_several_keeps_their_own() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &[]);
    let tags = crate::io::Tags { stars: Some(4), keywords: Some(vec!["harbour".into()]), ..Default::default() };
    crate::io::xmp_file::write_tags(&window.file("c.png"), &tags).unwrap();
    write_photo(window.folder.path(), "c.png");
    window.wait_for("Photo c.png, 4 stars");
    for (modifiers, key) in [(CTRL, Key::A), (BARE, Key::I)] {
        window.press(modifiers, key);
    }
    window.harness.get_by_role_and_label(Role::MultilineTextInput, "Keywords").click();
    window.enter("Oslo; winter");
    assert_eq!(window.sidecar("c.png").main.tags.keywords.unwrap(), ["harbour", "Oslo", "winter"]);
    window.press(CTRL, Key::F);
    window.enter("oslo HARB");
    assert_eq!(window.shown_photos(), "c.png");
}

#[test]
fn a_virtual_copy_has_its_own_edit_and_marks_and_follows_a_rename_and_its_undo() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &["blur"]);
    window.press(CTRL, Key::J);
    window.wait_on("a.png (copy 1)");
    window.command("reset the whole");
    window.press(BARE, Key::Num2);
    window.press(BARE, Key::F2);
    window.enter("z");
    window.wait_on("z.png (copy 1)");
    let sidecar = window.sidecar("z.png");
    let told: Vec<_> =
        sidecar.variants().map(|variant| (variant.tags.stars, variant.recipe.clone().unwrap())).collect();
    assert_eq!(told, [(None, recipe(&["blur"])), (Some(2), recipe(&[]))]);
    assert!(!window.file("a.png").exists() && !window.file("a.png.darkslide.json").exists());

    window.press(CTRL, Key::Z);
    window.wait_on("a.png (copy 1)");
    assert_eq!(window.sidecar("a.png"), sidecar);
    assert!(!window.file("z.png").exists() && !window.file("z.png.darkslide.json").exists());
}

#[test]
fn a_third_of_a_stop_and_a_turn_reach_the_selection_from_the_grid_each_from_its_own_value() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &["exposure:ev=1"]);
    window.press_at_once([(BARE, Key::G), (CTRL, Key::A), (BARE, Key::Period), (CTRL, Key::CloseBracket)]);
    assert_eq!(window.stored("a.png"), recipe(&["orient:turn=90", "exposure:ev=1.33,roll-off=100"]));
    window.press(CTRL, Key::Z);
    assert_eq!(window.stored("b.png"), recipe(&["exposure:ev=0.33,roll-off=100"]));
}

#[test]
fn among_compared_photos_a_mark_goes_to_one_and_the_arrow_brings_in_the_next() {
    let mut window = Window::on_shoot(&["a.png", "b.png", "c.png"], &[]);
    window.press(Modifiers::SHIFT, Key::ArrowRight);
    window.press(Modifiers::SHIFT, Key::C);
    window.press(BARE, Key::X);
    window.wait_for("Compared b.png, rejected");
    window.press(BARE, Key::ArrowRight);
    window.wait_for("Compared c.png");
    window.wait_for("Compared a.png");
    assert!(!window.marks("a.png").rejected);
    window.press(BARE, Key::Escape);
    assert!(window.app().compared_photos.is_none());
}

#[test]
fn a_selection_merges_into_a_new_photo_beside_it_which_opens() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &[]);
    let scene = Scene::new(1);
    for (name, exposure) in [("a.png", 0.2), ("b.png", 1.0)] {
        write_light(window.folder.path(), name, [200, 150], |at| exposure * scene.light(at, 0.0));
    }
    window.press_at_once([(CTRL, Key::A)]);
    window.harness.run_steps(2);
    window.press(CTRL, Key::H);
    window.wait_for("200 × 150. The new photo");
    window.press(BARE, Key::Enter);
    window.wait_on("a-hdr.tif");
    window.wait_for("Merge: ");
    assert_eq!(window.app().library.shoot.count(), 3);
}
