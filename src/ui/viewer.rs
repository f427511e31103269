//! The window's end of the render thread: asks for pixels when something changed, and holds those that came.

use std::sync::Arc;
use std::time::Duration;

use egui::{Color32, ColorImage, Context, TextureFilter, TextureHandle, TextureOptions};

use crate::document::Document;
use crate::filters::Inputs;
use crate::gpu::Device;
use crate::pipeline::{
    Error, Frame, Message, Overlay, RenderQueue, RowKind, Settings, Shown, Timings, View, ViewRequest,
};
use crate::plan::{OutputColor, Proof, Size};
use crate::recipe::Recipe;

/// A frame, ready to be painted.
#[derive(Clone)]
pub struct Layer {
    pub frame: Frame,
    pub texture: TextureHandle,
    pub image: Arc<ColorImage>,
}

/// The picture that the canvas wants for one of its sides.
#[derive(Clone)]
pub struct Wanted {
    pub recipe: Recipe,
    pub view: View,
    pub overlay: Overlay,
    /// The number of the step that was changed last, counted from 1.
    pub editing: Option<usize>,
    pub dragging: bool,
}

/// What the rest of the window has to know of the render thread's messages.
pub enum Report {
    Frame {
        timings: Timings,
        recipe: Recipe,
        latency: Option<Duration>,
    },
    /// A failure that is about no one picture.
    Failure(String),
}

/// The edit, or the photo that it is compared with. Requests are told apart by their serial numbers, which rise.
#[derive(Default)]
pub struct Side {
    pub layer: Option<Layer>,
    /// The last frame of the whole photo with this edit, which fills the gaps while a pan waits for its pixels.
    pub overview: Option<Layer>,
    asked: Option<Wanted>,
    /// The files that it was asked for with. When one changes on disk, it is asked for again.
    inputs: Inputs,
    /// A file that the wanted recipe names is still being read.
    awaits_file: bool,
    newest_request: u64,
    /// The first request with the present recipe and overlay.
    first_of_recipe: u64,
    last_answered: u64,
}

impl Side {
    fn take(&mut self, ctx: &Context, shown: Shown) {
        let is_overview = shown.serial >= self.first_of_recipe && shown.frame.rect == shown.frame.size.rect();
        // Filling a texture again is quicker than making one.
        let is_spare =
            |old: &Layer| is_overview || self.overview.as_ref().is_none_or(|overview| overview.texture != old.texture);
        let spare = self.layer.take().filter(is_spare).map(|old| old.texture);
        self.layer = Some(layer(ctx, shown, spare));
        if is_overview {
            self.overview = self.layer.clone();
        }
    }
}

/// A question for the value of one pixel.
#[derive(Clone, Copy)]
struct Probe {
    pixel: [i32; 2],
    /// The newest request when it was asked.
    request: u64,
    value: Option<[f32; 4]>,
}

pub struct Viewer {
    pub queue: RenderQueue,
    pub after: Side,
    pub before: Side,
    /// Why the newest edit is not on screen.
    pub failure: Option<String>,
    /// `None` until the drivers have answered.
    devices: Option<Vec<Device>>,
    current_device: Option<usize>,
    fusion: bool,
    display: OutputColor,
    /// Requests up to this one are about another photo.
    last_stale: u64,
    /// The request that only said that a drag had ended.
    release_request: u64,
    /// The recipes that may yet be answered, each after its first request.
    recipes: Vec<(u64, Recipe)>,
    probe: Option<Probe>,
}

impl Viewer {
    pub fn new(ctx: &Context, settings: Settings) -> Self {
        let ctx = ctx.clone();
        Self {
            queue: RenderQueue::start(settings, move || ctx.request_repaint()),
            after: Side::default(),
            before: Side::default(),
            failure: None,
            devices: None,
            current_device: None,
            fusion: true,
            display: OutputColor::default(),
            last_stale: 0,
            release_request: 0,
            recipes: Vec::new(),
            probe: None,
        }
    }

    pub fn devices(&self) -> &[Device] {
        self.devices.as_deref().unwrap_or_default()
    }

    pub fn device(&self) -> Option<&Device> {
        self.devices().get(self.current_device?)
    }

