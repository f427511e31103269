//! Where and how to export.

use std::path::{Path, PathBuf};

use egui::{Context, DragValue, Grid, Key, Label, RichText, Slider, TextEdit, Ui};

use super::action::Action;
use super::chooser::Purpose;
use super::exports::Order;
use super::theme;
use crate::document::export::{Job, MAX_LONG_EDGE, Options};
use crate::document::{Document, Photo, Template, preferences};
use crate::io::{Depth, Format, MetadataChoice, OutputSpace, Subsampling};

/// Where a batch goes until another folder is chosen, from the photos' own.
const BATCH_FOLDER: &str = "export";
const USUAL_LONG_EDGE: u32 = 2048;
/// Of the title, the buttons and the margins around the options.
const FRAME_HEIGHT: f32 = 150.0;
/// The photos whose names are checked while the dialog is open. The export checks them all.
const LOOKED_AT: usize = 50;

pub struct ExportDialog {
    /// Without any, it is for the open photo.
    photos: Vec<PathBuf>,
    /// The same without the rejected ones, and whether those are wanted all the same.
    kept: Vec<PathBuf>,
    with_rejected: bool,
    /// The photo's folder, and the way from there to the chosen one.
    home: PathBuf,
    folder: Option<PathBuf>,
    /// For a batch, the template.
    name: String,
    options: Options,
    focus: bool,
}

impl ExportDialog {
    pub fn for_one(document: &Document, home: PathBuf, settings: &preferences::Export) -> Self {
        let (name, dialog) = (document.name(), Self::for_batch(&[], home, settings));
        let stem = Path::new(&name).file_stem().unwrap_or_default().to_string_lossy();
        Self { name: format!("{stem}-edit.{}", dialog.options.format.extension()), ..dialog }
    }

    pub fn for_batch(photos: &[&Photo], home: PathBuf, settings: &preferences::Export) -> Self {
        let name = settings.name.clone().unwrap_or("{name}".to_owned());
        let kept: Vec<PathBuf> =
            photos.iter().filter(|photo| !photo.marks().rejected).map(|photo| photo.path.clone()).collect();
        let (photos, with_rejected) = (photos.iter().map(|photo| photo.path.clone()).collect(), kept.is_empty());
        Self {
            photos,
            kept,
            with_rejected,
            home,
            folder: settings.folder.clone(),
            name,
            options: settings.options(),
            focus: true,
        }
    }

    /// A folder among the photos is kept as the way there, so that the next shoot gets its own.
    pub fn choose_folder(&mut self, folder: &Path) {
        self.folder = Some(folder.strip_prefix(&self.home).unwrap_or(folder).to_owned());
    }

    fn chosen(&self) -> &[PathBuf] {
        if self.with_rejected { &self.photos } else { &self.kept }
    }

    pub fn folder(&self) -> PathBuf {
        let usual = if self.photos.is_empty() { "" } else { BATCH_FOLDER };
        self.home.join(self.folder.as_deref().unwrap_or(usual.as_ref())).components().collect()
    }

    /// The batch's names, unless its first photos already show that they would be refused.
    fn template(&self) -> Result<Template, String> {
        let (template, photos) = (self.name.trim().parse::<Template>()?, self.chosen());
        let (folder, extension) = (self.folder(), self.options.format.extension());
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
        let (folder, options) = (self.folder(), self.options.clone());
        if !self.photos.is_empty() {
            let template = self.template().ok()?;
            return Some(Action::ExportBatch(Order {
                photos: self.chosen().to_vec(),
                originals: Vec::new(),
                folder,
                template,
                options,
            }));
        }
        let document = document.filter(|_| !self.name.trim().is_empty())?;
        let (output, inputs) = (folder.join(self.file_name()), document.path.iter().cloned().collect());
        Some(Action::Export(Job { edit: document.edit(), inputs, output, options }))
    }

    fn remember(&self, settings: &mut preferences::Export) {
        settings.remember(&self.options);
        settings.folder = self.folder.clone().filter(|folder| folder.to_str().is_some());
        if !self.photos.is_empty() {
            settings.name = Some(self.name.trim().to_owned());
        }
    }

    fn named_format(&self) -> Option<Format> {
        Format::from_extension(Path::new(self.name.trim()).extension()?.to_str()?)
    }

    /// The name, made to end as the format's files do.
    fn file_name(&self) -> String {
        let (name, format) = (self.name.trim(), self.options.format);
        match self.named_format() {
            Some(named) if named == format => name.to_owned(),
            Some(_) => Path::new(name).with_extension(format.extension()).to_string_lossy().into_owned(),
            None => format!("{name}.{}", format.extension()),
        }
    }

