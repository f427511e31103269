//! The command line. Results go to standard output; messages and progress go to standard error.

mod bench;
mod devices;
mod export;
mod filters;
mod generate;
mod gesture;
mod kernels;
#[cfg(test)]
mod reference;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::document::{Start, sidecar};
use crate::pipeline::{self, Settings};
use crate::recipe::Step;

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
    /// Write the manual pages, and completions for bash, zsh and fish, into this folder
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["paths", "Stack"])]
    generate: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Render photos to files, without a display
    Export(export::Arguments),
    /// List the filters and their parameters
    Filters(filters::Arguments),
    /// List the OpenCL devices, or test one
    Devices(devices::Arguments),
    /// Time a stack, or a slider drag
    Bench(bench::Arguments),
}

#[derive(Args)]
struct Stack {
    /// Add a step. Repeat it to stack steps, in order
    #[arg(short = 'f', long = "filter", value_name = "NAME[:KEY=VALUE,...]")]
    steps: Vec<Step>,
    /// Start from this recipe. With neither this nor -f, the photo's sidecar applies
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
    /// The budget for device buffers
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u32).range(1..))]
    memory: Option<u32>,
}

impl Stack {
    fn start(&self) -> Result<Start, Failure> {
        let recipe = self.recipe.as_deref().map(sidecar::read_recipe).transpose()?;
        Ok(Start { recipe, steps: self.steps.clone() })
    }

    fn settings(&self, device: Option<String>) -> Settings {
        Settings { device, memory: self.memory.map(|mib| (mib as usize) << 20) }
    }

    fn is_given(&self) -> bool {
        !self.steps.is_empty() || self.recipe.is_some() || self.memory.is_some()
    }
}

enum Failure {
    Failed(String),
    WrongCall(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Failed(message)
    }
}

impl From<pipeline::Error> for Failure {
    fn from(error: pipeline::Error) -> Self {
        match error {
            pipeline::Error::Device(crate::gpu::Error::NoSuchDevice { .. }) => Self::WrongCall(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

/// A reader that has gone, such as `head`, is not an error.
fn print(text: impl std::fmt::Display) -> Result<(), Failure> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(format!("cannot print: {error}").into()),
        _ => Ok(()),
    }
}

fn tell(message: impl std::fmt::Display) {
    // With standard error closed there is nowhere left to complain.
    let _ = writeln!(std::io::stderr(), "{message}");
}

fn dispatch(Cli { command, paths, stack, device, filter_file, generate }: Cli) -> Result<(), Failure> {
    if let Some(folder) = generate {
        return match command {
            None => generate::run(&Cli::command(), &folder),
            Some(_) => Err(Failure::WrongCall("--generate goes without a command".to_owned())),
        };
    }
    match command {
        None => {
            let (start, settings) = (stack.start()?, stack.settings(device));
            Ok(crate::ui::run(crate::ui::Launch { paths, start, settings })?)
        }
        Some(_) if stack.is_given() || !paths.is_empty() => {
            Err(Failure::WrongCall("paths, -f, --recipe and --memory go after the command's name".to_owned()))
        }
        Some(Command::Export(arguments)) => export::run(&arguments, device),
        Some(Command::Filters(arguments)) => {
            kernels::compile(&filter_file, device).and_then(|()| filters::run(&arguments))
        }
        Some(Command::Devices(arguments)) => devices::run(&arguments, device),
        Some(Command::Bench(arguments)) => bench::run(&arguments, device),
    }
}

pub fn run() -> ExitCode {
    let (message, status) = match kernels::load().and_then(|()| dispatch(Cli::parse())) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Failed(message)) => (message, 1),
        Err(Failure::WrongCall(message)) => (message, 2),
    };
    tell(format_args!("error: {message}"));
    ExitCode::from(status)
}
