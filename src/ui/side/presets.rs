//! The list of presets. Resting on one shows it on the photo.

use std::path::PathBuf;

use egui::{Align, Atom, Button, Layout, Rect, RichText, ScrollArea, Slider, TextureHandle, Ui, Vec2, vec2};

use crate::document::presets::{self, Preset};
use crate::document::{Clip, Resources, UserDirs};

use super::preset_pictures::PresetPictures;
use super::trial::is_tried;
use crate::filters::{OPACITY, Value};
use crate::recipe::{Recipe, Step, StepId};
use crate::ui::action::{Action, Command, Target};
use crate::ui::commands::{self, CommandState};
use crate::ui::library::paint_thumbnail;
use crate::ui::notices::{Notices, Severity};
use crate::ui::task::Task;
use crate::ui::widgets::rows::delete_button;
use crate::ui::widgets::theme;

const PICTURE: Vec2 = vec2(72.0, 48.0);

/// The list as it is after a change to the folder of presets.
struct Listing {
    presets: Vec<Preset>,
    /// What there is to say about the change.
    outcome: Result<Option<String>, String>,
}

pub struct Presets {
    pub list: Vec<Preset>,
    pub pictures: PresetPictures,
    /// The steps that the last preset gave the open photo, each with its full opacity.
    applied: Vec<(StepId, f64)>,
    ctx: egui::Context,
    user_dirs: UserDirs,
    resources: Resources,
    listings: Vec<Task<Listing>>,
}

impl Presets {
    pub fn new(ctx: &egui::Context, user_dirs: UserDirs, resources: Resources) -> Self {
        let mut presets = Self {
            list: Vec::new(),
            pictures: PresetPictures::default(),
            applied: Vec::new(),
            ctx: ctx.clone(),
            user_dirs,
            resources,
            listings: Vec::new(),
        };
        presets.list_after(|_| Ok(None));
        presets
    }

    pub fn save(&mut self, name: String, clip: Clip, overwrite: bool) {
        let news = format!("Saved the preset “{name}”.");
        self.list_after(move |user_dirs| presets::save(user_dirs, &name, &clip, overwrite).map(|()| Some(news)));
    }

    /// From a Lightroom preset, or from a folder of them.
    pub fn import(&mut self, path: PathBuf) {
        self.list_after(move |user_dirs| presets::import(user_dirs, &path).map(Some));
    }

    /// A preset has turned one recipe into the other. Geometry and a development cannot be weakened.
    pub fn note_applied(&mut self, before: &Recipe, after: &Recipe) {
        let is_its_own = |step: &&Step| {
            before.position(step.id).is_none() && !step.moves_pixels() && !step.develops() && step.opacity > 0.0
        };
        self.applied = after.steps.iter().filter(is_its_own).map(|step| (step.id, step.opacity)).collect();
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
            self.pictures = PresetPictures::default();
            match outcome {
                Ok(None) => {}
                Ok(Some(news)) => notices.post(Severity::Report, news, None),
                Err(problem) => notices.fail(problem),
            }
        }
    }

    /// Returns the preset to try.
    pub fn show(
        &self,
        ui: &mut Ui,
        recipe: Option<&Recipe>,
        state: &CommandState,
        actions: &mut Vec<Action>,
    ) -> Option<&Clip> {
        ui.horizontal_wrapped(|ui| {
            commands::button(ui, state, Command::SavePreset, actions);
            commands::button(ui, state, Command::MatchToFile, actions);
            ui.menu_button("Import", |ui| {
                commands::menu(ui, state, &[&[Command::ImportPreset, Command::ImportPresetFolder]], actions)
            });
        });
        self.amount(ui, recipe, actions);
        let mut tried = None;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            // No gaps, in which the photo would flick back to its edit.
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, preset) in self.list.iter().enumerate() {
                if index == 0 || self.list[index - 1].file.is_some() != preset.file.is_some() {
                    ui.add_space(theme::GAP);
                    ui.label(theme::section(if preset.file.is_some() { "Yours" } else { "Built in" }));
                    ui.add_space(theme::GAP / 2.0);
                }
                let picture = self.pictures.textures.get(index).and_then(Option::as_ref);
                let row = vec2(ui.available_width(), PICTURE.y + 4.0);
                let layout = Layout::right_to_left(Align::Center);
                let mut steps = recipe.iter().flat_map(|recipe| &recipe.steps);
                let is_on = preset.file.is_none() && steps.any(|step| step.preset.as_ref() == Some(&preset.name));
                tried = ui
                    .allocate_ui_with_layout(row, layout, |ui| entry(ui, preset, picture, is_on, actions))
                    .inner
                    .or(tried);
            }
            // Not in a tooltip, which would cover the next preset.
            let titles = tried.into_iter().flat_map(Clip::steps).map(|step| step.title());
            ui.add_space(theme::GAP);
            ui.weak(titles.collect::<Vec<_>>().join(", "));
        });
        tried
    }

    /// It always has its place, so that the list does not jump under the pointer at the first click.
    fn amount(&self, ui: &mut Ui, recipe: Option<&Recipe>, actions: &mut Vec<Action>) {
        let now = |&(id, full): &(StepId, f64)| Some((id, full, recipe?.steps[recipe?.position(id)?].opacity));
        let steps: Vec<_> = self.applied.iter().filter_map(now).collect();
        let mut percent = steps.first().map_or(100.0, |(_, full, opacity)| 100.0 * opacity / full);
        ui.add_enabled_ui(!steps.is_empty(), |ui| {
            ui.horizontal(|ui| {
                let label = ui.label("Amount").on_hover_text("How much of the last preset shows.");
                ui.spacing_mut().slider_width = ui.available_width() - 60.0;
                ui.visuals_mut().widgets.inactive.bg_fill = theme::RAIL;
                if ui
                    .add(Slider::new(&mut percent, 0.0..=100.0).max_decimals(0).suffix("%"))
                    .labelled_by(label.id)
                    .changed()
                {
                    let share = percent.clamp(0.0, 100.0) / 100.0;
                    let set = |&(id, full, _): &(StepId, f64, f64)| {
                        Action::set(Target::Step(id), &OPACITY.name, Value::Number(full * share))
                    };
                    actions.extend(steps.iter().map(set));
                }
            })
        });
    }
}

fn entry<'a>(
    ui: &mut Ui,
    preset: &'a Preset,
    picture: Option<&TextureHandle>,
    is_on: bool,
    actions: &mut Vec<Action>,
) -> Option<&'a Clip> {
    if let Some(file) = &preset.file
        && delete_button(ui, &preset.name)
    {
        actions.push(Action::DeletePreset(file.clone()));
    }
    let color = if preset.clip.is_ok() { theme::TEXT } else { theme::ERROR };
    let room = Atom { size: Some(vec2(PICTURE.x, 0.0)), ..Atom::default() };
    let button = Button::selectable(is_on, (room, RichText::new(&preset.name).color(color), Atom::grow())).truncate();
    let response = theme::from_left(ui, |ui| ui.add(button.min_size(ui.available_size())));
    let frame = Rect::from_min_size(response.rect.min + vec2(2.0, 2.0), PICTURE);
    match picture {
        Some(texture) => _ = paint_thumbnail(ui, texture, frame, PICTURE.x),
        None => _ = ui.painter().rect_filled(frame, 0, theme::WELL),
    }
    if response.clicked() {
        actions.push(Action::preset(preset));
    }
    if is_tried(&response) { preset.clip.as_ref().ok() } else { None }
}
