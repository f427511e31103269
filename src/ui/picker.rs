//! The built-in file picker.

use std::path::{Path, PathBuf};

use egui::{Button, Context, Key, Label, RichText, ScrollArea, TextEdit, Ui, vec2};

use super::action::Action;
use super::chooser::Purpose;
use super::task::Task;
use super::theme;
use crate::document::{file_name, list_folder};

const LIST_HEIGHT: f32 = 300.0;

type Listing = Result<Vec<(PathBuf, bool)>, String>;

pub struct Picker {
    purpose: Purpose,
    folder: PathBuf,
    listing: Listing,
    listing_task: Option<Task<Listing>>,
    /// A name in the folder, or a whole path.
    typed: String,
    /// The clicked file, whose name `typed` may not be able to spell.
    selected: Option<PathBuf>,
    /// Finds out whether the accepted path is a folder.
    accepting: Option<Task<(PathBuf, bool)>>,
    all_files: bool,
    focus: bool,
}

impl Picker {
    pub fn new(ctx: &Context, purpose: Purpose, folder: PathBuf) -> Self {
        let folder = std::path::absolute(&folder).unwrap_or(folder);
        let listed = folder.clone();
        Self {
            purpose,
            folder,
            listing: Ok(Vec::new()),
            listing_task: Some(Task::start(ctx, move || list_folder(&listed))),
            typed: purpose.new_name().unwrap_or_default().to_owned(),
            selected: None,
            accepting: None,
            all_files: false,
            focus: true,
        }
    }

    pub fn is_listed(&self) -> bool {
        self.listing_task.is_none()
    }

    fn enter(&mut self, ctx: &Context, folder: PathBuf) {
        *self = Self { all_files: self.all_files, ..Self::new(ctx, self.purpose, folder) };
    }

    fn path(&self) -> PathBuf {
        let home = self.typed.strip_prefix("~/").zip(dirs::home_dir()).map(|(rest, home)| home.join(rest));
        self.selected.clone().or(home).unwrap_or_else(|| self.folder.join(&self.typed))
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, ctx: &Context, actions: &mut Vec<Action>) -> bool {
        if let Some(listing) = Task::finished(&mut self.listing_task) {
            self.listing = listing;
        }
        match Task::finished(&mut self.accepting) {
            Some((path, true)) if !self.purpose.wants_folder() => self.enter(ctx, path),
            // A file that is to be replaced must be in sight, with the button saying so.
            Some((path, false)) if self.purpose.new_name().is_some() && path.parent() != Some(&self.folder) => {
                self.enter(ctx, path.parent().unwrap_or(&path).to_owned());
                self.typed = file_name(&path);
            }
            Some((path, _)) => {
                actions.push(Action::Chosen(self.purpose, path));
                return false;
            }
            None => {}
        }
        let modal = theme::dialog("picker").show(ctx, |ui| {
            ui.set_width(1.2 * theme::DIALOG_WIDTH);
            ui.heading(self.purpose.title());
            ui.add_space(theme::GAP);
            self.places(ui);
            let opened = self.list(ui);
            let (accepted, cancelled) = self.footer(ui);
            if opened && self.purpose.wants_folder() {
                self.enter(ctx, self.path());
            } else if opened || accepted {
                let path = self.path();
                self.accepting = Some(Task::start(ctx, move || (path.clone(), path.is_dir())));
            }
            cancelled
        });
        !modal.inner && !modal.should_close()
    }

    fn places(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            for (label, place) in [("Up", self.folder.parent().map(PathBuf::from)), ("Home", dirs::home_dir())] {
                if let (true, Some(place)) = (ui.add_enabled(place.is_some(), Button::new(label)).clicked(), place) {
                    self.enter(ui.ctx(), place);
                }
            }
            ui.add(Label::new(RichText::new(self.folder.to_string_lossy()).weak()).truncate());
        });
    }

    /// Returns whether an entry was double-clicked.
    fn list(&mut self, ui: &mut Ui) -> bool {
        let wanted = |path: &Path| {
            path.extension()
                .is_some_and(|found| self.purpose.extensions().iter().any(|one| found.eq_ignore_ascii_case(one)))
        };
        let entries: Vec<&(PathBuf, bool)> =
            self.listing.iter().flatten().filter(|(path, folder)| *folder || self.all_files || wanted(path)).collect();
        let (mut clicked, mut opened) = (None, false);
        theme::card().fill(theme::WELL).show(ui, |ui| {
            ui.set_height(LIST_HEIGHT.min(ui.ctx().content_rect().height() / 2.0));
            ui.spacing_mut().item_spacing.y = 0.0;
            match &self.listing {
                Err(problem) => drop(ui.colored_label(theme::ERROR, problem)),
                Ok(_) if entries.is_empty() && self.is_listed() => drop(ui.weak("Nothing here to choose.")),
                Ok(_) => {}
            }
            let height = theme::ROW + 2.0;
            ScrollArea::vertical().id_salt(&self.folder).auto_shrink(false).show_rows(
                ui,
                height,
                entries.len(),
                |ui, rows| {
                    for (path, is_folder) in &entries[rows] {
                        let row = Button::selectable(self.selected.as_ref() == Some(path), file_name(path)).truncate();
                        let row = row.right_text(RichText::new(if *is_folder { "folder" } else { "" }).small().weak());
                        let response = ui.add(row.min_size(vec2(ui.available_width(), height)));
                        if response.clicked() {
                            (clicked, opened) = (Some(path.clone()), response.double_clicked());
                        }
                    }
                },
            );
        });
        if let Some(path) = clicked {
            (self.typed, self.selected, self.focus) = (file_name(&path), Some(path), true);
        }
        opened
    }

    /// Whether the choice was accepted, and whether it was cancelled.
    fn footer(&mut self, ui: &mut Ui) -> (bool, bool) {
        let field =
            TextEdit::singleline(&mut self.typed).hint_text("A name, or a whole path").desired_width(f32::INFINITY);
        let field = ui.add(field).accessible_name("Name or path");
        let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if std::mem::take(&mut self.focus) {
            field.request_focus();
        }
        if field.changed() {
            self.selected = None;
        }
        let path = self.path();
        let replaces = self.purpose.new_name().is_some()
            && self.listing.iter().flatten().any(|(entry, folder)| *entry == path && !folder);
        let verb = match self.purpose {
            _ if replaces => "Replace",
            Purpose::Trace => "Save",
            Purpose::Photo | Purpose::Folder => "Open",
            _ => "Choose",
        };
        let ready = (!self.typed.is_empty() || self.purpose.wants_folder()) && self.is_listed();
        ui.add_space(theme::GAP);
        theme::from_right(ui, |ui| {
            let accepted = ui.add_enabled(ready, theme::primary(verb)).clicked() || (entered && ready && !replaces);
            let cancelled = ui.button("Cancel").clicked();
            theme::from_left(ui, |ui| ui.checkbox(&mut self.all_files, "Show all files"));
            (accepted, cancelled)
        })
    }
}
