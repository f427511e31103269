//! The recipe file: versioned JSON that holds every value, so that a changed default cannot change an old edit.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::mask_format::{self, StoredMask};
use super::{Effect, Recipe, Step};
use crate::filters::{self, BLEND, Channels, Filter, Kind, OPACITY, Param, Value, Values};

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
    /// Only a user's kernel has one: the hash of its source.
    source: Option<String>,
    enabled: Option<bool>,
    opacity: Option<Json>,
    channels: Option<String>,
    blend: Option<Json>,
    mask: Option<StoredMask>,
    #[serde(default)]
    params: Map<String, Json>,
    #[serde(flatten)]
    extra: Map<String, Json>,
}

impl StoredStep {
    fn find(&self) -> Result<&'static Filter, String> {
        let (name, own) = (&self.filter, filters::user::find(&self.filter));
        match self.source {
            Some(_) => own.ok_or_else(|| format!("the user's kernel {name:?} is missing: put its .cl file in the filters folder, or name it with --filter-file")),
            // A recipe that was written by hand may leave the hash out.
            None => filters::find_among(filters::all(), name).or_else(|problem| own.ok_or(problem)),
        }
    }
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
        let (mut steps, shared): (Vec<Step>, Vec<Option<f64>>) = steps.collect::<Result<_, _>>()?;
        for index in (0..steps.len()).filter(|&index| shared[index].is_some()) {
            let first =
                (0..index).find(|&other| shared[other] == shared[index] && steps[other].mask == steps[index].mask);
            steps[index].mask = steps[first.unwrap_or(index)].mask.clone();
        }
        Ok(Self { steps, extra })
    }

    /// Files inside `folder` get relative paths, so that the folder can move.
    pub fn to_json(&self, folder: &Path) -> Vec<u8> {
        let mut fields = Map::from_iter([("version".to_owned(), VERSION.into())]);
        fields.extend(self.extra.clone());
        let shared = |index| Some(self.sharing(index)).filter(|steps| steps.len() > 1).map(|steps| steps[0] + 1);
        let steps = self.steps.iter().enumerate().map(|(index, step)| write_step(step, shared(index), folder));
        fields.insert("steps".to_owned(), steps.collect());
        (indented(&Json::Object(fields), "\n") + "\n").into_bytes()
    }
}

/// A row of numbers stays on one line, so that a stroke is not a thousand.
fn indented(json: &Json, margin: &str) -> String {
    let inner = format!("{margin}  ");
    let lines = |items: Vec<String>| format!("{inner}{}{margin}", items.join(&format!(",{inner}")));
    match json {
        Json::Object(fields) if !fields.is_empty() => {
            let field =
                |(key, value): (&String, _)| format!("{}: {}", Json::from(key.as_str()), indented(value, &inner));
            format!("{{{}}}", lines(fields.iter().map(field).collect()))
        }
        Json::Array(items) if !items.iter().all(Json::is_number) => {
            format!("[{}]", lines(items.iter().map(|item| indented(item, &inner)).collect()))
        }
        _ => json.to_string(),
    }
}

/// Also gives the number under which its mask is shared.
pub(super) fn read_step(stored: Map<String, Json>, folder: &Path) -> Result<(Step, Option<f64>), String> {
    let parsed = StoredStep::deserialize(&stored).map_err(|error| error.to_string())?;
    let unknown =
        |problem| Step::with(Effect::Unknown { name: parsed.filter.clone(), problem, stored: stored.clone() });
    let mut step = match parsed.find() {
        Err(problem) => unknown(problem),
        Ok(filter) => {
            let made_with =
                parsed.source.clone().filter(|hash| filter.user().is_some_and(|kernel| kernel.origin.hash != hash));
            let named = |problem| format!("{}: {problem}", filter.name);
            match (unknown_part(filter, &parsed), read_known(filter, &parsed, folder)) {
                (Some(problem), _) | (_, Err(problem)) if made_with.is_some() => {
                    unknown(named(format!("its source has changed since this edit was made, and now: {problem}")))
                }
                (Some(problem), _) => unknown(named(problem)),
                (None, known) => Step { made_with, ..known.map_err(named)? },
            }
        }
    };
    step.enabled = parsed.enabled.unwrap_or(true);
    Ok((step, parsed.mask.and_then(|mask| mask.shared)))
}

/// What a later version may have added. That is kept, where a bad value is refused.
fn unknown_part(filter: &Filter, stored: &StoredStep) -> Option<String> {
    let field = stored.extra.keys().next();
    let problem =
        field.map(|key| filters::unknown("field", key, ["enabled", "opacity", "channels", "blend", "mask", "params"]));
    let problem = problem.or_else(|| unknown_param(filter.params, &stored.params));
    let problem = problem.or_else(|| BLEND.parse(stored.blend.as_ref()?.as_str()?).err());
    problem.or_else(|| stored.mask.as_ref()?.unknown_part())
}

