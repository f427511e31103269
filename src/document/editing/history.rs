//! Undo and redo, over whole recipes.

use std::sync::Arc;
use std::time::Instant;

use crate::document::paths::file_name;
use crate::filters::geometry::crop;
use crate::filters::retouch::remove;
use crate::filters::{Kind, Param, Value};
use crate::recipe::{HistoryState, MOST_STATES, Recipe, Step, StepId, neutral_step};

pub struct HistoryEntry {
    pub label: String,
    pub recipe: Arc<Recipe>,
    /// `None` if it was made before the program started.
    at: Option<Instant>,
    /// When it was last undone.
    undone_at: Option<Instant>,
}

pub struct History {
    entries: Vec<HistoryEntry>,
    position: usize,
    /// Ahead of its entry while a drag lasts.
    current: Recipe,
}

impl History {
    pub fn new(recipe: Recipe) -> Self {
        Self::restored(&[], &recipe)
    }

    /// The history that a sidecar kept, at the state that `current` has.
    pub fn restored(states: &[HistoryState], current: &Recipe) -> Self {
        let entry = |state: &HistoryState| HistoryEntry {
            label: state.label.clone(),
            recipe: state.recipe.clone(),
            at: None,
            undone_at: None,
        };
        let mut entries: Vec<HistoryEntry> = states.iter().map(entry).collect();
        let position = entries.iter().rposition(|entry| *entry.recipe == *current).unwrap_or_else(|| {
            entries.push(HistoryEntry {
                label: "As opened".to_owned(),
                recipe: Arc::new(current.clone()),
                at: None,
                undone_at: None,
            });
            entries.len() - 1
        });
        Self { current: Recipe::clone(&entries[position].recipe), entries, position }
    }

    /// What a sidecar keeps.
    pub fn states(&self) -> Vec<HistoryState> {
        let newest = &self.entries[self.entries.len().saturating_sub(MOST_STATES)..];
        newest.iter().map(|entry| HistoryState { label: entry.label.clone(), recipe: entry.recipe.clone() }).collect()
    }

    pub fn current(&self) -> &Recipe {
        &self.current
    }

