//! The one place that does what an action says. It hands each to the subject that it is about.

use std::path::PathBuf;

use egui::ViewportCommand;

use super::app::App;
use super::quit::QuitStage;
use crate::document::export::check_target;
use crate::document::lenses::NOT_CORRECTED;
use crate::document::{Clip, Document, Look, Mark, Pick, answers};
use crate::filters::Value;
use crate::filters::effects::composite;
use crate::filters::mask;
use crate::io;
use crate::pipeline::{Priority, Zoom, trace};
use crate::recipe::Step;
use crate::ui::action::SideTab;
use crate::ui::action::{Action, Change, Command, DevelopAction, KernelAction, PathPurpose, Target};
use crate::ui::compare::Comparison;
use crate::ui::copy_paste::copy_picture;
use crate::ui::dialogs::{ChooseSteps, Dialog, DriverCheck, ModelDialog};
use crate::ui::export::ExportDialog;
use crate::ui::kernels;
use crate::ui::library::Direction;
use crate::ui::notices::Topic;
use crate::ui::widgets::keys::drop_focus;

impl App {
    pub fn apply(&mut self, action: Action) {
        if let Err(problem) = self.try_apply(action) {
            self.notices.fail(problem);
        }
    }

    /// The error is a message for the user.
    fn try_apply(&mut self, action: Action) -> Result<(), String> {
        match action {
            Action::Do(command) if self.command_state().must_wait(command) => self.intent.waiting.push(command),
            Action::Do(command) => self.run(command)?,
            Action::Open(paths) => {
                // What is being typed belongs to the photo that is open now.
                drop_focus(&self.ctx);
                self.library.loader.open_paths(paths);
            }
            Action::OpenPixels(image) => self.library.loader.open_pixels(image),
            Action::GoToPhoto(position, pick) => self.library.shoot.pick(position, pick),

            Action::AddStep(filter) if filter == composite::FILTER.name => self.ask_for_path(PathPurpose::Overlay),
            Action::AddStep(filter) => {
                self.library.answering.expect_selection();
                let Some(document) = &mut self.document else { return Ok(()) };
                self.develop.add_step(document, self.kernels.new_step(&filter)?);
            }
            Action::AddStepSharingMask { filter, mask_of } => {
                let Some(document) = &mut self.document else { return Ok(()) };
                self.develop.add_step_sharing_mask(document, self.kernels.new_step(&filter)?, mask_of);
            }
            Action::Step(id, change) => {
                let Some(document) = &mut self.document else { return Ok(()) };
                if let (Change::Enabled(true), Some(index)) = (&change, document.recipe().position(id)) {
                    self.kernels.allow(&document.recipe().steps[index]);
                }
                self.develop.change_step(document, id, change)?;
            }
            Action::Develop(action) => {
                let Some(document) = &mut self.document else { return Ok(()) };
                if matches!(action, DevelopAction::ChooseLens(..)) {
                    for note in document.start.notes.iter().filter(|note| note.starts_with(NOT_CORRECTED)) {
                        self.notices.withdraw(&format!("{}: {note}", document.name()));
                    }
                }
                let added = if let DevelopAction::AddMaskPart(_, kind, _) = action { Some(kind) } else { None };
                self.develop.apply(document, action)?;
                if let Some(kind) = added {
                    self.prepare_for_part(kind);
                }
            }
            Action::Kernel(action) => self.apply_to_kernel(action),
            Action::TestStrip(target, key) => self.compare(|zoom| Comparison::test_strip(target, key, zoom)),
            Action::CloseComparison => self.comparison = None,
            Action::SplitWith(snapshot) => {
                self.develop.canvas.set_split(snapshot.is_some(), snapshot);
                self.comparison = None;
            }

            Action::Copy(clip) => self.copy_paste.copy(&self.ctx, clip, &mut self.notices),
            Action::Paste(clip, label) => self.paste(clip, label),
            Action::ReplaceSteps(steps, label) => self.change_document(|document| document.replace(steps, label)),
            Action::GoToHistoryEntry(entry) => {
                self.change_document(|document| document.travel(|history| history.go_to(entry)))
            }
            Action::SavePreset { name, clip, overwrite } => self.presets.save(name, clip, overwrite),
            Action::DeletePreset(file) => self.presets.delete(file),
            Action::TakeSnapshot(name) => self.take_snapshot(&name),
            Action::DeleteSnapshot(index) => self.change_document(|document| document.delete_snapshot(index)),

            Action::AskForPath(purpose) => self.ask_for_path(purpose),
            Action::UsePath(purpose, path) => self.use_path(purpose, path)?,
            Action::Export(job) => {
                self.notices.forget(Topic::Export);
                self.exports.start_one(job, self.viewer.queue.jobs(Priority::Interactive));
            }
            Action::ExportBatch(batch) => {
                self.notices.forget(Topic::Export);
                let shoot = self.library.shoot.paths();
                self.exports.start_batch(
                    batch,
                    shoot,
                    self.document.as_ref(),
                    self.viewer.queue.jobs(Priority::Interactive),
                );
            }
            Action::RememberExport(settings) => {
                self.viewer.set_dither(settings.dithers());
                self.settings.preferences.export = settings;
            }
            Action::CancelExport(index) => self.exports.cancel(index),

            Action::SetProofOptions(options) => self.soft_proof.set_options(&self.ctx, options),
            Action::SetMaskColor(color) => {
                self.settings.preferences.mask_color = Some(color);
                self.develop.tools.mask_color = Some(color);
                self.develop.tools.shows_mask = true;
            }
            Action::ModelArrived => {
                self.library.answering.start_over();
                self.develop.pointing.start_over();
            }
            Action::UseDevice(index) => self.viewer.queue.use_device(index),
            Action::SetFusion(on) => self.viewer.set_fusion(on),
            Action::Tell(news) => self.notices.tell(news),
            Action::Fail(problem) => return Err(problem),
            Action::QuitAnyway => {
                self.exports.cancel_all();
                self.intent.quit.stage = QuitStage::Closing;
                self.ctx.send_viewport_cmd(ViewportCommand::Close);
            }
        }
        Ok(())
    }

