//! An edit that is shown somewhere else than on the canvas, at any zoom.

use egui::{Align2, TextStyle, Ui};

use super::rendering::{Preview, Rendering};
use super::screen::{Framed, Screen};
use super::widgets::theme;
use crate::pipeline::{Edit, Jobs, Overlay, View, ViewRequest, Zoom};
use crate::plan::{OutputColor, Size};

/// What renders a pane's pictures.
#[derive(Clone, Copy)]
pub struct Renderer<'a> {
    pub jobs: &'a Jobs,
    pub display: &'a OutputColor,
}

pub struct Pane {
    edit: Edit,
    pub full: Size,
    rendering: Option<(Rendering, Overlay)>,
    /// The last picture of the whole photo, which fills the gaps while a pan waits for its pixels.
    whole: Option<Preview>,
    latest: Option<Result<Preview, String>>,
}

impl Pane {
    pub fn new(edit: Edit) -> Result<Self, String> {
        let full = edit.outcome().map_err(|error| error.to_string())?.full;
        Ok(Self { edit, full, rendering: None, whole: None, latest: None })
    }

    pub fn framed(&self, screen: Screen, zoom: Zoom) -> Framed {
        Framed { view: View { size: screen.size, zoom }, full: self.full }
    }

    pub fn show(&mut self, ui: &Ui, screen: Screen, zoom: Zoom, overlay: Overlay, renderer: Renderer<'_>) {
        let view = self.framed(screen, zoom).view;
        self.receive(ui.ctx());
        if self.rendering.as_ref().is_none_or(|(rendering, shown)| rendering.view != view || *shown != overlay) {
            let request =
                ViewRequest { display: renderer.display.clone(), overlay, ..ViewRequest::new(self.edit.clone(), view) };
            self.rendering = Some((
                Rendering::start(ui.ctx().clone(), renderer.jobs.clone(), vec![request], view, self.full),
                overlay,
            ));
        }
        let latest = match &self.latest {
            Some(Ok(preview)) => preview,
            Some(Err(problem)) => return paint_message(ui, screen, problem, theme::ERROR),
            None => return paint_message(ui, screen, "Rendering…", theme::DIM),
        };
        for Preview { frame, texture } in self.whole.iter().filter(|whole| whole.frame.opaque).chain([latest]) {
            ui.painter_at(screen.area).image(
                texture.id(),
                screen.frame(view, frame),
                theme::WHOLE_TEXTURE,
                theme::UNTINTED,
            );
        }
    }

    fn receive(&mut self, ctx: &egui::Context) {
        while let Some((_, preview)) = self.rendering.as_ref().and_then(|(rendering, _)| rendering.receive(ctx)) {
            if let Ok(preview) = &preview
                && preview.frame.rect == preview.frame.size.rect()
            {
                self.whole = Some(preview.clone());
            }
            self.latest = Some(preview);
        }
    }
}

/// In place of a picture.
pub fn paint_message(ui: &Ui, screen: Screen, text: &str, color: egui::Color32) {
    let painter = ui.painter_at(screen.area);
    let font = TextStyle::Body.resolve(ui.style());
    let galley = painter.layout(text.to_owned(), font, color, screen.area.width() - 2.0 * theme::GAP);
    painter.galley(Align2::CENTER_CENTER.align_size_within_rect(galley.size(), screen.area).min, galley, color);
}
