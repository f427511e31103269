//! The command line. Each command has a module of its own.

mod bench;
#[cfg(windows)]
mod console;
mod devices;
mod export;
mod failure;
mod filters;
mod generate;
mod gesture;
mod info;
mod kernels;
mod logging;
mod matching;
mod merge;
#[cfg(test)]
mod reference;
mod select;
mod stack;
mod terminal;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use failure::Failure;
use stack::Stack;

use crate::document::UserDirs;
use crate::{gpu, ui};

#[derive(Parser)]
#[command(name = "darkslide", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Photos, or a folder of them, to open in the editor
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    stack: Stack,
    /// The OpenCL device: its index, or part of its name [default: the best one]
    #[arg(long, global = true, env = "DARKSLIDE_DEVICE", value_name = "INDEX|NAME")]
    device: Option<String>,
    /// Load this kernel of yours as a filter, beside those in the filters folder
    #[arg(long, global = true, value_name = "FILE")]
    filter_file: Vec<PathBuf>,
    /// The folder of Lensfun's XML files, for lens profiles [default: where the system has them]
    #[arg(long, global = true, env = "DARKSLIDE_LENS_DATA", value_name = "FOLDER")]
    lens_data: Option<PathBuf>,
    /// A folder that holds the selection model, in place of the download [default: in the data folder]
    #[arg(long, global = true, env = "DARKSLIDE_MODEL", value_name = "FOLDER")]
    model: Option<PathBuf>,
    /// Write the manual pages, and completions for bash, zsh and fish, into this folder
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["paths", "Stack"])]
    generate: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Render photos to files, without a display
    Export(export::Arguments),
    /// Say what was found in photos: size, camera, lens, profiles, and what was not applied
    Info(info::Arguments),
    /// Fit ordinary sliders so that a photo looks like a reference
    Match(matching::Arguments),
    /// Write a grey mask of the subject, the sky, or the thing at some pixels
    Select(select::Arguments),
    /// Make one photo of a bracket, a focus stack, or the views of a panorama
    Merge(merge::Arguments),
    /// List the filters and their parameters
    Filters(filters::Arguments),
    /// List the OpenCL devices, or test one
    Devices(devices::Arguments),
    /// Time a stack, or a slider drag
    Bench(bench::Arguments),
}

fn dispatch(cli: Cli, user_dirs: UserDirs) -> Result<(), Failure> {
    let Cli { command, paths, stack, device, filter_file, lens_data, model, generate } = cli;
    if let Some(folder) = generate {
        return match command {
            None => generate::run(&Cli::command(), &folder),
            Some(_) => Err(Failure::WrongCall("--generate goes without a command".to_owned())),
        };
    }
    if let Some(Command::Devices(arguments)) = &command {
        devices::prepare(arguments)?;
    }
    gpu::screen_drivers();
    // The window shows them itself.
    if command.is_some() {
        gpu::warnings::listen(|warning| terminal::tell(format_args!("warning: {warning}")));
    }
    let resources = kernels::load(&filter_file, &user_dirs)?;
    resources.lenses().configure(&user_dirs, lens_data);
    resources.selector().configure(&user_dirs, model);
    match command {
        None => {
            let start = stack.start(&resources.registry())?;
            Ok(ui::run(ui::Startup { paths, start, settings: stack.settings(device), resources })?)
        }
        Some(_) if stack.is_given() || !paths.is_empty() => Err(Failure::WrongCall(
            "paths, -f, --recipe, --original and --memory go after the command's name".to_owned(),
        )),
        Some(Command::Export(arguments)) => export::run(&arguments, device, &user_dirs, &resources),
        Some(Command::Info(arguments)) => info::run(&arguments, resources.lenses()),
        Some(Command::Match(arguments)) => matching::run(&arguments, device, &user_dirs, &resources),
        Some(Command::Select(arguments)) => select::run(&arguments, device, &resources),
        Some(Command::Merge(arguments)) => merge::run(&arguments, device, &user_dirs, &resources),
        Some(Command::Filters(arguments)) => {
            kernels::compile(&filter_file, &resources.registry(), device)?;
            filters::run(&arguments, &resources.registry())
        }
        Some(Command::Devices(arguments)) => devices::run(&arguments, device, &user_dirs),
        Some(Command::Bench(arguments)) => bench::run(&arguments, device, &user_dirs, &resources),
    }
}

/// Windows's shells leave `*.jpg` to the program. `wild` would also take `a[1].jpg` for a pattern, so it is asked only
/// when a name has a character that no file's name may have there.
fn parse_arguments() -> Cli {
    let is_pattern = |path: &Path| path.file_name().is_some_and(|name| name.to_string_lossy().contains(['*', '?']));
    if std::env::args_os().any(|argument| is_pattern(argument.as_ref())) {
        Cli::parse_from(wild::args_os())
    } else {
        Cli::parse()
    }
}

pub fn run() -> ExitCode {
    let cli = parse_arguments();
    #[cfg(windows)]
    let opens_editor = cli.command.is_none() && cli.generate.is_none();
    #[cfg(windows)]
    if opens_editor && let Some(status) = console::close_if_opened_for_us() {
        return status;
    }
    let user_dirs = UserDirs::of_user();
    logging::start(user_dirs.log_file().as_deref());
    let (message, status) = match dispatch(cli, user_dirs) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Failed(message)) => (message, 1),
        Err(Failure::WrongCall(message)) => (message, 2),
    };
    log::error!("{message}");
    terminal::tell(format_args!("error: {message}"));
    #[cfg(windows)]
    if opens_editor && console::is_missing() {
        ui::show_failure(&message);
    }
    ExitCode::from(status)
}
