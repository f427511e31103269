//! Lays out the panels, and gives each one its view of the state.

use egui::{CentralPanel, Frame, Panel, ScrollArea, Ui};

use super::app::App;
use crate::document::Document;
use crate::filters::AnyFilter;
use crate::filters::retouch::remove;
use crate::pipeline::Priority;
use crate::pipeline::Zoom;
use crate::recipe::Recipe;
use crate::ui::action::{Action, SideTab};
use crate::ui::commands::{self, CommandState, MenuBarView};
use crate::ui::compare::{CompareView, PhotosView};
use crate::ui::develop::{CanvasView, ControlsView};
use crate::ui::dialogs::{DialogView, PaletteView};
use crate::ui::export::ExportView;
use crate::ui::library::{CellsView, bar};
use crate::ui::pane::Renderer;
use crate::ui::profiler::ProfilerView;
use crate::ui::side;
use crate::ui::side::history::HistoryView;
use crate::ui::status::{self, CanvasStatus, Fidelity, StatusView};
use crate::ui::welcome::{self, WelcomeView};
use crate::ui::widgets::theme;

const FILMSTRIP_HEIGHT: f32 = 118.0;
const SOURCES_WIDTH: f32 = 232.0;

impl App {
    pub(super) fn draw(&mut self, ui: &mut Ui, state: &CommandState, actions: &mut Vec<Action>) {
        let filters = self.kernels.registry().listed();
        // A tool needs its settings, even in full screen.
        let is_bare = self.is_full_screen && !state.in_grid && self.develop.tools.in_hand().is_none();
        let tried = if is_bare { None } else { self.draw_panels(ui, state, &filters, actions) };
        self.trial.set(ui.ctx(), tried);
        let centre = CentralPanel::default().frame(Frame::new().fill(theme::CANVAS)).show(ui, |ui| {
            let area = ui.max_rect();
            self.draw_centre(ui, state, actions);
            self.notices.show(ui.ctx(), area);
            area
        });
        self.kernels.show_editors(centre.inner, actions);
        self.draw_dialog(state, &filters, actions);
        self.chooser.show(ui.ctx(), &mut self.library.thumbnails, actions);
    }

    /// All around the centre. Returns the recipe to try on the canvas.
    fn draw_panels(
        &mut self,
        ui: &mut Ui,
        state: &CommandState,
        filters: &[AnyFilter],
        actions: &mut Vec<Action>,
    ) -> Option<Recipe> {
        let menus = MenuBarView { commands: state, recent: &self.settings.preferences.recent };
        Panel::top("menu").frame(theme::bar()).show(ui, |ui| commands::menu_bar(ui, menus, actions));
        let status = Panel::bottom("status").exact_size(theme::STATUS_HEIGHT).frame(theme::bar());
        status.show(ui, |ui| status::show(ui, &self.status_view(), actions));

        // The side panels stay while a folder passes over a bad file, so that the filmstrip does not jump.
        let mut tried = None;
        if (self.document.is_some() || self.library.shoot.has_several()) && !state.compares_photos {
            if state.in_grid {
                let panel = Panel::left("sources")
                    .frame(theme::panel())
                    .default_size(SOURCES_WIDTH)
                    .size_range(SOURCES_WIDTH..=2.0 * SOURCES_WIDTH);
                panel.show(ui, |ui| self.library.show_sources(ui, state, actions));
            } else {
                self.draw_left_panel(ui, filters, actions);
            }
            tried = self.draw_right_panel(ui, state, actions);
        }
        self.draw_shoot_bar(ui, state, actions);
        tried
    }

