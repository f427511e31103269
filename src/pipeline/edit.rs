//! All that decides a picture.

use super::Error;
use crate::filters::Inputs;
use crate::plan::{Graph, Image, Picture, Shapes};
use crate::recipe::Recipe;

#[derive(Clone)]
pub struct Edit {
    pub picture: Picture,
    pub recipe: Recipe,
    pub inputs: Inputs,
}

impl Edit {
    /// For a recipe that names no file.
    pub fn new(picture: Picture, recipe: Recipe) -> Self {
        Self { picture, recipe, inputs: Inputs::default() }
    }

    /// The edited image's size and opacity. It needs no device.
    pub fn outcome(&self) -> Result<Image, Error> {
        let shapes = Shapes { cpu: true, nvidia: false, max_group: 1, local_bytes: 1 << 15 };
        self.recipe.build(&mut Graph::new(shapes, 0), &self.picture, &self.inputs).map_err(Error::Recipe)
    }
}
