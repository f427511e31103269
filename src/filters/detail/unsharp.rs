use crate::filters::gaussian::{Gaussian, RADIUS};
use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Pass, code};

pub static FILTER: Filter = Filter {
    name: "unsharp",
    title: "Unsharp mask",
    help: "Sharpens by adding the difference from a blurred copy.",
    params: &[
        Param::number(
            "sigma",
            "Sigma",
            Number::new(1.5, 0.0, 1000.0).slider(0.0, 50.0).logarithmic().unit("px"),
            "The size of the detail to sharpen.",
        ),
        RADIUS,
        Param::number(
            "gain",
            "Gain",
            Number::new(1.0, 0.0, 20.0).slider(0.0, 5.0).unit("×"),
            "How much of the difference is added.",
        ),
        Param::number(
            "threshold",
            "Threshold",
            Number::new(0.05, 0.0, 1.0).slider(0.0, 0.25),
            "Differences under half this share of full scale are left alone, which spares noise and skin.",
        ),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "sigma=1,radius=1,gain=1,threshold=0.6",
    input: &[grey(0.0), grey(1.0), grey(0.0)],
    expected: &[grey(0.0), grey(1.557044), grey(0.0)],
};

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let Some(gaussian) = Gaussian::new(graph, values.number("sigma"), values.number("radius")) else {
        return Ok(image);
    };
    let image = graph.convert(image, Encoding::Encoded);
    let blurred = gaussian.apply(graph, image, image.opaque);
    let pass = Pass::point("unsharp", code!("detail/unsharp"), "unsharp").input(image).input(blurred);
    Ok(graph.derive(image, pass.arg(values.number("gain")).arg(values.number("threshold"))))
}
