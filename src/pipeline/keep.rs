//! Chooses the stages whose results go into the cache.

use super::schedule::Schedule;
use crate::plan::{Stage, StageWork};

/// In copies. Computing less than this again is quicker than filling fresh memory.
const WORTH_KEEPING: f32 = 6.0;

/// What a render wants to keep.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Results,
    /// The same, until the drag moves on.
    WhileDragging,
    /// Only what later tiles of this render would need again.
    Compact,
}

/// By stage, whether to keep its result. `whole` gives the schedule of the whole render, as if it were one tile.
///
/// If not all of them fit in `room`, a few are kept whole. Keeping all would fill the budget with each tile evicting the
/// tiles before it, and leave no stage that a later render could start from.
pub fn choose(stages: &[Stage], keep: Keep, room: usize, whole: impl FnOnce() -> Schedule) -> Vec<bool> {
    let is_result = |stage: &Stage| matches!(stage.task, StageWork::Run(_)) && !stage.scratch;
    let serves_later_tiles = |stage: &Stage| stage.is_whole() || (is_result(stage) && stage.format.bytes() <= 2);
    if keep == Keep::Compact {
        let mut kept: Vec<bool> = stages.iter().map(serves_later_tiles).collect();
        let mut left = room / 2;
        for index in needed_twice(stages).into_iter().rev().filter(|&index| is_result(&stages[index])) {
            let bytes = stages[index].size.pixels() * stages[index].format.bytes();
            if bytes <= left {
                left -= bytes;
                kept[index] = true;
            }
        }
        return kept;
    }
    let all: Vec<bool> = stages.iter().map(is_result).collect();
    if stages.iter().map(|stage| stage.size.pixels() * stage.format.bytes()).sum::<usize>() <= room {
        return all;
    }
    let mut bytes = vec![0; stages.len()];
    for fill in whole().fills.iter().filter(|fill| all[fill.stage]) {
        bytes[fill.stage] += fill.bytes(stages);
    }
    if bytes.iter().sum::<usize>() <= room {
        return all;
    }

    // The edited step's input saves the most. After it, the later a result is, the more changes it outlasts.
    let mut by_worth: Vec<usize> = (0..stages.len()).rev().filter(|&stage| all[stage]).collect();
    by_worth.sort_by_key(|&stage| stages[stage].frontier.is_none());
    let mut kept: Vec<bool> = stages.iter().map(serves_later_tiles).collect();
    // The rest is for the tiles to be computed in.
    let mut left = room / 4 * 3;
    for stage in by_worth {
        if bytes[stage] <= left {
            left -= bytes[stage];
            kept[stage] = true;
        }
    }
    kept
}

/// A pass over the whole image splits a render into two sweeps. These stages are computed in the first, at a cost that
/// is worth memory, and read again in the second.
fn needed_twice(stages: &[Stage]) -> Vec<usize> {
    let mut is_in_first_sweep: Vec<bool> = stages.iter().map(Stage::is_whole).collect();
    let mut is_read_in_second = vec![false; stages.len()];
    for (index, stage) in stages.iter().enumerate().rev() {
        let marks = if is_in_first_sweep[index] { &mut is_in_first_sweep } else { &mut is_read_in_second };
        for &(input, _) in &stage.inputs {
            marks[input] = true;
        }
    }
    let is_costly = |index: usize| {
        let work: f32 = stages[..=index].iter().map(|stage| stage.cost * stage.size.pixels() as f32).sum();
        work >= WORTH_KEEPING * stages[index].size.pixels() as f32
    };
    (0..stages.len())
        .filter(|&index| is_in_first_sweep[index] && is_read_in_second[index] && is_costly(index))
        .collect()
}
