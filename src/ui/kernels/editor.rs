//! The window in which a kernel's source is edited.

use std::path::PathBuf;

use egui::{Button, Context, Label, RichText, ScrollArea, TextEdit, TextStyle, Ui, Window, pos2};
use egui_extras::syntax_highlighting::{CodeTheme, highlight};

use super::problems::shortened;
use crate::document::file_name;
use crate::ui::action::{Action, KernelAction};
use crate::ui::widgets::theme;

const SIZE: egui::Vec2 = egui::vec2(600.0, 340.0);
const GUTTER: f32 = 28.0;

pub struct Editor {
    pub file: PathBuf,
    text: String,
    /// The file's text when it was last read or written.
    stored: String,
    /// The text that is being written from here.
    saving: Option<String>,
    /// Another program saved the file while there were changes here.
    outdated: bool,
    pub open: bool,
}

impl Editor {
    pub fn new(file: PathBuf, text: String) -> Self {
        Self { file, stored: text.clone(), text, saving: None, outdated: false, open: true }
    }

    pub fn is_changed(&self) -> bool {
        self.text != self.stored
    }

    /// The text to write. It counts as saved once it has been read back.
    pub fn begin_saving(&mut self) -> String {
        self.saving.insert(self.text.clone()).clone()
    }

    /// Takes in what the file holds now, unless that would lose what was typed.
    pub fn follow(&mut self, text: String) {
        let is_own_save = self.saving.take_if(|saved| *saved == text).is_some();
        if !self.is_changed() {
            self.text.clone_from(&text);
        }
        let was_saved_elsewhere = !is_own_save && (self.outdated || text != self.stored);
        self.outdated = was_saved_elsewhere && self.text != text;
        self.stored = text;
    }

    pub fn id(&self) -> egui::Id {
        egui::Id::unique(("kernel source", &self.file))
    }

    pub fn show(&mut self, ctx: &Context, canvas: egui::Rect, problem: Option<&str>, actions: &mut Vec<Action>) {
        let mut open = self.open;
        // Beside the profiler, which shows what the kernel costs.
        let size = SIZE.min(canvas.shrink(2.0 * theme::GAP).size());
        let corner = canvas.right_bottom() - size - egui::Vec2::splat(2.0 * theme::GAP);
        let window = Window::new(file_name(&self.file)).id(self.id().with("window")).open(&mut open).collapsible(false);
        window.default_size(size).default_pos(corner).show(ctx, |ui| {
            theme::from_right(ui, |ui| {
                let save = ui.add_enabled(self.is_changed(), theme::primary("Save")).on_hover_text("Ctrl+S");
                if save.clicked() {
                    actions.push(Action::Kernel(KernelAction::Save(self.file.clone())));
                }
                if ui.add_enabled(self.is_changed(), Button::new("Revert")).clicked() {
                    self.text = self.stored.clone();
                    self.outdated = false;
                }
                theme::from_left(ui, |ui| {
                    ui.add(Label::new(RichText::new(self.file.display().to_string()).weak()).truncate())
                });
            });
            if self.outdated {
                ui.colored_label(
                    theme::ACCENT,
                    "Another program has saved this file. Revert shows that version, and Save replaces it.",
                );
            }
            egui::Panel::bottom(self.id().with("problem")).frame(egui::Frame::new().inner_margin(4)).show(ui, |ui| {
                let text = match problem {
                    Some(problem) => RichText::new(shortened(problem, &self.file, 4)).monospace().color(theme::ERROR),
                    None if self.is_changed() => RichText::new("Save to see it on the photo.").weak(),
                    None => RichText::new("Saved.").weak(),
                };
                ui.add(Label::new(text).wrap().selectable(true));
            });
            ScrollArea::both().auto_shrink(false).show(ui, |ui| self.source(ui, problem));
        });
        self.open = open;
    }

    fn source(&mut self, ui: &mut Ui, problem: Option<&str>) {
        let id = self.id();
        let colors = CodeTheme::from_style(ui.style());
        // Each line of a problem reads FILE:LINE:COLUMN: message.
        let path = format!("{}:", self.file.display());
        let line_of = |message: &str| message.strip_prefix(&path)?.split(':').next()?.parse::<usize>().ok();
        let wrong: Vec<usize> = problem.iter().flat_map(|problem| problem.lines()).filter_map(line_of).collect();
        let mut layout = |ui: &Ui, text: &dyn egui::TextBuffer, _: f32| {
            let job = highlight(ui.ctx(), ui.style(), &colors, text.as_str(), "c");
            ui.fonts_mut(|fonts| fonts.layout_job(job))
        };
        ui.horizontal_top(|ui| {
            ui.add_space(GUTTER);
            let edit =
                TextEdit::multiline(&mut self.text).id(id).code_editor().desired_rows(18).desired_width(f32::INFINITY);
            let output = edit.layouter(&mut layout).show(ui);
            output.response.response.clone().accessible_name("Kernel source");
            for (number, row) in (1..).zip(&output.galley.rows) {
                let line = row.rect().translate(output.galley_pos.to_vec2());
                let is_wrong = wrong.contains(&number);
                let font = TextStyle::Monospace.resolve(ui.style());
                let color = if is_wrong { theme::ERROR } else { theme::DIM };
                ui.painter().text(
                    pos2(output.galley_pos.x - 10.0, line.center().y),
                    egui::Align2::RIGHT_CENTER,
                    number,
                    font,
                    color,
                );
                if is_wrong {
                    ui.painter().hline(line.x_range(), line.bottom(), (1.0, theme::ERROR));
                }
            }
        });
    }
}
