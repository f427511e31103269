//! Editing one photo: the panel of controls, the canvas with its tools, and how their actions change the document.

mod canvas;
mod controls;
mod fields;
mod histogram;
mod lens_lookup;
mod measure;
mod tools;

use canvas::Canvas;
pub use canvas::{CanvasView, Pointed};
pub use controls::{Controls, ControlsView};
use egui::Context;
use lens_lookup::{LensChoice, LensLookup, SettingChanged};
use measure::Measurer;
pub use tools::Tools;

use super::action::{Change, DevelopAction, MaskChange, PhotoCommand, Target, Tool, roll_off_exposure};
use super::viewer::Wanted;
use crate::document::{Document, Resources};
use crate::filters::color::mixer;
use crate::filters::color::white_balance;
use crate::filters::detail::heal;
use crate::filters::geometry::{crop, orient, straighten};
use crate::filters::mask::{self, Combine, MaskKind, Part};
use crate::filters::raw;
use crate::filters::tone::{curves, exposure};
use crate::filters::{Filter, Value};
use crate::pipeline::{Jobs, Overlay};
use crate::plan::PassId;
use crate::recipe::{Mask, Recipe, Step, StepId};

/// A method that fails returns a message for the user.
pub struct Develop {
    pub controls: Controls,
    pub canvas: Canvas,
    pub tools: Tools,
    pub measurer: Measurer,
    pub lens: LensLookup,
    /// The renderer keeps this step's input, because it is the likeliest to change again.
    last_changed: Option<StepId>,
    /// The recipe as it was when the present gesture began.
    gesture_start: Option<Recipe>,
}

impl Develop {
    pub fn new(ctx: &Context, jobs: Jobs, resources: &Resources) -> Self {
        Self {
            controls: Controls::default(),
            canvas: Canvas::new(ctx),
            tools: Tools::default(),
            measurer: Measurer::new(ctx, jobs),
            lens: LensLookup::new(ctx, resources.lenses().clone()),
            last_changed: None,
            gesture_start: None,
        }
    }

    pub fn leave_photo(&mut self) {
        self.last_changed = None;
        self.gesture_start = None;
        self.canvas.split_with = None;
        self.lens.leave_photo();
    }

    /// Makes one entry in the history of the changes since the last call.
    pub fn end_gesture(&mut self, document: &mut Document) {
        document.commit();
        self.gesture_start = None;
    }

    /// The picture of `recipe` that the canvas needs, once it has been drawn. `pass` shows in place of the result.
    pub fn wanted_after(&self, recipe: &Recipe, pass: Option<(PassId, f32)>, dragging: bool) -> Option<Wanted> {
        Some(Wanted {
            recipe: self.tools.recipe_to_show(recipe),
            view: self.canvas.view()?,
            overlay: Overlay { mask: self.tools.shown_mask(), clipping: self.tools.shows_clipping, pass },
            editing: self.last_changed.and_then(|id| recipe.position(id)).map(|index| index + 1),
            dragging,
        })
    }

    /// The picture that `after` is compared with, if one is on show.
    pub fn wanted_before(&self, document: &Document, after: &Wanted) -> Option<Wanted> {
        if !self.canvas.shows_before() {
            return None;
        }
        let recipe = match &self.canvas.split_with {
            Some(snapshot) => snapshot.recipe.clone(),
            None => after.recipe.before(&document.start.recipe),
        };
        Some(Wanted { recipe, view: after.view, overlay: Overlay::default(), editing: None, dragging: false })
    }

