//! The lines and numbers of a lookup table's text.

use super::table::CubeError;

/// A line that says something, without its comment.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// From 1.
    pub number: usize,
    text: &'a str,
}

/// Lines may end as on Unix, Windows or the classic Mac OS, and the text with the end mark of DOS.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let all = text.trim_end_matches('\u{1a}').lines().flat_map(|line| line.split('\r'));
    let uncommented = all.map(|line| line.split_once('#').map_or(line, |(before, _)| before).trim());
    (1..).zip(uncommented).map(|(number, text)| Line { number, text }).filter(|line| !line.text.is_empty())
}

impl<'a> Line<'a> {
    /// The first word in upper case, unless the line is a row of numbers.
    pub fn keyword(self) -> Option<String> {
        let first = self.words().next()?;
        // "NaN" and "inf" start with a letter too.
        let is_word = first.starts_with(|letter: char| letter.is_ascii_alphabetic()) && first.parse::<f32>().is_err();
        let is_keyword = is_word || first.eq_ignore_ascii_case("3DMESH");
        is_keyword.then(|| shorten(first).to_ascii_uppercase())
    }

    /// The line without its keyword.
    pub fn arguments(self) -> Self {
        let text = self.text.split_once(char::is_whitespace).map_or("", |(_, rest)| rest);
        Self { text, ..self }
    }

    pub fn words(self) -> impl Iterator<Item = &'a str> {
        self.text.split_whitespace()
    }

    pub fn all_numbers(self) -> Result<Vec<f32>, CubeError> {
        let parse = |word: &str| match word.parse::<f32>() {
            Ok(value) if value.abs() < 1e9 => Ok(value),
            _ => Err(self.error(format!("{:?} is not a number", shorten(word)))),
        };
        self.words().map(parse).collect()
    }

    pub fn numbers<const N: usize>(self) -> Result<[f32; N], CubeError> {
        let numbers = self.all_numbers()?;
        let found = numbers.len();
        numbers.try_into().map_err(|_| self.error(format!("expected {N} numbers, and found {found}")))
    }

    /// Ignoring a keyword could change the colours without a word.
    pub fn unknown_keyword(self) -> CubeError {
        let word = shorten(self.words().next().unwrap_or_default());
        self.error(format!("{word:?} is not a keyword that Darkslide knows"))
    }

    pub fn error(self, problem: impl Into<String>) -> CubeError {
        CubeError::Syntax { line: self.number, problem: problem.into() }
    }
}

fn shorten(word: &str) -> String {
    word.chars().take(24).collect()
}
