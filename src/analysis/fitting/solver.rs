//! Finds the values with the least mean residual, by the Levenberg-Marquardt method with reweighted least squares.
//!
//! It lowers the mean of the residuals' lengths and not of their squares, so a part of the picture that no slider explains
//! does not pull the rest along.

use super::linear_algebra::{Matrix, dot, inverse};
use crate::pipeline::Error;

/// The error in one colour, whose length is about a CIEDE2000.
pub type Residual = [f64; 3];

/// Residuals shorter than this count by their squares, which keeps the cost smooth.
const SMALL_RESIDUAL: f64 = 0.3;
/// The share of an unknown's scale by which it is moved, to see what it does.
const NUDGE: f64 = 0.02;
/// A round that lowers the cost by less than this share is the last.
const SETTLED: f64 = 0.01;
/// Measuring the derivatives is what takes the time, so each measurement serves up to this many steps.
const STEPS_PER_ROUND: usize = 3;
const DAMPINGS: [f64; 5] = [1e-4, 1e-2, 0.1, 1.0, 10.0];

/// A number to be found. At 0 it changes nothing.
#[derive(Clone, Copy)]
pub struct Unknown {
    pub range: [f64; 2],
    /// The value that counts as a strong change.
    pub scale: f64,
}

pub struct Solver<Trial> {
    unknowns: Vec<Unknown>,
    /// The regularization: what an unknown at its scale adds to the cost. It keeps those that the picture
    /// says little about near 0.
    restraint: f64,
    /// Gives the residuals for a set of values, equally many each time.
    trial: Trial,
    values: Vec<f64>,
}

/// How one unknown changes each part of each residual, for a move by its scale.
struct Derivative {
    index: usize,
    slopes: Vec<f64>,
}

/// The cost near the present values, as a quadratic in the free unknowns over their scales.
struct Quadratic {
    free: Vec<usize>,
    gradient: Vec<f64>,
    curvature: Matrix,
}

pub fn mean_length(residuals: &[Residual]) -> f64 {
    residuals.iter().map(|residual| dot(residual, residual).sqrt()).sum::<f64>() / residuals.len().max(1) as f64
}

fn smooth_length(residual: &Residual) -> f64 {
    (dot(residual, residual) + SMALL_RESIDUAL * SMALL_RESIDUAL).sqrt()
}

impl<Trial: FnMut(&[f64]) -> Result<Vec<Residual>, Error>> Solver<Trial> {
    pub fn new(unknowns: Vec<Unknown>, restraint: f64, values: Vec<f64>, trial: Trial) -> Self {
        Self { unknowns, restraint, trial, values }
    }

    pub fn into_values(self) -> Vec<f64> {
        self.values
    }

    /// Improves the `free` unknowns for at most so many rounds, and returns the mean residual that is left.
    pub fn improve(&mut self, free: &[usize], rounds: usize) -> Result<f64, Error> {
        let mut residuals = (self.trial)(&self.values)?;
        for _ in 0..rounds {
            let before = self.cost(&self.values, &residuals);
            let derivatives = self.derivatives(free, &residuals)?;
            for step in 0..STEPS_PER_ROUND {
                // A later step that fails says only that the derivatives are out of date.
                let dampings = if step == 0 { &DAMPINGS[..] } else { &DAMPINGS[..1] };
                let Some(better) = self.step(&derivatives, &residuals, dampings)? else { break };
                residuals = better;
            }
            if self.cost(&self.values, &residuals) > before * (1.0 - SETTLED) {
                break;
            }
        }
        Ok(mean_length(&residuals))
    }

    /// Sets to 0, one by one, each unknown whose work the others can take over for less than `price`. Returns those
    /// that stay. This is Hassibi and Stork's optimal brain surgeon (1993).
    pub fn prune(&mut self, price: f64) -> Result<Vec<usize>, Error> {
        let residuals = (self.trial)(&self.values)?;
        let derivatives = self.derivatives(&self.in_use(), &residuals)?;
        let Quadratic { free, curvature, .. } = self.quadratic(&derivatives, &residuals);
        let mut scaled: Vec<f64> = free.iter().map(|&index| self.values[index] / self.unknowns[index].scale).collect();
        let mut inverse_curvature = inverse(curvature);
        let mut staying: Vec<usize> = (0..free.len()).collect();
        loop {
            let loss = |at: usize| scaled[at].powi(2) / (2.0 * inverse_curvature[at][at]);
            let cheapest = staying.iter().copied().min_by(|&a, &b| loss(a).total_cmp(&loss(b)));
            let Some(gone) = cheapest.filter(|&at| loss(at) < price) else { break };
            let column = inverse_curvature[gone].clone();
            let share = scaled[gone] / column[gone];
            for &at in &staying {
                scaled[at] -= share * column[at];
                for &other in &staying {
                    inverse_curvature[at][other] -= column[at] * column[other] / column[gone];
                }
            }
            scaled[gone] = 0.0;
            staying.retain(|&at| at != gone);
        }
        for (&index, value) in free.iter().zip(scaled) {
            let Unknown { range: [least, most], scale } = self.unknowns[index];
            self.values[index] = (value * scale).clamp(least, most);
        }
        Ok(self.in_use())
    }

    /// The unknowns that are not 0.
    pub fn in_use(&self) -> Vec<usize> {
        (0..self.values.len()).filter(|&index| self.values[index] != 0.0).collect()
    }

