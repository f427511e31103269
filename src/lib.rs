//! Darkslide, a photo editor whose filters run as OpenCL kernels.
//!
//! The product's interface is its window, its command line and its recipe files. The library offers only the program:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     darkslide::run()
//! }
//! ```
//!
//! An edit is data, and one function turns it into pixels. Each module imports only those after it: `cli`, `ui`,
//! `document`, `analysis`, `pipeline`, `recipe`, `filters`, `plan`, `gpu`, `io`.

mod analysis;
mod cli;
mod document;
mod filters;
mod gpu;
mod io;
mod pipeline;
mod plan;
mod recipe;
#[cfg(test)]
mod testing;
mod ui;

/// Runs the program on the process's arguments. The status is 0 when done, 1 after a failure and 2 for a wrong call.
pub fn run() -> std::process::ExitCode {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == gpu::helper::ARGUMENT) {
        gpu::helper::serve();
    }
    let status = cli::run();
    gpu::end_idle_helpers();
    status
}