    /// The oldest first.
    pub fn entries(&self) -> &[HistoryEntry] {
        &self.entries
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub(super) fn change(&mut self, change: impl FnOnce(&mut Recipe)) {
        change(&mut self.current);
    }

    /// Changes every state, and makes no entry.
    pub(super) fn amend(&mut self, change: impl Fn(&mut Recipe)) {
        let states = self.entries.iter_mut().map(|entry| Arc::make_mut(&mut entry.recipe));
        for recipe in states.chain([&mut self.current]) {
            change(recipe);
        }
    }

    /// Makes one entry of all changes since the last, unless they cancel out.
    pub(super) fn commit(&mut self) {
        self.commit_as(None, Instant::now());
    }

    pub(super) fn commit_as(&mut self, label: Option<String>, at: Instant) {
        if self.is_changed() {
            let label =
                label.unwrap_or_else(|| describe(&self.entries[self.position].recipe.steps, &self.current.steps));
            self.position += 1;
            self.entries.truncate(self.position);
            self.entries.push(HistoryEntry {
                label,
                recipe: Arc::new(self.current.clone()),
                at: Some(at),
                undone_at: None,
            });
        }
    }

    /// Reaches steps that were set elsewhere: by undo or redo if they are one entry away, and else by a new entry.
    pub fn arrive_at(&mut self, recipe: &Recipe, label: &str, at: Instant) {
        self.commit();
        let near = [self.position, self.position.wrapping_sub(1), self.position + 1];
        match near.into_iter().find(|&near| self.entries.get(near).is_some_and(|entry| *entry.recipe == *recipe)) {
            Some(position) => self.go_to(position),
            None => {
                self.current = recipe.clone();
                self.commit_as(Some(label.to_owned()), at);
            }
        }
    }

    pub fn can_undo(&self) -> bool {
        self.position > 0 || self.is_changed()
    }

    pub fn can_redo(&self) -> bool {
        self.position + 1 < self.entries.len() && !self.is_changed()
    }

    /// When the change that undo would meet was made.
    pub fn time_of_last_change(&self) -> Option<Instant> {
        if self.can_undo() { self.entries[self.position].at } else { None }
    }

    /// When the change that redo would meet was made.
    pub fn time_of_next_change(&self) -> Option<Instant> {
        self.entries.get(self.position + 1)?.at
    }

    /// When the change that redo would meet was undone.
    pub fn last_undo(&self) -> Option<Instant> {
        self.entries.get(self.position + 1)?.undone_at
    }

    pub fn undo(&mut self) {
        self.commit();
        self.go_to(self.position.saturating_sub(1));
    }

    pub fn redo(&mut self) {
        self.commit();
        self.go_to(self.position + 1);
    }

    pub fn go_to(&mut self, position: usize) {
        for entry in self.entries[..=self.position].iter_mut().skip(position + 1) {
            entry.undone_at = Some(Instant::now());
        }
        self.position = position.min(self.entries.len() - 1);
        self.current = Recipe::clone(&self.entries[self.position].recipe);
    }

    /// The slider that was moved last, among those of the present steps.
    pub fn last_slider(&self) -> Option<(StepId, Param)> {
        let changes = self.entries[..=self.position].windows(2).rev();
        // In a restored entry every step is new, so all of its sliders would seem to have moved.
        for change in changes.filter(|change| change[1].at.is_some()) {
            let (old, new) = (&change[0].recipe, &change[1].recipe);
            for step in new.steps.iter().filter(|step| self.current.position(step.id).is_some()) {
                let Some(filter) = step.filter() else { continue };
                let before =
                    old.position(step.id).map_or_else(|| Step::new(filter.clone()), |at| old.steps[at].clone());
                let moved = differences(&before, step).into_iter().find(|(_, value)| matches!(value, Value::Number(_)));
                if let Some((param, _)) = moved {
                    return Some((step.id, param.clone()));
                }
            }
        }
        None
    }

    /// Whether a gesture has changed the recipe since the last entry.
    pub(super) fn is_changed(&self) -> bool {
        self.current != *self.entries[self.position].recipe
    }
}

/// The settings of `new` that `old` does not share.
fn differences<'a>(old: &Step, new: &'a Step) -> Vec<(&'a Param, Value)> {
    new.settings().into_iter().zip(old.settings()).filter(|(new, old)| new.1 != old.1).map(|(new, _)| new).collect()
}

/// What turned `old` into `new`, in a few words.
fn describe(old: &[Step], new: &[Step]) -> String {
    let twin = |step: &Step, others: &[Step]| others.iter().position(|other| other.id == step.id);
    let added: Vec<&Step> = new.iter().filter(|step| twin(step, old).is_none()).collect();
    let removed: Vec<&Step> = old.iter().filter(|step| twin(step, new).is_none()).collect();
    let pairs = new.iter().filter_map(|step| Some((&old[twin(step, old)?], step)));
    let mut changed: Vec<(&Step, &Step)> = pairs.filter(|(old, new)| old != new).collect();
    if added.len() + removed.len() + changed.len() > 1 {
        // A crop follows the geometry before it by itself.
        changed.retain(|(_, new)| !new.is(&crop::FILTER));
    }
    match (&added[..], &removed[..], &changed[..]) {
        ([], [], []) if old != new => "Reorder the steps".to_owned(),
        ([], [], []) => "Share or unshare a mask".to_owned(),
        ([], [], [(old, new), ..]) if old.mask != new.mask => format!("{}: mask", label(new)),
        ([step, ..], [], []) | ([], [step, ..], []) if is_whole_adjustment(step, old, new) => {
            format!("{} {}", if added.is_empty() { "Delete" } else { "Add" }, label(step))
        }
        ([step], [], []) if adjustment_name(step).is_some() => {
            let set = step
                .built_in()
                .and_then(|filter| setting(&Step { opacity: step.opacity, ..neutral_step(filter) }, step));
            set.unwrap_or_else(|| format!("Add {}", step.title()))
        }
        ([], [], [(old, new), _, ..]) if let Some(name) = adjustment_name(new) => match new.enabled {
            enabled if enabled == old.enabled => format!("Change {name}"),
            enabled => format!("{name} {}", if enabled { "on" } else { "off" }),
        },
        ([step], [], []) if step.is(&remove::FILTER) => "Remove a thing".to_owned(),
        ([step], [], []) if step.mask.is_some() => format!("Add {}, masked", step.title()),
        ([], [step], []) => format!("Delete {}", step.title()),
        ([step], [], []) => {
            let set = step.filter().and_then(|filter| setting(&Step::new(filter.clone()), step));
            set.unwrap_or_else(|| format!("Add {}", step.title()))
        }
        ([], [], [(old, new)]) if old.enabled != new.enabled => {
            format!("{} {}", new.title(), if new.enabled { "on" } else { "off" })
        }
        ([], [], [(old, new)]) => setting(old, new).unwrap_or_else(|| format!("Change {}", new.title())),
        _ => {
            let steps = added.iter().chain(&removed).chain(changed.iter().map(|(_, new)| new));
            format!("Change {}", steps.map(|step| step.title()).collect::<Vec<_>>().join(", "))
        }
    }
}

