use super::masked::within_mask;
use super::{SPACE, in_space};
use crate::filters::{Context, Filter, Kind, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Graph, Image, Kernel, Pass, Reach, Rect, Shape, Table, code};

pub static FILTER: Filter = Filter {
    name: "rotational-blur",
    title: "Rotational blur",
    help: "Blurs along circles, as if the camera had turned about its lens.",
    params: &[
        Param::number(
            "angle",
            "Angle",
            Number::new(5.0, 0.0, 360.0).slider(0.0, 90.0).logarithmic().unit("°"),
            "How far the camera turns.",
        ),
        Param::number("x", "Centre x", Number::new(0.5, 0.0, 1.0), "The centre, as a share of the width."),
        Param::number("y", "Centre y", Number::new(0.5, 0.0, 1.0), "The centre, as a share of the height."),
        Param::new(
            "sampling",
            "Sampling",
            Kind::Choice(&["smooth", "sparse"]),
            "Smooth covers every pixel of an arc. Sparse takes ImageMagick's few samples, which show as ghosts.",
        ),
        SPACE,
    ],
    role: Role::Pixels { build, known: KNOWN },
};

/// Of 14 turns, six take the first pixel to its neighbour. The second pixel takes every other turn.
const KNOWN: KnownAnswer = KnownAnswer {
    settings: "angle=130,sampling=sparse,space=encoded",
    input: &[grey(0.0), grey(1.0), grey(0.5), grey(0.0), grey(0.25)],
    expected: &[grey(6.0 / 14.0), grey(6.5 / 7.0), grey(0.5), grey(0.5 / 7.0), grey(2.0 / 14.0)],
};

/// Samples that are spread evenly about each pixel, on its circle.
#[derive(Clone, Copy)]
struct Arc {
    centre: [f64; 2],
    count: i32,
    /// Between samples, in radians.
    gap: f64,
    /// Where it is not 0, pixels skip samples in proportion to how far inside this radius they are.
    rim: f64,
}

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let angle = values.number("angle").to_radians();
    let sides = [(image.full.width, values.number("x")), (image.full.height, values.number("y"))];
    // From the centre to the farthest pixel.
    let [across, down] = sides.map(|(side, share)| f64::from(side) * share.max(1.0 - share) - 0.5);
    let centre = sides.map(|(side, share)| graph.scaled(f64::from(side) * share) - 0.5);
    let rim = across.hypot(down);
    let longest = graph.scaled(angle * rim);
    // No sample would leave its own pixel.
    if longest < 1.0 {
        return Ok(image);
    }
    let image = in_space(graph, image, values);
    if values.text("sampling") == "sparse" {
        let count = (4.0 * angle * rim.sqrt() + 2.0) as i32;
        let arc = Arc { centre, count, gap: angle / f64::from(count - 1), rim: graph.scaled(rim) };
        return within_mask(graph, image, context, |graph, image| {
            graph.derive(image, arc.pass(graph, "rotational blur", image))
        });
    }
    // A short arc, and then copies of it end to end: 2n samples cover as much as n² would.
    let count = longest.sqrt().ceil();
    let short = Arc { centre, count: count as i32, gap: angle / (count * count), rim: 0.0 };
    let copies = Arc { gap: angle / count, ..short };
    within_mask(graph, image, context, |graph, image| {
        let image = graph.derive(image, short.pass(graph, "short arcs", image).scratch());
        graph.derive(image, copies.pass(graph, "rotational blur", image))
    })
}

impl Arc {
    fn pass(self, graph: &Graph, name: &'static str, image: Image) -> Pass {
        let turns: Vec<(f64, f64)> =
            (0..self.count).map(|i| (self.gap * (f64::from(i) - f64::from(self.count - 1) / 2.0)).sin_cos()).collect();
        let table: Vec<f32> = turns.iter().flat_map(|(sin, cos)| [(cos - 1.0) as f32, *sin as f32]).collect();
        let shape = if graph.shapes.cpu {
            Shape::new([1, 1], [32, 32])
        } else {
            Shape::each(graph.shapes.group([16, 16]), [1, 1])
        };
        let kernel =
            Kernel::new(code!("smoothing/rotational_blur"), "rotational_blur", shape).define("OPAQUE", image.opaque);
        Pass::kernel(name, kernel)
            .reading(image, Reach::mapped(move |out| swept(out, self.centre, &turns)))
            .arg(Table::new(table))
            .arg(self.count)
            .arg(self.centre[0])
            .arg(self.centre[1])
            .arg(self.rim)
            .cost(1.0 + self.count as f32 / 5.0)
    }
}

/// All that `rect` covers when it is turned by each of `turns` (sine and cosine), and a pixel more for rounding.
fn swept(rect: Rect, [centre_x, centre_y]: [f64; 2], turns: &[(f64, f64)]) -> Rect {
    let corners = [(rect.x0, rect.y0), (rect.x1 - 1, rect.y0), (rect.x0, rect.y1 - 1), (rect.x1 - 1, rect.y1 - 1)];
    let turned = turns.iter().flat_map(|(sin, cos)| {
        corners.map(|(x, y)| {
            let dx = f64::from(x) - centre_x;
            let dy = f64::from(y) - centre_y;
            let [x, y] = [centre_x + dx * cos - dy * sin, centre_y + dx * sin + dy * cos].map(|at| at.round() as i32);
            Rect::new(x - 1..x + 2, y - 1..y + 2)
        })
    });
    turned.fold(rect, Rect::union)
}
