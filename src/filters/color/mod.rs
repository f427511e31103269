//! Colour.

mod lut;

use super::Group;

pub static GROUP: Group = Group { title: "Colour", filters: &[&lut::FILTER] };
