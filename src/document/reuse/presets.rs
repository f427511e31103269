//! Named clips: those that ship with Darkslide, and the user's, one file each.

use std::path::{Path, PathBuf};

use super::clip::Clip;
use super::lightroom;
use crate::document::UserDirs;
use crate::document::library::folders_under;
use crate::document::paths::{folder_of, is_forbidden, unused_path};
use crate::document::storage::back_up_if_older;
use crate::filters::Registry;
use crate::io;
use crate::plan::Size;
use crate::recipe::{MAX_FILE_BYTES, Recipe};

macro_rules! shipped {
    ($($name:literal: $file:literal,)*) => {
        &[$(($name, include_bytes!(concat!("../../../assets/presets/", $file, ".json")))),*]
    };
}

/// Looks, which leave a photo's own exposure, tone and white balance alone.
const SHIPPED: &[(&str, &[u8])] = shipped! {
    "Crisp": "crisp",
    "Slide film": "slide-film",
    "Portrait": "portrait",
    "Golden hour": "golden-hour",
    "Cinema": "cinema",
    "Faded print": "faded-print",
    "Silver": "silver",
    "Red filter": "red-filter",
    "Sepia": "sepia",
};

#[derive(Clone)]
pub struct Preset {
    pub name: String,
    pub clip: Result<Clip, String>,
    /// `None` for one that ships with Darkslide.
    pub file: Option<PathBuf>,
}

/// The user's, and then those that ship.
pub fn list(user_dirs: &UserDirs, registry: &Registry) -> Vec<Preset> {
    let files = user_dirs.presets().and_then(|folder| io::files_in(&folder, &["json"]).ok()).into_iter().flatten();
    let own = files.map(|file| Preset {
        name: file.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        clip: read(&file, registry).map_err(|problem| format!("cannot read the preset {}: {problem}", file.display())),
        file: Some(file),
    });
    let shipped = SHIPPED.iter().map(|&(name, json)| {
        let clip = Clip::from_json(json, Path::new(""), registry).map_err(|error| error.to_string());
        Preset { name: name.to_owned(), clip: clip.map(|clip| clip.into_built_in_preset(name)), file: None }
    });
    own.chain(shipped).collect()
}

fn read(file: &Path, registry: &Registry) -> Result<Clip, Box<dyn std::error::Error>> {
    Ok(Clip::from_json(&io::read_limited(file, MAX_FILE_BYTES)?, folder_of(file), registry)?)
}

pub fn check_name(name: &str) -> Result<(), String> {
    match name.chars().find(|&c| is_forbidden(c)) {
        Some(c) => Err(format!("A name cannot hold {c:?}.")),
        None if name.starts_with('.') => Err("A name cannot start with a dot.".to_owned()),
        None => Ok(()),
    }
}

