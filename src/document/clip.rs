//! Steps on their way from one photo to others: what is copied, and what a preset holds.

use std::path::Path;

use crate::filters::{RAW_START, Value};
use crate::io::{Raster, Samples, Source};
use crate::pipeline::Edit;
use crate::plan::{Picture, Size};
use crate::recipe::{Recipe, Step};

const WHOLE: &str = "whole";
const CROP_INPUTS: &str = "crop_inputs";

#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// Each crop with the size of the image that it was drawn on.
    steps: Vec<(Step, Option<Size>)>,
    /// It replaces an edit. Otherwise it joins one.
    whole: bool,
}

fn is_crop(step: &Step) -> bool {
    step.crop(Size::new(1, 1)).is_some()
}

/// The size of a photo after these steps. It reads no file and no pixel.
fn size_after(steps: &[Step], photo: Size) -> Size {
    let (width, height) = (photo.width as u32, photo.height as u32);
    let picture =
        Picture::new(Source::from_raster(Raster { width, height, channels: 3, samples: Samples::U8(vec![]) }));
    let recipe = Recipe::new(steps.iter().filter(|step| step.moves_pixels()).cloned().collect());
    Edit { picture, recipe }.outcome().map_or(photo, |image| image.full)
}

/// Where the steps that develop a RAW photo stand, if these are a RAW photo's.
fn raw_start(steps: &[&Step]) -> Vec<usize> {
    let first = |filter| steps.iter().position(|step| step.filter() == Some(filter));
    RAW_START.into_iter().map_while(first).collect()
}

impl Clip {
    /// For text that lies in no folder, so that every path in it is whole.
    pub const NO_FOLDER: &str = "<clipboard>";

    /// The steps that `chosen` marks, or without it the whole edit, of a photo of this size.
    pub fn copy(steps: &[Step], photo: Size, chosen: Option<&[bool]>) -> Self {
        let wanted = steps.iter().enumerate().filter(|(index, _)| chosen.is_none_or(|chosen| chosen[*index]));
        let sized =
            wanted.map(|(index, step)| (step.clone(), is_crop(step).then(|| size_after(&steps[..index], photo))));
        Self { steps: sized.collect(), whole: chosen.is_none() }
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().map(|(step, _)| step)
    }

    /// Whether pasting looks at the photo's size.
    pub fn needs_size(&self) -> bool {
        self.steps.iter().any(|(_, input)| input.is_some())
    }

    /// The steps of a photo after the paste. A step that joins an edit takes the place of one of its own kind.
    pub fn paste(&self, onto: &[Step], photo: Size, is_raw: bool) -> Vec<Step> {
        let development = raw_start(&self.steps().collect::<Vec<_>>());
        let mut steps = match self.whole {
            // A JPEG's edit must not strip a RAW of its development, nor a RAW's give a JPEG a second tone curve.
            true if is_raw && development.is_empty() => {
                raw_start(&onto.iter().collect::<Vec<_>>()).into_iter().map(|index| onto[index].clone()).collect()
            }
            true => Vec::new(),
            false => onto.to_vec(),
        };
        let mut landed = Vec::new();
        for (index, (step, input)) in self.steps.iter().enumerate() {
            if is_raw || !development.contains(&index) {
                let is_free = |at: usize| !self.whole && landed.iter().all(|&(taken, _)| taken != at);
                let twin = (0..steps.len()).find(|&at| is_free(at) && are_alike(&steps[at], step));
                let at = twin.unwrap_or(steps.len());
                steps.splice(at..at + usize::from(twin.is_some()), [step.duplicate()]);
                landed.push((at, *input));
            }
        }
        landed.sort_by_key(|(at, _)| *at);
        for (at, input) in landed {
            if let Some(input) = input {
                let size = size_after(&steps[..at], photo);
                scale_crop(&mut steps[at], input, size);
            }
        }
        steps
    }

    /// A recipe with two more fields. Paths are stored whole, unless they lie in `folder`.
    pub fn to_json(&self, folder: &Path) -> Vec<u8> {
        let mut recipe = Recipe::new(self.steps().cloned().collect());
        let inputs = self.steps.iter().filter_map(|(_, input)| input.map(|size| vec![size.width, size.height]));
        recipe.extra.extend(self.whole.then(|| (WHOLE.to_owned(), true.into())));
        recipe.extra.extend(self.needs_size().then(|| (CROP_INPUTS.to_owned(), inputs.collect())));
        recipe.to_json(folder)
    }

    pub fn from_json(bytes: &[u8], folder: &Path) -> Result<Self, String> {
        let Recipe { steps, extra } = Recipe::from_json(bytes, folder)?;
        let inputs: Vec<[i32; 2]> = extra
            .get(CROP_INPUTS)
            .map_or(Some(Vec::new()), |json| serde_json::from_value(json.clone()).ok())
            .filter(|inputs: &Vec<[i32; 2]>| inputs.as_flattened().iter().all(|&side| side > 0))
            .ok_or_else(|| format!("\"{CROP_INPUTS}\" must be a list of widths and heights"))?;
        let mut inputs = inputs.into_iter().map(|[width, height]| Size::new(width, height));
        let sized = steps.into_iter().map(|step| {
            let input = is_crop(&step).then(|| inputs.next()).flatten();
            (step, input)
        });
        Ok(Self { steps: sized.collect(), whole: extra.get(WHOLE).is_some_and(|whole| *whole == true) })
    }
}

fn are_alike(a: &Step, b: &Step) -> bool {
    a.filter().is_some() && a.filter() == b.filter()
}

/// Keeps the same share of an image of size `to` as it did of `from`.
fn scale_crop(step: &mut Step, from: Size, to: Size) {
    let Some(kept) = step.crop(from).filter(|_| from != to) else { return };
    let axes =
        [("left", "width", kept.xs(), from.width, to.width), ("top", "height", kept.ys(), from.height, to.height)];
    for (start_key, length_key, span, from, to) in axes {
        let scale = |edge: i32| (f64::from(edge) * f64::from(to) / f64::from(from)).round();
        let start = scale(span.start).min(f64::from(to - 1));
        for (key, value) in [(start_key, start), (length_key, (scale(span.end) - start).max(1.0))] {
            // Whole numbers within an image are always legal.
            let _ = step.set(key, Value::Number(value));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::recipe;

    const SIZE: Size = Size::new(400, 200);

    fn pasted(from: &[&str], chosen: Option<&[bool]>, onto: &[&str], size: Size, is_raw: bool) -> Recipe {
        let clip = Clip::copy(&recipe(from).steps, SIZE, chosen);
        assert_eq!(Clip::from_json(&clip.to_json(Path::new("")), Path::new("")).unwrap(), clip);
        Recipe::new(clip.paste(&recipe(onto).steps, size, is_raw))
    }

    #[test]
    fn a_crop_keeps_its_share_of_the_image_at_its_step() {
        let from = ["pad:left=400", "crop:left=400,top=50,width=200,height=100"];
        assert_eq!(
            pasted(&from, None, &["blur"], Size::new(1200, 600), false),
            recipe(&["pad:left=400", "crop:left=800,top=150,width=400,height=300"])
        );
        assert_eq!(
            pasted(&from, Some(&[false, true]), &["resize:width=100"], Size::new(1200, 600), false),
            recipe(&["resize:width=100", "crop:left=50,top=13,width=25,height=25"])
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
}
