use super::pad::place;
use crate::filters::{Filter, Kind, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Edge, Graph, Image, Layout, Link, Size};

const ASPECTS: &[&str] = &["any", "1:1", "4:5", "5:4", "3:4", "4:3", "2:3", "3:2", "5:7", "7:5", "9:16", "16:9"];

pub static FILTER: Filter = Filter {
    name: "border",
    title: "Border",
    help: "Puts a frame round the picture, by its width or out to an aspect.",
    params: &[
        Param::number(
            "width",
            "Width",
            Number::new(4.0, 0.0, 100.0).slider(0.0, 25.0).unit("%"),
            "On each side, as a share of the picture's shorter side.",
        ),
        Param::new("aspect", "Aspect", Kind::Choice(ASPECTS), "Two sides grow further, until width to height is this."),
        Param::new("color", "Colour", Kind::Color { default: "#ffffff" }, "The border's colour."),
    ],
    role: Role::Geometry { layout, build, backdrop, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "width=0,aspect=16:9,color=#333333",
    input: &[grey(0.5)],
    expected: &[grey(0.5), grey(0.2)],
};

fn framed_size(values: &Values, input: Size) -> Size {
    let border = (values.share("width") * f64::from(input.width.min(input.height))).round();
    let [mut width, mut height] = input.sides().map(|side| side + 2.0 * border);
    if let Some((Ok(across), Ok(down))) =
        values.text("aspect").split_once(':').map(|(across, down)| (across.parse::<f64>(), down.parse::<f64>()))
    {
        if width * down < height * across {
            width = (height * across / down).round();
        } else {
            height = (width * down / across).round();
        }
    }
    Size::new(width as i32, height as i32)
}

fn corner(input: Size, framed: Size) -> [i32; 2] {
    [(framed.width - input.width) / 2, (framed.height - input.height) / 2]
}

fn layout(values: &Values, input: Size) -> Layout {
    let size = framed_size(values, input);
    Layout { size, link: Link::scale([1.0; 2], corner(input, size).map(|at| -f64::from(at))) }
}

fn frame(graph: &mut Graph, image: Image, values: &Values, color: [f32; 4]) -> Result<Image, String> {
    let size = framed_size(values, image.full).check()?;
    Ok(place(graph, "border", image, size, corner(image.full, size), Edge::Replicate, Some(color)))
}

fn build(graph: &mut Graph, image: Image, values: &Values) -> Result<Image, String> {
    frame(graph, image, values, values.color("color"))
}

fn backdrop(graph: &mut Graph, image: Image, values: &Values) -> Result<Image, String> {
    frame(graph, image, values, [0.0; 4])
}
