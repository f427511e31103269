//! The folders around the open one. Each is listed in the background when it is unfolded.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{RichText, Ui};

use crate::document::file_name;
use crate::io::list_folder;
use crate::ui::action::Action;
use crate::ui::task::Task;
use crate::ui::widgets::{rows, theme};

const INDENT: f32 = 12.0;
/// An older listing is renewed when the tree is next drawn, so that new folders appear.
const FRESH: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct FolderTree {
    root: PathBuf,
    unfolded: HashSet<PathBuf>,
    subfolders: HashMap<PathBuf, Vec<PathBuf>>,
    /// When each was last asked for.
    listed_at: HashMap<PathBuf, Instant>,
    listings: Vec<Task<(PathBuf, Vec<PathBuf>)>>,
    /// The open folder's row has yet to be scrolled to.
    is_revealing: bool,
}

impl FolderTree {
    /// Brings this folder into the tree, and has the tree listed anew.
    pub fn reveal(&mut self, folder: &Path) {
        if self.root.as_os_str().is_empty() || !folder.starts_with(&self.root) {
            self.root = folder.parent().unwrap_or(folder).to_owned();
        }
        self.unfolded.extend(folder.ancestors().map(PathBuf::from));
        self.listed_at.clear();
        self.is_revealing = true;
    }

    pub fn show(&mut self, ui: &mut Ui, open: Option<&Path>, actions: &mut Vec<Action>) {
        self.subfolders.extend(Task::all_finished(&mut self.listings));
        ui.spacing_mut().item_spacing = egui::Vec2::ZERO;
        if let Some(parent) = self.root.parent().map(PathBuf::from)
            && rows::list_row(ui, false, RichText::new(format!("Up to {}", file_name(&parent))).weak()).clicked()
        {
            self.root = parent;
        }
        self.branch(ui, &self.root.clone(), 0.0, open, actions);
    }

    fn branch(&mut self, ui: &mut Ui, folder: &Path, indent: f32, open: Option<&Path>, actions: &mut Vec<Action>) {
        let is_unfolded = self.unfolded.contains(folder);
        let is_stale = |at: &Instant| at.elapsed() > FRESH && self.listings.is_empty();
        if is_unfolded && self.listed_at.get(folder).is_none_or(is_stale) {
            self.list(ui.ctx(), folder.to_owned());
        }
        let name = file_name(folder);
        ui.horizontal(|ui| {
            ui.add_space(indent);
            if rows::fold_button(ui, is_unfolded, &name) && !self.unfolded.remove(folder) {
                self.unfolded.insert(folder.to_owned());
                self.listed_at.remove(folder);
            }
            let is_open = open == Some(folder);
            let text = RichText::new(&name).color(if is_open { theme::BRIGHT } else { theme::TEXT });
            let row = rows::list_row(ui, is_open, text).accessible_name(format!("Folder {name}"));
            if is_open && std::mem::take(&mut self.is_revealing) {
                row.scroll_to_me(None);
            }
            if row.clicked() {
                actions.push(Action::Open(vec![folder.to_owned()]));
            }
        });
        for inner in self.subfolders.get(folder).filter(|_| is_unfolded).cloned().unwrap_or_default() {
            self.branch(ui, &inner, indent + INDENT, open, actions);
        }
    }

    fn list(&mut self, ctx: &egui::Context, folder: PathBuf) {
        self.listed_at.insert(folder.clone(), Instant::now());
        self.listings.push(Task::start(ctx, move || {
            let entries = list_folder(&folder).unwrap_or_default().into_iter();
            (folder, entries.filter_map(|(path, is_folder)| is_folder.then_some(path)).collect())
        }));
    }
}
