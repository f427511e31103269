//! The changes that a DNG asks for in its samples: its opcodes, and black levels that vary by row and column.
//!
//! Places are on the sensor as the file stores it, uncropped and unturned. A [`Placement`] leads there from the raster.

use std::ops::Range;

#[derive(Clone, PartialEq, Debug, Default)]
pub struct Corrections {
    pub placement: Placement,
    /// In order. Their result has the units of the mosaic's black and white.
    pub on_samples: Vec<Correction>,
    /// In order, on the demosaiced colours. Empty where there is no demosaic.
    pub on_colors: Vec<Correction>,
}

/// The raster's pixel (x, y) lies on the sensor at `origin + x * right + y * down`.
#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub struct Placement {
    pub origin: [i32; 2],
    pub right: [i32; 2],
    pub down: [i32; 2],
}

#[derive(Clone, PartialEq, Debug)]
pub struct Correction {
    /// As the DNG specification calls it.
    pub name: &'static str,
    pub region: Region,
    pub units: Units,
    /// The result is cut off here.
    pub limit: f32,
    pub change: Change,
}

impl Correction {
    /// One that changes every sample of a sensor of this size, without a limit.
    pub fn everywhere(name: &'static str, [width, height]: [i32; 2], change: Change) -> Self {
        let region = Region::all_of(Area { left: 0, top: 0, width, height });
        Self { name, region, units: Units::Stored, limit: f32::MAX, change }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Units {
    Stored,
    /// Black is 0 and white is 1.
    Light,
}

/// A rectangle of pixels.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Area {
    pub left: i32,
    pub top: i32,
    pub width: i32,
    pub height: i32,
}

impl Area {
    pub fn right(self) -> i32 {
        self.left + self.width
    }

    pub fn bottom(self) -> i32 {
        self.top + self.height
    }

    /// The part that lies in both, if there is any.
    pub fn within(self, other: Self) -> Option<Self> {
        let left = self.left.max(other.left);
        let top = self.top.max(other.top);
        let width = self.right().min(other.right()) - left;
        let height = self.bottom().min(other.bottom()) - top;
        (width > 0 && height > 0).then_some(Self { left, top, width, height })
    }

    /// For an area that is measured from the corner of `frame`.
    pub fn moved_into(self, frame: Self) -> Self {
        Self { left: frame.left + self.left, top: frame.top + self.top, ..self }
    }
}

/// The samples that a correction changes.
#[derive(Clone, PartialEq, Debug)]
pub struct Region {
    pub area: Area,
    /// Only every so many columns and rows of the area, from its first.
    pub pitch: [i32; 2],
    pub channels: Range<i32>,
}

impl Region {
    pub fn all_of(area: Area) -> Self {
        Self { area, pitch: [1, 1], channels: 0..3 }
    }
}

/// No list is empty. Those with a number for each row or column count only the rows and columns of their region.
#[derive(Clone, PartialEq, Debug)]
pub enum Change {
    /// The results for equally spaced values, `per_unit` of them to each unit. Higher values get the last.
    Table {
        results: Vec<f32>,
        per_unit: f32,
    },
    /// The coefficients, from the constant up.
    Polynomial(Vec<f32>),
    GainMap(GainGrid),
    AddToRows(Vec<f32>),
    AddToColumns(Vec<f32>),
    ScaleRows(Vec<f32>),
    ScaleColumns(Vec<f32>),
    /// Rows of `width` pixels, each with a number for every channel, repeated from the region's corner.
    SubtractPattern {
        width: usize,
        height: usize,
        levels: Vec<f32>,
    },
    /// Replaces samples of a mosaic by what their neighbours suggest.
    Repair(Defects),
}

/// A grid of gains, which are interpolated between its points and continued flat past them.
#[derive(Clone, PartialEq, Debug)]
pub struct GainGrid {
    pub columns: usize,
    pub rows: usize,
    /// The last serves any further channels of the region.
    pub planes: usize,
    /// The first point's place, in pixels from the sensor's corner.
    pub origin: [f64; 2],
    pub spacing: [f64; 2],
    pub gains: Vec<f32>,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Defects {
    /// Every sample that has this value.
    Marked(f32),
    /// For each of the sensor's rows, runs of columns that are sorted and do not touch.
    Listed(Vec<Vec<Range<i32>>>),
}
