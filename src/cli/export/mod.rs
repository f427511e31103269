//! `darkslide export`: renders photos to files, without a display.

mod arguments;
mod extras;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::Ordering;

pub use arguments::Arguments;
use extras::Extras;

use super::failure::Failure;
use super::terminal::tell;
use crate::document::export::timeline::{self, Phase};
use crate::document::export::{self, Batch, ExportJob, Originals, check_clashes};
use crate::document::{Resources, Start, UserDirs, photos_in, sidecar};
use crate::io;
use crate::pipeline::{Jobs, Watch};

/// The photos that the marks let through.
struct Choice {
    photos: Vec<PathBuf>,
    /// Those among them whose marks cannot be read, and why. They stay in, so that they are reported.
    doubtful: HashMap<PathBuf, String>,
}

impl Choice {
    fn among(
        all: &[PathBuf],
        arguments: &Arguments,
        user_dirs: &UserDirs,
        resources: &Resources,
    ) -> Result<Self, String> {
        let mut choice = Self { photos: Vec::new(), doubtful: HashMap::new() };
        let mut rejects = 0;
        for photo in all {
            // Whoever names a photo means it, even if it is rejected. With --stars, the marks decide.
            let is_named = arguments.inputs.contains(photo) && arguments.stars.is_none();
            let may_be_rejected = arguments.rejected || is_named;
            let marks_matter = arguments.stars.is_some() || !may_be_rejected;
            if marks_matter && photo.exists() {
                match sidecar::find(photo, user_dirs, &resources.registry()).map(|sidecar| sidecar.marks()) {
                    Ok(marks) if marks.stars < arguments.stars.unwrap_or(0) => continue,
                    Ok(marks) if marks.rejected && !may_be_rejected => {
                        rejects += 1;
                        continue;
                    }
                    Ok(_) => {}
                    Err(error) => _ = choice.doubtful.insert(photo.clone(), error.to_string()),
                }
            }
            choice.photos.push(photo.clone());
        }
        if rejects > 0 {
            let photos = if rejects == 1 { "photo is" } else { "photos are" };
            tell(format_args!("{rejects} rejected {photos} left out. Add --rejected to export rejects too."));
        }
        match arguments.stars {
            _ if !choice.photos.is_empty() => Ok(choice),
            Some(least) => Err(format!("no photo has {least} stars or more without being rejected")),
            None => Err("every photo is rejected".to_owned()),
        }
    }
}

fn plan_batch(arguments: &Arguments, photos: Vec<PathBuf>, originals: Originals) -> Result<Batch, Failure> {
    let destination = arguments.destination(photos.len()).map_err(Failure::WrongCall)?;
    let options = arguments.options(destination.format).map_err(Failure::WrongCall)?;
    let extras = arguments.extra_files();
    if photos.len() > 1 && !extras.is_empty() {
        return Err(Failure::WrongCall("--save-recipe and --timings take one photo at a time".to_owned()));
    }
    let output = &arguments.output;
    let batch = if destination.is_folder {
        Batch::into_folder(originals, photos, output, &arguments.name.clone().unwrap_or_default(), options)
    } else if arguments.name.is_none() {
        Batch::into_file(photos[0].clone(), output.clone(), options)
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
    let all = photos_in(&arguments.inputs)?;
    let Choice { photos, doubtful } = Choice::among(&all, arguments, user_dirs, resources)?;
    let mut originals = Originals::around(&all, user_dirs.clone());
    originals.named = arguments.inputs.clone();
    let batch = plan_batch(arguments, photos, originals)?;
    for photo in &batch.earlier_exports {
        tell(format_args!("{} is left out: it is an earlier export.", photo.display()));
    }

    let cancel = io::cancel_on_signal();
    let jobs = Jobs::opening(arguments.stack.settings(device));
    // These two serve --save-recipe and --timings, which take one photo at a time.
    let (first_sidecar, extras) = (OnceLock::new(), OnceLock::new());
    let open = |photo: &Path| {
        if let Some(problem) = doubtful.get(photo) {
            return Err(problem.clone());
        }
        let opened = start.open(photo, user_dirs, resources, &jobs)?;
        for note in opened.notes() {
            tell(format_args!("{}: {note}", photo.display()));
        }
        first_sidecar.get_or_init(|| opened.sidecar);
        Ok(opened.edit)
    };
    let review = |job: &mut ExportJob| {
        job.inputs.extend(arguments.stack.recipe.clone());
        if !arguments.extra_files().is_empty() {
            let sidecar = first_sidecar.get().cloned().unwrap_or_default();
            let checked = Extras::check(arguments, job, &batch.inputs[0], sidecar, &resources.registry())?;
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
    batch.run(&cancel, open, review, start_device, |index, result, progress| {
        let (input, output) = (batch.inputs[index].display(), batch.outputs[index].display());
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
                self.failures.iter().map(|(index, _)| self.batch.inputs[*index].display().to_string()).collect();
            problems.push(format!("{} of {count} photos were not exported: {}", names.len(), names.join(", ")));
        }
        if problems.is_empty() { Ok(()) } else { Err(problems.join(", and ")) }
    }
}
