//! The passes of a Laplacian pyramid.

use super::{add, kernel};
use crate::plan::{Graph, Node, Pass, Reach, Span, code};

/// What a pass reads of the next level.
pub const COARSER: Reach = Reach::both(Span::Scale { scale: 0.5, offset: 0.0, margin: 1 });

pub fn halved(graph: &mut Graph, level: Node) -> Node {
    let pass = Pass::kernel("halve", kernel(graph, code!("merge/pyramid"), "halve"));
    let reach = Reach::both(Span::Scale { scale: 2.0, offset: 0.0, margin: 1 });
    add(graph, pass.reading(level, reach).size(graph.size(level).at_level(1)).cost(3.0))
}

pub fn smoothed(graph: &mut Graph, level: Node) -> Node {
    let pass = Pass::kernel("smooth", kernel(graph, code!("merge/pyramid"), "smooth"));
    add(graph, pass.reading(level, Reach::halo(2, 2)).cost(4.0))
}

/// The sum of all bands, of which the finest is first.
pub fn collapsed(graph: &mut Graph, bands: &[Node]) -> Node {
    let sum = bands.iter().rev().copied().reduce(|coarser, band| {
        let pass = Pass::kernel("join the bands", kernel(graph, code!("merge/pyramid"), "add_band"));
        add(graph, pass.input(band).reading(coarser, COARSER).cost(1.5))
    });
    sum.expect("a pyramid has a level")
}
