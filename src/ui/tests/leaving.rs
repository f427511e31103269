//! What the hand is in the middle of when the window quits or moves to another photo.

use egui::{Event, Key, Pos2, vec2};

use super::{BARE, CTRL, Window};
use crate::document::sidecar;
use crate::recipe::Recipe;
use crate::testing::{recipe, write_photo};
use crate::ui::action::Action;

impl Window {
    fn type_exposure_without_enter(&mut self, text: &str) {
        self.click("Exposure value");
        self.press(CTRL, Key::A);
        self.harness.event(Event::Text(text.to_owned()));
        self.harness.run_steps(2);
    }

    /// Drags the exposure to the end of its rail, and does not let go. Returns where the pointer is.
    fn hold_exposure_at_its_end(&mut self) -> Pos2 {
        let rail = self.slider("Exposure");
        self.hover(rail.center());
        self.button(rail.center(), true);
        self.hover(rail.center() + vec2(30.0, 0.0));
        self.hover(rail.right_center());
        rail.right_center()
    }

    /// Runs up to the frame that closes the window and no further, ends it, and reads the photo's sidecar.
    fn stored_after_closing(&mut self) -> Recipe {
        let started = std::time::Instant::now();
        while !self.is_closing() {
            assert!(started.elapsed() < super::PATIENCE, "the window never closed");
            self.harness.step();
        }
        self.restart(false);
        self.stored("a.png")
    }
}

#[test]
fn a_value_that_is_still_being_typed_is_saved_on_quitting() {
    let mut window = Window::on_shoot(&["a.png"], &[]);
    window.type_exposure_without_enter("1,5");
    window.press_at_once([(CTRL, Key::Q)]);
    assert_eq!(window.stored_after_closing(), recipe(&["exposure:ev=1.5,roll-off=100"]));
}

#[test]
fn a_value_that_is_still_being_typed_stays_with_its_photo_when_another_opens() {
    let mut window = Window::on_shoot(&["a.png"], &[]);
    let other = write_photo(window.folder.path(), "b.png");
    window.type_exposure_without_enter("2");
    window.harness.state_mut().apply(Action::Open(vec![other]));
    window.wait_on("b.png");
    window.press(BARE, Key::Enter);
    assert_eq!(
        [window.stored("a.png"), window.stored("b.png")],
        [recipe(&["exposure:ev=2,roll-off=100"]), recipe(&[])]
    );
}

#[test]
fn a_request_to_terminate_closes_the_window_with_the_end_of_a_drag_saved() {
    let mut window = Window::on_shoot(&["a.png"], &[]);
    window.hold_exposure_at_its_end();
    window.app().intent.quit.termination.request(&window.harness.ctx);
    assert_eq!(window.stored_after_closing(), recipe(&["exposure:ev=4,roll-off=100"]));
}

#[test]
fn a_drag_ends_with_its_photo() {
    let mut window = Window::on_shoot(&["a.png", "b.png"], &[]);
    let end = window.hold_exposure_at_its_end();
    window.press(BARE, Key::PageDown);
    window.wait_on("b.png");
    window.hover(end - vec2(40.0, 0.0));
    window.button(end - vec2(50.0, 0.0), false);
    assert_eq!(window.stored("a.png"), recipe(&["exposure:ev=4,roll-off=100"]));
    assert!(window.recipe().steps.is_empty() && !sidecar::path(&window.folder.path().join("b.png")).exists());

    let rail = window.slider("Exposure");
    window.drag(rail.center(), rail.left_center());
    assert_eq!(window.stored("b.png"), recipe(&["exposure:ev=-4,roll-off=100"]), "the next drag should count");
    window.press(BARE, Key::PageUp);
    window.wait_on("a.png");
    window.press(CTRL, Key::Z);
    assert_eq!(window.recipe(), recipe(&[]), "the ended drag should be one entry in the history");
}
