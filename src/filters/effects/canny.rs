use crate::filters::gaussian::Gaussian;
use crate::filters::{Context, Filter, Kind, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Kernel, Node, Pass, PixelFormat, Reach, Shape, Size, Span, code};

const fn threshold(default: f64) -> Number {
    Number::new(default, 0.0, 400_000.0).slider(0.0, 50_000.0).logarithmic()
}

pub static FILTER: Filter = Filter {
    name: "canny",
    title: "Canny edges",
    help: "Finds edges, and draws them one pixel wide.",
    params: &[
        Param::number("low", "Low", threshold(50.0), "A gradient above this is an edge if it joins a strong one."),
        Param::number("high", "High", threshold(150.0), "A gradient above this is always an edge."),
        Param::number(
            "aperture",
            "Aperture",
            Number::new(3.0, 3.0, 7.0).step(2.0).unit("px"),
            "The size of the Sobel operator. 5 and 7 need thresholds about 12 and 160 times those of 3.",
        ),
        Param::new("norm", "Norm", Kind::Choice(&["l1", "l2"]), "The gradient's size is |dx| + |dy|, or its length."),
        Param::number(
            "sigma",
            "Smoothing",
            Number::new(0.0, 0.0, 100.0).slider(0.0, 10.0).unit("px"),
            "Blurs first, so that noise and fine texture make no edges.",
        ),
        Param::new("output", "Output", Kind::Choice(&["edges", "overlay"]), "White edges on black, or on the photo."),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "",
    input: &[grey(0.0), grey(0.0), grey(1.0), grey(1.0)],
    expected: &[grey(0.0), grey(1.0), grey(0.0), grey(0.0)],
};

/// Blocks of 2 × 2 pixels along a cell's side, and the words in its rim. The kernel's file explains both.
const CELL: i32 = 32;
const RIM_SLOTS: i32 = 128;
/// The sigma of the smoothing that is in the Sobel operator itself.
const SOBEL_WIDTH: f64 = 0.8;

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let aperture = values.number("aperture") as i32;
    let squared = values.text("norm") == "l2";
    let image = graph.convert(image, Encoding::Encoded);
    let sigma = values.number("sigma");
    let grey = grey_levels(graph, image, sigma);
    let ridges = ridges(graph, grey, aperture, squared);
    // A smoothed edge is narrower in a draft, and so steeper.
    let steepening = sigma.hypot(SOBEL_WIDTH) / graph.scaled(sigma).hypot(SOBEL_WIDTH);
    // In the kernel's units: as OpenCV does, it scales the widest operator down, and compares l2 lengths squared.
    let [a, b] = ["low", "high"].map(|name| {
        let threshold = values.number(name) * steepening / if aperture == 7 { 16.0 } else { 1.0 };
        (if squared { threshold.min(32767.0).powi(2) } else { threshold }) as i32
    });
    let (cells, roots) = hysteresis(graph, ridges, squared, a.min(b), a.max(b));

    let overlay = values.text("output") == "overlay";
    let shows_input = overlay || !image.opaque;
    let kernel = Kernel::new(code!("effects/canny_hysteresis"), "canny_paint", graph.shapes.each_pixel());
    let to_roots = |input| Span::Blocks { output: 2 * CELL, input };
    let mut pass = Pass::kernel("paint edges", kernel.define("PAINT", shows_input))
        .reading(cells, Reach::both(Span::Blocks { output: 2, input: 1 }))
        .reading(roots, Reach::new(to_roots(RIM_SLOTS), to_roots(1)));
    // A draft's pixel is wider than an edge, so the edge lends it only a share of its light.
    let encoding = if graph.level == 0 { Encoding::Encoded } else { Encoding::Linear };
    if shows_input {
        pass = pass.input(graph.convert(image, encoding));
    }
    let pass = pass.size(graph.size(image)).arg(graph.scaled(1.0)).arg(overlay);
    Ok(graph.derive(Image { encoding, ..image }, pass))
}

fn grey_levels(graph: &mut Graph, image: Image, sigma: f64) -> Node {
    let grey = Pass::point("grey", code!("effects/canny_grey"), "canny_grey").input(image).cost(0.6);
    let Some(gaussian) = Gaussian::at_full_size(graph, sigma, 0.0) else {
        return graph.add(grey.format(PixelFormat::BYTE));
    };
    let grey = graph.add(grey.format(PixelFormat::floats(1)));
    let smooth = gaussian.apply(graph, grey, true);
    graph.add(
        Pass::point("round", code!("effects/canny_grey"), "canny_round")
            .input(smooth)
            .format(PixelFormat::BYTE)
            .cost(0.2),
    )
}

fn ridges(graph: &mut Graph, grey: Node, aperture: i32, squared: bool) -> Node {
    let shape =
        if graph.shapes.cpu { Shape::new([1, 1], [8, 64]) } else { Shape::each(graph.shapes.group([32, 4]), [4, 8]) };
    let kernel = Kernel::new(code!("effects/canny_ridges"), "canny_ridges", shape);
    let pass = Pass::kernel("gradients", kernel.define("APERTURE", aperture).define("SQUARED", squared));
    let pass = pass.reading(grey, Reach::both(Span::Halo(aperture / 2 + 1))).arg(graph.size(grey));
    graph.add(pass.format(if squared { PixelFormat::WORD } else { PixelFormat::SHORT }).cost(aperture as f32))
}

/// The labelled cells, and the root of each of their rim slots.
fn hysteresis(graph: &mut Graph, ridges: Node, squared: bool, low: i32, high: i32) -> (Node, Node) {
    let shapes = graph.shapes;
    let blocks = graph.size(ridges).at_level(1);
    let kernel = |entry, part, shape| Kernel::new(code!("effects/canny_hysteresis"), entry, shape).define(part, 1);

    let group = if shapes.cpu { [1, 1] } else { shapes.group([32, 8]) };
    let cells =
        kernel("canny_cells", "CELLS", Shape { group, tile: [CELL; 2], aligned: true }).define("SQUARED", squared);
    let cells =
        Pass::kernel("label cells", cells).reading(ridges, Reach::both(Span::Blocks { output: CELL, input: 2 * CELL }));
    let cells = graph.add(cells.size(blocks).format(PixelFormat::SHORT).arg(low).arg(high).cost(4.0));

    let grid = blocks.at_level(CELL.ilog2());
    let to_cells = |output| Span::Blocks { output, input: CELL };
    let rims = Pass::kernel("cell rims", kernel("canny_rims", "RIMS", shapes.each_pixel()))
        .reading(cells, Reach::new(to_cells(RIM_SLOTS), to_cells(1)));
    let rims =
        graph.add(rims.size(Size::new(grid.width * RIM_SLOTS, grid.height)).format(PixelFormat::SHORT).scratch());

    let seams =
        kernel("canny_seams_start", "SEAMS", shapes.each_pixel()).then("canny_seams_join").then("canny_seams_settle");
    let roots = Pass::kernel("join seams", seams).reading(rims, Reach::WHOLE).format(PixelFormat::WORD).cost(4.0);
    (cells, graph.add(roots))
}
