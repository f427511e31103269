//! The lens corrections' switches, and what a profile shows: which lens was found or why none was, and a search.

use egui::{Button, Key, Label, RichText, ScrollArea, TextEdit, Ui};

use super::params;
use super::view::ControlsView;
use crate::document::lenses::OUTDATED;
use crate::filters::detail::defringe;
use crate::filters::geometry::lens_profile::AUTO;
use crate::filters::geometry::{fringes, lens, lens_profile};
use crate::filters::{Filter, Value, Values};
use crate::ui::action::{Action, Change, DevelopAction, PathPurpose, Target};
use crate::ui::develop::lens_lookup::LensFacts;
use crate::ui::widgets::keys::{is_covered, take_key};
use crate::ui::widgets::{rows, search, theme};

const MOST_LISTED: usize = 40;
const LIST_HEIGHT: f32 = 180.0;

/// A search that is open.
#[derive(Clone, Default)]
struct Search {
    query: String,
    selected: usize,
    has_had_focus: bool,
}

/// The corrections that act at their defaults, and so need a switch in the Basic tab.
static SWITCHES: [(&Filter, &str); 3] = [
    (&lens_profile::FILTER, "Use the lens's profile"),
    (&fringes::FILTER, "Remove colour fringes"),
    (&defringe::FILTER, "Defringe"),
];

/// One of those with its switch, and with its sliders while it is on. Returns whether that is all the filter shows.
pub fn show_basic(ui: &mut Ui, filter: &'static Filter, view: ControlsView<'_>, actions: &mut Vec<Action>) -> bool {
    if filter == &lens::FILTER {
        ui.label(theme::section("By eye"));
    }
    let target = Target::Basic(filter);
    let Some((_, label)) = SWITCHES.iter().find(|(other, _)| *other == filter) else { return false };
    let Some(values) = target.values(view.recipe) else { return false };
    let mut is_on = view.recipe.basic_step(filter).is_some_and(|step| step.enabled);
    ui.push_id(filter.name, |ui| {
        if ui.checkbox(&mut is_on, *label).on_hover_text(filter.help).changed() {
            actions.push(Action::Develop(DevelopAction::Basic(filter, Change::Enabled(is_on))));
        }
        let is_profile = filter == &lens_profile::FILTER;
        if is_profile {
            show(ui, target, &values, view, actions);
        }
        if is_on && !(is_profile && values.text("profile").is_empty()) {
            params::show(ui, target, &values, view, actions);
        }
    });
    ui.add_space(theme::GAP / 2.0);
    true
}

/// The part of a profile's card above its sliders.
pub fn show(ui: &mut Ui, target: Target, values: &Values, view: ControlsView<'_>, actions: &mut Vec<Action>) {
    let stored = values.text("profile");
    if !stored.is_empty() {
        ui.add(Label::new(RichText::new(stored).color(theme::BRIGHT)).wrap());
    }
    let Some(facts) = view.lens else { return };
    let choose = |title: Option<&str>| Action::Develop(DevelopAction::ChooseLens(target, title.map(str::to_owned)));

    // The step keeps its coefficients, so it needs no data, and no excuse for the lack of it.
    if stored.is_empty() || facts.report.profile.is_some() {
        what_was_found(ui, target, values, facts, actions);
    }
    if stored.is_empty() {
        for title in &facts.report.offers {
            if ui.add(Button::new(format!("Use {title}")).wrap()).clicked() {
                actions.push(choose(Some(title)));
            }
        }
    }

    let id = ui.make_persistent_id("lens search");
    let mut open: Option<Search> = ui.data(|data| data.get_temp(id)).flatten();
    ui.horizontal_wrapped(|ui| {
        if ui.add_enabled(!facts.titles.is_empty(), Button::new("Choose lens…").selected(open.is_some())).clicked() {
            open = if open.is_some() { None } else { Some(Search::default()) };
        }
        let is_chosen = values.text("lens") != AUTO || facts.report.is_remembered;
        if is_chosen && ui.button("Forget choice").on_hover_text("Go by the photo's own lens name again").clicked() {
            actions.push(choose(None));
        }
        if ui.button("Lens data…").on_hover_text("Name the folder that holds Lensfun's XML files").clicked() {
            actions.push(Action::AskForPath(PathPurpose::LensData));
        }
    });
    if let Some(search) = &mut open {
        let is_dismissed = take_key(ui.ctx(), Key::Escape);
        let chosen = search.show(ui, &facts.titles);
        if chosen.is_some() || is_dismissed {
            open = None;
        }
        actions.extend(chosen.map(|title| choose(Some(title))));
    }
    ui.data_mut(|data| data.insert_temp(id, open));

    for (param, value) in values.iter() {
        let is_missing = match &*param.name {
            "focal" => facts.shot.focal_length.is_none(),
            "aperture" => facts.shot.aperture.is_none(),
            _ => continue,
        };
        let has_lens = !stored.is_empty() || values.text("lens") != AUTO;
        if (is_missing && has_lens) || *value != param.default() {
            params::row(ui, target, param, value, view, actions);
        }
    }
}

