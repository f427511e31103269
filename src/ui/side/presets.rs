//! The list of presets. Resting on one shows it on the photo.

use std::path::PathBuf;

use egui::{RichText, ScrollArea, Ui};

use crate::document::presets::{self, Preset};
use crate::document::{Clip, Resources, UserDirs};

use super::trial::is_tried;
use crate::ui::action::{Action, Command};
use crate::ui::commands::{self, CommandState};
use crate::ui::notices::Notices;
use crate::ui::task::Task;
use crate::ui::widgets::rows::{delete_button, list_row};
use crate::ui::widgets::theme;

/// The list as it is after a change to the folder of presets.
struct Listing {
    presets: Vec<Preset>,
    /// What there is to say about the change.
    outcome: Result<Option<String>, String>,
}

pub struct Presets {
    pub list: Vec<Preset>,
    ctx: egui::Context,
    user_dirs: UserDirs,
    resources: Resources,
    listings: Vec<Task<Listing>>,
}

impl Presets {
    pub fn new(ctx: &egui::Context, user_dirs: UserDirs, resources: Resources) -> Self {
        let mut presets = Self { list: Vec::new(), ctx: ctx.clone(), user_dirs, resources, listings: Vec::new() };
        presets.list_after(|_| Ok(None));
        presets
    }

    pub fn save(&mut self, name: String, clip: Clip, overwrite: bool) {
        let news = format!("Saved the preset “{name}”.");
        self.list_after(move |user_dirs| presets::save(user_dirs, &name, &clip, overwrite).map(|()| Some(news)));
    }

    pub fn delete(&mut self, file: PathBuf) {
        self.list_after(move |_| match std::fs::remove_file(&file) {
            Ok(()) => Ok(None),
            Err(error) => Err(format!("cannot delete {}: {error}", file.display())),
        });
    }

    fn list_after(&mut self, change: impl FnOnce(&UserDirs) -> Result<Option<String>, String> + Send + 'static) {
        let user_dirs = self.user_dirs.clone();
        let registry = self.resources.registry();
        self.listings.push(Task::start(&self.ctx, move || {
            let outcome = change(&user_dirs);
            Listing { presets: presets::list(&user_dirs, &registry), outcome }
        }));
    }

    pub fn is_busy(&self) -> bool {
        !self.listings.is_empty()
    }

    pub fn poll(&mut self, notices: &mut Notices) {
        for Listing { presets, outcome } in Task::all_finished(&mut self.listings) {
            self.list = presets;
            match outcome {
                Ok(None) => {}
                Ok(Some(news)) => notices.tell(news),
                Err(problem) => notices.fail(problem),
            }
        }
    }
}

/// Returns the preset to try.
pub fn show<'a>(
    ui: &mut Ui,
    presets: &'a [Preset],
    state: &CommandState,
    actions: &mut Vec<Action>,
) -> Option<&'a Clip> {
    ui.horizontal_wrapped(|ui| {
        commands::button(ui, state, Command::SavePreset, actions);
        commands::button(ui, state, Command::MatchToFile, actions);
    });
    let mut tried = None;
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        // No gaps, in which the photo would flick back to its edit.
        ui.spacing_mut().item_spacing.y = 0.0;
        for group in presets.chunk_by(|a, b| a.file.is_some() == b.file.is_some()) {
            ui.add_space(theme::GAP);
            ui.label(theme::section(if group[0].file.is_some() { "Yours" } else { "Built in" }));
            ui.add_space(theme::GAP / 2.0);
            for preset in group {
                tried = theme::from_right(ui, |ui| entry(ui, preset, actions)).or(tried);
            }
        }
        // Not in a tooltip, which would cover the next preset.
        let titles = tried.into_iter().flat_map(Clip::steps).map(|step| step.title());
        ui.add_space(theme::GAP);
        ui.weak(titles.collect::<Vec<_>>().join(", "));
    });
    tried
}

fn entry<'a>(ui: &mut Ui, preset: &'a Preset, actions: &mut Vec<Action>) -> Option<&'a Clip> {
    if let Some(file) = &preset.file
        && delete_button(ui, &preset.name)
    {
        actions.push(Action::DeletePreset(file.clone()));
    }
    let color = if preset.clip.is_ok() { theme::TEXT } else { theme::ERROR };
    let response = list_row(ui, false, RichText::new(&preset.name).color(color));
    if response.clicked() {
        actions.push(Action::preset(preset));
    }
    if is_tried(&response) { preset.clip.as_ref().ok() } else { None }
}
