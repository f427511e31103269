//! A change to a photo's stars or rejection.

use crate::recipe::Marks;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Stars(u8),
    Rejected(bool),
}

impl Mark {
    pub fn applied_to(self, marks: Marks) -> Marks {
        match self {
            Self::Stars(stars) => Marks { stars, ..marks },
            Self::Rejected(rejected) => Marks { rejected, ..marks },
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
