use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Kernel, Pass, Reach, Shape, code};

pub static FILTER: Filter = Filter {
    name: "wavelet-denoise",
    title: "Wavelet denoise",
    help: "Removes faint detail at five scales, from each colour alone.",
    params: &[
        Param::number(
            "threshold",
            "Threshold",
            Number::new(0.05, 0.0, 1.0).slider(0.0, 0.2),
            "The standard deviation of the noise to remove, as a share of white.",
        ),
        Param::number("softness", "Softness", Number::new(0.0, 0.0, 1.0), "The share of that noise that stays."),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

/// The first level smooths both pixels to 0.5, which leaves no detail for the others.
const KNOWN: KnownAnswer = KnownAnswer {
    settings: "threshold=0.1,softness=0.5",
    input: &[grey(0.25), grey(0.75)],
    expected: &[grey(0.29001), grey(0.70999)],
};

/// The standard deviation that white noise of 1 has in each level's detail.
const NOISE_LEVELS: [f64; 5] = [0.8002, 0.2735, 0.1202, 0.0585, 0.0291];

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let threshold = values.number("threshold");
    let share = 1.0 - values.number("softness");
    // A draft has lost the finest levels.
    let levels = NOISE_LEVELS.get(graph.level as usize..).unwrap_or_default();
    if threshold * share == 0.0 || levels.is_empty() {
        return Ok(image);
    }
    let group = graph.shapes.group([32, 8]);
    // A tile's height is a multiple of every gap.
    let shape = if graph.shapes.cpu { Shape::new([1, 1], [128, 64]) } else { Shape::new(group, [group[0], 64]) };
    let kernel =
        Kernel::new(code!("smoothing/wavelet_smooth"), "wavelet_smooth", shape).including(code!("smoothing/reflect"));
    let kernel = kernel.define("OPAQUE", image.opaque);

    // No slider changes the smoothed images, so a drag runs only the one fused pass that shrinks their differences.
    let mut fine = graph.convert(image, Encoding::Encoded);
    let mut result = fine;
    for (level, noise) in levels.iter().enumerate() {
        let gap = 1 << level;
        let smooth = Pass::kernel("wavelet level", kernel.clone()).reading(fine, Reach::halo(gap, gap)).arg(gap);
        let coarse = graph.derive(fine, smooth.cost(1.5).conversion());
        let shrink = Pass::point("shrink", code!("smoothing/wavelet_shrink"), "wavelet_shrink");
        let shrink = shrink.input(result).input(fine).input(coarse).arg(threshold * noise).arg(share);
        result = graph.derive(result, shrink.cost(0.7));
        fine = coarse;
    }
    Ok(result)
}
