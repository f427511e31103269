//! The Local tab: the list of adjustments, and the mask and sliders of the one that is chosen.

use egui::{Button, Checkbox, Image, Label, Rect, RichText, Sense, TextEdit, Ui, vec2};

use super::view::ControlsView;
use super::{mask_card, params};
use crate::filters::mask::{self, Combine};
use crate::filters::{Filter, Value, color, detail, smoothing, tone};
use crate::recipe::{Adjustment, LOCAL_FILTERS, StepId};
use crate::ui::action::{AMOUNT, Action, AdjustmentChange, Change, DevelopAction, MaskChange, Target};
use crate::ui::widgets::icon::{self, Icon};
use crate::ui::widgets::theme;

const THUMBNAIL: egui::Vec2 = vec2(42.0, 30.0);
const LONGEST_NAME: usize = 60;

static SECTIONS: [(&str, &[&Filter]); 3] = [
    ("Light", &[&tone::exposure::FILTER, &tone::tones::FILTER]),
    ("Colour", &[&color::white_balance::FILTER, &color::saturation::FILTER]),
    (
        "Detail",
        &[
            &detail::texture::FILTER,
            &detail::clarity::FILTER,
            &tone::dehaze::FILTER,
            &smoothing::lens_blur::FILTER,
            &detail::denoise::FILTER,
            &detail::sharpen::FILTER,
        ],
    ),
];

#[derive(Default)]
pub struct LocalTab {
    /// The adjustment whose name is being typed, and that name.
    renaming: Option<(StepId, String)>,
    /// The filter whose sliders have yet to be scrolled to.
    pub wanted: Option<&'static Filter>,
}

fn change(adjustment: &Adjustment<'_>, change: AdjustmentChange) -> Action {
    Action::Develop(DevelopAction::Adjustment(adjustment.id(), change))
}

/// The buttons that start an adjustment.
pub fn toolbar(ui: &mut Ui, actions: &mut Vec<Action>) {
    let usual =
        [&mask::SUBJECT, &mask::BACKGROUND, &mask::SKY, &mask::OBJECT, &mask::BRUSH, &mask::LINEAR, &mask::RADIAL];
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
        for kind in usual {
            let label = kind.title.trim_end_matches(" gradient");
            if ui.button(label).accessible_name(format!("New {label}")).on_hover_text(kind.help).clicked() {
                actions.push(Action::Develop(DevelopAction::AddMaskPart(None, kind, Combine::Add)));
            }
        }
        ui.menu_button("Other", |ui| {
            for kind in mask::KINDS.into_iter().filter(|kind| !usual.contains(kind)) {
                mask_card::kind_button(ui, None, kind, Combine::Add, actions);
            }
        });
    });
}

impl LocalTab {
    pub fn show(&mut self, ui: &mut Ui, view: ControlsView<'_>, actions: &mut Vec<Action>) {
        ui.spacing_mut().item_spacing.y = 3.0;
        let adjustments = view.recipe.adjustments();
        if adjustments.is_empty() {
            ui.weak("Choose a part of the photo above. It gets its own sliders for light, colour and detail.");
        }
        let chosen = view.tools.chosen_adjustment;
        for adjustment in &adjustments {
            let is_chosen = chosen.is_some_and(|id| adjustment.has(id));
            let frame = theme::card().inner_margin(egui::Margin::symmetric(6, 3)).fill(if is_chosen {
                theme::LINE
            } else {
                theme::CARD
            });
            ui.push_id(adjustment.id(), |ui| frame.show(ui, |ui| self.row(ui, adjustment, view, actions)));
        }
        if let Some((id, adjustment)) = chosen.and_then(|id| Some((id, view.recipe.adjustment(id)?))) {
            ui.push_id(id, |ui| sliders(ui, id, &adjustment, self.wanted.take(), view, actions));
        }
    }

