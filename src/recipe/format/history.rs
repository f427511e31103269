//! An edit's history in its sidecar. Neighbouring states differ in a step or so, so each distinct step stands once, and
//! a state lists its steps by number.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::Scope;
use super::step::{read_steps, write_steps};
use crate::recipe::HistoryState;

/// A sidecar keeps the newest states that fit both limits. The bytes count every state's steps, repeated or not, which
/// bounds the work of saving as well as the file.
pub const MOST_STATES: usize = 50;
const MOST_BYTES: usize = 4 << 20;
/// The same for the answers that they name, each of which counts once.
const MOST_ANSWER_BYTES: usize = 8 << 20;

#[derive(Default, Deserialize, Serialize)]
struct StoredHistory {
    states: Vec<StoredState>,
    steps: Vec<Json>,
}

#[derive(Deserialize, Serialize)]
struct StoredState {
    label: String,
    steps: Vec<usize>,
}

/// What cannot be read is left out: it must not cost the user the present edit.
pub fn read(json: &Json, scope: Scope<'_>) -> Vec<HistoryState> {
    let StoredHistory { states, steps } = StoredHistory::deserialize(json).unwrap_or_default();
    let lengths: Vec<usize> = steps.iter().map(|step| step.to_string().len()).collect();
    let mut bytes = 0;
    let mut history = Vec::new();
    for state in states.into_iter().rev().take(MOST_STATES) {
        bytes += state.steps.iter().filter_map(|&number| lengths.get(number)).sum::<usize>();
        if bytes > MOST_BYTES {
            break;
        }
        let own: Option<Vec<Json>> = state.steps.iter().map(|&number| steps.get(number).cloned()).collect();
        if let Some(Ok(recipe)) = own.map(|own| read_steps(own, scope)) {
            history.push(HistoryState { label: state.label, recipe: Arc::new(recipe) });
        }
    }
    history.reverse();
    history
}

/// `None` if there is nothing to go back to.
pub fn write(history: &[HistoryState], folder: &Path) -> Option<Json> {
    let mut stored = StoredHistory::default();
    let mut numbers: HashMap<String, usize> = HashMap::new();
    let mut bytes = 0;
    let mut answers = HashSet::new();
    let mut answer_bytes = 0;
    for state in history.iter().rev().take(MOST_STATES) {
        let new_answers = state.recipe.answers().filter(|answer| answers.insert(answer.hash()));
        answer_bytes += new_answers.filter_map(|answer| answer.packed()).map(str::len).sum::<usize>();
        let steps = write_steps(&state.recipe, folder);
        let texts: Vec<String> = steps.iter().map(Json::to_string).collect();
        bytes += texts.iter().map(String::len).sum::<usize>();
        if bytes > MOST_BYTES || answer_bytes > MOST_ANSWER_BYTES {
            break;
        }
        let mut own = Vec::new();
        for (step, text) in steps.into_iter().zip(texts) {
            own.push(*numbers.entry(text).or_insert_with(|| {
                stored.steps.push(step);
                stored.steps.len() - 1
            }));
        }
        stored.states.push(StoredState { label: state.label.clone(), steps: own });
    }
    stored.states.reverse();
    if stored.states.len() < 2 { None } else { serde_json::to_value(stored).ok() }
}
