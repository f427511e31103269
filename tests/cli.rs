//! The commands, as a script would use them: exit statuses, messages, files and JSON.

mod program;

use image::{Rgb, RgbImage};
use program::Folder;
use serde_json::{Value as Json, json};

#[test]
fn steps_apply_in_order_and_the_saved_recipe_or_sidecar_repeats_them() {
    let folder = Folder::new();
    folder
        .run("export in.png -o a.png -f pad:left=2,color=#ff0000 -f shuffle:order=bgra --save-recipe r.json")
        .succeeds();
    let (input, result) = (folder.image("in.png"), folder.image("a.png"));
    let swapped = |Rgb([r, g, b]): Rgb<u8>| Rgb([b, g, r]);
    assert!(
        result == RgbImage::from_fn(66, 48, |x, y| if x < 2 { Rgb([0, 0, 255]) } else { swapped(input[(x - 2, y)]) })
    );

    folder.run("export in.png -o b.png --recipe r.json").succeeds();
    std::fs::copy(folder.path("r.json"), folder.path("in.png.darkslide.json")).unwrap();
    folder.run("export in.png -o c.png").succeeds();
    assert!(folder.image("b.png") == result && folder.image("c.png") == result);
    folder.run("export in.png -o d.png -f pad:top=1").succeeds();
    assert_eq!(folder.image("d.png").dimensions(), (66, 49), "-f joins the saved edit");
    folder.run("export in.png -o f.png -f exposure --original").succeeds();
    assert!(folder.image("f.png") == input);
    folder.run("export in.png -o e.png --recipe r.json -f pad:top=1").succeeds();
    assert_eq!(folder.image("e.png").dimensions(), (66, 49));
}

#[test]
fn match_writes_a_recipe_that_repeats_an_edit_and_replaces_nothing_unasked() {
    let folder = Folder::new();
    folder.run("export in.png -o darker.png -f exposure:ev=-0.8").succeeds();
    let told = folder.run("match in.png --to darker.png -o r.json").succeeds().err;
    assert!(told.contains("The same scene"), "{told}");
    folder.run("export in.png -o matched.png --recipe r.json").succeeds();
    let (wanted, matched) = (folder.image("darker.png"), folder.image("matched.png"));
    assert!(wanted.iter().zip(matched.iter()).all(|(a, b)| a.abs_diff(*b) <= 2));

    let recipe = folder.read("r.json");
    folder.run("match in.png --to in.png -o r.json").fails(1, &["r.json", "--overwrite"]);
    folder.run("match in.png --to missing.png -o r.json --overwrite").fails(1, &["missing.png"]);
    folder.run("match in.png --to darker.png -o darker.png --overwrite").fails(2, &["darker.png"]);
    assert!(folder.read("r.json") == recipe && folder.image("darker.png") == wanted);
}

#[test]
fn every_format_is_written_and_read_back_and_the_lossless_ones_bit_for_bit() {
    let folder = Folder::new();
    let formats =
        [("tif", "", 0), ("tif", "--depth 32", 0), ("png", "--depth 16", 0), ("webp", "--lossless", 0), ("exr", "", 0)];
    let lossy = [("jpg", "--quality 100", 2), ("webp", "--quality 100", 14), ("avif", "--quality 100", 3)];
    let spaces = [("png", "--depth 16 --color-space prophoto", 0), ("tif", "--depth 16 --color-space adobe-rgb", 0)];
    for (extension, options, mean_error) in formats.into_iter().chain(lossy).chain(spaces) {
        folder.run(&format!("export in.png -o out.{extension} {options} --overwrite")).succeeds();
        folder.run(&format!("export out.{extension} -o back.png --depth 8 --overwrite")).succeeds();
        let (input, back) = (folder.image("in.png"), folder.image("back.png"));
        let error: usize = input.iter().zip(back.iter()).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
        assert!(error <= mean_error * input.len(), "{extension} {options}: {error}");
    }
}

