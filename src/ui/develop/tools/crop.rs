//! Cropping on the photo: a frame with handles and a thirds grid, over the uncropped picture.

use egui::{CursorIcon, Pos2, Rect as Area, Role, Sense, Stroke, StrokeKind, Vec2, WidgetInfo, vec2};

use super::surface::{Drag, Surface};
use crate::document::Document;
use crate::filters::Value;
use crate::filters::geometry::straighten;
use crate::plan::{Rect, Size};
use crate::recipe::Recipe;
use crate::ui::action::{Action, Aspect, Target};
use crate::ui::widgets::theme;

const GRIP: f32 = 9.0;

/// For each axis: -1 moves the low edge, 1 the high one, and 0 neither. All zeros move the whole frame.
type Handle = [i32; 2];

const WHOLE_FRAME: Handle = [0, 0];
/// Later ones win where they overlap: the inside, then the edges, then the corners.
const HANDLES: [Handle; 9] = [WHOLE_FRAME, [-1, 0], [1, 0], [0, -1], [0, 1], [-1, -1], [1, -1], [-1, 1], [1, 1]];

#[derive(Default)]
pub struct CropDrag {
    /// The frame has been given the aspect that the tool was taken up with.
    is_fitted: bool,
    /// The frame as it was when the drag began.
    grabbed: Option<Rect>,
    bare_drag: Option<BareDrag>,
}

/// A drag that has no handle.
#[derive(Clone, Copy)]
enum BareDrag {
    Draw,
    /// About this position, from this angle.
    Turn(Pos2, f64),
}

/// The crop's frame, and the size of the picture that it lies in.
pub fn frame_of(target: Target, recipe: &Recipe, photo: Size) -> Option<(Rect, Size)> {
    let (recipe, index) = target.placed_in(recipe)?;
    let full = recipe.map_at(index, photo).size;
    Some((recipe.steps[index].crop(full)?, full))
}

/// A frame that has been set keeps its shape. Any other gets the one that was used `last`.
pub fn aspect_to_start_with(last: Aspect, target: Target, document: &Document) -> Aspect {
    let frame = frame_of(target, document.recipe(), document.picture.size());
    let Some((rect, full)) = frame.filter(|(rect, full)| *rect != full.rect()) else { return last };
    let fits = |aspect: &Aspect| ratio(*aspect, rect, full).is_some_and(|ratio| has_ratio(rect, ratio));
    [last].into_iter().chain(Aspect::LISTED.map(|(_, aspect)| aspect)).find(fits).unwrap_or(Aspect::Free)
}

/// As nearly as whole pixels allow.
fn has_ratio(rect: Rect, ratio: f64) -> bool {
    let [width, height] = rect.size().sides();
    (width - height * ratio).abs() <= ratio.max(1.0)
}

impl CropDrag {
    pub fn show(
        &mut self,
        surface: &Surface<'_>,
        target: Target,
        aspect: Aspect,
        swap_sides: bool,
        recipe: &Recipe,
        actions: &mut Vec<Action>,
    ) {
        let full = surface.map.size;
        let Some((recipe, index)) = target.placed_in(recipe) else { return };
        let Some(rect) = recipe.steps[index].crop(full) else { return };
        let scale = surface.picture.size() / vec2(full.width as f32, full.height as f32);
        let at = |x: i32, y: i32| surface.picture.min + vec2(x as f32, y as f32) * scale;
        let frame = Area::from_min_max(at(rect.x0, rect.y0), at(rect.x1, rect.y1));
        let reach = surface.clip.expand(GRIP);

        let mut wanted = rect;
        if !self.is_fitted {
            self.is_fitted = true;
            if swap_sides {
                wanted = swapped(wanted, full);
            }
            if let Some(ratio) = ratio(aspect, wanted, full).filter(|&ratio| !has_ratio(wanted, ratio)) {
                wanted = fitted(wanted, ratio);
            }
        }
        // A frame that is the whole picture has nowhere to move to.
        let draws_anew =
            self.grabbed.is_none() && (rect == full.rect() || surface.ui.input(|input| input.modifiers.shift));
        for handle in HANDLES.into_iter().filter(|&handle| handle != WHOLE_FRAME || !draws_anew) {
            let area = grip(frame, handle).intersect(reach);
            let response = surface.ui.interact(area, surface.ui.make_persistent_id(handle), Sense::DRAG);
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name(handle)));
            if response.drag_started() {
                self.grabbed = Some(rect);
            }
            if let (Some(start), Some(moved)) = (self.grabbed, response.total_drag_delta()) {
                let moved = moved / scale;
                let moved = [moved.x, moved.y].map(|by| by.round() as i32);
                wanted = dragged(start, handle, moved, ratio(aspect, start, full), full);
            }
            response.on_hover_and_drag_cursor(cursor(handle));
        }
        if !surface.ui.input(|input| input.pointer.any_down()) {
            self.grabbed = None;
        }
        surface.cursor(if draws_anew && surface.hovered().is_some_and(|at| surface.picture.contains(at)) {
            CursorIcon::Crosshair
        } else {
            CursorIcon::Alias
        });
        if let Some(drag) = surface.dragged() {
            let angle = Target::Basic(&straighten::FILTER).values(&recipe).map_or(0.0, |values| values.number("angle"));
            let begun = if draws_anew && surface.picture.contains(drag.from) {
                BareDrag::Draw
            } else {
                BareDrag::Turn(frame.center(), angle)
            };
            match *self.bare_drag.get_or_insert(begun) {
                BareDrag::Draw => wanted = drawn(surface, &drag, aspect),
                BareDrag::Turn(centre, start) => actions.push(turn(&drag, centre, start)),
            }
            self.bare_drag.take_if(|_| drag.has_ended);
        }
        if wanted != rect && surface.map.covers(rect) {
            wanted = surface.map.nearest_covered(rect, wanted);
        }
        if wanted != rect {
            let Size { width, height } = wanted.size();
            for (key, value) in [("left", wanted.x0), ("top", wanted.y0), ("width", width), ("height", height)] {
                actions.push(Action::set(target, key, Value::Number(value.into())));
            }
        }
        paint(&surface.ui.painter_at(reach), surface.picture.intersect(surface.clip), frame);
    }
}

