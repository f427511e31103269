//! The user's own kernels in the window: making, editing, reloading and checking them.

mod editor;
mod request;
mod watch;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use editor::Editor;
use egui::{Button, Context, Key, Modifiers, Ui};
pub use request::{Request, allow};
use watch::Watcher;

use super::action::Action;
use super::task::Task;
use super::theme;
use crate::document::{Places, file_name};
use crate::filters::{Filter, user};
use crate::pipeline::Errands;
use crate::recipe::{Step, StepId};

pub struct Kernels {
    watcher: Watcher,
    editors: Vec<Editor>,
    /// Each file's text as last seen, and why it was not taken.
    texts: HashMap<PathBuf, String>,
    problems: HashMap<PathBuf, String>,
    /// Why the picture failed. A source that was wrong from the start is first compiled for the picture.
    failure: Option<String>,
    /// A new file, which gets a step and an editor once it has compiled.
    creating: Option<Task<Result<(PathBuf, &'static Filter), String>>>,
    /// The photo whose steps have been looked over.
    photo: Option<crate::plan::Key>,
    /// Those of its steps that were switched off after a crash and still are, each with its notice.
    stopped: Vec<(StepId, String)>,
}

impl Kernels {
    pub fn new(ctx: &Context, places: &Places, errands: Errands) -> Self {
        let watcher = Watcher::start(ctx.clone(), places.filters(), errands);
        let (editors, texts, problems, stopped) = Default::default();
        Self { watcher, editors, texts, problems, failure: None, creating: None, photo: None, stopped }
    }

    /// The name of a file with changes that are only in its editor.
    pub fn unsaved(&self) -> Option<String> {
        self.editors.iter().find(|editor| editor.is_changed()).map(|editor| file_name(&editor.file))
    }

    /// Before the menus' shortcuts, where these keys export.
    pub fn take_keys(&self, ctx: &Context, actions: &mut Vec<Action>) {
        let focused = self.editors.iter().find(|editor| ctx.memory(|memory| memory.has_focus(editor.id())));
        let saved = focused.filter(|_| ctx.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::S)));
        actions.extend(saved.map(|editor| Action::Kernel(Request::Save(editor.file.clone()))));
    }

    pub fn show(&mut self, ctx: &Context, actions: &mut Vec<Action>) {
        for index in 0..self.editors.len() {
            let problem = self.problem(&self.editors[index].file).map(str::to_owned);
            self.editors[index].show(ctx, problem.as_deref(), actions);
        }
        // Closing one keeps what was typed.
        self.editors.retain(|editor| editor.open || editor.is_changed());
    }

    #[cfg(test)]
    pub fn has_read(&self, file: &Path) -> bool {
        self.texts.contains_key(file)
    }

    fn problem(&self, file: &Path) -> Option<&str> {
        let failure = self.failure.as_deref();
        let blamed = failure.and_then(|failure| failure.get(failure.find(&format!("{}:", file.display()))?..));
        self.problems.get(file).map(String::as_str).or(blamed)
    }

    /// The top of a step's card, if it runs a user's kernel.
    pub fn card(&self, ui: &mut Ui, step: &Step, actions: &mut Vec<Action>) {
        let Some(origin) = step.origin() else { return };
        let (file, is_stopped) = (Path::new(origin.file), user::is_stopped(origin.hash));
        let problem = self.problem(file);
        let mut button = |ui: &mut Ui, enabled: bool, label: &str, help: &str, request| {
            let button = ui.add_enabled(enabled, Button::new(label)).on_hover_text(help);
            actions.extend(button.clicked().then_some(Action::Kernel(request)));
        };
        ui.horizontal(|ui| {
            button(ui, true, "Edit the source", origin.file, Request::Edit(file.to_owned()));
            // It would pass the last good version, and seem to speak of the broken one.
            let help = "Compare tiled with whole, and count results that are not finite";
            button(ui, problem.is_none() && !is_stopped, "Check", help, Request::Check(step.id));
        });
        if let Some(problem) = problem {
            let fallback = if step.enabled && self.failure.is_none() { "\nThe last good version runs." } else { "" };
            ui.colored_label(theme::ERROR, short(problem, file, 1) + fallback);
        } else if is_stopped {
            ui.colored_label(theme::ACCENT, "It crashed or hung. Mend its source, or switch it on to try again.");
        } else if step.newer_source().is_some() {
            ui.colored_label(theme::ACCENT, "Its source has changed since this step was made.");
            accept_button(ui, step, actions);
        }
    }
}

/// For a step whose kernel's source has changed since it was made.
pub fn accept_button(ui: &mut Ui, step: &Step, actions: &mut Vec<Action>) {
    let help = "The recipe then names the source that is installed";
    if step.newer_source().is_some() && ui.button("Accept the new source").on_hover_text(help).clicked() {
        actions.push(Action::Kernel(Request::Update(step.id)));
    }
}

/// The first errors, by the file's name alone.
fn short(problem: &str, file: &Path, lines: usize) -> String {
    Vec::from_iter(problem.lines().take(lines)).join("\n").replace(&file.display().to_string(), &file_name(file))
}
