//! What can go wrong with a device, in words that say what to do next.

use opencl3::error_codes::{CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, ClError};

/// What to install where there is no OpenCL, by system.
pub const INSTALL_HELP: [(&str, &str); 3] = [
    (
        "Linux",
        "Install the loader (ocl-icd-libopencl1) and your GPU's runtime: nvidia-opencl-icd, intel-opencl-icd or \
         mesa-opencl-icd. Without a GPU, install pocl-opencl-icd (on Fedora and Arch: ocl-icd and pocl).",
    ),
    (
        "Windows",
        "Install the current graphics driver from NVIDIA, AMD or Intel, which includes OpenCL. Without a GPU, install \
         the Intel CPU Runtime for OpenCL Applications.",
    ),
    (
        "macOS",
        "OpenCL is part of macOS, so install the latest system update. In a virtual machine, install PoCL: brew install pocl",
    ),
];

fn install_help() -> String {
    INSTALL_HELP.iter().map(|(system, help)| format!("\n  {system}: {help}")).collect()
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("no OpenCL device was found.{}", install_help())]
    NoDevice,
    #[error("no OpenCL device matches \"{wanted}\". The devices are: {known}")]
    NoSuchDevice { wanted: String, known: String },
    #[error("{device} ran out of memory. Close other programs, lower --memory, or choose another device")]
    OutOfMemory { device: String },
    #[error("{device} could not compile a kernel. Update its driver, or choose another device.\n{log}")]
    Build { device: String, log: String },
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
