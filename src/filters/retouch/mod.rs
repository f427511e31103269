//! Steps that take away or hide what their mask covers.

pub mod cut_out;
pub mod fill;
pub mod patches;
pub mod pixelate;
pub mod remove;

use super::Group;

pub static GROUP: Group =
    Group { title: "Remove and hide", filters: &[&remove::FILTER, &fill::FILTER, &pixelate::FILTER, &cut_out::FILTER] };
