//! Keeps a console window from standing behind the editor on Windows.
//!
//! Darkslide is a console program there, because only those get a shell to wait for them, show their output and take
//! their exit status. Since Windows 11 24H2, its manifest stops the system from opening a console for it. Earlier
//! versions open one all the same, and that one is closed here.

// Neither call has a safe form in the standard library.
#![allow(unsafe_code)]

use std::io::IsTerminal;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitCode, Stdio};

use windows_sys::Win32::System::Console::{FreeConsole, GetConsoleProcessList};

/// How many processes use this one's console. 0 if it has none.
fn process_count() -> u32 {
    let mut first = 0;
    // SAFETY: The list has room for the one entry that is stated.
    unsafe { GetConsoleProcessList(&mut first, 1) }
}

/// Nobody would see what is printed.
pub fn is_missing() -> bool {
    process_count() == 0
}

/// If the console was opened just for this process, as by a double click, closes it, runs the program again without
/// one, and returns that run's status.
///
/// The editor cannot simply go on here. The C runtime would keep the closed console's handles, and once Windows had
/// given their numbers to files, a warning that a driver prints would land in one of them.
pub fn close_if_opened_for_us() -> Option<ExitCode> {
    if process_count() != 1 || !std::io::stderr().is_terminal() {
        return None;
    }
    let mut editor = start_again().ok()?;
    // SAFETY: It takes no arguments, and this process prints nothing afterwards.
    unsafe { FreeConsole() };
    let succeeded = editor.wait().is_ok_and(|status| status.success());
    Some(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn start_again() -> std::io::Result<Child> {
    const DETACHED_PROCESS: u32 = 8;
    Command::new(std::env::current_exe()?)
        .args(std::env::args_os().skip(1))
        .creation_flags(DETACHED_PROCESS)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
}
