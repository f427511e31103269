//! Builds one program in a helper, in ever plainer styles for as long as the compiler crashes or hangs.

use std::time::{Duration, Instant};

use crate::gpu::binaries::Entry;
use crate::gpu::helper::{Breakdown, BuildRequest, Helper, Reply, Request};
use crate::gpu::records::{DriverRecord, HOW_TO_FORGET};
use crate::gpu::source::Style;
use crate::gpu::{Device, Error, ProgramSource, listing, warnings};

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
    Refused { log: String },
    BrokeDown(Breakdown),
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
    let record = DriverRecord::of(device);
    // How the usual build failed.
    let mut first_crash = None;
    let mut is_news = false;
    for &style in source.styles() {
        let entry = entry(device, source, style);
        if let Some(how) = record.crash(&entry.hash) {
            first_crash.get_or_insert(how);
            continue;
        }
        let mut outcome = attempt(helper, device, source, style);
        // Once is no fault of the driver's. Twice, and it is likely that the compiler takes all memory.
        if matches!(outcome, Attempt::BrokeDown(Breakdown::Killed)) {
            outcome = attempt(helper, device, source, style);
        }
        let how = match outcome {
            Attempt::Built(binary) => {
                if source.uses_stored_binary {
                    entry.store(&binary);
                }
                if is_news && let Some(how) = &first_crash {
                    warn(device, source, how, &format!("It was built {}, and may be slower", style.description()));
                }
                return Ok(Built { style, binary });
            }
            Attempt::Refused { log } if style == Style::Usual => {
                return Err(Error::Build { device: device.name.clone(), log });
            }
            Attempt::Refused { .. } => "reported an error".to_owned(),
            Attempt::BrokeDown(breakdown) => breakdown.to_string(),
        };
        let what = format!("\"{}\", built {}", source.name, style.description());
        log::warn!("the compiler of {} {how} on {what}", device.name);
        record.note_crash(&entry.hash, &how, &what);
        first_crash.get_or_insert(how);
        is_news = true;
    }
    let how = first_crash.unwrap_or_default();
    if is_news && source.is_fused {
        warn(device, source, &how, "Those steps run one by one instead");
    }
    Err(Error::CompilerCrashed { device: device.name.clone(), kernel: source.name.clone(), how })
}

fn warn(device: &Device, source: &ProgramSource, how: &str, remedy: &str) {
    warnings::post(format!("the compiler of {} {how} on \"{}\". {remedy}. {HOW_TO_FORGET}", device.name, source.name));
}

fn attempt(kept: &mut Option<Helper>, device: &Device, source: &ProgramSource, style: Style) -> Attempt {
    kept.take_if(|helper| helper.has_ended());
    let mut helper = match kept.take().map_or_else(|| Helper::start(|_| {}), Ok) {
        Ok(helper) => helper,
        Err(error) => {
            log::warn!("\"{}\" is compiled unguarded, because a helper did not start: {error}", source.name);
            return Attempt::Built(Vec::new());
        }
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
            *kept = Some(helper);
            Attempt::Refused { log }
        }
        Ok(_) => {
            log::warn!("\"{}\" is compiled unguarded, because a helper cannot open {}", source.name, device.name);
            Attempt::Built(Vec::new())
        }
        Err(breakdown) => Attempt::BrokeDown(breakdown),
    }
}
