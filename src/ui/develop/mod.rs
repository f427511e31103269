//! Editing one photo: the panel of controls, the canvas with its tools, and how their actions change the document.

mod canvas;
mod controls;
mod fields;
mod histogram;
mod lens_lookup;
mod local;
mod mask_pictures;
mod measure;
mod navigator;
mod pointing;
mod tools;

use canvas::Canvas;
pub use canvas::{CanvasView, Pointed};
pub use controls::{Controls, ControlsView, basic_sliders};
use egui::Context;
use lens_lookup::{LensChoice, LensLookup, SettingChanged};
use mask_pictures::MaskPictures;
use measure::Measurer;
use pointing::Pointing;
pub use tools::Tools;

use super::action::{Action, Change, DevelopAction, PhotoCommand, Target, Tool};
use super::task::Task;
use super::viewer::Wanted;
use crate::document::{Document, Resources};
use crate::filters::color::mixer;
use crate::filters::color::white_balance;
use crate::filters::detail::heal;
use crate::filters::drawing::{shape, text};
use crate::filters::geometry::{border, crop, orient, straighten};
use crate::filters::mask;
use crate::filters::raw;
use crate::filters::retouch::{cut_out, fill, pixelate};
use crate::filters::tone::curves;
use crate::filters::{Filter, Value};
use crate::pipeline::{Jobs, Overlay};
use crate::plan::PassId;
use crate::recipe::{Recipe, Step, StepId, roll_off_exposure};

/// A method that fails returns a message for the user.
pub struct Develop {
    pub controls: Controls,
    pub canvas: Canvas,
    pub tools: Tools,
    pub measurer: Measurer,
    pub lens: LensLookup,
    pub pointing: Pointing,
    pub mask_pictures: MaskPictures,
    /// The system's font families, once a text has needed them.
    pub fonts: Vec<String>,
    listing_fonts: Option<Task<Vec<String>>>,
    ctx: Context,
    jobs: Jobs,
    resources: Resources,
    /// The renderer keeps this step's input, because it is the likeliest to change again.
    last_changed: Option<StepId>,
    /// The recipe as it was when the present gesture began.
    gesture_start: Option<Recipe>,
    /// The recipe as it was when the tool in hand was taken up.
    before_tool: Option<Recipe>,
}

impl Develop {
    pub fn new(ctx: &Context, jobs: Jobs, resources: &Resources) -> Self {
        Self {
            controls: Controls::default(),
            canvas: Canvas::new(ctx),
            tools: Tools::default(),
            measurer: Measurer::new(ctx, jobs.clone()),
            pointing: Pointing::new(ctx, resources.clone(), jobs.clone()),
            mask_pictures: MaskPictures::default(),
            fonts: Vec::new(),
            listing_fonts: None,
            ctx: ctx.clone(),
            jobs,
            resources: resources.clone(),
            lens: LensLookup::new(ctx, resources.lenses().clone()),
            last_changed: None,
            gesture_start: None,
            before_tool: None,
        }
    }

    pub fn leave_photo(&mut self) {
        self.last_changed = None;
        self.gesture_start = None;
        self.before_tool = None;
        self.canvas.split_with = None;
        self.lens.leave_photo();
        self.pointing.start_over();
        self.mask_pictures = MaskPictures::default();
    }

    /// Keeps current what the tools and cards show that is made in the background. Call it once a frame.
    pub fn poll(&mut self, document: &Document, is_dragging: bool) -> Option<Action> {
        if self.controls.shows_local() && !is_dragging {
            self.mask_pictures.poll(&self.ctx, document, &self.jobs);
        }
        self.fonts.extend(Task::finished(&mut self.listing_fonts).unwrap_or_default());
        let has_text = document.recipe().steps.iter().any(|step| step.is(&text::FILTER));
        if has_text && self.fonts.is_empty() && self.listing_fonts.is_none() {
            let resources = self.resources.clone();
            self.listing_fonts = Some(Task::start(&self.ctx, move || resources.fonts().families()));
        }
        self.pointing.poll(document, &mut self.tools)
    }

    /// Call it once a frame, after the actions and before the gesture ends.
    pub fn note_tool(&mut self, document: &Document) {
        if self.tools.in_hand().is_some() && self.before_tool.is_none() {
            self.before_tool = Some(self.gesture_start.as_ref().unwrap_or(document.recipe()).clone());
        }
    }

