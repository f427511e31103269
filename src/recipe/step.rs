//! One step, and its `NAME:KEY=VALUE,...` form.

use std::str::FromStr;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Mask;
use crate::filters::{self, BLEND, Channels, Filter, Kind, OPACITY, Param, Value, Values};
use crate::plan::{Layout, Rect, Size};

/// Follows a step through reordering and undo. It is not stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StepId(u64);

impl StepId {
    fn new() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self(COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    pub id: StepId,
    pub enabled: bool,
    pub opacity: f64,
    pub channels: Channels,
    /// One of the choices of [`BLEND`].
    pub blend: String,
    pub mask: Option<Mask>,
    /// For a user's kernel: the hash of the source that the step was made with, if the installed one differs.
    pub made_with: Option<String>,
    pub effect: Effect,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Known {
        filter: &'static Filter,
        values: Values,
    },
    /// A filter, key or choice that this build lacks. The step is written back as it was read.
    Unknown {
        name: String,
        problem: String,
        stored: serde_json::Map<String, serde_json::Value>,
    },
}

impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        (self.enabled, self.opacity, self.channels, &self.blend, &self.mask, &self.made_with, &self.effect)
            == (
                other.enabled,
                other.opacity,
                other.channels,
                &other.blend,
                &other.mask,
                &other.made_with,
                &other.effect,
            )
    }
}

impl Step {
    pub fn new(filter: &'static Filter) -> Self {
        Self::with(Effect::Known { filter, values: Values::defaults(filter.params) })
    }

    pub(super) fn with(effect: Effect) -> Self {
        let blend = BLEND.default().to_string();
        Self {
            id: StepId::new(),
            enabled: true,
            opacity: 1.0,
            channels: Channels::ALL,
            blend,
            mask: None,
            made_with: None,
            effect,
        }
    }

    /// A step of its own, with a mask of its own.
    pub fn duplicate(&self) -> Self {
        Self { id: StepId::new(), mask: self.mask.as_ref().map(Mask::unshared), ..self.clone() }
    }

    /// The mask stays, as it may be much work.
    pub fn reset(&mut self) {
        if let Some(filter) = self.filter() {
            *self = Self { id: self.id, enabled: self.enabled, mask: self.mask.take(), ..Self::new(filter) };
        }
    }

    pub fn filter(&self) -> Option<&'static Filter> {
        if let Effect::Known { filter, .. } = self.effect { Some(filter) } else { None }
    }

    pub fn values(&self) -> Option<&Values> {
        if let Effect::Known { values, .. } = &self.effect { Some(values) } else { None }
    }

    /// For a geometry step that is switched on, what it makes of an image of size `input`.
    pub fn layout(&self, input: Size) -> Option<Layout> {
        let filters::Role::Geometry { layout, .. } = self.filter().filter(|_| self.enabled)?.role else { return None };
        Some(layout(self.values()?, input))
    }

    pub fn title(&self) -> &str {
        match &self.effect {
            Effect::Known { filter, .. } => filter.title,
            Effect::Unknown { name, .. } => name,
        }
    }

    pub fn problem(&self) -> Option<&str> {
        if let Effect::Unknown { problem, .. } = &self.effect { Some(problem) } else { None }
    }

    /// The filter's parameters and then opacity and the blend mode, with their values.
    pub fn settings(&self) -> Vec<(&'static Param, Value)> {
        let Effect::Known { values, .. } = &self.effect else { return Vec::new() };
        let own = values.iter().map(|(param, value)| (param, value.clone()));
        own.chain([(&OPACITY, Value::Number(self.opacity)), (&BLEND, Value::Text(self.blend.clone()))]).collect()
    }

    pub fn setting(&self, key: &str) -> Result<(&'static Param, Value), String> {
        let settings = self.settings();
        let known = settings.iter().map(|(param, _)| param.name).chain(["channels"]);
        settings.iter().find(|(param, _)| param.name == key).cloned().ok_or_else(|| filters::unknown("key", key, known))
    }

    pub fn set(&mut self, key: &str, value: Value) -> Result<(), String> {
        match (self.setting(key)?.0.check(value)?, &mut self.effect) {
            (Value::Number(opacity), _) if key == OPACITY.name => self.opacity = opacity,
            (Value::Text(mode), _) if key == BLEND.name => self.blend = mode,
            (value, Effect::Known { values, .. }) => values.set(key, value)?,
            (_, Effect::Unknown { .. }) => {}
        }
        Ok(())
    }

    /// For a crop, what it keeps of an image of size `full`.
    pub fn crop(&self, full: Size) -> Option<Rect> {
        let Effect::Known { filter, values } = &self.effect else { return None };
        (*filter == &filters::geometry::crop::FILTER).then(|| filters::geometry::crop::kept(values, full))
    }

    pub fn moves_pixels(&self) -> bool {
        self.filter().is_some_and(|filter| matches!(filter.role, filters::Role::Geometry { .. }))
    }

    /// The files that the step reads, by key.
    pub fn files(&self) -> impl Iterator<Item = (&'static str, String)> + use<> {
        self.settings().into_iter().filter_map(|setting| match setting {
            (Param { name, kind: Kind::File(kind), .. }, Value::Text(path)) if path != kind.none => Some((*name, path)),
            _ => None,
        })
    }

    fn apply(&mut self, settings: &str) -> Result<(), String> {
        let mut pairs: Vec<(&str, String)> = Vec::new();
        for part in settings.split(',').filter(|part| !part.is_empty()) {
            let is_path = |key: &str| matches!(self.setting(key), Ok((Param { kind: Kind::File(_), .. }, _)));
            match (part.split_once('='), pairs.last_mut()) {
                (Some((key, value)), _) => pairs.push((key.trim(), value.to_owned())),
                // A path may hold commas.
                (None, Some((key, path))) if is_path(key) => *path = format!("{path},{part}"),
                (None, _) => return Err(format!("{part:?} is not KEY=VALUE")),
            }
        }
        for (index, (key, value)) in pairs.iter().enumerate() {
            if pairs[..index].iter().any(|(earlier, _)| earlier == key) {
                return Err(format!("{key} is given twice"));
            }
            match *key {
                "channels" if value.is_empty() => return Err("channels needs at least one letter of rgba".to_owned()),
                "channels" => self.channels = Channels::parse(value)?,
                key => self.set(key, self.setting(key)?.0.parse(value)?)?,
            }
        }
        Ok(())
    }
}

impl FromStr for Step {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, settings) = text.split_once(':').unwrap_or((text, ""));
        let mut step = Self::new(filters::find(name.trim())?);
        step.apply(settings).map_err(|problem| format!("{name}: {problem}"))?;
        Ok(step)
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
            ("blur:sigma=2,5", "\"5\" is not KEY=VALUE"),
            ("blur:sigma=1,sigma=2", "given twice"),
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
    fn a_path_keeps_its_commas_and_colons() {
        let step: Step = "shuffle:second=C:/a, b.png,order=RGBa,opacity=0.5,channels=gr".parse().unwrap();
        assert_eq!(step.files().collect::<Vec<_>>(), [("second", "C:/a, b.png".to_owned())]);
        assert_eq!((step.opacity, step.channels.to_string().as_str()), (0.5, "rg"));
    }
}
