//! From a recipe to passes. This is pure: it reads no file, clock or global, only its arguments.

use super::{Effect, Mask, Recipe, Step, StepId};
use crate::filters::tone::rendering::Rendering;
use crate::filters::{
    self, AnyFilter, BLEND, BuildGeometry, Channels, Context, Filter, Inputs, Role, StepMask, Values,
};
use crate::plan::{Graph, Image, Layout, Map, Picture};

impl Recipe {
    /// Adds the passes of every step that is known and switched on, and returns the edited image.
    pub fn build(&self, graph: &mut Graph, picture: &Picture, inputs: &Inputs) -> Result<Image, String> {
        let (image, _) = self.build_showing(graph, picture, inputs, None)?;
        Ok(image)
    }

    /// Also returns the mask of the step `shown` as a grey image, moved as the edited image is.
    pub fn build_showing(
        &self,
        graph: &mut Graph,
        picture: &Picture,
        inputs: &Inputs,
        shown: Option<StepId>,
    ) -> Result<(Image, Option<Image>), String> {
        let mut planner = Planner { shown, ..Planner::new(graph, self, picture, inputs) };
        for active in self.steps_in_order() {
            planner.add(graph, active)?;
        }
        Ok((planner.image, planner.shown_mask))
    }

    /// The image as the first `count` of the steps that run leave it. Each acts as it does in the whole recipe.
    pub fn build_first(
        &self,
        graph: &mut Graph,
        picture: &Picture,
        inputs: &Inputs,
        count: usize,
    ) -> Result<Image, String> {
        let mut planner = Planner::new(graph, self, picture, inputs);
        for active in self.steps_in_order().take(count) {
            planner.add(graph, active)?;
        }
        Ok(planner.image)
    }

    /// The indices of the steps that run, in the order that they do.
    pub fn running_order(&self) -> Vec<usize> {
        self.steps_in_order().map(|active| active.number - 1).collect()
    }

    /// The first development acts before all other steps, wherever it stands. Any further one does nothing.
    pub(super) fn steps_in_order(&self) -> impl Iterator<Item = ActiveStep<'_>> {
        self.development().into_iter().chain(self.active_steps().filter(|active| !active.step.develops()))
    }

    fn development(&self) -> Option<ActiveStep<'_>> {
        self.active_steps().find(|active| active.step.develops())
    }

    fn rendering_after(&self, number: usize) -> Rendering {
        let later = self.active_steps().filter(|active| active.number > number && !active.is_blended());
        Rendering::by(later.filter_map(|active| Some((active.filter.built_in()?, active.values))))
    }

    fn active_steps(&self) -> impl Iterator<Item = ActiveStep<'_>> {
        (1..).zip(&self.steps).filter_map(|(number, step)| match &step.effect {
            Effect::Known { filter, values } if step.enabled => Some(ActiveStep { number, step, filter, values }),
            _ => None,
        })
    }
}

/// A step that this build knows, and that is switched on.
#[derive(Clone, Copy)]
pub(super) struct ActiveStep<'a> {
    /// Its place in the recipe, counted from 1.
    pub number: usize,
    pub step: &'a Step,
    pub filter: &'a AnyFilter,
    pub values: &'a Values,
}

impl ActiveStep<'_> {
    /// Whether anything of its input may show through its result.
    fn is_blended(&self) -> bool {
        let Step { opacity, channels, mask, blend, .. } = self.step;
        *opacity < 1.0 || *channels != Channels::ALL || mask.is_some() || BLEND.position(blend) > 0
    }
}

/// What the steps so far have made of the photo.
pub(super) struct Planner<'a> {
    photo: &'a Picture,
    inputs: &'a Inputs,
    pub image: Image,
    /// The photo after only its development and the geometry steps.
    original: Image,
    /// The photo after only its development.
    developed: Image,
    map: Map,
    recipe: &'a Recipe,
    /// By the steps after the one that was added last.
    rendering: Rendering,
    /// The mask of the last step, and the image that it was evaluated on.
    adjustment: Option<(&'a Mask, Image)>,
    /// The step whose mask the canvas shows, and that mask from its step on.
    shown: Option<StepId>,
    shown_mask: Option<Image>,
}

impl<'a> Planner<'a> {
    /// Starts from the unedited photo.
    pub fn new(graph: &mut Graph, recipe: &'a Recipe, photo: &'a Picture, inputs: &'a Inputs) -> Self {
        // A development shares most of its passes with the unedited photo, so they count as that step's.
        let first_number = recipe.development().map_or(0, |active| active.number);
        let unedited = graph.in_step(first_number, |graph| filters::unedited(graph, photo));
        Self {
            photo,
            inputs,
            image: unedited,
            original: unedited,
            developed: unedited,
            map: Map::new(photo.size()),
            recipe,
            rendering: Rendering::Direct,
            adjustment: None,
            shown: None,
            shown_mask: None,
        }
    }

