//! Values that the device works out from the photo in the background: auto tone, and a picked colour.

use egui::Context;

use crate::analysis::{Setting, Spot, SpotError};
use crate::document::Document;
use crate::document::QuickEdit;
use crate::filters::Value;
use crate::pipeline::{Edit, Engine, Error, Jobs, Watch};
use crate::plan::{Key, Point};
use crate::recipe::Recipe;
use crate::ui::action::{Action, DevelopAction, RawBalance, Target};
use crate::ui::task::Task;

/// A picked colour is the mean of the pixels within this share of the photo's longer side.
const PICK_RADIUS: f64 = 0.001;

struct Measured {
    photo: Key,
    /// They set the values that were found.
    actions: Result<Vec<Action>, Error>,
}

pub struct Measurer {
    ctx: Context,
    jobs: Jobs,
    running: Option<Task<Measured>>,
}

impl Measurer {
    pub fn new(ctx: &Context, jobs: Jobs) -> Self {
        Self { ctx: ctx.clone(), jobs, running: None }
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some()
    }

    pub fn cancel(&mut self) {
        self.running = None;
    }

    /// What to do with a measurement that has ended. One of another photo than the `open` one is dropped.
    pub fn poll(&mut self, open: Option<&Document>) -> Vec<Action> {
        match (Task::finished(&mut self.running), open) {
            (Some(Measured { photo, actions }), Some(open)) if photo == open.picture.key => {
                actions.unwrap_or_else(|error| vec![Action::Fail(error.to_string())])
            }
            _ => Vec::new(),
        }
    }

    pub fn auto_tone(&mut self, document: &Document) {
        self.start(document, document.recipe().clone(), |engine, edit, watch| {
            let set = |Setting { filter, key, value }| Action::set(Target::Basic(filter), key, Value::Number(value));
            let actions: Vec<Action> = QuickEdit::auto_settings(engine, edit, watch)?.into_iter().map(set).collect();
            if actions.is_empty() {
                return Ok(vec![Action::Tell("Auto finds nothing to correct in this photo's tones.".to_owned())]);
            }
            Ok(actions)
        });
    }

    /// The colour is read from the input of the target's step, so that the step's present values do not matter.
    pub fn pick_color(&mut self, document: &Document, target: Target, point: Point) {
        let Some((recipe, index)) = target.placed_in(document.recipe()) else { return };
        let radius = (PICK_RADIUS * recipe.map_at(0, document.picture.size()).unit()).ceil() as i32;
        let whole = document.recipe().clone();
        // A RAW's balance is found from the file itself, and allows for the look that follows.
        let seen = if recipe.steps[index].develops() && !matches!(target, Target::MaskPart(..)) {
            recipe
        } else {
            recipe.input_of(index)
        };
        self.start(document, seen, move |engine, edit, watch| {
            if matches!(target, Target::MaskPart(..)) {
                let color = engine.color_at(edit, point, radius, watch)?;
                let digits = color.map(|value| format!("{:02x}", (value * 255.0).round() as u8));
                return Ok(vec![Action::set(target, "color", Value::Text(format!("#{}", digits.concat())))]);
            }
            let spot = Spot { edit, point, radius };
            let actions = match RawBalance::new(&whole, target) {
                Some(balance) => spot.light(engine, watch).map(|light| balance.set(Some(light))),
                None => spot.shift(engine, watch).map(|set| set.map(|(key, to)| Action::set(target, key, to)).into()),
            };
            match actions {
                Ok(actions) => Ok(actions),
                Err(SpotError::Render(error)) => Err(error),
                Err(refusal) => Ok(vec![Action::Tell(refusal.to_string())]),
            }
        });
    }

    /// For a drag on the photo. A wider area than a picker's, since a curve or a band is meant for more than a speck.
    pub fn pick_spot(&mut self, document: &Document, target: Target, point: Point) {
        let Some((recipe, index)) = target.placed_in(document.recipe()) else { return };
        let radius = (2.0 * PICK_RADIUS * recipe.map_at(0, document.picture.size()).unit()).ceil() as i32;
        self.start(document, recipe.input_of(index), move |engine, edit, watch| {
            Ok(vec![Action::Develop(DevelopAction::SpotPicked(engine.color_at(edit, point, radius, watch)?))])
        });
    }

    fn start(
        &mut self,
        document: &Document,
        recipe: Recipe,
        work: impl FnOnce(&mut Engine, &Edit, &Watch<'_>) -> Result<Vec<Action>, Error> + Send + 'static,
    ) {
        let photo = document.picture.key;
        let edit = document.edit_with(recipe);
        let jobs = self.jobs.clone();
        self.running = Some(Task::start(&self.ctx, move || {
            let edit = edit.wait();
            Measured { photo, actions: jobs.run(Default::default(), |engine, watch| work(engine, &edit, watch)) }
        }));
    }
}