    pub fn lacks_opencl(&self) -> bool {
        self.devices.as_ref().is_some_and(Vec::is_empty)
    }

    /// The edited photo's size, once a picture of it has come.
    pub fn full(&self) -> Option<Size> {
        self.after.layer.as_ref().map(|layer| layer.frame.full)
    }

    /// Neither the photo's first picture nor a failure has come.
    pub fn awaits_first_picture(&self) -> bool {
        self.after.layer.is_none() && self.failure.is_none()
    }

    pub fn is_draft(&self) -> bool {
        self.after.layer.as_ref().is_some_and(|layer| layer.frame.timings.level > 0)
    }

    /// The picture on screen is the newest edit, exactly.
    pub fn is_exact(&self) -> bool {
        !self.after.awaits_file
            && self.after.last_answered == self.after.newest_request
            && self.after.layer.is_some()
            && !self.is_draft()
    }

    /// Drops the pictures of the photo that is being left, and any that are still to come.
    pub fn forget_photo(&mut self) {
        self.last_stale = self.last_stale.max(self.after.newest_request).max(self.before.newest_request);
        self.after = Side::default();
        self.before = Side::default();
        self.failure = None;
        self.recipes.clear();
    }

    /// Asks for the pictures again, though the edit has not changed.
    pub fn refresh(&mut self) {
        self.after.asked = None;
        self.before.asked = None;
    }

    pub fn display(&self) -> &OutputColor {
        &self.display
    }

    pub fn use_display(&mut self, mut display: OutputColor) {
        display.dither = self.display.dither;
        display.proof = self.display.proof.take();
        self.display = display;
        self.refresh();
    }

    pub fn set_dither(&mut self, dither: bool) {
        self.display.dither = dither;
        self.refresh();
    }

    pub fn set_proof(&mut self, proof: Option<Proof>) {
        self.display.proof = proof;
        self.refresh();
    }

    pub fn fusion(&self) -> bool {
        self.fusion
    }

    pub fn set_fusion(&mut self, on: bool) {
        self.fusion = on;
        self.queue.set_fusion(on);
        self.refresh();
    }

    fn probe_at(&self, pixel: [i32; 2]) -> Option<Probe> {
        self.probe.filter(|probe| probe.pixel == pixel && probe.request >= self.after.first_of_recipe)
    }

    /// The edit's value at a pixel, once [`Self::request_value`] has been answered.
    pub fn value_at(&self, pixel: [i32; 2]) -> Option<[f32; 4]> {
        self.probe_at(pixel)?.value
    }

    /// Asks for a pixel's value, but only while the render thread has nothing better to do.
    pub fn request_value(&mut self, pixel: [i32; 2]) {
        // A newer request for a picture drops a question that has not been answered.
        let is_asked = self
            .probe_at(pixel)
            .is_some_and(|probe| probe.value.is_some() || probe.request == self.after.newest_request);
        let is_dragging = self.after.asked.as_ref().is_some_and(|asked| asked.dragging);
        if !is_asked && !is_dragging && self.is_exact() {
            self.probe = Some(Probe { pixel, request: self.after.newest_request, value: None });
            self.queue.probe(pixel);
        }
    }

    /// Asks for each picture that differs from the last one asked for.
    pub fn request(&mut self, document: &Document, after: Wanted, before: Option<Wanted>) {
        self.request_side(document, after, false);
        if let Some(before) = before {
            self.request_side(document, before, true);
        }
    }

    fn request_side(&mut self, document: &Document, wanted: Wanted, is_before: bool) {
        let side = if is_before { &mut self.before } else { &mut self.after };
        let edit = document.edit_with(wanted.recipe.clone()).ready();
        side.awaits_file = edit.is_none();
        let Some(edit) = edit else { return };
        let asked = side.asked.as_ref();
        let same_recipe = side.inputs == edit.inputs
            && asked.is_some_and(|asked| asked.recipe == wanted.recipe && asked.overlay == wanted.overlay);
        let same_view = asked.is_some_and(|asked| asked.view == wanted.view);
        if same_recipe && same_view && asked.is_some_and(|asked| asked.dragging == wanted.dragging) {
            return;
        }
        side.inputs = edit.inputs.clone();
        let request = ViewRequest {
            edit,
            view: wanted.view,
            display: self.display.clone(),
            overlay: wanted.overlay,
            editing: wanted.editing,
            dragging: wanted.dragging,
        };
        let serial = self.queue.show(request, is_before);
        side.newest_request = serial;
        if !same_recipe {
            side.first_of_recipe = serial;
            side.overview = None;
            if !is_before {
                self.recipes.push((serial, wanted.recipe.clone()));
            }
        } else if same_view {
            self.release_request = serial;
        }
        side.asked = Some(wanted);
    }

