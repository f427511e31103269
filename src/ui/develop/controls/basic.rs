//! The controls that every photo has at once. Each stands for a step, which its first change adds in a sound place.

use std::collections::HashSet;

use egui::{Button, Checkbox, RichText, Ui};

use super::view::ControlsView;
use super::{lens_card, look, params, raw_card, tool_settings};
use crate::filters::{Filter, Kind, Param, color, detail, geometry, raw, retouch, tone};
use crate::recipe::Recipe;
use crate::ui::action::{Action, Change, Command, DevelopAction, PhotoCommand, Target, Tool};
use crate::ui::commands::MARK_UP;
use crate::ui::widgets::icon::{self, Icon};
use crate::ui::widgets::{rows, theme};

struct Section {
    title: &'static str,
    starts_open: bool,
    filters: &'static [&'static Filter],
}

static SECTIONS: [Section; 13] = [
    Section { title: "White balance", starts_open: true, filters: &[&color::white_balance::FILTER] },
    Section {
        title: "Light",
        starts_open: true,
        filters: &[&tone::exposure::FILTER, &tone::tones::FILTER, &tone::tone_map::FILTER],
    },
    Section {
        title: "Presence",
        starts_open: true,
        filters: &[
            &detail::texture::FILTER,
            &detail::clarity::FILTER,
            &tone::dehaze::FILTER,
            &color::saturation::FILTER,
        ],
    },
    Section { title: "Detail", starts_open: false, filters: &[&detail::denoise::FILTER, &detail::sharpen::FILTER] },
    Section { title: "RAW development", starts_open: false, filters: &[&raw::FILTER] },
    Section { title: "Curves", starts_open: false, filters: &[&tone::curves::FILTER] },
    Section { title: "Levels", starts_open: false, filters: &[&tone::levels::FILTER] },
    Section { title: "Colour mixer", starts_open: false, filters: &[&color::mixer::FILTER] },
    Section { title: "Colour grading", starts_open: false, filters: &[&color::grading::FILTER] },
    Section { title: "Black and white", starts_open: false, filters: &[&color::black_white::FILTER] },
    Section {
        title: "Geometry",
        starts_open: false,
        filters: &[&geometry::straighten::FILTER, &geometry::perspective::FILTER],
    },
    Section {
        title: "Lens",
        starts_open: false,
        filters: &[
            &geometry::lens_profile::FILTER,
            &geometry::fringes::FILTER,
            &detail::defringe::FILTER,
            &geometry::lens::FILTER,
        ],
    },
    Section { title: "Effects", starts_open: false, filters: &[&color::vignette::FILTER, &detail::grain::FILTER] },
];

const TOOLS: [(PhotoCommand, Icon); 9] = [
    (PhotoCommand::Crop, Icon::Crop),
    (PhotoCommand::Level, Icon::Level),
    (PhotoCommand::Upright, Icon::Upright),
    (PhotoCommand::TurnLeft, Icon::TurnLeft),
    (PhotoCommand::TurnRight, Icon::TurnRight),
    (PhotoCommand::FlipAcross, Icon::FlipAcross),
    (PhotoCommand::FlipDown, Icon::FlipDown),
    (PhotoCommand::Heal, Icon::Heal),
    (PhotoCommand::Remove, Icon::Eraser),
];

