//! A parameter is declared once. Widgets, parsing, validation, recipes and the reference all read this table.

use std::borrow::Cow;

use super::{Answer, FileContent, NamedFile, Rows, RowsKind, unknown};

pub const ORDER_LETTERS: &str = "rgbaRGBA01";
const MOST_LETTERS: usize = 2000;

/// Its words are owned where a user's kernel declares them.
#[derive(Clone)]
pub struct Param {
    pub name: Cow<'static, str>,
    pub label: Cow<'static, str>,
    pub help: Cow<'static, str>,
    pub unit: Cow<'static, str>,
    pub kind: Kind,
    /// A filter with many parameters shows them a tab at a time. Those with none always show.
    pub tab: &'static str,
    /// The program fills it in, or the filter's card has a control of its own for it, so it gets no widget.
    pub is_hidden: bool,
    /// Few edits need it, so the window shows it only while it is not at its default.
    pub is_only_shown_when_set: bool,
    /// It is a share of 1, which the window shows as a share of 100, as it does other amounts.
    pub is_shown_in_hundredths: bool,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Number(Number),
    /// The first is the default.
    Choice(&'static [&'static str]),
    /// `#rrggbb` or `#rrggbbaa`, encoded, with straight alpha.
    Color {
        default: &'static str,
    },
    /// One line, such as a name.
    Text {
        default: &'static str,
    },
    /// Words to show, with line breaks.
    Lines {
        default: &'static str,
    },
    /// What analysis has found. The program fills it in.
    Answer,
    /// Four of [`ORDER_LETTERS`].
    Order,
    /// A path, or the word for having none.
    File(&'static FileKind),
    Rows {
        kind: RowsKind,
        default: &'static str,
    },
}

#[derive(PartialEq)]
pub struct FileKind {
    /// The default, which names no file.
    pub none: &'static str,
    /// With its article.
    pub noun: &'static str,
    pub extensions: &'static [&'static str],
    pub content: FileContent,
}

impl FileKind {
    /// The file that a value names, unless it is the word for none.
    pub fn file(&self, value: &str) -> Option<NamedFile> {
        (value != self.none).then(|| NamedFile { path: value.to_owned(), content: self.content })
    }
}

#[derive(Clone, Copy)]
pub struct Number {
    pub default: f64,
    pub legal: [f64; 2],
    /// The part of the legal range that the slider spans. The rest can be typed.
    pub slider: [f64; 2],
    pub logarithmic: bool,
    /// For whole numbers: legal values are this far apart.
    pub step: Option<f64>,
    /// Where 0 stands for "not set": the least legal value besides it.
    least_set: f64,
    /// It becomes the parameter's, and is read there.
    unit: &'static str,
    /// The colours along the rail, as 0xrrggbb, where they tell what the slider does.
    pub colors: &'static [u32],
    /// The rail ends at the image's width (0) or height (1).
    pub side: Option<usize>,
}

impl Number {
    /// Less or more of something, where 0 changes nothing.
    pub const SIGNED: Self = Self::new(0.0, -100.0, 100.0);
    pub const AMOUNT: Self = Self::new(0.0, 0.0, 100.0);

    pub const fn new(default: f64, min: f64, max: f64) -> Self {
        Self {
            default,
            legal: [min, max],
            slider: [min, max],
            logarithmic: false,
            step: None,
            least_set: 0.0,
            unit: "",
            colors: &[],
            side: None,
        }
    }

    pub const fn slider(self, min: f64, max: f64) -> Self {
        Self { slider: [min, max], ..self }
    }

    pub const fn logarithmic(self) -> Self {
        Self { logarithmic: true, ..self }
    }

    pub const fn step(self, step: f64) -> Self {
        Self { step: Some(step), ..self }
    }

    /// Also allows 0, below a range that starts higher, for "not set".
    pub const fn or_zero(self) -> Self {
        Self { legal: [0.0, self.legal[1]], least_set: self.legal[0], ..self }
    }

    pub const fn unit(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    pub const fn colors(self, colors: &'static [u32]) -> Self {
        Self { colors, ..self }
    }

    pub const fn side(self, axis: usize) -> Self {
        Self { side: Some(axis), ..self }
    }

    /// The same on another scale.
    pub fn map(self, convert: impl Fn(f64) -> f64) -> Self {
        Self {
            default: convert(self.default),
            legal: self.legal.map(&convert),
            slider: self.slider.map(&convert),
            step: self.step.map(&convert),
            ..self
        }
    }

    /// The legal value nearest to a finite `value`.
    pub fn nearest(self, value: f64) -> f64 {
        if value > 0.0 && value < self.least_set {
            return self.least_set;
        }
        let [min, max] = self.legal;
        self.step.map_or(value, |step| min + ((value - min) / step).round() * step).clamp(min, max)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Text(String),
    Rows(Rows),
    Answer(Answer),
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::Rows(rows) => rows.fmt(f),
            Self::Answer(answer) => answer.packed().unwrap_or(answer.hash()).fmt(f),
        }
    }
}

