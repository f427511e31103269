//! The files that `--save-recipe` and `--timings` write beside an export.

use std::path::{Path, PathBuf};

use super::arguments::Arguments;
use crate::cli::terminal::tell;
use crate::document::export::{Error, ExportJob, check_recipe_target, check_target};
use crate::document::sidecar;
use crate::filters::Registry;
use crate::io;
use crate::pipeline::Timings;
use crate::recipe::{MAX_FILE_BYTES, Sidecar};

pub struct Extras {
    recipe: Option<(PathBuf, Vec<u8>)>,
    timings: Option<PathBuf>,
}

/// What the file holds now, or nothing.
fn old_bytes(file: &Path) -> Vec<u8> {
    if file.is_file() { io::read_limited(file, MAX_FILE_BYTES).unwrap_or_default() } else { Vec::new() }
}

impl Extras {
    /// Checks their places before anything is written. `source` is the sidecar or recipe file that the edit came from.
    pub fn check(
        arguments: &Arguments,
        job: &mut ExportJob,
        photo: &Path,
        source: Sidecar,
        registry: &Registry,
    ) -> Result<Self, Error> {
        job.finish().map_err(Error::Failed)?;
        let mut inputs: Vec<PathBuf> = job.edit.recipe.files().chain([photo.to_owned()]).collect();
        let mut recipe = None;
        if let Some(file) = &arguments.save_recipe {
            // A sidecar gets the steps, and keeps its marks, snapshots and history.
            let existing = sidecar::existing(file, registry).map_err(|error| Error::Failed(error.to_string()))?;
            let is_other_photos = sidecar::is_sidecar(file) && !io::same_file(file, &sidecar::path(photo));
            let mut saved = existing.unwrap_or(if is_other_photos { Sidecar::default() } else { source });
            saved.main.recipe = Some(job.edit.recipe.clone());
            saved.photo_size = None;
            let bytes = sidecar::to_bytes(&saved, file);
            // Replacing the same recipe loses nothing.
            let is_same = old_bytes(file) == bytes || sidecar::holds(file, &saved, job.edit.picture.is_raw(), registry);
            check_recipe_target(file, &inputs, arguments.overwrite || is_same)?;
            recipe = Some((file.clone(), bytes));
        }
        if let Some(file) = &arguments.timings {
            inputs.extend(arguments.stack.recipe.clone());
            let old = serde_json::from_slice::<serde_json::Value>(&old_bytes(file));
            let holds_earlier_timings = old.is_ok_and(|json| json.get("wall_ms").is_some());
            check_target(file, &inputs, arguments.overwrite || holds_earlier_timings)?;
        }
        for (option, file) in arguments.extra_files() {
            if file.exists() && io::has_extension(file, io::OPEN_EXTENSIONS) {
                return Err(Error::Failed(format!("{option} writes JSON, and {} is a photo", file.display())));
            }
        }
        Ok(Self { recipe, timings: arguments.timings.clone() })
    }

    pub fn write(&self, timings: &Timings) -> Result<(), Error> {
        if let Some((file, bytes)) = &self.recipe
            && let Some(backup) = sidecar::save_as(file, bytes).map_err(|error| Error::Failed(error.to_string()))?
        {
            tell(format_args!("What {} held is kept as {}.", file.display(), backup.display()));
        }
        if let Some(file) = &self.timings {
            let json = format!("{:#}\n", timings.to_json());
            io::write_file(file, json.as_bytes(), true).map_err(|error| Error::Failed(error.to_string()))?;
        }
        Ok(())
    }
}
