//! The searchable list of filters.

use egui::{Button, Key, TextEdit, Ui, vec2};

use crate::filters::{self, Filter};
use crate::ui::action::Action;
use crate::ui::command::{is_covered, take_key};
use crate::ui::{search, theme};

#[derive(Default)]
pub struct AddStep {
    query: String,
    selected: usize,
    shown: bool,
}

impl AddStep {
    /// Returns whether it stays open.
    pub fn show(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) -> bool {
        let by = if is_covered(ui.ctx()) { 0 } else { search::rows_moved(ui.ctx()) };
        let [enter, escape] = [Key::Enter, Key::Escape].map(|key| self.shown && take_key(ui.ctx(), key));
        let card = theme::card().stroke(egui::Stroke::new(1.0, theme::RAIL)).show(ui, |ui| {
            let field = TextEdit::singleline(&mut self.query).hint_text("Search filters").desired_width(f32::INFINITY);
            let field = ui.add(field).accessible_name("Search filters");
            if !self.shown {
                field.request_focus();
                field.scroll_to_me(None);
            }
            let texts = |filter: &&Filter| [format!("{} {}", filter.title, filter.name), filter.help.to_owned()];
            let found = search::ranked(filters::listed(), &self.query, texts);
            self.selected = search::moved(if field.changed() { 0 } else { self.selected }, by, found.len());
            if found.is_empty() {
                ui.weak("No filter matches.");
            }
            ui.spacing_mut().item_spacing.y = 1.0;
            let mut heading = "";
            let mut chosen = found.get(self.selected).filter(|_| enter).copied();
            for (index, filter) in found.into_iter().enumerate() {
                let group = filters::GROUPS
                    .iter()
                    .find(|group| group.filters.contains(&filter))
                    .map_or("Your kernels", |group| group.title);
                if self.query.is_empty() && std::mem::replace(&mut heading, group) != group {
                    ui.add_space(4.0);
                    ui.label(theme::section(group));
                }
                let row = Button::selectable(index == self.selected, filter.title).right_text("");
                let row = ui.add(row.min_size(vec2(ui.available_width(), 0.0))).on_hover_text(filter.help);
                if index == self.selected && by != 0 {
                    row.scroll_to_me(None);
                }
                if row.clicked() {
                    chosen = Some(filter);
                }
            }
            chosen
        });
        let dismissed = escape || (self.shown && card.response.clicked_elsewhere());
        self.shown = true;
        actions.extend(card.inner.map(Action::Add));
        card.inner.is_none() && !dismissed
    }
}
