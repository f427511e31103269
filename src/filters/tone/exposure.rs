use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values};
use crate::plan::{Encoding, Graph, Image, Pass, code};

pub static FILTER: Filter = Filter {
    name: "exposure",
    title: "Exposure",
    help: "Brightens or darkens, as a longer or shorter exposure would.",
    params: &[Param::number(
        "ev",
        "Exposure",
        Number::new(0.0, -20.0, 20.0).slider(-4.0, 4.0).unit("EV"),
        "In stops: +1 doubles the light.",
    )],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer =
    KnownAnswer { settings: "ev=1", input: &[[0.01, 0.5, 1.0, 0.5]], expected: &[[0.02, 0.685836, 1.353256, 0.5]] };

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let pass = Pass::point("exposure", code!("tone/exposure"), "exposure").arg(values.number("ev").exp2());
    Ok(graph.apply(image, Encoding::Linear, pass.cost(0.3)))
}
