//! `darkslide export`: renders photos to files, without a display.

mod arguments;
mod choice;
mod extras;

use std::sync::OnceLock;
use std::sync::atomic::Ordering;

pub use arguments::Arguments;
use choice::Choice;
use extras::Extras;

use super::failure::Failure;
use super::terminal::tell;
use crate::document::export::timeline::{self, Phase};
use crate::document::export::{self, Batch, Candidate, ExportJob, Naming, OpenedPhoto, Originals, check_clashes};
use crate::document::{PhotoId, Resources, Start, UserDirs, decode, sidecar, unused_path};
use crate::io;
use crate::pipeline::{Jobs, Watch};

fn plan_batch(arguments: &Arguments, photos: Vec<Candidate>, originals: Originals) -> Result<Batch, Failure> {
    let destination = arguments.destination(photos.len()).map_err(Failure::WrongCall)?;
    let options = arguments.options(destination.format).map_err(Failure::WrongCall)?;
    let extras = arguments.extra_files();
    if photos.len() > 1 && !extras.is_empty() {
        return Err(Failure::WrongCall("--save-recipe and --timings take one photo at a time".to_owned()));
    }
    let output = &arguments.output;
    let batch = if destination.is_folder {
        let naming = Naming {
            folder: output.clone(),
            template: arguments.name.clone().unwrap_or_default(),
            mirrored: arguments.inputs.iter().filter(|input| arguments.recursive && input.is_dir()).cloned().collect(),
            is_unique: arguments.unique,
        };
        Batch::into_folder(originals, photos, &naming, options)
    } else if arguments.name.is_none() {
        let [stem, extension] = [output.file_stem(), output.extension()].map(Option::unwrap_or_default);
        let unused = || unused_path(output.parent().unwrap_or(output), stem, &extension.to_string_lossy());
        Batch::into_file(photos[0].id.clone(), if arguments.unique { unused() } else { output.clone() }, options)
    } else {
        return Err(Failure::WrongCall("--name needs a folder for -o".to_owned()));
    };
    check_clashes(batch.names().chain(extras))?;
    if destination.is_folder {
        std::fs::create_dir_all(output).map_err(|error| format!("cannot create {}: {error}", output.display()))?;
    }
    Ok(batch)
}

fn explain(error: export::Error) -> String {
    match error {
        export::Error::Exists(_) => format!("{error}. Add --overwrite to replace it"),
        _ => error.to_string(),
    }
}

pub fn run(
    arguments: &Arguments,
    device: Option<String>,
    user_dirs: &UserDirs,
    resources: &Resources,
) -> Result<(), Failure> {
    let start: Start = arguments.stack.start(&resources.registry())?;
    let all = choice::files(arguments)?;
    let Choice { photos, doubtful } = Choice::among(&all, arguments, &start, user_dirs, resources)?;
    if let Some(file) = &arguments.watermark {
        decode(file).map_err(|problem| format!("--watermark: {problem}"))?;
    }
    let mut originals = Originals::around(&all, user_dirs.clone());
    originals.named = arguments.inputs.clone();
    let batch = plan_batch(arguments, photos, originals)?;
    for photo in &batch.earlier_exports {
        tell(format_args!("{} is left out: it is an earlier export.", photo.display()));
    }
    for photo in &batch.twins {
        tell(format_args!("{photo} is left out: the other of its RAW and JPEG pair is exported under that name."));
    }

    let cancel = io::cancel_on_signal();
    let jobs = Jobs::opening(arguments.stack.settings(device));
    // These two serve --save-recipe and --timings, which take one photo at a time.
    let (first_sidecar, extras) = (OnceLock::new(), OnceLock::new());
    let open = |photo: &PhotoId| {
        if let Some(problem) = doubtful.get(&photo.path) {
            return Err(problem.clone());
        }
        let opened = start.open(photo, user_dirs, resources, &jobs)?;
        for note in opened.notes() {
            tell(format_args!("{photo}: {note}"));
        }
        // Another recipe leaves the photo its own stars and words.
        let saved = || sidecar::find(&photo.path, user_dirs, &resources.registry()).unwrap_or_default();
        let tags = if start.replaces_saved() { saved().main.tags } else { opened.sidecar.main.tags.clone() };
        first_sidecar.get_or_init(|| opened.sidecar);
        Ok(OpenedPhoto { edit: opened.edit, tags })
    };
    let review = |job: &mut ExportJob| {
        job.inputs.extend(arguments.stack.recipe.clone());
        if !arguments.extra_files().is_empty() {
            let sidecar = first_sidecar.get().cloned().unwrap_or_default();
            let checked = Extras::check(arguments, job, &batch.inputs[0].path, sidecar, &resources.registry())?;
            extras.get_or_init(|| checked);
        }
        Ok(())
    };
    let render = |mut export| {
        // Without a place in the queue, the export is not paused for the next photo's measurements.
        let watch = Watch { interrupted: &|| cancel.load(Ordering::Relaxed), ..Watch::NONE };
        jobs.run(Default::default(), |engine, _| {
            let rendered = engine.export(&mut export, &watch);
            engine.recycle();
            rendered
        })?;
        Ok(export)
    };
    let start_device = || jobs.run(Default::default(), |_, _| Ok(render)).map_err(Failure::from);

    let mut tally = Tally { batch: &batch, exported: 0, failures: Vec::new() };
    batch.run(&cancel, resources, open, review, start_device, |index, result, progress| {
        let (input, output) = (&batch.inputs[index], batch.outputs[index].display());
        let is_one_of_many = batch.inputs.len() > 1;
        let finished = result.and_then(|exported| {
            for note in &exported.notes {
                tell(format_args!("{output}: {note}"));
            }
            extras.get().map_or(Ok(()), |extras| extras.write(&exported.timings))
        });
        match finished {
            Ok(()) => {
                tally.exported += 1;
                if is_one_of_many {
                    tell(format_args!("{input} -> {output} ({progress})"));
                }
            }
            Err(export::Error::Cancelled) => {}
            Err(error) => {
                let message = explain(error);
                if is_one_of_many {
                    log::error!("{message}");
                    tell(format_args!("error: {message}"));
                }
                tally.failures.push((index, message));
            }
        }
    })?;
    let stretches = batch.timeline.stretches();
    if let Some(limit) = timeline::limit(&stretches) {
        let [decoding, kernels, encoding] = Phase::ALL.map(|phase| timeline::seconds_in(&stretches, phase));
        log::info!(
            "decoding took {decoding:.2} s, kernels {kernels:.2} s and encoding {encoding:.2} s. {}",
            limit.advice()
        );
    }
    Ok(tally.conclude()?)
}

struct Tally<'a> {
    batch: &'a Batch,
    exported: usize,
    /// Each photo's index, and its message.
    failures: Vec<(usize, String)>,
}

impl Tally<'_> {
    fn conclude(mut self) -> Result<(), String> {
        let count = self.batch.inputs.len();
        if count == 1
            && let Some((_, message)) = self.failures.pop()
        {
            return Err(message);
        }
        let mut problems = Vec::new();
        if self.exported + self.failures.len() < count {
            problems.push(format!("cancelled after {} of {count} photos", self.exported));
        }
        if !self.failures.is_empty() {
            self.failures.sort();
            let names: Vec<String> =
                self.failures.iter().map(|(index, _)| self.batch.inputs[*index].to_string()).collect();
            problems.push(format!("{} of {count} photos were not exported: {}", names.len(), names.join(", ")));
        }
        if problems.is_empty() { Ok(()) } else { Err(problems.join(", and ")) }
    }
}
