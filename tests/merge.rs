//! `darkslide merge`, and what it refuses.

mod program;

use program::Folder;

#[test]
fn a_wrong_call_or_a_file_in_the_way_writes_nothing_and_two_equal_frames_merge() {
    let folder = Folder::new();
    folder.write("old.tif", "kept");
    folder.write("empty.png", "");
    folder.write("twin.png", folder.read("in.png"));
    let cases = [
        ("hdr in.png -o m.tif", 2, "from 2 to"),
        ("hdr in.png twin.png -o m.jpg", 2, ".dng or a .tif"),
        ("focus in.png twin.png --fill -o m.tif", 2, "for a panorama"),
        ("blend in.png twin.png -o m.tif", 2, "panorama"),
        ("hdr in.png twin.png -o old.tif", 1, "--overwrite"),
        ("hdr in.png old.tif -o old.tif --overwrite", 1, "never replaced"),
        ("focus in.png empty.png -o m.tif", 1, "empty.png"),
    ];
    for (arguments, status, words) in cases {
        folder.run(&format!("merge {arguments}")).fails(status, &[words]);
    }
    assert_eq!(folder.names(), ["empty.png", "in.png", "old.tif", "twin.png"]);

    folder.run("merge focus in.png twin.png -o m.tif").succeeds();
    folder.run("export m.tif --depth 8 -o m.png").succeeds();
    assert!(folder.image("m.png") == folder.image("in.png"));
}
