//! The open photo with each preset, in small.

use egui::{Context, TextureHandle};

use crate::document::Document;
use crate::document::presets::Preset;
use crate::document::thumbnail::level_for;
use crate::pipeline::{View, ViewRequest, Zoom};
use crate::plan::{Key, Size};
use crate::recipe::Recipe;
use crate::ui::pane::Renderer;
use crate::ui::rendering::Rendering;

/// In pixels.
const SIZE: Size = Size::new(144, 96);

#[derive(Default)]
pub struct PresetPictures {
    /// By the preset's index. One of an earlier edit stands in until its own has come.
    pub textures: Vec<Option<TextureHandle>>,
    /// The photo and its edit.
    made_for: Option<(Key, Recipe)>,
    /// With the index of each request's preset.
    rendering: Option<(Rendering, Vec<usize>)>,
}

impl PresetPictures {
    /// Call it in each frame in which the pictures show.
    pub fn keep_current(&mut self, ctx: &Context, presets: &[Preset], document: &Document, renderer: Renderer<'_>) {
        let photo = document.picture.key;
        if self.made_for.as_ref().is_some_and(|(other, _)| *other != photo) {
            *self = Self::default();
        }
        if self.made_for.as_ref().is_none_or(|(_, recipe)| recipe != document.recipe()) {
            self.made_for = Some((photo, document.recipe().clone()));
            self.textures.resize(presets.len(), None);
            self.start(ctx, presets, document, renderer);
        }
        let Some((rendering, indices)) = &self.rendering else { return };
        while let Some((request, preview)) = rendering.receive(ctx) {
            self.textures[indices[request]] = preview.ok().map(|preview| preview.texture);
        }
    }

    fn start(&mut self, ctx: &Context, presets: &[Preset], document: &Document, renderer: Renderer<'_>) {
        let view = View { size: SIZE, zoom: Zoom::Fit };
        let request = |(index, preset): (usize, &Preset)| {
            let edit = document.edit_with(document.with(preset.clip.as_ref().ok()?)).ready()?;
            Some((index, ViewRequest { display: renderer.display.clone(), ..ViewRequest::new(edit, view) }))
        };
        let (indices, requests) = presets.iter().enumerate().filter_map(request).unzip();
        let level = level_for(view, document.recipe().map_at(usize::MAX, document.picture.size()).size);
        self.rendering =
            Some((Rendering::at_levels(ctx.clone(), renderer.jobs.clone(), requests, view, vec![level]), indices));
    }
}
