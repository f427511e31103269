//! The steps that the basic controls stand for.

use super::{Recipe, Step};
use crate::filters::basics::rank;
use crate::filters::{Filter, Value};

impl Recipe {
    /// The index of the first step of this filter that acts on the whole photo.
    pub fn basic(&self, filter: &Filter) -> Option<usize> {
        self.steps.iter().position(|step| step.is(filter) && step.mask.is_none())
    }

    /// The index of that step, after adding it or switching it on.
    pub fn ensure_basic(&mut self, filter: &'static Filter) -> usize {
        let index = self.basic(filter).unwrap_or_else(|| self.insert_in_order(Step::new(filter)));
        self.steps[index].enabled = true;
        index
    }

    pub fn set_basic(&mut self, filter: &'static Filter, key: &str, value: Value) -> Result<(), String> {
        let index = self.ensure_basic(filter);
        self.steps[index].set(key, value)
    }

    /// Puts the step straight after the last that should come before it, and returns its index.
    pub fn insert_in_order(&mut self, step: Step) -> usize {
        // A step that is not a basic one goes after all that are.
        let own = order(&step).unwrap_or((usize::MAX, true));
        let first_later = self.steps.iter().position(|other| order(other).is_some_and(|other| other > own));
        let earlier = &self.steps[..first_later.unwrap_or(self.steps.len())];
        let index = match earlier.iter().rposition(|other| order(other).is_some()) {
            Some(last_basic) => last_basic + 1,
            None => 0,
        };
        self.steps.insert(index, step);
        index
    }

    /// Merges two stacks as the basic controls would order them, while each keeps its own order.
    pub fn interleaved(first: Vec<Step>, second: Vec<Step>) -> Self {
        let place = |step: &Step| order(step).unwrap_or((usize::MAX, true));
        let mut second = second.into_iter().peekable();
        let mut steps = Vec::new();
        for step in first {
            while let Some(earlier) = second.next_if(|other| place(other) < place(&step)) {
                steps.push(earlier);
            }
            steps.push(step);
        }
        steps.extend(second);
        Self::new(steps)
    }
}

/// What basic steps are sorted by: their filter's rank, and then a local adjustment after the one for the whole photo.
fn order(step: &Step) -> Option<(usize, bool)> {
    Some((rank(step.built_in()?)?, step.mask.is_some()))
}

#[cfg(test)]
mod tests {
    use crate::filters::built_in;
    use crate::testing::recipe;

    #[test]
    fn the_order_is_sound_whichever_control_is_touched_first() {
        let order = [
            "raw",
            "denoise",
            "lens",
            "white-balance",
            "exposure",
            "crop",
            "tone",
            "mixer",
            "look",
            "sharpen",
            "grain",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let (mut touched, mut edit) = (order, recipe(&["raw", "look"]));
            random.shuffle(&mut touched);
            for name in touched.iter().chain(&touched) {
                edit.ensure_basic(built_in(name).unwrap());
            }
            assert_eq!(edit, recipe(&order));
        }
    }

    #[test]
    fn the_users_own_order_and_steps_stay() {
        let mut edit = recipe(&["sharpen", "exposure:ev=1", "blur"]);
        edit.ensure_basic(built_in("exposure").unwrap());
        edit.ensure_basic(built_in("grain").unwrap());
        assert_eq!(edit, recipe(&["sharpen", "exposure:ev=1", "grain", "blur"]));
    }
}
