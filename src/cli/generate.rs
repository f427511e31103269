//! The manual pages and the shell completions, made from the definition of the arguments.

use std::path::Path;

use clap::Command;
use clap_complete::{Generator, Shell};

use super::failure::Failure;

pub fn run(command: &Command, folder: &Path) -> Result<(), Failure> {
    let write = || {
        std::fs::create_dir_all(folder)?;
        for shell in [Shell::Bash, Shell::Zsh, Shell::Fish] {
            std::fs::write(folder.join(shell.file_name(command.get_name())), completions(shell, command))?;
        }
        clap_mangen::generate_to(command.clone(), folder)
    };
    Ok(write().map_err(|error| format!("cannot write into {}: {error}", folder.display()))?)
}

fn completions(shell: Shell, command: &Command) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command.clone(), command.get_name(), &mut script);
    let script = String::from_utf8_lossy(&script);
    if shell == Shell::Zsh { mend_zsh(&script) } else { script.into_owned() }
}

/// clap's script expects a path and then a command, where the first word is one or the other. It also leaves the
/// colon in `-f`'s value unescaped.
fn mend_zsh(script: &str) -> String {
    let lines = script.split_inclusive('\n').filter(|line| !line.starts_with("'::paths "));
    lines
        .collect::<String>()
        .replace(":: :_darkslide_commands", ":: :{_darkslide_commands; _files}")
        .replace("case $line[2] in", "case $line[1] in\n            (*[./]*) _files ;;")
        .replace("$line[2]", "$line[1]")
        .replace("[:KEY", r"[\:KEY")
}
