//! Devices, programs, buffers, the queue and its events. The only module that calls OpenCL.
//!
//! A driver is foreign code, which can crash, hang or lie. So whatever it has not been seen to survive happens first in
//! a `helper` process: `listing` its devices, and the `builds` of programs. `records` remembers how that went.
#![allow(unsafe_code)]

mod advice;
mod binaries;
mod builds;
mod clock;
mod device;
mod error;
mod faults;
pub mod helper;
#[cfg(target_os = "linux")]
mod huge_pages;
mod listing;
#[cfg(target_os = "linux")]
mod mapped;
mod memory;
mod program;
mod queue;
pub mod records;
mod source;
pub mod warnings;

pub use advice::{INSTALL_HELP, gpu_advice};
pub use builds::Build;
pub use clock::Clock;
pub use device::{Device, DeviceKind, choose, next_after};
pub use error::Error;
pub use faults::Faults;
#[cfg(test)]
pub use faults::Site;
pub use helper::idle::end_idle_helpers;
pub use listing::{libraries, list, passed_over, screen_drivers};
pub use memory::{Area, Buffer, Pinned};
pub use program::{Compiler, Program};
pub use queue::{Argument, Event, Gpu};
pub use source::{BlankArgument, EmptyLaunch, ProgramSource};
