//! The names of a batch's files.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::str::FromStr;

use crate::document::paths::is_forbidden;
use crate::filters::unknown;
use crate::io::probe;

const FIELDS: [(&str, Part); 5] = [
    ("name", Part::Name),
    ("ext", Part::Extension),
    ("number", Part::Number),
    ("date", Part::Date),
    ("folder", Part::Folder),
];

#[derive(Clone, Debug, PartialEq)]
enum Part {
    Text(String),
    Name,
    Extension,
    Number,
    Date,
    Folder,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Template(Vec<Part>);

impl Default for Template {
    fn default() -> Self {
        Self(vec![Part::Name])
    }
}

impl FromStr for Template {
    type Err = String;

    fn from_str(template: &str) -> Result<Self, String> {
        if let Some(c) = template.chars().find(|&c| is_forbidden(c)) {
            return Err(format!("a file's name cannot hold {c:?}"));
        }
        let (mut parts, mut rest) = (Vec::new(), template);
        while let Some((text, after)) = rest.split_once('{') {
            let (field, after) = after.split_once('}').ok_or("a { has no }")?;
            let part = FIELDS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(field)).map(|(_, part)| part);
            let part = part.ok_or_else(|| unknown("field", field, FIELDS.map(|(name, _)| name)))?;
            parts.extend([Part::Text(text.to_owned()), part]);
            rest = after;
        }
        parts.push(Part::Text(rest.to_owned()));
        if template.trim().is_empty() { Err("the name is empty".to_owned()) } else { Ok(Self(parts)) }
    }
}

impl Template {
    pub const HELP: &str =
        "{name}, {ext} and {folder} are the photo's, {number} is its place in the batch, and {date} the day taken";

    /// Whether two photos can get different names at all.
    pub fn tells_apart(&self) -> bool {
        self.0.iter().any(|part| !matches!(part, Part::Text(_)))
    }

    /// For the photo at `index` of `count`. It reads the photo if the template has a date.
    pub fn name(&self, photo: &Path, index: usize, count: usize, extension: &str) -> OsString {
        self.fill(photo, index, count, extension, || probe::date(photo).unwrap_or("undated".to_owned()))
    }

    /// The first name of a batch, without reading a file.
    pub fn example(&self, photo: &Path, count: usize, extension: &str) -> String {
        self.fill(photo, 0, count, extension, || "YYYY-MM-DD".to_owned()).to_string_lossy().into_owned()
    }

    fn fill(&self, photo: &Path, index: usize, count: usize, extension: &str, date: impl Fn() -> String) -> OsString {
        let mut name = OsString::new();
        for part in &self.0 {
            match part {
                Part::Text(text) => name.push(text),
                Part::Name => name.push(photo.file_stem().unwrap_or_default()),
                Part::Extension => name.push(photo.extension().unwrap_or_default()),
                // With leading zeros, so that every program sorts them.
                Part::Number => name.push(format!("{:01$}", index + 1, count.to_string().len().max(3))),
                Part::Date => name.push(date()),
                Part::Folder => {
                    let whole = std::path::absolute(photo).unwrap_or_default();
                    let folder = whole.parent().unwrap_or(&whole);
                    // A path that ends in `..` does not spell the name out.
                    let real = || Some(folder.canonicalize().ok()?.file_name()?.to_owned());
                    name.push(folder.file_name().map(OsString::from).or_else(real).unwrap_or_default());
                }
            }
        }
        name.push(format!(".{extension}"));
        name
    }
}

/// Refuses a run in which two results would have one name. Each output comes with the words for its origin.
pub fn check_clashes<'a>(outputs: impl IntoIterator<Item = (String, &'a Path)>) -> Result<(), String> {
    let mut taken = HashMap::new();
    for (origin, output) in outputs {
        // Many file systems ignore case.
        let whole = std::path::absolute(output).unwrap_or_default().into_os_string();
        let name = whole.to_str().map_or_else(|| whole.to_ascii_lowercase(), |text| text.to_lowercase().into());
        if let Some(first) = taken.insert(name, origin.clone()) {
            return Err(format!(
                "{first} and {origin} would both be written to {}. Nothing was written. A name with {{number}} in it tells \
                 photos apart",
                output.display()
            ));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_fills_its_fields_once_and_a_mistake_is_named() {
        let template: Template = "{folder} {date}_{number}-{name}-{ext}".parse().unwrap();
        assert_eq!(template.name("/gone/Oslo/{n}.v2.png".as_ref(), 6, 1200, "jpg"), "Oslo undated_0007-{n}.v2-png.jpg");
        for (text, expected) in [("{nmae}", "Did you mean \"name\""), ("{n", "no }"), ("../{n}", "'/'"), (" ", "empty")]
        {
            assert!(text.parse::<Template>().unwrap_err().contains(expected), "{text}");
        }
    }
}
