use crate::filters::{Filter, Kind, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Edge, Encoding, Graph, Image, Kernel, Layout, Link, Pass, Reach, Size, Span, code};

const WIDTH: Number = Number::new(0.0, 0.0, 20000.0).slider(0.0, 1000.0).step(1.0).unit("px");

pub static FILTER: Filter = Filter {
    name: "pad",
    title: "Pad",
    help: "Adds a border: a colour, or the photo's own pixels continued.",
    params: &[
        Param::number("left", "Left", WIDTH, "Pixels added on the left."),
        Param::number("top", "Top", WIDTH, "Pixels added above."),
        Param::number("right", "Right", WIDTH, "Pixels added on the right."),
        Param::number("bottom", "Bottom", WIDTH, "Pixels added below."),
        Param::new(
            "mode",
            "Mode",
            Kind::Choice(&["constant", "replicate", "mirror", "wrap"]),
            "The border is one colour, the edge pixel repeated, the photo mirrored, or the photo tiled.",
        ),
        Param::new("color", "Colour", Kind::Color { default: "#000000" }, "The border's colour in constant mode."),
    ],
    role: Role::Geometry { layout, build, backdrop, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "left=3,right=1,mode=mirror",
    input: &[grey(0.25), grey(0.5)],
    expected: &[grey(0.5), grey(0.5), grey(0.25), grey(0.25), grey(0.5), grey(0.5)],
};

fn build(graph: &mut Graph, image: Image, values: &Values) -> Result<Image, String> {
    match values.text("mode") {
        "replicate" => pad(graph, image, values, Edge::Replicate, None),
        "mirror" => pad(graph, image, values, Edge::Mirror, None),
        "wrap" => pad(graph, image, values, Edge::Wrap, None),
        _ => pad(graph, image, values, Edge::Replicate, Some(values.color("color"))),
    }
}

fn backdrop(graph: &mut Graph, image: Image, values: &Values) -> Result<Image, String> {
    pad(graph, image, values, Edge::Replicate, Some([0.0; 4]))
}

fn pad(graph: &mut Graph, image: Image, values: &Values, edge: Edge, color: Option<[f32; 4]>) -> Result<Image, String> {
    let corner = ["left", "top"].map(|side| values.number(side) as i32);
    Ok(place(graph, "pad", image, layout(values, image.full).size.check()?, corner, edge, color))
}

fn layout(values: &Values, input: Size) -> Layout {
    let [left, top, right, bottom] = ["left", "top", "right", "bottom"].map(|side| values.number(side));
    let size = Size::new(input.width + (left + right) as i32, input.height + (top + bottom) as i32);
    Layout { size, link: Link::scale([1.0; 2], [-left, -top]) }
}

/// The image on a canvas of size `full`, with its corner at `corner`. What it leaves bare is `color`, or else `edge`.
pub fn place(
    graph: &mut Graph,
    name: &'static str,
    image: Image,
    full: Size,
    corner: [i32; 2],
    edge: Edge,
    color: Option<[f32; 4]>,
) -> Image {
    if full == image.full {
        return image;
    }
    let image = if color.is_some() { graph.convert(image, Encoding::Encoded) } else { image };
    let inner = graph.size(image);
    let size = full.at_level(graph.level);
    // A draft's rounding must not push the smaller of the two out of the larger.
    let offset = |at: i32, spare: i32| (graph.scaled(at.into()).round() as i32).clamp(spare.min(0), spare.max(0));
    let [x, y] = [offset(corner[0], size.width - inner.width), offset(corner[1], size.height - inner.height)];
    let reach = Reach::new(Span::Shift { offset: x, edge }, Span::Shift { offset: y, edge });
    let pass = Pass::kernel(name, Kernel::new(code!("geometry/pad"), "pad", graph.shapes.each_pixel()));
    let pass = pass.reading(image, reach).size(size).arg(inner).arg([x, y]).arg(edge as i32);
    let opaque = image.opaque && color.is_none_or(|color| color[3] == 1.0);
    graph.derive(Image { full, opaque, ..image }, pass.arg(color.is_some()).arg(color.unwrap_or_default()))
}
