//! Where and how to export.

use std::path::{Path, PathBuf};

use egui::{Context, Grid, Label, RichText, TextEdit, Ui};

use super::finishing;
use super::options;
use super::preview::{self, ExportPreview, Original};
use super::sets::{Set, Sets};
use crate::document::export::{Candidate, ExportJob, Naming, Template};
use crate::document::{Document, Edits, Photo, Preferences};
use crate::io::Format;
use crate::ui::action::{Action, BatchExport, IfTaken, PathPurpose, SingleExport};
use crate::ui::pane::Renderer;
use crate::ui::widgets::rows::choice;
use crate::ui::widgets::{keys, theme};

/// Of the title, the buttons and the margins around the options.
const FRAME_HEIGHT: f32 = 130.0;
const PRESETS_WIDTH: f32 = 130.0;
/// The photos whose names are checked while the dialog is open. The export checks them all.
const LOOKED_AT: usize = 50;

#[derive(Clone, Copy)]
pub struct ExportView<'a> {
    pub document: Option<&'a Document>,
    pub edits: &'a Edits,
    pub renderer: Renderer<'a>,
}

pub struct ExportDialog {
    /// There are none for the sample.
    photos: Vec<Candidate>,
    /// Those of them that are not rejected.
    kept: Vec<Candidate>,
    with_rejected: bool,
    /// The photos' own folder.
    home: PathBuf,
    /// Only a dialog for the open photo has one. Presets name its files as they do in a batch.
    file_name: Option<String>,
    sets: Sets,
    if_taken: IfTaken,
    preview: ExportPreview,
    wants_focus: bool,
}

impl ExportDialog {
    pub fn for_one(document: &Document, home: PathBuf, preferences: &Preferences) -> Self {
        let photos = Vec::from_iter(document.id().map(|id| Candidate { id, has_edit: true }));
        let path = document.path.clone().unwrap_or(document.name().into());
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let copy = if document.copy > 0 { format!("-copy{}", document.copy) } else { String::new() };
        let file_name = Some(format!("{stem}{copy}-edit.{}", preferences.export.options().format.extension()));
        Self { file_name, ..Self::new(photos.clone(), photos, Original::Open(document.edit()), home, preferences) }
    }

    /// There must be at least one photo.
    pub fn for_batch(photos: &[&Photo], home: PathBuf, preferences: &Preferences) -> Self {
        let candidate = |photo: &&Photo| Candidate { id: photo.id.clone(), has_edit: photo.variant.has_edit };
        let kept: Vec<Candidate> =
            photos.iter().copied().filter(|photo| !photo.marks().rejected).map(|photo| candidate(&photo)).collect();
        let first = kept.first().map_or(&photos[0].id, |photo| &photo.id).clone();
        Self::new(photos.iter().map(candidate).collect(), kept, Original::Stored(first), home, preferences)
    }

    fn new(
        photos: Vec<Candidate>,
        kept: Vec<Candidate>,
        first: Original,
        home: PathBuf,
        preferences: &Preferences,
    ) -> Self {
        Self {
            sets: Sets::new(preferences, !photos.is_empty()),
            with_rejected: kept.is_empty(),
            photos,
            kept,
            home,
            file_name: None,
            if_taken: IfTaken::Update,
            preview: ExportPreview::new(first),
            wants_focus: true,
        }
    }

    /// A folder inside the photos' own is kept as a relative path, so that the next shoot gets its own.
    pub fn choose_folder(&mut self, folder: &Path) {
        self.sets.shown_mut().folder = Some(folder.strip_prefix(&self.home).unwrap_or(folder).to_owned());
    }

    pub fn choose_watermark(&mut self, image: PathBuf) {
        self.sets.shown_mut().options.watermark.get_or_insert_default().image = Some(image);
    }

    pub fn folder(&self) -> PathBuf {
        self.sets.shown().folder_in(&self.home)
    }

    fn chosen(&self) -> &[Candidate] {
        if self.with_rejected { &self.photos } else { &self.kept }
    }

