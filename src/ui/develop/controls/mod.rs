//! The panel on the left: the histogram, and the tabs that show one recipe as basic controls, as local
//! adjustments or as steps.

mod add_step;
mod basic;
mod crop_card;
mod drag_button;
mod lens_card;
mod local;
mod look;
mod mask_card;
mod params;
mod raw_card;
mod removal_card;
mod resize_card;
mod steps;
mod tool_settings;
mod view;

use add_step::FilterSearch;
use basic::BasicTab;
pub use basic::basic_sliders;
use egui::{Button, ScrollArea, Ui};
use local::LocalTab;
use steps::StepList;
pub use view::ControlsView;

use super::histogram;
use crate::filters::Filter;
use crate::recipe::StepId;
use crate::ui::action::{Action, Target};
use crate::ui::widgets::theme;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Basic,
    Local,
    Steps,
}

#[derive(Default)]
pub struct Controls {
    /// `None` until the first photo shows.
    tab: Option<Tab>,
    basic: BasicTab,
    local: LocalTab,
    steps: StepList,
    /// While it is open, the Steps tab shows, whichever was chosen.
    search: Option<FilterSearch>,
}

impl Controls {
    pub fn open_filter_search(&mut self) {
        self.search = Some(FilterSearch::default());
    }

    /// Brings the step's card into sight.
    pub fn reveal(&mut self, id: StepId) {
        self.tab = Some(Tab::Steps);
        self.steps.scroll_to = Some(id);
    }

    pub fn reveal_slider(&mut self, filter: &'static Filter, key: String) {
        self.tab = Some(Tab::Basic);
        self.search = None;
        self.basic.wanted = Some((filter, key));
    }

    pub fn reveal_local_slider(&mut self, filter: &'static Filter) {
        self.local.wanted = Some(filter);
    }

    pub fn show_local(&mut self) {
        self.tab = Some(Tab::Local);
    }

    pub fn shows_local(&self) -> bool {
        self.tab == Some(Tab::Local) && self.search.is_none()
    }

    pub fn show(&mut self, ui: &mut Ui, view: ControlsView<'_>, actions: &mut Vec<Action>) {
        histogram::show(ui, view.histogram, view.tools.shows_clipping, actions);
        match self.tab_row(ui, view) {
            Tab::Basic => {
                basic::toolbar(ui, view, actions);
                ScrollArea::vertical()
                    .id_salt("basic")
                    .auto_shrink(false)
                    .show(ui, |ui| self.basic.show(ui, view, actions));
            }
            Tab::Local => {
                local::toolbar(ui, actions);
                tool_without_card(ui, view, actions);
                ScrollArea::vertical()
                    .id_salt("local")
                    .auto_shrink(false)
                    .show(ui, |ui| self.local.show(ui, view, actions));
            }
            Tab::Steps => self.steps_tab(ui, view, actions),
        }
    }

    /// Returns the tab to show.
    fn tab_row(&mut self, ui: &mut Ui, view: ControlsView<'_>) -> Tab {
        // Someone who comes with other steps than the basic ones wants to see those.
        let chosen = *self.tab.get_or_insert_with(|| if basic::covers(view.recipe) { Tab::Basic } else { Tab::Steps });
        let mut tab = if self.search.is_some() { Tab::Steps } else { chosen };
        theme::from_right(ui, |ui| {
            if ui.add(Button::new("Add step").selected(self.search.is_some())).clicked() {
                self.search = if self.search.is_some() { None } else { Some(FilterSearch::default()) };
            }
            theme::from_left(ui, |ui| {
                ui.spacing_mut().item_spacing.x = 1.0;
                ui.spacing_mut().button_padding.x = 6.0;
                let label = match view.recipe.steps.len() {
                    0 => "Steps".to_owned(),
                    count => format!("Steps ({count})"),
                };
                let basic = ui.selectable_value(&mut tab, Tab::Basic, "Basic");
                let local = ui.selectable_value(&mut tab, Tab::Local, "Local");
                let steps = ui.selectable_value(&mut tab, Tab::Steps, label).accessible_name("Steps");
                if basic.clicked() || local.clicked() || steps.clicked() {
                    self.tab = Some(tab);
                    self.search = None;
                }
            });
        });
        tab
    }

    fn steps_tab(&mut self, ui: &mut Ui, view: ControlsView<'_>, actions: &mut Vec<Action>) {
        tool_without_card(ui, view, actions);
        ScrollArea::vertical().id_salt("steps").auto_shrink(false).show(ui, |ui| {
            if let Some(search) = &mut self.search {
                if !search.show(ui, view.filters, actions) {
                    self.search = None;
                }
            } else if view.recipe.steps.is_empty() {
                ui.weak("No steps yet. Add one, or press A.");
            }
            self.steps.show(ui, view, actions);
        });
    }
}

/// A tool that a menu took up has no card of its own, and its Done must not scroll away.
fn tool_without_card(ui: &mut Ui, view: ControlsView<'_>, actions: &mut Vec<Action>) {
    if view.tools.in_hand().is_some_and(|tool| matches!(tool.target(), Target::Basic(_))) {
        theme::card().show(ui, |ui| tool_settings::show(ui, view, actions));
    }
}
