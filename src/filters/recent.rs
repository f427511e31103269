//! Keeps the last few results of slow work, because a recipe is planned several times for each frame.

use std::sync::{Mutex, PoisonError};

pub struct Recent<K, T, const KEPT: usize = 16>(Mutex<Vec<(K, T)>>);

impl<K: PartialEq, T: Clone, const KEPT: usize> Recent<K, T, KEPT> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn get(&self, key: K, make: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
        let mut recent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let value = match recent.iter().position(|(known, _)| *known == key) {
            Some(index) => recent.remove(index).1,
            None => make()?,
        };
        recent.truncate(KEPT - 1);
        recent.insert(0, (key, value.clone()));
        Ok(value)
    }
}
