use kurbo::{Affine, BezPath, Ellipse, Line, Point, Rect, Shape, Stroke, StrokeOpts};

use super::paint::Paint;
use super::place;
use crate::filters::{Context, Filter, Kind, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Graph, Image};

const TOLERANCE: f64 = 0.05;
/// An arrow's head, in line widths.
const HEAD_LENGTH: f64 = 4.5;
const HEAD_WIDTH: f64 = 4.0;

pub static FILTER: Filter = Filter {
    name: "shape",
    title: "Arrow or shape",
    help: "Draws an arrow, a line, a box or an ellipse.",
    params: &[
        Param::new("kind", "Kind", Kind::Choice(&["arrow", "line", "box", "ellipse"]), "What to draw."),
        Param::number("x0", "Start x", place(0.3), "An arrow's tail, or one corner, in shares of the photo.").hidden(),
        Param::number("y0", "Start y", place(0.3), "The same place.").hidden(),
        Param::number("x1", "End x", place(0.5), "An arrow's tip, or the opposite corner.").hidden(),
        Param::number("y1", "End y", place(0.5), "The same place.").hidden(),
        Param::number(
            "width",
            "Line width",
            Number::new(0.7, 0.0, 25.0).slider(0.0, 5.0).unit("%"),
            "As a share of the photo's longer side.",
        ),
        Param::new("color", "Colour", Kind::Color { default: "#e8291c" }, "The line's colour."),
        Param::new("outline-color", "Outline", Kind::Color { default: "#ffffff00" }, "A thin edge round the line."),
        Param::new("inside", "Inside", Kind::Color { default: "#ffffff00" }, "The colour within a box or an ellipse."),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

/// An upright line, one pixel wide, that covers a quarter of the second pixel and the rest of the third.
const KNOWN: KnownAnswer = KnownAnswer {
    settings: "kind=line,x0=0.5625,y0=-2,x1=0.5625,y1=3,width=25,color=#ffffff",
    input: &[grey(0.2), grey(0.2), grey(0.2), grey(0.2)],
    expected: &[grey(0.2), grey(0.4), grey(0.8), grey(0.2)],
};

fn build(graph: &mut Graph, mut image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let map = context.map;
    let places = [["x0", "y0"], ["x1", "y1"]].map(|keys| keys.map(|key| values.number(key)));
    let [start, end] =
        places.map(|place| map.point(place).map(|at| at.clamp(-1e6, 1e6))).map(|[x, y]| Point::new(x, y));
    let width = values.share("width") * map.pixels_per_unit([0.5; 2]);
    let stroked = |path: BezPath| kurbo::stroke(path, &Stroke::new(width), &StrokeOpts::default(), TOLERANCE);
    let path = match values.text("kind") {
        "arrow" => arrow(start, end, width),
        "line" => stroked(Line::new(start, end).to_path(TOLERANCE)),
        kind => {
            let frame = Rect::from_points(start, end);
            let rim =
                if kind == "box" { frame.to_path(TOLERANCE) } else { Ellipse::from_rect(frame).to_path(TOLERANCE) };
            image = Paint::plain(values.color("inside")).apply(graph, "inside", image, &rim);
            stroked(rim)
        }
    };
    let paint =
        Paint { color: values.color("color"), outline_color: values.color("outline-color"), outline: width / 4.0 };
    Ok(if width > 0.0 { paint.apply(graph, "shape", image, &path) } else { image })
}

fn arrow(tail: Point, tip: Point, width: f64) -> BezPath {
    let length = tail.distance(tip);
    // A short arrow shrinks as a whole, so that it keeps a shaft.
    let width = width.min(length / (1.5 * HEAD_LENGTH));
    let neck = length - HEAD_LENGTH * width;
    let half = [(0.0, width / 2.0), (neck + 0.4 * width, width / 2.0), (neck, HEAD_WIDTH * width / 2.0)];
    let mut path = BezPath::new();
    path.move_to((length, 0.0));
    for corner in half.into_iter().rev().chain(half.map(|(along, aside)| (along, -aside))) {
        path.line_to(corner);
    }
    Affine::translate(tail.to_vec2()) * Affine::rotate((tip - tail).atan2()) * path
}
