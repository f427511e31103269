//! A lens's name, taken apart into focal lengths, apertures, makers and the other words.
//!
//! One lens is `LUMIX G VARIO 12-32/F3.5-5.6` to its camera and `Lumix G Vario 12-32mm f/3.5-5.6 Asph. Mega OIS` to
//! Lensfun. Others are written `EF-S18-55mm f/3.5-5.6 IS II`, `Summicron-M 1:2/50` or `Batis 2/25`.

use std::collections::BTreeSet;
use std::ops::Range;

use super::brand::{self, Brand};

/// Other spellings, and phrases that must become one word. They are applied in this order.
const SPELLINGS: [(&str, &str); 17] = [
    ("×", "x"),
    ("–", "-"),
    ("2.0x", "2x"),
    // Tamron's Di II and Di III are sensor sizes, not generations.
    ("di iii", "di3"),
    ("di-iii", "di3"),
    ("diiii", "di3"),
    ("di ii", "di2"),
    ("di-ii", "di2"),
    ("diii", "di2"),
    // The camera cannot tell these generations apart, and they have the same glass.
    ("[ii]", ""),
    ("mkii", " ii"),
    ("fish-eye", "fisheye"),
    ("power zoom", "pz"),
    ("o.i.s.", "ois"),
    ("af dt", "dt"),
    ("aspherical", "asph"),
    ("+", " plus "),
];