/// The frame between a drag's ends.
fn drawn(surface: &Surface<'_>, drag: &Drag, aspect: Aspect) -> Rect {
    let full = surface.map.size;
    let [from, to] = [drag.from, drag.to].map(|position| surface.point(position).map(|at| at.round() as i32));
    let [x, y] = [from[0].clamp(0, full.width - 1), from[1].clamp(0, full.height - 1)];
    let moved = [to[0] - x, to[1] - y];
    let shape = Size::new(moved[0].abs(), moved[1].abs()).rect();
    dragged(
        Rect::new(x..x + 1, y..y + 1),
        moved.map(|by| if by < 0 { -1 } else { 1 }),
        moved,
        ratio(aspect, shape, full),
        full,
    )
}

/// The picture follows the pointer about `centre`.
fn turn(drag: &Drag, centre: Pos2, start: f64) -> Action {
    let swept = f64::from((drag.to - centre).angle() - (drag.from - centre).angle()).to_degrees();
    let angle = (start + (swept + 180.0).rem_euclid(360.0) - 180.0).clamp(-45.0, 45.0);
    // Adding 0 turns -0 into 0.
    Action::set(Target::Basic(&straighten::FILTER), "angle", Value::Number((angle * 100.0).round() / 100.0 + 0.0))
}

/// Width over height, upright if `rect` is.
fn ratio(aspect: Aspect, rect: Rect, full: Size) -> Option<f64> {
    let long = match aspect {
        Aspect::Free => return None,
        Aspect::Original => f64::from(full.width.max(full.height)) / f64::from(full.width.min(full.height)),
        Aspect::Fixed(ratio) => ratio,
    };
    Some(if rect.size().height > rect.size().width { long.recip() } else { long })
}

fn grip(frame: Area, [x, y]: Handle) -> Area {
    let span = |side: i32, low: f32, high: f32| match side {
        0 => low..=high,
        -1 => low - GRIP..=low + GRIP,
        _ => high - GRIP..=high + GRIP,
    };
    Area::from_x_y_ranges(span(x, frame.left(), frame.right()), span(y, frame.top(), frame.bottom()))
}

fn name([x, y]: Handle) -> String {
    let vertical = match y {
        0 => "",
        -1 => "top ",
        _ => "bottom ",
    };
    let horizontal = match x {
        0 => "",
        -1 => "left ",
        _ => "right ",
    };
    let kind = match [x, y] {
        WHOLE_FRAME => "frame",
        [0, _] | [_, 0] => "edge",
        _ => "corner",
    };
    format!("Crop {vertical}{horizontal}{kind}")
}

fn cursor(handle: Handle) -> CursorIcon {
    match handle {
        WHOLE_FRAME => CursorIcon::Move,
        [_, 0] => CursorIcon::ResizeHorizontal,
        [0, _] => CursorIcon::ResizeVertical,
        [x, y] if x == y => CursorIcon::ResizeNwSe,
        _ => CursorIcon::ResizeNeSw,
    }
}

