//! Shows any pass's result in place of the picture.

use super::pass::Scalar;
use super::{Encoding, Graph, Image, Kernel, Node, Pass, Reach, Span, code};

/// Names a pass by more than its key, so that it is still found after a slider has moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PassId {
    pub step: usize,
    pub name: &'static str,
    /// Among the step's passes of that name.
    nth: usize,
}

impl Graph {
    pub(super) fn id(&self, node: Node) -> PassId {
        let step = self.entries[node.0].step;
        let name = self.entries[node.0].pass.name;
        let earlier = self.entries[..node.0].iter();
        let nth = earlier.filter(|entry| entry.step == step && entry.pass.name == name).count();
        PassId { step, name, nth }
    }

    /// The pass's values times `gain`, fitted into the frame of `result`. `None` if the graph has no such pass.
    pub fn inspect(&mut self, id: PassId, gain: f32, result: Image) -> Option<Image> {
        let node = (0..self.entries.len()).map(Node).find(|&node| self.id(node) == id)?;
        let from = self.size(node);
        let to = self.size(result);
        let format = self.format(node);
        // The pass is scaled to fit, and centred.
        let scale = to.scale_to(from).into_iter().fold(0.0, f64::max);
        let [x, y] = [0, 1].map(|axis| ((from.sides()[axis] - to.sides()[axis] * scale) / 2.0).floor());
        let span = |offset| Span::Scale { scale, offset, margin: 1 };
        // Wider integers in one channel are counts and magnitudes, which have no full scale.
        let full_scale = if format.channels == 1 && format.scalar != Scalar::F32 { 255.0 } else { format.full_scale() };
        let kernel = Kernel::new(code!("plan/inspect"), "inspect", self.shapes.each_pixel());
        let kernel = kernel.define("SCALAR", format.scalar as i32).define("PARTS", format.channels);
        let pass = Pass::kernel("show pass", kernel).reading(node, Reach::new(span(x), span(y))).size(to).arg(from);
        let encoding = if format.channels >= 3 { self.entries[node.0].encoding } else { Encoding::Encoded };
        let pass = pass.arg([scale as f32, x as f32, y as f32, 1.0 / full_scale]).arg(gain);
        Some(self.derive(Image { encoding, ..result }, pass))
    }
}
