//! The one Exposure control, and dragging on the photo.

use super::*;
use crate::filters::Values;
use crate::filters::tone::curves::Spline;

impl Window {
    fn values_of(&self, filter: &str) -> Option<Values> {
        self.recipe().steps.iter().find(|step| step.built_in().unwrap().name == filter)?.values().cloned()
    }

    /// From the middle of the photo.
    fn drag_up(&mut self, points: f32, filter: &str) {
        let before = self.values_of(filter);
        let middle = self.harness.get_by_role_and_label(Role::Image, "Photo").rect().center();
        self.drag(middle, middle - vec2(0.0, points));
        self.wait(|window| window.values_of(filter) != before);
        self.settle();
    }

    /// The colour on the canvas where such a drag begins.
    fn middle_color(&self) -> [f64; 3] {
        let image = &self.app().viewer.after.layer.as_ref().unwrap().image;
        let color = image.pixels()[image.height() / 2 * image.width() + image.width() / 2];
        [color.r(), color.g(), color.b()].map(|level| f64::from(level) / 255.0)
    }
}

#[test]
fn the_exposure_slider_sets_the_roll_off_too() {
    let mut window = Window::editing(&[]);
    let rail = window.slider("Exposure");
    window.drag(rail.center(), rail.center() + vec2(60.0, 0.0));
    let values = window.values_of("exposure").unwrap();
    assert!(values.number("ev") > 1.0 && values.number("roll-off") == 100.0, "{values:?}");
    assert!(window.harness.query_by_label("Roll-off").is_none());
}

#[test]
fn a_drag_on_the_photo_moves_one_point_of_the_curve_at_that_spots_tone() {
    let mut window = Window::editing(&["levels:output-black=0.3,output-white=0.5"]);
    window.settle();
    let tone = window.middle_color()[1];
    window.command("Drag on the photo to move the curve");
    for (points, raised) in [(50.0, 0.1), (-25.0, 0.05)] {
        window.drag_up(points, "curves");
        let values = window.values_of("curves").unwrap();
        let curve = values.rows("master");
        assert!(curve.len() == 3 && (curve[1][0] - tone).abs() < 0.05, "{tone} {curve}");
        assert!((Spline::new(curve).at(tone) - tone - raised).abs() < 0.01, "{tone} {curve}");
    }
    (0..2).for_each(|_| window.press(Modifiers::COMMAND, Key::Z));
    assert!(window.values_of("curves").is_none());
}

#[test]
fn a_drag_on_the_photo_moves_the_mixers_band_of_that_spots_colour_on_the_tab_that_shows() {
    let mut window = Window::editing(&["curves:red=0 0.27;1 0.27,green=0 0.52;1 0.52,blue=0 0.86;1 0.86"]);
    for label in ["Fold Light", "Fold Presence", "Unfold Colour mixer"] {
        window.click(label);
    }
    window.click("Drag on the photo");
    window.click("Lightness");
    window.drag_up(-100.0, "mixer");
    let values = window.values_of("mixer").unwrap();
    let moved: Vec<String> = values
        .iter()
        .filter(|(param, value)| param.default() != **value)
        .map(|(param, value)| format!("{}={value}", param.name))
        .collect();
    assert_eq!(moved, ["blue-lightness=-40"]);
}

#[test]
fn the_key_for_dragging_on_the_photo_unfolds_the_section_that_it_moves() {
    let mut window = Window::editing(&[]);
    window.press(Modifiers::SHIFT, Key::H);
    window.wait_for("Fold Colour mixer");
}

#[test]
fn auto_adds_no_step_to_a_photo_that_needs_none_and_says_so() {
    let mut window = Window::empty();
    let ramp = image::RgbImage::from_fn(100, 40, |x, _| image::Rgb([(5 + 232 * x / 99) as u8; 3]));
    ramp.save(&window.photo).unwrap();
    window.harness = harness(vec![window.photo.clone()]);
    window.settle();
    window.click("Auto");
    window.wait_for("nothing to correct");
    assert!(window.recipe().steps.is_empty());
}

#[test]
fn resetting_a_section_goes_back_to_the_photos_start_and_not_to_nothing() {
    let mut window = Window::empty();
    window.photo = window.folder.path().join("bright.hdr");
    image::Rgb32FImage::from_fn(100, 40, |x, _| image::Rgb([x as f32 / 16.0; 3])).save(&window.photo).unwrap();
    window.harness = harness(vec![window.photo.clone()]);
    window.settle();
    let start = window.recipe();
    assert!(window.values_of("tone-map").is_some() && window.harness.query_by_label("Reset Light").is_none());
    let rail = window.slider("Shadows");
    window.drag(rail.center(), rail.right_center());
    window.click("Reset Light");
    assert_eq!(window.recipe(), start);
}
