//! What the file will look like and weigh: the first photo, encoded with the options that show and decoded again.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use egui::{Role, Sense, Ui, WidgetInfo, vec2};

use crate::document::export::{ExportJob, Options};
use crate::document::{Edits, PendingEdit, PhotoId, answers};
use crate::pipeline::{Edit, Jobs, Overlay, Zoom};
use crate::plan::Picture;
use crate::recipe::Recipe;
use crate::ui::pane::{Pane, Renderer, paint_message};
use crate::ui::screen::Screen;
use crate::ui::task::Task;
use crate::ui::widgets::theme;

pub const WIDTH: f32 = 240.0;

#[derive(Clone)]
pub enum Original {
    Open(PendingEdit),
    Stored(PhotoId),
}

struct Encoded {
    whole: Pane,
    crop: Pane,
    bytes: usize,
}

pub struct ExportPreview {
    original: Original,
    /// Once it has been decoded.
    edit: Option<Edit>,
    /// Those of the result that shows, or is on its way.
    options: Option<Options>,
    encoding: Option<Task<Result<(Edit, Encoded), String>>>,
    cancel: Arc<AtomicBool>,
    encoded: Option<Result<Encoded, String>>,
    /// The crop's middle, in shares of the picture.
    spot: [f64; 2],
}

impl Drop for ExportPreview {
    fn drop(&mut self) {
        self.cancel.store(true, Ordering::Relaxed);
    }
}

impl ExportPreview {
    pub fn new(original: Original) -> Self {
        Self {
            original,
            edit: None,
            options: None,
            encoding: None,
            cancel: Arc::default(),
            encoded: None,
            spot: [0.5; 2],
        }
    }

    fn keep_current(&mut self, ui: &Ui, options: &Options, edits: &Edits, jobs: &Jobs) {
        if let Some(result) = Task::finished(&mut self.encoding) {
            self.encoded = Some(result.map(|(edit, encoded)| {
                self.edit = Some(edit);
                encoded
            }));
        }
        if self.options.as_ref() == Some(options)
            || self.encoding.is_some()
            || ui.input(|input| input.pointer.any_down())
        {
            return;
        }
        self.options = Some(options.clone());
        let (original, known, options) = (self.original.clone(), self.edit.clone(), options.clone());
        let (edits, jobs, cancel) = (edits.clone(), jobs.clone(), Arc::clone(&self.cancel));
        self.encoding = Some(Task::start(ui.ctx(), move || {
            let edit = known.map_or_else(|| original.edit(&edits, &jobs), Ok)?;
            let resources = edits.resources().clone();
            let job = ExportJob::new(edit.clone(), "the photo".into(), options, resources);
            let tried = job.try_out(&cancel, |export| jobs.export(export, Arc::clone(&cancel), |_| {}));
            let (source, bytes) = tried.map_err(|error| error.to_string())?;
            let decoded = edits.resources().edit(Picture::new(source), Recipe::default());
            Ok((edit, Encoded { whole: Pane::new(decoded.clone())?, crop: Pane::new(decoded)?, bytes }))
        }));
    }

    pub fn show(&mut self, ui: &mut Ui, options: &Options, edits: &Edits, renderer: Renderer<'_>) {
        self.keep_current(ui, options, edits, renderer.jobs);
        ui.label(theme::section("The file"));
        let mut frame = |name: &str, height: f32| {
            let (rect, response) = ui.allocate_exact_size(vec2(WIDTH, height), Sense::CLICK | Sense::DRAG);
            response.widget_info(|| WidgetInfo::labeled(Role::Image, true, name));
            ui.painter().rect_filled(rect, 0, theme::WELL);
            (Screen::new(ui, rect), response)
        };
        let (whole_screen, whole_response) = frame("The whole file", 160.0);
        let (crop_screen, crop_response) = frame("The file at 100%", 200.0);
        let Encoded { whole, crop, bytes } = match &mut self.encoded {
            Some(Ok(encoded)) => encoded,
            Some(Err(problem)) => return paint_message(ui, crop_screen, problem, theme::ERROR),
            None => return paint_message(ui, crop_screen, "Encoding…", theme::DIM),
        };
        let picture = whole_screen.picture(whole.framed(whole_screen, Zoom::Fit).view, whole.full);
        let sides = whole.full.sides();
        let pointed = whole_response.interact_pointer_pos().map(|at| (at - picture.min) / picture.size());
        let dragged = crop_response.drag_delta() * ui.pixels_per_point();
        self.spot = [0, 1].map(|axis| {
            pointed
                .map_or(self.spot[axis] - f64::from(dragged[axis]) / sides[axis], |share| share[axis].into())
                .clamp(0.0, 1.0)
        });
        whole.show(ui, whole_screen, Zoom::Fit, Overlay::default(), renderer);
        let centre = [0, 1].map(|axis| self.spot[axis] * sides[axis]);
        crop.show(ui, crop_screen, Zoom::At { scale: 1.0, centre }, Overlay::default(), renderer);
        let is_current = self.encoding.is_none() && self.options.as_ref() == Some(options);
        let weight = if *bytes < 1_000_000 {
            format!("{} kB", bytes.div_ceil(1000))
        } else {
            format!("{:.1} MB", *bytes as f64 / 1e6)
        };
        ui.label(if is_current { format!("{}, about {weight}", whole.full) } else { "Encoding…".to_owned() });
        ui.label(egui::RichText::new("Click the picture to see another spot at 100%.").small().weak());
    }
}

impl Original {
    /// Waits for the disk, and for the answers that the edit lacks.
    pub fn edit(self, edits: &Edits, jobs: &Jobs) -> Result<Edit, String> {
        match self {
            Self::Stored(photo) => edits.open(&photo, jobs),
            Self::Open(edit) => {
                let mut edit = edit.wait();
                answers::complete(&mut edit, edits.resources(), jobs).map(|_| edit)
            }
        }
    }
}
