//! The controls that every photo has at once. Each stands for a step, which its first change adds in a sound place.

use std::collections::HashSet;

use egui::{Button, RichText, Ui};

use super::owner::Owner;
use super::tools::Tool;
use super::{Change, PhotoCommand, Request, Scene, mask_card, params, tools};
use crate::filters::mask::Combine;
use crate::filters::{Filter, color, detail, geometry, tone};
use crate::recipe::Recipe;
use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::icon::{self, Icon};
use crate::ui::theme;

struct Section {
    title: &'static str,
    /// At first.
    open: bool,
    filters: &'static [&'static Filter],
}

static SECTIONS: [Section; 12] = [
    Section { title: "White balance", open: true, filters: &[&color::white_balance::FILTER] },
    Section {
        title: "Light",
        open: true,
        filters: &[&tone::exposure::FILTER, &tone::tones::FILTER, &tone::tone_map::FILTER],
    },
    Section {
        title: "Presence",
        open: true,
        filters: &[&detail::clarity::FILTER, &tone::dehaze::FILTER, &color::saturation::FILTER],
    },
    Section { title: "Detail", open: false, filters: &[&detail::denoise::FILTER, &detail::sharpen::FILTER] },
    Section { title: "Curves", open: false, filters: &[&tone::curves::FILTER] },
    Section { title: "Levels", open: false, filters: &[&tone::levels::FILTER] },
    Section { title: "Colour mixer", open: false, filters: &[&color::mixer::FILTER] },
    Section { title: "Colour grading", open: false, filters: &[&color::grading::FILTER] },
    Section { title: "Black and white", open: false, filters: &[&color::black_white::FILTER] },
    Section {
        title: "Geometry",
        open: false,
        filters: &[&geometry::straighten::FILTER, &geometry::perspective::FILTER],
    },
    Section { title: "Lens", open: false, filters: &[&geometry::lens::FILTER] },
    Section { title: "Effects", open: false, filters: &[&color::vignette::FILTER, &detail::grain::FILTER] },
];

const TOOLS: [(PhotoCommand, Icon); 7] = [
    (PhotoCommand::Crop, Icon::Crop),
    (PhotoCommand::Level, Icon::Level),
    (PhotoCommand::TurnLeft, Icon::TurnLeft),
    (PhotoCommand::TurnRight, Icon::TurnRight),
    (PhotoCommand::FlipAcross, Icon::FlipAcross),
    (PhotoCommand::FlipDown, Icon::FlipDown),
    (PhotoCommand::Heal, Icon::Heal),
];

#[derive(Default)]
pub struct Basic {
    /// The sections that are not as they were at first.
    toggled: HashSet<&'static str>,
}

fn command(command: PhotoCommand) -> Action {
    Action::Do(Command::Photo(command))
}

/// The row of tools, and the settings of the one in hand.
pub fn toolbar(ui: &mut Ui, scene: Scene<'_>, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        for (tool, icon) in TOOLS {
            actions.extend(
                icon::tool(ui, icon, tool.entry().0, tool.is_on_with(scene.tools)).clicked().then(|| command(tool)),
            );
        }
        theme::from_right(ui, |ui| {
            let menu = ui.menu_button("Local", |ui| mask_card::kinds(ui, None, Combine::Add, actions));
            menu.response.on_hover_text("Adjust a part of the photo");
        });
    });
    if let Some(tool) = scene.tools.current.as_ref().filter(|tool| !matches!(tool, Tool::Mask(..))) {
        theme::card().show(ui, |ui| {
            if matches!(tool, Tool::Crop(_) | Tool::Level(_)) {
                controls(ui, &geometry::straighten::FILTER, scene, actions);
            }
            tools::settings(ui, scene, actions);
        });
    }
}

impl Basic {
    pub fn show(&mut self, ui: &mut Ui, scene: Scene<'_>, actions: &mut Vec<Action>) {
        ui.spacing_mut().item_spacing.y = 3.0;
        for section in &SECTIONS {
            ui.push_id(section.title, |ui| {
                theme::card().inner_margin(egui::Margin::symmetric(8, 2)).show(ui, |ui| {
                    ui.spacing_mut().item_spacing.y = 1.0;
                    if self.header(ui, section, scene, actions) {
                        section.filters.iter().for_each(|filter| controls(ui, filter, scene, actions));
                        ui.add_space(3.0);
                    }
                })
            });
        }
    }

    /// Returns whether the section is open.
    fn header(&mut self, ui: &mut Ui, section: &Section, scene: Scene<'_>, actions: &mut Vec<Action>) -> bool {
        let (title, open) = (section.title, section.open != self.toggled.contains(section.title));
        let steps: Vec<_> = section
            .filters
            .iter()
            .filter_map(|filter| scene.recipe.basic(filter))
            .map(|at| &scene.recipe.steps[at])
            .collect();
        let buttons = |ui: &mut Ui| {
            if !steps.is_empty() && icon::button(ui, Icon::Reset, &format!("Reset {title}")).clicked() {
                actions.extend(steps.iter().map(|step| Action::Step(step.id, Change::Delete)));
            }
            if section.filters[0] == &tone::exposure::FILTER {
                let auto =
                    ui.add(Button::new("Auto").small()).on_hover_text("Set these sliders from the photo's tones");
                actions.extend(auto.clicked().then(|| command(PhotoCommand::Auto)));
            } else if section.filters[0] == &color::white_balance::FILTER {
                let picker = icon::button(ui, Icon::Picker, PhotoCommand::PickWhite.entry().0);
                actions.extend(picker.clicked().then(|| command(PhotoCommand::PickWhite)));
            }
        };
        let color = if steps.iter().any(|step| step.enabled) { theme::ACCENT } else { theme::BRIGHT };
        let text = RichText::new(title).color(color);
        let toggle = theme::from_right(ui, |ui| params::fold_header(ui, open, title, text, buttons));
        if toggle && !self.toggled.remove(title) {
            self.toggled.insert(title);
        }
        open
    }
}

fn controls(ui: &mut Ui, filter: &'static Filter, scene: Scene<'_>, actions: &mut Vec<Action>) {
    let Some(values) = Owner::Basic(filter).values(scene.recipe) else { return };
    let state = scene.recipe.basic(filter).map(|at| scene.recipe.steps[at].enabled);
    ui.push_id(filter.name, |ui| {
        // The one filter that acts at its defaults, so it needs a switch.
        let mut on = state == Some(true);
        if filter == &color::black_white::FILTER && ui.checkbox(&mut on, "Convert to black and white").changed() {
            actions.push(Action::Develop(Request::Basic(filter, Change::Enabled(on))));
        }
        if state == Some(false) {
            ui.multiply_opacity(0.45);
        }
        params::values(ui, Owner::Basic(filter), &values, scene, actions);
    });
}

/// Whether the basic controls show all that the recipe does.
pub fn covers(recipe: &Recipe) -> bool {
    let is_basic = |(index, step): (usize, &crate::recipe::Step)| {
        step.filter()
            .is_some_and(|filter| crate::filters::basics::rank(filter).is_some() && recipe.basic(filter) == Some(index))
    };
    recipe.steps.iter().enumerate().all(is_basic)
}