    fn run(&mut self, command: Command) -> Result<(), String> {
        let is_on = self.command_state().is_on(command);
        match command {
            Command::Open => self.ask_for_path(PathPurpose::Photo),
            Command::OpenFolder => self.ask_for_path(PathPurpose::Folder),
            Command::Browse => self.chooser.ask_with_picker(&self.ctx, PathPurpose::Photo, self.starting_folder()),
            Command::Paste => self.copy_paste.ask_for_clipboard(&self.ctx),
            Command::Sample => self.library.loader.open_sample(),
            Command::Export => self.ask_how_to_export_selection(),
            Command::ExportShown => self.ask_how_to_export_batch(|_| true),
            Command::CancelExports => self.exports.cancel_all(),
            Command::CopyPicture => self.copy_picture(),
            Command::Quit => self.begin_quitting(),

            Command::Undo => self.undo_or_redo(Direction::Undo),
            Command::Redo => self.undo_or_redo(Direction::Redo),
            Command::CopyEdit => {
                let Some(document) = &self.document else { return Ok(()) };
                self.apply(Action::Copy(Clip::of_look(document.recipe())));
            }
            Command::CopySteps | Command::SavePreset => {
                let Some(document) = &self.document else { return Ok(()) };
                self.dialog = Some(Dialog::ChooseSteps(ChooseSteps::new(document, command == Command::SavePreset)));
            }
            Command::PasteEdit => {
                let Some(clip) = self.copy_paste.copied.clone() else { return Ok(()) };
                self.paste(clip, "Paste".to_owned());
            }
            Command::AddStep => self.develop.controls.open_filter_search(),
            Command::TestStrip | Command::CompareSnapshots if is_on => self.comparison = None,
            Command::TestStrip => {
                let Some((step, param)) = self.document.as_ref().and_then(Document::last_slider) else { return Ok(()) };
                self.apply(Action::TestStrip(Target::Step(step), param.name.into_owned()));
            }
            Command::CompareSnapshots => self.compare(Comparison::of_snapshots),
            Command::Snapshot => self.take_snapshot(""),
            Command::ResetAll => self.change_document(|document| {
                document.replace(document.start.recipe.steps.clone(), command.label().to_owned());
            }),
            Command::Photo(command) => {
                let Some(document) = &mut self.document else { return Ok(()) };
                self.library.answering.expect_selection();
                self.develop.run(document, command)?;
            }
            Command::PlaceImage => self.ask_for_path(PathPurpose::Overlay),
            // A selection that asks for the model must not close a dialog that the user is in.
            Command::GetModel if self.dialog.is_some() => {}
            Command::GetModel => {
                self.dialog = Some(Dialog::Model(ModelDialog::new(&self.ctx, self.autosave.edits.resources().clone())));
            }
            Command::EmbeddedPreview => {
                let Some(document) = &mut self.document else { return Ok(()) };
                self.library.preview_switch.toggle(&self.ctx, document)?;
            }
            Command::CameraLook => self.give_look(Look::Camera, command),
            Command::NeutralLook => self.give_look(Look::Neutral, command),
            Command::ShareLook => {
                let look = self.document.as_ref().and_then(|document| Look::of(document.recipe()));
                self.give_look(look.ok_or("This photo has no Look step to give to the others.")?, command);
            }
            Command::MatchToFile => self.ask_for_path(PathPurpose::Reference),
            Command::MatchToCurrent => {
                let Some(current) = self.library.current_path() else { return Ok(()) };
                self.match_to(current.to_owned());
            }

            Command::Grid => self.show_grid(!is_on),
            Command::Develop => self.show_grid(false),
            Command::Previous => self.library.move_by(-1, Pick::Only),
            Command::Next => self.library.move_by(1, Pick::Only),
            Command::First => self.library.move_by(isize::MIN, Pick::Only),
            Command::Last => self.library.move_by(isize::MAX, Pick::Only),
            Command::Above | Command::Below => {
                let pick = if self.ctx.input(|input| input.modifiers.shift) { Pick::Extend } else { Pick::Only };
                self.library.move_by_rows(if command == Command::Above { -1 } else { 1 }, pick);
            }
            Command::SelectPrevious => self.library.move_by(-1, Pick::Extend),
            Command::SelectNext => self.library.move_by(1, Pick::Extend),
            Command::SelectAll => self.library.shoot.select(|_| true),
            Command::SelectNone => self.library.shoot.select(|_| false),
            Command::Stars(stars) => self.mark(Mark::Stars(stars)),
            Command::Reject => self.mark(Mark::Rejected(!is_on)),
            Command::Filter(filter) => self.library.shoot.set_filter(filter),

            Command::Fit => self.develop.canvas.fit(),
            Command::ActualSize => self.develop.canvas.zoom_to_actual_size(self.viewer.full()),
            Command::ZoomIn => self.develop.canvas.zoom_by_step(self.viewer.full(), 1.0),
            Command::ZoomOut => self.develop.canvas.zoom_by_step(self.viewer.full(), -1.0),
            Command::Before => self.develop.canvas.before = !is_on,
            Command::Split => self.develop.canvas.set_split(!is_on, None),
            Command::Side(_) if is_on => self.settings.preferences.panels.hide_side = true,
            Command::Side(tab) => {
                self.settings.preferences.panels.hide_side = false;
                self.settings.preferences.panels.tab = tab.name().to_owned();
            }
            Command::Filmstrip => self.settings.preferences.panels.hide_filmstrip = is_on,
            Command::SoftProof => self.show_proof(!is_on),
            Command::GamutWarning => {
                self.soft_proof.set_warning(!is_on);
                self.show_proof(true);
            }
            Command::ProofProfile => self.ask_for_path(PathPurpose::ProofProfile),
            Command::DisplayProfile => self.ask_for_path(PathPurpose::DisplayProfile),
            Command::SrgbDisplay => self.display_loader.load(&self.ctx, None),

            Command::NewKernel => self.kernels.create(),
            Command::Probe => {
                self.profiler.probe.switch(!is_on);
                if self.side_tab() != Some(SideTab::Profiler) {
                    self.run(Command::Side(SideTab::Profiler))?;
                }
            }
            Command::SaveTrace => self.ask_for_path(PathPurpose::Trace),
            Command::SelfTest => {
                let Some(device) = self.viewer.device() else { return Ok(()) };
                self.dialog = Some(Dialog::DriverCheck(DriverCheck::start(&self.ctx, device.clone())));
            }
            Command::Palette => self.dialog = Some(Dialog::Palette(Default::default())),
            Command::Shortcuts => self.dialog = Some(Dialog::Shortcuts),
            Command::About => self.dialog = Some(Dialog::About),
            Command::Dismiss => self.notices.dismiss(),
        }
        Ok(())
    }

