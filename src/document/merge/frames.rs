//! The photos of a merge, developed to linear light with their lenses corrected, and a small copy of each.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Error, MOST_PHOTOS, Means};
use crate::analysis::merge::Sketch;
use crate::document::answers::{complete, is_about_lens};
use crate::document::{PhotoStart, Subject, decode, lenses, sidecar};
use crate::filters::Value;
use crate::io::{ColorSpace, Depth, Raster, Source, Tags, matrix, xmp_file};
use crate::pipeline::{Edit, level_within};
use crate::plan::{Graph, Image, OutputColor, OutputTarget, Picture};
use crate::recipe::Recipe;

const SKETCH_SIDE: i32 = 1600;
/// A smaller photo has no patch to align by.
const LEAST_SIDE: i32 = 32;

pub struct Frames {
    pub paths: Vec<PathBuf>,
    pub(super) edits: Vec<Edit>,
    pub(super) sketches: Vec<Sketch>,
    /// The first photo's.
    pub(super) tags: Tags,
}

/// The working space's own floats, with alpha.
pub(super) fn linear_target() -> OutputTarget {
    OutputTarget { color: OutputColor::new(&ColorSpace::linear_srgb()), ..OutputTarget::rgba(Depth::F32) }
}

pub(super) fn linear_picture(raster: Raster) -> Picture {
    Picture::new(Source { space: ColorSpace::linear_srgb(), ..Source::from_raster(raster) })
}

impl Frames {
    pub fn check_count(count: usize) -> Result<(), String> {
        if (2..=MOST_PHOTOS).contains(&count) {
            Ok(())
        } else {
            Err(format!("a merge takes from 2 to {MOST_PHOTOS} photos, and not {count}"))
        }
    }

    pub fn open(paths: &[PathBuf], means: &Means) -> Result<Self, Error> {
        Self::check_count(paths.len())?;
        let done = AtomicUsize::new(0);
        let open = |path: &PathBuf| {
            if means.cancel.load(Ordering::Relaxed) {
                return Err(Error::Cancelled);
            }
            let edit = developed(path, means)?;
            let sketch = sketch(&edit, means)?;
            (means.report)(
                "Reading the photos",
                (done.fetch_add(1, Ordering::Relaxed) + 1) as f32 / paths.len() as f32,
            );
            Ok((edit, sketch))
        };
        // On threads of their own: one of rayon's that waited for its turn on the device could be the one that has it.
        let at_once = std::thread::available_parallelism().map_or(2, usize::from).max(2);
        let mut opened = Vec::new();
        for paths in paths.chunks(at_once) {
            std::thread::scope(|scope| {
                let threads: Vec<_> = paths.iter().map(|path| scope.spawn(|| open(path))).collect();
                opened.extend(
                    threads
                        .into_iter()
                        .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
                );
            });
        }
        let (edits, sketches) = opened.into_iter().collect::<Result<_, Error>>()?;
        let own = sidecar::find(&paths[0], &means.user_dirs, &means.resources.registry()).unwrap_or_default().main.tags;
        // Whoever has rejected the frames has not rejected what is made of them.
        let tags = Tags { rejected: false, ..own.or(&xmp_file::tags_beside(&paths[0])) };
        Ok(Self { paths: paths.to_vec(), edits, sketches, tags })
    }

    /// Some of them can hold light above white.
    pub fn has_floats(&self) -> bool {
        let mut sources = self.edits.iter().map(|edit| &edit.picture.source);
        sources.any(|source| source.mosaic.is_some() || source.depth == Depth::F32 || source.hdr_peak().is_some())
    }

    pub fn has_raw(&self) -> bool {
        self.edits.iter().any(|edit| edit.picture.is_raw())
    }

    /// The photo itself, or its small copy if that has pixels enough for this scale.
    pub(super) fn image(&self, graph: &mut Graph, index: usize, scale: f64) -> Result<Image, String> {
        let (Edit { picture, recipe, inputs }, sketch) = (&self.edits[index], &self.sketches[index]);
        let wanted = sketch.full.scaled(scale);
        let image = if wanted.width <= sketch.picture.size().width {
            graph.source(&sketch.picture)
        } else {
            recipe.build(graph, picture, inputs)?
        };
        Ok(if 4 * wanted.width < 3 * image.full.width {
            graph.average("reduce", Image { full: wanted, ..image }, wanted)
        } else {
            image
        })
    }
}

/// Of its edit, only the corrections of its lens count. The rest is for the merged photo to be given.
fn developed(path: &Path, means: &Means) -> Result<Edit, String> {
    let picture = decode(path)?;
    let failed = |problem: String| format!("{}: {problem}", path.display());
    let size = picture.size().check().map_err(failed)?;
    if size.width.min(size.height) < LEAST_SIDE {
        return Err(failed(format!("it is {size} pixels, and a merge needs {LEAST_SIDE} each way")));
    }
    let mut steps = PhotoStart::from_file(&picture).recipe.steps;
    steps.retain(|step| step.develops());
    for development in &mut steps {
        // The merged photo is sharpened once, when it is edited.
        development.set("sharpen", Value::Number(0.0))?;
    }
    let saved =
        sidecar::find(path, &means.user_dirs, &means.resources.registry()).ok().and_then(|sidecar| sidecar.main.recipe);
    steps.extend(match saved.filter(|saved| !saved.uses_preview()) {
        Some(saved) => saved.steps.into_iter().filter(is_about_lens).collect(),
        None => {
            lenses::starting_steps(&Subject { picture: &picture, resources: &means.resources, jobs: &means.jobs }).0
        }
    });
    let mut edit = means.resources.edit(picture, Recipe::new(steps));
    complete(&mut edit, &means.resources, &means.jobs).map_err(failed)?;
    Ok(edit)
}

fn sketch(edit: &Edit, means: &Means) -> Result<Sketch, Error> {
    let full = edit.outcome()?.full;
    let small = |mut graph: Graph| {
        let image = edit.recipe.build(&mut graph, &edit.picture, &edit.inputs)?;
        Ok(graph.into_file(image, &linear_target()))
    };
    let (raster, _) = means.jobs.run(means.cancel.clone(), |engine, watch| {
        engine.compose(edit, level_within(full, SKETCH_SIDE), &small, watch)
    })?;
    let source = &edit.picture.source;
    let (to_working, white) = match &source.mosaic {
        Some(sensor) => (Some(sensor.to_srgb), sensor.baseline_ev.exp2()),
        None => (source.space.to_srgb, source.hdr_peak().filter(|&peak| peak > 1.05).unwrap_or(1.0)),
    };
    let to_sensor = matrix::invert(matrix::multiply(
        to_working.map_or(matrix::IDENTITY, matrix::widen),
        matrix::diagonal([white.into(); 3]),
    ));
    Ok(Sketch {
        picture: linear_picture(raster),
        full,
        to_sensor,
        is_raw: edit.picture.is_raw(),
        exposure: source.metadata.exposure_stops(),
    })
}
