use super::lookup;
use crate::filters::{Context, Filter, Kind, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Kernel, Pass, PixelFormat, Shape, Size, code};

/// In the order of the kernel's bits.
const KINDS: [&str; 6] = ["gaussian", "uniform", "laplacian", "multiplicative", "impulse", "poisson"];
/// ImageMagick's, for an amount of 1.
const SCALES: [f64; 6] = [0.078125, 0.015625, 0.0390625, 0.25, 0.1, 0.08];

pub static FILTER: Filter = Filter {
    name: "noise",
    title: "Add noise",
    help: "Adds random noise to each colour. The same seed gives the same noise.",
    params: &[
        Param::new(
            "kind",
            "Kind",
            Kind::Choice(&KINDS),
            "The distribution. Multiplicative and Poisson grow with the tone, and impulse is salt and pepper.",
        ),
        Param::number(
            "amount",
            "Amount",
            Number::new(0.5, 0.0, 10.0).slider(0.0, 2.0),
            "The strength. Gaussian noise of 1 has a standard deviation of 20 levels of 255.",
        ),
        Param::number("seed", "Seed", Number::new(0.0, 0.0, 1e6).slider(0.0, 100.0).step(1.0), "Picks the pattern."),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "kind=uniform,amount=8,seed=7",
    input: &[grey(0.5), grey(0.5)],
    expected: &[[0.530804, 0.483019, 0.461317, 1.0], [0.474553, 0.485558, 0.547234, 1.0]],
};

/// Less noise than this does not show at 16 bits.
const MIN_AMOUNT: f64 = 1e-5;
/// The entries in a draft's table.
const TONES: i32 = 33;

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let amount = values.number("amount");
    let seed = values.number("seed") as i32;
    if amount < MIN_AMOUNT {
        return Ok(image);
    }
    let kind = FILTER.params[0].position(values.text("kind")) as usize;
    // Shot noise grows as the root of a photon's value.
    let scale = SCALES[kind] * if KINDS[kind] == "poisson" { amount * amount } else { amount };
    let image = graph.convert(image, Encoding::Encoded);
    if graph.level > 0 {
        return Ok(draft(graph, image, seed, 1 << kind, scale));
    }
    let pass = Pass::point("noise", code!("effects/noise"), "noise_add")
        .including(code!("shared/hash"))
        .including(code!("shared/color"));
    Ok(graph.derive(image, pass.positioned().input(image).arg(seed).arg(1 << kind).arg(scale).cost(2.0)))
}

fn draft(graph: &mut Graph, image: Image, seed: i32, kind: i32, scale: f64) -> Image {
    let kernel = |entry, shape| {
        let kernel = Kernel::new(code!("effects/noise_draft"), entry, shape).define("TONES", TONES);
        kernel.including(code!("effects/noise")).including(code!("shared/hash")).including(code!("shared/color"))
    };
    let means = Pass::kernel("noise means", kernel("noise_means", Shape::new([1, 1], [1, 1])).define("MEANS", 1));
    let means =
        graph.add(means.size(Size::new(TONES, 1)).format(PixelFormat::floats(1)).arg(kind).arg(scale).cost(5000.0));
    let pass = Pass::kernel("noise", kernel("noise_draft", graph.shapes.each_pixel()));
    let pass = pass.input(image).reading(means, lookup(graph, means)).arg(seed).arg(kind).arg(scale);
    graph.derive(Image { encoding: Encoding::Linear, ..image }, pass.arg(graph.scaled(1.0)).cost(4.0))
}
