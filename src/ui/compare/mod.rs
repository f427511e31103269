//! Several versions of the photo side by side, of which a click takes one: a test strip, or the snapshots. `photos`
//! does the like for different photos.

mod cell;
mod photos;
mod versions;

use cell::{Cell, CellView};
use egui::{Key, Label, Panel, RichText, Ui, Vec2};
pub use photos::{PhotoComparison, PhotosView};
use versions::{TestStrip, Versions};

use super::action::{Action, NamedRecipe, Target};
use super::commands::ComparisonKind;
use super::rendering::Rendering;
use super::widgets::keys::take_key;
use super::widgets::theme;
use crate::document::Document;
use crate::pipeline::{Jobs, View, ViewRequest, Zoom};
use crate::plan::{OutputColor, Size};

/// The hint in the bar shows only if it has this much room.
const HINT_WIDTH: f32 = 130.0;

pub struct CompareView<'a> {
    pub document: &'a Document,
    /// The edited photo's size.
    pub full: Size,
    pub display: &'a OutputColor,
    pub jobs: Jobs,
}

pub struct Comparison {
    pub cells: Vec<Cell>,
    /// Without one, the snapshots are compared.
    strip: Option<TestStrip>,
    title: String,
    /// The cell that the arrow keys are on.
    pointed: Option<usize>,
    /// The middle of the part that shows at 100%. Without one, the whole photo shows.
    centre: Option<[f64; 2]>,
    rendering: Option<Rendering>,
}

impl Comparison {
    /// `zoom` is the canvas's: the versions show the whole photo if it does, and otherwise the same spot.
    pub fn of_snapshots(zoom: Zoom) -> Self {
        let centre = if let Zoom::At { centre, .. } = zoom { Some(centre) } else { None };
        Self { cells: Vec::new(), strip: None, title: String::new(), pointed: None, centre, rendering: None }
    }

    pub fn test_strip(target: Target, key: String, zoom: Zoom) -> Self {
        Self { strip: Some(TestStrip::new(target, key)), ..Self::of_snapshots(zoom) }
    }

    pub fn kind(&self) -> ComparisonKind {
        if self.strip.is_some() { ComparisonKind::TestStrip } else { ComparisonKind::Snapshots }
    }

    pub fn show(&mut self, ui: &mut Ui, compare: CompareView<'_>, actions: &mut Vec<Action>) {
        let full = compare.full;
        Panel::top("compare").frame(theme::bar()).show(ui, |ui| self.bar(ui, full, actions));
        let versions = match &self.strip {
            Some(strip) => strip.versions(compare.document),
            None => Some(versions::of_snapshots(compare.document)),
        };
        let Some(Versions { title, all, present, varied_step }) = versions else {
            actions.push(Action::CloseComparison);
            return;
        };
        self.title = title;
        self.fill_cells(all);

        let area = ui.available_rect_before_wrap().shrink(theme::GAP);
        let rects = cell::layout(area, self.cells.len(), full, self.centre.is_some());
        let pixels = (cell::picture_area(rects[0]).size() * ui.pixels_per_point()).max(Vec2::splat(1.0));
        let zoom = self.centre.map_or(Zoom::Fit, |centre| Zoom::At { scale: 1.0, centre });
        let view = View { size: Size::new(pixels.x as i32, pixels.y as i32), zoom };
        self.render(ui.ctx(), compare, view, varied_step);

        let present = self.cells.iter().rposition(|cell| cell.version.recipe == present);
        let mut taken = self.follow_keys(ui.ctx(), present);
        for (index, rect) in rects.into_iter().enumerate() {
            let is_present_edit = present == Some(index);
            let is_pointed = self.pointed == Some(index);
            let cell = &self.cells[index];
            let response =
                cell.show(ui, CellView { index, rect, view, full, is_present_edit, is_pointed, varied_step });
            if response.clicked() {
                taken = Some(index);
            }
            if self.centre.is_some() && response.drag_delta() != Vec2::ZERO {
                self.centre = Some(panned(view, cell.photo_size(full), response.drag_delta() * ui.pixels_per_point()));
            }
        }
        if let Some(index) = taken {
            let NamedRecipe { name, recipe } = &self.cells[index].version;
            let title = if self.strip.is_some() { &self.title } else { "Snapshot" };
            actions.push(Action::ReplaceSteps(recipe.steps.clone(), format!("{title} {name}")));
        }
        if taken.is_some() || take_key(ui.ctx(), Key::Escape) {
            actions.push(Action::CloseComparison);
        }
    }

