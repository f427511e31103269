//! The photo: zooming, panning, and before and after.

use egui::{
    Align2, ColorImage, Context, CursorIcon, Painter, Pos2, Rect, Response, Role, Sense, Stroke, TextStyle,
    TextureHandle, TextureOptions, Ui, Vec2, WidgetInfo, pos2, vec2,
};

use super::tools::{Stage, Tools};
use super::viewer::{Layer, Side, Viewer};
use crate::pipeline::{Frame, View, Zoom};
use crate::plan::Size;
use crate::recipe::Recipe;
use crate::ui::action::Action;
use crate::ui::{command, theme};

const MAX_SCALE: f64 = 64.0;
/// Points of scrolling that double the zoom.
const SCROLL_PER_DOUBLING: f64 = 320.0;
const MARGIN: f32 = 12.0;

pub struct Canvas {
    zoom: Zoom,
    /// In screen pixels, once it has been drawn.
    size: Option<Size>,
    pub before: bool,
    held: bool,
    /// Where the divider stands, from 0 to 1.
    pub split: Option<f32>,
    /// The pixel under the pointer, and its value when that is known.
    pub pointed: Option<([i32; 2], Option<[f32; 4]>)>,
    /// Shown in place of the edit, which stays as it is.
    pub trial: Option<Recipe>,
    /// What the edit is compared with, and its name. Without one, that is the unedited photo.
    pub compared: Option<(String, Recipe)>,
    pub tools: Tools,
    checkers: TextureHandle,
}

/// Where the view's pixels lie in the window.
#[derive(Clone, Copy)]
struct Screen {
    area: Rect,
    pixels_per_point: f32,
}

impl Screen {
    /// Where a frame's pixels belong in the present view.
    fn frame(self, view: View, frame: &Frame) -> Rect {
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

    fn picture(self, view: View, full: Size) -> Rect {
        let [x0, y0, x1, y1] = view.placement(full).corners().map(f64::from);
        Rect::from_min_max(self.position(x0, y0), self.position(x1, y1))
    }

    fn pixel(self, position: Pos2) -> [f64; 2] {
        let offset = (position - self.area.min) * self.pixels_per_point;
        [offset.x.into(), offset.y.into()]
    }

    fn position(self, x: f64, y: f64) -> Pos2 {
        self.area.min + vec2(x as f32, y as f32) / self.pixels_per_point
    }
}

impl Canvas {
    pub fn new(ctx: &Context) -> Self {
        let [dark, light] = theme::CHECKERS;
        let pattern = ColorImage::new([2, 2], vec![dark, light, light, dark]);
        let checkers = ctx.load_texture("checkers", pattern, TextureOptions::NEAREST_REPEAT);
        Self {
            zoom: Zoom::Fit,
            size: None,
            before: false,
            held: false,
            split: None,
            pointed: None,
            trial: None,
            compared: None,
            tools: Tools::default(),
            checkers,
        }
    }

    pub fn view(&self) -> Option<View> {
        self.size.map(|size| View { size, zoom: self.zoom })
    }

    pub fn shows_before(&self) -> bool {
        self.before || self.held || self.split.is_some()
    }

    pub fn fit(&mut self) {
        self.zoom = Zoom::Fit;
    }

    /// Changes the scale, and keeps the photo still under `anchor` (in the view's pixels) or else in the middle.
    pub fn zoom(&mut self, full: Option<Size>, change: impl FnOnce(f64) -> f64, anchor: Option<[f64; 2]>) {
        let (Some(view), Some(full)) = (self.view(), full) else { return };
        let (old, placed) = (view.scale(full), view.placement(full));
        let scale = change(old).min(MAX_SCALE);
        let middle = [view.size.width, view.size.height].map(|side| f64::from(side) / 2.0);
        let (anchor, corner) = (anchor.unwrap_or(middle), [placed.x0, placed.y0].map(f64::from));
        let centre = [0, 1].map(|axis| (anchor[axis] - corner[axis]) / old + (middle[axis] - anchor[axis]) / scale);
        let fits = scale <= View { zoom: Zoom::Fit, ..view }.scale(full);
        self.zoom = if fits { Zoom::Fit } else { Zoom::At { scale, centre } };
    }