    /// Returns whether it stays open.
    pub fn show(
        &mut self,
        ctx: &Context,
        document: Option<&Document>,
        settings: &mut preferences::Export,
        actions: &mut Vec<Action>,
    ) -> bool {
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
                    let entered = self.place(ui, actions);
                    self.size(ui);
                    self.encoding(ui, document.filter(|_| self.photos.is_empty()));
                    entered
                })
            });
            ui.add_space(2.0 * theme::GAP);
            theme::from_right(ui, |ui| {
                let action = self.action(document);
                let pressed = ui.add_enabled(action.is_some(), theme::primary(&verb)).clicked() || grid.inner;
                let accepted = pressed && action.is_some();
                if accepted {
                    self.remember(settings);
                    actions.extend(action);
                }
                ui.button("Cancel").clicked() || accepted
            })
        });
        !modal.inner && !modal.should_close()
    }

    /// Returns whether Enter was pressed in the name.
    fn place(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) -> bool {
        ui.label("Folder");
        theme::from_right(ui, |ui| {
            if ui.button("Change…").clicked() {
                actions.push(Action::Choose(Purpose::ExportFolder));
            }
            theme::from_left(ui, |ui| {
                ui.add(Label::new(RichText::new(self.folder().to_string_lossy()).weak()).truncate())
            });
        });
        ui.end_row();
        let label = ui.label("Name");
        let field = ui.add(TextEdit::singleline(&mut self.name).desired_width(f32::INFINITY)).labelled_by(label.id);
        ui.end_row();
        if std::mem::take(&mut self.focus) {
            field.request_focus();
            // Typing replaces the name, and leaves a file's extension.
            let stem =
                self.name.rsplit_once('.').filter(|_| self.photos.is_empty()).map_or(&*self.name, |(stem, _)| stem);
            theme::select_start(ui.ctx(), field.id, stem.chars().count());
        }
        if self.photos.is_empty() {
            self.options.format = self.named_format().unwrap_or(self.options.format);
        } else {
            self.batch(ui);
        }
        if choice(ui, "Format", &mut self.options.format, &Format::ALL, Format::name) && self.photos.is_empty() {
            self.name = self.file_name();
        }
        field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }

    fn batch(&mut self, ui: &mut Ui) {
        let (count, extension) = (self.chosen().len(), self.options.format.extension());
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
        if (1..self.photos.len()).contains(&self.kept.len()) {
            let label = format!("{} rejected", self.photos.len() - self.kept.len());
            choice(
                ui,
                &label,
                &mut self.with_rejected,
                &[false, true],
                |with| if with { "Export too" } else { "Leave out" },
            );
        }
    }

    fn size(&mut self, ui: &mut Ui) {
        let long_edge = &mut self.options.long_edge;
        ui.label("Size");
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.selectable_value(long_edge, None, "Full");
            ui.selectable_value(long_edge, long_edge.or(Some(USUAL_LONG_EDGE)), "Long edge at most");
            if let Some(pixels) = long_edge {
                // A field, and not a third choice.
                ui.visuals_mut().widgets.inactive.weak_bg_fill = theme::WELL;
                ui.add_space(theme::GAP / 2.0);
                ui.add(DragValue::new(pixels).range(1..=MAX_LONG_EDGE).suffix(" px")).accessible_name("Long edge");
            }
        });
        ui.end_row();
    }

    /// A batch has no one `document` whose depth to start from.
    fn encoding(&mut self, ui: &mut Ui, document: Option<&Document>) {
        let (format, options) = (self.options.format, &mut self.options);
        let own = document.map(|document| document.picture.source.depth);
        let mut depth = options.depth.or(own).map(|depth| format.nearest_depth(depth));
        let depths = own.is_none().then_some(None).into_iter().chain(format.depths().iter().copied().map(Some));
        if format.depths().len() > 1 && choice(ui, "Depth", &mut depth, &depths.collect::<Vec<_>>(), depth_name) {
            options.depth = depth;
        }
        if format == Format::WebP {
            choice(ui, "Compression", &mut options.lossless, &[false, true], |lossless| {
                if lossless { "Lossless" } else { "Lossy" }
            });
        }
        if format.has_quality() && !(format == Format::WebP && options.lossless) {
            let label = ui.label("Quality");
            ui.spacing_mut().slider_width = 240.0;
            ui.visuals_mut().widgets.inactive.bg_fill = theme::RAIL;
            ui.add(Slider::new(&mut options.quality, 1..=100).clamping(egui::SliderClamping::Always))
                .labelled_by(label.id);
            ui.end_row();
        }
        if matches!(format, Format::Jpeg | Format::Avif) {
            choice(ui, "Subsampling", &mut options.subsampling, &Subsampling::ALL, subsampling_name);
        }
        choice(ui, "Colour space", &mut options.space, &OutputSpace::ALL, space_name);
        if format != Format::Exr {
            choice(ui, "Metadata", &mut options.metadata, &MetadataChoice::ALL, metadata_name);
        }
        if !format.has_alpha() {
            let label = ui.label("Background");
            ui.horizontal(|ui| {
                ui.color_edit_button_srgb(&mut options.background).labelled_by(label.id);
                ui.weak("shows through transparency");
            });
            ui.end_row();
        }
    }
}

/// A row of the grid. Returns whether the value changed.
fn choice<T: Copy + PartialEq>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    all: &[T],
    name: fn(T) -> &'static str,
) -> bool {
    let before = *value;
    ui.label(label);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for &one in all {
            ui.selectable_value(value, one, name(one));
        }
    });
    ui.end_row();
    *value != before
}

fn depth_name(depth: Option<Depth>) -> &'static str {
    match depth {
        None => "Each photo's",
        Some(Depth::U8) => "8-bit",
        Some(Depth::U16) => "16-bit",
        Some(Depth::F32) => "32-bit float",
    }
}

fn subsampling_name(subsampling: Subsampling) -> &'static str {
    match subsampling {
        Subsampling::Auto => "By quality",
        Subsampling::S444 => "4:4:4",
        Subsampling::S422 => "4:2:2",
        Subsampling::S420 => "4:2:0",
    }
}

fn space_name(space: OutputSpace) -> &'static str {
    match space {
        OutputSpace::Srgb => "sRGB",
        OutputSpace::DisplayP3 => "Display P3",
        OutputSpace::AdobeRgb => "Adobe RGB",
        OutputSpace::ProPhoto => "ProPhoto",
        OutputSpace::Source => "Source",
    }
}

fn metadata_name(metadata: MetadataChoice) -> &'static str {
    match metadata {
        MetadataChoice::All => "All",
        MetadataChoice::NoGps => "All but location",
        MetadataChoice::None => "None",
    }
}
