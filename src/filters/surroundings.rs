//! The edge-aware passes that tone, clarity and dehaze share.

use crate::plan::{Encoding, Graph, Image, Kernel, Node, Pass, PixelFormat, Reach, Size, Span, code};

/// Along the image's longer side, whatever its size or the draft's level.
const CELLS: i32 = 96;
const SAMPLES: i32 = 6;
const BINS: u8 = 16;

/// The values of the kernel's `STAGE`.
const GATHER: i32 = 0;
const SMOOTH: i32 = 1;
const READ: i32 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Signal {
    Brightness,
    /// The lowest of red, green and blue.
    DarkChannel,
}

/// A point operation that takes the linear image and then, in one channel, how many stops each pixel's signal is above
/// its surroundings'.
pub fn with_detail(graph: &mut Graph, image: Image, signal: Signal, pass: Pass) -> Image {
    let image = graph.convert(image, Encoding::Linear);
    let detail = graph.settled(|graph| detail(graph, image, signal));
    let pass = pass.including(code!("shared/stops")).including(code!("shared/light")).including(code!("shared/color"));
    graph.apply(image, Encoding::Linear, pass.input(detail))
}

/// A bilateral grid: the image is gathered into cells, each with a histogram of the signal. The cells are smoothed, and
/// each pixel then reads the bins that are near its own signal.
fn detail(graph: &mut Graph, image: Image, signal: Signal) -> Node {
    let size = graph.size(image);
    let longer = image.full.width.max(image.full.height);
    let cells = image.full.scaled(f64::from(CELLS.min(longer)) / f64::from(longer));
    let small = Size::new(size.width.min(cells.width * SAMPLES), size.height.min(cells.height * SAMPLES));
    let reduced = if small == size { image } else { graph.average("reduce", image, small) };
    let shape = graph.shapes.each_pixel();
    let pass = |name, stage: i32| {
        let kernel = Kernel::new(code!("shared/surroundings"), "surroundings", shape);
        let kernel =
            kernel.including(code!("shared/stops")).including(code!("shared/light")).including(code!("shared/color"));
        let kernel = kernel.define("STAGE", stage).define("BINS", BINS).define("SAMPLES", SAMPLES);
        Pass::kernel(name, kernel.define("DARK_CHANNEL", signal == Signal::DarkChannel && stage != SMOOTH))
    };
    let format = PixelFormat::floats(2 * BINS);
    let grid = pass("gather grid", GATHER).reading(reduced, Reach::resized(small, cells)).size(cells).format(format);
    let grid = graph.add(grid.arg(small).arg(cells).cost(100.0).scratch());
    let grid = graph.add(pass("smooth grid", SMOOTH).reading(grid, Reach::halo(2, 2)).format(format).cost(30.0));
    let [x, y] = size.scale_to(cells);
    let span = |scale| Span::Scale { scale, offset: 0.0, margin: 2 };
    let detail =
        pass("detail", READ).input(image).reading(grid, Reach::new(span(x), span(y))).format(PixelFormat::floats(1));
    graph.add(detail.arg([x, y, 0.0, 0.0]).cost(2.0))
}
