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

/// A point operation that takes the linear image and then, in one channel, how many stops each pixel's brightness is
/// above its surroundings'.
pub fn with_detail(graph: &mut Graph, image: Image, pass: Pass) -> Image {
    let image = graph.convert(image, Encoding::Linear);
    let detail = graph.settled(|graph| {
        let grid = Grid::new(graph, image, Signal::Brightness);
        let detail = grid.read_by("detail", stage(graph, READ));
        graph.add(detail.format(PixelFormat::floats(1)).cost(2.0))
    });
    let pass = pass.including(code!("shared/stops")).including(code!("shared/light")).including(code!("shared/color"));
    graph.apply(image, Encoding::Linear, pass.input(detail))
}

/// A bilateral grid: the image is gathered into cells, each with a histogram of the signal. The cells are smoothed, and
/// each pixel then reads the bins that are near its own signal.
pub struct Grid {
    image: Image,
    signal: Signal,
    node: Node,
    /// How many cells there are for each pixel, across and down.
    scale: [f64; 2],
    pub cells: Size,
    /// The image, at a few pixels for each cell.
    reduced: Image,
}

impl Grid {
    /// Of a linear image.
    pub fn new(graph: &mut Graph, image: Image, signal: Signal) -> Self {
        let size = graph.size(image);
        let longer = image.full.width.max(image.full.height);
        let cells = image.full.scaled(f64::from(CELLS.min(longer)) / f64::from(longer));
        let small = Size::new(size.width.min(cells.width * SAMPLES), size.height.min(cells.height * SAMPLES));
        let reduced = if small == size { image } else { graph.average("reduce", image, small) };
        let format = PixelFormat::floats(2 * BINS);

        let gather = Pass::kernel("gather grid", with_grid_code(stage(graph, GATHER), signal));
        let gather = gather.reading(reduced, Reach::resized(small, cells)).size(cells).format(format);
        let gathered = graph.add(gather.arg(small).arg(cells).cost(100.0).scratch());
        // Smoothing is the same for either signal, so one program serves both.
        let smooth = Pass::kernel("smooth grid", with_grid_code(stage(graph, SMOOTH), Signal::Brightness));
        let node = graph.add(smooth.reading(gathered, Reach::halo(2, 2)).format(format).cost(30.0));
        Self { image, signal, node, scale: size.scale_to(cells), cells, reduced }
    }

    /// A pass whose kernel may call `detail_at`. Its first inputs are the image and the grid, and its first value is the
    /// grid's scale.
    pub fn read_by(&self, name: &'static str, kernel: Kernel) -> Pass {
        let [x, y] = self.scale;
        let span = |scale| Span::Scale { scale, offset: 0.0, margin: 2 };
        let pass = Pass::kernel(name, with_grid_code(kernel, self.signal));
        pass.input(self.image).reading(self.node, Reach::new(span(x), span(y))).arg([x, y, 0.0, 0.0])
    }

    /// The same for a pass that samples the reduced image at `count` places. Its further values are the size of that
    /// image, and the count.
    pub fn sampled_by(&self, graph: &Graph, name: &'static str, kernel: Kernel, count: Size) -> Pass {
        let size = graph.size(self.reduced);
        let [x, y] = size.scale_to(self.cells);
        // In a coarse draft one pixel covers several cells.
        let margin = x.max(y).ceil() as i32 + 1;
        let [across, down] = count.scale_to(self.cells).map(|scale| Span::Scale { scale, offset: 0.0, margin });
        Pass::kernel(name, with_grid_code(kernel, self.signal))
            .reading(self.reduced, Reach::resized(size, count))
            .reading(self.node, Reach::new(across, down))
            .size(count)
            .arg([x, y, 0.0, 0.0])
            .arg(size)
            .arg(count)
    }
}

fn stage(graph: &Graph, stage: i32) -> Kernel {
    let kernel = Kernel::new(code!("shared/surroundings"), "surroundings", graph.shapes.each_pixel());
    kernel.define("STAGE", stage).define("SAMPLES", SAMPLES)
}

fn with_grid_code(kernel: Kernel, signal: Signal) -> Kernel {
    kernel
        .including(code!("shared/grid"))
        .including(code!("shared/stops"))
        .including(code!("shared/light"))
        .including(code!("shared/color"))
        .define("BINS", BINS)
        .define("DARK_CHANNEL", signal == Signal::DarkChannel)
}
