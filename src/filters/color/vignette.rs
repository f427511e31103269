use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Pass, code};

const HALF: Number = Number::new(50.0, 0.0, 100.0);
/// At an amount of 100.
const STOPS: f64 = 3.0;

pub static FILTER: Filter = Filter {
    name: "vignette",
    title: "Vignette",
    help: "Darkens or lightens the corners of the frame.",
    params: &[
        Param::number("amount", "Vignette", Number::SIGNED, "Below 0 darkens, and above 0 lightens."),
        Param::number("size", "Size", HALF, "How far out the change starts."),
        Param::number("feather", "Feather", HALF, "How gradual it is."),
        Param::number("roundness", "Roundness", Number::AMOUNT, "From the frame's own shape to a circle."),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "amount=-100,size=0,feather=0",
    input: &[grey(0.5), grey(0.5), grey(0.5)],
    expected: &[grey(0.178349), grey(0.5), grey(0.178349)],
};

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    if values.number("amount") == 0.0 {
        return Ok(image);
    }
    // Of the ring in which it fades, where the corners are at 1.
    let middle = 0.4 + 0.7 * values.share("size");
    let width = 0.02 + 1.6 * values.share("feather");
    let start = (middle - width / 2.0).max(0.0);
    let pass =
        falloff(graph, image, "vignette", "vignette", values.share("roundness")).arg(STOPS * values.share("amount"));
    Ok(graph.apply(image, Encoding::Linear, pass.arg(start).arg((middle + width / 2.0 - start).recip())))
}

/// One of the kernel's two functions, with its frame. At a `roundness` of 1, equal distances are circles.
pub fn falloff(graph: &Graph, image: Image, name: &'static str, function: &'static str, roundness: f64) -> Pass {
    let [width, height] = image.full.sides();
    let size = graph.size(image).sides();
    let oval = std::f64::consts::FRAC_1_SQRT_2;
    let [x, y] = [width, height].map(|side| oval + roundness * (side / width.hypot(height) - oval));
    let frame = [2.0 * x / size[0], 2.0 * y / size[1], -x, -y];
    Pass::point(name, code!("color/vignette"), function)
        .including(code!("shared/light"))
        .including(code!("shared/color"))
        .positioned()
        .arg(frame)
}
