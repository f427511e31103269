//! The passes that find which colour clipped highlights had, and those that rebuild them.
//!
//! Their grid is anchored to the photo and is made from all of it, so that every tile and every draft agrees.

use super::levels::{Levels, lanes};
use crate::plan::{Graph, Kernel, Node, Pass, PixelFormat, Reach, Size, Span, code};

/// Along the photo's longer side, at most.
const CELLS: i32 = 192;
/// In samples. Each cell has five spots of three samples across, of which the outer two are shared.
const SMALLEST_CELL: i32 = 12;
/// Far cells are summed in squares of this side.
const POOL: i32 = 8;
/// As in `stored.cl`.
const MAX_LIGHT: f32 = 1e6;
const SUMS: PixelFormat = PixelFormat::floats(16);

struct HighlightColors {
    /// One colour for each cell.
    grid: Node,
    cell: i32,
}

impl HighlightColors {
    /// Cells for each sample.
    fn scale(&self) -> f64 {
        f64::from(self.cell).recip()
    }

    /// For a reader that has a margin of up to half a cell, which it fills with a mirror image.
    fn reach(&self, margin: i32) -> Reach {
        Reach::both(Span::Scale { scale: self.scale(), offset: -f64::from(margin) * self.scale(), margin: 3 })
    }
}

/// A pass like [`Levels::pass`], of a kernel that rebuilds highlights and whose output is `margin` larger on every side.
pub fn rebuilding_pass(graph: &mut Graph, levels: &Levels, kernel: Kernel, reach: Reach, margin: i32) -> Pass {
    let colors = colors(graph, levels);
    let limit = levels.limit.unwrap_or([MAX_LIGHT; 3]);
    let pass = levels.pass("levels", kernel, reach).reading(colors.grid, colors.reach(margin));
    pass.arg(colors.scale()).arg(levels.limit.is_none()).arg(lanes(limit)).uneven(6.0)
}

/// The light of a sensor that needs no demosaic.
pub fn rebuilt_pixels(graph: &mut Graph, levels: &Levels) -> Node {
    let needs = [code!("raw/bilinear"), code!("raw/highlights")];
    let kernel = levels.kernel(graph, &needs, code!("raw/pixel_levels"), "pixel_levels");
    let pass = rebuilding_pass(graph, levels, kernel, Reach::POINT, 0);
    graph.add(pass.cost(1.5))
}

fn colors(graph: &mut Graph, levels: &Levels) -> HighlightColors {
    let size = levels.samples.size;
    let cell = blocks(size.width.max(size.height), CELLS).max(SMALLEST_CELL);
    let cells = Size::new(blocks(size.width, cell), blocks(size.height, cell));
    let file = code!("raw/highlight_colors");

    let kernel = levels.kernel(graph, &[code!("shared/color")], file, "highlight_rims");
    let kernel = kernel.define("PASS", 0).define("MOSAIC", levels.is_mosaic);
    let reach = Reach::both(Span::Scale { scale: cell.into(), offset: 0.0, margin: 3 });
    let rims = graph.add(levels.pass("highlights' rims", kernel, reach).arg(cell).size(cells).format(SUMS).cost(300.0));

    let shape = graph.shapes.each_pixel();
    let on_grid = |entry, pass: i32| {
        let kernel = Kernel::new(file, entry, shape).including(code!("shared/color")).including(code!("raw/roots"));
        kernel.define("PASS", pass).define("POOL", POOL)
    };
    let pass = Pass::kernel("pool rims", on_grid("highlight_pools", 1));
    let pass = pass.reading(rims, Reach::both(Span::Blocks { output: 1, input: POOL }));
    let pass = pass.size(Size::new(blocks(cells.width, POOL), blocks(cells.height, POOL)));
    let pools = graph.add(pass.format(SUMS).cost(100.0).scratch().conversion());

    let pass = Pass::kernel("highlights' colours", on_grid("highlight_colors", 2));
    let pass = pass.reading(rims, Reach::WHOLE).reading(pools, Reach::WHOLE);
    HighlightColors { grid: graph.add(pass.cost(300.0).uneven(50.0).conversion()), cell }
}

/// How many blocks of this side cover a length.
fn blocks(length: i32, side: i32) -> i32 {
    (length + side - 1) / side
}
