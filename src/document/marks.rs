//! Stars and rejection, which a sidecar holds beside its steps.

use serde_json::Value as Json;

use crate::recipe::Recipe;

const STARS: &str = "stars";
const REJECTED: &str = "rejected";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    pub stars: u8,
    pub rejected: bool,
}

/// A change to one of the marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Stars(u8),
    Rejected(bool),
}

impl Marks {
    pub const MOST_STARS: u8 = 5;

    pub fn of(recipe: &Recipe) -> Self {
        let stars = recipe.extra.get(STARS).and_then(Json::as_f64).unwrap_or(0.0) as u8;
        let rejected = recipe.extra.get(REJECTED).and_then(Json::as_bool).unwrap_or(false);
        Self { stars: stars.min(Self::MOST_STARS), rejected }
    }

    pub fn with(self, mark: Mark) -> Self {
        match mark {
            Mark::Stars(stars) => Self { stars, ..self },
            Mark::Rejected(rejected) => Self { rejected, ..self },
        }
    }

    pub fn store(self, recipe: &mut Recipe) {
        let fields = [(STARS, self.stars > 0, self.stars.into()), (REJECTED, self.rejected, true.into())];
        for (key, is_set, value) in fields {
            if is_set {
                recipe.extra.insert(key.to_owned(), value);
            } else {
                recipe.extra.shift_remove(key);
            }
        }
    }
}

impl std::fmt::Display for Mark {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Stars(0) => f.write_str("No stars"),
            Self::Stars(1) => f.write_str("1 star"),
            Self::Stars(stars) => write!(f, "{stars} stars"),
            Self::Rejected(true) => f.write_str("Reject"),
            Self::Rejected(false) => f.write_str("Keep"),
        }
    }
}
