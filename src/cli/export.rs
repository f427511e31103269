use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use signal_hook::consts::SIGINT;

use super::{Failure, Stack, tell};
use crate::document::batch::{Batch, check_clashes};
use crate::document::export::{self, DEFAULT_QUALITY, Job, MAX_LONG_EDGE, Options, check_recipe_target, check_target};
use crate::document::{Marks, Originals, Places, Show, Template, photos_in, sidecar};
use crate::filters::{parse_color, unknown};
use crate::io::{self, Depth, Format, MetadataChoice, OutputSpace, Subsampling};
use crate::pipeline::{Engine, Timings, Watch};

#[derive(clap::Args)]
pub struct Arguments {
    /// Photos, or folders of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// A file, whose extension picks the format; or a folder, with --format
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// The format for a folder: jpg, png, tif, webp, avif or exr
    #[arg(long, value_name = "EXT", value_parser = parse_format)]
    format: Option<Format>,
    #[arg(long, value_name = "TEMPLATE", help = format!("The names in a folder: {} [default: {{name}}]", Template::HELP))]
    name: Option<Template>,
    /// Scale larger results down to this many pixels on their long edge
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_LONG_EDGE)))]
    long_edge: Option<u32>,
    /// Only the photos that have at least this many stars, and are not rejected
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=i64::from(Marks::MOST_STARS)))]
    stars: Option<u8>,
    #[command(flatten)]
    stack: Stack,
    /// Bits for each sample [default: the source's, where the format has it]
    #[arg(long, value_parser = one_of([Depth::U8, Depth::U16, Depth::F32], depth_name))]
    depth: Option<Depth>,
    /// For JPEG, WebP and AVIF: 1 to 100
    #[arg(long, value_name = "N", default_value_t = DEFAULT_QUALITY, value_parser = clap::value_parser!(u8).range(1..=100))]
    quality: u8,
    /// Write WebP without loss
    #[arg(long)]
    lossless: bool,
    /// JPEG's colour resolution. auto is 444 from quality 90 up, and 420 below
    #[arg(long, default_value = "auto", value_parser = one_of(Subsampling::ALL, Subsampling::name))]
    subsampling: Subsampling,
    /// The colour space, whose profile is embedded
    #[arg(long, default_value = "srgb", value_parser = one_of(OutputSpace::ALL, OutputSpace::name))]
    color_space: OutputSpace,
    /// Which of the photo's EXIF and XMP to carry over
    #[arg(long, default_value = "no-gps", value_parser = one_of(MetadataChoice::ALL, MetadataChoice::name))]
    metadata: MetadataChoice,
    /// What shows through transparency in a JPEG
    #[arg(long, value_name = "#RRGGBB", default_value = "#ffffff", value_parser = parse_background)]
    background: [u8; 3],
    /// Replace existing files. An input is never replaced, and among the photos a batch replaces only its own exports
    #[arg(long)]
    overwrite: bool,
    /// Also write the recipe that was used
    #[arg(long, value_name = "FILE")]
    save_recipe: Option<PathBuf>,
    /// Also write the kernels' timings, as JSON
    #[arg(long, value_name = "FILE")]
    timings: Option<PathBuf>,
}

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    all: [T; N],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.map(name))
        .try_map(move |text| all.into_iter().find(|&one| name(one) == text).ok_or("unknown"))
}

fn depth_name(depth: Depth) -> &'static str {
    match depth {
        Depth::U8 => "8",
        Depth::U16 => "16",
        Depth::F32 => "32",
    }
}

fn parse_format(text: &str) -> Result<Format, String> {
    Format::from_extension(text.trim_start_matches('.'))
        .ok_or_else(|| unknown("format", text, Format::ALL.map(Format::extension)))
}

fn parse_background(text: &str) -> Result<[u8; 3], &'static str> {
    if let Some([r, g, b, 255]) = parse_color(text) { Ok([r, g, b]) } else { Err("write the colour as #rrggbb") }
}

