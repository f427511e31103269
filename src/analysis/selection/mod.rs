//! Finds the subject, the sky, or a thing that was pointed at. The model gives coarse masks, `cues` and `choose` pick
//! among them, and `matting` fits the pick to the photo's edges.

mod choose;
mod cues;
mod gaps;
mod matting;
mod model;
mod palette;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

use choose::Search;
use cues::Cues;
use matting::Prior;
pub use model::{Click, Model, Prompt};
use model::{Features, INPUT_SIDE, MASK_SIDE};
use palette::Color;

use super::fitting::{Area, average, resample};
use super::plane::Plane;
use crate::filters::mask::Matte;
use crate::pipeline::SmallPicture;
use crate::plan::{Map, Size};

/// A matte's longer side is at most this. Kernels add the detail that is finer.
const MATTE_SIDE: i32 = 1200;

/// A photo that the model has looked at, which takes seconds. Each question about it is then quick.
pub struct Scene {
    model: Arc<Model>,
    features: Features,
    /// The photo at a matte's size.
    colors: Plane<Color>,
    /// From the photo as the model saw it, the right way up, back to the photo. Prompts and mattes are the photo's.
    upright: Map,
    subject: OnceLock<Matte>,
}

impl Scene {
    /// The longer side of the picture that [`Self::new`] needs, at most.
    pub const WANTED_SIDE: i32 = 2 * MATTE_SIDE;

    /// `None` if it was cancelled.
    pub fn new(
        model: Arc<Model>,
        picture: &SmallPicture,
        upright: Map,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Option<Self> {
        let longer = picture.size.width.max(picture.size.height);
        let size = picture.size.scaled((f64::from(MATTE_SIDE) / f64::from(longer)).min(1.0));
        let reduced = brightened(resample(picture, Area::WHOLE, size));
        let input = model_input(&reduced);
        let started = std::time::Instant::now();
        let features = model.encode(&input, is_cancelled)?;
        log::debug!("encoded the photo in {:.1} ms", 1e3 * started.elapsed().as_secs_f64());
        let colors = Plane { size, values: reduced.pixels }.map(|[r, g, b, _]| [r, g, b]);
        Some(Self { model, features, colors, upright, subject: OnceLock::new() })
    }

    pub fn subject(&self) -> &Matte {
        self.subject.get_or_init(|| {
            let (cue, threshold) = Cues::of(&self.features).subject_with_threshold();
            let search = Search { cue: &cue, threshold, least_gain: 0.08, strictness: 2.0 };
            let mut logits = choose::following(&self.model, &self.features, &search);
            choose::fill_likely_holes(&mut logits, &search);
            self.matte(&Prior::of_logits(&logits.resized(self.colors.size), self.cell()))
        })
    }

    pub fn sky(&self) -> Matte {
        let cues = Cues::of(&self.features);
        if !cues.has_sky() {
            return Matte { size: Size::new(1, 1), cover: vec![0] };
        }
        let search = Search { cue: &cues.sky, threshold: 0.45, least_gain: 0.003, strictness: 0.5 };
        let logits = choose::following(&self.model, &self.features, &search).resized(self.colors.size);
        let mut prior = Prior::of_logits(&logits, self.cell());
        gaps::open_gaps(&mut prior, &self.colors, &cues.subject.resized(self.colors.size), self.cell());
        // A bright rim round twigs shows far more than a dark one, so what is partly sky counts a little more as sky.
        self.turned_back(&matting::matte(&self.colors, &prior).map(|cover| cover * (1.5 - 0.5 * cover)))
    }

    /// `candidate` counts from 0 to 2, the likeliest first.
    pub fn object(&self, prompt: &Prompt, candidate: usize) -> Matte {
        let logits = self.logits(prompt, candidate).resized(self.colors.size);
        self.matte(&Prior::of_logits(&logits, self.cell()))
    }

    /// The same without fitting it to the photo, which is quick enough to follow the pointer.
    pub fn glimpse(&self, prompt: &Prompt, candidate: usize) -> Matte {
        let logits = self.logits(prompt, candidate).resized(self.colors.size.at_level(1));
        self.turned_back(&logits.map(|logit| 0.5 + 0.5 * logit))
    }

    fn logits(&self, prompt: &Prompt, candidate: usize) -> Plane<f32> {
        let turned = |place: [f32; 2]| {
            let point = self.upright.point(place.map(f64::from));
            [0, 1].map(|axis| (point[axis] / self.upright.size.sides()[axis]).clamp(0.0, 1.0) as f32)
        };
        let clicks = prompt.clicks.iter().map(|click| Click { place: turned(click.place), ..*click }).collect();
        let frame = prompt.frame.map(|corners| corners.map(turned));
        let frame = frame.map(|[a, b]| [[a[0].min(b[0]), a[1].min(b[1])], [a[0].max(b[0]), a[1].max(b[1])]]);
        choose::candidates(&self.model, &self.features, &Prompt { clicks, frame })[candidate].clone()
    }

    /// The width of one of the model's cells, in the matte's pixels.
    fn cell(&self) -> f32 {
        ((self.colors.size.pixels() as f32).sqrt() / MASK_SIDE as f32).max(1.0)
    }

    fn matte(&self, prior: &Prior) -> Matte {
        self.turned_back(&matting::matte(&self.colors, prior))
    }

    /// In 16 levels, which the eye cannot tell from more along an edge, and which compress to half.
    fn turned_back(&self, cover: &Plane<f32>) -> Matte {
        let levels = cover.map(|cover| (cover.clamp(0.0, 1.0) * 15.0 + 0.5) as u8 * 17);
        let Map { photo, size: seen, .. } = self.upright;
        if self.upright == Map::new(photo) {
            return Matte { size: levels.size, cover: levels.values };
        }
        let size = if seen == photo { levels.size } else { Size::new(levels.size.height, levels.size.width) };
        let turned = Plane::from_fn(size, |at| {
            let point = self.upright.point([0, 1].map(|axis| (f64::from(at[axis]) + 0.5) / size.sides()[axis]));
            levels.clamped([0, 1].map(|axis| (point[axis] * seen.scale_to(levels.size)[axis]) as i32))
        });
        Matte { size, cover: turned.values }
    }
}

/// On grey where it is transparent, and brighter if it is too dark to make things out in.
fn brightened(mut picture: SmallPicture) -> SmallPicture {
    const BRIGHT_ENOUGH: f32 = 0.6;
    let mut peaks: Vec<f32> = picture.pixels.iter().step_by(7).map(|&[r, g, b, _]| r.max(g).max(b)).collect();
    let rank = peaks.len() * 99 / 100;
    let gain = (BRIGHT_ENOUGH / *peaks.select_nth_unstable_by(rank, f32::total_cmp).1).clamp(1.0, 4.0);
    for pixel in &mut picture.pixels {
        let alpha = pixel[3].clamp(0.0, 1.0);
        *pixel = pixel.map(|value| 0.5 + alpha * ((gain * value).clamp(0.0, 1.0) - 0.5));
    }
    picture
}

fn model_input(picture: &SmallPicture) -> Vec<Color> {
    let side = INPUT_SIDE as i32;
    let size = Size::new(picture.size.width.min(side), picture.size.height.min(side));
    let reduced = Plane { size, values: average(picture, Area::WHOLE, size).pixels };
    let channels = [0, 1, 2].map(|channel| reduced.map(|pixel| pixel[channel]).resized(Size::new(side, side)));
    (0..INPUT_SIDE * INPUT_SIDE).map(|index| channels.each_ref().map(|channel| channel.values[index])).collect()
}
