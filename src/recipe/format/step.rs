//! Steps in the recipe file.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::mask::{self, StoredMask};
use super::values::{read_value, unknown_param, write_values_in};
use super::{Fields, FormatError, Scope};
use crate::filters::{self, AnyFilter, BLEND, Channels, Registry, Value};
use crate::recipe::{Effect, Recipe, Step};

const FIELDS: [&str; 6] = ["enabled", "opacity", "channels", "blend", "mask", "params"];

#[derive(Deserialize)]
struct StoredStep {
    filter: String,
    /// Only a user's kernel has one: the hash of its source.
    source: Option<String>,
    preset: Option<String>,
    enabled: Option<bool>,
    opacity: Option<Json>,
    channels: Option<String>,
    blend: Option<Json>,
    mask: Option<StoredMask>,
    #[serde(default)]
    params: Fields,
    #[serde(flatten)]
    unknown: Fields,
}

impl StoredStep {
    fn find_filter(&self, registry: &Registry) -> Result<AnyFilter, String> {
        let name = &self.filter;
        let users = registry.user_kernel(name).cloned().map(AnyFilter::User);
        if self.source.is_some() {
            return users.ok_or_else(|| {
                format!(
                    "the user's kernel {name:?} is missing: put its .cl file in the filters folder, or name it with \
                     --filter-file"
                )
            });
        }
        // A recipe that was written by hand may leave the hash out.
        filters::built_in(name).map(AnyFilter::from).or_else(|problem| users.ok_or(problem))
    }

    /// What a later version may have added. Such a step is kept as it is, while one with a bad value is refused.
    fn unknown_part(&self, filter: &AnyFilter) -> Option<String> {
        if let Some(key) = self.unknown.keys().next() {
            return Some(filters::unknown("field", key, FIELDS));
        }
        unknown_param(filter.params(), &self.params)
            .or_else(|| BLEND.parse(self.blend.as_ref()?.as_str()?).err())
            .or_else(|| self.mask.as_ref()?.unknown_part())
    }

    fn read_known(&self, filter: AnyFilter, folder: &Path) -> Result<Step, String> {
        let mut step = Step::new(filter);
        step.channels = self.channels.as_deref().map_or(Ok(Channels::ALL), Channels::parse)?;
        step.mask = self.mask.as_ref().map(StoredMask::read).transpose()?;
        let own = self.params.iter().map(|(key, json)| (key.as_str(), Some(json)));
        for (key, json) in own.chain([("opacity", self.opacity.as_ref()), ("blend", self.blend.as_ref())]) {
            if let Some(json) = json {
                let value = read_value(step.param(key)?, json)?;
                step.set(key, value)?;
            }
        }
        for values in step.all_values_mut() {
            for (key, file) in values.files() {
                let whole = folder.join(&file.path).into_os_string().into_string();
                let whole = whole.map_err(|_| format!("the folder of {} has a name that is not UTF-8", file.path))?;
                values.set(&key, Value::Text(whole))?;
            }
        }
        step.preset = self.preset.clone();
        Ok(step)
    }
}

pub(super) fn read_steps(stored: Vec<Json>, scope: Scope<'_>) -> Result<Recipe, FormatError> {
    let mut recipe = Recipe::default();
    let mut share_numbers = Vec::new();
    for (number, stored) in (1..).zip(stored) {
        share_numbers.push(stored["mask"]["shared"].as_f64());
        let step = match stored {
            Json::Object(stored) => read_step(stored, scope),
            _ => Err("it is not a JSON object".to_owned()),
        };
        recipe.steps.push(step.map_err(|problem| FormatError::Step { number, problem })?);
    }
    mask::link_shared(&mut recipe, &share_numbers);
    Ok(recipe)
}

pub fn read_step(stored: Fields, scope: Scope<'_>) -> Result<Step, String> {
    // No mask may well be written as null, but a null opacity could mean none or all.
    if let Some(key) =
        ["enabled", "opacity", "channels", "blend"].iter().find(|&&key| stored.get(key) == Some(&Json::Null))
    {
        return Err(format!("{key} is null. Give it a value, or leave it out"));
    }
    let parsed = StoredStep::deserialize(&stored).map_err(|error| error.to_string())?;
    let kept = |problem| Step::with(Effect::Unknown { name: parsed.filter.clone(), problem, stored: stored.clone() });
    let mut step = match parsed.find_filter(scope.registry) {
        Err(problem) => kept(problem),
        Ok(filter) => {
            let name = &parsed.filter;
            let installed = filter.user().map(|kernel| &*kernel.source.hash);
            let made_with = parsed.source.clone().filter(|hash| Some(hash.as_str()) != installed);
            match (parsed.unknown_part(&filter), parsed.read_known(filter, scope.folder)) {
                (Some(problem), _) | (_, Err(problem)) if made_with.is_some() => {
                    kept(format!("{name}: its source has changed since this edit was made, and now: {problem}"))
                }
                (Some(problem), _) => kept(format!("{name}: {problem}")),
                (None, Err(problem)) => return Err(format!("{name}: {problem}")),
                (None, Ok(step)) => Step { made_with, ..step },
            }
        }
    };
    step.enabled = parsed.enabled.unwrap_or(true);
    Ok(step)
}

pub(super) fn write_steps(recipe: &Recipe, folder: &Path) -> Vec<Json> {
    let share_number = |index| match recipe.sharing(index)[..] {
        [first, _, ..] => Some(first + 1),
        _ => None,
    };
    recipe.steps.iter().enumerate().map(|(index, step)| write_step(step, share_number(index), folder)).collect()
}

fn write_step(step: &Step, share_number: Option<usize>, folder: &Path) -> Json {
    let (filter, values) = match &step.effect {
        Effect::Known { filter, values } => (filter, values),
        Effect::Unknown { stored, .. } => {
            let mut stored = stored.clone();
            stored.insert("enabled".to_owned(), step.enabled.into());
            return stored.into();
        }
    };
    let mut json = json!({
        "filter": filter.name(),
        "enabled": step.enabled,
        "opacity": step.opacity,
        "channels": step.channels.to_string(),
        "params": write_values_in(folder, values),
    });
    if let Some(kernel) = filter.user() {
        json["source"] = step.made_with.as_deref().unwrap_or(&kernel.source.hash).into();
    }
    if let Some(preset) = &step.preset {
        json["preset"] = preset.as_str().into();
    }
    if BLEND.position(&step.blend) > 0 {
        json["blend"] = step.blend.as_str().into();
    }
    if let Some(mask) = &step.mask {
        json["mask"] = mask::write(mask, share_number, folder);
    }
    json
}