    pub fn apply(&mut self, document: &mut Document, action: DevelopAction) -> Result<(), String> {
        match action {
            DevelopAction::Basic(filter, change) => {
                let id = self.ensure_basic_step(document, filter);
                self.change_step(document, id, change)?;
            }
            DevelopAction::BackToStart(filter) => {
                let start = document.start.recipe.clone();
                self.change_recipe(document, |recipe| recipe.take_basic_from(&start, filter));
            }
            DevelopAction::TakeUpTool(tool) => self.take_up(Some(tool)),
            DevelopAction::PutToolAway => self.take_up(None),
            DevelopAction::SetTool(key, value) => self.tools.set(&key, value)?,
            DevelopAction::AddMaskPart(step, kind, combine) => self.add_mask_part(document, step, kind, combine)?,
            DevelopAction::PickSpot(target, point) => self.measurer.pick_spot(document, target, point),
            DevelopAction::SpotPicked(color) => self.tools.take_spot_color(color),
            DevelopAction::ChooseLens(target, title) => self.lens.choose(document, LensChoice { target, title }),
            DevelopAction::PickColor(target, point) => self.measurer.pick_color(document, target, point),
        }
        Ok(())
    }

    pub fn run(&mut self, document: &mut Document, command: PhotoCommand) -> Result<(), String> {
        match command {
            _ if self.tools.command_in_hand() == Some(command) => self.take_up(None),
            PhotoCommand::ShowMask => self.tools.shows_mask = !self.tools.shows_mask,
            PhotoCommand::Clipping => self.tools.shows_clipping = !self.tools.shows_clipping,
            PhotoCommand::Auto => self.measurer.auto_tone(document),
            PhotoCommand::PickWhite => {
                let filter = if document.picture.is_raw() { &raw::FILTER } else { &white_balance::FILTER };
                self.take_up(Some(Tool::PickWhite(Target::Basic(filter))));
            }
            PhotoCommand::DragCurve => self.take_up_adjusting(&curves::FILTER),
            PhotoCommand::DragMixer => self.take_up_adjusting(&mixer::FILTER),
            PhotoCommand::Level => self.take_up(Some(Tool::Level(Target::Basic(&straighten::FILTER)))),
            PhotoCommand::Heal => self.take_up(Some(Tool::Spots(Target::Basic(&heal::FILTER)))),
            PhotoCommand::Crop => {
                // A new step is added by the first drag, so that only looking edits nothing.
                let target = match document.recipe().basic(&crop::FILTER) {
                    Some(_) => Target::Step(self.ensure_basic_step(document, &crop::FILTER)),
                    None => Target::Basic(&crop::FILTER),
                };
                self.take_up(Some(Tool::free_crop(target)));
            }
            PhotoCommand::TurnLeft => self.reorient(document, 270.0, "none")?,
            PhotoCommand::TurnRight => self.reorient(document, 90.0, "none")?,
            PhotoCommand::FlipAcross => self.reorient(document, 0.0, "horizontal")?,
            PhotoCommand::FlipDown => self.reorient(document, 0.0, "vertical")?,
            PhotoCommand::Gradient => self.add_mask_part(document, None, &mask::LINEAR, Combine::Add)?,
            PhotoCommand::Radial => self.add_mask_part(document, None, &mask::RADIAL, Combine::Add)?,
            PhotoCommand::Brush => self.add_mask_part(document, None, &mask::BRUSH, Combine::Add)?,
        }
        Ok(())
    }

    /// Keeps the lens card current, and gives a step the lens that was chosen for it. Call it once a frame.
    pub fn follow_lens(&mut self, document: &mut Document) -> Result<(), String> {
        let Some(SettingChanged { choice, problem }) = self.lens.poll(document) else { return Ok(()) };
        if let Some(LensChoice { target, title }) = choice {
            let change = title.map_or(Change::Reset, |title| Change::Set("lens".to_owned(), Value::Text(title)));
            match target {
                Target::Step(id) => self.change_step(document, id, change)?,
                Target::Basic(filter) => self.apply(document, DevelopAction::Basic(filter, change))?,
                Target::MaskPart(..) | Target::Tool => {}
            }
            self.end_gesture(document);
        }
        problem.map_or(Ok(()), Err)
    }

    /// At the end of the stack, unless it needs the whole frame.
    pub fn add_step(&mut self, document: &mut Document, mut step: Step) {
        roll_off_exposure(&mut step);
        // A crop and a healing step do nothing until their tools are used.
        self.take_up(Tool::of(&step).filter(|tool| matches!(tool, Tool::Crop { .. } | Tool::Spots(_))));
        self.controls.reveal(step.id);
        self.last_changed = Some(step.id);
        self.change_recipe(document, |recipe| recipe.append(step));
    }

