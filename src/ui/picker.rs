//! The built-in file picker.

use std::path::{Path, PathBuf};

use egui::{Atom, Button, Context, Key, Label, Rect, RichText, ScrollArea, TextEdit, Ui, vec2};

use super::action::Action;
use super::browser::{Thumbnails, paint_thumbnail};
use super::chooser::{Purpose, nearest_folder};
use super::task::Task;
use super::{notices, search, theme};
use crate::document::file_name;
use crate::io::{OPEN_EXTENSIONS, has_extension, list_folder};

const LIST_HEIGHT: f32 = 420.0;
/// Of the title, the field, the buttons and the margins around the list.
const FRAME_HEIGHT: f32 = 230.0;
const THUMBNAIL: egui::Vec2 = vec2(48.0, 36.0);

/// A path, and whether it is a folder.
type Entry = (PathBuf, bool);
type Listing = Result<Vec<Entry>, String>;

pub struct Picker {
    purpose: Purpose,
    folder: PathBuf,
    listing: Listing,
    listing_task: Option<Task<(PathBuf, Listing)>>,
    /// The entries that pass the file type and what is typed.
    shown: Vec<Entry>,
    selected: Option<usize>,
    /// Part of a name in the folder, or a whole path.
    typed: String,
    /// Finds out whether the accepted path exists, and whether it is a folder.
    accepting: Option<Task<(PathBuf, Option<bool>)>>,
    problem: Option<String>,
    all_files: bool,
    focus: bool,
}

