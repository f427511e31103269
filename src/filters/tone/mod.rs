//! Brightness and contrast.

pub mod curves;
pub mod dehaze;
pub mod embedded_preview;
pub mod exposure;
pub mod levels;
pub mod look;
pub mod rendering;
pub mod tone_map;
pub mod tones;
pub mod zones;

use super::Group;

pub static GROUP: Group = Group {
    title: "Tone",
    filters: &[
        &exposure::FILTER,
        &tones::FILTER,
        &levels::FILTER,
        &curves::FILTER,
        &dehaze::FILTER,
        &tone_map::FILTER,
        &look::FILTER,
        &super::raw::FILTER,
        &embedded_preview::FILTER,
    ],
};
