use crate::filters::{Context, Filter, Kind, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Pass, code};

const fn factor(default: f64) -> Number {
    Number::new(default, -1000.0, 1000.0).slider(-4.0, 4.0)
}

pub static FILTER: Filter = Filter {
    name: "function",
    title: "Function",
    help: "Puts each colour through a polynomial or a sine wave.",
    params: &[
        Param::new("shape", "Shape", Kind::Choice(&["polynomial", "sinusoid"]), "Which of the two applies."),
        Param::number("c0", "Constant", factor(0.0), "The polynomial's constant term."),
        Param::number("c1", "Linear", factor(0.0), "The polynomial's factor of v."),
        Param::number("c2", "Square", factor(3.0), "The polynomial's factor of v²."),
        Param::number("c3", "Cube", factor(-2.0), "The polynomial's factor of v³."),
        Param::number("c4", "Fourth power", factor(0.0), "The polynomial's factor of v to the fourth."),
        Param::number(
            "frequency",
            "Frequency",
            Number::new(1.0, 0.0, 100.0).slider(0.0, 10.0).logarithmic(),
            "The sinusoid's waves from black to white.",
        ),
        Param::number(
            "phase",
            "Phase",
            Number::new(0.0, -360.0, 360.0).slider(-180.0, 180.0).unit("°"),
            "The sinusoid's angle at black.",
        ),
        Param::number(
            "amplitude",
            "Amplitude",
            Number::new(0.5, -10.0, 10.0).slider(0.0, 1.0),
            "How far the sinusoid swings to each side.",
        ),
        Param::number("bias", "Bias", Number::new(0.5, -10.0, 10.0).slider(0.0, 1.0), "The sinusoid's middle value."),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "shape=sinusoid,phase=30",
    input: &[grey(0.0), [0.25, 0.5, 0.75, 0.5]],
    expected: &[grey(0.75), [0.933013, 0.25, 0.066987, 0.5]],
};

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let number = |name| values.number(name) as f32;
    let pass = if values.text("shape") == "polynomial" {
        let pass = Pass::point("polynomial", code!("effects/function"), "function_polynomial");
        pass.arg(number("c0")).arg(["c1", "c2", "c3", "c4"].map(number))
    } else {
        let wave = [number("frequency"), number("phase") / 360.0, number("amplitude"), number("bias")];
        Pass::point("sinusoid", code!("effects/function"), "function_sinusoid").arg(wave)
    };
    Ok(graph.apply(image, Encoding::Encoded, pass.cost(0.6)))
}
