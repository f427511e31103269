//! Strengthens or softens fine detail, at a scale between clarity's and sharpening's.

use crate::filters::gaussian::Gaussian;
use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Node, Pass, PixelFormat, code};

/// The wider blur, as a share of the photo's longer side, and in pixels at least. The small blur is a part of it.
const WIDE: f64 = 1.0 / 600.0;
const LEAST_WIDE: f64 = 2.5;
const FINE: f64 = 0.14;

/// What a setting of 100, and of -100, does.
struct Strength {
    /// The share of the band that is added.
    gain: f64,
    /// The variance from which detail counts as an edge. Softening spares more, so that eyes and hair stay sharp.
    edge: f64,
}

const MORE: Strength = Strength { gain: 1.4, edge: 0.2 };
const LESS: Strength = Strength { gain: 0.95, edge: 0.06 };

pub static FILTER: Filter = Filter {
    name: "texture",
    title: "Texture",
    help: "Brings out or softens fine detail, such as bark, cloth or skin, and leaves edges and grain alone.",
    params: &[Param::number(
        "amount",
        "Texture",
        Number::SIGNED,
        "Above 0 brings out fine detail, and below 0 softens it, as for skin.",
    )],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer =
    KnownAnswer { settings: "amount=100", input: &[grey(0.4), grey(0.5)], expected: &[grey(0.368957), grey(0.540638)] };

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let amount = values.share("amount");
    if amount == 0.0 {
        return Ok(image);
    }
    // By the photo's size and not this image's, so that cropping does not change the texture.
    let photo = context.photo.size();
    let wide = (WIDE * f64::from(photo.width.max(photo.height))).max(LEAST_WIDE);
    let image = graph.convert(image, Encoding::Linear);
    let [fine, mean, mean_square] = graph.settled(|graph| {
        let format = if image.opaque { PixelFormat::floats(1) } else { PixelFormat::RGBA };
        let level = graph.add(point("lightness", "texture_level").input(image).format(format).scratch());
        let squared = graph.add(point("square", "texture_squared").input(level).format(format).scratch());
        [(level, FINE * wide), (level, wide), (squared, wide)]
            .map(|(input, sigma)| blurred(graph, input, sigma, image.opaque))
    });
    let strength = if amount > 0.0 { MORE } else { LESS };
    let pass = point("texture", "texture").input(fine).input(mean).input(mean_square);
    Ok(graph.apply(image, Encoding::Linear, pass.arg(amount * strength.gain).arg(strength.edge)))
}

fn point(name: &'static str, function: &'static str) -> Pass {
    Pass::point(name, code!("detail/texture"), function)
        .including(code!("shared/light"))
        .including(code!("shared/color"))
}

fn blurred(graph: &mut Graph, input: Node, sigma: f64, opaque: bool) -> Node {
    match Gaussian::new(graph, sigma, (3.0 * sigma).ceil()) {
        Some(gaussian) => gaussian.apply(graph, input, opaque),
        None => input,
    }
}
