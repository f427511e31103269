//! Tries a user's kernel: whether it compiles, and whether it keeps to what its header declares.

use std::sync::Arc;

use super::programs::{Order, blamed};
use super::{Edit, Engine, Error, Export, Watch};
use crate::filters::Inputs;
use crate::filters::user::UserKernel;
use crate::io::Depth;
use crate::plan::{Fusion, Graph, OutputTarget, Picture, Rect, Size, StageWork, lower};
use crate::recipe::{Recipe, Step};

/// The side of the photo's middle part, which is computed both whole and in tiles.
const PATCH: i32 = 512;
/// No work-group's size divides these.
const TILE: Size = Size::new(67, 59);

#[derive(Debug, PartialEq)]
pub struct Verdict {
    /// Pixels that differ between whole and tiled.
    pub torn: usize,
    pub compared: usize,
    /// Pixels of the whole photo that were not finite.
    pub non_finite: usize,
}

impl Engine {
    /// A function for any thread, which compiles a user's kernel for this device and stores the binary.
    pub fn compiler(&self) -> impl Fn(Arc<UserKernel>) -> Result<(), Error> + Send + use<> {
        let compiler = self.gpu.compiler();
        let shapes = self.shapes;
        move |kernel| {
            let mut graph = Graph::new(shapes, 0);
            let picture = Picture::of_floats(Size::new(1, 1), &[[0.0; 4]]);
            let recipe = Recipe::new(vec![Step::new(kernel)]);
            let image = recipe.build(&mut graph, &picture, &Inputs::default()).map_err(Error::Recipe)?;
            for stage in lower(&graph.finish(image.node), Fusion::BetweenSteps, None) {
                if let StageWork::Run(text) = &stage.task
                    && text.user.is_some()
                {
                    compiler.build(&Order::new(&stage, text).source).map_err(|error| blamed(text, error))?;
                }
            }
            Ok(())
        }
    }

    /// Checks the user's kernel at `index` with its present values, on its own input.
    pub fn check_kernel(&mut self, edit: &Edit, index: usize, watch: &Watch<'_>) -> Result<Verdict, Error> {
        let step = &edit.recipe.steps[index];
        let kernel =
            step.user_kernel().ok_or_else(|| Error::Recipe("that step is not a kernel of yours".to_owned()))?;
        // Without its mask and blending.
        let mut alone = Step { effect: step.effect.clone(), ..Step::new(kernel.clone()) };
        let mut input = Edit { recipe: Recipe::new(edit.recipe.steps[..index].to_vec()), ..edit.clone() };
        let full = input.outcome()?.full;
        let middle = Rect::around([full.sides().map(|side| side / 2.0)], PATCH / 2)
            .and_then(|rect| rect.intersection(full.rect()))
            .unwrap_or(full.rect());
        // A picture of its own, so that no cached piece holds more than a tile's reach.
        let patch = Edit {
            picture: Picture::of_floats(middle.size(), &self.values(&input, 0, middle, watch)?),
            recipe: Recipe::new(vec![alone.clone()]),
            inputs: edit.inputs.clone(),
        };
        let torn = self.count_torn(&patch, watch)?;

        alone.rebind(kernel.showing_non_finite());
        input.recipe.steps.push(alone);
        let mut export = Export::new(input, OutputTarget::rgba(Depth::U8), full)?;
        self.export(&mut export, watch)?;
        let (marked, _) = export.finish();
        let non_finite = marked.samples.bytes().chunks(4).filter(|pixel| pixel[0] > 0).count();
        Ok(Verdict { torn, compared: middle.pixels(), non_finite })
    }

    /// The pixels that differ when the edit is computed in tiles.
    fn count_torn(&mut self, edit: &Edit, watch: &Watch<'_>) -> Result<usize, Error> {
        let size @ Size { width, height } = edit.picture.size();
        let whole = self.values(edit, 0, size.rect(), watch)?;
        let mut torn = 0;
        for top in (0..height).step_by(TILE.height as usize) {
            for left in (0..width).step_by(TILE.width as usize) {
                let tile = Rect::new(left..(left + TILE.width).min(width), top..(top + TILE.height).min(height));
                let places = tile.ys().flat_map(|y| tile.xs().map(move |x| (y * width + x) as usize));
                let tiled = self.values(edit, 0, tile, watch)?;
                torn += places.zip(tiled).filter(|&(place, got)| got != whole[place]).count();
            }
        }
        Ok(torn)
    }
}
