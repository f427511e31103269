//! A small picture of each local adjustment's mask, and the place for its pin. They are made in the background.

use egui::{ColorImage, Context, TextureHandle, TextureOptions};

use crate::analysis::deepest_pixel;
use crate::document::Document;
use crate::filters::mask::Matte;
use crate::pipeline::{Jobs, level_within};
use crate::plan::Map;
use crate::recipe::{Adjustment, Mask};
use crate::ui::task::Task;

const SIDE: i32 = 128;

pub struct MaskPicture {
    /// What it was made of.
    mask: Mask,
    map: Map,
    /// `None` if the edit could not be rendered.
    pub texture: Option<TextureHandle>,
    /// A place in the photo. An empty mask has none.
    pub pin: Option<[f64; 2]>,
}

#[derive(Default)]
pub struct MaskPictures {
    pictures: Vec<MaskPicture>,
    running: Option<Task<MaskPicture>>,
}

impl MaskPictures {
    /// It may be a moment behind the mask.
    pub fn of(&self, adjustment: &Adjustment<'_>) -> Option<&MaskPicture> {
        let same_name = || self.pictures.iter().find(|picture| picture.mask.name == adjustment.mask.name);
        self.pictures.iter().find(|picture| picture.mask == *adjustment.mask).or_else(same_name)
    }

    /// Takes in the picture that has been made, and starts on the next that is missing. Call it once a frame.
    pub fn poll(&mut self, ctx: &Context, document: &Document, jobs: &Jobs) {
        let adjustments = document.recipe().adjustments();
        let map = document.recipe().map_at(usize::MAX, document.picture.size());
        let fits =
            |picture: &MaskPicture, adjustment: &Adjustment<'_>| picture.mask == *adjustment.mask && picture.map == map;
        if let Some(made) = Task::finished(&mut self.running) {
            let is_wanted = |picture: &MaskPicture| {
                adjustments.iter().any(|it| {
                    fits(picture, it) || (picture.mask.name == it.mask.name && picture.mask.name != made.mask.name)
                })
            };
            self.pictures.retain(is_wanted);
            self.pictures.insert(0, made);
        }
        let missing =
            adjustments.iter().find(|adjustment| !self.pictures.iter().any(|picture| fits(picture, adjustment)));
        let Some(adjustment) = missing.filter(|_| self.running.is_none()) else { return };

        let mut recipe = document.recipe().input_of(adjustment.start);
        recipe.steps[adjustment.start].enabled = true;
        let edit = document.edit_with(recipe);
        let (id, mask, jobs, window) = (adjustment.id(), adjustment.mask.clone(), jobs.clone(), ctx.clone());
        self.running = Some(Task::start(ctx, move || {
            let edit = edit.wait();
            let level = level_within(map.size, SIDE);
            let matte = jobs.run(Default::default(), |engine, watch| engine.mask(&edit, id, level, watch)).ok();
            let pin = matte.as_ref().and_then(|matte| pin(matte, &map));
            let image = |matte: Matte| {
                ColorImage::from_gray([matte.size.width as usize, matte.size.height as usize], &matte.cover)
            };
            let texture = matte.map(|matte| window.load_texture("mask", image(matte), TextureOptions::LINEAR));
            MaskPicture { mask, map, texture, pin }
        }));
    }
}

fn pin(matte: &Matte, map: &Map) -> Option<[f64; 2]> {
    let pixel = deepest_pixel(matte)?;
    Some(map.place([0, 1].map(|axis| (f64::from(pixel[axis]) + 0.5) * matte.size.scale_to(map.size)[axis])))
}
