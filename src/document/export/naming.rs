//! The names of a batch's files.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::document::PhotoId;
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
    pub fn name(&self, photo: &PhotoId, index: usize, count: usize, extension: &str) -> OsString {
        self.numbered(photo, &padded(index + 1, count), extension)
    }

    fn numbered(&self, photo: &PhotoId, number: &str, extension: &str) -> OsString {
        self.fill(photo, number, extension, || probe::date(&photo.path).unwrap_or("undated".to_owned()))
    }

    /// The first name of a batch, without reading a file.
    pub fn example(&self, photo: &PhotoId, count: usize, extension: &str) -> String {
        self.fill(photo, &padded(1, count), extension, || "YYYY-MM-DD".to_owned()).to_string_lossy().into_owned()
    }

    fn fill(
        &self,
        PhotoId { path: photo, copy }: &PhotoId,
        number: &str,
        extension: &str,
        date: impl Fn() -> String,
    ) -> OsString {
        let mut name = OsString::new();
        for part in &self.0 {
            match part {
                Part::Text(text) => name.push(text),
                Part::Name => name.push(photo.file_stem().unwrap_or_default()),
                Part::Extension => name.push(photo.extension().unwrap_or_default()),
                Part::Number => name.push(number),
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
        if *copy > 0 && !self.0.contains(&Part::Number) {
            name.push(format!("-copy{copy}"));
        }
        name.push(format!(".{extension}"));
        name
    }
}

/// With leading zeros, so that every program sorts them.
fn padded(number: usize, count: usize) -> String {
    format!("{number:00$}", count.to_string().len().max(3))
}

/// Where a batch's files go.
#[derive(Clone, Debug, Default)]
pub struct Naming {
    pub folder: PathBuf,
    pub template: Template,
    /// A photo below one of these goes as far below `folder`.
    pub mirrored: Vec<PathBuf>,
    /// A name that is taken, on disk or in the batch, gets a number.
    pub is_unique: bool,
}

impl Naming {
    pub(super) fn folder_for(&self, photo: &Path) -> PathBuf {
        let below = self.mirrored.iter().find_map(|root| photo.parent()?.strip_prefix(root).ok());
        below.map_or(self.folder.clone(), |below| self.folder.components().chain(below.components()).collect())
    }

    pub(super) fn paths(&self, photos: &[PhotoId], extension: &str) -> Vec<PathBuf> {
        let mut taken = HashSet::new();
        let mut paths = Vec::new();
        for (index, photo) in photos.iter().enumerate() {
            let mut path = self.folder_for(&photo.path).join(self.template.name(photo, index, photos.len(), extension));
            let stem = path.file_stem().unwrap_or_default().to_owned();
            let mut number = 1;
            while self.is_unique && (path.symlink_metadata().is_ok() || !taken.insert(spelling(&path))) {
                number += 1;
                path.set_file_name([stem.clone(), format!("-{number}.{extension}").into()].join(&OsString::new()));
            }
            paths.push(path);
        }
        paths
    }

    /// The paths for a set that may have been delivered before, if its names are numbered. A photo keeps the number that
    /// it has among its `past` files, whichever photos are chosen now, and the others get the next free ones.
    pub fn paths_again(&self, photos: &[PhotoId], past: &[Vec<PathBuf>], extension: &str) -> Option<Vec<PathBuf>> {
        if !self.template.0.contains(&Part::Number) {
            return None;
        }
        let path = |photo: &PhotoId, number: &str| {
            self.folder_for(&photo.path).join(self.template.numbered(photo, number, extension))
        };
        let own = |(photo, files): (&PhotoId, &Vec<PathBuf>)| {
            // No path has a zero byte, so it marks where the number stands.
            let marked = path(photo, "\0").to_string_lossy().into_owned();
            let (before, after) = marked.split_once('\0')?;
            files.iter().find_map(|file| {
                let number = file.to_str()?.strip_prefix(before)?.strip_suffix(after)?.parse::<usize>().ok()?;
                Some((number, file.clone()))
            })
        };
        let kept: Vec<_> = photos.iter().zip(past).map(own).collect();
        let mut numbers = kept.iter().flatten().map(|(number, _)| *number).max().unwrap_or(0) + 1..;
        let mut next_free = |photo: &PhotoId| {
            let mut paths = numbers.by_ref().map(|number| path(photo, &padded(number, photos.len())));
            paths.find(|path| path.symlink_metadata().is_err())
        };
        photos.iter().zip(kept).map(|(photo, kept)| kept.map(|(_, file)| file).or_else(|| next_free(photo))).collect()
    }
}

/// The same for all paths that may be one file. Many file systems ignore case.
pub(super) fn spelling(path: &Path) -> OsString {
    let whole = std::path::absolute(path).unwrap_or_default().into_os_string();
    whole.to_str().map_or_else(|| whole.to_ascii_lowercase(), |text| text.to_lowercase().into())
}

/// Refuses a run in which two results would have one name. Each output comes with the words for its origin.
pub fn check_clashes<'a>(outputs: impl IntoIterator<Item = (String, &'a Path)>) -> Result<(), String> {
    let mut taken = HashMap::new();
    for (origin, output) in outputs {
        if let Some(first) = taken.insert(spelling(output), origin.clone()) {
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
        assert_eq!(
            template.name(&PathBuf::from("/gone/Oslo/{n}.v2.png").into(), 6, 1200, "jpg"),
            "Oslo undated_0007-{n}.v2-png.jpg"
        );
        for (text, expected) in [("{nmae}", "Did you mean \"name\""), ("{n", "no }"), ("../{n}", "'/'"), (" ", "empty")]
        {
            assert!(text.parse::<Template>().unwrap_err().contains(expected), "{text}");
        }
    }
}
