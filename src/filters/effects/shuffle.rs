use crate::filters::files::Files;
use crate::filters::{Context, FileKind, Filter, Kind, KnownAnswer, ORDER_LETTERS, Param, Role, Values};
use crate::io;
use crate::plan::{Encoding, Graph, Image, Kernel, Pass, Picture, Reach, Size, Span, code};

pub static FILTER: Filter = Filter {
    name: "shuffle",
    title: "Shuffle channels",
    help: "Rearranges the channels, or takes some from a second image.",
    params: &[
        Param::new("order", "Order", Kind::Order, "Where red, green, blue and alpha each come from."),
        Param::new(
            "second",
            "Second",
            Kind::File(&FileKind { none: ORIGINAL, noun: "an image file", extensions: io::OPEN_EXTENSIONS }),
            "The image behind R, G, B and A: the unedited photo, or a file, which is scaled to cover this image.",
        ),
    ],
    build,
    role: Role::Pixels,
    known: KnownAnswer { settings: "order=aB1r", input: &[[0.1, 0.2, 0.3, 0.4]], expected: &[[0.4, 0.3, 1.0, 0.1]] },
};

const ORIGINAL: &str = "original";
const ALPHA: i32 = 3;
const SECOND: std::ops::Range<i32> = 4..8;
const SECOND_ALPHA: i32 = 7;
const ONE: i32 = 9;

static PICTURES: Files<Picture> = Files::new();

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context) -> Result<Image, String> {
    let order = values.text("order").as_bytes();
    let lanes: [i32; 4] =
        std::array::from_fn(|k| ORDER_LETTERS.bytes().take_while(|&letter| letter != order[k]).count() as i32);
    // Loaded even if no letter reads it, so that a missing file is reported before it matters.
    let second = match values.text("second") {
        ORIGINAL => context.original,
        path => {
            let picture = PICTURES
                .get(path, |path| io::open(path).map(Picture::by_content).map_err(|error| error.to_string()))?;
            let second = crate::filters::photo(graph, &picture);
            covering(graph, second, image.full)
        }
    };
    // Colours that only change places are the same in either encoding.
    if lanes[3] == ALPHA && lanes[..3].iter().all(|&lane| lane < ALPHA) {
        let pass = Pass::point("shuffle", code!("shuffle"), "shuffle_colors").input(image).arg(lanes);
        return Ok(graph.derive(image, pass.cost(0.3)));
    }
    let opaque = lanes[3] == ONE || (lanes[3] == ALPHA && image.opaque) || (lanes[3] == SECOND_ALPHA && second.opaque);
    let image = graph.convert(image, Encoding::Encoded);
    let pass = if lanes.iter().any(|lane| SECOND.contains(lane)) {
        let second = graph.convert(second, Encoding::Encoded);
        Pass::point("shuffle2", code!("shuffle"), "shuffle_two").input(image).input(second)
    } else {
        Pass::point("shuffle", code!("shuffle"), "shuffle_one").input(image)
    };
    Ok(graph.derive(Image { opaque, ..image }, pass.arg(lanes).cost(0.5)))
}

/// `image`, scaled and centred so that it covers `full`.
fn covering(graph: &mut Graph, mut image: Image, full: Size) -> Image {
    if image.full == full {
        return image;
    }
    let (size, mut from) = (full.at_level(graph.level), graph.size(image));
    let ratio = |to: i32, from: i32| f64::from(to) / f64::from(from);
    let scale = |from: Size| ratio(size.width, from.width).max(ratio(size.height, from.height));
    if scale(from) < 1.0 {
        from = from.scaled(scale(from));
        image = graph.average("scale second", image, from);
    }
    let step = scale(from).recip();
    // Whole pixels where nothing is scaled, so that centring does not soften.
    let offset = |from: i32, to: i32| (f64::from(from) - f64::from(to) * step) / 2.0;
    let [x, y] = [offset(from.width, size.width), offset(from.height, size.height)]
        .map(|offset| if step == 1.0 { offset.floor() } else { offset });
    let span = |offset| Span::Scale { scale: step, offset, margin: 2 };
    let image = graph.convert(image, Encoding::Linear);
    let pass = Pass::kernel("cover", Kernel::new(code!("cover"), "cover", graph.shapes.each_pixel()));
    let pass = pass.reading(image, Reach::new(span(x), span(y))).size(size).cost(3.0);
    graph.derive(Image { full, ..image }, pass.arg([step, step, x, y].map(|value| value as f32)))
}
