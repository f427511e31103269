//! The order in which the basic controls put their steps.

use super::{Filter, color, detail, geometry, raw, retouch, tone};

/// Noise is simplest before anything has stretched it, and sharpness and grain belong to the finished picture.
/// The warps stand together, so that they are resampled once, and before the sliders that are dragged most.
static ORDER: &[&Filter] = &[
    &tone::embedded_preview::FILTER,
    &raw::FILTER,
    &detail::denoise::FILTER,
    &detail::heal::FILTER,
    &retouch::remove::FILTER,
    &geometry::fringes::FILTER,
    &geometry::lens_profile::FILTER,
    &geometry::lens::FILTER,
    &geometry::orient::FILTER,
    &geometry::straighten::FILTER,
    &geometry::perspective::FILTER,
    &geometry::crop::FILTER,
    &detail::defringe::FILTER,
    &color::white_balance::FILTER,
    &tone::exposure::FILTER,
    &tone::dehaze::FILTER,
    &tone::tones::FILTER,
    &tone::tone_map::FILTER,
    &tone::look::FILTER,
    &detail::clarity::FILTER,
    &detail::texture::FILTER,
    &tone::levels::FILTER,
    &tone::curves::FILTER,
    &color::saturation::FILTER,
    &color::mixer::FILTER,
    &color::black_white::FILTER,
    &color::grading::FILTER,
    &color::vignette::FILTER,
    &detail::sharpen::FILTER,
    &detail::grain::FILTER,
];

/// Those with sliders: first the ones for light and colour, which most edits begin with.
pub fn by_use() -> impl Iterator<Item = &'static Filter> {
    let (early, late) = ORDER.split_at(rank(&color::white_balance::FILTER).unwrap_or(0));
    let has_sliders = [
        &detail::denoise::FILTER,
        &geometry::straighten::FILTER,
        &geometry::lens::FILTER,
        &geometry::perspective::FILTER,
    ];
    let is_on_basic_tab = |filter: &&&Filter| ![&tone::tone_map::FILTER, &tone::look::FILTER].contains(*filter);
    late.iter().filter(is_on_basic_tab).chain(early.iter().filter(move |filter| has_sliders.contains(*filter))).copied()
}

/// The filter's place in that order, if it is a basic one.
pub fn rank(filter: &Filter) -> Option<usize> {
    ORDER.iter().position(|&other| other == filter)
}
