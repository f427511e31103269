use crate::plan::{Point, Size};

/// The photo's middle and half its diagonal, in pixels. As in Lensfun and DNG, that runs between pixels' centres.
#[derive(Clone, Copy)]
pub struct PhotoCircle {
    pub middle: Point,
    pub radius: f64,
}

impl PhotoCircle {
    pub fn of(size: Size) -> Self {
        let [x, y] = size.sides().map(|side| side / 2.0);
        Self { middle: [x, y], radius: (x - 0.5).hypot(y - 0.5).max(0.5) }
    }

    /// The centre and the unit, in pixels, from the first three numbers of a row.
    pub(super) fn in_pixels(self, row: &[f64]) -> (Point, f64) {
        ([0, 1].map(|axis| self.middle[axis] + row[axis] * self.radius), row[2].max(0.01) * self.radius)
    }
}