    pub fn show(&mut self, ui: &mut Ui, viewer: &mut Viewer, recipe: &Recipe, photo: Size, actions: &mut Vec<Action>) {
        // On whole screen pixels, or every frame would be resampled.
        let (pixels_per_point, whole) = (ui.pixels_per_point(), ui.max_rect());
        let snap = |position: Pos2| (position * pixels_per_point).round() / pixels_per_point;
        let inner = whole.shrink(MARGIN);
        let screen = Screen { area: Rect::from_min_max(snap(inner.min), snap(inner.max)), pixels_per_point };
        let limit = ui.input(|input| input.max_texture_side) as i32;
        let [width, height] = screen.pixel(screen.area.max).map(|side| (side.round() as i32).clamp(1, limit));
        (self.size, self.held) = (Some(Size::new(width, height)), command::is_before_held(ui.ctx()));

        let response = ui.allocate_rect(screen.area, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Photo"));
        let taken = self.tools.takes_pointer(ui, recipe);
        self.navigate(ui, &response, screen, viewer.full(), taken);
        let (painter, view) = (ui.painter_at(screen.area), View { size: Size::new(width, height), zoom: self.zoom });
        let divider = match self.split {
            _ if self.before || self.held => screen.area.right(),
            Some(_) => self.divider(ui, screen.area),
            None => screen.area.left(),
        };
        let divider = if viewer.before.layer.is_some() { divider } else { screen.area.left() };
        let (left, right) = screen.area.split_left_right_at_x(divider);
        for (side, part, label, corner) in [
            (&viewer.before, left, self.compared.as_ref().map_or("Before", |(name, _)| name), Align2::LEFT_TOP),
            (&viewer.after, right, "After", Align2::RIGHT_TOP),
        ] {
            if part.width() > 0.0 {
                let painter = painter.with_clip_rect(part);
                self.paint(&painter, side, view, screen);
                if self.shows_before() {
                    tag(ui, &painter, corner.pos_in_rect(&part.shrink(theme::GAP)), corner, label, theme::BRIGHT);
                }
            }
        }
        if left.width() > 0.0 && right.width() > 0.0 {
            painter.vline(divider, screen.area.y_range(), Stroke::new(1.0, theme::BRIGHT));
            painter.circle(pos2(divider, screen.area.center().y), 7.0, theme::VEIL, Stroke::new(1.5, theme::BRIGHT));
        }

        if let Some(layer) = viewer
            .after
            .layer
            .as_ref()
            .filter(|_| self.tools.current.is_some() && self.trial.is_none() && viewer.failure.is_none())
        {
            let map = self.tools.shown(recipe).map_at(usize::MAX, photo);
            let (picture, pixels) =
                (screen.picture(view, map.size), Some((&*layer.image, screen.frame(view, &layer.frame))));
            let stage = Stage { ui, response: taken.then_some(&response), picture, clip: screen.area, map, pixels };
            self.tools.show(&stage, recipe, actions);
        }

        let pixel = response
            .hover_pos()
            .zip(viewer.full())
            .and_then(|(position, full)| pixel_at(screen.pixel(position), view, full));
        let over_edit = response.hover_pos().is_some_and(|position| position.x >= divider);
        self.pointed = pixel.map(|pixel| (pixel, over_edit.then(|| viewer.value_at(pixel)).flatten()));
        match &viewer.failure {
            Some(failure) => {
                // Veiled, so that the last good picture cannot be taken for this edit.
                painter.rect_filled(screen.area, 0, theme::VEIL);
                let place = Rect::from_center_size(whole.center(), vec2(theme::DIALOG_WIDTH.min(inner.width()), 0.0));
                ui.put(place, egui::Label::new(egui::RichText::new(failure).color(theme::ERROR)).wrap());
            }
            None if viewer.full().is_none() => {
                tag(ui, &painter, whole.center(), Align2::CENTER_CENTER, "Preparing kernels…", theme::DIM)
            }
            None => {}
        }
    }

    /// While the main button is `taken` by a tool, the others still pan.
    fn navigate(&mut self, ui: &Ui, response: &Response, screen: Screen, full: Option<Size>, taken: bool) {
        let switched = response.double_clicked() && !taken;
        let panning = response.dragged() && !(taken && response.dragged_by(egui::PointerButton::Primary));
        let anchor = response.hover_pos().map(|position| screen.pixel(position));
        let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta.y, input.zoom_delta()));
        let factor = (f64::from(scroll) / SCROLL_PER_DOUBLING).exp2() * f64::from(pinch);
        if switched && self.zoom != Zoom::Fit {
            self.fit();
        } else if switched {
            self.zoom(full, |scale| if scale < 1.0 { 1.0 } else { 2.0 }, anchor);
        } else if response.hovered() && factor != 1.0 {
            self.zoom(full, |scale| scale * factor, anchor);
        } else if panning && response.drag_delta() != Vec2::ZERO {
            // From where the photo really is, so that pushing against an edge builds up no slack.
            self.zoom(full, |scale| scale, None);
            if let Zoom::At { scale, centre } = &mut self.zoom {
                let moved = response.drag_delta() * screen.pixels_per_point;
                *centre = [centre[0] - f64::from(moved.x) / *scale, centre[1] - f64::from(moved.y) / *scale];
            }
        }
        if panning && self.zoom != Zoom::Fit {
            ui.set_cursor_icon(CursorIcon::Grabbing);
        }
    }

