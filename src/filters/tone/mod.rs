//! Brightness and contrast.

mod exposure;
pub mod look;

use super::Group;

pub static GROUP: Group = Group { title: "Tone", filters: &[&exposure::FILTER, &look::FILTER, &super::raw::FILTER] };
