//! Soft proofing and dithering on the canvas, beside what is exported.

use super::*;
use crate::ui::action::{Action, PathPurpose};

fn canvas(window: &Window) -> Vec<[u8; 3]> {
    let pixels = window.app().viewer.after.layer.as_ref().unwrap().image.pixels();
    pixels.iter().map(|pixel| [pixel.r(), pixel.g(), pixel.b()]).collect()
}

#[test]
fn a_proof_shows_on_the_canvas_and_the_export_is_the_dithered_canvas_without_it() {
    let mut window = Window::editing(&["exposure:ev=0.3"]);
    let plain = canvas(&window);
    let profile = window.folder.path().join("press.icc");
    let choose = |window: &mut Window| {
        window.harness.state_mut().apply(Action::UsePath(PathPurpose::ProofProfile, profile.clone()));
    };
    std::fs::write(&profile, "text").unwrap();
    choose(&mut window);
    window.wait_for("not an ICC profile");

    std::fs::write(&profile, crate::io::fixtures::dull_press()).unwrap();
    choose(&mut window);
    window.wait_for("Proof for");
    window.wait(|window| canvas(window) != plain);
    window.click("Gamut warning");
    window.wait(|window| canvas(window).contains(&[255, 0, 255]));

    let mut options = window.app().settings.preferences.export.options();
    options.format = crate::io::Format::Png;
    let output = window.folder.path().join("out.png");
    let edit = window.app().document.as_ref().unwrap().edit().wait();
    let job = crate::document::export::ExportJob::new(edit, output.clone(), options, Default::default());
    window.harness.state_mut().apply(Action::Export(crate::ui::action::SingleExport { job, photo: None }.into()));
    window.wait_for("Exported");
    assert!(image::open(output).unwrap().into_rgb8().as_raw() == plain.as_flattened());

    window.click("Back to the photo");
    window.wait(|window| canvas(window) == plain);
    window.harness.key_press(Key::S);
    window.wait_for("Proof for");
}
