//! From a recipe to passes.

use super::{Effect, Recipe, Step, StepId};
use crate::filters::{self, BLEND, Channels, Context, Filter, Role, Values};
use crate::plan::{Graph, Image, Map, Node, Picture};

impl Recipe {
    /// Adds the passes of every step that is known and switched on, and returns the edited image.
    pub fn build(&self, graph: &mut Graph, picture: &Picture) -> Result<Image, String> {
        Ok(self.build_showing(graph, picture, None)?.0)
    }

    /// Also returns the mask of the step `shown` as a grey image, moved as the edited image is.
    pub fn build_showing(
        &self,
        graph: &mut Graph,
        picture: &Picture,
        shown: Option<StepId>,
    ) -> Result<(Image, Option<Image>), String> {
        let developing = self.running().find(|(_, _, filter, _)| matches!(filter.role, Role::Develop));
        let (mut image, weights) = match developing {
            None => (filters::photo(graph, picture), None),
            Some((number, step, filter, values)) => graph.in_step(number, |graph| {
                // In this step too, because the two share passes. The plan drops it if nothing is blended.
                let before = filters::develop(graph, picture, &Values::defaults(filter.params));
                let after = filters::develop(graph, picture, values);
                let (image, weights) = step.blended(graph, before, after, &Map::new(picture.size()));
                (image, weights.filter(|_| Some(step.id) == shown))
            }),
        };
        let mut mask = weights.map(|weights| graph.grey(weights, image.full));
        let mut context = Context { original: image, map: Map::new(picture.size()) };
        for (number, step, filter, values) in
            self.running().filter(|(_, _, filter, _)| !matches!(filter.role, Role::Develop))
        {
            let built = graph.in_step(number, |graph| {
                let (mut before, after) = match filter.user() {
                    Some(kernel) => (image, kernel.build(graph, image, values)?),
                    None => (image, (filter.build)(graph, image, values, &context)?),
                };
                if let Role::Geometry { backdrop, layout } = filter.role {
                    before = if step.is_blended() { backdrop(graph, image, values, &context)? } else { after };
                    context.original = (filter.build)(graph, context.original, values, &context)?;
                    mask = mask
                        .map(|mask| graph.in_step(0, |graph| backdrop(graph, mask, values, &context)))
                        .transpose()?;
                    context.map.push(layout(values, image.full));
                }
                Ok(step.blended(graph, before, after, &context.map))
            });
            let (result, weights) =
                built.map_err(|problem: String| format!("step {number} ({}): {problem}", filter.name))?;
            image = result;
            mask = mask.or(weights.filter(|_| Some(step.id) == shown).map(|weights| graph.grey(weights, image.full)));
        }
        Ok((image, mask))
    }

    /// The steps that run, counted from 1.
    fn running(&self) -> impl Iterator<Item = (usize, &Step, &'static Filter, &Values)> {
        (1..).zip(&self.steps).filter_map(|(number, step)| match &step.effect {
            Effect::Known { filter, values } if step.enabled => Some((number, step, *filter, values)),
            _ => None,
        })
    }
}

impl Step {
    fn is_blended(&self) -> bool {
        self.opacity < 1.0 || self.channels != Channels::ALL || self.mask.is_some() || BLEND.position(&self.blend) > 0
    }

    /// The step's result from its filter's, and its mask's weights.
    fn blended(&self, graph: &mut Graph, before: Image, after: Image, map: &Map) -> (Image, Option<Node>) {
        let weights =
            self.mask.as_ref().and_then(|mask| filters::mask::weights(graph, before, map, &mask.parts, mask.invert));
        let after = filters::blend_mode(graph, before, after, &self.blend);
        (filters::blend(graph, before, after, self.opacity, self.channels, weights), weights)
    }
}