/// What stands before an aperture, the longer first.
const APERTURE_MARKS: [&str; 6] = ["f/", "f_", "f ", "1:", "1/", "f"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LensName {
    /// The shortest and the longest, in millimetres.
    pub focal_lengths: Option<[f64; 2]>,
    /// The widest aperture at each of them.
    pub apertures: Option<[f64; 2]>,
    pub brands: BTreeSet<Brand>,
    /// In small letters.
    pub words: BTreeSet<String>,
}

/// A number, or two with a hyphen between them.
#[derive(Clone)]
struct Span {
    place: Range<usize>,
    ends: [f64; 2],
}

impl LensName {
    pub fn parse(name: &str) -> Self {
        let mut text = with_decimal_points(&name.to_lowercase());
        for (other, plain) in SPELLINGS {
            if text.contains(other) {
                text = text.replace(other, plain);
            }
        }
        let mut name = Self::default();
        name.take_pair(&mut text);
        // Some names give their numbers twice.
        while let Some(focal_lengths) = take_millimetres(&mut text) {
            name.focal_lengths.get_or_insert(focal_lengths);
        }
        // A later ratio is a magnification, such as 1:1.
        while let Some(apertures) = take_aperture(&mut text) {
            name.apertures.get_or_insert(apertures);
        }
        name.take_bare_focal_lengths(&mut text);
        name.take_words(&text);
        name
    }

    /// `2.8/21` and `56/1.7`. The smaller number is the aperture.
    fn take_pair(&mut self, text: &mut String) {
        let spans = spans(text);
        let is_pair = |[a, b]: &&[Span; 2]| &text[a.place.end..b.place.start] == "/" && a.ends[0] != 1.0;
        let Some([a, b]) = spans.array_windows().find(is_pair) else { return };
        let [smaller, larger] = if a.ends[0] < b.ends[0] { [a, b] } else { [b, a] };
        self.apertures = Some(smaller.ends);
        self.focal_lengths = Some(larger.ends);
        let start = text[..a.place.start].trim_end_matches("1:").trim_end_matches("f/").len();
        let end = text.len() - text[b.place.end..].trim_start_matches("mm").len();
        text.replace_range(start..end, " ");
    }

    /// `12-35` without its unit.
    fn take_bare_focal_lengths(&mut self, text: &mut String) {
        let is_focal = |span: &Span| match self.focal_lengths {
            Some(known) => known == span.ends,
            None => self.apertures.is_some() && span.ends[0] >= 4.0,
        };
        let stands_alone = |span: &Span| {
            !text[..span.place.start].ends_with(char::is_alphanumeric)
                && !text[span.place.end..].starts_with(char::is_alphanumeric)
        };
        if let Some(span) = spans(text).into_iter().find(|span| stands_alone(span) && is_focal(span)) {
            self.focal_lengths = Some(span.ends);
            text.replace_range(span.place, " ");
        }
    }

    fn take_words(&mut self, text: &str) {
        let pieces = text.split(|c: char| !c.is_alphanumeric() && c != '.');
        // A point parts `M.Zuiko`, but not `1.4x`.
        let words = pieces.flat_map(|piece| piece.split(move |c| c == '.' && !piece.starts_with(char::is_numeric)));
        for word in words.filter(|word| !word.is_empty()) {
            if let Some(brand) = brand::of_word(word) {
                self.brands.insert(brand);
            } else {
                self.words.insert(word.to_owned());
            }
        }
        let has = |words: &[&str]| words.iter().any(|&word| self.words.contains(word));
        if self.brands.contains("leica") && has(&["dg", "d"]) {
            self.brands = ["panasonic"].into();
        } else if self.brands.is_empty() && has(&["dg", "dc"]) && has(&["hsm", "dn"]) {
            self.brands.insert("sigma");
        }
        if self.brands.contains("sigma") {
            for (letter, line) in [("a", "art"), ("c", "contemporary"), ("s", "sports")] {
                if self.words.remove(letter) {
                    self.words.insert(line.to_owned());
                }
            }
        }
    }
}

/// `2,8` is German for 2.8.
fn with_decimal_points(text: &str) -> String {
    let is_between_digits =
        |at: usize| text[..at].ends_with(char::is_numeric) && text[at + 1..].starts_with(char::is_numeric);
    text.char_indices().map(|(at, c)| if c == ',' && is_between_digits(at) { '.' } else { c }).collect()
}

fn take_millimetres(text: &mut String) -> Option<[f64; 2]> {
    let (span, rest) = spans(text).into_iter().find_map(|span| {
        let rest = text[span.place.end..].trim_start().strip_prefix("mm")?.len();
        Some((span, rest))
    })?;
    text.replace_range(span.place.start..text.len() - rest, " ");
    Some(span.ends)
}

fn take_aperture(text: &mut String) -> Option<[f64; 2]> {
    let (start, span) = spans(text).into_iter().find_map(|span| {
        let before = &text[..span.place.start];
        let mark = APERTURE_MARKS.into_iter().find(|mark| before.ends_with(mark))?;
        let start = before.len() - mark.len();
        // Neither the end of `XF 23` nor Tamron's model `F012`.
        let ends_a_word = mark.starts_with('f') && text[..start].ends_with(char::is_alphabetic);
        let is_model = text[span.place.clone()].starts_with('0') && span.ends[0] >= 1.0;
        (!ends_a_word && !is_model).then_some((start, span))
    })?;
    text.replace_range(start..span.place.end, " ");
    Some(span.ends)
}

fn spans(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut from = 0;
    while let Some(offset) = text[from..].find(|c: char| c.is_ascii_digit()) {
        let start = from + offset;
        let (first, length) = leading_number(&text[start..]);
        let mut span = Span { place: start..start + length, ends: [first; 2] };
        if let Some(rest) = text[span.place.end..].strip_prefix('-')
            && let (second, length @ 1..) = leading_number(rest)
        {
            span.ends[1] = second;
            span.place.end += 1 + length;
        }
        from = span.place.end;
        spans.push(span);
    }
    spans
}

/// The number that the text starts with, and its length, which is 0 if there is none.
fn leading_number(text: &str) -> (f64, usize) {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let whole = digits(text);
    let decimals = text[whole..].strip_prefix('.').map_or(0, digits);
    let length = if decimals > 0 { whole + 1 + decimals } else { whole };
    (text[..length].parse().unwrap_or(0.0), length)
}