#[test]
fn a_choice_as_people_type_it_is_the_same_as_its_plain_form() {
    let folder = Folder::new();
    let plain =
        "--quality 50 --color-space srgb --subsampling 420 --metadata none --background #ffffff -f blur:opacity=0.5";
    let typed =
        "--quality 50% --color-space sRGB --subsampling 4:2:0 --metadata NONE --background #FFF -f Blur:opacity=50%";
    folder.run(&format!("export in.png -o plain.jpg {plain}")).succeeds();
    folder.run(&format!("export in.png -o typed.JPG {typed}")).succeeds();
    assert!(folder.read("plain.jpg") == folder.read("typed.JPG"));
}

#[cfg(unix)]
#[test]
fn control_characters_in_a_name_do_not_reach_the_terminal_or_the_log() {
    let folder = Folder::new();
    let outcome = folder.run_with("export -o o.png", |command| {
        command.arg("\x1b[2J.png").env("XDG_CACHE_HOME", folder.path("cache")).env("HOME", folder.path("home"));
    });
    assert!(!outcome.err.contains('\x1b'));
    outcome.fails(1, &["\\u001b[2J.png"]);
    if cfg!(target_os = "linux") {
        let log = String::from_utf8(folder.read("cache/darkslide/darkslide.log")).unwrap();
        assert!(log.contains("ERROR") && log.contains("\\u001b[2J.png"), "{log}");
    }
}

#[test]
fn rust_log_puts_the_log_on_standard_error() {
    let folder = Folder::new();
    assert_eq!(folder.run_with("filters blur", |command| _ = command.env_remove("RUST_LOG")).succeeds().err, "");
    assert!(
        folder.run_with("filters blur", |command| _ = command.env("RUST_LOG", "info")).succeeds().err.contains("INFO")
    );
}

#[test]
fn an_oversized_recipe_is_refused_unread() {
    let folder = Folder::new();
    std::fs::File::create(folder.path("big.json")).unwrap().set_len(3 << 30).unwrap();
    folder.run("export in.png -o o.png --recipe big.json").fails(1, &["big.json", "32 MiB"]);
    std::fs::rename(folder.path("big.json"), folder.path("in.png.darkslide.json")).unwrap();
    folder.run("export in.png -o o.png").fails(1, &["in.png.darkslide.json", "32 MiB"]);
}

#[test]
fn a_wrong_call_exits_with_2_and_writes_nothing() {
    let folder = Folder::new();
    for (line, words) in [
        ("export in.png -o o.png -f blurr", &["Did you mean \"blur\""][..]),
        ("export in.png -o o.png -f blur:sigm=1", &["Did you mean \"sigma\""]),
        ("export in.png -o o.png -f blur:sigma=nan", &["sigma must be a number from 0 to 1000"]),
        ("export in.png -o o.jpg --depth 16", &["JPEG", "--depth 16"]),
        ("export in.png -o o.jpg --quality 0", &["--quality"]),
        ("export in.png -o o.xcf", &["o.xcf", "unknown format"]),
        ("export in.png -o o.png --format jpg", &["contradicts"]),
        ("export in.png in.png -o o.png", &["folder"]),
        ("export in.png -o o.png --device abacus", &["abacus", "The devices are"]),
        ("bench in.png -f blur --drag 2.sigma", &["no step 2"]),
        ("bench in.png -f blur --drag 1.space", &["no slider"]),
        ("bench --size 0x10", &["WIDTHxHEIGHT"]),
        ("filters cany", &["Did you mean \"canny\""]),
    ] {
        folder.run(line).fails(2, words);
    }
    assert_eq!(folder.names(), ["in.png"]);
}

