//! From an edit to a file: the checks that come before any work, the render, and the safe write.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use super::{Options, finishing, gain_map};
use crate::document::{Resources, sidecar};
use crate::filters;
use crate::io::{self, Depth, FileOptions, Source, Tags};
use crate::pipeline::{self, Edit, Export, Timings};
use crate::plan::{OutputColor, OutputTarget};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} exists already", .0.display())]
    Exists(PathBuf),
    #[error("cancelled")]
    Cancelled,
    #[error("{0}")]
    Failed(String),
}

/// Refuses a path that is a sidecar or one of `inputs`, that cannot be a file, or that holds one which may not be
/// replaced.
pub fn check_target(output: &Path, inputs: &[PathBuf], overwrite: bool) -> Result<(), Error> {
    if sidecar::is_sidecar(output) {
        return Err(Error::Failed(format!("cannot write {}: that is the place of a photo's edit", output.display())));
    }
    check_recipe_target(output, inputs, overwrite)
}

/// The same for a recipe, which may well be a sidecar.
pub fn check_recipe_target(output: &Path, inputs: &[PathBuf], overwrite: bool) -> Result<(), Error> {
    let refuse = |why: String| Err(Error::Failed(format!("cannot write {}: {why}", output.display())));
    let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let exists = output.symlink_metadata().is_ok();
    if let Some(input) = inputs.iter().find(|input| exists && io::same_file(input, output)) {
        let other_name = if input == output { String::new() } else { format!(" {}", input.display()) };
        refuse(format!("it is the input{other_name}, and an input is never replaced"))
    } else if output.is_dir() {
        refuse("it is a folder".to_owned())
    } else if !folder.is_dir() {
        refuse(format!("there is no folder {}", folder.display()))
    } else if exists && !overwrite {
        Err(Error::Exists(output.to_owned()))
    } else {
        Ok(())
    }
}

/// An export that has been written.
pub struct Exported {
    pub timings: Timings,
    /// What the user should know about the file, such as metadata that did not fit.
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub struct ExportJob {
    pub edit: Edit,
    /// The photos that must not be replaced. The files that steps read need not be listed.
    pub inputs: Vec<PathBuf>,
    pub output: PathBuf,
    pub options: Options,
    /// What the user and other programs have said since the photo's file was written.
    pub tags: Tags,
    pub resources: Resources,
}

impl ExportJob {
    /// With no inputs to spare and no tags, until those are set.
    pub fn new(edit: Edit, output: PathBuf, options: Options, resources: Resources) -> Self {
        Self { edit, inputs: Vec::new(), output, options, tags: Tags::default(), resources }
    }

    /// Turns the size, the sharpening and the watermark of the options into last steps of the recipe.
    pub fn finish(&mut self) -> Result<Vec<String>, String> {
        finishing::add_steps(&mut self.edit, &mut self.options, &self.resources)
    }

    /// A float file holds light above white, so it needs no tone mapper that the user did not ask for. Returns a note
    /// if that makes an edited photo differ from its preview.
    fn keep_light_above_white(&mut self) -> Option<String> {
        if self.options.encoding(&self.edit.picture.source).depth != Depth::F32 {
            return None;
        }
        let steps = &mut self.edit.recipe.steps;
        let index = steps.iter().position(|step| step.is(&filters::tone::tone_map::FILTER) && step.is_from_start())?;
        steps.remove(index);
        let note =
            "A float file keeps the light above white, so the tone mapper that the photo starts with was left out.";
        (!steps.is_empty()).then(|| note.to_owned())
    }

    /// `render` is given the export to fill.
    pub fn run(
        self,
        cancel: &AtomicBool,
        render: impl FnOnce(Export) -> Result<Export, pipeline::Error>,
    ) -> Result<Exported, Error> {
        let (output, overwrite) = (self.output.clone(), self.options.overwrite);
        let watermark = self.options.watermark.as_ref().and_then(|watermark| watermark.image.clone());
        let inputs: Vec<PathBuf> =
            self.inputs.iter().cloned().chain(self.edit.recipe.files()).chain(watermark).collect();
        check_target(&output, &inputs, overwrite)?;
        let (saved, mut exported) = self.render(render, |rendered, encoding, source| {
            io::save(&output, rendered, encoding, source, overwrite, cancel)
        })?;
        match saved {
            Ok(notes) => exported.notes.extend(notes),
            Err(error) if error.is_cancelled() => return Err(Error::Cancelled),
            Err(error) if error.is_already_exists() => return Err(Error::Exists(output)),
            Err(error) => return Err(Error::Failed(error.to_string())),
        }
        Ok(exported)
    }

    /// Writes nothing. Returns what the file would show, and its length in bytes.
    pub fn try_out(
        self,
        cancel: &AtomicBool,
        render: impl FnOnce(Export) -> Result<Export, pipeline::Error>,
    ) -> Result<(Source, usize), Error> {
        self.render(render, |rendered, encoding, source| io::try_out(rendered, encoding, source, cancel))?
            .0
            .map_err(Error::Failed)
    }

    fn render<T>(
        mut self,
        render: impl FnOnce(Export) -> Result<Export, pipeline::Error>,
        encode: impl FnOnce(io::Rendered<'_>, &FileOptions, &Source) -> T,
    ) -> Result<(T, Exported), Error> {
        let mut notes = Vec::from_iter(self.keep_light_above_white());
        let finished = self.finish();
        let Self { edit, output, options, tags, .. } = self;
        let failed = |problem: String| Error::Failed(format!("cannot export {}: {problem}", output.display()));
        let not_rendered = |error| match error {
            pipeline::Error::Interrupted => Error::Cancelled,
            error => failed(error.to_string()),
        };
        notes.extend(finished.map_err(failed)?);
        let (outcome, source) = (edit.outcome().map_err(not_rendered)?, edit.picture.source.clone());
        options.format.check_size(outcome.full.width as u32, outcome.full.height as u32).map_err(failed)?;

        let encoding = FileOptions { tags, ..options.encoding(&source) };
        let has_alpha = options.format.has_alpha() && (!outcome.opaque || source.raster.channels.is_multiple_of(2));
        let [r, g, b] = options.background.map(|level| f32::from(level) / 255.0);
        let mut color = OutputColor::new(&encoding.color_space(&source));
        color.dither = options.dither;
        let target = OutputTarget { color, depth: encoding.depth, background: (!has_alpha).then_some([r, g, b, 1.0]) };
        let framing = if edit.recipe.reframes(edit.picture.size()) { io::Framing::Changed } else { io::Framing::Whole };
        let mut export = Export::new(edit, target, outcome.full).map_err(not_rendered)?;
        if let Some(origin) = gain_map::origin(&source, options.gain_map, options.format, &mut notes) {
            export.add_gain_map(origin);
        }
        let mut export = render(export).map_err(not_rendered)?;
        let gain_map = export.take_stops().and_then(|stops| gain_map::from_stops(&stops, &source, &mut notes));
        let (raster, timings) = export.finish();
        let rendered = io::Rendered { raster: &raster, framing, gain_map: gain_map.as_ref() };
        Ok((encode(rendered, &encoding, &source), Exported { timings, notes }))
    }
}
