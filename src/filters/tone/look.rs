use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Pass, code};

/// The curve's steepness at a contrast of 0, which is about a camera's, and what a contrast of 100 adds.
const STEEPNESS: f64 = 0.35;
const STEEPNESS_RANGE: f64 = 0.45;

pub static FILTER: Filter = Filter {
    name: "look",
    title: "Look",
    help: "Gives a RAW or HDR photo the tones of a camera's JPEG, and rolls its highlights off into white.",
    params: &[
        Param::number(
            "exposure",
            "Exposure",
            Number::new(0.0, -20.0, 20.0).slider(-4.0, 4.0).unit("EV"),
            "In stops, before highlights are rolled off: lowering it brings their detail back.",
        ),
        Param::number(
            "contrast",
            "Contrast",
            Number::SIGNED,
            "How far tones spread from mid grey. 0 is like a camera.",
        ),
        Param::number("saturation", "Saturation", Number::SIGNED, "How vivid colours are. -100 is black and white."),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "exposure=1",
    input: &[grey(0.25), [1.2, 0.6, 0.3, 0.5]],
    expected: &[grey(0.46627), [0.99818, 0.674158, 0.577175, 0.5]],
};

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let steepness = STEEPNESS + STEEPNESS_RANGE * values.number("contrast") / 100.0;
    let pass = Pass::point("look", code!("tone/look"), "look")
        .including(code!("shared/light"))
        .arg(values.number("exposure").exp2());
    Ok(graph.apply(image, Encoding::Linear, pass.arg(steepness).arg(1.0 + values.share("saturation"))))
}