    pub fn receive(&mut self, ctx: &Context) -> Vec<Report> {
        let mut reports = Vec::new();
        // Only the newest picture of each side becomes a texture.
        let mut after = None;
        let mut before = None;
        for message in self.queue.messages() {
            match message {
                Message::Devices { all, current } => {
                    if self.devices.replace(all).is_some() {
                        self.refresh();
                    }
                    self.current_device = current;
                }
                Message::After(shown) if shown.serial > self.last_stale => {
                    reports.extend(self.frame_report(&shown));
                    self.current_device = Some(shown.device);
                    self.after.last_answered = shown.serial;
                    self.failure = None;
                    after = Some(shown);
                }
                Message::Before(shown) if shown.serial > self.last_stale => before = Some(shown),
                Message::Probe(pixel, value) => {
                    if let Some(probe) = &mut self.probe
                        && probe.pixel == pixel
                    {
                        probe.value = Some(value);
                    }
                }
                // The window then shows how to install OpenCL.
                Message::Failed(Error::Device(crate::gpu::Error::NoDevice), _) => {}
                Message::Failed(error, None) => reports.push(Report::Failure(error.to_string())),
                Message::Failed(error, Some(serial)) if serial > self.last_stale => {
                    let failure = Some(error.to_string());
                    if self.failure != failure {
                        log::warn!("cannot show the edit: {error}");
                    }
                    self.failure = failure;
                }
                _ => {}
            }
        }
        if let Some(shown) = after {
            self.after.take(ctx, shown);
        }
        if let Some(shown) = before {
            self.before.take(ctx, shown);
        }
        reports
    }

    /// What a frame of the edit cost, with the recipe that it was of.
    fn frame_report(&mut self, shown: &Shown) -> Option<Report> {
        let answered = self.recipes.iter().rposition(|(first_request, _)| *first_request <= shown.serial);
        self.recipes.drain(..answered.unwrap_or(0));
        let timings = &shown.frame.timings;
        // Letting go of a slider should leave the drag's costs on show.
        if shown.serial == self.release_request && timings.of(RowKind::Kernel).next().is_none() {
            return None;
        }
        let (_, recipe) = self.recipes.first()?;
        let is_refinement = shown.serial == self.after.last_answered;
        let latency = if is_refinement { None } else { Some(shown.asked.elapsed()) };
        Some(Report::Frame { timings: timings.clone(), recipe: recipe.clone(), latency })
    }
}

fn layer(ctx: &Context, Shown { frame, pixels, .. }: Shown, spare: Option<TextureHandle>) -> Layer {
    let mut pixels: Vec<Color32> =
        bytemuck::try_cast_vec(pixels).unwrap_or_else(|(_, pixels)| bytemuck::pod_collect_to_vec(&pixels));
    if !frame.opaque {
        for pixel in &mut pixels {
            let [r, g, b, a] = pixel.to_array();
            *pixel = Color32::from_rgba_unmultiplied(r, g, b, a);
        }
    }
    // The photo's own pixels show as squares. A draft's are not the photo's, so they are smoothed.
    let magnification = if frame.size == frame.full { TextureFilter::Nearest } else { TextureFilter::Linear };
    let size = frame.rect.size();
    let image = Arc::new(ColorImage::new([size.width as usize, size.height as usize], pixels));
    let options = TextureOptions { magnification, ..TextureOptions::LINEAR };
    let texture =
        match spare.filter(|spare| spare.resolution_vec2() == egui::vec2(size.width as f32, size.height as f32)) {
            Some(mut spare) => {
                spare.set_partial([0, 0], Arc::clone(&image), options);
                spare
            }
            None => ctx.load_texture("view", Arc::clone(&image), options),
        };
    Layer { texture, frame, image }
}
