use super::gamut::GAMUT;
use super::in_oklab;
use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values};
use crate::plan::{Graph, Image, Pass, code};

pub static FILTER: Filter = Filter {
    name: "saturation",
    title: "Saturation",
    help: "Makes colours more or less vivid, at the same hue.",
    params: &[
        Param::number("vibrance", "Vibrance", Number::SIGNED, "Acts most on muted colours, and spares skin."),
        Param::number("saturation", "Saturation", Number::SIGNED, "Acts on all colours alike. -100 is grey."),
        GAMUT,
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "saturation=50",
    input: &[[0.5, 0.42, 0.38, 1.0]],
    expected: &[[0.528436, 0.409418, 0.349223, 1.0]],
};

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let pass = Pass::point("saturation", code!("color/saturation"), "saturation");
    Ok(in_oklab(
        graph,
        image,
        values,
        context,
        pass.arg(1.0 + values.share("saturation")).arg(values.share("vibrance")),
    ))
}
