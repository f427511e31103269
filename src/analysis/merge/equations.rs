//! Linear least squares, an equation at a time.

use nalgebra::{DMatrix, DVector};

pub struct Equations {
    normal: DMatrix<f64>,
    right: DVector<f64>,
}

impl Equations {
    /// What the equations leave open comes out as 0.
    pub fn new(unknowns: usize) -> Self {
        Self { normal: DMatrix::identity(unknowns, unknowns) * 1e-7, right: DVector::zeros(unknowns) }
    }

    /// Each term is an unknown's index and its factor.
    pub fn add(&mut self, terms: &[(usize, f64)], value: f64, weight: f64) {
        for &(row, factor) in terms {
            self.right[row] += weight * factor * value;
            for &(column, other) in terms {
                self.normal[(row, column)] += weight * factor * other;
            }
        }
    }

    /// With each unknown drawn towards 0.
    pub fn damped(&self, weight: f64) -> Self {
        let count = self.right.len();
        Self { normal: &self.normal + DMatrix::identity(count, count) * weight, right: self.right.clone() }
    }

    pub fn solve(self) -> Vec<f64> {
        let solution = self.normal.cholesky().map(|factors| factors.solve(&self.right));
        solution.map_or(vec![0.0; self.right.len()], |solution| solution.as_slice().to_vec())
    }
}