    fn fill_cells(&mut self, versions: Vec<NamedRecipe>) {
        if versions.iter().eq(self.cells.iter().map(|cell| &cell.version)) {
            return;
        }
        let mut old_cells = std::mem::take(&mut self.cells);
        for version in versions {
            // The old picture stands in while another slider moves, unless it would be of another value.
            let old = old_cells.iter_mut().find(|old| old.version.name == version.name);
            self.cells.push(Cell { version, preview: old.and_then(|old| old.preview.take()) });
        }
        self.rendering = None;
    }

    /// Starts again if the cells or the view have changed, and takes in the pictures that have come.
    fn render(&mut self, ctx: &egui::Context, compare: CompareView<'_>, view: View, varied_step: Option<usize>) {
        self.rendering.take_if(|rendering| rendering.view != view);
        if self.rendering.is_none() {
            let request = |cell: &Cell| {
                let edit = compare.document.edit_with(cell.version.recipe.clone()).ready()?;
                // As in a drag, the steps before the one that varies come from the cache.
                let request = ViewRequest::new(edit, view);
                Some(ViewRequest { display: compare.display.clone(), editing: varied_step, dragging: true, ..request })
            };
            let Some(requests) = self.cells.iter().map(request).collect() else { return };
            self.rendering = Some(Rendering::start(ctx.clone(), compare.jobs, requests, view, compare.full));
        }
        let Some(rendering) = &self.rendering else { return };
        while let Some((index, preview)) = rendering.receive(ctx) {
            self.cells[index].preview = Some(preview);
        }
    }

    fn bar(&mut self, ui: &mut Ui, full: Size, actions: &mut Vec<Action>) {
        theme::from_right(ui, |ui| {
            if ui.button("Close").clicked() {
                actions.push(Action::CloseComparison);
            }
            if ui.selectable_label(self.centre.is_some(), "100%").on_hover_text("Drag a picture to pan.").clicked() {
                self.centre = if self.centre.is_some() { None } else { Some(full.sides().map(|side| side / 2.0)) };
                for cell in &mut self.cells {
                    cell.preview = None;
                }
            }
            if let Some(strip) = &mut self.strip {
                ui.separator();
                strip.buttons(ui);
            }
            theme::from_left(ui, |ui| {
                ui.add(Label::new(RichText::new(&self.title).color(theme::BRIGHT)).truncate());
                if ui.available_width() > HINT_WIDTH {
                    ui.weak("Click one to take it.");
                }
            });
        });
    }

    /// The arrow keys start at the `present` edit's cell. Returns the cell that Enter took.
    fn follow_keys(&mut self, ctx: &egui::Context, present: Option<usize>) -> Option<usize> {
        let pressed = |key| !ctx.egui_wants_keyboard_input() && take_key(ctx, key);
        let by = isize::from(pressed(Key::ArrowRight)) - isize::from(pressed(Key::ArrowLeft));
        if by != 0 {
            self.pointed = Some(self.pointed.or(present).unwrap_or(0).saturating_add_signed(by));
        }
        self.pointed = self.pointed.map(|index| index.min(self.cells.len() - 1));
        if pressed(Key::Enter) { self.pointed } else { None }
    }
}

/// The centre of a view at 100% after its picture is dragged by so many pixels. It starts from where the picture
/// really is, so that pushing against an edge builds up no slack.
fn panned(view: View, photo: Size, by: Vec2) -> [f64; 2] {
    let placed = view.placement(photo);
    [
        f64::from(view.size.width) / 2.0 - f64::from(placed.x0) - f64::from(by.x),
        f64::from(view.size.height) / 2.0 - f64::from(placed.y0) - f64::from(by.y),
    ]
}
