//! How the builds of one program have failed so far: what goes on the driver's record, and what the user is told.

use super::entry;
use crate::gpu::records::{DriverRecord, HOW_TO_FORGET};
use crate::gpu::source::Style;
use crate::gpu::{Device, Error, ProgramSource, warnings};

pub struct Failures<'a> {
    device: &'a Device,
    source: &'a ProgramSource,
    record: DriverRecord,
    /// How the first one failed that is on the record.
    first_crash: Option<String>,
    /// Errors that may be the source's, each with its log. They go on the record once the compiler is seen to be at fault.
    refusals: Vec<(Style, String)>,
    /// Something has gone on the record that the user has not heard of.
    is_news: bool,
}

impl<'a> Failures<'a> {
    pub fn new(device: &'a Device, source: &'a ProgramSource) -> Self {
        let record = DriverRecord::of(device);
        Self { device, source, record, first_crash: None, refusals: Vec::new(), is_news: false }
    }

    /// Returns whether the record says that this style fails.
    pub fn recall(&mut self, style: Style) -> bool {
        let Some(how) = self.record.crash(&self.hash(style)) else { return false };
        self.first_crash.get_or_insert(how);
        true
    }

    pub fn add_crash(&mut self, style: Style, how: &str) {
        let what = format!("\"{}\", built {}", self.source.name, style.description());
        log::warn!("the compiler of {} {how} on {what}", self.device.name);
        self.record.note_crash(&self.hash(style), how, &what);
        self.first_crash.get_or_insert_with(|| how.to_owned());
        self.is_news = true;
    }

    pub fn add_refusal(&mut self, style: Style, log: String) {
        log::info!("\"{}\" cannot be built {}: {log}", self.source.name, style.description());
        self.refusals.push((style, log));
    }

    pub fn end_with_success(mut self, style: Style) {
        self.record.forget_crash(&self.hash(style));
        self.record_refusals();
        self.warn_if_news(&format!("It was built {}, and may be slower", style.description()));
    }

    /// For when no style is left.
    pub fn into_error(mut self) -> Error {
        let device = self.device.name.clone();
        let Some(how) = self.first_crash.clone() else {
            let log = self.refusals.into_iter().next().map(|(_, log)| log).unwrap_or_default();
            return Error::Build { device, log };
        };
        self.record_refusals();
        if self.source.is_fused {
            self.warn_if_news("Those steps run one by one instead");
        }
        Error::CompilerCrashed { device, kernel: self.source.name.clone(), how }
    }

    fn record_refusals(&mut self) {
        for (style, _) in std::mem::take(&mut self.refusals) {
            self.add_crash(style, "reported an error");
        }
    }

    fn warn_if_news(&self, remedy: &str) {
        if self.is_news
            && let Some(how) = &self.first_crash
        {
            let (device, program) = (&self.device.name, &self.source.name);
            warnings::post(format!("the compiler of {device} {how} on \"{program}\". {remedy}. {HOW_TO_FORGET}"));
        }
    }

    fn hash(&self, style: Style) -> String {
        entry(self.device, self.source, style).hash
    }
}
