//! The fields that narrow the photos down, beside the grid.

use std::collections::BTreeMap;

use egui::{ComboBox, RichText, TextEdit, Ui};

use crate::document::catalog::FileFacts;
use crate::document::{Label, Shoot};
use crate::ui::action::{Action, Command, ShootCommand};
use crate::ui::commands::{self, CommandState};
use crate::ui::widgets::{icon, rows, theme};

const LIST_WIDTH: f32 = 136.0;

/// The words' field takes the focus if it `wants_focus`.
pub fn show(ui: &mut Ui, shoot: &Shoot, state: &CommandState, wants_focus: bool, actions: &mut Vec<Action>) {
    let mut search = shoot.search().clone();
    theme::from_right(ui, |ui| {
        if state.is_filtered && ui.small_button("Clear").accessible_name("Clear the filter").clicked() {
            actions.push(Action::Do(Command::Shoot(ShootCommand::ClearFilter)));
        }
        theme::from_left(ui, |ui| ui.label(theme::section("Filter")));
    });
    let field =
        TextEdit::singleline(&mut search.words).hint_text("Name, title or keyword").desired_width(f32::INFINITY);
    let field = ui.add(field).accessible_name("Find photos");
    if wants_focus {
        field.request_focus();
    }
    rows::labelled(ui, "Label", "Only the photos with this label.", |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        for label in Label::ALL.into_iter().rev() {
            let is_on = search.label == Some(label);
            if icon::swatch(ui, theme::LABELS[label as usize], &format!("Show {}", label.name().to_lowercase()), is_on)
                .clicked()
            {
                search.label = (!is_on).then_some(label);
            }
        }
    });
    among(ui, "Camera", &mut search.camera, shoot, |file| &file.camera);
    among(ui, "Lens", &mut search.lens, shoot, |file| &file.lens);
    among(ui, "From", &mut search.from, shoot, |file| &file.day);
    among(ui, "To", &mut search.to, shoot, |file| &file.day);
    if search != *shoot.search() {
        actions.push(Action::Search(search));
    }
    ui.add_space(theme::GAP / 2.0);
    for command in [ShootCommand::GroupBursts, ShootCommand::FoldBursts] {
        commands::checkbox(ui, state, Command::Shoot(command), actions);
    }
}

/// A choice among the values that the photos have, each with how many have it.
fn among(ui: &mut Ui, name: &str, chosen: &mut String, shoot: &Shoot, value: fn(&FileFacts) -> &String) {
    let text = if chosen.is_empty() { RichText::new("Any") } else { RichText::new(&*chosen).color(theme::ACCENT) };
    rows::labelled(ui, name, "As the photos' EXIF has it.", |ui| {
        let list = ComboBox::from_id_salt(name).selected_text(text).width(LIST_WIDTH).truncate().height(400.0);
        let list = ui.allocate_ui(egui::vec2(LIST_WIDTH, theme::ROW), |ui| {
            list.show_ui(ui, |ui| {
                let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
                for file in shoot.in_front().filter_map(|photo| photo.file.as_ref()) {
                    *counts.entry(value(file)).or_default() += 1;
                }
                ui.selectable_value(chosen, String::new(), "Any");
                for (text, count) in counts.into_iter().filter(|(text, _)| !text.is_empty()) {
                    ui.selectable_value(chosen, text.clone(), format!("{text}  ({count})"));
                }
            })
        });
        list.inner.response.accessible_name(name);
    });
}
