//! Choosing some of the open photo's steps, to copy them or to save them as a preset.

use egui::{Context, ScrollArea, TextEdit, Ui};

use crate::document::presets::{Preset, check_name};
use crate::document::{Clip, Document};
use crate::filters::RAW_START;
use crate::plan::Size;
use crate::recipe::{Recipe, Step};
use crate::ui::action::Action;
use crate::ui::widgets::{keys, theme};

pub struct ChooseSteps {
    recipe: Recipe,
    size: Size,
    chosen: Vec<bool>,
    /// The preset's name. Without one, the steps are to be copied.
    name: Option<String>,
    wants_focus: bool,
}

impl ChooseSteps {
    /// What was drawn on this photo is seldom wanted on another, and neither is its untouched start.
    pub fn new(document: &Document, as_preset: bool) -> Self {
        let recipe = document.recipe().clone();
        let is_wanted = |step: &Step| {
            Clip::is_part_of_look(step) && !step.is_from_start() && !RAW_START.map(Step::new).contains(step)
        };
        let chosen = recipe.steps.iter().map(is_wanted).collect();
        Self { recipe, size: document.picture.size(), chosen, name: as_preset.then(String::new), wants_focus: true }
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, ctx: &Context, presets: &[Preset], actions: &mut Vec<Action>) -> bool {
        let modal = theme::dialog("steps").show(ctx, |ui| {
            ui.set_width(0.75 * theme::DIALOG_WIDTH);
            ui.heading(if self.name.is_some() { "Save a preset" } else { "Copy steps" });
            ui.add_space(theme::GAP);
            let entered = self.name_field(ui);
            self.list(ui);
            let name = self.name.as_deref().map(str::trim);
            let problem = name.and_then(|name| check_name(name).err());
            if let Some(problem) = &problem {
                ui.colored_label(theme::ERROR, problem);
            }
            let is_taken = |preset: &Preset| Some(preset.name.to_lowercase()) == name.map(str::to_lowercase);
            let overwrite = presets.iter().any(|preset| preset.file.is_some() && is_taken(preset));
            let verb = match name {
                None => "Copy",
                Some(_) if overwrite => "Replace",
                Some(_) => "Save",
            };
            let ready = self.chosen.contains(&true) && problem.is_none() && name != Some("");
            ui.add_space(theme::GAP);
            theme::from_right(ui, |ui| {
                let button = ui.add_enabled(ready, theme::primary(verb));
                if std::mem::take(&mut self.wants_focus) {
                    button.request_focus();
                }
                let accepted = button.clicked() || (entered && ready && !overwrite);
                if accepted {
                    let clip = Clip::of_steps(&self.recipe, self.size, &self.chosen);
                    actions.push(match name {
                        Some(name) => Action::SavePreset { name: name.to_owned(), clip, overwrite },
                        None => Action::Copy(clip),
                    });
                }
                ui.button("Cancel").clicked() || accepted
            })
        });
        !modal.inner && !modal.should_close()
    }

    /// Returns whether Enter was pressed in it.
    fn name_field(&mut self, ui: &mut Ui) -> bool {
        let Some(name) = &mut self.name else { return false };
        let field = TextEdit::singleline(name).hint_text("Name").desired_width(f32::INFINITY);
        let field = ui.add(field).accessible_name("Preset name");
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
        keys::was_entered(&field)
    }

    fn list(&mut self, ui: &mut Ui) {
        let mut all = !self.chosen.contains(&false);
        if ui.checkbox(&mut all, "All steps").changed() {
            self.chosen.fill(all);
        }
        ui.separator();
        ScrollArea::vertical().max_height(ui.ctx().content_rect().height() / 2.0).show(ui, |ui| {
            ui.set_width(ui.available_width());
            for (number, (step, chosen)) in (1..).zip(self.recipe.steps.iter().zip(&mut self.chosen)) {
                ui.checkbox(
                    chosen,
                    format!("{number}. {}{}", step.title(), if step.mask.is_some() { ", masked" } else { "" }),
                );
            }
        });
    }
}
