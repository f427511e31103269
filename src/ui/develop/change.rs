//! What can be done to one step.

use crate::filters::{Channels, Value};
use crate::recipe::Step;

pub enum Change {
    Set(&'static str, Value),
    Channels(Channels),
    Enabled(bool),
    Reset,
    Duplicate,
    Delete,
    /// To stand before the step that now has this index.
    MoveBefore(usize),
}

impl Change {
    pub fn apply(self, steps: &mut Vec<Step>, index: usize) -> Result<(), String> {
        match self {
            Self::Set(key, value) => steps[index].set(key, value)?,
            Self::Channels(channels) => steps[index].channels = channels,
            Self::Enabled(enabled) => steps[index].enabled = enabled,
            Self::Reset => steps[index].reset(),
            Self::Duplicate => steps.insert(index + 1, steps[index].duplicate()),
            Self::Delete => drop(steps.remove(index)),
            Self::MoveBefore(target) => {
                let step = steps.remove(index);
                steps.insert(target - usize::from(target > index), step);
            }
        }
        Ok(())
    }
}
