//! One widget for each kind of parameter. A new filter needs nothing here unless it brings a new kind.

use egui::{Button, ComboBox, Key, KeyboardShortcut, Modifiers, RichText, TextEdit, Ui};

use super::drag_button;
use super::view::ControlsView;
use crate::filters::{
    BLEND, Channels, FileKind, Kind, Number, OPACITY, ORDER_LETTERS, Param, Rows, RowsKind, Value, Values, parse_color,
};
use crate::recipe::Step;
use crate::ui::action::{Action, Change, DevelopAction, PathPurpose, Target};
use crate::ui::develop::fields::slider::{self, SliderEvent};
use crate::ui::develop::fields::{curve, matrix};
use crate::ui::widgets::rows::{fold_header, labelled};
use crate::ui::widgets::theme;

const CHANNELS: [(&str, &str); 4] = [("R", "Red"), ("G", "Green"), ("B", "Blue"), ("A", "Alpha")];

/// Every parameter that has no tab, or is on the chosen one.
pub fn show(ui: &mut Ui, target: Target, values: &Values, view: ControlsView<'_>, actions: &mut Vec<Action>) {
    let chosen = tabs(ui, values, view.wanted_slider);
    drag_button::show(ui, target, chosen, view, actions);
    let is_on_show = |param: &Param| !param.is_hidden && (param.tab.is_empty() || param.tab == chosen);
    for (param, value) in values.iter().filter(|(param, _)| is_on_show(param)) {
        if !param.is_only_shown_when_set || matches!(target, Target::Step(_)) || *value != param.default() {
            row(ui, target, param, value, view, actions);
        }
    }
}

/// Only the parameter that has this name.
pub fn show_one(
    ui: &mut Ui,
    target: Target,
    values: &Values,
    name: &str,
    view: ControlsView<'_>,
    actions: &mut Vec<Action>,
) {
    if let Some((param, value)) = values.iter().find(|(param, _)| param.name == name) {
        row(ui, target, param, value, view, actions);
    }
}

/// The row of tabs, if the parameters have any. Returns the chosen one.
fn tabs<'a>(ui: &mut Ui, values: &'a Values, wanted_slider: Option<&str>) -> &'a str {
    let mut tabs: Vec<&str> = values.iter().map(|(param, _)| param.tab).filter(|tab| !tab.is_empty()).collect();
    tabs.dedup();
    if tabs.is_empty() {
        return "";
    }
    let id = ui.make_persistent_id("tab");
    let mut chosen: usize = ui.data(|data| data.get_temp(id)).unwrap_or(0).min(tabs.len() - 1);
    if let Some((param, _)) = values.iter().find(|(param, _)| Some(&*param.name) == wanted_slider) {
        chosen = tabs.iter().position(|&tab| tab == param.tab).unwrap_or(chosen);
    }
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        for (index, &tab) in tabs.iter().enumerate() {
            let is_used = values.iter().any(|(param, value)| param.tab == tab && param.default() != *value);
            let color = if is_used { theme::ACCENT } else { theme::TEXT };
            ui.selectable_value(&mut chosen, index, RichText::new(tab).color(color));
        }
    });
    ui.data_mut(|data| data.insert_temp(id, chosen));
    tabs[chosen]
}

pub fn row(
    ui: &mut Ui,
    target: Target,
    param: &Param,
    value: &Value,
    view: ControlsView<'_>,
    actions: &mut Vec<Action>,
) {
    let action = ui.push_id(&param.name, |ui| match (&param.kind, value) {
        (&Kind::Number(number), &Value::Number(value)) => number_row(ui, target, param, number, value, view),
        (Kind::Rows { kind, .. }, Value::Rows(rows)) => {
            let changed = match kind {
                RowsKind::Curve => curve::show(ui, param, rows, view.histogram).map(Value::Rows),
                RowsKind::Matrix => matrix::show(ui, param, rows).map(Value::Rows),
                RowsKind::Spots | RowsKind::Strokes => count_row(ui, param, rows),
                RowsKind::Numbers(_) => None,
            };
            changed.map(|value| Action::set(target, &param.name, value))
        }
        (Kind::Lines { .. }, Value::Text(text)) => lines(ui, target, param, text),
        (_, Value::Text(text)) => text_row(ui, target, param, text),
        _ => None,
    });
    actions.extend(action.inner);
}

