//! Covers a hole with patches from the live image, and hides their seams. `analysis` has found the patches.

use std::sync::Arc;

use super::patches::{PatchRun, Patches};
use crate::filters::recent::Recent;
use crate::filters::{
    Answer, Context, FOUND_FOR, Filter, Kind, KnownAnswer, Number, NumbersShape, Param, Role, RowsKind, Values, grey,
};
use crate::plan::{Encoding, Graph, Image, Kernel, Node, Pass, Reach, Rect, Size, Span, Table, code};

/// The side of the blocks in which the kernels find a pixel's offset.
const BLOCK: i32 = 16;
static PLACE: NumbersShape = NumbersShape { row_counts: &[0, 1], columns: 2, example: "0.25 0.5" };

pub static FILTER: Filter = Filter {
    name: "remove",
    title: "Remove",
    help: "Erases what its mask covers, such as a passer-by or a wire, and fills the gap from the rest of the photo.",
    params: &[
        Param::number("seed", "Try", Number::new(0.0, 0.0, 1e6).step(1.0), "Another number gives another try.")
            .hidden(),
        Param::new(
            "source",
            "Source",
            Kind::Rows { kind: RowsKind::Numbers(&PLACE), default: "" },
            "The x and y of a place to fill from, in shares of the photo. Without one, all round the gap serves.",
        )
        .hidden(),
        Param::new("patches", "Patches", Kind::Answer, "Where each pixel comes from. Darkslide fills it in.").hidden(),
        FOUND_FOR,
    ],
    role: Role::Pixels { build, known: KNOWN },
};

/// The second pixel comes from the fifth, which is 0.01 darker than its neighbours, and takes on the light of its own.
/// The seam asks for 0.49, and four damped steps come within 0.05 / (1 + 2 trust)⁴ of that.
const KNOWN: KnownAnswer = KnownAnswer {
    settings: "patches=eNpjY2BgYETCzAwQAAAA8AAN",
    input: &[grey(0.5), grey(0.9), grey(0.5), grey(0.45), grey(0.44), grey(0.45)],
    expected: &[grey(0.5), grey(0.488436), grey(0.5), grey(0.45), grey(0.44), grey(0.45)],
};

/// The patches at one size, as the kernels read them.
struct Hole {
    /// The seams are worked out in this rectangle alone, with its corner as their origin.
    bounds: Rect,
    /// For each block of the bounds, a pair of numbers: its place among the blocks that have offsets, from 1, or 0.
    /// After those, each such block's offsets. An offset of nothing is a pixel outside the hole.
    offsets: Table,
    /// For each block that has offsets: its pixels, and those that cover them.
    blocks: Vec<(Rect, Rect)>,
    /// How often the bounds are halved before a cell is as wide as the hole.
    levels: u32,
}

impl Hole {
    fn new(patches: &Patches) -> Option<Self> {
        let bounds = patches.bounds()?;
        let grid = bounds.size().at_level(BLOCK.ilog2());
        let mut offsets = vec![0.0; 2 * grid.pixels()];
        let mut blocks: Vec<(Rect, Rect)> = Vec::new();
        for run in &patches.runs {
            let y = run.y - bounds.y0;
            for x in run.x - bounds.x0..run.x - bounds.x0 + run.length {
                let block = 2 * (y / BLOCK * grid.width + x / BLOCK) as usize;
                let pixel = PatchRun { x: x + bounds.x0, length: 1, ..*run };
                if offsets[block] == 0.0 {
                    blocks.push((pixel.rect(), pixel.source()));
                    offsets[block] = blocks.len() as f32;
                    offsets.resize(offsets.len() + 2 * (BLOCK * BLOCK) as usize, 0.0);
                }
                let number = offsets[block] as usize - 1;
                blocks[number] = (blocks[number].0.union(pixel.rect()), blocks[number].1.union(pixel.source()));
                let at = grid.pixels() + number * (BLOCK * BLOCK) as usize + (y % BLOCK * BLOCK + x % BLOCK) as usize;
                offsets[2 * at..][..2].copy_from_slice(&run.offset.map(|part| part as f32));
            }
        }
        let thickness = longest_stretch(patches, bounds, 0).min(longest_stretch(patches, bounds, 1));
        Some(Self { bounds, offsets: Table::new(offsets), blocks, levels: thickness.ilog2() + 1 })
    }

