//! The filmstrip and the grid. Only the cells in sight cost anything.

use egui::style::ScrollAnimation;
use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align, Align2, Color32, Pos2, Rect, Role, ScrollArea, Sense, Stroke, StrokeKind, TextStyle, TextureHandle, Ui,
    Vec2, WidgetInfo, pos2, vec2,
};

use super::Browser;
use crate::document::{Mark, Pick, file_name};
use crate::plan::Size;
use crate::ui::action::Action;
use crate::ui::app::App;
use crate::ui::command::{self, Command};
use crate::ui::theme;

const GRID_WIDTH: f32 = 168.0;
const STRIP_WIDTH: f32 = 96.0;
const LINE: f32 = 15.0;
const PADDING: f32 = 4.0;
/// Thumbnails that are made ready beyond the last in sight.
const AHEAD: usize = 8;
/// As the canvas has it.
const CANVAS_MARGIN: f32 = 12.0;

const CONTEXT_MENU: &[&[Command]] = &[
    &[Command::Reject],
    &[Command::CopyEdit, Command::CopySteps, Command::PasteEdit],
    &[Command::SelectAll, Command::Export],
];

pub fn filmstrip(ui: &mut Ui, app: &mut App, actions: &mut Vec<Action>) {
    ui.style_mut().always_scroll_the_only_direction = true;
    let (size, columns) = (vec2(STRIP_WIDTH, ui.available_height()), app.browser.shoot.count().max(1));
    let area = ScrollArea::horizontal().id_salt("filmstrip").auto_shrink(false);
    area.show_viewport(ui, |ui, seen| cells(ui, app, seen, size, columns, actions));
}

pub fn grid(ui: &mut Ui, app: &mut App, actions: &mut Vec<Action>) {
    egui::Frame::new().inner_margin(theme::GAP).show(ui, |ui| {
        let columns = (ui.available_width() / GRID_WIDTH).max(1.0).floor();
        let width = (ui.available_width() / columns).floor();
        let size = vec2(width, (0.8 * width).round() + 2.0 * LINE);
        app.browser.columns = columns as usize;
        let area = ScrollArea::vertical().id_salt("grid").auto_shrink(false);
        area.show_viewport(ui, |ui, seen| cells(ui, app, seen, size, columns as usize, actions));
    });
}

/// `seen` is the part in sight of a table with cells of this size.
fn cells(ui: &mut Ui, app: &mut App, seen: Rect, size: Vec2, columns: usize, actions: &mut Vec<Action>) {
    let (count, corner) = (app.browser.shoot.count(), ui.max_rect().min);
    if count == 0 {
        ui.centered_and_justified(|ui| ui.weak("No photo passes the filter."));
        return;
    }
    ui.set_min_size(size * vec2(columns as f32, count.div_ceil(columns) as f32));
    let rect =
        |at: usize| Rect::from_min_size(corner + size * vec2((at % columns) as f32, (at / columns) as f32), size);
    let wanted = app.browser.shoot.position().map(|position| (position, seen.width() as usize));
    if let (true, Some((position, _))) = (std::mem::replace(&mut app.browser.revealed, wanted) != wanted, wanted) {
        // With its neighbours, in the filmstrip.
        let margin = if app.browser.in_grid { Vec2::ZERO } else { vec2(size.x, 0.0) };
        ui.scroll_to_rect_animation(rect(position).expand2(margin), None, ScrollAnimation::none());
    }
    let at = |point: Pos2| (point.y / size.y) as usize * columns + ((point.x / size.x) as usize).min(columns - 1);
    let end = (at(seen.max - Vec2::splat(0.5)) + 1).min(count);
    for position in at(seen.min)..end {
        cell(ui, app, position, rect(position).shrink(2.0), actions);
    }
    let Browser { shoot, thumbnails, .. } = &mut app.browser;
    (end..end + AHEAD).filter_map(|position| shoot.at(position)).for_each(|photo| _ = thumbnails.get(&photo.path));
}

