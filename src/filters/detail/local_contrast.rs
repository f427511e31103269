use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Kernel, Node, Pass, PixelFormat, Reach, Shape, Size, code};

const DIM: [f32; 4] = grey(0.5);
const LIFTED: [f32; 4] = grey(0.777778);

pub static FILTER: Filter = Filter {
    name: "local-contrast",
    title: "Local contrast",
    help: "Deepens the contrast between each area and its surroundings.",
    params: &[
        Param::number(
            "radius",
            "Radius",
            Number::new(10.0, 0.0, 100.0),
            "The size of the surroundings, as a share of the photo: 100 is a fifth of its longer side.",
        ),
        Param::number(
            "strength",
            "Strength",
            Number::new(12.5, -100.0, 500.0).slider(-50.0, 100.0).unit("%"),
            "How much of the difference from the surroundings is added. Below 0 it flattens.",
        ),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "radius=100,strength=100",
    input: &[DIM, DIM, DIM, DIM, grey(1.0), DIM, DIM, DIM, DIM, DIM],
    expected: &[LIFTED, LIFTED, LIFTED, LIFTED, grey(1.666667), grey(0.703704), grey(0.740741), LIFTED, LIFTED, LIFTED],
};

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let longer = f64::from(image.full.width.max(image.full.height));
    let half_width = (longer * 0.002 * values.number("radius")).floor();
    if half_width == 0.0 {
        return Ok(image);
    }
    let image = graph.convert(image, Encoding::Encoded);
    let format = PixelFormat::floats(if image.opaque { 1 } else { 2 });
    let luma = graph.add(
        Pass::point("luma", code!("detail/local_contrast"), "weighted_luma").input(image).format(format).cost(0.6),
    );
    let drafted = (graph.scaled(half_width + 1.0).round() as i32 - 1).max(0);
    let columns = triangle(graph, luma, drafted, false);
    let window = triangle(graph, columns, drafted, true);
    // A draft keeps the full-size sum, or its brightness would differ.
    let weight_sum = (1.0 - 3.0 / (half_width + 1.0).powi(2)).powi(2);
    let pass =
        Pass::point("local contrast", code!("detail/local_contrast"), "local_contrast").input(image).input(window);
    Ok(graph.derive(image, pass.arg(values.number("strength") / 100.0).arg(weight_sum)))
}

/// The mean along one axis, with weights that fall to nothing just beyond `half_width`.
fn triangle(graph: &mut Graph, input: Node, half_width: i32, along_rows: bool) -> Node {
    let size = graph.size(input);
    let format = graph.format(input);
    // A work item keeps two sums of up to 16 bytes in local memory.
    let mut shapes = graph.shapes;
    shapes.max_group = shapes.max_group.min(shapes.local_bytes / 32);
    let (group, run) = match (shapes.cpu, along_rows) {
        (true, true) => ([1, 1], 16),
        (true, false) => (shapes.group([64, 1]), 8),
        // With alpha, each sum and sample takes twice the registers.
        (false, true) => (shapes.group([16, 4]), if format.channels > 1 { 6 } else { 8 }),
        (false, false) => (shapes.group([16, 8]), if format.channels > 1 { 8 } else { 16 }),
    };
    let name = if along_rows { "window rows" } else { "window columns" };
    // A work-group walks the whole length of its rows or columns.
    let tile = if along_rows { [Size::MAX_SIDE, group[1]] } else { [group[0], Size::MAX_SIDE] };
    let reach = if along_rows { Reach::halo(half_width, 0) } else { Reach::halo(0, half_width) };
    let length = if along_rows { size.width } else { size.height };
    let kernel = Kernel::new(code!("detail/triangle"), "triangle", Shape::new(group, tile));
    // The two taps that the reference leaves out are far less than a draft's pixel.
    let trimmed = graph.level == 0;
    let sum = f64::from(half_width + 1).powi(2) - if trimmed { 3.0 } else { 0.0 };
    let pass = Pass::kernel(name, kernel.define("ALONG_ROWS", along_rows).define("RUN", run)).reading(input, reach);
    let pass = pass.format(format).arg(half_width).arg(length).arg(trimmed).arg(sum.recip());
    graph.add(if along_rows { pass } else { pass.scratch() })
}
