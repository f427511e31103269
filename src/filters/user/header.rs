//! The comment at the top of a user's kernel, which declares it.

use crate::filters::{BLEND, Number, OPACITY, unknown};
use crate::plan::Encoding;

const KEYS: [&str; 7] = ["name", "title", "help", "encoding", "reach", "alpha", "param"];
const PARAM_KEYS: [&str; 6] = ["min", "max", "default", "unit", "step", "help"];
const MOST_PARAMS: usize = 32;
const WIDEST_REACH: f64 = 1000.0;
/// A float holds this, and a slider can still span it.
const LARGEST: f64 = 1e9;

/// The line, counted from 1, and what is wrong there.
pub type Problem = (usize, String);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Halo {
    Pixels(i32),
    /// The value of the parameter with this index.
    Param(usize),
}

pub struct Declared {
    pub line: usize,
    pub name: String,
    pub help: String,
    pub unit: String,
    pub number: Number,
}

pub struct Header {
    pub name: String,
    pub title: Option<String>,
    pub help: String,
    pub encoding: Encoding,
    /// `None` without a `reach` line.
    pub halo: Option<Halo>,
    pub keeps_alpha: bool,
    pub params: Vec<Declared>,
}

/// A `key: value` line of the header.
#[derive(Clone, Copy)]
struct Field<'a> {
    line: usize,
    key: &'static str,
    value: &'a str,
}

/// The fields of the opening comments. Their other lines are prose.
fn fields(source: &str) -> Result<Vec<Field<'_>>, Problem> {
    let mut fields: Vec<Field<'_>> = Vec::new();
    let mut in_block = false;
    for (line, text) in (1..).zip(source.lines().map(str::trim)) {
        in_block |= text.starts_with("/*");
        if !in_block && !text.is_empty() && !text.starts_with("//") {
            break;
        }
        in_block &= !text.contains("*/");
        let Some((word, value)) = text.trim_end_matches("*/").trim_start_matches(['/', '*']).split_once([':', '='])
        else {
            continue;
        };
        let word = word.trim().to_lowercase();
        // With `=`, only what looks like a setting counts: `alpha = 1 - x` is prose.
        let has_colon = text.find(':').is_some_and(|colon| text.find('=').is_none_or(|equals| colon < equals));
        let is_near = |key: &str| strsim::damerau_levenshtein(key, &word) <= 1 && looks_like_value(key, value);
        if !has_colon && !KEYS.into_iter().any(is_near) {
            continue;
        }
        match KEYS.into_iter().find(|&key| key == word) {
            Some(key) if key != "param" && fields.iter().any(|field| field.key == key) => {
                return Err((line, format!("{key} is given twice")));
            }
            Some(key) => fields.push(Field { line, key, value: value.trim() }),
            // A slip of the finger must not quietly leave the default in force.
            None if KEYS.into_iter().any(is_near) => {
                return Err((line, unknown("key", &word, KEYS)));
            }
            None => {}
        }
    }
    Ok(fields)
}

/// Whether the text may have been meant as this key's value, and is not just a remark such as `Params: see below`.
fn looks_like_value(key: &str, value: &str) -> bool {
    let is_one_of = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(value.trim()));
    match key {
        "param" => value.contains("min=") || value.contains("max="),
        "encoding" => is_one_of(&["encoded", "linear"]),
        "alpha" => is_one_of(&["kept", "changed"]),
        "name" | "reach" => value.split_whitespace().count() == 1,
        _ => false,
    }
}

fn is_name(name: &str, joiners: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.chars().all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit() || joiners.contains(letter))
}

