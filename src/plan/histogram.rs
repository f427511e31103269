//! Counts the levels of a view.

use super::{Kernel, Pass, PixelFormat, Plan, Reach, Shape, Size, Span, code};

pub const BINS: usize = 256;
/// Rows of the result, each counted by one work-group. The host adds them up.
const BANDS: i32 = 16;
/// A larger view is sampled, which no longer changes the histogram's shape.
const SAMPLES: usize = 1 << 18;

/// The rows of a view that each band has.
fn band(view: Size) -> i32 {
    (view.height - 1) / BANDS + 1
}

pub fn histogram_size(view: Size) -> Size {
    Size::new(BINS as i32, (view.height - 1) / band(view) + 1)
}

impl Plan {
    /// For a plan that ends in RGBA8: rows of [`BINS`] counts, each of red, green, blue and luma.
    pub fn into_histogram(self) -> Self {
        let Self { mut graph, output } = self;
        let size = graph.size(output);
        let stride = (size.pixels() / SAMPLES).isqrt().max(1) as i32;
        let rows = band(size);
        let group = if graph.shapes.cpu { [1, 1] } else { graph.shapes.group([256, 1]) };
        let kernel = Kernel::new(code!("plan/histogram"), "histogram", Shape::new(group, [BINS as i32, 1]));
        let pass = Pass::kernel("histogram", kernel)
            .reading(output, Reach::new(Span::Whole, Span::Blocks { output: 1, input: rows }))
            .size(histogram_size(size))
            .format(PixelFormat { channels: 4, ..PixelFormat::WORD });
        let counts = graph.add(pass.arg(size).arg(rows).arg(stride).cost(30.0));
        graph.finish(counts)
    }
}
