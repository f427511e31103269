use super::whole_frame::{self, FRAME};
use crate::filters::{Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Graph, Image, Layout, Link, Size};

pub static FILTER: Filter = Filter {
    name: "straighten",
    title: "Straighten",
    help: "Turns the photo by a small angle, and crops it to the largest frame of the same shape.",
    params: &[
        Param::number("angle", "Straighten", Number::new(0.0, -45.0, 45.0).slider(-15.0, 15.0).unit("°"), "Clockwise."),
        FRAME,
    ],
    role: Role::Geometry { layout, build, backdrop: build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "angle=5",
    input: &[grey(0.2), grey(0.4), grey(0.6), grey(0.8), grey(1.0)],
    expected: &[grey(0.400775), grey(0.6), grey(0.799235)],
};

fn layout(values: &Values, input: Size) -> Layout {
    let (sine, cosine) = values.number("angle").to_radians().sin_cos();
    let [width, height] = input.sides();
    let scale = (cosine + sine.abs() * (width / height).max(height / width)).recip();
    // An even number of pixels goes, so that the middle stays on a pixel and a small angle does not soften it.
    let side = |side: f64| ((side - 2.0 * (side * (1.0 - scale) / 2.0).ceil()) as i32).max(1);
    let size = Size::new(side(width), side(height));
    let [x, y] = size.sides().map(|side| side / 2.0);
    let rows = [
        [cosine, sine, width / 2.0 - cosine * x - sine * y],
        [-sine, cosine, height / 2.0 + sine * x - cosine * y],
        [0.0, 0.0, 1.0],
    ];
    whole_frame::layout(values, input, Layout { size, link: Link::Project(rows) })
}

fn build(graph: &mut Graph, image: Image, values: &Values) -> Result<Image, String> {
    if values.number("angle") == 0.0 {
        return Ok(image);
    }
    whole_frame::build(graph, "straighten", image, values, layout(values, image.full))
}