impl Arguments {
    /// The format, and whether the output is a folder.
    fn destination(&self, count: usize) -> Result<(Format, bool), String> {
        let (output, shown) = (&self.output, self.output.display());
        let named = output.extension().map(|extension| parse_format(&extension.to_string_lossy()));
        let is_folder = output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator);
        match (self.format, named) {
            (Some(format), _) if is_folder => Ok((format, true)),
            (None, _) if is_folder => Err(format!("{shown} is a folder, so --format must say what to write")),
            (Some(format), None | Some(Err(_))) => Ok((format, true)),
            _ if count > 1 => Err(format!("{count} photos need a folder for -o, with --format, not {shown}")),
            (Some(format), Some(Ok(named))) if format != named => Err(format!("--format contradicts the name {shown}")),
            (_, Some(named)) => named.map(|format| (format, false)).map_err(|problem| format!("{shown}: {problem}")),
            (None, None) => {
                Err(format!("{shown} needs an extension that picks the format, or --format if it is a folder"))
            }
        }
    }

    fn options(&self, format: Format) -> Result<Options, String> {
        let Self { depth, quality, lossless, subsampling, metadata, background, long_edge, overwrite, .. } = *self;
        if let Some(depth) = depth.filter(|depth| !format.depths().contains(depth)) {
            let depths: Vec<&str> = format.depths().iter().copied().map(depth_name).collect();
            return Err(format!("{} has no --depth {}, only {}", format.name(), depth.bits(), depths.join(" and ")));
        }
        if lossless && format.has_quality() && format != Format::WebP {
            return Err(format!("{} cannot be written --lossless; PNG, TIFF and WebP can", format.name()));
        }
        Ok(Options {
            format,
            depth,
            quality,
            lossless,
            subsampling,
            space: self.color_space,
            metadata,
            background,
            long_edge,
            overwrite,
        })
    }

    /// A photo whose sidecar cannot be read stays in, so that it is reported.
    fn choose(&self, mut photos: Vec<PathBuf>) -> Result<Vec<PathBuf>, String> {
        if let Some(least) = self.stars {
            let places = Places::of_user();
            let marks = |photo: &Path| sidecar::find(photo, &places).map(|found| Marks::of(&found.unwrap_or_default()));
            photos
                .retain(|photo| !photo.exists() || marks(photo).map_or(true, |marks| Show::Stars(least).admits(marks)));
            if photos.is_empty() {
                return Err(format!("no photo has {least} stars or more without being rejected"));
            }
        }
        Ok(photos)
    }

    fn batch(&self) -> Result<Batch, Failure> {
        let photos = photos_in(&self.inputs)?;
        let originals = Originals::around(&photos, Places::of_user());
        let mut inputs = self.choose(photos)?;
        let (format, to_folder) = self.destination(inputs.len()).map_err(Failure::WrongCall)?;
        let options = self.options(format).map_err(Failure::WrongCall)?;
        let extras = [("--save-recipe", &self.save_recipe), ("--timings", &self.timings)];
        let extras = extras.into_iter().filter_map(|(flag, path)| Some((flag.to_owned(), path.as_deref()?)));
        if inputs.len() > 1 && extras.clone().next().is_some() {
            return Err(Failure::WrongCall("--save-recipe and --timings take one photo at a time".to_owned()));
        }
        let batch = match (to_folder, self.name.clone()) {
            (true, name) => Batch::among(originals, inputs, &self.output, &name.unwrap_or_default(), options),
            (false, None) => Batch::into_file(inputs.remove(0), self.output.clone(), options),
            (false, Some(_)) => return Err(Failure::WrongCall("--name needs a folder for -o".to_owned())),
        };
        check_clashes(batch.names().chain(extras))?;
        Ok(batch)
    }

    /// Checks the files that go with the photo, before any is written. Returns the recipe to save.
    fn check_extras(&self, job: &mut Job, photos: &[PathBuf]) -> Result<Option<Vec<u8>>, export::Error> {
        job.inputs.extend(self.stack.recipe.clone());
        if self.save_recipe.is_none() && self.timings.is_none() {
            return Ok(None);
        }
        job.fit().map_err(export::Error::Failed)?;
        let mut inputs: Vec<PathBuf> = photos.iter().cloned().chain(job.edit.recipe.files()).collect();
        let recipe = self.save_recipe.as_ref().map(|file| (file, sidecar::recipe_bytes(&job.edit.recipe, file)));
        // Replacing the same recipe, or an earlier run's timings, loses nothing.
        let old = |file: &Path| std::fs::read(file).unwrap_or_default();
        if let Some((file, bytes)) = &recipe {
            check_recipe_target(file, &inputs, self.overwrite || old(file) == *bytes)?;
        }
        inputs.extend(self.stack.recipe.clone());
        if let Some(file) = &self.timings {
            let is_timings =
                serde_json::from_slice::<serde_json::Value>(&old(file)).is_ok_and(|json| json.get("wall_ms").is_some());
            check_target(file, &inputs, self.overwrite || is_timings)?;
        }
        Ok(recipe.map(|(_, bytes)| bytes))
    }

    fn write_extras(&self, recipe: Option<&Vec<u8>>, timings: &Timings) -> Result<(), export::Error> {
        if let (Some(file), Some(recipe)) = (&self.save_recipe, recipe)
            && sidecar::is_sidecar(file)
            && let Ok(old) = std::fs::read(file)
            && old != *recipe
        {
            let backup = sidecar::back_up(file, &old).map_err(|error| export::Error::Failed(error.to_string()))?;
            tell(format_args!("The edit that {} held is kept as {}.", file.display(), backup.display()));
        }
        let timings = self.timings.as_ref().map(|file| (file, format!("{:#}\n", timings.to_json()).into_bytes()));
        let mut extras = self.save_recipe.as_ref().zip(recipe.cloned()).into_iter().chain(timings);
        let written = extras.try_for_each(|(file, bytes)| io::write_file(file, &bytes, true));
        written.map_err(|error| export::Error::Failed(error.to_string()))
    }
}

