//! Steps on their way from one photo to others: what is copied, and what a preset holds.

use std::path::Path;

use crate::filters::RAW_START;
use crate::filters::basics::rank;
use crate::plan::{Rect, Size};
use crate::recipe::{Recipe, Step};

const WHOLE: &str = "whole";
const CROP_INPUTS: &str = "crop_inputs";

#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    recipe: Recipe,
    /// For each crop, the size of the image that it was drawn on. Masks are relative already.
    crop_inputs: Vec<Size>,
    /// It replaces an edit. Otherwise it joins one.
    whole: bool,
    /// Steps that leave the edit which it joins, unless they have been changed.
    displaced: Vec<Step>,
}

fn is_crop(step: &Step) -> bool {
    step.crop(Size::new(1, 1)).is_some()
}

/// The steps that develop a RAW photo, if these are a RAW photo's.
fn development(steps: &[Step]) -> Vec<&Step> {
    let first = |filter| steps.iter().find(|step| step.filter() == Some(filter) && step.mask.is_none());
    RAW_START.into_iter().map_while(first).collect()
}

impl Clip {
    /// For text that lies in no folder, so that every path in it is whole.
    pub const NO_FOLDER: &str = "<clipboard>";

    /// The steps that `chosen` marks, or without it the whole edit, of a photo of this size.
    pub fn copy(recipe: &Recipe, photo: Size, chosen: Option<&[bool]>) -> Self {
        let wanted = (0..recipe.steps.len()).filter(|&index| chosen.is_none_or(|chosen| chosen[index]));
        let crops = wanted.clone().filter(|&index| is_crop(&recipe.steps[index]));
        Self {
            recipe: Recipe::new(wanted.map(|index| recipe.steps[index].clone()).collect()),
            crop_inputs: crops.map(|index| recipe.map_at(index, photo).size).collect(),
            whole: chosen.is_none(),
            displaced: Vec::new(),
        }
    }

    pub(super) fn displacing(self, displaced: Vec<Step>) -> Self {
        Self { displaced, ..self }
    }

    pub fn steps(&self) -> &[Step] {
        &self.recipe.steps
    }

    /// Whether pasting looks at the photo's size.
    pub fn needs_size(&self) -> bool {
        self.steps().iter().any(|step| if self.whole { is_crop(step) } else { step.moves_pixels() })
    }

    /// A photo's edit after the paste. A step that joins an edit takes the place of one of its own kind, or else goes
    /// where the basic controls would put it.
    pub fn paste(&self, onto: &Recipe, photo: Size, is_raw: bool) -> Recipe {
        let staying = onto.steps.iter().filter(|step| !self.whole && !self.displaced.contains(step));
        let mut recipe = Recipe::new(staying.cloned().collect());
        let copies = self.copies();
        // A RAW's edit must not give a JPEG a second tone curve, nor a JPEG's strip a RAW of its development.
        let unwanted = if is_raw { Vec::new() } else { development(&copies) };
        for step in copies.iter().filter(|step| unwanted.iter().all(|other| other.id != step.id)) {
            let is_twin = |old: &&mut Step| {
                onto.position(old.id).is_some()
                    && old.filter().is_some()
                    && old.filter() == step.filter()
                    && old.mask == step.mask
            };
            match recipe.steps.iter_mut().find(is_twin) {
                Some(twin) => *twin = step.clone(),
                None if self.whole || step.filter().and_then(rank).is_none() => recipe.steps.push(step.clone()),
                None => _ = recipe.insert_in_order(step.clone()),
            }
        }
        if is_raw && self.whole && development(&copies).is_empty() {
            for step in development(&onto.steps) {
                if step.filter().is_some_and(|filter| recipe.basic(filter).is_none()) {
                    recipe.insert_in_order(step.clone());
                }
            }
        }
        if self.needs_size() {
            recipe.follow_crops(onto, onto, photo);
        }
        for (crop, &input) in copies.iter().filter(|step| is_crop(step)).zip(&self.crop_inputs) {
            let Some((index, kept)) = recipe.position(crop.id).zip(crop.crop(input)) else { continue };
            let size = recipe.map_at(index, photo).size;
            if size != input {
                recipe.steps[index].set_crop(scaled(kept, input, size));
            }
        }
        recipe
    }

    /// New steps, which share masks with each other as the old ones do.
    fn copies(&self) -> Vec<Step> {
        let mut copies: Vec<Step> = self.steps().iter().map(Step::duplicate).collect();
        for index in 0..copies.len() {
            if let Some(&first) = self.recipe.sharing(index).first() {
                copies[index].mask = copies[first].mask.clone();
            }
        }
        copies
    }

    /// A recipe with two more fields. Paths are stored whole, unless they lie in `folder`.
    pub fn to_json(&self, folder: &Path) -> Vec<u8> {
        let (mut recipe, inputs) = (self.recipe.clone(), self.crop_inputs.iter().map(|size| [size.width, size.height]));
        recipe.extra.extend(self.whole.then(|| (WHOLE.to_owned(), true.into())));
        recipe.extra.extend((inputs.len() > 0).then(|| (CROP_INPUTS.to_owned(), inputs.collect())));
        recipe.to_json(folder)
    }

