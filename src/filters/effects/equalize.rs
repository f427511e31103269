use super::lookup;
use super::luma_levels::{kernel, running_totals};
use crate::filters::{Context, Filter, KnownAnswer, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Pass};

pub static FILTER: Filter = Filter {
    name: "equalize",
    title: "Equalize",
    help: "Spreads the tones so that each is about as common as any other.",
    params: &[],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "",
    input: &[grey(0.0), grey(0.2), grey(0.2), grey(0.25), grey(0.4)],
    expected: &[grey(0.0), grey(0.5), grey(0.5), grey(0.75), grey(1.0)],
};

fn build(graph: &mut Graph, image: Image, _: &Values, _: &Context<'_>) -> Result<Image, String> {
    let image = graph.convert(image, Encoding::Encoded);
    let totals = running_totals(graph, image);
    let pass = Pass::kernel("equalize", kernel("equalize", "EQUALIZE", graph.shapes.each_pixel()));
    Ok(graph.derive(image, pass.input(image).reading(totals, lookup(graph, totals)).cost(1.3)))
}
