//! Soft proofing: the profile that is chosen, reading it in the background, and the bar over the canvas.

use std::path::PathBuf;

use egui::{Align2, Area, Context, Id, Ui, vec2};

use crate::io::{DeviceGamut, Intent, ProofOptions};
use crate::plan::Proof;
use crate::ui::action::{Action, Command};
use crate::ui::task::Task;
use crate::ui::widgets::theme;

/// A profile that has been read.
struct Loaded {
    file: PathBuf,
    name: String,
    options: ProofOptions,
    /// A display or a colour space has no intents and no paper.
    is_printer: bool,
    proof: Proof,
}

#[derive(Default)]
pub struct SoftProof {
    /// `None` while the canvas shows the picture as it is.
    loaded: Option<Loaded>,
    loading: Option<Task<Result<Loaded, String>>>,
    options: ProofOptions,
    warns: bool,
}

impl SoftProof {
    pub fn is_on(&self) -> bool {
        self.loaded.is_some()
    }

    pub fn warns(&self) -> bool {
        self.is_on() && self.warns
    }

    pub fn set_warning(&mut self, warns: bool) {
        self.warns = warns;
    }

    /// What the canvas should show the picture through.
    pub fn proof(&self) -> Option<Proof> {
        let mut proof = self.loaded.as_ref()?.proof.clone();
        proof.warns = self.warns;
        Some(proof)
    }

    /// The proof that is on show stays until this profile has been read.
    pub fn start(&mut self, ctx: &Context, file: PathBuf) {
        let options = self.options;
        self.loading = Some(Task::start(ctx, move || {
            let (name, gamut) = DeviceGamut::read(&file, options).map_err(|error| error.to_string())?;
            let is_printer = matches!(gamut, DeviceGamut::Tables { .. });
            Ok(Loaded { file, name, options, is_printer, proof: Proof::new(gamut) })
        }));
    }

    pub fn stop(&mut self) {
        self.loaded = None;
        self.loading = None;
        self.warns = false;
    }

    pub fn set_options(&mut self, ctx: &Context, options: ProofOptions) {
        self.options = options;
        if let Some(loaded) = &self.loaded {
            self.start(ctx, loaded.file.clone());
        }
    }

    /// The profile's file once it has been read, or why it could not be.
    pub fn poll(&mut self) -> Option<Result<PathBuf, String>> {
        let result = Task::finished(&mut self.loading)?;
        let file = result.map(|loaded| self.loaded.insert(loaded).file.clone());
        // After a failure, the bar must still tell of what is on show.
        if let Some(loaded) = &self.loaded {
            self.options = loaded.options;
        }
        Some(file)
    }

    /// A bar over the canvas, so that a proof is never taken for the export.
    pub fn show_bar(&self, ui: &Ui, actions: &mut Vec<Action>) {
        let Some(loaded) = &self.loaded else { return };
        let top = ui.max_rect().center_top() + vec2(0.0, theme::GAP);
        Area::new(Id::unique("proof")).pivot(Align2::CENTER_TOP).fixed_pos(top).show(ui.ctx(), |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            theme::card().show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.label("Proof for");
                    if ui.button(&loaded.name).on_hover_text("Choose another profile").clicked() {
                        actions.push(Action::Do(Command::ProofProfile));
                    }
                    if ui.add(theme::primary("Back to the photo")).clicked() {
                        actions.push(Action::Do(Command::SoftProof));
                    }
                });
                ui.horizontal(|ui| {
                    if loaded.is_printer {
                        self.printer_options(ui, actions);
                    }
                    let warning = ui.checkbox(&mut self.warns(), "Gamut warning");
                    if warning.on_hover_text("Magenta marks the colours that it cannot make.").changed() {
                        actions.push(Action::Do(Command::GamutWarning));
                    }
                });
            });
        });
    }

    fn printer_options(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let mut options = self.options;
        ui.selectable_value(&mut options.intent, Intent::Relative, "Relative")
            .on_hover_text("Only the colours that it cannot make are moved.");
        ui.selectable_value(&mut options.intent, Intent::Perceptual, "Perceptual")
            .on_hover_text("All colours give way a little, so that vivid ones stay apart.");
        ui.checkbox(&mut options.simulates_paper, "Paper and ink")
            .on_hover_text("White shows as the paper's colour, and black as the darkest ink.");
        if options != self.options {
            actions.push(Action::SetProofOptions(options));
        }
    }
}
