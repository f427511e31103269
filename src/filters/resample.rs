//! Bilinear sampling, for what is enlarged: a second image, a mask, or a grid of soft colours.

use crate::plan::{Encoding, Graph, Image, Kernel, Pass, Reach, Size, Span, code};

/// An image of `size`, whose position p reads `image` at p × `step` + `offset`. It keeps `image`'s full size.
pub fn sampled(
    graph: &mut Graph,
    name: &'static str,
    image: Image,
    size: Size,
    step: [f64; 2],
    offset: [f64; 2],
) -> Image {
    let [columns, rows] = [0, 1].map(|axis| Span::Scale { scale: step[axis], offset: offset[axis], margin: 2 });
    let image = graph.convert(image, Encoding::Linear);
    let pass = Pass::kernel(name, Kernel::new(code!("shared/bilinear"), "bilinear_sample", graph.shapes.each_pixel()));
    let pass = pass.reading(image, Reach::new(columns, rows)).size(size).cost(3.0);
    graph.derive(image, pass.arg([step[0], step[1], offset[0], offset[1]]))
}

pub fn enlarged(graph: &mut Graph, name: &'static str, image: Image, size: Size) -> Image {
    let step = size.scale_to(graph.size(image));
    sampled(graph, name, image, size, step, [0.0; 2])
}