    /// The name that the user gives the set's one file, made to end as the format's files do.
    fn own_name(&self, set: &Set) -> Option<String> {
        let name = self.file_name.as_ref().filter(|_| !set.is_preset())?.trim();
        let format = set.options.format;
        Some(match format_of(name) {
            _ if name.is_empty() => String::new(),
            Some(named) if named == format => name.to_owned(),
            Some(_) => Path::new(name).with_extension(format.extension()).to_string_lossy().into_owned(),
            None => format!("{name}.{}", format.extension()),
        })
    }

    /// The set's names, unless its first photos already show that they would be refused.
    fn template(&self, set: &Set) -> Result<Template, String> {
        let template: Template = set.template.trim().parse()?;
        let photos = self.chosen();
        let folder = set.folder_in(&self.home);
        let is_own_name = |Candidate { id, .. }: &Candidate| {
            folder.join(template.example(id, photos.len(), set.options.format.extension())) == id.path
        };
        if self.if_taken == IfTaken::Number {
            Ok(template)
        } else if photos.len() > 1 && !template.tells_apart() {
            Err("Every photo would get the same name. Add {name} or {number}.".to_owned())
        } else if photos.iter().take(LOOKED_AT).any(is_own_name) {
            Err("That is a photo's own name. Choose another name or folder.".to_owned())
        } else {
            Ok(template)
        }
    }

    /// What pressing Export does, if it can be pressed.
    fn exports(&self, view: ExportView<'_>) -> Option<Vec<Action>> {
        let (mut actions, mut batches) = (Vec::new(), Vec::new());
        for set in self.sets.ticked() {
            let (folder, options) = (set.folder_in(&self.home), set.options.clone());
            if let Some(name) = self.own_name(set) {
                let document = view.document.filter(|_| !name.is_empty())?;
                let inputs = document.path.iter().cloned().collect();
                let resources = view.edits.resources().clone();
                let job = ExportJob {
                    inputs,
                    ..ExportJob::new(document.edit().ready()?, folder.join(name), options, resources)
                };
                actions.push(Action::Export(SingleExport { job, photo: document.id() }.into()));
            } else {
                let mirrored = if set.flattens { Vec::new() } else { vec![self.home.clone()] };
                let naming = Naming {
                    folder,
                    template: self.template(set).ok()?,
                    mirrored,
                    is_unique: self.if_taken == IfTaken::Number,
                };
                batches.push(BatchExport { photos: self.chosen().to_vec(), naming, options, if_taken: self.if_taken });
            }
        }
        actions.extend((!batches.is_empty()).then_some(Action::ExportBatches(batches)));
        (!actions.is_empty()).then_some(actions)
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, ctx: &Context, view: ExportView<'_>, actions: &mut Vec<Action>) -> bool {
        let modal = theme::dialog("export").show(ctx, |ui| {
            ui.heading("Export");
            ui.add_space(theme::GAP);
            let columns = ui.horizontal_top(|ui| self.columns(ui, view, actions));
            ui.set_width(columns.response.rect.width());
            ui.add_space(theme::GAP);
            theme::from_right(ui, |ui| self.buttons(ui, view, actions))
        });
        !modal.inner && !modal.should_close()
    }

    fn columns(&mut self, ui: &mut Ui, view: ExportView<'_>, actions: &mut Vec<Action>) {
        ui.spacing_mut().item_spacing.x = 2.0 * theme::GAP;
        let column = |ui: &mut Ui, name: &str, width: f32, contents: &mut dyn FnMut(&mut Ui)| {
            ui.push_id(name, |ui| {
                ui.vertical(|ui| {
                    ui.set_width(width);
                    ui.spacing_mut().item_spacing.x = theme::GAP;
                    theme::within_window(ui, FRAME_HEIGHT, contents);
                })
            });
        };
        if !self.photos.is_empty() {
            column(ui, "presets", PRESETS_WIDTH, &mut |ui| {
                if self.sets.show(ui) {
                    actions.push(Action::RememberExport(self.sets.choices().into()));
                }
            });
        }
        column(ui, "options", theme::DIALOG_WIDTH, &mut |ui| {
            Grid::new("options").num_columns(2).spacing([2.0 * theme::GAP, theme::GAP]).show(ui, |ui| {
                self.destination(ui, actions);
                let source = view.document.map(|document| &document.picture.source);
                let photo_depth = self.own_name(self.sets.shown()).and(source).map(|source| source.depth);
                let options = &mut self.sets.shown_mut().options;
                finishing::show(ui, options, actions);
                options::encoding(ui, options, photo_depth, source.is_some_and(|source| source.gain_map.is_some()));
            });
        });
        column(ui, "preview", preview::WIDTH, &mut |ui| {
            self.preview.show(ui, &self.sets.shown().options, view.edits, view.renderer)
        });
    }

