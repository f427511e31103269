//! A gain on linear light, whose highlights may roll off into white.

use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values};
use crate::plan::{Encoding, Graph, Image, Pass, code};

pub static FILTER: Filter = Filter {
    name: "exposure",
    title: "Exposure",
    help: "Brightens or darkens, as a longer or shorter exposure would.",
    params: &[
        Param::number(
            "ev",
            "Exposure",
            Number::new(0.0, -20.0, 20.0).slider(-4.0, 4.0).unit("EV"),
            "In stops: +1 doubles the light.",
        ),
        Param::number(
            "roll-off",
            "Roll-off",
            Number::AMOUNT,
            "At 100, highlights that are brightened ease into white and keep their hue. At 0 they may clip. A look \
             after this step rolls them off itself.",
        ),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer =
    KnownAnswer { settings: "ev=1", input: &[[0.01, 0.5, 1.0, 0.5]], expected: &[[0.02, 0.685836, 1.353256, 0.5]] };

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let stops = values.number("ev");
    let pass = Pass::point("exposure", code!("tone/exposure"), "exposure").arg(stops.exp2());
    let image = graph.apply(image, Encoding::Linear, pass.cost(0.3));

    let rolled_stops = stops * values.share("roll-off");
    match context.rendering.clips_at() {
        Some(white) if rolled_stops > 0.0 => Ok(graph.apply(image, Encoding::Linear, roll_off(white, rolled_stops))),
        _ => Ok(image),
    }
}

/// Brings what is up to that many stops over `white` back to it.
fn roll_off(white: f64, stops: f64) -> Pass {
    Pass::point("roll-off", code!("tone/roll_off"), "roll_off")
        .including(code!("shared/shoulder"))
        .including(code!("shared/oklab"))
        .including(code!("shared/light"))
        .including(code!("shared/color"))
        .arg(white)
        .arg(stops.exp2())
        .cost(1.5)
}
