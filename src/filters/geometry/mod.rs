//! Steps that move pixels.

pub mod crop;
mod pad;
mod resize;

use super::Group;

pub static GROUP: Group = Group { title: "Geometry", filters: &[&crop::FILTER, &resize::FILTER, &pad::FILTER] };
