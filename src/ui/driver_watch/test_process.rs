//! Runs `darkslide devices --self-test` in a process of its own, so that the driver cannot take the window down.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::gpu::helper::{self, Breakdown};
use crate::gpu::records::{DriverRecord, HOW_TO_FORGET};
use crate::gpu::{Device, warnings};
use crate::pipeline::{Check, Extent};

/// Why a test did not reach its end.
#[derive(Debug, thiserror::Error)]
pub enum Unfinished {
    #[error("the driver {0}")]
    Crashed(Breakdown),
    /// It says nothing about the driver.
    #[error("{0}")]
    Other(String),
}

impl From<io::Error> for Unfinished {
    fn from(error: io::Error) -> Self {
        Self::Other(format!("the test cannot be run: {error}"))
    }
}

#[derive(Default)]
struct State {
    process: Option<Child>,
    is_stopped: bool,
}

/// One thread runs tests with it, and another may stop them through a clone.
#[derive(Clone, Default)]
pub struct TestProcess(Arc<Mutex<State>>);

impl TestProcess {
    /// Blocks, and reports each check as it ends. The outcome goes on the driver's record.
    pub fn run(&self, device: &Device, extent: Extent, mut report: impl FnMut(Check)) -> Result<(), Unfinished> {
        let output = self.start(device, extent)?;
        let mut has_failures = false;
        let mut error = None;
        for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(line.trim_ascii());
            if let Ok(check) = serde_json::from_str::<Check>(&line) {
                has_failures |= !check.failures.is_empty();
                report(check);
            } else if let Some(message) = line.strip_prefix("error: ") {
                error = Some(message.to_owned());
            } else if let Some(warning) = line.strip_prefix("warning: ")
                && warning.ends_with(HOW_TO_FORGET)
            {
                // What the test has worked around is on record now, and so would never be news to this process.
                warnings::post(warning.to_owned());
            }
        }
        let mut process = self.state().process.take().expect("only this thread takes it");
        let status = process.wait()?;
        match (status.code(), error) {
            (Some(0), _) => Ok(()),
            (Some(1), Some(_)) if has_failures => Ok(()),
            (Some(1 | 2), Some(error)) => Err(Unfinished::Other(error)),
            _ => match Breakdown::of(status) {
                Breakdown::Killed => Err(stopped()),
                crash => {
                    DriverRecord::of(device).note_self_test(&format!("did not finish: the driver {crash}"));
                    Err(Unfinished::Crashed(crash))
                }
            },
        }
    }

    /// Ends the test that is running, and refuses later ones. It does not wait.
    pub fn stop(&self) {
        let mut state = self.state();
        state.is_stopped = true;
        if let Some(process) = &mut state.process {
            let _ = process.kill();
        }
    }

    /// Returns all that the test prints.
    fn start(&self, device: &Device, extent: Extent) -> Result<io::PipeReader, Unfinished> {
        let (output, output_end) = io::pipe()?;
        let mut command = helper::this_program()?;
        command.args(["devices", "--self-test", "--stream", "--device", &device.index.to_string()]);
        if extent == Extent::Quick {
            command.arg("--quick");
        }
        command.stdin(Stdio::null()).stdout(output_end.try_clone()?).stderr(output_end);
        let mut state = self.state();
        if state.is_stopped {
            return Err(stopped());
        }
        state.process = Some(command.spawn()?);
        Ok(output)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn stopped() -> Unfinished {
    Unfinished::Other("the test was stopped".to_owned())
}
