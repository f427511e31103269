//! Exporting many photos. While the device works on one, others are decoded and encoded.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use super::job::{Error, ExportJob, Exported, Options, check_target};
use super::lanes::Lanes;
use super::naming::Template;
use super::originals::Originals;
use super::timeline::{Phase, Timeline};
use crate::pipeline::{self, Edit, Export};

type Rendered = Result<Export, pipeline::Error>;

pub struct Batch {
    pub inputs: Vec<PathBuf>,
    pub outputs: Vec<PathBuf>,
    pub options: Options,
    /// Photos that were left out, because an earlier batch wrote them.
    pub earlier_exports: Vec<PathBuf>,
    pub timeline: Timeline,
    /// `None` if the user named the output.
    originals: Option<Originals>,
}

#[derive(Clone, Copy)]
pub struct BatchProgress {
    pub done: usize,
    pub count: usize,
    started: Instant,
    /// When the last photo was done.
    latest: Instant,
}

enum Message {
    Render(Box<Export>, Sender<Rendered>),
    Done(usize, Result<Exported, Error>),
}

impl Batch {
    pub fn into_file(input: PathBuf, output: PathBuf, options: Options) -> Self {
        Self {
            inputs: vec![input],
            outputs: vec![output],
            options,
            earlier_exports: Vec::new(),
            timeline: Timeline::default(),
            originals: None,
        }
    }

    /// `photos` were chosen from among `originals`.
    pub fn into_folder(
        originals: Originals,
        photos: Vec<PathBuf>,
        folder: &Path,
        template: &Template,
        options: Options,
    ) -> Self {
        let (mut earlier_exports, mut inputs): (Vec<_>, Vec<_>) =
            photos.into_iter().partition(|photo| originals.is_earlier_export(photo, folder, options.format));
        // Whoever chooses nothing but exports means them.
        if inputs.is_empty() {
            inputs = std::mem::take(&mut earlier_exports);
        }
        let (count, extension) = (inputs.len(), options.format.extension());
        let name = |(index, input): (usize, &PathBuf)| folder.join(template.name(input, index, count, extension));
        let outputs = inputs.iter().enumerate().map(name).collect();
        Self { inputs, outputs, options, earlier_exports, timeline: Timeline::default(), originals: Some(originals) }
    }

    /// Each output with its photo's name, for [`check_clashes`](super::check_clashes).
    pub fn names(&self) -> impl Iterator<Item = (String, &Path)> {
        self.inputs.iter().zip(&self.outputs).map(|(input, output)| (input.display().to_string(), output.as_path()))
    }

    /// `open` gives a photo's edit, and `review` may change or refuse its job. `start` opens the device while the first
    /// photos decode, and gives the function that renders. `report` hears of each photo that was begun.
    pub fn run<Render: FnMut(Export) -> Rendered, E>(
        &self,
        cancel: &AtomicBool,
        open: impl Fn(&Path) -> Result<Edit, String> + Sync,
        review: impl Fn(&mut ExportJob) -> Result<(), Error> + Sync,
        start: impl FnOnce() -> Result<Render, E>,
        mut report: impl FnMut(usize, Result<Exported, Error>, BatchProgress),
    ) -> Result<(), E> {
        let (next, lengths) = (AtomicUsize::new(0), self.inputs_by_length());
        let lanes = Lanes::of_this_computer();
        let export = |index: usize, messages: &Sender<Message>| {
            let mut phase_start = Instant::now();
            let (input, output) = (&self.inputs[index], self.outputs[index].clone());
            // Only a file of its length can be the one at the output's path.
            let inputs = output.metadata().ok().and_then(|file| lengths.get(&file.len()).cloned()).unwrap_or_default();
            check_target(&output, &inputs, self.options.overwrite)?;
            let options = Options { overwrite: self.may_replace(&output)?, ..self.options.clone() };
            let mut job = ExportJob { edit: open(input).map_err(Error::Failed)?, inputs, output, options };
            review(&mut job)?;
            let exported = job.run(cancel, |mut export| {
                export.map_memory();
                self.timeline.note(Phase::Decoding, phase_start);
                let rendered = lanes.with_device(export.host_bytes(), || {
                    let (answer, answered) = channel();
                    messages.send(Message::Render(export.into(), answer)).ok();
                    answered.recv().unwrap_or(Err(pipeline::Error::Interrupted))
                });
                phase_start = Instant::now();
                rendered
            })?;
            self.timeline.note(Phase::Encoding, phase_start);
            Ok(exported)
        };
        let mut progress = BatchProgress::new(self.inputs.len());
        std::thread::scope(|scope| {
            let (sender, messages) = channel();
            for sender in vec![sender; lanes.count.min(self.inputs.len())] {
                let (next, export, lanes) = (&next, &export, &lanes);
                let export_next = move || {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    // Nobody listens any more if the device did not start.
                    index < self.inputs.len()
                        && !cancel.load(Ordering::Relaxed)
                        && sender.send(Message::Done(index, export(index, &sender))).is_ok()
                };
                scope.spawn(move || while lanes.with_photo(&export_next) {});
            }
            let mut render = start()?;
            for message in messages {
                match message {
                    Message::Render(export, answer) => {
                        let started = Instant::now();
                        let rendered = render(*export);
                        self.timeline.note(Phase::Kernels, started);
                        answer.send(rendered).ok();
                    }
                    Message::Done(index, result) => {
                        progress.done += 1;
                        progress.latest = Instant::now();
                        report(index, result, progress);
                    }
                }
            }
            Ok(())
        })
    }

    /// False where there is no file yet, so that one which arrives during the render is not replaced unseen.
    fn may_replace(&self, output: &Path) -> Result<bool, Error> {
        let Some(originals) = &self.originals else { return Ok(self.options.overwrite) };
        if output.symlink_metadata().is_err() {
            return Ok(false);
        }
        originals.spare(output)?;
        Ok(self.options.overwrite)
    }

    fn inputs_by_length(&self) -> HashMap<u64, Vec<PathBuf>> {
        let mut lengths: HashMap<u64, Vec<PathBuf>> = HashMap::new();
        for (input, file) in self.inputs.iter().filter_map(|input| Some((input, input.metadata().ok()?))) {
            lengths.entry(file.len()).or_default().push(input.clone());
        }
        lengths
    }
}

impl BatchProgress {
    pub fn new(count: usize) -> Self {
        Self { done: 0, count, started: Instant::now(), latest: Instant::now() }
    }

    /// `None` until the pace is known.
    fn time_left(&self) -> Option<Duration> {
        let each = (self.latest - self.started).checked_div(self.done as u32)?;
        (self.done >= 2 && self.done < self.count).then(|| each * (self.count - self.done) as u32)
    }
}

impl std::fmt::Display for BatchProgress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} of {}", self.done, self.count)?;
        match self.time_left().map(|left| left.as_secs() + 1) {
            None => Ok(()),
            Some(seconds @ ..100) => write!(f, ", {seconds} s left"),
            Some(seconds) => write!(f, ", {} min left", (seconds + 30) / 60),
        }
    }
}
