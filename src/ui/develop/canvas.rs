//! The photo: zooming, panning, and before and after.

use egui::{
    Align2, ColorImage, Context, CursorIcon, Key, Painter, Pos2, Rect, Response, Role, Sense, Stroke, TextStyle,
    TextureHandle, TextureOptions, Ui, Vec2, WidgetInfo, pos2, vec2,
};

use super::mask_pictures::MaskPictures;
use super::tools::{Surface, Tools};
use crate::filters::Inputs;
use crate::pipeline::{Frame, View, Zoom};
use crate::plan::Size;
use crate::recipe::Recipe;
use crate::ui::action::{Action, NamedRecipe};
use crate::ui::viewer::{Layer, Side, Viewer};
use crate::ui::widgets::theme;

const MAX_SCALE: f64 = 64.0;
/// Points of scrolling that double the zoom.
const SCROLL_PER_DOUBLING: f64 = 320.0;
/// One press of a zoom key. Its powers include 50%, 100% and 200%.
const ZOOM_STEP: f64 = std::f64::consts::SQRT_2;
/// Held, either shows the photo before the edit. Backslash is hard to reach on many layouts.
const BEFORE_KEYS: [Key; 2] = [Key::B, Key::Backslash];

#[derive(Clone, Copy)]
pub struct CanvasView<'a> {
    pub viewer: &'a Viewer,
    pub recipe: &'a Recipe,
    /// The photo's size before any step.
    pub photo: Size,
    /// The picture is of a recipe on trial, which the tools must not draw on.
    pub is_trial: bool,
    /// The files that the recipe names, once they have been read.
    pub inputs: Option<&'a Inputs>,
    /// Only while the adjustments' pins are to show.
    pub pins: Option<&'a MaskPictures>,
}

/// The pixel under the pointer.
#[derive(Clone, Copy)]
pub struct Pointed {
    pub pixel: [i32; 2],
    /// It is on the edit's side of the divider. Only those have a value.
    pub is_on_edit: bool,
    pub value: Option<[f32; 4]>,
}

pub struct Canvas {
    zoom: Zoom,
    /// In screen pixels, once it has been drawn.
    size: Option<Size>,
    /// The whole canvas shows the photo before the edit.
    pub before: bool,
    is_before_held: bool,
    /// Where the divider stands, from 0 to 1.
    pub split: Option<f32>,
    /// What the edit is compared with, if that is not the unedited photo.
    pub split_with: Option<NamedRecipe>,
    pub pointed: Option<Pointed>,
    /// Where all of the picture lay in the window when it was last drawn, the parts out of view too.
    pub picture: Option<Rect>,
    checkers: TextureHandle,
}

/// Where the view's pixels lie in the window.
#[derive(Clone, Copy)]
struct Screen {
    area: Rect,
    pixels_per_point: f32,
}

