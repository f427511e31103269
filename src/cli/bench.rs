//! `darkslide bench`: times a stack, or a slider drag.

use std::path::PathBuf;
use std::time::Instant;

use serde_json::json;

use super::failure::Failure;
use super::gesture::SimulatedDrag;
use super::stack::Stack;
use super::terminal::{print, tell};
use crate::document::{PhotoStart, Resources, Subject, UserDirs, sample};
use crate::pipeline::{Edit, Engine, Jobs, RowKind, Timings, View, ViewRequest, Watch, Zoom, percentile};
use crate::plan::{OutputTarget, Picture, Size};

#[derive(clap::Args)]
pub struct Arguments {
    /// The photo [default: a generated one]
    #[arg(conflicts_with = "size")]
    input: Option<PathBuf>,
    #[command(flatten)]
    stack: Stack,
    /// The size of the generated float RGBA image
    #[arg(long, value_name = "WxH", default_value = "6000x4000", value_parser = parse_size)]
    size: Size,
    /// Move this slider as the editor would. Steps count from 1. The key `brush` paints a stroke in the step's mask
    #[arg(long, value_name = "STEP.KEY")]
    drag: Option<String>,
    /// The view's size during a drag
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = parse_size)]
    view: Size,
    /// The view's zoom during a drag
    #[arg(long, default_value = "fit", value_parser = ["fit", "100"])]
    zoom: String,
    /// How many frames to time
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Run each point operation as a kernel of its own
    #[arg(long)]
    no_fusion: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn parse_size(text: &str) -> Result<Size, String> {
    let side = |side: &str| side.trim().parse().ok().filter(|&side| side > 0);
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some(Size::new(side(width)?, side(height)?)));
    size.ok_or("write the size as WIDTHxHEIGHT, such as 6000x4000")?.check()
}

/// From letting go of the slider: to a frame as sharp as the view, and to the exact one.
struct Release {
    sharp_ms: f64,
    exact_ms: f64,
}

pub fn run(
    arguments: &Arguments,
    device: Option<String>,
    user_dirs: &UserDirs,
    resources: &Resources,
) -> Result<(), Failure> {
    let start = arguments.stack.start(&resources.registry())?;
    let settings = arguments.stack.settings(device);
    let mut engine = Engine::open(&settings)?;
    engine.fusion = !arguments.no_fusion;
    let mut start_ms = None;
    let edit = match &arguments.input {
        Some(input) => {
            let jobs = Jobs::on(Engine::open(&settings)?);
            let edit = start.open(&input.clone().into(), user_dirs, resources, &jobs)?.edit;
            if edit.picture.is_raw() {
                start_ms = Some(time_start(&Subject { picture: &edit.picture, resources, jobs: &jobs })?);
            }
            edit
        }
        None => resources.edit(Picture::new(sample(arguments.size)), start.recipe_without_sidecar()),
    };
    edit.recipe.check_exportable()?;
    for note in edit.recipe.changed_sources() {
        tell(note);
    }
    let gesture = arguments
        .drag
        .as_deref()
        .map(|drag| SimulatedDrag::find(&edit, drag))
        .transpose()
        .map_err(Failure::WrongCall)?;
    let copy_ms = engine.copy_ms(edit.picture.size())?;
    engine.clear();
    let (frames, release) = match gesture {
        Some(gesture) => {
            drag(&mut engine, edit, &gesture, arguments).map(|(frames, release)| (frames, Some(release)))?
        }
        None => (whole(&mut engine, &edit, arguments.frames)?, None),
    };

    let device = &engine.device().name;
    if !arguments.json {
        if let Some(start_ms) = start_ms {
            print(format_args!("The start, with the camera's look, takes {start_ms:.1} ms."))?;
        }
        return print(report(device, copy_ms, &frames, release));
    }
    let mut json = json!({"device": device, "copy_ms": copy_ms, "frames": frames.iter().map(Timings::to_json).collect::<Vec<_>>()});
    if let Some(start_ms) = start_ms {
        json["start_ms"] = start_ms.into();
    }
    if let Some(Release { sharp_ms, exact_ms }) = release {
        json["release"] = json!({"sharp_ms": sharp_ms, "exact_ms": exact_ms});
    }
    print(format_args!("{json:#}"))
}

