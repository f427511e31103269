//! The user's kernels, and the profiler's details.

use egui_kittest::kittest::NodeT;

use super::*;
use crate::recipe::Step;
use crate::ui::action::Action;

impl Window {
    /// With the kernels that this window has.
    fn one_step(&self, text: &str) -> Recipe {
        Recipe::new(vec![Step::parse(text, &self.app().kernels.registry()).unwrap()])
    }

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
    let user_dirs = UserDirs::under(window.folder.path());
    let file = user_dirs.filters().unwrap().join("my-filter.cl");
    window.harness = harness_in(vec![window.photo.clone()], user_dirs);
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

#[test]
fn the_canvas_follows_a_lookup_table_or_a_second_image_that_changes_on_disk() {
    let write = |file: &Path, level: u8| match file.extension().unwrap() == "cube" {
        true => std::fs::write(
            file,
            format!("LUT_1D_SIZE 2\n{}", format!("{0} {0} {0}\n", f64::from(level) / 255.0).repeat(2)),
        )
        .unwrap(),
        false => image::RgbImage::from_pixel(u32::from(level), 9, image::Rgb([level; 3])).save(file).unwrap(),
    };
    let folder = tempfile::tempdir().unwrap();
    for (step, name) in [("lut:file", "look.cube"), ("shuffle:order=RGBA,second", "second.png")] {
        let file = folder.path().join(name);
        write(&file, 51);
        let mut window = Window::editing(&[&format!("{step}={}", file.display())]);
        let shown = window.app().document.as_ref().unwrap().edit();
        assert_eq!(window.corner()[0], 51);
        write(&file, 204);
        window.wait(|window| window.corner()[0] == 204);
        // An export has the files that the canvas had when it was started.
        let exported = |edit| crate::testing::export(&mut crate::testing::engine(), &edit).at(0, 0)[0];
        assert!((exported(shown.wait()) - 0.2).abs() < 1e-3);
        assert!((exported(window.app().document.as_ref().unwrap().edit().wait()) - 0.8).abs() < 1e-3);
    }
}

/// A window on a photo with one step of this kernel, and the kernel's file.
fn running(name: &str, value: &str, has_crashed: bool) -> (Window, PathBuf) {
    let mut window = Window::empty();
    let file = window.folder.path().join(name).with_extension("cl");
    std::fs::write(&file, flat(name, value)).unwrap();
    let resources = Resources::default();
    let kernel = resources.load_kernel(&file).unwrap();
    resources.change_registry(|registry| registry.set_stopped(&kernel.source.hash, has_crashed));
    let edit = Recipe::new(vec![Step::parse(&format!("{name}:amount=0.3"), &resources.registry()).unwrap()]);
    std::fs::write(sidecar::path(&window.photo), edit.to_json(Path::new(""))).unwrap();
    window.harness = harness_with(vec![window.photo.clone()], UserDirs::default(), resources);
    (window, file)
}

#[test]
fn a_kernel_that_took_the_program_down_opens_switched_off() {
    let (mut window, _) = running("fatal", "0.2f", true);
    window.wait_for("Fatal is switched off");
    window.settle();
    window.click("Fatal on");
    window.wait(|window| window.corner()[0] == 51);
    assert_eq!(window.recipe(), window.one_step("fatal:amount=0.3"));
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
    assert_eq!(window.recipe(), window.one_step("mended:amount=0.3"));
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

#[test]
fn the_profiler_follows_a_pinned_pixel_through_the_edit_as_it_changes() {
    let mut window = Window::editing(&["levels:output-black=1", "crop:left=2"]);
    window.click("Probe");
    window.click("Probed pixel");
    window.wait_for("Unedited");
    assert_eq!(window.harness.query_all_by_label(" 255.0 255.0 255.0").count(), 2);

    window
        .harness
        .state_mut()
        .apply(Action::ReplaceSteps(recipe(&["levels:output-white=0"]).steps, "Black".to_owned()));
    window.wait_for("   0.0   0.0   0.0");
    window.click("Probe");
    assert!(window.harness.query_by_label("Unedited").is_none());
}
