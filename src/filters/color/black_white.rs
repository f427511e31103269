use crate::filters::{Context, Filter, Kind, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Pass, code};

const REC_601: [f32; 3] = [0.298839, 0.586811, 0.11435];
const REC_709: [f32; 3] = [0.212656, 0.715158, 0.072186];

const fn weight(default: f64, colors: &'static [u32]) -> Number {
    Number::new(default, -100.0, 200.0).slider(-50.0, 150.0).unit("%").colors(colors)
}

pub static FILTER: Filter = Filter {
    name: "black-white",
    title: "Black and white",
    help: "Turns colours to greys, by a mix of the channels or a standard formula.",
    params: &[
        Param::number(
            "red",
            "Red",
            weight(21.0, &[0x181818, 0xd94c48]),
            "Red's share of the mix. More lightens skin and darkens the sky.",
        ),
        Param::number(
            "green",
            "Green",
            weight(72.0, &[0x181818, 0x5cb04e]),
            "Green's share of the mix. The three are scaled to sum to 100.",
        ),
        Param::number("blue", "Blue", weight(7.0, &[0x181818, 0x4684dc]), "Blue's share of the mix."),
        Param::new(
            "method",
            "Method",
            Kind::Choice(&[
                "mix",
                "rec709-luma",
                "rec709-luminance",
                "rec601-luma",
                "rec601-luminance",
                "average",
                "brightness",
                "lightness",
                "ms",
                "rms",
            ]),
            "The mix above, in linear light, or one of ImageMagick's greyscale formulas.",
        ),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer =
    KnownAnswer { settings: "red=100,green=100,blue=0", input: &[[0.6, 0.4, 0.3, 1.0]], expected: &[grey(0.51241)] };

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let mix = ["red", "green", "blue"].map(|name| values.share(name) as f32);
    let method = values.text("method");
    // The grey is a sum of the channels, and of their highest, their lowest, their mean square and its root.
    let ([r, g, b], others) = match method {
        "mix" => (summing_to_one(mix), [0.0; 4]),
        "rec709-luma" | "rec709-luminance" => (REC_709, [0.0; 4]),
        "rec601-luma" | "rec601-luminance" => (REC_601, [0.0; 4]),
        "average" => ([1.0 / 3.0; 3], [0.0; 4]),
        "brightness" => ([0.0; 3], [1.0, 0.0, 0.0, 0.0]),
        "lightness" => ([0.0; 3], [0.5, 0.5, 0.0, 0.0]),
        "ms" => ([0.0; 3], [0.0, 0.0, 1.0, 0.0]),
        _ => ([0.0; 3], [0.0, 0.0, 0.0, 1.0]),
    };
    let encoding = if method == "mix" || method.ends_with("luminance") { Encoding::Linear } else { Encoding::Encoded };
    let pass = Pass::point("black and white", code!("color/black_white"), "black_white");
    Ok(graph.apply(image, encoding, pass.arg([r, g, b, 0.0]).arg(others).cost(0.5)))
}

/// Scales the weights so that a neutral stays as it is. Weights that nearly cancel would grow huge, so they are scaled
/// only so far, and plain luminance makes up the rest.
fn summing_to_one(weights: [f32; 3]) -> [f32; 3] {
    let sum: f32 = weights.iter().sum();
    let magnitude: f32 = weights.iter().map(|weight| weight.abs()).sum();
    let divisor = sum.max(0.25 * magnitude.clamp(1e-6, 1.0));
    let rest = 1.0 - sum / divisor;
    std::array::from_fn(|channel| weights[channel] / divisor + rest * REC_709[channel])
}
