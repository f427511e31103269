//! The basic controls and the canvas tools.

use super::*;
use crate::filters::Value;

impl Window {
    /// Where a pixel of the picture is in the window. The test photo is small enough to show at 100%.
    pub(super) fn on_picture(&self, x: f32, y: f32) -> Pos2 {
        let [width, height] = self.app().viewer.full().unwrap().sides().map(|side| side as f32);
        self.harness.get_by_role_and_label(Role::Image, "Photo").rect().center()
            + vec2(x - width / 2.0, y - height / 2.0)
    }

    pub(super) fn tap(&mut self, position: Pos2) {
        self.hover(position);
        self.button(position, true);
        self.button(position, false);
        self.harness.run_steps(2);
    }

    pub(super) fn filters(&self) -> Vec<&'static str> {
        self.recipe().steps.iter().map(|step| step.built_in().unwrap().name).collect()
    }

    pub(super) fn number(&self, step: usize, key: &str) -> f64 {
        self.recipe().steps[step].values().unwrap().number(key)
    }

    pub(super) fn mask_value(&self, step: usize, key: &str) -> Value {
        let mask = self.recipe().steps[step].mask.clone().unwrap();
        mask.parts[0].values.iter().find(|(param, _)| param.name == key).unwrap().1.clone()
    }

    pub(super) fn shown(&self, x: usize, y: usize) -> [u8; 4] {
        let image = &self.app().viewer.after.layer.as_ref().unwrap().image;
        image.pixels()[y * image.width() + x].to_array()
    }
}

#[test]
fn a_new_photo_has_sliders_that_add_their_steps_in_order_and_undo_whole() {
    let mut window = Window::editing(&[]);
    for label in ["Vibrance", "Shadows", "Exposure", "Temperature", "Contrast"] {
        let rail = window.slider(label);
        window.drag(rail.center(), rail.center() + vec2(60.0, 0.0));
    }
    assert_eq!(window.filters(), ["white-balance", "exposure", "tone", "saturation"]);
    (0..2).for_each(|_| window.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(window.filters(), ["exposure", "tone", "saturation"]);
    assert!(window.number(1, "shadows") > 40.0 && window.number(1, "contrast") == 0.0);
    window.click("Reset Light");
    assert_eq!(window.filters(), ["saturation"]);
}

#[test]
fn auto_sets_the_sliders_as_one_entry_in_the_history() {
    let mut window = Window::editing(&["levels:output-white=0.4"]);
    window.click("Auto");
    window.wait(|window| window.filters().len() == 3);
    assert!(window.filters() == ["exposure", "tone", "levels"] && window.number(0, "ev") > 0.5);
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.filters(), ["levels"]);
}

#[test]
fn the_picker_makes_the_clicked_spot_grey() {
    let mut window =
        Window::editing(&["saturation:saturation=-85", "white-balance:temperature=9000", "orient:turn=180"]);
    window.press(Modifiers::NONE, Key::W);
    window.tap(window.on_picture(250.0, 180.0));
    window.wait(|window| window.number(1, "temperature") != 9000.0);
    window.settle();
    let [r, g, b, _] = window.shown(250, 180);
    assert!(r.abs_diff(g) <= 2 && g.abs_diff(b) <= 2, "{r} {g} {b}");
}

#[test]
fn a_drawn_line_straightens_and_a_turn_keeps_the_crop() {
    let mut window = Window::editing(&["crop:left=100,top=60,width=120,height=80"]);
    window.press(Modifiers::SHIFT, Key::R);
    window.drag(window.on_picture(10.0, 30.0), window.on_picture(110.0, 40.0));
    assert!(window.filters() == ["straighten", "crop"] && (window.number(0, "angle") + 5.71).abs() < 0.02);
    let middle = |window: &Window| {
        let map = window.recipe().map_at(usize::MAX, crate::plan::Size::new(300, 200));
        (map.size.sides(), map.place(map.size.sides().map(|side| side / 2.0)).map(|share| (share * 60.0).round()))
    };
    assert_eq!(middle(&window), ([120.0, 80.0], [32.0, 30.0]));
    window.click("Turn right");
    assert_eq!(middle(&window), ([80.0, 120.0], [32.0, 30.0]));
}

#[test]
fn a_gradient_is_drawn_and_moved_on_a_turned_picture_and_its_overlay_yields_to_a_slider() {
    let mut window = Window::editing(&["orient:turn=90"]);
    let plain = window.shown(100, 10);
    window.press(Modifiers::NONE, Key::M);
    window.settle();
    assert!(window.shown(100, 10)[2] < plain[2].saturating_sub(10) || window.shown(100, 10)[0] > plain[0] + 10);
    window.drag(window.on_picture(20.0, 30.0), window.on_picture(20.0, 150.0));
    window.drag(window.on_picture(20.0, 150.0), window.on_picture(20.0, 240.0));
    let near =
        |key, wanted: f64| matches!(window.mask_value(1, key), Value::Number(value) if (value - wanted).abs() < 0.005);
    assert!(near("x0", 0.1) && near("y0", 0.9) && near("x1", 0.8), "{:?}", window.recipe());
    let rail = window.slider("Exposure");
    window.drag(rail.center(), rail.left_center());
    window.settle();
    assert!(window.app().develop.tools.shown_mask().is_none() && window.shown(100, 10)[1] < plain[1] / 2);
}

