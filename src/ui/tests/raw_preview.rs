//! A RAW's embedded preview in the window.

use super::*;
use crate::io::dng_fixtures::Dng;

#[test]
fn the_preview_is_marked_while_it_is_used() {
    let mut window = Window::empty();
    let jpeg = std::fs::read(write_photo(window.folder.path(), "preview.jpg")).unwrap();
    let raw = window.folder.path().join("photo.dng");
    std::fs::write(&raw, Dng::new(60, 40, &[], vec![9000; 60 * 40 * 3]).with_preview(jpeg).to_bytes()).unwrap();
    window.harness = harness(vec![raw]);
    window.settle();

    window.command("embedded preview");
    window.wait_for("Embedded preview, 300 × 200");
    window.click("Develop the RAW");
    window.settle();
    assert!(!window.recipe().uses_preview() && window.harness.query_by_label("Develop the RAW").is_none());
}
