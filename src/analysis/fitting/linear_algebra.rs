//! The one piece of linear algebra that fitting needs.

/// Rows of equal length.
pub type Matrix = Vec<Vec<f64>>;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// By Gauss-Jordan elimination in place. The matrix must be positive definite, and so needs no pivoting.
pub fn inverse(mut matrix: Matrix) -> Matrix {
    for pivot in 0..matrix.len() {
        let mut pivot_row = std::mem::take(&mut matrix[pivot]);
        let divisor = std::mem::replace(&mut pivot_row[pivot], 1.0);
        for value in &mut pivot_row {
            *value /= divisor;
        }
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[pivot]);
            for (value, along_pivot) in row.iter_mut().zip(&pivot_row) {
                *value -= factor * along_pivot;
            }
        }
        matrix[pivot] = pivot_row;
    }
    matrix
}
