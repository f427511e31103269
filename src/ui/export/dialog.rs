//! Where and how to export.

use std::path::{Path, PathBuf};

use egui::{Context, Grid, Label, RichText, TextEdit, Ui};

use super::options::{self, choice};
use crate::document::export::Template;
use crate::document::export::{ExportJob, Options};
use crate::document::{Document, Photo, preferences};
use crate::io::Format;
use crate::ui::action::{Action, BatchExport, PathPurpose};
use crate::ui::widgets::{keys, theme};

/// Until another is chosen, a batch goes to this folder inside the photos' own.
const BATCH_FOLDER: &str = "export";
/// Of the title, the buttons and the margins around the options.
const FRAME_HEIGHT: f32 = 150.0;
/// The photos whose names are checked while the dialog is open. The export checks them all.
const LOOKED_AT: usize = 50;

pub struct ExportDialog {
    /// A batch's photos. If there are none, the dialog is for the open photo.
    photos: Vec<PathBuf>,
    /// Those of them that are not rejected.
    kept: Vec<PathBuf>,
    with_rejected: bool,
    /// The photos' own folder.
    home: PathBuf,
    /// Where to export. A relative path starts at `home`.
    folder: Option<PathBuf>,
    /// The file's name, or a batch's template.
    name: String,
    options: Options,
    /// What was remembered when the dialog opened.
    settings: preferences::ExportPreferences,
    wants_focus: bool,
}

impl ExportDialog {
    pub fn for_one(document: &Document, home: PathBuf, settings: &preferences::ExportPreferences) -> Self {
        let dialog = Self::for_batch(&[], home, settings);
        let name = document.name();
        let stem = Path::new(&name).file_stem().unwrap_or_default().to_string_lossy();
        Self { name: format!("{stem}-edit.{}", dialog.options.format.extension()), ..dialog }
    }

    pub fn for_batch(photos: &[&Photo], home: PathBuf, settings: &preferences::ExportPreferences) -> Self {
        let kept: Vec<PathBuf> =
            photos.iter().filter(|photo| !photo.marks().rejected).map(|photo| photo.path.clone()).collect();
        Self {
            photos: photos.iter().map(|photo| photo.path.clone()).collect(),
            with_rejected: kept.is_empty(),
            kept,
            home,
            folder: settings.folder.clone(),
            name: settings.name.clone().unwrap_or("{name}".to_owned()),
            options: settings.options(),
            settings: settings.clone(),
            wants_focus: true,
        }
    }

    /// A folder inside the photos' own is kept as a relative path, so that the next shoot gets its own.
    pub fn choose_folder(&mut self, folder: &Path) {
        self.folder = Some(folder.strip_prefix(&self.home).unwrap_or(folder).to_owned());
    }

    fn is_batch(&self) -> bool {
        !self.photos.is_empty()
    }

    fn chosen(&self) -> &[PathBuf] {
        if self.with_rejected { &self.photos } else { &self.kept }
    }

    pub fn folder(&self) -> PathBuf {
        let usual = if self.is_batch() { BATCH_FOLDER } else { "" };
        self.home.join(self.folder.as_deref().unwrap_or(usual.as_ref())).components().collect()
    }

    /// The batch's names, unless its first photos already show that they would be refused.
    fn template(&self) -> Result<Template, String> {
        let template: Template = self.name.trim().parse()?;
        let photos = self.chosen();
        let folder = self.folder();
        let extension = self.options.format.extension();
        let output = |photo: &PathBuf| folder.join(template.example(photo, photos.len(), extension));
        if photos.len() > 1 && !template.tells_apart() {
            Err("Every photo would get the same name. Add {name} or {number}.".to_owned())
        } else if photos.iter().take(LOOKED_AT).any(|photo| output(photo) == *photo) {
            Err("That is a photo's own name. Choose another name or folder.".to_owned())
        } else {
            Ok(template)
        }
    }

    /// What pressing Export does, if it can be pressed.
    fn action(&self, document: Option<&Document>) -> Option<Action> {
        let folder = self.folder();
        let options = self.options.clone();
        if self.is_batch() {
            let template = self.template().ok()?;
            return Some(Action::ExportBatch(BatchExport {
                photos: self.chosen().to_vec(),
                folder,
                template,
                options,
            }));
        }
        if self.name.trim().is_empty() {
            return None;
        }
        let document = document?;
        let inputs = document.path.iter().cloned().collect();
        Some(Action::Export(ExportJob {
            edit: document.edit().ready()?,
            inputs,
            output: folder.join(self.file_name()),
            options,
        }))
    }

