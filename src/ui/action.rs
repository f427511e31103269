//! Everything that the user can do, and the one place that does it.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{ColorImage, ViewportCommand};

use super::app::App;
use super::chooser::Purpose;
use super::clipboard;
use super::command::Command;
use super::develop::{Change, Owner, Request};
use super::dialog::Dialog;
use super::export_dialog::ExportDialog;
use super::exports::Order;
use super::notices::Topic;
use super::picker::Picker;
use super::proofs::Proofs;
use super::self_test::SelfTest;
use super::side::Tab;
use super::steps_dialog::StepsDialog;
use super::task::Task;
use crate::document::export::{Job, check_target};
use crate::document::presets::Preset;
use crate::document::{Clip, Mark, Pick, store_pasted};
use crate::filters::{Filter, Param, Value};
use crate::io::{self, ColorSpace};
use crate::pipeline::{Zoom, trace};
use crate::plan::OutputColor;
use crate::recipe::{Recipe, Step, StepId};

const ZOOM_STEP: f64 = std::f64::consts::SQRT_2;

pub enum Action {
    Do(Command),
    Open(Vec<PathBuf>),
    OpenPixels(Arc<ColorImage>),
    Add(&'static Filter),
    Step(StepId, Change),
    Develop(Request),
    Kernel(super::kernels::Request),
    /// Show the photo at several values of this step's slider.
    TestStrip(Owner, &'static Param),
    /// Go to the photo at this position among those that show.
    Pick(usize, Pick),
    Copy(Clip),
    /// Onto the selection, under this name in the history.
    Paste(Clip, String),
    /// The open photo's steps, under this name in the history.
    Replace(Vec<Step>, String),
    /// To this entry of the history.
    GoBack(usize),
    SavePreset {
        name: String,
        clip: Clip,
        overwrite: bool,
    },
    DeletePreset(PathBuf),
    TakeSnapshot(String),
    DeleteSnapshot(usize),
    /// Compare the edit with a named recipe in the split view, or stop doing so.
    SplitWith(Option<(String, Recipe)>),
    Choose(Purpose),
    Chosen(Purpose, PathBuf),
    Export(Job),
    ExportBatch(Order),
    UseDevice(usize),
    Fusion(bool),
    Fail(String),
    /// Close the window, though edits or an export would be lost.
    QuitAnyway,
}

impl Action {
    pub fn preset(preset: &Preset) -> Self {
        preset.clip.clone().map_or_else(Self::Fail, |clip| Self::Paste(clip, format!("Preset {}", preset.name)))
    }
}

impl App {
    pub fn apply(&mut self, action: Action) {
        let errands = self.viewer.renderer.errands();
        match action {
            Action::Do(command) if command.must_wait(self) => self.waiting.push(command),
            Action::Do(command) => self.run(command),
            Action::Open(paths) => self.open(move || Ok(paths)),
            Action::OpenPixels(image) => {
                let places = self.places.clone();
                self.open(move || Ok(vec![store_pasted(clipboard::raster(&image), &places)?]));
            }
            Action::Add(filter) => self.add_step(filter),
            Action::Step(id, change) => self.change_step(id, change),
            Action::Kernel(request) => self.on_kernel(request),
            Action::Develop(request) => self.develop(request),
            Action::TestStrip(owner, param) => self.show_proofs(|zoom| Proofs::test_strip(owner, param, zoom)),
            Action::Pick(position, pick) => self.browser.shoot.pick(position, pick),
            Action::Copy(clip) => self.copy(clip),
            Action::Paste(clip, label) => self.paste(clip, label),
            Action::Replace(steps, label) => _ = self.document.as_mut().map(|open| open.replace(steps, label)),
            Action::GoBack(entry) => _ = self.document.as_mut().map(|open| open.travel(|history| history.go_to(entry))),
            Action::SavePreset { name, clip, overwrite } => self.presets.save(name, clip, overwrite),
            Action::DeletePreset(file) => self.presets.delete(file),
            Action::TakeSnapshot(name) => match self.document.as_mut().map(|open| open.take_snapshot(&name)) {
                Some(Ok(name)) if self.tab() != Some(Tab::History) => self.notices.tell(format!("Took “{name}”.")),
                Some(Err(problem)) => self.notices.fail(problem),
                _ => {}
            },
            Action::DeleteSnapshot(index) => _ = self.document.as_mut().map(|open| open.delete_snapshot(index)),
            Action::SplitWith(compared) => {
                (self.canvas.split, self.canvas.compared, self.proofs) =
                    (compared.is_some().then_some(0.5), compared, None);
            }
            Action::Choose(purpose) => {
                let folder =
                    if let Some(Dialog::Export(dialog)) = &self.dialog { dialog.folder() } else { self.folder() };
                self.chooser.ask(&self.ctx, purpose, folder);
            }
            Action::Chosen(purpose, path) => self.use_path(purpose, path),
            Action::Export(job) => {
                self.notices.forget(Topic::Export);
                self.exports.start_one(&self.ctx, job, errands);
            }
            Action::ExportBatch(order) => {
                self.notices.forget(Topic::Export);
                let order = Order { originals: self.browser.shoot.paths(), ..order };
                self.exports.start_batch(
                    &self.ctx,
                    order,
                    self.document.as_ref(),
                    self.autosave.edits.clone(),
                    errands,
                );
            }
            Action::UseDevice(index) => self.viewer.renderer.use_device(index),
            Action::Fusion(on) => {
                self.profiler.fusion = on;
                self.viewer.renderer.set_fusion(on);
                self.viewer.refresh();
            }
            Action::Fail(message) => self.notices.fail(message),
            Action::QuitAnyway => {
                self.exports.cancel();
                self.quitting = true;
                self.ctx.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    pub fn run_waiting(&mut self) {
        for command in std::mem::take(&mut self.waiting) {
            if command.must_wait(self) || command.is_enabled(self) {
                self.apply(Action::Do(command));
            }
        }
    }

    fn run(&mut self, command: Command) {
        let (full, is_on) = (self.viewer.full(), command.is_on(self));
        match command {
            Command::Open => self.apply(Action::Choose(Purpose::Photo)),
            Command::OpenFolder => self.apply(Action::Choose(Purpose::Folder)),
            Command::Browse => self.chooser.picker = Some(Picker::new(&self.ctx, Purpose::Photo, self.folder())),
            Command::Paste => self.ctx.send_viewport_cmd(ViewportCommand::RequestPaste),
            Command::Sample => self.open_sample(),
            Command::Export | Command::ExportShown => self.ask_how_to_export(command == Command::ExportShown),
            Command::CancelExports => self.exports.cancel(),
            Command::CopyPicture => {
                let (Some(document), errands) = (&self.document, self.viewer.renderer.errands()) else { return };
                let edit = document.edit();
                self.notices.tell("Copying the picture…".to_owned());
                self.notices.when_done(&self.ctx, move || clipboard::copy_picture(edit, &errands));
            }
            Command::Quit => {
                self.autosave.edits.hurry();
                // The device may hang, and commands that wait for it would keep the window open.
                (self.wants_to_quit, self.stack.finding) = (true, None);
            }
            Command::Undo | Command::Redo => self.undo_or_redo(command == Command::Redo),
            Command::CopyEdit => {
                let Some(document) = &self.document else { return };
                self.copy(Clip::copy(document.recipe(), document.picture.size(), None));
            }
            Command::CopySteps | Command::SavePreset => {
                let dialog = |document| Dialog::Steps(StepsDialog::new(document, command == Command::SavePreset));
                self.dialog = self.document.as_ref().map(dialog);
            }
            Command::PasteEdit => _ = self.reuse.copied.clone().map(|clip| self.paste(clip, "Paste".to_owned())),
            Command::AddStep => self.stack.adding = Some(Default::default()),
            Command::TestStrip | Command::CompareSnapshots if is_on => self.proofs = None,
            Command::TestStrip => {
                let slider = self.document.as_ref().and_then(|document| document.last_slider());
                slider.into_iter().for_each(|(step, param)| self.apply(Action::TestStrip(Owner::Step(step), param)));
            }
            Command::CompareSnapshots => self.show_proofs(Proofs::of_snapshots),
            Command::Snapshot => self.apply(Action::TakeSnapshot(String::new())),
            Command::ResetAll => {
                let Some(document) = &mut self.document else { return };
                document.replace(Recipe::unedited(&document.picture).steps, command.label().to_owned());
            }
            Command::Photo(command) => self.run_on_photo(command),
            Command::Grid | Command::Develop => {
                (self.browser.in_grid, self.proofs) = (command == Command::Grid && !is_on, None);
                self.habits.preferences.panels.grid = self.browser.in_grid;
            }
            Command::Previous => self.browser.step(-1, 0, Pick::Only),
            Command::Next => self.browser.step(1, 0, Pick::Only),
            Command::First => self.browser.step(isize::MIN, 0, Pick::Only),
            Command::Last => self.browser.step(isize::MAX, 0, Pick::Only),
            Command::Above | Command::Below => {
                let pick = if self.ctx.input(|input| input.modifiers.shift) { Pick::Extend } else { Pick::Only };
                self.browser.step(0, if command == Command::Above { -1 } else { 1 }, pick);
            }
            Command::SelectPrevious => self.browser.step(-1, 0, Pick::Extend),
            Command::SelectNext => self.browser.step(1, 0, Pick::Extend),
            Command::SelectAll | Command::SelectNone => self.browser.shoot.select(|_| command == Command::SelectAll),
            Command::Stars(stars) => self.mark(Mark::Stars(stars)),
            Command::Reject => self.mark(Mark::Rejected(!is_on)),
            Command::Filter(show) => self.browser.shoot.set_filter(show),
            Command::Fit => self.canvas.fit(),
            Command::ActualSize => self.canvas.zoom(full, |_| 1.0, None),
            Command::ZoomIn => self.canvas.zoom(full, |scale| next_stop(scale, 1.0), None),
            Command::ZoomOut => self.canvas.zoom(full, |scale| next_stop(scale, -1.0), None),
            Command::Before => self.canvas.before = !is_on,
            Command::Split => (self.canvas.split, self.canvas.compared) = ((!is_on).then_some(0.5), None),
            Command::Side(tab) => self.set_tab((!is_on).then_some(tab)),
            Command::Filmstrip => self.habits.preferences.panels.hide_filmstrip = is_on,
            Command::DisplayProfile => self.apply(Action::Choose(Purpose::DisplayProfile)),
            Command::SrgbDisplay => self.use_display_profile(None),
            Command::NewKernel => self.new_kernel(),
            Command::SaveTrace => self.apply(Action::Choose(Purpose::Trace)),
            Command::SelfTest => {
                self.dialog =
                    self.viewer.device().map(|device| Dialog::SelfTest(SelfTest::start(&self.ctx, device.clone())));
            }
            Command::Palette => self.dialog = Some(Dialog::Palette(Default::default())),
            Command::Shortcuts => self.dialog = Some(Dialog::Shortcuts),
            Command::About => self.dialog = Some(Dialog::About),
            Command::Dismiss => self.notices.dismiss(),
        }
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut Recipe)) {
        if let Some(document) = &mut self.document {
            document.change(change);
        }
    }

    /// They show what the canvas does: the whole photo, or one spot of it.
    fn show_proofs(&mut self, proofs: impl FnOnce(Zoom) -> Proofs) {
        self.proofs = Some(proofs(self.canvas.view().map_or(Zoom::Fit, |view| view.zoom)));
        // The slider would keep the arrow keys.
        self.ctx.memory_mut(|memory| memory.stop_text_input());
    }

    fn ask_how_to_export(&mut self, all_shown: bool) {
        let (shoot, settings) = (&self.browser.shoot, &self.habits.preferences.export);
        let photos: Vec<_> = shoot.shown().filter(|photo| all_shown || photo.selected).collect();
        let is_open_one = photos.iter().all(|photo| shoot.current().is_some_and(|current| current.path == photo.path));
        self.dialog = match self.current_document() {
            Some(document) if is_open_one && !all_shown => {
                Some(ExportDialog::for_one(document, self.folder(), settings))
            }
            _ => (!photos.is_empty()).then(|| ExportDialog::for_batch(&photos, self.folder(), settings)),
        }
        .map(Dialog::Export);
    }

    fn use_path(&mut self, purpose: Purpose, path: PathBuf) {
        match purpose {
            Purpose::Photo | Purpose::Folder => self.apply(Action::Open(vec![path])),
            Purpose::StepFile(id, key, _) => match path.to_str() {
                Some(text) => self.apply(Action::Step(id, Change::Set(key, Value::Text(text.to_owned())))),
                None => self.notices.fail(format!("{}: a recipe can only hold paths that are UTF-8", path.display())),
            },
            Purpose::DisplayProfile => self.use_display_profile(Some(path)),
            Purpose::ExportFolder => {
                if let Some(Dialog::Export(dialog)) = &mut self.dialog {
                    dialog.choose_folder(&path);
                }
            }
            Purpose::Trace => {
                let device = self.viewer.device().map_or("Device", |device| &device.name);
                let json = trace(device, self.profiler.frames.iter().map(|frame| &frame.timings)).to_string();
                let photos = self.browser.shoot.paths();
                // Either dialog has asked before choosing a file that exists.
                self.notices.when_done(&self.ctx, move || {
                    check_target(&path, &photos, true).map_err(|error| error.to_string())?;
                    io::write_file(&path, json.as_bytes(), true).map_err(|error| error.to_string())?;
                    Ok(format!("Saved {}. Open it at ui.perfetto.dev.", path.display()))
                });
            }
        }
    }

    pub fn use_display_profile(&mut self, profile: Option<PathBuf>) {
        self.profiling_display = Some(Task::start(&self.ctx, move || {
            let space =
                profile.as_deref().map(ColorSpace::from_icc_file).transpose().map_err(|error| error.to_string())?;
            Ok((profile, space.as_ref().map(OutputColor::new).unwrap_or_default()))
        }));
    }

    /// Where a dialog starts.
    pub fn folder(&self) -> PathBuf {
        let beside = self.browser.shoot.current().and_then(|photo| photo.path.parent().map(PathBuf::from));
        beside.or_else(dirs::picture_dir).or_else(dirs::home_dir).unwrap_or_else(|| ".".into())
    }
}

/// Stops are powers of the step, so that 50%, 100% and 200% are among them.
fn next_stop(scale: f64, direction: f64) -> f64 {
    let stop = (scale.log(ZOOM_STEP) + 0.6 * direction).round();
    (stop / 2.0).exp2()
}
