//! Where the sky and the subject probably are. The model names nothing, but its features tell such things apart, so
//! a linear function of them is enough to say which of its masks to take. `benches/selection_set` fits the functions.

use std::sync::LazyLock;

use super::model::{DESCRIBED_SIDE, Features};
use crate::analysis::plane::{Plane, square, sum};
use crate::plan::Size;

/// For the sky and for the subject: a weight for each number of a description, two for a cell's place, and a bias.
static WEIGHTS: LazyLock<Vec<Vec<f32>>> = LazyLock::new(|| {
    let numbers = |line: &str| line.split(' ').filter_map(|number| number.parse().ok()).collect();
    include_str!("../../../assets/selection-cues.txt").lines().map(numbers).collect()
});

/// For each cell of a coarse grid over the photo, a probability.
pub struct Cues {
    pub sky: Plane<f32>,
    pub subject: Plane<f32>,
}

impl Cues {
    pub fn of(features: &Features) -> Self {
        let side = DESCRIBED_SIDE as i32;
        let [sky, subject] = [&WEIGHTS[0], &WEIGHTS[1]].map(|weights| {
            Plane::from_fn(Size::new(side, side), |[x, y]| {
                let [across, down] = [x, y].map(|cell| 2.0 * cell as f32 / (side - 1) as f32 - 1.0);
                let numbers =
                    features.description((y * side + x) as usize).into_iter().chain([down, across.abs(), 1.0]);
                let logit: f32 = numbers.zip(weights).map(|(number, weight)| number * weight).sum();
                1.0 / (1.0 + (-logit).exp())
            })
        });
        Self { sky, subject }
    }

    /// The subject's cue, less where a subject seldom is, and with half of its height as the threshold. That height is
    /// a small area's, so that one bright cell does not outshine a person.
    pub fn subject_with_threshold(&self) -> (Plane<f32>, f32) {
        let side = DESCRIBED_SIDE as f32;
        let cue = Plane::from_fn(self.subject.size, |at| self.subject[at] * (0.6 + 2.0 * at[1] as f32 / side).min(1.0));
        let around =
            Plane::from_fn(cue.size, |at| square(1).map(|by| cue.get(sum(at, by)).unwrap_or(0.0)).sum::<f32>() / 9.0);
        (cue, around.values.into_iter().fold(0.0, f32::max) / 2.0)
    }

    /// Whether some of the upper part is surely sky. A blurred or plain backdrop is a little like it everywhere.
    pub fn has_sky(&self) -> bool {
        const CELLS: usize = 12;
        const SURE: f32 = 0.72;
        let mut upper = self.sky.values[..self.sky.values.len() / 2].to_vec();
        upper.sort_by(|a, b| b.total_cmp(a));
        upper[..CELLS].iter().sum::<f32>() / CELLS as f32 > SURE
    }
}