    fn status_view(&self) -> StatusView<'_> {
        let answering = self.library.answering.asked();
        StatusView {
            shoot: &self.library.shoot,
            document: self.current_document(),
            edits: &self.autosave.edits,
            canvas: self.canvas_status(),
            exports: self.exports.progress().collect(),
            is_opening: self.library.loader.is_opening(),
            is_measuring: self.develop.measurer.is_busy(),
            is_selecting: self.develop.pointing.is_looking()
                || answering.is_some_and(|step| !step.is(&remove::FILTER) && step.mask.is_some()),
            is_removing: answering.is_some_and(|step| step.is(&remove::FILTER)),
            shoot_work: self
                .library
                .bulk_edits
                .present_work()
                .or(self.library.catalog.is_grouping().then_some("Looking for bursts"))
                .map(String::from),
        }
    }

    fn canvas_status(&self) -> Option<CanvasStatus> {
        if !self.shows_canvas() || self.is_between_photos() {
            return None;
        }
        let fidelity = if self.viewer.failure.is_some() {
            Fidelity::Failed
        } else if self.viewer.is_draft() {
            Fidelity::Draft
        } else if self.viewer.is_exact() || self.intent.gesture.is_dragging {
            // A drag is always a frame ahead of its picture, and the badge would flicker.
            Fidelity::Exact
        } else {
            Fidelity::Working
        };
        let canvas = &self.develop.canvas;
        Some(CanvasStatus { view: canvas.view()?, full: self.viewer.full()?, fidelity, pointed: canvas.pointed })
    }

    fn draw_left_panel(&mut self, ui: &mut Ui, filters: &[AnyFilter], actions: &mut Vec<Action>) {
        let least_right = if self.side_tab().is_some() { theme::RIGHT_PANEL_WIDTH - theme::PANEL_GIVE } else { 0.0 };
        let width = &mut self.settings.preferences.panels.left_width;
        let panel =
            side_panel(Panel::left("controls"), theme::LEFT_PANEL_WIDTH, *width, ui.available_width() - least_right);
        let shown = panel.show(ui, |ui| {
            ui.set_min_width(ui.available_width());
            let Some(document) = &self.document else { return };
            let view = ControlsView {
                recipe: document.recipe(),
                start: &document.start.recipe,
                photo: document.picture.size(),
                sensor: document.picture.source.mosaic.as_ref(),
                lens: self.develop.lens.facts.as_ref(),
                tools: &self.develop.tools,
                mask_pictures: &self.develop.mask_pictures,
                fonts: &self.develop.fonts,
                is_answering: self.library.answering.is_busy(),
                histogram: self.viewer.after.layer.as_ref().and_then(|layer| layer.frame.histogram.as_ref()),
                wanted_slider: None,
                filters,
                kernel_problems: &self.kernels.problems,
                registry: &self.kernels.registry(),
            };
            self.develop.controls.show(ui, view, actions);
        });
        remember_width(&shown.response, width);
    }

    /// Returns the recipe to try on the canvas.
    fn draw_right_panel(&mut self, ui: &mut Ui, state: &CommandState, actions: &mut Vec<Action>) -> Option<Recipe> {
        let tab = self.side_tab()?;
        let width = self.settings.preferences.panels.right_width;
        let panel = side_panel(Panel::right("side"), theme::RIGHT_PANEL_WIDTH, width, ui.available_width());
        let shown = panel.show(ui, |ui| {
            side::tabs(ui, state, actions);
            self.draw_tab(ui, tab, state, actions)
        });
        remember_width(&shown.response, &mut self.settings.preferences.panels.right_width);
        shown.inner
    }

    fn draw_tab(
        &mut self,
        ui: &mut Ui,
        tab: SideTab,
        state: &CommandState,
        actions: &mut Vec<Action>,
    ) -> Option<Recipe> {
        match tab {
            SideTab::Presets => {
                let tried = self.presets.show(ui, self.document.as_ref().map(Document::recipe), state, actions)?;
                Some(self.document.as_ref()?.with(tried))
            }
            SideTab::History => {
                let split_with = self.develop.canvas.split_with.as_ref();
                side::history::show(
                    ui,
                    HistoryView { document: self.document.as_ref()?, split_with, commands: state },
                    actions,
                )
            }
            SideTab::Info => {
                // Otherwise the marks are in the bar with the photos.
                if !self.shows_filmstrip() && !self.library.in_grid {
                    ui.horizontal(|ui| bar::marks(ui, &self.library.shoot, state, actions));
                }
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                    side::describe::show(ui, &self.library.shoot, state, actions);
                    if let Some(document) = self.current_document() {
                        side::info::show(ui, document, self.develop.lens.facts.as_ref().map(|facts| &facts.report));
                    }
                });
                None
            }
            SideTab::Profiler => {
                if self.document.is_some() || self.library.in_grid {
                    let viewer = &self.viewer;
                    let view = ProfilerView {
                        devices: viewer.devices(),
                        current_device: viewer.device(),
                        fusion: viewer.fusion(),
                        batch: self.exports.timeline.as_ref(),
                        shows_frames: !self.library.in_grid,
                    };
                    self.profiler.show(ui, view, actions);
                }
                None
            }
        }
    }

    /// Under the grid, or with the filmstrip under the photo.
    fn draw_shoot_bar(&mut self, ui: &mut Ui, state: &CommandState, actions: &mut Vec<Action>) {
        let shoot = &self.library.shoot;
        if state.in_grid {
            Panel::bottom("grid bar")
                .frame(theme::bar())
                .show(ui, |ui| bar::show(ui, shoot, state, Some(self.thumbnail_width()), actions));
        } else if self.shows_filmstrip() {
            Panel::bottom("filmstrip").exact_size(FILMSTRIP_HEIGHT).frame(theme::bar()).show(ui, |ui| {
                bar::show(ui, shoot, state, None, actions);
                self.library.cells.filmstrip(
                    ui,
                    CellsView { shoot, commands: state },
                    &mut self.library.thumbnails,
                    actions,
                );
            });
        }
    }

    fn draw_centre(&mut self, ui: &mut Ui, state: &CommandState, actions: &mut Vec<Action>) {
        let thumbnail_width = self.thumbnail_width();
        let library = &mut self.library;
        if self.viewer.lacks_opencl() {
            welcome::show(ui, WelcomeView::NoOpenCl, actions);
        } else if let Some(comparison) = &mut self.compared_photos {
            let renderer =
                Renderer { jobs: &self.viewer.queue.jobs(Priority::Interactive), display: self.viewer.display() };
            let view = PhotosView {
                shoot: &library.shoot,
                edits: &self.autosave.edits,
                renderer,
                shows_focus: state.shows_focus,
            };
            comparison.show(ui, view, actions);
        } else if library.in_grid {
            library.cells.grid(
                ui,
                CellsView { shoot: &library.shoot, commands: state },
                thumbnail_width,
                &mut library.thumbnails,
                actions,
            );
        } else if self.document.is_some() {
            self.draw_photo(ui, actions);
        } else if let Some(problem) = &library.loader.failure {
            welcome::show(ui, WelcomeView::Failed(problem), actions);
        } else if library.shoot.has_several() {
            self.draw_stand_in(ui);
        } else if library.loader.is_opening() || library.shoot.current().is_some() {
            welcome::show(ui, WelcomeView::Opening, actions);
        } else {
            let recent = &self.settings.preferences.recent;
            let last_folder = self.settings.preferences.folders.first().map(|view| &*view.folder);
            welcome::show(
                ui,
                WelcomeView::Empty { recent, last_folder, takes_dropped_files: self.takes_dropped_files },
                actions,
            );
        }
    }

    fn draw_photo(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let Some(document) = &self.document else { return };
        // The top of the canvas has room for one bar.
        if !self.profiler.shown_pass.is_on() {
            self.soft_proof.show_bar(ui, actions);
        }
        let photo = document.picture.size();
        let viewer = &self.viewer;
        if let Some(comparison) = &mut self.comparison {
            let full = viewer.full().unwrap_or(photo);
            comparison.show(
                ui,
                CompareView {
                    document,
                    full,
                    display: viewer.display(),
                    jobs: viewer.queue.jobs(Priority::Interactive),
                },
                actions,
            );
            return;
        }
        let edit = document.edit().ready();
        let is_zoomed = self.develop.canvas.view().is_some_and(|view| view.zoom != Zoom::Fit);
        let thumbnail =
            document.id().filter(|_| is_zoomed).and_then(|photo| self.library.thumbnails.get(&photo).texture.as_ref());
        let view = CanvasView {
            viewer,
            recipe: document.recipe(),
            photo,
            is_trial: self.trial.recipe.is_some(),
            inputs: edit.as_ref().map(|edit| &edit.inputs),
            thumbnail,
            pins: self.develop.controls.shows_local().then_some(&self.develop.mask_pictures),
        };
        self.develop.canvas.show(ui, view, &mut self.develop.tools, actions);
        if let Some(picture) = self.develop.canvas.picture {
            let map = self.develop.tools.recipe_to_show(document.recipe()).map_at(usize::MAX, photo);
            self.profiler.probe.show_on_photo(ui, picture, &map);
        }
        if self.profiler.shown_pass.is_on() {
            self.profiler.shown_pass.show_bar(ui);
        } else if !self.soft_proof.is_on() {
            self.library.preview_switch.show_bar(ui, document, actions);
        }
        self.draw_stand_in(ui);
    }

    /// The current photo's thumbnail covers the canvas until the photo itself is there.
    fn draw_stand_in(&mut self, ui: &Ui) {
        let size = self.current_document().map(|document| document.picture.size());
        let is_zoomed = self.develop.canvas.view().is_some_and(|view| view.zoom != Zoom::Fit);
        let is_there = size.is_some() && (is_zoomed || !self.viewer.awaits_first_picture());
        if !is_there
            && self.library.shoot.has_several()
            && let Some(photo) = self.library.shoot.current()
        {
            self.library.thumbnails.show_stand_in(ui, &photo.id, size);
        }
    }

    fn draw_dialog(&mut self, state: &CommandState, filters: &[AnyFilter], actions: &mut Vec<Action>) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let recent = &self.settings.preferences.recent;
        let renderer =
            Renderer { jobs: &self.viewer.queue.jobs(Priority::Interactive), display: self.viewer.display() };
        let view = DialogView {
            export: ExportView { document: self.document.as_ref(), edits: &self.autosave.edits, renderer },
            shoot: &self.library.shoot,
            palette: PaletteView { commands: state, filters, presets: &self.presets.list, recent },
            loss: self.loss(),
        };
        if dialog.show(&self.ctx, view, actions) {
            self.dialog = Some(dialog);
        }
    }
}

/// `room` is the width that the panel shares with the canvas.
fn side_panel(panel: Panel, usual: f32, remembered: Option<f32>, room: f32) -> Panel {
    let least = usual - theme::PANEL_GIVE;
    let most = (room - theme::LEAST_CANVAS).clamp(least, 2.0 * usual);
    panel.frame(theme::panel()).default_size(remembered.unwrap_or(usual).clamp(least, most)).size_range(least..=most)
}

/// Only a width that the user may be dragging is kept, and not one that a narrow window has forced.
fn remember_width(panel: &egui::Response, remembered: &mut Option<f32>) {
    if panel.ctx.input(|input| input.pointer.is_decidedly_dragging()) {
        *remembered = Some(panel.rect.width().round());
    }
}
