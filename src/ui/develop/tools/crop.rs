//! Cropping on the photo: a frame with handles and a thirds grid, over the uncropped picture.

use egui::{CursorIcon, Pos2, Rect as Area, Role, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, vec2};

use super::{Owner, Request, Stage, Tool};
use crate::filters::Value;
use crate::plan::{Rect, Size};
use crate::recipe::Recipe;
use crate::ui::action::Action;
use crate::ui::theme;

/// Long side to short side. The frame keeps its orientation.
const ASPECTS: [(&str, Aspect); 7] = [
    ("Free", Aspect::Free),
    ("Original", Aspect::Original),
    ("1:1", Aspect::Fixed(1.0)),
    ("5:4", Aspect::Fixed(1.25)),
    ("4:3", Aspect::Fixed(4.0 / 3.0)),
    ("3:2", Aspect::Fixed(1.5)),
    ("16:9", Aspect::Fixed(16.0 / 9.0)),
];
const GRIP: f32 = 9.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aspect {
    Free,
    Original,
    Fixed(f64),
}

/// For each axis: -1 moves the low edge, 1 the high one, and 0 neither. All zeros move the whole frame.
type Handle = [i32; 2];

pub struct CropTool {
    pub owner: Owner,
    aspect: Aspect,
    /// The frame has been given that aspect.
    fitted: bool,
    /// Its sides are to change places first.
    swapped: bool,
    /// The frame as it was when the drag began.
    grabbed: Option<Rect>,
}

impl CropTool {
    pub fn new(owner: Owner, aspect: Aspect, swapped: bool) -> Self {
        Self { owner, aspect, swapped, fitted: false, grabbed: None }
    }

    pub fn show(&mut self, stage: &Stage<'_>, recipe: &Recipe, actions: &mut Vec<Action>) {
        let (ui, full, photo, clip) = (stage.ui, stage.map.size, stage.picture, stage.clip);
        let Some(rect) = self.owner.placed(recipe).and_then(|(recipe, index)| recipe.steps[index].crop(full)) else {
            return;
        };
        let scale = photo.size() / vec2(full.width as f32, full.height as f32);
        let at = |x: i32, y: i32| photo.min + vec2(x as f32, y as f32) * scale;
        let frame = Area::from_min_max(at(rect.x0, rect.y0), at(rect.x1, rect.y1));
        let mut wanted = rect;
        if !std::mem::replace(&mut self.fitted, true) {
            let rect = if self.swapped { swapped(rect, full) } else { rect };
            wanted = self.ratio(rect, full).map_or(rect, |ratio| fitted(rect, ratio));
        }
        // Later ones win where they overlap: the inside, then the edges, then the corners.
        for handle in [[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1], [-1, -1], [1, -1], [-1, 1], [1, 1]] {
            let response = ui.interact(
                grip(frame, handle).intersect(clip.expand(GRIP)),
                ui.make_persistent_id(handle),
                Sense::DRAG,
            );
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name(handle)));
            if response.drag_started() {
                self.grabbed = Some(rect);
            }
            if let Some((start, moved)) = self.grabbed.zip(response.total_drag_delta()) {
                let moved = moved / scale;
                wanted = dragged(
                    start,
                    handle,
                    [moved.x, moved.y].map(|by| by.round() as i32),
                    self.ratio(start, full),
                    full,
                );
            }
            response.on_hover_and_drag_cursor(cursor(handle));
        }
        if wanted != rect {
            let values = [
                ("left", wanted.x0),
                ("top", wanted.y0),
                ("width", wanted.size().width),
                ("height", wanted.size().height),
            ];
            actions.extend(values.map(|(key, value)| self.owner.set(key, Value::Number(value.into()))));
        }
        paint(&ui.painter_at(clip.expand(GRIP)), photo.intersect(clip), frame);
    }

    /// Width over height, upright if `rect` is.
    fn ratio(&self, rect: Rect, full: Size) -> Option<f64> {
        let long = match self.aspect {
            Aspect::Free => return None,
            Aspect::Original => f64::from(full.width.max(full.height)) / f64::from(full.width.min(full.height)),
            Aspect::Fixed(ratio) => ratio,
        };
        Some(if rect.size().height > rect.size().width { long.recip() } else { long })
    }

    pub fn aspects(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        ui.horizontal_wrapped(|ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (1.0, 4.0);
            let buttons = ASPECTS.map(|(label, aspect)| (label, aspect, false));
            for (label, aspect, swap) in buttons.into_iter().chain([("Swap sides", self.aspect, true)]) {
                if ui.selectable_label(aspect == self.aspect && !swap, label).clicked() {
                    actions.push(Action::Develop(Request::Tool(Some(Tool::Crop(Self::new(self.owner, aspect, swap))))));
                }
            }
        });
    }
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
    let sides = [["top ", "", "bottom "][(y + 1) as usize], ["left ", "", "right "][(x + 1) as usize]];
    format!("Crop {}{}", sides.concat(), ["frame", "edge", "corner"][(x.abs() + y.abs()) as usize])
}

fn cursor(handle: Handle) -> CursorIcon {
    match handle {
        [0, 0] => CursorIcon::Move,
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
    for place in (0..9).filter(|&place| place != 4) {
        let centre = frame.lerp_inside(vec2((place % 3) as f32, (place / 3) as f32) / 2.0);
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
    let ([width, height], room) = (rect.size().sides(), full.sides());
    let size =
        Size::new(rect.size().height, rect.size().width).scaled((room[0] / height).min(room[1] / width).min(1.0));
    let x = (rect.x0.midpoint(rect.x1) - size.width / 2).clamp(0, full.width - size.width);
    let y = (rect.y0.midpoint(rect.y1) - size.height / 2).clamp(0, full.height - size.height);
    Rect::new(x..x + size.width, y..y + size.height)
}

/// The edge opposite a handle stays. An axis without one stays centred, as far as the photo allows.
fn dragged(start: Rect, handle: Handle, moved: [i32; 2], ratio: Option<f64>, full: Size) -> Rect {
    let (low, high, side) = ([start.x0, start.y0], [start.x1, start.y1], [full.width, full.height]);
    let room = [0, 1].map(|axis| [high[axis], side[axis], side[axis] - low[axis]][(handle[axis] + 1) as usize]);
    let mut size = [0, 1].map(|axis| (high[axis] - low[axis] + handle[axis] * moved[axis]).clamp(1, room[axis]));
    if let Some(ratio) = ratio.filter(|_| handle != [0, 0]) {
        let widths = [f64::from(size[0]), f64::from(size[1]) * ratio];
        let pulled = [0, 1].into_iter().filter(|&axis| handle[axis] != 0).map(|axis| widths[axis]).fold(0.0, f64::max);
        let width = pulled.min(room[0].into()).min(f64::from(room[1]) * ratio);
        size = [width, width / ratio].map(|length| (length.round() as i32).max(1));
    }
    let [xs, ys] = [0, 1].map(|axis| {
        let from = match handle[axis] {
            -1 => high[axis] - size[axis],
            1 => low[axis],
            _ if handle == [0, 0] => low[axis] + moved[axis],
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
