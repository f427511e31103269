//! How a lens moves light along its radius, and how much of it arrives.

use super::Point;

/// The powers of r in a bend, from the constant up.
pub const RADIAL_TERMS: usize = 7;
/// How far out, and how finely, a bend is searched for the place where it folds back.
const FARTHEST: f64 = 4.0;
const FOLD_SEARCH_STEP: f64 = 0.02;
/// A bend that spreads the picture more than this is about to fold.
const LEAST_SLOPE: f64 = 0.05;

/// A lens's distortion, from a point of the corrected picture to where the lens put it.
///
/// The point's distance from the centre is multiplied by a polynomial in r. Brown and Conrady's two tangential terms
/// stand for elements that are off centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bend {
    pub centre: Point,
    /// The distance, in pixels, at which r is 1.
    pub unit: f64,
    pub radial: [f64; RADIAL_TERMS],
    pub tangential: [f64; 2],
    /// Past this r the polynomial keeps its value. Outside the frame that it was fitted to, it would fold back.
    pub limit: f64,
}

impl Bend {
    /// `terms` start with the constant, and those that are left out are 0.
    pub fn new(centre: Point, unit: f64, terms: &[f64]) -> Self {
        let radial: [f64; RADIAL_TERMS] = std::array::from_fn(|power| terms.get(power).copied().unwrap_or(0.0));
        let slope: [f64; RADIAL_TERMS] = std::array::from_fn(|power| (power + 1) as f64 * radial[power]);
        let mut limit = 0.0;
        while limit < FARTHEST && polynomial(&slope, limit + FOLD_SEARCH_STEP) > LEAST_SLOPE {
            limit += FOLD_SEARCH_STEP;
        }
        Self { centre, unit, radial, tangential: [0.0; 2], limit }
    }

    pub fn moves_nothing(&self) -> bool {
        self.radial[0] == 1.0 && self.radial[1..].iter().chain(&self.tangential).all(|&term| term == 0.0)
    }

    /// The bend of a corrected picture that shows `share` times as much along each side.
    pub fn showing(self, share: f64) -> Self {
        Self {
            unit: self.unit / share,
            radial: self.radial.map(|term| term * share),
            tangential: self.tangential.map(|term| term * share),
            ..self
        }
    }

    pub fn back(&self, point: Point) -> Point {
        let [x, y] = self.offset(point);
        let factor = self.factor((x * x + y * y).sqrt());
        let [aside_x, aside_y] = self.aside([x, y]);
        self.at([x * factor + aside_x, y * factor + aside_y])
    }

    /// The inverse of [`back`](Self::back). The tangential part is small, so a few rounds settle it.
    pub fn forth(&self, point: Point) -> Point {
        let [x, y] = self.offset(point);
        let mut found = self.unbent([x, y]);
        if self.tangential != [0.0; 2] {
            for _ in 0..6 {
                let [aside_x, aside_y] = self.aside(found);
                found = self.unbent([x - aside_x, y - aside_y]);
            }
        }
        self.at(found)
    }

    /// Undoes the radial part, by bisection.
    fn unbent(&self, [x, y]: Point) -> Point {
        let bent = x.hypot(y);
        let mut low = 0.0;
        let mut high = LEAST_SLOPE.recip();
        for _ in 0..52 {
            let middle = (low + high) / 2.0;
            if middle * self.factor(middle * bent) < 1.0 { low = middle } else { high = middle }
        }
        [x * low, y * low]
    }

    fn factor(&self, r: f64) -> f64 {
        polynomial(&self.radial, r.min(self.limit))
    }

    fn aside(&self, [x, y]: Point) -> Point {
        let [first, second] = self.tangential;
        let squared = x * x + y * y;
        [first * 2.0 * x * y + second * (squared + 2.0 * x * x), second * 2.0 * x * y + first * (squared + 2.0 * y * y)]
    }

    fn offset(&self, point: Point) -> Point {
        [0, 1].map(|axis| (point[axis] - self.centre[axis]) / self.unit)
    }

    fn at(&self, offset: Point) -> Point {
        [0, 1].map(|axis| self.centre[axis] + offset[axis] * self.unit)
    }

    /// The centre, the unit's reciprocal and the limit, as the kernels take them.
    pub fn frame(&self) -> [f64; 4] {
        [self.centre[0], self.centre[1], self.unit.recip(), self.limit]
    }
}

/// What undoes a lens's dark corners: a gain of `(1 + terms · (r², r⁴, ...)) ^ power`, and `stops` more at r = 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brightening {
    pub centre: Point,
    /// The distance, in pixels, at which r is 1.
    pub unit: f64,
    pub terms: [f64; 5],
    pub power: f64,
    pub stops: f64,
}

fn polynomial(terms: &[f64], x: f64) -> f64 {
    terms.iter().rev().fold(0.0, |sum, term| sum * x + term)
}