    /// A new part of a mask may need a file, or the model.
    fn prepare_for_part(&mut self, kind: &'static mask::MaskKind) {
        self.library.answering.expect_selection();
        if let (Some(tool), crate::filters::Kind::File(file)) = (self.develop.tools.in_hand(), kind.params[0].kind) {
            let key = kind.params[0].name.to_string();
            self.ask_for_path(PathPurpose::StepFile { target: tool.target(), key, kind: file });
        }
    }

    fn apply_to_kernel(&mut self, action: KernelAction) {
        match action {
            KernelAction::Edit(file) => self.kernels.open_editor(file, &mut self.notices),
            KernelAction::Save(file) => self.kernels.save(file, &mut self.notices),
            KernelAction::Check(id) => {
                let Some(document) = &self.document else { return };
                let Some(index) = document.recipe().position(id) else { return };
                let edit = document.edit();
                let jobs = self.viewer.queue.jobs(Priority::Interactive);
                self.notices.when_done(&self.ctx, move || kernels::check_step(edit.wait(), index, &jobs));
            }
            KernelAction::AcceptSource(id) => {
                let Some(document) = &mut self.document else { return };
                self.kernels.accept_source(document, id);
            }
        }
    }

    fn change_document(&mut self, change: impl FnOnce(&mut Document)) {
        if let Some(document) = &mut self.document {
            change(document);
        }
    }