impl Header {
    /// Without a `name` line, the filter is called `fallback`.
    pub fn parse(source: &str, fallback: &str) -> Result<Self, Problem> {
        let fields = fields(source)?;
        let field = |key: &str| fields.iter().find(|field| field.key == key).copied();
        let Field { line, value: name, .. } = field("name").unwrap_or(Field { line: 1, key: "name", value: fallback });
        if !is_name(name, "-_") {
            let problem =
                format!("the name {name:?} must be small letters, digits, - and _, as in \"// name: soft-glow\"");
            return Err((line, problem));
        }
        let params = params(&fields)?;
        let encoding = match choice(field("encoding"), ["encoded", "linear"])? {
            "linear" => Encoding::Linear,
            _ => Encoding::Encoded,
        };
        let halo = match field("reach") {
            Some(reach) => Some(halo(reach.value, &params).map_err(|problem| (reach.line, problem))?),
            None => None,
        };
        Ok(Self {
            name: name.to_owned(),
            title: field("title").map(|title| title.value.to_owned()).filter(|title| !title.is_empty()),
            help: field("help").map_or("Your own kernel.", |help| help.value).to_owned(),
            encoding,
            halo,
            keeps_alpha: choice(field("alpha"), ["kept", "changed"])? == "kept",
            params,
        })
    }
}

