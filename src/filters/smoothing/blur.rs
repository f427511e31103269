use super::masked::within_mask;
use super::{SPACE, in_space};
use crate::filters::gaussian::{Gaussian, RADIUS};
use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Graph, Image};

pub static FILTER: Filter = Filter {
    name: "blur",
    title: "Blur",
    help: "Softens the photo with a Gaussian.",
    params: &[
        Param::number(
            "sigma",
            "Sigma",
            Number::new(2.0, 0.0, 1000.0).slider(0.0, 100.0).logarithmic().unit("px"),
            "The width of the blur: its standard deviation.",
        ),
        RADIUS,
        SPACE,
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "sigma=1,radius=1,space=encoded",
    input: &[grey(0.0), grey(1.0), grey(0.0)],
    expected: &[grey(0.278522), grey(0.442956), grey(0.278522)],
};

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let Some(gaussian) = Gaussian::new(graph, values.number("sigma"), values.number("radius")) else {
        return Ok(image);
    };
    let image = in_space(graph, image, values);
    within_mask(graph, image, context, |graph, image| Image {
        node: gaussian.apply(graph, image, image.opaque),
        ..image
    })
}
