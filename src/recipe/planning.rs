//! From a recipe to passes.

use super::{Effect, Recipe};
use crate::filters::{self, Channels, Context, Role, Values};
use crate::plan::{Graph, Image, Picture};

impl Recipe {
    /// Adds the passes of every step that is known and switched on, and returns the edited image.
    pub fn build(&self, graph: &mut Graph, picture: &Picture) -> Result<Image, String> {
        let mut image = self.developed(graph, picture);
        let mut context = Context { original: image };
        for (number, step) in (1..).zip(&self.steps).filter(|(_, step)| step.enabled) {
            let Effect::Known { filter, values } = &step.effect else { continue };
            let built = graph.in_step(number, |graph| {
                let after = (filter.build)(graph, image, values, &context)?;
                let mut before = image;
                if let Role::Geometry { backdrop } = filter.role {
                    if step.opacity < 1.0 || step.channels != Channels::ALL {
                        before = backdrop(graph, image, values, &context)?;
                    }
                    context.original = (filter.build)(graph, context.original, values, &context)?;
                }
                Ok(filters::blend(graph, before, after, step.opacity, step.channels))
            });
            image = built.map_err(|problem: String| format!("step {number} ({}): {problem}", filter.name))?;
        }
        Ok(image)
    }

    /// The photo that the steps start from.
    fn developed(&self, graph: &mut Graph, picture: &Picture) -> Image {
        for (number, step) in (1..).zip(&self.steps).filter(|(_, step)| step.enabled) {
            let Effect::Known { filter, values } = &step.effect else { continue };
            if matches!(filter.role, Role::Develop) {
                return graph.in_step(number, |graph| {
                    // In this step too, because the two share passes. The plan drops it if nothing is blended.
                    let before = filters::develop(graph, picture, &Values::defaults(filter.params));
                    let after = filters::develop(graph, picture, values);
                    filters::blend(graph, before, after, step.opacity, step.channels)
                });
            }
        }
        filters::photo(graph, picture)
    }
}
