//! The manual pages and the shell completions, made from the definition of the arguments.

use std::path::Path;

use clap::Command;
use clap_complete::{Generator, Shell};

use super::Failure;

pub fn run(command: &Command, folder: &Path) -> Result<(), Failure> {
    let write = || {
        std::fs::create_dir_all(folder)?;
        for shell in [Shell::Bash, Shell::Zsh, Shell::Fish] {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command.clone(), command.get_name(), &mut script);
            std::fs::write(folder.join(shell.file_name(command.get_name())), script)?;
        }
        clap_mangen::generate_to(command.clone(), folder)
    };
    Ok(write().map_err(|error| format!("cannot write into {}: {error}", folder.display()))?)
}
