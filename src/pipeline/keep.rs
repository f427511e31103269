//! Chooses the stages whose results go into the cache.

use super::schedule::Schedule;
use crate::plan::{Stage, StageWork};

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
        return stages.iter().map(serves_later_tiles).collect();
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
