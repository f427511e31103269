//! Blurs, and filters that smooth within edges.

mod blur;

use super::Group;

pub static GROUP: Group = Group { title: "Blur and smooth", filters: &[&blur::FILTER] };
