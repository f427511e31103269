use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Graph, Image, Kernel, Pass, Reach, Size, Span, code};

pub static FILTER: Filter = Filter {
    name: "pixelate",
    title: "Pixelate",
    help: "Coarse blocks, to hide a face. Text can be guessed from blocks, so cover that with Fill.",
    params: &[Param::number(
        "size",
        "Block size",
        Number::new(2.5, 0.1, 100.0).slider(0.2, 10.0).logarithmic().unit("%"),
        "A block's width, as a share of the photo's longer side.",
    )],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "size=50",
    input: &[grey(0.0), grey(1.0), grey(0.25), grey(0.25)],
    expected: &[grey(0.735357), grey(0.735357), grey(0.25), grey(0.25)],
};

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let map = context.map;
    let block = (values.share("size") * map.pixels_per_unit([0.5; 2])).max(2.0);
    let size = graph.size(image);
    let blocks = image.full.scaled(block.recip());
    let blocks = Size::new(blocks.width.min(size.width), blocks.height.min(size.height));
    let means = graph.average("block means", image, blocks);
    let [across, down] = size.scale_to(blocks);
    let [columns, rows] = [across, down].map(|scale| Span::Scale { scale, offset: 0.0, margin: 1 });
    let pass = Pass::kernel("pixelate", Kernel::new(code!("retouch/pixelate"), "pixelate", graph.shapes.each_pixel()));
    Ok(graph.derive(means, pass.reading(means, Reach::new(columns, rows)).size(size).arg([across, down, 0.0, 0.0])))
}
