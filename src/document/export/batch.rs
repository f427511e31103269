//! Exporting many photos. While the device works on one, others are decoded and encoded.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use super::job::{Error, ExportJob, Exported, check_target};
use super::lanes::Lanes;
use super::naming::{Naming, spelling};
use super::options::Options;
use super::originals::Originals;
use super::timeline::{Phase, Timeline};
use crate::document::{PhotoId, Resources, is_pair};
use crate::io::{Tags, xmp_file};
use crate::pipeline::{self, Edit, Export};

type Rendered = Result<Export, pipeline::Error>;

/// A photo that has been chosen for a batch.
#[derive(Clone)]
pub struct Candidate {
    pub id: PhotoId,
    pub has_edit: bool,
}

pub struct OpenedPhoto {
    pub edit: Edit,
    /// Those in its own sidecar.
    pub tags: Tags,
}

pub struct Batch {
    pub inputs: Vec<PhotoId>,
    pub outputs: Vec<PathBuf>,
    pub options: Options,
    /// Photos that were left out, because an earlier batch wrote them.
    pub earlier_exports: Vec<PathBuf>,
    /// Photos that were left out, because the other of their pair has the same name.
    pub twins: Vec<PhotoId>,
    /// Outputs that may be replaced, whatever the options say.
    pub replaceable: HashSet<PathBuf>,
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
    pub fn into_file(input: PhotoId, output: PathBuf, options: Options) -> Self {
        Self { inputs: vec![input], outputs: vec![output], ..Self::empty(options) }
    }

    fn empty(options: Options) -> Self {
        Self {
            inputs: Vec::new(),
            outputs: Vec::new(),
            options,
            earlier_exports: Vec::new(),
            twins: Vec::new(),
            replaceable: HashSet::new(),
            timeline: Timeline::default(),
            originals: None,
        }
    }

    /// `photos` were chosen from among `originals`.
    pub fn into_folder(originals: Originals, photos: Vec<Candidate>, naming: &Naming, options: Options) -> Self {
        let is_earlier = |Candidate { id, .. }: &Candidate| {
            let folder = naming.folder_for(&id.path);
            originals.is_earlier_export(&id.path, &folder, options.format)
        };
        let (mut earlier, mut chosen): (Vec<_>, Vec<_>) = photos.into_iter().partition(is_earlier);
        // Whoever chooses nothing but exports means them.
        if chosen.is_empty() {
            chosen = std::mem::take(&mut earlier);
        }
        let extension = options.format.extension();
        let mut inputs: Vec<PhotoId> = chosen.iter().map(|photo| photo.id.clone()).collect();
        let twins = clashing_twins(&chosen, &naming.paths(&inputs, extension));
        inputs.retain(|id| !twins.contains(id));
        Self {
            outputs: naming.paths(&inputs, extension),
            inputs,
            earlier_exports: earlier.into_iter().map(|photo| photo.id.path).collect(),
            twins,
            originals: Some(originals),
            ..Self::empty(options)
        }
    }

    /// Each output with its photo's name, for [`check_clashes`](super::check_clashes).
    pub fn names(&self) -> impl Iterator<Item = (String, &Path)> {
        self.inputs.iter().zip(&self.outputs).map(|(input, output)| (input.to_string(), output.as_path()))
    }

    /// Leaves out the photos at which `is_wanted` says no. The others keep their names.
    pub fn retain(&mut self, mut is_wanted: impl FnMut(&PhotoId, &Path) -> bool) {
        let all = std::mem::take(&mut self.inputs).into_iter().zip(std::mem::take(&mut self.outputs));
        (self.inputs, self.outputs) = all.filter(|(input, output)| is_wanted(input, output)).unzip();
    }

    /// `open` gives a photo's edit, and `review` may change or refuse its job. `start` opens the device while the first
    /// photos decode, and gives the function that renders. `report` hears of each photo that was begun.
    pub fn run<Render: FnMut(Export) -> Rendered, E>(
        &self,
        cancel: &AtomicBool,
        resources: &Resources,
        open: impl Fn(&PhotoId) -> Result<OpenedPhoto, String> + Sync,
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
            if self.originals.is_some() {
                // If this fails, so does the check, which says why.
                std::fs::create_dir_all(output.parent().unwrap_or(&output)).ok();
            }
            check_target(&output, &inputs, self.allows_replacing(&output))?;
            let options = Options { overwrite: self.may_replace(&output)?, ..self.options.clone() };
            let OpenedPhoto { edit, tags } = open(input).map_err(Error::Failed)?;
            let tags = tags.or(&xmp_file::tags_beside(&input.path));
            let mut job = ExportJob { edit, inputs, output, options, tags, resources: resources.clone() };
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
        Ok(self.allows_replacing(output))
    }

    fn allows_replacing(&self, output: &Path) -> bool {
        self.options.overwrite || self.replaceable.contains(output)
    }

    fn inputs_by_length(&self) -> HashMap<u64, Vec<PathBuf>> {
        let mut lengths: HashMap<u64, Vec<PathBuf>> = HashMap::new();
        for (input, file) in self.inputs.iter().filter_map(|input| Some((&input.path, input.path.metadata().ok()?))) {
            lengths.entry(file.len()).or_default().push(input.clone());
        }
        lengths
    }
}

/// Of each RAW and JPEG pair that would be written to one file, the one to leave out: the JPEG, unless only that has
/// been edited.
fn clashing_twins(photos: &[Candidate], outputs: &[PathBuf]) -> Vec<PhotoId> {
    let mut by_output: HashMap<_, Vec<&Candidate>> = HashMap::new();
    for (photo, output) in photos.iter().zip(outputs).filter(|(photo, _)| photo.id.copy == 0) {
        by_output.entry(spelling(output)).or_default().push(photo);
    }
    let mut twins = Vec::new();
    for alike in by_output.values() {
        for raw in alike {
            let jpegs = alike.iter().filter(|other| is_pair(&raw.id.path, &other.id.path));
            twins.extend(jpegs.map(|jpeg| if jpeg.has_edit && !raw.has_edit { &raw.id } else { &jpeg.id }.clone()));
        }
    }
    twins.sort();
    twins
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
