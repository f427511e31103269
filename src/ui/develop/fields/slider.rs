//! A number's row: its label, a field to type in, and a rail that fills from the default value.

use egui::{
    EventFilter, Key, Label, Rangef, Rect, Response, Role, Sense, Stroke, TextEdit, Ui, WidgetInfo, pos2, vec2,
};

use super::typed;
use crate::filters::{Kind, Number, Param, Value};
use crate::ui::widgets::theme;

const KNOB: f32 = 5.5;
const RAIL_HEIGHT: f32 = 14.0;
const FIELD_WIDTH: f32 = 54.0;
const FIELD_CHARACTERS: usize = 6;
const UNIT_WIDTH: f32 = 16.0;
/// Shares of the rail: one press of an arrow key, and the pull of the default value.
const KEY_STEP: f64 = 0.01;
const DETENT: f64 = 0.004;
/// With Shift held.
const FINE: f64 = 0.1;

/// Between a value and its place on the rail, from 0 to 1.
struct Scale(Number);

impl Scale {
    /// A logarithmic rail turns linear below this, so that it can reach 0.
    fn knee(&self) -> f64 {
        (self.0.default / 4.0).max(0.1)
    }

    fn place(&self, value: f64) -> f64 {
        let [low, high] = self.0.slider;
        let stretch = |v: f64| if self.0.logarithmic { (v / self.knee()).ln_1p() } else { v };
        stretch(value.clamp(low, high) - low) / stretch(high - low)
    }

    fn exact(&self, place: f64) -> f64 {
        let [low, high] = self.0.slider;
        if self.0.logarithmic {
            low + self.knee() * (place * ((high - low) / self.knee()).ln_1p()).exp_m1()
        } else {
            low + place * (high - low)
        }
    }

    /// The value at `place`, with no more digits than a move of `resolution` can mean.
    fn value(&self, place: f64, resolution: f64) -> f64 {
        let place = place.clamp(0.0, 1.0);
        let decimals = -(self.exact(place + resolution) - self.exact(place)).log10().floor();
        let factor = 10f64.powf(decimals.max(0.0));
        // Adding 0 turns -0 into 0.
        self.0.nearest((self.exact(place) * factor).round() / factor) + 0.0
    }
}

/// What the user did with a slider.
pub enum SliderEvent {
    Changed(Value),
    /// What was typed is no legal value, for this reason.
    Refused(String),
    TestStrip,
}

#[derive(Clone, Default)]
struct WantsFocus;

/// The next slider that is shown takes the focus.
pub fn focus_next(ui: &Ui) {
    ui.data_mut(|data| data.insert_temp(egui::Id::NULL, WantsFocus));
}

/// `number` is the parameter's own, but for a rail that ends at the picture's edge.
pub fn show(ui: &mut Ui, param: &Param, number: Number, value: f64, offers_test_strip: bool) -> Option<SliderEvent> {
    let number = number.map(|value| param.shown(value));
    let shown = Param { kind: Kind::Number(number), ..param.clone() };
    match row(ui, &shown, number, param.shown(value), offers_test_strip)? {
        SliderEvent::Changed(Value::Number(new)) => Some(SliderEvent::Changed(Value::Number(param.stored(new)))),
        event => Some(event),
    }
}

/// All numbers here are on the scale that the window shows.
fn row(ui: &mut Ui, param: &Param, number: Number, value: f64, offers_test_strip: bool) -> Option<SliderEvent> {
    let more = if offers_test_strip { " Right-click for a test strip." } else { "" };
    let help = format!("{}\nDouble-click to reset. Hold Shift for fine steps.{more}", param.help);
    let mut event = None;
    let label = theme::from_right(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        let (unit, _) = ui.allocate_exact_size(vec2(UNIT_WIDTH, theme::ROW), Sense::hover());
        let font = egui::TextStyle::Small.resolve(ui.style());
        ui.painter().text(unit.left_center(), egui::Align2::LEFT_CENTER, &param.unit, font, theme::DIM);
        if let Some(text) = field(ui, param, value) {
            event = Some(typed::parse(param, &text).map_or_else(SliderEvent::Refused, SliderEvent::Changed));
        }
        theme::from_left(ui, |ui| ui.add(Label::new(&*param.label).truncate().sense(Sense::CLICK)).on_hover_text(help))
    });
    ui.add_space(-ui.spacing().item_spacing.y);
    let (rail, slid) = rail(ui, param, Scale(number), value);
    if ui.data_mut(|data| data.remove_temp::<WantsFocus>(egui::Id::NULL)).is_some() {
        rail.request_focus();
        rail.scroll_to_me(Some(egui::Align::Center));
    }
    let is_reset = label.double_clicked() || rail.double_clicked();
    if offers_test_strip {
        (label | rail).context_menu(|ui| {
            if ui.button("Test strip").clicked() {
                event = Some(SliderEvent::TestStrip);
            }
        });
    }
    let moved = if is_reset { Some(number.default) } else { slid };
    event.or(moved.filter(|&new| new != value).map(|new| SliderEvent::Changed(Value::Number(new))))
}

