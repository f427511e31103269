//! Several versions of the photo side by side, of which a click takes one: a test strip, or the snapshots.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};

use egui::{
    Align2, Button, ColorImage, Key, Label, Panel, Rect, RichText, Role, Sense, Stroke, StrokeKind, TextStyle,
    TextureHandle, TextureOptions, Ui, Vec2, WidgetInfo, vec2,
};

use super::action::Action;
use super::develop::Owner;
use super::theme;
use crate::document::thumbnail::level_for;
use crate::document::{Document, test_strip};
use crate::filters::{Kind, Param, Value};
use crate::pipeline::{Edit, Errands, Error, Frame, RowKind, Timings, View, ViewRequest, Zoom};
use crate::plan::{OutputColor, Size};
use crate::recipe::Recipe;

const CAPTION: f32 = 24.0;
const HINT_WIDTH: f32 = 130.0;
const NARROWEST: f64 = 1.0 / 64.0;

#[derive(Clone, Copy)]
pub struct Strip {
    /// A basic control's step is added only with the value that is taken.
    owner: Owner,
    param: &'static Param,
    count: usize,
    spread: f64,
}

pub struct Proof {
    caption: String,
    recipe: Recipe,
    pub shown: Option<Result<(Frame, TextureHandle), String>>,
}

type Rendered = Result<(Frame, ColorImage), Error>;

/// A render of all the proofs. Dropping it stops that.
struct Order {
    view: View,
    cancel: Arc<AtomicBool>,
    results: Receiver<(usize, Rendered)>,
}

impl Drop for Order {
    fn drop(&mut self) {
        self.cancel.store(true, Ordering::Relaxed);
    }
}

pub struct Proofs {
    /// Without one, the proofs are of the snapshots.
    strip: Option<Strip>,
    pub proofs: Vec<Proof>,
    title: String,
    /// The proof that the arrow keys are on.
    pointed: Option<usize>,
    /// The middle of the part that shows at 100%. Without one, the whole photo shows.
    centre: Option<[f64; 2]>,
    order: Option<Order>,
}

impl Proofs {
    pub fn of_snapshots(zoom: Zoom) -> Self {
        let centre = if let Zoom::At { centre, .. } = zoom { Some(centre) } else { None };
        Self { strip: None, proofs: Vec::new(), title: "Snapshots".to_owned(), pointed: None, centre, order: None }
    }

    pub fn test_strip(owner: Owner, param: &'static Param, zoom: Zoom) -> Self {
        Self { strip: Some(Strip { owner, param, count: 6, spread: 0.5 }), ..Self::of_snapshots(zoom) }
    }

    pub fn is_test_strip(&self) -> bool {
        self.strip.is_some()
    }

    /// Each proof's caption and recipe. `None` if the step has gone.
    fn wanted(&mut self, document: &Document) -> Option<Vec<(String, Recipe)>> {
        let recipe = document.recipe();
        let Some(Strip { owner, param, count, spread }) = self.strip else {
            let snapshots = document.snapshots.iter();
            let readable = snapshots.filter_map(|one| Some((one.name.clone(), Recipe::new(one.steps.clone().ok()?))));
            let mut wanted: Vec<_> = readable.collect();
            let is_there = wanted.iter().any(|(_, snapshot)| snapshot == recipe);
            wanted.extend((!is_there).then(|| ("Now".to_owned(), recipe.clone())));
            return Some(wanted);
        };
        let (recipe, index) = owner.placed(recipe)?;
        let (Kind::Number(number), Ok((_, Value::Number(now)))) =
            (&param.kind, recipe.steps[index].setting(param.name))
        else {
            return None;
        };
        let title = recipe.steps[index].title();
        self.title = if title == param.label { title.to_owned() } else { format!("{title}: {}", param.label) };
        let variant = |value: f64| {
            let mut recipe = recipe.clone();
            recipe.steps[index].set(param.name, Value::Number(value)).ok()?;
            // A step that is switched off would look the same in all of them.
            recipe.steps[index].enabled = true;
            recipe.follow_crops(document.recipe(), document.recipe(), document.picture.size());
            Some((param.with_unit(value), recipe))
        };
        test_strip::values(*number, now, count, spread).into_iter().map(variant).collect()
    }

