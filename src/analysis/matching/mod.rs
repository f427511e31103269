//! Match: sets the ordinary sliders so that a photo takes on the look of a reference.

mod fine_detail;
mod other_scene;
mod same_scene;

use super::fitting::{Controls, align, is_monochrome};
use crate::filters::color::black_white;
use crate::pipeline::{Edit, Engine, Error, SmallPicture, Watch};
use crate::recipe::Recipe;

/// The longer side of the reference as it is kept.
const REFERENCE_SIDE: i32 = 1024;
/// The same for each guess, and for the photo while it is aligned.
const GUESS_SIDE: i32 = 160;
const ALIGNED_SIDE: i32 = 512;

/// A picture to match photos to.
pub struct Reference {
    picture: SmallPicture,
    is_monochrome: bool,
}

impl Reference {
    pub fn new(engine: &mut Engine, edit: &Edit, watch: &Watch<'_>) -> Result<Self, Error> {
        let picture = engine.reduced(edit, REFERENCE_SIDE, watch)?.map_colors(|value| value.clamp(0.0, 1.0));
        check_visible(&picture, "reference")?;
        let is_monochrome = is_monochrome(&engine.reduced(edit, GUESS_SIDE, watch)?.pixels);
        Ok(Self { picture, is_monochrome })
    }
}

pub struct Matched {
    pub recipe: Recipe,
    /// The mean CIEDE2000 that is left, if the reference shows the same scene. Otherwise the distributions were matched.
    pub difference: Option<f64>,
}

/// The result does not depend on the present values of the sliders that it sets. The edit's other steps stay.
pub fn match_to(engine: &mut Engine, edit: &Edit, reference: &Reference, watch: &Watch<'_>) -> Result<Matched, Error> {
    // Each set of steps that is tried would have a fused program of its own to compile.
    engine.fusion = false;
    let mut photo = PhotoToMatch { engine, edit, watch };
    let plain = photo.without(&[&same_scene::controls(true), &fine_detail::controls()]);
    let picture = photo.reduced(plain.clone(), ALIGNED_SIDE)?;
    check_visible(&picture, "photo")?;
    let alignment = align(&picture, &reference.picture);
    log::debug!("matching with {alignment:?}");
    if alignment.is_same_scene() {
        let fitted = same_scene::fit(&mut photo, plain, reference, &alignment)?;
        let recipe = fine_detail::fit(&mut photo, fitted.recipe, reference, &alignment)?;
        Ok(Matched { recipe, difference: Some(fitted.difference) })
    } else {
        Ok(Matched { recipe: other_scene::fit(&mut photo, reference)?, difference: None })
    }
}

fn check_visible(picture: &SmallPicture, name: &str) -> Result<(), Error> {
    if picture.pixels.iter().any(|pixel| pixel[3] > 0.5) {
        return Ok(());
    }
    Err(Error::Recipe(format!("the {name} is all but transparent, so there is nothing to go by")))
}

/// The photo that is being matched, and the way to see it with other steps.
struct PhotoToMatch<'a> {
    engine: &'a mut Engine,
    edit: &'a Edit,
    watch: &'a Watch<'a>,
}

impl PhotoToMatch<'_> {
    /// Its recipe, less black and white and the steps that these controls set.
    fn without(&self, groups: &[&Controls]) -> Recipe {
        let mut recipe = self.edit.recipe.clone();
        recipe.steps.retain(|step| step.mask.is_some() || !step.is(&black_white::FILTER));
        for controls in groups {
            controls.remove_from(&mut recipe);
        }
        recipe
    }

    fn guess(&mut self, recipe: Recipe) -> Result<SmallPicture, Error> {
        self.engine.guess(&Edit { recipe, ..self.edit.clone() }, GUESS_SIDE, self.watch)
    }

    fn reduced(&mut self, recipe: Recipe, side: i32) -> Result<SmallPicture, Error> {
        self.engine.reduced(&Edit { recipe, ..self.edit.clone() }, side, self.watch)
    }
}
