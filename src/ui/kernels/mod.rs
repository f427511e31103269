//! The user's own kernels in the window: making, editing, reloading and checking them.

mod editor;
mod watch;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use editor::Editor;
use egui::{Context, Key, Modifiers, Ui};
use watch::{News, Watcher};

use super::action::Action;
use super::app::App;
use super::task::Task;
use super::theme;
use crate::document::export::unused_path;
use crate::document::{Places, file_name};
use crate::filters::{Filter, user};
use crate::pipeline::{Errands, Verdict, guard};
use crate::recipe::{Step, StepId};

const TEMPLATE: &str = include_str!("../../../assets/new-kernel.cl");

pub enum Request {
    Edit(PathBuf),
    Save(PathBuf),
    Check(StepId),
    /// The step takes the source that is installed now.
    Update(StepId),
}

pub struct Kernels {
    watcher: Watcher,
    editors: Vec<Editor>,
    /// Each file's text as last seen, and why it was not taken.
    texts: HashMap<PathBuf, String>,
    problems: HashMap<PathBuf, String>,
    /// The text that is being written from here.
    saving: Option<String>,
    /// A new file, which gets a step and an editor once it has compiled.
    creating: Option<Task<Result<(PathBuf, &'static Filter), String>>>,
    /// The photo whose steps have been looked over.
    photo: Option<crate::plan::Key>,
}

impl Kernels {
    pub fn new(ctx: &Context, places: &Places, errands: Errands) -> Self {
        let watcher = Watcher::start(ctx.clone(), places.filters(), errands);
        let (texts, problems) = Default::default();
        Self { watcher, editors: Vec::new(), texts, problems, saving: None, creating: None, photo: None }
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
        self.editors.iter_mut().for_each(|editor| editor.show(ctx, self.problems.get(&editor.file), actions));
        // Closing one keeps what was typed.
        self.editors.retain(|editor| editor.open || editor.is_changed());
    }