impl Param {
    pub const fn new(name: &'static str, label: &'static str, kind: Kind, help: &'static str) -> Self {
        let unit = if let Kind::Number(number) = kind { number.unit } else { "" };
        let is_share = matches!(kind, Kind::Number(number) if number.slider[0] >= -1.0 && number.slider[1] <= 1.0);
        Self {
            name: Cow::Borrowed(name),
            label: Cow::Borrowed(label),
            help: Cow::Borrowed(help),
            unit: Cow::Borrowed(unit),
            kind,
            tab: "",
            is_hidden: false,
            is_only_shown_when_set: false,
            is_shown_in_hundredths: is_share && unit.is_empty(),
        }
    }

    pub const fn tab(mut self, tab: &'static str) -> Self {
        self.tab = tab;
        self
    }

    pub const fn only_when_set(mut self) -> Self {
        self.is_only_shown_when_set = true;
        self
    }

    pub const fn hidden(mut self) -> Self {
        self.is_hidden = true;
        self
    }

    pub const fn number(name: &'static str, label: &'static str, number: Number, help: &'static str) -> Self {
        Self::new(name, label, Kind::Number(number), help)
    }

    pub fn default(&self) -> Value {
        match self.kind {
            Kind::Number(number) => Value::Number(number.default),
            Kind::Choice(choices) => Value::Text(choices[0].to_owned()),
            Kind::Color { default } | Kind::Text { default } | Kind::Lines { default } => {
                Value::Text(default.to_owned())
            }
            Kind::Answer => Value::Answer(Answer::default()),
            Kind::Order => Value::Text("rgba".to_owned()),
            Kind::File(kind) => Value::Text(kind.none.to_owned()),
            Kind::Rows { default, .. } => Value::Rows(Rows::parse(default).unwrap_or_default()),
        }
    }

    pub fn with_unit(&self, value: impl std::fmt::Display) -> String {
        if self.unit.is_empty() { value.to_string() } else { format!("{value} {}", self.unit) }
    }

    /// The number that the window shows for a value.
    pub fn shown(&self, value: f64) -> f64 {
        if self.is_shown_in_hundredths { move_point(value, 2) } else { value }
    }

    /// The value for a number that the window shows.
    pub fn stored(&self, shown: f64) -> f64 {
        if self.is_shown_in_hundredths { move_point(shown, -2) } else { shown }
    }

    /// The place of one of its choices.
    pub fn position(&self, choice: &str) -> i32 {
        let Kind::Choice(choices) = self.kind else { return 0 };
        choices.iter().take_while(|&&other| other != choice).count() as i32
    }

    /// What a legal value is, in words.
    pub fn expects(&self) -> String {
        match self.kind {
            Kind::Number(Number { legal: [_, max], least_set, .. }) if least_set > 0.0 => {
                format!("0, or a number from {least_set} to {max}")
            }
            Kind::Number(Number { legal: [min, max], step, .. }) => match step {
                None => format!("a number from {min} to {max}"),
                Some(1.0) => format!("a whole number from {min} to {max}"),
                Some(step) => format!("a whole number from {min} to {max} in steps of {step}"),
            },
            Kind::Choice(choices) => format!("one of {}", choices.join(", ")),
            Kind::Color { .. } => "a colour written #rrggbb or #rrggbbaa".to_owned(),
            Kind::Text { .. } => "one line of text".to_owned(),
            Kind::Lines { .. } => format!("text of up to {MOST_LETTERS} letters"),
            Kind::Answer => "the name of a stored answer".to_owned(),
            Kind::Order => "four of r, g, b, a (this image), R, G, B, A (the second), 0 and 1".to_owned(),
            Kind::File(kind) => format!("\"{}\" or {}", kind.none, kind.noun),
            Kind::Rows { kind, .. } => kind.expects(),
        }
    }

