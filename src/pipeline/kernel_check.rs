//! Tries a user's kernel: whether it compiles, and whether it keeps to what its header declares.

use super::programs::blamed;
use super::{Edit, Engine, Error, Export, Watch};
use crate::filters::{Filter, user};
use crate::io::Depth;
use crate::plan::{Fusion, Graph, Picture, Rect, Size, Target, Task, lower};
use crate::recipe::{Recipe, Step};

/// The middle of the photo that is computed both ways, and its tiles. No work-group's size divides theirs.
const PATCH: i32 = 512;
const TILE: Size = Size::new(67, 59);

#[derive(Debug, PartialEq)]
pub struct Verdict {
    /// Pixels that differ between whole and tiled, and how many were compared.
    pub torn: [usize; 2],
    /// Pixels of the whole photo that were not finite.
    pub non_finite: usize,
}

impl Engine {
    /// A function for any thread, which compiles a user's filter for this device and stores the binary.
    pub fn compiler(&self) -> impl Fn(&'static Filter) -> Result<(), Error> + Send + use<> {
        let (compiler, shapes) = (self.gpu.compiler(), self.shapes);
        move |filter| {
            let mut graph = Graph::new(shapes, 0);
            let image = Recipe::new(vec![Step::new(filter)])
                .build(&mut graph, &Picture::of_floats(Size::new(1, 1), &[[0.0; 4]]))
                .map_err(Error::Recipe)?;
            lower(&graph.finish(image.node), Fusion::BetweenSteps, None).iter().try_for_each(|stage| {
                match &stage.task {
                    Task::Run(text) if text.origin.is_some() => {
                        compiler.build(&text.source, &text.entries).map(drop).map_err(|error| blamed(text, error))
                    }
                    _ => Ok(()),
                }
            })
        }
    }

    /// Checks the user's kernel at `index` with its present values, on its own input.
    pub fn check_kernel(&mut self, edit: &Edit, index: usize, watch: &Watch<'_>) -> Result<Verdict, Error> {
        let step = &edit.recipe.steps[index];
        let filter = step.filter().ok_or(Error::Stopped)?;
        let alone = Step { effect: step.effect.clone(), ..Step::new(filter) };
        let mut before = Edit { recipe: Recipe::new(edit.recipe.steps[..index].to_vec()), ..edit.clone() };
        let full = before.outcome()?.full;
        let middle = Rect::around([full.sides().map(|side| side / 2.0)], PATCH / 2)
            .and_then(|rect| rect.intersection(full.rect()))
            .ok_or(Error::Stopped)?;
        // A picture of its own, so that no cached piece holds more than a tile's reach.
        let patch = Edit {
            picture: Picture::of_floats(middle.size(), &self.values(&before, 0, middle, watch)?),
            recipe: Recipe::new(vec![alone.clone()]),
        };
        let (Size { width, height }, mut torn) = (middle.size(), 0);
        let whole = self.values(&patch, 0, middle.size().rect(), watch)?;
        for (x, y) in (0..height)
            .step_by(TILE.height as usize)
            .flat_map(|y| (0..width).step_by(TILE.width as usize).map(move |x| (x, y)))
        {
            let tile = Rect::new(x..(x + TILE.width).min(width), y..(y + TILE.height).min(height));
            let expected = tile.ys().flat_map(|y| tile.xs().map(move |x| (y * width + x) as usize)).map(|at| whole[at]);
            torn += self
                .values(&patch, 0, tile, watch)?
                .into_iter()
                .zip(expected)
                .filter(|(got, expected)| got != expected)
                .count();
        }

        let reporting = user::reporting(filter).ok_or(Error::Stopped)?;
        before.recipe.steps.push_mut(alone).rebind(reporting);
        let mut export = Export::new(before, Target::rgba(Depth::U8), full)?;
        self.export(&mut export, watch)?;
        let non_finite = export.finish().0.samples.bytes().chunks(4).filter(|pixel| pixel[0] > 0).count();
        Ok(Verdict { torn: [torn, whole.len()], non_finite })
    }
}
