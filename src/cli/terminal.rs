//! What the commands print. Results go to standard output; messages and progress go to standard error.

use std::fmt::Display;
use std::io::Write;

use super::failure::Failure;

/// With control characters spelt out, so that a file's name or metadata cannot command the terminal.
pub fn printable(text: impl Display) -> String {
    let mut shown = String::new();
    for c in text.to_string().chars() {
        if c.is_control() && c != '\n' && c != '\t' {
            shown.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            shown.push(c);
        }
    }
    shown
}

/// A reader that has gone, such as `head`, is not an error.
pub fn print(text: impl Display) -> Result<(), Failure> {
    match writeln!(std::io::stdout(), "{}", printable(text)) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(format!("cannot print: {error}").into()),
        _ => Ok(()),
    }
}

pub fn tell(message: impl Display) {
    // With standard error closed there is nowhere left to complain.
    let _ = writeln!(std::io::stderr(), "{}", printable(message));
}
