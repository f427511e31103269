//! The list of steps, first at the top, with a card for each.

use std::collections::HashSet;

use egui::{Button, Checkbox, CursorIcon, Label, Rect, Response, RichText, Sense, Stroke, Ui, vec2};

use super::view::ControlsView;
use super::{lens_card, mask_card, params, raw_card, removal_card, resize_card, tool_settings};
use crate::filters::drawing::text;
use crate::filters::geometry::{lens_profile, resize};
use crate::filters::retouch::remove;
use crate::recipe::{Step, StepId};
use crate::ui::action::{Action, Change, Target, Tool};
use crate::ui::kernels;
use crate::ui::widgets::icon::{self, Icon};
use crate::ui::widgets::{rows, theme};

/// A step that is dragged this near the list's end scrolls it.
const SCROLL_EDGE: f32 = 24.0;

struct Card {
    rect: Rect,
    /// The card is dragged by its title.
    title: Response,
}

#[derive(Default)]
pub struct StepList {
    pub scroll_to: Option<StepId>,
    folded: HashSet<StepId>,
}

impl StepList {
    pub fn show(&mut self, ui: &mut Ui, view: ControlsView<'_>, actions: &mut Vec<Action>) {
        let steps = &view.recipe.steps;
        let cards: Vec<Card> = (0..steps.len()).map(|index| self.card(ui, view, index, actions)).collect();
        if let Some(dragged) = cards.iter().position(|card| card.title.dragged() || card.title.drag_stopped())
            && let Some(before) = reorder(ui, &cards, &cards[dragged].title)
        {
            actions.push(Action::Step(steps[dragged].id, Change::MoveBefore(before)));
        }
    }

    fn card(&mut self, ui: &mut Ui, view: ControlsView<'_>, index: usize, actions: &mut Vec<Action>) -> Card {
        let step = &view.recipe.steps[index];
        let card = ui.push_id(step.id, |ui| {
            theme::card().show(ui, |ui| {
                let title = theme::from_right(ui, |ui| self.header(ui, step, index, actions));
                title.context_menu(|ui| move_menu(ui, step.id, index, view.recipe.steps.len(), actions));
                if !self.folded.contains(&step.id) {
                    // Not dimmed with the rest: a step that is off may be waiting for its source to be mended.
                    kernels::card::show(ui, step, view.kernel_problems, view.registry, actions);
                    if !step.enabled || title.dragged() {
                        ui.multiply_opacity(0.45);
                    }
                    body(ui, view, index, actions);
                }
                title
            })
        });
        if self.scroll_to == Some(step.id) {
            self.scroll_to = None;
            card.response.scroll_to_me(None);
            params::focus_text(ui.ctx(), Target::Step(step.id));
        }
        Card { rect: card.response.rect, title: card.inner.inner }
    }

    /// Returns the title.
    fn header(&mut self, ui: &mut Ui, step: &Step, index: usize, actions: &mut Vec<Action>) -> Response {
        let name = step.title();
        ui.spacing_mut().item_spacing.x = 1.0;
        let buttons = [
            (Icon::Close, "Delete", Change::Delete),
            (Icon::Duplicate, "Duplicate", Change::Duplicate),
            (Icon::Reset, "Reset", Change::Reset),
        ];
        for (icon, verb, change) in buttons {
            if icon::button(ui, icon, &format!("{verb} {name}")).clicked() {
                actions.push(Action::Step(step.id, change));
            }
        }
        let fold_clicked = rows::fold_button(ui, !self.folded.contains(&step.id), name);
        let title = theme::from_left(ui, |ui| switch_and_title(ui, step, index, actions));
        if (fold_clicked || title.clicked()) && !self.folded.remove(&step.id) {
            self.folded.insert(step.id);
        }
        let help = format!("{} Drag to reorder.", step.filter().map_or("", |filter| filter.help()));
        title.on_hover_cursor(CursorIcon::Grab).on_hover_text(help)
    }
}

