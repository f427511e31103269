//! `darkslide devices`: lists the OpenCL devices, tests one, or prints what a bug report needs.

mod report;

use std::io::Write;

use serde_json::{Value as Json, json};

use super::failure::Failure;
use super::terminal::{print, tell};
use crate::document::UserDirs;
use crate::gpu::records::DriverRecord;
use crate::gpu::{self, Device};
use crate::pipeline::{self, Check, Extent, self_test};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Check the chosen device's driver: random vector kernels, each filter on a known answer, and every other kernel
    #[arg(long)]
    self_test: bool,
    /// Test only the kernels that nearly every edit uses
    #[arg(long, requires = "self_test")]
    quick: bool,
    /// The seed of the self-test's random kernels
    #[arg(long, default_value_t = 1, requires = "self_test")]
    seed: u64,
    /// Print each check as a line of JSON as soon as it ends, for the window
    #[arg(long, hide = true, requires = "self_test", conflicts_with = "json")]
    stream: bool,
    /// Print what a bug report needs to know about this system and its drivers
    #[arg(long, conflicts_with_all = ["json", "self_test"])]
    report: bool,
    /// Forget which drivers and kernels have crashed, so that they are tried again
    #[arg(long)]
    forget: bool,
}

/// What must happen before any driver is loaded.
pub fn prepare(arguments: &Arguments) -> Result<(), Failure> {
    if arguments.forget {
        gpu::records::forget().map_err(|error| format!("cannot remove the drivers' records: {error}"))?;
    }
    Ok(())
}

pub fn run(arguments: &Arguments, wanted: Option<String>, user_dirs: &UserDirs) -> Result<(), Failure> {
    if arguments.report {
        return report::run(wanted.as_deref(), user_dirs);
    }
    let chosen = gpu::choose(wanted.as_deref()).map_err(pipeline::Error::from)?;
    let mut listed: Vec<Json> =
        gpu::list().iter().map(|device| device_json(device, device.index == chosen.index)).collect();
    if !arguments.json {
        for device in gpu::list() {
            print(line(device, device.index == chosen.index))?;
        }
    }
    for reason in gpu::passed_over() {
        tell(format_args!("Passed over: {reason}."));
    }
    for advice in gpu::gpu_advice() {
        tell(advice);
    }
    let mut checks = Vec::new();
    if arguments.self_test {
        checks = test(&chosen, arguments)?;
        listed[chosen.index]["self_test"] = json!(checks);
    }
    if arguments.json {
        print(format_args!("{:#}", Json::from(listed)))?;
    }
    if !arguments.self_test {
        return Ok(());
    }
    let failed: Vec<&str> =
        checks.iter().filter(|check| !check.failures.is_empty()).map(|check| check.name.as_str()).collect();
    let record = DriverRecord::of(&chosen);
    if !failed.is_empty() {
        record.note_self_test(&format!("failed at {}", failed.join(", ")));
        return Err(format!("{} gets these wrong: {}", chosen.name, failed.join(", ")).into());
    }
    let cases: usize = checks.iter().map(|check| check.cases).sum();
    let form = if arguments.quick { " of the quick form" } else { "" };
    record.note_self_test(&format!("passed {cases} cases{form}"));
    if !arguments.json {
        print(format_args!("Self-test passed: {cases} cases"))?;
    }
    Ok(())
}

fn test(device: &Device, arguments: &Arguments) -> Result<Vec<Check>, Failure> {
    tell(format_args!("Testing {} with seed {}", device.name, arguments.seed));
    let extent = if arguments.quick { Extent::Quick } else { Extent::Full };
    let mut checks = Vec::new();
    let mut has_reader = true;
    self_test(device, extent, arguments.seed, |check| {
        if arguments.stream {
            // On a line of its own, whatever the driver has printed.
            has_reader = writeln!(std::io::stdout(), "\n{}", json!(check)).is_ok();
        } else {
            tell_check(&check);
        }
        checks.push(check);
        has_reader
    })?;
    if !has_reader {
        return Err("the self-test was stopped, because nothing reads its results".to_owned().into());
    }
    Ok(checks)
}

fn tell_check(check: &Check) {
    let verdict = match (check.failures.is_empty(), check.notes.is_empty()) {
        (false, _) => "FAIL",
        (true, false) => "note",
        (true, true) => "ok",
    };
    tell(format_args!("  {verdict:<4} {}", check.name));
    for detail in check.failures.iter().chain(&check.notes) {
        tell(format_args!("       {detail}"));
    }
}

fn line(device: &Device, chosen: bool) -> String {
    let Device { index, name, platform, driver, .. } = device;
    let mark = if chosen { '*' } else { ' ' };
    format!("{mark} {index}  {name}: {}, {} MiB ({platform} {driver})", device.kind.name(), device.memory_bytes >> 20)
}

fn device_json(device: &Device, chosen: bool) -> Json {
    json!({
        "index": device.index,
        "name": device.name,
        "kind": device.kind.name(),
        "platform": device.platform,
        "driver": device.driver,
        "memory_bytes": device.memory_bytes,
        "chosen": chosen,
    })
}
