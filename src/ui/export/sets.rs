//! The export dialog's presets. Each that is ticked gets its own set of files.

use std::path::{Path, PathBuf};

use egui::{Checkbox, TextEdit, Ui};

use crate::document::export::Options;
use crate::document::preferences::{ExportPreferences, ExportPreset};
use crate::document::{BATCH_FOLDER, Preferences};
use crate::ui::action::ExportChoices;
use crate::ui::widgets::icon::{self, Icon};
use crate::ui::widgets::{keys, rows, theme};

#[derive(Clone)]
pub struct Set {
    /// Empty for the one that is no preset.
    title: String,
    /// Where to export. A relative path starts at the photos' own folder.
    pub folder: Option<PathBuf>,
    pub template: String,
    pub options: Options,
    pub flattens: bool,
    is_ticked: bool,
    /// What was remembered when the dialog opened.
    settings: ExportPreferences,
}

impl Set {
    fn new(ExportPreset { title, settings }: ExportPreset, ticked: &[String]) -> Self {
        Self {
            is_ticked: ticked.contains(&title),
            title,
            folder: settings.folder.clone(),
            template: settings.name.clone().unwrap_or("{name}".to_owned()),
            options: settings.options(),
            flattens: settings.flattens,
            settings,
        }
    }

    pub fn is_preset(&self) -> bool {
        !self.title.is_empty()
    }

    pub fn name(&self) -> &str {
        if self.is_preset() { &self.title } else { "Custom" }
    }

    pub fn folder_in(&self, home: &Path) -> PathBuf {
        home.join(self.folder.as_deref().unwrap_or(BATCH_FOLDER.as_ref())).components().collect()
    }

    fn to_preset(&self) -> ExportPreset {
        let mut settings = self.settings.clone();
        settings.remember(&self.options);
        // JSON cannot hold a path that is not UTF-8.
        settings.folder = self.folder.clone().filter(|folder| folder.to_str().is_some());
        settings.name = Some(self.template.trim().to_owned()).filter(|name| name != "{name}");
        settings.flattens = self.flattens;
        ExportPreset { title: self.title.clone(), settings }
    }
}

pub struct Sets {
    /// The first is no preset.
    all: Vec<Set>,
    /// The one whose options show.
    shown: usize,
    /// The first is ticked only because no other was. It gives way to a preset.
    is_custom_assumed: bool,
    new_title: String,
}

impl Sets {
    pub fn new(preferences: &Preferences, offers_presets: bool) -> Self {
        let custom = ExportPreset { title: String::new(), settings: preferences.export.clone() };
        let presets = preferences.all_export_presets();
        let ticked = if offers_presets { &preferences.ticked_presets[..] } else { &[] };
        let mut all: Vec<Set> = [custom].into_iter().chain(presets).map(|preset| Set::new(preset, ticked)).collect();
        let shown = all.iter().position(|set| set.is_ticked).unwrap_or(0);
        let is_custom_assumed = !std::mem::replace(&mut all[shown].is_ticked, true);
        Self { all, shown, is_custom_assumed, new_title: String::new() }
    }

    pub fn shown(&self) -> &Set {
        &self.all[self.shown]
    }

    pub fn shown_mut(&mut self) -> &mut Set {
        &mut self.all[self.shown]
    }

    pub fn ticked(&self) -> impl Iterator<Item = &Set> {
        self.all.iter().filter(|set| set.is_ticked)
    }

    pub fn choices(&self) -> ExportChoices {
        let mut ticked: Vec<String> = self.ticked().map(|set| set.title.clone()).collect();
        if ticked == [""] {
            ticked.clear();
        }
        ExportChoices {
            custom: self.all[0].to_preset().settings,
            presets: self.all[1..].iter().map(Set::to_preset).collect(),
            ticked,
        }
    }

    /// Returns whether a preset was added or deleted.
    pub fn show(&mut self, ui: &mut Ui) -> bool {
        ui.label(theme::section("Presets"));
        let mut deleted = None;
        for index in 0..self.all.len() {
            ui.push_id(index, |ui| {
                theme::from_right(ui, |ui| {
                    let name = self.all[index].name().to_owned();
                    let is_own = index > ExportPreset::built_in().len();
                    if is_own && rows::delete_button(ui, &name) {
                        deleted = Some(index);
                    }
                    theme::from_left(ui, |ui| self.row(ui, index, &name));
                })
            });
        }
        if let Some(index) = deleted {
            self.all.remove(index);
            self.choose_only(0);
        }
        ui.label(egui::RichText::new("Tick several to make them all at once.").small().weak());
        self.new_preset_field(ui) || deleted.is_some()
    }

    fn row(&mut self, ui: &mut Ui, index: usize, name: &str) {
        ui.spacing_mut().item_spacing.x = 0.0;
        let tick = ui
            .add(Checkbox::without_text(&mut self.all[index].is_ticked))
            .accessible_name(format!("Export for {name}"));
        let row = rows::list_row(ui, index == self.shown, name);
        let replaces_custom = tick.changed() && std::mem::take(&mut self.is_custom_assumed) && index > 0;
        if replaces_custom || (row.clicked() && self.ticked().count() < 2) {
            self.choose_only(index);
        } else if row.clicked() || (tick.changed() && self.all[index].is_ticked) {
            self.shown = index;
        }
        // So that Enter exports next.
        for clicked in [tick, row].into_iter().filter(|response| response.clicked_by(egui::PointerButton::Primary)) {
            clicked.surrender_focus();
        }
    }

    fn choose_only(&mut self, index: usize) {
        for (other, set) in self.all.iter_mut().enumerate() {
            set.is_ticked = other == index;
        }
        self.is_custom_assumed = false;
        self.shown = index;
    }

    /// Returns whether it has made a preset of the options that show.
    fn new_preset_field(&mut self, ui: &mut Ui) -> bool {
        let is_asked = theme::from_right(ui, |ui| {
            let button = icon::button(ui, Icon::Duplicate, "Save these options as a preset");
            let field = TextEdit::singleline(&mut self.new_title).hint_text("New preset").desired_width(f32::INFINITY);
            let field = ui.add(field).accessible_name("Name of a new export preset");
            if button.clicked() && self.new_title.trim().is_empty() {
                field.request_focus();
            }
            // It must not start the export too.
            button.clicked()
                || (keys::was_entered(&field)
                    && ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Enter)))
        });
        let title = self.new_title.trim().to_owned();
        if !is_asked || title.is_empty() {
            return false;
        }
        // With a folder of its own, or its files would be in the way of those of the preset that it came from.
        let folder = Path::new(BATCH_FOLDER).join(title.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-"));
        let folder = self.shown().folder.clone().filter(|chosen| !chosen.starts_with(BATCH_FOLDER)).unwrap_or(folder);
        let set = Set { title, folder: Some(folder), ..self.shown().clone() };
        let index = self.all.iter().position(|other| other.title == set.title).unwrap_or(self.all.len());
        self.all.splice(index..self.all.len().min(index + 1), [set]);
        self.choose_only(index);
        self.new_title.clear();
        true
    }
}
