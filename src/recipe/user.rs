//! Steps that run a user's kernel, whose source can change under them.

use std::path::Path;

use super::format::read_step;
use super::{Effect, Recipe, Step};
use crate::filters::{Filter, Kind, Value, Values, user};
use crate::plan::Origin;

impl Step {
    pub fn origin(&self) -> Option<Origin> {
        Some(self.filter()?.user()?.origin)
    }

    /// The version of its kernel that is installed now, if the step was made with another.
    pub fn newer_source(&self) -> Option<&'static Filter> {
        let (origin, installed) = (self.origin()?, user::installed().into_iter().map(|(_, filter)| filter));
        let newest =
            installed.into_iter().find(|filter| filter.user().is_some_and(|kernel| kernel.origin.file == origin.file));
        newest.filter(|&newest| self.made_with.is_some() || self.filter() != Some(newest))
    }

    /// Takes another filter, with each value that it has a place for.
    pub fn rebind(&mut self, filter: &'static Filter) {
        let mut values = Values::defaults(filter.params);
        for (old, value) in self.values().into_iter().flat_map(Values::iter) {
            let kind = filter.params.iter().find(|param| param.name == old.name).map(|param| &param.kind);
            if let (Some(Kind::Number(number)), &Value::Number(value)) = (kind, value) {
                // The nearest legal value cannot be refused.
                let _ = values.set(old.name, Value::Number(number.nearest(value)));
            }
        }
        (self.effect, self.made_with) = (Effect::Known { filter, values }, None);
    }
}

impl Recipe {
    /// Reads again the steps that lacked this kernel. If it has just been `edited`, its other steps take the new source.
    pub fn adopt(&mut self, filter: &'static Filter, edited: bool) {
        for step in &mut self.steps {
            match &step.effect {
                Effect::Unknown { name, stored, .. } if name == filter.name => {
                    if let Ok((found, _)) = read_step(stored.clone(), Path::new("")) {
                        *step = Step { id: step.id, enabled: step.enabled, ..found };
                    }
                }
                _ if edited && step.newer_source() == Some(filter) => step.rebind(filter),
                _ => {}
            }
        }
    }

    /// A sentence for each step that runs another source than it was made with.
    pub fn changed_sources(&self) -> impl Iterator<Item = String> {
        let changed = (1..).zip(&self.steps).filter(|(_, step)| step.enabled && step.made_with.is_some());
        changed.filter_map(|(number, step)| {
            Some(format!(
                "step {number}: the source of {} has changed since this edit was made, so the result may differ",
                step.origin()?.file
            ))
        })
    }
}
