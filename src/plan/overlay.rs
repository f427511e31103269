//! What is painted over the picture on the canvas, and never exported. It is painted before the view is scaled, so
//! that it tells of the export's own pixels.

use super::{Encoding, Graph, Image, Node, Pass, Size, code};
use crate::io::srgb_decode;

fn pass(name: &'static str, function: &'static str) -> Pass {
    Pass::point(name, code!("plan/overlay"), function).including(code!("shared/light")).cost(0.3)
}

impl Graph {
    /// One channel as an image, which geometry steps can move.
    pub fn grey(&mut self, node: Node, full: Size) -> Image {
        let node = self
            .in_step(0, |graph| graph.add(Pass::point("show mask", code!("shared/color"), "unchanged").input(node)));
        Image { node, full, encoding: Encoding::Linear, opaque: true }
    }

    pub fn mark_clipping(&mut self, image: Image) -> Image {
        self.apply(image, Encoding::Linear, pass("show clipping", "overlay_clipping"))
    }

    pub fn tint(&mut self, image: Image, mask: Image, color: [u8; 3]) -> Image {
        let [red, green, blue] = color.map(|level| srgb_decode(f64::from(level) / 255.0));
        let mask = self.convert(mask, Encoding::Linear);
        self.apply(image, Encoding::Linear, pass("show mask", "overlay_mask").input(mask).arg([red, green, blue, 0.0]))
    }
}
