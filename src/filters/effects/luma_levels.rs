//! The histogram of luma that equalize and contrast stretch share.

use crate::plan::{Graph, Image, Kernel, Node, Pass, PixelFormat, Reach, Shape, Size, Span, code};

const LEVELS: i32 = 1 << 16;
/// A band has at least this many pixels, so that its counts take less room than it does.
const BAND_PIXELS: i32 = 1 << 18;
const MAX_BANDS: i32 = 128;

/// One of the kernels, which the constant `part` switches on.
pub fn kernel(entry: &'static str, part: &'static str, shape: Shape) -> Kernel {
    Kernel::new(code!("effects/luma_levels"), entry, shape).define(part, 1)
}

/// For each 16-bit level, how many visible pixels of an encoded image have a luma of at most that.
pub fn running_totals(graph: &mut Graph, image: Image) -> Node {
    let shapes = graph.shapes;
    let size = graph.size(image);
    let luma = Pass::point("luma", code!("effects/luma_levels"), "luma_level").input(image).arg(image.opaque);
    let luma = graph.add(luma.format(PixelFormat::SHORT).cost(0.6).scratch().conversion());

    // Each band of rows is counted alone, and then the bands are added up.
    let rows = (BAND_PIXELS / size.width + 1).max((size.height - 1) / MAX_BANDS + 1);
    let bands = (size.height - 1) / rows + 1;
    let shape = if shapes.cpu {
        Shape::new([1, 1], [LEVELS, 1])
    } else {
        // Beside the bins, there is a word for each work item.
        let group = shapes.group([256, 1]);
        Shape::new(group, [1 << (shapes.local_bytes / 4 - group[0]).ilog2(), 1])
    };
    let down = if bands == 1 { Span::Whole } else { Span::Blocks { output: 1, input: rows } };
    let counts = Pass::kernel("count luma", kernel("luma_count", "COUNT", shape))
        .reading(luma, Reach::new(Span::Whole, down))
        .size(Size::new(LEVELS, bands))
        .format(PixelFormat::WORD)
        .arg(rows)
        .arg(image.opaque)
        .cost(0.5 * rows.min(size.height) as f32 * size.width as f32 / LEVELS as f32)
        .conversion();
    if bands == 1 {
        return graph.add(counts);
    }
    let counts = graph.add(counts.scratch());
    let shape = if shapes.cpu { shapes.each_pixel() } else { Shape::each(shapes.group([128, 1]), [1, 1]) };
    let sum = Pass::kernel("sum bands", kernel("luma_sum", "SUM", shape)).reading(counts, Reach::WHOLE);
    graph.add(sum.size(Size::new(LEVELS, 1)).format(PixelFormat::WORD).cost(bands as f32 / 4.0).conversion())
}