fn switch_and_title(ui: &mut Ui, step: &Step, index: usize, actions: &mut Vec<Action>) -> Response {
    let name = step.title();
    let mut enabled = step.enabled;
    let switch = ui.add(Checkbox::without_text(&mut enabled)).accessible_name(format!("{name} on"));
    if switch.on_hover_text("Switch the step on or off").changed() {
        actions.push(Action::Step(step.id, Change::Enabled(enabled)));
    }
    let rest = ui.available_rect_before_wrap();
    let color = if step.enabled { theme::BRIGHT } else { theme::DIM };
    ui.add(Label::new(RichText::new(format!("{}  {name}", index + 1)).color(color)).truncate());
    // Local adjustments would otherwise all read “Exposure”.
    if let Some(mask) = &step.mask
        && let Some(part) = mask.parts.first()
    {
        let kind = part.kind.title.split(' ').next().unwrap_or_default().to_lowercase();
        ui.add(Label::new(RichText::new(format!("  {}", mask.name.as_ref().unwrap_or(&kind))).weak()).truncate());
    }
    let title = ui.interact(rest, ui.make_persistent_id("title"), Sense::click_and_drag());
    title.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Move {name}")));
    title
}

fn move_menu(ui: &mut Ui, step: StepId, index: usize, count: usize, actions: &mut Vec<Action>) {
    if ui.add_enabled(index > 0, Button::new("Move up")).clicked() {
        actions.push(Action::Step(step, Change::MoveBefore(index - 1)));
    }
    if ui.add_enabled(index + 1 < count, Button::new("Move down")).clicked() {
        actions.push(Action::Step(step, Change::MoveBefore(index + 2)));
    }
}

fn body(ui: &mut Ui, view: ControlsView<'_>, index: usize, actions: &mut Vec<Action>) {
    let step = &view.recipe.steps[index];
    if let Some(problem) = step.problem() {
        ui.colored_label(theme::ERROR, format!("This step is kept, but cannot run: {problem}"));
        kernels::card::accept_button(ui, step, view.registry, actions);
        return;
    }
    tool_settings::on_card(ui, step, view, actions);
    if step.develops() && view.sensor.is_some() {
        raw_card::white_balance(ui, Target::Step(step.id), view, actions);
        raw_card::others(ui, Target::Step(step.id), view, actions);
    } else if let Some(values) = step.values().filter(|_| step.is(&resize::FILTER)) {
        resize_card::show(ui, index, values, view, actions);
    } else if let Some(values) = step.values() {
        if step.is(&lens_profile::FILTER) {
            lens_card::show(ui, Target::Step(step.id), values, view, actions);
        }
        if step.is(&remove::FILTER) && view.tools.in_hand() != Some(Tool::Remove(Some(step.id))) {
            removal_card::show(ui, step, false, actions);
        }
        params::show(ui, Target::Step(step.id), values, view, actions);
        if step.is(&text::FILTER) {
            params::font(ui, Target::Step(step.id), values, view, actions);
        }
    }
    params::blending(ui, step, view, actions);
    if step.mask.is_some() {
        ui.separator();
    }
    mask_card::show(ui, index, view, actions);
}

/// Marks where the dragged step would land, and returns that index when it is dropped.
fn reorder(ui: &Ui, cards: &[Card], title: &Response) -> Option<usize> {
    let pointer = ui.input(|input| input.pointer.latest_pos())?;
    let index = cards.iter().take_while(|card| card.rect.center().y < pointer.y).count();
    let gap = ui.spacing().item_spacing.y / 2.0;
    let y = if index == 0 { cards[0].rect.top() } else { cards[index - 1].rect.bottom() + gap };
    ui.painter().hline(cards[0].rect.x_range(), y, Stroke::new(2.0, theme::ACCENT));
    ui.set_cursor_icon(CursorIcon::Grabbing);
    let beyond = pointer.y - ui.clip_rect().y_range().shrink(SCROLL_EDGE).clamp(pointer.y);
    if beyond != 0.0 {
        ui.scroll_with_delta(vec2(0.0, -beyond / 2.0));
    }
    title.drag_stopped().then_some(index)
}
