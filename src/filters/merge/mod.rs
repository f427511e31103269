//! The passes that make one picture of several photos. They are no filter, because they have no single input.
//!
//! Each kind takes in one photo after another, so that a tile holds a running result and not all of the photos.

mod bracket;
mod canvas;
mod panorama;
mod place;
mod pyramid;
mod stack;

pub use bracket::{Bracket, Exposure, RESPONSE_STEPS};
pub use canvas::{Canvas, Projection};
pub use panorama::{Panorama, Piece};
pub use place::{Placement, Spot, half_sides};
pub use stack::Stack;

use crate::plan::{Code, Encoding, Graph, Image, Kernel, Node, Pass, code};

/// Gives the photo of this index, for a canvas with so many pixels to each of its own.
pub type Photos<'a> = &'a dyn Fn(&mut Graph, usize, f64) -> Result<Image, String>;

#[derive(Clone)]
pub enum Merge {
    Bracket(Bracket),
    Stack(Stack),
    Panorama(Panorama),
}

impl Merge {
    /// `canvas` may have any size, and show any part.
    pub fn build(&self, graph: &mut Graph, canvas: Canvas, photos: Photos<'_>) -> Result<Image, String> {
        let (node, opaque) = match self {
            Self::Bracket(bracket) => (bracket.build(graph, canvas, photos)?, true),
            Self::Stack(stack) => (stack.build(graph, canvas, photos)?, true),
            Self::Panorama(panorama) => (panorama.build(graph, canvas, photos)?, false),
        };
        Ok(Image { node, full: canvas.size, encoding: Encoding::Linear, opaque })
    }
}

/// A kernel of one of the files in `kernels/merge`, with the functions that those share.
fn kernel(graph: &Graph, file: Code, entry: &'static str) -> Kernel {
    let kernel = Kernel::new(file, entry, graph.shapes.square());
    kernel.including(code!("merge/between")).including(code!("shared/light")).including(code!("shared/color"))
}

/// A merge runs once, so nothing of it is worth keeping.
fn add(graph: &mut Graph, pass: Pass) -> Node {
    graph.in_step(0, |graph| graph.add(pass.scratch()))
}
