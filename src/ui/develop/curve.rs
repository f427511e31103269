//! A curve's points, dragged over the histogram.

use egui::{CursorIcon, EventFilter, Key, Pos2, Rect, Role, Sense, Stroke, Ui, WidgetInfo, vec2};

use super::histogram::{LUMA, paint_channel};
use crate::filters::tone::curves::Spline;
use crate::filters::{Param, Rows, RowsKind};
use crate::pipeline::Histogram;
use crate::ui::theme;

const GRIP: f32 = 9.0;
/// The least distance between two points' inputs, and one press of an arrow key.
const STEP: f64 = 0.01;

/// The new points, if they changed.
pub fn show(ui: &mut Ui, param: &Param, rows: &Rows, histogram: Option<&Histogram>) -> Option<Rows> {
    let width = ui.available_width();
    let (rect, response) = ui.allocate_exact_size(vec2(width, width.min(230.0)), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, format!("{} curve", param.label)));
    let graph = rect.shrink(6.0);
    let position = |[x, y]: [f64; 2]| graph.lerp_inside(vec2(x as f32, 1.0 - y as f32));
    let value =
        |at: Pos2| [(at.x - graph.left()) / graph.width(), (graph.bottom() - at.y) / graph.height()].map(f64::from);
    let mut points: Vec<[f64; 2]> = rows.iter().map(|row| [row[0], row[1]]).collect();
    let near = |points: &[[f64; 2]], at: Pos2| {
        let distance = |&index: &usize| position(points[index]).distance(at);
        (0..points.len()).filter(|index| distance(index) < GRIP).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    };
    // The point in hand or last touched.
    let mut held: Option<usize> =
        ui.data(|data| data.get_temp(response.id)).flatten().filter(|&index| index < points.len());
    let pointer = response.interact_pointer_pos();
    if let Some(at) = pointer.filter(|_| ui.input(|input| input.pointer.primary_pressed())) {
        response.request_focus();
        let at = ui.input(|input| input.pointer.press_origin()).unwrap_or(at);
        held = near(&points, at).or_else(|| inserted(&mut points, value(at)));
    }
    if let Some((index, at)) = held.zip(pointer).filter(|_| response.dragged()) {
        place(&mut points, index, value(at));
    }
    let mut removed =
        pointer.filter(|_| response.double_clicked() || response.secondary_clicked()).and_then(|at| near(&points, at));
    if response.has_focus() {
        let arrows = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
        let [right, left, up, down, insert, delete] =
            [Key::ArrowRight, Key::ArrowLeft, Key::ArrowUp, Key::ArrowDown, Key::Enter, Key::Delete]
                .map(|key| ui.input(|input| input.num_presses(key)));
        let index = (held.unwrap_or(0) + right).saturating_sub(left).min(points.len() - 1);
        let [x, y] = points[index];
        if up != down {
            place(&mut points, index, [x, y + STEP * (up as f64 - down as f64)]);
        }
        let halfway = points.get(index + 1).filter(|_| insert > 0).map(|next| x.midpoint(next[0]));
        held = halfway.and_then(|x| inserted(&mut points, [x, Spline::new(rows).at(x)])).or(Some(index));
        removed = removed.or((delete > 0).then_some(index));
    }
    if let Some(index) = removed.filter(|_| points.len() > 2) {
        points.remove(index);
        held = None;
    }
    ui.data_mut(|data| data.insert_temp(response.id, held));
    let changed = Some(points.iter().map(|point| point.to_vec()).collect::<Rows>())
        .filter(|new| new != rows && RowsKind::Curve.allows(new));

    let channel = ["red", "green", "blue"].iter().position(|&name| name == param.name);
    let (painter, color) = (ui.painter(), channel.map_or(theme::BRIGHT, |channel| theme::CHANNELS[channel]));
    painter.rect_filled(rect, theme::RADIUS, theme::WELL);
    histogram.inspect(|histogram| paint_channel(painter, graph, histogram, channel.unwrap_or(LUMA), theme::LINE));
    for quarter in [0.25, 0.5, 0.75] {
        painter.line_segment([position([quarter, 0.0]), position([quarter, 1.0])], (1.0, theme::CARD));
        painter.line_segment([position([0.0, quarter]), position([1.0, quarter])], (1.0, theme::CARD));
    }
    painter.line_segment([graph.left_bottom(), graph.right_top()], (1.0, theme::RAIL));
    paint_curve(painter, graph, changed.as_ref().unwrap_or(rows), color, held.filter(|_| response.has_focus()));
    let help = "Click to add a point. Double-click to remove one.\nArrow keys choose and move a point, Enter adds one and Delete removes it.";
    response.on_hover_cursor(CursorIcon::Crosshair).on_hover_text(help);
    changed
}

fn paint_curve(painter: &egui::Painter, graph: Rect, rows: &Rows, color: egui::Color32, held: Option<usize>) {
    let (spline, position) = (Spline::new(rows), |x: f64, y: f64| graph.lerp_inside(vec2(x as f32, 1.0 - y as f32)));
    painter.line(
        (0..=128).map(|i| f64::from(i) / 128.0).map(|x| position(x, spline.at(x))).collect(),
        Stroke::new(1.5, color),
    );
    for (index, point) in rows.iter().enumerate() {
        painter.circle(
            position(point[0], point[1]),
            4.0,
            if held == Some(index) { theme::ACCENT } else { theme::WELL },
            (1.5, color),
        );
    }
}

/// Moves a point, but not past its neighbours.
fn place(points: &mut [[f64; 2]], index: usize, [x, y]: [f64; 2]) {
    let low = index.checked_sub(1).map_or(0.0, |before| points[before][0] + STEP);
    let high = points.get(index + 1).map_or(1.0, |after| after[0] - STEP);
    let x = if low <= high { x.clamp(low, high) } else { points[index][0] };
    points[index] = [x, y.clamp(0.0, 1.0)].map(|value| (value * 1000.0).round() / 1000.0);
}

/// The new point's index. Where another has that input already, that one's.
fn inserted(points: &mut Vec<[f64; 2]>, point: [f64; 2]) -> Option<usize> {
    points.iter().position(|other| (other[0] - point[0].clamp(0.0, 1.0)).abs() < STEP).or_else(|| {
        let index = points.partition_point(|other| other[0] < point[0]);
        points.insert(index, point);
        place(points, index, point);
        Some(index)
    })
}
