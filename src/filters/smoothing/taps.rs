//! A weighted sum of any neighbours, which motion blur and convolution share.

use std::collections::BTreeMap;

use crate::plan::{Encoding, Graph, Image, Kernel, Pass, Reach, Rect, Shape, Table, code};

/// The prelude's `MAX_ENCODED` and `MAX_LINEAR`.
const MAX_ENCODED: f32 = 1e12;
const MAX_LINEAR: f32 = 1e28;
/// A run across must fit in local memory beside its tile.
const MAX_RUN: usize = 56;
/// On a GPU, starting a run across takes as long as starting this many runs down.
const ROW_RUN_COST: usize = 3;

/// An offset and its weight.
type Tap = ([i32; 2], f64);

/// The weight of the neighbour at each offset, in a graph's pixels.
pub struct Taps {
    weights: BTreeMap<[i32; 2], f64>,
    only_blurs: bool,
}

impl Taps {
    /// Takes offsets in the photo's pixels. A draft shares each weight among the pixels around its place.
    pub fn new(graph: &Graph, taps: impl IntoIterator<Item = Tap>) -> Self {
        let mut weights = BTreeMap::new();
        let mut only_blurs = true;
        for (offset, weight) in taps {
            only_blurs &= weight >= 0.0;
            let [columns, rows] = offset.map(|offset| {
                let place = graph.scaled(offset.into());
                let part = place - place.floor();
                [(place.floor() as i32, 1.0 - part), (place.floor() as i32 + 1, part)]
            });
            for (x, across) in columns {
                for (y, down) in rows {
                    *weights.entry([x, y]).or_insert(0.0) += weight * across * down;
                }
            }
        }
        weights.retain(|_, weight| (*weight as f32).is_normal());
        // With no weights there is no alpha to blur, and the pixel keeps its own.
        Self { only_blurs: only_blurs && !weights.is_empty(), weights }
    }

    /// Whether no weight is negative.
    pub fn only_blurs(&self) -> bool {
        self.only_blurs
    }

    /// The weights in runs of neighbours along `axis`, where 0 is x.
    fn runs(&self, axis: usize) -> Vec<Vec<Tap>> {
        let mut taps: Vec<Tap> = self.weights.iter().map(|(&offset, &weight)| (offset, weight)).collect();
        taps.sort_by_key(|(offset, _)| (offset[1 - axis], offset[axis]));
        let runs = taps.chunk_by(|(a, _), (b, _)| a[1 - axis] == b[1 - axis] && a[axis] + 1 == b[axis]);
        runs.flat_map(|run| run.chunks(MAX_RUN)).map(<[Tap]>::to_vec).collect()
    }

    /// Adds the pass, which also adds `bias` to each colour.
    pub fn apply(&self, graph: &mut Graph, name: &'static str, image: Image, bias: f64) -> Image {
        let shapes = graph.shapes;
        let [rows, columns] = [0, 1].map(|axis| self.runs(axis));
        let across = !shapes.cpu && ROW_RUN_COST * (rows.len() + 1) < columns.len();
        let (shape, runs) = match (shapes.cpu, across) {
            (true, _) => (Shape::new([1, 1], [128, 32]), columns),
            (false, true) => (Shape::each(shapes.group([64, 1]), [7, 1]), rows),
            (false, false) => (Shape::each(shapes.group([64, 2]), [1, 8]), columns),
        };
        let mut table = Vec::new();
        for run in &runs {
            let [x, y] = run[0].0;
            table.extend([x as f32, y as f32, run.len() as f32]);
            table.extend(run.iter().map(|(_, weight)| *weight as f32));
        }
        // The kernel reads one weight ahead.
        table.push(0.0);

        let pixel = |&[x, y]: &[i32; 2]| Rect::new(x..x + 1, y..y + 1);
        let read = self.weights.keys().map(pixel).fold(pixel(&[0, 0]), Rect::union);
        // A trail lies to one side, so a halo would ask for four times its area.
        let reach = Reach::mapped(move |out| {
            Rect::new(out.x0 + read.x0..out.x1 + read.x1 - 1, out.y0 + read.y0..out.y1 + read.y1 - 1)
        });
        let magnitude: f64 = self.weights.values().map(|weight| weight.abs()).sum();
        let kernel = Kernel::new(code!("smoothing/taps"), "sum_taps", shape).define("OPAQUE", image.opaque);
        let kernel = kernel.define("ACROSS", across).define("MAX_RUN", MAX_RUN as i32);
        let pass = Pass::kernel(name, kernel)
            .reading(image, reach)
            .arg(Table::new(table))
            .arg(runs.len() as i32)
            .arg(self.weights.values().sum::<f64>())
            .arg(if runs.is_empty() { 0.0 } else { magnitude.recip() })
            .arg(self.only_blurs)
            .arg(bias)
            .arg(if image.encoding == Encoding::Linear { MAX_LINEAR } else { MAX_ENCODED });
        graph.derive(image, pass.cost(1.0 + (self.weights.len() + 4 * runs.len()) as f32 / 60.0))
    }
}