#[test]
fn a_bad_file_exits_with_1_is_named_and_leaves_no_output() {
    let folder = Folder::new();
    let whole = std::fs::read(folder.path("in.png")).unwrap();
    let unknown = br#"{"version": 1, "steps": [{"filter": "teleport"}]}"#;
    for (name, content) in
        [("empty.png", &[][..]), ("cut.png", &whole[..whole.len() / 2]), ("text.jpg", b"{"), ("new.json", unknown)]
    {
        std::fs::write(folder.path(name), content).unwrap();
    }
    let before = folder.names();
    for (arguments, words) in [
        ("missing.png -o o.png", &["missing.png"][..]),
        ("empty.png -o o.png", &["empty.png", "empty"]),
        ("cut.png -o o.png", &["cut.png", "truncated"]),
        ("text.jpg -o o.png", &["text.jpg"]),
        ("in.png -o o.png --recipe text.jpg", &["text.jpg", "line 1"]),
        ("in.png -o o.png --recipe new.json", &["step 1", "teleport"]),
        ("in.png -o o.png -f shuffle:order=RGBA,second=gone.png", &["gone.png"]),
        ("in.png -o nowhere/o.png", &["nowhere"]),
        ("in.png -o o.webp -f pad:left=20000", &["o.webp", "16383"]),
    ] {
        folder.run(&format!("export {arguments}")).fails(1, words);
    }
    assert_eq!(folder.names(), before);
}

#[test]
fn a_file_is_replaced_only_on_request_and_an_input_never() {
    let folder = Folder::new();
    let original = std::fs::read(folder.path("in.png")).unwrap();
    std::fs::write(folder.path("o.png"), "precious").unwrap();
    folder.run("export in.png -o o.png").fails(1, &["o.png", "--overwrite"]);
    folder.run("export in.png -o p.png --timings o.png").fails(1, &["o.png", "--overwrite"]);
    assert_eq!(std::fs::read(folder.path("o.png")).unwrap(), b"precious");
    folder.run("export in.png -o o.png --overwrite").succeeds();

    std::fs::hard_link(folder.path("in.png"), folder.path("linked.png")).unwrap();
    for arguments in [
        "in.png -o in.png",
        "in.png -o ./linked.png",
        "in.png -o . --format png",
        "in.png -o q.png --save-recipe in.png",
        "o.png -o in.png -f shuffle:second=in.png",
    ] {
        folder.run(&format!("export {arguments} --overwrite")).fails(1, &["never replaced"]);
    }
    assert!(std::fs::read(folder.path("in.png")).unwrap() == original);
}

#[test]
fn several_photos_go_to_a_folder_past_a_bad_one_but_never_to_one_name() {
    let folder = Folder::new();
    std::fs::write(folder.path("bad.png"), "no").unwrap();
    folder.run("export bad.png in.png -o out --format tif").fails(1, &["1 of 2", "bad.png"]);
    assert!(folder.path("out/in.tif").exists());
    folder.run("export in.png out/in.tif -o clash --format jpg --overwrite").fails(1, &["both"]);
    assert!(!folder.path("clash").exists());
}

#[test]
fn a_path_longer_than_260_characters_is_read_and_replaced() {
    let folder = Folder::new();
    let deep = vec!["a-long-name".repeat(8); 4].join("/");
    std::fs::create_dir_all(folder.path(&deep)).unwrap();
    folder.run(&format!("export in.png -o {deep}/a.png")).succeeds();
    folder.write(&format!("{deep}/b.png"), "old");
    folder.run(&format!("export {deep}/a.png -o {deep}/b.png --overwrite")).succeeds();
    assert!(folder.image(&format!("{deep}/b.png")) == folder.image("in.png"));
}

