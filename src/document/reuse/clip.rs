//! Steps on their way from one photo to others: what is copied, and what a preset holds.

use std::path::Path;

use crate::filters::basics::rank;
use crate::filters::detail::heal;
use crate::filters::drawing::{shape, text};
use crate::filters::geometry::crop;
use crate::filters::retouch::remove;
use crate::filters::tone::{embedded_preview, look};
use crate::filters::{RAW_START, Registry};
use crate::plan::{Rect, Size};
use crate::recipe::{Fields, FormatError, Mask, Recipe, RecipeFile, Scope, Step};

const WHOLE: &str = "whole";
const LOOK: &str = "look";
const CROP_INPUTS: &str = "crop_inputs";

/// What a clip does to the edit that it lands on.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Landing {
    /// It replaces the whole edit.
    Whole,
    /// It replaces the look. The photo keeps its own geometry, healed spots and masked steps.
    Look,
    /// Each step takes the place of one of its own kind, or else joins the edit.
    Steps,
    /// Its steps join the edit beside the user's own, in place of those that the last built-in preset added.
    BuiltInPreset,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    recipe: Recipe,
    /// For each crop, the size of the image that it was drawn on. Masks are relative already.
    crop_inputs: Vec<Size>,
    landing: Landing,
}

/// The steps that develop a RAW photo, if these are a RAW photo's. Without a `raw` step, a `look` is one like any other.
fn development(recipe: &Recipe) -> Vec<&Step> {
    RAW_START.into_iter().map_while(|filter| recipe.basic_step(filter)).collect()
}

/// Selections and patches are found anew in each photo. Left out, they cannot show on another even for a moment.
fn without_findings(step: &Step) -> Step {
    let mut step = step.clone();
    if step.is(&remove::FILTER) {
        step.change_values(|values| values.forget_answer());
    }
    for part in step.mask.iter_mut().flat_map(|mask| &mut mask.parts).filter(|part| part.kind.is_selection()) {
        part.values.forget_answer();
    }
    step
}

impl Clip {
    /// For text that lies in no folder, so that every path in it is whole.
    pub const NO_FOLDER: &str = "<clipboard>";

    /// Whether the step would suit other photos too. Geometry, retouching, what is drawn and most masks belong to one.
    pub fn is_part_of_look(step: &Step) -> bool {
        let own = [&heal::FILTER, &embedded_preview::FILTER, &text::FILTER, &shape::FILTER, &remove::FILTER];
        let has_own_mask = step.has_mask() && !step.mask.as_ref().is_some_and(Mask::suits_any_photo);
        !step.moves_pixels() && !own.iter().any(|filter| step.is(filter)) && !has_own_mask
    }

    pub fn of_look(recipe: &Recipe) -> Self {
        let steps = recipe.steps.iter().filter(|step| Self::is_part_of_look(step)).map(without_findings).collect();
        Self { recipe: Recipe::new(steps), crop_inputs: Vec::new(), landing: Landing::Look }
    }

    /// The steps that `chosen` marks, of a photo of this size.
    pub fn of_steps(recipe: &Recipe, photo: Size, chosen: &[bool]) -> Self {
        let mut clip = Self { recipe: Recipe::default(), crop_inputs: Vec::new(), landing: Landing::Steps };
        for (index, step) in recipe.steps.iter().enumerate().filter(|&(index, _)| chosen[index]) {
            clip.recipe.steps.push(Step { preset: None, ..without_findings(step) });
            if step.is(&crop::FILTER) {
                clip.crop_inputs.push(recipe.map_at(index, photo).size);
            }
        }
        clip
    }

    pub(super) fn into_built_in_preset(mut self, name: &str) -> Self {
        for step in &mut self.recipe.steps {
            step.preset = Some(name.to_owned());
        }
        Self { landing: Landing::BuiltInPreset, ..self }
    }

    pub fn is_look(&self) -> bool {
        self.landing == Landing::Look
    }