fn number_row(
    ui: &mut Ui,
    target: Target,
    param: &Param,
    mut number: Number,
    value: f64,
    view: ControlsView<'_>,
) -> Option<Action> {
    if let Some(axis) = number.side
        && let Some((recipe, index)) = target.placed_in(view.recipe)
    {
        number.slider[1] = recipe.map_at(index, view.photo).size.sides()[axis].min(number.legal[1]);
    }
    let offers_test_strip = matches!(target, Target::Step(_) | Target::Basic(_));
    if view.wanted_slider == Some(&param.name) {
        slider::focus_next(ui);
    }
    Some(match slider::show(ui, param, number, value, offers_test_strip)? {
        SliderEvent::Changed(value) => Action::set(target, &param.name, value),
        SliderEvent::Refused(problem) => Action::Fail(problem),
        SliderEvent::TestStrip => Action::TestStrip(target, param.name.to_string()),
    })
}

/// For what is drawn on the photo: how many there are, and a button that clears them.
fn count_row(ui: &mut Ui, param: &Param, rows: &Rows) -> Option<Value> {
    let mut cleared = false;
    labelled(ui, &format!("{}: {}", param.label, rows.len()), "They are made on the photo.", |ui| {
        cleared = ui.add_enabled(!rows.is_empty(), Button::new("Clear").small()).clicked();
    });
    cleared.then(|| param.default())
}

/// What every step has: its opacity, blend mode and channels. They are folded away until they are used.
pub fn blending(ui: &mut Ui, step: &Step, view: ControlsView<'_>, actions: &mut Vec<Action>) {
    let is_used = step.opacity != 1.0 || step.blend != BLEND.default().to_string() || step.channels != Channels::ALL;
    let id = ui.make_persistent_id("blending");
    let choice: Option<bool> = ui.data(|data| data.get_temp(id));
    let open = choice.unwrap_or(is_used);
    let text = RichText::new("Opacity and blend").color(if is_used { theme::ACCENT } else { theme::DIM });
    let toggled = fold_header(ui, open, &format!("the blending of {}", step.title()), text, |_| {});
    // Once open they stay so, or they would fold under a hand that returns to the defaults.
    if toggled || open {
        ui.data_mut(|data| data.insert_temp(id, open != toggled));
    }
    if !open {
        return;
    }
    row(ui, Target::Step(step.id), &OPACITY, &Value::Number(step.opacity), view, actions);
    row(ui, Target::Step(step.id), &BLEND, &Value::Text(step.blend.clone()), view, actions);
    labelled(ui, "Channels", "The channels that this step may change.", |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (index, (letter, name)) in CHANNELS.into_iter().enumerate().rev() {
            let mut channels = step.channels;
            if ui.toggle_value(&mut channels.0[index], letter).accessible_name(format!("{name} channel")).changed() {
                actions.push(Action::Step(step.id, Change::Channels(channels)));
            }
        }
    });
}

fn text_field_id(target: Target) -> egui::Id {
    egui::Id::unique(format!("text of {target:?}"))
}

/// Selects the words of the target's text, if it has one, so that typing replaces them.
pub fn focus_text(ctx: &egui::Context, target: Target) {
    let id = text_field_id(target);
    if ctx.read_response(id).is_some() {
        ctx.memory_mut(|memory| memory.request_focus(id));
        theme::select_start(ctx, id, usize::MAX);
    }
}

fn lines(ui: &mut Ui, target: Target, param: &Param, text: &str) -> Option<Action> {
    let mut typed = text.to_owned();
    let field = TextEdit::multiline(&mut typed).id(text_field_id(target)).desired_rows(2).desired_width(f32::INFINITY);
    let field = field.return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter));
    let field = ui.add(field).accessible_name(&*param.label).on_hover_text("Shift+Enter starts a new line.");
    let is_entered = ui.input(|input| input.key_pressed(Key::Enter) && input.modifiers.is_none());
    if field.has_focus() && is_entered && !field.changed() {
        field.surrender_focus();
        return Some(Action::Develop(DevelopAction::PutToolAway));
    }
    field.changed().then(|| Action::set(target, &param.name, Value::Text(typed.replace('\t', " ").replace('\r', ""))))
}

/// A text's font, among those of the system.
pub fn font(ui: &mut Ui, target: Target, values: &Values, view: ControlsView<'_>, actions: &mut Vec<Action>) {
    let current = values.text("font");
    let names = || ["sans-serif", "serif", "monospace"].into_iter().chain(view.fonts.iter().map(String::as_str));
    labelled(ui, "Font", "The fonts that are installed on this computer.", |ui| {
        let chosen = choose(ui, "Font", current, 150.0, names().map(|name| (name, name.to_owned())));
        actions.extend(chosen.map(|name| Action::set(target, "font", Value::Text(name))));
    });
    if !view.fonts.is_empty() && !names().any(|name| name.eq_ignore_ascii_case(current)) {
        ui.colored_label(theme::ACCENT, "This font is not installed here. Changed words get the default font.");
    }
}