#[test]
fn each_stroke_is_stored_and_undone_on_its_own() {
    let mut window = Window::editing(&[]);
    window.press(Modifiers::NONE, Key::K);
    window.drag(window.on_picture(30.0, 50.0), window.on_picture(270.0, 50.0));
    window.press(Modifiers::NONE, Key::CloseBracket);
    window.tap(window.on_picture(150.0, 150.0));
    let Value::Rows(strokes) = window.mask_value(0, "strokes") else { unreachable!() };
    assert_eq!([strokes.len(), strokes[0].len(), strokes[1].len()], [2, 22, 6]);
    assert!(
        (strokes[0][20] - 0.9).abs() < 0.005 && (strokes[1][5] - 0.75).abs() < 0.005 && strokes[1][0] > strokes[0][0]
    );
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.mask_value(0, "strokes"), Value::Rows(strokes[..1].iter().cloned().collect()));
}

#[test]
fn a_spot_finds_a_source_and_can_be_moved_and_removed() {
    let mut window = Window::editing(&[]);
    let spots = |window: &Window| window.recipe().steps[0].values().unwrap().rows("spots").clone();
    window.press(Modifiers::NONE, Key::H);
    window.tap(window.on_picture(3.0, 3.0));
    let spot = spots(&window)[0].clone();
    assert!(spot[3] > 0.0 && spot[4] > 0.0 && (spot[3] - spot[0]).hypot(spot[4] - spot[1]) > 2.0 * spot[2], "{spot:?}");
    window.drag(window.on_picture(2.0, 2.0), window.on_picture(152.0, 2.0));
    assert!((spots(&window)[0][0] - 0.51).abs() < 0.01, "{:?}", spots(&window));
    window.press(Modifiers::NONE, Key::Delete);
    assert!(spots(&window).is_empty());
}

#[test]
fn a_curve_takes_a_point_from_the_pointer_and_from_the_keys() {
    let mut window = Window::editing(&["curves"]);
    window.click("Steps");
    let graph = window.harness.get_by_label("RGB curve").rect().shrink(6.0);
    window.drag(graph.center(), graph.lerp_inside(vec2(0.5, 0.25)));
    window.press(Modifiers::NONE, Key::ArrowUp);
    assert_eq!(window.recipe(), recipe(&["curves:master=0 0;0.5 0.76;1 1"]));
    window.press(Modifiers::NONE, Key::Delete);
    assert_eq!(window.recipe(), recipe(&["curves"]));
}

#[test]
fn looking_at_a_crop_or_a_test_strip_edits_nothing_until_a_value_is_taken() {
    let mut window = Window::empty();
    window.harness = harness(vec![window.photo.clone()]);
    window.settle();
    [Key::R, Key::Escape].into_iter().for_each(|key| window.press(Modifiers::NONE, key));
    window.harness.get_by_role_and_label(Role::Slider, "Exposure").click_secondary();
    window.harness.run_steps(3);
    window.click("Test strip");
    window.wait_for("Take 1 EV");
    assert_eq!(window.app().autosave.edits.state(&window.photo), crate::document::SaveState::Untouched);
    window.click("Take 1 EV");
    window.press(Modifiers::NONE, Key::R);
    window.settle();
    let corner = window.harness.get_by_label("Crop top left corner").rect().center();
    window.drag(corner, corner + vec2(60.0, 20.0));
    assert_eq!(window.recipe(), recipe(&["crop:left=60,top=20,width=240,height=180", "exposure:ev=1,roll-off=100"]));
}

#[test]
fn a_tiny_spot_grows_by_as_much_as_its_handle_is_dragged_wherever_that_is_held() {
    let mut window = Window::editing(&[]);
    window.press(Modifiers::NONE, Key::H);
    window.tap(window.on_picture(150.0, 100.0));
    let radius = |window: &Window| 300.0 * window.recipe().steps[0].values().unwrap().rows("spots")[0][2];
    let (before, held) = (radius(&window), window.harness.get_by_label("Size handle").rect().center() + vec2(4.0, 4.0));
    window.drag(held, held + vec2(10.0, 10.0));
    assert!((radius(&window) - before - 200f64.sqrt()).abs() < 0.5, "from {before} to {}", radius(&window));
}

#[test]
fn opacity_shows_only_on_a_step_that_uses_it_and_stays_when_it_is_reset() {
    let mut window = Window::editing(&["blur", "value-invert:opacity=0.5"]);
    let rail = window.slider("Opacity");
    window.drag(rail.center(), rail.right_center());
    assert_eq!((window.recipe(), window.slider("Opacity")), (recipe(&["blur", "value-invert"]), rail));
}
