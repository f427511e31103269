//! The filmstrip and the grid. Only the cells in sight cost anything.

use egui::style::ScrollAnimation;
use egui::{Pos2, Rect, ScrollArea, Ui, Vec2, vec2};

use super::cell::{Cell, LINE};
use super::thumbnails::Thumbnails;
use crate::document::Shoot;
use crate::ui::action::Action;
use crate::ui::commands::CommandState;
use crate::ui::widgets::theme;

pub const USUAL_WIDTH: f32 = 168.0;
const STRIP_WIDTH: f32 = 96.0;
/// Thumbnails that are made ready beyond the last in sight.
const AHEAD: usize = 8;

#[derive(Clone, Copy)]
pub struct CellsView<'a> {
    pub shoot: &'a Shoot,
    pub commands: &'a CommandState,
}

/// Equal cells in rows. The filmstrip is one long row.
#[derive(Clone, Copy)]
struct Table {
    cell: Vec2,
    columns: usize,
    is_grid: bool,
}

impl Table {
    /// From the table's corner.
    fn rect(self, position: usize) -> Rect {
        let place = vec2((position % self.columns) as f32, (position / self.columns) as f32);
        Rect::from_min_size((self.cell * place).to_pos2(), self.cell)
    }

    fn position_at(self, point: Pos2) -> usize {
        let row = (point.y / self.cell.y) as usize;
        let column = (point.x / self.cell.x) as usize;
        row * self.columns + column.min(self.columns - 1)
    }
}

#[derive(Clone, Copy, PartialEq)]
struct ScrolledTo {
    position: usize,
    view_width: usize,
    columns: usize,
}

#[derive(Default)]
pub struct Cells {
    /// The grid's, as last drawn.
    columns: usize,
    /// The view scrolls to the current photo only when this changes, so that the user can scroll away from it.
    scrolled_to: Option<ScrolledTo>,
}

impl Cells {
    pub fn columns(&self) -> usize {
        self.columns.max(1)
    }

    pub fn scroll_to_current(&mut self) {
        self.scrolled_to = None;
    }

    pub fn filmstrip(
        &mut self,
        ui: &mut Ui,
        view: CellsView<'_>,
        thumbnails: &mut Thumbnails,
        actions: &mut Vec<Action>,
    ) {
        ui.style_mut().always_scroll_the_only_direction = true;
        let table = Table {
            cell: vec2(STRIP_WIDTH, ui.available_height()),
            columns: view.shoot.count().max(1),
            is_grid: false,
        };
        let area = ScrollArea::horizontal().id_salt("filmstrip").auto_shrink(false);
        area.show_viewport(ui, |ui, seen| self.cells(ui, view, table, seen, thumbnails, actions));
    }

    /// The cells are at least `least_width` wide, and fill each row.
    pub fn grid(
        &mut self,
        ui: &mut Ui,
        view: CellsView<'_>,
        least_width: f32,
        thumbnails: &mut Thumbnails,
        actions: &mut Vec<Action>,
    ) {
        egui::Frame::new().inner_margin(theme::GAP).show(ui, |ui| {
            self.columns = (ui.available_width() / least_width).max(1.0) as usize;
            let width = (ui.available_width() / self.columns as f32).floor();
            let table =
                Table { cell: vec2(width, (0.8 * width).round() + 2.0 * LINE), columns: self.columns, is_grid: true };
            let area = ScrollArea::vertical().id_salt("grid").auto_shrink(false);
            area.show_viewport(ui, |ui, seen| self.cells(ui, view, table, seen, thumbnails, actions));
        });
    }

    /// `seen` is the part of the table that is in sight.
    fn cells(
        &mut self,
        ui: &mut Ui,
        view: CellsView<'_>,
        table: Table,
        seen: Rect,
        thumbnails: &mut Thumbnails,
        actions: &mut Vec<Action>,
    ) {
        let count = view.shoot.count();
        if count == 0 {
            ui.centered_and_justified(|ui| ui.weak("No photo passes the filter."));
            return;
        }
        let corner = ui.max_rect().min.to_vec2();
        ui.set_min_size(table.cell * vec2(table.columns as f32, count.div_ceil(table.columns) as f32));

        let current = view.shoot.position().map(|position| ScrolledTo {
            position,
            view_width: seen.width() as usize,
            columns: table.columns,
        });
        if current != self.scrolled_to
            && let Some(ScrolledTo { position, .. }) = current
        {
            // The filmstrip also shows the current photo's neighbours.
            let margin = if table.is_grid { Vec2::ZERO } else { vec2(table.cell.x, 0.0) };
            ui.scroll_to_rect_animation(
                table.rect(position).translate(corner).expand2(margin),
                None,
                ScrollAnimation::none(),
            );
        }
        self.scrolled_to = current;

        thumbnails.suit(table.cell.x * ui.pixels_per_point());
        let end = table.position_at(seen.max - Vec2::splat(0.5)) + 1;
        for position in table.position_at(seen.min)..end + AHEAD {
            let Some(photo) = view.shoot.at(position) else { break };
            let thumbnail = thumbnails.get(&photo.id);
            if position < end {
                let cell = Cell {
                    photo,
                    thumbnail,
                    position,
                    rect: table.rect(position).translate(corner).shrink(2.0),
                    is_current: current.is_some_and(|current| current.position == position),
                    shows_name: table.is_grid,
                };
                cell.show(ui, view.commands, actions);
            }
        }
    }
}
