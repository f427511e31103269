//! Compiles the Basic tab's kernels ahead of need, so that no slider stalls when it is first touched.

use super::render::{Output, Render};
use super::{Edit, Engine, ViewRequest};
use crate::filters::{Kind, Value, basics};
use crate::plan::{Fusion, lower};

/// The exact picture, and the drafts that a drag may use.
const LEVELS: [u32; 4] = [3, 2, 1, 0];

/// The edit, once for each basic slider and each way that it can move. The sliders that are used most come first.
pub fn with_each_slider_moved(edit: &Edit) -> Vec<Edit> {
    let mut edits = Vec::new();
    for filter in basics::by_use() {
        for param in filter.params.iter().filter(|param| !param.is_hidden && !param.is_only_shown_when_set) {
            let Kind::Number(number) = param.kind else { continue };
            for end in number.slider.into_iter().filter(|&end| end != number.default) {
                let mut edit = edit.clone();
                if edit.recipe.set_basic(filter, &param.name, Value::Number(number.default.midpoint(end))).is_ok() {
                    edits.push(edit);
                }
            }
        }
    }
    edits
}

impl Engine {
    /// Orders the unfused programs of the request, which serve any stack until its fused ones are there. Returns at once.
    pub fn compile_ahead(&mut self, request: &ViewRequest) {
        let Ok(image) = request.edit.outcome() else { return };
        for level in LEVELS {
            let view = request.render(image.full, level);
            let Output::View(size, ..) = view.output else { continue };
            for render in [view, Render { output: Output::Histogram(size, request.display.dither), ..view }] {
                if let Ok(plan) = render.plan(self.shapes) {
                    self.build_later(&lower(&plan, Fusion::BetweenSteps, None));
                }
            }
        }
    }
}