/// The median time to work out the start of a decoded photo, of which nothing is on the device yet.
fn time_start(subject: &Subject<'_>) -> Result<f64, Failure> {
    const RUNS: usize = 3;
    let mut times = Vec::new();
    for _ in 0..RUNS {
        subject.jobs.run(Default::default(), |engine, _| {
            engine.clear();
            Ok(())
        })?;
        let started = Instant::now();
        PhotoStart::of(subject)?;
        times.push(started.elapsed().as_secs_f64() * 1e3);
    }
    Ok(percentile(times.into_iter(), 0.5))
}

fn whole(engine: &mut Engine, edit: &Edit, count: u32) -> Result<Vec<Timings>, Failure> {
    let target = OutputTarget::rgba(edit.picture.source.raster.samples.depth());
    let mut frame = || engine.time_export(edit, &target).inspect(|_| engine.forget_results());
    frame()?;
    Ok((0..count).map(|_| frame()).collect::<Result<_, _>>()?)
}

fn drag(
    engine: &mut Engine,
    edit: Edit,
    gesture: &SimulatedDrag,
    arguments: &Arguments,
) -> Result<(Vec<Timings>, Release), Failure> {
    let full = edit.outcome()?.full;
    let centre = [full.width, full.height].map(|side| f64::from(side) / 2.0);
    let view = View {
        size: arguments.view,
        zoom: if arguments.zoom == "fit" { Zoom::Fit } else { Zoom::At { scale: 1.0, centre } },
    };
    let mut request = ViewRequest { editing: Some(gesture.step), ..ViewRequest::new(edit, view) };
    // The picture is on screen before anyone can drag.
    engine.preview(&request, 0, &Watch::NONE)?;
    engine.wait_for_compiles();

    request.dragging = true;
    let mut frames = Vec::new();
    for index in 1..=arguments.frames + 1 {
        gesture.advance(&mut request.edit.recipe, index, arguments.frames + 1)?;
        frames.push(engine.respond(&request)?.timings);
        if index == 1 {
            engine.wait_for_compiles();
        }
    }
    frames.remove(0);

    request.dragging = false;
    let released = Instant::now();
    let mut sharp_ms = None;
    let mut frame = engine.respond(&request)?;
    loop {
        let exact_ms = released.elapsed().as_secs_f64() * 1e3;
        if frame.size.width >= frame.full.scaled(view.scale(frame.full)).width {
            sharp_ms.get_or_insert(exact_ms);
        }
        if frame.timings.level == 0 {
            return Ok((frames, Release { sharp_ms: sharp_ms.unwrap_or(exact_ms), exact_ms }));
        }
        frame = engine.refine(&request, frame.timings.level, &Watch::NONE)?;
    }
}

fn report(device: &str, copy_ms: f64, frames: &[Timings], release: Option<Release>) -> String {
    let mut lines = vec![format!("{device}: one copy takes {copy_ms:.3} ms. Medians of {} frames:", frames.len())];
    lines.push(format!("{:>6} {:>10} {:>8} {:>8}  kernel", "step", "ms", "copies", "GB/s"));
    for row in frames.last().iter().flat_map(|frame| &frame.rows).filter(|row| row.kind != RowKind::Cached) {
        let alike = frames
            .iter()
            .flat_map(|frame| frame.of(row.kind))
            .filter(|other| (other.stage, &other.name) == (row.stage, &row.name));
        let ms = percentile(alike.map(|other| other.ms), 0.5);
        let note = match row.kind {
            RowKind::Copy => " (overlap copied)",
            RowKind::Compile => " (compile)",
            _ => "",
        };
        let speed = row.gigabytes_per_second().unwrap_or(0.0);
        lines.push(format!("{:>6} {ms:>10.3} {:>8.2} {speed:>8.1}  {}{note}", row.step(), ms / copy_ms, row.name));
    }
    let kernels = percentile(frames.iter().map(|frame| frame.ms(RowKind::Kernel)), 0.5);
    let [median, p95] = [0.5, 0.95].map(|share| percentile(frames.iter().map(|frame| frame.wall_ms), share));
    let exact = frames.iter().filter(|frame| frame.level == 0).count();
    lines.push(format!(
        "Kernels {kernels:.3} ms. Whole frame {median:.2} ms, p95 {p95:.2} ms. {exact} of {} exact.",
        frames.len()
    ));
    lines.extend(
        release.map(|to| format!("After release: sharp in {:.0} ms, exact in {:.0} ms.", to.sharp_ms, to.exact_ms)),
    );
    lines.join("\n")
}
