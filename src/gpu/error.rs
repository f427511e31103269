//! What can go wrong with a device, in words that say what to do next.

use opencl3::error_codes::{CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, ClError};

use super::records::HOW_TO_FORGET;
use super::{INSTALL_HELP, gpu_advice, passed_over};

fn why_no_device() -> String {
    let mut lines: Vec<String> = passed_over().iter().map(|reason| format!("Passed over: {reason}.")).collect();
    lines.extend_from_slice(gpu_advice());
    lines.extend(INSTALL_HELP.map(|(system, help)| format!("{system}: {help}")));
    lines.iter().map(|line| format!("\n  {line}")).collect()
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("no OpenCL device was found.{}", why_no_device())]
    NoDevice,
    #[error("no OpenCL device matches \"{wanted}\". The devices are: {known}")]
    NoSuchDevice { wanted: String, known: String },
    #[error("{device} ran out of memory. Close other programs, lower --memory, or choose another device")]
    OutOfMemory { device: String },
    #[error("{device} could not compile a kernel. Update its driver, or choose another device.\n{log}")]
    Build { device: String, log: String },
    #[error(
        "the compiler of {device} {how} on \"{kernel}\", and no plainer build got past it. Update its driver, or \
         choose another device. {HOW_TO_FORGET}"
    )]
    CompilerCrashed { device: String, kernel: String, how: String },
    #[error("{device} failed to {action} ({status}). Try again, or choose another device")]
    Failed { device: String, action: &'static str, status: String },
}

impl Error {
    pub(super) fn from_status(device: &str, action: &'static str, status: ClError) -> Self {
        let device = device.to_owned();
        match status.0 {
            CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY => Self::OutOfMemory { device },
            _ => Self::Failed { device, action, status: status.to_string() },
        }
    }
}
