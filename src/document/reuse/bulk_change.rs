//! What a change to many photos did to one of them.

use crate::io::Tags;
use crate::recipe::{Recipe, Sidecar, Variant};

/// `None` if the photo was like that already.
pub(super) type Outcome = Result<Option<Change>, Box<dyn std::error::Error>>;

/// Undoing stars leaves later steps alone, and the reverse.
pub(super) enum Change {
    Tags {
        old: Tags,
        new: Tags,
    },
    /// `None` is a photo that has not been edited.
    Steps {
        old: Option<Recipe>,
        new: Option<Recipe>,
    },
    /// The copy is taken out of the sidecar into here, or put back from here.
    Copy(Option<Variant>),
}

impl Change {
    /// Returns false, and changes nothing, if the photo no longer has the old value.
    pub fn apply(&mut self, sidecar: &mut Sidecar, copy: u32) -> bool {
        let variant = sidecar.variant(copy);
        match self {
            // Only marks change tags, and those are undone in order.
            Self::Tags { new, .. } if variant.is_some() => sidecar.variant_mut(copy).tags = new.clone(),
            Self::Steps { old, new } if variant.is_some_and(|now| now.recipe == *old) => {
                sidecar.variant_mut(copy).recipe = new.clone()
            }
            Self::Copy(held) if held.is_some() && variant.is_none() => sidecar.copies.extend(held.take()),
            Self::Copy(held @ None) if variant.is_some() && copy > 0 => {
                *held = sidecar.copies.extract_if(.., |variant| variant.copy == copy).next();
            }
            _ => return false,
        }
        true
    }

    pub fn reverse(&mut self) {
        match self {
            Self::Tags { old, new } => std::mem::swap(old, new),
            Self::Steps { old, new } => std::mem::swap(old, new),
            Self::Copy(_) => {}
        }
    }
}
