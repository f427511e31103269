//! The passes from a colour filter mosaic to the camera's RGB: a demosaic, or binning for a draft.

use super::kriging::{self, RADIUS, RADIUS_SQUARED};
use super::pattern::{PERIOD, Pattern, colors};
use super::{Levels, highlights, inset};
use crate::plan::{Code, Graph, Kernel, Node, Pass, PixelFormat, Reach, Shape, Size, Span, Table, code};

/// Pixels added around the levelled mosaic: a whole period, and no fewer than the later passes read.
const MARGIN: i32 = PERIOD;
/// The margin's outermost pixel comes from its mirror image, and from the searches around that.
const MARGIN_REACH: i32 = 2 * MARGIN + 4 + KIN_REACH;
/// A GPU's work item guesses this many pixels at once, each a period below the last.
const ROWS_AT_ONCE: i32 = 4;

/// A sample that may be stuck is compared with this many of its colour, which lie no further away than this.
const KIN: usize = 8;
const KIN_REACH: i32 = 4;
/// In deviations of the noise: how far it must stand out from them, besides a share of their level.
const STUCK_MARGIN: f64 = 3.0;

/// A white-balanced mosaic with a margin.
pub struct Levelled {
    /// The square root of each sample.
    roots: Node,
    full: Size,
    pattern: Pattern,
}

impl Levelled {
    /// With a `noise`, which is the deviation of a root, stuck samples are mended too.
    pub fn new(graph: &mut Graph, levels: &Levels, noise: Option<f64>) -> Self {
        let full = levels.samples.size;
        let needs = [code!("raw/bilinear"), code!("raw/highlights"), code!("raw/hot_pixels")];
        let kernel = levels.kernel(graph, &needs, code!("raw/mosaic_levels"), "mosaic_levels");
        let kernel = kernel.define("MARGIN", MARGIN).define("KIN", KIN as i32);
        let pass = highlights::rebuilding_pass(graph, levels, kernel, inset(-MARGIN, MARGIN_REACH), MARGIN);
        let pass = pass.arg(kin(levels.pattern)).arg(STUCK_MARGIN * noise.unwrap_or(0.0));
        let roots = graph.add(pass.size(grown(full, MARGIN)).format(PixelFormat::floats(1)).cost(3.0).scratch());
        Self { roots, full, pattern: levels.pattern }
    }

    /// Each pass uses up some of the margin, so none of them meets an edge.
    pub fn demosaic(&self, graph: &mut Graph) -> Node {
        let part = |entry, pass: i32, inset: i32| {
            kernel(graph, code!("raw/demosaic"), entry).define("PASS", pass).define("INSET", inset)
        };
        let [mut guess, score, mix] =
            [part("demosaic_guess", 0, MARGIN - 2), part("demosaic_score", 1, 1), part("demosaic_mix", 2, 1)];
        if !graph.shapes.cpu {
            let group = graph.shapes.group([64, 2]);
            guess.shape = Shape::new(group, [group[0], PERIOD * ROWS_AT_ONCE]);
        }
        let guess = guess.define("ROWS_AT_ONCE", if graph.shapes.cpu { 1 } else { ROWS_AT_ONCE });
        let guess = guess.define("RADIUS", RADIUS).define("RADIUS_SQUARED", RADIUS_SQUARED);
        let pass = Pass::kernel("demosaic guesses", guess.define("TAPS", kriging::disc().count() as i32));
        let pass = pass.reading(self.roots, inset(MARGIN - 2, RADIUS)).arg(colors(self.pattern));
        let pass = pass.arg(kriging::taps(self.pattern)).size(grown(self.full, 2)).format(PixelFormat::floats(12));
        let guesses = graph.add(pass.cost(8.0).scratch().conversion());
        let pass = Pass::kernel("demosaic scores", score).reading(guesses, inset(1, 1));
        let scores = graph.add(pass.size(grown(self.full, 1)).cost(4.0).scratch().conversion());
        let pass = Pass::kernel("demosaic", mix).reading(scores, inset(1, 1)).reading(guesses, inset(2, 0));
        graph.add(pass.size(self.full).cost(5.0).conversion())
    }

    /// For a `level` of 1 or 2.
    pub fn bin(&self, graph: &mut Graph, level: u32) -> Node {
        let step: i32 = 1 << level;
        let kernel = kernel(graph, code!("raw/mosaic_bin"), "mosaic_bin").define("STEP", step).define("MARGIN", MARGIN);
        let reach = Reach::both(Span::Scale { scale: step.into(), offset: MARGIN.into(), margin: 1 });
        let pass = Pass::kernel("bin", kernel).reading(self.roots, reach).arg(colors(self.pattern));
        let cost = (step + 2).pow(2) as f32 / 2.0;
        graph.add(pass.size(self.full.at_level(level)).cost(cost).conversion())
    }
}

fn kernel(graph: &Graph, code: Code, entry: &'static str) -> Kernel {
    let kernel = Kernel::new(code, entry, graph.shapes.each_pixel());
    kernel.including(code!("raw/mosaic")).including(code!("raw/roots")).define("PERIOD", PERIOD)
}

/// For each site, the offsets of the nearest samples of its colour.
fn kin(pattern: Pattern) -> Table {
    let color_at = |x: i32, y: i32| pattern[(y.rem_euclid(PERIOD) * PERIOD + x.rem_euclid(PERIOD)) as usize];
    let side = || -KIN_REACH..=KIN_REACH;
    let mut offsets: Vec<[i32; 2]> = side().flat_map(|j| side().map(move |i| [i, j])).collect();
    offsets.sort_by_key(|[i, j]| i * i + j * j);
    let mut table = Vec::new();
    for site in 0..PERIOD * PERIOD {
        let [x, y] = [site % PERIOD, site / PERIOD];
        let alike = offsets[1..].iter().filter(|[i, j]| color_at(x + i, y + j) == color_at(x, y));
        table.extend(alike.take(KIN).flatten().map(|&offset| offset as f32));
    }
    Table::new(table)
}

fn grown(size: Size, margin: i32) -> Size {
    Size::new(size.width + 2 * margin, size.height + 2 * margin)
}
