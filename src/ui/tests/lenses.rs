use super::*;
use crate::filters::geometry::lens_profile;
use crate::io::{self, Shot, Source};

const ZOOM: &str = "Canon EF 21-77mm f/2.8L II USM";

/// On a JPEG that names its lens `written`, with invented lens data or with none.
fn window_on(written: &str, has_data: bool) -> (Window, Resources) {
    let folder = tempfile::tempdir().unwrap();
    let shot = Shot {
        make: "Canon".to_owned(),
        model: "Canon EOS Small".to_owned(),
        lens: Some(written.to_owned()),
        focal_length: Some(24.0),
        aperture: Some(4.0),
        ..Shot::default()
    };
    let source = Source { metadata: shot.metadata(), ..io::open(&write_photo(folder.path(), "bare.png")).unwrap() };
    let photo = folder.path().join("photo.jpg");
    let options = crate::document::export::Options::new(io::Format::Jpeg).encoding(&source);
    io::save(&photo, io::Rendered::whole(&source.raster), &options, &source, false, &false.into()).unwrap();
    if has_data {
        std::fs::write(folder.path().join("lenses.xml"), include_str!("../../../tests/fixtures/lenses.xml")).unwrap();
    }
    let resources = Resources::default();
    resources.lenses().configure(&UserDirs::under(folder.path()), Some(folder.path().to_owned()));
    let harness = harness_with(vec![photo.clone()], UserDirs::default(), resources.clone());
    let mut window = Window { harness, folder, photo };
    window.harness.set_size(vec2(1280.0, 1600.0));
    window.settle();
    window.click("Unfold Lens");
    (window, resources)
}

impl Window {
    #[track_caller]
    fn wait_for_profile(&mut self, title: &str) {
        self.wait(|window| {
            let recipe = window.recipe();
            let values = recipe.basic(&lens_profile::FILTER).and_then(|index| recipe.steps[index].values());
            values.is_some_and(|values| values.text("profile") == title && !values.text("found-for").is_empty())
        });
    }
}

#[test]
fn a_doubtful_lens_is_offered_and_a_search_finds_another_and_the_choice_is_remembered() {
    let (mut window, resources) = window_on("21-77mm", true);
    let remembered =
        |window: &Window| resources.lenses().report(&window.app().document.as_ref().unwrap().picture).profile;
    window.wait_for("may be the lens");
    assert!(window.recipe().steps.is_empty());
    window.click(&format!("Use {ZOOM}"));
    window.wait_for_profile(ZOOM);
    assert_eq!(remembered(&window).as_deref(), Some(ZOOM));

    window.click("Choose lens…");
    window.harness.event(Event::Text("canon".to_owned()));
    window.harness.run_steps(3);
    let [first, second] = [ZOOM, "Canon EF-S 19-44mm f/3.5-5.6 IS"]
        .map(|title| window.harness.get_by_role_and_label(Role::Button, title).rect());
    assert!((first.top() - second.top()).abs() < 5.0 * first.height(), "the matches should stand together");
    window.enter(" efs 19");
    window.wait_for_profile("Canon EF-S 19-44mm f/3.5-5.6 IS");

    window.click("Forget choice");
    window.wait_for_profile("");
    assert_eq!(remembered(&window), None);
}

#[test]
fn without_lens_data_the_panel_says_how_to_get_it_and_takes_a_folder() {
    let (mut window, _) = window_on(ZOOM, false);
    window.wait_for("liblensfun-data-v1");
    window.click("Use the lens's profile");
    window.wait_for_profile("");

    let data = window.folder.path().join("version_1");
    std::fs::create_dir(&data).unwrap();
    std::fs::write(data.join("lenses.xml"), include_str!("../../../tests/fixtures/lenses.xml")).unwrap();
    window.harness.state_mut().develop.lens.use_folder(window.folder.path().to_owned());
    window.wait_for(&format!("Use {ZOOM}"));
    window.click(&format!("Use {ZOOM}"));
    window.wait_for_profile(ZOOM);
}
