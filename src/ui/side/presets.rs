//! The list of presets. Resting on one shows it on the photo.

use std::path::PathBuf;

use egui::{RichText, ScrollArea, Ui};

use super::{delete_button, is_tried, row};
use crate::document::presets::{self, Preset};
use crate::document::{Clip, Places};
use crate::recipe::Recipe;
use crate::ui::action::Action;
use crate::ui::app::App;
use crate::ui::command::{self, Command};
use crate::ui::notices::Notices;
use crate::ui::task::Task;
use crate::ui::theme;

/// What there is to say about a change, and the list after it.
type Listing = (Result<Option<String>, String>, Vec<Preset>);

pub struct Presets {
    pub list: Vec<Preset>,
    ctx: egui::Context,
    places: Places,
    listings: Vec<Option<Task<Listing>>>,
}

impl Presets {
    pub fn new(ctx: &egui::Context, places: Places) -> Self {
        let mut presets = Self { list: Vec::new(), ctx: ctx.clone(), places, listings: Vec::new() };
        presets.list_after(|_| Ok(None));
        presets
    }

    pub fn save(&mut self, name: String, clip: Clip, overwrite: bool) {
        let news = format!("Saved the preset “{name}”.");
        self.list_after(move |places| presets::save(places, &name, &clip, overwrite).map(|()| Some(news)));
    }

    pub fn delete(&mut self, file: PathBuf) {
        self.list_after(move |_| match std::fs::remove_file(&file) {
            Ok(()) => Ok(None),
            Err(error) => Err(format!("cannot delete {}: {error}", file.display())),
        });
    }

    fn list_after(&mut self, change: impl FnOnce(&Places) -> Result<Option<String>, String> + Send + 'static) {
        let places = self.places.clone();
        self.listings.push(Some(Task::start(&self.ctx, move || (change(&places), presets::list(&places)))));
    }

    pub fn is_busy(&self) -> bool {
        !self.listings.is_empty()
    }

    pub fn poll(&mut self, notices: &mut Notices) {
        for (news, list) in self.listings.iter_mut().filter_map(Task::finished) {
            self.list = list;
            match news {
                Ok(news) => news.into_iter().for_each(|news| notices.tell(news)),
                Err(problem) => notices.fail(problem),
            }
        }
        self.listings.retain(Option::is_some);
    }
}

pub fn show(ui: &mut Ui, app: &App, actions: &mut Vec<Action>) -> Option<Recipe> {
    command::button(ui, app, Command::SavePreset, actions);
    let mut tried = None;
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        // No gaps, in which the photo would flick back to its edit.
        ui.spacing_mut().item_spacing.y = 0.0;
        for group in app.presets.list.chunk_by(|a, b| a.file.is_some() == b.file.is_some()) {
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
    Some(app.document.as_ref()?.with(tried?))
}

fn entry<'a>(ui: &mut Ui, preset: &'a Preset, actions: &mut Vec<Action>) -> Option<&'a Clip> {
    if let Some(file) = preset.file.as_ref().filter(|_| delete_button(ui, &preset.name)) {
        actions.push(Action::DeletePreset(file.clone()));
    }
    let color = if preset.clip.is_ok() { theme::TEXT } else { theme::ERROR };
    let response = row(ui, false, RichText::new(&preset.name).color(color));
    actions.extend(response.clicked().then(|| Action::preset(preset)));
    preset.clip.as_ref().ok().filter(|_| is_tried(&response))
}
