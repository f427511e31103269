//! The recipe file: versioned JSON that holds every value, so that a changed default cannot change an old edit.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::{Effect, Recipe, Step};
use crate::filters::{self, Channels, Kind, OPACITY, Value};

const VERSION: u64 = 1;

#[derive(Deserialize)]
struct StoredRecipe {
    steps: Vec<Map<String, Json>>,
    #[serde(flatten)]
    extra: Map<String, Json>,
}

#[derive(Deserialize)]
struct StoredStep {
    filter: String,
    enabled: Option<bool>,
    opacity: Option<Json>,
    channels: Option<String>,
    #[serde(default)]
    params: Map<String, Json>,
    #[serde(flatten)]
    extra: Map<String, Json>,
}

impl Recipe {
    /// Relative paths in the recipe start at `folder`.
    pub fn from_json(bytes: &[u8], folder: &Path) -> Result<Self, String> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        if bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]) {
            return Err("it is UTF-16 text; save it as UTF-8".to_owned());
        }
        let json: Json = serde_json::from_slice(bytes).map_err(|error| format!("it is not valid JSON: {error}"))?;
        match json.get("version").and_then(Json::as_f64) {
            Some(version) if version == VERSION as f64 => {}
            Some(version) if version > VERSION as f64 => {
                return Err(format!("it is from a newer Darkslide (format {version}; this one reads {VERSION})"));
            }
            _ => return Err(format!("it is not a recipe: its \"version\" must be the number {VERSION}")),
        }
        let StoredRecipe { steps, mut extra } =
            serde_json::from_value(json).map_err(|error| format!("it is not a recipe: {error}"))?;
        extra.shift_remove("version");
        let steps = (1..)
            .zip(steps)
            .map(|(number, stored)| read_step(stored, folder).map_err(|problem| format!("step {number}: {problem}")));
        Ok(Self { steps: steps.collect::<Result<_, _>>()?, extra })
    }

    /// Files inside `folder` get relative paths, so that the folder can move.
    pub fn to_json(&self, folder: &Path) -> Vec<u8> {
        let mut fields = Map::from_iter([("version".to_owned(), VERSION.into())]);
        fields.extend(self.extra.clone());
        fields.insert("steps".to_owned(), self.steps.iter().map(|step| write_step(step, folder)).collect());
        format!("{:#}\n", Json::Object(fields)).into_bytes()
    }
}

fn read_step(stored: Map<String, Json>, folder: &Path) -> Result<Step, String> {
    let parsed = StoredStep::deserialize(&stored).map_err(|error| error.to_string())?;
    let mut step = match unknown_part(&parsed) {
        Some(problem) => Step::with(Effect::Unknown { name: parsed.filter.clone(), problem, stored }),
        None => read_known(&parsed, folder).map_err(|problem| format!("{}: {problem}", parsed.filter))?,
    };
    step.enabled = parsed.enabled.unwrap_or(true);
    Ok(step)
}

/// What a later version may have added. That is kept, where a bad value is refused.
fn unknown_part(stored: &StoredStep) -> Option<String> {
    let filter = match filters::find(&stored.filter) {
        Ok(filter) => filter,
        Err(problem) => return Some(problem),
    };
    let field = stored.extra.keys().next();
    let problem = field.map(|key| filters::unknown("field", key, ["enabled", "opacity", "channels", "params"]));
    let problem = problem.or_else(|| {
        stored.params.iter().find_map(|(key, value)| match filter.params.iter().find(|param| param.name == key) {
            None => Some(filters::unknown("key", key, filter.params.iter().map(|param| param.name))),
            Some(param) if matches!(param.kind, Kind::Choice(_)) => param.parse(value.as_str()?).err(),
            Some(_) => None,
        })
    });
    problem.map(|problem| format!("{}: {problem}", filter.name))
}

fn read_known(stored: &StoredStep, folder: &Path) -> Result<Step, String> {
    let mut step = Step::new(filters::find(&stored.filter)?);
    step.channels = stored.channels.as_deref().map_or(Ok(Channels::ALL), Channels::parse)?;
    let opacity = stored.opacity.iter().map(|json| (OPACITY.name, json));
    for (key, json) in stored.params.iter().map(|(key, json)| (key.as_str(), json)).chain(opacity) {
        let value = match (json.as_f64(), json.as_str()) {
            (Some(number), _) => Value::Number(number),
            (_, Some(text)) => Value::Text(text.to_owned()),
            _ if let Ok(rows) = Vec::<Vec<f64>>::deserialize(json) => Value::Rows(rows.into_iter().collect()),
            _ => return Err(format!("{key} must be {}, not {json}", step.setting(key)?.0.expects())),
        };
        step.set(key, value)?;
    }
    for (key, path) in step.files() {
        let whole = folder.join(&path).into_os_string().into_string();
        step.set(key, Value::Text(whole.map_err(|_| format!("the folder of {path} has a name that is not UTF-8"))?))?;
    }
    Ok(step)
}

