//! Works back from one wanted region to the regions of each stage that are not in the cache.

use std::rc::Rc;

use super::store::{Piece, Store, buffer_bytes};
use crate::plan::{Format, Rect, Stage, Task};

/// A smaller overlap is cheaper to compute again than to copy.
const MIN_OVERLAP: usize = 4096;
const MAX_GAPS: usize = 16;

/// One new piece: what can be copied into it, and what must be computed.
pub struct Job {
    pub stage: usize,
    pub rect: Rect,
    pub overlaps: Vec<(Rc<Piece>, Rect)>,
    pub gaps: Vec<Rect>,
}

impl Job {
    pub fn bytes(&self, stages: &[Stage]) -> usize {
        buffer_bytes(self.rect.pixels() * stages[self.stage].format.bytes())
    }

    pub fn work(&self, stages: &[Stage]) -> f64 {
        let stage = &stages[self.stage];
        let computed: usize = self.gaps.iter().map(|gap| gap.pixels()).sum();
        let copied: usize = self.overlaps.iter().map(|(_, common)| common.pixels()).sum();
        computed as f64 * f64::from(stage.cost) + (copied * stage.format.bytes()) as f64 / Format::RGBA.bytes() as f64
    }
}

pub struct Schedule {
    /// Inputs first.
    pub jobs: Vec<Job>,
    /// By stage. Holding them keeps them from being evicted.
    pub hits: Vec<Vec<Rc<Piece>>>,
    /// By stage: the last job that reads it.
    pub last_reader: Vec<Option<usize>>,
}

impl Schedule {
    pub fn new(stages: &[Stage], store: &Store, root: usize, rect: Rect) -> Self {
        let mut wanted: Vec<Vec<Rect>> = vec![Vec::new(); root + 1];
        let (mut jobs, mut hits) = (Vec::new(), vec![Vec::new(); root + 1]);
        wanted[root].push(rect);
        for (index, stage) in stages[..=root].iter().enumerate().rev() {
            let mut missing = Vec::new();
            for rect in std::mem::take(&mut wanted[index]) {
                match store.pieces(stage.key).find(|piece| piece.rect.contains(rect)) {
                    Some(piece) => hits[index].push(Rc::clone(piece)),
                    None if index == root => missing.push(rect),
                    None => {
                        let margin = stage.frontier.filter(|_| !job(stages, store, index, rect).gaps.is_empty());
                        merge(&mut missing, rect.grown(margin.unwrap_or(0), stage.size));
                    }
                }
            }
            for rect in missing {
                let job = job(stages, store, index, rect);
                for (gap, &(input, ref reach)) in
                    job.gaps.iter().flat_map(|gap| stage.inputs.iter().map(move |i| (gap, i)))
                {
                    wanted[input].push(reach.needs(*gap, stages[input].size));
                }
                jobs.push(job);
            }
        }
        jobs.reverse();
        let mut last_reader = vec![None; root + 1];
        for (index, job) in jobs.iter().enumerate() {
            stages[job.stage].inputs.iter().for_each(|&(input, _)| last_reader[input] = Some(index));
        }
        Self { jobs, hits, last_reader }
    }

    /// In `float4` copies of one pixel.
    pub fn work(&self, stages: &[Stage]) -> f64 {
        self.jobs.iter().map(|job| job.work(stages)).sum()
    }

    /// The most that its new pieces take at one time.
    pub fn peak_bytes(&self, stages: &[Stage]) -> usize {
        let mut freed = vec![0; self.jobs.len()];
        let (mut live, mut peak) = (0, 0);
        for (index, job) in self.jobs.iter().enumerate() {
            live += job.bytes(stages);
            peak = peak.max(live);
            freed[self.last_reader[job.stage].unwrap_or(index)] += job.bytes(stages);
            live -= freed[index];
        }
        peak
    }

    pub fn largest_bytes(&self, stages: &[Stage]) -> usize {
        self.jobs.iter().map(|job| job.bytes(stages)).max().unwrap_or(0)
    }
}

/// Adds `rect`, joined with any that it nearly forms a rectangle with. The two strips of a pan stay apart.
fn merge(rects: &mut Vec<Rect>, mut rect: Rect) {
    while let Some(index) =
        rects.iter().position(|other| 4 * rect.union(*other).pixels() <= 5 * (rect.pixels() + other.pixels()))
    {
        rect = rect.union(rects.swap_remove(index));
    }
    rects.push(rect);
}

fn job(stages: &[Stage], store: &Store, index: usize, rect: Rect) -> Job {
    let stage = &stages[index];
    let (mut overlaps, mut gaps) = (Vec::new(), vec![rect]);
    if stage.is_whole() {
        return Job { stage: index, rect: stage.size.rect(), overlaps, gaps: vec![stage.size.rect()] };
    }
    if matches!(stage.task, Task::Run(_)) {
        let mut candidates: Vec<_> =
            store.pieces(stage.key).filter_map(|piece| Some((piece, piece.rect.intersection(rect)?))).collect();
        candidates.sort_by_key(|(_, common)| std::cmp::Reverse(common.pixels()));
        for (piece, common) in candidates {
            let area = |rects: &[Rect]| rects.iter().map(|rect| rect.pixels()).sum::<usize>();
            let left: Vec<Rect> = gaps.iter().flat_map(|gap| gap.without(common)).collect();
            if area(&gaps) - area(&left) >= MIN_OVERLAP.min(area(&gaps).div_ceil(8)).max(1) {
                overlaps.push((Rc::clone(piece), common));
                gaps = left;
            }
        }
        if gaps.len() > MAX_GAPS {
            gaps = gaps.into_iter().reduce(Rect::union).into_iter().collect();
        }
    }
    for &(input, ref reach) in &stage.inputs {
        gaps = gaps.into_iter().flat_map(|gap| reach.parts(gap, stages[input].size)).collect();
    }
    Job { stage: index, rect, overlaps, gaps }
}
