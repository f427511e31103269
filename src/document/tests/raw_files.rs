//! Edits of RAW files whose picture is not simply the sensor's: an embedded preview, or pixels that are not square.

use super::*;
use crate::io::dng_fixtures::{DEFAULT_SCALE, Dng};

const COMPRESSION: u16 = 259;

/// Twice the size of its preview.
fn raw(folder: &Path) -> Dng {
    let jpeg = std::fs::read(write_photo(folder, "preview.jpg")).unwrap();
    Dng::new(600, 400, &[0, 1, 1, 2], vec![9000; 600 * 400]).with_preview(jpeg)
}

fn write(folder: &Path, dng: &Dng) -> PathBuf {
    let path = folder.join("photo.dng");
    std::fs::write(&path, dng.to_bytes()).unwrap();
    path
}

fn switched_on(recipe: &Recipe) -> Vec<&str> {
    recipe.steps.iter().filter(|step| step.enabled).map(|step| step.built_in().unwrap().name).collect()
}

fn add(document: &mut Document, step: &str) {
    document.change(|recipe| recipe.steps.push(step.parse().unwrap()));
    document.commit();
}

fn result_size(document: &Document) -> Size {
    document.edit().wait().outcome().unwrap().full
}

#[test]
fn a_raw_switches_to_its_preview_and_back_with_its_crop_and_its_own_steps() {
    let folder = tempfile::tempdir().unwrap();
    let photo = write(folder.path(), &raw(folder.path()));
    let document = &mut Window::open(&photo, &UserDirs::default()).document;
    add(document, "crop:left=100,top=40,width=400,height=200");
    let developed = document.recipe().clone();

    document.use_preview(true).unwrap();
    assert_eq!(switched_on(document.recipe()), ["embedded-preview", "crop"]);
    assert_eq!((document.shows_preview(), result_size(document)), (true, Size::new(200, 100)));
    document.travel(History::undo);
    assert_eq!((document.shows_preview(), result_size(document)), (false, Size::new(400, 200)));

    document.travel(History::redo);
    document.change(|recipe| drop(recipe.steps.remove(0)));
    assert!(*document.recipe() == developed && document.picture.is_raw());
}

#[test]
fn an_edit_of_a_preview_is_the_same_once_the_raw_can_be_developed() {
    let folder = tempfile::tempdir().unwrap();
    let photo = write(folder.path(), &raw(folder.path()).with(COMPRESSION, &[4711]));
    let mut window = Window::open(&photo, &UserDirs::default());
    window.document.change(|recipe| recipe.steps.clear());
    add(&mut window.document, "crop:width=100");
    window.saved();
    let made_on = window.document.picture.source.raster.clone();
    drop(window);

    write(folder.path(), &raw(folder.path()));
    let document = &mut Window::open(&photo, &UserDirs::default()).document;
    assert!(document.file.is_raw() && document.edit().wait().picture.source.raster == made_on);
    assert_eq!((result_size(document), &document.warning), (Size::new(100, 200), &None));

    document.use_preview(false).unwrap();
    assert!(switched_on(document.recipe()).contains(&"look"));
    assert_eq!(result_size(document), Size::new(200, 400));
}

#[test]
fn a_typed_preview_step_sets_the_development_aside() {
    let folder = tempfile::tempdir().unwrap();
    let photo = write(folder.path(), &raw(folder.path()));
    let registry = Resources::default().registry();
    let steps = ["embedded-preview", "crop:width=50"].map(|text| TypedStep::parse(text, &registry).unwrap());
    let document =
        Window::start(&photo, &UserDirs::default(), &Start { base: Base::Saved, steps: steps.into() }).document;
    assert_eq!(switched_on(document.recipe()), ["embedded-preview", "crop"]);
    assert_eq!(result_size(&document), Size::new(50, 200));
}

#[test]
fn a_first_release_crop_keeps_its_subject_when_the_pixels_are_made_square() {
    let folder = tempfile::tempdir().unwrap();
    let photo = write(folder.path(), &raw(folder.path()).with(DEFAULT_SCALE, &[1, 2]));
    let steps = r#"[{"filter": "orient", "params": {"turn": 90}},
        {"filter": "crop", "params": {"left": 100, "top": 30, "width": 200, "height": 300}}]"#;
    std::fs::write(sidecar::path(&photo), format!(r#"{{"version": 1, "steps": {steps}}}"#)).unwrap();
    for _ in 0..2 {
        let mut window = Window::open(&photo, &UserDirs::default());
        let crop = window.document.recipe().steps.iter().find_map(|step| step.crop(Size::new(800, 600))).unwrap();
        assert_eq!((crop.xs(), crop.ys(), &window.document.warning), (200..600, 30..330, &None));
        // Saved in the newest format, it must not be stretched again.
        add(&mut window.document, "exposure:ev=1");
        window.saved();
    }
}
