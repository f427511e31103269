//! The classic operations of image processing.

mod canny;
mod shuffle;
mod value_invert;

use super::Group;

pub static GROUP: Group =
    Group { title: "Effects", filters: &[&canny::FILTER, &value_invert::FILTER, &shuffle::FILTER] };
