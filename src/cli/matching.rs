//! `darkslide match`: fits ordinary sliders so that a photo looks like a reference.

use std::path::{Path, PathBuf};

use super::failure::Failure;
use super::stack::Stack;
use super::terminal::tell;
use crate::analysis::{Matched, Reference, match_to};
use crate::document::export::{self, check_recipe_target};
use crate::document::{Resources, Start, UserDirs, sidecar};
use crate::io;
use crate::pipeline::{Edit, Engine, Jobs};

#[derive(clap::Args)]
pub struct Arguments {
    /// The photo to fit the sliders for
    photo: PathBuf,
    /// The picture whose look it should take on, with that picture's saved edit
    #[arg(long, value_name = "REFERENCE")]
    to: PathBuf,
    /// The recipe to write. It may be the photo's sidecar
    #[arg(short, long, value_name = "RECIPE")]
    output: PathBuf,
    /// Replace the recipe if it exists
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    stack: Stack,
}

fn check_output(Arguments { photo, to, output, overwrite, .. }: &Arguments) -> Result<(), Failure> {
    if io::has_extension(output, io::OPEN_EXTENSIONS) {
        let problem = format!("match writes a recipe as JSON, and {} is the name of a photo", output.display());
        return Err(Failure::WrongCall(problem));
    }
    check_recipe_target(output, &[photo.clone(), to.clone()], *overwrite).map_err(|error| match error {
        export::Error::Exists(_) => Failure::Failed(format!("{error}. Add --overwrite to replace it")),
        error => Failure::Failed(error.to_string()),
    })
}

pub fn run(
    arguments: &Arguments,
    device: Option<String>,
    user_dirs: &UserDirs,
    resources: &Resources,
) -> Result<(), Failure> {
    let start = arguments.stack.start(&resources.registry())?;
    check_output(arguments)?;
    let output = &arguments.output;
    // A sidecar gets the steps, and keeps its marks, snapshots and history.
    let existing = sidecar::existing(output, &resources.registry()).map_err(|error| error.to_string())?;

    let jobs = Jobs::on(Engine::open(&arguments.stack.settings(device))?);
    let open = |start: &Start, photo: &Path| -> Result<Edit, String> {
        let opened = start.open(&photo.to_owned().into(), user_dirs, resources, &jobs)?;
        for note in opened.notes() {
            tell(format_args!("{}: {note}", photo.display()));
        }
        opened.edit.recipe.check_exportable().map_err(|problem| format!("{}: {problem}", photo.display()))?;
        Ok(opened.edit)
    };
    let edit = open(&start, &arguments.photo)?;
    let reference = open(&Start::default(), &arguments.to)?;
    let Matched { recipe, difference } = jobs.run(Default::default(), |engine, watch| {
        let reference = Reference::new(engine, &reference, watch)?;
        match_to(engine, &edit, &reference, watch)
    })?;

    let mut saved = existing.unwrap_or_default();
    saved.main.recipe = Some(recipe);
    saved.photo_size = None;
    let backup = sidecar::save_as(output, &sidecar::to_bytes(&saved, output)).map_err(|error| error.to_string())?;
    if let Some(backup) = backup {
        tell(format_args!("What {} held is kept as {}.", output.display(), backup.display()));
    }
    match difference {
        Some(difference) => {
            tell(format_args!("The same scene: over broad areas, a mean CIEDE2000 of {difference:.1} is left."))
        }
        None => tell("Another scene: its tones and colours were matched as a whole."),
    }
    Ok(())
}
