use crate::filters::surroundings::with_detail;
use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Graph, Image, Pass, code};

/// At 100, and at -100, this much of the detail is added.
const MORE: f64 = 1.6;
const LESS: f64 = 0.9;

pub static FILTER: Filter = Filter {
    name: "clarity",
    title: "Clarity",
    help: "Deepens or softens the contrast within areas, and leaves the edges between them alone.",
    params: &[Param::number(
        "amount",
        "Clarity",
        Number::SIGNED,
        "Above 0 brings out shape and texture, and below 0 smooths them.",
    )],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer =
    KnownAnswer { settings: "amount=100", input: &[grey(0.4), grey(0.5)], expected: &[grey(0.365926), grey(0.54631)] };

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let amount = values.share("amount");
    if amount == 0.0 {
        return Ok(image);
    }
    let pass =
        Pass::point("clarity", code!("detail/clarity"), "clarity").arg(amount * if amount > 0.0 { MORE } else { LESS });
    Ok(with_detail(graph, image, pass.cost(2.5)))
}
