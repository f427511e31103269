use crate::filters::{Filter, Kind, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Graph, Image, Kernel, Layout, Link, Pass, Reach, Rect, Size, code};

pub static FILTER: Filter = Filter {
    name: "orient",
    title: "Turn and flip",
    help: "Turns the photo by quarters and mirrors it, without changing any pixel.",
    params: &[
        Param::number("turn", "Turn", Number::new(0.0, 0.0, 270.0).step(90.0).unit("°"), "Clockwise."),
        Param::new("flip", "Flip", Kind::Choice(&["none", "horizontal", "vertical"]), "Mirrors it after the turn."),
    ],
    role: Role::Geometry { layout, build, backdrop: build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "turn=90,flip=vertical",
    input: &[grey(0.1), grey(0.2)],
    expected: &[grey(0.2), grey(0.1)],
};

const PASS_NAME: &str = "turn and flip";

/// The matrix that turns a move by one pixel in the output into the move in the input.
pub fn steps(turn: f64, flip: &str) -> [[i32; 2]; 2] {
    let mut rows = [[1, 0], [0, 1]];
    for _ in 0..turn as i32 / 90 {
        rows = rows.map(|[x, y]: [i32; 2]| [-y, x]);
    }
    match flip {
        "horizontal" => rows.map(|[x, y]| [-x, y]),
        "vertical" => rows.map(|[x, y]| [x, -y]),
        _ => rows,
    }
}

fn layout(values: &Values, input: Size) -> Layout {
    let steps = steps(values.number("turn"), values.text("flip"));
    let row = |axis: usize| {
        let [x, y] = steps[axis].map(f64::from);
        [x, y, if x + y < 0.0 { input.sides()[axis] } else { 0.0 }]
    };
    let size = if steps[0][0] == 0 { Size::new(input.height, input.width) } else { input };
    Layout { size, link: Link::Project([row(0), row(1), [0.0, 0.0, 1.0]]) }
}

fn build(graph: &mut Graph, image: Image, values: &Values) -> Result<Image, String> {
    if values.are_defaults() {
        return Ok(image);
    }
    let [[a, b], [c, d]] = steps(values.number("turn"), values.text("flip"));
    let Layout { size, link } = layout(values, graph.size(image));
    let first_pixel = link.back([0.5; 2]).map(|at| at as i32);
    let reach = Reach::mapped(move |out| {
        let corners = out.vertices().map(|corner| link.back(corner));
        Rect::around(corners, 0).unwrap_or(out)
    });
    let kernel = Kernel::new(code!("geometry/orient"), "orient", graph.shapes.square());
    let pass = Pass::kernel(PASS_NAME, kernel).reading(image, reach).size(size).arg([a, b, c, d]).arg(first_pixel);
    let at_full_size = layout(values, image.full);
    let turned = graph.derive(Image { full: at_full_size.size, ..image }, pass);
    graph.extend_route(image, turned, PASS_NAME, at_full_size);
    Ok(turned)
}