fn what_was_found(ui: &mut Ui, target: Target, values: &Values, facts: &LensFacts, actions: &mut Vec<Action>) {
    let report = &facts.report;
    let mut lines = report.notes.clone();
    match &report.profile {
        Some(title) if title == values.text("profile") => {
            lines.insert(0, format!("Corrects {}.", report.corrects.join(", ")))
        }
        Some(title) if values.text("found-for").is_empty() => {
            lines.insert(0, format!("There is a profile for “{title}”."));
            if !facts.shot.is_raw {
                lines.push("The camera may have corrected this photo already.".to_owned());
            }
        }
        // The data or a choice has come since the step was filled in.
        Some(title) => {
            let button = ui.add(Button::new(format!("Use {title}")).wrap());
            if button.clicked() {
                actions.push(Action::set(target, "found-for", Value::Text(OUTDATED.to_owned())));
            }
        }
        None => {}
    }
    if !lines.is_empty() {
        ui.add(Label::new(RichText::new(lines.join(" ")).weak()).wrap());
    }
}

impl Search {
    /// Returns the lens that was chosen.
    fn show<'a>(&mut self, ui: &mut Ui, titles: &'a [String]) -> Option<&'a String> {
        let is_typing = self.has_had_focus && !is_covered(ui.ctx());
        let by = if is_typing { search::rows_moved(ui.ctx()) } else { 0 };
        let enter = is_typing && take_key(ui.ctx(), Key::Enter);
        let field =
            TextEdit::singleline(&mut self.query).hint_text("Maker and focal length").desired_width(f32::INFINITY);
        let field = ui.add(field).accessible_name("Search lenses");
        if !self.has_had_focus {
            field.request_focus();
            self.has_had_focus = true;
        }
        if self.query.trim().is_empty() {
            return None;
        }
        // So that f2.8 finds f/2.8, and efs finds EF-S.
        let mut found = search::ranked(titles, &self.query, |&title| [title.clone(), title.replace(['/', '-'], "")]);
        found.truncate(MOST_LISTED);
        self.selected = search::moved(if field.changed() { 0 } else { self.selected }, by, found.len());
        if found.is_empty() {
            ui.weak("No lens matches.");
        }
        let mut chosen = if enter { found.get(self.selected).copied() } else { None };
        // Inside the panel's own scrolling, the list would otherwise shrink to three rows.
        let list = ScrollArea::vertical().id_salt("lenses").min_scrolled_height(LIST_HEIGHT).max_height(LIST_HEIGHT);
        list.show(ui, |ui| {
            for (index, title) in found.into_iter().enumerate() {
                let row = rows::list_row(ui, index == self.selected, title).on_hover_text(title);
                if index == self.selected && by != 0 {
                    row.scroll_to_me(None);
                }
                if row.clicked() {
                    chosen = Some(title);
                }
            }
        });
        chosen
    }
}
