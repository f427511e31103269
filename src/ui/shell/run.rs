//! Does what a command says.

use egui::ViewportCommand;

use super::app::App;
use super::quit::QuitStage;
use crate::document::bulk::Work;
use crate::document::{Clip, Document, Look, Mark, Pick, QuickEdit, Search, answers};
use crate::pipeline::Priority;
use crate::ui::action::{Action, Command, PathPurpose, SideTab, Target};
use crate::ui::compare::Comparison;
use crate::ui::copy_paste::copy_picture;
use crate::ui::dialogs::{ChooseSteps, Dialog, DriverCheck, ModelDialog};
use crate::ui::library::Direction;
use crate::ui::library::bar::THUMBNAIL_WIDTHS;
use crate::ui::widgets::keys::drop_focus;

/// What a zoom key multiplies the thumbnails' width by.
const THUMBNAIL_STEP: f32 = 1.3;

impl App {
    /// The error is a message for the user.
    pub(super) fn run(&mut self, command: Command) -> Result<(), String> {
        let is_on = self.command_state().is_on(command);
        if let Some(quick) = command.quick_edit().filter(|_| !self.acts_on_canvas()) {
            self.library.bulk_edits.run(Work::Quick(quick), command.label(), &self.library.shoot);
            return Ok(());
        }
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
            Command::Brighter | Command::Darker => {
                let Some(document) = &mut self.document else { return Ok(()) };
                let exposed = QuickEdit::exposed(document.recipe(), if command == Command::Brighter { 1 } else { -1 })?;
                document.change(|recipe| *recipe = exposed);
            }
            Command::ImportPreset => self.ask_for_path(PathPurpose::LightroomPreset),
            Command::ImportPresetFolder => self.ask_for_path(PathPurpose::LightroomPresets),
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
                let Some(current) = self.library.current_id() else { return Ok(()) };
                self.match_to(current.clone());
            }

            Command::Grid => self.show_grid(!is_on),
            Command::Develop => self.show_grid(false),
            Command::Previous => self.library.move_by(-1, Pick::Only),
            Command::Next => self.library.move_by(1, Pick::Only),
            Command::First => self.library.move_by(isize::MIN, Pick::Only),
            Command::Last => self.library.move_by(isize::MAX, Pick::Only),
            Command::Above | Command::Below => {
                let pick = if self.ctx.input(|input| input.modifiers.shift) { Pick::ExtendAndGo } else { Pick::Only };
                self.library.move_by_rows(if command == Command::Above { -1 } else { 1 }, pick);
            }
            Command::SelectPrevious => self.library.move_by(-1, Pick::ExtendAndGo),
            Command::SelectNext => self.library.move_by(1, Pick::ExtendAndGo),
            Command::SelectAll => self.library.shoot.select(|_| true),
            Command::SelectNone => self.library.shoot.select(|_| false),
            Command::Stars(stars) => self.mark(Mark::Stars(stars)),
            Command::Reject => self.mark(Mark::Rejected(!is_on)),
            Command::Filter(show) => self.apply(Action::Search(Search { show, ..self.library.shoot.search().clone() })),
            Command::Shoot(command) => self.run_on_shoot(command, is_on),

            Command::Fit | Command::ActualSize | Command::ZoomIn | Command::ZoomOut | Command::Pan(..) => {
                self.navigate(command)
            }
            Command::ShowFocus => self.develop.tools.shows_focus = !is_on,
            Command::FullScreen => {
                self.is_full_screen = !is_on;
                self.ctx.send_viewport_cmd(ViewportCommand::Fullscreen(!is_on));
                if !is_on {
                    self.notices.tell("Esc or F11 brings the panels back.".to_owned());
                }
            }
            Command::LargerInterface => self.scale_interface(1),
            Command::SmallerInterface => self.scale_interface(-1),
            Command::Before => self.develop.canvas.before = !is_on,
            Command::Split => self.develop.canvas.set_split(!is_on, None),
            Command::Side(_) if is_on => self.settings.preferences.panels.hide_side = true,
            Command::Side(tab) => self.show_tab(tab),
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
                self.show_tab(SideTab::Profiler);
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

    pub(super) fn show_tab(&mut self, tab: SideTab) {
        self.settings.preferences.panels.hide_side = false;
        self.settings.preferences.panels.tab = tab.name().to_owned();
    }

    /// For the commands that zoom and pan.
    fn navigate(&mut self, command: Command) {
        if let Some(comparison) = &mut self.compared_photos {
            comparison.run(command);
        } else if self.library.in_grid {
            let width = self.thumbnail_width()
                * if command == Command::ZoomIn { THUMBNAIL_STEP } else { THUMBNAIL_STEP.recip() };
            self.apply(Action::SetThumbnailWidth(width.clamp(*THUMBNAIL_WIDTHS.start(), *THUMBNAIL_WIDTHS.end())));
        } else {
            self.develop.canvas.run(command, self.viewer.full());
        }
    }

    fn scale_interface(&mut self, steps: isize) {
        let scale = self.settings.scale_interface(&self.ctx, steps);
        self.notices.tell(format!("The interface is at {:.0}%.", 100.0 * scale));
    }

    fn begin_quitting(&mut self) {
        drop_focus(&self.ctx);
        self.autosave.edits.hurry();
        // The device may hang, and commands that wait for it would keep the window open.
        self.develop.measurer.cancel();
        self.library.bulk_edits.stop_matching();
        self.intent.quit.stage = QuitStage::Asked;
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
}
