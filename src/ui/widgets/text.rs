//! Messages and figures, worded for the window.

/// An error as a sentence. Errors are worded to follow "error: " in a terminal.
pub fn sentence(error: &str) -> String {
    let mut text = match error.strip_prefix("cannot ") {
        Some(rest) => format!("Cannot {rest}"),
        None => error.to_owned(),
    };
    while let Some(start) = text.find(" (os error ")
        && let Some(length) = text[start..].find(')')
    {
        text.replace_range(start..=start + length, "");
    }
    text
}

/// A time without its unit, to about three digits.
pub fn milliseconds(ms: f64) -> String {
    let decimals = match ms {
        ..1.0 => 3,
        1.0..10.0 => 2,
        10.0..100.0 => 1,
        _ => 0,
    };
    format!("{ms:.decimals$}")
}
