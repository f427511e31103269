//! The order in which the basic controls put their steps.

use super::{Filter, color, detail, geometry, raw, tone};

/// Noise is simplest before anything has stretched it, and sharpness and grain belong to the finished picture.
static ORDER: [&Filter; 25] = [
    &raw::FILTER,
    &detail::denoise::FILTER,
    &detail::heal::FILTER,
    &geometry::lens::FILTER,
    &color::white_balance::FILTER,
    &tone::exposure::FILTER,
    &geometry::orient::FILTER,
    &geometry::straighten::FILTER,
    &geometry::perspective::FILTER,
    &geometry::crop::FILTER,
    &tone::dehaze::FILTER,
    &tone::tones::FILTER,
    &detail::clarity::FILTER,
    &detail::texture::FILTER,
    &tone::levels::FILTER,
    &tone::curves::FILTER,
    &color::saturation::FILTER,
    &color::mixer::FILTER,
    &color::black_white::FILTER,
    &color::grading::FILTER,
    &color::vignette::FILTER,
    &tone::tone_map::FILTER,
    &tone::look::FILTER,
    &detail::sharpen::FILTER,
    &detail::grain::FILTER,
];

/// The filter's place in that order, if it is a basic one.
pub fn rank(filter: &Filter) -> Option<usize> {
    ORDER.iter().position(|&other| other == filter)
}
