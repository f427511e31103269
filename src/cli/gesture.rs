//! What the hand does during a benchmarked drag.

use crate::filters::mask::BRUSH;
use crate::filters::{Kind, Number, Value};
use crate::pipeline::Edit;
use crate::recipe::Recipe;

/// The radius, feather, flow and mode of the stroke.
const STROKE: [f64; 4] = [0.04, 0.6, 1.0, 0.0];

pub struct SimulatedDrag {
    /// Counted from 1.
    pub step: usize,
    motion: Motion,
}

enum Motion {
    Slide {
        key: String,
        number: Number,
        start: f64,
    },
    /// In this part of the mask, after the strokes that it has.
    Paint {
        part: usize,
        strokes: usize,
    },
}

impl SimulatedDrag {
    pub fn find(edit: &Edit, drag: &str) -> Result<Self, String> {
        let parsed = drag.split_once('.').and_then(|(step, key)| Some((step.parse::<usize>().ok()?, key)));
        let (step, key) = parsed.ok_or_else(|| format!("--drag takes STEP.KEY, such as 1.sigma, not {drag:?}"))?;
        let steps = &edit.recipe.steps;
        let found = steps
            .get(step.wrapping_sub(1))
            .ok_or_else(|| format!("--drag: there is no step {step}, of {}", steps.len()))?;
        let brush =
            found.mask.iter().flat_map(|mask| mask.parts.iter().enumerate()).find(|(_, part)| part.kind == &BRUSH);
        let motion = match found.setting(key) {
            Ok((param, Value::Number(start))) if let Kind::Number(number) = param.kind => {
                Motion::Slide { key: key.to_owned(), number, start }
            }
            Ok(_) => return Err(format!("--drag: {key} has no slider")),
            Err(_) if key == BRUSH.name => {
                let (part, brush) = brush.ok_or_else(|| format!("--drag: step {step} has no brush in a mask"))?;
                Motion::Paint { part, strokes: brush.values.rows("strokes").len() }
            }
            Err(problem) => return Err(format!("--drag: {problem}")),
        };
        Ok(Self { step, motion })
    }

    /// Makes move number `index` of `count`.
    pub fn advance(&self, recipe: &mut Recipe, index: u32, count: u32) -> Result<(), String> {
        match self.motion {
            Motion::Slide { ref key, number, start } => {
                recipe.steps[self.step - 1].set(key, Value::Number(slid(number, start, index, count)))
            }
            Motion::Paint { part, strokes } => {
                let along = (0..=index).map(|index| f64::from(index) / f64::from(count));
                let stroke = STROKE
                    .into_iter()
                    .chain(along.flat_map(|t| [0.1 + 0.8 * t, 0.5 + 0.3 * (9.0 * t).sin()]))
                    .collect();
                let mut result = Ok(());
                recipe.change_mask(self.step - 1, |mask| {
                    let values = &mut mask.parts[part].values;
                    let rows = values.rows("strokes")[..strokes].iter().cloned().chain([stroke]).collect();
                    result = values.set("strokes", Value::Rows(rows));
                });
                result
            }
        }
    }
}

/// The values stay near the start, so that it is that value's cost that shows.
fn slid(number: Number, start: f64, index: u32, count: u32) -> f64 {
    let Number { legal: [min, max], slider: [low, high], logarithmic, step, .. } = number;
    if let Some(step) = step {
        return min + (start - min + step * f64::from(index)) % (max - min + step);
    }
    let span = if logarithmic && start > 0.0 { start / 4.0 } else { (high - low) / 10.0 };
    start + f64::from(index) / f64::from(count) * if start + span <= max { span } else { -span }
}
