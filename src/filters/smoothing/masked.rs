//! Keeps a masked blur inside its mask, so that a sharp subject leaves no halo on its blurred background.

use crate::filters::Context;
use crate::plan::{Graph, Image, Pass, code};

/// The image after `blur`, which then mixes only pixels that the step's mask selects. `blur` must weight colour by alpha.
pub fn within_mask(
    graph: &mut Graph,
    image: Image,
    context: &Context<'_>,
    blur: impl Fn(&mut Graph, Image) -> Image,
) -> Result<Image, String> {
    let Some(mask) = context.mask_weights(graph)? else { return Ok(blur(graph, image)) };
    let pass = |name, function| Pass::point(name, code!("smoothing/masked"), function).cost(0.2);
    let weigh_and_blur = |graph: &mut Graph, function| {
        let weigh = pass("weigh by mask", function).input(image).input(mask);
        let weighted = graph.derive(Image { opaque: false, ..image }, weigh);
        blur(graph, weighted)
    };
    let blurred_mask = weigh_and_blur(graph, "mask_as_alpha");
    if image.opaque {
        return Ok(graph.derive(image, pass("restore alpha", "mask_dropped").input(blurred_mask)));
    }
    // The photo's own alpha has to be blurred within the mask too, which takes a second run.
    let blurred = weigh_and_blur(graph, "mask_times_alpha");
    Ok(graph.derive(image, pass("restore alpha", "mask_divided_out").input(blurred).input(blurred_mask)))
}
