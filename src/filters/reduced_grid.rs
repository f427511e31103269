//! Takes an image to a grid with a cell for every few pixels, and back. A wide blur is computed there.
//!
//! The grid is anchored to the image, so tiles give the same bits. `kernels/shared/spline.cl` has its layout.

use crate::plan::{Graph, Kernel, Node, Pass, Reach, Shape, Size, Span, Table, code};

/// The cells that a line has beyond one for each block.
const OUTER_CELLS: i32 = 5;

pub struct ReducedGrid {
    /// A cell stands for 2^`shift` pixels each way.
    shift: i32,
    weights: Table,
}

impl ReducedGrid {
    /// What the way there and back adds to a blur's variance, in cells.
    pub const VARIANCE: f64 = 2.0 / 3.0;

    pub fn new(shift: i32) -> Self {
        let factor = 1 << shift;
        let spline = |t: f64| {
            let [edge, middle] = [|t: f64| t.powi(3), |t: f64| 4.0 - 6.0 * t * t + 3.0 * t.powi(3)];
            [edge(1.0 - t), middle(t), middle(1.0 - t), edge(t)].map(|weight| (weight / 6.0) as f32)
        };
        let weights = (0..factor).flat_map(|pixel| spline((f64::from(pixel) + 0.5) / f64::from(factor)));
        Self { shift, weights: Table::new(weights.collect::<Vec<f32>>()) }
    }

    fn factor(&self) -> f64 {
        f64::from(1 << self.shift)
    }

    /// Of `float4` or one-channel floats.
    pub fn reduce(&self, graph: &mut Graph, input: Node, opaque: bool) -> Node {
        let full = graph.size(input);
        let format = graph.format(input);
        let cells = |pixels: i32| ((pixels - 1) >> self.shift) + 1 + OUTER_CELLS;
        let span = Span::Scale { scale: self.factor(), offset: -2.5 * self.factor(), margin: 3 << (self.shift - 1) };
        let kernel = |shape| {
            Kernel::new(code!("shared/spline_reduce"), "spline_reduce", shape)
                .including(code!("shared/spline"))
                .define("OPAQUE", opaque || format.channels == 1)
        };
        let shapes = graph.shapes;
        let shape =
            if shapes.cpu { Shape::new([1, 1], [256, 32]) } else { Shape::each(shapes.group([128, 1]), [1, 12]) };
        let cost = self.factor() as f32 * f32::from(format.channels) / 4.0;

        let down = Pass::gather("reduce columns", kernel(shape).define("DOWN", 1))
            .reading(input, Reach::new(Span::Halo(0), span))
            .size(Size::new(full.width, cells(full.height)));
        let low = graph.add(self.with_values(down).arg(full.height).format(format).cost(cost).scratch());
        let across = Pass::kernel("reduce rows", kernel(shapes.each_pixel()))
            .reading(low, Reach::new(span, Span::Halo(0)))
            .size(Size::new(cells(full.width), cells(full.height)));
        graph.add(self.with_values(across).format(format).cost(cost))
    }

    pub fn enlarge(&self, graph: &mut Graph, cells: Node, full: Size, opaque: bool) -> Node {
        let format = graph.format(cells);
        let [widen, heighten] = match (format.channels, opaque) {
            (1, _) => ["widen_grey", "heighten_grey"],
            (_, true) => ["widen", "heighten_opaque"],
            (_, false) => ["widen", "heighten"],
        };
        let span = Span::Scale { scale: self.factor().recip(), offset: 3.0, margin: 2 };
        let pass = |name, function| {
            self.with_values(Pass::point(name, code!("shared/spline"), function)).positioned().format(format)
        };
        let across = pass("enlarge rows", widen).reading(cells, Reach::new(span, Span::Halo(0)));
        let wide = graph.add(across.size(Size::new(full.width, graph.size(cells).height)).cost(2.0).scratch());
        graph.add(pass("enlarge columns", heighten).reading(wide, Reach::new(Span::Halo(0), span)).size(full))
    }

    fn with_values(&self, pass: Pass) -> Pass {
        pass.arg(self.weights.clone()).arg(self.shift)
    }
}
