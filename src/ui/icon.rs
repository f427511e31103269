//! Small buttons drawn from lines, so that they need no font.

use egui::{Rect, Response, Role, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, vec2};

use super::theme;

#[derive(Clone, Copy)]
pub enum Icon {
    Close,
    Duplicate,
    Reset,
    Folded,
    Unfolded,
}

pub fn button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(theme::ROW), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
    let (painter, lit) = (ui.painter(), response.hovered() || response.has_focus());
    if lit {
        painter.rect_filled(rect, theme::RADIUS, theme::LINE);
    }
    let (centre, stroke) = (rect.center(), Stroke::new(1.3, if lit { theme::BRIGHT } else { theme::DIM }));
    let line = |points: &[(f32, f32)]| {
        painter.line(points.iter().map(|&(x, y)| centre + vec2(x, y)).collect(), stroke);
    };
    match icon {
        Icon::Close => [4.0, -4.0].into_iter().for_each(|y| line(&[(-4.0, -y), (4.0, y)])),
        Icon::Folded => line(&[(-2.0, -4.0), (2.0, 0.0), (-2.0, 4.0)]),
        Icon::Unfolded => line(&[(-4.0, -2.0), (0.0, 2.0), (4.0, -2.0)]),
        Icon::Duplicate => {
            painter.rect_stroke(
                Rect::from_min_size(centre - vec2(2.5, 2.5), vec2(7.0, 7.0)),
                1,
                stroke,
                StrokeKind::Middle,
            );
            line(&[(-5.0, 2.0), (-5.0, -5.0), (2.0, -5.0)]);
        }
        Icon::Reset => {
            let arc = (0..14).map(|i| Vec2::angled(0.4 * i as f32 - 2.5) * 4.5);
            line(&arc.map(|point| (point.x, point.y)).collect::<Vec<_>>());
            line(&[(-4.6, -5.5), (-4.2, -2.0), (-0.8, -2.4)]);
        }
    }
    response.on_hover_text(name)
}
