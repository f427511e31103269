//! Text from a file: finding its encoding, making it safe to show, and telling it from encoded data.

use std::borrow::Cow;

use encoding_rs::{UTF_8, WINDOWS_1252};

/// A field of bytes that is longer than this could hold a picture.
pub const MAX_BINARY: usize = 256;
const MAX_SHOWN_CHARS: usize = 300;

/// Metadata seldom names its encoding. Without a byte order mark, what is not valid UTF-8 is nearly always
/// Windows-1252 or its subset, Latin-1.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let encoding = if std::str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    encoding.decode(bytes).0
}

/// As [`decode`], for a field that may end with a zero and padding.
pub fn decode_field(bytes: &[u8]) -> String {
    let end = bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len());
    decode(&bytes[..end]).trim().to_owned()
}

/// One short line that is safe for a terminal.
pub fn for_display(text: &str) -> String {
    let line: String = text.chars().map(|c| if c.is_control() { ' ' } else { c }).take(MAX_SHOWN_CHARS).collect();
    line.trim().to_owned()
}

pub fn is_control_within_line(c: char) -> bool {
    c.is_control() && !matches!(c, '\t' | '\n' | '\r')
}

/// Whether a person could have written this. Cameras and programs also put data where text belongs.
pub fn is_prose(text: &str) -> bool {
    let controls = text.chars().filter(|&c| is_control_within_line(c)).count();
    // A stray one is an accident. In compressed data, one byte in eight is a control character.
    let is_binary = controls > 2 && controls * 20 > text.chars().count();
    !text.is_empty() && !is_binary && !holds_encoded_data(text)
}

/// Whether the text holds bytes written as Base64 or hex. They may be a picture, and nothing can tell of what.
pub fn holds_encoded_data(text: &str) -> bool {
    /// JPEG, PNG, GIF and WebP, which can be shorter than `MIN_TOTAL`.
    const PICTURE_STARTS: [&str; 5] = ["/9j/4", "/9j/2", "iVBORw0KGgo", "R0lGOD", "UklGR"];
    /// Encoders break their lines at 64 characters or more. Words and identifiers are shorter.
    const MIN_RUN: usize = 60;
    const MIN_TOTAL: usize = 256;

    let mut total = 0;
    let mut characters_seen = 0u128;
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '+' | '/' | '='));
    for run in runs.filter(|run| run.len() >= MIN_RUN) {
        if PICTURE_STARTS.iter().any(|start| run.starts_with(start)) {
            return true;
        }
        total += run.len();
        characters_seen = run.bytes().fold(characters_seen, |seen, byte| seen | 1 << byte);
    }
    // A row of `=` or a repeated word is no data.
    total >= MIN_TOTAL && characters_seen.count_ones() >= 12
}
