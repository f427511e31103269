//! Where a picture lies in the window, and how the pointer and the keys zoom and pan it.

use egui::{CursorIcon, Pos2, Rect, Response, Ui, Vec2, vec2};

use crate::pipeline::{Frame, View, Zoom};
use crate::plan::Size;
use crate::ui::action::Command;

const MAX_SCALE: f64 = 64.0;
/// Points of scrolling that double the zoom.
const SCROLL_PER_DOUBLING: f64 = 320.0;
/// One press of a zoom key. Its powers include 50%, 100% and 200%.
const ZOOM_STEP: f64 = std::f64::consts::SQRT_2;
/// One press of a pan key, as a share of the view.
const PAN_STEP: f64 = 0.25;

/// Where the view's pixels lie in the window.
#[derive(Clone, Copy)]
pub struct Screen {
    pub area: Rect,
    pixels_per_point: f32,
    /// In screen pixels.
    pub size: Size,
}

impl Screen {
    /// On whole screen pixels, or every frame would be resampled.
    pub fn new(ui: &Ui, area: Rect) -> Self {
        let pixels_per_point = ui.pixels_per_point();
        let snap = |position: Pos2| (position * pixels_per_point).round() / pixels_per_point;
        let area = Rect::from_min_max(snap(area.min), snap(area.max));
        let limit = ui.input(|input| input.max_texture_side) as i32;
        let [width, height] =
            [area.width(), area.height()].map(|side| ((side * pixels_per_point).round() as i32).clamp(1, limit));
        Self { area, pixels_per_point, size: Size::new(width, height) }
    }

    /// Where a frame's pixels belong in the present view.
    pub fn frame(self, view: View, frame: &Frame) -> Rect {
        let placed = view.placement(frame.full);
        let corner = |x: i32, y: i32| {
            let at = |i: i32, start: i32, shown: i32, size: i32| {
                f64::from(start) + f64::from(i) * f64::from(shown) / f64::from(size)
            };
            self.position(
                at(x, placed.x0, placed.size().width, frame.size.width),
                at(y, placed.y0, placed.size().height, frame.size.height),
            )
        };
        Rect::from_min_max(corner(frame.rect.x0, frame.rect.y0), corner(frame.rect.x1, frame.rect.y1))
    }

    pub fn picture(self, view: View, full: Size) -> Rect {
        let [x0, y0, x1, y1] = view.placement(full).corners().map(f64::from);
        Rect::from_min_max(self.position(x0, y0), self.position(x1, y1))
    }

    pub fn pixel(self, position: Pos2) -> [f64; 2] {
        let offset = (position - self.area.min) * self.pixels_per_point;
        [offset.x.into(), offset.y.into()]
    }

    pub fn position(self, x: f64, y: f64) -> Pos2 {
        self.area.min + vec2(x as f32, y as f32) / self.pixels_per_point
    }
}

/// A picture of size `full` in a view. Each method gives the zoom that a move leads to.
#[derive(Clone, Copy)]
pub struct Framed {
    pub view: View,
    pub full: Size,
}

impl Framed {
    /// `pointer` is in the view's pixels.
    pub fn after_command(self, command: Command, pointer: Option<[f64; 2]>) -> Zoom {
        // A little more than half, so that a power which is very near is passed over.
        let next_power = |direction: f64| ((self.scale().log(ZOOM_STEP) + 0.6 * direction).round() / 2.0).exp2();
        match command {
            Command::ActualSize => self.scaled(1.0, pointer),
            Command::ZoomIn => self.scaled(next_power(1.0), pointer),
            Command::ZoomOut => self.scaled(next_power(-1.0), pointer),
            Command::Pan(x, y) => {
                let [width, height] = self.view.size.sides();
                self.panned([-PAN_STEP * width * f64::from(x), -PAN_STEP * height * f64::from(y)])
            }
            _ => Zoom::Fit,
        }
    }

    /// While a tool has the main button, the others still pan.
    pub fn after_pointer(self, ui: &Ui, response: &Response, screen: Screen, tool_has_button: bool) -> Zoom {
        let is_switched = response.double_clicked() && !tool_has_button;
        let is_panning = response.dragged() && !(tool_has_button && response.dragged_by(egui::PointerButton::Primary));
        let anchor = response.hover_pos().map(|position| screen.pixel(position));
        let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta.y, input.zoom_delta()));
        let factor = (f64::from(scroll) / SCROLL_PER_DOUBLING).exp2() * f64::from(pinch);
        let is_zoomed = self.view.zoom != Zoom::Fit;
        if is_panning && is_zoomed {
            ui.set_cursor_icon(CursorIcon::Grabbing);
        }
        if is_switched && is_zoomed {
            Zoom::Fit
        } else if is_switched {
            self.scaled(if self.scale() < 1.0 { 1.0 } else { 2.0 }, anchor)
        } else if response.hovered() && factor != 1.0 {
            self.scaled(self.scale() * factor, anchor)
        } else if is_panning && response.drag_delta() != Vec2::ZERO {
            let moved = response.drag_delta() * screen.pixels_per_point;
            self.panned([moved.x.into(), moved.y.into()])
        } else {
            self.view.zoom
        }
    }

    fn scale(self) -> f64 {
        self.view.scale(self.full)
    }

    /// The picture stays still under `anchor`, which is in the view's pixels, or else in the middle.
    fn scaled(self, scale: f64, anchor: Option<[f64; 2]>) -> Zoom {
        let scale = scale.min(MAX_SCALE);
        let middle = self.view.size.sides().map(|side| side / 2.0);
        let anchor = anchor.unwrap_or(middle);
        let placed = self.view.placement(self.full);
        let corner = [placed.x0, placed.y0].map(f64::from);
        let centre =
            [0, 1].map(|axis| (anchor[axis] - corner[axis]) / self.scale() + (middle[axis] - anchor[axis]) / scale);
        let fits = scale <= View { zoom: Zoom::Fit, ..self.view }.scale(self.full);
        if fits { Zoom::Fit } else { Zoom::At { scale, centre } }
    }

    /// From where the picture really is, so that pushing against an edge builds up no slack.
    pub fn panned(self, by: [f64; 2]) -> Zoom {
        match self.scaled(self.scale(), None) {
            Zoom::At { scale, centre } => {
                Zoom::At { scale, centre: [0, 1].map(|axis| centre[axis] - by[axis] / scale) }
            }
            Zoom::Fit => Zoom::Fit,
        }
    }
}
