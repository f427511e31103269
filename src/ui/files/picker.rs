//! The built-in file picker.

use std::path::{Path, PathBuf};

use egui::{Atom, Button, Context, Label, Rect, RichText, ScrollArea, TextEdit, Ui, vec2};

use crate::document::file_name;
use crate::io::{OPEN_EXTENSIONS, has_extension, list_folder};
use crate::ui::action::{Action, PathPurpose};
use crate::ui::library::{Thumbnails, paint_thumbnail};
use crate::ui::task::Task;
use crate::ui::widgets::{keys, search, text, theme};

const LIST_HEIGHT: f32 = 420.0;
/// Of the title, the field, the buttons and the margins around the list.
const FRAME_HEIGHT: f32 = 230.0;
const THUMBNAIL: egui::Vec2 = vec2(48.0, 36.0);

#[derive(Clone)]
struct Entry {
    path: PathBuf,
    is_folder: bool,
}

impl Entry {
    fn is_photo(&self) -> bool {
        !self.is_folder && has_extension(&self.path, OPEN_EXTENSIONS)
    }
}

/// A folder's entries, folders first, or why it cannot be read.
type Listing = Result<Vec<Entry>, String>;

/// What is on disk at a path.
#[derive(Clone, Copy)]
enum Found {
    File,
    Folder,
    Nothing,
}

/// The button that was pressed.
#[derive(PartialEq)]
enum Reply {
    Accept,
    Cancel,
}

/// The folder, or else the nearest one above it. An export's folder need not exist yet.
pub fn nearest_folder(path: &Path) -> &Path {
    path.ancestors().find(|folder| folder.is_dir()).unwrap_or(path)
}

fn list_entries(folder: &Path) -> Listing {
    Ok(list_folder(folder)?.into_iter().map(|(path, is_folder)| Entry { path, is_folder }).collect())
}

pub struct Picker {
    purpose: PathPurpose,
    folder: PathBuf,
    listing: Listing,
    listing_task: Option<Task<(PathBuf, Listing)>>,
    /// The entries that pass the file type and what is typed.
    shown: Vec<Entry>,
    selected: Option<usize>,
    /// Part of a name in the folder, or a whole path.
    typed: String,
    /// Looks at the path that the user accepted.
    accepting: Option<Task<(PathBuf, Found)>>,
    problem: Option<String>,
    all_files: bool,
    wants_focus: bool,
}

impl Picker {
    pub fn new(ctx: &Context, purpose: PathPurpose, folder: PathBuf) -> Self {
        let folder = std::path::absolute(&folder).unwrap_or(folder);
        let wanted = folder.clone();
        let list = move || {
            let folder = nearest_folder(&wanted);
            (folder.components().collect(), list_entries(folder))
        };
        Self {
            folder,
            listing: Ok(Vec::new()),
            listing_task: Some(Task::start(ctx, list)),
            shown: Vec::new(),
            selected: None,
            typed: purpose.new_name().unwrap_or_default().to_owned(),
            purpose,
            accepting: None,
            problem: None,
            all_files: false,
            wants_focus: true,
        }
    }

    pub fn is_listed(&self) -> bool {
        self.listing_task.is_none()
    }

    fn enter(&mut self, ctx: &Context, folder: PathBuf) {
        *self = Self { all_files: self.all_files, ..Self::new(ctx, self.purpose.clone(), folder) };
    }

    fn may_be_new(&self) -> bool {
        self.purpose == PathPurpose::ExportFolder || self.purpose.new_name().is_some()
    }

