//! The user's kernels, and the profiler's details.

use super::*;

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
    window.click("New kernel ");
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
    std::fs::write(&file, flat("live", "p.amount / (x > 1)")).unwrap();
    window.wait(|window| window.corner()[0] == 255);
    window.click("Check");
    window.wait_for("400 pixels are NaN or infinite");
}

#[test]
fn a_kernel_that_took_the_program_down_opens_switched_off() {
    let mut window = Window::empty();
    let file = window.folder.path().join("fatal.cl");
    std::fs::write(&file, flat("fatal", "0.2f")).unwrap();
    let origin = crate::filters::user::load(&file).unwrap().user().unwrap().origin;
    crate::filters::user::set_stopped(origin.hash, true);
    let photo = write_photo(window.folder.path(), "other.png");
    std::fs::write(sidecar::path(&photo), recipe(&["fatal:amount=0.3"]).to_json(Path::new(""))).unwrap();
    window.harness = harness(vec![photo]);
    window.wait_for("Fatal is switched off");
    window.settle();
    window.click("Fatal on");
    window.wait(|window| window.corner()[0] == 51);
    assert_eq!(window.recipe(), recipe(&["fatal:amount=0.3"]));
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
