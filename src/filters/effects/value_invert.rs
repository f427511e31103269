use crate::filters::{Context, Filter, KnownAnswer, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Pass, code};

pub static FILTER: Filter = Filter {
    name: "value-invert",
    title: "Value invert",
    help: "Turns light to dark and dark to light, and keeps each hue.",
    params: &[],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "",
    input: &[grey(0.0), grey(0.25), [0.8, 0.4, 0.2, 0.5]],
    expected: &[grey(1.0), grey(0.75), [0.2, 0.1, 0.05, 0.5]],
};

fn build(graph: &mut Graph, image: Image, _: &Values, _: &Context<'_>) -> Result<Image, String> {
    let image = graph.convert(image, Encoding::Encoded);
    Ok(graph.derive(
        image,
        Pass::point("value invert", code!("effects/value_invert"), "value_invert").input(image).cost(0.5),
    ))
}
