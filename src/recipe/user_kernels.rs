//! Steps that run a user's kernel, whose source can change under them.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value as Json;

use super::format::{read_step, write_values};
use super::{Effect, Fields, Recipe, Scope, Step};
use crate::filters::user::UserKernel;
use crate::filters::{AnyFilter, Kind, Registry, Value};

impl Step {
    pub fn user_kernel(&self) -> Option<&Arc<UserKernel>> {
        self.filter()?.user()
    }

    /// The version of its kernel that is installed now, if the step was made with another.
    pub fn newer_source(&self, registry: &Registry) -> Option<Arc<UserKernel>> {
        if let Effect::Unknown { name, stored, .. } = &self.effect {
            let installed = registry.user_kernel(name)?;
            return (*stored.get("source")? != *installed.source.hash).then(|| installed.clone());
        }
        let own = self.user_kernel()?;
        // By its file, because the new source may give it another name.
        let installed = registry.user_kernels().iter().find(|kernel| kernel.file() == own.file())?;
        (self.made_with.is_some() || installed != own).then(|| installed.clone())
    }

    /// Takes another kernel, with each value that it has a place for.
    pub fn rebind(&mut self, kernel: Arc<UserKernel>) {
        let old_values: Json = match &self.effect {
            Effect::Known { values, .. } => write_values(values).into(),
            Effect::Unknown { stored, .. } => {
                // It was the values that did not fit. Its mask and blending may.
                let mut stored = stored.clone();
                let params = stored.shift_remove("params").unwrap_or_default();
                let Some(step) = self.read_again(stored, &kernel).filter(|step| step.problem().is_none()) else {
                    return;
                };
                *self = step;
                params
            }
        };
        let filter = AnyFilter::User(kernel);
        let mut values = filter.defaults();
        for param in filter.params() {
            if let (Kind::Number(number), Some(value)) = (&param.kind, old_values[&*param.name].as_f64()) {
                // The nearest legal value cannot be refused.
                let _ = values.set(&param.name, Value::Number(number.nearest(value)));
            }
        }
        self.effect = Effect::Known { filter, values };
        self.made_with = None;
    }

    /// This step as it would have been read from `stored`, had `kernel` been installed.
    fn read_again(&self, stored: Fields, kernel: &Arc<UserKernel>) -> Option<Self> {
        let mut registry = Registry::default();
        registry.install(kernel.clone());
        // A user's kernel names no files, so the folder does not matter.
        let step = read_step(stored, Scope { folder: Path::new(""), registry: &registry }).ok()?;
        Some(Self { id: self.id, enabled: self.enabled, ..step })
    }
}

impl Recipe {
    /// Reads again the steps that lacked this kernel. If it has just been `edited`, its other steps take the new source.
    pub fn adopt(&mut self, kernel: &Arc<UserKernel>, edited: bool) {
        for step in &mut self.steps {
            if let Effect::Unknown { name, stored, .. } = &step.effect
                && *name == kernel.name
                && let Some(found) = step.read_again(stored.clone(), kernel)
            {
                *step = found;
            } else if edited && step.user_kernel().is_some_and(|own| own.file() == kernel.file()) {
                step.rebind(kernel.clone());
            }
        }
    }

    /// A sentence for each step that runs another source than it was made with.
    pub fn changed_sources(&self) -> impl Iterator<Item = String> {
        let changed = (1..).zip(&self.steps).filter(|(_, step)| step.enabled && step.made_with.is_some());
        changed.filter_map(|(number, step)| {
            let file = step.user_kernel()?.file().display();
            Some(format!("Step {number} may look different: {file} has changed since this edit was made."))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepting_a_source_with_other_keys_keeps_what_still_fits() {
        let source = "// param: kept min=0 max=1\n// param: added min=0 max=1 default=0.5";
        let mut registry = Registry::default();
        registry.install(UserKernel::parse(Path::new("renamed.cl"), source).unwrap());
        let step = r#"{"filter": "renamed", "source": "0", "opacity": 0.5, "params": {"kept": 3, "gone": 1}, "mask": {"parts": [{"kind": "radial"}]}}"#;
        let scope = Scope { folder: Path::new(""), registry: &registry };
        let mut step = read_step(serde_json::from_str(step).unwrap(), scope).unwrap();
        assert!(step.problem().unwrap().contains("has changed"));
        step.rebind(step.newer_source(&registry).unwrap());
        assert!(step.mask.take().is_some() && step.newer_source(&registry).is_none());
        assert_eq!(step, Step::parse("renamed:kept=1,opacity=0.5", &registry).unwrap());
    }
}
