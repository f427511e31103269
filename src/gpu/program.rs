//! Compiling, on any thread.

use std::sync::Arc;
use std::time::Instant;

use opencl3::context::Context;
use opencl3::kernel::Kernel;
use opencl3::program::Program as ClProgram;

use super::binaries::Entry;
use super::faults::Site;
use super::{Device, Error, Faults};

/// `-w`, because some drivers print warnings on the user's terminal.
const OPTIONS: &str = "-cl-std=CL1.2 -w";
/// The Oclgrind simulator cannot interpret the intrinsics that optimizing and `restrict` leave behind.
const SIMULATOR_OPTIONS: &str = "-cl-std=CL1.2 -w -cl-opt-disable -Drestrict=";

/// The kernels of one source, in the order that they were asked for.
pub struct Program {
    pub(super) kernels: Vec<Kernel>,
    /// The largest work-group that all of them can run with, which may be under the device's limit.
    pub max_group: usize,
    /// The most local memory that a work-group of one of them takes.
    pub local_bytes: usize,
}

/// Builds programs for one device.
#[derive(Clone)]
pub struct Compiler {
    pub(super) device: Device,
    pub(super) context: Arc<Context>,
    pub(super) faults: Faults,
}

impl Compiler {
    /// Whether `build` would only have to load a stored binary.
    pub fn has_binary(&self, source: &str) -> bool {
        Entry::new(&self.device, self.options(), source).exists()
    }

    /// Builds from a stored binary if there is a sound one, and stores one otherwise.
    pub fn build(&self, source: &str, kernels: &[&str]) -> Result<Program, Error> {
        let entry = Entry::new(&self.device, self.options(), source);
        self.faults.pass(Site::Build).map_err(|status| self.failure(status.to_string()))?;
        if let Some(binary) = entry.load() {
            match self.load(&binary, kernels) {
                Ok(program) => return Ok(program),
                Err(status) => log::warn!("the driver refuses its stored binary of {kernels:?}: {status}"),
            }
        }
        let started = Instant::now();
        let program = self.compile(source)?;
        log::debug!("compiled {kernels:?} in {} ms", started.elapsed().as_millis());
        if let Some(binary) = program.get_binaries().unwrap_or_default().first().filter(|binary| !binary.is_empty()) {
            entry.store(binary);
        }
        self.kernels(&program, kernels).map_err(|status| self.failure(status.to_string()))
    }

    /// Builds from source, past the stored binaries, so that it is the driver's compiler that is tested.
    pub fn build_afresh(&self, source: &str, kernels: &[&str]) -> Result<Program, Error> {
        self.kernels(&self.compile(source)?, kernels).map_err(|status| self.failure(status.to_string()))
    }

    fn compile(&self, source: &str) -> Result<ClProgram, Error> {
        let id = self.device.handle.id();
        let mut program =
            ClProgram::create_from_source(&self.context, source).map_err(|status| self.failure(status.to_string()))?;
        match program.build(&[id], self.options()) {
            Ok(()) => Ok(program),
            Err(status) => Err(self.failure(format!("{status}\n{}", program.get_build_log(id).unwrap_or_default()))),
        }
    }

    fn load(&self, binary: &[u8], kernels: &[&str]) -> opencl3::Result<Program> {
        let devices = [self.device.handle.id()];
        // SAFETY: the device is the context's, and the binary is what this driver wrote, as its checksum showed.
        let mut program = unsafe { ClProgram::create_from_binary(&self.context, &devices, &[binary])? };
        program.build(&devices, self.options())?;
        self.kernels(&program, kernels)
    }

    fn kernels(&self, program: &ClProgram, names: &[&str]) -> opencl3::Result<Program> {
        let kernels = names.iter().map(|name| Kernel::create(program, name)).collect::<opencl3::Result<Vec<_>>>()?;
        let mut max_group = self.device.max_group;
        let mut local_bytes = 0;
        for kernel in &kernels {
            max_group = max_group.min(kernel.get_work_group_size(self.device.handle.id())?);
            local_bytes = local_bytes.max(kernel.get_local_mem_size(self.device.handle.id())? as usize);
        }
        Ok(Program { kernels, max_group, local_bytes })
    }

    fn options(&self) -> &'static str {
        if self.device.platform == "Oclgrind" { SIMULATOR_OPTIONS } else { OPTIONS }
    }

    fn failure(&self, log: String) -> Error {
        Error::Build { device: self.device.name.clone(), log: log.trim().to_owned() }
    }
}
