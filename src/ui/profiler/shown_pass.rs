//! One pass's output, shown on the canvas in place of the picture.

use egui::{Align2, Area, Id, Slider, Ui, vec2};

use crate::document::Document;
use crate::plan::{Key, PassId};
use crate::recipe::StepId;
use crate::ui::widgets::theme;

/// What a pass's id depends on: it counts steps by their numbers.
#[derive(PartialEq)]
struct Subject {
    photo: Key,
    steps: Vec<StepId>,
}

#[derive(Default)]
pub struct ShownPass {
    pass: Option<PassId>,
    gain_in_stops: f32,
    /// Noted in the frame in which the pass was chosen.
    chosen_for: Option<Subject>,
}

impl ShownPass {
    pub fn is_on(&self) -> bool {
        self.pass.is_some()
    }

    pub fn is(&self, pass: PassId) -> bool {
        self.pass == Some(pass)
    }

    pub fn toggle(&mut self, pass: PassId) {
        *self = if self.is(pass) { Self::default() } else { Self { pass: Some(pass), ..Self::default() } };
    }

    /// Goes back to the picture when the photo changes, or the steps' numbers may have.
    pub fn follow(&mut self, document: &Document) {
        let now = Subject {
            photo: document.picture.key,
            steps: document.recipe().steps.iter().map(|step| step.id).collect(),
        };
        if self.chosen_for.as_ref().is_some_and(|then| *then != now) {
            self.pass = None;
        }
        self.chosen_for = Some(now);
    }

    /// The pass, and what its values are multiplied by.
    pub fn with_gain(&self) -> Option<(PassId, f32)> {
        Some((self.pass?, self.gain_in_stops.exp2()))
    }

    /// A bar over the canvas, so that a pass is never taken for the picture.
    pub fn show_bar(&mut self, ui: &Ui) {
        let Some(pass) = self.pass else { return };
        let top = ui.max_rect().center_top() + vec2(0.0, theme::GAP);
        Area::new(Id::unique("pass")).pivot(Align2::CENTER_TOP).fixed_pos(top).show(ui.ctx(), |ui| {
            theme::card().show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.label(format!("The output of “{}”", pass.name));
                    let gain = Slider::new(&mut self.gain_in_stops, -10.0..=10.0).step_by(0.5).suffix(" EV");
                    ui.add(gain).accessible_name("Gain");
                    if ui.add(theme::primary("Back to the photo")).clicked() {
                        self.pass = None;
                    }
                });
            });
        });
    }
}
