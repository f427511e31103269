//! `darkslide info`, and exporting a RAW from its embedded preview.

#![cfg(feature = "raw")]

mod program;

use program::Folder;

/// Its sensor holds ramps, and its preview is half red and half blue. Both are turned by a quarter.
const NEF: &[u8] = include_bytes!("fixtures/cameras/generated.nef");

fn of_unknown_camera() -> Vec<u8> {
    let mut file = NEF.to_vec();
    let model = file.windows(4).position(|window| window == b"D750").unwrap();
    file[model..model + 4].copy_from_slice(b"Z 99");
    file
}

#[test]
fn info_needs_no_device_and_goes_on_after_a_bad_file() {
    let folder = Folder::new();
    folder.write("known.nef", NEF);
    folder.write("cut.nef", &NEF[..100]);
    folder.write("unknown.nef", of_unknown_camera());
    let without_opencl = |line| folder.run_with(line, |command| _ = command.env("OPENCL_DYLIB_PATH", "missing"));

    let outcome = without_opencl("info known.nef cut.nef unknown.nef in.png --json");
    assert!(outcome.status == Some(1) && outcome.err.contains("cut.nef: the file is truncated"), "{}", outcome.err);
    let photos: serde_json::Value = serde_json::from_str(&outcome.out).unwrap();
    assert_eq!([&photos[0]["width"], &photos[0]["height"], &photos[3]["width"]], [88, 128, 64]);
    assert_eq!(photos[0]["camera"], "NIKON D750");
    assert!(photos[1]["error"].is_string() && photos[0]["cannot_be_developed"].is_null());
    assert!(photos[2]["cannot_be_developed"].as_str().unwrap().contains("NIKON Z 99"));

    let text = without_opencl("info known.nef").succeeds().out;
    assert!(["NIKON D750", "88 × 128", "Lens profile", "Colour profile"].iter().all(|fact| text.contains(fact)));
}

#[test]
fn an_unknown_camera_is_exported_from_its_preview_with_a_message() {
    let folder = Folder::new();
    folder.write("unknown.nef", of_unknown_camera());
    let messages = folder.run("export unknown.nef -o out.png --save-recipe edit.json").succeeds().err;
    assert!(messages.contains("NIKON Z 99") && messages.contains("embedded preview"), "{messages}");
    assert_eq!(folder.image("out.png").dimensions(), (64, 96));

    // The stored choice holds once the camera is known.
    folder.write("known.nef", NEF);
    folder.run("export known.nef -o again.png --recipe edit.json").succeeds();
    assert!(folder.image("again.png") == folder.image("out.png"));
}

#[test]
fn a_development_that_is_unlike_the_preview_comes_with_the_offer_of_that() {
    let folder = Folder::new();
    folder.write("photo.nef", NEF);
    assert!(folder.run("export photo.nef -o developed.png").succeeds().err.contains("-f embedded-preview"));
    let messages = folder.run("export photo.nef -o preview.png -f embedded-preview").succeeds().err;
    assert!(!messages.contains("unlike"), "{messages}");
    assert_eq!(folder.image("preview.png").dimensions(), (64, 96));
}
