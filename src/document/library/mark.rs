//! A photo's stars, rejection and label, and the changes to them and to its other tags.

use serde::{Deserialize, Serialize};

use crate::io::Tags;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Label {
    Red,
    Yellow,
    Green,
    Blue,
    Purple,
}

impl Label {
    pub const ALL: [Self; 5] = [Self::Red, Self::Yellow, Self::Green, Self::Blue, Self::Purple];

    /// As Lightroom writes it.
    pub fn name(self) -> &'static str {
        ["Red", "Yellow", "Green", "Blue", "Purple"][self as usize]
    }

    /// Bridge and Lightroom also offer labels that are named for their use.
    fn named(text: &str) -> Option<Self> {
        const BY_USE: [&str; 5] = ["Select", "Second", "Approved", "Review", "To Do"];
        let is_meant = |label: &Self| {
            [label.name(), BY_USE[*label as usize]].iter().any(|name| name.eq_ignore_ascii_case(text.trim()))
        };
        Self::ALL.into_iter().find(is_meant)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    pub stars: u8,
    pub rejected: bool,
    pub label: Option<Label>,
}

impl Marks {
    pub fn of(tags: &Tags) -> Self {
        Self {
            stars: tags.stars.unwrap_or(0),
            rejected: tags.rejected,
            label: tags.label.as_deref().and_then(Label::named),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mark {
    Stars(u8),
    Rejected(bool),
    Label(Option<Label>),
    Title(String),
    Caption(String),
    Copyright(String),
    /// Each photo keeps its other keywords.
    Keywords {
        added: Vec<String>,
        removed: Vec<String>,
    },
}

impl Mark {
    /// `foreign` is what other programs have said. Only what differs from that has to become our `own`.
    pub fn apply(&self, own: &mut Tags, foreign: &Tags) {
        let shown = own.or(foreign);
        let marks = Marks::of(&shown);
        let set = |own: &mut Option<String>, shown: Option<String>, text: &str| {
            if shown.unwrap_or_default() != text {
                *own = Some(text.to_owned());
            }
        };
        match self {
            &Self::Stars(stars) if stars != marks.stars => {
                own.stars = Some(stars);
                own.rejected = marks.rejected;
            }
            &Self::Rejected(rejected) if rejected != marks.rejected => {
                own.rejected = rejected;
                if foreign.rejected {
                    own.stars = Some(marks.stars);
                }
            }
            Self::Stars(_) | Self::Rejected(_) => {}
            Self::Label(label) => set(&mut own.label, shown.label, label.map_or("", Label::name)),
            Self::Title(text) => set(&mut own.title, shown.title, text),
            Self::Caption(text) => set(&mut own.caption, shown.caption, text),
            Self::Copyright(text) => set(&mut own.copyright, shown.copyright, text),
            Self::Keywords { added, removed } => {
                let old = shown.keywords.unwrap_or_default();
                let kept = old.iter().filter(|word| !removed.contains(word));
                let new: Vec<String> = kept.chain(added.iter().filter(|word| !old.contains(word))).cloned().collect();
                if new != old {
                    own.keywords = Some(new);
                }
            }
        }
    }
}

/// From a list with commas or semicolons, each once.
pub fn parse_keywords(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for word in text.split([',', ';', '\n']).map(str::trim) {
        if !word.is_empty() && !words.iter().any(|other| other == word) {
            words.push(word.to_owned());
        }
    }
    words
}

impl std::fmt::Display for Mark {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Stars(0) => f.write_str("No stars"),
            Self::Stars(1) => f.write_str("1 star"),
            Self::Stars(stars) => write!(f, "{stars} stars"),
            Self::Rejected(true) => f.write_str("Reject"),
            Self::Rejected(false) => f.write_str("Keep"),
            Self::Label(label) => write!(f, "{} label", label.map_or("No", Label::name)),
            Self::Title(_) => f.write_str("Title"),
            Self::Caption(_) => f.write_str("Caption"),
            Self::Copyright(_) => f.write_str("Copyright"),
            Self::Keywords { .. } => f.write_str("Keywords"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_shows_whatever_another_program_has_said() {
        let rated = Tags { stars: Some(4), label: Some("Approved".into()), ..Tags::default() };
        for foreign in [Tags::default(), rated, Tags { rejected: true, ..Tags::default() }] {
            let mut own = Tags::default();
            let mut expected = Marks::of(&foreign);
            let mut random = fastrand::Rng::with_seed(1);
            for _ in 0..200 {
                let (stars, rejected, label) =
                    (random.u8(..3), random.bool(), Label::ALL.get(random.usize(..7)).copied());
                let (mark, now) = [
                    (Mark::Stars(stars), Marks { stars, ..expected }),
                    (Mark::Rejected(rejected), Marks { rejected, ..expected }),
                    (Mark::Label(label), Marks { label, ..expected }),
                ][random.usize(..3)]
                .clone();
                mark.apply(&mut own, &foreign);
                expected = now;
                assert_eq!(Marks::of(&own.or(&foreign)), expected, "{mark} on {foreign:?}");
            }
        }
    }
}
