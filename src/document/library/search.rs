//! Which photos of a shoot show, and in what order.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::catalog::Delivery;
use super::{Label, Marks, Photo};

/// A filter by stars and rejection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Show {
    #[default]
    All,
    Kept,
    Unmarked,
    /// At least so many, and not rejected.
    Stars(u8),
    Rejected,
    /// Exported, and changed since.
    Outdated,
}

/// A photo shows if it passes all of these. An empty text passes any.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Search {
    pub show: Show,
    pub label: Option<Label>,
    /// Each must be in the name, the title, the caption or a keyword.
    pub words: String,
    pub camera: String,
    pub lens: String,
    /// The first day and the last, as `YYYY-MM-DD`.
    pub from: String,
    pub to: String,
}

impl Search {
    pub fn admits(&self, photo: &Photo) -> bool {
        // Until it has been read, so that a folder which reopens with a filter stays on its photo.
        let Some(file) = &photo.file else { return true };
        let marks = photo.marks();
        let by_marks = match self.show {
            Show::All => true,
            Show::Kept => !marks.rejected,
            Show::Unmarked => marks == Marks::default(),
            Show::Stars(least) => marks.stars >= least && !marks.rejected,
            Show::Rejected => marks.rejected,
            Show::Outdated => photo.variant.delivery == Delivery::Outdated,
        };
        let is_any_or = |wanted: &str, own: &str| wanted.is_empty() || wanted == own;
        let is_in_time = file.day >= self.from && (self.to.is_empty() || (!file.day.is_empty() && file.day <= self.to));
        by_marks
            && is_in_time
            && self.label.is_none_or(|label| marks.label == Some(label))
            && is_any_or(&self.camera, &file.camera)
            && is_any_or(&self.lens, &file.lens)
            && self.has_words(photo)
    }

    fn has_words(&self, photo: &Photo) -> bool {
        if self.words.is_empty() {
            return true;
        }
        let tags = photo.tags();
        let name = photo.id.name();
        let texts = [&name].into_iter().chain(&tags.title).chain(&tags.caption).chain(tags.keywords.iter().flatten());
        let all: String = texts.map(|text| text.to_lowercase() + "\n").collect();
        self.words.to_lowercase().split_whitespace().all(|word| all.contains(word))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Order {
    #[default]
    Name,
    Taken,
    Stars,
    LastEdit,
}

impl Order {
    /// The most stars and the latest edit come first. Ties go by name.
    pub(super) fn compare(self, a: &Photo, b: &Photo) -> Ordering {
        let seconds = |photo: &Photo| photo.file.as_ref().map_or(f64::INFINITY, |file| file.seconds);
        let worth = |photo: &Photo| (!photo.tags().rejected, photo.tags().stars.unwrap_or(0));
        let edited_at =
            |photo: &Photo| photo.file.as_ref().and_then(|file| file.edited_at).filter(|_| photo.variant.has_edit);
        let first = match self {
            Self::Name => Ordering::Equal,
            Self::Taken => seconds(a).total_cmp(&seconds(b)),
            Self::Stars => worth(b).cmp(&worth(a)),
            Self::LastEdit => edited_at(b).cmp(&edited_at(a)),
        };
        first.then((a.rank, a.id.copy).cmp(&(b.rank, b.id.copy)))
    }
}
