//! The whole program on drivers that crash, hang or lie. `fixtures/mock_driver.c` puts those faults in front of PoCL.
#![cfg(target_os = "linux")]

mod program;

use std::path::Path;
use std::process::Command;

use program::{Folder, Outcome};

const INVERT: &str = "export in.png -o out.png --overwrite -f value-invert";

/// A computer with a cache of its own, whose first device has a fault.
struct Computer {
    folder: Folder,
    fault: &'static str,
    /// Whether the fault is in a driver of its own, beside PoCL, and not in front of the loader.
    is_icd: bool,
}

impl Computer {
    fn with(fault: &'static str) -> Self {
        let folder = Folder::new();
        let is_icd = fault.starts_with("icd");
        folder.write("mock.c", include_str!("fixtures/mock_driver.c"));
        let mut compile = Command::new("cc");
        compile.current_dir(folder.path("")).args(["-shared", "-fPIC", "-o", "mock.so", "mock.c", "-ldl"]);
        // What the mock does not define is found in the loader.
        compile.args(if is_icd { &["-DBROKEN_ICD"][..] } else { &["-Wl,--no-as-needed", "-l:libOpenCL.so.1"] });
        assert!(compile.status().unwrap().success());
        std::fs::create_dir(folder.path("vendors")).unwrap();
        folder.write("vendors/pocl.icd", std::fs::read("/etc/OpenCL/vendors/pocl.icd").expect("these tests need PoCL"));
        if is_icd {
            folder.write("vendors/broken.icd", folder.path("mock.so").to_str().unwrap());
        }
        Self { folder, fault, is_icd }
    }

