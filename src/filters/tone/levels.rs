use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values};
use crate::plan::{Encoding, Graph, Image, Pass, code};

const BLACK: Number = Number::new(0.0, 0.0, 1.0);
const WHITE: Number = Number::new(1.0, 0.0, 1.0);
/// Black and white may meet, which makes a threshold.
const NARROWEST: f64 = 1e-4;

pub static FILTER: Filter = Filter {
    name: "levels",
    title: "Levels",
    help: "Sets the black point, the white point and the midtones.",
    params: &[
        Param::number("black", "Black point", BLACK, "The value that becomes black."),
        Param::number("white", "White point", WHITE, "The value that becomes white."),
        Param::number(
            "gamma",
            "Gamma",
            Number::new(1.0, 0.1, 10.0).slider(0.2, 5.0).logarithmic(),
            "Above 1 brightens the midtones.",
        ),
        Param::number("output-black", "Output black", BLACK, "What black then becomes."),
        Param::number("output-white", "Output white", WHITE, "What white then becomes."),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "black=0.2,white=0.6,gamma=2",
    input: &[[0.3, 0.6, 0.8, 0.5]],
    expected: &[[0.5, 1.0, 1.5, 0.5]],
};

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    if values.are_defaults() {
        return Ok(image);
    }
    let [black, white, low, high] = ["black", "white", "output-black", "output-white"].map(|name| values.number(name));
    let range = (white - black).abs().max(NARROWEST).copysign(white - black);
    let ends = [black, range.recip(), low, high - low].map(|value| value as f32);
    let pass = Pass::point("levels", code!("tone/levels"), "levels").including(code!("shared/color"));
    Ok(graph.apply(image, Encoding::Encoded, pass.arg(ends).arg(values.number("gamma").recip())))
}