    pub fn add_step_sharing_mask(&mut self, document: &mut Document, step: Step, mask_of: StepId) {
        let recipe = document.recipe();
        let mask = recipe.position(mask_of).and_then(|index| recipe.steps[index].mask.clone());
        self.add_local_step(document, Step { mask, ..step });
    }

    pub fn change_step(&mut self, document: &mut Document, id: StepId, change: Change) -> Result<(), String> {
        let Some(index) = document.recipe().position(id) else { return Ok(()) };
        if matches!(change, Change::Set(..)) {
            // The overlay would hide what the slider does.
            self.tools.shows_mask = false;
        }
        self.change_recipe(document, |recipe| change.apply(recipe, index))?;
        self.last_changed = Some(id);
        Ok(())
    }

    /// Changes the recipe, and keeps its crops on their subjects.
    fn change_recipe<T>(&mut self, document: &mut Document, change: impl FnOnce(&mut Recipe) -> T) -> T {
        let previous = document.recipe();
        let start = self.gesture_start.get_or_insert_with(|| previous.clone());
        let mut changed = previous.clone();
        let result = change(&mut changed);
        changed.follow_crops(start, previous, document.picture.size());
        document.change(|recipe| *recipe = changed);
        result
    }

    /// The filter's step for the whole photo, which is added or switched on if need be.
    fn ensure_basic_step(&mut self, document: &mut Document, filter: &'static Filter) -> StepId {
        let index = self.change_recipe(document, |recipe| {
            let index = recipe.ensure_basic(filter);
            roll_off_exposure(&mut recipe.steps[index]);
            index
        });
        let id = document.recipe().steps[index].id;
        self.last_changed = Some(id);
        id
    }

    /// A masked step goes where the basic controls would put its filter.
    fn add_local_step(&mut self, document: &mut Document, mut step: Step) {
        roll_off_exposure(&mut step);
        self.controls.reveal(step.id);
        self.last_changed = Some(step.id);
        self.change_recipe(document, |recipe| recipe.insert_in_order(step));
    }

    fn add_mask_part(
        &mut self,
        document: &mut Document,
        step: Option<StepId>,
        kind: &'static MaskKind,
        combine: Combine,
    ) -> Result<(), String> {
        let recipe = document.recipe();
        let part = Part { combine, ..tools::new_part(kind, &recipe.map_at(usize::MAX, document.picture.size())) };
        if let Some(id) = step {
            let mask = recipe.position(id).and_then(|index| recipe.steps[index].mask.as_ref());
            let new_index = mask.map_or(0, |mask| mask.parts.len());
            self.change_step(document, id, Change::Mask(MaskChange::Add(part)))?;
            self.take_up(Some(Tool::Mask(id, new_index)));
        } else {
            let step = Step { mask: Some(Mask::new(vec![part])), ..Step::new(&exposure::FILTER) };
            self.take_up(Some(Tool::Mask(step.id, 0)));
            self.add_local_step(document, step);
        }
        Ok(())
    }

    fn reorient(&mut self, document: &mut Document, turn: f64, flip: &str) -> Result<(), String> {
        self.canvas.fit();
        self.change_recipe(document, |recipe| recipe.reorient(turn, flip))?;
        if let Some(index) = document.recipe().basic(&orient::FILTER) {
            self.last_changed = Some(document.recipe().steps[index].id);
        }
        Ok(())
    }

    fn take_up_adjusting(&mut self, filter: &'static Filter) {
        self.take_up(Tool::adjust(Target::Basic(filter), filter, ""));
    }

    fn take_up(&mut self, tool: Option<Tool>) {
        // Cropping shows another picture than the edit's.
        let is_crop = |tool| matches!(tool, Some(Tool::Crop { .. }));
        if is_crop(tool) || is_crop(self.tools.in_hand()) {
            self.canvas.fit();
        }
        self.tools.take_up(tool);
    }
}
