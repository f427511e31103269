use super::in_oklab;
use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values};
use crate::plan::{Graph, Image, Pass, code};

pub static FILTER: Filter = Filter {
    name: "saturation",
    title: "Saturation",
    help: "Makes colours more or less vivid, at the same lightness and hue.",
    params: &[
        Param::number("vibrance", "Vibrance", Number::SIGNED, "Acts most on muted colours, and spares skin."),
        Param::number("saturation", "Saturation", Number::SIGNED, "Acts on all colours alike. -100 is grey."),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "saturation=50",
    input: &[[0.6, 0.4, 0.3, 1.0]],
    expected: &[[0.663402, 0.36317, 0.202629, 1.0]],
};

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let pass = Pass::point("saturation", code!("color/saturation"), "saturation");
    Ok(in_oklab(graph, image, values, pass.arg(1.0 + values.share("saturation")).arg(values.share("vibrance"))))
}
