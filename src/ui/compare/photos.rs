//! Two to four photos side by side, with zoom and pan locked together. Marks go to the one that is current.

use egui::{Align2, Context, Key, Rect, Role, Sense, StrokeKind, TextStyle, Ui, WidgetInfo, vec2};

use super::cell;
use crate::document::{Edits, Photo, PhotoId, Pick, Shoot};
use crate::pipeline::{Overlay, Zoom};
use crate::plan::Size;
use crate::ui::action::{Action, Command, ShootCommand};
use crate::ui::library::summary;
use crate::ui::pane::{Pane, Renderer, paint_message};
use crate::ui::screen::{Framed, Screen};
use crate::ui::task::Task;
use crate::ui::widgets::keys::take_key;
use crate::ui::widgets::theme;

const MOST: usize = 4;

#[derive(Clone, Copy)]
pub struct PhotosView<'a> {
    pub shoot: &'a Shoot,
    pub edits: &'a Edits,
    pub renderer: Renderer<'a>,
    pub shows_focus: bool,
}

struct Slot {
    photo: PhotoId,
    /// Of the edit that is on show or on its way.
    revision: Option<u64>,
    opening: Option<Task<Result<Pane, String>>>,
    pane: Option<Result<Pane, String>>,
}

impl Slot {
    fn new(photo: PhotoId) -> Self {
        Self { photo, revision: None, opening: None, pane: None }
    }

    /// It opens one photo at a time, so that a held key does not decode all that it passes.
    fn keep_current(&mut self, ctx: &Context, view: PhotosView<'_>) {
        let revision = view.edits.revision(&self.photo.path);
        if let Some(pane) = Task::finished(&mut self.opening).filter(|_| self.revision.is_some()) {
            self.pane = Some(pane);
        }
        if self.revision != Some(revision) && self.opening.is_none() {
            self.revision = Some(revision);
            let (photo, edits, jobs) = (self.photo.clone(), view.edits.clone(), view.renderer.jobs.clone());
            self.opening = Some(Task::start(ctx, move || Pane::new(edits.open(&photo, &jobs)?)));
        }
    }
}

pub struct PhotoComparison {
    slots: Vec<Slot>,
    /// The current photo's slot.
    active: usize,
    /// Its centre is in shares of each photo, so that photos of different sizes show the same spot.
    zoom: Zoom,
    /// The photo under the pointer, or else the active one, and the pointer in its pixels.
    aim: Option<(Framed, Option<[f64; 2]>)>,
}

impl PhotoComparison {
    /// Of the selection, or else of the current photo and its neighbour.
    pub fn new(shoot: &Shoot) -> Self {
        let mut photos: Vec<&Photo> = shoot.selected().take(MOST).collect();
        if photos.len() < 2 {
            let first = shoot.position().unwrap_or(0).min(shoot.count().saturating_sub(2));
            photos = shoot.shown().skip(first).take(2).collect();
        }
        Self {
            slots: photos.into_iter().map(|photo| Slot::new(photo.id.clone())).collect(),
            active: 0,
            zoom: Zoom::Fit,
            aim: None,
        }
    }

    pub fn photos(&self) -> impl Iterator<Item = &PhotoId> {
        self.slots.iter().map(|slot| &slot.photo)
    }

    /// For the commands that zoom and pan.
    pub fn run(&mut self, command: Command) {
        if let Some((framed, pointer)) = self.aim {
            self.zoom = scaled_centre(framed.after_command(command, pointer), framed.full.sides().map(f64::recip));
        }
    }

    /// A current photo that is not on show takes the place of the one that was.
    fn follow(&mut self, shoot: &Shoot) {
        let Some(current) = shoot.current() else { return };
        if let Some(index) = self.slots.iter().position(|slot| slot.photo == current.id) {
            self.active = index;
        } else if let Some(slot) = self.slots.get_mut(self.active) {
            *slot = Slot { opening: slot.opening.take(), ..Slot::new(current.id.clone()) };
        }
    }

    pub fn show(&mut self, ui: &Ui, view: PhotosView<'_>, actions: &mut Vec<Action>) {
        self.follow(view.shoot);
        if take_key(ui.ctx(), Key::Escape) {
            actions.push(Action::Do(Command::Shoot(ShootCommand::Compare)));
        }
        let shape =
            self.slots.iter().find_map(|slot| Some(slot.pane.as_ref()?.as_ref().ok()?.full)).unwrap_or(Size::new(3, 2));
        let rects = cell::layout(ui.max_rect().shrink(theme::GAP), self.slots.len(), shape, true);
        self.aim = None;
        for (index, rect) in rects.into_iter().enumerate() {
            self.show_slot(ui, index, rect, view, actions);
        }
    }

    fn show_slot(&mut self, ui: &Ui, index: usize, rect: Rect, view: PhotosView<'_>, actions: &mut Vec<Action>) {
        let is_active = index == self.active;
        let slot = &mut self.slots[index];
        slot.keep_current(ui.ctx(), view);
        let caption = view.shoot.get(&slot.photo).map_or(slot.photo.name(), summary);
        let screen = Screen::new(ui, cell::picture_area(rect));
        let response = ui.interact(rect, ui.make_persistent_id(("compared", index)), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::selected(Role::Image, true, is_active, format!("Compared {caption}")));
        if let Some(position) = view.shoot.position_of(&slot.photo).filter(|_| response.clicked()) {
            actions.push(Action::GoToPhoto(position, Pick::Only));
        }
        match &mut slot.pane {
            Some(Ok(pane)) => {
                let old = scaled_centre(self.zoom, pane.full.sides());
                let zoom = pane.framed(screen, old).after_pointer(ui, &response, screen, false);
                if zoom != old {
                    self.zoom = scaled_centre(zoom, pane.full.sides().map(f64::recip));
                    ui.request_repaint();
                }
                if response.hovered() || (is_active && self.aim.is_none()) {
                    self.aim = Some((pane.framed(screen, zoom), response.hover_pos().map(|at| screen.pixel(at))));
                }
                let zoom = scaled_centre(self.zoom, pane.full.sides());
                pane.show(ui, screen, zoom, Overlay { focus: view.shows_focus, ..Overlay::default() }, view.renderer);
            }
            Some(Err(problem)) => paint_message(ui, screen, problem, theme::ERROR),
            None => paint_message(ui, screen, "Opening…", theme::DIM),
        }
        let color = if is_active { theme::ACCENT } else { theme::TEXT };
        let font = TextStyle::Body.resolve(ui.style());
        ui.painter_at(rect).text(rect.center_bottom() - vec2(0.0, 5.0), Align2::CENTER_BOTTOM, caption, font, color);
        ui.painter().rect_stroke(
            rect.shrink(1.0),
            theme::RADIUS,
            (1.0, if is_active { color } else { theme::CARD }),
            StrokeKind::Inside,
        );
    }
}

fn scaled_centre(zoom: Zoom, by: [f64; 2]) -> Zoom {
    match zoom {
        Zoom::At { scale, centre } => Zoom::At { scale, centre: [centre[0] * by[0], centre[1] * by[1]] },
        Zoom::Fit => Zoom::Fit,
    }
}
