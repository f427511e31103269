//! Asking for a path, and using it for what it was asked for.

use std::path::{Path, PathBuf};

use super::app::App;
use crate::document::export::check_target;
use crate::document::moving::FileWork;
use crate::filters::Value;
use crate::filters::effects::composite;
use crate::io;
use crate::pipeline::trace;
use crate::recipe::Step;
use crate::ui::action::{Action, PathPurpose};
use crate::ui::dialogs::Dialog;

impl App {
    pub(super) fn ask_for_path(&mut self, purpose: PathPurpose) {
        let folder = match &self.dialog {
            Some(Dialog::Export(dialog)) if purpose == PathPurpose::ExportFolder => dialog.folder(),
            _ => self.starting_folder(),
        };
        if self.chooser.is_asking() {
            self.notices.tell("A file dialog is open already. It may be behind this window.".to_owned());
        } else {
            self.chooser.ask(&self.ctx, purpose, folder);
        }
    }

    pub(super) fn use_path(&mut self, purpose: PathPurpose, path: PathBuf) -> Result<(), String> {
        match purpose {
            PathPurpose::Photo | PathPurpose::Folder => self.apply(Action::Open(vec![path])),
            PathPurpose::StepFile { target, key, .. } => self.apply(Action::set(target, &key, path_value(&path)?)),
            PathPurpose::Overlay => {
                let Some(document) = &mut self.document else { return Ok(()) };
                let mut step = Step::new(&composite::FILTER);
                step.set("second", path_value(&path)?)?;
                step.set("size", Value::Text("placed".to_owned()))?;
                self.develop.add_step(document, step);
            }
            PathPurpose::Model => {
                if let Some(Dialog::Model(dialog)) = &mut self.dialog {
                    dialog.use_folder(&self.ctx, path);
                }
            }
            PathPurpose::Reference => self.match_to(path.into()),
            PathPurpose::DisplayProfile => self.display_loader.load(&self.ctx, Some(path)),
            PathPurpose::LensData => self.develop.lens.use_folder(path),
            PathPurpose::ProofProfile => self.soft_proof.start(&self.ctx, path),
            PathPurpose::ExportFolder => {
                if let Some(Dialog::Export(dialog)) = &mut self.dialog {
                    dialog.choose_folder(&path);
                }
            }
            PathPurpose::Watermark => {
                if let Some(Dialog::Export(dialog)) = &mut self.dialog {
                    dialog.choose_watermark(path);
                }
            }
            PathPurpose::MoveTo(files) => {
                let moves =
                    files.into_iter().map(|file| (file.clone(), path.join(file.file_name().unwrap_or_default())));
                self.apply(Action::Files(FileWork::Move(moves.collect()), "Move".to_owned()));
            }
            PathPurpose::LightroomPreset | PathPurpose::LightroomPresets => {
                self.presets.import(path);
                self.show_tab(crate::ui::action::SideTab::Presets);
            }
            PathPurpose::Trace => self.save_trace(path),
        }
        Ok(())
    }

    fn save_trace(&mut self, path: PathBuf) {
        let device = self.viewer.device().map_or("Device", |device| &device.name);
        let json = trace(device, self.profiler.log.frames.iter().map(|frame| &frame.timings)).to_string();
        let photos = self.library.shoot.paths();
        // Either dialog has asked before choosing a file that exists.
        self.notices.when_done(&self.ctx, move || {
            check_target(&path, &photos, true).map_err(|error| error.to_string())?;
            io::write_file(&path, json.as_bytes(), true).map_err(|error| error.to_string())?;
            Ok(format!("Saved {}. Open it at ui.perfetto.dev.", path.display()))
        });
    }
}

fn path_value(path: &Path) -> Result<Value, String> {
    let text =
        path.to_str().ok_or_else(|| format!("{}: a recipe can only hold paths that are UTF-8", path.display()))?;
    Ok(Value::Text(text.to_owned()))
}
