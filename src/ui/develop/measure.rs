//! Values that the device works out from the photo in the background: auto tone, and a picked colour.

use egui::Context;

use crate::document::Document;
use crate::filters::Value;
use crate::filters::color::white_balance;
use crate::pipeline::{Engine, Errands, Error, Watch};
use crate::plan::{Key, Point};
use crate::ui::action::{Action, Target};
use crate::ui::task::Task;
use crate::ui::viewer::edit_with;

/// A picked colour is the mean of the pixels within this share of the photo's longer side.
const PICK_RADIUS: f64 = 0.001;

struct Measured {
    photo: Key,
    /// They set the values that were found.
    actions: Result<Vec<Action>, Error>,
}

pub struct Measurer {
    ctx: Context,
    errands: Errands,
    running: Option<Task<Measured>>,
}

impl Measurer {
    pub fn new(ctx: &Context, errands: Errands) -> Self {
        Self { ctx: ctx.clone(), errands, running: None }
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
        let edit = document.edit();
        self.start(document, move |engine, watch| {
            let settings = engine.auto(&edit, watch)?.into_iter();
            Ok(settings
                .map(|(filter, key, value)| Action::set(Target::Basic(filter), key, Value::Number(value)))
                .collect())
        });
    }

    /// The colour is read from the input of the target's step, so that the step's present values do not matter.
    pub fn pick_color(&mut self, document: &Document, target: Target, point: Point) {
        let Some((recipe, index)) = target.placed_in(document.recipe()) else { return };
        let radius = (PICK_RADIUS * recipe.map_at(0, document.picture.size()).unit()).ceil() as i32;
        let edit = edit_with(document, recipe.input_of(index));
        self.start(document, move |engine, watch| {
            let color = engine.color_at(&edit, point, radius, watch)?;
            if matches!(target, Target::MaskPart(..)) {
                let digits = color.map(|value| format!("{:02x}", (value * 255.0).round() as u8));
                return Ok(vec![Action::set(target, "color", Value::Text(format!("#{}", digits.concat())))]);
            }
            let linear = color.map(|value| egui::ecolor::linear_from_gamma(value as f32).into());
            Ok(match white_balance::neutralizing(linear) {
                Some(settings) => settings.map(|(key, value)| Action::set(target, key, value)).into(),
                None => {
                    vec![Action::Fail("That spot is too dark or too vivid. Pick something grey or white.".to_owned())]
                }
            })
        });
    }

    fn start(
        &mut self,
        document: &Document,
        work: impl FnMut(&mut Engine, &Watch<'_>) -> Result<Vec<Action>, Error> + Send + 'static,
    ) {
        let photo = document.picture.key;
        let errands = self.errands.clone();
        self.running =
            Some(Task::start(&self.ctx, move || Measured { photo, actions: errands.run(Default::default(), work) }));
    }
}
