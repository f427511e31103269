//! The crop tool, and the keys and switches that all tools and sections share.

use egui::{Key, Modifiers, Role, vec2};
use egui_kittest::kittest::{NodeT, Queryable};

use super::{BARE, CTRL, Window};
use crate::filters::geometry::straighten;
use crate::testing::recipe;

impl Window {
    fn result_size(&self) -> [f64; 2] {
        self.recipe().map_at(usize::MAX, self.app().document.as_ref().unwrap().picture.size()).size.sides()
    }
}

#[test]
fn a_frame_is_drawn_given_a_typed_ratio_flipped_turned_and_cancelled() {
    let mut window = Window::editing(&["exposure:ev=1"]);
    let whole = window.result_size();
    window.press(BARE, Key::R);
    window.settle();
    let picture = window.app().develop.canvas.picture.unwrap();
    window.drag(picture.lerp_inside(vec2(0.25, 0.25)), picture.lerp_inside(vec2(0.75, 0.75)));
    assert!(
        (0..2).all(|axis| (window.result_size()[axis] - whole[axis] / 2.0).abs() <= 2.0),
        "{:?}",
        window.result_size()
    );
    window.click("Ratio");
    window.enter("1:2");
    window.press(BARE, Key::X);
    let [width, height] = window.result_size();
    assert!((width - 2.0 * height).abs() <= 2.0 && !window.marks("photo.png").rejected, "{width} x {height}");

    let right = picture.center() + vec2(0.45 * picture.width(), 0.0);
    window.drag(right, right + vec2(0.0, 0.045 * picture.width()));
    let angle = window.recipe().basic_step(&straighten::FILTER).unwrap().values().unwrap().number("angle");
    assert!((angle - 0.1f64.atan().to_degrees()).abs() < 0.3, "{angle}");
    let cropped = window.recipe();
    window.press(BARE, Key::Escape);
    assert_eq!(window.recipe(), recipe(&["exposure:ev=1"]));
    window.press(CTRL, Key::Z);
    assert_eq!(window.recipe(), cropped);
}

#[test]
fn escape_leaves_no_step_of_a_new_mask_and_enter_keeps_it() {
    let mut window = Window::editing(&["blur"]);
    window.press(Modifiers::SHIFT, Key::M);
    window.press(BARE, Key::Escape);
    assert_eq!(window.recipe(), recipe(&["blur"]));
    window.press(BARE, Key::M);
    window.press(BARE, Key::Enter);
    assert!(window.recipe().adjustments().len() == 1 && window.app().develop.tools.in_hand().is_none());
}

#[test]
fn the_palette_finds_a_slider_by_another_word_and_a_section_switches_off_as_one() {
    let mut window = Window::editing(&["exposure:ev=1", "tone:contrast=20", "sharpen"]);
    window.command("brightness slider");
    assert!(window.harness.get_by_role_and_label(Role::Slider, "Exposure").accesskit_node().is_focused());
    window.click("Light on");
    assert_eq!(window.recipe().steps.iter().map(|step| step.enabled).collect::<Vec<_>>(), [false, false, true]);
}

#[test]
fn a_presets_amount_weakens_its_own_steps_and_a_resize_shows_the_real_size() {
    let mut window = Window::editing(&["resize"]);
    let [width, _] = window.result_size();
    assert_eq!(
        window.harness.get_by_role_and_label(Role::Slider, "Width").accesskit_node().numeric_value(),
        Some(width)
    );
    window.press(BARE, Key::L);
    window.wait_for("Sepia");
    window.click("Sepia");
    let full = window.recipe();
    let rail = window
        .harness
        .get_all_by_role(Role::Slider)
        .map(|slider| slider.rect())
        .max_by(|a, b| a.left().total_cmp(&b.left()))
        .unwrap();
    window.drag(rail.center(), rail.center());
    for (step, full) in window.recipe().steps.iter().zip(full.steps) {
        let expected = if step.is_from_built_in_preset() { 0.3..0.7 } else { 1.0..1.1 };
        assert!(expected.contains(&(step.opacity / full.opacity)), "{}: {}", step.title(), step.opacity);
    }
    window.click("Silver");
    assert!(window.recipe().steps[..].iter().all(|step| step.opacity == 1.0));
}

#[test]
fn every_control_has_a_name() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &["exposure:ev=1", "resize"]);
    let roles = [
        Role::Button,
        Role::CheckBox,
        Role::ComboBox,
        Role::Slider,
        Role::SpinButton,
        Role::TextInput,
        Role::MultilineTextInput,
    ];
    for (modifiers, key) in
        [Key::R, Key::L, Key::N, Key::I, Key::G].map(|key| (BARE, key)).into_iter().chain([(CTRL, Key::E)])
    {
        window.press(modifiers, key);
        for node in window.harness.query_all_by(|node| roles.contains(&node.role())) {
            let name = node.accesskit_node().label().unwrap_or_default();
            assert!(
                !name.trim().is_empty(),
                "after {key:?}, a {:?} at {:?}",
                node.accesskit_node().role(),
                node.rect()
            );
        }
    }
}
