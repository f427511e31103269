//! The canvas's view of what is in focus. It is never exported.

use crate::filters::gaussian::Gaussian;
use crate::plan::{Encoding, Graph, Image, Node, Pass, PixelFormat, code};

/// What is sharp has contrast between these two sigmas, in the graph's pixels. What is finer is noise.
const SIGMAS: [f64; 2] = [0.8, 1.6];
/// The marks are widened by this share of the longer side, so that they show when the whole photo does.
const SPREAD: f64 = 0.0005;

/// The picture, dimmed, with green where it is sharp.
pub fn focus_view(graph: &mut Graph, image: Image) -> Image {
    let pass = |function| Pass::point("show focus", code!("detail/focus"), function).including(code!("shared/light"));
    let image = graph.convert(image, Encoding::Encoded);
    let grey = PixelFormat::floats(1);
    let blurred = |graph: &mut Graph, node: Node, sigma: f64| {
        Gaussian::new(graph, sigma, 0.0).map_or(node, |gaussian| gaussian.apply(graph, node, true))
    };
    let tones = graph.add(pass("focus_tone").input(image).format(grey));
    let [fine, coarse] = SIGMAS.map(|sigma| blurred(graph, tones, sigma / graph.scaled(1.0)));
    let detail = graph.add(pass("focus_detail").input(fine).input(coarse).format(grey));
    let spread = blurred(graph, detail, (SPREAD * f64::from(image.full.width.max(image.full.height))).max(1.0));
    // A draft's pixels are further apart, so everything in it looks sharper.
    let threshold = 0.016 * 1.6f64.powi(graph.level as i32);
    graph.derive(image, pass("focus_shown").input(image).input(spread).arg(threshold * threshold))
}