pub fn save(user_dirs: &UserDirs, name: &str, clip: &Clip, overwrite: bool) -> Result<(), String> {
    check_name(name)?;
    let folder = user_dirs.presets().ok_or("there is no data folder to keep presets in")?;
    std::fs::create_dir_all(&folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
    let file = folder.join(format!("{name}.json"));
    if overwrite && let Ok(old) = io::read_limited(&file, MAX_FILE_BYTES) {
        back_up_if_older(&file, &old).map_err(|error| error.to_string())?;
    }
    io::write_file(&file, &clip.to_json(&folder), overwrite).map_err(|error| error.to_string())
}

/// Makes presets of a Lightroom preset, or of all in a folder and below it. Returns what to tell the user.
pub fn import(user_dirs: &UserDirs, path: &Path) -> Result<String, String> {
    let folder = user_dirs.presets().ok_or("there is no data folder to keep presets in")?;
    let folders = if path.is_dir() { folders_under(path, &|_| false) } else { Vec::new() };
    let mut files: Vec<PathBuf> =
        folders.iter().flat_map(|folder| io::files_in(folder, &["xmp"]).unwrap_or_default()).collect();
    files.extend(path.is_file().then(|| path.to_owned()));
    let (mut left_out, mut problems) = (Vec::new(), Vec::new());
    for file in &files {
        let imported = lightroom::Settings::read(file).and_then(|settings| {
            let mut recipe = Recipe::default();
            left_out.extend(settings.apply(&mut recipe, None));
            if recipe.steps.is_empty() {
                return Err(format!("{} holds nothing that can be taken over", file.display()));
            }
            let stem = file.file_stem().unwrap_or_default().to_string_lossy();
            let name = settings.name().unwrap_or(&stem).replace(is_forbidden, "-");
            let free = unused_path(&folder, name.trim_start_matches('.').as_ref(), "json");
            let clip = Clip::of_steps(&recipe, Size::new(1, 1), &vec![true; recipe.steps.len()]);
            save(user_dirs, &free.file_stem().unwrap_or_default().to_string_lossy(), &clip, false)
        });
        problems.extend(imported.err());
    }
    let first = problems
        .first()
        .map(|problem| format!(" {} could not be. First: {problem}", problems.len()))
        .unwrap_or_default();
    match files.len() - problems.len() {
        0 => Err(problems.into_iter().next().unwrap_or(format!("{} holds no .xmp presets", path.display()))),
        1 => Ok(format!("Imported 1 preset. {}{first}", lightroom::report(&left_out))),
        count => Ok(format!("Imported {count} presets. {}{first}", lightroom::report(&left_out))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::recipe;

    #[test]
    fn every_shipped_preset_is_understood_replaces_the_last_and_keeps_the_photos_corrections() {
        let own = recipe(&["white-balance:tint=9", "exposure:ev=1", "saturation:saturation=30", "vignette:amount=-20"]);
        let mut edit = own.clone();
        for Preset { name, clip, .. } in list(&UserDirs::default(), &Registry::default()).into_iter().rev() {
            let clip = clip.unwrap();
            edit = clip.paste(&edit, Size::new(30, 20), false);
            assert!(edit.check_exportable().is_ok() && !clip.steps().is_empty(), "{name}");
            let (added, kept): (Vec<_>, Vec<_>) = edit.steps.iter().cloned().partition(|step| step.preset.is_some());
            assert_eq!((&added[..], &kept), (clip.steps(), &own.steps), "{name}");
        }
    }

    #[test]
    fn a_shipped_preset_acts_on_a_raw_after_its_look_as_it_would_on_the_cameras_jpeg() {
        for raw in [recipe(&["raw", "look"]), recipe(&["raw", "saturation:saturation=9", "vignette", "look"])] {
            for Preset { name, clip, .. } in list(&UserDirs::default(), &Registry::default()) {
                let [on_raw, on_jpeg] = [(&raw, true), (&Recipe::default(), false)]
                    .map(|(onto, is_raw)| clip.as_ref().unwrap().paste(onto, Size::new(30, 20), is_raw).steps);
                assert_eq!(on_raw, [raw.steps.clone(), on_jpeg].concat(), "{name}");
            }
        }
    }

    #[test]
    fn the_first_formats_fixture_opens_beside_a_saved_and_a_damaged_preset() {
        let folder = tempfile::tempdir().unwrap();
        let user_dirs = UserDirs::under(folder.path());
        let clip = Clip::of_steps(&recipe(&["blur"]), Size::new(9, 9), &[true]);
        save(&user_dirs, "v1.2 柔らか", &clip, false).unwrap();
        assert!(
            save(&user_dirs, "v1.2 柔らか", &clip, false).is_err() && save(&user_dirs, "../up", &clip, true).is_err()
        );
        let fixture = include_str!("../../../tests/fixtures/preset-v1.json");
        for (name, text) in [("damaged.json", "{"), ("fixture.json", fixture)] {
            std::fs::write(user_dirs.presets().unwrap().join(name), text).unwrap();
        }
        let [damaged, fixture, saved, ..] = &list(&user_dirs, &Registry::default())[..] else {
            panic!("three presets should be listed")
        };
        assert!(damaged.clip.as_ref().unwrap_err().contains("damaged.json"));
        assert_eq!(
            fixture.clip.as_ref().unwrap().paste(&Recipe::default(), Size::new(600, 400), false),
            recipe(&["crop:left=100,width=400,height=400", "exposure:ev=0.5"])
        );
        assert_eq!((saved.name.as_str(), saved.clip.as_ref()), ("v1.2 柔らか", Ok(&clip)));
    }
}
