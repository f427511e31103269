//! Named clips: those that ship with Darkslide, and the user's, one file each.

use std::path::{Path, PathBuf};

use super::{Clip, Places, naming};
use crate::io;

macro_rules! shipped {
    ($($name:literal: $file:literal,)*) => {
        &[$(($name, include_bytes!(concat!("../../assets/presets/", $file, ".json")))),*]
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
pub fn list(places: &Places) -> Vec<Preset> {
    let files = places.presets().and_then(|folder| io::files_in(&folder, &["json"]).ok()).into_iter().flatten();
    let own = files.map(|file| Preset {
        name: file.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        clip: read(&file).map_err(|problem| format!("cannot read the preset {}: {problem}", file.display())),
        file: Some(file),
    });
    let looks: Vec<_> = SHIPPED.iter().map(|(_, json)| Clip::from_json(json, Path::new(""))).collect();
    // One look takes the place of another, or a colour one would stay black and white.
    let all_steps: Vec<_> = looks.iter().flatten().flat_map(Clip::steps).cloned().collect();
    let shipped = SHIPPED.iter().zip(looks).map(|((name, _), look)| Preset {
        name: (*name).to_owned(),
        clip: look.map(|look| look.displacing(all_steps.clone())),
        file: None,
    });
    own.chain(shipped).collect()
}

fn read(file: &Path) -> Result<Clip, String> {
    Clip::from_json(&std::fs::read(file).map_err(|error| error.to_string())?, super::storage::folder_of(file))
}

pub fn check_name(name: &str) -> Result<(), String> {
    match name.chars().find(|&c| naming::is_forbidden(c)) {
        Some(c) => Err(format!("A name cannot hold {c:?}.")),
        None if name.starts_with('.') => Err("A name cannot start with a dot.".to_owned()),
        None => Ok(()),
    }
}

pub fn save(places: &Places, name: &str, clip: &Clip, overwrite: bool) -> Result<(), String> {
    check_name(name)?;
    let folder = places.presets().ok_or("there is no data folder to keep presets in")?;
    std::fs::create_dir_all(&folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
    let file = folder.join(format!("{name}.json"));
    io::write_file(&file, &clip.to_json(&folder), overwrite).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Size;
    use crate::recipe::Recipe;
    use crate::testing::recipe;

    #[test]
    fn every_shipped_preset_is_understood_replaces_the_last_and_keeps_the_photos_corrections() {
        let (own, size) = (recipe(&["white-balance:tint=9", "exposure:ev=1", "tone:shadows=20"]), Size::new(30, 20));
        let mut edit = own.clone();
        for Preset { name, clip, .. } in list(&Places::default()).into_iter().rev() {
            let clip = clip.unwrap();
            edit = clip.paste(&edit, size, false);
            assert!(edit.check_known().is_ok() && !clip.steps().is_empty(), "{name}");
            assert_eq!(edit.steps, [&own.steps, clip.steps()].concat(), "{name}");
        }
    }

    #[test]
    fn the_first_formats_fixture_opens_beside_a_saved_and_a_damaged_preset() {
        let folder = tempfile::tempdir().unwrap();
        let places = Places::under(folder.path());
        let clip = Clip::copy(&recipe(&["blur"]), Size::new(9, 9), Some(&[true]));
        save(&places, "v1.2 柔らか", &clip, false).unwrap();
        assert!(save(&places, "v1.2 柔らか", &clip, false).is_err() && save(&places, "../up", &clip, true).is_err());
        let fixture = include_str!("../../tests/fixtures/preset-v1.json");
        for (name, text) in [("damaged.json", "{"), ("fixture.json", fixture)] {
            std::fs::write(places.presets().unwrap().join(name), text).unwrap();
        }
        let [damaged, fixture, saved, ..] = &list(&places)[..] else { panic!("three presets should be listed") };
        assert!(damaged.clip.as_ref().unwrap_err().contains("damaged.json"));
        assert_eq!(
            fixture.clip.as_ref().unwrap().paste(&Recipe::default(), Size::new(600, 400), false),
            recipe(&["exposure:ev=0.5", "crop:left=100,width=400,height=400"])
        );
        assert_eq!((saved.name.as_str(), saved.clip.as_ref()), ("v1.2 柔らか", Ok(&clip)));
    }
}
