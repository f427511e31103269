//! A curve's points, dragged over the histogram.

use egui::{CursorIcon, EventFilter, Key, Pos2, Rect, Response, Role, Sense, Stroke, Ui, WidgetInfo, vec2};

use crate::filters::tone::curves::Spline;
use crate::filters::{Param, Rows, RowsKind};
use crate::pipeline::Histogram;
use crate::ui::develop::histogram::{LUMA, paint_channel};
use crate::ui::widgets::theme;

const GRIP: f32 = 9.0;
/// The least distance between two points' inputs, and one press of an arrow key.
const STEP: f64 = 0.01;

const HELP: &str = "Click to add a point. Double-click to remove one.\n\
                    Arrow keys choose and move a point, Enter adds one and Delete removes it.";

/// The new points, if they changed.
pub fn show(ui: &mut Ui, param: &Param, rows: &Rows, histogram: Option<&Histogram>) -> Option<Rows> {
    let width = ui.available_width();
    let (rect, response) = ui.allocate_exact_size(vec2(width, width.min(230.0)), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, format!("{} curve", param.label)));
    let graph = Graph(rect.shrink(6.0));

    let held: Option<usize> = ui.data(|data| data.get_temp(response.id)).flatten();
    let mut curve = Curve {
        points: rows.iter().map(|row| [row[0], row[1]]).collect(),
        held: held.filter(|&index| index < rows.len()),
    };
    let mut removed = curve.follow_pointer(ui, &response, graph);
    if response.has_focus() {
        removed = curve.follow_keys(ui, &response, &Spline::new(rows)).or(removed);
    }
    if let Some(index) = removed
        && curve.points.len() > 2
    {
        curve.points.remove(index);
        curve.held = None;
    }
    ui.data_mut(|data| data.insert_temp(response.id, curve.held));
    let edited: Rows = curve.points.iter().map(|point| point.to_vec()).collect();
    let is_changed = edited != *rows && RowsKind::Curve.allows(&edited);

    let channel = ["red", "green", "blue"].iter().position(|&name| name == param.name);
    let painter = ui.painter();
    painter.rect_filled(rect, theme::RADIUS, theme::WELL);
    if let Some(histogram) = histogram {
        paint_channel(painter, graph.0, histogram, channel.unwrap_or(LUMA), theme::LINE);
    }
    let color = channel.map_or(theme::BRIGHT, |channel| theme::CHANNELS[channel]);
    let lit = if response.has_focus() { curve.held } else { None };
    graph.paint(painter, if is_changed { &edited } else { rows }, color, lit);
    response.on_hover_cursor(CursorIcon::Crosshair).on_hover_text(HELP);
    is_changed.then_some(edited)
}

/// Where inputs and outputs from 0 to 1 lie in the window.
#[derive(Clone, Copy)]
struct Graph(Rect);

impl Graph {
    fn position(self, [x, y]: [f64; 2]) -> Pos2 {
        self.0.lerp_inside(vec2(x as f32, 1.0 - y as f32))
    }

    fn point(self, at: Pos2) -> [f64; 2] {
        [(at.x - self.0.left()) / self.0.width(), (self.0.bottom() - at.y) / self.0.height()].map(f64::from)
    }

    fn paint(self, painter: &egui::Painter, rows: &Rows, color: egui::Color32, lit: Option<usize>) {
        for quarter in [0.25, 0.5, 0.75] {
            painter.line_segment([self.position([quarter, 0.0]), self.position([quarter, 1.0])], (1.0, theme::CARD));
            painter.line_segment([self.position([0.0, quarter]), self.position([1.0, quarter])], (1.0, theme::CARD));
        }
        painter.line_segment([self.0.left_bottom(), self.0.right_top()], (1.0, theme::RAIL));
        let spline = Spline::new(rows);
        let inputs = (0..=128).map(|i| f64::from(i) / 128.0);
        painter.line(inputs.map(|x| self.position([x, spline.at(x)])).collect(), Stroke::new(1.5, color));
        for (index, point) in rows.iter().enumerate() {
            let fill = if lit == Some(index) { theme::ACCENT } else { theme::WELL };
            painter.circle(self.position([point[0], point[1]]), 4.0, fill, (1.5, color));
        }
    }
}

struct Curve {
    points: Vec<[f64; 2]>,
    /// The point that is in hand, or was touched last.
    held: Option<usize>,
}

impl Curve {
    /// Returns the point to remove.
    fn follow_pointer(&mut self, ui: &Ui, response: &Response, graph: Graph) -> Option<usize> {
        let pointer = response.interact_pointer_pos()?;
        if ui.input(|input| input.pointer.primary_pressed()) {
            response.request_focus();
            let at = ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
            self.held = Some(self.near(graph, at).unwrap_or_else(|| self.insert(graph.point(at))));
        }
        if response.dragged()
            && let Some(index) = self.held
        {
            self.move_point(index, graph.point(pointer));
        }
        if response.double_clicked() || response.secondary_clicked() { self.near(graph, pointer) } else { None }
    }

    /// Returns the point to remove.
    fn follow_keys(&mut self, ui: &Ui, response: &Response, spline: &Spline) -> Option<usize> {
        let arrows = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
        let presses = |key| ui.input(|input| input.num_presses(key)) as isize;
        let along = presses(Key::ArrowRight) - presses(Key::ArrowLeft);
        let index = self.held.unwrap_or(0).saturating_add_signed(along).min(self.points.len() - 1);
        self.held = Some(index);
        let [x, y] = self.points[index];
        let up = presses(Key::ArrowUp) - presses(Key::ArrowDown);
        if up != 0 {
            self.move_point(index, [x, y + STEP * up as f64]);
        }
        if presses(Key::Enter) > 0
            && let Some(next) = self.points.get(index + 1)
        {
            let halfway = x.midpoint(next[0]);
            self.held = Some(self.insert([halfway, spline.at(halfway)]));
        }
        (presses(Key::Delete) > 0).then_some(index)
    }

    fn near(&self, graph: Graph, at: Pos2) -> Option<usize> {
        let distance = |&index: &usize| graph.position(self.points[index]).distance(at);
        (0..self.points.len()).filter(|index| distance(index) < GRIP).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// A point does not pass its neighbours.
    fn move_point(&mut self, index: usize, [x, y]: [f64; 2]) {
        let low = index.checked_sub(1).map_or(0.0, |before| self.points[before][0] + STEP);
        let high = self.points.get(index + 1).map_or(1.0, |after| after[0] - STEP);
        let x = if low <= high { x.clamp(low, high) } else { self.points[index][0] };
        self.points[index] = [x, y.clamp(0.0, 1.0)].map(|value| (value * 1000.0).round() / 1000.0);
    }

    /// Returns the new point's index, or that of the point which has this input already.
    fn insert(&mut self, point: [f64; 2]) -> usize {
        if let Some(twin) = self.points.iter().position(|other| (other[0] - point[0].clamp(0.0, 1.0)).abs() < STEP) {
            return twin;
        }
        let index = self.points.partition_point(|other| other[0] < point[0]);
        self.points.insert(index, point);
        self.move_point(index, point);
        index
    }
}
