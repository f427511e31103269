//! The canvas's view for finding sensor dust. It is never exported.

use crate::filters::gaussian::Gaussian;
use crate::plan::{Encoding, Graph, Image, Pass, PixelFormat, code};

/// Specks lie between these two sigmas, as shares of the longer side. What is finer is noise.
const SIGMAS: [f64; 2] = [0.0004, 0.002];

/// Grey where the picture is smooth, with what stands out of that much stronger.
pub fn dust_view(graph: &mut Graph, image: Image) -> Image {
    let pass = |function| Pass::point("show dust", code!("detail/dust"), function).including(code!("shared/light"));
    let image = graph.convert(image, Encoding::Encoded);
    let tones = graph.add(pass("dust_tone").input(image).format(PixelFormat::floats(1)));
    let side = f64::from(image.full.width.max(image.full.height));
    let [fine, coarse] = SIGMAS
        .map(|share| (share * side).max(0.5))
        .map(|sigma| Gaussian::new(graph, sigma, 0.0).map_or(tones, |gaussian| gaussian.apply(graph, tones, true)));
    graph.derive(Image { opaque: true, ..image }, pass("dust_shown").input(fine).input(coarse))
}
