//! A step as it is typed on the command line: `NAME:KEY=VALUE,...`.

use super::Step;
use crate::filters::{Channels, Kind, Registry};

/// A step that remembers which of its keys were typed.
#[derive(Clone)]
pub struct TypedStep {
    pub step: Step,
    settings: String,
}

impl TypedStep {
    pub fn parse(text: &str, registry: &Registry) -> Result<Self, String> {
        let (_, settings) = text.split_once(':').unwrap_or_default();
        Ok(Self { step: Step::parse(text, registry)?, settings: settings.to_owned() })
    }

    /// Switches on another step of the same filter, and sets only the typed keys in it.
    pub fn apply_to(&self, step: &mut Step) {
        step.enabled = true;
        // Parsing has shown that the filter takes them.
        let _ = step.apply(&self.settings);
    }
}

impl Step {
    pub fn parse(text: &str, registry: &Registry) -> Result<Self, String> {
        let (name, settings) = text.split_once(':').unwrap_or((text, ""));
        let mut step = Self::new(registry.find(&name.trim().to_lowercase())?);
        step.apply(settings).map_err(|problem| format!("{name}: {problem}"))?;
        Ok(step)
    }

    fn apply(&mut self, settings: &str) -> Result<(), String> {
        for (key, value) in self.split(settings)? {
            match key.as_str() {
                "channels" if value.is_empty() => return Err("channels needs at least one letter of rgba".to_owned()),
                "channels" => self.channels = Channels::parse(value.trim())?,
                key => self.set(key, self.param(key)?.parse(&value)?)?,
            }
        }
        Ok(())
    }

    /// The keys and their values.
    fn split(&self, settings: &str) -> Result<Vec<(String, String)>, String> {
        let is_text = |key: &str| {
            self.param(key)
                .is_ok_and(|param| matches!(param.kind, Kind::File(_) | Kind::Text { .. } | Kind::Lines { .. }))
        };
        let mut pairs: Vec<(String, String)> = Vec::new();
        for part in settings.split(',').filter(|part| !part.is_empty()) {
            if let Some((key, value)) = part.split_once('=') {
                let key = key.trim().to_lowercase();
                if pairs.iter().any(|(earlier, _)| *earlier == key) {
                    return Err(format!("{key} is given twice"));
                }
                pairs.push((key, value.to_owned()));
                continue;
            }
            match pairs.last_mut() {
                // A path or a name may hold commas.
                Some((key, text)) if is_text(key) => *text = format!("{text},{part}"),
                Some((key, value)) if part.bytes().all(|byte| byte.is_ascii_digit()) => {
                    return Err(format!(
                        "a comma parts one key from the next. For a fraction, write {key}={value}.{part}"
                    ));
                }
                _ => return Err(format!("{part:?} is not KEY=VALUE")),
            }
        }
        Ok(pairs)
    }
}

/// With the built-in filters only.
#[cfg(test)]
impl std::str::FromStr for Step {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text, &Registry::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_is_named_with_its_nearest_correction() {
        for (text, expected) in [
            ("blurr", "Did you mean \"blur\""),
            ("invert", "Did you mean \"value-invert\""),
            ("blur:sigam=2", "Did you mean \"sigma\""),
            ("pad:mode=miror", "Did you mean \"mirror\""),
            ("blur:sigma=-1", "sigma must be a number from 0 to 1000, not \"-1\""),
            ("blur:sigma=NaN", "not \"NaN\""),
            ("exposure:ev=inf", "not \"inf\""),
            ("blur:sigma=2,5", "write sigma=2.5"),
            ("blur:sigma=1,sigma=2", "given twice"),
            ("blur:sigma=50%", "not a percentage"),
            ("blur:opacity=2", "opacity must be a number from 0 to 1"),
            ("blur:channels=x", "letters of rgba"),
            ("canny:aperture=4", "in steps of 2"),
            ("pad:left=1.5", "a whole number"),
            ("pad:color=#+12345", "#rrggbb"),
            ("shuffle:order=rgb", "four of"),
        ] {
            let problem = text.parse::<Step>().unwrap_err();
            assert!(problem.contains(expected), "{text}: {problem}");
        }
    }

    #[test]
    fn a_step_as_people_type_it_is_the_same_as_its_plain_form() {
        for (typed, plain) in [
            ("Blur:Sigma=3,space=Encoded,blend=SCREEN", "blur:sigma=3,space=encoded,blend=screen"),
            ("pad:color=#FFF", "pad:color=#ffffff"),
            ("pad:color=#F008", "pad:color=#ff000088"),
            ("tone:shadows=50%,opacity=25 %", "tone:shadows=50,opacity=0.25"),
            ("modulate:brightness=120%", "modulate:brightness=120"),
            ("blur:sigma=3px", "blur:sigma=3"),
            ("exposure:ev=\u{2212}1", "exposure:ev=-1"),
        ] {
            assert_eq!(typed.parse::<Step>(), plain.parse::<Step>(), "{typed}");
        }
    }

    #[test]
    fn a_path_keeps_its_commas_and_colons() {
        let step: Step = "shuffle:second=C:/a, b.png,order=RGBa,opacity=0.5,channels=gr".parse().unwrap();
        assert_eq!(step.files()[0].path, "C:/a, b.png");
        assert_eq!((step.opacity, step.channels.to_string().as_str()), (0.5, "rg"));
    }
}
