//! One version's picture and caption, and where each goes.

use egui::{Align2, Rect, Response, Role, Sense, Stroke, StrokeKind, TextStyle, Ui, Vec2, WidgetInfo, vec2};

use crate::pipeline::{Row, RowKind, Timings, View};
use crate::plan::Size;
use crate::ui::action::NamedRecipe;
use crate::ui::rendering::Preview;
use crate::ui::widgets::text::milliseconds;
use crate::ui::widgets::theme;

const CAPTION: f32 = 24.0;

pub struct Cell {
    pub version: NamedRecipe,
    /// `None` until the first picture has come.
    pub preview: Option<Result<Preview, String>>,
}

#[derive(Clone, Copy)]
pub struct CellView {
    pub index: usize,
    pub rect: Rect,
    pub view: View,
    /// The size of the photo with the present edit.
    pub full: Size,
    pub is_present_edit: bool,
    /// The arrow keys are on it.
    pub is_pointed: bool,
    pub varied_step: Option<usize>,
}

impl Cell {
    /// This version's size, which is taken to be `full` until its picture has come.
    pub fn photo_size(&self, full: Size) -> Size {
        match &self.preview {
            Some(Ok(preview)) => preview.frame.full,
            _ => full,
        }
    }

    pub fn show(&self, ui: &Ui, cell: CellView) -> Response {
        let name = &self.version.name;
        let response =
            ui.interact(cell.rect, ui.make_persistent_id(("version", cell.index)), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, cell.is_present_edit, format!("Take {name}")));

        let painter = ui.painter_at(cell.rect);
        let picture = self.picture_rect(cell, ui.pixels_per_point());
        let font = TextStyle::Body.resolve(ui.style());
        let mut caption = name.clone();
        painter.rect_filled(picture, 0, theme::CARD);
        match &self.preview {
            Some(Ok(Preview { frame, texture })) => {
                painter.image(texture.id(), picture, theme::WHOLE_TEXTURE, theme::UNTINTED);
                caption += &note(&frame.timings, cell.varied_step);
            }
            Some(Err(problem)) => {
                let galley =
                    painter.layout(problem.clone(), font.clone(), theme::ERROR, picture.width() - 2.0 * theme::GAP);
                painter.galley(picture.min + Vec2::splat(theme::GAP), galley, theme::ERROR);
            }
            None => {}
        }
        let color = if cell.is_present_edit { theme::ACCENT } else { theme::TEXT };
        let fits =
            painter.layout_no_wrap(caption.clone(), font.clone(), color).size().x < cell.rect.width() - theme::GAP;
        let place = picture.center_bottom() + vec2(0.0, CAPTION / 2.0);
        painter.text(place, Align2::CENTER_CENTER, if fits { &caption } else { name }, font, color);
        if response.hovered() || cell.is_pointed {
            painter.rect_stroke(picture, 0, Stroke::new(2.0, theme::BRIGHT), StrokeKind::Outside);
        }
        if fits { response } else { response.on_hover_text(caption) }
    }

    /// On whole screen pixels, or the picture would be resampled.
    fn picture_rect(&self, cell: CellView, pixels_per_point: f32) -> Rect {
        let whole = cell.view.size.rect();
        let placed = cell.view.placement(self.photo_size(cell.full)).intersection(whole).unwrap_or(whole);
        let corner = (picture_area(cell.rect).min * pixels_per_point).round();
        let point = |x: i32, y: i32| (corner + vec2(x as f32, y as f32)) / pixels_per_point;
        Rect::from_min_max(point(placed.x0, placed.y0), point(placed.x1, placed.y1))
    }
}

/// What follows a name: that the picture is a draft, or else what the varied step's kernels took.
fn note(timings: &Timings, varied_step: Option<usize>) -> String {
    if timings.level > 0 {
        return "   (draft)".to_owned();
    }
    let is_varied = |row: &&Row| varied_step.is_some_and(|step| row.steps.contains(&step));
    let times: Vec<f64> = timings.of(RowKind::Kernel).filter(is_varied).map(|row| row.ms).collect();
    if !times.is_empty() {
        format!("   ({} ms)", milliseconds(times.iter().sum()))
    } else if timings.rows.iter().any(|row| is_varied(&row)) {
        "   (cached)".to_owned()
    } else {
        String::new()
    }
}

pub fn picture_area(cell: Rect) -> Rect {
    cell.with_max_y(cell.bottom() - CAPTION).shrink(3.0)
}

/// Equal cells in the middle of `area`, in as many columns as show a photo of this size largest.
pub fn layout(area: Rect, count: usize, photo: Size, is_zoomed: bool) -> Vec<Rect> {
    let photo = vec2(photo.width as f32, photo.height as f32);
    let table = |columns: usize| vec2(columns as f32, count.div_ceil(columns) as f32);
    let scale = |columns: usize| ((area.size() / table(columns) - vec2(0.0, CAPTION)) / photo).min_elem();
    // The fewest columns for each number of rows, so that four make a square.
    let columns =
        (1..=count).map(|rows| count.div_ceil(rows)).max_by(|&a, &b| scale(a).total_cmp(&scale(b))).unwrap_or(1);
    let fitted = photo * scale(columns).max(0.0) + vec2(0.0, CAPTION);
    let size = if is_zoomed { area.size() / table(columns) } else { fitted }.floor();
    let corner = area.center() - size * table(columns) / 2.0;
    let place = |index: usize| vec2((index % columns) as f32, (index / columns) as f32);
    (0..count).map(|index| Rect::from_min_size(corner + size * place(index), size)).collect()
}
