//! The filmstrip and the grid. Only the cells in sight cost anything.

use egui::style::ScrollAnimation;
use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align, Align2, Color32, Pos2, Rect, Role, ScrollArea, Sense, Stroke, StrokeKind, TextStyle, Ui, Vec2, WidgetInfo,
    pos2, vec2,
};

use crate::document::{Mark, Photo, Pick, Shoot, file_name};

use super::thumbnails::{Thumbnail, Thumbnails, paint_thumbnail};
use crate::ui::action::{Action, Command};
use crate::ui::commands::{self, CommandState};
use crate::ui::widgets::theme;

const GRID_WIDTH: f32 = 168.0;
const STRIP_WIDTH: f32 = 96.0;
const LINE: f32 = 15.0;
const PADDING: f32 = 4.0;
/// Thumbnails that are made ready beyond the last in sight.
const AHEAD: usize = 8;

const CONTEXT_MENU: &[&[Command]] = &[
    &[Command::Reject],
    &[Command::CopyEdit, Command::CopySteps, Command::PasteEdit],
    &[Command::ShareLook, Command::MatchToCurrent],
    &[Command::SelectAll, Command::Export],
];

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

    pub fn grid(&mut self, ui: &mut Ui, view: CellsView<'_>, thumbnails: &mut Thumbnails, actions: &mut Vec<Action>) {
        egui::Frame::new().inner_margin(theme::GAP).show(ui, |ui| {
            self.columns = (ui.available_width() / GRID_WIDTH).max(1.0) as usize;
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

        let current = view.shoot.position().map(|position| ScrolledTo { position, view_width: seen.width() as usize });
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

        let end = table.position_at(seen.max - Vec2::splat(0.5)) + 1;
        for position in table.position_at(seen.min)..end + AHEAD {
            let Some(photo) = view.shoot.at(position) else { break };
            let thumbnail = thumbnails.get(&photo.path);
            if position < end {
                let cell = Cell {
                    photo,
                    thumbnail,
                    position,
                    rect: table.rect(position).translate(corner).shrink(2.0),
                    is_current: view.shoot.position() == Some(position),
                    shows_name: table.is_grid,
                };
                cell.show(ui, view.commands, actions);
            }
        }
    }
}

struct Cell<'a> {
    photo: &'a Photo,
    thumbnail: &'a Thumbnail,
    position: usize,
    rect: Rect,
    is_current: bool,
    shows_name: bool,
}

impl Cell<'_> {
    fn is_chosen(&self) -> bool {
        self.is_current || self.photo.selected
    }

    fn description(&self) -> String {
        let marks = self.photo.marks();
        let mut text = file_name(&self.photo.path);
        if marks.stars > 0 {
            text += &format!(", {}", Mark::Stars(marks.stars));
        }
        if marks.rejected {
            text += ", rejected";
        }
        if self.thumbnail.is_edited {
            text += ", edited";
        }
        text
    }

    fn show(&self, ui: &Ui, state: &CommandState, actions: &mut Vec<Action>) {
        // The arrow keys reach every photo, so Tab need not stop at each.
        let response = ui.interact(self.rect, ui.make_persistent_id(self.position), Sense::CLICK);
        let description = self.description();
        response.widget_info(|| {
            WidgetInfo::selected(Role::ListBoxOption, true, self.is_chosen(), format!("Photo {description}"))
        });
        self.paint(ui, response.hovered());

        let modifiers = ui.input(|input| input.modifiers);
        let pick = if modifiers.shift {
            Pick::Extend
        } else if modifiers.command {
            Pick::Toggle
        } else {
            Pick::Only
        };
        if response.double_clicked() && self.is_current && pick == Pick::Only {
            actions.push(Action::Do(Command::Develop));
        } else if response.clicked() || (response.secondary_clicked() && !self.photo.selected) {
            actions.push(Action::GoToPhoto(self.position, pick));
        }
        let response = response.on_hover_text(self.thumbnail.problem.as_ref().unwrap_or(&description));
        response.context_menu(|ui| commands::menu(ui, state, CONTEXT_MENU, actions));
    }

    fn paint(&self, ui: &Ui, is_hovered: bool) {
        let painter = ui.painter();
        let marks = self.photo.marks();
        let fill = if self.photo.selected {
            theme::RAIL
        } else if self.is_current || is_hovered {
            theme::LINE
        } else {
            theme::CARD
        };
        painter.rect_filled(self.rect, theme::RADIUS, fill);

        let inner = self.rect.shrink(PADDING);
        let lines = if self.shows_name { 2.0 } else { 1.0 };
        let (frame, foot) = inner.split_top_bottom_at_y(inner.bottom() - lines * LINE);
        if let Some(texture) = &self.thumbnail.texture {
            let shown = paint_thumbnail(ui, texture, frame, frame.size().max_elem());
            if marks.rejected {
                painter.rect_filled(shown, 0, theme::VEIL);
            }
        } else if self.thumbnail.problem.is_some() {
            let font = TextStyle::Small.resolve(ui.style());
            painter.text(frame.center(), Align2::CENTER_CENTER, "Cannot show", font, theme::ERROR);
        } else {
            painter.rect_filled(frame.shrink(PADDING), theme::RADIUS, theme::PANEL);
        }

        let last_line = pos2(foot.left(), foot.bottom() - LINE);
        if marks.rejected {
            line(ui, last_line, foot.width(), "Rejected".to_owned(), theme::ERROR);
        } else {
            line(ui, last_line, foot.width(), "★".repeat(marks.stars.into()), theme::ACCENT);
        }
        if self.thumbnail.is_edited {
            painter.circle_filled(foot.right_bottom() - vec2(4.0, 6.0), 2.5, theme::TEXT);
        }
        if self.shows_name {
            let color = if self.is_chosen() { theme::BRIGHT } else { theme::DIM };
            line(ui, foot.min + vec2(0.0, 1.0), foot.width(), file_name(&self.photo.path), color);
        }
        if self.is_current {
            painter.rect_stroke(self.rect, theme::RADIUS, Stroke::new(1.5, theme::ACCENT), StrokeKind::Inside);
        }
    }
}

/// One line of small text, cut to `width`.
fn line(ui: &Ui, corner: Pos2, width: f32, text: String, color: Color32) {
    let job = LayoutJob::simple_singleline(text, TextStyle::Small.resolve(ui.style()), color);
    let job = LayoutJob { wrap: TextWrapping::truncate_at_width(width), halign: Align::LEFT, ..job };
    ui.painter().galley(corner, ui.painter().layout_job(job), color);
}
