//! Keeps the settings file in step with the window.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{Context, ViewportBuilder, ViewportCommand};

use crate::document::{Preferences, UserDirs};
use crate::ui::notices::Notices;
use crate::ui::task::Task;

/// The least time between two writes, as while the window is being resized.
const PAUSE: Duration = Duration::from_secs(1);
/// The window is shown after its first frame, and cannot be maximized before that.
const SETTLING_FRAMES: u8 = 3;
const SCALES: [f32; 10] = [0.75, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0];
const TITLE_BAR: f32 = 20.0;

pub struct SettingsFile {
    pub preferences: Preferences,
    /// What the file holds, or is about to.
    stored: Preferences,
    /// `None` once the file has failed, so that a damaged one is never replaced.
    file: Option<PathBuf>,
    /// Why the file failed, until that has been shown.
    problem: Option<String>,
    storing: Option<Task<Result<(), String>>>,
    not_before: Instant,
    frames: u8,
}

impl SettingsFile {
    pub fn load(user_dirs: &UserDirs) -> Self {
        let mut file = user_dirs.settings();
        let mut preferences = Preferences::default();
        let mut problem = None;
        match file.as_deref().map(Preferences::load) {
            Some(Ok(found)) => preferences = found,
            Some(Err(cause)) => {
                file = None;
                problem = Some(format!("{cause}. Mend or delete it to have settings kept."));
            }
            None => {}
        }
        Self {
            stored: preferences.clone(),
            preferences,
            file,
            problem,
            storing: None,
            not_before: Instant::now(),
            frames: 0,
        }
    }

    /// Gives the window the size and the place that it had last time.
    pub fn restore_window(&self, viewport: ViewportBuilder) -> ViewportBuilder {
        let window = &self.preferences.window;
        let is_sane = |pair: &[f32; 2]| pair.iter().all(|value| (0.0..16384.0).contains(value));
        let size = window.size.filter(is_sane).zip(viewport.min_inner_size).map(|(size, least)| least.max(size.into()));
        ViewportBuilder {
            inner_size: size.or(viewport.inner_size),
            position: window.position.filter(is_sane).map(Into::into),
            ..viewport
        }
    }

    /// Gives the interface its scale, after moving that by so many steps. Returns it.
    pub fn scale_interface(&mut self, ctx: &Context, steps: isize) -> f32 {
        let now = self.preferences.scale.unwrap_or(1.0);
        let index = SCALES.iter().position(|&scale| scale >= now).unwrap_or(SCALES.len() - 1);
        let scale = SCALES[index.saturating_add_signed(steps).min(SCALES.len() - 1)];
        self.preferences.scale = (scale != 1.0).then_some(scale);
        ctx.set_zoom_factor(scale);
        scale
    }

    /// Call it once a frame.
    pub fn keep_current(&mut self, ctx: &Context, notices: &mut Notices) {
        if self.frames < SETTLING_FRAMES {
            self.frames += 1;
            self.maximize_if_needed(ctx);
        } else {
            self.note_window(ctx);
        }
        if let Some(Err(problem)) = Task::finished(&mut self.storing) {
            self.file = None;
            self.problem = Some(problem);
        }
        if let Some(problem) = self.problem.take() {
            notices.fail(problem);
        }
        self.store_if_changed(ctx);
    }

    fn maximize_if_needed(&self, ctx: &Context) {
        // A window as tall as the screen has its status bar pushed off it by the title bar.
        let screen = ctx.input(|input| input.viewport().monitor_size);
        let is_too_tall = screen.is_some_and(|screen| ctx.viewport_rect().height() > screen.y - TITLE_BAR);
        if self.preferences.window.maximized || is_too_tall {
            ctx.send_viewport_cmd(ViewportCommand::Maximized(true));
            ctx.request_repaint();
        }
    }

    fn note_window(&mut self, ctx: &Context) {
        let viewport = ctx.input(|input| input.viewport().clone());
        if viewport.minimized == Some(true) || viewport.fullscreen == Some(true) {
            return;
        }
        let window = &mut self.preferences.window;
        window.maximized = viewport.maximized.unwrap_or(false);
        if window.maximized {
            return;
        }
        window.size = Some((ctx.viewport_rect().size() * ctx.zoom_factor()).round().into());
        window.position = None;
        // Only on the first screen: another may be gone at the next start.
        if let (Some(rect), Some(screen)) = (viewport.outer_rect, viewport.monitor_size)
            && egui::Rect::from_min_size(egui::Pos2::ZERO, screen).contains(rect.center_top())
        {
            window.position = Some((rect.min * ctx.zoom_factor()).round().into());
        }
    }

    fn store_if_changed(&mut self, ctx: &Context) {
        if self.preferences == self.stored || self.storing.is_some() {
            return;
        }
        let Some(file) = self.file.clone() else { return };
        if let Some(wait) = self.not_before.checked_duration_since(Instant::now()) {
            ctx.request_repaint_after(wait);
            return;
        }
        self.stored = self.preferences.clone();
        self.not_before = Instant::now() + PAUSE;
        let preferences = self.preferences.clone();
        self.storing = Some(Task::start(ctx, move || preferences.store(&file)));
    }
}

impl Drop for SettingsFile {
    fn drop(&mut self) {
        if let Some(storing) = self.storing.take() {
            storing.wait();
        }
        if self.preferences != self.stored
            && let Some(file) = &self.file
            && let Err(problem) = self.preferences.store(file)
        {
            log::warn!("{problem}");
        }
    }
}
