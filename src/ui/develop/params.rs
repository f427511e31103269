//! One widget for each kind of parameter. A new filter needs nothing here unless it brings a new kind.

use egui::{Button, ComboBox, Label, RichText, Sense, Ui};

use super::owner::Owner;
use super::{Change, Scene, curve, matrix, slider};
use crate::filters::{
    BLEND, Channels, FileKind, Kind, OPACITY, ORDER_LETTERS, Param, RowsKind, Value, Values, parse_color,
};
use crate::recipe::Step;
use crate::ui::action::Action;
use crate::ui::chooser::Purpose;
use crate::ui::icon::{self, Icon};
use crate::ui::theme;

const CHANNELS: [(&str, &str); 4] = [("R", "Red"), ("G", "Green"), ("B", "Blue"), ("A", "Alpha")];

/// Every parameter that has no tab, or is on the chosen one.
pub fn values(ui: &mut Ui, owner: Owner, values: &Values, scene: Scene<'_>, actions: &mut Vec<Action>) {
    let mut tabs: Vec<&str> = values.iter().map(|(param, _)| param.tab).filter(|tab| !tab.is_empty()).collect();
    tabs.dedup();
    let id = ui.make_persistent_id("tab");
    let mut chosen: &'static str = ui.data(|data| data.get_temp(id)).or(tabs.first().copied()).unwrap_or_default();
    if !tabs.is_empty() {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            for tab in tabs {
                let used = values.iter().any(|(param, value)| param.tab == tab && param.default() != *value);
                ui.selectable_value(
                    &mut chosen,
                    tab,
                    RichText::new(tab).color(if used { theme::ACCENT } else { theme::TEXT }),
                );
            }
        });
        ui.data_mut(|data| data.insert_temp(id, chosen));
    }
    for (param, value) in values.iter().filter(|(param, _)| param.tab.is_empty() || param.tab == chosen) {
        row(ui, owner, param, value, scene, actions);
    }
}

fn row(ui: &mut Ui, owner: Owner, param: &'static Param, value: &Value, scene: Scene<'_>, actions: &mut Vec<Action>) {
    let changed = ui.push_id(param.name, |ui| match (&param.kind, value) {
        (&Kind::Number(mut number), Value::Number(value)) => {
            if let Some((axis, (recipe, index))) =
                number.side.and_then(|axis| Some((axis, owner.placed(scene.recipe)?)))
            {
                number.slider[1] = recipe.map_at(index, scene.photo).size.sides()[axis].min(number.legal[1]);
            }
            slider::show(ui, param, number, *value, owner.test_strip(param), actions)
        }
        (_, Value::Text(text)) => text_row(ui, owner, param, text, actions).map(Ok),
        (Kind::Rows { kind, .. }, Value::Rows(rows)) => match kind {
            RowsKind::Curve => curve::show(ui, param, rows, scene.histogram).map(Value::Rows),
            RowsKind::Matrix => matrix::show(ui, param, rows).map(Value::Rows),
            RowsKind::Spots | RowsKind::Strokes => {
                let clear = |ui: &mut Ui| ui.add_enabled(!rows.is_empty(), Button::new("Clear").small()).clicked();
                labelled(ui, &format!("{}: {}", param.label, rows.len()), "They are made on the photo.", clear)
                    .0
                    .then(|| param.default())
            }
        }
        .map(Ok),
        _ => None,
    });
    actions.extend(changed.inner.map(|result| result.map_or_else(Action::Fail, |value| owner.set(param.name, value))));
}

/// What every step has: its opacity, blend mode and channels. They are folded away until they are used.
pub fn blending(ui: &mut Ui, step: &Step, scene: Scene<'_>, actions: &mut Vec<Action>) {
    let is_used = step.opacity != 1.0 || step.blend != BLEND.default().to_string() || step.channels != Channels::ALL;
    let id = ui.make_persistent_id("blending");
    let choice: Option<bool> = ui.data(|data| data.get_temp(id));
    let open = choice.unwrap_or(is_used);
    let toggled = theme::from_right(ui, |ui| {
        let text = RichText::new("Opacity and blend").color(if is_used { theme::ACCENT } else { theme::DIM });
        fold_header(ui, open, &format!("the blending of {}", step.title()), text, |_| {})
    });
    // Once open they stay so, or they would fold under a hand that returns to the defaults.
    if toggled || open {
        ui.data_mut(|data| data.insert_temp(id, open != toggled));
    }
    if !open {
        return;
    }
    row(ui, Owner::Step(step.id), &OPACITY, &Value::Number(step.opacity), scene, actions);
    row(ui, Owner::Step(step.id), &BLEND, &Value::Text(step.blend.clone()), scene, actions);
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

/// Fills a row from the right with a fold button, other `buttons` and a title. Returns whether it is to fold or unfold.
pub fn fold_header(ui: &mut Ui, open: bool, name: &str, title: RichText, buttons: impl FnOnce(&mut Ui)) -> bool {
    ui.spacing_mut().item_spacing.x = 2.0;
    let (icon, verb) = if open { (Icon::Unfolded, "Fold") } else { (Icon::Folded, "Unfold") };
    let fold = icon::button(ui, icon, &format!("{verb} {name}")).clicked();
    buttons(ui);
    theme::from_left(ui, |ui| {
        let rest = ui.available_rect_before_wrap();
        ui.add(Label::new(title).truncate());
        ui.interact(rest, ui.make_persistent_id(("fold", name)), Sense::CLICK).clicked() || fold
    })
}

/// A row with its controls on the right. Also returns whether the label was double-clicked.
pub fn labelled<T>(ui: &mut Ui, label: &str, help: &str, controls: impl FnOnce(&mut Ui) -> T) -> (T, bool) {
    theme::from_right(ui, |ui| {
        let result = controls(ui);
        let label = theme::from_left(ui, |ui| ui.add(Label::new(label).truncate().sense(Sense::CLICK)));
        (result, label.on_hover_text(help).double_clicked())
    })
}

fn text_row(ui: &mut Ui, owner: Owner, param: &'static Param, text: &str, actions: &mut Vec<Action>) -> Option<Value> {
    let (changed, reset) = labelled(ui, param.label, param.help, |ui| match param.kind {
        Kind::Choice(choices) => {
            choose(ui, param.label, text, 110.0, choices.iter().map(|&choice| (choice, choice.to_owned())))
        }
        Kind::Color { .. } => color(ui, param, text),
        Kind::Order => order(ui, text),
        Kind::File(kind) => {
            let Owner::Step(id) = owner else { return None };
            file(ui, kind, text, || actions.push(Action::Choose(Purpose::StepFile(id, param.name, kind))))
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
    let changed = ui.color_edit_button_srgba_unmultiplied(&mut color).accessible_name(param.label).changed();
    ui.label(RichText::new(text).monospace().weak());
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
