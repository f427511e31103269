//! Local adjustments, removals, and what is placed on the photo.

use super::*;
use crate::ui::dialogs::Dialog;

impl Window {
    fn adjustments(&self) -> Vec<(String, usize, bool)> {
        self.recipe().adjustments().iter().map(|it| (it.name.to_owned(), it.steps.len(), it.mask.invert)).collect()
    }

    fn push_slider(&mut self, label: &str, by: f32) {
        self.harness.get_by_role_and_label(Role::Slider, label).scroll_to_me();
        self.harness.run_steps(30);
        let rail = self.slider(label);
        self.drag(rail.center(), rail.center() + vec2(by, 0.0));
    }

    fn in_menu_of(&mut self, name: &str, item: &str) {
        self.click(&format!("More for {name}"));
        self.click(item);
    }

    fn wait_for_answers(&mut self) {
        self.wait(|window| !window.app().library.answering.is_busy());
        self.settle();
    }
}

#[test]
fn an_adjustment_has_all_the_sliders_and_stays_together_before_the_look() {
    let mut window = Window::editing(&["tone:contrast=10", "look"]);
    window.press(Modifiers::SHIFT, Key::M);
    for label in ["Exposure", "Temperature", "Shadows"] {
        window.push_slider(label, 50.0);
    }
    assert_eq!(window.filters(), ["tone", "white-balance", "exposure", "tone", "look"]);
    window.push_slider("Amount", 10.0);
    assert!(window.recipe().steps[1..4].iter().all(|step| (0.4..0.7).contains(&step.opacity)));
    window.click("Radial gradient on");
    assert!(window.recipe().steps[1..4].iter().all(|step| !step.enabled));

    window.click("Basic");
    window.push_slider("Exposure", 30.0);
    window.push_slider("Clarity", 30.0);
    assert_eq!(window.adjustments(), [("Radial gradient".to_owned(), 3, false)]);
}

#[test]
fn escape_closes_an_open_menu_and_leaves_the_tool_in_hand() {
    let mut window = Window::editing(&[]);
    window.press(Modifiers::SHIFT, Key::M);
    for menu in ["Tools", "More for Radial gradient"] {
        window.click(menu);
        window.press(BARE, Key::Escape);
        assert!(!egui::Popup::is_any_open(&window.harness.ctx));
        assert_eq!(window.adjustments().len(), 1);
    }
}

#[test]
fn two_adjustments_share_a_shape_and_each_has_its_own_name_and_inversion() {
    let mut window = Window::editing(&[]);
    window.press(Modifiers::SHIFT, Key::M);
    window.in_menu_of("Radial gradient", "Rename");
    window.enter("Face");
    window.in_menu_of("Face", "New adjustment on all the rest");
    assert_eq!(window.adjustments(), [("Face".to_owned(), 1, false), ("All but Face".to_owned(), 1, true)]);

    window.drag(window.on_picture(60.0, 60.0), window.on_picture(90.0, 90.0));
    assert!(
        window.mask_value(0, "x") == window.mask_value(1, "x")
            && window.mask_value(0, "x") != crate::filters::Value::Number(0.5)
    );
    window.click("Invert the mask");
    window.in_menu_of("Face", "Duplicate");
    assert_eq!(
        window.adjustments().iter().map(|it| (&*it.0, it.2)).collect::<Vec<_>>(),
        [("Face", false), ("Face 2", false), ("All but Face", false)]
    );
    assert_eq!(window.recipe().sharing(0), [0, 2]);

    // Without its mask, it would change the whole photo.
    window.click("Remove Radial gradient");
    assert_eq!(window.recipe().steps.len(), 2);
    window.in_menu_of("All but Face", "Delete");
    window.wait_for("Pin of Face");
    window.click("Pin of Face");
    assert_eq!(window.app().develop.tools.chosen_adjustment, Some(window.recipe().steps[0].id));
}

#[test]
fn each_stroke_is_a_removal_that_is_stored_and_can_be_tried_again() {
    let mut window = Window::editing(&["exposure:ev=0.5"]);
    window.press(BARE, Key::Q);
    window.drag(window.on_picture(185.0, 66.0), window.on_picture(205.0, 66.0));
    window.tap(window.on_picture(50.0, 30.0));
    window.wait_for_answers();
    assert_eq!(window.filters(), ["remove", "remove", "exposure"]);
    let patches =
        |recipe: Recipe| [0, 1].map(|index| recipe.steps[index].values().unwrap().answer("patches").unwrap().clone());
    let first = patches(window.stored("photo.png"));

    window.press(BARE, Key::Slash);
    window.wait_for_answers();
    let second = patches(window.stored("photo.png"));
    assert!(second[0] == first[0] && second[1] != first[1]);
    window.press(CTRL, Key::Z);
    assert_eq!(patches(window.recipe()), first);
    window.click("Put back");
    assert_eq!(window.filters(), ["remove", "exposure"]);
}

#[test]
fn typing_replaces_a_new_text_as_one_entry_and_a_click_moves_it() {
    let mut window = Window::editing(&[]);
    window.press(CTRL, Key::T);
    for letter in ["H", "i"] {
        window.harness.event(Event::Text(letter.to_owned()));
        window.harness.run_steps(2);
    }
    window.tap(window.on_picture(60.0, 150.0));
    window.wait_for_answers();
    let stored = window.stored("photo.png");
    let values = stored.steps[0].values().unwrap();
    assert!(
        values.text("text") == "Hi" && values.answer("outlines").is_some() && (values.number("x") - 0.2).abs() < 0.01
    );
    assert!(window.app().document.as_ref().unwrap().history.entries().len() <= 4);
}

#[test]
fn enter_accepts_a_text_and_shift_enter_starts_a_line() {
    let mut window = Window::editing(&[]);
    window.press(CTRL, Key::T);
    window.harness.event(Event::Text("One".to_owned()));
    window.press(Modifiers::SHIFT, Key::Enter);
    window.harness.event(Event::Text("Two".to_owned()));
    window.harness.run_steps(2);
    window.press(BARE, Key::Enter);
    assert_eq!(window.recipe().steps[0].values().unwrap().text("text"), "One\nTwo");
    assert!(window.app().develop.tools.in_hand().is_none());
}

#[test]
fn blacking_out_takes_one_drag() {
    let mut window = Window::editing(&[]);
    window.command("black out");
    window.drag(window.on_picture(20.0, 20.0), window.on_picture(80.0, 50.0));
    window.settle();
    assert!(window.shown(50, 35) == [0, 0, 0, 255] && window.shown(150, 100) != [0, 0, 0, 255]);
}

#[test]
fn a_selection_asks_before_anything_is_fetched_and_the_rest_works_without_it() {
    let mut window = Window::editing(&[]);
    window.press(BARE, Key::U);
    window.wait_for("156 MB");
    window.click("Not now");
    window.push_slider("Exposure", 50.0);
    window.wait_for_answers();
    assert!(!matches!(window.app().dialog, Some(Dialog::Model(_))));
    window.wait_for("Get the model…");
}
