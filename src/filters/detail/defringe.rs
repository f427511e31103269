use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Kernel, Node, Pass, Reach, code};

pub static FILTER: Filter = Filter {
    name: "defringe",
    title: "Defringe",
    help: "Takes the colour out of thin purple or green rims along bright edges. Purple things keep theirs.",
    params: &[
        Param::number("purple", "Purple", Number::new(100.0, 0.0, 100.0), "How much of the purple rims goes."),
        Param::number("green", "Green", Number::AMOUNT, "How much of the green rims goes."),
        Param::number(
            "width",
            "Width",
            Number::new(10.0, 2.0, 40.0).step(2.0).unit("px"),
            "The widest rim. What is wider counts as a thing.",
        ),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

/// The rim becomes the grey of its luma.
const KNOWN: KnownAnswer = KnownAnswer {
    settings: "width=2",
    input: &[grey(0.1), grey(0.1), [0.5, 0.3, 0.6, 1.0], grey(1.0), grey(1.0)],
    expected: &[grey(0.1), grey(0.1), grey(0.36418), grey(1.0), grey(1.0)],
};

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let [purple, green] = ["purple", "green"].map(|name| values.share(name));
    let radius = graph.scaled(values.number("width") / 2.0).round() as i32;
    // In so coarse a draft, no rim is left to find.
    if radius == 0 || (purple == 0.0 && green == 0.0) {
        return Ok(image);
    }
    let image = graph.convert(image, Encoding::Encoded);
    let point = |name, function| Pass::point(name, code!("detail/defringe"), function).including(code!("shared/light"));
    let signs = graph.add(point("purple and green", "defringe_signs").input(image).scratch());
    let cores = spread(graph, signs, radius, 1.0);
    let around = spread(graph, cores, 2 * radius, -1.0);
    let pass = point("defringe", "defringe").input(around).arg(purple).arg(green);
    Ok(graph.apply(image, Encoding::Encoded, pass))
}

/// The largest of each channel within a square, after the first two have been multiplied by `sign`.
fn spread(graph: &mut Graph, input: Node, radius: i32, sign: f32) -> Node {
    let kernel = Kernel::new(code!("detail/defringe_spread"), "spread", graph.shapes.each_pixel());
    let along = |input: Node, [x, y]: [i32; 2], sign: f32| {
        let pass = Pass::kernel("find things", kernel.clone()).reading(input, Reach::halo(x * radius, y * radius));
        pass.arg([x, y]).arg(radius).arg(sign).cost(1.0 + 0.15 * radius as f32)
    };
    let across = graph.add(along(input, [1, 0], sign).scratch());
    graph.add(along(across, [0, 1], 1.0))
}
