//! The user's own kernels in the window: making, editing, reloading and checking them.
//! No other part of the window asks which kernels are installed or stopped.

pub mod card;
mod check;
mod editor;
mod problems;
mod stopped;
mod watch;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use check::check_step;
use editor::Editor;
use egui::{Context, Key, Modifiers};
pub use problems::KernelProblems;
use stopped::StoppedSteps;
use watch::{News, Watcher};

use super::action::{Action, KernelAction};
use super::notices::Notices;
use super::task::Task;
use crate::document::{Document, Resources, UserDirs, file_name, unused_path};
use crate::filters::Registry;
use crate::filters::user::UserKernel;
use crate::pipeline::Jobs;
use crate::recipe::{Step, StepId};

const TEMPLATE: &str = include_str!("../../../assets/new-kernel.cl");

pub struct Kernels {
    pub problems: KernelProblems,
    ctx: Context,
    /// Where the user's kernels are kept.
    folder: Option<PathBuf>,
    resources: Resources,
    watcher: Watcher,
    editors: Vec<Editor>,
    /// Each file's text as last seen.
    sources: HashMap<PathBuf, String>,
    /// A new file, which gets a step and an editor once it has been loaded.
    creating: Option<Task<Result<Arc<UserKernel>, String>>>,
    stopped: StoppedSteps,
}

impl Kernels {
    pub fn new(ctx: &Context, user_dirs: &UserDirs, resources: Resources, jobs: Jobs) -> Self {
        Self {
            problems: KernelProblems::default(),
            ctx: ctx.clone(),
            folder: user_dirs.filters(),
            watcher: Watcher::start(ctx.clone(), user_dirs.filters(), resources.clone(), jobs),
            resources,
            editors: Vec::new(),
            sources: HashMap::new(),
            creating: None,
            stopped: StoppedSteps::default(),
        }
    }

    /// Every filter that a step can be added for.
    pub fn registry(&self) -> Arc<Registry> {
        self.resources.registry()
    }

    /// Lets the step's kernel run, even if it crashed before.
    pub fn allow(&self, step: &Step) {
        stopped::allow(step, &self.resources);
    }

    /// A step of the filter with this name, which may run even if it crashed before.
    pub fn new_step(&self, filter: &str) -> Result<Step, String> {
        let step = Step::new(self.registry().find(filter)?);
        self.allow(&step);
        Ok(step)
    }

    /// The name of a file with changes that are only in its editor.
    pub fn unsaved(&self) -> Option<String> {
        self.editors.iter().find(|editor| editor.is_changed()).map(|editor| file_name(&editor.file))
    }

    #[cfg(test)]
    pub fn has_read(&self, file: &Path) -> bool {
        self.sources.contains_key(file)
    }

    fn editor(&mut self, file: &Path) -> Option<&mut Editor> {
        self.editors.iter_mut().find(|editor| editor.file == file)
    }

    /// In an editor, Ctrl+S saves. Call it before the menus take their shortcuts, where that key exports.
    pub fn take_keys(&self, actions: &mut Vec<Action>) {
        let has_focus = |editor: &&Editor| self.ctx.memory(|memory| memory.has_focus(editor.id()));
        if let Some(editor) = self.editors.iter().find(has_focus)
            && self.ctx.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::S))
        {
            actions.push(Action::Kernel(KernelAction::Save(editor.file.clone())));
        }
    }

    pub fn show_editors(&mut self, canvas: egui::Rect, actions: &mut Vec<Action>) {
        for editor in &mut self.editors {
            editor.show(&self.ctx, canvas, self.problems.of(&editor.file), actions);
        }
        // Closing one keeps what was typed.
        self.editors.retain(|editor| editor.open || editor.is_changed());
    }

    /// Writes a new kernel from the template. [`Self::poll_created`] has its step.
    pub fn create(&mut self) {
        let folder = self.folder.clone();
        let resources = self.resources.clone();
        self.creating = Some(Task::start(&self.ctx, move || {
            let folder = folder.ok_or("there is no data folder to keep kernels in")?;
            std::fs::create_dir_all(&folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
            let file = unused_path(&folder, "my-filter".as_ref(), "cl");
            crate::io::write_file(&file, TEMPLATE.as_bytes(), false).map_err(|error| error.to_string())?;
            resources.load_kernel(&file)
        }));
    }

    /// Opens an editor on a kernel that has just been created, and asks for a step of it.
    pub fn poll_created(&mut self) -> Option<Action> {
        match Task::finished(&mut self.creating)? {
            Ok(kernel) => {
                self.editors.push(Editor::new(kernel.file().to_owned(), TEMPLATE.to_owned()));
                Some(Action::AddStep(kernel.name.clone()))
            }
            Err(problem) => Some(Action::Fail(problem)),
        }
    }

    pub fn open_editor(&mut self, file: PathBuf, notices: &mut Notices) {
        if let Some(editor) = self.editor(&file) {
            editor.open = true;
        } else if let Some(source) = self.sources.get(&file) {
            self.editors.push(Editor::new(file, source.clone()));
        } else {
            notices.fail(format!("{} has not been read, or has gone", file.display()));
        }
    }

    pub fn save(&mut self, file: PathBuf, notices: &mut Notices) {
        let Some(text) = self.editor(&file).map(Editor::begin_saving) else { return };
        let look_now = self.watcher.nudger();
        notices.when_done(&self.ctx, move || {
            crate::io::write_file(&file, text.as_bytes(), true).map_err(|error| error.to_string())?;
            look_now();
            Ok(format!("Saved {}.", file_name(&file)))
        });
    }

    /// Gives the step the version of its kernel that is installed now.
    pub fn accept_source(&self, document: &mut Document, id: StepId) {
        document.change(|recipe| {
            if let Some(step) = recipe.steps.iter_mut().find(|step| step.id == id)
                && let Some(kernel) = step.newer_source(&self.registry())
            {
                step.rebind(kernel);
            }
        });
    }

    /// Takes in what has happened to the kernels' files. Call it once a frame, before pixels are asked for.
    pub fn poll(&mut self, mut document: Option<&mut Document>, render_failure: Option<&str>, notices: &mut Notices) {
        while let Ok(news) = self.watcher.news.try_recv() {
            match news {
                News::Read { file, source } => {
                    if let Some(editor) = self.editor(&file) {
                        editor.follow(source.clone());
                    }
                    self.sources.insert(file, source);
                }
                News::Loaded { file, kernel, is_edited } => {
                    self.withdraw_problem(&file, notices);
                    if let Some(document) = document.as_deref_mut() {
                        document.change(|recipe| {
                            // A step made with another source keeps saying so, until its file is saved in this run.
                            recipe.adopt(&kernel, is_edited);
                            self.stopped.switch_on_mended(recipe, &kernel, &self.registry());
                        });
                    }
                }
                News::Refused { file, problem } => {
                    self.withdraw_problem(&file, notices);
                    // An open editor shows the problem itself.
                    if !self.editor(&file).is_some_and(|editor| editor.open) {
                        notices.fail(problem.clone());
                    }
                    self.problems.by_file.insert(file, problem);
                }
                News::Hung { file } => notices.fail(format!(
                    "{file} seems to hang. Your edits are saved: quit, and its step will be switched off at the next \
                     start."
                )),
            }
        }
        self.problems.render_failure = render_failure.map(str::to_owned);
        if let Some(document) = document {
            self.stopped.follow(document, &self.resources.registry(), notices);
        }
    }

    fn withdraw_problem(&mut self, file: &Path, notices: &mut Notices) {
        if let Some(problem) = self.problems.by_file.remove(file) {
            notices.withdraw(&problem);
        }
    }
}
