//! The photo: zooming, panning, and before and after.

use egui::{
    Align2, ColorImage, Context, CursorIcon, Key, Painter, Pos2, Rect, Role, Sense, Stroke, TextStyle, TextureHandle,
    TextureOptions, Ui, WidgetInfo, pos2, vec2,
};

use super::mask_pictures::MaskPictures;
use super::navigator;
use super::tools::{Surface, Tools};
use crate::filters::Inputs;
use crate::pipeline::{View, Zoom};
use crate::plan::Size;
use crate::recipe::Recipe;
use crate::ui::action::{Action, Command, NamedRecipe};
use crate::ui::screen::{Framed, Screen};
use crate::ui::viewer::{Layer, Side, Viewer};
use crate::ui::widgets::theme;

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
    /// For the navigator.
    pub thumbnail: Option<&'a TextureHandle>,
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
    /// In the view's pixels, while it is over the canvas.
    pointer: Option<[f64; 2]>,
    checkers: TextureHandle,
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
            pointer: None,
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

    /// For the commands that zoom and pan.
    pub fn run(&mut self, command: Command, full: Option<Size>) {
        self.zoom = match self.view().zip(full) {
            Some((view, full)) => Framed { view, full }.after_command(command, self.pointer),
            None => Zoom::Fit,
        };
    }

    pub fn show(&mut self, ui: &mut Ui, canvas: CanvasView<'_>, tools: &mut Tools, actions: &mut Vec<Action>) {
        let CanvasView { viewer, recipe, .. } = canvas;
        let screen = Screen::new(ui, ui.max_rect().shrink(theme::CANVAS_MARGIN));
        let size = screen.size;
        self.size = Some(size);
        self.is_before_held =
            !ui.ctx().text_edit_focused() && ui.input(|input| BEFORE_KEYS.iter().any(|&key| input.key_down(key)));

        let response = ui.allocate_rect(screen.area, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Photo"));
        let tool_has_button = tools.takes_pointer(ui, recipe);
        if let Some(full) = viewer.full() {
            self.zoom = Framed { view: View { size, zoom: self.zoom }, full }.after_pointer(
                ui,
                &response,
                screen,
                tool_has_button,
            );
        }
        self.pointer =
            ui.pointer_hover_pos().filter(|_| response.contains_pointer()).map(|position| screen.pixel(position));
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

        if let (Zoom::At { scale, .. }, Some(picture), Some(full)) = (self.zoom, self.picture, viewer.full()) {
            let whole = canvas.thumbnail.or(viewer.after.overview.as_ref().map(|layer| &layer.texture));
            if let Some(share) = navigator::show(ui, screen.area, picture, whole) {
                self.zoom = Zoom::At { scale, centre: [0, 1].map(|axis| f64::from(share[axis]) * full.sides()[axis]) };
            }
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