fn write_step(step: &Step, folder: &Path) -> Json {
    match &step.effect {
        Effect::Unknown { stored, .. } => {
            let mut stored = stored.clone();
            stored.insert("enabled".to_owned(), step.enabled.into());
            stored.into()
        }
        Effect::Known { filter, values } => {
            let mut params: Map<String, Json> =
                values.iter().map(|(param, value)| (param.name.to_owned(), param.to_json(value))).collect();
            params.extend(step.files().map(|(key, path)| (key.to_owned(), stored_path(&path, folder).into())));
            json!({
                "filter": filter.name,
                "enabled": step.enabled,
                "opacity": step.opacity,
                "channels": step.channels.to_string(),
                "params": params,
            })
        }
    }
}

fn stored_path(path: &str, folder: &Path) -> String {
    let absolute = |path: &Path| std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let whole = absolute(Path::new(path));
    match whole.strip_prefix(absolute(folder)).unwrap_or(&whole).to_str() {
        // A bare word could be the one that stands for no file.
        Some(word) if word.chars().all(char::is_alphabetic) => format!("./{word}"),
        stored => stored.unwrap_or(path).to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::random_step;

    fn read(text: &str) -> Result<Recipe, String> {
        Recipe::from_json(text.as_bytes(), Path::new("/photos"))
    }

    #[test]
    fn every_filters_recipe_round_trips() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..50 {
            let recipe =
                Recipe::new(filters::all().into_iter().map(|filter| random_step(filter, &mut random)).collect());
            assert_eq!(Recipe::from_json(&recipe.to_json(Path::new("")), Path::new("")).unwrap(), recipe);
        }
    }

    #[test]
    fn the_version_1_fixture_opens_whole() {
        let text = include_str!("../../tests/fixtures/recipe-v1.json");
        let recipe = read(text).unwrap();
        recipe.check_known().unwrap();
        let json = |bytes: &[u8]| serde_json::from_slice::<Json>(bytes).unwrap();
        assert_eq!(json(&recipe.to_json(Path::new("/photos"))), json(text.as_bytes()));
        assert_eq!(read(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap(), recipe);
    }

    #[test]
    fn what_a_later_version_added_is_kept_and_stops_an_export() {
        for step in [
            r#"{"filter": "teleport", "enabled": true, "params": {"far": [1, 2]}}"#,
            r#"{"filter": "blur", "enabled": true, "params": {"bokeh": 1}}"#,
            r#"{"filter": "blur", "enabled": true, "params": {"space": "oklab"}}"#,
            r#"{"filter": "blur", "enabled": true, "mask": {"kind": "radial"}}"#,
        ] {
            let text = format!(r#"{{"version": 1, "stars": 4, "steps": [{step}]}}"#);
            let mut recipe = read(&text).unwrap();
            let written: Json = serde_json::from_slice(&recipe.to_json(Path::new(""))).unwrap();
            assert_eq!(written, text.parse::<Json>().unwrap());
            assert!(recipe.check_known().unwrap_err().starts_with("step 1: "));
            recipe.steps[0].enabled = false;
            recipe.check_known().unwrap();
        }
    }

    #[test]
    fn a_bad_recipe_is_refused_with_the_cause() {
        for (text, expected) in [
            ("", "not valid JSON"),
            ("[]", "not a recipe"),
            (r#"{"version": 2, "steps": []}"#, "newer Darkslide"),
            (r#"{"version": 1.0}"#, "missing field `steps`"),
            (r#"{"version": "1", "steps": []}"#, "must be the number 1"),
            (r#"{"version": 1, "steps": [{"filter": "blur", "opacity": "n/a"}]}"#, "opacity must be a number"),
            (r#"{"version": 1, "steps": [{"filter": "blur", "params": {"sigma": -2}}]}"#, "step 1: blur: sigma must"),
            (r#"{"version": 1, "steps": [{"filter": "blur", "params": {"sigma": null}}]}"#, "not null"),
        ] {
            assert!(read(text).unwrap_err().contains(expected), "{text}");
        }
    }

    #[test]
    fn a_second_image_moves_with_its_folder() {
        let recipe = Recipe::new(vec!["shuffle:second=/photos/parts/b.png".parse().unwrap()]);
        let moved = Recipe::from_json(&recipe.to_json(Path::new("/photos")), Path::new("/moved")).unwrap();
        assert_eq!(Path::new(&moved.steps[0].files().next().unwrap().1), Path::new("/moved/parts/b.png"));
    }
}