    /// Gives the tool's steps their old values, and takes away those that it has added. Undo brings them back.
    fn cancel_tool(&mut self, document: &mut Document) {
        if let (Some(tool), Some(before)) = (self.tools.in_hand(), self.before_tool.take()) {
            let now = document.recipe();
            let restored = now.steps.iter().enumerate().filter_map(|(index, step)| {
                if tool.edits(now, index) { before.position(step.id).map(|old| &before.steps[old]) } else { Some(step) }
            });
            document.replace(restored.cloned().collect(), "Cancel the tool".to_owned());
        }
        self.take_up(None);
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
            overlay: Overlay { pass, ..self.tools.overlay() },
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
            DevelopAction::CancelTool => self.cancel_tool(document),
            DevelopAction::KeepWholeFrame(is_whole) => {
                let mut recipe = document.recipe().clone();
                recipe.keep_whole_frame(is_whole, document.picture.size())?;
                document.change(|old| *old = recipe);
            }
            DevelopAction::RevealSlider(filter, key) => self.controls.reveal_slider(filter, key),
            DevelopAction::SetTool(key, value) => self.tools.set(&key, value)?,
            DevelopAction::AddMaskPart(Some(id), kind, combine) => self.add_mask_part(document, id, kind, combine)?,
            DevelopAction::AddMaskPart(None, kind, _) => _ = self.add_adjustment(document, kind),
            DevelopAction::Local(id, filter, change) => self.change_local(document, id, filter, change)?,
            DevelopAction::Adjustment(id, change) => self.change_adjustment(document, id, change),
            DevelopAction::ChooseAdjustment(id) => self.choose_adjustment(id),
            DevelopAction::Remove { part, joins } => self.add_removal(document, part, joins)?,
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
            PhotoCommand::ShowDust => self.tools.shows_dust = !self.tools.shows_dust,
            PhotoCommand::Auto => self.measurer.auto_tone(document),
            PhotoCommand::PickWhite => {
                let filter = if document.picture.is_raw() { &raw::FILTER } else { &white_balance::FILTER };
                self.take_up(Some(Tool::PickWhite(Target::Basic(filter))));
            }
            PhotoCommand::DragCurve => self.take_up_adjusting(&curves::FILTER),
            PhotoCommand::DragMixer => self.take_up_adjusting(&mixer::FILTER),
            PhotoCommand::Level => self.take_up(Some(Tool::Level(Target::Basic(&straighten::FILTER)))),
            PhotoCommand::Upright => self.take_up(Some(Tool::Upright)),
            PhotoCommand::Heal => self.take_up(Some(Tool::Spots(Target::Basic(&heal::FILTER)))),
            PhotoCommand::Crop => {
                // A new step is added by the first drag, so that only looking edits nothing.
                let target = match document.recipe().basic(&crop::FILTER) {
                    Some(_) => Target::Step(self.ensure_basic_step(document, &crop::FILTER)),
                    None => Target::Basic(&crop::FILTER),
                };
                let aspect = tools::aspect_to_start_with(self.tools.last_aspect, target, document);
                self.take_up(Some(Tool::Crop { target, aspect, swap_sides: false }));
            }
            PhotoCommand::TurnLeft => self.reorient(document, 270.0, "none")?,
            PhotoCommand::TurnRight => self.reorient(document, 90.0, "none")?,
            PhotoCommand::FlipAcross => self.reorient(document, 0.0, "horizontal")?,
            PhotoCommand::FlipDown => self.reorient(document, 0.0, "vertical")?,
            PhotoCommand::Gradient => _ = self.add_adjustment(document, &mask::LINEAR),
            PhotoCommand::Radial => _ = self.add_adjustment(document, &mask::RADIAL),
            PhotoCommand::Brush => _ = self.add_adjustment(document, &mask::BRUSH),
            PhotoCommand::Subject => _ = self.add_adjustment(document, &mask::SUBJECT),
            PhotoCommand::Background => _ = self.add_adjustment(document, &mask::BACKGROUND),
            PhotoCommand::Sky => _ = self.add_adjustment(document, &mask::SKY),
            PhotoCommand::Object => _ = self.add_adjustment(document, &mask::OBJECT),
            PhotoCommand::BlurBackground => self.blur_background(document)?,
            PhotoCommand::Remove => self.take_up(Some(Tool::Remove(None))),
            PhotoCommand::Text => self.add_step(document, Step::new(&text::FILTER)),
            PhotoCommand::Shape => self.add_step(document, Step::new(&shape::FILTER)),
            PhotoCommand::BlackOut => self.add_step(document, Step::new(&fill::FILTER)),
            PhotoCommand::Pixelate => self.add_step(document, Step::new(&pixelate::FILTER)),
            PhotoCommand::CutOut => self.add_step(document, Step::new(&cut_out::FILTER)),
            PhotoCommand::Border => self.add_step(document, Step::new(&border::FILTER)),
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
                Target::Local(..) | Target::Adjustment(_) | Target::MaskPart(..) | Target::Tool => {}
            }
            self.end_gesture(document);
        }
        problem.map_or(Ok(()), Err)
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
        // Another ratio or another removal goes on with the same work.
        let command = tool.and_then(Tool::command);
        if command.is_none() || command != self.tools.command_in_hand() {
            self.before_tool = None;
        }
        self.tools.take_up(tool);
    }
}
