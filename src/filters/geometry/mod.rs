//! Steps that move pixels.

pub mod border;
pub mod crop;
pub mod fringes;
pub mod lens;
pub mod lens_profile;
pub mod orient;
pub mod pad;
pub mod perspective;
pub mod photo_circle;
pub mod resize;
pub mod straighten;
mod warp;
mod whole_frame;

use super::Group;

pub static GROUP: Group = Group {
    title: "Geometry",
    filters: &[
        &crop::FILTER,
        &straighten::FILTER,
        &orient::FILTER,
        &perspective::FILTER,
        &lens_profile::FILTER,
        &fringes::FILTER,
        &lens::FILTER,
        &resize::FILTER,
        &border::FILTER,
        &pad::FILTER,
    ],
};