impl Picker {
    pub fn new(ctx: &Context, purpose: Purpose, folder: PathBuf) -> Self {
        let folder = std::path::absolute(&folder).unwrap_or(folder);
        let wanted = folder.clone();
        let list = move || {
            let folder = nearest_folder(&wanted);
            (folder.components().collect(), list_folder(folder))
        };
        Self {
            purpose,
            folder,
            listing: Ok(Vec::new()),
            listing_task: Some(Task::start(ctx, list)),
            shown: Vec::new(),
            selected: None,
            typed: purpose.new_name().unwrap_or_default().to_owned(),
            accepting: None,
            problem: None,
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

    fn may_be_new(&self) -> bool {
        self.purpose == Purpose::ExportFolder || self.purpose.new_name().is_some()
    }

    fn path(&self) -> PathBuf {
        let home = self.typed.strip_prefix("~/").zip(dirs::home_dir()).map(|(rest, home)| home.join(rest));
        self.selected.map(|row| self.shown[row].0.clone()).or(home).unwrap_or_else(|| self.folder.join(&self.typed))
    }

    /// Typing narrows the list and selects its best entry, unless what is typed is a path or may be a new name.
    fn narrow(&mut self) {
        let query = if self.may_be_new() || self.typed.contains(std::path::is_separator) { "" } else { &self.typed };
        let wanted =
            |(path, is_folder): &&Entry| *is_folder || self.all_files || has_extension(path, self.purpose.extensions());
        let entries = self.listing.iter().flatten().filter(wanted).cloned();
        self.shown = search::ranked(entries, query, |(path, _)| [file_name(path), String::new()]);
        let named = self.shown.iter().position(|(path, _)| path.file_name() == Some(query.as_ref()));
        self.selected = named.or((!query.is_empty() && !self.shown.is_empty()).then_some(0));
        self.selected.take_if(|row| self.purpose.wants_folder() && !self.shown[*row].1);
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, ctx: &Context, thumbnails: &mut Thumbnails, actions: &mut Vec<Action>) -> bool {
        if let Some(listed) = Task::finished(&mut self.listing_task) {
            (self.folder, self.listing) = listed;
            self.narrow();
        }
        match Task::finished(&mut self.accepting) {
            Some((path, Some(true))) if !self.purpose.wants_folder() => self.enter(ctx, path),
            Some((path, Some(false))) if self.purpose.wants_folder() => self.refuse(&path, "is not a folder"),
            Some((path, None)) if !self.may_be_new() => self.refuse(&path, "does not exist"),
            // A file that is to be replaced must be in sight, with the button saying so.
            Some((path, Some(false))) if self.may_be_new() && path.parent() != Some(&self.folder) => {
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
            let opened = self.list(ui, thumbnails);
            let (accepted, cancelled) = self.footer(ui);
            if opened && self.purpose.wants_folder() {
                self.enter(ctx, self.path());
            } else if opened || accepted {
                let path = self.path();
                self.accepting =
                    Some(Task::start(ctx, move || (path.clone(), path.metadata().ok().map(|file| file.is_dir()))));
            }
            cancelled
        });
        !modal.inner && !modal.should_close()
    }

    fn refuse(&mut self, path: &Path, why: &str) {
        (self.problem, self.focus) = (Some(format!("{} {why}.", path.display())), true);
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
    fn list(&mut self, ui: &mut Ui, thumbnails: &mut Thumbnails) -> bool {
        // Folders come first.
        let count = self.shown.iter().take_while(|(_, is_folder)| *is_folder || !self.purpose.wants_folder()).count();
        let by = search::rows_moved(ui.ctx());
        if by != 0 && count > 0 {
            self.selected = Some(self.selected.map_or(0, |row| search::moved(row, by, count)));
        }
        let has_photos = self.shown.iter().any(|(path, is_folder)| !is_folder && has_extension(path, OPEN_EXTENSIONS));
        let picture = if has_photos { THUMBNAIL } else { vec2(0.0, theme::ROW - 4.0) };
        let (height, mut opened) = (picture.y + 6.0, false);
        theme::card().fill(theme::WELL).show(ui, |ui| {
            ui.set_height(LIST_HEIGHT.min(ui.ctx().content_rect().height() - FRAME_HEIGHT).max(height));
            ui.spacing_mut().item_spacing.y = 0.0;
            match &self.listing {
                Err(problem) => drop(ui.colored_label(theme::ERROR, notices::sentence(problem))),
                Ok(_) if self.shown.is_empty() && self.is_listed() => {
                    ui.weak(if self.typed.is_empty() || self.may_be_new() {
                        "Nothing here."
                    } else {
                        "Nothing matches."
                    });
                }
                Ok(_) => {}
            }
            let area = ScrollArea::vertical().id_salt((&self.folder, self.shown.len())).auto_shrink(false);
            area.show_rows(ui, height, self.shown.len(), |ui, rows| {
                if let Some(row) = self.selected.filter(|_| by != 0) {
                    let top = ui.cursor().min + vec2(0.0, (row as f32 - rows.start as f32) * height);
                    ui.scroll_to_rect(Rect::from_min_size(top, vec2(1.0, height)), None);
                }
                for index in rows {
                    let (path, is_folder) = &self.shown[index];
                    let kind = RichText::new(if *is_folder { "folder" } else { "" }).small().weak();
                    let row = Button::selectable(
                        self.selected == Some(index),
                        (Atom { size: Some(picture), ..Atom::default() }, file_name(path)),
                    );
                    let row = row.truncate().right_text(kind).min_size(vec2(ui.available_width(), height));
                    let response = ui.add_enabled(*is_folder || !self.purpose.wants_folder(), row);
                    if !is_folder
                        && has_extension(path, OPEN_EXTENSIONS)
                        && let Some(texture) = &thumbnails.get(path).texture
                    {
                        paint_thumbnail(
                            ui,
                            texture,
                            Rect::from_min_size(response.rect.min + vec2(6.0, 3.0), picture),
                            picture.x,
                        );
                    }
                    if response.clicked() {
                        (self.selected, self.focus, opened) = (Some(index), true, response.double_clicked());
                    }
                }
            });
        });
        // Replacing a file takes the button that says so.
        opened && !self.replaces()
    }

    fn replaces(&self) -> bool {
        let path = self.path();
        self.purpose.new_name().is_some()
            && self.listing.iter().flatten().any(|(entry, folder)| *entry == path && !folder)
    }

    /// Whether the choice was accepted, and whether it was cancelled.
    fn footer(&mut self, ui: &mut Ui) -> (bool, bool) {
        let hint = match self.purpose {
            Purpose::ExportFolder => "A new folder's name, or a whole path",
            _ if self.may_be_new() => "A name, or a whole path",
            _ => "Part of a name, or a whole path",
        };
        let field = TextEdit::singleline(&mut self.typed).hint_text(hint).desired_width(f32::INFINITY);
        let field = ui.add(field).accessible_name("Name or path");
        let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if std::mem::take(&mut self.focus) || entered {
            field.request_focus();
        }
        if field.changed() {
            self.problem = None;
            self.narrow();
        }
        self.problem
            .iter()
            .for_each(|problem| _ = ui.add(Label::new(RichText::new(problem).color(theme::ERROR)).truncate()));
        let replaces = self.replaces();
        let verb = match self.purpose {
            _ if replaces => "Replace",
            Purpose::Trace => "Save",
            Purpose::Photo | Purpose::Folder => "Open",
            _ => "Choose",
        };
        let ready =
            (!self.typed.is_empty() || self.selected.is_some() || self.purpose.wants_folder()) && self.is_listed();
        ui.add_space(theme::GAP);
        theme::from_right(ui, |ui| {
            let accepted = ui.add_enabled(ready, theme::primary(verb)).clicked() || (entered && ready && !replaces);
            let cancelled = ui.button("Cancel").clicked();
            if theme::from_left(ui, |ui| ui.checkbox(&mut self.all_files, "Show all files")).changed() {
                self.narrow();
            }
            (accepted, cancelled)
        })
    }
}
