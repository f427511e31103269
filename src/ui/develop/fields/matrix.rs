//! A matrix's weights, in a grid that can grow and shrink around its centre.

use egui::{Button, DragValue, Grid, ScrollArea, Ui};

use super::typed;
use crate::filters::{Param, Rows, RowsKind};
use crate::ui::widgets::theme;

/// Five fit across a card.
const CELL_WIDTH: f32 = 49.0;

/// The new weights, if they changed.
pub fn show(ui: &mut Ui, param: &Param, rows: &Rows) -> Option<Rows> {
    let height = rows.len() as isize;
    let width = rows[0].len() as isize;
    let grown = |by: isize| -> Rows {
        let weight =
            |y: isize, x: isize| rows.get(y as usize).and_then(|row| row.get(x as usize)).copied().unwrap_or(0.0);
        (-by..height + by).map(|y| (-by..width + by).map(|x| weight(y, x)).collect::<Vec<f64>>()).collect()
    };
    let mut changed = None;
    theme::from_right(ui, |ui| {
        for (label, resized) in [("Larger", grown(1)), ("Smaller", grown(-1))] {
            if ui.add_enabled(RowsKind::Matrix.allows(&resized), Button::new(label).small()).clicked() {
                changed = Some(resized);
            }
        }
        theme::from_left(ui, |ui| ui.label(format!("{}, {width} × {height}", param.label)).on_hover_text(&*param.help));
    });
    let mut weights: Vec<Vec<f64>> = rows.iter().map(|row| row.to_vec()).collect();
    ScrollArea::horizontal().show(ui, |ui| {
        Grid::new("weights").spacing([2.0, 2.0]).show(ui, |ui| {
            for (y, row) in (1..).zip(&mut weights) {
                for (x, weight) in (1..).zip(row) {
                    let field = DragValue::new(weight).speed(0.05).max_decimals(4).custom_parser(typed::decimal);
                    ui.add_sized([CELL_WIDTH, theme::ROW], field).accessible_name(format!("Row {y}, column {x}"));
                }
                ui.end_row();
            }
        })
    });
    changed.or(Some(weights.into_iter().collect()).filter(|edited| edited != rows))
}