fn text_row(ui: &mut Ui, target: Target, param: &Param, text: &str) -> Option<Action> {
    let set = |text: String| Action::set(target, &param.name, Value::Text(text));
    let mut action = None;
    let label = labelled(ui, &param.label, &param.help, |ui| {
        action = match (&param.kind, target) {
            (Kind::Choice(choices), _) => {
                choose(ui, &param.label, text, 110.0, choices.iter().map(|&choice| (choice, choice.to_owned())))
                    .map(set)
            }
            (Kind::Color { .. }, _) => color(ui, param, text).map(set),
            (Kind::Order, _) => order(ui, text).map(set),
            (&Kind::File(kind), _) => match file(ui, kind, text) {
                Some(FileButton::Browse) => {
                    Some(Action::AskForPath(PathPurpose::StepFile { target, key: param.name.to_string(), kind }))
                }
                Some(FileButton::NoFile) => Some(set(kind.none.to_owned())),
                None => None,
            },
            (Kind::Number(_) | Kind::Text { .. } | Kind::Lines { .. } | Kind::Rows { .. } | Kind::Answer, _) => None,
        };
    });
    if label.double_clicked() { Some(Action::set(target, &param.name, param.default())) } else { action }
}

/// `options` are values with their labels.
fn choose<'a>(
    ui: &mut Ui,
    name: &str,
    current: &str,
    width: f32,
    options: impl Iterator<Item = (&'a str, String)>,
) -> Option<String> {
    let mut chosen = None;
    let combo = ComboBox::from_id_salt(name).width(width).height(560.0).selected_text(current).show_ui(ui, |ui| {
        for (value, label) in options {
            if ui.selectable_label(value == current, label).clicked() {
                chosen = Some(value.to_owned());
            }
        }
    });
    combo.response.accessible_name(name);
    chosen
}

fn color(ui: &mut Ui, param: &Param, text: &str) -> Option<String> {
    let mut color = parse_color(text)?;
    let mut changed = ui.color_edit_button_srgba_unmultiplied(&mut color).accessible_name(&*param.label).changed();
    // A colour that is picked while it is clear would not show.
    if changed && color[3] == 0 && color[..3] != parse_color(text)?[..3] {
        color[3] = 255;
    }
    if param.default().to_string().len() > "#rrggbb".len() {
        for (label, preset) in [("White", [255; 4]), ("None", [255, 255, 255, 0])] {
            let is_set = color == preset || (color[3] == 0 && preset[3] == 0);
            if ui.selectable_label(is_set, label).accessible_name(format!("{} {label}", param.label)).clicked() {
                color = preset;
                changed = true;
            }
        }
    } else {
        ui.label(RichText::new(text).monospace().weak());
    }
    let digits = color.iter().take(if color[3] == 255 { 3 } else { 4 }).map(|level| format!("{level:02x}"));
    changed.then(|| format!("#{}", digits.collect::<String>()))
}

fn order(ui: &mut Ui, text: &str) -> Option<String> {
    ui.spacing_mut().item_spacing.x = 2.0;
    let meaning = |lane: usize| match lane {
        0..4 => format!("this image's {}", CHANNELS[lane].1.to_lowercase()),
        4..8 => format!("the second's {}", CHANNELS[lane - 4].1.to_lowercase()),
        _ => ["none", "full"][lane - 8].to_owned(),
    };
    let mut changed = None;
    for index in (0..4).rev() {
        let letters = (0..ORDER_LETTERS.len()).map(|lane| (&ORDER_LETTERS[lane..=lane], lane));
        let options = letters.map(|(letter, lane)| (letter, format!("{letter}   {}", meaning(lane))));
        if let Some(letter) = choose(ui, &format!("{} from", CHANNELS[index].1), &text[index..=index], 0.0, options) {
            changed = Some([&text[..index], &letter, &text[index + 1..]].concat());
        }
    }
    changed
}

enum FileButton {
    Browse,
    NoFile,
}

/// Returns the button that was clicked.
fn file(ui: &mut Ui, kind: &FileKind, text: &str) -> Option<FileButton> {
    ui.spacing_mut().item_spacing.x = 2.0;
    let is_file = text != kind.none;
    let name = match std::path::Path::new(text).file_name() {
        Some(name) if is_file => name.to_string_lossy(),
        _ => "file…".into(),
    };
    let browse = ui.scope(|ui| {
        ui.set_max_width(110.0);
        ui.add(Button::selectable(is_file, name).truncate())
    });
    let browse = browse.inner.on_hover_text(if is_file { text.to_owned() } else { format!("Choose {}", kind.noun) });
    let no_file = ui.selectable_label(!is_file, kind.none);
    if browse.clicked() { Some(FileButton::Browse) } else { no_file.clicked().then_some(FileButton::NoFile) }
}
