use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Pass, code};

/// The deviation of a midtone at an amount of 100.
const STRENGTH: f64 = 0.1;
const LATTICE_DEGREES: f64 = 31.0;

pub static FILTER: Filter = Filter {
    name: "grain",
    title: "Grain",
    help: "Adds the grain of film.",
    params: &[
        Param::number("amount", "Grain", Number::AMOUNT, "How strong the grain is."),
        Param::number(
            "size",
            "Grain size",
            Number::new(2.0, 1.0, 50.0).slider(1.0, 8.0).unit("px"),
            "How coarse it is.",
        ),
        Param::number(
            "seed",
            "Seed",
            Number::new(0.0, 0.0, 1e6).slider(0.0, 100.0).step(1.0),
            "Another number gives another pattern.",
        ),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer =
    KnownAnswer { settings: "amount=100,seed=7", input: &[grey(0.5)], expected: &[grey(0.455788)] };

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    if values.number("amount") == 0.0 {
        return Ok(image);
    }
    // Grain that is finer than a draft's pixel averages out.
    let size = graph.scaled(values.number("size"));
    let strength = STRENGTH * values.share("amount") * size.min(1.0);
    let (sine, cosine) = LATTICE_DEGREES.to_radians().sin_cos();
    let lattice = [cosine, sine, -sine, cosine].map(|step| step / size.max(1.0));
    let pass = Pass::point("grain", code!("detail/grain"), "grain")
        .including(code!("shared/hash"))
        .including(code!("shared/light"))
        .positioned();
    Ok(graph.apply(
        image,
        Encoding::Encoded,
        pass.arg(lattice).arg(strength).arg(values.number("seed") as i32).cost(1.5),
    ))
}
