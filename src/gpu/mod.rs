//! Devices, programs, buffers, the queue and its events. The only module that calls OpenCL.
#![allow(unsafe_code)]

mod binaries;
mod device;
mod error;
mod faults;
#[cfg(target_os = "linux")]
mod mapped;
mod memory;
mod program;
mod queue;

pub use device::{Device, DeviceKind, choose, list};
pub use error::{Error, INSTALL_HELP};
pub use faults::Faults;
#[cfg(test)]
pub use faults::Site;
pub use memory::{Area, Buffer, Pinned};
pub use program::{Compiler, Program};
pub use queue::{Argument, Event, Gpu};