    fn row(&mut self, ui: &mut Ui, adjustment: &Adjustment<'_>, view: ControlsView<'_>, actions: &mut Vec<Action>) {
        let name = adjustment.name;
        let layout = egui::Layout::right_to_left(egui::Align::Center);
        ui.allocate_ui_with_layout(vec2(ui.available_width(), THUMBNAIL.y), layout, |ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let more = icon::button(ui, Icon::More, &format!("More for {name}"));
            egui::Popup::menu(&more).show(|ui| self.menu(ui, adjustment, actions));
            let mut is_on = adjustment.is_on();
            let switch = ui.add(Checkbox::without_text(&mut is_on)).accessible_name(format!("{name} on"));
            if switch.on_hover_text("Show or hide the adjustment").changed() {
                actions.push(change(adjustment, AdjustmentChange::Enabled(is_on)));
            }
            theme::from_left(ui, |ui| {
                let rest = ui.available_rect_before_wrap();
                thumbnail(ui, adjustment, view);
                if self.name_field(ui, adjustment, actions) {
                    return;
                }
                ui.add(
                    Label::new(RichText::new(name).color(if is_on { theme::BRIGHT } else { theme::DIM })).truncate(),
                );
                let row = ui.interact(rest, ui.make_persistent_id("row"), Sense::click());
                row.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Choose {name}")));
                row.context_menu(|ui| self.menu(ui, adjustment, actions));
                if row.double_clicked() {
                    self.renaming = Some((adjustment.id(), name.to_owned()));
                } else if row.clicked() {
                    actions.push(Action::Develop(DevelopAction::ChooseAdjustment(adjustment.id())));
                }
            });
        });
    }

    /// Returns whether the name is being typed.
    fn name_field(&mut self, ui: &mut Ui, adjustment: &Adjustment<'_>, actions: &mut Vec<Action>) -> bool {
        let Some((_, typed)) = self.renaming.as_mut().filter(|(id, _)| adjustment.has(*id)) else { return false };
        let field = ui.add(TextEdit::singleline(typed).char_limit(LONGEST_NAME)).accessible_name("Name");
        if field.lost_focus() {
            if !ui.input(|input| input.key_pressed(egui::Key::Escape)) {
                actions.push(change(adjustment, AdjustmentChange::Rename(typed.clone())));
            }
            self.renaming = None;
        } else if !field.has_focus() {
            field.request_focus();
            theme::select_start(ui.ctx(), field.id, typed.chars().count());
        }
        true
    }

    fn menu(&mut self, ui: &mut Ui, adjustment: &Adjustment<'_>, actions: &mut Vec<Action>) {
        if ui.button("Rename").clicked() {
            self.renaming = Some((adjustment.id(), adjustment.name.to_owned()));
        }
        if ui.button("Invert").clicked() {
            actions.push(Action::Step(adjustment.id(), Change::Mask(MaskChange::Invert)));
        }
        let changes = [
            ("Duplicate", AdjustmentChange::Duplicate),
            ("New adjustment on this shape", AdjustmentChange::NewOnShape { inverted: false }),
            ("New adjustment on all the rest", AdjustmentChange::NewOnShape { inverted: true }),
            ("Delete", AdjustmentChange::Delete),
        ];
        for (label, wanted) in changes {
            if ui.add(Button::new(label)).clicked() {
                actions.push(change(adjustment, wanted));
            }
        }
    }
}

fn thumbnail(ui: &mut Ui, adjustment: &Adjustment<'_>, view: ControlsView<'_>) {
    let (rect, _) = ui.allocate_exact_size(THUMBNAIL, Sense::hover());
    ui.painter().rect_filled(rect, 2, theme::WELL);
    if let Some(texture) = view.mask_pictures.of(adjustment).and_then(|picture| picture.texture.as_ref()) {
        let size = texture.resolution_vec2();
        Image::new(texture).paint_at(ui, Rect::from_center_size(rect.center(), size * (THUMBNAIL / size).min_elem()));
    }
}

/// `id` is the step by which it was chosen.
fn sliders(
    ui: &mut Ui,
    id: StepId,
    adjustment: &Adjustment<'_>,
    wanted: Option<&Filter>,
    view: ControlsView<'_>,
    actions: &mut Vec<Action>,
) {
    theme::card().show(ui, |ui| {
        mask_card::show(ui, view.recipe.position(id).unwrap_or(adjustment.start), view, actions);
        params::row(ui, Target::Adjustment(id), &AMOUNT, &Value::Number(adjustment.amount()), view, actions);
    });
    if !adjustment.is_on() {
        ui.multiply_opacity(0.45);
    }
    for (title, filters) in SECTIONS {
        theme::card().show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.label(RichText::new(title).color(theme::BRIGHT));
            for &filter in filters {
                let target = Target::Local(id, filter);
                let Some(values) = target.values(view.recipe) else { continue };
                ui.push_id(filter.name, |ui| {
                    if filter == &tone::exposure::FILTER {
                        params::show_one(ui, target, &values, "ev", view, actions);
                    } else {
                        params::show(ui, target, &values, view, actions);
                    }
                    if wanted == Some(filter) {
                        ui.scroll_to_cursor(Some(egui::Align::Center));
                    }
                });
            }
        });
    }
    for step in adjustment.steps.iter().filter(|step| !LOCAL_FILTERS.iter().any(|filter| step.is(filter))) {
        let Some(values) = step.values() else { continue };
        ui.push_id(step.id, |ui| {
            theme::card().show(ui, |ui| {
                theme::from_right(ui, |ui| {
                    if icon::button(ui, Icon::Close, &format!("Delete {}", step.title())).clicked() {
                        actions.push(Action::Step(step.id, Change::Delete));
                    }
                    theme::from_left(ui, |ui| ui.label(RichText::new(step.title()).color(theme::BRIGHT)));
                });
                params::show(ui, Target::Step(step.id), values, view, actions);
            })
        });
    }
}
