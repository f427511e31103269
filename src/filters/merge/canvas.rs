//! The merged picture's pixels, as the directions that they look in. X is to the right, Y down and Z ahead.

use crate::plan::{Point, Rect, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Projection {
    Plane,
    Cylinder,
    Sphere,
}

impl Projection {
    /// Where a direction lies on the unrolled surface, whose radius is 1.
    pub fn unrolled(self, [x, y, z]: [f64; 3]) -> Point {
        match self {
            Self::Plane => [x / z.max(1e-9), y / z.max(1e-9)],
            Self::Cylinder => [x.atan2(z), y / x.hypot(z).max(1e-9)],
            Self::Sphere => [x.atan2(z), y.atan2(x.hypot(z))],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Canvas {
    pub projection: Projection,
    pub size: Size,
    /// Its top left corner on the unrolled surface, and a pixel's width and height there.
    pub origin: Point,
    pub step: [f64; 2],
}

impl Canvas {
    /// What a column gives to the directions of its pixels.
    pub(super) fn column(&self, x: f64) -> [f64; 2] {
        let along = self.origin[0] + x * self.step[0];
        if self.projection == Projection::Plane { [along, 1.0] } else { along.sin_cos().into() }
    }

    pub(super) fn row(&self, y: f64) -> [f64; 2] {
        let along = self.origin[1] + y * self.step[1];
        if self.projection == Projection::Sphere { along.sin_cos().into() } else { [along, 1.0] }
    }

    pub fn direction(&self, [x, y]: Point) -> [f64; 3] {
        let ([across, ahead], [down, near]) = (self.column(x), self.row(y));
        [across * near, down, ahead * near]
    }

    /// In its pixels, from its corner.
    pub fn point(&self, direction: [f64; 3]) -> Point {
        let unrolled = self.projection.unrolled(direction);
        [0, 1].map(|axis| (unrolled[axis] - self.origin[axis]) / self.step[axis])
    }

    pub fn part(&self, rect: Rect) -> Self {
        let corner = rect.vertices()[0];
        Self {
            size: rect.size(),
            origin: [0, 1].map(|axis| self.origin[axis] + corner[axis] * self.step[axis]),
            ..*self
        }
    }

    /// The same view with another number of pixels.
    pub fn resized(&self, size: Size) -> Self {
        let scale = size.scale_to(self.size);
        Self { size, step: [0, 1].map(|axis| self.step[axis] * scale[axis]), ..*self }
    }

    /// The scale and the offset that lead from its pixels to those of another canvas on the same surface.
    pub fn map_to(&self, other: &Self) -> [f64; 4] {
        let [x, y] = [0, 1].map(|axis| (self.origin[axis] - other.origin[axis]) / other.step[axis]);
        [self.step[0] / other.step[0], self.step[1] / other.step[1], x, y]
    }

    /// The smallest rectangle of its pixels that holds the other canvas. It may lie past its edges.
    pub fn around(&self, other: &Self) -> Rect {
        let [across, down, x, y] = other.map_to(self);
        let [width, height] = other.size.sides();
        // Rounding must not add a row.
        let span = |from: f64, to: f64| (from + 1e-6).floor() as i32..(to - 1e-6).ceil() as i32;
        Rect::new(span(x, x + width * across), span(y, y + height * down))
    }
}
