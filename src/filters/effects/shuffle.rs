use super::second;
use crate::filters::{Context, Filter, Kind, KnownAnswer, ORDER_LETTERS, Param, Role, Values};
use crate::plan::{Encoding, Graph, Image, Pass, code};

pub static FILTER: Filter = Filter {
    name: "shuffle",
    title: "Shuffle channels",
    help: "Rearranges the channels, or takes some from a second image.",
    params: &[
        Param::new("order", "Order", Kind::Order, "Where red, green, blue and alpha each come from."),
        Param::new(
            "second",
            "Second",
            second::KIND,
            "The image behind R, G, B and A: the unedited photo, or a file, which is scaled to cover this image.",
        ),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer =
    KnownAnswer { settings: "order=aB1r", input: &[[0.1, 0.2, 0.3, 0.4]], expected: &[[0.4, 0.3, 1.0, 0.1]] };

/// Positions in [`ORDER_LETTERS`].
const ALPHA: i32 = 3;
const SECOND: std::ops::Range<i32> = 4..8;
const SECOND_ALPHA: i32 = 7;
const ONE: i32 = 9;

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let order = values.text("order").as_bytes();
    // For each channel of the result, the position of its letter.
    let lanes: [i32; 4] =
        std::array::from_fn(|k| ORDER_LETTERS.bytes().take_while(|&letter| letter != order[k]).count() as i32);
    // Loaded even if no letter reads it, so that a missing file is reported before it matters.
    let second = second::load(graph, values, context)?;
    let second = second::covering(graph, second, image.full);
    // Colours that only change places are the same in either encoding.
    if lanes[3] == ALPHA && lanes[..3].iter().all(|&lane| lane < ALPHA) {
        let pass = Pass::point("shuffle", code!("effects/shuffle"), "shuffle_colors").input(image).arg(lanes);
        return Ok(graph.derive(image, pass.cost(0.3)));
    }
    let opaque = lanes[3] == ONE || (lanes[3] == ALPHA && image.opaque) || (lanes[3] == SECOND_ALPHA && second.opaque);
    let image = graph.convert(image, Encoding::Encoded);
    let pass = if lanes.iter().any(|lane| SECOND.contains(lane)) {
        let second = graph.convert(second, Encoding::Encoded);
        Pass::point("shuffle2", code!("effects/shuffle"), "shuffle_two").input(image).input(second)
    } else {
        Pass::point("shuffle", code!("effects/shuffle"), "shuffle_one").input(image)
    };
    Ok(graph.derive(Image { opaque, ..image }, pass.arg(lanes).cost(0.5)))
}
