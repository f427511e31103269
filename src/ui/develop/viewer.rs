//! The window's end of the render thread: asks for pixels when something changed, and holds those that came.

use std::sync::Arc;

use egui::{Color32, ColorImage, Context, TextureFilter, TextureHandle, TextureOptions};

use super::canvas::Canvas;
use crate::document::Document;
use crate::gpu::Device;
use crate::pipeline::{Edit, Error, Frame, Message, Overlay, Renderer, RowKind, Settings, Shown, View, ViewRequest};
use crate::plan::{OutputColor, Size};
use crate::recipe::Recipe;
use crate::ui::notices::Notices;
use crate::ui::profiler::Profiler;

#[derive(Clone)]
pub struct Layer {
    pub frame: Frame,
    pub texture: TextureHandle,
    pub image: Arc<ColorImage>,
}

/// The edit, or the photo that it is compared with.
#[derive(Default)]
pub struct Side {
    pub layer: Option<Layer>,
    /// The last frame of the whole photo with this edit, which fills the gaps while a pan waits for its pixels.
    pub overview: Option<Layer>,
    asked: Option<((Recipe, Overlay), View, bool)>,
    /// The serial numbers of the newest request, of the first with its recipe, and of the one that was last answered.
    newest: u64,
    recipe_since: u64,
    answered: u64,
}

pub struct Viewer {
    pub renderer: Renderer,
    pub after: Side,
    pub before: Side,
    /// `None` until the drivers have answered.
    pub devices: Option<Vec<Device>>,
    current: Option<usize>,
    /// Why the newest edit is not on screen.
    pub failure: Option<String>,
    display: OutputColor,
    /// Answers up to this serial number are about another photo.
    stale: u64,
    /// The request that only said that a drag had ended.
    release: u64,
    /// The recipes that may yet be answered, each with the serial number of its first request.
    recipes: Vec<(u64, Recipe)>,
    probe: Option<([i32; 2], u64, Option<[f32; 4]>)>,
}

impl Viewer {
    pub fn new(ctx: &Context, settings: Settings) -> Self {
        let ctx = ctx.clone();
        Self {
            renderer: Renderer::start(settings, move || ctx.request_repaint()),
            after: Side::default(),
            before: Side::default(),
            devices: None,
            current: None,
            failure: None,
            display: OutputColor::default(),
            stale: 0,
            release: 0,
            recipes: Vec::new(),
            probe: None,
        }
    }

    pub fn device(&self) -> Option<&Device> {
        self.devices.as_ref()?.get(self.current?)
    }

    pub fn lacks_opencl(&self) -> bool {
        self.devices.as_ref().is_some_and(Vec::is_empty)
    }

    pub fn full(&self) -> Option<Size> {
        self.after.layer.as_ref().map(|layer| layer.frame.full)
    }

    /// The picture on screen is the newest edit, exactly.
    pub fn is_exact(&self) -> bool {
        self.after.answered == self.after.newest
            && self.after.layer.as_ref().is_some_and(|layer| layer.frame.timings.level == 0)
    }

    pub fn forget(&mut self) {
        self.stale = self.stale.max(self.after.newest).max(self.before.newest);
        (self.after, self.before, self.failure, self.recipes) = Default::default();
    }

    pub fn refresh(&mut self) {
        (self.after.asked, self.before.asked) = (None, None);
    }

    pub fn use_display(&mut self, display: OutputColor) {
        self.display = display;
        self.refresh();
    }

    /// The edit's value at a pixel, once the render thread has had time for it.
    pub fn value_at(&mut self, pixel: [i32; 2]) -> Option<[f32; 4]> {
        let known = self.probe.filter(|(_, serial, _)| *serial >= self.after.recipe_since);
        let dragging = self.after.asked.as_ref().is_some_and(|(_, _, dragging)| *dragging);
        if known.is_none_or(|(at, serial, value)| at != pixel || (value.is_none() && serial != self.after.newest))
            && self.is_exact()
            && !dragging
        {
            self.probe = Some((pixel, self.after.newest, None));
            self.renderer.probe(pixel);
        }
        known.filter(|(at, ..)| *at == pixel).and_then(|(_, _, value)| value)
    }