fn cell(ui: &Ui, app: &mut App, position: usize, rect: Rect, actions: &mut Vec<Action>) {
    let Browser { shoot, thumbnails, in_grid, .. } = &mut app.browser;
    let Some(photo) = shoot.at(position) else { return };
    let (thumbnail, marks, name) = (thumbnails.get(&photo.path), photo.marks(), file_name(&photo.path));
    let is_current = shoot.position() == Some(position);
    // The arrow keys reach every photo, so Tab need not stop at each.
    let response = ui.interact(rect, ui.make_persistent_id(position), Sense::CLICK);
    let facts = [
        (marks.stars > 0).then(|| Mark::Stars(marks.stars).to_string()),
        marks.rejected.then(|| "rejected".to_owned()),
        thumbnail.is_edited.then(|| "edited".to_owned()),
    ];
    let description = facts.into_iter().flatten().fold(name.clone(), |all, fact| format!("{all}, {fact}"));
    let is_chosen = is_current || photo.selected;
    response.widget_info(|| WidgetInfo::selected(Role::ListBoxOption, true, is_chosen, format!("Photo {description}")));

    let fill = match () {
        _ if photo.selected => theme::RAIL,
        _ if is_current || response.hovered() => theme::LINE,
        _ => theme::CARD,
    };
    let painter = ui.painter();
    painter.rect_filled(rect, theme::RADIUS, fill);
    let inner = rect.shrink(PADDING);
    let (frame, foot) = inner.split_top_bottom_at_y(inner.bottom() - LINE * if *in_grid { 2.0 } else { 1.0 });
    let small = TextStyle::Small.resolve(ui.style());
    match (&thumbnail.texture, &thumbnail.problem) {
        (Some(texture), _) => {
            let shown = paint(ui, texture, frame, frame.size().max_elem());
            if marks.rejected {
                painter.rect_filled(shown, 0, theme::VEIL);
            }
        }
        (None, Some(_)) => _ = painter.text(frame.center(), Align2::CENTER_CENTER, "Cannot show", small, theme::ERROR),
        (None, None) => _ = painter.rect_filled(frame.shrink(PADDING), theme::RADIUS, theme::PANEL),
    }
    let (stars, color) = match marks.rejected {
        true => ("Rejected".to_owned(), theme::ERROR),
        false => ("★".repeat(marks.stars.into()), theme::ACCENT),
    };
    line(ui, pos2(foot.left(), foot.bottom() - LINE), foot.width(), stars, color);
    if thumbnail.is_edited {
        painter.circle_filled(foot.right_bottom() - vec2(4.0, 6.0), 2.5, theme::TEXT);
    }
    if *in_grid {
        line(ui, foot.min + vec2(0.0, 1.0), foot.width(), name, if is_chosen { theme::BRIGHT } else { theme::DIM });
    }
    if is_current {
        painter.rect_stroke(rect, theme::RADIUS, Stroke::new(1.5, theme::ACCENT), StrokeKind::Inside);
    }

    let modifiers = ui.input(|input| input.modifiers);
    let pick = match () {
        _ if modifiers.shift => Pick::Extend,
        _ if modifiers.command => Pick::Toggle,
        _ => Pick::Only,
    };
    if response.double_clicked() && is_current && pick == Pick::Only {
        actions.push(Action::Do(Command::Develop));
    } else if response.clicked() || (response.secondary_clicked() && !photo.selected) {
        actions.push(Action::Pick(position, pick));
    }
    let response = response.on_hover_text(thumbnail.problem.as_ref().unwrap_or(&description));
    response.context_menu(|ui| command::menu(ui, app, CONTEXT_MENU, actions));
}

/// One line of small text, cut to `width`.
fn line(ui: &Ui, corner: Pos2, width: f32, text: String, color: Color32) {
    let job = LayoutJob::simple_singleline(text, TextStyle::Small.resolve(ui.style()), color);
    let job = LayoutJob { wrap: TextWrapping::truncate_at_width(width), halign: Align::LEFT, ..job };
    ui.painter().galley(corner, ui.painter().layout_job(job), color);
}

/// As large as fits in `frame`, with a long edge of at most `most`. Returns where it went.
pub fn paint(ui: &Ui, texture: &TextureHandle, frame: Rect, most: f32) -> Rect {
    let size = texture.resolution_vec2();
    let rect =
        Rect::from_center_size(frame.center(), size * (frame.size() / size).min_elem().min(most / size.max_elem()));
    ui.painter().image(texture.id(), rect, theme::WHOLE_TEXTURE, theme::UNTINTED);
    rect
}

/// `size` is the photo's, once it is known.
pub fn stand_in(ui: &Ui, browser: &mut Browser, size: Option<Size>) {
    let Some(photo) = browser.shoot.current() else { return };
    let (area, texture) = (ui.max_rect(), &browser.thumbnails.get(&photo.path).texture);
    // The last photo must not be taken for this one.
    if size.is_none() || texture.is_some() {
        ui.painter().rect_filled(area, 0, theme::CANVAS);
    }
    let most = size.map_or(f32::INFINITY, |size| size.width.max(size.height) as f32 / ui.pixels_per_point());
    texture.iter().for_each(|texture| _ = paint(ui, texture, area.shrink(CANVAS_MARGIN), most));
}