    fn settings_to_remember(&self) -> preferences::ExportPreferences {
        let mut settings = self.settings.clone();
        settings.remember(&self.options);
        // JSON cannot hold a path that is not UTF-8.
        settings.folder = self.folder.clone().filter(|folder| folder.to_str().is_some());
        if self.is_batch() {
            settings.name = Some(self.name.trim().to_owned());
        }
        settings
    }

    fn named_format(&self) -> Option<Format> {
        Format::from_extension(Path::new(self.name.trim()).extension()?.to_str()?)
    }

    /// The name, made to end as the format's files do.
    fn file_name(&self) -> String {
        let name = self.name.trim();
        let format = self.options.format;
        match self.named_format() {
            Some(named) if named == format => name.to_owned(),
            Some(_) => Path::new(name).with_extension(format.extension()).to_string_lossy().into_owned(),
            None => format!("{name}.{}", format.extension()),
        }
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, ctx: &Context, document: Option<&Document>, actions: &mut Vec<Action>) -> bool {
        let verb = match self.chosen().len() {
            ..=1 => "Export photo".to_owned(),
            count => format!("Export {count} photos"),
        };
        let modal = theme::dialog("export").show(ctx, |ui| {
            ui.set_width(theme::DIALOG_WIDTH);
            ui.heading("Export");
            ui.add_space(theme::GAP);
            let grid = theme::within_window(ui, FRAME_HEIGHT, |ui| {
                Grid::new("options").num_columns(2).spacing([2.0 * theme::GAP, theme::GAP]).show(ui, |ui| {
                    let entered = self.destination(ui, actions);
                    options::size(ui, &mut self.options);
                    let own_depth = document.map(|document| document.picture.source.depth);
                    let photo_depth = if self.is_batch() { None } else { own_depth };
                    let has_gain_map = document.is_some_and(|document| document.picture.source.gain_map.is_some());
                    options::encoding(ui, &mut self.options, photo_depth, has_gain_map);
                    entered
                })
            });
            ui.add_space(2.0 * theme::GAP);
            theme::from_right(ui, |ui| {
                let action = self.action(document);
                let pressed = ui.add_enabled(action.is_some(), theme::primary(&verb)).clicked() || grid.inner;
                let accepted = pressed && action.is_some();
                if accepted {
                    actions.push(Action::RememberExport(self.settings_to_remember()));
                    actions.extend(action);
                }
                ui.button("Cancel").clicked() || accepted
            })
        });
        !modal.inner && !modal.should_close()
    }

    /// Returns whether Enter was pressed in the name.
    fn destination(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) -> bool {
        ui.label("Folder");
        theme::from_right(ui, |ui| {
            if ui.button("Change…").clicked() {
                actions.push(Action::AskForPath(PathPurpose::ExportFolder));
            }
            theme::from_left(ui, |ui| {
                ui.add(Label::new(RichText::new(self.folder().to_string_lossy()).weak()).truncate())
            });
        });
        ui.end_row();
        let label = ui.label("Name");
        let field = ui.add(TextEdit::singleline(&mut self.name).desired_width(f32::INFINITY)).labelled_by(label.id);
        ui.end_row();
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
            // Typing replaces the name, and leaves a file's extension.
            let stem = match self.name.rsplit_once('.') {
                Some((stem, _)) if !self.is_batch() => stem,
                _ => &self.name,
            };
            theme::select_start(ui.ctx(), field.id, stem.chars().count());
        }
        if self.is_batch() {
            self.batch_rows(ui);
        } else if let Some(format) = self.named_format() {
            self.options.format = format;
        }
        if choice(ui, "Format", &mut self.options.format, &Format::ALL, Format::name) && !self.is_batch() {
            self.name = self.file_name();
        }
        keys::was_entered(&field)
    }

    fn batch_rows(&mut self, ui: &mut Ui) {
        let count = self.chosen().len();
        let extension = self.options.format.extension();
        let example = match self.template() {
            Ok(template) => RichText::new(format!("First: {}", template.example(&self.chosen()[0], count, extension))),
            Err(problem) => RichText::new(problem).color(theme::ERROR),
        };
        ui.label("");
        ui.vertical(|ui| {
            ui.add(Label::new(example).wrap());
            ui.add(Label::new(RichText::new(Template::HELP).small().weak()).wrap());
        });
        ui.end_row();
        let name = |overwrite| if overwrite { "Replace it" } else { "Skip the photo" };
        choice(ui, "If a file exists", &mut self.options.overwrite, &[false, true], name);
        let rejected = self.photos.len() - self.kept.len();
        if rejected > 0 && !self.kept.is_empty() {
            let label = format!("{rejected} rejected");
            choice(
                ui,
                &label,
                &mut self.with_rejected,
                &[false, true],
                |with| if with { "Export too" } else { "Leave out" },
            );
        }
    }
}
