//! The edit that a photo opens with: its saved one, or what the command line asks for.

use super::answers::{answer_all, is_about_lens};
use super::preview_choice::{is_choice, on_preview};
use super::subject::Subject;
use crate::document::resources::decode;
use crate::document::sidecar::{self, RecipeForAnyPhoto};
use crate::document::{PhotoId, Resources, UserDirs, lenses, lightroom};
use crate::filters::RAW_START;
use crate::filters::color::white_balance;
use crate::filters::detail::{denoise, sharpen};
use crate::filters::tone::{dehaze, exposure, look, tone_map, tones};
use crate::pipeline::{Edit, Jobs};
use crate::plan::Picture;
use crate::recipe::{Recipe, Sidecar, Step, TypedStep};

/// What further steps are added to.
#[derive(Clone, Default)]
pub enum Base {
    #[default]
    Saved,
    Original,
    Recipe(Box<RecipeForAnyPhoto>),
    /// The photo's start, with these settings.
    Lightroom(lightroom::Settings),
}

#[derive(Clone, Default)]
pub struct Start {
    pub base: Base,
    pub steps: Vec<TypedStep>,
}

/// A photo with its edit, without the means to change either.
pub struct EditedPhoto {
    pub edit: Edit,
    /// What the edit came from.
    pub sidecar: Sidecar,
    /// What came up in finding the edit.
    findings: Vec<String>,
}

impl EditedPhoto {
    /// What the user should know before exporting it.
    pub fn notes(&self) -> Vec<String> {
        let Edit { picture, recipe, .. } = &self.edit;
        let notes = picture.source.notes.iter().cloned().chain(recipe.changed_sources());
        notes.chain(self.sidecar.size_warning(picture.size())).chain(self.findings.clone()).collect()
    }
}

impl Start {
    /// Decodes a photo and finds its edit.
    pub fn open(
        &self,
        PhotoId { path: photo, copy }: &PhotoId,
        user_dirs: &UserDirs,
        resources: &Resources,
        jobs: &Jobs,
    ) -> Result<EditedPhoto, String> {
        let file = decode(photo)?;
        let sidecar = match self.replacement(file.is_raw()) {
            Some(replacement) => replacement,
            None => sidecar::find(photo, user_dirs, &resources.registry())
                .map_err(|error| error.to_string())?
                .of_copy(*copy),
        };
        let subject = Subject { picture: &file, resources, jobs };
        let failed = |problem: String| format!("{}: {problem}", photo.display());
        let (base, mut findings) = subject.saved_or_start(sidecar.main.recipe.clone()).map_err(failed)?;
        let mut notes = Vec::new();
        let mut recipe = self.recipe_for(base, &file, &mut notes);
        let picture = recipe.picture_of(&file);
        if recipe.uses_preview() {
            // They are about the development.
            findings.clear();
        }
        findings.extend(notes);
        let subject = Subject { picture: &picture, ..subject };
        findings.extend(answer_all(&mut recipe, &subject).map_err(failed)?);
        if !self.replaces_saved() {
            findings.extend(sidecar::note_on_passed_over(photo, user_dirs));
        }
        Ok(EditedPhoto { edit: resources.edit(picture, recipe), sidecar, findings })
    }

    /// For a generated picture.
    pub fn recipe_without_sidecar(&self) -> Recipe {
        let base = self.replacement(false).and_then(|sidecar| sidecar.main.recipe);
        self.recipe(base.unwrap_or_default(), false)
    }

    /// Whether the photo's saved edit is left out.
    pub fn replaces_saved(&self) -> bool {
        !matches!(self.base, Base::Saved)
    }

    /// What stands in for the photo's sidecar, if its own is left out.
    pub fn replacement(&self, is_raw: bool) -> Option<Sidecar> {
        match &self.base {
            Base::Saved => None,
            Base::Original | Base::Lightroom(_) => Some(Sidecar::default()),
            // A recipe is meant for other photos than the one that it was made on.
            Base::Recipe(file) => Some(Sidecar { photo_size: None, ..file.for_photo(is_raw).clone() }),
        }
    }

    /// [`Self::recipe`], on the file's embedded preview if a further step asks for that.
    pub fn recipe_for(&self, mut recipe: Recipe, file: &Picture, notes: &mut Vec<String>) -> Recipe {
        if let Base::Lightroom(settings) = &self.base {
            let left_out = settings.apply(&mut recipe, Some(file));
            notes.push(lightroom::report(&left_out));
        }
        if file.source.undeveloped.is_some() || self.steps.iter().any(|typed| is_choice(&typed.step)) {
            recipe = on_preview(recipe, file);
        }
        let is_developed = file.is_raw() && !recipe.uses_preview();
        self.recipe(recipe, is_developed)
    }

    /// `recipe` with the further steps. Naming a step that the photo starts with sets its values, and adds no twin.
    pub fn recipe(&self, mut recipe: Recipe, is_raw: bool) -> Recipe {
        let indices = (0..recipe.steps.len()).filter(|&index| self.is_settable(&recipe, index, is_raw));
        let mut settable: Vec<Step> = indices.map(|index| recipe.steps[index].clone()).collect();
        for typed in &self.steps {
            let twin = settable.iter().position(|step| step.filter() == typed.step.filter());
            match twin.and_then(|found| recipe.position(settable.remove(found).id)) {
                Some(index) => {
                    lenses::look_again(&mut recipe.steps[index]);
                    typed.apply_to(&mut recipe.steps[index]);
                }
                None => {
                    match starting_look(&recipe) {
                        Some(index) if needs_scene_light(&typed.step) => recipe.steps.insert(index, typed.step.clone()),
                        _ => recipe.append(typed.step.clone()),
                    }
                    // Sharpening that is typed after a resize is meant to act after it.
                    settable.retain(|step| !is_detail(step));
                }
            }
        }
        recipe
    }

    fn is_settable(&self, recipe: &Recipe, index: usize, is_raw: bool) -> bool {
        let step = &recipe.steps[index];
        // What the preview has switched off is left so, and a typed step of its kind is the user's own.
        if is_choice(step) || (recipe.uses_preview() && !step.enabled) {
            return is_choice(step);
        }
        let Some(filter) = step.built_in().filter(|filter| recipe.basic(filter) == Some(index)) else { return false };
        // A second development would do nothing, and a second lens correction would do harm.
        if (is_raw && step.develops()) || is_about_lens(step) {
            return true;
        }
        let follows_recipe = matches!(self.base, Base::Recipe(_));
        !follows_recipe && (step.is_from_start() || (is_raw && RAW_START.contains(&filter)))
    }
}

/// The step of the photo's start that turns its light into a picture, unless a step of the user's follows it.
fn starting_look(recipe: &Recipe) -> Option<usize> {
    let index = recipe.basic(&look::FILTER).or(recipe.basic(&tone_map::FILTER))?;
    recipe.steps[index..].iter().all(Step::is_from_start).then_some(index)
}

/// After the look, such a step would find the highlights white already, and could only turn them grey.
fn needs_scene_light(step: &Step) -> bool {
    [&white_balance::FILTER, &exposure::FILTER, &dehaze::FILTER, &tones::FILTER].iter().any(|filter| step.is(filter))
}

fn is_detail(step: &Step) -> bool {
    step.is(&sharpen::FILTER) || step.is(&denoise::FILTER)
}