    pub fn steps(&self) -> &[Step] {
        &self.recipe.steps
    }

    /// Whether pasting looks at the photo's size.
    pub fn needs_size(&self) -> bool {
        self.steps().iter().any(Step::moves_pixels)
    }

    /// A photo's edit after the paste.
    pub fn paste(&self, onto: &Recipe, photo: Size, is_raw: bool) -> Recipe {
        let mut copies = self.recipe.duplicate();
        // A RAW's edit must not give a JPEG a second tone curve, nor a JPEG's strip a RAW of its development.
        let developing: Vec<_> = development(&copies).iter().map(|step| step.id).collect();
        if !is_raw {
            copies.steps.retain(|step| !developing.contains(&step.id));
        }
        // What a photo started with was chosen for that photo. A development as shot does undo another's changes.
        let is_changed_here =
            |step: &Step| onto.steps.iter().any(|own| own.filter() == step.filter() && !own.is_from_start());
        copies.steps.retain(|step| !step.is_from_start() || (step.develops() && is_changed_here(step)));
        let mut recipe = match self.landing {
            Landing::Whole => copies.clone(),
            Landing::Look => {
                let own = onto.steps.iter().filter(|step| !Self::is_part_of_look(step));
                Recipe::interleaved(copies.steps.clone(), own.cloned().collect())
            }
            Landing::Steps => replace_twins(onto, &copies.steps),
            Landing::BuiltInPreset => {
                let mut recipe = onto.clone();
                recipe.steps.retain(|step| !step.is_from_built_in_preset() || step.has_mask());
                // A preset is made for a finished picture. In an edit from format 1, the look stands late.
                let finished = recipe.basic(&look::FILTER).map_or(0, |index| index + 1);
                let mut finishing = Recipe::new(recipe.steps.split_off(finished));
                for step in &copies.steps {
                    join(&mut finishing, step.clone());
                }
                recipe.steps.extend(finishing.steps);
                recipe
            }
        };
        if matches!(self.landing, Landing::Whole | Landing::Look) {
            let own_development = if is_raw { development(onto) } else { Vec::new() };
            for step in onto.steps.iter().filter(|step| step.is_from_start() || own_development.contains(step)) {
                if step.built_in().is_some_and(|filter| recipe.basic(filter).is_none()) {
                    recipe.insert_in_order(step.clone());
                }
            }
        }
        if self.needs_size() {
            // A paste is one move, so the recipe at its start is also the one before it.
            recipe.follow_crops(onto, onto, photo);
            self.scale_crops(&copies, &mut recipe, photo);
        }
        recipe
    }

    /// Gives each pasted crop its shape and its place in its new image.
    fn scale_crops(&self, copies: &Recipe, recipe: &mut Recipe, photo: Size) {
        for (crop, &input) in copies.steps.iter().filter(|step| step.is(&crop::FILTER)).zip(&self.crop_inputs) {
            let (Some(index), Some(kept)) = (recipe.position(crop.id), crop.crop(input)) else { continue };
            let size = recipe.map_at(index, photo).size;
            if size != input {
                recipe.steps[index].set_crop(scaled(kept, input, size));
            }
        }
    }

    /// A recipe with a few more fields. Paths are stored whole, unless they lie in `folder`.
    pub fn to_json(&self, folder: &Path) -> Vec<u8> {
        let mut fields = Fields::new();
        match self.landing {
            Landing::Whole => _ = fields.insert(WHOLE.to_owned(), true.into()),
            Landing::Look => _ = fields.insert(LOOK.to_owned(), true.into()),
            Landing::Steps | Landing::BuiltInPreset => {}
        }
        if !self.crop_inputs.is_empty() {
            let sizes = self.crop_inputs.iter().map(|size| [size.width, size.height]);
            fields.insert(CROP_INPUTS.to_owned(), sizes.collect());
        }
        self.recipe.to_json_with(fields, folder)
    }