    /// `full` is the edited photo's size. Returns whether it stays open.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        document: &Document,
        full: Size,
        (errands, display): (Errands, &OutputColor),
        actions: &mut Vec<Action>,
    ) -> bool {
        let closed = Panel::top("proofs").frame(theme::bar()).show(ui, |ui| self.bar(ui, full)).inner;
        let Some(wanted) = self.wanted(document) else { return false };
        if !wanted.iter().map(|(name, recipe)| (name, recipe)).eq(self.proofs.iter().map(|p| (&p.caption, &p.recipe))) {
            // The old pictures stand in while a slider moves, unless they would be of other values.
            let mut old = std::mem::take(&mut self.proofs);
            let proof = |(caption, recipe)| {
                let shown = old.iter_mut().find(|old| old.caption == caption).and_then(|old| old.shown.take());
                Proof { caption, recipe, shown }
            };
            (self.proofs, self.order) = (wanted.into_iter().map(proof).collect(), None);
        }
        let cells =
            layout(ui.available_rect_before_wrap().shrink(theme::GAP), self.proofs.len(), full, self.centre.is_some());
        let pixels = (picture_area(cells[0]).size() * ui.pixels_per_point()).max(Vec2::splat(1.0));
        let zoom = self.centre.map_or(Zoom::Fit, |centre| Zoom::At { scale: 1.0, centre });
        let view = View { size: Size::new(pixels.x as i32, pixels.y as i32), zoom };
        if self.order.as_ref().is_none_or(|order| order.view != view) {
            self.order = Some(self.render(ui.ctx().clone(), document, (view, full), errands, display));
        }
        for (index, result) in self.order.iter().flat_map(|order| order.results.try_iter()) {
            let load = |(frame, image)| (frame, ui.ctx().load_texture("proof", image, TextureOptions::LINEAR));
            self.proofs[index].shown = Some(result.map(load).map_err(|error| error.to_string()));
        }

        let placed = self.strip.and_then(|strip| strip.owner.placed(document.recipe()));
        let present = placed.as_ref().map_or(document.recipe(), |(recipe, _)| recipe);
        let now = self.proofs.iter().rposition(|proof| proof.recipe == *present);
        let (mut taken, escaped) = self.keys(ui, now);
        let step = placed.as_ref().map(|(_, index)| index + 1);
        for (index, &cell) in cells.iter().enumerate() {
            taken = taken.or(self.cell(ui, index, cell, (view, full), now == Some(index), step).then_some(index));
        }
        actions.extend(taken.map(|index| {
            let Proof { caption, recipe, .. } = &self.proofs[index];
            let title = if self.strip.is_some() { &self.title } else { "Snapshot" };
            Action::Replace(recipe.steps.clone(), format!("{title} {caption}"))
        }));
        !closed && !escaped && taken.is_none()
    }

    /// Drafts of all, then the exact pictures. As in a drag, the steps before the one that varies come from the cache.
    fn render(
        &self,
        ctx: egui::Context,
        document: &Document,
        (view, full): (View, Size),
        errands: Errands,
        display: &OutputColor,
    ) -> Order {
        let editing = self.strip.and_then(|strip| strip.owner.placed(document.recipe())).map(|(_, index)| index + 1);
        let request = |proof: &Proof| {
            let edit = Edit { picture: document.picture.clone(), recipe: proof.recipe.clone() };
            ViewRequest { display: display.clone(), editing, dragging: true, ..ViewRequest::new(edit, view) }
        };
        let requests: Vec<ViewRequest> = self.proofs.iter().map(request).collect();
        let ((sender, results), cancel) = (channel(), Arc::<AtomicBool>::default());
        let cancelled = Arc::clone(&cancel);
        std::thread::spawn(move || {
            for level in Some(level_for(view, full)).filter(|&draft| draft > 0).into_iter().chain([0]) {
                for (index, request) in requests.iter().enumerate() {
                    let result =
                        errands.preview(request.clone(), level, Arc::clone(&cancelled)).map(|(frame, rgba)| {
                            let Size { width, height } = frame.rect.size();
                            (frame, ColorImage::from_rgba_unmultiplied([width as usize, height as usize], &rgba))
                        });
                    if sender.send((index, result)).is_err() {
                        return;
                    }
                    ctx.request_repaint();
                }
            }
        });
        Order { view, cancel, results }
    }

    /// Returns whether it was closed.
    fn bar(&mut self, ui: &mut Ui, full: Size) -> bool {
        theme::from_right(ui, |ui| {
            let closed = ui.button("Close").clicked();
            if ui.selectable_label(self.centre.is_some(), "100%").on_hover_text("Drag a picture to pan.").clicked() {
                self.centre =
                    self.centre.is_none().then(|| [full.width, full.height].map(|side| f64::from(side) / 2.0));
                self.proofs.iter_mut().for_each(|proof| proof.shown = None);
            }
            if let Some(Strip { count, spread, .. }) = &mut self.strip {
                ui.separator();
                let mut pressed = |enabled, label| ui.add_enabled(enabled, Button::new(label)).clicked();
                *spread *= if pressed(*spread < 1.0, "Wider") { 2.0 } else { 1.0 };
                *spread /= if pressed(*spread > NARROWEST, "Finer") { 2.0 } else { 1.0 };
                *count += usize::from(pressed(*count < *test_strip::COUNTS.end(), "More"));
                *count -= usize::from(pressed(*count > *test_strip::COUNTS.start(), "Fewer"));
            }
            theme::from_left(ui, |ui| {
                ui.add(Label::new(RichText::new(&self.title).color(theme::BRIGHT)).truncate());
                if ui.available_width() > HINT_WIDTH {
                    ui.weak("Click one to take it.");
                }
            });
            closed
        })
    }

    /// The proof that Enter took, and whether Escape was pressed.
    fn keys(&mut self, ui: &Ui, now: Option<usize>) -> (Option<usize>, bool) {
        let pressed = |key| super::command::take_key(ui.ctx(), key);
        let [left, right, enter] = [Key::ArrowLeft, Key::ArrowRight, Key::Enter]
            .map(|key| !ui.ctx().egui_wants_keyboard_input() && pressed(key));
        if left || right {
            let from = self.pointed.or(now).unwrap_or(0);
            self.pointed = Some((from + usize::from(right)).saturating_sub(left.into()));
        }
        self.pointed = self.pointed.map(|index| index.min(self.proofs.len() - 1));
        (self.pointed.filter(|_| enter), pressed(Key::Escape))
    }

    /// Returns whether it was clicked.
    fn cell(
        &mut self,
        ui: &Ui,
        index: usize,
        cell: Rect,
        (view, full): (View, Size),
        is_now: bool,
        step: Option<usize>,
    ) -> bool {
        let (Proof { caption, shown, .. }, scale) = (&self.proofs[index], ui.pixels_per_point());
        let response = ui.interact(cell, ui.make_persistent_id(("proof", index)), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_now, format!("Take {caption}")));
        let (painter, area) = (ui.painter_at(cell), picture_area(cell));
        let size = shown.as_ref().and_then(|shown| shown.as_ref().ok()).map_or(full, |(frame, _)| frame.full);
        let placed = view.placement(size).intersection(view.size.rect()).unwrap_or(view.size.rect());
        // On whole screen pixels, or the picture would be resampled.
        let point = |x: i32, y: i32| ((area.min * scale).round() + vec2(x as f32, y as f32)) / scale;
        let rect = Rect::from_min_max(point(placed.x0, placed.y0), point(placed.x1, placed.y1));
        painter.rect_filled(rect, 0, theme::CARD);
        let (font, mut noted) = (TextStyle::Body.resolve(ui.style()), caption.clone());
        match shown {
            Some(Ok((frame, texture))) => {
                painter.image(texture.id(), rect, theme::WHOLE_TEXTURE, theme::UNTINTED);
                noted += &note(&frame.timings, step);
            }
            Some(Err(problem)) => {
                let galley =
                    painter.layout(problem.clone(), font.clone(), theme::ERROR, rect.width() - 2.0 * theme::GAP);
                painter.galley(rect.min + Vec2::splat(theme::GAP), galley, theme::ERROR);
            }
            None => {}
        }
        let is_lit = response.hovered() || self.pointed == Some(index);
        let color = if is_now { theme::ACCENT } else { theme::TEXT };
        let fits = painter.layout_no_wrap(noted.clone(), font.clone(), color).size().x < cell.width() - theme::GAP;
        let place = rect.center_bottom() + vec2(0.0, CAPTION / 2.0);
        painter.text(place, Align2::CENTER_CENTER, if fits { &noted } else { caption }, font, color);
        let response = if fits { response } else { response.on_hover_text(noted) };
        if is_lit {
            painter.rect_stroke(rect, 0, Stroke::new(2.0, theme::BRIGHT), StrokeKind::Outside);
        }
        if let Some(centre) = self.centre.as_mut().filter(|_| response.drag_delta() != Vec2::ZERO) {
            // From where the picture really is, so that pushing against an edge builds up no slack.
            let (moved, placed) = (response.drag_delta() * scale, view.placement(size));
            let middle =
                |side: i32, start: i32, moved: f32| f64::from(side) / 2.0 - f64::from(start) - f64::from(moved);
            *centre = [middle(view.size.width, placed.x0, moved.x), middle(view.size.height, placed.y0, moved.y)];
        }
        response.clicked()
    }
}