fn paint(painter: &egui::Painter, photo: Area, frame: Area) {
    let beside = |xs| Area::from_x_y_ranges(xs, frame.y_range());
    let outside = [
        photo.with_max_y(frame.top()),
        photo.with_min_y(frame.bottom()),
        beside(photo.left()..=frame.left()),
        beside(frame.right()..=photo.right()),
    ];
    for part in outside.into_iter().map(|part| part.intersect(photo)).filter(Area::is_positive) {
        painter.rect_filled(part, 0, theme::VEIL);
    }
    for third in [1.0 / 3.0, 2.0 / 3.0] {
        let Pos2 { x, y } = frame.lerp_inside(Vec2::splat(third));
        painter.vline(x, frame.y_range(), (1.0, theme::GUIDE));
        painter.hline(frame.x_range(), y, (1.0, theme::GUIDE));
    }
    painter.rect_stroke(frame, 0, Stroke::new(1.0, theme::BRIGHT), StrokeKind::Outside);
    for [x, y] in HANDLES.into_iter().filter(|&handle| handle != WHOLE_FRAME) {
        let centre = frame.center() + vec2(x as f32, y as f32) * frame.size() / 2.0;
        painter.rect(
            Area::from_center_size(centre, Vec2::splat(8.0)),
            1,
            theme::BRIGHT,
            (1.0, theme::WELL),
            StrokeKind::Outside,
        );
    }
}

/// The largest rectangle of that ratio in the middle of `rect`.
fn fitted(rect: Rect, ratio: f64) -> Rect {
    let Size { width, height } = rect.size();
    let inner = |side: i32, wanted: f64| (wanted.round() as i32).clamp(1, side);
    let size = Size::new(inner(width, f64::from(height) * ratio), inner(height, f64::from(width) / ratio));
    let (x, y) = (rect.x0 + (width - size.width) / 2, rect.y0 + (height - size.height) / 2);
    Rect::new(x..x + size.width, y..y + size.height)
}

/// Upright if it was wide, about the same middle, and as large as fits.
fn swapped(rect: Rect, full: Size) -> Rect {
    let [width, height] = rect.size().sides();
    let room = full.sides();
    let size =
        Size::new(rect.size().height, rect.size().width).scaled((room[0] / height).min(room[1] / width).min(1.0));
    let x = (rect.x0.midpoint(rect.x1) - size.width / 2).clamp(0, full.width - size.width);
    let y = (rect.y0.midpoint(rect.y1) - size.height / 2).clamp(0, full.height - size.height);
    Rect::new(x..x + size.width, y..y + size.height)
}

/// The edge opposite a handle stays. An axis without one stays centred, as far as the photo allows.
fn dragged(start: Rect, handle: Handle, moved: [i32; 2], ratio: Option<f64>, full: Size) -> Rect {
    let low = [start.x0, start.y0];
    let high = [start.x1, start.y1];
    let side = [full.width, full.height];
    // The longest that each side can become.
    let room = [0, 1].map(|axis| match handle[axis] {
        0 => side[axis],
        -1 => high[axis],
        _ => side[axis] - low[axis],
    });
    let mut size = [0, 1].map(|axis| (high[axis] - low[axis] + handle[axis] * moved[axis]).clamp(1, room[axis]));
    if handle != WHOLE_FRAME
        && let Some(ratio) = ratio
    {
        // At a corner, the side that is pulled further decides.

        let widths = [f64::from(size[0]), f64::from(size[1]) * ratio];
        let pulled = [0, 1].into_iter().filter(|&axis| handle[axis] != 0).map(|axis| widths[axis]).fold(0.0, f64::max);
        let width = pulled.min(room[0].into()).min(f64::from(room[1]) * ratio);
        size = [width, width / ratio].map(|length| (length.round() as i32).max(1));
    }
    let [xs, ys] = [0, 1].map(|axis| {
        let from = match handle[axis] {
            -1 => high[axis] - size[axis],
            1 => low[axis],
            _ if handle == WHOLE_FRAME => low[axis] + moved[axis],
            _ => (low[axis] + high[axis] - size[axis]) / 2,
        };
        let from = from.clamp(0, side[axis] - size[axis]);
        from..from + size[axis]
    });
    Rect::new(xs, ys)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dragged_frame_stays_on_the_photo_and_keeps_its_aspect_and_its_far_edges() {
        let (mut random, full) = (fastrand::Rng::with_seed(1), Size::new(600, 400));
        for _ in 0..5000 {
            let (x, y, ratio) = (random.i32(0..500), random.i32(0..300), random.bool().then(|| 0.5 + random.f64()));
            let start = fitted(Rect::new(x..x + 100, y..y + 100), ratio.unwrap_or(1.0));
            let (handle, moved) = ([(); 2].map(|()| random.i32(-1..=1)), [(); 2].map(|()| random.i32(-700..700)));
            let rect = dragged(start, handle, moved, ratio, full);
            let Size { width, height } = rect.size();
            assert!(!rect.is_empty() && full.rect().contains(rect));
            assert!(ratio.is_none_or(|ratio| (f64::from(width) - f64::from(height) * ratio).abs() < 1.6), "{rect:?}");
            assert!((handle[0] != 1 || rect.x0 == start.x0) && (handle[1] != -1 || rect.y1 == start.y1));
            assert!(handle != [0, 0] || rect.size() == start.size());
        }
    }
}