    /// The path that is selected or typed.
    fn path(&self) -> PathBuf {
        if let Some(row) = self.selected {
            return self.shown[row].path.clone();
        }
        match (self.typed.strip_prefix("~/"), dirs::home_dir()) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => self.folder.join(&self.typed),
        }
    }

    fn can_select(&self, entry: &Entry) -> bool {
        entry.is_folder || !self.purpose.wants_folder()
    }

    /// Typing narrows the list and selects its best entry, unless what is typed is a path or may be a new name.
    fn narrow(&mut self) {
        let query = if self.may_be_new() || self.typed.contains(std::path::is_separator) { "" } else { &self.typed };
        let wanted =
            |entry: &&Entry| entry.is_folder || self.all_files || has_extension(&entry.path, self.purpose.extensions());
        let entries = self.listing.iter().flatten().filter(wanted).cloned();
        self.shown = search::ranked(entries, query, |entry| [file_name(&entry.path), String::new()]);
        self.selected = None;
        if query.is_empty() || self.shown.is_empty() {
            return;
        }
        let best = self.shown.iter().position(|entry| entry.path.file_name() == Some(query.as_ref())).unwrap_or(0);
        if self.can_select(&self.shown[best]) {
            self.selected = Some(best);
        }
    }

    fn accept(&mut self, ctx: &Context) {
        let path = self.path();
        self.accepting = Some(Task::start(ctx, move || match path.metadata() {
            Ok(metadata) if metadata.is_dir() => (path, Found::Folder),
            Ok(_) => (path, Found::File),
            Err(_) => (path, Found::Nothing),
        }));
    }

    /// The accepted path, once it has proved to be what is wanted.
    fn poll_accepted(&mut self, ctx: &Context) -> Option<PathBuf> {
        let (path, found) = Task::finished(&mut self.accepting)?;
        match found {
            Found::Folder if !self.purpose.wants_folder() => self.enter(ctx, path),
            Found::File if self.purpose.wants_folder() => self.refuse(&path, "is not a folder"),
            Found::Nothing if !self.may_be_new() => self.refuse(&path, "does not exist"),
            // A file that is to be replaced must be in sight, with the button saying so.
            Found::File if self.may_be_new() && path.parent() != Some(&self.folder) => {
                self.enter(ctx, path.parent().unwrap_or(&path).to_owned());
                self.typed = file_name(&path);
            }
            _ => return Some(path),
        }
        None
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, ctx: &Context, thumbnails: &mut Thumbnails, actions: &mut Vec<Action>) -> bool {
        if let Some((folder, listing)) = Task::finished(&mut self.listing_task) {
            self.folder = folder;
            self.listing = listing;
            self.narrow();
        }
        if let Some(path) = self.poll_accepted(ctx) {
            actions.push(Action::UsePath(self.purpose.clone(), path));
            return false;
        }
        let modal = theme::dialog("picker").show(ctx, |ui| {
            ui.set_width(1.2 * theme::DIALOG_WIDTH);
            ui.heading(self.purpose.title());
            ui.add_space(theme::GAP);
            self.shortcut_buttons(ui);
            let opened = self.list(ui, thumbnails);
            let reply = self.footer(ui);
            if opened && self.purpose.wants_folder() {
                self.enter(ctx, self.path());
            } else if opened || reply == Some(Reply::Accept) {
                self.accept(ctx);
            }
            reply == Some(Reply::Cancel)
        });
        !modal.inner && !modal.should_close()
    }

    fn refuse(&mut self, path: &Path, why: &str) {
        self.problem = Some(format!("{} {why}.", path.display()));
        self.wants_focus = true;
    }

    fn shortcut_buttons(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            for (label, place) in [("Up", self.folder.parent().map(PathBuf::from)), ("Home", dirs::home_dir())] {
                if ui.add_enabled(place.is_some(), Button::new(label)).clicked()
                    && let Some(place) = place
                {
                    self.enter(ui.ctx(), place);
                }
            }
            ui.add(Label::new(RichText::new(self.folder.to_string_lossy()).weak()).truncate());
        });
    }

    /// Returns whether an entry was double-clicked.
    fn list(&mut self, ui: &mut Ui, thumbnails: &mut Thumbnails) -> bool {
        // Folders come first.
        let count = self.shown.iter().take_while(|entry| self.can_select(entry)).count();
        let by = search::rows_moved(ui.ctx());
        if by != 0 && count > 0 {
            self.selected = Some(self.selected.map_or(0, |row| search::moved(row, by, count)));
        }
        let has_photos = self.shown.iter().any(Entry::is_photo);
        let picture = if has_photos { THUMBNAIL } else { vec2(0.0, theme::ROW - 4.0) };
        let height = picture.y + 6.0;
        let mut opened = false;
        theme::card().fill(theme::WELL).show(ui, |ui| {
            ui.set_height(LIST_HEIGHT.min(ui.ctx().content_rect().height() - FRAME_HEIGHT).max(height));
            ui.spacing_mut().item_spacing.y = 0.0;
            match &self.listing {
                Err(problem) => {
                    ui.colored_label(theme::ERROR, text::sentence(problem));
                }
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
                if by != 0
                    && let Some(row) = self.selected
                {
                    let top = ui.cursor().min + vec2(0.0, (row as f32 - rows.start as f32) * height);
                    ui.scroll_to_rect(Rect::from_min_size(top, vec2(1.0, height)), None);
                }
                for index in rows {
                    let response = self.row(ui, index, picture, height, thumbnails);
                    if response.clicked() {
                        self.selected = Some(index);
                        self.wants_focus = true;
                        opened = response.double_clicked();
                    }
                }
            });
        });
        // Replacing a file takes the button that says so.
        opened && !self.replaces()
    }

    /// `picture` is the size of the room for a thumbnail.
    fn row(
        &self,
        ui: &mut Ui,
        index: usize,
        picture: egui::Vec2,
        height: f32,
        thumbnails: &mut Thumbnails,
    ) -> egui::Response {
        let entry = &self.shown[index];
        let kind = RichText::new(if entry.is_folder { "folder" } else { "" }).small().weak();
        let room = Atom { size: Some(picture), ..Atom::default() };
        let row = Button::selectable(self.selected == Some(index), (room, file_name(&entry.path)));
        let row = row.truncate().right_text(kind).min_size(vec2(ui.available_width(), height));
        let response = ui.add_enabled(self.can_select(entry), row);
        if entry.is_photo()
            && let Some(texture) = &thumbnails.get(&entry.path.clone().into()).texture
        {
            let frame = Rect::from_min_size(response.rect.min + vec2(6.0, 3.0), picture);
            paint_thumbnail(ui, texture, frame, picture.x);
        }
        response
    }

    fn replaces(&self) -> bool {
        let path = self.path();
        self.purpose.new_name().is_some()
            && self.listing.iter().flatten().any(|entry| entry.path == path && !entry.is_folder)
    }

    fn footer(&mut self, ui: &mut Ui) -> Option<Reply> {
        let hint = match self.purpose {
            PathPurpose::ExportFolder => "A new folder's name, or a whole path",
            _ if self.may_be_new() => "A name, or a whole path",
            _ => "Part of a name, or a whole path",
        };
        let field = TextEdit::singleline(&mut self.typed).hint_text(hint).desired_width(f32::INFINITY);
        let field = ui.add(field).accessible_name("Name or path");
        let entered = keys::was_entered(&field);
        if std::mem::take(&mut self.wants_focus) || entered {
            field.request_focus();
        }
        if field.changed() {
            self.problem = None;
            self.narrow();
        }
        if let Some(problem) = &self.problem {
            ui.add(Label::new(RichText::new(problem).color(theme::ERROR)).truncate());
        }
        let replaces = self.replaces();
        let verb = match self.purpose {
            _ if replaces => "Replace",
            PathPurpose::Trace => "Save",
            PathPurpose::Photo | PathPurpose::Folder => "Open",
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
            if cancelled { Some(Reply::Cancel) } else { accepted.then_some(Reply::Accept) }
        })
    }
}