    fn begin_quitting(&mut self) {
        drop_focus(&self.ctx);
        self.autosave.edits.hurry();
        // The device may hang, and commands that wait for it would keep the window open.
        self.develop.measurer.cancel();
        self.library.bulk_edits.stop_matching();
        self.intent.quit.stage = QuitStage::Asked;
    }

    fn show_grid(&mut self, on: bool) {
        self.library.in_grid = on;
        self.settings.preferences.panels.grid = on;
        self.comparison = None;
    }

    /// Starts with the profile that was used last, or else asks for one.
    fn show_proof(&mut self, on: bool) {
        if !on {
            self.soft_proof.stop();
        } else if !self.soft_proof.is_on() {
            match self.settings.preferences.proof_profile.clone() {
                Some(file) => self.soft_proof.start(&self.ctx, file),
                None => self.ask_for_path(PathPurpose::ProofProfile),
            }
        }
        self.viewer.set_proof(self.soft_proof.proof());
    }

    fn mark(&mut self, mark: Mark) {
        self.library.bulk_edits.mark(mark, &mut self.library.shoot, &mut self.notices);
    }

    fn paste(&mut self, clip: Clip, label: String) {
        let on_show = if self.library.in_grid { None } else { self.document.as_mut() };
        self.library.bulk_edits.paste(clip, label, &self.library.shoot, on_show);
    }

    fn give_look(&mut self, look: Look, command: Command) {
        let on_show = if self.library.in_grid { None } else { self.document.as_mut() };
        self.library.bulk_edits.give_look(look, command.label().to_owned(), &self.library.shoot, on_show);
    }

    fn match_to(&mut self, reference: PathBuf) {
        self.library.bulk_edits.match_to(reference, &self.library.shoot, &mut self.notices);
    }

    pub(super) fn undo_or_redo(&mut self, direction: Direction) {
        let library = &mut self.library;
        library.bulk_edits.undo_or_redo(
            direction,
            &mut library.shoot,
            self.document.as_mut(),
            library.in_grid,
            &mut self.notices,
        );
    }

    fn take_snapshot(&mut self, name: &str) {
        let Some(document) = &mut self.document else { return };
        let name = document.take_snapshot(name);
        if self.side_tab() != Some(SideTab::History) {
            self.notices.tell(format!("Took “{name}”."));
        }
    }

    /// `start` is given the canvas's zoom.
    fn compare(&mut self, start: impl FnOnce(Zoom) -> Comparison) {
        self.comparison = Some(start(self.develop.canvas.view().map_or(Zoom::Fit, |view| view.zoom)));
        // The slider would keep the arrow keys.
        drop_focus(&self.ctx);
    }

