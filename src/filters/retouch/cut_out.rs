use crate::filters::gaussian::Gaussian;
use crate::filters::{Context, Filter, Kind, KnownAnswer, Param, Role, Values};
use crate::plan::{Encoding, Graph, Image, Kernel, Node, Pass, Reach, Size, Span, code};

/// The colours on each side of the edge are found on a grid with this many cells along the image's longer side.
const CELLS: f64 = 400.0;
/// How far they are spread from there, in cells.
const SIGMA: f64 = 1.5;

pub static FILTER: Filter = Filter {
    name: "cut-out",
    title: "Cut out",
    help: "Keeps its mask. The rest is transparent or one colour, and the old background is taken out of soft edges.",
    params: &[Param::new(
        "background",
        "Background",
        Kind::Color { default: "#00000000" },
        "What takes the place of the rest, such as #ffffff for white.",
    )],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "background=#ffffff",
    input: &[[0.2, 0.4, 0.6, 0.5], [0.2, 0.4, 0.6, 0.0]],
    expected: &[[0.6, 0.7, 0.8, 1.0], [1.0; 4]],
};

fn pass(name: &'static str, function: &'static str) -> Pass {
    Pass::point(name, code!("retouch/cut_out"), function).cost(0.3)
}

fn build(graph: &mut Graph, mut image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    if let Some(mask) = context.mask_weights(graph)? {
        // Pictures are laid over each other as encoded values, so it is those that are taken apart.
        image = graph.convert(image, Encoding::Encoded);
        let [inside, outside] = [true, false].map(|is_inside| colors_of_side(graph, image, mask, is_inside));
        let [across, down] = graph.size(image).scale_to(graph.size(inside));
        let [columns, rows] = [across, down].map(|scale| Span::Scale { scale, offset: 0.0, margin: 2 });
        let kernel = Kernel::new(code!("retouch/unmix"), "cut_out", graph.shapes.square());
        let unmix = Pass::kernel("cut out", kernel).input(image).input(mask);
        let unmix = unmix.reading(inside, Reach::new(columns, rows)).reading(outside, Reach::new(columns, rows));
        image = graph.derive(Image { opaque: false, ..image }, unmix.arg([across, down, 0.0, 0.0]).uneven(4.0));
    }
    let background = values.color("background");
    let opaque = image.opaque || background[3] == 1.0;
    Ok(graph.apply(Image { opaque, ..image }, Encoding::Encoded, pass("background", "onto_color").arg(background)))
}

/// For each cell, the mean colour of the nearby pixels that are surely on one side of the mask's edge.
fn colors_of_side(graph: &mut Graph, image: Image, mask: Node, is_inside: bool) -> Image {
    let size = graph.size(image);
    let cells = image.full.scaled(CELLS / f64::from(image.full.width.max(image.full.height)));
    let cells = Size::new(cells.width.min(size.width), cells.height.min(size.height));
    let weigh = pass("one side", "sure_of_side").input(mask).arg(is_inside);
    // Called linear, so that nothing converts it.
    let side = graph.apply(Image { opaque: false, encoding: Encoding::Linear, ..image }, Encoding::Linear, weigh);
    let mut side = graph.average("reduce", side, cells);
    if let Some(gaussian) = Gaussian::new(graph, SIGMA / graph.scaled(1.0), 0.0) {
        side.node = gaussian.apply(graph, side, false);
    }
    side
}