/// With as many decimals as the field has room for, unless that would show a small value as 0.
fn fitted(value: f64) -> String {
    let rounded = |decimals| (value * 10f64.powi(decimals)).round() / 10f64.powi(decimals);
    let mut shorter = (0..=6).rev().map(rounded).filter(|&near| near != 0.0);
    shorter.find(|near| near.to_string().len() <= FIELD_CHARACTERS).unwrap_or(rounded(6)).to_string()
}

/// What was typed, in the frame in which the field loses the focus.
fn field(ui: &mut Ui, param: &Param, value: f64) -> Option<String> {
    let id = ui.make_persistent_id((&param.name, "field"));
    let shown = fitted(value);
    let mut text: String = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| shown.clone());
    let edit = TextEdit::singleline(&mut text).id(id).desired_width(FIELD_WIDTH).align(egui::Align2::RIGHT_CENTER);
    let response = ui.add(edit.margin(vec2(4.0, 1.0))).accessible_name(format!("{} value", param.label));
    let is_untouched = ui.data(|data| data.get_temp::<String>(id)).is_none_or(|typed| typed == shown);
    if response.gained_focus() || (response.clicked() && is_untouched) {
        theme::select_start(ui.ctx(), id, text.len());
    }
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
        return None;
    }
    let was_editing = ui.data_mut(|data| data.remove_temp::<String>(id)).is_some();
    let accepted = was_editing && text != shown && !ui.input(|input| input.key_pressed(Key::Escape));
    accepted.then_some(text)
}

/// The rail, and the value that it was moved to.
fn rail(ui: &mut Ui, param: &Param, scale: Scale, value: f64) -> (Response, Option<f64>) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), RAIL_HEIGHT), Sense::click_and_drag());
    let response = response.on_hover_cursor(egui::CursorIcon::ResizeHorizontal);
    response
        .widget_info(|| WidgetInfo { role: Role::Slider, ..WidgetInfo::slider(ui.is_enabled(), value, &param.label) });
    let span = Rangef::new(rect.left() + KNOB, rect.right() - KNOB);
    let x = |value: f64| span.min + span.span() * scale.place(value) as f32;
    let slid = slide(ui, &response, span, &scale, value).or_else(|| nudge(ui, &response, &scale, value));

    let painter = ui.painter();
    let y = rect.center().y;
    let knob = x(slid.unwrap_or(value));
    let line = |from: f32, to: f32| Rect::from_x_y_ranges(from.min(to)..=from.max(to), y - 1.5..=y + 1.5);
    let lit = response.hovered() || response.dragged() || response.has_focus();
    if scale.0.colors.is_empty() {
        painter.rect_filled(line(rect.left(), rect.right()), 2, theme::RAIL);
        painter.rect_filled(line(x(scale.0.default), knob), 2, theme::ACCENT);
    } else {
        painter.add(gradient(line(rect.left(), rect.right()), scale.0.colors));
    }
    painter.circle(pos2(knob, y), KNOB, if lit { theme::BRIGHT } else { theme::TEXT }, Stroke::new(1.0, theme::CARD));
    if response.has_focus() {
        painter.circle_stroke(pos2(knob, y), KNOB + 1.0, Stroke::new(1.0, theme::ACCENT));
    }
    (response, slid)
}

fn gradient(rect: Rect, colors: &[u32]) -> egui::Mesh {
    let mut mesh = egui::Mesh::default();
    for (index, color) in (0..).zip(colors) {
        let [_, r, g, b] = color.to_be_bytes();
        let x = egui::lerp(rect.x_range(), index as f32 / (colors.len() - 1) as f32);
        for y in [rect.top(), rect.bottom()] {
            mesh.colored_vertex(pos2(x, y), egui::Color32::from_rgb(r, g, b));
        }
    }
    for last in 2..2 * colors.len() as u32 {
        mesh.add_triangle(last - 2, last - 1, last);
    }
    mesh
}

