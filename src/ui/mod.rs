//! The window. Panels draw state and return [`Action`](action::Action)s, and one place applies them.

mod about;
mod action;
mod app;
mod browser;
mod chooser;
mod clipboard;
mod command;
mod develop;
mod dialog;
mod export_dialog;
mod exports;
mod habits;
mod icon;
mod kernels;
mod notices;
mod palette;
mod picker;
mod profiler;
mod proofs;
mod reuse;
mod search;
mod self_test;
mod shortcut_sheet;
mod side;
mod status;
mod steps_dialog;
mod task;
#[cfg(test)]
mod tests;
mod theme;
mod welcome;

use std::path::PathBuf;

use crate::document::{Places, Start};
use crate::pipeline::Settings;

#[derive(Default)]
pub struct Launch {
    pub paths: Vec<PathBuf>,
    /// For the first photo that opens.
    pub start: Start,
    pub settings: Settings,
}

pub fn run(launch: Launch) -> Result<(), String> {
    let mut viewport = egui::ViewportBuilder::default()
        .with_app_id("darkslide")
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size(theme::LEAST_WINDOW);
    if let Ok(icon) = eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png")) {
        viewport = viewport.with_icon(icon);
    }
    let places = Places::of_user();
    if let Some(Err(error)) = places.running().map(|folder| crate::pipeline::guard::start(&folder)) {
        eprintln!("warning: a kernel that crashes cannot be remembered in the data folder: {error}");
    }
    let habits = habits::Habits::load(&places);
    let viewport = habits.restore(viewport);
    // Dithering would change the very values that the canvas exists to show.
    let options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    let create: eframe::AppCreator<'_> =
        Box::new(|creation| Ok(Box::new(app::App::new(&creation.egui_ctx, launch, places, habits))));
    eframe::run_native("Darkslide", options, create)
        .map_err(|error| format!("cannot open a window: {error}. `darkslide export` works without a display"))
}
