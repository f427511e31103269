use crate::filters::{Context, Filter, Kind, KnownAnswer, Param, Role, Values};
use crate::plan::{Encoding, Graph, Image, Pass, code};

pub static FILTER: Filter = Filter {
    name: "fill",
    title: "Fill",
    help: "Paints its mask one opaque colour, to black out or redact. What it covers is not in the exported file.",
    params: &[Param::new("color", "Colour", Kind::Color { default: "#000000" }, "The paint. Its alpha is ignored.")],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer =
    KnownAnswer { settings: "color=#ff330080", input: &[[0.2, 0.5, 0.9, 0.5]], expected: &[[1.0, 0.2, 0.0, 1.0]] };

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let [red, green, blue, _] = values.color("color");
    let pass = Pass::point("fill", code!("retouch/fill"), "fill").arg([red, green, blue, 1.0]).cost(0.1);
    Ok(graph.apply(Image { opaque: true, ..image }, Encoding::Encoded, pass))
}
