//! No export costs the user an original or an edit.

mod program;

use program::Folder;

fn shoot() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("w")).unwrap();
    folder.image("in.png").save(folder.path("w/a.bmp")).unwrap();
    folder
}

/// The command must name `file`, fail, and leave it as it was.
#[track_caller]
fn assert_spared(folder: &Folder, line: &str, file: &str, why: &str) {
    let before = folder.read(file);
    folder.run(line).fails(1, &[why]);
    assert!(folder.read(file) == before, "{file} has changed");
}

#[test]
fn a_batch_spares_an_original_that_its_filter_or_its_arguments_left_out() {
    let folder = shoot();
    std::fs::copy(folder.path("in.png"), folder.path("w/a.png")).unwrap();
    folder.write("w/a.bmp.darkslide.json", r#"{"version": 1, "stars": 3, "steps": []}"#);
    for inputs in ["w --stars 3", "w/a.bmp", "w/../w/a.bmp"] {
        assert_spared(&folder, &format!("export {inputs} -o w --format png --overwrite"), "w/a.png", "a.png was left");
    }
    folder.run("export w/a.bmp -o w/a.png --overwrite").succeeds();
    assert!(folder.read("w/a.png") != folder.read("in.png"), "a file that is named is replaced");
}

#[test]
fn a_second_run_replaces_the_first_runs_exports_and_does_not_export_them() {
    for format in ["jpg", "png", "tif", "webp", "avif"] {
        let folder = shoot();
        let line = format!("export w -o w --format {format} --name {{name}}-web --overwrite");
        folder.run(&line).succeeds();
        let first = folder.read(&format!("w/a-web.{format}"));
        folder.run(&format!("{line} -f exposure:ev=1")).succeeds();
        assert!(folder.read(&format!("w/a-web.{format}")) != first, "{format}");
        assert_eq!(folder.path("w").read_dir().unwrap().count(), 2, "{format}");
    }
}

#[test]
fn an_export_of_ours_is_a_photo_like_any_other_if_it_is_named_or_of_another_format() {
    let folder = shoot();
    for name in ["w/master.tif", "w/named.png"] {
        folder.run(&format!("export in.png -o {name}")).succeeds();
    }
    folder.run("export w/a.bmp w/named.png -o w --format png --name {name}-1").succeeds();
    folder.run("export w -o w --format jpg").succeeds();
    assert!(folder.path("w/named-1.png").exists() && folder.path("w/master.jpg").exists());
}

#[test]
fn a_batch_spares_an_export_that_has_been_edited_or_write_protected() {
    let folder = shoot();
    let line = "export w -o out --format png --overwrite";
    folder.run(line).succeeds();
    let line = format!("{line} -f exposure:ev=1");
    folder.write("out/a.png.darkslide.json", "{ damaged");
    assert_spared(&folder, &line, "out/a.png", "edited");
    std::fs::remove_file(folder.path("out/a.png.darkslide.json")).unwrap();

    let mut permissions = folder.path("out/a.png").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("out/a.png"), permissions).unwrap();
    assert_spared(&folder, &line, "out/a.png", "write-protected");
}

#[cfg(unix)]
#[test]
fn a_batch_spares_an_original_behind_a_link_in_its_output_folder() {
    let folder = shoot();
    std::fs::create_dir(folder.path("out")).unwrap();
    std::os::unix::fs::symlink("../in.png", folder.path("out/a.png")).unwrap();
    assert_spared(&folder, "export w -o out --format png --overwrite", "in.png", "link");
}

#[test]
fn timings_never_replace_a_sidecar_and_a_saved_recipe_keeps_the_one_that_it_replaces() {
    let folder = shoot();
    let (sidecar, old) = ("in.png.darkslide.json", r#"{"version": 1, "stars": 2, "steps": [{"filter": "blur"}]}"#);
    folder.write(sidecar, old);
    let line = format!("export w/a.bmp -o o.png --overwrite --timings {sidecar}");
    assert_spared(&folder, &line, sidecar, "a photo's edit");
    for option in ["--timings", "--save-recipe"] {
        assert_spared(&folder, &format!("export w/a.bmp -o o.png --overwrite {option} in.png"), "in.png", "is a photo");
    }
    folder.run(&format!("export w/a.bmp -o o.png --overwrite --save-recipe {sidecar}")).succeeds();
    let backup = folder.names().into_iter().find(|name| name.ends_with(".bak")).unwrap();
    assert_eq!(folder.read(&backup), old.as_bytes());
}