    pub fn from_json(bytes: &[u8], folder: &Path, registry: &Registry) -> Result<Self, FormatError> {
        // A RAW keeps its own development under a clip that has none.
        let mut fields = RecipeFile::parse(bytes)?.into_fields(false);
        let recipe = Recipe::take_from(&mut fields, Scope { folder, registry })?;
        let is_set = |key: &str| fields.get(key).is_some_and(|value| *value == true);
        let landing = match (is_set(WHOLE), is_set(LOOK)) {
            (true, _) => Landing::Whole,
            (false, true) => Landing::Look,
            (false, false) => Landing::Steps,
        };
        let crop_inputs = match fields.get(CROP_INPUTS) {
            Some(json) => {
                read_sizes(json).ok_or_else(|| FormatError::field(CROP_INPUTS, "widths and heights", json))?
            }
            None => Vec::new(),
        };
        Ok(Self { recipe, crop_inputs, landing })
    }
}

fn read_sizes(json: &serde_json::Value) -> Option<Vec<Size>> {
    let pairs: Vec<[i32; 2]> = serde_json::from_value(json.clone()).ok()?;
    let are_legal = pairs.as_flattened().iter().all(|side| (1..=Size::MAX_SIDE).contains(side));
    are_legal.then(|| pairs.into_iter().map(|[width, height]| Size::new(width, height)).collect())
}

/// Each of `steps` takes the place of an old step with its filter and mask, or else joins the edit.
fn replace_twins(onto: &Recipe, steps: &[Step]) -> Recipe {
    let mut recipe = onto.clone();
    for step in steps {
        let is_twin = |old: &&mut Step| {
            let is_old = onto.position(old.id).is_some();
            is_old && old.filter().is_some() && old.filter() == step.filter() && without_findings(old).mask == step.mask
        };
        match recipe.steps.iter_mut().find(is_twin) {
            Some(twin) => *twin = step.clone(),
            None => join(&mut recipe, step.clone()),
        }
    }
    recipe
}

/// Adds the step where the basic controls would put it, or else last.
fn join(recipe: &mut Recipe, step: Step) {
    if step.built_in().and_then(rank).is_some() || step.mask.as_ref().is_some_and(|mask| mask.name.is_some()) {
        recipe.insert_in_order(step);
    } else {
        recipe.steps.push(step);
    }
}