/// What follows a caption: that the picture is a draft, or else what the varied step's kernels took.
fn note(timings: &Timings, step: Option<usize>) -> String {
    let own = || timings.rows.iter().filter(|row| step.is_some_and(|step| row.steps.contains(&step)));
    let ran = own().filter(|row| row.kind == RowKind::Kernel).map(|row| row.ms).reduce(|sum, ms| sum + ms);
    match ran {
        _ if timings.level > 0 => "   (draft)".to_owned(),
        Some(ms) => format!("   ({} ms)", super::profiler::milliseconds(ms)),
        None if own().next().is_some() => "   (cached)".to_owned(),
        None => String::new(),
    }
}

fn picture_area(cell: Rect) -> Rect {
    cell.with_max_y(cell.bottom() - CAPTION).shrink(3.0)
}

/// Equal cells in the middle of `area`, in as many columns as show a photo of this size largest.
fn layout(area: Rect, count: usize, photo: Size, is_zoomed: bool) -> Vec<Rect> {
    let photo = vec2(photo.width as f32, photo.height as f32);
    let table = |columns: usize| vec2(columns as f32, count.div_ceil(columns) as f32);
    let scale = |columns: usize| ((area.size() / table(columns) - vec2(0.0, CAPTION)) / photo).min_elem();
    let columns = (1..=count).max_by(|&a, &b| scale(a).total_cmp(&scale(b))).unwrap_or(1);
    let fitted = photo * scale(columns).max(0.0) + vec2(0.0, CAPTION);
    let size = if is_zoomed { area.size() / table(columns) } else { fitted }.floor();
    let corner = area.center() - size * table(columns) / 2.0;
    let place = |index: usize| vec2((index % columns) as f32, (index / columns) as f32);
    (0..count).map(|index| Rect::from_min_size(corner + size * place(index), size)).collect()
}