    pub fn request(&mut self, document: &Document, canvas: &Canvas, editing: Option<usize>, dragging: bool) {
        let Some(view) = canvas.view() else { return };
        let edit = canvas.trial.as_ref().unwrap_or(document.recipe());
        let after = canvas.tools.shown(edit);
        let compared =
            || canvas.compared.as_ref().map_or_else(|| after.before(&document.picture), |(_, recipe)| recipe.clone());
        let before = canvas.shows_before().then(|| (compared(), true));
        for (recipe, is_before) in [(after, false)].into_iter().chain(before) {
            let side = if is_before { &mut self.before } else { &mut self.after };
            let (editing, dragging, overlay) =
                if is_before { Default::default() } else { (editing, dragging, canvas.tools.overlay()) };
            let wanted = (recipe.clone(), overlay);
            let (same_recipe, same_view, was_dragging) = side
                .asked
                .as_ref()
                .map_or((false, false, false), |asked| (asked.0 == wanted, asked.1 == view, asked.2));
            if same_recipe && same_view && was_dragging == dragging {
                continue;
            }
            side.asked = Some((wanted, view, dragging));
            let new_edit = (!same_recipe && !is_before).then(|| recipe.clone());
            let edit = Edit { picture: document.picture.clone(), recipe };
            side.newest = self
                .renderer
                .show(ViewRequest { edit, view, display: self.display.clone(), overlay, editing, dragging }, is_before);
            self.recipes.extend(new_edit.map(|recipe| (side.newest, recipe)));
            if !same_recipe {
                (side.recipe_since, side.overview) = (side.newest, None);
            } else if same_view {
                self.release = side.newest;
            }
        }
    }

    pub fn receive(&mut self, ctx: &Context, profiler: &mut Profiler, notices: &mut Notices) {
        let (mut after, mut before) = (None, None);
        for message in self.renderer.messages() {
            match message {
                Message::Devices { all, current } => {
                    if self.devices.replace(all).is_some() {
                        self.refresh();
                    }
                    self.current = current;
                }
                Message::After(shown) if shown.serial > self.stale => {
                    let answered = self.recipes.iter().rposition(|(since, _)| *since <= shown.serial);
                    self.recipes.drain(..answered.unwrap_or(0));
                    // Letting go of a slider should leave the drag's costs on show.
                    let timings = &shown.frame.timings;
                    let is_news = shown.serial != self.release || timings.of(RowKind::Kernel).next().is_some();
                    if let Some((_, recipe)) = self.recipes.first().filter(|_| is_news) {
                        let latency = (shown.serial != self.after.answered).then(|| shown.asked.elapsed());
                        profiler.record(timings.clone(), recipe.clone(), latency);
                    }
                    (self.after.answered, self.failure) = (shown.serial, None);
                    after = Some(shown);
                }
                Message::Before(shown) if shown.serial > self.stale => before = Some(shown),
                Message::Probe(pixel, value) => {
                    self.probe.iter_mut().filter(|(at, ..)| *at == pixel).for_each(|probe| probe.2 = Some(value));
                }
                Message::Failed(Error::Device(crate::gpu::Error::NoDevice), _) => {}
                Message::Failed(error, None) => notices.fail(error.to_string()),
                Message::Failed(error, Some(serial)) if serial > self.stale => self.failure = Some(error.to_string()),
                _ => {}
            }
        }
        for (side, shown) in [(&mut self.after, after), (&mut self.before, before)] {
            let Some(shown) = shown else { continue };
            let is_overview = shown.serial >= side.recipe_since && shown.frame.rect == shown.frame.size.rect();
            side.layer = Some(layer(ctx, shown));
            if is_overview {
                side.overview = side.layer.clone();
            }
        }
    }
}

fn layer(ctx: &Context, Shown { frame, pixels, .. }: Shown) -> Layer {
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
    Layer {
        texture: ctx.load_texture(
            "view",
            Arc::clone(&image),
            TextureOptions { magnification, ..TextureOptions::LINEAR },
        ),
        frame,
        image,
    }
}
