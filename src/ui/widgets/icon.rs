//! Small buttons drawn from lines, so that they need no font.

use egui::{Painter, Pos2, Rect, Response, Role, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, vec2};

use super::theme;

#[derive(Clone, Copy)]
pub enum Icon {
    Close,
    Duplicate,
    Reset,
    Folded,
    Unfolded,
    Crop,
    Level,
    Upright,
    TurnLeft,
    TurnRight,
    FlipAcross,
    FlipDown,
    Heal,
    Picker,
    Eraser,
    More,
}

pub fn button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    sized(ui, icon, name, 1.0, false)
}

/// A larger one, for a tool that may be in hand.
pub fn tool(ui: &mut Ui, icon: Icon, name: &str, on: bool) -> Response {
    sized(ui, icon, name, 1.3, on)
}

/// A dot of colour, which is filled while it is `on`.
pub fn swatch(ui: &mut Ui, color: egui::Color32, name: &str, on: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(16.0, theme::ROW), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), on, name));
    if response.hovered() || response.has_focus() {
        ui.painter().rect_filled(rect, theme::RADIUS, theme::LINE);
    }
    let (fill, outline) =
        if on { (color, theme::BRIGHT) } else { (color.gamma_multiply(0.25), color.gamma_multiply(0.7)) };
    ui.painter().circle(rect.center(), 4.5, fill, (1.0, outline));
    response.on_hover_text(name)
}

fn sized(ui: &mut Ui, icon: Icon, name: &str, scale: f32, on: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(scale * theme::ROW), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
    let painter = ui.painter();
    let is_lit = on || response.hovered() || response.has_focus();
    if is_lit {
        painter.rect_filled(rect, theme::RADIUS, theme::LINE);
    }
    let color = if on {
        theme::ACCENT
    } else if is_lit {
        theme::BRIGHT
    } else {
        theme::DIM
    };
    paint(painter, icon, rect.center(), scale, Stroke::new(1.3, color));
    response.on_hover_text(name)
}

/// Points are given from the icon's centre. `s` is 1 or -1, and mirrors a shape.
fn paint(painter: &Painter, icon: Icon, centre: Pos2, scale: f32, stroke: Stroke) {
    let line = |points: &[(f32, f32)]| {
        painter.line(points.iter().map(|&(x, y)| centre + scale * vec2(x, y)).collect(), stroke);
    };
    match icon {
        Icon::Close => {
            line(&[(-4.0, -4.0), (4.0, 4.0)]);
            line(&[(-4.0, 4.0), (4.0, -4.0)]);
        }
        Icon::Folded => line(&[(-2.0, -4.0), (2.0, 0.0), (-2.0, 4.0)]),
        Icon::Unfolded => line(&[(-4.0, -2.0), (0.0, 2.0), (4.0, -2.0)]),
        Icon::Crop => {
            for s in [1.0, -1.0] {
                line(&[(-3.5 * s, -6.0 * s), (-3.5 * s, 3.5 * s), (6.0 * s, 3.5 * s)]);
            }
        }
        Icon::Level => {
            line(&[(6.0, 3.5), (-6.0, 3.5), (5.0, -3.5)]);
            line(&[(1.0, 3.5), (0.8, 1.6), (0.0, -0.3)]);
        }
        Icon::Upright => {
            line(&[(-3.0, -5.0), (3.0, -5.0), (6.0, 5.0), (-6.0, 5.0), (-3.0, -5.0)]);
            line(&[(0.0, -5.0), (0.0, 5.0)]);
        }
        Icon::TurnLeft | Icon::TurnRight => {
            let s = if matches!(icon, Icon::TurnRight) { 1.0 } else { -1.0 };
            // With a picture under the arrow, or it would read as undo.
            line(&[(-6.0, -0.5), (1.0, -0.5), (1.0, 6.0), (-6.0, 6.0), (-6.0, -0.5)].map(|(x, y)| (x * s, y)));
            line(&[(-2.0, -5.0), (1.5, -5.0), (3.8, -4.0), (4.8, -1.8), (4.8, 1.5)].map(|(x, y)| (x * s, y)));
            line(&[(2.8, -0.5), (4.8, 1.7), (6.8, -0.5)].map(|(x, y)| (x * s, y)));
        }
        Icon::FlipAcross | Icon::FlipDown => {
            for s in [1.0, -1.0] {
                let half = [(1.5 * s, -5.0), (6.0 * s, 4.5), (1.5 * s, 4.5), (1.5 * s, -5.0)];
                line(&half.map(|(x, y)| if matches!(icon, Icon::FlipDown) { (y, x) } else { (x, y) }));
            }
        }
        Icon::Heal => {
            line(&[(-6.0, 2.5), (2.5, -6.0), (6.0, -2.5), (-2.5, 6.0), (-6.0, 2.5)]);
            for s in [1.0, -1.0] {
                line(&[(-3.2 * s, -0.3 * s), (0.3 * s, 3.2 * s)]);
            }
        }
        Icon::Eraser => {
            line(&[(6.0, 5.5), (-2.5, 5.5), (-6.0, 2.0), (1.5, -5.5), (6.0, -1.0), (-0.5, 5.5)]);
            line(&[(-2.8, -1.2), (1.7, 3.3)]);
        }
        Icon::More => {
            for x in [-4.5, 0.0, 4.5] {
                painter.circle_filled(centre + vec2(scale * x, 0.0), 1.2, stroke.color);
            }
        }
        Icon::Picker => {
            line(&[(0.5, -2.5), (-4.8, 2.8), (-5.5, 5.5), (-2.8, 4.8), (2.5, -0.5)]);
            line(&[(-0.8, -3.8), (3.8, 0.8)]);
            line(&[(0.7, -2.3), (3.8, -5.4), (5.4, -3.8), (2.3, -0.7)]);
        }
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
}
