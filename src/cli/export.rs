use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::sync_channel;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{Failure, Stack, tell};
use crate::document::export::{self, DEFAULT_QUALITY, Job, Options, check_target};
use crate::document::{photos_in, sidecar};
use crate::filters::{parse_color, unknown};
use crate::io::{self, Depth, Format, MetadataChoice, OutputSpace, Subsampling};
use crate::pipeline::{Edit, Engine, Watch};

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
    /// Replace existing files. An input is never replaced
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
        let Self { depth, quality, lossless, subsampling, metadata, background, overwrite, .. } = *self;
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
            overwrite,
        })
    }

    /// Refuses a run in which two results would have one name, before anything is written.
    fn check_names(&self, inputs: &[PathBuf], outputs: &[PathBuf]) -> Result<(), String> {
        let photos = inputs.iter().map(|input| input.display().to_string()).zip(outputs);
        let extras = [("--save-recipe", &self.save_recipe), ("--timings", &self.timings)];
        let extras = extras.into_iter().filter_map(|(flag, path)| Some((flag.to_owned(), path.as_ref()?)));
        let mut taken = HashMap::new();
        for (origin, output) in photos.chain(extras) {
            // Many file systems ignore case.
            let name = std::path::absolute(output).unwrap_or_default().into_os_string().to_ascii_lowercase();
            if let Some(first) = taken.insert(name, origin.clone()) {
                return Err(format!("{first} and {origin} would both be written to {}", output.display()));
            }
        }
        Ok(())
    }
}

fn explain(error: export::Error) -> String {
    match error {
        export::Error::Exists(_) => format!("{error}. Add --overwrite to replace it"),
        _ => error.to_string(),
    }
}

pub fn run(arguments: &Arguments, device: Option<String>) -> Result<(), Failure> {
    let inputs = photos_in(&arguments.inputs)?;
    let (format, to_folder) = arguments.destination(inputs.len()).map_err(Failure::WrongCall)?;
    let options = arguments.options(format).map_err(Failure::WrongCall)?;
    if inputs.len() > 1 && (arguments.save_recipe.is_some() || arguments.timings.is_some()) {
        return Err(Failure::WrongCall("--save-recipe and --timings take one photo at a time".to_owned()));
    }
    let in_folder = |input: &PathBuf| {
        arguments.output.join(input.file_name().unwrap_or_default()).with_extension(format.extension())
    };
    let outputs = if to_folder { inputs.iter().map(in_folder).collect() } else { vec![arguments.output.clone()] };
    arguments.check_names(&inputs, &outputs)?;
    let start = arguments.stack.start()?;
    if to_folder {
        let folder = &arguments.output;
        std::fs::create_dir_all(folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
    }

    std::thread::scope(|scope| {
        // The next photo decodes while the device starts or works.
        let (sender, decoded) = sync_channel(0);
        let (start, paths) = (&start, &inputs);
        scope.spawn(move || paths.iter().try_for_each(|input| sender.send(start.open(input)).ok()));
        let mut engine = Engine::open(&arguments.stack.settings(device))?;
        let mut failed = Vec::new();
        for ((input, output), edit) in inputs.iter().zip(outputs).zip(decoded) {
            let result = edit.and_then(|edit| {
                edit.picture.source.notes.iter().for_each(|note| tell(format_args!("{}: {note}", input.display())));
                export_one(&mut engine, arguments, edit, &inputs, &output, &options)
            });
            match result {
                Err(message) if inputs.len() == 1 => return Err(message.into()),
                Err(message) => {
                    tell(format_args!("error: {message}"));
                    failed.push(input.display().to_string());
                }
                Ok(()) if inputs.len() > 1 => {
                    tell(format_args!("{} -> {}", input.display(), output.display()));
                    engine.clear();
                }
                Ok(()) => {}
            }
        }
        match failed.len() {
            0 => Ok(()),
            count => Err(format!("{count} of {} photos were not exported: {}", inputs.len(), failed.join(", ")).into()),
        }
    })
}

fn export_one(
    engine: &mut Engine,
    arguments: &Arguments,
    edit: Edit,
    photos: &[PathBuf],
    output: &Path,
    options: &Options,
) -> Result<(), String> {
    let mut inputs: Vec<PathBuf> = photos.iter().cloned().chain(edit.recipe.files()).collect();
    let recipe = arguments.save_recipe.as_ref().map(|file| (file, sidecar::recipe_bytes(&edit.recipe, file)));
    // Replacing the same recipe, or an earlier run's timings, loses nothing.
    let old = |file: &Path| std::fs::read(file).unwrap_or_default();
    if let Some((file, bytes)) = &recipe {
        check_target(file, &inputs, options.overwrite || old(file) == *bytes).map_err(explain)?;
    }
    inputs.extend(arguments.stack.recipe.clone());
    if let Some(file) = &arguments.timings {
        let is_timings =
            serde_json::from_slice::<serde_json::Value>(&old(file)).is_ok_and(|json| json.get("wall_ms").is_some());
        check_target(file, &inputs, options.overwrite || is_timings).map_err(explain)?;
    }

    let job = Job { edit, inputs, output: output.to_owned(), options: options.clone() };
    let render = |mut export| engine.export(&mut export, &Watch::NONE).map(|()| export);
    let timings = job.run(&false.into(), render).map_err(explain)?;
    let timings = arguments.timings.as_ref().map(|file| (file, format!("{:#}\n", timings.to_json()).into_bytes()));
    recipe
        .into_iter()
        .chain(timings)
        .try_for_each(|(file, bytes)| io::write_file(file, &bytes, true))
        .map_err(|error| error.to_string())
}
