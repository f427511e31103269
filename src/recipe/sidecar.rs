//! All that is stored about one photo.

use std::sync::Arc;

use super::{Fields, Recipe};
use crate::io::Tags;
use crate::plan::{Key, Size};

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
    /// 0 for the photo itself. A copy keeps its number when others are deleted.
    pub copy: u32,
    /// Only what the user has said here, which counts before what other programs have.
    pub tags: Tags,
    pub exports: Vec<PastExport>,
    /// `None` until the user edits the photo. Until then it opens with its start.
    pub recipe: Option<Recipe>,
    pub snapshots: Vec<Snapshot>,
    /// The states that undo and redo lead through, the oldest first.
    pub history: Vec<HistoryState>,
    /// What this build does not know, kept so that saving loses nothing.
    pub unknown: Fields,
}

/// A file that the window has exported this edit to.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct PastExport {
    /// From the photo's folder, if it lies in there.
    pub file: String,
    /// The [`Variant::fingerprint`] at that time.
    pub edit: String,
    /// A hash of the export's options.
    pub options: String,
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

pub const MOST_STARS: u8 = 5;

impl Variant {
    /// It changes whenever an export would.
    pub fn fingerprint(&self) -> String {
        let steps = self.recipe.as_ref().map(|recipe| recipe.to_json(std::path::Path::new("")));
        let texts = format!("{:?}", self.tags);
        Key::of_bytes(&[steps.unwrap_or_default(), texts.into_bytes()].concat()).short()
    }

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
    pub fn variants(&self) -> impl Iterator<Item = &Variant> {
        [&self.main].into_iter().chain(&self.copies)
    }

    pub fn variant(&self, copy: u32) -> Option<&Variant> {
        self.variants().find(|variant| variant.copy == copy)
    }

    /// A copy that another window has deleted meanwhile comes back, so that this one's work is not lost.
    pub fn variant_mut(&mut self, copy: u32) -> &mut Variant {
        if copy == 0 {
            return &mut self.main;
        }
        let index = self.copies.iter().position(|variant| variant.copy == copy).unwrap_or_else(|| {
            self.copies.push(Variant { copy, ..Variant::default() });
            self.copies.len() - 1
        });
        &mut self.copies[index]
    }

    /// The sidecar that the copy would have if it were the photo.
    pub fn of_copy(mut self, copy: u32) -> Self {
        self.main = std::mem::take(self.variant_mut(copy));
        Self { copies: Vec::new(), main: Variant { copy: 0, ..self.main }, ..self }
    }

    pub fn unused_copy(&self) -> u32 {
        self.variants().map(|variant| variant.copy).max().unwrap_or(0).saturating_add(1)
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
