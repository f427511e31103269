//! A pinned pixel, and its value after each step.

use egui::{Color32, Context, CursorIcon, Key, Label, Rect, RichText, Role, Sense, Stroke, Ui, Vec2, WidgetInfo, vec2};

use crate::document::Document;
use crate::pipeline::{Jobs, PixelAfter};
use crate::plan::Map;
use crate::recipe::Recipe;
use crate::ui::task::Task;
use crate::ui::widgets::keys::take_key;
use crate::ui::widgets::theme;

const RING: f32 = 7.0;

/// A place in the photo, and the edit that it is followed through.
#[derive(Clone, PartialEq)]
struct Question {
    place: [f64; 2],
    recipe: Recipe,
}

#[derive(Default)]
pub struct Probe {
    /// The next click on the photo pins it.
    is_choosing: bool,
    /// As shares of the photo's width and height, so that it stays on its subject.
    place: Option<[f64; 2]>,
    asked: Option<Question>,
    measuring: Option<Task<(Recipe, Vec<PixelAfter>)>>,
    pub answer: Option<(Recipe, Vec<PixelAfter>)>,
}

impl Probe {
    pub fn is_on(&self) -> bool {
        self.is_choosing || self.place.is_some()
    }

    pub fn switch(&mut self, on: bool) {
        *self = Self { is_choosing: on, ..Self::default() };
    }

    /// Measures again when the pin or the edit has changed. Call it while the canvas is at rest.
    pub fn poll(&mut self, ctx: &Context, document: &Document, jobs: Jobs) {
        if let Some(answer) = Task::finished(&mut self.measuring) {
            self.answer = Some(answer);
        }
        let Some(place) = self.place.filter(|_| self.measuring.is_none()) else { return };
        let question = Some(Question { place, recipe: document.recipe().clone() });
        if self.asked != question
            && let Some(edit) = document.edit().ready()
        {
            self.asked = question;
            self.measuring = Some(Task::start(ctx, move || {
                // The canvas reports an edit that cannot be rendered.
                let values = jobs.run(Default::default(), |engine, watch| engine.follow_pixel(&edit, place, watch));
                (edit.recipe, values.unwrap_or_default())
            }));
        }
    }

    /// `picture` is where the image that `map` starts from lies in the window.
    pub fn show_on_photo(&mut self, ui: &Ui, picture: Rect, map: &Map) {
        let scale = picture.size() / Vec2::from(map.size.sides().map(|side| side as f32));
        let pin = self.place.map(|place| picture.min + Vec2::from(map.point(place).map(|at| at as f32)) * scale);
        let area = match pin {
            _ if self.is_choosing => picture,
            Some(pin) => Rect::from_center_size(pin, Vec2::splat(3.0 * RING)),
            None => return,
        };
        let response =
            ui.interact(area.intersect(ui.max_rect()), ui.make_persistent_id("probe"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, "Probed pixel"));
        if let Some(pointer) = response.on_hover_cursor(CursorIcon::Crosshair).interact_pointer_pos() {
            let point = (picture.shrink(0.01).clamp(pointer) - picture.min) / scale;
            self.place = Some(map.place([point.x.into(), point.y.into()]));
            self.is_choosing = false;
            ui.request_repaint();
        }
        if self.is_choosing && take_key(ui.ctx(), Key::Escape) {
            self.switch(false);
        }
        if let Some(pin) = pin {
            let painter = ui.painter_at(ui.max_rect());
            painter.circle_stroke(pin, RING, Stroke::new(3.5, theme::VEIL));
            painter.circle_stroke(pin, RING, Stroke::new(1.5, theme::BRIGHT));
        }
    }

    pub fn show(&self, ui: &mut Ui) {
        if self.is_choosing {
            ui.colored_label(theme::ACCENT, "Click a pixel of the photo, to see what each step makes of it.");
        }
        let Some((recipe, values)) = &self.answer else { return };
        theme::card().show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            line(ui, RichText::new("The pixel, in sRGB").weak(), format!("{:>6}{:>6}{:>6}", "R", "G", "B"), None);
            for &PixelAfter { step, value } in values {
                let title = step
                    .map_or("Unedited".to_owned(), |index| format!("{}  {}", index + 1, recipe.steps[index].title()));
                line(ui, title.into(), value.map_or("cut off".to_owned(), levels), value);
            }
        });
    }
}

fn levels([r, g, b, alpha]: [f32; 4]) -> String {
    let colors: String = [r, g, b].map(|value| format!("{:>6.1}", value * 255.0)).concat();
    if alpha < 1.0 { format!("{:.0}% {colors}", 100.0 * alpha) } else { colors }
}

fn line(ui: &mut Ui, title: RichText, figures: String, value: Option<[f32; 4]>) {
    theme::from_right(ui, |ui| {
        let (swatch, _) = ui.allocate_exact_size(vec2(14.0, 14.0), Sense::hover());
        if let Some([r, g, b, _]) = value.map(|value| value.map(|level| (level * 255.0).round() as u8)) {
            ui.painter().rect_filled(swatch, 2, Color32::from_rgb(r, g, b));
        }
        ui.monospace(figures);
        theme::from_left(ui, |ui| ui.add(Label::new(title).truncate()));
    });
}
