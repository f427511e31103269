//! Exporting a folder from the command line.

use std::path::Path;
use std::process::{Command, Stdio};

/// The photos go to `out`, and `folder` stands in for the user's data folder too.
fn export(folder: &Path, options: &str) -> Command {
    let mut command =
        Command::new(std::env::var_os("DARKSLIDE_BINARY").unwrap_or(env!("CARGO_BIN_EXE_darkslide").into()));
    command.args(["export", ".", "-o", "out", "--format", "png"]).args(options.split_whitespace());
    command.current_dir(folder).env("XDG_DATA_HOME", folder).stderr(Stdio::piped());
    command
}

fn run(folder: &Path, options: &str) -> (Option<i32>, String) {
    let output = export(folder, options).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
}

/// Each file in `out` with its size, which opening it proves to be whole. They are removed.
fn take_results(folder: &Path) -> Vec<String> {
    let files = folder.join("out").read_dir().unwrap().map(|entry| entry.unwrap());
    let describe = |entry: std::fs::DirEntry| {
        let image = image::open(entry.path()).unwrap();
        format!("{} {}x{}", entry.file_name().display(), image.width(), image.height())
    };
    let mut results: Vec<String> = files.map(describe).collect();
    std::fs::remove_dir_all(folder.join("out")).unwrap();
    results.sort();
    results
}

fn shoot(photos: &[(&str, u32, u32, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, width, height, fields) in photos {
        image::RgbImage::new(*width, *height).save(folder.path().join(name)).unwrap();
        std::fs::write(folder.path().join(format!("{name}.darkslide.json")), format!(r#"{{"version": 1, {fields}}}"#))
            .unwrap();
    }
    folder
}

#[test]
fn each_photo_gets_its_own_edit_name_and_size_unless_a_recipe_is_given() {
    let folder = shoot(&[
        ("p10.png", 80, 40, r#""stars": 3, "steps": [{"filter": "crop", "params": {"width": 20}}]"#),
        ("p2.png", 80, 40, r#""stars": 5, "rejected": true, "steps": []"#),
        ("p1.bmp", 12, 8, r#""stars": 2, "steps": []"#),
    ]);
    let (status, messages) = run(folder.path(), "--name {number}_{name} --long-edge 20 --rejected");
    assert!(status == Some(0) && messages.contains("2 of 3, ") && messages.contains(" left"), "{messages}");
    assert_eq!(take_results(folder.path()), ["001_p1.png 12x8", "002_p2.png 20x10", "003_p10.png 10x20"]);
    assert_eq!(run(folder.path(), "--stars 3 --recipe p2.png.darkslide.json").0, Some(0));
    assert_eq!(take_results(folder.path()), ["p10.png 80x40"]);
}

#[test]
fn a_folders_rejects_are_left_out_and_a_photo_whose_marks_cannot_be_read_is_reported() {
    let folder = shoot(&[
        ("kept.png", 4, 4, r#""steps": []"#),
        ("rejected.png", 4, 4, r#""rejected": "true", "steps": []"#),
        ("unsure.png", 4, 4, r#""steps": 7"#),
    ]);
    for options in ["", "-f exposure", "--original"] {
        let (status, messages) = run(folder.path(), options);
        assert!(status == Some(1) && messages.contains("--rejected") && messages.contains("unsure.png"), "{messages}");
        assert_eq!(take_results(folder.path()), ["kept.png 4x4"]);
    }
}

#[test]
fn a_clash_or_a_bad_template_writes_nothing_and_a_bad_sidecar_stops_only_its_photo() {
    let folder = shoot(&[("É.png", 4, 4, r#""steps": []"#), ("é.bmp", 4, 4, r#""steps": 7"#)]);
    for (options, expected, words) in
        [("--overwrite", 1, "both"), ("--name {nme}", 2, "Did you mean"), ("--long-edge 0", 2, "--long-edge")]
    {
        let (status, messages) = run(folder.path(), options);
        assert!(
            status == Some(expected) && messages.contains(words) && !folder.path().join("out").exists(),
            "{messages}"
        );
    }
    let (status, messages) = run(folder.path(), "--name {number}");
    let summary = messages.lines().last().unwrap();
    assert!(status == Some(1) && summary.contains("1 of 2") && summary.contains("é.bmp"), "{messages}");
    assert_eq!(take_results(folder.path()), ["002.png 4x4"]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_a_batch_and_leaves_only_whole_files() {
    use std::io::{BufRead, BufReader, Read};

    // Their lines of progress overfill the pipe, so the batch cannot end before it is interrupted.
    let names: Vec<String> = (0..400).map(|number| format!("{number:0200}.png")).collect();
    let folder = shoot(&names.iter().map(|name| (name.as_str(), 4, 4, r#""steps": []"#)).collect::<Vec<_>>());
    let mut batch = export(folder.path(), "").spawn().unwrap();
    let (mut lines, mut messages) = (BufReader::new(batch.stderr.take().unwrap()), String::new());
    lines.read_line(&mut messages).unwrap();
    Command::new("sh").args(["-c", &format!("kill -INT {}", batch.id())]).status().unwrap();
    lines.read_to_string(&mut messages).unwrap();
    assert_eq!(batch.wait().unwrap().code(), Some(1));
    let count = take_results(folder.path()).len();
    assert!(messages.contains(&format!("cancelled after {count} of 400")), "{messages}");
}
