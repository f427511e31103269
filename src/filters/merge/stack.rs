//! A focus stack as one picture that is sharp throughout.

use super::pyramid::{COARSER, collapsed, halved, smoothed};
use super::{Canvas, Photos, Placement, add, kernel};
use crate::plan::{Graph, Node, Pass, Reach, code};

/// The top level is about this long.
const TOP_SIDE: i32 = 64;
/// How much more the energy of each finer band counts.
const FINER_WEIGHT: f64 = 2.0;

#[derive(Clone)]
pub struct Stack {
    /// By photo.
    pub slices: Vec<Placement>,
}

impl Stack {
    pub(super) fn build(&self, graph: &mut Graph, canvas: Canvas, photos: Photos<'_>) -> Result<Node, String> {
        let count = (canvas.size.width.max(canvas.size.height) / TOP_SIDE).max(1).ilog2().clamp(3, 5) as usize;
        let mut means = vec![None; count + 1];
        let mut darkest = None;
        for (index, placement) in self.slices.iter().enumerate() {
            let image = placement.source(graph, index, canvas, photos)?;
            let slice = placement.build(graph, image, canvas, true);
            darkest = Some(darkest.map_or(slice, |so_far| {
                add(graph, pass(graph, "find the darkest", "darkest").input(so_far).input(slice))
            }));
            add_slice(graph, slice, &mut means);
        }
        let sharp = collapsed(graph, &means.into_iter().flatten().collect::<Vec<_>>());
        let finish = Pass::point("finish", code!("merge/finish"), "merged_above");
        Ok(add(graph, finish.input(sharp).input(darkest.ok_or("a stack needs a slice")?)))
    }
}

fn pass(graph: &Graph, name: &'static str, entry: &'static str) -> Pass {
    Pass::kernel(name, kernel(graph, code!("merge/stack"), entry)).cost(2.0)
}

/// `means` has each band's so far, and last the top level's.
fn add_slice(graph: &mut Graph, slice: Node, means: &mut [Option<Node>]) {
    let choose = |graph: &mut Graph, mean: &mut Option<Node>, band: Node, level: Node, energy: Node| {
        let is_top = band == level;
        let (reach, scale) = if is_top { (Reach::halo(1, 1), 1.0) } else { (COARSER, 0.5) };
        let energy = smoothed(graph, energy);
        let pass = pass(graph, "take the sharpest", "add_slice").input(mean.unwrap_or(band)).input(band).input(level);
        *mean =
            Some(add(graph, pass.reading(energy, reach).arg([scale, scale, 0.0, 0.0]).arg(mean.is_none()).cost(4.0)));
    };
    let Some((top, bands)) = means.split_last_mut() else { return };
    let (mut level, mut energy) = (slice, slice);
    for mean in bands {
        let coarser = halved(graph, level);
        let split = pass(graph, "split into bands", "band").input(level).reading(coarser, COARSER).input(energy);
        let band = add(graph, split.arg(if level == slice { 0.0 } else { FINER_WEIGHT }));
        energy = halved(graph, band);
        choose(graph, mean, band, level, energy);
        level = coarser;
    }
    choose(graph, top, level, level, energy);
}