    /// Takes a value as people type it: in any case, with its unit, or as a percentage.
    pub fn parse(&self, text: &str) -> Result<Value, String> {
        let word = text.trim();
        let value = match self.kind {
            Kind::Number(number) => self.parse_number(number, word)?.map(Value::Number),
            Kind::Rows { .. } => Rows::parse(text).map(Value::Rows),
            Kind::Choice(choices) => choices
                .iter()
                .find(|choice| choice.eq_ignore_ascii_case(word))
                .map(|&choice| Value::Text(choice.into())),
            Kind::Color { .. } => long_color(word).map(Value::Text),
            Kind::Text { .. } => Some(Value::Text(word.to_owned())),
            Kind::Lines { .. } => Some(Value::Text(text.replace("\r\n", "\n"))),
            Kind::Answer => Answer::parse(word).map(Value::Answer),
            Kind::Order | Kind::File(_) => None,
        };
        self.check(value.unwrap_or_else(|| Value::Text(text.to_owned())))
    }

    fn parse_number(&self, number: Number, text: &str) -> Result<Option<f64>, String> {
        let text = text.to_lowercase().replace('\u{2212}', "-");
        let parse = |digits: &str| digits.trim().parse::<f64>().ok();
        if let Some(digits) = text.strip_suffix(&self.unit.to_lowercase())
            && let Some(value) = parse(digits)
        {
            return Ok(Some(value));
        }
        let Some(percent) = text.strip_suffix('%').map(str::trim) else { return Ok(parse(&text)) };
        // A percentage has a meaning where a slider without a unit runs to 100 or to 1.
        match (&*self.unit, number.slider[1]) {
            ("", 100.0) => Ok(parse(percent)),
            // An exponent moves the decimal point exactly, which a division does not.
            ("", 1.0) => Ok(parse(&format!("{percent}e-2"))),
            _ => Err(format!("{} must be {}, not a percentage", self.name, self.expects())),
        }
    }

    pub fn check(&self, value: Value) -> Result<Value, String> {
        let legal = match (&self.kind, &value) {
            (Kind::Number(number), Value::Number(value)) => value.is_finite() && number.nearest(*value) == *value,
            (Kind::Rows { kind, .. }, Value::Rows(rows)) => kind.allows(rows),
            (Kind::Answer, Value::Answer(_)) => true,
            (Kind::Number(_) | Kind::Rows { .. } | Kind::Answer, _) => false,
            (_, Value::Number(_) | Value::Rows(_) | Value::Answer(_)) => false,
            (Kind::Lines { .. }, Value::Text(text)) => {
                text.chars().count() <= MOST_LETTERS && text.chars().all(|c| c == '\n' || !c.is_control())
            }
            (Kind::Choice(choices), Value::Text(text)) if !choices.contains(&text.as_str()) => {
                return Err(unknown(&self.name, text, choices.iter().copied()));
            }
            (Kind::Choice(_), _) => true,
            (Kind::Color { .. }, Value::Text(text)) => parse_color(text).is_some(),
            (Kind::Text { .. }, Value::Text(text)) => !text.contains(char::is_control),
            (Kind::Order, Value::Text(text)) => text.len() == 4 && text.chars().all(|c| ORDER_LETTERS.contains(c)),
            (Kind::File(_), Value::Text(text)) => !text.is_empty(),
        };
        // Rows may run to megabytes.
        let shown = || value.to_string().chars().take(200).collect::<String>();
        if legal { Ok(value) } else { Err(format!("{} must be {}, not \"{}\"", self.name, self.expects(), shown())) }
    }

    pub fn to_json(&self, value: &Value) -> serde_json::Value {
        match (value, &self.kind) {
            (Value::Number(value), Kind::Number(Number { step: Some(_), .. })) => (*value as i64).into(),
            (Value::Number(value), _) => (*value).into(),
            (Value::Text(text), _) => text.as_str().into(),
            (Value::Answer(answer), _) => answer.hash().into(),
            (Value::Rows(rows), _) => rows.iter().map(|row| row.to_vec()).collect(),
        }
    }
}

/// Moves the decimal point to the right. In text that is exact, where 0.07 × 100 is not 7.
fn move_point(value: f64, places: i32) -> f64 {
    format!("{value}e{places}").parse().unwrap_or(value)
}

/// `#rrggbb` or `#rrggbbaa` in small letters, also for the short forms `#rgb` and `#rgba`.
fn long_color(text: &str) -> Option<String> {
    let digits = text.strip_prefix('#').filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
    let digits: String = match digits.len() {
        3 | 4 => digits.chars().flat_map(|digit| [digit; 2]).collect(),
        6 | 8 => digits.to_owned(),
        _ => return None,
    };
    Some(format!("#{}", digits.to_lowercase()))
}

pub fn parse_color(text: &str) -> Option<[u8; 4]> {
    // Without its own alpha, it is opaque.
    let with_alpha = long_color(text)? + "ff";
    Some(u32::from_str_radix(&with_alpha[1..9], 16).ok()?.to_be_bytes())
}
