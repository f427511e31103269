//! Keeps the settings file in step with the window.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{Context, ViewportBuilder};

use super::notices::Notices;
use super::task::Task;
use crate::document::{Places, Preferences};

/// The least time between two writes, as while the window is being resized.
const PAUSE: Duration = Duration::from_secs(1);

pub struct Habits {
    pub preferences: Preferences,
    stored: Preferences,
    /// `None` once the file has failed, so that a damaged one is never replaced.
    file: Option<PathBuf>,
    problem: Option<String>,
    storing: Option<Task<Result<(), String>>>,
    not_before: Instant,
}

impl Habits {
    pub fn load(places: &Places) -> Self {
        let (preferences, problem) = match places.settings().map(|file| Preferences::load(&file)).transpose() {
            Ok(preferences) => (preferences.unwrap_or_default(), None),
            Err(problem) => {
                (Preferences::default(), Some(format!("{problem}. Mend or delete it to have settings kept.")))
            }
        };
        let file = places.settings().filter(|_| problem.is_none());
        Self { stored: preferences.clone(), preferences, file, problem, storing: None, not_before: Instant::now() }
    }

    pub fn restore(&self, viewport: ViewportBuilder) -> ViewportBuilder {
        let window = &self.preferences.window;
        let is_sane = |pair: &[f32; 2]| pair.iter().all(|value| (0.0..16384.0).contains(value));
        let size = window.size.filter(is_sane).zip(viewport.min_inner_size).map(|(size, least)| least.max(size.into()));
        ViewportBuilder {
            inner_size: size.or(viewport.inner_size),
            position: window.position.filter(is_sane).map(Into::into),
            ..viewport.with_maximized(window.maximized)
        }
    }

    /// Call it once a frame.
    pub fn keep(&mut self, ctx: &Context, notices: &mut Notices) {
        let (window, now) = (&mut self.preferences.window, ctx.input(|input| input.viewport().clone()));
        if now.minimized != Some(true) && now.fullscreen != Some(true) {
            window.maximized = now.maximized.unwrap_or(false);
            if !window.maximized {
                window.size = Some(ctx.viewport_rect().size().round().into());
                // Only on the first screen: another may be gone at the next start.
                let screen = now.monitor_size.map(|size| egui::Rect::from_min_size(egui::Pos2::ZERO, size));
                let placed = now.outer_rect.zip(screen).filter(|(rect, screen)| screen.contains(rect.center_top()));
                window.position = placed.map(|(rect, _)| rect.min.round().into());
            }
        }
        if let Some(Err(problem)) = Task::finished(&mut self.storing) {
            (self.file, self.problem) = (None, Some(problem));
        }
        self.problem.take().into_iter().for_each(|problem| notices.fail(problem));
        let Some(file) = self.file.clone().filter(|_| self.preferences != self.stored && self.storing.is_none()) else {
            return;
        };
        match self.not_before.checked_duration_since(Instant::now()) {
            Some(wait) => ctx.request_repaint_after(wait),
            None => {
                (self.stored, self.not_before) = (self.preferences.clone(), Instant::now() + PAUSE);
                let preferences = self.preferences.clone();
                self.storing = Some(Task::start(ctx, move || preferences.store(&file)));
            }
        }
    }
}

impl Drop for Habits {
    fn drop(&mut self) {
        self.storing.take().map(Task::wait);
        if let Some(file) = self.file.as_ref().filter(|_| self.preferences != self.stored) {
            // The window has gone, so there is nowhere to say that it failed.
            self.preferences.store(file).ok();
        }
    }
}
