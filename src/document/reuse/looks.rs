//! The looks that a RAW can be given.

use crate::filters::Value;
use crate::filters::tone::look;
use crate::recipe::{Recipe, Step};

#[derive(Clone, Debug)]
pub enum Look {
    /// Each photo's own, as fitted to its camera's JPEG.
    Camera,
    Neutral,
    /// One photo's `look` step for all, so that a series matches.
    Shared(Box<Step>),
}

impl Look {
    /// The look that this edit has, for other photos.
    pub fn of(recipe: &Recipe) -> Option<Self> {
        Some(Self::Shared(recipe.basic_step(&look::FILTER)?.duplicate().into()))
    }

    /// A RAW's edit with this look. Only [`Self::Camera`] reads the photo's `start`.
    pub fn given_to(&self, edit: &Recipe, start: &Recipe) -> Recipe {
        let step = match self {
            Self::Camera => start.steps.iter().find(|step| step.is(&look::FILTER)).cloned(),
            Self::Neutral => Some(neutral()),
            Self::Shared(step) => Some(step.duplicate()),
        };
        let mut edit = edit.clone();
        if let Some(step) = step {
            edit.put_basic(&look::FILTER, step);
        }
        edit
    }
}

fn neutral() -> Step {
    let mut step = Step::new(&look::FILTER);
    step.set("style", Value::Text("neutral".to_owned())).expect("the look has that style");
    step
}