    fn copy_picture(&mut self) {
        let Some(edit) = self.document.as_ref().map(Document::edit) else { return };
        let jobs = self.viewer.queue.jobs(Priority::Interactive);
        self.notices.tell("Copying the picture…".to_owned());
        let dither = self.settings.preferences.export.dithers();
        let resources = self.autosave.edits.resources().clone();
        self.notices.when_done(&self.ctx, move || {
            let mut edit = edit.wait();
            answers::complete(&mut edit, &resources, &jobs)?;
            copy_picture(edit, dither, &jobs)
        });
    }

    fn ask_how_to_export_selection(&mut self) {
        let current = self.library.current_path();
        let has_others = self.library.shoot.selected().any(|photo| Some(photo.path.as_path()) != current);
        match self.current_document() {
            Some(document) if !has_others => {
                let dialog = ExportDialog::for_one(document, self.starting_folder(), &self.settings.preferences.export);
                self.dialog = Some(Dialog::Export(dialog.into()));
            }
            _ => self.ask_how_to_export_batch(|photo| photo.selected),
        }
    }

    fn ask_how_to_export_batch(&mut self, is_wanted: impl Fn(&crate::document::Photo) -> bool) {
        let photos: Vec<_> = self.library.shoot.shown().filter(|photo| is_wanted(photo)).collect();
        if !photos.is_empty() {
            let dialog = ExportDialog::for_batch(&photos, self.starting_folder(), &self.settings.preferences.export);
            self.dialog = Some(Dialog::Export(dialog.into()));
        }
    }

    fn ask_for_path(&mut self, purpose: PathPurpose) {
        let folder = match &self.dialog {
            Some(Dialog::Export(dialog)) => dialog.folder(),
            _ => self.starting_folder(),
        };
        if self.chooser.is_asking() {
            self.notices.tell("A file dialog is open already. It may be behind this window.".to_owned());
        } else {
            self.chooser.ask(&self.ctx, purpose, folder);
        }
    }

    fn use_path(&mut self, purpose: PathPurpose, path: PathBuf) -> Result<(), String> {
        match purpose {
            PathPurpose::Photo | PathPurpose::Folder => self.apply(Action::Open(vec![path])),
            PathPurpose::StepFile { target, key, .. } => self.apply(Action::set(target, &key, path_value(&path)?)),
            PathPurpose::Overlay => {
                let Some(document) = &mut self.document else { return Ok(()) };
                let mut step = Step::new(&composite::FILTER);
                step.set("second", path_value(&path)?)?;
                step.set("size", Value::Text("placed".to_owned()))?;
                self.develop.add_step(document, step);
            }
            PathPurpose::Model => {
                if let Some(Dialog::Model(dialog)) = &mut self.dialog {
                    dialog.use_folder(&self.ctx, path);
                }
            }
            PathPurpose::Reference => self.match_to(path),
            PathPurpose::DisplayProfile => self.display_loader.load(&self.ctx, Some(path)),
            PathPurpose::LensData => self.develop.lens.use_folder(path),
            PathPurpose::ProofProfile => self.soft_proof.start(&self.ctx, path),
            PathPurpose::ExportFolder => {
                if let Some(Dialog::Export(dialog)) = &mut self.dialog {
                    dialog.choose_folder(&path);
                }
            }
            PathPurpose::Trace => self.save_trace(path),
        }
        Ok(())
    }

    fn save_trace(&mut self, path: PathBuf) {
        let device = self.viewer.device().map_or("Device", |device| &device.name);
        let json = trace(device, self.profiler.log.frames.iter().map(|frame| &frame.timings)).to_string();
        let photos = self.library.shoot.paths();
        // Either dialog has asked before choosing a file that exists.
        self.notices.when_done(&self.ctx, move || {
            check_target(&path, &photos, true).map_err(|error| error.to_string())?;
            io::write_file(&path, json.as_bytes(), true).map_err(|error| error.to_string())?;
            Ok(format!("Saved {}. Open it at ui.perfetto.dev.", path.display()))
        });
    }
}

fn path_value(path: &std::path::Path) -> Result<Value, String> {
    let text =
        path.to_str().ok_or_else(|| format!("{}: a recipe can only hold paths that are UTF-8", path.display()))?;
    Ok(Value::Text(text.to_owned()))
}
