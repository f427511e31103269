//! The controls of a RAW photo's development: one white balance in true kelvin and tint, and the other values.

use egui::{ComboBox, Ui};

use super::params;
use super::view::ControlsView;
use crate::filters::raw::{self, balance};
use crate::filters::{Number, Param, Value};
use crate::io::{Illuminant, Mosaic};
use crate::ui::action::{Action, RawBalance, Target};
use crate::ui::develop::fields::slider::{self, SliderEvent};
use crate::ui::widgets::rows::labelled;

const AS_SHOT: &str = "As shot";

/// The development that the Basic tab shows. Only a step that exists can be given a file.
pub fn development(view: ControlsView<'_>) -> Target {
    match view.recipe.basic_step(&raw::FILTER) {
        Some(step) if step.enabled => Target::Step(step.id),
        _ => Target::Basic(&raw::FILTER),
    }
}

/// What would reset the white balance. Nothing if it is as shot.
pub fn back_to_as_shot(view: ControlsView<'_>) -> Vec<Action> {
    match RawBalance::new(view.recipe, development(view)) {
        Some(stored) if !stored.is_as_shot() => stored.set(None),
        _ => Vec::new(),
    }
}

/// What would give the other values those of a newly opened photo. Nothing if they have them.
pub fn back_to_start(sensor: &Mosaic, view: ControlsView<'_>) -> Vec<Action> {
    let target = development(view);
    let Some(values) = target.values(view.recipe) else { return Vec::new() };
    let mut actions = Vec::new();
    for ((param, start), (_, value)) in raw::starting_values(sensor).iter().zip(values.iter()) {
        if start != value && !balance::KEYS.contains(&&*param.name) {
            actions.push(Action::set(target, &param.name, start.clone()));
        }
    }
    actions
}

/// All of the development's values but its white balance.
pub fn others(ui: &mut Ui, target: Target, view: ControlsView<'_>, actions: &mut Vec<Action>) {
    let Some(values) = target.values(view.recipe) else { return };
    for (param, value) in values.iter().filter(|(param, _)| !balance::KEYS.contains(&&*param.name)) {
        params::row(ui, target, param, value, view, actions);
    }
}

/// A list of the usual lights, and two sliders. `target` is the development.
pub fn white_balance(ui: &mut Ui, target: Target, view: ControlsView<'_>, actions: &mut Vec<Action>) {
    let Some(sensor) = view.sensor else { return };
    let Some(stored) = RawBalance::new(view.recipe, target) else { return };
    let as_shot = balance::as_shot(sensor);
    let light = stored.light(sensor);
    presets(ui, &stored, light, as_shot, actions);

    // Each rests at its value as shot, so a double click goes back there.
    let [warmest, bluest] = Illuminant::KELVINS;
    let temperature = Number::new(as_shot.kelvin, warmest, bluest).slider(warmest, 15000.0).logarithmic();
    let temperature = temperature.unit("K").colors(&[0x4a7fd0, 0x9a9a9a, 0xd9a441]);
    let tint = Number::new(as_shot.tint, -Illuminant::MOST_TINT, Illuminant::MOST_TINT).slider(-100.0, 100.0);
    let tint = tint.colors(&[0x4fae5a, 0x9a9a9a, 0xc45cc0]);
    let mut row = |key: &'static str, label, number, help, value| {
        let param = Param::number(key, label, number, help);
        if view.wanted_slider == Some(key) {
            slider::focus_next(ui);
        }
        match ui.push_id(key, |ui| slider::show(ui, &param, number, value, false)).inner {
            Some(SliderEvent::Changed(Value::Number(changed))) => changed,
            Some(SliderEvent::Refused(problem)) => {
                actions.push(Action::Fail(problem));
                value
            }
            _ => value,
        }
    };
    let help = "The colour of the light to correct for. Higher makes the photo warmer.";
    let changed = Illuminant {
        kelvin: row("temperature", "Temperature", temperature, help, light.kelvin),
        tint: row("tint", "Tint", tint, "From greener to more magenta.", light.tint),
    };
    if changed != light {
        actions.extend(stored.set((changed != as_shot).then_some(changed)));
    }
}

fn presets(ui: &mut Ui, stored: &RawBalance<'_>, light: Illuminant, as_shot: Illuminant, actions: &mut Vec<Action>) {
    let current = match balance::PRESETS.iter().find(|(_, preset)| *preset == light) {
        _ if stored.is_as_shot() => AS_SHOT,
        Some((name, _)) => name,
        None => "Custom",
    };
    let help =
        format!("The light to correct for. The camera chose {} K and a tint of {}.", as_shot.kelvin, as_shot.tint);
    labelled(ui, "Lit by", &help, |ui| {
        let combo = ComboBox::from_id_salt("light").width(110.0).selected_text(current).show_ui(ui, |ui| {
            let presets = balance::PRESETS.map(|(name, light)| (name, Some(light)));
            for (name, light) in [(AS_SHOT, None)].into_iter().chain(presets) {
                if ui.selectable_label(name == current, name).clicked() {
                    actions.extend(stored.set(light));
                }
            }
        });
        combo.response.accessible_name("Lit by");
    });
}
