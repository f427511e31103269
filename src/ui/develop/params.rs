//! One widget for each kind of parameter. A new filter needs nothing here unless it brings a new kind.

use egui::{Button, ComboBox, Label, Ui};

use super::Change;
use super::slider;
use crate::filters::{FileKind, Kind, ORDER_LETTERS, Param, Value, parse_color};
use crate::recipe::Step;
use crate::ui::action::Action;
use crate::ui::chooser::Purpose;
use crate::ui::theme;

const CHANNELS: [(&str, &str); 4] = [("R", "Red"), ("G", "Green"), ("B", "Blue"), ("A", "Alpha")];

pub fn show(ui: &mut Ui, step: &Step, actions: &mut Vec<Action>) {
    for (param, value) in step.settings() {
        let changed = ui.push_id(param.name, |ui| match (&param.kind, &value) {
            (Kind::Number(number), Value::Number(value)) => {
                slider::show(ui, param, *number, *value, || actions.push(Action::TestStrip(step.id, param)))
            }
            (_, Value::Text(text)) => text_row(ui, step, param, text, actions).map(Ok),
            _ => None,
        });
        actions.extend(changed.inner.map(|result| match result {
            Ok(value) => Action::Step(step.id, Change::Set(param.name, value)),
            Err(problem) => Action::Fail(format!("{}: {problem}", step.title())),
        }));
    }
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

/// A row with its controls on the right. Also returns whether the label was double-clicked.
fn labelled<T>(ui: &mut Ui, label: &str, help: &str, controls: impl FnOnce(&mut Ui) -> T) -> (T, bool) {
    theme::from_right(ui, |ui| {
        let result = controls(ui);
        let label = theme::from_left(ui, |ui| ui.add(Label::new(label).truncate().sense(egui::Sense::CLICK)));
        (result, label.on_hover_text(help).double_clicked())
    })
}

fn text_row(ui: &mut Ui, step: &Step, param: &'static Param, text: &str, actions: &mut Vec<Action>) -> Option<Value> {
    let (changed, reset) = labelled(ui, param.label, param.help, |ui| match param.kind {
        Kind::Choice(choices) => {
            choose(ui, param.label, text, 110.0, choices.iter().map(|&choice| (choice, choice.to_owned())))
        }
        Kind::Color { .. } => color(ui, param, text),
        Kind::Order => order(ui, text),
        Kind::File(kind) => {
            file(ui, kind, text, || actions.push(Action::Choose(Purpose::StepFile(step.id, param.name, kind))))
        }
        Kind::Number(_) | Kind::Rows { .. } => None,
    });
    if reset { Some(param.default()) } else { changed.map(Value::Text) }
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
    let combo =
        ComboBox::from_id_salt(name).width(width).height(f32::INFINITY).selected_text(current).show_ui(ui, |ui| {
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
    let changed = ui.color_edit_button_srgba_unmultiplied(&mut color).accessible_name(param.label).changed();
    ui.label(egui::RichText::new(text).monospace().weak());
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

fn file(ui: &mut Ui, kind: &FileKind, text: &str, browse: impl FnOnce()) -> Option<String> {
    ui.spacing_mut().item_spacing.x = 2.0;
    let is_file = text != kind.none;
    let name = std::path::Path::new(text)
        .file_name()
        .filter(|_| is_file)
        .map_or("file…".into(), |name| name.to_string_lossy());
    let file = ui.scope(|ui| {
        ui.set_max_width(110.0);
        ui.add(Button::selectable(is_file, name).truncate())
    });
    if file.inner.on_hover_text(if is_file { text.to_owned() } else { format!("Choose {}", kind.noun) }).clicked() {
        browse();
    }
    ui.selectable_label(!is_file, kind.none).clicked().then(|| kind.none.to_owned())
}
