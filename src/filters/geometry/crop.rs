use super::pad;
use crate::filters::{Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Edge, Graph, Image, Layout, Link, Rect, Size};

const PIXELS: Number = Number::new(0.0, 0.0, Size::MAX_SIDE as f64).slider(0.0, 6000.0).step(1.0).unit("px");

pub static FILTER: Filter = Filter {
    name: "crop",
    title: "Crop",
    help: "Keeps a rectangle of the photo. What reaches past the photo's edge is left off.",
    params: &[
        Param::number("left", "Left", PIXELS.side(0), "Pixels cut off on the left."),
        Param::number("top", "Top", PIXELS.side(1), "Pixels cut off above."),
        Param::number("width", "Width", PIXELS.side(0), "0 keeps all up to the right edge."),
        Param::number("height", "Height", PIXELS.side(1), "0 keeps all down to the bottom edge."),
    ],
    role: Role::Geometry { layout, build, backdrop: build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "left=1,width=2",
    input: &[grey(0.1), grey(0.2), grey(0.3), grey(0.4)],
    expected: &[grey(0.2), grey(0.3)],
};

/// The part of an image of size `full` that these values keep: never less than a pixel.
pub fn kept(values: &Values, full: Size) -> Rect {
    let span = |start: &str, length: &str, side: i32| {
        let start = (values.number(start) as i32).min(side - 1);
        let length = values.number(length) as i32;
        let end = if length == 0 { side } else { (start + length).min(side) };
        start..end
    };
    Rect::new(span("left", "width", full.width), span("top", "height", full.height))
}

fn layout(values: &Values, input: Size) -> Layout {
    let rect = kept(values, input);
    Layout { size: rect.size(), link: Link::scale([1.0; 2], rect.vertices()[0]) }
}

fn build(graph: &mut Graph, image: Image, values: &Values) -> Result<Image, String> {
    let [left, top] = ["left", "top"].map(|name| values.number(name) as i32);
    if left >= image.full.width || top >= image.full.height {
        return Err(format!("left {left} and top {top} start outside the image, which is {}", image.full));
    }
    let rect = kept(values, image.full);
    let cropped = pad::place(graph, "crop", image, rect.size(), [-rect.x0, -rect.y0], Edge::Replicate, None);
    graph.extend_route(image, cropped, "crop", layout(values, image.full));
    Ok(cropped)
}
