//! The corners of a box mask.

use egui::{CursorIcon, Rect};

use super::surface::Surface;
use crate::filters::{Value, Values};
use crate::ui::action::{Action, Target};
use crate::ui::widgets::theme;

pub fn show(surface: &Surface<'_>, target: Target, values: &Values, actions: &mut Vec<Action>) {
    surface.cursor(CursorIcon::Crosshair);
    let old: Vec<[f64; 2]> = values.rows("corners").iter().map(|row| [row[0], row[1]]).collect();
    surface.line(old.iter().chain(&old[..1]).map(|&corner| surface.position(corner)).collect(), theme::BRIGHT);
    let mut corners = old.clone();
    let middle = [0, 1].map(|axis| old.iter().map(|corner| corner[axis]).sum::<f64>() / 4.0);
    if let Some(to) = surface.handle("Box middle", middle) {
        let by = surface.position(to) - surface.position(middle);
        corners = old.iter().map(|&corner| surface.place(surface.position(corner) + by)).collect();
    }
    for (number, corner) in (1..).zip(&mut corners) {
        *corner = surface.handle(&format!("Box corner {number}"), *corner).unwrap_or(*corner);
    }
    if let Some(drag) = surface.dragged() {
        let rect = Rect::from_two_pos(drag.from, drag.to);
        corners = [rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom()]
            .map(|at| surface.place(at))
            .into();
    }
    if corners != old {
        actions.push(Action::set(target, "corners", Value::Rows(corners.into_iter().collect())));
    }
}
