//! The log: always to a file that a bug report can attach, and to standard error if `RUST_LOG` asks for it.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use env_logger::{Builder, Env, Logger, Target};
use log::{Log, Metadata, Record};

use super::terminal::printable;

/// What the file gets unless `RUST_LOG` says otherwise.
const USUAL: &str = "warn,darkslide=info";
/// At a start, a longer file becomes `NAME.old`, and a new one begins.
const LONGEST_FILE: u64 = 1 << 20;

struct Both(Vec<Logger>);

impl Log for Both {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        self.0.iter().any(|logger| logger.enabled(metadata))
    }

    fn log(&self, record: &Record<'_>) {
        for logger in &self.0 {
            logger.log(record);
        }
    }

    fn flush(&self) {}
}

fn logger(default_filter: &str, target: Target) -> Logger {
    let mut builder = Builder::from_env(Env::new().default_filter_or(default_filter));
    builder.target(target).format(|out, record| {
        let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64();
        let (process, message) = (std::process::id(), printable(record.args()));
        writeln!(out, "{time:.3} {process} {} {}: {message}", record.level(), record.target())
    });
    builder.build()
}

fn open(file: &Path) -> std::io::Result<File> {
    std::fs::create_dir_all(file.parent().unwrap_or(file))?;
    if file.metadata().is_ok_and(|file| file.len() > LONGEST_FILE) {
        std::fs::rename(file, file.with_added_extension("old"))?;
    }
    File::options().create(true).append(true).open(file)
}

/// A file that cannot be written stops no work.
pub fn start(file: Option<&Path>) {
    let mut loggers = vec![logger("off", Target::Stderr)];
    if let Some(Ok(file)) = file.map(open) {
        loggers.push(logger(USUAL, Target::Pipe(Box::new(file))));
    }
    log::set_max_level(loggers.iter().map(Logger::filter).max().unwrap_or(log::LevelFilter::Off));
    // It fails only if a program that calls the library has a logger already, which then serves.
    let _ = log::set_boxed_logger(Box::new(Both(loggers)));

    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        log::error!("{panic}");
        print_panic(panic);
    }));
    log::info!("Darkslide {} on {} {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH);
}
