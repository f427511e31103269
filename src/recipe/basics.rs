//! The steps that the basic controls stand for.

use super::{Recipe, Step};
use crate::filters::basics::rank;
use crate::filters::geometry::{fringes, lens_profile};
use crate::filters::tone::{exposure, tones};
use crate::filters::{Filter, Value};

impl Recipe {
    /// The index of the first step of this filter that acts on the whole photo.
    pub fn basic(&self, filter: &Filter) -> Option<usize> {
        self.steps.iter().position(|step| step.is(filter) && step.mask.is_none())
    }

    pub fn basic_step(&self, filter: &Filter) -> Option<&Step> {
        self.basic(filter).map(|index| &self.steps[index])
    }

    /// Makes `step` the filter's basic step. It takes the place and the id of the present one, if there is one.
    pub fn put_basic(&mut self, filter: &Filter, step: Step) {
        match self.basic(filter) {
            Some(index) => self.steps[index] = Step { id: self.steps[index].id, ..step },
            None => _ = self.insert_in_order(step),
        }
    }

    /// Gives this filter's basic step the values that it has in `other`, or removes it if `other` has none.
    pub fn take_basic_from(&mut self, other: &Self, filter: &Filter) {
        if let Some(step) = other.basic_step(filter) {
            self.put_basic(filter, Step { preset: step.preset.clone(), ..step.duplicate() });
        } else if let Some(index) = self.basic(filter) {
            self.steps.remove(index);
        }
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

    /// The same as the Basic tab's slider does it.
    pub fn set_as_slider(&mut self, filter: &'static Filter, key: &str, value: Value) -> Result<(), String> {
        let index = self.ensure_basic(filter);
        roll_off_exposure(&mut self.steps[index]);
        self.steps[index].set(key, value)
    }

    /// Puts the step straight after the last that should come before it, and returns its index.
    pub fn insert_in_order(&mut self, step: Step) -> usize {
        // A step that is not a basic one goes after all that are.
        let own = order(&step).unwrap_or((usize::MAX, true));
        let first_later = self.steps.iter().position(|other| order(other).is_some_and(|other| other > own));
        let earlier = &self.steps[..first_later.unwrap_or(self.steps.len())];
        let mut index = match earlier.iter().rposition(|other| order(other).is_some()) {
            Some(last_basic) => last_basic + 1,
            None => 0,
        };
        // Geometry depends on the geometry before it, even where that stands after steps that should follow it.
        let goes_first = |other: &Step| other.moves_pixels() && order(other).is_some_and(|other| other <= own);
        if step.moves_pixels()
            && let Some(last) = self.steps.iter().rposition(goes_first)
        {
            index = index.max(last + 1);
        }
        if describes_whole_frame(&step) {
            let reframes = |other: &Step| other.moves_pixels() && !goes_first(other);
            index = index.min(self.steps.iter().position(reframes).unwrap_or(index));
        }
        // Not into the middle of a local adjustment.
        if index > 0 {
            index = self.under_one_mask(index - 1).end;
        }
        self.steps.insert(index, step);
        index
    }

    /// Adds the step at the end, unless it needs the photo's whole frame.
    pub fn append(&mut self, step: Step) {
        if describes_whole_frame(&step) {
            self.insert_in_order(step);
        } else {
            self.steps.push(step);
        }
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

/// An exposure that is set in the window rolls off into white, unless it has a roll-off already. Other steps stay.
pub fn roll_off_exposure(step: &mut Step) {
    if step.is(&exposure::FILTER) && step.values().is_some_and(|values| values.number("roll-off") == 0.0) {
        step.set("roll-off", Value::Number(100.0)).expect("100 is a legal roll-off");
    }
}

/// A lens's faults lie about the middle of the frame that the camera took, so they are corrected before any crop.
fn describes_whole_frame(step: &Step) -> bool {
    step.is(&lens_profile::FILTER) || step.is(&fringes::FILTER)
}

/// What basic steps are sorted by: their filter's rank, and then a masked step after the one for the whole photo.
/// A local adjustment stays together, after the tones and before a RAW's look, where it still has the scene's light.
fn order(step: &Step) -> Option<(usize, bool)> {
    if step.mask.as_ref().is_some_and(|mask| mask.name.is_some()) && !step.moves_pixels() {
        return Some((rank(&tones::FILTER)?, true));
    }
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
            "fringes",
            "lens-profile",
            "lens",
            "straighten",
            "crop",
            "white-balance",
            "exposure",
            "tone",
            "look",
            "mixer",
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
    fn geometry_keeps_its_order_in_an_edit_that_has_colour_steps_before_it() {
        let mut edit = recipe(&["exposure:ev=1", "orient:flip=vertical", "crop:left=9"]);
        edit.ensure_basic(built_in("straighten").unwrap());
        assert_eq!(edit, recipe(&["exposure:ev=1", "orient:flip=vertical", "straighten", "crop:left=9"]));
    }

    #[test]
    fn a_lens_profile_is_added_before_anything_changes_the_frame() {
        let mut edit = recipe(&["pad:left=9", "denoise", "crop:top=9"]);
        edit.append("lens-profile".parse().unwrap());
        edit.append("blur".parse().unwrap());
        assert_eq!(edit, recipe(&["lens-profile", "pad:left=9", "denoise", "crop:top=9", "blur"]));
    }

    #[test]
    fn the_users_own_order_and_steps_stay() {
        let mut edit = recipe(&["sharpen", "exposure:ev=1", "blur"]);
        edit.ensure_basic(built_in("exposure").unwrap());
        edit.ensure_basic(built_in("grain").unwrap());
        assert_eq!(edit, recipe(&["sharpen", "exposure:ev=1", "grain", "blur"]));
    }
}
