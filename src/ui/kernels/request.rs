//! What is asked of a user's kernel, and what news of its file does to the edit.

use std::path::{Path, PathBuf};

use super::Kernels;
use super::editor::Editor;
use super::watch::News;
use crate::document::export::unused_path;
use crate::document::file_name;
use crate::filters::{Filter, user};
use crate::pipeline::{Verdict, guard};
use crate::recipe::{Step, StepId};
use crate::ui::app::App;
use crate::ui::task::Task;

const TEMPLATE: &str = include_str!("../../../assets/new-kernel.cl");

pub enum Request {
    Edit(PathBuf),
    Save(PathBuf),
    Check(StepId),
    /// The step takes the source that is installed now.
    Update(StepId),
}

/// Switching a step on, or adding it, is the user's word that its kernel may run again.
pub fn allow(filter: Option<&Filter>) {
    let hash = filter.and_then(Filter::user).map(|kernel| kernel.origin.hash);
    if let Some(hash) = hash.filter(|hash| user::is_stopped(hash)) {
        user::set_stopped(hash, false);
        // The record of the crash is on disk.
        std::thread::spawn(move || guard::forgive(hash));
    }
}

fn is_stopped(step: &Step) -> bool {
    step.origin().is_some_and(|origin| user::is_stopped(origin.hash))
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

impl Kernels {
    fn editor(&mut self, file: &Path) -> Option<&mut Editor> {
        self.editors.iter_mut().find(|editor| editor.file == file)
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
        match request {
            Request::Edit(file) => match (self.kernels.texts.get(&file).cloned(), self.kernels.editor(&file)) {
                (_, Some(editor)) => editor.open = true,
                (Some(text), None) => self.kernels.editors.push(Editor::new(file, text)),
                (None, None) => self.notices.fail(format!("{} has not been read, or has gone", file.display())),
            },
            Request::Save(file) => {
                let Some(text) = self.kernels.editor(&file).map(Editor::begin_saving) else { return };
                let nudge = self.kernels.watcher.nudger();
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
                if let Some(step) = recipe.steps.iter_mut().find(|step| step.id == id)
                    && let Some(filter) = step.newer_source()
                {
                    step.rebind(filter);
                }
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
        while let Ok(news) = self.kernels.watcher.news.try_recv() {
            match news {
                News::Read(file, text) => {
                    if let Some(editor) = self.kernels.editor(&file) {
                        editor.follow(text.clone());
                    }
                    self.kernels.texts.insert(file, text);
                }
                News::Loaded { file, filter, is_edited } => self.take_loaded(file, filter, is_edited),
                News::Hung(file) => self.notices.fail(format!(
                    "{file} seems to hang. Your edits are saved: quit, and its step will be switched off at the next \
                     start."
                )),
            }
        }
        self.kernels.failure.clone_from(&self.viewer.failure);
        self.look_over_steps();
    }

    fn take_loaded(&mut self, file: PathBuf, filter: Result<&'static Filter, String>, is_edited: bool) {
        if let Some(mended) = self.kernels.problems.remove(&file) {
            self.notices.withdraw(&mended);
        }
        match filter {
            Ok(filter) => {
                let stopped: Vec<StepId> = self.kernels.stopped.iter().map(|(id, _)| *id).collect();
                self.edit(|recipe| {
                    // A step that was made with another source keeps saying so, until its file is saved in this run.
                    recipe.adopt(filter, is_edited);
                    for step in recipe.steps.iter_mut().filter(|step| stopped.contains(&step.id)) {
                        step.enabled |= step.filter() == Some(filter) && !is_stopped(step);
                    }
                });
            }
            Err(problem) => {
                if !self.kernels.editor(&file).is_some_and(|editor| editor.open) {
                    self.notices.fail(problem.clone());
                }
                self.kernels.problems.insert(file, problem);
            }
        }
    }

    /// Switches off a newly opened photo's kernels that took the program down, and says so for as long as they are off.
    fn look_over_steps(&mut self) {
        let Some(document) = &mut self.document else { return };
        let Kernels { photo, stopped, .. } = &mut self.kernels;
        if photo.replace(document.picture.key) != Some(document.picture.key) {
            stopped.clear();
            document.recipe().changed_sources().for_each(|note| self.notices.warn_of_photo(note));
            document.change(|recipe| {
                for step in recipe.steps.iter_mut().filter(|step| step.enabled && is_stopped(step)) {
                    step.enabled = false;
                    let why = "because it was running when Darkslide crashed or was stopped";
                    stopped.push((step.id, format!("{} is switched off, {why}. Its settings are kept.", step.title())));
                }
            });
            stopped.iter().for_each(|(_, notice)| self.notices.warn_of_photo(notice.clone()));
        }
        let is_off = |id: StepId| document.recipe().steps.iter().any(|step| step.id == id && !step.enabled);
        stopped.extract_if(.., |(id, _)| !is_off(*id)).for_each(|(_, notice)| self.notices.withdraw(&notice));
    }
}
