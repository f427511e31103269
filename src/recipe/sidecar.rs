//! All that is stored about one photo.

use std::sync::Arc;

use super::{Fields, Recipe};
use crate::plan::Size;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sidecar {
    /// The upright size of the photo that the edit was made on.
    pub photo_size: Option<Size>,
    pub main: Variant,
    /// Virtual copies: further edits of the same photo.
    pub copies: Vec<Variant>,
    /// The answers that the file held. They are kept for steps that this build cannot read.
    pub answers: Fields,
}

/// One edit of a photo, with its own marks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variant {
    /// `None` until the user gives or clears them.
    pub stars: Option<u8>,
    pub rejected: bool,
    /// `None` until the user edits the photo. Until then it opens with its start.
    pub recipe: Option<Recipe>,
    pub snapshots: Vec<Snapshot>,
    /// The states that undo and redo lead through, the oldest first.
    pub history: Vec<HistoryState>,
    /// What this build does not know, kept so that saving loses nothing.
    pub unknown: Fields,
}

/// A named state of an edit.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub name: String,
    /// Or why it cannot be read.
    pub recipe: Result<Recipe, String>,
    /// Its unknown fields, or all of them if it cannot be read.
    pub(super) kept: Fields,
}

/// A step in the history of an edit.
#[derive(Clone, Debug, PartialEq)]
pub struct HistoryState {
    pub label: String,
    pub recipe: Arc<Recipe>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    pub stars: u8,
    pub rejected: bool,
}

impl Marks {
    pub const MOST_STARS: u8 = 5;
}

impl Variant {
    /// The edit, its snapshots and the states of its history.
    pub(super) fn recipes(&self) -> impl Iterator<Item = &Recipe> {
        let snapshots = self.snapshots.iter().filter_map(|snapshot| snapshot.recipe.as_ref().ok());
        self.recipe.iter().chain(snapshots).chain(self.history.iter().map(|state| &*state.recipe))
    }

    pub(super) fn recipes_mut(&mut self) -> impl Iterator<Item = &mut Recipe> {
        let snapshots = self.snapshots.iter_mut().filter_map(|snapshot| snapshot.recipe.as_mut().ok());
        let history = self.history.iter_mut().map(|state| Arc::make_mut(&mut state.recipe));
        self.recipe.iter_mut().chain(snapshots).chain(history)
    }
}

impl Snapshot {
    pub fn new(name: String, recipe: Recipe) -> Self {
        Self { name, recipe: Ok(recipe), kept: Fields::new() }
    }
}

impl Sidecar {
    pub fn marks(&self) -> Marks {
        Marks { stars: self.main.stars.unwrap_or(0), rejected: self.main.rejected }
    }

    pub fn set_marks(&mut self, marks: Marks) {
        if marks.stars != self.marks().stars {
            self.main.stars = Some(marks.stars);
        }
        self.main.rejected = marks.rejected;
    }

    /// A sentence for the user, if the edit was made on a photo of another size than this.
    pub fn size_warning(&self, size: Size) -> Option<String> {
        let made_on = self.photo_size?;
        let has_steps = self.main.recipe.as_ref().is_some_and(|recipe| !recipe.steps.is_empty());
        (has_steps && made_on != size).then(|| {
            format!(
                "Its edit was made on a photo of {} x {} pixels, and this one is {} x {}. If the photo has been \
                 replaced, the edit may not fit it.",
                made_on.width, made_on.height, size.width, size.height
            )
        })
    }
}
