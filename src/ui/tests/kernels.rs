//! The user's kernels, and the profiler's details.

use egui_kittest::kittest::NodeT;

use super::*;
use crate::ui::action::Action;

impl Window {
    fn corner(&self) -> [u8; 4] {
        self.app().viewer.after.layer.as_ref().unwrap().image.pixels()[0].to_array()
    }
}

fn flat(name: &str, value: &str) -> String {
    format!(
        "// name: {name}\n// param: amount min=0 max=0.6\nfloat4 filter(Image image, int x, int y, Params p) {{\n    return {value};\n}}\n"
    )
}

#[test]
fn a_new_kernel_follows_each_save_and_keeps_its_last_good_picture() {
    let mut window = Window::empty();
    let places = Places::under(window.folder.path());
    let file = places.filters().unwrap().join("my-filter.cl");
    window.harness = harness_in(vec![window.photo.clone()], places);
    window.settle();
    window.click("Device");
    window.click("New kernel");
    window.wait_for("Kernel source");
    window.settle();
    assert_eq!(window.recipe().steps[0].values().unwrap().number("amount"), 0.7);

    window.click("Kernel source");
    window.press(Modifiers::COMMAND, Key::A);
    window.harness.event(Event::Paste(flat("live", "p.amount")));
    window.harness.run_steps(2);
    window.press(Modifiers::COMMAND, Key::S);
    window.wait(|window| window.corner() == [153, 153, 153, 255]);
    assert!(window.app().dialog.is_none() && window.recipe().steps[0].title() == "Live");

    std::fs::write(&file, flat("live", "p.amount +")).unwrap();
    window.wait_for("my-filter.cl:4:");
    assert!(window.corner()[0] == 153 && window.app().viewer.failure.is_none());
    assert!(window.harness.get_by_label("Check").accesskit_node().is_disabled(), "it would check the old source");
    std::fs::write(&file, flat("live", "p.amount / (x > 1)")).unwrap();
    window.wait(|window| window.corner()[0] == 255);
    window.click("Check");
    window.wait_for("400 pixels are NaN or infinite");
}

/// A window on a photo with one step of this kernel, and the kernel's file.
fn running(name: &str, value: &str, has_crashed: bool) -> (Window, PathBuf) {
    let mut window = Window::empty();
    let file = window.folder.path().join(name).with_extension("cl");
    std::fs::write(&file, flat(name, value)).unwrap();
    let origin = crate::filters::user::load(&file).unwrap().user().unwrap().origin;
    crate::filters::user::set_stopped(origin.hash, has_crashed);
    let edit = recipe(&[&format!("{name}:amount=0.3")]);
    std::fs::write(sidecar::path(&window.photo), edit.to_json(Path::new(""))).unwrap();
    window.harness = harness(vec![window.photo.clone()]);
    (window, file)
}

#[test]
fn a_kernel_that_took_the_program_down_opens_switched_off() {
    let (mut window, _) = running("fatal", "0.2f", true);
    window.wait_for("Fatal is switched off");
    window.settle();
    window.click("Fatal on");
    window.wait(|window| window.corner()[0] == 51);
    assert_eq!(window.recipe(), recipe(&["fatal:amount=0.3"]));
    assert!(window.harness.query_by_label_contains("is switched off").is_none());
}

#[test]
fn mending_a_kernel_that_took_the_program_down_switches_its_step_on() {
    let (mut window, file) = running("mended", "0.2f", true);
    window.wait_for("It crashed or hung");
    window.settle();
    window.wait(|window| window.app().kernels.has_read(&file));
    std::fs::write(&file, flat("mended", "0.40f")).unwrap();
    window.wait(|window| window.corner()[0] == 102);
    assert_eq!(window.recipe(), recipe(&["mended:amount=0.3"]));
}

#[test]
fn a_kernel_that_is_wrong_from_the_start_shows_its_error_on_its_card() {
    let (mut window, _) = running("unborn", "p.amount +", false);
    let is_short = |node: &egui_kittest::Node<'_>| node.value().is_some_and(|text| text.starts_with("unborn.cl:4:"));
    window.wait(|window| window.harness.query_all_by_label_contains("unborn.cl").any(|node| is_short(&node)));
    assert!(window.harness.query_by_label_contains("last good version").is_none());
}

#[test]
fn a_row_opens_to_its_details_and_its_output_and_a_pinned_run_is_compared() {
    let mut window = Window::editing(&["canny"]);
    window.click("Details of gradients");
    window.wait_for("% of ");
    ["Global size", "Work-group", "Local memory", "Queued", "Min, median, p95"]
        .iter()
        .for_each(|fact| window.wait_for(fact));
    window.click("Pin");
    window.wait_for("+0%");
    let is_edges = |window: &Window| {
        window
            .app()
            .viewer
            .after
            .layer
            .as_ref()
            .unwrap()
            .image
            .pixels()
            .iter()
            .all(|pixel| [0, 255].contains(&pixel.r()))
    };
    window.click("Show its output");
    window.wait(|window| !is_edges(window));
    window.click("Back to the photo");
    window.wait(is_edges);
}

#[test]
fn the_profiler_names_its_rows_by_the_recipe_that_ran() {
    let mut window = Window::editing(&["value-invert"]);
    window.harness.state_mut().apply(Action::ReplaceSteps(recipe(&["blur", "value-invert"]).steps, "Blur".to_owned()));
    // The frame that draws the new edit has only just asked for its pixels.
    window.harness.step();
    assert!(window.harness.query_by_label("1  Value invert").is_some());
}

#[test]
fn a_cached_kernel_keeps_its_cost_when_its_step_gets_another_number() {
    let mut window = Window::editing(&["exposure", "blur"]);
    window.click("Exposure on");
    window.settle();
    window.click("Pin");
    window.click("Delete Exposure");
    window.settle();
    assert!(window.harness.query_by_label_contains("+0% against").is_some());
}
