//! The `params` of a step, or of a part of a mask, in the recipe file.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value as Json;

use super::Fields;
use crate::filters::{self, Kind, Param, Value, Values};

/// The first key or choice that `params` lacks, in words.
pub fn unknown_param(params: &[Param], stored: &Fields) -> Option<String> {
    stored.iter().find_map(|(key, value)| match params.iter().find(|param| param.name == *key) {
        None => Some(filters::unknown("key", key, params.iter().map(|param| &*param.name))),
        Some(param) if matches!(param.kind, Kind::Choice(_)) => param.parse(value.as_str()?).err(),
        Some(_) => None,
    })
}

pub fn read_value(param: &Param, json: &Json) -> Result<Value, String> {
    match json {
        Json::String(text) => param.parse(text),
        _ if let Some(number) = json.as_f64() => Ok(Value::Number(number)),
        _ if let Ok(rows) = Vec::<Vec<f64>>::deserialize(json) => Ok(Value::Rows(rows.into_iter().collect())),
        _ => Err(format!("{} must be {}, not {json}", param.name, param.expects())),
    }
}

pub fn write_values(values: &Values) -> Fields {
    values.iter().map(|(param, value)| (param.name.to_string(), param.to_json(value))).collect()
}

/// Files inside `folder` get relative paths.
pub fn write_values_in(folder: &Path, values: &Values) -> Fields {
    let mut params = write_values(values);
    for (key, file) in values.files() {
        params.insert(key, stored_path(&file.path, folder).into());
    }
    params
}

fn stored_path(path: &str, folder: &Path) -> String {
    let absolute = |path: &Path| std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let whole = absolute(Path::new(path));
    match whole.strip_prefix(absolute(folder)).unwrap_or(&whole).to_str() {
        // A bare word could be the one that stands for no file.
        Some(word) if word.chars().all(char::is_alphabetic) => format!("./{word}"),
        // Every system reads `/`, so a folder of photos can move from Windows to another.
        Some(inside) if Path::new(inside).is_relative() => inside.replace(std::path::MAIN_SEPARATOR, "/"),
        stored => stored.unwrap_or(path).to_owned(),
    }
}
