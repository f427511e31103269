//! The edge-aware passes that tone, clarity and dehaze share.

use crate::plan::{Code, Encoding, Graph, Image, Kernel, Node, Pass, PixelFormat, Reach, Shape, Size, Span, code};

/// Along the image's longer side, whatever its size or the draft's level.
const CELLS: i32 = 96;
const SAMPLES: i32 = 6;
/// The kernels' `GRID_BINS`.
const BINS: u8 = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Signal {
    Brightness,
    /// The lowest of red, green and blue.
    DarkChannel,
}

/// Applies a point operation to the linear image, with the grid of its brightness. See [`Grid::read_by`].
pub fn with_detail(graph: &mut Graph, image: Image, pass: Pass) -> Image {
    let image = graph.convert(image, Encoding::Linear);
    let grid = graph.settled(|graph| Grid::new(graph, image, Signal::Brightness));
    graph.apply(image, Encoding::Linear, grid.read_by(pass))
}

/// A bilateral grid: the image is gathered into cells, each with a histogram of the signal. The cells are smoothed, and
/// each pixel then reads the bins that are near its own signal.
pub struct Grid {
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

        let gather =
            cell_kernel(graph).define("SAMPLES", SAMPLES).define("DARK_CHANNEL", signal == Signal::DarkChannel);
        let gather = Pass::kernel("gather grid", gather);
        let gather = gather.reading(reduced, Reach::resized(small, cells)).size(cells).format(format);
        let gathered = graph.add(gather.arg(small).arg(cells).cost(100.0).scratch());
        let smooth = Pass::kernel("smooth grid", cell_kernel(graph));
        let node = graph.add(smooth.reading(gathered, Reach::halo(2, 2)).format(format).cost(30.0));
        Self { node, scale: size.scale_to(cells), cells, reduced }
    }

    /// Lets a point operation call `detail_at`. Its last input is the grid, and its last value the grid's scale.
    pub fn read_by(&self, pass: Pass) -> Pass {
        let [x, y] = self.scale;
        let span = |scale| Span::Scale { scale, offset: 0.0, margin: 2 };
        let pass = grid_code().into_iter().fold(pass, Pass::including).positioned();
        pass.reading(self.node, Reach::new(span(x), span(y))).arg([x, y, 0.0, 0.0])
    }

    /// A pass that samples the reduced image at `count` places, and may call `detail_at`. Its inputs are that image
    /// and the grid, and its values are the grid's scale, the image's size and the count.
    pub fn sampled_by(&self, graph: &Graph, name: &'static str, kernel: Kernel, count: Size) -> Pass {
        let size = graph.size(self.reduced);
        let [x, y] = size.scale_to(self.cells);
        // In a coarse draft one pixel covers several cells.
        let margin = x.max(y).ceil() as i32 + 1;
        let [across, down] = count.scale_to(self.cells).map(|scale| Span::Scale { scale, offset: 0.0, margin });
        Pass::kernel(name, with_grid_code(kernel))
            .reading(self.reduced, Reach::resized(size, count))
            .reading(self.node, Reach::new(across, down))
            .size(count)
            .arg([x, y, 0.0, 0.0])
            .arg(size)
            .arg(count)
    }
}

/// There are few cells and each takes long, so a GPU gets them in small groups, which spread over all of it.
fn cell_kernel(graph: &Graph) -> Kernel {
    let shapes = graph.shapes;
    let shape = if shapes.cpu { shapes.each_pixel() } else { Shape::each(shapes.group([32, 1]), [1, 1]) };
    with_grid_code(Kernel::new(code!("shared/surroundings"), "surroundings", shape))
}

/// Each before those that it needs.
fn grid_code() -> [Code; 4] {
    [code!("shared/grid"), code!("shared/stops"), code!("shared/light"), code!("shared/color")]
}

fn with_grid_code(kernel: Kernel) -> Kernel {
    grid_code().into_iter().fold(kernel, Kernel::including)
}
