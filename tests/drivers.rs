//! The whole program on drivers that crash, hang or lie. `fixtures/mock_driver.c` puts those faults in front of PoCL.
#![cfg(target_os = "linux")]

mod program;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use program::{Folder, Outcome};

const INVERT: &str = "export in.png -o out.png --overwrite -f value-invert";
const OWN_KERNEL: &str =
    "// encoding: encoded\nfloat4 filter(Image image, int x, int y, Params p) { return pixel_at(image, x, y); }";

/// What this does not define is found in the loader.
static MOCK_LOADER: LazyLock<PathBuf> =
    LazyLock::new(|| compile_mock("mock-loader.so", &["-Wl,--no-as-needed", "-l:libOpenCL.so.1"]));
static MOCK_ICD: LazyLock<PathBuf> = LazyLock::new(|| compile_mock("mock.so", &["-DBROKEN_ICD"]));

fn compile_mock(name: &str, options: &[&str]) -> PathBuf {
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(library.parent().unwrap()).unwrap();
    let mut compile = Command::new("cc");
    compile.args(["-shared", "-fPIC", "tests/fixtures/mock_driver.c", "-ldl", "-o"]).arg(&library).args(options);
    assert!(compile.status().unwrap().success());
    library
}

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
        std::fs::create_dir(folder.path("vendors")).unwrap();
        folder.write("vendors/pocl.icd", std::fs::read("/etc/OpenCL/vendors/pocl.icd").expect("these tests need PoCL"));
        if is_icd {
            folder.write("vendors/broken.icd", MOCK_ICD.to_str().unwrap());
        }
        Self { folder, fault, is_icd }
    }

    fn run(&self, line: &str) -> Outcome {
        self.folder.run_with(line, |command| {
            command.env("MOCK_FAULT", self.fault).env("OCL_ICD_VENDORS", self.folder.path("vendors"));
            command.env("XDG_CACHE_HOME", self.folder.path("cache")).env_remove("DARKSLIDE_DEVICE");
            // PoCL's own cache is shared, so that it compiles each program only once for all tests.
            if std::env::var_os("POCL_CACHE_DIR").is_none() {
                command.env("POCL_CACHE_DIR", dirs::cache_dir().unwrap().join("pocl/kcache"));
            }
            if self.fault.contains("hang") {
                command.env("DARKSLIDE_DRIVER_TIMEOUT", "3");
            }
            if !self.is_icd {
                command.env("OPENCL_DYLIB_PATH", &*MOCK_LOADER).env("POCL_DEVICES", "pthread pthread");
            }
        })
    }

    fn breakdowns(&self) -> usize {
        std::fs::read_to_string(self.folder.path("breakdowns")).unwrap_or_default().lines().count()
    }

    /// Makes all that is remembered about drivers two hours old.
    fn let_hours_pass(&self) {
        for folder in self.folder.path("cache/darkslide/drivers").read_dir().unwrap() {
            for file in folder.unwrap().path().read_dir().unwrap() {
                let file = File::open(file.unwrap().path()).unwrap();
                file.set_modified(SystemTime::now() - Duration::from_secs(2 * 60 * 60)).unwrap();
            }
        }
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
fn a_driver_that_begins_to_crash_as_a_device_opens_ends_the_program_only_once() {
    let mut computer = Computer::with("none");
    computer.run("devices").succeeds();
    computer.fault = "opening-crashes";
    assert_eq!(computer.run(INVERT).status, None);
    computer.run(INVERT).fails(1, &["Portable Computing Language crashed"]);
}

#[test]
fn a_breakdown_gets_a_second_chance_after_an_hour_and_no_third() {
    for (fault, sound) in [("icd-crashes", "icd-is-sound"), ("hints-crash", "none")] {
        let mut computer = Computer::with(fault);
        assert_has(&computer.inverts(INVERT), &["crashed"]);
        computer.let_hours_pass();
        assert_has(&computer.inverts(INVERT), &["crashed"]);
        let breakdowns = computer.breakdowns();
        computer.let_hours_pass();
        computer.inverts(INVERT);
        assert_eq!(computer.breakdowns(), breakdowns);

        computer = Computer::with(fault);
        computer.inverts(INVERT);
        computer.fault = sound;
        computer.let_hours_pass();
        assert_eq!(computer.inverts(INVERT), "");
        assert!(!computer.run("devices --report").succeeds().out.contains("crashed"));
    }
}

#[test]
fn a_helper_that_is_killed_or_loses_its_device_is_replaced_without_a_word() {
    let computer = Computer::with("killed-once");
    assert_eq!(computer.inverts(INVERT), "");
    assert_eq!(computer.breakdowns(), 1);

    // These are compiled one after the other.
    let computer = Computer::with("device-is-lost");
    computer.folder.write("one.cl", OWN_KERNEL);
    computer.folder.write("two.cl", OWN_KERNEL.replace("x, y);", "x, y) * 0.5f;"));
    let run = computer.run("filters --filter-file one.cl --filter-file two.cl").succeeds();
    assert_eq!(run.err, "");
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
    let breakdowns = computer.breakdowns();
    assert_eq!(computer.inverts(&line), "");
    assert_eq!(computer.breakdowns(), breakdowns);
}

#[test]
fn a_compiler_that_crashes_gives_up_or_hangs_on_the_hints_gets_a_plainer_build() {
    // The first fills PoCL's cache with the plainer build, so that no sound build comes near the limit of the last.
    for (fault, how) in
        [("hints-crash", "crashed"), ("hints-refused", "reported an error"), ("hints-hang", "no answer")]
    {
        let computer = Computer::with(fault);
        assert_has(&computer.inverts(INVERT), &["Mock GPU", how, "without unrolling"]);
        let breakdowns = computer.breakdowns();
        assert_eq!(computer.inverts(INVERT), "");
        assert_eq!(computer.breakdowns(), breakdowns);
    }
}

#[test]
fn a_crash_at_the_first_launch_of_a_users_kernel_is_survived_too() {
    let computer = Computer::with("launch-crashes");
    computer.folder.write("mine.cl", OWN_KERNEL);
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
    assert!(computer.breakdowns() >= breakdowns + 3);
}

#[test]
fn a_wrong_clock_is_noticed() {
    for fault in ["slow-clock", "stopped-clock"] {
        assert_has(&Computer::with(fault).run("devices --report").succeeds().out, &["Its clock is wrong"]);
    }
    assert_has(&Computer::with("none").run("devices --report").succeeds().out, &["Its clock agrees"]);
}