/// A frame of the same shape in an image of size `to`: about the same place, and as much of the largest that fits.
fn scaled(rect: Rect, from: Size, to: Size) -> Rect {
    let sides = rect.size().sides();
    let largest = |image: Size| (image.sides()[0] / sides[0]).min(image.sides()[1] / sides[1]);
    let scale = largest(to) / largest(from);
    let [xs, ys] = [0, 1].map(|axis| {
        let room = to.sides()[axis];
        let length = (sides[axis] * scale).round().clamp(1.0, room);
        let middle = (rect.vertices()[0][axis] + sides[axis] / 2.0) / from.sides()[axis] * room;
        let start = (middle - length / 2.0).round().clamp(0.0, room - length) as i32;
        start..start + length as i32
    });
    Rect::new(xs, ys)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::filters::mask::{Part, RADIAL};
    use crate::recipe::Mask;
    use crate::testing::recipe;

    const SIZE: Size = Size::new(400, 200);

    fn pasted(from: &[&str], chosen: Option<&[bool]>, onto: &[&str], size: Size, is_raw: bool) -> Recipe {
        let clip = match chosen {
            Some(chosen) => Clip::of_steps(&recipe(from), SIZE, chosen),
            None => Clip { landing: Landing::Whole, ..Clip::of_steps(&recipe(from), SIZE, &vec![true; from.len()]) },
        };
        assert_eq!(Clip::from_json(&clip.to_json(Path::new("")), Path::new(""), &Registry::default()).unwrap(), clip);
        clip.paste(&recipe(onto), size, is_raw)
    }

    #[test]
    fn a_crop_keeps_its_shape_and_its_place_in_the_image_at_its_step() {
        let from = ["pad:left=400", "crop:left=400,top=50,width=200,height=100"];
        assert_eq!(
            pasted(&from, None, &["blur"], Size::new(1200, 600), false),
            recipe(&["pad:left=400", "crop:left=700,top=150,width=600,height=300"])
        );
        assert_eq!(
            pasted(&from, Some(&[false, true]), &["orient:turn=90"], Size::new(50, 100), false),
            recipe(&["orient:turn=90", "crop:left=38,top=13,width=50,height=25"])
        );
        assert_eq!(pasted(&from[1..], None, &[], Size::new(1, 1), false), recipe(&["crop:width=1,height=1"]));
    }

    #[test]
    fn a_look_brings_no_geometry_spots_or_masks_and_leaves_the_photos_own() {
        let with_mask = |steps: &[&str], index: usize| {
            let mut recipe = recipe(steps);
            recipe.steps[index].mask = Some(Mask::new(vec![Part::new(&RADIAL)]));
            recipe
        };
        let spots = "heal:spots=0.2 0.2 0.1 0.5 0.5 1";
        let source = with_mask(&["raw:warmth=9", "exposure:ev=1", "straighten:angle=3", "look", "clarity", "grain"], 4);
        let clip = Clip::of_look(&source);
        assert_eq!(Clip::from_json(&clip.to_json(Path::new("")), Path::new(""), &Registry::default()).unwrap(), clip);
        let target =
            with_mask(&[spots, "exposure:ev=-2", "orient:turn=90", "crop:left=5", "tone:shadows=9", "mixer"], 4);
        let expected =
            with_mask(&[spots, "orient:turn=90", "crop:left=5", "exposure:ev=1", "tone:shadows=9", "grain"], 4);
        assert_eq!(clip.paste(&target, SIZE, false), expected);
        let on_raw =
            Clip::of_look(&recipe(&["grain"])).paste(&recipe(&["raw:tint=5", "crop:left=5", "look"]), SIZE, true);
        assert_eq!(on_raw, recipe(&["raw:tint=5", "crop:left=5", "look", "grain"]));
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
    fn each_photo_keeps_its_own_start_unless_the_user_changed_the_copied_one() {
        let start = |steps: &[&str]| Recipe::new(recipe(steps).steps.into_iter().map(Step::into_start).collect());
        let mut source = start(&["raw", "denoise:chroma=0.9", "look:contrast=9", "sharpen"]);
        source.steps[3].set("amount", crate::filters::Value::Number(77.0)).unwrap();
        let target = start(&["raw", "denoise:chroma=0.1", "look:contrast=1", "sharpen"]);
        let clip = Clip::of_look(&source);
        assert_eq!(clip.paste(&target, SIZE, true).steps, [&target.steps[..3], &source.steps[3..]].concat());
        assert_eq!(clip.paste(&Recipe::default(), SIZE, false).steps, source.steps[3..]);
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
            recipe(&["orient:turn=90", "crop:top=300,width=200,height=100", "exposure", "sharpen"])
        );
    }

    #[test]
    fn local_steps_keep_their_shared_mask_leave_the_global_one_and_are_not_doubled() {
        let mut local = recipe(&["exposure:ev=-1", "blur"]);
        let mask = Mask::new(vec![Part::new(&RADIAL)]);
        local.steps.iter_mut().for_each(|step| step.mask = Some(mask.clone()));
        let clip = Clip::of_steps(&local, SIZE, &[true; 2]);
        let once = clip.paste(&recipe(&["exposure:ev=2"]), SIZE, false);
        assert_eq!((&once.steps[0], &once.steps[1..]), (&recipe(&["exposure:ev=2"]).steps[0], &local.steps[..]));
        assert_eq!((once.sharing(1), &clip.paste(&once, SIZE, false)), (vec![1, 2], &once));
    }
}
