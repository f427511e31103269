//! Steps that run a user's kernel, whose source can change under them.

use std::path::Path;

use super::format::{read_step, write_values};
use super::{Effect, Recipe, Step};
use crate::filters::{Filter, Kind, Value, Values, user};
use crate::plan::Origin;

impl Step {
    pub fn origin(&self) -> Option<Origin> {
        Some(self.filter()?.user()?.origin)
    }

    /// The version of its kernel that is installed now, if the step was made with another.
    pub fn newer_source(&self) -> Option<&'static Filter> {
        if let Effect::Unknown { name, stored, .. } = &self.effect {
            let differs = |filter: &&Filter| {
                filter.user().zip(stored.get("source")).is_some_and(|(kernel, hash)| hash != kernel.origin.hash)
            };
            return user::find(name).filter(differs);
        }
        let origin = self.origin()?;
        let newest =
            user::filters().find(|filter| filter.user().is_some_and(|kernel| kernel.origin.file == origin.file));
        newest.filter(|&newest| self.made_with.is_some() || self.filter() != Some(newest))
    }

    /// Takes another filter, with each value that it has a place for.
    pub fn rebind(&mut self, filter: &'static Filter) {
        let old = match &self.effect {
            Effect::Known { values, .. } => write_values(values).into(),
            Effect::Unknown { stored, .. } => {
                let mut stored = stored.clone();
                let params = stored.shift_remove("params").unwrap_or_default();
                // It was the values that did not fit. Its mask and blending may.
                match read_step(stored, Path::new("")) {
                    Ok((found, _)) if found.filter().is_some() => {
                        *self = Step { id: self.id, enabled: self.enabled, ..found }
                    }
                    _ => return,
                }
                params
            }
        };
        let mut values = Values::defaults(filter.params);
        for param in filter.params {
            if let (Kind::Number(number), Some(value)) = (&param.kind, old[param.name].as_f64()) {
                // The nearest legal value cannot be refused.
                let _ = values.set(param.name, Value::Number(number.nearest(value)));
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
                "Step {number} may look different: {} has changed since this edit was made.",
                step.origin()?.file
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepting_a_source_with_other_keys_keeps_what_still_fits() {
        let source = "// param: kept min=0 max=1\n// param: added min=0 max=1 default=0.5";
        user::install(Path::new("renamed.cl"), user::parse(Path::new("renamed.cl"), source).unwrap()).unwrap();
        let step = r#"{"filter": "renamed", "source": "0", "opacity": 0.5, "params": {"kept": 3, "gone": 1}, "mask": {"parts": [{"kind": "radial"}]}}"#;
        let stored = format!(r#"{{"version": 1, "steps": [{step}]}}"#);
        let mut step = Recipe::from_json(stored.as_bytes(), Path::new("")).unwrap().steps.remove(0);
        assert!(step.problem().unwrap().contains("has changed"));
        step.rebind(step.newer_source().unwrap());
        assert!(step.mask.take().is_some() && step.newer_source().is_none());
        assert_eq!(step, "renamed:kept=1,opacity=0.5".parse().unwrap());
    }
}
