//! Works back from one wanted region to the regions of each stage that are not in the cache.

use std::cmp::Reverse;
use std::sync::Arc;

use super::buffers::{Piece, buffer_bytes};
use super::store::Store;
use crate::plan::{PixelFormat, Rect, Stage, StageWork};

/// A region of one stage's result, on the host.
pub struct Spill {
    pub stage: usize,
    pub rect: Rect,
    pub bytes: Vec<u8>,
}

/// A smaller overlap is cheaper to compute again than to copy.
const MIN_OVERLAP: usize = 4096;
const MAX_GAPS: usize = 16;

/// The work of moving these bytes, in `float4` copies of one pixel.
pub fn copy_work(bytes: usize) -> f64 {
    bytes as f64 / PixelFormat::RGBA.bytes() as f64
}

/// A part of a new piece that a cached one already holds.
pub struct Overlap {
    pub from: Arc<Piece>,
    pub rect: Rect,
}

/// How one new piece is filled: what can be copied into it, and what must be computed.
pub struct Fill {
    pub stage: usize,
    pub rect: Rect,
    pub overlaps: Vec<Overlap>,
    pub gaps: Vec<Rect>,
    /// All of it is uploaded from the stage's spill.
    pub is_spilled: bool,
}

impl Fill {
    fn new(stages: &[Stage], store: &Store, index: usize, rect: Rect) -> Self {
        let stage = &stages[index];
        let rect = if stage.is_whole() { stage.size.rect() } else { rect };
        let mut fill = Self { stage: index, rect, overlaps: Vec::new(), gaps: vec![rect], is_spilled: false };
        if stage.is_whole() || matches!(stage.task, StageWork::Upload(_)) {
            return fill;
        }
        fill.take_overlaps(store.pieces(stage.key));
        for (input, reach) in &stage.inputs {
            fill.gaps = fill.gaps.into_iter().flat_map(|gap| reach.parts(gap, stages[*input].size)).collect();
        }
        fill
    }

    /// Takes what is worth copying from these pieces out of the gaps, the largest first.
    fn take_overlaps<'a>(&mut self, pieces: impl Iterator<Item = &'a Arc<Piece>>) {
        let overlap =
            |from: &Arc<Piece>| Some(Overlap { rect: from.rect.intersection(self.rect)?, from: from.clone() });
        let mut candidates: Vec<Overlap> = pieces.filter_map(overlap).collect();
        candidates.sort_by_key(|overlap| Reverse(overlap.rect.pixels()));
        for overlap in candidates {
            let left: Vec<Rect> = self.gaps.iter().flat_map(|gap| gap.without(overlap.rect)).collect();
            let worthwhile = area(&self.gaps).div_ceil(8).clamp(1, MIN_OVERLAP);
            if area(&self.gaps) - area(&left) >= worthwhile {
                self.overlaps.push(overlap);
                self.gaps = left;
            }
        }
        if self.gaps.len() > MAX_GAPS {
            self.gaps = self.gaps.drain(..).reduce(Rect::union).into_iter().collect();
        }
    }

    pub fn bytes(&self, stages: &[Stage]) -> usize {
        buffer_bytes(self.rect.pixels() * stages[self.stage].format.bytes())
    }

    pub fn work(&self, stages: &[Stage]) -> f64 {
        let stage = &stages[self.stage];
        let copied: usize = self.overlaps.iter().map(|overlap| overlap.rect.pixels()).sum();
        area(&self.gaps) as f64 * f64::from(stage.cost) + copy_work(copied * stage.format.bytes())
    }
}

pub struct Schedule {
    /// Inputs first.
    pub fills: Vec<Fill>,
    /// By stage. Holding them keeps them from being evicted.
    pub hits: Vec<Vec<Arc<Piece>>>,
    /// By stage: the last fill that reads it.
    pub last_reader: Vec<Option<usize>>,
}

impl Schedule {
    /// For `rect` of the stage numbered `root`.
    pub fn new(stages: &[Stage], store: &Store, spill: Option<&Spill>, root: usize, rect: Rect) -> Self {
        let mut wanted: Vec<Vec<Rect>> = vec![Vec::new(); root + 1];
        let mut hits = vec![Vec::new(); root + 1];
        let mut fills = Vec::new();
        wanted[root].push(rect);
        for (index, stage) in stages[..=root].iter().enumerate().rev() {
            let mut missing = Vec::new();
            for rect in std::mem::take(&mut wanted[index]) {
                if let Some(piece) = store.pieces(stage.key).find(|piece| piece.rect.contains(rect)) {
                    hits[index].push(Arc::clone(piece));
                } else if index == root {
                    missing.push(rect);
                } else {
                    // A margin is added only to what must be computed anyway.
                    let margin = match stage.frontier {
                        Some(margin) if !Fill::new(stages, store, index, rect).gaps.is_empty() => margin,
                        _ => 0,
                    };
                    let is_spilled = spill.is_some_and(|spill| spill.stage == index);
                    merge(&mut missing, if is_spilled { rect } else { rect.grown(margin, stage.size) });
                }
            }
            for rect in missing {
                if spill.is_some_and(|spill| spill.stage == index && spill.rect.contains(rect)) {
                    fills.push(Fill { stage: index, rect, overlaps: Vec::new(), gaps: Vec::new(), is_spilled: true });
                    continue;
                }
                let fill = Fill::new(stages, store, index, rect);
                for &gap in &fill.gaps {
                    for (input, reach) in &stage.inputs {
                        wanted[*input].push(reach.needs(gap, stages[*input].size));
                    }
                }
                fills.push(fill);
            }
        }
        fills.reverse();
        let mut last_reader = vec![None; root + 1];
        for (index, fill) in fills.iter().enumerate() {
            for (input, _) in &stages[fill.stage].inputs {
                last_reader[*input] = Some(index);
            }
        }
        Self { fills, hits, last_reader }
    }

    /// In `float4` copies of one pixel.
    pub fn work(&self, stages: &[Stage]) -> f64 {
        self.fills.iter().map(|fill| fill.work(stages)).sum()
    }

    /// By fill: what the new pieces take while it runs.
    pub fn live_bytes(&self, stages: &[Stage]) -> Vec<usize> {
        let mut freed_after = vec![0; self.fills.len()];
        let mut by_fill = Vec::with_capacity(self.fills.len());
        let mut live = 0;
        for (index, fill) in self.fills.iter().enumerate() {
            live += fill.bytes(stages);
            by_fill.push(live);
            freed_after[self.last_reader[fill.stage].unwrap_or(index)] += fill.bytes(stages);
            live -= freed_after[index];
        }
        by_fill
    }

    /// The most that its new pieces take at one time.
    pub fn peak_bytes(&self, stages: &[Stage]) -> usize {
        self.live_bytes(stages).into_iter().max().unwrap_or(0)
    }

    pub fn largest_bytes(&self, stages: &[Stage]) -> usize {
        self.fills.iter().map(|fill| fill.bytes(stages)).max().unwrap_or(0)
    }
}

fn area(rects: &[Rect]) -> usize {
    rects.iter().map(|rect| rect.pixels()).sum()
}

/// Adds `rect`, joined with any that it nearly forms a rectangle with. The two strips of a pan stay apart.
fn merge(rects: &mut Vec<Rect>, mut rect: Rect) {
    let nearly_a_rectangle = |a: Rect, b: Rect| 4 * a.union(b).pixels() <= 5 * (a.pixels() + b.pixels());
    while let Some(index) = rects.iter().position(|&other| nearly_a_rectangle(rect, other)) {
        rect = rect.union(rects.swap_remove(index));
    }
    rects.push(rect);
}
