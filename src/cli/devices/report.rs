//! `darkslide devices --report`: what a bug report needs. It works without a device, and names no photo.

use std::env::consts::{ARCH, OS};

use crate::cli::failure::Failure;
use crate::cli::terminal::print;
use crate::document::UserDirs;
use crate::gpu::records::DriverRecord;
use crate::gpu::{self, Device};
use crate::pipeline::Engine;

/// The variables whose names start so change what the window or a driver does.
const VARIABLES: [&str; 9] = [
    "DARKSLIDE_",
    "OCL_ICD_",
    "OPENCL_",
    "RUSTICL_",
    "POCL_",
    "CL_CONFIG_",
    "CUDA_VISIBLE",
    "XDG_SESSION_TYPE",
    "XDG_CURRENT_DESKTOP",
];

pub fn run(wanted: Option<&str>, user_dirs: &UserDirs) -> Result<(), Failure> {
    print(format_args!("Darkslide {} on {OS} {ARCH}", env!("CARGO_PKG_VERSION")))?;
    let release = std::fs::read_to_string("/etc/os-release").unwrap_or_default();
    if let Some(name) = release.lines().find_map(|line| line.strip_prefix("PRETTY_NAME=")) {
        print(format_args!("System: {}", name.trim_matches('"')))?;
    }
    print(format_args!("Cores: {}", std::thread::available_parallelism().map_or(1, usize::from)))?;
    for (name, value) in std::env::vars_os() {
        if VARIABLES.iter().any(|start| name.to_string_lossy().starts_with(start)) {
            print(format_args!("Variable: {}={}", name.display(), value.display()))?;
        }
    }
    if let Some(file) = user_dirs.log_file() {
        print(format_args!("Log: {}", file.display()))?;
    }
    for library in gpu::libraries() {
        print(format_args!("Driver library: {library}"))?;
    }
    for device in gpu::list() {
        describe(device)?;
    }
    print("")?;
    for reason in gpu::passed_over() {
        print(format_args!("Passed over: {reason}."))?;
    }
    for advice in gpu::gpu_advice() {
        print(advice)?;
    }
    // Last, so that all else has been printed if running a kernel goes badly.
    match gpu::choose(wanted) {
        Ok(device) => {
            print(format_args!("Chosen: device {}", device.index))?;
            match Engine::on(device, None).and_then(|mut engine| engine.check_clock()) {
                Ok(clock) => print(format_args!("Its clock {}.", clock.verdict())),
                Err(error) => print(format_args!("It does not work: {error}")),
            }
        }
        Err(gpu::Error::NoDevice) => print("No OpenCL device was found."),
        Err(error) => print(error),
    }
}

fn describe(device: &Device) -> Result<(), Failure> {
    let record = DriverRecord::of(device);
    print(format_args!("\nDevice {}: {} ({})", device.index, device.name, device.kind.name()))?;
    print(format_args!("  Driver: {} {}, {}", device.platform, device.driver, device.version))?;
    print(format_args!(
        "  Memory: {} MiB, {} MiB in one buffer, {} KiB local",
        device.memory_bytes >> 20,
        device.max_buffer_bytes >> 20,
        device.local_bytes >> 10
    ))?;
    print(format_args!("  Compute units: {}, with work-groups of up to {}", device.compute_units, device.max_group))?;
    print(format_args!("  Last self-test: {}", record.self_test().as_deref().unwrap_or("none")))?;
    for crash in record.crashes() {
        print(format_args!("  Its compiler {crash}"))?;
    }
    Ok(())
}
