//! The changes that make and edit masks, local adjustments and removals.

use super::{Develop, tools};
use crate::document::Document;
use crate::filters::drawing::{shape, text};
use crate::filters::effects::composite;
use crate::filters::mask::{self, Combine, MaskKind, Part};
use crate::filters::retouch::{cut_out, fill, pixelate, remove};
use crate::filters::smoothing::lens_blur;
use crate::filters::{Filter, Value};
use crate::plan::Map;
use crate::recipe::{Mask, Step, StepId, roll_off_exposure};
use crate::ui::action::{AdjustmentChange, Change, MaskChange, Tool, empty_adjustment};

/// A new background blur's radius, as a share of the photo's longer side.
const BACKGROUND_BLUR: f64 = 0.006;

fn result_map(document: &Document) -> Map {
    document.recipe().map_at(usize::MAX, document.picture.size())
}

impl Develop {
    /// At the end of the stack, unless it needs the whole frame. A step that is placed on the photo gets its tool.
    pub fn add_step(&mut self, document: &mut Document, mut step: Step) {
        if step.is(&remove::FILTER) {
            return self.take_up(Some(Tool::Remove(None)));
        }
        roll_off_exposure(&mut step);
        let map = result_map(document);
        // A crop and a healing step do nothing until their tools are used.
        let mut tool =
            Tool::of(&step).filter(|tool| matches!(tool, Tool::Crop { .. } | Tool::Spots(_) | Tool::Place(_)));
        if [&fill::FILTER, &pixelate::FILTER, &cut_out::FILTER].iter().any(|filter| step.is(filter)) {
            let kind = if step.is(&cut_out::FILTER) { &mask::SUBJECT } else { &mask::BOX };
            step.mask = Some(Mask::new(vec![tools::new_part(kind, &map)]));
            tool = Some(Tool::Mask(step.id, 0));
        }
        if [&text::FILTER, &shape::FILTER, &composite::FILTER].iter().any(|filter| step.is(filter)) {
            tools::place_in_view(&mut step, &map);
        }
        self.take_up(tool);
        // These steps show their masks themselves.
        self.tools.shows_mask = false;
        self.controls.reveal(step.id);
        self.last_changed = Some(step.id);
        self.change_recipe(document, |recipe| recipe.append(step));
    }

    /// It joins an adjustment. Under a mask without a name, it goes where the basic controls would put its filter.
    pub fn add_step_sharing_mask(&mut self, document: &mut Document, mut step: Step, mask_of: StepId) {
        let recipe = document.recipe();
        let Some(index) = recipe.position(mask_of) else { return };
        step.mask = recipe.steps[index].mask.clone();
        roll_off_exposure(&mut step);
        self.last_changed = Some(step.id);
        if let Some(adjustment) = recipe.adjustment(mask_of) {
            let end = recipe.under_one_mask(index).end;
            let step = Step { opacity: adjustment.amount(), ..step };
            self.change_recipe(document, |recipe| recipe.steps.insert(end, step));
        } else {
            self.controls.reveal(step.id);
            self.change_recipe(document, |recipe| recipe.insert_in_order(step));
        }
    }

    pub(super) fn add_mask_part(
        &mut self,
        document: &mut Document,
        id: StepId,
        kind: &'static MaskKind,
        combine: Combine,
    ) -> Result<(), String> {
        let recipe = document.recipe();
        let mask = recipe.position(id).and_then(|index| recipe.steps[index].mask.as_ref());
        let new_index = mask.map_or(0, |mask| mask.parts.len());
        let part = Part { combine, ..tools::new_part(kind, &result_map(document)) };
        self.change_step(document, id, Change::Mask(MaskChange::Add(part)))?;
        self.take_up(Some(Tool::Mask(id, new_index)));
        Ok(())
    }

    pub(super) fn add_adjustment(&mut self, document: &mut Document, kind: &'static MaskKind) -> StepId {
        let mut mask = Mask::new(vec![tools::new_part(kind, &result_map(document))]);
        mask.name = Some(document.recipe().unused_name(kind.title));
        let step = empty_adjustment(mask);
        let id = step.id;
        self.change_recipe(document, |recipe| recipe.insert_in_order(step));
        self.last_changed = Some(id);
        self.choose_adjustment(id);
        id
    }

    pub(super) fn blur_background(&mut self, document: &mut Document) -> Result<(), String> {
        let id = self.add_adjustment(document, &mask::BACKGROUND);
        self.controls.reveal_local_slider(&lens_blur::FILTER);
        let radius = (BACKGROUND_BLUR * result_map(document).unit()).round().clamp(1.0, 200.0);
        self.change_local(document, id, &lens_blur::FILTER, Change::Set("radius".to_owned(), Value::Number(radius)))
    }

    /// Opens its sliders, and takes up the tool of its first part.
    pub(super) fn choose_adjustment(&mut self, id: StepId) {
        self.controls.show_local();
        self.take_up(Some(Tool::Mask(id, 0)));
        self.tools.chosen_adjustment = Some(id);
    }

    pub(super) fn change_adjustment(&mut self, document: &mut Document, id: StepId, change: AdjustmentChange) {
        if matches!(change, AdjustmentChange::Amount(_) | AdjustmentChange::Enabled(_)) {
            self.tools.shows_mask = false;
        }
        self.last_changed = document.recipe().adjustment(id).map(|adjustment| adjustment.id());
        if let Some(added) = self.change_recipe(document, |recipe| change.apply(recipe, id)) {
            self.choose_adjustment(added);
        }
    }

    /// Changes the adjustment's step of this filter, which is added if it has none.
    pub(super) fn change_local(
        &mut self,
        document: &mut Document,
        id: StepId,
        filter: &'static Filter,
        change: Change,
    ) -> Result<(), String> {
        let Some(index) = self.change_recipe(document, |recipe| recipe.ensure_local(id, filter)) else { return Ok(()) };
        let id = document.recipe().steps[index].id;
        self.change_step(document, id, change)
    }

    /// The part goes into the removal `joins`, or else into a new one, which sees what the earlier ones have left.
    pub(super) fn add_removal(
        &mut self,
        document: &mut Document,
        part: Part,
        joins: Option<StepId>,
    ) -> Result<(), String> {
        if let Some(id) = joins {
            return self.change_step(document, id, Change::Mask(MaskChange::Add(part)));
        }
        let step = Step { mask: Some(Mask::new(vec![part])), ..Step::new(&remove::FILTER) };
        self.take_up(Some(Tool::Remove(Some(step.id))));
        self.change_recipe(document, |recipe| recipe.insert_in_order(step));
        Ok(())
    }
}
