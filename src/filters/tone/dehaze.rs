use crate::filters::surroundings::{Signal, with_detail};
use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values};
use crate::plan::{Encoding, Graph, Image, Pass, code};

/// The share of the veil that 100 takes away, and the veil that -100 adds.
const REMOVED: f64 = 0.9;
const ADDED: f64 = 0.2;

pub static FILTER: Filter = Filter {
    name: "dehaze",
    title: "Dehaze",
    help: "Takes the veil of haze or mist off distant things.",
    params: &[Param::number(
        "amount",
        "Dehaze",
        Number::SIGNED,
        "Above 0 removes haze where there is some, and below 0 adds it.",
    )],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "amount=100",
    input: &[[0.6, 0.4, 0.3, 1.0]],
    expected: &[[0.535995, 0.324263, 0.201167, 1.0]],
};

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let pass = |function| Pass::point("dehaze", code!("tone/dehaze"), function).cost(1.5);
    let amount = values.share("amount");
    if amount == 0.0 {
        return Ok(image);
    }
    if amount > 0.0 {
        return Ok(with_detail(graph, image, Signal::DarkChannel, pass("dehaze").arg(REMOVED * amount)));
    }
    let pass = pass("add_haze")
        .including(code!("shared/stops"))
        .including(code!("shared/light"))
        .including(code!("shared/color"));
    Ok(graph.apply(image, Encoding::Linear, pass.arg(-ADDED * amount)))
}