impl Screen {
    /// On whole screen pixels, or every frame would be resampled.
    fn within(ui: &Ui) -> Self {
        let pixels_per_point = ui.pixels_per_point();
        let snap = |position: Pos2| (position * pixels_per_point).round() / pixels_per_point;
        let inner = ui.max_rect().shrink(theme::CANVAS_MARGIN);
        Self { area: Rect::from_min_max(snap(inner.min), snap(inner.max)), pixels_per_point }
    }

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
            is_before_held: false,
            split: None,
            split_with: None,
            pointed: None,
            picture: None,
            checkers,
        }
    }

    pub fn view(&self) -> Option<View> {
        self.size.map(|size| View { size, zoom: self.zoom })
    }

    pub fn shows_before(&self) -> bool {
        self.before || self.is_before_held || self.split.is_some()
    }

    pub fn fit(&mut self) {
        self.zoom = Zoom::Fit;
    }

    /// Starts the split view, against the unedited photo or a snapshot, or ends it.
    pub fn set_split(&mut self, on: bool, with: Option<NamedRecipe>) {
        self.split = on.then_some(0.5);
        self.split_with = with;
    }

    pub fn zoom_to_actual_size(&mut self, full: Option<Size>) {
        self.rescale(full, |_| 1.0, None);
    }

    /// To the next power of [`ZOOM_STEP`]: up if `direction` is 1, and down if it is -1.
    pub fn zoom_by_step(&mut self, full: Option<Size>, direction: f64) {
        let next = |scale: f64| {
            // A little more than half, so that a power which is very near is passed over.
            let power = (scale.log(ZOOM_STEP) + 0.6 * direction).round();
            (power / 2.0).exp2()
        };
        self.rescale(full, next, None);
    }

    /// Changes the scale, and keeps the photo still under `anchor` (in the view's pixels) or else in the middle.
    fn rescale(&mut self, full: Option<Size>, change: impl FnOnce(f64) -> f64, anchor: Option<[f64; 2]>) {
        let (Some(view), Some(full)) = (self.view(), full) else { return };
        let old = view.scale(full);
        let scale = change(old).min(MAX_SCALE);
        let middle = view.size.sides().map(|side| side / 2.0);
        let anchor = anchor.unwrap_or(middle);
        let placed = view.placement(full);
        let corner = [placed.x0, placed.y0].map(f64::from);
        let centre = [0, 1].map(|axis| (anchor[axis] - corner[axis]) / old + (middle[axis] - anchor[axis]) / scale);
        let fits = scale <= View { zoom: Zoom::Fit, ..view }.scale(full);
        self.zoom = if fits { Zoom::Fit } else { Zoom::At { scale, centre } };
    }

    pub fn show(&mut self, ui: &mut Ui, canvas: CanvasView<'_>, tools: &mut Tools, actions: &mut Vec<Action>) {
        let CanvasView { viewer, recipe, .. } = canvas;
        let screen = Screen::within(ui);
        let limit = ui.input(|input| input.max_texture_side) as i32;
        let [width, height] = screen.pixel(screen.area.max).map(|side| (side.round() as i32).clamp(1, limit));
        let size = Size::new(width, height);
        self.size = Some(size);
        self.is_before_held =
            !ui.ctx().text_edit_focused() && ui.input(|input| BEFORE_KEYS.iter().any(|&key| input.key_down(key)));

        let response = ui.allocate_rect(screen.area, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Photo"));
        let tool_has_button = tools.takes_pointer(ui, recipe);
        self.navigate(ui, &response, screen, viewer.full(), tool_has_button);
        let view = View { size, zoom: self.zoom };
        let divider = self.paint_sides(ui, viewer, view, screen);
        self.picture = viewer.full().map(|full| screen.picture(view, full));

        if let Some(layer) = &viewer.after.layer
            && (tools.in_hand().is_some() || canvas.pins.is_some())
            && !canvas.is_trial
            && viewer.failure.is_none()
        {
            let map = tools.recipe_to_show(recipe).map_at(usize::MAX, canvas.photo);
            let surface = Surface {
                ui,
                response: tool_has_button.then_some(&response),
                picture: screen.picture(view, map.size),
                clip: screen.area,
                map,
                pixels: &layer.image,
                pixels_rect: screen.frame(view, &layer.frame),
            };
            if let Some(pins) = canvas.pins {
                tools.show_pins(&surface, recipe, pins, actions);
            }
            tools.show(&surface, recipe, canvas.inputs, actions);
        }

        self.pointed = response.hover_pos().and_then(|position| {
            let pixel = pixel_at(screen.pixel(position), view, viewer.full()?)?;
            let is_on_edit = position.x >= divider;
            Some(Pointed { pixel, is_on_edit, value: if is_on_edit { viewer.value_at(pixel) } else { None } })
        });
        explain_missing_picture(ui, viewer, screen.area);
    }

    /// Paints the photo before the edit on the left and the edit on the right. Returns where the two meet.
    fn paint_sides(&mut self, ui: &Ui, viewer: &Viewer, view: View, screen: Screen) -> f32 {
        let mut divider = match self.split {
            _ if self.before || self.is_before_held => screen.area.right(),
            Some(_) => self.divider(ui, screen.area),
            None => screen.area.left(),
        };
        if viewer.before.layer.is_none() {
            divider = screen.area.left();
        }
        let painter = ui.painter_at(screen.area);
        let (left, right) = screen.area.split_left_right_at_x(divider);
        let before_name = self.split_with.as_ref().map_or("Before", |snapshot| &snapshot.name);
        let paint_side = |side: &Side, part: Rect, name: &str, corner: Align2| {
            if part.width() > 0.0 {
                let painter = painter.with_clip_rect(part);
                self.paint(&painter, side, view, screen);
                if self.shows_before() {
                    tag(ui, &painter, corner.pos_in_rect(&part.shrink(theme::GAP)), corner, name, theme::BRIGHT);
                }
            }
        };
        paint_side(&viewer.before, left, before_name, Align2::LEFT_TOP);
        paint_side(&viewer.after, right, "After", Align2::RIGHT_TOP);
        if left.width() > 0.0 && right.width() > 0.0 {
            painter.vline(divider, screen.area.y_range(), Stroke::new(1.0, theme::BRIGHT));
            painter.circle(pos2(divider, screen.area.center().y), 7.0, theme::VEIL, Stroke::new(1.5, theme::BRIGHT));
        }
        divider
    }

    /// While a tool has the main button, the others still pan.
    fn navigate(&mut self, ui: &Ui, response: &Response, screen: Screen, full: Option<Size>, tool_has_button: bool) {
        let switched = response.double_clicked() && !tool_has_button;
        let panning = response.dragged() && !(tool_has_button && response.dragged_by(egui::PointerButton::Primary));
        let anchor = response.hover_pos().map(|position| screen.pixel(position));
        let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta.y, input.zoom_delta()));
        let factor = (f64::from(scroll) / SCROLL_PER_DOUBLING).exp2() * f64::from(pinch);
        if switched && self.zoom != Zoom::Fit {
            self.fit();
        } else if switched {
            self.rescale(full, |scale| if scale < 1.0 { 1.0 } else { 2.0 }, anchor);
        } else if response.hovered() && factor != 1.0 {
            self.rescale(full, |scale| scale * factor, anchor);
        } else if panning && response.drag_delta() != Vec2::ZERO {
            // From where the photo really is, so that pushing against an edge builds up no slack.
            self.rescale(full, |scale| scale, None);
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

fn explain_missing_picture(ui: &mut Ui, viewer: &Viewer, area: Rect) {
    let painter = ui.painter_at(area);
    if let Some(failure) = &viewer.failure {
        // Veiled, so that the last good picture cannot be taken for this edit.
        painter.rect_filled(area, 0, theme::VEIL);
        let place = Rect::from_center_size(area.center(), vec2(theme::DIALOG_WIDTH.min(area.width()), 0.0));
        ui.put(place, egui::Label::new(egui::RichText::new(failure).color(theme::ERROR)).wrap());
    } else if viewer.awaits_first_picture() {
        tag(ui, &painter, area.center(), Align2::CENTER_CENTER, "Preparing kernels…", theme::DIM);
    }
}

/// The photo's pixel at a pixel of the view.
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
