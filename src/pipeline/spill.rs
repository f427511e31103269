//! Breaks a long chain of wide filters in two, by parking a stage's result in the host's memory.
//!
//! Halos add up along a chain, until a tile of any size needs most of the photo and each tile repeats most of the work.
//! A tile that starts from a spill has only the halos that come after it.

use super::run::Run;
use super::schedule::Schedule;
use crate::plan::{Rect, Stage};

/// Tiles may multiply the work by this much before a spill is better.
const MAX_REPETITION: f64 = 2.0;
/// One is read while the next is written, so the host needs twice this. It holds 134 megapixels of `float4`.
const MAX_SPILL_BYTES: usize = 2 << 30;

impl Run<'_> {
    /// The stage and its region to spill before `region` of `root` is computed, if its tiles would repeat too much.
    pub fn choose_spill(&self, root: usize, region: Rect) -> Option<(usize, Rect)> {
        let schedule = self.schedule(root, region);
        let mut links = links(self.stages, &schedule, root);
        links.retain(|(stage, rect)| rect.pixels() * self.stages[*stage].format.bytes() <= MAX_SPILL_BYTES);
        // Only ever forwards, so that two spills cannot keep replacing each other.
        links.retain(|(stage, _)| self.spill.as_ref().is_none_or(|spill| spill.stage < *stage));
        // Each half of the chain is judged again in its turn.
        let middle = *links.get(links.len() / 2)?;
        self.tiles_repeat_too_much(schedule, root, region).then_some(middle)
    }

    /// Halves the region until its hungriest tile fits, without computing anything, and sees what that adds.
    fn tiles_repeat_too_much(&self, mut schedule: Schedule, root: usize, mut tile: Rect) -> bool {
        let mut repetition = 1.0;
        while !self.fits(&schedule) {
            let Some(cut) = self.best_cut(root, tile, true) else { return true };
            repetition *= cut.work / schedule.work(self.stages);
            if repetition > MAX_REPETITION {
                return true;
            }
            tile = cut.hungrier_half;
            schedule = self.schedule(root, tile);
        }
        false
    }
}

/// The stages at which the chain can be broken, each with the region that is needed of it. Such a stage has a halo at
/// or before it, and every earlier result that has one or is spilled reaches the root through it alone.
fn links(stages: &[Stage], schedule: &Schedule, root: usize) -> Vec<(usize, Rect)> {
    let mut has_halo = vec![false; root + 1];
    let mut links = Vec::new();
    // The last stage that reads any of those earlier results.
    let mut read_until = 0;
    for fills in schedule.fills.chunk_by(|a, b| a.stage == b.stage) {
        let stage = fills[0].stage;
        let is_computed = fills.iter().any(|fill| !fill.gaps.is_empty());
        let mut inputs = stages[stage].inputs.iter();
        has_halo[stage] = is_computed && inputs.any(|(input, reach)| has_halo[*input] || reach.widest_halo() > 0);
        if has_halo[stage] && stage != root && read_until <= stage {
            links.push((stage, fills.iter().map(|fill| fill.rect).fold(fills[0].rect, Rect::union)));
        }
        if has_halo[stage] || fills.iter().any(|fill| fill.is_spilled) {
            let last_reader = schedule.last_reader[stage].map_or(stage, |index| schedule.fills[index].stage);
            read_until = read_until.max(last_reader);
        }
    }
    links
}
