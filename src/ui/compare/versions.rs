//! Which versions of the photo stand side by side.

use crate::document::{Document, test_strip};
use crate::filters::{Kind, Value};
use crate::recipe::Recipe;
use crate::ui::action::{NamedRecipe, Target};

const NARROWEST_SPREAD: f64 = 1.0 / 64.0;

pub struct Versions {
    pub title: String,
    pub all: Vec<NamedRecipe>,
    /// The recipe among them that counts as the present edit.
    pub present: Recipe,
    /// The number of the one step that differs between them, counted from 1.
    pub varied_step: Option<usize>,
}

/// The readable snapshots, and the present edit unless it is one of them.
pub fn of_snapshots(document: &Document) -> Versions {
    let mut all = Vec::new();
    for snapshot in &document.snapshots {
        if let Ok(recipe) = &snapshot.recipe {
            all.push(NamedRecipe { name: snapshot.name.clone(), recipe: recipe.clone() });
        }
    }
    let present = document.recipe().clone();
    if all.iter().all(|version| version.recipe != present) {
        all.push(NamedRecipe { name: "Now".to_owned(), recipe: present.clone() });
    }
    Versions { title: "Snapshots".to_owned(), all, present, varied_step: None }
}

/// One slider at several values.
pub struct TestStrip {
    /// A basic control's step is added only with the value that is taken.
    target: Target,
    key: String,
    count: usize,
    /// The share of the slider that the values span.
    spread: f64,
}

impl TestStrip {
    pub fn new(target: Target, key: String) -> Self {
        Self { target, key, count: 6, spread: 0.5 }
    }

    /// For a row that is laid out from the right.
    pub fn buttons(&mut self, ui: &mut egui::Ui) {
        let mut clicked = |is_enabled, label| ui.add_enabled(is_enabled, egui::Button::new(label)).clicked();
        if clicked(self.spread < 1.0, "Wider") {
            self.spread *= 2.0;
        }
        if clicked(self.spread > NARROWEST_SPREAD, "Finer") {
            self.spread /= 2.0;
        }
        if clicked(self.count < *test_strip::COUNTS.end(), "More") {
            self.count += 1;
        }
        if clicked(self.count > *test_strip::COUNTS.start(), "Fewer") {
            self.count -= 1;
        }
    }

    /// `None` if the slider has gone.
    pub fn versions(&self, document: &Document) -> Option<Versions> {
        let (present, index) = self.target.placed_in(document.recipe())?;
        let step = &present.steps[index];
        let (param, value) = step.setting(&self.key).ok()?;
        let (Kind::Number(number), Value::Number(now)) = (&param.kind, value) else { return None };
        let mut all = Vec::new();
        for value in test_strip::values(*number, now, self.count, self.spread) {
            let mut recipe = present.clone();
            recipe.steps[index].set(&self.key, Value::Number(value)).ok()?;
            // A step that is switched off would look the same in all of them.
            recipe.steps[index].enabled = true;
            recipe.follow_crops(document.recipe(), document.recipe(), document.picture.size());
            all.push(NamedRecipe { name: param.with_unit(param.shown(value)), recipe });
        }
        let title = if step.title() == param.label {
            step.title().to_owned()
        } else {
            format!("{}: {}", step.title(), param.label)
        };
        Some(Versions { title, all, present, varied_step: Some(index + 1) })
    }
}
