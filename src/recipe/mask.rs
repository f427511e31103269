//! A step's mask, and its sharing with other steps.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Recipe;
use crate::filters::mask::Part;

/// Each step holds its mask whole. Masks with one `id` are shared: they are kept equal.
#[derive(Clone, Debug)]
pub struct Mask {
    pub(super) id: u64,
    pub invert: bool,
    pub parts: Vec<Part>,
}

impl PartialEq for Mask {
    fn eq(&self, other: &Self) -> bool {
        (self.invert, &self.parts) == (other.invert, &other.parts)
    }
}

impl Mask {
    pub fn new(parts: Vec<Part>) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self { id: COUNT.fetch_add(1, Ordering::Relaxed), invert: false, parts }
    }

    pub fn unshared(&self) -> Self {
        Self { invert: self.invert, ..Self::new(self.parts.clone()) }
    }
}

impl Recipe {
    /// The steps that have the mask of the step at `index`, itself among them.
    pub fn sharing(&self, index: usize) -> Vec<usize> {
        let id = |index: usize| self.steps[index].mask.as_ref().map(|mask| mask.id);
        (0..self.steps.len()).filter(|&other| id(index).is_some() && id(other) == id(index)).collect()
    }

    /// Changes the mask in every step that shares it. One that is left without parts goes.
    pub fn change_mask(&mut self, index: usize, change: impl FnOnce(&mut Mask)) {
        let mut mask = self.steps[index].mask.clone().unwrap_or_else(|| Mask::new(Vec::new()));
        change(&mut mask);
        for index in self.sharing(index).into_iter().chain([index]) {
            self.steps[index].mask = Some(mask.clone()).filter(|mask| !mask.parts.is_empty());
        }
    }
}
