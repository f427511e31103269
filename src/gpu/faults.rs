//! The gate that every OpenCL call passes through, where tests make chosen calls fail.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use opencl3::error_codes::{CL_BUILD_PROGRAM_FAILURE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES, ClError};

use super::Error;

/// The kinds of call, which are counted and failed apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    Allocate,
    Build,
    Command,
}

/// By site: how many calls there have been, and the numbers of those that must fail.
#[derive(Default)]
struct State {
    calls: [usize; 3],
    failing: [Range<usize>; 3],
}

#[derive(Clone, Default)]
pub struct Faults(Arc<Mutex<State>>);

impl Faults {
    /// Restarts the count of calls at `site`, and fails those whose numbers are in `calls`.
    #[cfg(test)]
    pub fn inject(&self, site: Site, calls: Range<usize>) {
        let mut state = self.0.lock().unwrap();
        state.calls[site as usize] = 0;
        state.failing[site as usize] = calls;
    }

    #[cfg(test)]
    pub fn calls(&self, site: Site) -> usize {
        self.0.lock().unwrap().calls[site as usize]
    }

    /// Counts a call, and fails if a test has asked for that.
    pub(super) fn pass(&self, site: Site) -> opencl3::Result<()> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let call = state.calls[site as usize];
        state.calls[site as usize] += 1;
        if !state.failing[site as usize].contains(&call) {
            return Ok(());
        }
        Err(ClError(match site {
            Site::Allocate => CL_MEM_OBJECT_ALLOCATION_FAILURE,
            Site::Build => CL_BUILD_PROGRAM_FAILURE,
            Site::Command => CL_OUT_OF_RESOURCES,
        }))
    }

    pub(super) fn call<T>(
        &self,
        site: Site,
        device: &str,
        action: &'static str,
        call: impl FnOnce() -> opencl3::Result<T>,
    ) -> Result<T, Error> {
        self.pass(site).and_then(|()| call()).map_err(|status| Error::from_status(device, action, status))
    }
}