#[derive(Default)]
pub struct BasicTab {
    /// The sections that are not as they were at first.
    toggled: HashSet<&'static str>,
    /// The filter that a drag on the photo moves.
    dragged: Option<&'static Filter>,
    /// The slider that is to get the focus, by its filter and key.
    pub wanted: Option<(&'static Filter, String)>,
}

/// Each slider of the tab, with its section's title.
pub fn basic_sliders(is_raw: bool) -> impl Iterator<Item = (&'static str, &'static Filter, &'static Param)> {
    let filters = SECTIONS.iter().flat_map(|section| section.filters.iter().map(|&filter| (section.title, filter)));
    let all = filters.flat_map(|(title, filter)| filter.params.iter().map(move |param| (title, filter, param)));
    all.filter(move |(_, filter, param)| {
        let is_on_show = !param.is_hidden
            && !param.is_only_shown_when_set
            && (*filter != &tone::exposure::FILTER || param.name == "ev");
        // A RAW's white balance has a section of its own.
        let has_section = *filter != &raw::FILTER || (is_raw && !["temperature", "tint"].contains(&&*param.name));
        matches!(param.kind, Kind::Number(_)) && is_on_show && has_section
    })
}

/// The row of tools, and the settings of the one in hand.
pub fn toolbar(ui: &mut Ui, view: ControlsView<'_>, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for (command, icon) in TOOLS {
            let is_in_hand = view.tools.command_in_hand() == Some(command);
            if icon::tool(ui, icon, Command::Photo(command).label(), is_in_hand).clicked() {
                actions.push(Action::photo(command));
            }
        }
        theme::from_right(ui, |ui| {
            let menu = icon::tool(ui, Icon::More, "Text, arrows and more", false);
            egui::Popup::menu(&menu).show(|ui| {
                let others = [PhotoCommand::BlurBackground, PhotoCommand::CutOut].map(Command::Photo);
                for &command in MARK_UP.iter().chain(&others) {
                    if ui.button(command.label()).clicked() {
                        actions.push(Action::Do(command));
                    }
                }
            });
        });
    });
    if let Some(tool) = view.tools.in_hand().filter(|tool| !matches!(tool, Tool::Mask(..))) {
        theme::card().show(ui, |ui| {
            if matches!(tool, Tool::Crop { .. } | Tool::Level(_) | Tool::Upright) {
                controls(ui, &geometry::straighten::FILTER, view, actions);
            }
            if tool == Tool::Upright {
                controls(ui, &geometry::perspective::FILTER, view, actions);
            }
            tool_settings::show(ui, view, actions);
        });
    }
}

impl BasicTab {
    pub fn show(&mut self, ui: &mut Ui, view: ControlsView<'_>, actions: &mut Vec<Action>) {
        ui.spacing_mut().item_spacing.y = 3.0;
        look::show(ui, view, actions);
        let newly_dragged = self.follow_tool(view);
        for section in &SECTIONS {
            if section.filters[0] == &raw::FILTER && view.sensor.is_none() {
                continue;
            }
            let is_dragged = newly_dragged.is_some_and(|filter| section.filters.contains(&filter));
            // The curve's section and the mixer's start folded, so this unfolds them.
            if is_dragged && self.toggled.insert(section.title) {
                ui.scroll_to_cursor(Some(egui::Align::TOP));
            }
            let wanted = self.wanted.take_if(|(filter, _)| section.filters.contains(filter));
            if wanted.is_some() && section.starts_open {
                self.toggled.remove(section.title);
            } else if wanted.is_some() {
                self.toggled.insert(section.title);
            }
            ui.push_id(section.title, |ui| {
                theme::card().inner_margin(egui::Margin::symmetric(8, 2)).show(ui, |ui| {
                    ui.spacing_mut().item_spacing.y = 1.0;
                    if self.header(ui, section, view, actions) {
                        for filter in section.filters {
                            let key = wanted.as_ref().filter(|(own, _)| own == filter).map(|(_, key)| key.as_str());
                            controls(ui, filter, ControlsView { wanted_slider: key, ..view }, actions);
                        }
                        ui.add_space(3.0);
                    }
                })
            });
        }
    }

