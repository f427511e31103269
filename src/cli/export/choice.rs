//! Which photos `darkslide export` takes: those that are named or in its folders, and that their marks let through.

use std::collections::HashMap;
use std::path::PathBuf;

use super::Arguments;
use crate::cli::terminal::tell;
use crate::document::catalog::foreign_tags;
use crate::document::export::Candidate;
use crate::document::{Marks, PhotoId, Resources, Start, UserDirs, photos_in, photos_under, sidecar};

/// Every file that the inputs stand for.
pub fn files(arguments: &Arguments) -> Result<Vec<PathBuf>, String> {
    let mut files = Vec::new();
    for input in &arguments.inputs {
        if arguments.recursive && input.is_dir() {
            files.extend(photos_under(input, &arguments.output)?);
        } else {
            files.extend(photos_in(std::slice::from_ref(input))?);
        }
    }
    Ok(files)
}

pub struct Choice {
    pub photos: Vec<Candidate>,
    /// Those among them whose marks cannot be read, and why. They stay in, so that they are reported.
    pub doubtful: HashMap<PathBuf, String>,
}

impl Choice {
    pub fn among(
        files: &[PathBuf],
        arguments: &Arguments,
        start: &Start,
        user_dirs: &UserDirs,
        resources: &Resources,
    ) -> Result<Self, String> {
        let mut choice = Self { photos: Vec::new(), doubtful: HashMap::new() };
        let is_filtered = arguments.stars.is_some() || arguments.label.is_some();
        let mut rejects = 0;
        for file in files {
            let is_named = arguments.inputs.contains(file);
            // Whoever names a photo means it, even if it is rejected. With a filter, the marks decide.
            let may_be_rejected = arguments.rejected || (is_named && !is_filtered);
            let marks_matter = (is_filtered || !may_be_rejected) && file.exists();
            let sidecar = match sidecar::find(file, user_dirs, &resources.registry()) {
                Ok(sidecar) => sidecar,
                Err(error) => {
                    choice.doubtful.extend(marks_matter.then(|| (file.clone(), error.to_string())));
                    choice.photos.push(Candidate { id: file.clone().into(), has_edit: true });
                    continue;
                }
            };
            let foreign = if marks_matter { foreign_tags(file) } else { Default::default() };
            // Without their own edits, copies would only be the photo again.
            let takes_copies = !start.replaces_saved() && (!is_named || arguments.names_a_folder());
            for variant in sidecar.variants().filter(|variant| variant.copy == 0 || takes_copies) {
                let marks = Marks::of(&variant.tags.or(&foreign));
                let passes = marks.stars >= arguments.stars.unwrap_or(0)
                    && arguments.label.is_none_or(|label| marks.label == Some(label));
                if marks_matter && passes && marks.rejected && !may_be_rejected {
                    rejects += 1;
                } else if passes || !marks_matter {
                    let id = PhotoId { path: file.clone(), copy: variant.copy };
                    choice.photos.push(Candidate { id, has_edit: variant.recipe.is_some() });
                }
            }
        }
        if rejects > 0 {
            let photos = if rejects == 1 { "photo is" } else { "photos are" };
            tell(format_args!("{rejects} rejected {photos} left out. Add --rejected to export rejects too."));
        }
        match (arguments.stars, arguments.label) {
            _ if !choice.photos.is_empty() => Ok(choice),
            (Some(least), None) => Err(format!("no photo has {least} stars or more without being rejected")),
            (_, Some(_)) => Err("no photo has those marks without being rejected".to_owned()),
            (None, None) => Err("every photo is rejected".to_owned()),
        }
    }
}