fn adjustment_name(step: &Step) -> Option<&str> {
    step.mask.as_ref()?.name.as_deref()
}

fn label(step: &Step) -> &str {
    adjustment_name(step).unwrap_or(step.title())
}

/// Whether the step's adjustment is in only one of the two lists.
fn is_whole_adjustment(step: &Step, old: &[Step], new: &[Step]) -> bool {
    let has_it = |steps: &[Step]| steps.iter().any(|other| adjustment_name(other) == adjustment_name(step));
    adjustment_name(step).is_some() && has_it(old) != has_it(new)
}

/// The one setting that differs, with its value.
fn setting(old: &Step, new: &Step) -> Option<String> {
    let [(param, value)] = &differences(old, new)[..] else { return None };
    let name =
        if param.label == new.title() { param.label.to_string() } else { format!("{}: {}", new.title(), param.label) };
    let name = adjustment_name(new).map_or(name, |adjustment| format!("{adjustment}: {}", param.label));
    Some(match value {
        Value::Number(number) => format!("{name} {}", param.with_unit((param.shown(*number) * 1e4).round() / 1e4)),
        Value::Text(_) if matches!(param.kind, Kind::Lines { .. }) => name,
        Value::Text(text) => format!("{name} {}", file_name(text.as_ref())),
        _ => name,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::recipe;

    #[test]
    fn a_drag_is_one_entry_and_one_that_returns_is_none() {
        let mut history = History::new(recipe(&["exposure"]));
        for ev in ["exposure:ev=1", "exposure:ev=2"] {
            history.change(|current| *current = recipe(&[ev]));
        }
        history.commit();
        history.undo();
        assert!(*history.current() == recipe(&["exposure"]) && !history.can_undo());
        for ev in ["exposure:ev=3", "exposure"] {
            history.change(|current| *current = recipe(&[ev]));
        }
        history.commit();
        history.redo();
        assert!(*history.current() == recipe(&["exposure:ev=2"]) && !history.can_redo());
    }

    #[test]
    fn entries_are_named_for_what_changed() {
        let mut history = History::new(Recipe::default());
        let changes: [fn(&mut Vec<Step>); 6] = [
            |steps| steps.extend(recipe(&["blur"]).steps),
            |steps| steps.extend(recipe(&["exposure:ev=0.5"]).steps),
            |steps| steps[0].set("sigma", Value::Number(3.0)).unwrap(),
            |steps| steps.swap(0, 1),
            |steps| steps[0].enabled = false,
            |steps| drop(steps.remove(0)),
        ];
        for change in changes {
            history.change(|recipe| change(&mut recipe.steps));
            history.commit();
        }
        let blur = history.current().steps[0].clone();
        let (title, sigma) = (blur.title(), &blur.param("sigma").unwrap().label);
        let labels: Vec<&str> = history.entries()[1..].iter().map(|entry| entry.label.as_str()).collect();
        assert_eq!(
            labels.join("|"),
            format!("Add {title}|Exposure 0.5 EV|{title}: {sigma} 3 px|Reorder the steps|Exposure off|Delete Exposure")
        );
        assert_eq!(history.last_slider().map(|(id, param)| (id, param.name)), Some((blur.id, "sigma".into())));
    }
}
