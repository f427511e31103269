//! The passes from a colour filter mosaic to the camera's RGB: a demosaic, or binning for a draft.

use super::Levels;
use super::kriging::{self, PERIOD, Pattern, RADIUS, RADIUS_SQUARED};
use crate::io::Mosaic;
use crate::plan::{Code, Graph, Kernel, Node, Pass, Picture, PixelFormat, Reach, Size, Span, Table, code};

/// Pixels added around the levelled mosaic: a whole period, and no fewer than the later passes read.
const MARGIN: i32 = PERIOD;
/// The margin's outermost pixel comes from its mirror image, and from two searches around that.
const MARGIN_REACH: i32 = 2 * MARGIN + 4;

/// A white-balanced mosaic with a margin.
pub struct Levelled {
    /// The square root of each sample.
    roots: Node,
    full: Size,
    pattern: Pattern,
}

impl Levelled {
    pub fn new(graph: &mut Graph, picture: &Picture, sensor: &Mosaic, levels: &Levels) -> Self {
        let samples = super::sensor::samples(graph, picture);
        let full = samples.size;
        // The sensor's own pattern, repeated to fill the kernels' period.
        let own_period = sensor.period as usize;
        let pattern: Pattern = std::array::from_fn(|index| {
            let [x, y] = [index % PERIOD as usize, index / PERIOD as usize];
            sensor.pattern[y % own_period * own_period + x % own_period]
        });
        let kernel = kernel(graph, code!("raw/mosaic_levels"), "mosaic_levels").including(code!("raw/color"));
        let kernel = kernel.define("MARGIN", MARGIN).define("STORED_BYTES", samples.format.bytes() as i32);
        let pass = Pass::kernel("levels", kernel).reading(samples.node, inset(-MARGIN, MARGIN_REACH));
        let pass = levels.as_args(pass.arg(colors(pattern)).arg(full));
        let roots =
            graph.add(pass.size(grown(full, MARGIN)).format(PixelFormat::floats(1)).cost(3.0).scratch().conversion());
        Self { roots, full, pattern }
    }

    /// Each pass uses up some of the margin, so none of them meets an edge.
    pub fn demosaic(&self, graph: &mut Graph) -> Node {
        let part = |entry, pass: i32, inset: i32| {
            kernel(graph, code!("raw/demosaic"), entry).define("PASS", pass).define("INSET", inset)
        };
        let [guess, score, mix] =
            [part("demosaic_guess", 0, MARGIN - 2), part("demosaic_score", 1, 1), part("demosaic_mix", 2, 1)];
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
    Kernel::new(code, entry, graph.shapes.each_pixel()).including(code!("raw/mosaic")).define("PERIOD", PERIOD)
}

fn colors(pattern: Pattern) -> Table {
    Table::new(pattern.map(f32::from))
}

fn grown(size: Size, margin: i32) -> Size {
    Size::new(size.width + 2 * margin, size.height + 2 * margin)
}

/// Each output pixel reads `halo` around the input pixel that is `by` further right and down.
fn inset(by: i32, halo: i32) -> Reach {
    Reach::both(Span::Scale { scale: 1.0, offset: by.into(), margin: halo })
}