fn explain(error: export::Error) -> String {
    match error {
        export::Error::Exists(_) => format!("{error}. Add --overwrite to replace it"),
        _ => error.to_string(),
    }
}

/// A flag that Ctrl+C raises. A second Ctrl+C ends the process.
fn interruption() -> Arc<AtomicBool> {
    let flag = Arc::default();
    // Without the handlers the first one does, which leaves no partial file either.
    signal_hook::flag::register_conditional_default(SIGINT, Arc::clone(&flag)).ok();
    signal_hook::flag::register(SIGINT, Arc::clone(&flag)).ok();
    flag
}

pub fn run(arguments: &Arguments, device: Option<String>) -> Result<(), Failure> {
    let (batch, start) = (arguments.batch()?, arguments.stack.start()?);
    if batch.outputs[0] != arguments.output {
        let folder = &arguments.output;
        std::fs::create_dir_all(folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
    }
    for photo in &batch.earlier_exports {
        tell(format_args!("{} is left out: it is an earlier export.", photo.display()));
    }
    let (cancel, recipe, count) = (&*interruption(), OnceLock::new(), batch.inputs.len());
    let open = |input: &Path| {
        let edit = start.open(input)?;
        let notes = edit.picture.source.notes.iter().cloned().chain(edit.recipe.changed_sources());
        notes.for_each(|note| tell(format_args!("{}: {note}", input.display())));
        Ok(edit)
    };
    let review = |job: &mut Job| {
        arguments.check_extras(job, &batch.inputs)?.map(|bytes| recipe.set(bytes));
        Ok(())
    };
    let start_device = || {
        let mut engine = Engine::open(&arguments.stack.settings(device))?;
        Ok::<_, Failure>(move |_, mut export| {
            engine.clear();
            let watch = Watch { interrupted: &|| cancel.load(Ordering::Relaxed), ..Watch::NONE };
            engine.export(&mut export, &watch).map(|()| export)
        })
    };
    let (mut exported, mut failures) = (0, Vec::new());
    batch.run(cancel, open, review, start_device, |index, result, progress| {
        let (input, output) = (batch.inputs[index].display(), batch.outputs[index].display());
        match result.and_then(|timings| arguments.write_extras(recipe.get(), &timings)) {
            Ok(()) => {
                exported += 1;
                if count > 1 {
                    tell(format_args!("{input} -> {output} ({progress})"));
                }
            }
            Err(export::Error::Cancelled) => {}
            Err(error) => {
                let message = explain(error);
                if count > 1 {
                    tell(format_args!("error: {message}"));
                }
                failures.push((index, message));
            }
        }
    })?;

    failures.sort();
    let names: Vec<String> = failures.iter().map(|(index, _)| batch.inputs[*index].display().to_string()).collect();
    let failed = format!("{} of {count} photos were not exported: {}", names.len(), names.join(", "));
    let cancelled = format!("cancelled after {exported} of {count} photos");
    match (failures.pop(), exported + names.len() < count) {
        (None, false) => Ok(()),
        (Some((_, message)), _) if count == 1 => Err(message.into()),
        (Some(_), false) => Err(failed.into()),
        (None, true) => Err(cancelled.into()),
        (Some(_), true) => Err(format!("{cancelled}, and {failed}").into()),
    }
}
