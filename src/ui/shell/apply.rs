//! Does what an action says. It hands each to the subject that it is about.

use egui::ViewportCommand;

use super::app::App;
use super::quit::QuitStage;
use crate::document::Document;
use crate::document::bulk::Work;
use crate::document::lenses::NOT_CORRECTED;
use crate::filters::effects::composite;
use crate::filters::mask;
use crate::pipeline::{Priority, Zoom};
use crate::ui::action::{Action, Change, DevelopAction, KernelAction, PathPurpose, SideTab};
use crate::ui::compare::Comparison;
use crate::ui::kernels;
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
                self.open_paths(paths);
            }
            Action::OpenPixels(image) => self.library.loader.open_pixels(image),
            Action::GoToPhoto(position, pick) => self.library.shoot.pick(position, pick),
            Action::Search(search) => self.library.shoot.set_search(search),
            Action::Describe(photos, mark) => {
                self.library.bulk_edits.mark(mark, &photos, &mut self.library.shoot, &mut self.notices)
            }
            Action::Files(work, label) => self.library.bulk_edits.run(Work::Files(work), &label, &self.library.shoot),
            Action::Merged(merged) => self.take_merged(*merged),
            Action::SetThumbnailWidth(width) => self.settings.preferences.thumbnail_width = Some(width.round()),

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
            Action::ApplyPreset(clip, name) => {
                let before = self.document.as_ref().map(|document| document.recipe().clone());
                self.paste(clip, format!("Preset {name}"));
                if let Some((before, document)) = before.zip(self.document.as_ref()) {
                    self.presets.note_applied(&before, document.recipe());
                }
            }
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
            Action::Export(export) => {
                self.notices.forget(Topic::Export);
                self.exports.start_one(*export, self.viewer.queue.jobs(Priority::Interactive));
            }
            Action::ExportBatches(batches) => {
                self.notices.forget(Topic::Export);
                let jobs = self.viewer.queue.jobs(Priority::Interactive);
                self.exports.start_batches(batches, self.library.shoot.paths(), self.document.as_ref(), jobs);
            }
            Action::RememberExport(choices) => {
                self.viewer.set_dither(choices.custom.dithers());
                let preferences = &mut self.settings.preferences;
                preferences.export = choices.custom;
                preferences.ticked_presets = choices.ticked;
                preferences.keep_export_presets(choices.presets);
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

    pub(super) fn change_document(&mut self, change: impl FnOnce(&mut Document)) {
        if let Some(document) = &mut self.document {
            change(document);
        }
    }

    pub(super) fn take_snapshot(&mut self, name: &str) {
        let Some(document) = &mut self.document else { return };
        let name = document.take_snapshot(name);
        if self.side_tab() != Some(SideTab::History) {
            self.notices.tell(format!("Took “{name}”."));
        }
    }

    /// `start` is given the canvas's zoom.
    pub(super) fn compare(&mut self, start: impl FnOnce(Zoom) -> Comparison) {
        self.comparison = Some(start(self.develop.canvas.view().map_or(Zoom::Fit, |view| view.zoom)));
        // The slider would keep the arrow keys.
        drop_focus(&self.ctx);
    }
}
