//! A RAW photo's one white balance control.

use super::*;
use crate::io::fixtures;

/// On a DNG that was shot as D65, and shows a grey under illuminant A.
fn editing_raw(steps: &[&str]) -> Window {
    const LIGHT_A: [f64; 3] = [1.8452, 0.8261, 0.2333];
    let mut window = Window::empty();
    window.photo = window.folder.path().join("photo.dng");
    let samples = LIGHT_A.map(|light| (light * 10000.0) as u16).repeat(60 * 40);
    std::fs::write(&window.photo, fixtures::dng(60, 40, 0, &[], &samples)).unwrap();
    std::fs::write(sidecar::path(&window.photo), recipe(steps).to_json(Path::new(""))).unwrap();
    window.harness = harness(vec![window.photo.clone()]);
    window.settle();
    window
}

/// The number in the field. There must be only one of this name.
fn shown(window: &Window, label: &str) -> f64 {
    window.harness.get_by_label(&format!("{label} value")).value().unwrap().parse().unwrap()
}

fn choose(window: &mut Window, light: &str) {
    window.harness.get_by_role_and_label(Role::ComboBox, "Lit by").click();
    window.harness.run_steps(3);
    window.click(light);
}

#[test]
fn it_shows_the_light_as_shot_and_takes_a_preset_a_pick_and_the_way_back() {
    let mut window = editing_raw(&["raw", "look"]);
    assert!((shown(&window, "Temperature") - 6504.0).abs() < 20.0 && (shown(&window, "Tint") - 9.6).abs() < 0.5);
    choose(&mut window, "Shade");
    assert_eq!(window.recipe(), recipe(&["raw:temperature=7500,tint=10", "look"]));

    window.press(BARE, Key::W);
    let centre = window.harness.get_by_role_and_label(Role::Image, "Photo").rect().center();
    window.hover(centre);
    window.button(centre, true);
    window.button(centre, false);
    window.wait(|window| shown(window, "Temperature") != 7500.0);
    assert!((shown(&window, "Temperature") - 2856.0).abs() < 10.0 && shown(&window, "Tint").abs() < 1.0);

    choose(&mut window, "As shot");
    assert_eq!(window.recipe(), recipe(&["raw", "look"]));
}

#[test]
fn older_shifts_show_in_it_and_a_change_takes_their_place_as_one_entry() {
    let stored = ["raw:warmth=-20", "white-balance:temperature=5000", "look"];
    let mut window = editing_raw(&stored);
    let kelvin = shown(&window, "Temperature");
    assert!(kelvin < 5000.0, "{kelvin}");
    window.click("Tint value");
    window.enter("12");
    assert_eq!(window.recipe(), recipe(&[&format!("raw:temperature={kelvin},tint=12"), "look"]));
    window.press(CTRL, Key::Z);
    assert_eq!(window.recipe(), recipe(&stored));
}