/// The field's value, which must be one of the choices. Without the field, it is the first.
fn choice<'a>(field: Option<Field<'a>>, choices: [&'a str; 2]) -> Result<&'a str, Problem> {
    match field {
        None => Ok(choices[0]),
        Some(field) if let Some(found) = choices.iter().find(|choice| choice.eq_ignore_ascii_case(field.value)) => {
            Ok(found)
        }
        Some(field) => Err((field.line, unknown(field.key, field.value, choices))),
    }
}

fn params(fields: &[Field<'_>]) -> Result<Vec<Declared>, Problem> {
    let mut params: Vec<Declared> = Vec::new();
    for &Field { line, value, .. } in fields.iter().filter(|field| field.key == "param") {
        let param = declared(line, value).map_err(|problem| (line, problem))?;
        let is_every_steps = [&*OPACITY.name, &*BLEND.name, "channels"].contains(&param.name.as_str());
        if is_every_steps || params.iter().any(|other| other.name == param.name) {
            return Err((line, format!("the step has a key named {} already", param.name)));
        }
        if params.len() == MOST_PARAMS {
            return Err((line, format!("a kernel may have {MOST_PARAMS} parameters")));
        }
        params.push(param);
    }
    Ok(params)
}

fn halo(reach: &str, params: &[Declared]) -> Result<Halo, String> {
    let (halo, widest) = if reach.eq_ignore_ascii_case("point") {
        (Halo::Pixels(0), 0.0)
    } else if let Ok(pixels) = reach.parse::<u16>() {
        (Halo::Pixels(pixels.into()), pixels.into())
    } else if let Some(index) = params.iter().position(|param| param.name == reach) {
        let [min, max] = params[index].number.legal;
        (Halo::Param(index), min.abs().max(max.abs()))
    } else {
        return Err(format!("reach must be point, a whole number of pixels or a parameter's name, not {reach:?}"));
    };
    if widest <= WIDEST_REACH { Ok(halo) } else { Err(format!("the reach may be {WIDEST_REACH} pixels at most")) }
}

/// `NAME min=A max=B default=C unit=U step=S help=TEXT`, where the help runs to the end of the line.
fn declared(line: usize, text: &str) -> Result<Declared, String> {
    let (settings, help) = text.split_once("help=").unwrap_or((text, ""));
    let mut words = settings.split_whitespace();
    let name = words.next().filter(|name| is_name(name, "_"));
    let name = name.ok_or(
        "a parameter starts with its name in small letters, as in \"// param: amount min=0 max=1 default=0.5\"",
    )?;
    let pair = |word| match str::split_once(word, '=') {
        Some((key, _)) if !PARAM_KEYS.contains(&key) => Err(unknown("key", key, PARAM_KEYS)),
        pair => pair.ok_or_else(|| format!("{word:?} is not KEY=VALUE")),
    };
    let pairs: Vec<(&str, &str)> = words.map(pair).collect::<Result<_, _>>()?;
    let text = |key: &str| pairs.iter().rfind(|pair| pair.0 == key).map(|pair| pair.1);
    let number = |key: &str| {
        let parsed = |value: &str| {
            value
                .parse::<f64>()
                .ok()
                .filter(|number| number.abs() <= LARGEST)
                .ok_or_else(|| format!("{key} must be a number up to {LARGEST:e}, not {value:?}"))
        };
        text(key).map(parsed).transpose()
    };
    let (Some(min), Some(max), step) = (number("min")?, number("max")?, number("step")?) else {
        return Err(format!("{name} needs a min and a max"));
    };
    let mut number = Number::new(number("default")?.unwrap_or(min), min, max);
    number.step = step;
    if min >= max {
        Err(format!("{name}'s min must be below its max"))
    } else if step.is_some_and(|step| step < 1.0 || [step, min, max].iter().any(|value| value.fract() != 0.0)) {
        Err(format!("with a step, {name}'s step, min and max must be whole numbers"))
    } else if number.nearest(number.default) != number.default {
        Err(format!("{name}'s default is not among its values"))
    } else {
        Ok(Declared {
            line,
            name: name.to_owned(),
            help: help.trim().to_owned(),
            unit: text("unit").unwrap_or_default().to_owned(),
            number,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_is_read_from_either_kind_of_comment_and_ends_with_the_code() {
        let lines = "Name: soft-glow\n see: https://example.org\n\tencoding : linear\nreach: size\nparam: size  min=0\tmax=9 default=3 unit=px step=3 help=How far: a=b.";
        for comment in [format!("/* {lines} */"), format!("//{}", lines.replace('\n', "\n\n// "))] {
            let header = Header::parse(&format!("{comment}\nint a;\n// alpha: changed"), "file").unwrap();
            assert_eq!(
                (header.name.as_str(), header.encoding, header.halo, header.keeps_alpha),
                ("soft-glow", Encoding::Linear, Some(Halo::Param(0)), true)
            );
            let Declared { help, unit, number, .. } = &header.params[0];
            assert_eq!(
                (help.as_str(), unit.as_str(), number.legal, number.default),
                ("How far: a=b.", "px", [0.0, 9.0], 3.0)
            );
        }
    }

    #[test]
    fn a_setting_counts_with_an_equals_sign_and_a_remark_does_not() {
        let source = "// Params: see below\n// Names: Ann and Bo\n// alpha = 1 - x\n// encoding = Linear\n// reach=3";
        let header = Header::parse(source, "file").unwrap();
        assert_eq!((header.encoding, header.halo, header.keeps_alpha), (Encoding::Linear, Some(Halo::Pixels(3)), true));
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (text, expected) in [
            ("reech: 2", "Did you mean \"reach\""),
            ("reach: -1", "reach must be point"),
            ("reach: 5000", "1000 pixels at most"),
            ("encoding: srgb", "Choose from: encoded, linear"),
            ("name: My Glow", "small letters"),
            ("param: a;b min=0 max=1", "starts with its name"),
            ("param: a min=0", "needs a min and a max"),
            ("param: a min=0 max=NaN", "not \"NaN\""),
            ("param: a min=0 max=0,5", "not \"0,5\""),
            ("param: a min=1 max=1", "below its max"),
            ("param: a min=0 max=1 default=2", "not among its values"),
            ("param: a min=0 max=1 step=0.1", "whole numbers"),
            ("param: a min=0 max=1 defualt=1", "Did you mean \"default\""),
            ("param: opacity min=0 max=1", "already"),
            ("help: again", "given twice"),
        ] {
            let Err((line, problem)) = Header::parse(&format!("// help: some\n// {text}"), "file") else {
                panic!("{text}")
            };
            assert!(line == 2 && problem.contains(expected), "{text}: {problem}");
        }
    }
}
