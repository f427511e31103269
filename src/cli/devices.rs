//! `darkslide devices`: lists the OpenCL devices, or tests one.

use serde_json::{Value as Json, json};

use super::failure::Failure;
use super::terminal::{print, tell};
use crate::gpu::{self, Device};
use crate::pipeline::{self, Check, Engine, self_test};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Check the chosen device's driver: random vector kernels, and each filter on a known answer
    #[arg(long)]
    self_test: bool,
    /// The seed of the self-test's random kernels
    #[arg(long, default_value_t = 1, requires = "self_test")]
    seed: u64,
}

pub fn run(arguments: &Arguments, wanted: Option<String>) -> Result<(), Failure> {
    let chosen = gpu::choose(wanted.as_deref()).map_err(pipeline::Error::from)?;
    let mut listed: Vec<Json> =
        gpu::list().iter().map(|device| device_json(device, device.index == chosen.index)).collect();
    if !arguments.json {
        for device in gpu::list() {
            print(line(device, device.index == chosen.index))?;
        }
    }
    let mut checks = Vec::new();
    if arguments.self_test {
        tell(format_args!("Testing {} with seed {}", chosen.name, arguments.seed));
        self_test(&mut Engine::on(chosen.clone(), None)?, arguments.seed, |check| {
            tell(format_args!("  {:<4} {}", if check.failures.is_empty() { "ok" } else { "FAIL" }, check.name));
            for failure in &check.failures {
                tell(format_args!("       {failure}"));
            }
            checks.push(check);
            true
        });
        let check_json = |check: &Check| json!({"name": check.name, "cases": check.cases, "failures": check.failures});
        listed[chosen.index]["self_test"] = checks.iter().map(check_json).collect();
    }
    if arguments.json {
        print(format_args!("{:#}", Json::from(listed)))?;
    }
    let failed: Vec<&str> =
        checks.iter().filter(|check| !check.failures.is_empty()).map(|check| check.name.as_str()).collect();
    if !failed.is_empty() {
        return Err(format!("{} gets these wrong: {}", chosen.name, failed.join(", ")).into());
    }
    if arguments.self_test && !arguments.json {
        print(format_args!("Self-test passed: {} cases", checks.iter().map(|check| check.cases).sum::<usize>()))?;
    }
    Ok(())
}

fn line(device: &Device, chosen: bool) -> String {
    let Device { index, name, platform, driver, .. } = device;
    let (mark, kind, mib) = (if chosen { '*' } else { ' ' }, device.kind.name(), device.memory_bytes >> 20);
    format!("{mark} {index}  {name}: {kind}, {mib} MiB ({platform} {driver})")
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
