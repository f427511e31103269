//! Turns source into kernels, on any thread: from a stored binary if there is one, and else through a helper's build.

use std::sync::Arc;

use opencl3::context::Context;
use opencl3::kernel::Kernel;
use opencl3::program::Program as ClProgram;

use super::builds::{self, Build, Built};
use super::faults::Site;
use super::{Device, Error, Faults, ProgramSource};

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
    pub fn has_binary(&self, source: &ProgramSource) -> bool {
        builds::stored(&self.device, source).is_some()
    }

    /// Starts compiling, unless there is no need, and returns at once. Hold the result until `build` has been called.
    pub fn start(&self, source: &ProgramSource) -> Option<Arc<Build>> {
        (!self.has_binary(source)).then(|| builds::start(&self.device, source))
    }

    /// Starts compiling all of these, the last one first.
    pub fn start_all(&self, sources: &[&ProgramSource]) -> Vec<Arc<Build>> {
        builds::start_all(&self.device, sources)
    }

    pub fn build(&self, source: &ProgramSource) -> Result<Program, Error> {
        self.faults.pass(Site::Build).map_err(|status| self.failure(status))?;
        if let Some((style, entry)) = builds::stored(&self.device, source)
            && let Some(binary) = entry.load()
        {
            match self.load(&binary, style.options(&self.device), &source.kernels) {
                Ok(program) => return Ok(program),
                Err(error) => log::warn!("the driver refuses its stored binary of \"{}\": {error}", source.name),
            }
        }
        let Built { style, binary } = builds::start(&self.device, source).result()?;
        let options = style.options(&self.device);
        if let Ok(program) = self.load(&binary, options, &source.kernels) {
            return Ok(program);
        }
        let program = self.compile(&source.text_in(style), options)?;
        if source.uses_stored_binary
            && let Some(binary) = program.get_binaries().unwrap_or_default().first()
        {
            builds::entry(&self.device, source, style).store(binary);
        }
        self.kernels(&program, &source.kernels)
    }

    pub(super) fn compile(&self, text: &str, options: &str) -> Result<ClProgram, Error> {
        let id = self.device.handle.id();
        let mut program = ClProgram::create_from_source(&self.context, text).map_err(|status| self.failure(status))?;
        match program.build(&[id], options) {
            Ok(()) => Ok(program),
            Err(status) => Err(self.failure(format!("{status}\n{}", program.get_build_log(id).unwrap_or_default()))),
        }
    }

    pub(super) fn load(&self, binary: &[u8], options: &str, kernels: &[impl AsRef<str>]) -> Result<Program, Error> {
        if binary.is_empty() {
            return Err(self.failure("there is no binary"));
        }
        let devices = [self.device.handle.id()];
        // SAFETY: the device is the context's, and the binary is what this driver wrote, as its checksum showed.
        let program = unsafe { ClProgram::create_from_binary(&self.context, &devices, &[binary]) };
        let mut program = program.map_err(|status| self.failure(status))?;
        program.build(&devices, options).map_err(|status| self.failure(status))?;
        self.kernels(&program, kernels)
    }

    pub(super) fn kernels(&self, program: &ClProgram, names: &[impl AsRef<str>]) -> Result<Program, Error> {
        self.create_kernels(program, names).map_err(|status| self.failure(status))
    }

    fn create_kernels(&self, program: &ClProgram, names: &[impl AsRef<str>]) -> opencl3::Result<Program> {
        let mut kernels = Vec::new();
        let mut max_group = self.device.max_group;
        let mut local_bytes = 0;
        for name in names {
            let kernel = Kernel::create(program, name.as_ref())?;
            max_group = max_group.min(kernel.get_work_group_size(self.device.handle.id())?);
            local_bytes = local_bytes.max(kernel.get_local_mem_size(self.device.handle.id())? as usize);
            kernels.push(kernel);
        }
        Ok(Program { kernels, max_group, local_bytes })
    }

    fn failure(&self, log: impl ToString) -> Error {
        Error::Build { device: self.device.name.clone(), log: log.to_string().trim().to_owned() }
    }
}
