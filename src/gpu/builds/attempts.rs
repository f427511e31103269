//! Builds one program in a helper, in ever plainer styles for as long as the compiler crashes, hangs or gives up.

use std::time::{Duration, Instant};

use super::failures::Failures;
use crate::gpu::binaries::Entry;
use crate::gpu::helper::{Breakdown, BuildRequest, Helper, Reply, Request};
use crate::gpu::records::DriverRecord;
use crate::gpu::source::Style;
use crate::gpu::{Device, Error, ProgramSource, listing};

/// Many times what the largest kernel takes, so that a slow or busy computer is not taken for a hung one.
const BUILD_LIMIT: Duration = Duration::from_secs(180);

#[derive(Clone)]
pub struct Built {
    pub style: Style,
    /// Empty if the program must be compiled in this process: the driver gives no binaries, or there is no helper.
    pub binary: Vec<u8>,
}

enum Attempt {
    Built(Vec<u8>),
    Refused {
        log: String,
    },
    BrokeDown(Breakdown),
    /// Why no helper can do it.
    NoHelper(String),
}

pub fn entry(device: &Device, source: &ProgramSource, style: Style) -> Entry {
    Entry::new(device, style.options(device), &source.text_in(style))
}

/// Where the binary is if the program has been built: under the first style that the compiler has not crashed on.
pub fn stored(device: &Device, source: &ProgramSource) -> Option<(Style, Entry)> {
    if !source.uses_stored_binary {
        return None;
    }
    for &style in source.styles() {
        let entry = entry(device, source, style);
        if entry.exists() {
            return Some((style, entry));
        }
        DriverRecord::of(device).crash(&entry.hash)?;
    }
    None
}

/// Uses `helper` if there is one, and leaves one there if it can serve again.
pub fn build(helper: &mut Option<Helper>, device: &Device, source: &ProgramSource) -> Result<Built, Error> {
    let mut failures = Failures::new(device, source);
    for &style in source.styles() {
        if failures.recall(style) {
            continue;
        }
        let binary = match attempt(helper, device, source, style) {
            Attempt::Built(binary) => binary,
            Attempt::NoHelper(reason) => {
                log::warn!("\"{}\" is compiled unguarded, because {reason}", source.name);
                Vec::new()
            }
            Attempt::Refused { log } if style == Style::Usual && names_a_line(&log) => {
                return Err(Error::Build { device: device.name.clone(), log });
            }
            Attempt::Refused { log } => {
                failures.add_refusal(style, log);
                continue;
            }
            Attempt::BrokeDown(breakdown) => {
                failures.add_crash(style, &breakdown.to_string());
                continue;
            }
        };
        if source.uses_stored_binary {
            entry(device, source, style).store(&binary);
        }
        failures.end_with_success(style);
        return Ok(Built { style, binary });
    }
    Err(failures.into_error())
}

/// Whether the log has a place such as `:12:5:`, and so blames the source. Some compilers catch their own crashes, and
/// report them as an error without a place.
fn names_a_line(log: &str) -> bool {
    let is_number: Vec<bool> = log.split(':').map(|field| field.parse::<u32>().is_ok()).collect();
    is_number.windows(2).any(|pair| pair == [true, true])
}

/// Tries a second time, in a new helper, after a failure that may not be this program's.
fn attempt(kept: &mut Option<Helper>, device: &Device, source: &ProgramSource, style: Style) -> Attempt {
    kept.take_if(|helper| helper.has_ended());
    // An earlier program may have spoilt it, and a computer's sleep can cost it its device.
    let was_used = kept.is_some();
    let outcome = ask_helper(kept, device, source, style);
    let is_doubtful = match outcome {
        Attempt::BrokeDown(Breakdown::Killed) => true,
        Attempt::BrokeDown(Breakdown::Crashed(_)) | Attempt::NoHelper(_) => was_used,
        _ => false,
    };
    if is_doubtful { ask_helper(kept, device, source, style) } else { outcome }
}

fn ask_helper(kept: &mut Option<Helper>, device: &Device, source: &ProgramSource, style: Style) -> Attempt {
    let mut helper = match kept.take().map_or_else(Helper::start, Ok) {
        Ok(helper) => helper,
        Err(error) => return Attempt::NoHelper(format!("a helper did not start: {error}")),
    };
    let request = Request::Build(BuildRequest {
        skipped_platforms: listing::skipped_platforms(),
        device: device.identity(),
        text: source.text_in(style).into_owned(),
        options: style.options(device).to_owned(),
        kernels: source.kernels.iter().map(|&name| name.to_owned()).collect(),
        empty_launch: source.empty_launch.clone(),
    });
    let started = Instant::now();
    match helper.ask(&request, BUILD_LIMIT) {
        Ok((Reply::Built { launch_failed }, binary)) => {
            log::debug!("compiled \"{}\" in {} ms", source.name, started.elapsed().as_millis());
            if !launch_failed {
                *kept = Some(helper);
            }
            Attempt::Built(binary)
        }
        Ok((Reply::Refused { log }, _)) => {
            // A compiler that has caught its own crash is not used again.
            if names_a_line(&log) {
                *kept = Some(helper);
            }
            Attempt::Refused { log }
        }
        Ok(_) => Attempt::NoHelper(format!("a helper cannot open {}", device.name)),
        Err(breakdown) => Attempt::BrokeDown(breakdown),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_in_the_source_is_told_from_a_compilers_own() {
        assert!(names_a_line("<kernel>:5:8: error: use of undeclared identifier 'x'"));
        assert!(names_a_line("error: /tmp/tempfile_a.cl:12:3: expected ';'"));
        assert!(!names_a_line("CL_BUILD_PROGRAM_FAILURE\nIGC: Internal Compiler Error: Segmentation violation"));
        assert!(!names_a_line("CL_OUT_OF_HOST_MEMORY"));
    }
}