    fn run(&self, line: &str) -> Outcome {
        self.folder.run_with(line, |command| {
            command.env("MOCK_FAULT", self.fault).env("OCL_ICD_VENDORS", self.folder.path("vendors"));
            command.env("XDG_CACHE_HOME", self.folder.path("cache")).env_remove("DARKSLIDE_DEVICE");
            // PoCL's own cache is shared, so that these tests compile each program only once between them.
            command.env("POCL_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("pocl"));
            if self.fault.contains("hang") {
                command.env("DARKSLIDE_DRIVER_TIMEOUT", "3");
            }
            if !self.is_icd {
                command.env("OPENCL_DYLIB_PATH", self.folder.path("mock.so")).env("POCL_DEVICES", "pthread pthread");
            }
        })
    }

    fn breakdowns(&self) -> usize {
        std::fs::read_to_string(self.folder.path("breakdowns")).unwrap_or_default().lines().count()
    }

    /// Runs an export of inverted values, checks the picture, and returns the messages.
    #[track_caller]
    fn inverts(&self, line: &str) -> String {
        let messages = self.run(line).succeeds().err;
        let brightest = |pixel: &image::Rgb<u8>| pixel.0.into_iter().max().unwrap();
        let [before, after] = ["in.png", "out.png"].map(|name| self.folder.image(name));
        assert!(before.pixels().zip(after.pixels()).all(|(a, b)| brightest(b).abs_diff(255 - brightest(a)) <= 1));
        messages
    }
}

#[track_caller]
fn assert_has(text: &str, words: &[&str]) {
    assert!(words.iter().all(|word| text.contains(word)), "{words:?} are not all in: {text}");
}

#[test]
fn a_driver_that_crashes_or_hangs_as_it_loads_hides_no_other_and_is_not_loaded_again() {
    for (fault, how) in [("icd-crashes", "crashed"), ("icd-hangs", "gave no answer")] {
        let computer = Computer::with(fault);
        let listed = computer.run("devices").succeeds();
        assert_has(&listed.out, &["Portable Computing Language"]);
        assert_has(&listed.err, &["mock.so", how, "--forget"]);
        let breakdowns = computer.breakdowns();
        assert_has(&computer.run("devices --report").succeeds().out, &["Passed over", "mock.so", "Chosen: device 0"]);
        assert_eq!(computer.breakdowns(), breakdowns);
    }
}

#[test]
fn a_driver_that_breaks_without_a_change_of_its_files_ends_the_program_only_once() {
    let mut computer = Computer::with("icd-is-sound");
    computer.run("devices").succeeds();
    computer.fault = "icd-crashes";
    assert_eq!(computer.run("devices").status, None);
    assert_has(&computer.run("devices").succeeds().err, &["mock.so", "crashed"]);
    computer.fault = "icd-is-sound";
    assert!(!computer.run("devices --forget").succeeds().err.contains("mock.so"));
}

#[test]
fn a_platform_that_the_loader_cannot_hide_is_not_asked_for_its_devices() {
    let computer = Computer::with("listing-crashes");
    computer.run(INVERT).fails(1, &["no OpenCL device", "Portable Computing Language crashed"]);
    assert_has(&computer.run("devices --report").succeeds().out, &["crashed", "No OpenCL device"]);
}

#[test]
fn an_old_device_is_passed_over_and_an_accelerator_comes_last() {
    assert_has(&Computer::with("none").run("devices").succeeds().out, &["* 0  Mock GPU"]);
    let listed = Computer::with("old").run("devices").succeeds();
    assert!(listed.out.starts_with("* 0  Mock CPU") && !listed.out.contains("Mock GPU"), "{}", listed.out);
    assert_has(&listed.err, &["Mock GPU", "OpenCL 1.1"]);
    assert_has(
        &Computer::with("accelerator").run("devices").succeeds().out,
        &["Mock GPU: accelerator", "* 1  Mock CPU"],
    );
}

#[test]
fn a_compiler_that_crashes_on_a_fused_program_gets_the_steps_one_by_one() {
    let computer = Computer::with("fused-build-crashes");
    let line = format!("{INVERT} -f exposure:ev=0.001");
    assert_has(&computer.inverts(&line), &["Mock GPU crashed", "one by one"]);
    assert_eq!(computer.inverts(&line), "");
    assert_eq!(computer.breakdowns(), 1);
}

#[test]
fn a_compiler_that_crashes_or_hangs_on_the_hints_gets_a_plainer_build() {
    // This also fills PoCL's cache with the plainer build, so that no sound build comes near the limit.
    assert_has(&Computer::with("hints-crash").inverts(INVERT), &["Mock GPU crashed", "without unrolling"]);
    let computer = Computer::with("hints-hang");
    assert_has(&computer.inverts(INVERT), &["Mock GPU gave no answer", "without unrolling"]);
    assert_eq!(computer.inverts(INVERT), "");
    assert_eq!(computer.breakdowns(), 1);
}

#[test]
fn a_crash_at_the_first_launch_of_a_users_kernel_is_survived_too() {
    let computer = Computer::with("launch-crashes");
    let kernel =
        "// encoding: encoded\nfloat4 filter(Image image, int x, int y, Params p) { return pixel_at(image, x, y); }";
    computer.folder.write("mine.cl", kernel);
    let messages = computer.inverts(&format!("{INVERT} --filter-file mine.cl -f mine"));
    assert_has(&messages, &["mine.cl", "without optimization"]);
}

#[test]
fn when_no_build_survives_the_next_device_serves_and_that_is_remembered_until_it_is_forgotten() {
    let computer = Computer::with("build-crashes");
    assert_has(&computer.inverts(INVERT), &["Mock GPU crashed", "goes on with Mock CPU"]);
    let breakdowns = computer.breakdowns();
    assert_has(&computer.inverts(INVERT), &["goes on with Mock CPU"]);
    computer.run(&format!("{INVERT} --device gpu")).fails(1, &["Mock GPU crashed", "choose another device"]);
    assert_has(&computer.run("devices --report").succeeds().out, &["Its compiler crashed", "without optimization"]);
    assert_eq!(computer.breakdowns(), breakdowns);
    computer.run("devices --forget").succeeds();
    computer.inverts(INVERT);
    assert_eq!(computer.breakdowns(), 2 * breakdowns);
}

#[test]
fn a_wrong_clock_is_noticed() {
    for fault in ["slow-clock", "stopped-clock"] {
        assert_has(&Computer::with(fault).run("devices --report").succeeds().out, &["Its clock is wrong"]);
    }
    assert_has(&Computer::with("none").run("devices --report").succeeds().out, &["Its clock agrees"]);
}
