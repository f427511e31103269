//! The searchable list of filters.

use egui::{Button, Key, TextEdit, Ui, vec2};

use super::view::group_title;
use crate::filters::AnyFilter;
use crate::ui::action::Action;
use crate::ui::commands::synonyms;
use crate::ui::widgets::keys::{is_covered, take_key};
use crate::ui::widgets::{search, theme};

#[derive(Default)]
pub struct FilterSearch {
    query: String,
    selected: usize,
    /// False in its first frame, whose click or key opened it and must not close it.
    was_shown: bool,
}

impl FilterSearch {
    /// Returns whether it stays open.
    pub fn show(&mut self, ui: &mut Ui, filters: &[AnyFilter], actions: &mut Vec<Action>) -> bool {
        let by = if is_covered(ui.ctx()) { 0 } else { search::rows_moved(ui.ctx()) };
        let [enter, escape] = [Key::Enter, Key::Escape].map(|key| self.was_shown && take_key(ui.ctx(), key));
        let card = theme::card().stroke(egui::Stroke::new(1.0, theme::RAIL)).show(ui, |ui| {
            let field = TextEdit::singleline(&mut self.query).hint_text("Search filters").desired_width(f32::INFINITY);
            let field = ui.add(field).accessible_name("Search filters");
            if !self.was_shown {
                field.request_focus();
                field.scroll_to_me(None);
            }
            let texts = |filter: &&AnyFilter| {
                [
                    format!("{} {}", filter.title(), filter.name()),
                    format!("{} {}", filter.help(), synonyms::of_filter(filter.name(), "")),
                ]
            };
            let found = search::ranked(filters.iter(), &self.query, texts);
            self.selected = search::moved(if field.changed() { 0 } else { self.selected }, by, found.len());
            if found.is_empty() {
                ui.weak("No filter matches.");
            }
            ui.spacing_mut().item_spacing.y = 1.0;
            let mut heading = "";
            let mut chosen = if enter { found.get(self.selected).copied() } else { None };
            for (index, filter) in found.into_iter().enumerate() {
                if self.query.is_empty() && heading != group_title(filter) {
                    heading = group_title(filter);
                    ui.add_space(4.0);
                    ui.label(theme::section(heading));
                }
                let row = Button::selectable(index == self.selected, filter.title()).right_text("");
                let row = ui.add(row.min_size(vec2(ui.available_width(), 0.0))).on_hover_text(filter.help());
                if index == self.selected && by != 0 {
                    row.scroll_to_me(None);
                }
                if row.clicked() {
                    chosen = Some(filter);
                }
            }
            chosen
        });
        let dismissed = escape || (self.was_shown && card.response.clicked_elsewhere());
        self.was_shown = true;
        if let Some(filter) = card.inner {
            actions.push(Action::AddStep(filter.name().to_owned()));
        }
        card.inner.is_none() && !dismissed
    }
}
