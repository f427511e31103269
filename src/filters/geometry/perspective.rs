use super::whole_frame::{self, FRAME};
use crate::filters::{Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::io::matrix;
use crate::plan::{Graph, Image, Layout, Link, Size};

/// At a setting of 100, one end is widened by (1 + this) / (1 - this) against the other.
const TILT: f64 = 0.35;

pub static FILTER: Filter = Filter {
    name: "perspective",
    title: "Perspective",
    help: "Makes converging lines parallel, and crops what is left bare.",
    params: &[
        Param::number("vertical", "Vertical", Number::SIGNED, "Above 0 widens the top, for a camera that looked up."),
        Param::number("horizontal", "Horizontal", Number::SIGNED, "Above 0 enlarges the left, and below 0 the right."),
        FRAME,
    ],
    role: Role::Geometry { layout, build, backdrop: build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "horizontal=100",
    input: &[grey(0.2), grey(0.4), grey(0.6), grey(0.8), grey(1.0)],
    expected: &[grey(0.2), grey(0.266387), grey(0.425288), grey(0.62922), grey(0.930018)],
};

/// With both images spanning -1 to 1, the output's corners land on the input's sides. The output narrows by as much as
/// keeps the shapes in the middle.
fn layout(values: &Values, input: Size) -> Layout {
    let [a, b] = ["horizontal", "vertical"].map(|name| -TILT * values.share(name));
    let [width, height] = input.sides();
    let kept = [1.0 - b.abs(), 1.0 - a.abs()];
    let size = Size::new(input.scaled(kept[0]).width, input.scaled(kept[1]).height);
    let from_output = [[2.0 / size.sides()[0], 0.0, -1.0], [0.0, 2.0 / size.sides()[1], -1.0], [0.0, 0.0, 1.0]];
    let to_input = [[width / 2.0, 0.0, width / 2.0], [0.0, height / 2.0, height / 2.0], [0.0, 0.0, 1.0]];
    let tilt = [[kept[0], 0.0, a], [0.0, kept[1], b], [a, b, 1.0]];
    whole_frame::layout(
        values,
        input,
        Layout { size, link: Link::Project(matrix::multiply(to_input, matrix::multiply(tilt, from_output))) },
    )
}

fn build(graph: &mut Graph, image: Image, values: &Values) -> Result<Image, String> {
    if values.number("vertical") == 0.0 && values.number("horizontal") == 0.0 {
        return Ok(image);
    }
    whole_frame::build(graph, "perspective", image, values, layout(values, image.full))
}
