//! Undo and redo, over whole recipes.

use crate::recipe::Recipe;

pub struct History {
    entries: Vec<Recipe>,
    position: usize,
    /// Ahead of its entry while a drag lasts.
    current: Recipe,
}

impl History {
    pub fn new(recipe: Recipe) -> Self {
        Self { entries: vec![recipe.clone()], position: 0, current: recipe }
    }

    pub fn current(&self) -> &Recipe {
        &self.current
    }

    pub fn change(&mut self, change: impl FnOnce(&mut Recipe)) {
        change(&mut self.current);
    }

    /// Makes one entry of all changes since the last, unless they cancel out.
    pub fn commit(&mut self) {
        if self.is_changed() {
            self.position += 1;
            self.entries.truncate(self.position);
            self.entries.push(self.current.clone());
        }
    }

    pub fn can_undo(&self) -> bool {
        self.position > 0 || self.is_changed()
    }

    pub fn can_redo(&self) -> bool {
        self.position + 1 < self.entries.len() && !self.is_changed()
    }

    pub fn undo(&mut self) {
        self.commit();
        self.go_to(self.position.saturating_sub(1));
    }

    pub fn redo(&mut self) {
        self.commit();
        self.go_to((self.position + 1).min(self.entries.len() - 1));
    }

    fn go_to(&mut self, position: usize) {
        (self.position, self.current) = (position, self.entries[position].clone());
    }

    fn is_changed(&self) -> bool {
        self.current != self.entries[self.position]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::recipe;

    #[test]
    fn a_drag_is_one_entry_and_one_that_returns_is_none() {
        let mut history = History::new(recipe(&["exposure"]));
        for ev in ["exposure:ev=1", "exposure:ev=2"] {
            history.change(|current| *current = recipe(&[ev]));
        }
        history.commit();
        history.undo();
        assert!(*history.current() == recipe(&["exposure"]) && !history.can_undo());
        for ev in ["exposure:ev=3", "exposure"] {
            history.change(|current| *current = recipe(&[ev]));
        }
        history.commit();
        history.redo();
        assert!(*history.current() == recipe(&["exposure:ev=2"]) && !history.can_redo());
    }
}
