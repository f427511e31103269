//! Sizes and rectangles, in whole pixels.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    pub width: i32,
    pub height: i32,
}

impl Size {
    /// The limits keep every coordinate and every pixel index inside an `int`.
    pub const MAX_SIDE: i32 = 1 << 20;
    pub const MAX_PIXELS: usize = 1 << 30;

    pub const fn new(width: i32, height: i32) -> Self {
        Self { width, height }
    }

    pub fn pixels(self) -> usize {
        self.width as usize * self.height as usize
    }

    pub fn sides(self) -> [f64; 2] {
        [self.width.into(), self.height.into()]
    }

    /// What each side is multiplied by to give `other`.
    pub fn scale_to(self, other: Self) -> [f64; 2] {
        [0, 1].map(|axis| other.sides()[axis] / self.sides()[axis])
    }

    pub fn rect(self) -> Rect {
        Rect::new(0..self.width, 0..self.height)
    }

    /// The size in a draft whose pixels are 2^`level` wide.
    pub fn at_level(self, level: u32) -> Self {
        Self::new(((self.width - 1) >> level) + 1, ((self.height - 1) >> level) + 1)
    }

    pub fn scaled(self, scale: f64) -> Self {
        let side = |side: i32| ((f64::from(side) * scale).round() as i32).max(1);
        Self::new(side(self.width), side(self.height))
    }

    pub fn check(self) -> Result<Self, String> {
        if self.width.max(self.height) > Self::MAX_SIDE || self.pixels() > Self::MAX_PIXELS {
            let side = Self::MAX_SIDE;
            let megapixels = Self::MAX_PIXELS / 1_000_000;
            return Err(format!("{self} pixels is over the limit of {side} a side and {megapixels} megapixels"));
        }
        Ok(self)
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} × {}", self.width, self.height)
    }
}

/// Pixels from (`x0`, `y0`) up to, and not including, (`x1`, `y1`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    pub x0: i32,
    pub y0: i32,
    pub x1: i32,
    pub y1: i32,
}

impl Rect {
    pub fn new(x: Range<i32>, y: Range<i32>) -> Self {
        Self { x0: x.start, y0: y.start, x1: x.end, y1: y.end }
    }

    /// The pixels that hold all of these points, and `margin` more on each side.
    pub fn around(points: impl IntoIterator<Item = [f64; 2]>, margin: i32) -> Option<Self> {
        let span = |at: f64| {
            let pixel = at.floor().clamp(-1e9, 1e9) as i32;
            pixel - margin..pixel + 1 + margin
        };
        points.into_iter().map(|[x, y]| Self::new(span(x), span(y))).reduce(Self::union)
    }

    /// Its four corners, clockwise from the top left.
    pub fn vertices(self) -> [[f64; 2]; 4] {
        [[self.x0, self.y0], [self.x1, self.y0], [self.x1, self.y1], [self.x0, self.y1]].map(|at| at.map(f64::from))
    }

    pub fn xs(self) -> Range<i32> {
        self.x0..self.x1
    }

    pub fn ys(self) -> Range<i32> {
        self.y0..self.y1
    }

    pub fn size(self) -> Size {
        Size::new(self.x1 - self.x0, self.y1 - self.y0)
    }

    pub fn pixels(self) -> usize {
        self.size().pixels()
    }

    /// As kernels take it.
    pub fn corners(self) -> [i32; 4] {
        [self.x0, self.y0, self.x1, self.y1]
    }

    pub fn is_empty(self) -> bool {
        self.x0 >= self.x1 || self.y0 >= self.y1
    }

    pub fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    /// The smallest rectangle that holds both.
    pub fn union(self, other: Self) -> Self {
        Self::new(self.x0.min(other.x0)..self.x1.max(other.x1), self.y0.min(other.y0)..self.y1.max(other.y1))
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let common =
            Self::new(self.x0.max(other.x0)..self.x1.min(other.x1), self.y0.max(other.y0)..self.y1.min(other.y1));
        (!common.is_empty()).then_some(common)
    }

    pub fn moved(self, [x, y]: [i32; 2]) -> Self {
        Self::new(self.x0 + x..self.x1 + x, self.y0 + y..self.y1 + y)
    }

    /// Grown on every side, past the image's edge too.
    pub fn padded(self, by: i32) -> Self {
        Self::new(self.x0 - by..self.x1 + by, self.y0 - by..self.y1 + by)
    }

    /// Grown on every side, but not past an image of size `within`.
    pub fn grown(self, by: i32, within: Size) -> Self {
        Self::new(
            (self.x0 - by).max(0)..(self.x1 + by).min(within.width),
            (self.y0 - by).max(0)..(self.y1 + by).min(within.height),
        )
    }

    /// What is left without `hole`, in at most four parts.
    pub fn without(self, hole: Self) -> Vec<Self> {
        let Some(hole) = self.intersection(hole) else { return vec![self] };
        let parts = [
            Self { y1: hole.y0, ..self },
            Self { y0: hole.y1, ..self },
            Self::new(self.x0..hole.x0, hole.ys()),
            Self::new(hole.x1..self.x1, hole.ys()),
        ];
        parts.into_iter().filter(|part| !part.is_empty()).collect()
    }

    pub fn cut_at_x(self, x: i32) -> [Self; 2] {
        [Self { x1: x, ..self }, Self { x0: x, ..self }]
    }

    pub fn cut_at_y(self, y: i32) -> [Self; 2] {
        [Self { y1: y, ..self }, Self { y0: y, ..self }]
    }
}
