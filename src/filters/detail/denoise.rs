use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Kernel, Pass, Reach, Shape, Shapes, Span, code};

const STRENGTH: Number = Number::new(0.0, 0.0, 1.0);
/// The noise's deviation at a strength of 1.
const DEVIATION: f64 = 30.0 / 255.0;
/// In deviations: a coefficient is all noise up to the first, and none from the second.
const LIMITS: [f64; 2] = [2.2, 3.3];
/// Blotches of colour are looked for at this draft level. A camera's are stronger there than white noise would be.
const BLOTCH_LEVEL: u32 = 2;
const BLOTCHES: f64 = 1.3;

pub static FILTER: Filter = Filter {
    name: "denoise",
    title: "Denoise",
    help: "Removes noise and keeps edges and texture. Judge it at 100%.",
    params: &[
        Param::number(
            "luma",
            "Luma noise",
            STRENGTH,
            "Against grain. Half strength suits noise with a deviation of 15 levels in 255.",
        ),
        Param::number("chroma", "Colour noise", STRENGTH, "Against specks and blotches of colour, on the same scale."),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "luma=1,chroma=1",
    input: [[grey(0.49), grey(0.51), grey(0.51), grey(0.49)]; 2].as_flattened(),
    expected: &[grey(0.5); 8],
};

fn build(graph: &mut Graph, mut image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let [luma, chroma] = ["luma", "chroma"].map(|name| DEVIATION * values.number(name));
    // Averaging pixels lowers their noise as much. Past the blotches' level, a draft has none left to show.
    if graph.level < BLOTCH_LEVEL && luma + chroma > 0.0 {
        image = graph.convert(image, Encoding::Encoded);
        let pass = shrink(graph, image, [luma, chroma].map(|deviation| graph.scaled(deviation)), true);
        image = graph.derive(image, pass);
    }
    if graph.level <= BLOTCH_LEVEL && chroma > 0.0 {
        image = remove_blotches(graph, image, chroma);
    }
    Ok(image)
}

/// Finds the noise of colour in a reduced copy, and subtracts it.
fn remove_blotches(graph: &mut Graph, image: Image, chroma: f64) -> Image {
    let image = graph.convert(image, Encoding::Encoded);
    let factor = 1 << (BLOTCH_LEVEL - graph.level);
    let kernel = Kernel::new(code!("detail/denoise_reduce"), "denoise_reduce", graph.shapes.each_pixel());
    let reduce = Pass::kernel("reduce", kernel)
        .reading(image, Reach::both(Span::Blocks { output: 1, input: factor }))
        .size(image.full.at_level(BLOTCH_LEVEL))
        .arg(factor)
        .cost(0.5 * (factor * factor) as f32);
    let small = graph.derive(image, reduce.scratch());

    let deviation = BLOTCHES * chroma / f64::from(1 << BLOTCH_LEVEL);
    let blotches = graph.add(shrink(graph, small, [0.0, deviation], false).scratch());

    let scale = f64::from(factor).recip();
    let subtract = Pass::point("remove blotches", code!("detail/blotches"), "remove_blotches")
        .positioned()
        .input(image)
        .reading(blotches, Reach::both(Span::Scale { scale, offset: 0.0, margin: 1 }))
        .arg(scale)
        .cost(1.5);
    graph.derive(image, subtract)
}

/// The image less its noise, or else the noise, for these deviations of luma and of chroma.
fn shrink(graph: &Graph, image: Image, deviations: [f64; 2], subtract: bool) -> Pass {
    // For luma and for chroma: the line that gives the share of noise in a coefficient from its square.
    let [[a, b], [c, d]] = deviations.map(|deviation| {
        let [all, none] = LIMITS.map(|limit| (limit * deviation.max(1e-6)).powi(2));
        if deviation > 0.0 { [none / (none - all), 1.0 / (none - all)] } else { [0.0; 2] }
    });
    let shape = shape(graph.shapes);
    let kernel = Kernel::new(code!("detail/denoise"), "denoise", shape).define("CPU_SHAPE", shape.group == [1, 1]);
    let pass = Pass::kernel(if subtract { "denoise" } else { "find blotches" }, kernel.define("SUBTRACT", subtract));
    pass.reading(image, Reach::halo(7, 7))
        .arg(graph.size(image))
        .arg([a, b, c, d])
        .arg(deviations[1].max(1e-6).recip())
        .cost(13.0)
}

fn shape(shapes: Shapes) -> Shape {
    const HEIGHT: i32 = 16;
    let fits = |&items: &i32| items <= shapes.max_group && (2 * HEIGHT + 12) * (items + 8) * 4 <= shapes.local_bytes;
    let items = if shapes.cpu { None } else { [128, 64, 32, 16].into_iter().find(fits) };
    match items {
        Some(items) => Shape { group: [items, 1], tile: [items - 8, HEIGHT], aligned: true },
        // This tile takes 135 KB of private memory, which a GPU would set aside for every work item that it can hold.
        None if shapes.local_bytes >= 128 << 10 => Shape { group: [1, 1], tile: [128, 48], aligned: true },
        None => Shape { group: [1, 1], tile: [48, 24], aligned: true },
    }
}
