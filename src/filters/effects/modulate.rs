use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values};
use crate::plan::{Encoding, Graph, Image, Pass, code};

const PERCENT: Number = Number::new(100.0, 0.0, 1000.0).slider(0.0, 200.0).unit("%");

pub static FILTER: Filter = Filter {
    name: "modulate",
    title: "Modulate",
    help: "Scales lightness and saturation, and turns the hue, in HSL.",
    params: &[
        Param::number("brightness", "Brightness", PERCENT, "Multiplies the lightness."),
        Param::number("saturation", "Saturation", PERCENT, "Multiplies the saturation."),
        Param::number("hue", "Hue", Number::new(0.0, -180.0, 180.0).unit("°"), "120 turns red to green."),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "brightness=50,saturation=50,hue=120",
    input: &[[0.8, 0.4, 0.2, 0.5]],
    expected: &[[0.175, 0.325, 0.225, 0.5]],
};

const DEGREES_IN_A_SIXTH: f64 = 60.0;

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let [brightness, saturation] = ["brightness", "saturation"].map(|name| values.share(name));
    let turn = values.number("hue") / DEGREES_IN_A_SIXTH;
    if brightness == 1.0 && saturation == 1.0 && turn == 0.0 {
        return Ok(image);
    }
    let pass = Pass::point("modulate", code!("effects/modulate"), "modulate");
    Ok(graph.apply(image, Encoding::Encoded, pass.arg(brightness).arg(saturation).arg(turn)))
}
