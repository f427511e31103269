//! One photo in the grid or the filmstrip, with its marks and badges.

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align, Align2, Color32, Pos2, Rect, Role, Sense, Stroke, StrokeKind, TextStyle, Ui, WidgetInfo, pos2, vec2,
};

use super::thumbnails::{Thumbnail, paint_thumbnail};
use crate::document::catalog::Delivery;
use crate::document::{Mark, Photo, Pick};
use crate::io::is_raw_name;
use crate::ui::action::ShootCommand::{Compare, DeleteCopy, MakeCopy, Merge, Move, Rename, SwitchTwin};
use crate::ui::action::{Action, Command, PhotoCommand};
use crate::ui::commands::{self, CommandState};
use crate::ui::widgets::theme;

pub const LINE: f32 = 15.0;
const PADDING: f32 = 4.0;

const CONTEXT_MENU: &[&[Command]] = &[
    &[Command::Reject, Command::Shoot(Compare), Command::Shoot(SwitchTwin)],
    &[Command::Photo(PhotoCommand::TurnLeft), Command::Photo(PhotoCommand::TurnRight)],
    &[Command::CopyEdit, Command::CopySteps, Command::PasteEdit],
    &[Command::ShareLook, Command::MatchToCurrent],
    &[Command::Shoot(MakeCopy), Command::Shoot(DeleteCopy), Command::Shoot(Rename), Command::Shoot(Move)],
    &[Command::Shoot(Merge(None))],
    &[Command::SelectAll, Command::Export],
];

/// The photo's name, and all that its cell shows, in words.
pub fn summary(photo: &Photo) -> String {
    let marks = photo.marks();
    let mut parts = vec![photo.id.name()];
    parts.extend((marks.stars > 0).then(|| Mark::Stars(marks.stars).to_string()));
    parts.extend(marks.rejected.then(|| "rejected".to_owned()));
    parts.extend(marks.label.map(|label| label.name().to_lowercase()));
    parts.extend(
        photo.twin.as_ref().map(|twin| if is_raw_name(twin) { "with its RAW" } else { "with its JPEG" }.to_owned()),
    );
    parts.extend(
        photo
            .burst
            .map(|burst| format!("{} burst {}", if burst.is_sharpest { "sharpest of" } else { "in" }, burst.number)),
    );
    match photo.variant.delivery {
        Delivery::Never => {}
        Delivery::UpToDate => parts.push("exported".to_owned()),
        Delivery::Outdated => parts.push("changed since export".to_owned()),
    }
    parts.join(", ")
}

pub struct Cell<'a> {
    pub photo: &'a Photo,
    pub thumbnail: &'a Thumbnail,
    pub position: usize,
    pub rect: Rect,
    pub is_current: bool,
    pub shows_name: bool,
}

impl Cell<'_> {
    fn is_chosen(&self) -> bool {
        self.is_current || self.photo.selected
    }

    fn description(&self) -> String {
        summary(self.photo) + if self.thumbnail.is_edited { ", edited" } else { "" }
    }

    pub fn show(&self, ui: &Ui, state: &CommandState, actions: &mut Vec<Action>) {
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
            line(ui, foot.min + vec2(0.0, 1.0), foot.width(), self.photo.id.name(), color);
        }
        if let Some(label) = marks.label {
            let bar =
                self.rect.with_min_y(self.rect.bottom() - 4.0).shrink2(vec2(PADDING, 0.0)).translate(vec2(0.0, -1.0));
            painter.rect_filled(bar, 1, theme::LABELS[label as usize]);
        }
        self.paint_badges(ui, frame);
        if self.is_current {
            painter.rect_stroke(self.rect, theme::RADIUS, Stroke::new(1.5, theme::ACCENT), StrokeKind::Inside);
        }
    }

    fn paint_badges(&self, ui: &Ui, frame: Rect) {
        let photo = self.photo;
        let badge = |corner: Align2, text: String, color: Color32| {
            let galley = ui.painter().layout_no_wrap(text, egui::FontId::proportional(10.0), color);
            let rect = corner.align_size_within_rect(galley.size() + vec2(6.0, 2.0), frame);
            ui.painter().rect_filled(rect, 2, theme::VEIL);
            ui.painter().galley(rect.min + vec2(3.0, 1.0), galley, color);
        };
        if photo.id.copy > 0 {
            badge(Align2::LEFT_TOP, format!("Copy {}", photo.id.copy), theme::TEXT);
        } else if let Some(twin) = &photo.twin {
            badge(Align2::LEFT_TOP, if is_raw_name(twin) { "JPEG+RAW" } else { "RAW+JPEG" }.to_owned(), theme::TEXT);
        }
        match photo.variant.delivery {
            Delivery::Never => {}
            Delivery::UpToDate => badge(Align2::LEFT_BOTTOM, "Exported".to_owned(), theme::TEXT),
            Delivery::Outdated => badge(Align2::LEFT_BOTTOM, "Changed".to_owned(), theme::ACCENT),
        }
        if let Some(burst) = photo.burst {
            // A line joins the frames, and its grey tells one burst from the next. Colours are for labels.
            let color = [theme::BRIGHT, theme::DIM][burst.number % 2];
            ui.painter().hline(self.rect.expand(2.0).x_range(), self.rect.top(), (2.0, color));
            if burst.is_sharpest {
                let has_room = frame.width() > 150.0 || (self.shows_name && photo.variant.delivery == Delivery::Never);
                let text = if has_room { format!("Sharpest of {}", burst.frames) } else { "Best".to_owned() };
                badge(Align2::RIGHT_BOTTOM, text, theme::BRIGHT);
            }
        }
    }
}

/// One line of small text, cut to `width`.
fn line(ui: &Ui, corner: Pos2, width: f32, text: String, color: Color32) {
    let job = LayoutJob::simple_singleline(text, TextStyle::Small.resolve(ui.style()), color);
    let job = LayoutJob { wrap: TextWrapping::truncate_at_width(width), halign: Align::LEFT, ..job };
    ui.painter().galley(corner, ui.painter().layout_job(job), color);
}
