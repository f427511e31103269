//! Where and how to export.

use std::path::{Path, PathBuf};

use egui::{Context, Grid, Key, Label, RichText, Slider, TextEdit, Ui};

use super::action::Action;
use super::chooser::Purpose;
use super::theme;
use crate::document::Document;
use crate::document::export::{Job, Options};
use crate::io::{Depth, Format, MetadataChoice, OutputSpace, Subsampling};

pub struct ExportDialog {
    pub folder: PathBuf,
    name: String,
    options: Options,
    focus: bool,
}

impl ExportDialog {
    pub fn new(document: &Document, folder: PathBuf, options: Options) -> Self {
        let name = document.name();
        let stem = Path::new(&name).file_stem().unwrap_or_default().to_string_lossy();
        Self {
            folder,
            name: format!("{stem}-edit.{}", options.format.extension()),
            options: Options { overwrite: false, ..options },
            focus: true,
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
    pub fn show(&mut self, ctx: &Context, document: &Document, actions: &mut Vec<Action>) -> bool {
        let modal = theme::dialog("export").show(ctx, |ui| {
            ui.set_width(theme::DIALOG_WIDTH);
            ui.heading("Export");
            ui.add_space(theme::GAP);
            let grid = Grid::new("options").num_columns(2).spacing([2.0 * theme::GAP, theme::GAP]).show(ui, |ui| {
                let entered = self.place(ui, actions);
                self.encoding(ui, document);
                entered
            });
            ui.add_space(2.0 * theme::GAP);
            theme::from_right(ui, |ui| {
                let named = !self.name.trim().is_empty();
                let accepted = ui.add_enabled(named, theme::primary("Export photo")).clicked() || (grid.inner && named);
                if accepted {
                    let (output, inputs) =
                        (self.folder.join(self.file_name()), document.path.iter().cloned().collect());
                    actions.push(Action::Export(Job {
                        edit: document.edit(),
                        inputs,
                        output,
                        options: self.options.clone(),
                    }));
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
                ui.add(Label::new(RichText::new(self.folder.to_string_lossy()).weak()).truncate())
            });
        });
        ui.end_row();
        let label = ui.label("Name");
        let field = ui.add(TextEdit::singleline(&mut self.name).desired_width(f32::INFINITY)).labelled_by(label.id);
        ui.end_row();
        if std::mem::take(&mut self.focus) {
            field.request_focus();
        }
        self.options.format = self.named_format().unwrap_or(self.options.format);
        if choice(ui, "Format", &mut self.options.format, &Format::ALL, Format::name) {
            self.name = self.file_name();
        }
        field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }

    fn encoding(&mut self, ui: &mut Ui, document: &Document) {
        let options = &mut self.options;
        let (format, mut depth) = (options.format, options.encoding(&document.picture.source).depth);
        if format.depths().len() > 1 && choice(ui, "Depth", &mut depth, format.depths(), depth_name) {
            options.depth = Some(depth);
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

fn depth_name(depth: Depth) -> &'static str {
    match depth {
        Depth::U8 => "8-bit",
        Depth::U16 => "16-bit",
        Depth::F32 => "32-bit float",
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
