//! The canvas as a tool sees it: positions in the window, points of the picture, and places in the photo.
//!
//! - A *position* is in the window, in egui's points.
//! - A *point* is in the pixels of the edited picture, after any turn and crop.
//! - A *place* is a share of the source photo's width and height. Masks and spots are stored as places.

use egui::{
    Color32, ColorImage, CursorIcon, Key, Painter, PointerButton, Pos2, Rect, Response, Role, Sense, Ui, Vec2,
    WidgetInfo,
};

use crate::filters::Value;
use crate::plan::{Map, Point};
use crate::ui::action::{Action, Target};
use crate::ui::widgets::{keys, theme};

const HANDLE: f32 = 5.0;

pub struct Surface<'a> {
    pub ui: &'a Ui,
    /// The canvas's own, if the main button is the tool's.
    pub response: Option<&'a Response>,
    /// Where the whole picture lies, and the part of the window that shows it.
    pub picture: Rect,
    pub clip: Rect,
    pub map: Map,
    /// The last frame's pixels, and where they lie.
    pub pixels: &'a ColorImage,
    pub pixels_rect: Rect,
}

/// A drag that began on the bare picture.
pub struct Drag {
    pub from: Pos2,
    pub to: Pos2,
    pub has_ended: bool,
}

/// Finer than a pixel of any photo, and short in the recipe.
pub fn rounded(value: f64) -> f64 {
    (value * 1e5).round() / 1e5
}

pub fn set_numbers(target: Target, settings: impl IntoIterator<Item = (&'static str, f64)>, actions: &mut Vec<Action>) {
    actions.extend(settings.into_iter().map(|(key, value)| Action::set(target, key, Value::Number(rounded(value)))));
}

impl Surface<'_> {
    pub fn point(&self, position: Pos2) -> Point {
        let share = (position - self.picture.min) / self.picture.size();
        [0, 1].map(|axis| f64::from(share[axis]) * self.map.size.sides()[axis])
    }

    /// Kept near the photo, however far the pointer strays.
    pub fn place(&self, position: Pos2) -> [f64; 2] {
        self.map.place(self.point(position)).map(|share| rounded(share.clamp(-1.0, 2.0)))
    }

    pub fn position(&self, place: [f64; 2]) -> Pos2 {
        self.position_of_point(self.map.point(place))
    }

    pub fn position_of_point(&self, point: Point) -> Pos2 {
        self.picture.lerp_inside(Vec2::from([0, 1].map(|axis| (point[axis] / self.map.size.sides()[axis]) as f32)))
    }

    /// A stored length near a place, in the window.
    pub fn length(&self, length: f64, place: [f64; 2]) -> f32 {
        (length * self.map.pixels_per_unit(place)) as f32 * self.picture.width() / self.map.size.width as f32
    }

    pub fn color(&self, position: Pos2) -> Option<Color32> {
        if !self.pixels_rect.contains(position) {
            return None;
        }
        let share = (position - self.pixels_rect.min) / self.pixels_rect.size();
        let index = |share: f32, side: usize| ((share * side as f32) as usize).min(side - 1);
        let width = self.pixels.width();
        Some(self.pixels.pixels()[index(share.y, self.pixels.height()) * width + index(share.x, width)])
    }

    pub fn hovered(&self) -> Option<Pos2> {
        self.response?.hover_pos()
    }

    pub fn clicked(&self) -> Option<Pos2> {
        self.response
            .filter(|response| response.clicked())?
            .interact_pointer_pos()
            .filter(|&at| self.picture.contains(at))
    }

    pub fn dragged(&self) -> Option<Drag> {
        let response = self.response?;
        let has_ended = response.drag_stopped_by(PointerButton::Primary);
        // egui has forgotten where the press was by the frame of the release.
        if let Some(origin) = self.ui.input(|input| input.pointer.press_origin()) {
            self.ui.data_mut(|data| data.insert_temp(response.id, origin));
        }
        if !has_ended && !response.dragged_by(PointerButton::Primary) {
            return None;
        }
        Some(Drag {
            from: self.ui.data(|data| data.get_temp(response.id))?,
            to: response.interact_pointer_pos()?,
            has_ended,
        })
    }

    pub fn key(&self, key: Key) -> bool {
        !self.ui.ctx().text_edit_focused() && keys::take_key(self.ui.ctx(), key)
    }

    pub fn cursor(&self, icon: CursorIcon) {
        if self.hovered().is_some() {
            self.ui.set_cursor_icon(icon);
        }
    }

    pub fn painter(&self) -> Painter {
        self.ui.painter_at(self.clip)
    }

    /// Light on dark, so that it shows on any picture.
    pub fn line(&self, points: Vec<Pos2>, color: Color32) {
        self.painter().line(points.clone(), (2.5, theme::VEIL));
        self.painter().line(points, (1.0, color));
    }

    pub fn outline(&self, rect: Rect, color: Color32) {
        self.line(
            vec![rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom(), rect.left_top()],
            color,
        );
    }

    /// Marks something that a click chooses.
    pub fn pin(&self, name: &str, place: [f64; 2], is_chosen: bool) -> Response {
        let centre = self.position(place);
        let area = Rect::from_center_size(centre, Vec2::splat(3.0 * HANDLE)).intersect(self.clip);
        let response = self.ui.interact(area, self.ui.make_persistent_id(("pin", name)), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Pin of {name}")));
        let color = if is_chosen || response.hovered() { theme::ACCENT } else { theme::BRIGHT };
        self.painter().circle(centre, HANDLE + 1.0, theme::VEIL, (1.5, color));
        self.painter().circle_filled(centre, if is_chosen { 3.0 } else { 1.5 }, color);
        response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(name)
    }

    pub fn circle(&self, centre: Pos2, radius: f32, color: Color32) {
        self.painter().circle_stroke(centre, radius, (2.5, theme::VEIL));
        self.painter().circle_stroke(centre, radius + 0.75, (1.0, color));
    }

    /// An area of this radius that can be clicked and dragged.
    pub fn grip(&self, name: &str, centre: Pos2, radius: f32) -> Response {
        let area = Rect::from_center_size(centre, Vec2::splat(2.0 * radius)).intersect(self.clip);
        let response = self.ui.interact(area, self.ui.make_persistent_id(name), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
        response.on_hover_and_drag_cursor(CursorIcon::Grab)
    }

    /// Draws a handle, and returns the place that it is being dragged to.
    pub fn handle(&self, name: &str, place: [f64; 2]) -> Option<[f64; 2]> {
        let centre = self.position(place);
        let response = self.grip(name, centre, 2.0 * HANDLE);
        let color = if response.hovered() || response.dragged() { theme::ACCENT } else { theme::BRIGHT };
        self.painter().circle(centre, HANDLE, color, (1.0, theme::WELL));
        // It keeps its offset from the pointer, so that taking hold of its edge moves nothing.
        if response.drag_started()
            && let Some(origin) = self.ui.input(|input| input.pointer.press_origin())
        {
            self.ui.data_mut(|data| data.insert_temp(response.id, centre - origin));
        }
        if !response.dragged_by(PointerButton::Primary) {
            return None;
        }
        let at = response.interact_pointer_pos()?;
        Some(self.place(at + self.ui.data(|data| data.get_temp(response.id)).unwrap_or(Vec2::ZERO)))
    }
}
