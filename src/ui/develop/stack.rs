//! The panel's two tabs, and the one that lists the steps, first at the top.

use std::collections::HashSet;

use egui::{Checkbox, CursorIcon, Label, Rect, Response, RichText, ScrollArea, Sense, Stroke, Ui, vec2};

use super::Change;
use super::add_step::AddStep;
use super::basic::{self, Basic};
use super::owner::Owner;
use super::request::Finding;
use super::{Scene, mask_card, params, tools};
use crate::plan::Key;
use crate::recipe::{Recipe, Step, StepId};
use crate::ui::action::Action;
use crate::ui::icon::{self, Icon};
use crate::ui::theme;

/// A step that is dragged this near the list's end scrolls it.
const SCROLL_EDGE: f32 = 24.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tab {
    #[default]
    Basic,
    Steps,
}

#[derive(Default)]
pub struct Stack {
    pub tab: Tab,
    /// The recipe as it was when the drag in hand began.
    pub drag_start: Option<Recipe>,
    pub finding: Option<Finding>,
    basic: Basic,
    /// The photo that the tab was chosen for.
    photo: Option<Key>,
    pub adding: Option<AddStep>,
    /// A step to scroll to.
    pub reveal: Option<StepId>,
    folded: HashSet<StepId>,
}

impl Stack {
    pub fn show(&mut self, ui: &mut Ui, scene: Scene<'_>, photo: Key, actions: &mut Vec<Action>) {
        let recipe = scene.recipe;
        // Someone who comes with other steps wants to see those.
        if self.photo.replace(photo).is_none() && !basic::covers(recipe) {
            self.tab = Tab::Steps;
        }
        // The list of filters only borrows the tab.
        let mut tab = if self.adding.is_some() { Tab::Steps } else { self.tab };
        theme::from_right(ui, |ui| {
            if ui.add(egui::Button::new("Add step").selected(self.adding.is_some())).clicked() {
                self.adding = self.adding.is_none().then(AddStep::default);
            }
            theme::from_left(ui, |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                let steps = if recipe.steps.is_empty() {
                    "Steps".to_owned()
                } else {
                    format!("Steps ({})", recipe.steps.len())
                };
                let basic = ui.selectable_value(&mut tab, Tab::Basic, "Basic");
                let steps = ui.selectable_value(&mut tab, Tab::Steps, steps).accessible_name("Steps");
                if basic.clicked() || steps.clicked() {
                    (self.tab, self.adding) = (tab, None);
                }
            });
        });
        if tab == Tab::Basic {
            basic::toolbar(ui, scene, actions);
            ScrollArea::vertical()
                .id_salt("basic")
                .auto_shrink(false)
                .show(ui, |ui| self.basic.show(ui, scene, actions));
            return;
        }
        // A tool that the Photo menu took up has no card of its own, and its Done must not scroll away.
        if scene.tools.current.as_ref().is_some_and(|tool| matches!(tool.owner(), Owner::Basic(_))) {
            theme::card().show(ui, |ui| tools::settings(ui, scene, actions));
        }
        ScrollArea::vertical().id_salt("steps").auto_shrink(false).show(ui, |ui| {
            if let Some(adding) = &mut self.adding {
                if !adding.show(ui, actions) {
                    self.adding = None;
                }
            } else if recipe.steps.is_empty() {
                ui.weak("No steps yet. Add one, or press A.");
            }
            let cards: Vec<(Rect, Response)> =
                (0..recipe.steps.len()).map(|index| self.card(ui, scene, index, actions)).collect();
            if let Some((step, (_, title))) =
                recipe.steps.iter().zip(&cards).find(|(_, (_, title))| title.dragged() || title.drag_stopped())
            {
                actions
                    .extend(reorder(ui, &cards, title).map(|index| Action::Step(step.id, Change::MoveBefore(index))));
            }
        });
    }

    /// The card's place, and its title, by which it is dragged.
    fn card(&mut self, ui: &mut Ui, scene: Scene<'_>, index: usize, actions: &mut Vec<Action>) -> (Rect, Response) {
        let (recipe, step) = (scene.recipe, &scene.recipe.steps[index]);
        let card = ui.push_id(step.id, |ui| {
            theme::card().show(ui, |ui| {
                let title = self.header(ui, step, index, recipe.steps.len(), actions);
                let is_folded = self.folded.contains(&step.id);
                if !is_folded {
                    // Not dimmed with the rest: a step that is off may be waiting for its source to be mended.
                    scene.kernels.card(ui, step, actions);
                }
                if !step.enabled || title.dragged() {
                    ui.multiply_opacity(0.45);
                }
                match step.problem() {
                    _ if is_folded => {}
                    Some(problem) => {
                        ui.colored_label(theme::ERROR, format!("This step is kept, but cannot run: {problem}"));
                        crate::ui::kernels::accept_button(ui, step, actions);
                    }
                    None => {
                        tools::button(ui, step, scene, actions);
                        step.values()
                            .inspect(|values| params::values(ui, Owner::Step(step.id), values, scene, actions));
                        params::blending(ui, step, scene, actions);
                        mask_card::show(ui, index, scene, actions);
                    }
                }
                title
            })
        });
        if self.reveal.take_if(|id| *id == step.id).is_some() {
            card.response.scroll_to_me(None);
        }
        (card.response.rect, card.inner.inner)
    }

    fn header(&mut self, ui: &mut Ui, step: &Step, index: usize, count: usize, actions: &mut Vec<Action>) -> Response {
        let mut change = |change| actions.push(Action::Step(step.id, change));
        let (name, folded) = (step.title(), self.folded.contains(&step.id));
        theme::from_right(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            let buttons = [
                (Icon::Close, "Delete", Change::Delete),
                (Icon::Duplicate, "Duplicate", Change::Duplicate),
                (Icon::Reset, "Reset", Change::Reset),
            ];
            for (icon, verb, wanted) in buttons {
                if icon::button(ui, icon, &format!("{verb} {name}")).clicked() {
                    change(wanted);
                }
            }
            let (icon, verb) = if folded { (Icon::Folded, "Unfold") } else { (Icon::Unfolded, "Fold") };
            let mut fold = icon::button(ui, icon, &format!("{verb} {name}")).clicked();
            let title = theme::from_left(ui, |ui| {
                let mut enabled = step.enabled;
                let switch = ui.add(Checkbox::without_text(&mut enabled)).accessible_name(format!("{name} on"));
                if switch.on_hover_text("Switch the step on or off").changed() {
                    change(Change::Enabled(enabled));
                }
                let rest = ui.available_rect_before_wrap();
                let text = RichText::new(format!("{}  {name}", index + 1)).color(if step.enabled {
                    theme::BRIGHT
                } else {
                    theme::DIM
                });
                ui.add(Label::new(text).truncate());
                // Local adjustments would otherwise all read “Exposure”.
                if let Some(part) = step.mask.as_ref().and_then(|mask| mask.parts.first()) {
                    let kind = part.kind.title.split(' ').next().unwrap_or_default().to_lowercase();
                    ui.add(Label::new(RichText::new(format!("  {kind}")).weak()).truncate());
                }
                ui.interact(rest, ui.make_persistent_id("title"), Sense::click_and_drag())
            });
            title.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Move {name}")));
            title.context_menu(|ui| {
                for (label, possible, target) in
                    [("Move up", index > 0, index.saturating_sub(1)), ("Move down", index + 1 < count, index + 2)]
                {
                    if ui.add_enabled(possible, egui::Button::new(label)).clicked() {
                        change(Change::MoveBefore(target));
                    }
                }
            });
            fold |= title.clicked();
            if fold && !self.folded.remove(&step.id) {
                self.folded.insert(step.id);
            }
            let help = format!("{} Drag to reorder.", step.filter().map_or("", |filter| filter.help));
            title.on_hover_cursor(CursorIcon::Grab).on_hover_text(help)
        })
    }
}

/// Marks where the dragged step would land, and returns that index when it is dropped.
fn reorder(ui: &Ui, cards: &[(Rect, Response)], title: &Response) -> Option<usize> {
    let pointer = ui.input(|input| input.pointer.latest_pos())?;
    let index = cards.iter().take_while(|(card, _)| card.center().y < pointer.y).count();
    let gap = ui.spacing().item_spacing.y / 2.0;
    let y = if index == 0 { cards[0].0.top() } else { cards[index - 1].0.bottom() + gap };
    ui.painter().hline(cards[0].0.x_range(), y, Stroke::new(2.0, theme::ACCENT));
    ui.set_cursor_icon(CursorIcon::Grabbing);
    let beyond = pointer.y - ui.clip_rect().y_range().shrink(SCROLL_EDGE).clamp(pointer.y);
    if beyond != 0.0 {
        ui.scroll_with_delta(vec2(0.0, -beyond / 2.0));
    }
    title.drag_stopped().then_some(index)
}
