use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Pass, code};

pub static FILTER: Filter = Filter {
    name: "sigmoid-contrast",
    title: "Sigmoid contrast",
    help: "Changes contrast with an S-curve that keeps black and white, and clips nothing.",
    params: &[
        Param::number(
            "contrast",
            "Contrast",
            Number::new(3.0, -20.0, 20.0).slider(-10.0, 10.0),
            "3 is mild and 10 is hard. A negative value undoes the positive one.",
        ),
        Param::number("midpoint", "Midpoint", Number::new(0.5, 0.0, 1.0), "The tone where the curve is steepest."),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "contrast=5,midpoint=0.4",
    input: &[grey(0.0), [0.25, 0.5, 0.9, 0.5], grey(1.0)],
    expected: &[grey(0.0), [0.241931, 0.60388, 0.965883, 0.5], grey(1.0)],
};

/// A gentler curve is a straight line in floats.
const MIN_CONTRAST: f64 = 1e-4;

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let contrast = values.number("contrast");
    let midpoint = values.number("midpoint");
    if contrast.abs() < MIN_CONTRAST {
        return Ok(image);
    }
    let slope = contrast.abs() / 2.0;
    let [low, high] = [0.0, 1.0].map(|end| (slope * (end - midpoint)).tanh());
    let pass = |function| {
        Pass::point("sigmoid contrast", code!("effects/sigmoid_contrast"), function).including(code!("shared/color"))
    };
    let pass = if contrast > 0.0 {
        pass("sigmoid_raise").arg(slope).arg(midpoint).arg(low).arg((high - low).recip())
    } else {
        let ends = [low, high - low, 1.0 + low, 1.0 - high].map(|value| value as f32);
        pass("sigmoid_lower").arg(slope.recip()).arg(midpoint).arg(ends)
    };
    Ok(graph.apply(image, Encoding::Encoded, pass))
}
