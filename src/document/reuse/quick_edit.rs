//! Changes that are made relative to each photo's own edit, so that they suit a whole selection.

use crate::analysis::{Setting, auto_tone};
use crate::filters::Value;
use crate::filters::tone::exposure;
use crate::pipeline::{Edit, Engine, Error, Watch};
use crate::plan::Size;
use crate::recipe::Recipe;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum QuickEdit {
    /// The settings of an `orient` step, for the picture as it is seen.
    Reorient(f64, &'static str),
    /// In thirds of a stop.
    Exposure(i8),
    Auto,
    Reset,
}

impl QuickEdit {
    pub fn reoriented(before: &Recipe, turn: f64, flip: &str, photo: Size) -> Result<Recipe, String> {
        let mut after = before.clone();
        after.reorient(turn, flip)?;
        after.follow_crops(before, before, photo);
        Ok(after)
    }

    pub fn exposed(before: &Recipe, thirds: i8) -> Result<Recipe, String> {
        let values = before.basic_step(&exposure::FILTER).and_then(|step| step.values());
        let ev = values.map_or(0.0, |values| values.number("ev"));
        // Three thirds make a whole stop, whatever the rounding on the way.
        let is_on_a_third = ((ev * 3.0).round() / 3.0 - ev).abs() < 0.006;
        let now = if is_on_a_third { (ev * 3.0).round() } else { ev * 3.0 };
        let ev = ((now + f64::from(thirds)) / 3.0 * 100.0).round() / 100.0 + 0.0;
        let mut after = before.clone();
        after.set_as_slider(&exposure::FILTER, "ev", Value::Number(ev))?;
        Ok(after)
    }

    /// Auto's settings, without those of a step that would do nothing.
    pub fn auto_settings(engine: &mut Engine, edit: &Edit, watch: &Watch<'_>) -> Result<Vec<Setting>, Error> {
        let settings = auto_tone(engine, edit, watch)?;
        let acts = |filter| settings.iter().any(|setting| setting.filter == filter && setting.changes_tones());
        let is_wanted = |setting: &&Setting| acts(setting.filter) || edit.recipe.basic(setting.filter).is_some();
        Ok(settings.iter().filter(is_wanted).cloned().collect())
    }
}
