//! Messages over the foot of the photo. What only informs fades, and a problem stays until it is dismissed.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::desktop;
use super::task::Task;
use super::widgets::icon::{self, Icon};
use super::widgets::text::sentence;
use super::widgets::theme;
use egui::{Align2, Area, Color32, Context, Id, Label, Order, Rect, Stroke, vec2};

const LINGER: Duration = Duration::from_secs(6);
const REPORT_LINGER: Duration = Duration::from_secs(15);
const MOST_SHOWN: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Severity {
    /// Good news that fades.
    News,
    /// It fades too, but only once the user, who may be away, has moved the pointer or pressed a key.
    Report,
    Warning,
    Failure,
}

impl Severity {
    fn color(self) -> Color32 {
        match self {
            Self::News | Self::Report => theme::RAIL,
            Self::Warning => theme::ACCENT,
            Self::Failure => theme::ERROR,
        }
    }
}

struct Notice {
    text: String,
    severity: Severity,
    until: Option<Instant>,
    topic: Option<Topic>,
    /// One that it offers to show.
    folder: Option<PathBuf>,
}

/// What a message is about, so that it goes when that has passed.
#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    /// Until another photo opens.
    Photo,
    /// Until another export starts.
    Export,
}

#[derive(Default)]
pub struct Notices {
    pub is_hovered: bool,
    shown: Vec<Notice>,
    /// Background work whose result is a message.
    awaited: Vec<Task<Result<String, String>>>,
}

impl Notices {
    /// Shows a message and logs it. News takes the place of earlier news.
    pub fn post(&mut self, severity: Severity, text: String, topic: Option<Topic>) {
        match severity {
            Severity::News | Severity::Report => log::info!("{text}"),
            Severity::Warning | Severity::Failure => log::warn!("{text}"),
        }
        let mut until = None;
        if severity == Severity::News {
            self.shown.retain(|notice| notice.severity != Severity::News);
            until = Some(Instant::now() + LINGER);
        }
        self.withdraw(&text);
        self.shown.push(Notice { text, severity, until, topic, folder: None });
        if self.shown.len() > MOST_SHOWN {
            self.shown.remove(0);
        }
    }

    /// Adds a button to the newest message.
    pub fn offer_folder(&mut self, folder: PathBuf) {
        if let Some(newest) = self.shown.last_mut() {
            newest.folder = Some(folder);
        }
    }

    pub fn tell(&mut self, text: String) {
        self.post(Severity::News, text, None);
    }

    pub fn warn(&mut self, text: String) {
        self.post(Severity::Warning, text, None);
    }

    pub fn tell_of_photo(&mut self, text: String) {
        self.post(Severity::Report, text, Some(Topic::Photo));
    }

    pub fn warn_of_photo(&mut self, text: String) {
        self.post(Severity::Warning, text, Some(Topic::Photo));
    }

    pub fn fail(&mut self, text: String) {
        self.post(Severity::Failure, text, None);
    }

    pub fn forget(&mut self, topic: Topic) {
        self.shown.retain(|notice| notice.topic != Some(topic));
    }

    /// Takes a message back, because its problem has been mended.
    pub fn withdraw(&mut self, text: &str) {
        self.shown.retain(|notice| notice.text != text);
    }

    pub fn dismiss(&mut self) {
        self.shown.clear();
    }

    /// Runs `work` in the background, and says how it went.
    pub fn when_done(&mut self, ctx: &Context, work: impl FnOnce() -> Result<String, String> + Send + 'static) {
        self.awaited.push(Task::start(ctx, work));
    }

    pub fn poll(&mut self) {
        for result in Task::all_finished(&mut self.awaited) {
            match result {
                Ok(news) => self.tell(news),
                Err(problem) => self.fail(problem),
            }
        }
    }

    pub fn show(&mut self, ctx: &Context, over: Rect) {
        let now = Instant::now();
        if ctx.input(|input| input.pointer.is_moving() || !input.keys_down.is_empty()) {
            for notice in self.shown.iter_mut().filter(|notice| notice.severity == Severity::Report) {
                notice.until.get_or_insert(now + REPORT_LINGER);
            }
        }
        // One that is being read stays.
        self.shown.retain(|notice| self.is_hovered || notice.until.is_none_or(|until| until > now));
        if let Some(next) = self.shown.iter().filter_map(|notice| notice.until).filter(|until| *until > now).min() {
            ctx.request_repaint_after(next - now);
        }
        self.is_hovered = false;
        if self.shown.is_empty() {
            return;
        }
        let area = Area::new(Id::unique("notices")).order(Order::Middle).pivot(Align2::CENTER_BOTTOM);
        // Or a kernel's editor would cover what its Check has found.
        ctx.move_to_top(area.layer());
        let mut asked_for = None;
        area.fixed_pos(over.center_bottom() - vec2(0.0, 3.0 * theme::GAP)).show(ctx, |ui| {
            ui.set_width(theme::DIALOG_WIDTH.min(over.width() - 2.0 * theme::GAP).max(0.5 * theme::DIALOG_WIDTH));
            self.shown.retain(|notice| {
                let card = theme::card().stroke(Stroke::new(1.0, notice.severity.color())).show(ui, |ui| {
                    theme::from_right(ui, |ui| {
                        let dismissed = icon::button(ui, Icon::Close, "Dismiss").clicked();
                        ui.vertical(|ui| {
                            ui.add(Label::new(sentence(&notice.text)).wrap().selectable(true));
                            if notice.folder.is_some() && ui.button("Show the folder").clicked() {
                                asked_for = notice.folder.clone();
                            }
                        });
                        dismissed
                    })
                });
                !card.inner
            });
            self.is_hovered = ui.ui_contains_pointer();
        });
        if let Some(folder) = asked_for {
            self.when_done(ctx, move || desktop::show_folder(&folder));
        }
    }
}
