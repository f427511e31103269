//! A photo's start: the steps that it has before anyone edits it.
//!
//! It is worked out from the photo alone, and is stored only with the first change. The window, thumbnails, pasting and
//! the export all ask here, so they agree.

use super::answers::answer_all;
use super::subject::Subject;
use crate::analysis::camera_look;
use crate::document::lenses;
use crate::filters::tone::{embedded_preview, look, tone_map};
use crate::filters::{Value, raw};
use crate::io::Source;
use crate::pipeline::{Edit, Error};
use crate::plan::Picture;
use crate::recipe::{Recipe, Step};

/// The window offers the same in a bar over the photo.
const UNLIKE_PREVIEW: &str = "Its development is very unlike the camera's own picture, and may be wrong. To use that \
                              picture instead, add `-f embedded-preview`.";

#[derive(Clone, Debug, Default)]
pub struct PhotoStart {
    pub recipe: Recipe,
    /// Sentences for the user about what was found, or was not.
    pub notes: Vec<String>,
    /// How unlike its embedded preview a developed RAW stays, as a median CIEDE2000.
    pub preview_difference: Option<f64>,
}

impl PhotoStart {
    pub fn of(subject: &Subject<'_>) -> Result<Self, Error> {
        let mut start = Self::from_file(subject.picture);
        let (lens_steps, offer) = lenses::starting_steps(subject);
        start.add(lens_steps);
        start.notes.extend(offer);
        start.fit_look(subject)?;
        Ok(start)
    }

    /// The part that needs no device, which also serves when there is none.
    pub fn from_file(picture: &Picture) -> Self {
        let mut start = Self::default();
        if picture.source.undeveloped.is_some() {
            start.add([Step::new(&embedded_preview::FILTER)]);
        }
        if let Some(sensor) = &picture.source.mosaic {
            let development = Step::with_values(&raw::FILTER, raw::starting_values(sensor));
            start.add([development, Step::new(&look::FILTER)]);
        }
        start.add(tone_mapper(picture));
        start
    }

    /// It comes last, because it is fitted to what all the other steps make of the photo.
    fn fit_look(&mut self, subject: &Subject<'_>) -> Result<(), Error> {
        let Some(index) = self.recipe.basic(&look::FILTER) else { return Ok(()) };
        let Some(preview) = subject.picture.source.preview.as_ref().and_then(|preview| preview.small()) else {
            return Ok(());
        };
        let preview = Picture::new(Source::from_raster(preview));
        let developed =
            subject.resources.edit(subject.picture.clone(), Recipe::new(self.recipe.steps[..index].to_vec()));
        let fitted =
            subject.jobs.run(Default::default(), |engine, watch| camera_look(engine, &developed, &preview, watch))?;
        if let Some(fitted) = fitted {
            self.recipe.steps[index] = fitted.step.into_start();
            self.preview_difference = Some(fitted.difference);
        }
        Ok(())
    }

    /// Puts each step in its place among the others, and marks it as the start's.
    fn add(&mut self, steps: impl IntoIterator<Item = Step>) {
        for step in steps {
            self.recipe.insert_in_order(step.into_start());
        }
    }
}

/// What brings an HDR photo's highlights into the picture.
fn tone_mapper(picture: &Picture) -> Option<Step> {
    let mut step = Step::new(&tone_map::FILTER);
    for (key, value) in tone_map::starting_settings(&picture.source)? {
        step.set(key, Value::Number(value)).ok()?;
    }
    Some(step)
}

impl Subject<'_> {
    /// The saved steps, or else the photo's start with its notes.
    pub fn saved_or_start(&self, saved: Option<Recipe>) -> Result<(Recipe, Vec<String>), String> {
        if let Some(recipe) = saved {
            return Ok((recipe, Vec::new()));
        }
        let mut start = PhotoStart::of(self).map_err(|error| error.to_string())?;
        if start.is_unlike_preview() {
            start.notes.push(UNLIKE_PREVIEW.to_owned());
        }
        Ok((start.recipe, start.notes))
    }

    /// All that planning needs, from the saved steps or else the photo's start.
    pub fn edit(&self, saved: Option<Recipe>) -> Result<Edit, String> {
        let (mut recipe, _) = self.saved_or_start(saved)?;
        let picture = recipe.picture_of(self.picture);
        answer_all(&mut recipe, &Subject { picture: &picture, ..*self })?;
        Ok(self.resources.edit(self.picture.clone(), recipe))
    }
}