#[cfg(windows)]
#[test]
fn wildcards_are_expanded_and_brackets_are_part_of_a_name() {
    let folder = Folder::new();
    folder.write("i[n].png", "no");
    folder.run("export i[n].png -o o.png").fails(1, &["i[n].png"]);
    folder.run("export *.PNG -o out --format tif").fails(1, &["1 of 2", "i[n].png"]);
    assert!(folder.path("out/in.tif").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_opens_and_finds_its_sidecar() {
    use std::os::unix::ffi::OsStrExt;
    let folder = Folder::new();
    let named = |name: &[u8]| folder.0.path().join(std::ffi::OsStr::from_bytes(name));
    std::fs::copy(folder.path("in.png"), named(b"caf\xe9 1")).unwrap();
    std::fs::write(
        named(b"caf\xe9 1.darkslide.json"),
        r#"{"version": 1, "steps": [{"filter": "pad", "params": {"top": 2}}]}"#,
    )
    .unwrap();
    folder.run_with("export -o o.png", |command| _ = command.arg(named(b"caf\xe9 1"))).succeeds();
    assert_eq!(folder.image("o.png").height(), 50);
}

#[cfg(target_os = "linux")]
#[test]
fn without_opencl_it_says_what_to_install() {
    let folder = Folder::new();
    let hide = |command: &mut std::process::Command| {
        _ = command.env("OCL_ICD_VENDORS", folder.0.path()).env_remove("OCL_ICD_FILENAMES")
    };
    folder.run_with("export in.png -o o.png", hide).fails(1, &["pocl-opencl-icd", "Windows", "macOS"]);
    folder.run_with("filters", hide).succeeds();
}

#[test]
fn filters_and_devices_are_listed_as_json() {
    let folder = Folder::new();
    let filters = folder.run("filters --json").json();
    let named =
        |list: &Json, name: &str| list.as_array().unwrap().iter().find(|item| item["name"] == name).unwrap().clone();
    let canny = named(&filters, "canny");
    let aperture = named(&canny["params"], "aperture");
    assert_eq!([&aperture["default"], &aperture["min"], &aperture["max"]], [3, 3, 7]);
    assert_eq!(named(&canny["params"], "output")["default"], "edges");
    assert_eq!(folder.run("filters canny --json").json(), json!([canny]));
    assert_eq!(
        folder
            .run("devices --json")
            .json()
            .as_array()
            .unwrap()
            .iter()
            .filter(|device| device["chosen"] == true)
            .count(),
        1
    );
}

#[test]
fn bench_and_timings_list_the_kernels_that_ran() {
    let folder = Folder::new();
    let steps = |frame: &Json| -> Vec<u64> {
        let mut steps: Vec<u64> =
            frame["kernels"].as_array().unwrap().iter().map(|kernel| kernel["step"].as_u64().unwrap()).collect();
        steps.dedup();
        steps
    };
    let stack = "-f blur -f unsharp --frames 3 --json --size 200x100";
    for (drag, expected) in [("", &[0, 1, 2][..]), ("--drag 2.gain --view 100x100", &[2, 0])] {
        let report = folder.run(&format!("bench {stack} {drag}")).json();
        let frames = report["frames"].as_array().unwrap();
        assert!(frames.len() == 3 && report["copy_ms"].as_f64() > Some(0.0) && report["device"].is_string());
        for frame in frames {
            assert_eq!(steps(frame), expected);
            assert!(
                frame["uploaded_bytes"] == 0
                    && frame["peak_device_bytes"].as_u64() > Some(0)
                    && frame["wall_ms"].is_f64()
            );
        }
    }
    folder.run("export in.png -o o.png -f blur --timings t.json").succeeds();
    let frame: Json = serde_json::from_slice(&std::fs::read(folder.path("t.json")).unwrap()).unwrap();
    assert!(steps(&frame) == [0, 1, 0] && frame["exact"] == true && frame["uploaded_bytes"] == 64 * 48 * 3);
}

const KERNEL: &str = "// param: level min=0 max=1 default=1\nfloat4 filter(Image image, int x, int y, Params p) {\n    return p.level;\n}\n";

#[test]
fn a_users_kernel_is_a_filter_and_its_recipe_says_when_it_is_missing_or_changed() {
    let folder = Folder::new();
    std::fs::write(folder.path("flat.cl"), KERNEL).unwrap();
    let listed = folder.run("filters flat --json --filter-file=flat.cl").json();
    assert_eq!((&listed[0]["params"][0]["name"], &listed[0]["params"][0]["max"]), (&json!("level"), &json!(1.0)));
    folder
        .run("export in.png -o a.png -f flat:level=0.2 --filter-file flat.cl --save-recipe in.png.darkslide.json")
        .succeeds();
    assert_eq!(folder.image("a.png")[(3, 3)], Rgb([51; 3]));

    // Its source lies beside the photo and the sidecar, and is not run.
    folder.run("export in.png -o b.png").fails(1, &["\"flat\" is missing", "--filter-file"]);
    std::fs::write(folder.path("flat.cl"), format!("\u{feff}{}", KERNEL.replace('\n', "\r\n"))).unwrap();
    assert!(!folder.run("export in.png -o b.png --filter-file flat.cl").succeeds().err.contains("changed"));
    std::fs::write(folder.path("flat.cl"), KERNEL.replace("return ", "return 2.0f * ")).unwrap();
    assert!(folder.run("export in.png -o c.png --filter-file flat.cl").succeeds().err.contains("flat.cl has changed"));
    assert_eq!(folder.image("c.png")[(3, 3)], Rgb([102; 3]));
    std::fs::write(folder.path("flat.cl"), KERNEL.replace("level", "height")).unwrap();
    folder.run("export in.png -o d.png --filter-file flat.cl").fails(1, &["its source has changed", "level"]);
}

#[test]
fn a_bad_kernel_is_named_with_its_line() {
    let folder = Folder::new();
    std::fs::write(folder.path("flat.cl"), KERNEL.replace("p.level", "p.lever")).unwrap();
    for command in ["export in.png -o a.png -f flat", "bench --size 8x8 -f flat", "filters"] {
        folder.run(&format!("{command} --filter-file flat.cl")).fails(1, &["flat.cl:3", "lever"]);
    }
    std::fs::write(folder.path("flat.cl"), KERNEL.replace("max=1", "max=x")).unwrap();
    folder.run("filters --filter-file flat.cl").fails(1, &["flat.cl:1", "max must be a number"]);
    folder.run("filters --filter-file gone.cl").fails(1, &["gone.cl"]);
    assert_eq!(folder.names(), ["flat.cl", "in.png"]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_filters_folder_is_read_and_one_bad_file_in_it_stops_nothing() {
    let (folder, filters) = (Folder::new(), "data/darkslide/filters");
    std::fs::create_dir_all(folder.path(filters)).unwrap();
    std::fs::write(folder.path(filters).join("flat.cl"), KERNEL).unwrap();
    std::fs::write(folder.path(filters).join("bad.cl"), [0xff, 0xfe, 0]).unwrap();
    assert!(folder.run("export in.png -o a.png -f flat").succeeds().err.contains("bad.cl: it is not UTF-8"));
    assert_eq!(folder.image("a.png")[(3, 3)], Rgb([255; 3]));
}

#[test]
fn the_manual_pages_and_completions_cover_the_commands() {
    let folder = Folder::new();
    folder.run("--generate made").succeeds();
    for (name, expected) in [
        ("darkslide.1", r"darkslide\-export(1)"),
        ("darkslide-export.1", r"\-\-color\-space"),
        ("darkslide.bash", "display-p3"),
        ("_darkslide", "display-p3"),
        ("darkslide.fish", "display-p3"),
    ] {
        assert!(std::fs::read_to_string(folder.path("made").join(name)).unwrap().contains(expected), "{name}");
    }
    // zsh must look for the command in the first word, and offer files there too.
    let zsh = std::fs::read_to_string(folder.path("made/_darkslide")).unwrap();
    assert!(zsh.contains("_darkslide_commands; _files") && !zsh.contains("$line[2]") && !zsh.contains("::paths"));
    folder.run("--generate in.png").fails(1, &["cannot write into in.png"]);
    for line in ["--generate other in.png", "--generate other -f blur", "--generate other devices"] {
        folder.run(line).fails(2, &["--generate"]);
    }
    assert!(!folder.path("other").exists());
}
