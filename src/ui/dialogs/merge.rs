//! Merging the selection into a new photo: its preview, its options and its progress.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};

use egui::{Context, Grid, ProgressBar, Role, Sense, Ui, WidgetInfo, vec2};

use crate::document::merge::{Edges, Error, Frames, Kind, Means, Merged, Planned, Projection, Target};
use crate::document::{Resources, UserDirs};
use crate::io::{MergedFormat, is_raw_name};
use crate::pipeline::{Jobs, Overlay, Zoom};
use crate::ui::action::Action;
use crate::ui::pane::{Pane, Renderer, paint_message};
use crate::ui::screen::Screen;
use crate::ui::task::Task;
use crate::ui::widgets::rows::choice;
use crate::ui::widgets::{keys, text, theme};

const MOST_WIDTH: f32 = 900.0;
/// Of all but the preview.
const FRAME_HEIGHT: f32 = 290.0;

#[derive(Clone, Copy, PartialEq)]
struct Choices {
    /// `None` until the photos have shown which they are.
    kind: Option<Kind>,
    projection: Option<Projection>,
    edges: Edges,
}

/// What has been worked out so far. A new choice starts from as much of it as still holds.
#[derive(Default)]
struct Findings {
    frames: Option<Arc<Frames>>,
    planned: Option<Planned>,
    preview: Option<Result<Pane, String>>,
}

pub struct MergeDialog {
    photos: Vec<PathBuf>,
    means: Means,
    progress: Arc<Mutex<(&'static str, f32)>>,
    choices: Choices,
    format: MergedFormat,
    /// Those of the findings, or of the ones that are on their way.
    previewed: Option<Choices>,
    findings: Findings,
    previewing: Option<Task<Findings>>,
    /// Merge was pressed, perhaps before the preview was there.
    is_accepted: bool,
    writing: Option<Task<Result<Merged, Error>>>,
}

impl Drop for MergeDialog {
    fn drop(&mut self) {
        self.means.cancel.store(true, Ordering::Relaxed);
    }
}

impl MergeDialog {
    pub fn new(
        ctx: &Context,
        photos: Vec<PathBuf>,
        kind: Option<Kind>,
        resources: Resources,
        user_dirs: UserDirs,
        jobs: Jobs,
    ) -> Self {
        let progress = Arc::new(Mutex::new(("Reading the photos", 0.0)));
        let (shared, window) = (Arc::clone(&progress), ctx.clone());
        let report = move |stage, share| {
            *shared.lock().unwrap_or_else(PoisonError::into_inner) = (stage, share);
            window.request_repaint_after_secs(0.1);
        };
        Self {
            format: if is_raw_name(&photos[0]) && cfg!(feature = "raw") {
                MergedFormat::Dng
            } else {
                MergedFormat::Tiff
            },
            photos,
            means: Means { resources, user_dirs, jobs, cancel: Arc::default(), report: Arc::new(report) },
            progress,
            choices: Choices { kind, projection: None, edges: Edges::Crop },
            previewed: None,
            findings: Findings::default(),
            previewing: None,
            is_accepted: false,
            writing: None,
        }
    }

    /// Starts the preview or the merge that is due. Returns the merge once it is written.
    fn keep_going(&mut self, ctx: &Context) -> Option<Merged> {
        if let Some(findings) = Task::finished(&mut self.previewing) {
            // A guess becomes the choice, which then needs no second preview.
            if let (Some(previewed @ Choices { kind: None, .. }), Some(planned)) =
                (&mut self.previewed, &findings.planned)
            {
                previewed.kind = Some(planned.kind);
                self.choices.kind = self.choices.kind.or(previewed.kind);
            }
            self.findings = findings;
        }
        let (photos, means, choices) = (self.photos.clone(), self.means.clone(), self.choices);
        if self.previewing.is_some() {
            return None;
        }
        if self.previewed != Some(choices) {
            let is_same_plan =
                self.previewed.replace(choices).is_some_and(|old| Choices { edges: choices.edges, ..old } == choices);
            let mut findings = Findings {
                frames: self.findings.frames.clone(),
                planned: self.findings.planned.take().filter(|_| is_same_plan),
                preview: None,
            };
            self.previewing = Some(Task::start(ctx, move || {
                findings.preview = Some(findings.complete(&photos, choices, &means).map_err(|error| error.to_string()));
                findings
            }));
        } else if let Some(planned) =
            self.findings.planned.clone().filter(|_| self.is_accepted && self.writing.is_none())
        {
            let format = self.format;
            self.writing = Some(Task::start(ctx, move || {
                planned.write(&Target::beside(&photos[0], planned.kind, format, choices.edges), &means)
            }));
        }
        self.is_accepted &= self.previewing.is_some() || self.writing.is_some();
        let written = Task::finished(&mut self.writing)?;
        self.is_accepted = false;
        written.map_err(|error| self.findings.preview = Some(Err(error.to_string()))).ok()
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, ctx: &Context, renderer: Renderer<'_>, actions: &mut Vec<Action>) -> bool {
        if let Some(merged) = self.keep_going(ctx) {
            actions.push(Action::Merged(merged.into()));
            return false;
        }
        let modal = theme::dialog("merge").show(ctx, |ui| {
            ui.set_width(MOST_WIDTH.min(ctx.content_rect().width() - 80.0));
            ui.heading(format!("Merge {} photos", self.photos.len()));
            self.preview(ui, renderer);
            ui.add_enabled_ui(!self.is_accepted, |ui| {
                Grid::new("merge").spacing([2.0 * theme::GAP, theme::GAP]).show(ui, |ui| self.options(ui))
            });
            theme::from_right(ui, |ui| self.buttons(ui))
        });
        // A stray click beside the dialog must not throw the work away.
        !modal.inner && (modal.backdrop_response.clicked() || !modal.should_close())
    }

