//! The searchable list of filters.

use egui::{Button, Key, Modifiers, TextEdit, Ui, vec2};

use crate::filters::{self, Filter};
use crate::ui::action::Action;
use crate::ui::theme;

#[derive(Default)]
pub struct AddStep {
    query: String,
    selected: usize,
    shown: bool,
}

/// Those named like the query, and then those described by it.
fn matches(query: &str) -> Vec<&'static Filter> {
    let query = query.to_lowercase();
    let has_all = |text: String| query.split_whitespace().all(|word| text.to_lowercase().contains(word));
    let rank = |filter: &Filter| {
        let names = format!("{} {}", filter.title, filter.name);
        [has_all(names.clone()), has_all(names + " " + filter.help)].iter().position(|&found| found)
    };
    let mut found: Vec<&Filter> = filters::listed().into_iter().filter(|filter| rank(filter).is_some()).collect();
    found.sort_by_key(|filter| rank(filter));
    found
}

impl AddStep {
    /// Returns whether it stays open.
    pub fn show(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) -> bool {
        let [up, down, enter, escape] = [Key::ArrowUp, Key::ArrowDown, Key::Enter, Key::Escape]
            .map(|key| self.shown && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let card = theme::card().stroke(egui::Stroke::new(1.0, theme::RAIL)).show(ui, |ui| {
            let search = TextEdit::singleline(&mut self.query).hint_text("Search filters").desired_width(f32::INFINITY);
            let search = ui.add(search).accessible_name("Search filters");
            if !self.shown {
                search.request_focus();
                search.scroll_to_me(None);
            }
            let found = matches(&self.query);
            let moved =
                if search.changed() { 0 } else { (self.selected + usize::from(down)).saturating_sub(up.into()) };
            self.selected = moved.min(found.len().saturating_sub(1));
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
                if index == self.selected && (up || down) {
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
