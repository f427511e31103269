//! The stack of steps as data: its file format, its command-line form, and the passes that it stands for.

mod basics;
mod format;
mod geometry;
mod mask;
mod mask_format;
mod planning;
mod step;
mod user;

pub use mask::Mask;
pub use step::{Effect, Step, StepId};

#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub steps: Vec<Step>,
    /// Top-level fields that say nothing about pixels, or that this build does not know: kept so that saving loses nothing.
    pub extra: serde_json::Map<String, serde_json::Value>,
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        (&self.steps, &self.extra) == (&other.steps, &other.extra)
            && (0..self.steps.len()).all(|at| self.steps[at].mask.is_none() || self.sharing(at) == other.sharing(at))
    }
}

impl Recipe {
    pub fn new(steps: Vec<Step>) -> Self {
        Self { steps, ..Self::default() }
    }

    /// What a photo starts with.
    pub fn unedited(picture: &crate::plan::Picture) -> Self {
        Self::starting(picture.source.mosaic.is_some())
    }

    /// The same, for a photo that has not been decoded.
    pub fn starting(is_raw: bool) -> Self {
        Self::new(if is_raw { crate::filters::RAW_START.map(Step::new).into() } else { Vec::new() })
    }

    /// The unedited photo with this recipe's geometry, so that the two line up.
    pub fn before(&self, picture: &crate::plan::Picture) -> Self {
        let mut before = Self::unedited(picture);
        before.steps.extend(self.steps.iter().filter(|step| step.moves_pixels()).cloned());
        before
    }

    /// Without the geometry from step `id` on, so that the picture lines up with that step's input.
    pub fn unmoved_from(&self, id: StepId) -> Self {
        let mut recipe = self.clone();
        for step in recipe.steps.iter_mut().skip_while(|step| step.id != id).filter(|step| step.moves_pixels()) {
            step.reset();
            (step.enabled, step.mask) = (false, None);
        }
        recipe
    }

    /// The input of the step at `index`, moved as the result is: of the steps from there on, only geometry stays.
    pub fn input_of(&self, index: usize) -> Self {
        let mut recipe = self.clone();
        let changes_color = |step: &&mut Step| {
            !step.moves_pixels()
                && !step.filter().is_some_and(|filter| matches!(filter.role, crate::filters::Role::Develop { .. }))
        };
        recipe.steps[index..].iter_mut().filter(changes_color).for_each(|step| step.enabled = false);
        recipe
    }

    /// The files that its steps read.
    pub fn files(&self) -> impl Iterator<Item = std::path::PathBuf> {
        self.steps.iter().flat_map(Step::files).map(|(_, path)| path.into())
    }

    pub fn position(&self, id: StepId) -> Option<usize> {
        self.steps.iter().position(|step| step.id == id)
    }

    /// Fails if a step that is switched on cannot be run by this build.
    pub fn check_known(&self) -> Result<(), String> {
        match (1..).zip(&self.steps).find(|(_, step)| step.enabled && matches!(step.effect, Effect::Unknown { .. })) {
            Some((number, step)) => Err(format!(
                "step {number}: {}. Correct the recipe, switch the step off, or update Darkslide",
                step.problem().unwrap_or_default()
            )),
            None => Ok(()),
        }
    }
}