    /// The top of a step's card, if it runs a user's kernel.
    pub fn card(&self, ui: &mut Ui, step: &Step, actions: &mut Vec<Action>) {
        let Some(file) = step.origin().map(|origin| Path::new(origin.file)) else { return };
        let mut button = |ui: &mut Ui, label: &str, help: &str, request| {
            actions.extend(ui.button(label).on_hover_text(help).clicked().then_some(Action::Kernel(request)))
        };
        ui.horizontal(|ui| {
            button(ui, "Edit the source", &file.display().to_string(), Request::Edit(file.to_owned()));
            button(
                ui,
                "Check",
                "Compare tiled with whole, and count results that are not finite",
                Request::Check(step.id),
            );
        });
        if let Some(problem) = self.problems.get(file).and_then(|problem| problem.lines().next()) {
            let problem = problem.replace(&file.display().to_string(), &file_name(file));
            ui.colored_label(theme::ERROR, format!("{problem}\nThe last good version runs."));
        } else if step.newer_source().is_some() {
            ui.colored_label(theme::ACCENT, "Its source has changed since this step was made.");
            button(
                ui,
                "Accept the new source",
                "The recipe then names the source that is installed",
                Request::Update(step.id),
            );
        }
    }
}

fn verdict(title: &str, Verdict { torn: [torn, compared], non_finite }: Verdict) -> Result<String, String> {
    let torn = (torn > 0)
        .then(|| format!("{torn} of {compared} pixels differ between whole and tiled, so it reads beyond its reach."));
    let wild = (non_finite > 0).then(|| format!("{non_finite} pixels are NaN or infinite."));
    match Vec::from_iter(torn.into_iter().chain(wild)).join(" ") {
        faults if faults.is_empty() => Ok(format!("{title} passes: tiled equals whole, and every result is finite.")),
        faults => Err(format!("{title}: {faults}")),
    }
}

impl App {
    pub fn new_kernel(&mut self) {
        let folder = self.places.filters();
        self.kernels.creating = Some(Task::start(&self.ctx, move || {
            let folder = folder.ok_or("there is no data folder to keep kernels in")?;
            std::fs::create_dir_all(&folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
            let file = unused_path(&folder, "my-filter".as_ref(), "cl");
            crate::io::write_file(&file, TEMPLATE.as_bytes(), false).map_err(|error| error.to_string())?;
            Ok((file.clone(), user::load(&file)?))
        }));
    }

    pub fn on_kernel(&mut self, request: Request) {
        let Kernels { editors, texts, watcher, saving, .. } = &mut self.kernels;
        match request {
            Request::Edit(file) => match (editors.iter_mut().find(|editor| editor.file == file), texts.get(&file)) {
                (Some(editor), _) => editor.open = true,
                (None, Some(text)) => editors.push(Editor::new(file, text.clone())),
                (None, None) => self.notices.fail(format!("{} has not been read, or has gone", file.display())),
            },
            Request::Save(file) => {
                let Some(text) = editors.iter().find(|editor| editor.file == file).map(|editor| editor.text.clone())
                else {
                    return;
                };
                let nudge = watcher.nudger();
                *saving = Some(text.clone());
                self.notices.when_done(&self.ctx, move || {
                    crate::io::write_file(&file, text.as_bytes(), true).map_err(|error| error.to_string())?;
                    nudge();
                    Ok(format!("Saved {}.", file_name(&file)))
                });
            }
            Request::Check(id) => {
                let Some(edit) = self.document.as_ref().map(|document| document.edit()) else { return };
                let (Some(index), errands) = (edit.recipe.position(id), self.viewer.renderer.errands()) else { return };
                let title = edit.recipe.steps[index].title().to_owned();
                self.notices.when_done(&self.ctx, move || {
                    let checked =
                        errands.run(Default::default(), move |engine, watch| engine.check_kernel(&edit, index, watch));
                    verdict(&title, checked.map_err(|error| error.to_string())?)
                });
            }
            Request::Update(id) => self.edit(|recipe| {
                let step = recipe.steps.iter_mut().find(|step| step.id == id);
                step.and_then(|step| Some((step.newer_source()?, step)))
                    .into_iter()
                    .for_each(|(filter, step)| step.rebind(filter));
            }),
        }
    }

    /// Call it once a frame, before pixels are asked for.
    pub fn receive_kernels(&mut self) {
        match Task::finished(&mut self.kernels.creating) {
            Some(Ok((file, filter))) => {
                self.add_step(filter);
                self.kernels.editors.push(Editor::new(file, TEMPLATE.to_owned()));
            }
            Some(Err(problem)) => self.notices.fail(problem),
            None => {}
        }
        for news in self.kernels.watcher.news.try_iter().collect::<Vec<_>>() {
            match news {
                News::Saved(file, text, filter) => self.take_saved(file, text, filter),
                News::Hung(file) => self.notices.fail(format!("{file} seems to hang. Your edits are saved: quit, and its step will be switched off at the next start.")),
            }
        }
        let Some(edit) = self.document.as_ref().map(|document| document.edit()) else { return };
        if self.kernels.photo.replace(edit.picture.key) != Some(edit.picture.key) {
            edit.recipe.changed_sources().for_each(|note| self.notices.warn_of_photo(note));
            let is_stopped =
                |step: &Step| step.enabled && step.origin().is_some_and(|origin| user::is_stopped(origin.hash));
            for step in edit.recipe.steps.iter().filter(|step| is_stopped(step)) {
                self.notices.warn_of_photo(format!("{} is switched off, because it was running when Darkslide crashed or was stopped. Its settings are kept.", step.title()));
            }
            self.edit(|recipe| {
                recipe.steps.iter_mut().filter(|step| is_stopped(step)).for_each(|step| step.enabled = false)
            });
        }
    }

    fn take_saved(&mut self, file: PathBuf, text: Option<String>, filter: Result<&'static Filter, String>) {
        let Kernels { editors, texts, problems, saving, .. } = &mut self.kernels;
        let (editor, is_known) = (editors.iter_mut().find(|editor| editor.file == file), texts.contains_key(&file));
        let (is_shown, is_edited) =
            (editor.as_ref().is_some_and(|editor| editor.open), is_known && texts.get(&file) != text.as_ref());
        editor
            .zip(text.clone())
            .into_iter()
            .for_each(|(editor, text)| editor.follow(text.clone(), saving.take_if(|saved| *saved == text).is_some()));
        texts.extend(text.map(|text| (file.clone(), text)));
        problems.remove(&file).into_iter().for_each(|mended| self.notices.withdraw(&mended));
        match filter {
            // A step that was made with another source keeps saying so, until its file is saved in this run.
            Ok(filter) => self.edit(|recipe| recipe.adopt(filter, is_edited)),
            Err(problem) => {
                problems.insert(file, problem.clone());
                if !is_shown {
                    self.notices.fail(problem);
                }
            }
        }
    }

    /// Switching a step on, or adding it, is the user's word that its kernel may run again.
    pub fn allow(filter: Option<&Filter>) {
        filter
            .and_then(Filter::user)
            .filter(|kernel| user::is_stopped(kernel.origin.hash))
            .inspect(|kernel| guard::forgive(kernel.origin.hash));
    }
}
