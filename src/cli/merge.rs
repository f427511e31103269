//! `darkslide merge`: makes one photo of a bracket, a focus stack, or the views of a panorama.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::failure::Failure;
use super::terminal::tell;
use crate::document::export::{self, check_target};
use crate::document::merge::{self, Edges, Frames, Kind, Means, Planned, Projection, Target};
use crate::document::{Resources, UserDirs, photos_in};
use crate::io::{self, MergedFormat};
use crate::pipeline::{Jobs, Settings};

#[derive(Clone, Copy, clap::ValueEnum)]
enum What {
    /// Exposures of one view. Equal ones average their noise away
    Hdr,
    /// One view, focused at several distances
    Focus,
    /// Overlapping views, in one row or several
    Panorama,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Surface {
    Plane,
    Cylinder,
    Sphere,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(ignore_case = true)]
    what: What,
    /// The photos in any order, or a folder of them. The result has the first one's metadata
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The .dng or .tif to write. It gets a sidecar too
    #[arg(short, long)]
    output: PathBuf,
    /// Keep the edges that not all photos cover, or in a panorama none
    #[arg(long)]
    no_crop: bool,
    /// Keep a panorama's ragged edge, and fill it from the picture
    #[arg(long)]
    fill: bool,
    /// A panorama's surface [default: the one that suits its view]
    #[arg(long, ignore_case = true)]
    projection: Option<Surface>,
    /// Replace the output if it exists
    #[arg(long)]
    overwrite: bool,
    /// The budget for device buffers
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u32).range(1..))]
    memory: Option<u32>,
    /// Write what each kernel of the merge took, as JSON
    #[arg(long, value_name = "FILE")]
    timings: Option<PathBuf>,
}

impl Arguments {
    fn target(&self, kind: Kind) -> Result<Target, String> {
        if kind != Kind::Panorama && (self.fill || self.projection.is_some()) {
            return Err("--fill and --projection are for a panorama".to_owned());
        }
        let format = MergedFormat::of(&self.output)
            .ok_or(format!("a merge is a .dng or a .tif, and {} is not", self.output.display()))?;
        let edges = match (self.fill, self.no_crop) {
            (true, _) => Edges::Fill,
            (false, true) => Edges::Keep,
            (false, false) => Edges::Crop,
        };
        Ok(Target { file: self.output.clone(), format, edges, overwrite: self.overwrite })
    }
}

pub fn run(
    arguments: &Arguments,
    device: Option<String>,
    user_dirs: &UserDirs,
    resources: &Resources,
) -> Result<(), Failure> {
    let kind = Kind::ALL[arguments.what as usize];
    let target = arguments.target(kind).map_err(Failure::WrongCall)?;
    let mut paths = photos_in(&arguments.inputs)?;
    // An earlier result in a folder of frames is not one of them.
    paths.retain(|path| arguments.inputs.contains(path) || !io::same_file(path, &target.file));
    Frames::check_count(paths.len()).map_err(Failure::WrongCall)?;
    let checked = arguments.timings.iter().try_for_each(|file| check_target(file, &paths, arguments.overwrite));
    target.check(&paths).and(checked).map_err(|error| match error {
        export::Error::Exists(_) => format!("{error}. Add --overwrite to replace it"),
        error => error.to_string(),
    })?;

    let last_stage = Mutex::new("");
    let report = move |stage: &'static str, _| {
        if std::mem::replace(&mut *last_stage.lock().unwrap_or_else(PoisonError::into_inner), stage) != stage {
            log::info!("{stage}");
            tell(format_args!("{stage}…"));
        }
    };
    let means = Means {
        resources: resources.clone(),
        user_dirs: user_dirs.clone(),
        jobs: Jobs::opening(Settings { device, memory: arguments.memory.map(|mib| (mib as usize) << 20) }),
        cancel: io::cancel_on_signal(),
        report: Arc::new(report),
    };
    let projection = arguments
        .projection
        .map(|surface| [Projection::Plane, Projection::Cylinder, Projection::Sphere][surface as usize]);
    let work = || -> Result<_, merge::Error> {
        let planned = Planned::new(Frames::open(&paths, &means)?.into(), kind, projection, &means)?;
        Ok((planned.write(&target, &means)?, planned.size(target.edges)))
    };
    let (merged, size) = work().map_err(|error| error.to_string())?;
    for note in &merged.notes {
        tell(format_args!("{}: {note}", merged.file.display()));
    }
    tell(format_args!("Wrote {}, {size}.", merged.file.display()));
    if let Some(file) = &arguments.timings {
        io::write_file(file, format!("{:#}\n", merged.timings.to_json()).as_bytes(), arguments.overwrite)
            .map_err(|error| error.to_string())?;
    }
    Ok(())
}