    fn divider(&mut self, ui: &Ui, area: Rect) -> f32 {
        let x = |split: Option<f32>| area.left() + area.width() * split.unwrap_or(0.5);
        let grip = Rect::from_x_y_ranges(x(self.split) - theme::GAP..=x(self.split) + theme::GAP, area.y_range());
        let response = ui.interact(grip, ui.make_persistent_id("divider"), Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Splitter, true, "Divider"));
        if let Some(pointer) = response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal).interact_pointer_pos() {
            self.split = Some(((pointer.x - area.left()) / area.width()).clamp(0.01, 0.99));
        }
        x(self.split).round()
    }

    /// A frame is drawn where it belongs in the present view, so zoom and pan move at once whatever the device's speed.
    fn paint(&self, painter: &Painter, side: &Side, view: View, screen: Screen) {
        let overview = side.overview.iter().filter(|overview| overview.frame.opaque && self.zoom != Zoom::Fit);
        for Layer { frame, texture, .. } in overview.chain(&side.layer) {
            let rect = screen.frame(view, frame);
            if !frame.opaque {
                let seen = rect.intersect(screen.area);
                painter.image(self.checkers.id(), seen, seen / (2.0 * theme::CHECKER), theme::UNTINTED);
            }
            painter.image(texture.id(), rect, theme::WHOLE_TEXTURE, theme::UNTINTED);
        }
    }
}

fn pixel_at([x, y]: [f64; 2], view: View, full: Size) -> Option<[i32; 2]> {
    let placed = view.placement(full);
    let index = |at: f64, start: i32, shown: i32, side: i32| {
        Some(((at + 0.5 - f64::from(start)) * f64::from(side) / f64::from(shown)).floor() as i32)
            .filter(|i| (0..side).contains(i))
    };
    Some([
        index(x, placed.x0, placed.size().width, full.width)?,
        index(y, placed.y0, placed.size().height, full.height)?,
    ])
}

fn tag(ui: &Ui, painter: &Painter, position: Pos2, anchor: Align2, text: &str, color: egui::Color32) {
    let galley = painter.layout_no_wrap(text.to_owned(), TextStyle::Body.resolve(ui.style()), color);
    let rect = anchor.anchor_size(position, galley.size() + vec2(12.0, 6.0));
    painter.rect_filled(rect, theme::RADIUS, theme::VEIL);
    painter.galley(rect.min + vec2(6.0, 3.0), galley, color);
}
