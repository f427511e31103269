//! Messages over the foot of the photo. Good news fades, and the rest stays until it is dismissed.

use std::time::{Duration, Instant};

use egui::{Align2, Area, Color32, Context, Id, Label, Order, Rect, Stroke, vec2};

use super::icon::{self, Icon};
use super::task::Task;
use super::theme;

const LINGER: Duration = Duration::from_secs(6);
const MOST: usize = 4;

struct Notice {
    text: String,
    color: Color32,
    until: Option<Instant>,
    topic: Option<Topic>,
}

/// What a message is about, so that it goes when that has passed.
#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    /// Until another photo opens.
    Photo,
    /// Until another export starts.
    Export,
}

/// Errors are worded to follow "error: " in a terminal.
pub fn sentence(text: &str) -> String {
    let mut text = text.strip_prefix("cannot ").map_or(text.to_owned(), |rest| format!("Cannot {rest}"));
    while let Some(start) = text.find(" (os error ")
        && let Some(length) = text[start..].find(')')
    {
        text.replace_range(start..=start + length, "");
    }
    text
}

#[derive(Default)]
pub struct Notices {
    pub is_hovered: bool,
    shown: Vec<Notice>,
    awaited: Vec<Option<Task<Result<String, String>>>>,
}

impl Notices {
    pub fn fail(&mut self, text: String) {
        self.add(text, theme::ERROR, None);
    }

    pub fn warn(&mut self, text: String) {
        self.add(text, theme::ACCENT, None);
    }

    /// Good news that stays, because the user may be away.
    pub fn report(&mut self, text: String) {
        self.add(text, theme::RAIL, None);
    }

    pub fn warn_of_photo(&mut self, text: String) {
        self.warn(text);
        self.last_is_about(Topic::Photo);
    }

    pub fn last_is_about(&mut self, topic: Topic) {
        self.shown.last_mut().into_iter().for_each(|notice| notice.topic = Some(topic));
    }

    pub fn forget(&mut self, topic: Topic) {
        self.shown.retain(|notice| notice.topic != Some(topic));
    }

    /// For a problem that has been mended.
    pub fn withdraw(&mut self, text: &str) {
        self.shown.retain(|notice| notice.text != text);
    }

    pub fn dismiss(&mut self) {
        self.shown.clear();
    }

    /// It takes the place of earlier good news.
    pub fn tell(&mut self, text: String) {
        self.shown.retain(|notice| notice.until.is_none());
        self.add(text, theme::RAIL, Some(Instant::now() + LINGER));
    }

    /// Runs `work` in the background, and says how it went.
    pub fn when_done(&mut self, ctx: &Context, work: impl FnOnce() -> Result<String, String> + Send + 'static) {
        self.awaited.push(Some(Task::start(ctx, work)));
    }

    fn add(&mut self, text: String, color: Color32, until: Option<Instant>) {
        self.shown.retain(|notice| notice.text != text);
        self.shown.push(Notice { text, color, until, topic: None });
        self.shown.drain(..self.shown.len().saturating_sub(MOST));
    }

    pub fn show(&mut self, ctx: &Context, over: Rect) {
        for result in self.awaited.iter_mut().filter_map(Task::finished).collect::<Vec<_>>() {
            match result {
                Ok(news) => self.tell(news),
                Err(problem) => self.fail(problem),
            }
        }
        self.awaited.retain(Option::is_some);
        let now = Instant::now();
        self.shown.retain(|notice| notice.until.is_none_or(|until| until > now));
        if let Some(next) = self.shown.iter().filter_map(|notice| notice.until).min() {
            ctx.request_repaint_after(next - now);
        }
        self.is_hovered = false;
        if self.shown.is_empty() {
            return;
        }
        let area = Area::new(Id::unique("notices")).order(Order::Middle).pivot(Align2::CENTER_BOTTOM);
        // Or a kernel's editor would cover what its Check has found.
        ctx.move_to_top(area.layer());
        area.fixed_pos(over.center_bottom() - vec2(0.0, 3.0 * theme::GAP)).show(ctx, |ui| {
            ui.set_width(theme::DIALOG_WIDTH.min(over.width() - 2.0 * theme::GAP).max(0.5 * theme::DIALOG_WIDTH));
            self.shown.retain(|notice| {
                let card = theme::card().stroke(Stroke::new(1.0, notice.color)).show(ui, |ui| {
                    theme::from_right(ui, |ui| {
                        let dismissed = icon::button(ui, Icon::Close, "Dismiss").clicked();
                        ui.vertical(|ui| ui.add(Label::new(sentence(&notice.text)).wrap().selectable(true)));
                        dismissed
                    })
                });
                !card.inner
            });
            self.is_hovered = ui.ui_contains_pointer();
        });
    }
}