    fn preview(&mut self, ui: &mut Ui, renderer: Renderer<'_>) {
        let height = (ui.ctx().content_rect().height() - FRAME_HEIGHT).clamp(100.0, 520.0);
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
        ui.painter().rect_filled(rect, 0, theme::WELL);
        let screen = Screen::new(ui, rect);
        let mut name = "Merge preview".to_owned();
        match &mut self.findings.preview {
            Some(Ok(pane)) => pane.show(ui, screen, Zoom::Fit, Overlay::default(), renderer),
            Some(Err(problem)) if self.previewing.is_none() => {
                name = text::sentence(problem);
                paint_message(ui, screen, &name, theme::ERROR);
            }
            _ => {}
        }
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, &name));
    }

    fn options(&mut self, ui: &mut Ui) {
        let Choices { kind, projection, edges } = &mut self.choices;
        choice(ui, "As", kind, &Kind::ALL.map(Some), |kind| {
            kind.map_or("", |kind| ["HDR", "Focus stack", "Panorama"][kind as usize])
        });
        let is_panorama = *kind == Some(Kind::Panorama);
        let all_edges = &[Edges::Crop, Edges::Keep, Edges::Fill][..if is_panorama { 3 } else { 2 }];
        if !all_edges.contains(edges) {
            *edges = Edges::Keep;
        }
        choice(ui, "Edges", edges, all_edges, |edges| {
            ["Crop to what is covered", "Keep", "Keep and fill"][edges as usize]
        });
        if is_panorama {
            let all = [None, Some(Projection::Plane), Some(Projection::Cylinder), Some(Projection::Sphere)];
            choice(ui, "Projection", projection, &all, |projection| projection.map_or("Automatic", surface_name));
        }
        if cfg!(feature = "raw") {
            choice(ui, "File", &mut self.format, &[MergedFormat::Dng, MergedFormat::Tiff], |format| {
                ["DNG", "TIFF"][format as usize]
            });
        }
    }

    /// Returns whether to close.
    fn buttons(&mut self, ui: &mut Ui) -> bool {
        let is_working = self.previewing.is_some() || self.writing.is_some();
        if keys::accept_button(ui, "Merge", !self.is_accepted && (is_working || self.findings.planned.is_some())) {
            self.is_accepted = true;
        }
        if self.previewed != Some(self.choices) || (self.is_accepted && !is_working) {
            ui.request_repaint();
        }
        let is_cancelled = ui.button("Cancel").clicked();
        theme::from_left(ui, |ui| {
            if is_working {
                let (stage, share) = *self.progress.lock().unwrap_or_else(PoisonError::into_inner);
                ui.add(ProgressBar::new(share).desired_width(160.0).desired_height(6.0).fill(theme::ACCENT))
                    .accessible_name("Merge progress");
                ui.label(format!("{stage}…"));
            } else if let Some(planned) = &self.findings.planned {
                let surface = if planned.kind == Kind::Panorama {
                    format!(", on a {}", surface_name(planned.projection()).to_lowercase())
                } else {
                    String::new()
                };
                ui.weak(format!("{}{surface}. The new photo goes beside the first.", planned.size(self.choices.edges)));
            }
        });
        is_cancelled
    }
}

fn surface_name(projection: Projection) -> &'static str {
    ["Plane", "Cylinder", "Sphere"][projection as usize]
}

impl Findings {
    /// Works out what is missing, and returns the preview.
    fn complete(&mut self, photos: &[PathBuf], choices: Choices, means: &Means) -> Result<Pane, Error> {
        let frames = self.frames.take().map_or_else(|| Frames::open(photos, means).map(Arc::new), Ok)?;
        self.frames = Some(Arc::clone(&frames));
        let planned = match (self.planned.take(), choices.kind) {
            (Some(planned), _) => planned,
            (None, Some(kind)) => Planned::new(frames, kind, choices.projection, means)?,
            (None, None) => Planned::of_likely_kind(frames, means)?,
        };
        Ok(Pane::new(self.planned.insert(planned).preview(choices.edges, means)?)?)
    }
}