    /// Returns the filter whose tool for dragging on the photo has just been taken up.
    fn follow_tool(&mut self, view: ControlsView<'_>) -> Option<&'static Filter> {
        let dragged = match view.tools.in_hand() {
            Some(Tool::Adjust { filter, .. }) => Some(filter),
            _ => None,
        };
        let before = std::mem::replace(&mut self.dragged, dragged);
        dragged.filter(|_| dragged != before)
    }

    /// Returns whether the section is open.
    fn header(&mut self, ui: &mut Ui, section: &Section, view: ControlsView<'_>, actions: &mut Vec<Action>) -> bool {
        let title = section.title;
        let open = section.starts_open != self.toggled.contains(title);
        let mut is_in_use = false;
        let mut reset = Vec::new();
        let mut changed = Vec::new();
        for &filter in section.filters {
            let step = view.recipe.basic_step(filter);
            if step != view.start.basic_step(filter) {
                is_in_use |= step.is_some_and(|step| step.enabled);
                // A RAW cannot do without its development.
                changed.extend(step.filter(|step| !step.develops()).map(|step| step.id));
                reset.push(Action::Develop(DevelopAction::BackToStart(filter)));
            }
        }
        if let Some(sensor) = view.sensor {
            if section.filters[0] == &color::white_balance::FILTER {
                reset = raw_card::back_to_as_shot(view);
                is_in_use = !reset.is_empty();
            } else if section.filters[0] == &raw::FILTER {
                reset = raw_card::back_to_start(sensor, view);
                is_in_use = !reset.is_empty();
            }
        }
        let buttons = |ui: &mut Ui| {
            if !reset.is_empty() && icon::button(ui, Icon::Reset, &format!("Reset {title}")).clicked() {
                actions.extend(reset);
            }
            let mut is_on = is_in_use;
            if !changed.is_empty()
                && ui
                    .add(Checkbox::without_text(&mut is_on))
                    .accessible_name(format!("{title} on"))
                    .on_hover_text("Switch these edits on or off")
                    .changed()
            {
                actions.extend(changed.iter().map(|&id| Action::Step(id, Change::Enabled(is_on))));
            }
            if section.filters[0] == &tone::exposure::FILTER {
                let auto =
                    ui.add(Button::new("Auto").small()).on_hover_text("Set these sliders from the photo's tones");
                if auto.clicked() {
                    actions.push(Action::photo(PhotoCommand::Auto));
                }
            }
            if section.filters[0] == &color::white_balance::FILTER
                && icon::button(ui, Icon::Picker, Command::Photo(PhotoCommand::PickWhite).label()).clicked()
            {
                actions.push(Action::photo(PhotoCommand::PickWhite));
            }
        };
        let color = if is_in_use { theme::ACCENT } else { theme::BRIGHT };
        let text = RichText::new(title).color(color);
        let toggle = rows::fold_header(ui, open, title, text, buttons);
        if toggle && !self.toggled.remove(title) {
            self.toggled.insert(title);
        }
        open
    }
}

fn controls(ui: &mut Ui, filter: &'static Filter, view: ControlsView<'_>, actions: &mut Vec<Action>) {
    if view.sensor.is_some() && filter == &color::white_balance::FILTER {
        return raw_card::white_balance(ui, raw_card::development(view), view, actions);
    }
    if filter == &raw::FILTER {
        return raw_card::others(ui, raw_card::development(view), view, actions);
    }
    if lens_card::show_basic(ui, filter, view, actions) {
        return;
    }
    let Some(values) = Target::Basic(filter).values(view.recipe) else { return };
    // `None` until the step has been added.
    let enabled = view.recipe.basic_step(filter).map(|step| step.enabled);
    ui.push_id(filter.name, |ui| {
        // It acts at its defaults, so it needs a switch.
        let mut on = enabled == Some(true);
        if filter == &color::black_white::FILTER && ui.checkbox(&mut on, "Convert to black and white").changed() {
            actions.push(Action::Develop(DevelopAction::Basic(filter, Change::Enabled(on))));
        }
        if enabled == Some(false) {
            ui.multiply_opacity(0.45);
        }
        if filter == &tone::exposure::FILTER {
            // One slider is enough, as it sets the roll-off too.
            params::show_one(ui, Target::Basic(filter), &values, "ev", view, actions);
        } else {
            params::show(ui, Target::Basic(filter), &values, view, actions);
        }
    });
}

/// Whether the basic controls, their tools and the local adjustments show all that the recipe does.
pub fn covers(recipe: &Recipe) -> bool {
    let is_basic = |(index, step): (usize, &crate::recipe::Step)| {
        step.built_in()
            .is_some_and(|filter| crate::filters::basics::rank(filter).is_some() && recipe.basic(filter) == Some(index))
    };
    let is_elsewhere =
        |step: &crate::recipe::Step| step.is(&retouch::remove::FILTER) || recipe.adjustment(step.id).is_some();
    recipe.steps.iter().enumerate().filter(|(_, step)| !is_elsewhere(step)).all(is_basic)
}
