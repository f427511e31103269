//! Noise, texture and sharpness.

mod local_contrast;
mod unsharp;

use super::Group;

pub static GROUP: Group = Group { title: "Detail", filters: &[&local_contrast::FILTER, &unsharp::FILTER] };