    pub fn from_json(bytes: &[u8], folder: &Path) -> Result<Self, String> {
        let Recipe { steps, extra } = Recipe::from_json(bytes, folder)?;
        let inputs: Vec<[i32; 2]> = extra
            .get(CROP_INPUTS)
            .map_or(Some(Vec::new()), |json| serde_json::from_value(json.clone()).ok())
            .filter(|inputs: &Vec<[i32; 2]>| {
                inputs.as_flattened().iter().all(|side| (1..=Size::MAX_SIDE).contains(side))
            })
            .ok_or_else(|| format!("\"{CROP_INPUTS}\" must be a list of widths and heights"))?;
        Ok(Self {
            recipe: Recipe::new(steps),
            crop_inputs: inputs.into_iter().map(|[width, height]| Size::new(width, height)).collect(),
            whole: extra.get(WHOLE).is_some_and(|whole| *whole == true),
            displaced: Vec::new(),
        })
    }
}

/// The same share of an image of size `to` as `rect` is of `from`.
fn scaled(rect: Rect, from: Size, to: Size) -> Rect {
    let span = |span: std::ops::Range<i32>, from: i32, to: i32| {
        let scale = |edge: i32| (f64::from(edge) * f64::from(to) / f64::from(from)).round() as i32;
        let start = scale(span.start).min(to - 1);
        start..scale(span.end).max(start + 1)
    };
    Rect::new(span(rect.xs(), from.width, to.width), span(rect.ys(), from.height, to.height))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::filters::mask::{Part, RADIAL};
    use crate::recipe::Mask;
    use crate::testing::recipe;

    const SIZE: Size = Size::new(400, 200);

    fn pasted(from: &[&str], chosen: Option<&[bool]>, onto: &[&str], size: Size, is_raw: bool) -> Recipe {
        let clip = Clip::copy(&recipe(from), SIZE, chosen);
        assert_eq!(Clip::from_json(&clip.to_json(Path::new("")), Path::new("")).unwrap(), clip);
        clip.paste(&recipe(onto), size, is_raw)
    }

    #[test]
    fn a_crop_keeps_its_share_of_the_image_at_its_step() {
        let from = ["pad:left=400", "crop:left=400,top=50,width=200,height=100"];
        assert_eq!(
            pasted(&from, None, &["blur"], Size::new(1200, 600), false),
            recipe(&["pad:left=400", "crop:left=800,top=150,width=400,height=300"])
        );
        assert_eq!(
            pasted(&from, Some(&[false, true]), &["orient:turn=90"], Size::new(50, 100), false),
            recipe(&["orient:turn=90", "crop:left=50,top=13,width=25,height=25"])
        );
        assert_eq!(pasted(&from[1..], None, &[], Size::new(1, 1), false), recipe(&["crop:width=1,height=1"]));
    }

    #[test]
    fn chosen_steps_replace_their_own_kind_and_leave_the_rest() {
        let from = ["blur:sigma=1", "canny", "blur:sigma=2"];
        assert_eq!(
            pasted(&from, Some(&[true, false, true]), &["blur:sigma=9", "unsharp"], SIZE, false),
            recipe(&["blur:sigma=1", "unsharp", "blur:sigma=2"])
        );
    }

    #[test]
    fn development_goes_only_to_a_raw_and_a_raw_never_loses_it() {
        let (raw, other) = (["raw:warmth=9", "look", "blur"], ["raw:tint=5", "look:contrast=5", "canny"]);
        assert_eq!(pasted(&raw, None, &["canny"], SIZE, false), recipe(&["blur"]));
        assert_eq!(pasted(&raw, None, &other, SIZE, true), recipe(&raw));
        assert_eq!(pasted(&["blur"], None, &other, SIZE, true), recipe(&["raw:tint=5", "look:contrast=5", "blur"]));
    }

    #[test]
    fn a_basic_step_lands_in_its_place_and_a_turn_takes_the_photos_crop_along() {
        assert_eq!(
            pasted(
                &["orient:turn=90", "exposure"],
                Some(&[true; 2]),
                &["crop:left=300,width=100", "sharpen"],
                SIZE,
                false
            ),
            recipe(&["exposure", "orient:turn=90", "crop:top=300,width=200,height=100", "sharpen"])
        );
    }

    #[test]
    fn local_steps_keep_their_shared_mask_leave_the_global_one_and_are_not_doubled() {
        let mut local = recipe(&["exposure:ev=-1", "blur"]);
        let mask = Mask::new(vec![Part::new(&RADIAL)]);
        local.steps.iter_mut().for_each(|step| step.mask = Some(mask.clone()));
        let clip = Clip::copy(&local, SIZE, Some(&[true; 2]));
        let once = clip.paste(&recipe(&["exposure:ev=2"]), SIZE, false);
        assert_eq!((&once.steps[0], &once.steps[1..]), (&recipe(&["exposure:ev=2"]).steps[0], &local.steps[..]));
        assert_eq!((once.sharing(1), &clip.paste(&once, SIZE, false)), (vec![1, 2], &once));
    }
}
