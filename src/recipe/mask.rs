//! A step's mask, and its sharing with other steps.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Recipe, Step};
use crate::filters::Value;
use crate::filters::mask::{COLOR, LINEAR, LUMINANCE, MaskKind, Part, RADIAL};

/// A gradient's place or size that is a whole number this large was meant as pixels.
const LIKE_PIXELS: f64 = 8.0;

/// Each step holds its mask whole.
#[derive(Clone, Debug)]
pub struct Mask {
    /// Masks with one id share their parts: those are kept equal.
    pub(super) parts_id: u64,
    /// Neighbouring steps under one named mask are a local adjustment. Its mask is evaluated once, on its first step's
    /// input, so that a range does not shift between them.
    pub name: Option<String>,
    pub invert: bool,
    pub parts: Vec<Part>,
}

impl PartialEq for Mask {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.invert == other.invert && self.parts == other.parts
    }
}

fn new_parts_id() -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    COUNT.fetch_add(1, Ordering::Relaxed)
}

impl Mask {
    pub fn new(parts: Vec<Part>) -> Self {
        Self { parts_id: new_parts_id(), name: None, invert: false, parts }
    }

    pub fn unshared(&self) -> Self {
        Self { invert: self.invert, ..Self::new(self.parts.clone()) }
    }

    /// Whether it is found anew in each photo, and so would suit others too.
    pub fn suits_any_photo(&self) -> bool {
        let kinds = || self.parts.iter().map(|part| part.kind);
        kinds().any(MaskKind::is_found_in_any_photo)
            && kinds().all(|kind| kind.is_found_in_any_photo() || [&LUMINANCE, &COLOR].contains(&kind))
    }

    /// For the masks of two neighbouring steps.
    pub(super) fn is_one_adjustment_with(&self, other: &Self) -> bool {
        self.name.is_some() && self == other
    }

    /// Says so if a gradient is given in pixels, which puts it far outside the photo.
    pub(super) fn check_units(&self) -> Result<(), String> {
        for part in self.parts.iter().filter(|part| [&LINEAR, &RADIAL].contains(&part.kind)) {
            for (param, value) in part.values.iter() {
                if let &Value::Number(number) = value
                    && !["angle", "feather"].contains(&&*param.name)
                    && number.abs() >= LIKE_PIXELS
                    && number.fract() == 0.0
                {
                    return Err(format!(
                        "its {} mask has {}={number}, which looks like pixels. Places and sizes are shares of the \
                         photo, from 0 to 1",
                        part.kind.name, param.name
                    ));
                }
            }
        }
        Ok(())
    }
}

impl Recipe {
    /// The steps whose masks share their parts with that of the step at `index`, itself among them.
    pub fn sharing(&self, index: usize) -> Vec<usize> {
        let Some(mask) = &self.steps[index].mask else { return Vec::new() };
        let shares = |other: &usize| self.steps[*other].mask.as_ref().is_some_and(|it| it.parts_id == mask.parts_id);
        (0..self.steps.len()).filter(shares).collect()
    }

    /// Changes a mask. Its parts change in every step that shares them, and its name and `invert` in its own
    /// adjustment. A mask that is left without parts goes.
    pub fn change_mask(&mut self, index: usize, change: impl FnOnce(&mut Mask)) {
        let mut new = self.steps[index].mask.get_or_insert_with(|| Mask::new(Vec::new())).clone();
        change(&mut new);
        let own = self.under_one_mask(index);
        for index in self.sharing(index) {
            let mask = &mut self.steps[index].mask;
            match mask {
                _ if new.parts.is_empty() => *mask = None,
                Some(other) if !own.contains(&index) => other.parts = new.parts.clone(),
                _ => *mask = Some(new.clone()),
            }
        }
    }

    /// Gives the step, with the rest of its adjustment, parts of its own.
    pub fn unshare_mask(&mut self, index: usize) {
        let own = self.under_one_mask(index);
        let parts_id = new_parts_id();
        for mask in self.steps[own].iter_mut().filter_map(|step| step.mask.as_mut()) {
            mask.parts_id = parts_id;
        }
    }

    /// New steps, which share masks with each other as these do, and none with these.
    pub fn duplicate(&self) -> Self {
        let mut new_ids = HashMap::new();
        let mut copy = |step: &Step| {
            let mut mask = step.mask.clone();
            if let Some(mask) = &mut mask {
                mask.parts_id = *new_ids.entry(mask.parts_id).or_insert_with(new_parts_id);
            }
            Step { mask, preset: step.preset.clone(), ..step.duplicate() }
        };
        Self::new(self.steps.iter().map(&mut copy).collect())
    }
}
