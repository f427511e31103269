//! A small picture of the whole photo in the canvas's corner, which shows where a zoomed view is.

use egui::{Align2, Rect, Role, Sense, StrokeKind, TextureHandle, Ui, Vec2, WidgetInfo};

use crate::ui::widgets::theme;

const LONG_EDGE: f32 = 132.0;

/// `picture` is where all of the photo lies, of which `area` shows a part. Returns the place that was clicked or
/// dragged to, in shares of the photo.
pub fn show(ui: &Ui, area: Rect, picture: Rect, whole: Option<&TextureHandle>) -> Option<Vec2> {
    if area.expand(1.0).contains_rect(picture) {
        return None;
    }
    let size = picture.size() * LONG_EDGE / picture.size().max_elem();
    let map = Align2::RIGHT_BOTTOM.align_size_within_rect(size, area.shrink(theme::GAP));
    let response = ui.interact(map, ui.make_persistent_id("navigator"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, "Navigator"));
    let painter = ui.painter();
    painter.rect_filled(map.expand(2.0), 2, theme::CARD);
    if let Some(texture) = whole {
        painter.image(texture.id(), map, theme::WHOLE_TEXTURE, theme::UNTINTED);
    }
    let seen = egui::emath::RectTransform::from_to(picture, map).transform_rect(area.intersect(picture));
    painter.rect_stroke(seen, 0, (3.0, theme::VEIL), StrokeKind::Middle);
    painter.rect_stroke(seen, 0, (1.0, theme::BRIGHT), StrokeKind::Middle);
    Some((map.clamp(response.interact_pointer_pos()?) - map.min) / size)
}