    pub fn add(&mut self, graph: &mut Graph, active: ActiveStep<'a>) -> Result<(), String> {
        self.rendering = self.recipe.rendering_after(active.number);
        graph
            .in_step(active.number, |graph| self.add_step(graph, active))
            .map_err(|problem| format!("step {} ({}): {problem}", active.number, active.filter.name()))
    }

    /// What the step that was added last makes of another input, under the same mask. It must leave pixels in place.
    pub fn try_on(&self, graph: &mut Graph, active: ActiveStep<'_>, input: Image) -> Result<Image, String> {
        let ActiveStep { step, filter, values, .. } = active;
        let result = match filter {
            AnyFilter::User(kernel) => kernel.build(graph, input, values, &self.inputs.registry)?,
            AnyFilter::BuiltIn(Filter { role: Role::Pixels { build, .. }, .. }) => {
                build(graph, input, values, &self.context(step, input))?
            }
            AnyFilter::BuiltIn(_) => input,
        };
        self.blended(graph, step, input, result)
    }

    fn add_step(&mut self, graph: &mut Graph, active: ActiveStep<'a>) -> Result<(), String> {
        let ActiveStep { step, filter, values, .. } = active;
        let input = self.image;
        self.follow_adjustment(step);
        let filter = match filter {
            AnyFilter::BuiltIn(filter) => filter,
            AnyFilter::User(kernel) => {
                let result = kernel.build(graph, input, values, &self.inputs.registry)?;
                self.blend(graph, step, input, result)?;
                return Ok(());
            }
        };
        match filter.role {
            Role::Pixels { build, .. } => {
                let result = build(graph, input, values, &self.context(step, input))?;
                self.blend(graph, step, input, result)?;
            }
            Role::Develop { build, .. } => {
                let result = build(graph, values, &self.context(step, input))?;
                self.blend(graph, step, input, result)?;
                self.original = self.image;
                self.developed = self.image;
            }
            Role::Geometry { layout, build, backdrop, .. } => {
                let result = build(graph, input, values)?;
                let moved_input = if active.is_blended() { backdrop(graph, input, values)? } else { result };
                // The original is resampled as often as the image is, so that the two stay equally sharp.
                if graph.route(input).is_none() {
                    graph.end_route(self.original);
                }
                self.original = build(graph, self.original, values)?;
                self.move_masks(graph, backdrop, values, layout(values, input.full))?;
                self.blend(graph, step, moved_input, result)?;
            }
        }
        Ok(())
    }

    /// Notes whether the step goes on with the local adjustment before it. Geometry ends one, as its pixels move.
    fn follow_adjustment(&mut self, step: &'a Step) {
        self.adjustment = match (&step.mask, self.adjustment) {
            _ if step.moves_pixels() => None,
            (Some(mask), Some((last, input))) if mask.is_one_adjustment_with(last) => Some((mask, input)),
            (mask, _) => mask.as_ref().map(|mask| (mask, self.image)),
        };
    }

    fn context<'s>(&'s self, step: &'s Step, input: Image) -> Context<'s> {
        let input = self.adjustment.map_or(input, |(_, first_input)| first_input);
        let mask = step.mask.as_ref().map(|mask| StepMask { parts: &mask.parts, invert: mask.invert, input });
        Context {
            photo: self.photo,
            inputs: self.inputs,
            original: self.original,
            developed: self.developed,
            map: &self.map,
            mask,
            rendering: &self.rendering,
        }
    }

    /// Keeps masks on their subject through a geometry step: the one that is shown, and those of later steps.
    fn move_masks(
        &mut self,
        graph: &mut Graph,
        backdrop: BuildGeometry,
        values: &Values,
        layout: Layout,
    ) -> Result<(), String> {
        if let Some(mask) = self.shown_mask {
            self.shown_mask = Some(graph.in_step(0, |graph| backdrop(graph, mask, values))?);
        }
        self.map.push(layout);
        Ok(())
    }

    /// Combines a filter's result with its input, by the step's blend mode, opacity, channels and mask.
    fn blended(&self, graph: &mut Graph, step: &Step, input: Image, result: Image) -> Result<Image, String> {
        let is_masked_already = step.built_in().is_some_and(Filter::applies_own_mask);
        let weights = if is_masked_already { None } else { self.context(step, input).mask_weights(graph)? };
        let result = filters::blend_mode(graph, input, result, &step.blend);
        Ok(filters::blend(graph, input, result, step.opacity, step.channels, weights))
    }

    /// Ends a step.
    fn blend(&mut self, graph: &mut Graph, step: &Step, input: Image, result: Image) -> Result<(), String> {
        self.image = self.blended(graph, step, input, result)?;
        if self.shown == Some(step.id) {
            let weights = self.context(step, input).mask_weights(graph)?;
            self.shown_mask = weights.map(|weights| graph.grey(weights, self.image.full));
        }
        Ok(())
    }
}