    /// Returns whether to close.
    fn buttons(&self, ui: &mut Ui, view: ExportView<'_>, actions: &mut Vec<Action>) -> bool {
        let verb = match self.chosen().len() {
            ..=1 => "Export photo".to_owned(),
            count => format!("Export {count} photos"),
        };
        let exports = self.exports(view);
        let is_accepted = keys::accept_button(ui, &verb, exports.is_some());
        if is_accepted {
            actions.push(Action::RememberExport(self.sets.choices().into()));
            actions.extend(exports.into_iter().flatten());
        }
        let is_cancelled = ui.button("Cancel").clicked();
        let names: Vec<&str> = self.sets.ticked().map(Set::name).collect();
        if names != [self.sets.shown().name()] {
            ui.weak(if names.is_empty() {
                "No preset is ticked.".to_owned()
            } else {
                format!("For {}", names.join(" and "))
            });
        }
        is_cancelled || is_accepted
    }

    fn destination(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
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
        let set = self.sets.shown_mut();
        let own_name = self.file_name.as_mut().filter(|_| !set.is_preset());
        let is_single = own_name.is_some();
        let name = own_name.unwrap_or(&mut set.template);
        let label = ui.label("Name");
        let field = ui.add(TextEdit::singleline(name).desired_width(f32::INFINITY)).labelled_by(label.id);
        ui.end_row();
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
            // Typing replaces the name, and leaves a file's extension.
            let stem = name.rsplit_once('.').filter(|_| is_single).map_or(&**name, |(stem, _)| stem);
            theme::select_start(ui.ctx(), field.id, stem.chars().count());
        }
        if !is_single {
            self.batch_rows(ui);
        } else if let Some(format) = format_of(name) {
            set.options.format = format;
        }
        if choice(ui, "Format", &mut self.sets.shown_mut().options.format, &Format::ALL, Format::name) && is_single {
            self.file_name = self.own_name(self.sets.shown());
        }
    }

    fn batch_rows(&mut self, ui: &mut Ui) {
        let (set, photos) = (self.sets.shown(), self.chosen());
        let example = match self.template(set) {
            Ok(template) => RichText::new(format!(
                "First: {}",
                template.example(&photos[0].id, photos.len(), set.options.format.extension())
            )),
            Err(problem) => RichText::new(problem).color(theme::ERROR),
        };
        ui.label("");
        ui.vertical(|ui| {
            ui.add(Label::new(example).wrap());
            ui.add(Label::new(RichText::new(Template::HELP).small().weak()).wrap());
        });
        ui.end_row();
        let name = |if_taken| match if_taken {
            IfTaken::Update => "Update if changed",
            IfTaken::Skip => "Skip",
            IfTaken::Replace => "Replace it",
            IfTaken::Number => "Add a number",
        };
        choice(
            ui,
            "If a file exists",
            &mut self.if_taken,
            &[IfTaken::Update, IfTaken::Skip, IfTaken::Replace, IfTaken::Number],
            name,
        );
        if self.photos.iter().any(|photo| photo.id.path.parent() != Some(&self.home)) {
            let name = |flattens| if flattens { "All in one folder" } else { "As the photos have them" };
            choice(ui, "Subfolders", &mut self.sets.shown_mut().flattens, &[false, true], name);
        }
        let rejected = self.photos.len() - self.kept.len();
        if rejected > 0 && !self.kept.is_empty() {
            let name = |with| if with { "Export too" } else { "Leave out" };
            choice(ui, &format!("{rejected} rejected"), &mut self.with_rejected, &[false, true], name);
        }
    }
}

fn format_of(name: &str) -> Option<Format> {
    Format::from_extension(Path::new(name.trim()).extension()?.to_str()?)
}