/// Where the pointer and the knob were in a drag's last frame, as shares of the rail. Shift makes them differ.
#[derive(Clone, Copy)]
struct Grip {
    pointer: f64,
    knob: f64,
}

/// Taking hold of the knob does not move it, so that a double click on it leaves no stray value in the history.
fn slide(ui: &Ui, response: &Response, span: Rangef, scale: &Scale, value: f64) -> Option<f64> {
    if !ui.input(|input| input.pointer.primary_down() || input.pointer.primary_released()) {
        return None;
    }
    let share = |position: egui::Pos2| f64::from((position.x - span.min) / span.span());
    let pointer = share(response.interact_pointer_pos()?);
    let pixel = 1.0 / f64::from(span.span());
    let last = match ui.data(|data| data.get_temp::<Grip>(response.id)) {
        Some(grip) if !ui.input(|input| input.pointer.any_pressed()) => grip,
        _ => {
            response.request_focus();
            let origin = ui.input(|input| input.pointer.press_origin()).map_or(pointer, share);
            let is_on_knob = (origin - scale.place(value)).abs() <= f64::from(KNOB + 2.0) * pixel;
            Grip { pointer: origin, knob: if is_on_knob { scale.place(value) } else { origin } }
        }
    };
    let is_fine = ui.input(|input| input.modifiers.shift);
    let speed = if is_fine { FINE } else { 1.0 };
    let knob = last.knob + (pointer - last.pointer) * speed;
    ui.data_mut(|data| data.insert_temp(response.id, Grip { pointer, knob }));
    if knob == scale.place(value) {
        None
    } else if !is_fine && (knob - scale.place(scale.0.default)).abs() < DETENT {
        Some(scale.0.default)
    } else {
        Some(scale.value(knob, pixel * speed))
    }
}

/// The value after the arrow keys.
fn nudge(ui: &Ui, response: &Response, scale: &Scale, value: f64) -> Option<f64> {
    if !response.has_focus() {
        return None;
    }
    let filter = EventFilter { horizontal_arrows: true, ..Default::default() };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
    let presses =
        ui.input(|input| input.num_presses(Key::ArrowRight) as f64 - input.num_presses(Key::ArrowLeft) as f64);
    let share = KEY_STEP * if ui.input(|input| input.modifiers.shift) { FINE } else { 1.0 };
    (presses != 0.0).then(|| match scale.0.step {
        Some(step) => scale.0.nearest(value + presses * step),
        None => scale.value(scale.place(value) + presses * share, share),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::filters;

    #[test]
    fn a_long_value_is_rounded_to_fit_its_field_but_never_to_nothing() {
        let shown = [0.0, 0.21098, -12.3456, 0.00002, 1234567.0].map(fitted);
        assert_eq!(shown, ["0", "0.211", "-12.35", "0.00002", "1234567"]);
    }

    #[test]
    fn denoise_is_shown_and_typed_from_0_to_100_and_stored_from_0_to_1() {
        use egui_kittest::kittest::Queryable;

        let param = &filters::built_in("denoise").unwrap().params[0];
        let Kind::Number(number) = param.kind else { panic!("luma should be a number") };
        let draw = |ui: &mut Ui, value: &mut f64| {
            if let Some(SliderEvent::Changed(Value::Number(new))) = show(ui, param, number, *value, false) {
                *value = new;
            }
        };
        let mut harness = egui_kittest::Harness::new_ui_state(draw, 0.07);
        assert_eq!(harness.get_by_label("Luma noise value").value().as_deref(), Some("7"));
        harness.get_by_label("Luma noise value").click();
        harness.run();
        harness.get_by_label("Luma noise value").type_text("29");
        harness.key_press(Key::Enter);
        harness.run();
        assert_eq!(*harness.state(), 0.29);
    }

    #[test]
    fn every_rail_rises_through_legal_values_from_end_to_end() {
        for param in filters::all().into_iter().flat_map(|filter| filter.params) {
            let Kind::Number(number) = param.kind else { continue };
            let values: Vec<f64> = (0..=250).map(|i| Scale(number).value(f64::from(i) / 250.0, 0.004)).collect();
            assert!(values.is_sorted() && [values[0], values[250]] == number.slider, "{}: {values:?}", param.name);
            assert!(
                values.iter().all(|&value| param.check(Value::Number(value)).is_ok() && value.to_string().len() < 8)
            );
        }
    }
}
