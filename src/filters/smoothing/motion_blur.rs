use super::masked::within_mask;
use super::taps::Taps;
use super::{SPACE, in_space};
use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Graph, Image};

pub static FILTER: Filter = Filter {
    name: "motion-blur",
    title: "Motion blur",
    help: "Draws a fading trail behind everything, as if it had moved.",
    params: &[
        Param::number(
            "sigma",
            "Length",
            Number::new(5.0, 0.0, 500.0).slider(0.0, 100.0).logarithmic().unit("px"),
            "The trail fades as half of a Gaussian with this standard deviation.",
        ),
        Param::number(
            "angle",
            "Angle",
            Number::new(0.0, -360.0, 360.0).slider(-180.0, 180.0).unit("°"),
            "The direction of the motion, clockwise from the right.",
        ),
        SPACE,
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "sigma=1,space=encoded",
    input: &[grey(0.0), grey(0.0), grey(1.0), grey(0.0)],
    expected: &[grey(0.077188), grey(0.345935), grey(0.570348), grey(0.0)],
};

/// The trail is cut after this many sigmas, where 6e-7 of its weight is left.
const SIGMAS: f64 = 5.0;
/// Below this the first neighbour's weight is lost in a float.
const MIN_SIGMA: f64 = 0.15;

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let sigma = values.number("sigma");
    let angle = values.number("angle");
    if sigma < MIN_SIGMA {
        return Ok(image);
    }
    let width = automatic_width(sigma);
    let weights: Vec<f64> = (0..(SIGMAS * sigma + 1.0).ceil().min(width) as i32)
        .map(|i| (-0.5 * (f64::from(i) / sigma).powi(2)).exp())
        .collect();
    let total: f64 = weights.iter().sum();
    let (sin, cos) = (std::f64::consts::PI * angle / 180.0).sin_cos();
    // At 30° every other tap lies between two pixels. ImageMagick's order of operations picks the same one as it does.
    let dx = width * cos;
    let dy = width * sin;
    let offset = |i: i32| [dx, dy].map(|along| (f64::from(i) * along / dy.hypot(dx) - 0.5).ceil() as i32);
    let taps = Taps::new(graph, (0..).zip(weights).map(|(i, weight)| (offset(i), weight / total)));
    let image = in_space(graph, image, values);
    within_mask(graph, image, context, |graph, image| taps.apply(graph, "motion blur", image, 0.0))
}

/// How many taps ImageMagick takes.
fn automatic_width(sigma: f64) -> f64 {
    let g = |x: f64| (-0.5 * (x / sigma).powi(2)).exp();
    let mut reach = 2.0;
    let mut sum = 1.0 + 2.0 * (g(1.0) + g(2.0));
    while g(reach) / sum >= 1.0 / 65535.0 {
        reach += 1.0;
        sum += 2.0 * g(reach);
    }
    2.0 * reach - 1.0
}
