//! Carries stored edits forward. One pure function turns each released format into the next, JSON to JSON.
//!
//! A migration never fails: what it cannot make sense of stays as it is, for the reader to keep or refuse.

mod development;
mod format_1;
mod gamut;
mod light;

use super::Fields;

/// `is_raw` tells what kind of photo the file is for.
pub fn to_newest(version: u64, mut fields: Fields, is_raw: bool) -> Fields {
    if version == 1 {
        format_1::to_format_2(&mut fields, is_raw);
    }
    fields
}
