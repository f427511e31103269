use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Pass, code};

/// `KNEE` in the kernel.
const KNEE: f64 = 0.25;

pub static FILTER: Filter = Filter {
    name: "tone-map",
    title: "Tone mapper",
    help: "Rolls light that is brighter than white off into the picture, without turning its hue. Midtones stay.",
    params: &[Param::number(
        "headroom",
        "Highlight roll-off",
        Number::new(0.0, 0.0, 20.0).slider(0.0, 6.0).unit("EV"),
        "How many stops above white are brought into range.",
    )],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "headroom=2",
    input: &[grey(1.824796), grey(0.4), grey(1.0)],
    expected: &[grey(1.0), grey(0.4), grey(0.836007)],
};

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    if values.are_defaults() {
        return Ok(image);
    }
    let squeeze = 1.0 - (1.0 - KNEE) / (values.number("headroom").exp2() - KNEE);
    let pass = Pass::point("tone map", code!("tone/tone_map"), "tone_map").including(code!("shared/light"));
    Ok(graph.apply(image, Encoding::Linear, pass.arg(squeeze)))
}
