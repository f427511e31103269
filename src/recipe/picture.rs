//! Which picture of its file an edit works on, and moving an edit to the same photo at another size.

use super::{Recipe, Sidecar};
use crate::filters::geometry::crop;
use crate::filters::tone::embedded_preview;
use crate::plan::{Picture, Rect, Size};

impl Recipe {
    pub fn uses_preview(&self) -> bool {
        self.steps.iter().any(|step| step.enabled && step.is(&embedded_preview::FILTER))
    }

    /// `file` as it was opened, or its embedded preview, which is decoded the first time.
    pub fn picture_of(&self, file: &Picture) -> Picture {
        if self.uses_preview()
            && let Ok(preview) = file.preview()
        {
            return preview;
        }
        file.clone()
    }

    /// Keeps each crop on its subject when the photo's size changes. Masks and spots are relative already.
    pub fn follow_size(&mut self, from: Size, to: Size) {
        let before = self.clone();
        for (index, step) in before.steps.iter().enumerate() {
            let old_input = before.map_at(index, from).size;
            let new_input = self.map_at(index, to).size;
            let is_set = step.values().is_some_and(|values| !values.are_defaults());
            if is_set
                && old_input != new_input
                && let Some(kept) = step.crop(old_input)
            {
                self.steps[index].set_crop(stretched(kept, old_input, new_input));
            }
        }
    }
}

impl Sidecar {
    pub fn has_crop(&self) -> bool {
        let snapshots = self.main.snapshots.iter().filter_map(|snapshot| snapshot.recipe.as_ref().ok());
        self.main.recipe.iter().chain(snapshots).flat_map(|recipe| &recipe.steps).any(|step| step.is(&crop::FILTER))
    }

    /// [`Recipe::follow_size`] for the edit, its snapshots and its history.
    pub fn follow_size(&mut self, from: Size, to: Size) {
        for recipe in self.main.recipes_mut() {
            recipe.follow_size(from, to);
        }
    }
}

/// The same share of an image of size `to` as `rect` is of `from`.
fn stretched(rect: Rect, from: Size, to: Size) -> Rect {
    let span = |span: std::ops::Range<i32>, from: i32, to: i32| {
        let scale = |edge: i32| (f64::from(edge) * f64::from(to) / f64::from(from)).round() as i32;
        let start = scale(span.start).min(to - 1);
        start..scale(span.end).max(start + 1)
    };
    Rect::new(span(rect.xs(), from.width, to.width), span(rect.ys(), from.height, to.height))
}
