//! The options that say which edit a photo gets. The editor, `export` and `bench` share them.

use std::path::PathBuf;

use super::failure::Failure;
use crate::document::sidecar::RecipeForAnyPhoto;
use crate::document::{Base, Start};
use crate::filters::Registry;
use crate::pipeline::Settings;
use crate::recipe::TypedStep;

#[derive(clap::Args)]
pub struct Stack {
    /// Add a step to the photo's edit. Repeat it to stack steps, in order
    #[arg(short = 'f', long = "filter", value_name = "NAME[:KEY=VALUE,...]")]
    steps: Vec<String>,
    /// Start from this recipe, or from a Lightroom preset or sidecar (.xmp), in place of the photo's saved edit
    #[arg(long, value_name = "FILE")]
    pub recipe: Option<PathBuf>,
    /// Leave the photo's saved edit out
    #[arg(long)]
    original: bool,
    /// The budget for device buffers
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u32).range(1..))]
    memory: Option<u32>,
}

impl Stack {
    /// Steps are parsed here and not by clap, because they may name the user's kernels.
    pub fn start(&self, registry: &Registry) -> Result<Start, Failure> {
        let parse = |text: &String| {
            let wrong = |problem| Failure::WrongCall(format!("invalid value '{text}' for '--filter': {problem}"));
            TypedStep::parse(text, registry).map_err(wrong)
        };
        let steps = self.steps.iter().map(parse).collect::<Result<_, _>>()?;
        let base = match &self.recipe {
            Some(file) if crate::io::has_extension(file, &["xmp"]) => {
                Base::Lightroom(crate::document::lightroom::Settings::read(file)?)
            }
            Some(file) => {
                Base::Recipe(RecipeForAnyPhoto::read(file, registry).map_err(|error| error.to_string())?.into())
            }
            None if self.original => Base::Original,
            None => Base::Saved,
        };
        Ok(Start { base, steps })
    }

    pub fn settings(&self, device: Option<String>) -> Settings {
        Settings { device, memory: self.memory.map(|mib| (mib as usize) << 20) }
    }

    pub fn is_given(&self) -> bool {
        !self.steps.is_empty() || self.recipe.is_some() || self.original || self.memory.is_some()
    }
}
