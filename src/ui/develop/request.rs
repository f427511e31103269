//! What the editing controls ask for, and the one place that does it.

use super::Change;
use super::change::MaskChange;
use super::owner::Owner;
use super::stack::Tab;
use super::tools::{self, Tool};
use crate::filters::color::white_balance;
use crate::filters::mask::{Combine, MaskKind, Part};
use crate::filters::tone::exposure;
use crate::filters::{Filter, Value};
use crate::pipeline::{Edit, Engine, Error, Watch};
use crate::plan::{Key, Point};
use crate::recipe::{Mask, Recipe, Step, StepId};
use crate::ui::app::App;
use crate::ui::kernels;
use crate::ui::task::Task;

/// A picked colour is the mean of the pixels within this share of the photo's longer side.
const PICK_RADIUS: f64 = 0.001;

pub enum Request {
    /// A change to the filter's step for the whole photo, which is added if there is none.
    Basic(&'static Filter, Change),
    /// Take up this tool, or put the one in hand away.
    Tool(Option<Tool>),
    SetTool(&'static str, Value),
    /// Add a part to the step's mask and take up its tool. Without a step, that is a new exposure step's.
    AddPart(Option<StepId>, &'static MaskKind, Combine),
    /// Add a step of this filter that shares that step's mask.
    AddSharing(StepId, &'static Filter),
    /// Give a white balance or a colour range the colour at this point of the picture.
    Pick(Owner, Point),
}

/// Values that the device is working out, for the photo with this key.
pub type Finding = Task<(Key, Result<Vec<(Owner, &'static str, Value)>, Error>)>;

impl App {
    /// Changes the recipe, and keeps its crops on their subjects.
    pub(super) fn revise(&mut self, change: impl FnOnce(&mut Recipe) -> Result<Option<StepId>, String>) {
        let Some(Edit { picture, recipe: previous }) = self.document.as_ref().map(|document| document.edit()) else {
            return;
        };
        let start = self.stack.drag_start.get_or_insert_with(|| previous.clone()).clone();
        let mut result = Ok(None);
        self.edit(|recipe| {
            result = change(recipe);
            recipe.follow_crops(&start, &previous, picture.size());
        });
        match result {
            Ok(edited) => self.editing = edited.or(self.editing),
            Err(problem) => self.notices.fail(problem),
        }
    }

    pub fn add_step(&mut self, filter: &'static Filter) {
        let step = Step::new(filter);
        self.reveal(step.id);
        kernels::allow(Some(filter));
        self.take_up(Tool::for_new(&step));
        self.revise(|recipe| Ok(Some(recipe.steps.push_mut(step).id)));
    }

    pub fn change_step(&mut self, id: StepId, change: Change) {
        if let (Change::Enabled(true), Some(document)) = (&change, &self.document) {
            kernels::allow(document.recipe().steps.iter().find(|step| step.id == id).and_then(Step::filter));
        }
        if matches!(change, Change::Set(..)) {
            // The overlay would hide what the slider does.
            self.canvas.tools.shows_mask = false;
        }
        self.revise(|recipe| recipe.position(id).map_or(Ok(()), |at| change.apply(recipe, at)).map(|()| Some(id)));
    }

    /// The filter's step for the whole photo, which is added or switched on if need be.
    pub(super) fn basic_step(&mut self, filter: &'static Filter) -> Option<StepId> {
        self.revise(|recipe| {
            let index = recipe.ensure_basic(filter);
            Ok(Some(recipe.steps[index].id))
        });
        self.editing
    }

    pub fn develop(&mut self, request: Request) {
        match request {
            Request::Basic(filter, change) => {
                if let Some(id) = self.basic_step(filter) {
                    self.change_step(id, change);
                }
            }
            Request::Tool(tool) => self.take_up(tool),
            Request::SetTool(key, value) => {
                self.canvas.tools.set(key, value).unwrap_or_else(|problem| self.notices.fail(problem))
            }
            Request::AddPart(step, kind, combine) => self.add_part(step, kind, combine),
            Request::AddSharing(id, filter) => {
                self.add_local(filter, |recipe| recipe.steps[recipe.position(id)?].mask.clone())
            }
            Request::Pick(owner, point) => self.pick(owner, point),
        }
    }

    pub(super) fn take_up(&mut self, tool: Option<Tool>) {
        // Cropping shows another picture than the edit's.
        if [&tool, &self.canvas.tools.current].iter().any(|tool| matches!(tool, Some(Tool::Crop(_)))) {
            self.canvas.fit();
        }
        self.canvas.tools.shows_mask = matches!(tool, Some(Tool::Mask(..)));
        self.canvas.tools.current = tool;
    }

    fn reveal(&mut self, id: StepId) {
        (self.stack.tab, self.stack.reveal) = (Tab::Steps, Some(id));
    }

    fn add_local(&mut self, filter: &'static Filter, mask: impl FnOnce(&Recipe) -> Option<Mask>) {
        let step = Step::new(filter);
        self.reveal(step.id);
        kernels::allow(Some(filter));
        self.revise(|recipe| {
            let index = recipe.insert_in_order(Step { mask: mask(recipe), ..step });
            Ok(Some(recipe.steps[index].id))
        });
    }

    fn add_part(&mut self, step: Option<StepId>, kind: &'static MaskKind, combine: Combine) {
        let Some(edit) = self.document.as_ref().map(|document| document.edit()) else { return };
        let part = Part { combine, ..tools::new_part(kind, &edit.recipe.map_at(usize::MAX, edit.picture.size())) };
        let parts = step.and_then(|id| Some(edit.recipe.steps[edit.recipe.position(id)?].mask.as_ref()?.parts.len()));
        match step {
            Some(id) => self.change_step(id, Change::Mask(MaskChange::Add(part))),
            None => self.add_local(&exposure::FILTER, |_| Some(Mask::new(vec![part]))),
        }
        self.take_up(self.editing.map(|id| Tool::Mask(id, parts.unwrap_or(0))));
    }

    fn pick(&mut self, owner: Owner, point: Point) {
        let Some(edit) = self.document.as_ref().map(|document| document.edit()) else { return };
        let Some((recipe, index)) = owner.placed(&edit.recipe) else { return };
        let radius = (PICK_RADIUS * recipe.map_at(0, edit.picture.size()).unit()).ceil() as i32;
        let edit = Edit { recipe: recipe.input_of(index), ..edit };
        self.find(move |engine, watch| {
            let color = engine.color_at(&edit, point, radius, watch)?;
            if matches!(owner, Owner::Part(..)) {
                let digits = color.map(|value| format!("{:02x}", (value * 255.0).round() as u8));
                return Ok(vec![(owner, "color", Value::Text(format!("#{}", digits.concat())))]);
            }
            let settings =
                white_balance::neutralizing(color.map(|value| egui::ecolor::linear_from_gamma(value as f32).into()));
            let settings = settings
                .ok_or(Error::Recipe("That spot is too dark or too vivid. Pick something grey or white.".to_owned()))?;
            Ok(settings.map(|(key, value)| (owner, key, value)).into())
        });
    }

    pub(super) fn auto(&mut self) {
        let Some(edit) = self.document.as_ref().map(|document| document.edit()) else { return };
        self.find(move |engine, watch| {
            let settings = engine.auto(&edit, watch)?.into_iter();
            Ok(settings.map(|(filter, key, value)| (Owner::Basic(filter), key, Value::Number(value))).collect())
        });
    }

    fn find(
        &mut self,
        work: impl FnMut(&mut Engine, &Watch<'_>) -> Result<Vec<(Owner, &'static str, Value)>, Error> + Send + 'static,
    ) {
        let (Some(document), errands) = (&self.document, self.viewer.renderer.errands()) else { return };
        let photo = document.picture.key;
        self.stack.finding = Some(Task::start(&self.ctx, move || (photo, errands.run(Default::default(), work))));
    }

    pub fn take_findings(&mut self) {
        let current = self.document.as_ref().map(|document| document.picture.key);
        match Task::finished(&mut self.stack.finding).filter(|(photo, _)| Some(*photo) == current) {
            Some((_, Ok(found))) => found.into_iter().for_each(|(owner, key, value)| self.apply(owner.set(key, value))),
            Some((_, Err(error))) => self.notices.fail(error.to_string()),
            None => {}
        }
    }
}
