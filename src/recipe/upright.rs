//! Finds the straightening and the perspective that make some lines of the photo upright or level.

use super::Recipe;
use crate::filters::geometry::{perspective, straighten};
use crate::filters::{Filter, Value};
use crate::plan::Size;

/// Its ends, as shares of the photo's width and height.
pub type Line = [[f64; 2]; 2];

/// The sliders that are solved for, each with its limit.
pub static SLIDERS: [(&Filter, &str, f64); 3] = [
    (&straighten::FILTER, "angle", 45.0),
    (&perspective::FILTER, "vertical", 100.0),
    (&perspective::FILTER, "horizontal", 100.0),
];

impl Recipe {
    /// The values of [`SLIDERS`]. What the lines leave open stays at 0.
    pub fn upright_for(&self, lines: &[Line], photo: Size) -> [f64; 3] {
        let mut trial = self.clone();
        let mut directions = |values: [f64; 3]| {
            for (&(filter, key, limit), value) in SLIDERS.iter().zip(values) {
                trial.set_basic(filter, key, Value::Number(value.clamp(-limit, limit))).ok();
            }
            let map = trial.map_at(usize::MAX, photo);
            let direction = |line: &Line| {
                let [from, to] = line.map(|place| map.point(place));
                (to[1] - from[1]).atan2(to[0] - from[0]).to_degrees()
            };
            lines.iter().map(direction).collect::<Vec<f64>>()
        };
        let goals: Vec<f64> = directions([0.0; 3]).iter().map(|degrees| (degrees / 90.0).round() * 90.0).collect();
        // A tilt takes two lines that should be parallel, or one across two such.
        let upright = goals.iter().filter(|goal| goal.abs() == 90.0).count();
        let level = goals.len() - upright;
        let is_known = |own: usize, other: usize| f64::from(own > 1 || (own == 1 && other > 1));
        let freedom = [0.1, is_known(upright, level), is_known(level, upright)];
        let mut cost = |values: [f64; 3]| {
            let tilt = |(degrees, goal): (f64, &f64)| ((degrees - goal + 180.0).rem_euclid(360.0) - 180.0).powi(2);
            directions(values).into_iter().zip(&goals).map(tilt).sum::<f64>()
                + 1e-5 * (values[1].powi(2) + values[2].powi(2))
        };

        // A pattern search, because the sizes of the images are whole numbers and the cost has steps.
        let mut best = [0.0; 3];
        let mut least = cost(best);
        let mut stride = 16.0;
        while stride > 0.02 {
            let before = least;
            for pattern in 0..27 {
                let moves = [pattern % 3, pattern / 3 % 3, pattern / 9].map(|digit| f64::from(digit - 1) * stride);
                let values = [0, 1, 2].map(|slider| best[slider] + freedom[slider] * moves[slider]);
                let is_legal = values.iter().zip(&SLIDERS).all(|(value, slider)| value.abs() <= slider.2);
                let tried = cost(values);
                if is_legal && tried < least - 1e-9 {
                    least = tried;
                    best = values;
                }
            }
            if least == before {
                stride /= 2.0;
            }
        }
        // Adding 0 turns -0 into 0.
        best.map(|value| (value * 100.0).round() / 100.0 + 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::recipe;

    #[test]
    fn lines_that_a_known_correction_makes_upright_give_that_correction() {
        let photo = Size::new(3000, 2000);
        let map = recipe(&["straighten:angle=-3", "perspective:vertical=45"]).map_at(2, photo);
        let lines = [400.0, 2000.0].map(|x| [200.0, 1500.0].map(|y| map.place([x, y])));
        let [angle, vertical, horizontal] = Recipe::default().upright_for(&lines, photo);
        assert!(
            (angle + 3.0).abs() < 0.3 && (vertical - 45.0).abs() < 2.0 && horizontal.abs() < 3.0,
            "{angle} {vertical} {horizontal}"
        );
    }
}
