use crate::filters::gaussian::Gaussian;
use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Pass, PixelFormat, Reach, code};

/// At a setting of 100.
const GAIN: f64 = 3.0;
const THRESHOLD: f64 = 0.05;

pub static FILTER: Filter = Filter {
    name: "sharpen",
    title: "Sharpen",
    help: "Sharpens brightness alone, and holds back halos and noise.",
    params: &[
        Param::number(
            "amount",
            "Sharpen",
            Number::new(0.0, 0.0, 300.0).slider(0.0, 100.0),
            "How much. Judge it at 100%.",
        ),
        Param::number(
            "radius",
            "Radius",
            Number::new(1.0, 0.3, 20.0).slider(0.5, 3.0).unit("px"),
            "The size of the detail to sharpen.",
        ),
        Param::number(
            "threshold",
            "Threshold",
            Number::new(15.0, 0.0, 100.0),
            "Fades the effect out on faint detail, such as noise and skin.",
        ),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "amount=100,threshold=0",
    input: &[grey(0.3), grey(0.7)],
    expected: &[grey(0.207686), grey(0.792314)],
};

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let gain = GAIN * values.share("amount");
    if gain == 0.0 {
        return Ok(image);
    }
    let radius = values.number("radius");
    let Some(gaussian) = Gaussian::at_full_size(graph, radius, 0.0) else { return Ok(image) };
    let image = graph.convert(image, Encoding::Encoded);
    let point = |name, function| {
        Pass::point(name, code!("detail/sharpen"), function).including(code!("shared/light")).input(image).cost(0.5)
    };
    let luma = graph
        .add(point("luma", "sharpen_luma").format(PixelFormat::floats(if image.opaque { 1 } else { 4 })).conversion());
    let blurred = gaussian.apply(graph, luma, image.opaque);
    let reach = (graph.scaled(radius).round() as i32).max(1);
    let pass = point("sharpen", if image.opaque { "sharpen_opaque" } else { "sharpen_with_alpha" })
        .reading(luma, Reach::halo(reach, reach))
        .input(blurred)
        .positioned();
    Ok(graph.derive(image, pass.arg(gain).arg(THRESHOLD * values.share("threshold")).arg(reach).cost(1.5)))
}