    /// What the pixels of a tile and their neighbours are covered with. The tile's origin lies at `origin`.
    fn sources(self: &Arc<Self>, origin: [i32; 2]) -> Reach {
        let hole = self.clone();
        Reach::mapped(move |tile| {
            let tile = tile.moved(origin).padded(1);
            let touching = hole.blocks.iter().filter(|(pixels, _)| pixels.intersection(tile).is_some());
            touching.map(|(_, source)| source.padded(1)).reduce(Rect::union).unwrap_or(tile)
        })
    }
}

/// The most pixels that the hole has in one row, for axis 0, or in one column.
fn longest_stretch(patches: &Patches, bounds: Rect, axis: usize) -> usize {
    let mut counts = vec![0; [bounds.ys().len(), bounds.xs().len()][axis]];
    for run in &patches.runs {
        for x in run.rect().xs() {
            counts[[run.y - bounds.y0, x - bounds.x0][axis] as usize] += 1;
        }
    }
    counts.into_iter().max().unwrap_or(0).max(1)
}

fn hole_at(answer: &Answer, size: Size) -> Result<Option<Arc<Hole>>, String> {
    // An edit may have many removals, each at the levels of a draft, a histogram and the exact picture.
    static HOLES: Recent<(Answer, Size), Option<Arc<Hole>>, 96> = Recent::new();
    HOLES.get((answer.clone(), size), || Ok(Hole::new(&Patches::from_answer(answer)?.at_size(size)).map(Arc::new)))
}

fn kernel(graph: &Graph, entry: &'static str, part: i32) -> Kernel {
    Kernel::new(code!("retouch/remove"), entry, graph.shapes.square()).define("BLOCK", BLOCK).define("PASS", part)
}

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let Some(answer) = values.answer("patches") else { return Ok(image) };
    let size = graph.size(image);
    let Some(hole) = hole_at(answer, size)? else { return Ok(image) };
    let image = graph.convert(image, Encoding::Encoded);
    let bounds = hole.bounds;
    let origin = [bounds.x0, bounds.y0];

    let seams = Pass::kernel("seams", kernel(graph, "remove_seams", 0))
        .reading(image, Reach::mapped(move |tile| tile.moved(origin).padded(1)))
        .reading(image, hole.sources(origin))
        .arg(hole.offsets.clone())
        .arg(bounds.corners())
        .arg(size);
    let seams = graph.add(seams.size(bounds.size()).cost(4.0).uneven(8.0).scratch());
    let correction = spread(graph, seams, hole.levels);

    let in_hole = Reach::mapped(move |tile| {
        let nothing = Rect::new(0..1, 0..1);
        tile.intersection(bounds).map_or(nothing, |part| part.moved(origin.map(|at| -at)))
    });
    let patch = Pass::kernel("remove", kernel(graph, "remove_patch", 3))
        .input(image)
        .reading(image, hole.sources([0; 2]))
        .reading(correction, in_hole)
        .arg(hole.offsets.clone())
        .arg(bounds.corners());
    Ok(graph.derive(image, patch.cost(1.2)))
}

/// What to add to each pixel of the hole so that no seam shows. It is solved on a coarser grid first.
fn spread(graph: &mut Graph, seams: Node, levels: u32) -> Node {
    let coarser = (levels > 0).then(|| {
        let halve = Pass::kernel("gather seams", kernel(graph, "remove_gather", 1));
        let halve = halve.reading(seams, Reach::both(Span::Scale { scale: 2.0, offset: 0.0, margin: 1 }));
        let halved = graph.add(halve.size(graph.size(seams).at_level(1)).cost(4.0).scratch());
        spread(graph, halved, levels - 1)
    });
    let relax = Pass::kernel("spread seams", kernel(graph, "remove_spread", 2))
        .reading(seams, Reach::halo(2, 2))
        .reading(coarser.unwrap_or(seams), Reach::both(Span::Scale { scale: 0.5, offset: 0.0, margin: 3 }))
        .arg(coarser.is_some());
    graph.add(relax.cost(12.0).uneven(16.0).scratch())
}
