//! Local adjustments: neighbouring steps under one named mask.

use std::ops::Range;

use super::{Mask, Recipe, Step, StepId};
use crate::filters::{Filter, Value, color, detail, smoothing, tone};

/// The filters whose sliders an adjustment has, in the order in which they act.
pub static LOCAL_FILTERS: [&Filter; 10] = [
    &detail::denoise::FILTER,
    &smoothing::lens_blur::FILTER,
    &color::white_balance::FILTER,
    &tone::exposure::FILTER,
    &tone::dehaze::FILTER,
    &tone::tones::FILTER,
    &detail::clarity::FILTER,
    &detail::texture::FILTER,
    &color::saturation::FILTER,
    &detail::sharpen::FILTER,
];

#[derive(Clone)]
pub struct Adjustment<'a> {
    pub name: &'a str,
    pub mask: &'a Mask,
    /// The index of the first step.
    pub start: usize,
    pub steps: &'a [Step],
}

impl Adjustment<'_> {
    /// Any of its steps stands for it. This is the first.
    pub fn id(&self) -> StepId {
        self.steps[0].id
    }

    pub fn has(&self, id: StepId) -> bool {
        self.steps.iter().any(|step| step.id == id)
    }

    pub fn is_on(&self) -> bool {
        self.steps.iter().any(|step| step.enabled)
    }

    /// How much of it shows, from 0 to 1.
    pub fn amount(&self) -> f64 {
        self.steps[0].opacity
    }

    pub fn step_of(&self, filter: &Filter) -> Option<&Step> {
        self.steps.iter().find(|step| step.is(filter))
    }
}

/// A step of one of [`LOCAL_FILTERS`] that changes nothing yet.
pub fn neutral_step(filter: &'static Filter) -> Step {
    let mut step = Step::new(filter);
    if filter == &smoothing::lens_blur::FILTER {
        step.set("radius", Value::Number(0.0)).expect("0 is a legal radius");
    }
    step
}

impl Recipe {
    /// The steps of the adjustment that the step at `index` belongs to, or else that step alone.
    pub fn under_one_mask(&self, index: usize) -> Range<usize> {
        let is_with = |other: &&Step| match (&self.steps[index].mask, &other.mask) {
            (Some(mask), Some(other)) => mask.is_one_adjustment_with(other),
            _ => false,
        };
        let before = self.steps[..index].iter().rev().take_while(is_with).count();
        let after = self.steps[index + 1..].iter().take_while(is_with).count();
        index - before..index + after + 1
    }

    /// The adjustment that has this step.
    pub fn adjustment(&self, id: StepId) -> Option<Adjustment<'_>> {
        let range = self.under_one_mask(self.position(id)?);
        let mask = self.steps[range.start].mask.as_ref()?;
        Some(Adjustment { name: mask.name.as_deref()?, mask, start: range.start, steps: &self.steps[range] })
    }

    pub fn adjustments(&self) -> Vec<Adjustment<'_>> {
        let starting_at = |(index, step): (usize, &Step)| self.adjustment(step.id).filter(|found| found.start == index);
        self.steps.iter().enumerate().filter_map(starting_at).collect()
    }

    /// `wanted`, or that with a number if an adjustment has the name. Equal neighbours would become one.
    pub fn unused_name(&self, wanted: &str) -> String {
        let is_free = |name: &String| self.adjustments().iter().all(|other| other.name != name);
        let numbered = (2..).map(|number| format!("{wanted} {number}"));
        std::iter::once(wanted.to_owned()).chain(numbered).find(is_free).unwrap_or_default()
    }

    /// The index of the adjustment's step of this filter, which is added if it has none.
    pub fn ensure_local(&mut self, id: StepId, filter: &'static Filter) -> Option<usize> {
        let adjustment = self.adjustment(id)?;
        if let Some(step) = adjustment.step_of(filter) {
            return self.position(step.id);
        }
        let rank = |filter: Option<&Filter>| LOCAL_FILTERS.iter().position(|&other| Some(other) == filter);
        let acts_earlier = |step: &&Step| rank(step.built_in()) < rank(Some(filter));
        let index = adjustment.start + adjustment.steps.iter().take_while(acts_earlier).count();
        let step = Step {
            mask: Some(adjustment.mask.clone()),
            enabled: adjustment.is_on(),
            opacity: adjustment.amount(),
            ..neutral_step(filter)
        };
        self.steps.insert(index, step);
        Some(index)
    }
}
