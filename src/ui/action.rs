//! Everything that the user can do, and the one place that does it.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{ColorImage, ViewportCommand};

use super::app::{App, Dialog, Opened};
use super::chooser::Purpose;
use super::command::Command;
use super::develop::{Change, Request};
use super::export_dialog::ExportDialog;
use super::picker::Picker;
use super::self_test::SelfTest;
use super::task::Task;
use crate::document::export::{Job, check_target};
use crate::document::{Document, photos_in, store_pasted};
use crate::filters::{Filter, Param, Value};
use crate::io::{self, ColorSpace, Raster, Samples};
use crate::pipeline::trace;
use crate::plan::OutputColor;
use crate::recipe::{Recipe, StepId};

const ZOOM_STEP: f64 = std::f64::consts::SQRT_2;

pub enum Action {
    Do(Command),
    Open(Vec<PathBuf>),
    OpenPixels(Arc<ColorImage>),
    Add(&'static Filter),
    Step(StepId, Change),
    Develop(Request),
    /// Show the photo at several values of this step's slider.
    TestStrip(StepId, &'static Param),
    Choose(Purpose),
    Chosen(Purpose, PathBuf),
    Export(Job),
    UseDevice(usize),
    Fusion(bool),
    Fail(String),
    /// Do it though edits or an export would be lost.
    Insist(Box<Action>),
}

impl App {
    pub fn apply(&mut self, action: Action) {
        let quits = matches!(action, Action::Do(Command::Quit));
        let leaves = quits
            || matches!(action, Action::Open(_) | Action::OpenPixels(_))
            || matches!(action, Action::Do(Command::Sample | Command::Previous | Command::Next));
        match self.would_lose(quits).filter(|_| leaves) {
            Some((question, answer)) => self.dialog = Some(Dialog::Confirm { question, answer, action: Some(action) }),
            None => self.carry_out(action),
        }
    }

    /// The question to ask before leaving the photo, and the answer that goes ahead.
    pub fn would_lose(&self, quitting: bool) -> Option<(String, &'static str)> {
        match self.document.as_ref().and_then(Document::unsaved) {
            Some(problem) => Some((format!("This photo's edits could not be saved: {problem}"), "Discard the edits")),
            None if quitting && self.exports.is_busy() => {
                Some(("An export is still running.".into(), "Cancel it and quit"))
            }
            None => None,
        }
    }

    fn carry_out(&mut self, action: Action) {
        match action {
            Action::Do(command) => self.run(command),
            Action::Open(paths) => self.open(move || Ok((photos_in(&paths)?, 0))),
            Action::OpenPixels(image) => self.open(move || Ok((vec![store_pasted(raster(&image))?], 0))),
            Action::Add(filter) => self.add_step(filter),
            Action::Step(id, change) => self.change_step(id, change),
            Action::Develop(request) => self.develop(request),
            Action::TestStrip(..) => {}
            Action::Choose(purpose) => self.chooser.ask(&self.ctx, purpose, self.folder()),
            Action::Chosen(purpose, path) => self.use_path(purpose, path),
            Action::Export(job) => {
                self.export_options = job.options.clone();
                self.exports.start(&self.ctx, job, &self.viewer.renderer);
            }
            Action::UseDevice(index) => self.viewer.renderer.use_device(index),
            Action::Fusion(on) => {
                self.profiler.fusion = on;
                self.viewer.renderer.set_fusion(on);
                self.viewer.refresh();
            }
            Action::Fail(message) => self.notices.fail(message),
            Action::Insist(action) => self.carry_out(*action),
        }
    }

    fn run(&mut self, command: Command) {
        let full = self.viewer.full();
        match command {
            Command::Open => self.carry_out(Action::Choose(Purpose::Photo)),
            Command::Browse => self.chooser.picker = Some(Picker::new(&self.ctx, Purpose::Photo, self.folder())),
            Command::Paste => self.ctx.send_viewport_cmd(ViewportCommand::RequestPaste),
            Command::Sample => {
                let start = std::mem::take(&mut self.start);
                let opened =
                    move || Ok(Opened { photos: Vec::new(), position: 0, document: Ok(Document::sample(&start)) });
                self.opening = Some(Task::start(&self.ctx, opened));
            }
            Command::Previous | Command::Next => {
                self.position = if command == Command::Next { self.position + 1 } else { self.position - 1 };
                let place = (self.photos.clone(), self.position);
                self.open(move || Ok(place));
            }
            Command::Export => {
                let dialog = |document| ExportDialog::new(document, self.folder(), self.export_options.clone());
                self.dialog = self.document.as_ref().map(dialog).map(Dialog::Export);
            }
            Command::Quit => {
                self.quitting = true;
                self.ctx.send_viewport_cmd(ViewportCommand::Close);
            }
            Command::Undo => self.document.iter_mut().for_each(Document::undo),
            Command::Redo => self.document.iter_mut().for_each(Document::redo),
            Command::AddStep => self.stack.adding = Some(Default::default()),
            Command::ResetAll => {
                let unedited = self.document.as_ref().map(|document| Recipe::unedited(&document.picture));
                self.edit(|recipe| recipe.steps = unedited.unwrap_or_default().steps);
            }
            Command::Photo(command) => self.run_on_photo(command),
            Command::Fit => self.canvas.fit(),
            Command::ActualSize => self.canvas.zoom(full, |_| 1.0, None),
            Command::ZoomIn => self.canvas.zoom(full, |scale| next_stop(scale, 1.0), None),
            Command::ZoomOut => self.canvas.zoom(full, |scale| next_stop(scale, -1.0), None),
            Command::Before => self.canvas.before = !self.canvas.before,
            Command::Split => self.canvas.split = self.canvas.split.is_none().then_some(0.5),
            Command::Profiler => self.profiler.open = !self.profiler.open,
            Command::DisplayProfile => self.carry_out(Action::Choose(Purpose::DisplayProfile)),
            Command::SrgbDisplay => self.use_display_profile(None, true),
            Command::SaveTrace => self.carry_out(Action::Choose(Purpose::Trace)),
            Command::SelfTest => {
                self.dialog =
                    self.viewer.device().map(|device| Dialog::SelfTest(SelfTest::start(&self.ctx, device.clone())));
            }
        }
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut Recipe)) {
        if let Some(document) = &mut self.document {
            document.change(change);
        }
    }

    /// `find` gives the photos to step through, and which of them to open.
    fn open(&mut self, find: impl FnOnce() -> Result<(Vec<PathBuf>, usize), String> + Send + 'static) {
        let (ctx, start) = (self.ctx.clone(), std::mem::take(&mut self.start));
        self.opening = Some(Task::start(&self.ctx, move || {
            let (photos, position) = find()?;
            let document = Document::open(&photos[position], &start, move || ctx.request_repaint());
            Ok(Opened { photos, position, document })
        }));
    }

    fn use_path(&mut self, purpose: Purpose, path: PathBuf) {
        match purpose {
            Purpose::Photo => self.apply(Action::Open(vec![path])),
            Purpose::StepFile(id, key, _) => match path.to_str() {
                Some(text) => self.apply(Action::Step(id, Change::Set(key, Value::Text(text.to_owned())))),
                None => self.notices.fail(format!("{}: a recipe can only hold paths that are UTF-8", path.display())),
            },
            Purpose::DisplayProfile => self.use_display_profile(Some(path), true),
            Purpose::ExportFolder => {
                if let Some(Dialog::Export(dialog)) = &mut self.dialog {
                    dialog.folder = path;
                }
            }
            Purpose::Trace => {
                let device = self.viewer.device().map_or("Device", |device| &device.name);
                let json = trace(device, self.profiler.frames.iter().map(|frame| &frame.timings)).to_string();
                let photos = self.photos.clone();
                // Either dialog has asked before choosing a file that exists.
                self.notices.when_done(&self.ctx, move || {
                    check_target(&path, &photos, true).map_err(|error| error.to_string())?;
                    io::write_file(&path, json.as_bytes(), true).map_err(|error| error.to_string())?;
                    Ok(format!("Saved {}. Open it at ui.perfetto.dev.", path.display()))
                });
            }
        }
    }

    pub fn use_display_profile(&mut self, profile: Option<PathBuf>, remember: bool) {
        let mut preferences = self.preferences.clone();
        let file = self.preferences_file.clone().filter(|_| remember);
        self.profiling_display = Some(Task::start(&self.ctx, move || {
            let space =
                profile.as_deref().map(ColorSpace::from_icc_file).transpose().map_err(|error| error.to_string())?;
            preferences.display_profile = profile;
            file.map_or(Ok(()), |file| preferences.store(&file))?;
            Ok((preferences, space.as_ref().map(OutputColor::new).unwrap_or_default()))
        }));
    }

    /// Where a dialog starts.
    pub fn folder(&self) -> PathBuf {
        let beside = self.document.as_ref().and_then(|document| document.path.as_ref()?.parent().map(PathBuf::from));
        beside.or_else(dirs::picture_dir).or_else(dirs::home_dir).unwrap_or_else(|| ".".into())
    }
}

/// Stops are powers of the step, so that 50%, 100% and 200% are among them.
fn next_stop(scale: f64, direction: f64) -> f64 {
    let stop = (scale.log(ZOOM_STEP) + 0.6 * direction).round();
    (stop / 2.0).exp2()
}

fn raster(image: &ColorImage) -> Raster {
    let samples = Samples::U8(image.pixels().iter().flat_map(|pixel| pixel.to_srgba_unmultiplied()).collect());
    Raster { width: image.width() as u32, height: image.height() as u32, channels: 4, samples }
}