pub(super) fn unknown_param(params: &[Param], stored: &Map<String, Json>) -> Option<String> {
    stored.iter().find_map(|(key, value)| match params.iter().find(|param| param.name == key) {
        None => Some(filters::unknown("key", key, params.iter().map(|param| param.name))),
        Some(param) if matches!(param.kind, Kind::Choice(_)) => param.parse(value.as_str()?).err(),
        Some(_) => None,
    })
}

pub(super) fn read_value(param: &Param, json: &Json) -> Result<Value, String> {
    match (json.as_f64(), json.as_str()) {
        (Some(number), _) => Ok(Value::Number(number)),
        (_, Some(text)) if matches!(param.kind, Kind::Rows { .. }) => param.parse(text),
        (_, Some(text)) => Ok(Value::Text(text.to_owned())),
        _ if let Ok(rows) = Vec::<Vec<f64>>::deserialize(json) => Ok(Value::Rows(rows.into_iter().collect())),
        _ => Err(format!("{} must be {}, not {json}", param.name, param.expects())),
    }
}

pub(super) fn write_values(values: &Values) -> Map<String, Json> {
    values.iter().map(|(param, value)| (param.name.to_owned(), param.to_json(value))).collect()
}

fn read_known(filter: &'static Filter, stored: &StoredStep, folder: &Path) -> Result<Step, String> {
    let mut step = Step::new(filter);
    step.channels = stored.channels.as_deref().map_or(Ok(Channels::ALL), Channels::parse)?;
    step.mask = stored.mask.as_ref().map(StoredMask::read).transpose()?;
    let common = [(OPACITY.name, &stored.opacity), (BLEND.name, &stored.blend)];
    let common = common.into_iter().filter_map(|(key, json)| Some((key, json.as_ref()?)));
    for (key, json) in stored.params.iter().map(|(key, json)| (key.as_str(), json)).chain(common) {
        step.set(key, read_value(step.setting(key)?.0, json)?)?;
    }
    for (key, path) in step.files() {
        let whole = folder.join(&path).into_os_string().into_string();
        step.set(key, Value::Text(whole.map_err(|_| format!("the folder of {path} has a name that is not UTF-8"))?))?;
    }
    Ok(step)
}

fn write_step(step: &Step, shared: Option<usize>, folder: &Path) -> Json {
    match &step.effect {
        Effect::Unknown { stored, .. } => {
            let mut stored = stored.clone();
            stored.insert("enabled".to_owned(), step.enabled.into());
            stored.into()
        }
        Effect::Known { filter, values } => {
            let mut params = write_values(values);
            params.extend(step.files().map(|(key, path)| (key.to_owned(), stored_path(&path, folder).into())));
            let mut json = json!({
                "filter": filter.name,
                "enabled": step.enabled,
                "opacity": step.opacity,
                "channels": step.channels.to_string(),
                "params": params,
            });
            if let Some(kernel) = filter.user() {
                json["source"] = step.made_with.as_deref().unwrap_or(kernel.origin.hash).into();
            }
            // Left out when unused, so that a build which lacks them still opens the step.
            if BLEND.position(&step.blend) > 0 {
                json[BLEND.name] = step.blend.as_str().into();
            }
            if let Some(mask) = &step.mask {
                json["mask"] = mask_format::write(mask, shared);
            }
            json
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
    fn a_shared_mask_is_still_shared_after_saving_and_an_equal_one_is_not() {
        let mut recipe = crate::testing::recipe(&["exposure:blend=screen", "blur", "clarity"]);
        let parts = ["!linear", "-brush:strokes=0.1 0 1 0 0.5 0.25", "&color", "radial", "luminance"];
        recipe.change_mask(0, |mask| (mask.parts, mask.invert) = (parts.map(crate::testing::part).into(), true));
        (recipe.steps[1].mask, recipe.steps[2].mask) = (recipe.steps[0].duplicate().mask, recipe.steps[0].mask.clone());
        let mut stored = Recipe::from_json(&recipe.to_json(Path::new("")), Path::new("")).unwrap();
        assert_eq!(stored, recipe);
        stored.change_mask(2, |mask| mask.parts.clear());
        assert_eq!(stored.steps.iter().map(|step| step.mask.is_some()).collect::<Vec<_>>(), [false, true, false]);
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
            r#"{"filter": "blur", "enabled": true, "mask": {"parts": [{"kind": "sky"}]}}"#,
            r#"{"filter": "blur", "enabled": true, "mask": {"parts": [{"kind": "radial", "combine": "xor"}]}}"#,
            r#"{"filter": "blur", "enabled": true, "blend": "dissolve"}"#,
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
            (r#"{"version": 1, "steps": [{"filter": "curves", "params": {"red": [[1, 1], [0, 0]]}}]}"#, "x rising"),
            (r#"{"version": 1, "steps": [{"filter": "blur", "mask": {"parts": []}}]}"#, "no parts"),
            (
                r#"{"version": 1, "steps": [{"filter": "blur", "mask": {"parts": [{"kind": "brush", "params": {"strokes": [[1]]}}]}}]}"#,
                "its brush mask: strokes must",
            ),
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