    fn cost(&self, values: &[f64], residuals: &[Residual]) -> f64 {
        let penalty: f64 =
            values.iter().zip(&self.unknowns).map(|(value, unknown)| (value / unknown.scale).powi(2)).sum();
        residuals.iter().map(smooth_length).sum::<f64>() / residuals.len().max(1) as f64 + self.restraint * penalty
    }

    /// Takes the first step that lowers the cost, and returns the residuals there.
    fn step(
        &mut self,
        derivatives: &[Derivative],
        residuals: &[Residual],
        dampings: &[f64],
    ) -> Result<Option<Vec<Residual>>, Error> {
        let quadratic = self.quadratic(derivatives, residuals);
        for &damping in dampings {
            let values = self.stepped(&quadratic, damping);
            let tried = (self.trial)(&values)?;
            if self.cost(&values, &tried) < self.cost(&self.values, residuals) {
                self.values = values;
                return Ok(Some(tried));
            }
        }
        Ok(None)
    }

    fn derivatives(&mut self, free: &[usize], residuals: &[Residual]) -> Result<Vec<Derivative>, Error> {
        let mut derivatives = Vec::new();
        for &index in free {
            let Unknown { range: [least, most], scale } = self.unknowns[index];
            if least == most {
                continue;
            }
            let nudge = if self.values[index] + NUDGE * scale > most { -NUDGE } else { NUDGE };
            let mut nudged = self.values.clone();
            nudged[index] += nudge * scale;
            let moved = (self.trial)(&nudged)?;
            let both = moved.as_flattened().iter().zip(residuals.as_flattened());
            derivatives
                .push(Derivative { index, slopes: both.map(|(moved, present)| (moved - present) / nudge).collect() });
        }
        Ok(derivatives)
    }

    /// Leaves out the unknowns that press against an end of their range.
    fn quadratic(&self, derivatives: &[Derivative], residuals: &[Residual]) -> Quadratic {
        let weight = |residual: &Residual| (smooth_length(residual) * residuals.len() as f64).sqrt().recip();
        let weights: Vec<f64> = residuals.iter().flat_map(|residual| [weight(residual); 3]).collect();
        let weighted =
            |parts: &[f64]| -> Vec<f64> { parts.iter().zip(&weights).map(|(part, weight)| part * weight).collect() };
        let present = weighted(residuals.as_flattened());
        let mut quadratic = Quadratic { free: Vec::new(), gradient: Vec::new(), curvature: Vec::new() };
        let mut included: Matrix = Vec::new();
        for &Derivative { index, ref slopes } in derivatives {
            let Unknown { range: [least, most], scale } = self.unknowns[index];
            let value = self.values[index];
            let derivative = weighted(slopes);
            let slope = dot(&derivative, &present) + 2.0 * self.restraint * value / scale;
            if (value <= least && slope > 0.0) || (value >= most && slope < 0.0) {
                continue;
            }
            let mut row: Vec<f64> = included.iter().map(|other| dot(&derivative, other)).collect();
            for (earlier, &shared) in quadratic.curvature.iter_mut().zip(&row) {
                earlier.push(shared);
            }
            row.push(dot(&derivative, &derivative) + 2.0 * self.restraint);
            quadratic.curvature.push(row);
            quadratic.gradient.push(slope);
            quadratic.free.push(index);
            included.push(derivative);
        }
        quadratic
    }

    /// The values at the quadratic's lowest point, or with more `damping` at a nearer one.
    fn stepped(&self, quadratic: &Quadratic, damping: f64) -> Vec<f64> {
        let mut curvature = quadratic.curvature.clone();
        let mean = (0..curvature.len()).map(|at| curvature[at][at]).sum::<f64>() / curvature.len() as f64;
        for (at, row) in curvature.iter_mut().enumerate() {
            // The mean's share holds back unknowns that have next to no effect here.
            row[at] += damping * (row[at] + 0.01 * mean);
        }
        let mut values = self.values.clone();
        for (&index, row) in quadratic.free.iter().zip(inverse(curvature)) {
            let Unknown { range: [least, most], scale } = self.unknowns[index];
            values[index] = (values[index] - scale * dot(&row, &quadratic.gradient)).clamp(least, most);
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_a_curve_through_outliers_and_drops_the_unknown_that_is_not_needed() {
        let model = |values: &[f64], x: f64| 10.0 * (values[0] * x).exp() + values[1] + values[2] * x.powi(3);
        let trial = |values: &[f64]| {
            let residual = |index: i32| {
                let x = f64::from(index) / 25.0;
                let outlier = if index % 10 == 3 { 40.0 } else { 0.0 };
                [model(values, x) - model(&[0.8, -3.0, 0.0], x) - outlier, 0.0, 0.0]
            };
            Ok((0..50).map(residual).collect())
        };
        let mut solver = Solver::new(vec![Unknown { range: [-9.0, 9.0], scale: 1.0 }; 3], 1e-4, vec![0.0; 3], trial);
        solver.improve(&[0, 1, 2], 30).unwrap();
        let staying = solver.prune(0.02).unwrap();
        solver.improve(&staying, 30).unwrap();
        let values = solver.into_values();
        assert!((values[0] - 0.8).abs() < 0.01 && (values[1] + 3.0).abs() < 0.2 && values[2] == 0.0, "{values:?}");
    }
}
