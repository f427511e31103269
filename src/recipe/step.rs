//! One step of a recipe.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{Fields, Mask};
use crate::filters::geometry::crop;
use crate::filters::{self, AnyFilter, BLEND, Channels, Filter, NamedFile, OPACITY, Param, Role, Value, Values};
use crate::plan::{Layout, Rect, Size};

/// Stands in for a preset's name in the steps that a photo starts with.
const START: &str = "start";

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
    /// The built-in preset that added the step, until the user changes a value. The next such preset takes it away.
    /// The steps of a photo's start are marked in the same way.
    pub preset: Option<String>,
    pub effect: Effect,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Known {
        filter: AnyFilter,
        values: Values,
    },
    /// A filter, key or choice that this build lacks. The step is written back as it was read.
    Unknown {
        name: String,
        problem: String,
        stored: Fields,
    },
}

/// Steps are equal if they are stored alike.
impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        let Self { id: _, enabled, opacity, channels, blend, mask, made_with, preset, effect } = self;
        *enabled == other.enabled
            && *opacity == other.opacity
            && *channels == other.channels
            && *blend == other.blend
            && *mask == other.mask
            && *made_with == other.made_with
            && *preset == other.preset
            && *effect == other.effect
    }
}

impl Step {
    pub fn new(filter: impl Into<AnyFilter>) -> Self {
        let filter = filter.into();
        Self::with(Effect::Known { values: filter.defaults(), filter })
    }

    /// `values` are for this filter's parameters.
    pub fn with_values(filter: &'static Filter, values: Values) -> Self {
        Self::with(Effect::Known { filter: filter.into(), values })
    }

    pub(super) fn with(effect: Effect) -> Self {
        Self {
            id: StepId::new(),
            enabled: true,
            opacity: 1.0,
            channels: Channels::ALL,
            blend: BLEND.default().to_string(),
            mask: None,
            made_with: None,
            preset: None,
            effect,
        }
    }

    /// A step of its own, with a mask of its own.
    pub fn duplicate(&self) -> Self {
        Self { id: StepId::new(), mask: self.mask.as_ref().map(Mask::unshared), preset: None, ..self.clone() }
    }

    pub fn into_start(self) -> Self {
        Self { preset: Some(START.to_owned()), ..self }
    }

    /// Whether the photo's start added it, and the user has left it alone. Such a step suits only its own photo.
    pub fn is_from_start(&self) -> bool {
        self.preset.as_deref() == Some(START) && self.enabled && self.mask.is_none() && self.channels == Channels::ALL
    }

    pub fn is_from_built_in_preset(&self) -> bool {
        self.preset.as_deref().is_some_and(|name| name != START)
    }

    /// The mask stays, as it may be much work.
    pub fn reset(&mut self) {
        if let Some(filter) = self.filter().cloned() {
            *self = Self { id: self.id, enabled: self.enabled, mask: self.mask.take(), ..Self::new(filter) };
        }
    }

    pub fn filter(&self) -> Option<&AnyFilter> {
        if let Effect::Known { filter, .. } = &self.effect { Some(filter) } else { None }
    }

    pub fn built_in(&self) -> Option<&'static Filter> {
        self.filter()?.built_in()
    }

    pub fn is(&self, filter: &Filter) -> bool {
        self.built_in() == Some(filter)
    }

    pub fn values(&self) -> Option<&Values> {
        if let Effect::Known { values, .. } = &self.effect { Some(values) } else { None }
    }

    pub fn title(&self) -> &str {
        match &self.effect {
            Effect::Known { filter, .. } => filter.title(),
            Effect::Unknown { name, .. } => name,
        }
    }

    /// Why this build cannot run it.
    pub fn problem(&self) -> Option<&str> {
        if let Effect::Unknown { problem, .. } = &self.effect { Some(problem) } else { None }
    }

    /// The filter's parameters, and then opacity and the blend mode. An unknown step has none.
    pub fn params(&self) -> impl Iterator<Item = &Param> {
        self.filter().into_iter().flat_map(|filter| filter.params().iter().chain([&OPACITY, &BLEND]))
    }

    pub fn param(&self, key: &str) -> Result<&Param, String> {
        let known = self.params().map(|param| &*param.name).chain(["channels"]);
        self.params().find(|param| param.name == key).ok_or_else(|| filters::unknown("key", key, known))
    }

    /// Each of [`params`](Self::params) with its value.
    pub fn settings(&self) -> Vec<(&Param, Value)> {
        let Some(values) = self.values() else { return Vec::new() };
        let own = values.iter().map(|(param, value)| (param, value.clone()));
        own.chain([(&OPACITY, Value::Number(self.opacity)), (&BLEND, Value::Text(self.blend.clone()))]).collect()
    }

    pub fn setting(&self, key: &str) -> Result<(&Param, Value), String> {
        let param = self.param(key)?;
        let found = self.settings().into_iter().find(|(other, _)| other.name == key);
        Ok(found.unwrap_or_else(|| (param, param.default())))
    }

    pub fn set(&mut self, key: &str, value: Value) -> Result<(), String> {
        match (self.param(key)?.check(value)?, &mut self.effect) {
            (Value::Number(opacity), _) if key == OPACITY.name => self.opacity = opacity,
            (Value::Text(mode), _) if key == BLEND.name => self.blend = mode,
            (value, Effect::Known { values, .. }) => values.set(key, value)?,
            (_, Effect::Unknown { .. }) => {}
        }
        // A preset that is weakened still gives way to the next one.
        if key != OPACITY.name || !self.is_from_built_in_preset() {
            self.preset = None;
        }
        Ok(())
    }

    /// Also for a step that this build cannot run.
    pub fn has_mask(&self) -> bool {
        match &self.effect {
            Effect::Known { .. } => self.mask.is_some(),
            Effect::Unknown { stored, .. } => stored.get("mask").is_some_and(|mask| !mask.is_null()),
        }
    }

    pub fn moves_pixels(&self) -> bool {
        self.built_in().is_some_and(|filter| matches!(filter.role, Role::Geometry { .. }))
    }

    pub fn develops(&self) -> bool {
        self.built_in().is_some_and(|filter| matches!(filter.role, Role::Develop { .. }))
    }

    /// For a geometry step that is switched on, what it makes of an image of size `input`.
    pub fn layout(&self, input: Size) -> Option<Layout> {
        match self.built_in()?.role {
            Role::Geometry { layout, .. } if self.enabled => Some(layout(self.values()?, input)),
            _ => None,
        }
    }

    /// For a crop, what it keeps of an image of size `full`.
    pub fn crop(&self, full: Size) -> Option<Rect> {
        if self.is(&crop::FILTER) { Some(crop::kept(self.values()?, full)) } else { None }
    }

    pub fn change_values(&mut self, change: impl FnOnce(&mut Values)) {
        if let Effect::Known { values, .. } = &mut self.effect {
            change(values);
        }
    }

    /// Its own values, and then those of its mask's parts.
    pub fn all_values(&self) -> impl Iterator<Item = &Values> {
        self.values().into_iter().chain(self.mask.iter().flat_map(|mask| &mask.parts).map(|part| &part.values))
    }

    pub fn all_values_mut(&mut self) -> impl Iterator<Item = &mut Values> {
        let own = if let Effect::Known { values, .. } = &mut self.effect { Some(values) } else { None };
        own.into_iter().chain(self.mask.iter_mut().flat_map(|mask| &mut mask.parts).map(|part| &mut part.values))
    }

    /// The files that it and its mask read.
    pub fn files(&self) -> Vec<NamedFile> {
        self.all_values().flat_map(Values::files).map(|(_, file)| file).collect()
    }
}
